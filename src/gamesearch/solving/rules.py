"""A game as the solver sees it: every legal action, packed keys, and utilities for seat 0."""

from enum import Enum
from numbers import Number
from random import Random

from attrs import frozen

from gamesearch.errors import RulesError, UsageError, shown
from gamesearch.protocols import CHANCE, A, Game, S
from gamesearch.rules import Rules, kept_arguments
from gamesearch.solving.keys import Packer, Words
from gamesearch.text import counted, shortened

_PLAIN = Number, str, tuple, frozenset, Enum
IF_ALONE = "If the game has only one player, give it players = 1."


@frozen
class Ending:
    """The key of a finished game. No engine asks for the game's own there, so it may say little."""

    key: object
    utility: float


class SolverRules(Rules[S, A]):
    def __init__(
        self, game: Game[S, A], packer: Packer, *, by_future_key: bool, start: S | None = None
    ) -> None:
        super().__init__(game, hooks=True, running_score=by_future_key)
        if self.players > 2:
            raise UsageError(
                f"{type(game).__name__} has {counted(self.players, 'seat')}, and only games for "
                "one or two can be solved. With more, a player's best move depends on whom the "
                "others choose to favour, so a state has no one value. Use MaxN or MCTS."
            )
        self.packer, self.start = packer, start
        self.options_function, self._options_source, self.ordered = game.actions, "actions", False

    def sample_start(self, rng: Random, playout: int) -> S:
        return self.game.initial() if self.start is None else self.start

    def moves(self, state: S) -> list[tuple[A, float]]:
        """Its actions, or else the outcomes that can happen, each with its odds."""
        if self.mover(state) != CHANCE:
            return [(action, 1.0) for action in self.options(state)]
        return [(outcome, float(odds)) for outcome, odds in self.outcomes(state) if odds > 0]

    def packed_state(self, state: S) -> Words:
        return self.packed_ending(state) if self.is_terminal(state) else self.packed_key(state)

    def packed_key(self, state: S) -> Words:
        return self.packer.words(self.key(state))

    def packed_ending(self, state: S) -> Words:
        """With a running score, the utility belongs to the last move, and not to the state."""
        utility = 0.0 if self.has_running_score else self.utility(state, 0)
        try:
            key = self.key(state)
        except Exception:
            return self.packer.words(Ending(None, utility))
        return self.packer.words(Ending(key, utility))

    def even_share(self, total: float) -> float:
        """What each of two players has if neither is ahead."""
        return self.middle if total == self.bottom + self.top else total / 2

    def refuse_unopposed(self, state: S, total: float) -> bool:
        raise UsageError(
            f"The utilities are not opposed, so the game cannot be solved. They are "
            f"{self.utility(state, 0):.15g} and {self.utility(state, 1):.15g} in {shown(state)}, "
            f"but at another end they add up to {total:.15g}. One player's gain must be the "
            "other's loss, as it is if utility gives a player's lead. Otherwise, use MaxN or MCTS. "
            f"{IF_ALONE}"
        )

    def refuse_key(self, state: S) -> bool:
        name = "future_key" if self.has_running_score else "key"
        raise RulesError(
            f"The {name} of {shown(state)} is {shown(self.key(state))}, and so is that of a state "
            f"with another player to move. Put state.player in the {name}."
        )


def name_with_options(game: object, options: dict[str, object] | None = None) -> str:
    """For messages, such as `Pig(goal=20)`."""
    pairs = (options_of(game) if options is None else options).items()
    listed = ", ".join(f"{name}={shown(value, 30)}" for name, value in pairs)
    return shortened(f"{type(game).__name__}({listed})", 120)


def options_of(game: object) -> dict[str, object]:
    """The arguments that a game keeps in public, but for those that could be caches."""
    kept = kept_arguments(game).items()
    return {name: each for name, each in kept if hasattr(game, name) and isinstance(each, _PLAIN)}
