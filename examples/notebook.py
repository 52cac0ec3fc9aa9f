"""Showing a position in a notebook."""

from collections.abc import Callable
from typing import Any, Self


class Picture(str):
    """What a game's `render` gives: text, which a notebook shows as `html()` instead."""

    _html: Callable[[], str]

    def __new__(cls, text: str, html: Callable[[], str]) -> Self:
        picture = super().__new__(cls, text)
        picture._html = html
        return picture

    def __reduce__(self) -> tuple[Any, ...]:
        return str, (str(self),)

    def _repr_html_(self) -> str:
        return self._html()
