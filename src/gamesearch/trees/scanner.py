"""Tokens, and errors that say where they are."""

import re

from gamesearch.errors import FormatError, shown
from gamesearch.text import INVISIBLE
from gamesearch.trees import numerals

_BREAKS = "\n\r\x85\u2028\u2029"
BLANK = rf"[\s{INVISIBLE}]"
COMMENT = rf"#[^{_BREAKS}]*"
# Possessive repeats keep no way back, which over a long text would take gigabytes.
QUOTED = r'"[^"\\]*+(?:\\.[^"\\]*+)*+"'
ON_THE_LINE = rf"[^\S{_BREAKS}]"


def token_pattern(own: str = "") -> re.Pattern[str]:
    """The tokens that both formats have, and a format's `own`: a named group and then `|`."""
    return re.compile(
        rf"{BLANK}*+(?:{COMMENT}{BLANK}*+)*+(?:(?P<mark>[(){{}},:])|{own}"
        rf"(?P<number>{numerals.PATTERN})|(?P<word>[\w.+-]+)|(?P<quoted>{QUOTED})|(?P<other>.)|(?P<end>\Z))",
        re.DOTALL,
    )


class Scanner:
    """Holds one token: its `kind`, its `text` and where it `start`s."""

    def __init__(self, pattern: re.Pattern[str], source: str, name: str) -> None:
        self.source, self._name = source, name
        self._matches = pattern.finditer(source)
        self.kind, self.text, self.start = "", "", 0
        self.advance()

    def advance(self) -> str:
        """Move on, and return the text that was held."""
        held, match = self.text, next(self._matches, None)
        if match is not None:
            self.kind = kind = match.lastgroup or ""
            self.text, self.start = match[kind], match.start(kind)
        return held

    def take(self, mark: str) -> bool:
        found = self.text == mark and self.kind == "mark"
        if found:
            self.advance()
        return found

    def place(self, offset: int) -> str:
        before = self.source[:offset].lstrip(INVISIBLE)
        line = 1 + sum(map(before.count, _BREAKS)) - before.count("\r\n")
        column = len(before) - max(map(before.rfind, _BREAKS))
        return f"line {line}, column {column}"

    def error(self, message: object, offset: int | None = None) -> FormatError:
        place = self.place(self.start if offset is None else offset)
        place = f"{self._name}, {place}" if self._name else place.capitalize()
        return FormatError(f"{place}: {message}")

    def expected(self, wanted: str, mend: str = "") -> FormatError:
        found = "the end of the text" if self.kind == "end" else shown(self.text, 40)
        return self.error(f"Expected {wanted}, but found {found}. {mend}".rstrip())


def unquoted(text: str) -> str:
    return "\\".join(part.replace('\\"', '"') for part in text[1:-1].split("\\\\"))
