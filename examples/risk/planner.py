"""The engine behind the agents `search` and `minimax`.

It first searches its own turn and the opponent's reply, trying very few alternatives. While the
budget lasts, it searches the same two turns again, more widely each time.
"""

import time
from collections.abc import Iterable, Iterator
from random import Random
from threading import Event

from attrs import asdict, evolve, field, frozen

from gamesearch import CHANCE, AlphaBeta, Budget, Engine, Evaluator, Expectiminimax, Result

from .game import Risk
from .plans import Breadth, Plan, Plans
from .position import Action, Position

TURNS = 2  # its own and the reply. A wider search wins more games than a deeper one.

# The searches to make, from the narrowest, with fixed battles and with dice.
_FIXED = Breadth(4, 0, 1, 0), Breadth(6, 1, 1, 0), Breadth(8, 2, 2, 0), Breadth(12, 3, 3, 0)
_DICE = Breadth(3, 0, 1, 0), Breadth(4, 0, 1, 1), Breadth(6, 0, 1, 2), Breadth(6, 1, 1, 3)
_WIDEST = Breadth(24, 99, 99, 99)
_NO_LIMIT = Budget()
_LEAST_SECONDS = 5.0  # for explaining a move, which seldom takes one


@frozen
class PlannerResult(Result[Action]):
    breadth: Breadth = field(repr=False)  # of the search that gave it


class Planner(Engine[Position, Action]):
    """An engine for RISK, whose `depth` counts turns."""

    def __init__(self, plans: Plans, *, prune: bool, native: bool) -> None:
        self._plans = plans
        self._engine: AlphaBeta[Plan, Action] | Expectiminimax[Plan, Action]
        estimate, options, extend = plans.estimate, plans.options, plans.in_mid_turn
        if prune:
            self._engine = AlphaBeta(
                plans, estimate, shortlist=options, extend=extend, native=native, table_size=20_000
            )
        else:
            self._engine = Expectiminimax(plans, estimate, shortlist=options, extend=extend)

    @property
    def game(self) -> Risk:
        return self._plans.game

    @property
    def evaluator(self) -> Evaluator[Position]:
        return self._plans.evaluator

    def search(
        self,
        state: Position,
        budget: Budget = _NO_LIMIT,
        *,
        rng: Random | None = None,
        stop: Event | None = None,
    ) -> Result[Action]:
        """The result of the widest search that the budget allows to finish.

        Of equal actions, it takes the one that comes first on the shortlist.
        """
        began, nodes, best = time.perf_counter(), 0, None
        deciding = state.player != CHANCE and not self._plans.game.is_terminal(state)
        if deciding and len(self._plans.shortlist(state)) == 1:
            budget = evolve(budget, nodes=1)  # there is nothing to choose
        for breadth, turns in self._stages(budget):
            seconds = budget.seconds and budget.seconds - (time.perf_counter() - began)
            if best is not None and (
                nodes == budget.nodes or (seconds is not None and seconds <= 0)
            ):
                break
            left = Budget(
                budget.nodes and budget.nodes - nodes, seconds and max(seconds, 1e-9), turns
            )
            result = self._engine.search(self._plans.rooted(state, breadth), left, stop=stop)
            nodes += result.nodes
            finished = result.stopped in ("depth", "solved")
            if best is None or finished or result.depth >= max(best.depth, TURNS):
                best = PlannerResult(**asdict(result, recurse=False), breadth=breadth)
            if not finished or result.exact:
                break
        assert best is not None
        return evolve(
            best, nodes=nodes, seconds=time.perf_counter() - began, stopped=result.stopped
        )

    def analyse(self, state: Position, budget: Budget = _NO_LIMIT) -> list[Result[Action]]:
        """Value every legal action, by a narrow search of what follows it."""
        root = self._plans.rooted(state, self._breadths()[self._plans.game.dice])
        return self._engine.analyse(root, evolve(budget, depth=budget.depth or TURNS))

    def reconsider(
        self, state: Position, result: PlannerResult, also: Iterable[Action] = ()
    ) -> list[Result[Action]]:
        """Value the actions that `result` was chosen among, and `also` some, just as it did."""
        budget = Budget(seconds=max(_LEAST_SECONDS, 10 * result.seconds), depth=result.depth or 1)
        results = self._engine.analyse(self._plans.rooted(state, result.breadth), budget)
        wanted = {*self._plans.shortlist(state), *also}
        return [each for each in results if each.action in wanted]

    def _breadths(self) -> tuple[Breadth, ...]:
        return _DICE if self._plans.game.dice else _FIXED

    def _stages(self, budget: Budget) -> Iterator[tuple[Breadth, int | None]]:
        if budget.nodes is None and budget.seconds is None:
            yield self._breadths()[self._plans.game.dice], budget.depth or TURNS
            return
        for breadth in self._breadths():
            yield breadth, budget.depth or TURNS
        yield _WIDEST, budget.depth  # small maps and endings get this far
