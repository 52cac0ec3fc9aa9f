"""What an expression stands for while it is being translated."""

from collections.abc import Sequence
from typing import Any

from attrs import frozen

from gamesearch.native.compiler.types import BOOL, FLOAT, INT, Type


@frozen(eq=False)
class Known:
    """An object that is known at compile time. It is put into memory only if that is needed."""

    value: Any


@frozen(eq=False)
class Computed:
    """A value that is known only at run time, as one register for each leaf of its type."""

    type: Type
    leaves: tuple[str, ...]
    items: "tuple[Value, ...] | None" = None  # a record's items, where some are known

    @property
    def leaf(self) -> str:
        return self.leaves[0]


@frozen(eq=False)
class Bound:
    """A method together with its `self`."""

    function: "Value"
    receiver: "Value"


Value = Known | Computed | Bound


@frozen(eq=False)
class Spread:
    """A starred argument whose length is known only at run time."""

    items: Value


Arguments = Sequence[Value | Spread]
NOTHING = Known(None)


def constants_in(values: Sequence[Value]) -> list[Any] | None:
    """Their objects, if all of them are known."""
    objects = [each.value for each in values if isinstance(each, Known)]
    return objects if len(objects) == len(values) else None


def boolean(register: str) -> Value:
    if register in ("true", "false"):
        return Known(register == "true")
    return Computed(BOOL, (register,))


def integer(register: str) -> Computed:
    return Computed(INT, (register,))


def real(register: str) -> Computed:
    return Computed(FLOAT, (register,))
