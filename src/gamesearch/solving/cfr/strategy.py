"""`Strategy`: how often to take each action, in each information set."""

import math
from array import array
from collections.abc import Hashable, Iterator, Sequence
from random import Random
from typing import Generic, Self

from gamesearch.errors import FormatError, GameSearchError, UsageError, shown
from gamesearch.files import AnyPath, as_path
from gamesearch.protocols import A, Game, S
from gamesearch.rules import require_hashable
from gamesearch.solving.cfr.regret import RegretMinimiser
from gamesearch.solving.cfr.sequence_form import Walk
from gamesearch.solving.memory import FLOAT
from gamesearch.solving.rules import name_with_options

_ROUNDING = 1e-9  # of the utilities, in a sum that is made in another order


class Strategy(Generic[S, A]):
    """A way to play for each seat, as `equilibrium` finds it, or as `load` reads it.

    It is an `Agent`. Iterating over it gives each information state in which a player moves, and
    `len(strategy)` counts them.

    Attributes:
        game: The rules.
        exploitability: What an opponent who knew the strategy, and played perfectly against it,
            would win by that, in units of utility. It is the mean over the seats, and it is exact.
            At an equilibrium it is 0.
        iterations: How many iterations found it.
    """

    _sees_everything = False

    def __init__(
        self,
        walk: Walk[S, A],
        probabilities: Sequence[float],
        value: float,
        exploitability: float,
        iterations: int,
    ) -> None:
        self.game, self._rules = walk.rules.game, walk.rules
        self.exploitability, self.iterations = exploitability, iterations
        self._sets, self._probabilities = walk.sets, array(FLOAT, probabilities)  # by sequence
        self._values, self._histories = (value, walk.form.total - value), walk.histories
        self._name = name_with_options(self.game)

    def __len__(self) -> int:
        return len(self._sets)

    def __iter__(self) -> Iterator[Hashable]:
        return iter(self._sets)

    def __contains__(self, information: object) -> bool:
        return information in self._sets

    def __repr__(self) -> str:
        return (
            f"<Strategy for {type(self.game).__name__}: {len(self):,} information sets, "
            f"exploitability {self.exploitability:.2g}>"
        )

    def probabilities(self, information: Hashable) -> dict[A, float]:
        """Each legal action with its probability, for the mover's information state.

        Raises:
            UsageError: No player moves with that information.
        """
        require_hashable("information state", information)
        if (found := self._sets.get(information)) is None:
            raise UsageError(
                f"No player of {type(self.game).__name__} ever moves with the information "
                f"{shown(information)}. Pass game.information_state(state, state.player), for a "
                "state that play can reach from the initial one."
            )
        shares = self._probabilities[found.first : found.first + len(found.actions)]
        return dict(zip(found.actions, shares, strict=True))

    def value(self, player: int) -> float:
        """The utility that `player` can expect from the start, if both seats play this strategy.

        It is within twice the `exploitability` of the game's true value.
        """
        self._rules.check_seat(player)
        return self._values[player] + 0.0

    def choose(self, state: S, rng: Random, /) -> A:
        """Draw an action from `rng`. It looks only at the mover's information."""
        self._rules.deciding_seat(state)
        shares = self.probabilities(self._rules.information(state))
        return rng.choices(list(shares), list(shares.values()))[0]

    def save(self, path: AnyPath) -> None:
        """Write the strategy to a file. If that fails, an older file is left as it was.

        Raises:
            UsageError: The file cannot be written, or the game's information states or actions
                are not data.
        """
        from gamesearch.solving.cfr import file_format  # it loads msgspec

        facts = self._name, self._histories, self.iterations, self._values[0], self.exploitability
        file_format.write(path, file_format.Facts(*facts), self._sets, self._probabilities)

    @classmethod
    def load(cls, path: AnyPath, game: Game[S, A]) -> Self:
        """Open a file that `save` wrote.

        It walks through the game once, as `equilibrium` did, and checks that the strategy still
        has the same value and exploitability there.

        Raises:
            FormatError: The file cannot be read, is damaged, or is for another game.
        """
        from gamesearch.solving.cfr import file_format

        saved = file_format.read(path)
        facts = saved.facts
        different = FormatError(
            f"{shown(str(as_path(path)), 120)} is a strategy for a different game. It was found "
            f"for {facts.game}, and this {name_with_options(game)} has other rules, options or "
            "information states. Give the game that was solved, or solve this one."
        )
        try:
            walk = Walk(game, facts.histories, "A strategy")
            walk.run()
        except GameSearchError as error:
            raise different from error
        test = RegretMinimiser(walk.form)
        if not saved.fill(walk.sets, test.average):
            raise different
        test.measure()
        margin = _ROUNDING * max(walk.form.spread, abs(test.value))
        for found, known in (test.value, facts.value), (test.exploitability, facts.exploitability):
            if not math.isclose(found, known, abs_tol=margin):
                raise different
        return cls(walk, test.average, facts.value, facts.exploitability, facts.iterations)

    def __deepcopy__(self, memo: object) -> Self:
        return self  # it never changes
