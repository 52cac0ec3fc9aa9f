"""Checks on the numbers that users pass in."""

from numbers import Real
from typing import Any

from gamesearch.errors import UsageError, shown


def is_number(value: Any) -> bool:
    return isinstance(value, Real) and not isinstance(value, bool)


def positive_number(name: str, value: Any) -> float:
    if not (is_number(value) and value > 0):
        raise UsageError(f"{name} must be a number above 0, not {shown(value)}.")
    return float(value)


def whole_number(name: str, value: Any, least: int | None = None) -> int:
    if not (is_number(value) and value % 1 == 0 and (least is None or value >= least)):
        floor = "" if least is None else f", {least} or more"
        raise UsageError(f"{name} must be a whole number{floor}, not {shown(value)}.")
    return int(value)


def positive_count(name: str, value: Any) -> int:
    """Whole floats count too, as people write a million as 1e6."""
    return whole_number(name, value, 1)
