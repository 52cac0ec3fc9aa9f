"""Retrograde analysis: working back from a component's exits, to what each player can force.

The exits are taken from the best to the worst, and equal ones from the nearest to the end. A player
settles a state of their own by the first move that is shown to be good, and a state of the
opponent's once every move is. What neither can settle is worth endless play.

Without chance, that gives every value and distance. A chance state is settled by its first outcome,
but never above the bound that it already has. That does not find its value. It takes away the part
of a bound that only going round in a circle was holding up, which is known as *deflating*.
"""

import heapq

from gamesearch.engines.layout import Int32, struct
from gamesearch.protocols import CHANCE
from gamesearch.solving.components import Component
from gamesearch.solving.memory import INT32, zeros
from gamesearch.solving.state_graph import LOWER, assured_bound


class PriorityQueue:
    """Moves that wait their turn: the highest value first, and then the least distance."""

    def __init__(self) -> None:
        self._heap: list[tuple[float, int, int]] = []

    def is_empty(self) -> bool:
        return not self._heap

    def push(self, value: float, distance: int, member: int) -> None:
        heapq.heappush(self._heap, (-value, distance, member))

    def pop(self) -> tuple[float, int, int]:
        negated, distance, member = heapq.heappop(self._heap)
        return -negated, distance, member


@struct
class Retrograde:
    """A *member* is a state's number within the component, counted from 0."""

    first_parent: list[Int32]  # a member's parents run from here up to the next member's
    parents: list[Int32]
    needed: list[Int32]  # how many more of a member's moves it takes to settle it
    queue: PriorityQueue

    def __init__(self, states: int, edges: int) -> None:
        self.first_parent, self.needed = zeros(INT32, states + 1), zeros(INT32, states)
        self.parents, self.queue = zeros(INT32, edges), PriorityQueue()

    def reverse_edges(self, part: Component) -> None:
        """List each member's parents, by a counting sort."""
        graph, ends, size = part.graph, self.first_parent, part.stop - part.start
        for member in range(size + 1):
            ends[member] = 0
        for is_counted in range(2):
            for member in range(size):
                state = part.order[part.start + member]
                for edge in range(graph.first[state], graph.first[state + 1]):
                    child = part.places[graph.children[edge]] - part.start
                    if child >= 0 and is_counted:
                        ends[child] -= 1
                        self.parents[ends[child]] = member
                    elif child >= 0:
                        ends[child] += 1
            if not is_counted:
                for member in range(size):
                    ends[member + 1] += ends[member]

    def can_stay(self, part: Component) -> bool:
        """Whether the players, if they work together, can be sure of never leaving some states.

        Such states are an *end component*. We strike out every state that may be forced out.
        """
        graph, queue, left = part.graph, self.queue, part.stop - part.start
        for member in range(left):
            state = part.order[part.start + member]
            first, last = graph.first[state], graph.first[state + 1]
            self.needed[member] = 1 if graph.movers[state] == CHANCE else last - first
            for edge in range(first, last):
                if part.is_exit(edge):
                    queue.push(0.0, 0, member)
        while not queue.is_empty():
            member = queue.pop()[2]
            self.needed[member] -= 1
            if self.needed[member] == 0:
                left -= 1
                for index in range(self.first_parent[member], self.first_parent[member + 1]):
                    queue.push(0.0, 0, self.parents[index])
        return left > 0

    def analyse(self, part: Component, seat: int, bound: int) -> bool:
        """Settle one bound wherever `seat` can force more than endless play.

        True if that loosened the bound anywhere. Values here are as `seat` sees them.
        """
        graph, sign, size = part.graph, 1 - 2 * seat, part.stop - part.start
        for member in range(size):
            state = part.order[part.start + member]
            first, last = graph.first[state], graph.first[state + 1]
            self.needed[member] = last - first if graph.movers[state] == 1 - seat else 1
            for edge in range(first, last):
                if part.is_exit(edge):
                    value, child = sign * graph.worth(edge, bound), graph.children[edge]
                    self.offer(part, sign, bound, member, value, part.distances[child] + 1)

        loosened = False
        while not self.queue.is_empty():
            value, distance, member = self.queue.pop()
            self.needed[member] -= 1
            if self.needed[member] == 0:
                state = part.order[part.start + member]
                loosened |= _set_bound(part, state, bound, sign * value)
                if bound == assured_bound(seat):
                    part.distances[state] = distance
                for index in range(self.first_parent[member], self.first_parent[member + 1]):
                    if self.needed[self.parents[index]] > 0:
                        self.offer(part, sign, bound, self.parents[index], value, distance + 1)

        for member in range(size):
            state = part.order[part.start + member]
            claimed = sign * graph.bounds[2 * state + bound]
            if self.needed[member] > 0 and claimed > sign * part.endless:
                loosened |= _set_bound(part, state, bound, part.endless)
        return loosened

    def offer(
        self, part: Component, sign: int, bound: int, member: int, value: float, distance: int
    ) -> None:
        """Queue one of a member's moves, if it is better than endless play."""
        graph, state = part.graph, part.order[part.start + member]
        if graph.movers[state] == CHANCE:
            value = min(value, sign * graph.bounds[2 * state + bound])
        if value > sign * part.endless:
            self.queue.push(value, distance, member)


def _set_bound(part: Component, state: int, bound: int, value: float) -> bool:
    """True if the new bound is looser than the old."""
    old = part.graph.bounds[2 * state + bound]
    part.graph.bounds[2 * state + bound] = value
    return value < old if bound == LOWER else value > old
