"""Designing a network for a game, from the states of some random games."""

import sys
from collections import Counter
from collections.abc import Callable, Sequence
from functools import partial
from statistics import StatisticsError, correlation, pstdev
from typing import Any

from attrs import evolve

from gamesearch.engines.layout import Unrolled
from gamesearch.errors import LimitError, UsageError, shown
from gamesearch.learning.cells import MOBILITY, CellReader, Layout, View
from gamesearch.learning.grids import Cells, find_grids, is_symmetry, reflections, shapes_on
from gamesearch.learning.network import Design, count_contexts
from gamesearch.learning.rules import LearnerRules, Trial
from gamesearch.learning.survey import Found, survey
from gamesearch.learning.targets import Targets
from gamesearch.protocols import CHANCE

MOST_CELLS = 4_096
_FEW_LINES = 1_000  # of Python. Compiled, they take about as long as the network does
_WEIGHED_STATES = 20


def design_for(rules: LearnerRules[Any, Any], trial: Trial, targets: Targets) -> Design:
    view, found = _best_view(rules, trial.states)
    groups = Unrolled(each.group for each in found)
    layout = Layout(rules.players, view, _is_mobility_cheap(rules, trial.states), groups)
    if layout.size > MOST_CELLS:
        raise LimitError(
            f"A state has {layout.size:,} cells, and learn reads at most {MOST_CELLS:,}. Give it "
            "cells=, a function that returns only the parts that matter."
        )
    samples = list(map(CellReader(rules, layout), trial.states))
    if layout.has_mobility and _is_mobility_known(layout, samples):
        layout = evolve(layout, has_mobility=False)
        samples = [[cells[0], 0, *cells[2:]] for cells in samples]
    _require_cells(view, trial.states, samples)

    columns, turn = list(zip(*samples, strict=True)), _turn_cell(samples, rules.players)
    usual = tuple(Counter(column).most_common(1)[0][0] for column in columns)
    spreads = _spreads(layout, columns)
    grids = find_grids(layout, found, samples)
    room = 2**26 // count_contexts(rules.players, turn, targets) // max(1, len(grids))
    shapes = tuple(shape for grid in grids for shape in shapes_on(grid, room))
    children = partial(_children, rules, CellReader(rules, layout))
    candidates = [] if rules.has_images or trial.is_dealt else reflections(grids, layout.size)
    symmetries = tuple(each for each in candidates if is_symmetry(each, trial.starts[0], children))
    return Design(layout, usual, spreads, turn, shapes, symmetries)


def _best_view(rules: LearnerRules[Any, Any], states: Sequence[Any]) -> tuple[View, list[Found]]:
    """States that share a key should share an estimate, so a key is read if it shows as much."""

    def surveyed(view: View) -> tuple[View, list[Found]]:
        return view, survey(list(map(rules.view(view), states)), rules.players)

    if rules.cells is not None:
        return surveyed("cells")
    if rules.has_running_score:
        return surveyed("key")
    choices, key = [surveyed("state")], rules.key(states[0])
    if key is not states[0] and (isinstance(key, tuple) or type(key) is str):
        choices.append(surveyed("key"))
    sizes = [sum(each.group.size for each in found) for _, found in choices]
    return choices[-1] if 2 * sizes[-1] >= sizes[0] else choices[0]


def _spreads(layout: Layout, columns: Sequence[Cells]) -> tuple[float, ...]:
    """A lone counter, such as a score, may vary far more in good play than it did at random."""
    lone = {start for start, g in zip(layout.starts(), layout.groups, strict=True) if g.size == 1}
    return tuple(
        max(4.0 if cell in lone else 1.0, pstdev(columns[cell])) if is_amount else 0.0
        for cell, is_amount in enumerate(layout.amounts())
    )


def _require_cells(view: View, states: Sequence[Any], samples: Sequence[Cells]) -> None:
    has_readings = len({tuple(cells[MOBILITY + 1 :]) for cells in samples}) > 1
    if not has_readings and len(set(states)) > len({cells[0] for cells in samples}):
        what = "what cells= gives for states" if view == "cells" else "states"
        raise UsageError(
            f"learn finds nothing that varies in {what} such as {shown(states[-1])}. It needs a "
            "function cells= that returns a state's contents as tuples, sets, numbers and strings."
        )


def _is_mobility_cheap(rules: LearnerRules[Any, Any], states: Sequence[Any]) -> bool:
    """Whether listing the actions costs little, or no more than a node does."""
    deciding = [state for state in states if state.player != CHANCE]
    chosen = deciding[:: 1 + len(deciding) // _WEIGHED_STATES]
    moves = [(state, rules.options(state)[0]) for state in chosen]
    listing = _lines_run(lambda: list(map(rules.options_function, chosen)))
    playing = _lines_run(lambda: [rules.is_terminal(rules.apply(*move)) for move in moves])
    return bool(chosen) and listing <= max(_FEW_LINES * len(chosen), 1.2 * playing)


def _lines_run(work: Callable[[], object]) -> int:
    """A measure of work that, unlike a clock, gives the same answer every time."""
    count, before = 0, sys.gettrace()

    def trace(*_: Any) -> Any:
        nonlocal count
        count += 1
        return trace

    sys.settrace(trace)
    try:
        work()
    finally:
        sys.settrace(before)
    return count


def _is_mobility_known(layout: Layout, samples: Sequence[Cells]) -> bool:
    """Whether another cell says as much, as the number of empty squares does in Hex."""
    columns = list(zip(*(cells for cells in samples if cells[0]), strict=True))
    for cell, is_amount in enumerate(layout.amounts()):
        try:
            if (
                is_amount
                and cell != MOBILITY
                and correlation(columns[MOBILITY], columns[cell]) > 0.98
            ):
                return True
        except StatisticsError:  # one of them never varies
            continue
    return len(set(columns[MOBILITY])) == 1


def _children(rules: LearnerRules[Any, Any], read: CellReader, state: Any) -> Any:
    found = []
    for action, odds in () if rules.is_terminal(state) else rules.moves(state):
        child = rules.apply(state, action)
        if rules.is_terminal(child):
            found.append(((odds, *rules.utilities(child)), (0,) * read.layout.size, child))
        else:
            found.append(((odds, *rules.earnings(child)), tuple(read(child)), child))
    return found


def _turn_cell(samples: Sequence[Cells], players: int) -> int:
    """The cell that best tells, at a chance state, who decides next. It is 0 if none can."""
    waiting: list[Cells] = []
    pairs = []
    for cells in samples:
        if cells[0]:
            pairs += [(each, cells[0]) for each in waiting]
        waiting = [] if cells[0] else [*waiting, cells]

    def hits(cell: int) -> int:
        seen = Counter((cells[cell] % players, mover) for cells, mover in pairs)
        return sum(max(seen[n, mover + 1] for mover in range(players)) for n in range(players))

    best = max(range(len(samples[0])), key=hits)
    return best if hits(best) >= 0.75 * len(pairs) else 0
