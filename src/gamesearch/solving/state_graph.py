"""Listing every state that can be reached, breadth first, as a graph of numbers.

`Explorer` is a kernel: native mode compiles it as it stands, together with the game. It cannot make
its own arrays longer, so it pauses when one is full, and Python calls `make_room`.
"""

import math
from collections import deque
from typing import Generic

from gamesearch.engines.layout import Byte, Int32, struct
from gamesearch.protocols import CHANCE, A, S
from gamesearch.solving.key_table import MISSING, KeyTable, hash_code
from gamesearch.solving.memory import BYTE, FLOAT, INT32, resized, zeros
from gamesearch.solving.rules import SolverRules

OVER = -2  # the mover of a finished game
LOWER, UPPER = 0, 1  # which of a state's two bounds
ROUNDING = 2.0**-40  # numbers count as equal if they differ by this share of their size
_FIRST_SIZE = 2**10


def assured_bound(seat: int) -> int:
    """The bound that a seat can count on."""
    return LOWER if seat == 0 else UPPER


@struct
class StateGraph:
    """States are numbered from 0, which is the start. An edge is a move, or a chance outcome."""

    count: int
    movers: list[Byte]  # a seat, `CHANCE` or `OVER`
    first: list[Int32]  # a state's edges run from here up to the next state's
    bounds: list[float]  # on the value for seat 0, at `2 * state + LOWER` and `+ UPPER`

    edges: int
    children: list[Int32]
    has_rewards: bool  # with a running score, a value is only what is still to be earned
    rewards: list[float]  # what seat 0 earns by an edge

    first_odds: list[Int32]  # where in `odds` a chance state's begin; many states share theirs
    odds: list[float]

    def __init__(self, has_rewards: bool) -> None:
        self.count = self.edges = 0
        self.has_rewards = has_rewards
        self.movers = zeros(BYTE, 1)
        self.first, self.children, self.first_odds = (zeros(INT32, 1) for _ in range(3))
        self.bounds, self.rewards, self.odds = (zeros(FLOAT, 2) for _ in range(3))

    def worth(self, edge: int, bound: int) -> float:
        """A bound on what an edge is worth to seat 0."""
        value = self.bounds[2 * self.children[edge] + bound]
        return value + self.rewards[edge] if self.has_rewards else value


class Frontier(Generic[S]):
    """The states that have been found, and whose moves are still to be tried."""

    def __init__(self) -> None:
        self._states: deque[S] = deque()

    def push(self, state: S) -> bool:
        """False if there is no room."""
        self._states.append(state)
        return True

    def peek(self) -> S:
        return self._states[0]

    def drop(self) -> None:
        self._states.popleft()

    def make_room(self) -> None:
        pass


