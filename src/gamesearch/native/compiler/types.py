"""The types of compiled values, and how two of them join.

A value is held as a flat list of machine scalars, its *leaves*. Immutable types are compared by
structure. What a mutable object holds is described by a `Cell`, which can only widen.
"""

from collections.abc import Iterable, Iterator
from functools import cached_property, reduce
from typing import Any, Protocol

from attrs import field, frozen

DEEPEST = 12  # levels of nesting in one value
_MOST_ALTERNATIVES = 100


class UnsupportedError(Exception):
    """Valid Python that does not compile, and so is left to the interpreter."""

    def __init__(self, cause: str, remedy: str = "") -> None:
        super().__init__(cause)
        self.cause, self.remedy = cause, remedy
        self.place: Any = None  # the innermost line of the user's that it passed through


class Type:
    @property
    def leaves(self) -> tuple[str, ...]:
        return ()

    @property
    def parts(self) -> tuple["Type", ...]:
        """The types directly inside this one, leaving out what cells hold."""
        return ()

    @property
    def flat(self) -> bool:
        """Whether a value is all in its leaves, and points to no memory."""
        return "ptr" not in self.leaves

    def walk(self) -> Iterator["Type"]:
        yield self
        for part in self.parts:
            yield from part.walk()


@frozen(cache_hash=True)
class Scalar(Type):
    name: str
    cls: type
    leaves: tuple[str, ...]


@frozen(cache_hash=True)
class Int(Type):
    """A signed integer. An operation whose result does not fit is a trap."""

    bits: int
    cls = int

    @property
    def leaves(self) -> tuple[str, ...]:
        return (f"i{self.bits}",)


NEVER = Scalar("nothing", object, ())  # the type of an empty list's items
BOOL = Scalar("bool", bool, ("i1",))
INT = Int(64)
FLOAT = Scalar("float", float, ("double",))
FLOAT32 = Scalar("float32", float, ("float",))  # only in memory: it is loaded as a FLOAT
CHAR = Scalar("char", str, ("i32",))  # a string of one character
STR = Scalar("str", str, ("ptr", "i64"))
FIRST_SYMBOL = 0x110000  # past the last character


@frozen(eq=False)
class Symbol(Type):
    """One character, or one of the program's short constant strings, such as "pass", by number."""

    texts: dict[str, int] = field(factory=dict)
    growth: "Cell" = field(factory=lambda: Cell())  # changes when a string is added
    cls = str

    @property
    def leaves(self) -> tuple[str, ...]:
        return ("i32",)


@frozen(cache_hash=True)
class Constant(Type):
    """The type of one object, such as None or a function."""

    value: Any = field(eq=id)

    @property
    def cls(self) -> type:
        return type(self.value)


NONE = Constant(None)


@frozen(cache_hash=True, slots=False)
class Record(Type):
    """A tuple of known length, or an immutable object with a fixed list of fields."""

    cls: type
    items: tuple[Type, ...]

    @cached_property
    def leaves(self) -> tuple[str, ...]:
        return tuple(leaf for item in self.items for leaf in item.leaves)

    @property
    def parts(self) -> tuple[Type, ...]:
        return self.items


@frozen(cache_hash=True)
class Seq(Type):
    """A tuple of any length: the address of its items, and their number."""

    item: Type
    cls = tuple

    @property
    def leaves(self) -> tuple[str, ...]:
        return ("ptr", "i64")

    @property
    def parts(self) -> tuple[Type, ...]:
        return (self.item,)


class Reader(Protocol):
    stale: bool


class Cell:
    """The widest type stored in some place so far. Code that read a narrower one is stale."""

    def __init__(self, held: Type = NEVER, *, fixed: bool = False) -> None:
        self.type, self.fixed = held, fixed
        self.readers: set[Reader] = set()
        self.linked = [self]

    def widen(self, other: Type) -> None:
        if self.fixed or other == self.type:
            return
        before = self.type
        wider = join(before, other)
        if self.type is not before:  # joining linked this very cell to another
            wider = join(self.type, wider)
        if wider != self.type:
            if _depth(wider, DEEPEST) > DEEPEST:
                raise UnsupportedError(
                    "a value is nested without limit", "Keep it in a flat tuple or list."
                )
            for cell in self.linked:
                cell.become(wider)

    def become(self, held: Type) -> None:
        self.type = held
        self.changed()

    def changed(self) -> None:
        for reader in self.readers:
            reader.stale = True
        self.readers.clear()

    def link(self, other: "Cell") -> None:
        """One object may be reached through either cell, so both must hold the same type."""
        if self.linked is other.linked:
            return
        cells = self.linked + other.linked
        for cell in cells:
            cell.linked = cells
        wider = join(self.type, other.type)
        for cell in cells:
            if cell.type != wider:
                cell.become(wider)


