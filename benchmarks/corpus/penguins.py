"""Penguins slide over hexagonal ice floes, and take the fish of each floe they leave."""

import random
from dataclasses import dataclass, replace
from enum import Enum, auto

from gamesearch import squashed

RADIUS = 3
TEAM_SIZE = 2


class Phase(Enum):
    PLACING = auto()
    SLIDING = auto()


class Direction(Enum):
    EAST = (1, 0)
    NORTH_EAST = (1, -1)
    NORTH_WEST = (0, -1)
    WEST = (-1, 0)
    SOUTH_WEST = (-1, 1)
    SOUTH_EAST = (0, 1)


@dataclass(frozen=True, order=True)
class Hex:
    q: int
    r: int

    def step(self, direction: Direction) -> "Hex":
        dq, dr = direction.value
        return Hex(self.q + dq, self.r + dr)


@dataclass(frozen=True)
class Place:
    target: Hex


@dataclass(frozen=True)
class Slide:
    source: Hex
    target: Hex


@dataclass(frozen=True)
class Team:
    penguins: tuple[Hex, ...] = ()
    fish: int = 0


@dataclass(frozen=True)
class State:
    free: frozenset[Hex]
    teams: tuple[Team, Team] = (Team(), Team())
    phase: Phase = Phase.PLACING
    player: int = 0

    def slides(self, player: int):
        for penguin in self.teams[player].penguins:
            for direction in Direction:
                target = penguin.step(direction)
                while target in self.free:
                    yield Slide(penguin, target)
                    target = target.step(direction)

    def can_slide(self, player: int) -> bool:
        return any(True for _ in self.slides(player))


class Penguins:
    def __init__(self, seed: int = 7):
        rng = random.Random(seed)
        span = range(-RADIUS, RADIUS + 1)
        floes = [Hex(q, r) for q in span for r in span if abs(q + r) <= RADIUS]
        self.fish = {floe: rng.choice([1, 1, 1, 2, 2, 3]) for floe in floes}

    def initial(self) -> State:
        return State(frozenset(self.fish))

    def actions(self, state: State):
        if state.phase is Phase.PLACING:
            return [Place(floe) for floe in sorted(state.free) if self.fish[floe] == 1]
        return list(state.slides(state.player))

    def apply(self, state: State, action) -> State:
        team = state.teams[state.player]
        match action:
            case Place(target):
                team = replace(team, penguins=(*team.penguins, target))
            case Slide(source, target):
                penguins = tuple(target if p == source else p for p in team.penguins)
                team = Team(penguins, team.fish + self.fish[source])
        teams = tuple(team if i == state.player else t for i, t in enumerate(state.teams))
        placed = all(len(t.penguins) == TEAM_SIZE for t in teams)
        phase = Phase.SLIDING if placed else Phase.PLACING
        after = State(state.free - {target}, teams, phase, 1 - state.player)
        if placed and not after.can_slide(after.player):
            return replace(after, player=state.player)
        return after

    def is_terminal(self, state: State) -> bool:
        return state.phase is Phase.SLIDING and not state.can_slide(state.player)

    def score(self, state: State, player: int) -> int:
        team = state.teams[player]
        return team.fish + sum(self.fish[penguin] for penguin in team.penguins)

    def utility(self, state: State, player: int) -> int:
        lead = self.score(state, player) - self.score(state, 1 - player)
        return (lead > 0) - (lead < 0)

    def prospects(self, state: State, player: int) -> float:
        def worth(seat):
            in_reach = sum(self.fish[slide.target] for slide in state.slides(seat))
            return self.score(state, seat) + 0.25 * in_reach

        return worth(player) - worth(1 - player)


GAME = Penguins()
EVALUATOR = squashed(GAME.prospects, scale=8)
