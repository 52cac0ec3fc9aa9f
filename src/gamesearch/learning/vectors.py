"""The arithmetic of the hidden layer. `native/vectors.py` does the same with vector instructions.

Weights are stored as 32-bit floats, and worked on as 64-bit ones, in the same order in both modes.
So the two modes agree to the last bit.
"""

from array import array
from collections.abc import Sequence
from operator import add, mul
from typing import Any

WIDTH = 64  # hidden units
SINGLE = "f"  # the format of a 32-bit float

Vector = list[float]


def integers(count: int) -> list[int]:
    """Zeros. Compiled code does not check the indexes of this list."""
    return [0] * count


def reals(count: int) -> list[float]:
    return [0.0] * count


def int_array(numbers: Sequence[int]) -> Any:
    return memoryview(array("i", numbers or [0]))


def as_tuple(items: list[int], count: int) -> list[int]:
    """A list from `integers`, together with its length, which compiled code does not keep."""
    return items


def unchecked(array: Any) -> Any:
    """Cells, or a constant `memoryview`. Compiled code trusts its indexes, and may change it."""
    return array


def load(weights: Any, row: int) -> Vector:
    vector: Vector = weights[row * WIDTH : (row + 1) * WIDTH].tolist()
    return vector


def store(weights: Any, row: int, vector: Vector) -> None:
    weights[row * WIDTH : (row + 1) * WIDTH] = array(SINGLE, vector)


def plus(first: Vector, second: Vector) -> Vector:
    return list(map(add, first, second))


def times(first: Vector, second: Vector) -> Vector:
    return list(map(mul, first, second))


def scaled(vector: Vector, factor: float) -> Vector:
    return [each * factor for each in vector]


def by_sign(vector: Vector, positive: float, otherwise: float) -> Vector:
    return [positive if each > 0 else otherwise for each in vector]


def total(vector: Vector) -> float:
    """It adds one half to the other, again and again, as vector instructions do."""
    while half := len(vector) // 2:
        vector = list(map(add, vector[:half], vector[half:]))
    return vector[0]