@frozen(eq=False)
class Member(Type):
    """One of the known objects of a class, by number. An Enum's members are such objects."""

    cls: type
    objects: list[Any] = field(factory=list)
    numbers: dict[int, int] = field(factory=dict)  # by id
    growth: Cell = field(factory=Cell)  # changes when an object is added

    @property
    def leaves(self) -> tuple[str, ...]:
        return ("i32",)


@frozen(cache_hash=True)
class Instance(Type):
    """The address of a mutable object. Lists, sets and dicts are instances of library classes."""

    cls: type
    cells: tuple[Cell, ...]  # the items of a container, or else the fields
    fields: dict[str, Cell] = field(eq=False, repr=False)

    @property
    def leaves(self) -> tuple[str, ...]:
        return ("ptr",)


@frozen(cache_hash=True)
class Array(Type):
    """The address of some items, with no length and no checks. Only our own code has arrays."""

    cell: Cell
    cls = object

    @property
    def leaves(self) -> tuple[str, ...]:
        return ("ptr",)


@frozen(cache_hash=True)
class Embedded(Type):
    """A field or an array item that is an object itself, and not the address of one."""

    instance: Instance


@frozen(cache_hash=True)
class Kept(Type):
    """A field whose value must outlive the arena, and so is packed unless it is flat."""

    cell: Cell


@frozen(cache_hash=True)
class Inlined(Type):
    """A closure or a generator. It has no leaves, as its code is inlined wherever it is used."""

    cls: type
    definition: Any
    scope: Any


@frozen(cache_hash=True, slots=False)
class Union(Type):
    """A tag, then slots that the alternatives share. A slot that is not in use is zero."""

    options: tuple[Type, ...]

    @property
    def parts(self) -> tuple[Type, ...]:
        return self.options

    @cached_property
    def leaves(self) -> tuple[str, ...]:
        slots: list[str] = []
        for part in self.parts:
            for leaf in dict.fromkeys(part.leaves):
                slots += [leaf] * (part.leaves.count(leaf) - slots.count(leaf))
        return ("i8", *slots)

    def slots(self, part: Type) -> list[int]:
        """Where each leaf of an alternative is."""
        taken: list[int] = []
        for leaf in part.leaves:
            free = (n for n, slot in enumerate(self.leaves) if n and slot == leaf)
            taken.append(next(n for n in free if n not in taken))
        return taken


def class_of(kind: Any) -> type:
    cls: type = kind.cls
    return cls


def alternatives(kind: Type) -> tuple[Type, ...]:
    return kind.parts if isinstance(kind, Union) else () if kind is NEVER else (kind,)


def family(kind: Type) -> object:
    """Types of one family join into one type. A union has at most one type from each."""
    if isinstance(kind, Constant | Inlined | Member):
        return kind
    return class_of(kind)


def join(first: Type, second: Type) -> Type:
    """The narrowest type that holds the values of both."""
    if first is second or second is NEVER or first == second:
        return first
    if first is NEVER:
        return second
    if isinstance(first, Union) and second in first.parts:
        return first
    merged = {family(part): part for part in alternatives(first)}
    for part in alternatives(second):
        known = merged.get(family(part))
        merged[family(part)] = part if known is None else _join_kin(known, part)
    return union(merged.values())


def join_all(kinds: Iterable[Type]) -> Type:
    return reduce(join, [NEVER, *kinds])


def union(parts: Iterable[Type]) -> Type:
    ordered = sorted(parts, key=lambda part: (len(part.leaves), class_of(part).__name__))
    if len(ordered) > _MOST_ALTERNATIVES:
        raise UnsupportedError(f"a value has over {_MOST_ALTERNATIVES} possible types")
    return ordered[0] if len(ordered) == 1 else Union(tuple(ordered))


def item_type(kind: Type) -> Type:
    """Of a tuple or a string."""
    return CHAR if class_of(kind) is str else join_all(kind.parts)


def _join_kin(first: Type, second: Type) -> Type:
    match first, second:
        case _ if first == second:
            return first
        case Int(bits), Int(others):
            return Int(max(bits, others))
        case Record(cls, items), Record(_, more) if len(items) == len(more):
            return Record(cls, tuple(map(join, items, more)))
        case Instance(_, cells), Instance(_, linked):
            for cell, other in zip(cells, linked, strict=True):
                cell.link(other)
            return first
        case Array(cell), Array(other):
            cell.link(other)
            return first
    if class_of(first) is str:
        return STR if STR in (first, second) else second if first is CHAR else first
    return Seq(join(item_type(first), item_type(second)))


def is_mutable(kind: Type) -> bool:
    return any(
        isinstance(part, Array) or (isinstance(part, Instance) and part.cls is not frozenset)
        for part in kind.walk()
    )


def is_inlined(kind: Type) -> bool:
    return any(isinstance(part, Inlined) for part in kind.walk())


def _depth(kind: Type, room: int) -> int:
    if room < 0:
        return 1
    inner = [cell.type for cell in kind.cells] if isinstance(kind, Instance) else kind.parts
    own = not isinstance(kind, Union)
    return own + max((_depth(part, room - own) for part in inner), default=0)
