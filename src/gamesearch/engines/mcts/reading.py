"""Reading moves, values and lines from the tree."""

from typing import Generic, NamedTuple

from gamesearch.engines.mcts.node import OPEN, PROVEN
from gamesearch.engines.mcts.runner import Runner
from gamesearch.protocols import CHANCE, A, S
from gamesearch.rules import Rules
from gamesearch.values import clamp


class Option(NamedTuple):
    place: int
    value: float  # for its parent's mover
    visits: int
    status: int


class Reading(Generic[S, A]):
    def __init__(self, runner: Runner[S, A], rules: Rules[S, A]) -> None:
        self._runner, self._rules, self._pool = runner, rules, runner.kernel.pool

    def options(self, place: int, guess: float) -> list[Option]:
        """A decision's children, with `guess` as the value of those never visited."""
        pool, rules, node = self._pool, self._rules, self._pool.nodes[place]
        options = []
        for each in self._runner.children(node):
            child = pool.nodes[each]
            if child.status > OPEN:
                value = pool.settled[each * rules.players + node.player]
            else:
                value = child.total / child.visits if child.visits else guess
            value = clamp(value, rules.bottom, rules.top) + 0.0
            options.append(Option(each, value, child.visits, child.status))
        return options

    def best(self, place: int, options: list[Option]) -> Option:
        """The most visited open child, unless a settled one is worth as much and is no loss."""
        node = self._pool.nodes[place]
        if node.status > OPEN:
            return next(option for option in options if option.place == node.outdone_by)
        unsettled = (option for option in options if option.status <= OPEN)
        likeliest = max(unsettled, key=lambda each: (each.visits, each.value))
        settled = (option for option in options if option.status > OPEN)
        surest = max(settled, key=lambda each: (each.value, each.status == PROVEN), default=None)
        if surest is None or surest.value < likeliest.value or surest.value == self._rules.bottom:
            return likeliest
        return surest

    def line(self, place: int, longest: int) -> tuple[A, ...]:
        node = self._pool.nodes[place]
        actions = [node.action]
        while node.child != 0 and node.player != CHANCE and len(actions) < longest:
            following = self.best(place, self.options(place, self._rules.middle))
            if following.visits == 0:
                break
            place, node = following.place, self._pool.nodes[following.place]
            actions.append(node.action)
        return tuple(actions)
