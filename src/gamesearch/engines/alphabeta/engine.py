"""The AlphaBeta engine."""

from collections.abc import Callable, Hashable, Sequence

from gamesearch.engines.alphabeta.kernel import Kernel
from gamesearch.engines.alphabeta.pruned_search import PrunedSearch
from gamesearch.engines.alphabeta.runner import DEFAULT_TABLE_SIZE, Runner
from gamesearch.engines.depth_first import DeepeningEngine
from gamesearch.engines.meter import Meter
from gamesearch.engines.search import Search
from gamesearch.errors import positive_count
from gamesearch.protocols import A, Chance, Evaluator, Game, S
from gamesearch.rules import Rules


class AlphaBeta(DeepeningEngine[S, A]):
    """Finds the value that `Expectiminimax` finds, with far less work.

    It deepens, remembers positions from one search to the next, orders moves, and prunes both
    decisions and chance. It uses the game's `key`, `bounds` and `candidates` if it has them.

    Args:
        game: The rules.
        evaluator: Estimates states at the depth limit; by default, as the middle of the range.
        chance: Odds to reason with in place of the game's own.
        shortlist: Gives the actions worth trying in a state, in order. It may drop the best one.
        extend: True for a state to search through, such as one in mid-turn. It is not evaluated,
            and a decision in it costs no depth, except at the root.
        native: Compile the search together with the game. Needs the extra `native`. What does
            not compile runs interpreted, with a `NativeWarning`.
        table_size: The most states to remember, and the most estimates of them. By default
            100,000 interpreted; compiled, 2,000,000 or as many as fit in 256 MB.
        star2: Probe the outcomes of chance states. Without it, only Star1 prunes them.

    Raises:
        RulesError: The game lacks a method, or an optional member is malformed.
        NativeError: `native` is set, and its extra is not installed.
    """

    def __init__(
        self,
        game: Game[S, A],
        evaluator: Evaluator[S] | None = None,
        *,
        chance: Chance[S, Hashable] | None = None,
        shortlist: Callable[[S], Sequence[A]] | None = None,
        extend: Callable[[S], bool] | None = None,
        native: bool = False,
        table_size: int | None = None,
        star2: bool = True,
    ) -> None:
        super().__init__(
            Rules(game, evaluator, chance, shortlist, hooks=True, extend=extend),
            evaluator=evaluator,
            chance=chance,
            shortlist=shortlist,
            extend=extend,
            native=native or None,
            table_size=table_size,
            star2=None if star2 else False,
        )
        self._native, self._star2 = native, bool(star2)
        self._table_size = None if table_size is None else positive_count("table_size", table_size)
        self._start_runner()

    def _start_runner(self) -> None:
        runner: Runner[S, A]
        if self._native:
            from gamesearch.native import native_runner

            runner = native_runner(self._rules, self._table_size, self._compiled)
        else:
            runner = Runner(Kernel(self._rules, self._table_size or DEFAULT_TABLE_SIZE))
        runner.kernel.star2 = self._star2
        self._runner = runner

    def _begin(self, meter: Meter, root: S, seat: int) -> Search[S, A]:
        return PrunedSearch(self._rules, meter, root, seat, self._runner)

    def _forget(self) -> None:
        self._runner.clear()
