"""A narrowed version of RISK, in which a search can get as far as the opponent's reply.

A turn can take a dozen decisions or more, which is too many to try alternatives at them all. So
only the first few decisions of a turn are free choices, where the search tries several actions.
The rest of the turn always takes the shortlist's first action. Every step is still one `apply` of
the real game, and so one node.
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
    """How many alternatives the search tries below the root."""

    width: int  # how many actions to try at a free choice
    own_choices: int  # how many free choices follow the root, in the same turn
    later_choices: int  # how many free choices each later turn has, counting its placement
    battles: int  # how many battles in a line have every outcome tried. Later ones go evenly.


class Plan(NamedTuple):
    """A state of the narrowed game: a position, and how much choice the search has left."""

    position: Position
    player: int
    width: int  # how many actions to try here
    breadth: Breadth  # the free choices and battles that this line has not used yet
    turns: int  # how many turns have ended since the root
    promise: float  # the estimate for the root's player, at the end of the root's turn

    def __repr__(self) -> str:
        return repr(self.position)  # errors show a state, and the user knows only this part


@frozen
class Plans:
    """The narrowed game, with the evaluator, chance model and shortlist for searching it."""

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

    def action_name(self, plan: Plan, action: Action) -> str:
        return self.game.action_name(plan.position, action)

    def is_terminal(self, plan: Plan) -> bool:
        return self.game.is_terminal(plan.position)

    def utility(self, plan: Plan, player: int) -> float:
        return self.game.utility(plan.position, player)

    def estimate(self, plan: Plan, player: int) -> float:
        """The mean of the estimates before and after the opponent's reply.

        The search tries only a few guessed replies, so it does not trust their result fully.
        """
        if plan.turns == 1:
            return plan.promise
        now = self.evaluator(plan.position, player)
        in_range = -1 <= now <= 1  # if not, the engine must see it whole in order to report it
        return (plan.promise + now) / 2 if plan.turns and in_range else now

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