class Explorer(Generic[S, A]):
    """Call `advance` until it is true, and `make_room` whenever it has set `wanted`."""

    rules: SolverRules[S, A]
    graph: StateGraph
    table: KeyTable
    frontier: Frontier[S]
    start: S
    expanded: int  # the states whose edges are all listed
    nodes: int
    total: float  # of two players' utilities, or NaN until a game has ended
    scale: float  # the size of the utilities and scores so far, which the range may far exceed
    odds_used: int
    last_odds: int  # where the latest odds begin

    # How many items the arrays have room for, and how many more of each it would need to go on.
    state_room: int
    edge_room: int
    odds_room: int
    record_room: int
    wanted: int

    def __init__(self, rules: SolverRules[S, A], start: S) -> None:
        self.rules, self.start, self.frontier = rules, start, Frontier()
        self.graph, self.table = StateGraph(rules.has_running_score), KeyTable(_FIRST_SIZE)
        self.expanded = self.nodes = self.odds_used = self.last_odds = self.wanted = 0
        self.state_room = self.edge_room = self.odds_room = self.record_room = 0
        self.total, self.scale = math.nan, min(1.0, max(abs(rules.bottom), abs(rules.top)))

    def advance(self, pause: int) -> bool:
        """Go on until every state is expanded (True), or up to about `pause` nodes."""
        graph = self.graph
        self.table.refile()
        if graph.count == 0 and self.number(self.start) == MISSING:
            return False
        while self.expanded < graph.count:
            if graph.movers[self.expanded] != OVER:
                if self.nodes >= pause or not self.expand_next():
                    return False
                self.frontier.drop()
            self.expanded += 1
            graph.first[self.expanded] = graph.edges
        return True

    def expand_next(self) -> bool:
        """List a state's edges. If room runs out, it gives False and can be begun again."""
        rules, graph, state = self.rules, self.graph, self.frontier.peek()
        graph.edges = graph.first[self.expanded]
        earned = rules.earned(state, 0) if rules.has_running_score else 0.0
        if graph.movers[self.expanded] != CHANCE:
            actions = rules.options(state)
            if not self.has_room_for(len(actions)):
                return False
            for action in actions:  # noqa: SIM110 (a generator would slow the interpreter)
                if not self.add_edge(state, action, earned):
                    return False
            return True
        outcomes = rules.outcomes(state)
        if not self.has_room_for(len(outcomes)):
            return False
        count, total = 0, 0.0
        for outcome, odds in outcomes:
            if odds > 0:
                if not self.add_edge(state, outcome, earned):
                    return False
                graph.odds[self.odds_used + count] = float(odds)
                count, total = count + 1, total + float(odds)
        self.keep_odds(count, total)
        return True

    def add_edge(self, state: S, action: A, earned: float) -> bool:
        rules, graph = self.rules, self.graph
        self.nodes += 1
        child = rules.apply(state, action)
        number = self.number(child)
        if number == MISSING:
            return False
        graph.children[graph.edges] = number
        if rules.has_running_score:
            is_over = graph.movers[number] == OVER
            after = rules.utility(child, 0) if is_over else rules.earned(child, 0)
            graph.rewards[graph.edges] = after - earned
            self.scale = max(self.scale, abs(after))
        graph.edges += 1
        return True

    def number(self, state: S) -> int:
        """The state's number, which is new if its key is. `MISSING` if there is no room for it."""
        rules, graph, table = self.rules, self.graph, self.table
        is_over = rules.is_terminal(state)
        if is_over and rules.players == 2:
            self.check_opposed(state)
        words = rules.packed_ending(state) if is_over else rules.packed_key(state)
        code = hash_code(words)
        number = table.find(words, code)
        if number != MISSING:
            if not is_over and graph.movers[number] != rules.mover(state):
                rules.refuse_key(state)
            return number
        is_full = graph.count >= self.state_room or table.used + len(words) >= self.record_room
        if is_full or not (is_over or self.frontier.push(state)):
            self.wanted = len(words) + 1
            return MISSING
        number, graph.count = graph.count, graph.count + 1
        table.add(words, code, number)
        graph.movers[number] = OVER if is_over else rules.mover(state)
        if is_over and not rules.has_running_score:
            utility = rules.utility(state, 0)
            graph.bounds[2 * number + LOWER] = graph.bounds[2 * number + UPPER] = utility
            self.scale = max(self.scale, abs(utility))
        return number

    def check_opposed(self, state: S) -> None:
        rules = self.rules
        first, second = rules.utility(state, 0), rules.utility(state, 1)
        total, self.scale = first + second, max(self.scale, abs(first), abs(second))
        if self.total != self.total:
            self.total = total
        elif abs(total - self.total) > ROUNDING * self.scale:
            rules.refuse_unopposed(state, self.total)

    def keep_odds(self, count: int, total: float) -> None:
        """Scale the odds just written to add up to 1. Most often they are the same as the last."""
        odds, new = self.graph.odds, self.odds_used
        is_same = new - self.last_odds == count
        for index in range(count):
            odds[new + index] /= total
            is_same = is_same and odds[new + index] == odds[self.last_odds + index]
        if not is_same:
            self.last_odds, self.odds_used = new, new + count
        self.graph.first_odds[self.expanded] = self.last_odds

    def has_room_for(self, edges: int) -> bool:
        if self.graph.edges + edges > self.edge_room or self.odds_used + edges > self.odds_room:
            self.wanted = edges
            return False
        return True

    def make_room(self) -> None:
        """Double the arrays that are full. Python runs this in both modes."""
        graph, table, wanted = self.graph, self.table, self.wanted
        if graph.count >= self.state_room:
            room = self.state_room = 2 * graph.count + _FIRST_SIZE
            graph.movers = resized(graph.movers, room, graph.count)
            graph.first = resized(graph.first, room + 1, self.expanded + 1)
            graph.first_odds = resized(graph.first_odds, room, self.expanded)
            graph.bounds = resized(graph.bounds, 2 * room, 2 * graph.count)
            table.resize(index_size(room))
        if table.used + wanted > self.record_room:
            self.record_room = 2 * (table.used + wanted) + _FIRST_SIZE
            table.records = resized(table.records, self.record_room, table.used)
        if graph.edges + wanted > self.edge_room:
            room = self.edge_room = 2 * (graph.edges + wanted) + _FIRST_SIZE
            graph.children = resized(graph.children, room, graph.edges)
            if graph.has_rewards:
                graph.rewards = resized(graph.rewards, room, graph.edges)
        if self.odds_used + wanted > self.odds_room:
            self.odds_room = 2 * (self.odds_used + wanted) + _FIRST_SIZE
            graph.odds = resized(graph.odds, self.odds_room, self.odds_used)
        self.frontier.make_room()
        self.wanted = 0


def index_size(states: int) -> int:
    """A quarter of the hash table stays empty, which keeps probes short."""
    return 4 * states // 3 + 1
