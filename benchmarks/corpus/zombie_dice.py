"""Zombie Dice: roll for brains, and stop before the third shotgun blast."""

from collections import Counter
from itertools import combinations, product
from math import prod
from typing import NamedTuple

from gamesearch import CHANCE, squashed

GOAL = 13
HAND_SIZE = 3
FATAL_SHOTS = 3
FACES = {
    "green": Counter(brain=3, feet=2, shot=1),
    "yellow": Counter(brain=2, feet=2, shot=2),
    "red": Counter(brain=1, feet=2, shot=3),
}
ALL_DICE = Counter(green=6, yellow=4, red=3)


def as_tuple(dice):
    return tuple(sorted(dice.elements()))


class Turn(NamedTuple):
    scores: tuple
    zombie: int
    player: int = CHANCE
    cup: tuple = as_tuple(ALL_DICE)
    hand: tuple = ()
    shots: tuple = ()
    brains: int = 0


class ZombieDice:
    def initial(self):
        return Turn(scores=(0, 0), zombie=0)

    def actions(self, state):
        return ("stop", "roll")

    def outcomes(self, state):
        """Fill the hand from the cup if it is short, and otherwise roll it."""
        if missing := HAND_SIZE - len(state.hand):
            weights = Counter(combinations(state.cup, missing))
        else:
            weights = Counter()
            for faces in product(*(FACES[colour] for colour in state.hand)):
                roll = tuple(sorted(zip(state.hand, faces)))
                weights[roll] += prod(FACES[colour][face] for colour, face in roll)
        total = sum(weights.values())
        return [(outcome, weight / total) for outcome, weight in weights.items()]

    def apply(self, state, action):
        if state.player == CHANCE:
            if len(state.hand) < HAND_SIZE:
                cup = Counter(state.cup) - Counter(action)
                return state._replace(cup=as_tuple(cup), hand=tuple(sorted(state.hand + action)))
            return self.resolve(state, action)
        if action == "stop":
            scores = list(state.scores)
            scores[state.zombie] += state.brains
            return Turn(tuple(scores), 1 - state.zombie)
        if len(state.cup) + len(state.hand) < HAND_SIZE:
            # The brain dice go back in the cup, though their brains still count.
            state = state._replace(cup=as_tuple(ALL_DICE - Counter(state.hand + state.shots)))
        return state._replace(player=CHANCE)

    def resolve(self, state, roll):
        tally = Counter(face for _, face in roll)
        if len(state.shots) + tally["shot"] >= FATAL_SHOTS:
            return Turn(state.scores, 1 - state.zombie)
        shots = state.shots + tuple(colour for colour, face in roll if face == "shot")
        return state._replace(
            player=state.zombie,
            hand=tuple(colour for colour, face in roll if face == "feet"),
            shots=tuple(sorted(shots)),
            brains=state.brains + tally["brain"],
        )

    def is_terminal(self, state):
        # The round is played out, and a tie calls for another one.
        first, second = state.scores
        return state.zombie == 0 and max(first, second) >= GOAL and first != second

    def utility(self, state, player):
        return 1 if state.scores[player] == max(state.scores) else -1


def brains_ahead(state, player):
    expected = list(state.scores)
    expected[state.zombie] += state.brains * (1 - 0.2 * len(state.shots))
    return expected[player] - expected[1 - player]


GAME = ZombieDice()
EVALUATOR = squashed(brains_ahead, scale=6)
