"""Exact numbers, to and from the ways that people write them."""

import math
import re
import unicodedata
from decimal import Context, Decimal
from fractions import Fraction
from functools import lru_cache
from numbers import Rational
from typing import Any

from gamesearch.errors import UsageError, is_number, shown
from gamesearch.trees.limits import LARGEST_NUMBER, MOST_DIGITS

Number = float | Fraction | Decimal

_MINUSES = "\u2010\u2011\u2012\u2013\u2212\ufe63\uff0d"
_SLASHES = "\u2044\u2215"
_GAP = r"[^\S\r\n]*"
_SIGN = rf"[-+{_MINUSES}]"
_DECIMAL = rf"(?:\d+(?:\.\d*)?|\.\d+)(?:[eE]{_SIGN}?\d+)?"
_VULGAR = r"[\xbc-\xbe\u2150-\u215e]"
PATTERN = (
    rf"(?:{_SIGN}{_GAP})?(?:{_DECIMAL}(?:{_GAP}[/{_SLASHES}]{_GAP}{_DECIMAL}|{_GAP}%)?|{_VULGAR})"
    rf"(?![\w.]|{_SIGN})"
)

_PLAIN = str.maketrans(dict.fromkeys(_MINUSES, "-") | dict.fromkeys(_SLASHES, "/"))
_TOO_LONG: int = 10**MOST_DIGITS
_SHORT = 10**9


@lru_cache(maxsize=4096)
def read_number(text: str) -> Fraction:
    """`text` matches `PATTERN`."""
    if len(text) > 3 * MOST_DIGITS or re.search(r"[eE]\D?0*[1-9]\d{3}", text):
        raise _past_limit()
    plain = "".join(unicodedata.normalize("NFKC", text).translate(_PLAIN).split())
    above, _, below = plain.replace("%", "/100").partition("/")
    if not below:
        return sized(Fraction(Decimal(above)))
    if Decimal(below) == 0:
        raise UsageError(f"{text} divides by zero. Correct the number below the line.")
    return sized(Fraction(Decimal(above)) / Fraction(Decimal(below)))


def exact(number: Any) -> Fraction:
    """A float becomes the simple fraction that it stands for: 0.1 a tenth, 1 / 3 a third."""
    if isinstance(number, Rational) and not isinstance(number, bool):
        return sized(Fraction(int(number.numerator), int(number.denominator)))
    if not (is_number(number) or isinstance(number, Decimal)) or not math.isfinite(number):
        raise UsageError(f"{shown(number)} is not a finite number.")
    return read_number(str(number)) if isinstance(number, Decimal) else _simplest(float(number))


@lru_cache(maxsize=4096)
def _simplest(number: float) -> Fraction:
    decimal = Fraction(repr(number))
    simple = Fraction(number).limit_denominator(10**6)
    better = float(simple) == number and simple.denominator < decimal.denominator
    return sized(simple if better else decimal)


def sized(number: Fraction) -> Fraction:
    if not is_writable(number) or abs(number.numerator) > LARGEST_NUMBER * number.denominator:
        raise _past_limit()
    return number


def is_writable(number: Fraction) -> bool:
    return abs(number.numerator) < _TOO_LONG and number.denominator < _TOO_LONG


def written(number: Fraction) -> str:
    """Exactly: as a decimal if it has one of up to 20 places, or else as a fraction."""
    above, below = number.numerator, number.denominator
    if below == 1 or 10**20 % below:
        return str(number)
    whole, part = divmod(abs(above) * (10**20 // below), 10**20)
    return f"{'-' if above < 0 else ''}{whole}.{part:020}".rstrip("0")


def displayed(number: Fraction | float) -> str:
    """Exactly if that is short, or else to six digits after a `~`. A float is an infinity."""
    if not isinstance(number, Fraction):
        return f"{number:+}"
    if number.denominator <= _SHORT and len(text := written(number)) <= 16:
        return text
    # Only the leading bits matter, and converting a long int to decimal takes quadratic time.
    context = Context(prec=20)
    above, below = (_leading(part, context) for part in (number.numerator, number.denominator))
    return f"~{context.divide(above, below).normalize(Context(prec=6)):g}"


def _leading(number: int, context: Context) -> Decimal:
    spare = max(0, number.bit_length() - 64)
    return context.multiply(number >> spare, context.power(2, spare))


def _past_limit() -> UsageError:
    return UsageError(
        f"A number is past the limits: {LARGEST_NUMBER:.0e} in size, and {MOST_DIGITS} digits. "
        "Scale it down, or round it."
    )
