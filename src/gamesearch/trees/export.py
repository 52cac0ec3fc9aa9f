"""A worked tree as JSON."""

import json
import math
from collections.abc import Iterator
from fractions import Fraction

from gamesearch.trees.numerals import is_writable
from gamesearch.trees.pruning import Bound
from gamesearch.trees.worked import Worked


def json_lines(worked: Worked) -> Iterator[str]:
    """One object, a node to a line, so that a large tree is never held as text."""
    layout, best = worked.layout, worked.solution.best.get(0)
    head = _values(worked, 0) | {
        "best_action": None if best is None else layout.children[0].index(best),
        "title": layout.title,
        "players": layout.player_names or [f"Player {seat + 1}" for seat in range(layout.players)],
    }
    yield json.dumps(head)[:-1] + ', "nodes": ['
    held = ""
    for node, parent, level in worked.walk():
        if held:
            yield f"  {held},"
        held = json.dumps(_node(worked, node, parent, level))
    yield f"  {held}\n]}}"


def _values(worked: Worked, node: int) -> dict[str, object]:
    payoffs = worked.solution.payoffs[node]
    numbers = [payoff.numerator / payoff.denominator for payoff in payoffs]
    return {"value": numbers[0], "payoffs": numbers, "exact": list(map(_exact, payoffs))}


def _node(worked: Worked, node: int, parent: int, level: int) -> dict[str, object]:
    layout, odds = worked.layout, worked.layout.odds.get(node)
    fields = _values(worked, node) | {
        "number": node,
        "parent": parent if node else None,
        "level": level,
        "kind": layout.kind(node),
        "label": layout.labels.get(node, ""),
        "name": layout.names.get(node, ""),
        "probability": None if odds is None else float(odds),
        "best": worked.is_best(node, parent),
    }
    if worked.pruning is not None:
        cut = worked.cut(node)
        fields["skipped"] = worked.is_skipped(node)
        fields["cut"] = cut and {
            "bound": float(cut.bound),
            "alpha": _finite(cut.alpha),
            "beta": _finite(cut.beta),
        }
    return fields


def _exact(number: Fraction) -> str | None:
    return str(number) if is_writable(number) else None


def _finite(bound: Bound) -> float | None:
    return None if abs(bound) == math.inf else float(bound)
