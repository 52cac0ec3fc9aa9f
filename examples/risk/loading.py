"""Finding a map's file, and recognising its format."""

import re
import unicodedata
from os import PathLike
from pathlib import Path

from gamesearch import FormatError, UsageError
from gamesearch.files import read_text

from .board import Board
from .drafting import Draft, Line, quoted
from .graph_format import read_graph
from .section_formats import HEADING, read_sections

BUNDLED = ("world", "islands", "tiny")
MOST_BYTES = 10**7
MOST_LINES = 500_000

# Characters to drop: the zero-width ones that come with pasted text, and DOS's end-of-file mark.
_INVISIBLE = dict.fromkeys(map(ord, "\ufeff\u200b\u2060\x1a"))


def load_map(source: str | PathLike[str]) -> Board:
    """A bundled map (`"world"`, `"islands"` or `"tiny"`), or a file in any of the three formats.

    A one-way border becomes two-way, with a warning.

    Raises:
        FormatError: The file cannot be read, or is not a sound map. The message gives the line.
    """
    if not isinstance(source, str | PathLike):
        raise UsageError(f"Pass a map's name or path, not {source!r}.")
    path = Path(source)
    if isinstance(source, str) and source.lower() in BUNDLED:
        path = Path(__file__).parent / "maps" / f"{source.lower()}.map"
    elif not path.exists():
        raise FormatError(
            f"There is no map {quoted(str(source))}. Give a file, or one of: {', '.join(BUNDLED)}."
        )
    draft = Draft(str(source))
    lines = _lines(draft, read_text(path, MOST_BYTES))
    first = next((line for line in lines if not line.text.startswith(";")), None)
    if first is None:
        raise draft.error(Line(1, ""), "The file is empty, and holds no map.")
    if any(HEADING.fullmatch(line.text) for line in lines):
        read_sections(draft, lines)
    elif re.match(r"[Vv](?![^\W\d])", first.text):
        read_graph(draft, lines)
    else:
        raise draft.error(
            first,
            f"{quoted(first.text)} does not begin a map. One starts with V and a count, or has "
            "sections such as [Continents].",
        )
    return draft.board(path.stem, lines[-1])


def _lines(draft: Draft, text: str) -> list[Line]:
    """The lines that are not blank, with each run of white space made a single space."""
    text = unicodedata.normalize("NFC", text).translate(_INVISIBLE)
    raw = re.split(r"\r\n|\r|\n", text, maxsplit=MOST_LINES)
    if len(raw) > MOST_LINES:
        raise draft.error(Line(len(raw), ""), f"The file has over {MOST_LINES:,} lines, the limit.")
    lines = (Line(number, " ".join(line.split())) for number, line in enumerate(raw, 1))
    return [line for line in lines if line.text]
