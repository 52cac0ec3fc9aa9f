"""Splitting the text of a tree into tokens, for the readers of both formats.

A token is one piece of the text: `max(-2.5, "a")` has a word, a mark, a number, a mark, a quoted
string and a mark. `Scanner` steps through them, and makes errors that give a line and a column.
`read_number` turns a number token into a fraction.
"""

import re
import unicodedata
from fractions import Fraction
from functools import lru_cache

from gamesearch.errors import FormatError, UsageError, shown
from gamesearch.text import INVISIBLE
from gamesearch.trees.storage import check_digits, check_size

LINE_BREAKS = "\n\r\x85\u2028\u2029"
BLANK = rf"[\s{INVISIBLE}]"
COMMENT = rf"#[^{LINE_BREAKS}]*"
# `*+` repeats without keeping a way to backtrack, which over a long text would take gigabytes.
QUOTED = r'"[^"\\]*+(?:\\.[^"\\]*+)*+"'

# Text that was pasted from a document may have typeset dashes, slashes and fractions.
_MINUSES, _SLASHES = "\u2010\u2011\u2012\u2013\u2212\ufe63\uff0d", "\u2044\u2215"
_TO_ASCII = str.maketrans(dict.fromkeys(_MINUSES, "-") | dict.fromkeys(_SLASHES, "/"))
_SIGN, _GAP = rf"[-+{_MINUSES}]", r"[^\S\r\n]*"
_DECIMAL = rf"(?:\d+(?:\.\d*)?|\.\d+)(?:[eE]{_SIGN}?\d+)?"
NUMBER = (
    rf"(?:{_SIGN}{_GAP})?"
    rf"(?:{_DECIMAL}(?:{_GAP}[/{_SLASHES}]{_GAP}{_DECIMAL}|{_GAP}%)?"  # 2.5, 1e3, 1/3 or 5%
    r"|[\xbc-\xbe\u2150-\u215e])"  # a fraction in one character, such as ½
    rf"(?![\w.]|{_SIGN})"  # 1.2.3 and 3-2 do not start with a number
)


def token_pattern(extra: str = "") -> re.Pattern[str]:
    """A pattern for the next token, with a group for each kind. `extra` is one more, then a |."""
    return re.compile(
        rf"{BLANK}*+(?:{COMMENT}{BLANK}*+)*+(?:(?P<mark>[()\[\]{{}},:])|{extra}(?P<number>{NUMBER})"
        rf"|(?P<word>[\w.+-]+)|(?P<quoted>{QUOTED})|(?P<other>.)|(?P<end>\Z))",
        re.DOTALL,
    )


class Scanner:
    """Holds the current `token`, its `kind`, and the offset in `source` of its `start`.

    A reader keeps `item_start` at the node or number that it is working on. The checks in
    `storage.py` know nothing of the text, so their errors are reported at that place.
    """

    def __init__(self, source: str, file_name: str, pattern: re.Pattern[str]) -> None:
        self.source, self._file_name = source, file_name
        self._matches = pattern.finditer(source)
        self.token, self.kind, self.start, self.item_start = "", "", 0, 0
        self.advance()

    def advance(self) -> str:
        """Return the current token, and move to the next."""
        token, match = self.token, next(self._matches, None)
        if match is not None:
            self.kind = kind = match.lastgroup or ""
            self.token, self.start = match[kind], match.start(kind)
        return token

    def accept(self, mark: str) -> bool:
        """Move past the current token if it is `mark`, and say whether it was."""
        found = self.token == mark
        if found:
            self.advance()
        return found

    def place(self, offset: int) -> str:
        before = self.source[:offset].lstrip(INVISIBLE)
        line = 1 + sum(map(before.count, LINE_BREAKS)) - before.count("\r\n")
        column = len(before) - max(map(before.rfind, LINE_BREAKS))
        return f"line {line}, column {column}"

    def error(self, message: str, offset: int) -> FormatError:
        place = self.place(offset)
        place = f"{self._file_name}, {place}" if self._file_name else place.capitalize()
        return FormatError(f"{place}: {message}")

    def expected(self, wanted: str, advice: str) -> FormatError:
        found = "the end of the text" if self.kind == "end" else shown(self.token, 40)
        return self.error(f"Expected {wanted}, but found {found}. {advice}", self.start)

    def ambiguous_comma(self, comma: int) -> FormatError:
        """Many languages write 0.5 as 0,5. A reader refuses such a comma rather than guess."""
        left, right = self.digits_around(comma)
        one = f"{left}{right} or {left}.{right}" if len(right) == 3 else f"{left}.{right}"
        advice = f"For one, write {one}. For two, put a space after the comma."
        return self.error(f"{left},{right} could be one number or two. {advice}", comma)

    def digits_around(self, comma: int) -> tuple[str, str]:
        before, after = self.source[max(0, comma - 20) : comma], self.source[comma + 1 : comma + 21]
        return re.split(r"[^\d.]", before)[-1], re.split(r"\D", after)[0]


@lru_cache(maxsize=4096)
def read_number(text: str) -> Fraction:
    """The value of a text that matches `NUMBER`."""
    plain = "".join(unicodedata.normalize("NFKC", check_digits(text)).translate(_TO_ASCII).split())
    numerator, _, denominator = plain.replace("%", "/100").partition("/")
    try:
        number = Fraction(numerator) / Fraction(denominator) if denominator else Fraction(numerator)
    except ZeroDivisionError:
        raise UsageError(f"{text} divides by zero. Correct its denominator.") from None
    return check_size(number)


def quote(text: str) -> str:
    return '"' + text.replace("\\", "\\\\").replace('"', '\\"') + '"'


def unquote(token: str) -> str:
    return "\\".join(part.replace('\\"', '"') for part in token[1:-1].split("\\\\"))
