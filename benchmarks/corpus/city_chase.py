"""Two detectives chase a thief, who must rob three places and reach the harbour."""

from collections import defaultdict, deque
from typing import NamedTuple

from gamesearch import squashed

THIEF, POLICE = 0, 1
ROUNDS = 16
HAUL = 3
EXIT = "harbour"
TARGETS = frozenset({"bank", "museum", "casino", "palace"})
ROUTES = [
    ["station", "market", "bank", "court", "palace"],
    ["school", "park", "square", "theatre", "casino"],
    ["mill", "museum", "bridge", "docks", "harbour"],
    ["station", "school", "mill"],
    ["market", "park", "museum"],
    ["bank", "square", "bridge"],
    ["court", "theatre", "docks"],
    ["palace", "casino", "harbour"],
    ["station", "docks"],
    ["mill", "palace"],
]


def build_streets(routes):
    streets = defaultdict(set)
    for route in routes:
        for here, there in zip(route, route[1:]):
            streets[here].add(there)
            streets[there].add(here)
    return dict(streets)


STREETS = build_streets(ROUTES)


def distances(sources, blocked=frozenset()):
    found = {source: 0 for source in sources}
    queue = deque(found)
    while queue:
        place = queue.popleft()
        for neighbour in STREETS[place] - blocked:
            if neighbour not in found:
                found[neighbour] = found[place] + 1
                queue.append(neighbour)
    return found


class Chase(NamedTuple):
    thief: str
    detectives: frozenset
    robbed: frozenset
    rounds_left: int
    player: int


class CityChase:
    def initial(self):
        return Chase("station", frozenset({"harbour", "theatre"}), frozenset(), ROUNDS, THIEF)

    def actions(self, state):
        if state.player == THIEF:
            options = (STREETS[state.thief] | {state.thief}) - state.detectives
            return [(state.thief, place) for place in sorted(options)]
        return sorted(
            (detective, place)
            for detective in state.detectives
            for place in STREETS[detective] - state.detectives
        )

    def apply(self, state, action):
        source, target = action
        if state.player == THIEF:
            robbed = state.robbed | (TARGETS & {target})
            return state._replace(thief=target, robbed=robbed, player=POLICE)
        return state._replace(
            detectives=state.detectives - {source} | {target},
            rounds_left=state.rounds_left - 1,
            player=THIEF,
        )

    def escaped(self, state):
        return state.thief == EXIT and len(state.robbed) >= HAUL

    def is_terminal(self, state):
        return self.escaped(state) or state.thief in state.detectives or not state.rounds_left

    def utility(self, state, player):
        winner = THIEF if self.escaped(state) else POLICE
        return 1.0 if player == winner else -1.0


def outlook(state, player):
    thief = distances([state.thief], blocked=state.detectives)
    police = distances(state.detectives)
    safe = {place for place, steps in thief.items() if steps < police[place]}
    goals = {EXIT} if len(state.robbed) >= HAUL else TARGETS - state.robbed
    nearest = min((thief[goal] for goal in goals if goal in thief), default=8)
    score = 4 * len(state.robbed) + 0.5 * len(safe) - nearest - 5
    return score if player == THIEF else -score


GAME = CityChase()
EVALUATOR = squashed(outlook, scale=6)
