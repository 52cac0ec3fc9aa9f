"""Writing a tree as text, in either format."""

import re
from collections import Counter
from collections.abc import Iterator

from gamesearch.protocols import CHANCE
from gamesearch.trees.efg import ESCAPES_COMMENT
from gamesearch.trees.layout import LEAF, Layout
from gamesearch.trees.numerals import written

_DEEPEST_INDENT = 20  # so that a deep tree's text stays linear in its size


def as_notation(layout: Layout) -> str:
    """Nodes that have only leaves below them take one line."""
    return "".join(_notation(layout))


def _notation(layout: Layout) -> Iterator[str]:
    def break_at(level: int) -> str:
        return "\n" + "  " * min(level, _DEEPEST_INDENT)

    def closing() -> str:
        return break_at(len(broken)) + ")" if broken.pop() else ")"

    broken: list[bool] = []  # for each open node, whether its branches have a line each
    for node, parent, level in layout.walk():
        while len(broken) > level:
            yield closing()
        if parent >= 0:
            first = node == parent + 1
            yield ("" if first else ",") + (break_at(level) if broken[-1] else "" if first else " ")
        if node in layout.odds:
            yield f"{written(layout.odds[node])}: "
        if label := layout.labels.get(node):
            yield f"{label if re.fullmatch('[A-Za-z_][A-Za-z0-9_]*', label) else quoted(label)} = "
        if layout.movers[node] != LEAF:
            broken.append(any(layout.movers[child] != LEAF for child in layout.children[node]))
            yield f"{layout.kind(node)}("
        elif layout.zero_sum:
            yield written(layout.leaves[node][0])
        else:
            yield f"payoffs({', '.join(map(written, layout.leaves[node]))})"
    while broken:
        yield closing()


def as_efg(layout: Layout) -> str:
    """Every node gets an information set of its own, and every leaf an outcome."""
    names = layout.player_names or [f"Player {seat + 1}" for seat in range(layout.players)]
    label = _GambitLabels()
    lines = [f"EFG 2 R {label(layout.title)} {{ {' '.join(map(label, names))} }}", '""', ""]
    counts = dict.fromkeys((LEAF, CHANCE, *range(layout.players)), 0)
    for node, mover in enumerate(layout.movers):
        counts[mover] += 1
        # The format labels moves, so the root's label can only be its name.
        name = label.unique(layout.names.get(node) or ("" if node else layout.labels.get(0, "")))
        if mover == LEAF:
            payoffs = ", ".join(map(written, layout.leaves[node]))
            lines.append(f't {name} {counts[mover]} "" {{ {payoffs} }}')
            continue
        moves = " ".join(
            label(layout.labels.get(child, ""))
            + (f" {written(layout.odds[child])}" if mover == CHANCE else "")
            for child in layout.children[node]
        )
        head = f"c {name}" if mover == CHANCE else f"p {name} {mover + 1}"
        lines.append(f'{head} {counts[mover]} "" {{ {moves} }} 0')
    if label.has_escaped:
        lines[1] = quoted(ESCAPES_COMMENT)
    return "\n".join(lines)


class _GambitLabels:
    """Gambit takes printable ASCII with single spaces inside it, and misreads backslashes."""

    _REFUSED = re.compile(r"[^ -~]|\\|&(?=#)|\A | \Z|(?<= ) ")

    def __init__(self) -> None:
        self.has_escaped = False
        self._uses: Counter[str] = Counter()

    def __call__(self, text: str, suffix: str = "") -> str:
        safe = self._REFUSED.sub(lambda found: f"&#{ord(found[0])};", text) + suffix
        self.has_escaped |= safe != text
        return quoted(safe)

    def unique(self, name: str) -> str:
        """Gambit refuses two nodes of one name."""
        if not name:
            return '""'
        self._uses[name] += 1
        return self(name, f"&#n{self._uses[name]};" if self._uses[name] > 1 else "")


def quoted(text: str) -> str:
    return '"' + text.replace("\\", "\\\\").replace('"', '\\"') + '"'
