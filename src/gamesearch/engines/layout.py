"""Annotations that say how native mode holds a field. The interpreter ignores them."""

from typing import Annotated, TypeVar

from attrs import frozen

T = TypeVar("T")


@frozen
class Bits:
    count: int


KEPT = "outlives the node that made it, so it is copied out of the arena"

Byte = Annotated[int, Bits(8)]
Int32 = Annotated[int, Bits(32)]
Kept = Annotated[T, KEPT]
