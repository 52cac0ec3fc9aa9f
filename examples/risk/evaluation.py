"""Judging a position without looking ahead."""

import math
from typing import NamedTuple

from attrs import frozen

from .game import Risk
from .position import PLACE, Position, sign_of


class Features(NamedTuple):
    """What `Strength` counts for one side. The same class holds the weights of these counts.

    Attributes:
        armies: All its armies.
        territories: The territories that it holds.
        income: The armies that its next turn would bring.
        tempo: Its income again if it moves next, and otherwise 0.
        continents: The continents that it holds whole.
        footholds: Its share of each other continent that pays a bonus, cubed, and then summed.
        front: Its armies that border the enemy, apart from one on each territory, which must stay.
        exposed: The continent bonuses that it could lose at once, if the enemy moves next.
    """

    armies: float
    territories: float
    income: float
    tempo: float
    continents: float
    footholds: float
    front: float
    exposed: float


WEIGHTS = Features(1.0, 1.0, 1.5, 3.0, 10.0, 2.5, 0.3, -1.5)


@frozen
class Strength:
    """The default evaluator: a side's lead in weighted features, as a share of all armies.

    In the middle of a turn, it judges the position as if the turn had ended.

    Attributes:
        game: The rules.
        weights: What each feature is worth, in armies.
    """

    game: Risk
    weights: Features = WEIGHTS

    def __call__(self, state: Position, player: int, /) -> float:
        ours, theirs = self.features(state, player), self.features(state, 1 - player)
        lead = 0.0
        for index, weight in enumerate(self.weights):
            lead += weight * (ours[index] - theirs[index])
        lead /= ours.armies + theirs.armies
        return lead / math.sqrt(1 + lead * lead)

    def features(self, state: Position, player: int) -> Features:
        """The counts for `player`."""
        game, sign = self.game, sign_of(player)
        armies = [count * sign for count in state.armies]
        moves_next = (state.turn + (state.phase != PLACE)) % 2 == player
        threat = 0 if moves_next else game.income(state, 1 - player)
        held, breakable = [0] * len(game.bonuses), [False] * len(game.bonuses)
        total = front = 0
        for territory, count in enumerate(armies):
            if count > 0:
                home, strongest = game.homes[territory], 0
                for neighbour in game.neighbours[territory]:
                    if -armies[neighbour] > strongest:
                        strongest = -armies[neighbour]
                held[home] += 1
                total += count
                if strongest:
                    front += count - 1
                    if threat and strongest + threat - count >= 2:
                        breakable[home] = True

        income = game.income(state, player)
        continents = footholds = exposed = 0.0
        for home, count in enumerate(held):
            if game.bonuses[home] > 0:
                share = count / len(game.members[home])
                continents += share == 1
                footholds += share * share * share * (share < 1)
                exposed += game.bonuses[home] * (share == 1 and breakable[home])
        return Features(
            float(total),
            float(sum(held)),
            float(income),
            float(income * moves_next),
            continents,
            footholds,
            float(front),
            exposed,
        )
