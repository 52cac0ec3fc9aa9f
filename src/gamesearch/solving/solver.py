"""Finding every state's value and best move, one component at a time.

`Solver` and what it calls are a kernel, which sees only the graph. So native mode compiles it the
same for every game.
"""

from gamesearch.engines.layout import Byte, Int32
from gamesearch.protocols import CHANCE
from gamesearch.solving.components import Component, Tarjan
from gamesearch.solving.memory import BYTE, FLOAT, INT32, zeros
from gamesearch.solving.retrograde import Retrograde
from gamesearch.solving.state_graph import LOWER, OVER, UPPER, StateGraph, assured_bound
from gamesearch.solving.value_iteration import EPSILON, ValueIteration, backed_up
from gamesearch.values import LOSS, WIN, midpoint

# How a run ends.
SOLVED, CYCLE_EARNS, ENDLESS_MATTERS = 0, 1, 2

_REPORT_EVERY = 1_024  # components
HINTS = 128  # a best move's place among the actions is kept only modulo this
_FAR = 2**30  # the distance of a state from which the game cannot end


class Solver:
    """Call `run`. It leaves each state's value at `graph.bounds[state]`."""

    part: Component
    tarjan: Tarjan
    retrograde: Retrograde
    iteration: ValueIteration
    is_alone: bool
    allows_endless: bool  # False if no one number says what endless play is worth
    endless: float  # that number, for seat 0
    tolerance: float
    score_tolerance: float  # how much a cycle may seem to earn, by rounding
    potentials: list[float]  # by place: what is earned on the way there from a component's root
    cycles: int  # components that have them
    cycles_solved: int
    solved: int  # states
    culprit: int  # a state on a cycle that earns

    # Its results.
    gap: float  # the widest between any state's bounds
    best_children: list[Int32]
    best_moves: list[Byte]

    def __init__(
        self,
        graph: StateGraph,
        *,
        is_alone: bool,
        allows_endless: bool,
        endless: float,
        tolerance: float,
        score_tolerance: float,
    ) -> None:
        # A lone player is never worse off for ending the game, so any exit beats staying.
        self.part = Component(graph, LOSS if is_alone or graph.has_rewards else endless)
        self.tarjan, self.iteration = Tarjan(graph.count), ValueIteration(graph.count)
        self.retrograde = Retrograde(graph.count, graph.edges)
        self.is_alone, self.allows_endless, self.endless = is_alone, allows_endless, endless
        self.tolerance, self.score_tolerance, self.gap = tolerance, score_tolerance, 0.0
        self.cycles = self.cycles_solved = self.solved = self.culprit = 0
        self.potentials = zeros(FLOAT, graph.count)
        self.best_children, self.best_moves = zeros(INT32, graph.count), zeros(BYTE, graph.count)

    def run(self) -> int:
        part, tarjan, graph = self.part, self.tarjan, self.part.graph
        tarjan.sort(graph, part.order, part.places)
        for index in range(tarjan.count):
            part.start, part.stop = part.stop, part.stop + tarjan.sizes[index]
            if part.has_cycle():
                self.cycles += 1
                if graph.has_rewards and not self.move_rewards_to_exits():
                    return CYCLE_EARNS
        part.stop = 0
        for index in range(tarjan.count):
            part.start, part.stop = part.stop, part.stop + tarjan.sizes[index]
            if not part.has_cycle():
                self.solve_state(part.order[part.start])
            elif not self.solve_cycles():
                return ENDLESS_MATTERS
            self.solved = part.stop
            if index % _REPORT_EVERY == 0:
                self.iteration.report()
        for state in range(graph.count):  # the values replace the bounds, to save memory
            lower, upper = graph.bounds[2 * state + LOWER], graph.bounds[2 * state + UPPER]
            graph.bounds[state] = lower if lower == upper else midpoint(lower, upper)
            self.gap = max(self.gap, upper - lower)
        return SOLVED

    def solve_state(self, state: int) -> None:
        """One that is on no cycle, so all its children are solved."""
        graph, distances = self.part.graph, self.part.distances
        if graph.movers[state] == OVER:
            return
        bounds = graph.bounds
        bounds[2 * state + LOWER], bounds[2 * state + UPPER] = backed_up(graph, state, 0.0)
        if graph.movers[state] == CHANCE:
            nearest = _FAR
            for edge in range(graph.first[state], graph.first[state + 1]):
                nearest = min(nearest, distances[graph.children[edge]])
        else:
            nearest = distances[self.choose(state)]
        distances[state] = min(nearest + 1, _FAR)

    def solve_cycles(self) -> bool:
        """False if play can go on for ever here, and what that is worth is not known."""
        part, graph, retrograde = self.part, self.part.graph, self.retrograde
        self.cycles_solved += 1
        least, most, widest, has_chance = self.survey()
        retrograde.reverse_edges(part)
        can_stay = self.iteration.can_stay = not has_chance or retrograde.can_stay(part)
        is_closed = least > most
        if is_closed or (can_stay and not self.is_alone):
            if not self.allows_endless:
                return False
            least, most = min(least, self.endless), max(most, self.endless)
        for place in range(part.start, part.stop):
            state = part.order[place]
            graph.bounds[2 * state + LOWER], graph.bounds[2 * state + UPPER] = least, most
            part.distances[state] = _FAR if is_closed else 0

        if has_chance:
            self.iterate(least, most, widest)
        if not is_closed:
            for seat in range(2):
                bound = assured_bound(seat)
                retrograde.analyse(part, seat, bound)  # with chance, only for the distances
                if not has_chance:
                    retrograde.analyse(part, 1 - seat, bound)
        for place in range(part.start, part.stop):
            if graph.movers[part.order[place]] != CHANCE:
                self.choose(part.order[place])
        if graph.has_rewards:
            for place in range(part.start, part.stop):
                graph.bounds[2 * part.order[place] + LOWER] -= self.potentials[place]
                graph.bounds[2 * part.order[place] + UPPER] -= self.potentials[place]
        return True

    def survey(self) -> tuple[float, float, float, bool]:
        """The least and most that an exit is worth, their widest gap, and if there is chance."""
        part, graph = self.part, self.part.graph
        least, most, widest, has_chance = WIN, LOSS, 0.0, False
        for place in range(part.start, part.stop):
            state = part.order[place]
            has_chance = has_chance or graph.movers[state] == CHANCE
            for edge in range(graph.first[state], graph.first[state + 1]):
                if part.is_exit(edge):
                    lower, upper = graph.worth(edge, LOWER), graph.worth(edge, UPPER)
                    least, most = min(least, lower), max(most, upper)
                    widest = max(widest, upper - lower)
        return least, most, widest, has_chance

    def iterate(self, least: float, most: float, widest: float) -> None:
        """A component inherits its exits' gaps, so each may add only its share of the tolerance."""
        iteration, share = self.iteration, self.tolerance / self.cycles
        iteration.target = max(share * self.cycles_solved, widest + share)
        iteration.gap, iteration.rounding = most - least, EPSILON * max(abs(least), abs(most))
        iteration.run(self.part, self.retrograde)

    def choose(self, state: int) -> int:
        """Find the best move, by the bound that the mover can count on, and give its child.

        Of equal moves, a player who is ahead takes the one nearest the end, or they might put off
        collecting for ever. One who is behind takes the farthest. With a running score, a state
        does not say who is behind, so everyone takes the nearest.
        """
        part, graph = self.part, self.part.graph
        seat, first = graph.movers[state], graph.first[state]
        sign, bound = 1 - 2 * seat, assured_bound(seat)
        best, best_value, best_delay = first, LOSS, 0
        for edge in range(first, graph.first[state + 1]):
            value, delay = sign * graph.worth(edge, bound), part.distances[graph.children[edge]]
            if value < sign * part.endless and not graph.has_rewards:
                delay = -delay
            if value > best_value or (value == best_value and delay < best_delay):
                best, best_value, best_delay = edge, value, delay
        self.best_children[state] = graph.children[best]
        self.best_moves[state] = (best - first) % HINTS
        return graph.children[best]

    def move_rewards_to_exits(self) -> bool:
        """Pay at the exits what is earned inside the component. False if a cycle earns anything.

        If none does, every way from the root to a state earns the same: the state's *potential*.
        """
        part, graph, potentials = self.part, self.part.graph, self.potentials
        for place in range(part.start, part.stop - 1):
            potentials[place] = WIN  # not reached yet
        for place in range(part.stop - 1, part.start - 1, -1):  # a parent comes before each
            state = self.culprit = part.order[place]
            for edge in range(graph.first[state], graph.first[state + 1]):
                earned = potentials[place] + graph.rewards[edge]
                graph.rewards[edge] = earned if part.is_exit(edge) else 0.0
                if not part.is_exit(edge):
                    child = part.places[graph.children[edge]]
                    if potentials[child] == WIN:
                        potentials[child] = earned
                    elif abs(earned - potentials[child]) > self.score_tolerance:
                        return False
        return True
