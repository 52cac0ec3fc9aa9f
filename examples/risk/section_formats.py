"""Reading the map formats of Conquest and Domination, which are both made of [sections]."""

import csv
import re
from collections import defaultdict

from .drafting import LARGEST_NUMBER, Draft, Line, quoted

HEADING = re.compile(r"\[\s*(\w+)\s*\][\s,]*(?:;.*)?")

_SKIPPED = ("map", "files")  # pictures and credits
_BONUS = re.compile(r"[-+]?\d+")
_COORDINATE = re.compile(r"[-+]?\d{1,9}(?:\.\d{0,20})?")

Sections = dict[str, list[Line]]


def read_sections(draft: Draft, lines: list[Line]) -> None:
    sections: Sections = defaultdict(list)
    headings: dict[str, Line] = {}
    current = _SKIPPED[0]  # a title may come first
    for line in lines:
        if heading := HEADING.fullmatch(line.text):
            current = heading[1].lower()
            headings.setdefault(current, line)
        elif line.text.strip(" ,") and not line.text.startswith((";", "#")):
            sections[current].append(line)
    conquest = not {"countries", "borders"} & set(headings)
    needed = ("continents", "territories") if conquest else ("continents", "countries", "borders")
    wanted = ", ".join(f"[{name}]" for name in needed)
    for name, line in headings.items():
        if name not in (*needed, *_SKIPPED):
            raise draft.error(line, f"The section [{name}] is unknown. This map needs {wanted}.")
    for name in needed:
        if name not in headings:
            raise draft.error(lines[-1], f"The section [{name}] is missing. It needs {wanted}.")
    (_read_conquest if conquest else _read_domination)(draft, sections)


class _Index:
    """Looks up names, ignoring capitals.

    Two names may differ only in their capitals, as long as the file uses each exactly as spelt.
    """

    def __init__(self, draft: Draft, kind: str) -> None:
        self._draft, self._kind = draft, kind
        self._exact: dict[str, tuple[int, Line]] = {}
        self._loose: dict[str, list[str]] = defaultdict(list)
        self._used: set[str] = set()

    def add(self, line: Line, name: str) -> None:
        if not name:
            raise self._draft.error(line, f"This {self._kind} has no name.")
        if name in self._exact:
            raise self._draft.repeated(line, self._kind, name, self._exact[name][1])
        self._exact[name] = len(self._exact), line
        self._loose[name.casefold()].append(name)

    def find(self, line: Line, name: str) -> int:
        found = [name] if name in self._exact else self._loose.get(name.casefold(), [])
        if len(found) != 1:
            cause = f"could be {' or '.join(map(quoted, found[:5]))}" if found else "is unknown"
            raise self._draft.error(
                line, f"The {self._kind} {quoted(name)} {cause}. Check its spelling."
            )
        self._used.add(found[0])
        return self._exact[found[0]][0]

    def check_twins(self) -> None:
        for first, *others in self._loose.values():
            if others and not self._used.issuperset([first, *others]):
                line, earlier = self._exact[others[0]][1], self._exact[first][1]
                raise self._draft.repeated(line, self._kind, others[0], earlier)


def _read_conquest(draft: Draft, sections: Sections) -> None:
    continents, territories = _Index(draft, "continent"), _Index(draft, "territory")
    for line in sections["continents"]:
        name, equals, bonus = ",".join(_cells(draft, line)).rpartition("=")
        if not equals:
            raise draft.error(line, f"Expected name=bonus, not {quoted(line.text)}.")
        continents.add(line, name.strip())
        draft.add_continent(line, name.strip(), bonus.partition(";")[0])
    rows = []
    for line in sections["territories"]:
        cells = _cells(draft, line)
        point = _point(cells[1:3])
        if len(cells) < 4 or (point is None and any(cells[1:3])):
            raise draft.error(
                line, f"Expected name,x,y,continent and then neighbours, not {quoted(line.text)}."
            )
        territories.add(line, cells[0])
        territory = draft.add_territory(line, cells[0], point)
        draft.continents[continents.find(line, cells[3])][2].append(territory)
        rows.append((line, cells[4:]))
    for territory, (line, neighbours) in enumerate(rows):
        for name in filter(None, neighbours):
            draft.add_border(line, territory, territories.find(line, name))
    continents.check_twins()
    territories.check_twins()


