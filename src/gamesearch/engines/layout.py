"""How the kernels' classes say what native mode must know to lay them out in memory.

Compiled, a class is a C struct with one field for each annotation, and a `list` is a bare array.
Its `__init__` never runs, so a field starts as 0 unless `_prepare` in `native/` sets it.
The interpreter ignores the annotations below.
"""

from typing import Annotated, TypeVar

from attrs import define, frozen

T = TypeVar("T")


@frozen
class Bits:
    count: int


Byte = Annotated[int, Bits(8)]
Int32 = Annotated[int, Bits(32)]

# Compiled code frees a node's memory when it leaves the node. A `Kept` field gets its own copy.
KEPT = "kept"
Kept = Annotated[T, KEPT]


class Unrolled(tuple[T, ...]):
    """A constant tuple. A loop over it is compiled once for each item, which is then known."""


def struct(cls: type[T]) -> type[T]:
    """Give a class a slot for each annotation, which makes its instances small and quick."""
    return define(cls, init=False, eq=False, repr=False, weakref_slot=False)
