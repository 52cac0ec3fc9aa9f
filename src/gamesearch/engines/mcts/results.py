"""Reading a move, its value and its principal variation out of the tree."""

import sys
from random import Random
from typing import Generic, NamedTuple

from attrs import define, field, frozen

from gamesearch.engines.base import Meter, guess
from gamesearch.engines.mcts.search import FIND_ROOT, MonteCarlo
from gamesearch.engines.mcts.tree import NONE, OPEN, PROVEN
from gamesearch.protocols import CHANCE, A, S
from gamesearch.result import A_co, Result, Stopped
from gamesearch.rules import Rules

# A line is read after the deadline, so a timed search reads only so many children for it.
_TIMED_CHILDREN = 400
_SHORTEST_TIMED_LINE = 8
_TIMED_CHILDREN_IN_ALL = 1_000


@frozen
class MCTSResult(Result[A_co]):
    """A `Result` from `MCTS`. Its `depth` is the length of `line`.

    If one of the root's moves is still untried, and the result is not proven, `depth` is 0.

    Attributes:
        simulations: How many simulations this search finished.
        visits: How many simulations went through `action`, in this search and in earlier ones.
    """

    simulations: int
    visits: int


@define
class Run(Generic[S]):
    """One call of the engine: what it was asked, and how far it has got."""

    state: S
    meter: Meter
    rng: Random | None
    every_action: bool
    simulations: int = 0
    stopped: Stopped = "depth"
    token: object = field(factory=object)  # by which the engine remembers whose tree it has


class _Child(NamedTuple):
    place: int  # its index in the tree
    value: float  # for its parent's mover
    visits: int
    status: int
    prior: float


class TreeReader(Generic[S, A]):
    """A run's answer so far."""

    def __init__(self, kernel: MonteCarlo[S, A], rules: Rules[S, A], run: Run[S]) -> None:
        self._kernel, self._rules, self._run, self._meter = kernel, rules, run, run.meter
        self._tree = kernel.tree
        self._root = self._tree.root
        self._children_left = _TIMED_CHILDREN_IN_ALL if run.meter.timed else sys.maxsize
        # Until the run has begun, the tree is that of another call.
        self._began = not run.meter.gave_up and kernel.phase != FIND_ROOT

    def best_move(self, actions: list[A]) -> MCTSResult[A]:
        children = self._root_children()
        if not children:
            return self._unsearched(actions[0])
        best = self._best(self._root, children)
        if self._tree.nodes[self._root].status != PROVEN and best.value < self._rules.top:
            best = best._replace(status=OPEN)  # its value may be known, but not that it is best
        return self._results([best], children)[0]

    def every_move(self, actions: list[A]) -> list[MCTSResult[A]]:
        children = self._root_children()
        if not children:
            return [self._unsearched(action) for action in actions]
        best = self._best(self._root, children)
        ranked = sorted(children, key=lambda each: (-each.value, each != best, -each.visits))
        return self._results(ranked, children)

    def value(self, player: int) -> float:
        if self._began and self._tree.nodes[self._root].status > OPEN:
            return self._tree.settled_value(self._root, player)
        if self._run.simulations and not self._meter.gave_up:
            return self._kernel.sums[player] / self._run.simulations
        return self._guess(player)

    def _best(self, index: int, children: list[_Child]) -> _Child:
        """The most visited child, unless a settled one is worth as much and is not a loss.

        Visits are trusted over means, since a mean of few simulations may be high by luck.
        """
        node = self._tree.nodes[index]
        if node.status > OPEN:
            return next(child for child in children if child.place == node.preferred)
        unsettled = (child for child in children if child.status <= OPEN)
        likeliest = max(unsettled, key=lambda each: (each.visits, each.value, each.prior))
        settled = (child for child in children if child.status > OPEN)
        surest = max(settled, key=lambda each: (each.value, each.status == PROVEN), default=None)
        if surest is None or surest.value < likeliest.value or surest.value == self._rules.bottom:
            return likeliest
        return surest

    def _principal_variation(self, index: int, longest: int) -> tuple[A, ...]:
        node = self._tree.nodes[index]
        actions = [node.action]
        while node.first_child != NONE and node.player != CHANCE and len(actions) < longest:
            if self._children_left <= 0:
                break
            children = self._children(index, self._rules.middle)
            self._children_left -= len(children)
            following = self._best(index, children)
            if following.visits == 0:
                break
            index, node = following.place, self._tree.nodes[following.place]
            actions.append(node.action)
        return tuple(actions)

    def _results(self, chosen: list[_Child], children: list[_Child]) -> list[MCTSResult[A]]:
        rules, meter, longest = self._rules, self._meter, sys.maxsize
        if meter.timed:
            longest = max(_SHORTEST_TIMED_LINE, _TIMED_CHILDREN // len(children))
        lines = [self._principal_variation(each.place, longest) for each in chosen]
        all_tried, seconds = all(each.visits for each in children), meter.seconds
        results = []
        for (index, value, visits, status, _), line in zip(chosen, lines, strict=True):
            wins_at_once = value == rules.top and self._tree.nodes[index].distance == 0
            results.append(
                MCTSResult(
                    action=line[0],
                    value=value,
                    exact=status == PROVEN and (wins_at_once or not rules.approximate),
                    depth=len(line) if all_tried or status == PROVEN else 0,
                    nodes=meter.nodes,
                    seconds=seconds,
                    line=line,
                    stopped=self._run.stopped,
                    simulations=self._run.simulations,
                    visits=visits,
                )
            )
        return results

    def _root_children(self) -> list[_Child]:
        children = self._children(self._root, self._rules.middle) if self._began else []
        if all(child.visits for child in children):
            return children
        return self._children(self._root, self._guess(self._run.state.player))

    def _children(self, parent: int, unvisited: float) -> list[_Child]:
        """A decision's children, with `unvisited` as the value of those that have no visits."""
        tree, node, children = self._tree, self._tree.nodes[parent], []
        for index in tree.children(node):
            child = tree.nodes[index]
            if child.status > OPEN:
                value = tree.settled_value(index, node.player)
            else:
                value = child.total / child.visits if child.visits else unvisited
            value = self._rules.as_utility(value)
            children.append(_Child(index, value, child.visits, child.status, child.weight))
        return children

    def _unsearched(self, action: A) -> MCTSResult[A]:
        run, meter = self._run, self._meter
        value = self._guess(run.state.player)
        return MCTSResult(
            action, value, False, 0, meter.nodes, meter.seconds, (action,), run.stopped, 0, 0
        )

    def _guess(self, player: int) -> float:
        return guess(self._rules, self._meter, self._run.state, player)