def _cells(draft: Draft, line: Line) -> list[str]:
    """Split a line at its commas. A spreadsheet may have quoted the cells, or added empty ones."""
    try:
        cells = [cell.strip() for cell in next(csv.reader([line.text], skipinitialspace=True))]
    except csv.Error as error:
        raise draft.error(line, f"Cannot split this line at its commas: {error}.") from None
    while cells and not cells[-1]:
        cells.pop()
    return cells


def _point(texts: list[str]) -> tuple[float, float] | None:
    if len(texts) == 2 and all(map(_COORDINATE.fullmatch, texts)):
        return float(texts[0]), float(texts[1])
    return None


def _read_domination(draft: Draft, sections: Sections) -> None:
    """Everything is referred to by its number, so names may repeat."""
    for line in sections["continents"]:
        words = _words(line)
        if len(words) > 3 and _BONUS.fullmatch(words[1]) and not any(map(_BONUS.match, words[2:])):
            del words[3:]  # spare words after the colour
        if len(words) < 2 or (len(words) > 3 and all(map(_BONUS.fullmatch, words[-2:]))):
            raise draft.error(line, f"Expected name bonus colour, not {quoted(line.text)}.")
        if len(words) > 2 and (_BONUS.fullmatch(words[-2]) or not _BONUS.fullmatch(words[-1])):
            words.pop()  # a colour
        draft.add_continent(line, " ".join(words[:-1]), words[-1], -LARGEST_NUMBER)

    numbers: dict[int, int] = {}
    rows = _without_spare_columns(list(map(_words, sections["countries"])), len(draft.continents))
    for line, words in zip(sections["countries"], rows, strict=True):
        point = _point(words[-2:]) if len(words) > 4 and words[-3].isdecimal() else None
        words = words if point is None else words[:-2]
        if len(words) < 3 or (point is None and len(words) > 3 and words[-2].isdecimal()):
            raise draft.error(line, f"Expected number name continent x y, not {quoted(line.text)}.")
        number = _number(draft, line, words[0])
        if number in numbers:
            raise draft.repeated(line, "number", words[0], draft.lines[numbers[number]])
        numbers[number] = draft.add_territory(line, " ".join(words[1:-1]), point)
        home = draft.whole(line, words[-1], "The continent's number", 1, len(draft.continents))
        draft.continents[home - 1][2].append(numbers[number])

    for line in sections["borders"]:
        ends = [
            _number(draft, line, word) for word in " ".join(_words(line)).replace(",", " ").split()
        ]
        if unknown := [end for end in ends if end not in numbers]:
            raise draft.error(line, f"The territory number {unknown[0]} is unknown.")
        for end in ends[1:]:
            draft.add_border(line, numbers[ends[0]], numbers[end])


def _without_spare_columns(rows: list[list[str]], continents: int) -> list[list[str]]:
    """Drop the words after the fifth in each country's line, if they are not needed.

    Domination itself reads only five words. This reader also allows a name of several words, such
    as Zone 1. So it drops words only if the file cannot be read as having longer names.
    """

    def is_placed(words: list[str]) -> bool:
        home = words[0].lstrip("0") if len(words) == 3 else ""
        return home in homes and _point(words[1:]) is not None

    homes = {str(number + 1) for number in range(continents)}
    long = [row for row in rows if len(row) > 5]
    if all(is_placed(row[-3:]) for row in long) or not all(is_placed(row[2:5]) for row in long):
        return rows
    names = [row[1] for row in long]
    numbered = 2 * len(set(names)) <= len(names)  # Zone 1 and Zone 2, with a mistake in one
    return rows if numbered else [row[:5] for row in rows]


def _words(line: Line) -> list[str]:
    return line.text.partition(" ;")[0].rstrip(" ,;").split()


def _number(draft: Draft, line: Line, text: str) -> int:
    return draft.whole(line, text, "A territory's number", 0, 10**9)
