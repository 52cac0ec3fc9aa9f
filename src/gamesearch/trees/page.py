"""One web page that steps through the search of a tree, and needs nothing but a browser.

The page is given a picture and a list of steps for each search. Its script only replays them.
The HTML, the style sheet and the script are in the folder `stepper`.
"""

import json
from collections.abc import Iterable, Iterator
from html import escape
from importlib import resources
from string import Template

from gamesearch.protocols import CHANCE
from gamesearch.trees.alphabeta_steps import AlphaBetaNarrator
from gamesearch.trees.figure import FONT, INK, Figure, player_name, shape, shortened
from gamesearch.trees.layout import Outline
from gamesearch.trees.report import Report
from gamesearch.trees.steps import InductionNarrator, Step
from gamesearch.trees.storage import NodeTable

_NOTES = "value", "alpha", "beta"  # the lines beside a node, from the top


def stepping_page(report: Report) -> str:
    table, outline = report.table, report.table.outline(report.levels)
    searches = _searches(report, outline)
    figure = Figure(table, outline, _longest_notes(searches.values()))
    width, height = figure.layout.width, figure.layout.height
    data = [
        {"name": name, "steps": [[step.node, step.sentence, step.marks] for step in steps]}
        for name, steps in searches.items()
    ]
    # One pass fills every gap, so a $ in a user's text is never taken for a gap itself.
    return Template(_read("page.html")).substitute(
        title=escape(shortened(table.title, 200) or "Game tree"),
        legend="".join(_legend(table, outline)),
        picture=f'<svg id="tree" viewBox="0 0 {width} {height}" {FONT} fill="{INK}">\n'
        + "\n".join(figure.elements())
        + "\n</svg>",
        # With no < in it, no label can end the script element or start a comment.
        searches=json.dumps(data, separators=(",", ":")).replace("<", "\\u003c"),
        style=_read("page.css"),
        script=_read("page.js"),
    )


def _read(name: str) -> str:
    return (resources.files("gamesearch.trees") / "stepper" / name).read_text("utf-8")


def _searches(report: Report, outline: Outline) -> dict[str, list[Step]]:
    """The steps of each search by its name. The page opens with the first."""
    table, trace = report.table, report.trace
    plain = "Expectiminimax" if table.odds else "Minimax"
    steps = InductionNarrator(table, outline, report.solution).steps
    if not table.can_be_pruned:
        return {"Backward induction": steps}
    leaf_range = None if trace is None else (trace.lowest, trace.highest)
    pruning = "Alpha-beta with Star1" if table.odds else "Alpha-beta"
    return {
        pruning: AlphaBetaNarrator(table, outline, leaf_range).steps,
        f"{plain}, without pruning": steps,
    }


def _longest_notes(searches: Iterable[list[Step]]) -> dict[int, list[str]]:
    """Each node is given room for the longest notes that any step puts beside it."""
    longest: dict[int, dict[str, str]] = {}
    for node, field, text in (mark for steps in searches for step in steps for mark in step.marks):
        if field in _NOTES:
            notes = longest.setdefault(node, {})
            notes[field] = max(notes.get(field, ""), text, key=len)
    return {
        node: [notes.get(field, "") for field in (_NOTES if "alpha" in notes else _NOTES[:1])]
        for node, notes in longest.items()
    }


def _legend(table: NodeTable, outline: Outline) -> Iterator[str]:
    movers = {table.movers[node] for node in outline}
    names = {seat: player_name(table, seat) for seat in range(table.players)} | {CHANCE: "Chance"}
    for mover, name in names.items():
        if mover in movers:
            symbol = f'<svg viewBox="-20 -20 40 40" font-size="18">{shape(table, mover)}</svg>'
            yield f"<li>{symbol}{escape(name)}</li>"
