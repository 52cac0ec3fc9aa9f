"""Reading results from the tree."""

import sys
from typing import Generic, NamedTuple

from gamesearch.engines.mcts.inquiry import Inquiry
from gamesearch.engines.mcts.kernel import ROOTING
from gamesearch.engines.mcts.node import OPEN, PROVEN
from gamesearch.engines.mcts.result import MCTSResult
from gamesearch.engines.search import guess
from gamesearch.protocols import CHANCE, A, S
from gamesearch.values import clamp

# Reading a line takes time after the deadline, and more where there are many actions.
_TIMED_CHILDREN = 400
_SHORTEST_TIMED_LINE = 8
_TIMED_CHILDREN_IN_ALL = 1_000


class Option(NamedTuple):
    place: int
    value: float  # for its parent's mover
    visits: int
    status: int
    prior: float


class Reading(Generic[S, A]):
    """An inquiry's answer so far."""

    def __init__(self, inquiry: Inquiry[S, A]) -> None:
        self._inquiry, self._rules, self._meter = inquiry, inquiry.rules, inquiry.meter
        self._kernel = kernel = inquiry.runner.kernel
        self._pool, self._root = kernel.pool, kernel.root
        self._unread = _TIMED_CHILDREN_IN_ALL if self._meter.timed else sys.maxsize
        # Until it has begun, the tree is another call's.
        self._began = kernel.stage != ROOTING and not inquiry.meter.gave_up

    def best_move(self, actions: list[A]) -> MCTSResult[A]:
        options = self._root_options()
        if not options:
            return self._unsearched(actions[0])
        best = self._best(self._root, options)
        if self._pool.nodes[self._root].status != PROVEN and best.value < self._rules.top:
            best = best._replace(status=OPEN)  # its value may be known, but not that it is best
        return self._results([best], options)[0]

    def every_move(self, actions: list[A]) -> list[MCTSResult[A]]:
        options = self._root_options()
        if not options:
            return [self._unsearched(action) for action in actions]
        best = self._best(self._root, options)
        ranked = sorted(options, key=lambda each: (-each.value, each != best, -each.visits))
        return self._results(ranked, options)

    def value(self, player: int) -> float:
        if self._began and self._pool.nodes[self._root].status > OPEN:
            return self._pool.settled[self._root * self._rules.players + player]
        if self._inquiry.simulations and not self._meter.gave_up:
            return self._kernel.sums[player] / self._inquiry.simulations
        return self._guess(player)

    def _guess(self, player: int) -> float:
        return guess(self._rules, self._meter, self._inquiry.state, player)

    def _unsearched(self, action: A) -> MCTSResult[A]:
        inquiry, meter = self._inquiry, self._meter
        value = self._guess(inquiry.state.player)
        return MCTSResult(
            action, value, False, 0, meter.nodes, meter.seconds, (action,), inquiry.stopped, 0, 0
        )

    def _results(self, chosen: list[Option], options: list[Option]) -> list[MCTSResult[A]]:
        rules, meter = self._rules, self._meter
        longest = max(_SHORTEST_TIMED_LINE, _TIMED_CHILDREN // len(options))
        lines = [self._line(each.place, longest if meter.timed else sys.maxsize) for each in chosen]
        all_tried, seconds = all(each.visits for each in options), meter.seconds
        results = []
        for (place, value, visits, status, _), line in zip(chosen, lines, strict=True):
            wins_now = value == rules.top and self._pool.nodes[place].distance == 0
            results.append(
                MCTSResult(
                    action=line[0],
                    value=value,
                    exact=status == PROVEN and (wins_now or not rules.approximate),
                    depth=len(line) if all_tried or status == PROVEN else 0,
                    nodes=meter.nodes,
                    seconds=seconds,
                    line=line,
                    stopped=self._inquiry.stopped,
                    simulations=self._inquiry.simulations,
                    visits=visits,
                )
            )
        return results

    def _root_options(self) -> list[Option]:
        options = self._options(self._root, self._rules.middle) if self._began else []
        if all(option.visits for option in options):
            return options
        return self._options(self._root, self._guess(self._inquiry.state.player))

    def _options(self, place: int, unvisited: float) -> list[Option]:
        """A decision's children, with `unvisited` as the value of those never visited."""
        pool, rules, node = self._pool, self._rules, self._pool.nodes[place]
        options = []
        for each in self._inquiry.runner.children(node):
            child = pool.nodes[each]
            if child.status > OPEN:
                value = pool.settled[each * rules.players + node.player]
            else:
                value = child.total / child.visits if child.visits else unvisited
            value = clamp(value, rules.bottom, rules.top) + 0.0
            options.append(Option(each, value, child.visits, child.status, child.weight))
        return options

    def _best(self, place: int, options: list[Option]) -> Option:
        """The most visited open child, unless a settled one is worth as much and is no loss."""
        node = self._pool.nodes[place]
        if node.status > OPEN:
            return next(option for option in options if option.place == node.outdone_by)
        unsettled = (option for option in options if option.status <= OPEN)
        likeliest = max(unsettled, key=lambda each: (each.visits, each.value, each.prior))
        settled = (option for option in options if option.status > OPEN)
        surest = max(settled, key=lambda each: (each.value, each.status == PROVEN), default=None)
        if surest is None or surest.value < likeliest.value or surest.value == self._rules.bottom:
            return likeliest
        return surest

    def _line(self, place: int, longest: int) -> tuple[A, ...]:
        node = self._pool.nodes[place]
        actions = [node.action]
        while node.child != 0 and node.player != CHANCE and len(actions) < longest:
            if self._unread <= 0:
                break
            options = self._options(place, self._rules.middle)
            self._unread -= len(options)
            following = self._best(place, options)
            if following.visits == 0:
                break
            place, node = following.place, self._pool.nodes[following.place]
            actions.append(node.action)
        return tuple(actions)
