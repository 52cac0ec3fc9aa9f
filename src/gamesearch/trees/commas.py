"""Telling a comma between two numbers from a decimal comma, or refusing to guess.

`min(3,12,8)` is a list, as its writer leaves out every space. `min(0,5, 1,5)` is not.
"""

import re

from attrs import define

from gamesearch.errors import FormatError
from gamesearch.trees.scanner import Scanner

_PADDED = re.compile(r"0\d")  # as in 1,000 or 0,05
_SPACED_NUMBER = re.compile(r"\s+[-+]?\d")


@define
class Commas:
    """Those of one list."""

    count: int = 0
    between_digits: int | None = None  # where the first such comma is
    spaced: bool = False


class CommaWatch:
    def __init__(self, scanner: Scanner) -> None:
        self._scanner = scanner
        self._tight = 0
        self._spaced_numbers = False
        self._lone_pair: int | None = None

    def saw(self, commas: Commas, offset: int) -> None:
        """Note a comma that is not a trailing one."""
        source = self._scanner.source
        commas.count += 1
        after, follows_digit = source[offset + 1 : offset + 2], source[offset - 1].isdigit()
        if after.isspace():
            commas.spaced = True
            if follows_digit and not self._spaced_numbers:
                self._spaced_numbers = bool(_SPACED_NUMBER.match(source, offset + 1))
        else:
            self._tight += 1
            if follows_digit and after.isdigit():
                if after == "0" and _PADDED.match(source, offset + 1):
                    raise self.ambiguous(offset)
                if commas.between_digits is None:
                    commas.between_digits = offset
        if commas.spaced and commas.between_digits is not None:
            raise self.ambiguous(commas.between_digits)

    def close(self, commas: Commas) -> None:
        if commas.count == 1 and commas.between_digits is not None:
            self._lone_pair = commas.between_digits

    def finish(self) -> None:
        """A pair such as `0,5` passes only if other commas show that to be the writer's way."""
        offset = self._lone_pair
        if offset is None or self._tight > 1:
            return
        if self._spaced_numbers or self._around(offset)[0] == "0":
            raise self.ambiguous(offset)

    def ambiguous(self, offset: int) -> FormatError:
        left, right = self._around(offset)
        one = f"{left}{right} or {left}.{right}" if len(right) == 3 else f"{left}.{right}"
        return self._scanner.error(
            f"{left},{right} could be one number or two. For one, write {one}. "
            "For two, put a space after the comma.",
            offset,
        )

    def _around(self, offset: int) -> tuple[str, str]:
        source = self._scanner.source
        left = re.split(r"[^\d.]", source[max(0, offset - 20) : offset])[-1]
        return left, re.split(r"\D", source[offset + 1 : offset + 21])[0]
