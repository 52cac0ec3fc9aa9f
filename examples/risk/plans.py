"""RISK seen a turn at a time, which is how the search gets as far as the opponent's reply.

A turn is a dozen decisions or more, too many to branch at. So a plan for a turn is a few free
choices, and then the shortlist's first choice to the end. Every step of it is still one `apply` of
the real game, and one node.
"""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from attrs import frozen

from gamesearch import CHANCE, Chance, Evaluator

from .battles import Losses, even_outcome
from .game import Risk
from .position import PLACE, Action, Position

_EVERY_OPTION = 10**6


class Breadth(NamedTuple):
    """How widely the lines below the root branch."""

    width: int  # the actions tried at a free choice
    own_choices: int  # the free choices in the root's turn, after the root's own
    later_choices: int  # those in each later turn, its placement included
    battles: int  # those on a line that the model forks; later ones go evenly


class Plan(NamedTuple):
    position: Position
    player: int
    width: int  # the actions to try here
    breadth: Breadth  # what is left of it
    turns: int  # how many have ended since the root
    promise: float  # the root player's estimate at the end of the first


@frozen
class Plans:
    """The game that the engine searches, with the guesses that it is searched by."""

    game: Risk
    evaluator: Evaluator[Position]
    model: Chance[Position, Losses]
    shortlist: Callable[[Position], Sequence[Action]]

    def rooted(self, position: Position, breadth: Breadth) -> Plan:
        return Plan(position, position.player, _EVERY_OPTION, breadth, 0, 0.0)

    def initial(self) -> Plan:
        return self.rooted(self.game.initial(), Breadth(3, 1, 2, 1))

    def actions(self, plan: Plan) -> list[Action]:
        return self.game.actions(plan.position)

    def apply(self, plan: Plan, action: Action) -> Plan:
        after = self.game.apply(plan.position, action)
        width, choices, later, battles = plan.breadth
        if plan.player == CHANCE:
            battles = max(0, battles - 1)
        turns, promise = plan.turns, plan.promise
        if after.phase == PLACE:
            turns, choices = turns + 1, later
            if turns == 1 and not self.game.is_terminal(after):
                promise = self.evaluator(after, plan.player)
        here = 1
        if choices > 0 and after.player != CHANCE:
            here, choices = width, choices - 1
        return Plan(
            after, after.player, here, Breadth(width, choices, later, battles), turns, promise
        )

    def is_terminal(self, plan: Plan) -> bool:
        return self.game.is_terminal(plan.position)

    def utility(self, plan: Plan, player: int) -> float:
        return self.game.utility(plan.position, player)

    def estimate(self, plan: Plan, player: int) -> float:
        """The reply is only a few guessed plans, so the position before it keeps half a say."""
        if plan.turns == 1:
            return plan.promise
        now = self.evaluator(plan.position, player)
        return (plan.promise + now) / 2 if plan.turns else now

    def options(self, plan: Plan) -> Sequence[Action]:
        return self.shortlist(plan.position)[: plan.width]

    def outcomes(self, plan: Plan) -> list[tuple[Losses, float]]:
        position = plan.position
        if plan.breadth.battles > 0:
            return list(self.model.outcomes(position))
        source, target = position.source, position.target
        return [(even_outcome(position.strength(source), position.strength(target)), 1.0)]

    def in_mid_turn(self, plan: Plan) -> bool:
        return plan.position.phase != PLACE
