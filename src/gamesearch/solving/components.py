"""Cutting the graph into strongly connected components, by Tarjan's algorithm.

A component is a set of states that can all reach each other. Play that leaves one never comes back,
so they can be solved one at a time, beginning with those nearest the end of the game. In a game
without cycles, each state is a component of its own.
"""

from gamesearch.engines.layout import Int32, struct
from gamesearch.solving.memory import INT32, zeros
from gamesearch.solving.state_graph import StateGraph

_UNSEEN, _DONE = 0, 2**31 - 1


@struct
class Component:
    """The states from `order[start]` up to `order[stop]`. An edge that leaves them is an *exit*."""

    graph: StateGraph
    order: list[Int32]  # every state, after all those in the components that it can reach
    places: list[Int32]  # each state's place in `order`
    start: int
    stop: int
    distances: list[Int32]  # for every state, the steps to the end under best play
    endless: float  # what it is worth to seat 0 to stay here for ever

    def __init__(self, graph: StateGraph, endless: float) -> None:
        self.graph, self.endless, self.start, self.stop = graph, endless, 0, 0
        self.order, self.places, self.distances = (zeros(INT32, graph.count) for _ in range(3))

    def is_exit(self, edge: int) -> bool:
        return self.places[self.graph.children[edge]] < self.start

    def has_cycle(self) -> bool:
        graph, state = self.graph, self.order[self.start]
        for edge in range(graph.first[state], graph.first[state + 1]):
            if not self.is_exit(edge):
                return True
        return False


@struct
class Tarjan:
    """A depth-first search, on a stack of its own. A component is complete when the search leaves
    a state from which it found no way back to an earlier one.
    """

    # For each state on the current path: itself, when it was first seen, and its next edge.
    path: list[Int32]
    times: list[Int32]
    next_edges: list[Int32]
    waiting: list[Int32]  # states that the search has left, and whose component is not complete
    count: int
    sizes: list[Int32]  # of the components, in order

    def __init__(self, states: int) -> None:
        self.count = 0
        self.path, self.times, self.next_edges, self.waiting, self.sizes = (
            zeros(INT32, states) for _ in range(5)
        )

    def sort(self, graph: StateGraph, order: list[Int32], places: list[Int32]) -> None:
        """Within a component, a state comes after those that the search went on to from it."""
        low = places  # until the end: the earliest time that a state is known to lead back to
        depth = waiting = placed = 0
        time = low[0] = self.times[0] = 1
        while depth >= 0:
            state, edge = self.path[depth], self.next_edges[depth]
            if edge < graph.first[state + 1]:
                child = graph.children[edge]
                if low[child] == _UNSEEN:
                    depth, time = depth + 1, time + 1
                    self.path[depth], self.next_edges[depth] = child, graph.first[child]
                    low[child] = self.times[depth] = time
                else:
                    self.next_edges[depth] = edge + 1
                    if low[child] < low[state]:
                        low[state] = low[child]
                continue
            self.waiting[waiting] = state
            waiting += 1
            if low[state] == self.times[depth]:
                first = waiting - 1
                while first > 0 and low[self.waiting[first - 1]] >= low[state]:
                    first -= 1
                for index in range(first, waiting):
                    order[placed], low[self.waiting[index]] = self.waiting[index], _DONE
                    placed += 1
                self.sizes[self.count] = waiting - first
                self.count, waiting = self.count + 1, first
            depth -= 1
        for place in range(graph.count):
            places[order[place]] = place
