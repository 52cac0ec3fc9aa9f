"""Reading the graph format for maps, which is used in AI courses.

A file gives V and the number of vertices, E and the edges, and P and the continents. It may end
with a placement, which is the starting position.
"""

import re
from collections.abc import Iterator

from .drafting import LARGEST_NUMBER, MOST_BORDERS, MOST_TERRITORIES, Draft, Line, quoted

_EDGE = re.compile(r"\(\s*([^\s,()]+)[\s,]+([^\s,()]+)\s*\)")
_PLAYERS = 1, -1  # the signs of players 1 and 2


def read_graph(draft: Draft, source: list[Line]) -> None:
    bare = (Line(line.number, line.text.partition(";")[0].strip(" ,")) for line in source)
    lines = [line for line in bare if line.text]
    rest = iter(lines)

    def following(wanted: str) -> Line:
        if (line := next(rest, None)) is None:
            raise draft.error(lines[-1], f"The file ends here, but {wanted} should follow.")
        return line

    first = following("V and the number of vertices")
    for vertex in range(_count(draft, first, "V", "", MOST_TERRITORIES)):
        draft.add_territory(first, str(vertex + 1), None)

    header = following("E and the number of edges")
    edges = _count(draft, header, "E", "", MOST_BORDERS)
    for read in range(edges):
        _read_edge(draft, following(f"edge {read + 1} of {edges}"), read, edges)

    header = following("P and the number of continents")
    hint = f" Is E {edges} too few?" if header.text.startswith("(") else ""
    continents = _count(draft, header, "P", hint, MOST_TERRITORIES)
    homes: dict[int, Line] = {}
    for read in range(continents):
        _read_continent(draft, following(f"continent {read + 1} of {continents}"), homes)
    if stray := next((v + 1 for v in range(len(draft.names)) if v not in homes), None):
        raise draft.error(header, f"Vertex {stray} is in no continent. Is P {continents} too few?")
    _read_placement(draft, rest)


def _count(draft: Draft, line: Line, letter: str, hint: str, most: int) -> int:
    found = re.fullmatch(rf"{letter}[\s:=,]*(\S+)", line.text, re.IGNORECASE)
    if found is None:
        raise draft.error(line, f"Expected {letter} and a count, not {quoted(line.text)}.{hint}")
    return draft.whole(line, found[1], letter, 1, most)


def _vertex(draft: Draft, line: Line, text: str) -> int:
    return draft.whole(line, text, "A vertex", 1, len(draft.names)) - 1


def _words(line: Line) -> list[str]:
    return line.text.replace(",", " ").split()


def _read_edge(draft: Draft, line: Line, read: int, edges: int) -> None:
    if line.text[0] in "Pp":
        raise draft.error(line, f"E promises {edges} edges, but there are {read}.")
    if not (found := _EDGE.fullmatch(line.text) or _EDGE.fullmatch(f"({line.text})")):
        raise draft.error(line, f"Expected an edge such as (1 2), not {quoted(line.text)}.")
    one, other = _vertex(draft, line, found[1]), _vertex(draft, line, found[2])
    draft.add_border(line, one, other)
    draft.add_border(line, other, one)


def _read_continent(draft: Draft, line: Line, homes: dict[int, Line]) -> None:
    bonus, *members = _words(line) or [line.text]
    if not members:
        raise draft.error(line, "A continent is its bonus and then its vertices, but has none.")
    draft.add_continent(line, f"Continent {len(draft.continents) + 1}", bonus)
    for vertex in (_vertex(draft, line, text) for text in members):
        if vertex in homes:
            raise draft.error(
                line,
                f"Vertex {vertex + 1} is already in the continent on line {homes[vertex].number}. "
                "Is P too many?",
            )
        homes[vertex] = line
        draft.continents[-1][2].append(vertex)


def _read_placement(draft: Draft, rest: Iterator[Line]) -> None:
    lines, size = list(rest), len(draft.names)
    if not lines:
        return
    armies = [0] * size
    for line, vertex, sign, count in _holdings(draft, lines):
        if armies[vertex]:
            raise draft.error(line, f"Vertex {vertex + 1} is given armies twice.")
        armies[vertex] = sign * draft.whole(line, count, "A number of armies", 1, LARGEST_NUMBER)
    if 0 in armies:
        raise draft.error(
            lines[-1],
            f"The placement ends with no armies on vertex {armies.index(0) + 1}. Give each vertex "
            "a line: the vertex, its player (1 or 2) and its armies.",
        )
    if min(armies) > 0 or max(armies) < 0:
        raise draft.error(lines[-1], "The placement gives one player everything.")
    draft.placement = tuple(armies)


def _holdings(draft: Draft, lines: list[Line]) -> Iterator[tuple[Line, int, int, str]]:
    """Read a placement in any of its three forms, as (line, vertex, player's sign, armies).

    Two of the forms have a line for each player. They cannot be confused, because a line with a
    number for every vertex contains zeros, and a line of pairs never does.
    """
    rows, size = list(map(_words, lines)), len(draft.names)
    by_player = zip(lines, rows, _PLAYERS, strict=False)
    owners_first = size > 2 and len(rows[0]) == size and set(rows[0]) <= {"1", "2"}  # perhaps
    if len(rows) == 2 and all(len(row) == size and "0" in row for row in rows):
        for line, row, sign in by_player:  # a number for every vertex
            yield from ((line, v, sign, count) for v, count in enumerate(row) if count != "0")
    elif len(rows) == 2 and all(len(row) % 2 == 0 for row in rows) and not owners_first:
        for line, row, sign in by_player:  # each of the player's vertices, then its armies
            for vertex, count in zip(row[::2], row[1::2], strict=True):
                yield line, _vertex(draft, line, vertex), sign, count
    else:
        for line, row in zip(lines, rows, strict=True):
            if len(row) != 3:
                raise draft.error(
                    line,
                    f"Cannot read {quoted(line.text)} as a placement. Give each vertex a line: "
                    "the vertex, its player (1 or 2) and its armies.",
                )
            player = draft.whole(line, row[1], "The player", 1, 2)
            yield line, _vertex(draft, line, row[0]), _PLAYERS[player - 1], row[2]
