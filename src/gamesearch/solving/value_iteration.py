"""Value iteration from both sides, for a component whose cycles have chance in them.

Plain value iteration stops when the values barely change, which says little of how far off they
are. Here each state has a lower and an upper bound, and sweeps bring the two together. This is
*interval iteration*. The gap that is left is a true bound on the error.

Sweeps alone fail where players can stay for ever, since a state that can wait is always worth as
much as it was thought to be. There, retrograde analysis deflates the bounds between sweeps.
"""

from gamesearch.protocols import CHANCE
from gamesearch.solving.components import Component
from gamesearch.solving.memory import FLOAT, zeros
from gamesearch.solving.retrograde import Retrograde
from gamesearch.solving.state_graph import LOWER, UPPER, StateGraph
from gamesearch.values import LOSS, WIN

EPSILON = 2.0**-53  # the most that one operation rounds, as a share of its result
_SWEEPS_BETWEEN_DEFLATIONS = 4
_FIRST_PATIENCE = 32  # steps in which the gap should halve
_BOTH = 1 << LOWER | 1 << UPPER


def backed_up(graph: StateGraph, state: int, rounding: float) -> tuple[float, float]:
    """The Bellman update: a state's bounds, from those of its children.

    A mean is moved outward by `rounding` for each term, so that it stays a bound.
    """
    bounds, mover = graph.bounds, graph.movers[state]
    first, last = graph.first[state], graph.first[state + 1]
    least_lower = least_upper = WIN
    most_lower = most_upper = LOSS
    mean_lower = mean_upper = 0.0
    for edge in range(first, last):
        at = 2 * graph.children[edge]
        lower, upper = bounds[at], bounds[at + 1]
        if graph.has_rewards:
            lower, upper = lower + graph.rewards[edge], upper + graph.rewards[edge]
        least_lower = lower if lower < least_lower else least_lower
        least_upper = upper if upper < least_upper else least_upper
        most_lower = lower if lower > most_lower else most_lower
        most_upper = upper if upper > most_upper else most_upper
        if mover == CHANCE:
            odds = graph.odds[graph.first_odds[state] + edge - first]
            mean_lower, mean_upper = mean_lower + odds * lower, mean_upper + odds * upper
    if mover != CHANCE:
        return (most_lower, most_upper) if mover == 0 else (least_lower, least_upper)
    margin = (last - first + 1) * rounding
    return (
        min(max(mean_lower - margin, least_lower), most_lower),
        min(max(mean_upper + margin, least_upper), most_upper),
    )


class ValueIteration:
    can_stay: bool  # whether the component has an end component
    rounding: float
    target: float
    gap: float  # the widest between a state's bounds
    change: float  # the most that the last sweep moved a bound
    saved: list[float]  # the bounds from before a guess

    def __init__(self, states: int) -> None:
        self.can_stay, self.saved = False, zeros(FLOAT, 2 * states)
        self.rounding = self.target = self.gap = self.change = 0.0

    def report(self) -> None:
        """The interpreter shows progress by replacing this. Compiled loops pause by themselves."""

    def run(self, part: Component, retrograde: Retrograde) -> None:
        """Narrow the gap to `target`, or as far as floating-point numbers allow."""
        patience, steps, before = _FIRST_PATIENCE, 0, self.gap
        while self.gap > self.target:
            self.step(part, retrograde)
            steps += 1
            if self.gap <= before / 2:
                steps, before = 0, self.gap
            elif steps >= patience:
                is_stuck = self.change <= 4 * self.rounding
                if not self.guess(part, retrograde, patience // 2):
                    if is_stuck:
                        return
                    patience *= 2
                steps, before = 0, self.gap

    def step(self, part: Component, retrograde: Retrograde) -> int:
        """Gives a bit for each of the two bounds, which is set if it got looser anywhere."""
        loosened = 0
        for _ in range(_SWEEPS_BETWEEN_DEFLATIONS if self.can_stay else 1):
            loosened = self.sweep(part)
        if self.can_stay:
            for bound in range(2):
                for seat in range(2):
                    loosened |= retrograde.analyse(part, seat, bound) << bound
        self.report()
        return loosened

    def sweep(self, part: Component) -> int:
        """Update each state in turn. Children mostly come first, so news travels far in one."""
        graph, bounds = part.graph, part.graph.bounds
        loosened, gap, change = 0, 0.0, 0.0
        for place in range(part.start, part.stop):
            state = part.order[place]
            lower, upper = backed_up(graph, state, self.rounding)
            rise, fall = lower - bounds[2 * state], bounds[2 * state + 1] - upper
            bounds[2 * state], bounds[2 * state + 1] = lower, upper
            loosened |= (rise < 0) << LOWER | (fall < 0) << UPPER
            gap = upper - lower if upper - lower > gap else gap
            change = rise + fall if rise + fall > change else change
        self.gap, self.change = gap, change
        return loosened

    def guess(self, part: Component, retrograde: Retrograde, steps: int) -> bool:
        """Optimistic value iteration, for a cycle that play seldom leaves. True if it helped.

        Move both bounds a third of the way in, and go on from there. A guess is proven once a step
        loosens it nowhere. One that is not is taken back.
        """
        bounds, saved, before = part.graph.bounds, self.saved, self.gap
        for member in range(part.stop - part.start):
            at = 2 * part.order[part.start + member]
            lower, upper = saved[2 * member], saved[2 * member + 1] = bounds[at], bounds[at + 1]
            third = (upper - lower) / 3
            bounds[at], bounds[at + 1] = lower + third, upper - third
        unproven = _BOTH
        while unproven and steps > 0:
            unproven, steps = unproven & self.step(part, retrograde), steps - 1
        self.gap = 0.0
        for member in range(part.stop - part.start):
            at = 2 * part.order[part.start + member]
            if unproven & 1 << LOWER or bounds[at] < saved[2 * member]:
                bounds[at] = saved[2 * member]
            if unproven & 1 << UPPER or bounds[at + 1] > saved[2 * member + 1]:
                bounds[at + 1] = saved[2 * member + 1]
            self.gap = max(self.gap, bounds[at + 1] - bounds[at])
        return self.gap < 0.9 * before
