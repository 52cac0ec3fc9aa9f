"""Solitaire Yacht: five dice, three rolls a turn and twelve boxes to fill."""

from collections import Counter
from itertools import combinations, combinations_with_replacement
from math import factorial, prod
from typing import NamedTuple

from gamesearch import CHANCE

NUMBERS = {"ones": 1, "twos": 2, "threes": 3, "fours": 4, "fives": 5, "sixes": 6}
PAR = {
    **{name: 2 * face for name, face in NUMBERS.items()},
    "full house": 12,
    "four of a kind": 11,
    "little straight": 9,
    "big straight": 9,
    "choice": 22,
    "yacht": 10,
}


class Sheet(NamedTuple):
    dice: tuple = ()
    rolls_left: int = 3
    open_boxes: frozenset = frozenset(PAR)
    total: int = 0
    player: int = CHANCE


def score(box, dice):
    counts = Counter(dice)
    if box in NUMBERS:
        return NUMBERS[box] * counts[NUMBERS[box]]
    face, most = counts.most_common(1)[0]
    match box:
        case "full house":
            return sum(dice) if sorted(counts.values()) == [2, 3] else 0
        case "four of a kind":
            return 4 * face if most >= 4 else 0
        case "little straight":
            return 30 if dice == (1, 2, 3, 4, 5) else 0
        case "big straight":
            return 30 if dice == (2, 3, 4, 5, 6) else 0
        case "yacht":
            return 50 if most == 5 else 0
        case "choice":
            return sum(dice)
    raise ValueError(f"unknown box: {box}")


def probability(roll):
    orderings = factorial(len(roll)) // prod(factorial(n) for n in Counter(roll).values())
    return orderings / 6 ** len(roll)


class Yacht:
    players = 1
    utility_range = (0, 297)

    def initial(self):
        return Sheet()

    def outcomes(self, state):
        rolls = combinations_with_replacement(range(1, 7), 5 - len(state.dice))
        return [(roll, probability(roll)) for roll in rolls]

    def actions(self, state):
        boxes = sorted(state.open_boxes, key=lambda box: (PAR[box] - score(box, state.dice), box))
        moves = [("score", box) for box in boxes]
        if state.rolls_left:
            keeps = {kept for n in range(5) for kept in combinations(state.dice, n)}
            moves += [("keep", kept) for kept in sorted(keeps)]
        return moves

    def apply(self, state, action):
        if state.player == CHANCE:
            dice = tuple(sorted(state.dice + action))
            return state._replace(dice=dice, rolls_left=state.rolls_left - 1, player=0)
        verb, choice = action
        if verb == "keep":
            return state._replace(dice=choice, player=CHANCE)
        return Sheet(
            open_boxes=state.open_boxes - {choice}, total=state.total + score(choice, state.dice)
        )

    def is_terminal(self, state):
        return not state.open_boxes

    def utility(self, state, player):
        return state.total


def projected_total(state, player):
    estimate = state.total + sum(PAR[box] for box in state.open_boxes)
    if len(state.dice) == 5:
        estimate += max(score(box, state.dice) - PAR[box] for box in state.open_boxes)
    return estimate


GAME = Yacht()
EVALUATOR = projected_total
