"""Designing a network for a game, from the states of some random games."""

from collections import Counter
from collections.abc import Sequence
from functools import partial
from statistics import pstdev
from typing import Any

from gamesearch.learning.cells import Layout
from gamesearch.learning.grids import Cells, find_grids, is_symmetry, reflections, shapes_on
from gamesearch.learning.network import Design
from gamesearch.learning.rules import LearnerRules, Trial
from gamesearch.learning.survey import survey

TUPLES = True
SYMMETRY = True


def design_for(rules: LearnerRules[Any, Any], trial: Trial, view: Any) -> Design:
    views = [view(state) for state in trial.states]
    layout, found = survey(views, rules.players)
    samples = [layout.read(v, rules.mover(s)) for v, s in zip(views, trial.states, strict=True)]
    columns = list(zip(*samples, strict=True))
    usual = tuple(Counter(column).most_common(1)[0][0] for column in columns)
    pairs = zip(columns, layout.amounts(), strict=True)
    spreads = tuple(max(1.0, pstdev(column)) if is_amount else 0.0 for column, is_amount in pairs)
    grids = find_grids(layout, found, samples)
    shapes = [shape for grid in grids for shape in shapes_on(grid)] if TUPLES else []
    children = partial(_children, rules, layout, view)
    symmetries = tuple(
        each
        for each in reflections(grids, layout.size)
        if SYMMETRY and is_symmetry(each, rules.game.initial(), children)
    )
    return Design(layout, usual, spreads, _turn_cell(samples, rules.players), tuple(shapes), symmetries)


def _children(rules: LearnerRules[Any, Any], layout: Layout, view: Any, state: Any) -> Any:
    found = []
    for action, odds in () if rules.is_terminal(state) else rules.moves(state):
        child = rules.apply(state, action)
        if rules.is_terminal(child):
            found.append(((odds, *rules.utilities(child)), (0,) * layout.size, child))
        else:
            found.append(((odds,), tuple(layout.read(view(child), rules.mover(child))), child))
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
