"""How the instances of a class are held: as records, as numbered members, or in memory."""

import dataclasses
import dis
import enum
import inspect
import sys
import sysconfig
from collections.abc import Callable
from fractions import Fraction
from functools import lru_cache
from types import FunctionType
from typing import Annotated, Any, TypeVar, get_args, get_origin, get_type_hints

import attrs

from gamesearch.engines.layout import KEPT, Bits
from gamesearch.native.compiler import types
from gamesearch.native.compiler.types import Cell, Instance, Type

MISSING: Any = object()
CACHED = type(lru_cache(len))  # of a function under `functools.cache`

# The library class that stands in for each builtin one, and the function for each function.
STAND_INS: dict[Any, Any] = {}
ALWAYS_INLINED: set[Any] = set()
NEVER_INLINED: set[Any] = set()
_BUILTIN_FIELDS = {range: ("start", "stop", "step"), Fraction: ("numerator", "denominator")}
_SCALARS = {int: types.INT, bool: types.BOOL, float: types.FLOAT}

T = TypeVar("T")


def stands_for(*originals: Any) -> Callable[[T], T]:
    def register(stand_in: T) -> T:
        STAND_INS.update(dict.fromkeys(originals, stand_in))
        return stand_in

    return register


def inline(function: T) -> T:
    """Mark a library function whose constant arguments or result must stay known."""
    ALWAYS_INLINED.add(function)
    return function


def outline(function: T) -> T:
    """Mark a library function that is large and seldom called, so that its callers stay small."""
    NEVER_INLINED.add(function)
    return function


def lookup(cls: type, name: str, after: type | None = None) -> Any:
    """A class attribute as it was defined, or `MISSING`. The library's come in place of C's."""
    bases = cls.__mro__ if after is None else cls.__mro__[cls.__mro__.index(after) + 1 :]
    for base in bases:
        stand_in = STAND_INS.get(f"numpy.{base.__name__}" if is_numpy(base) else base)
        for source in (*getattr(stand_in, "__mro__", ())[:-1], base):
            if name in vars(source):
                return vars(source)[name]
    return MISSING


def written_method(cls: type, name: str) -> FunctionType | None:
    """A method that somebody wrote, as against one from C, `dataclass` or attrs."""
    found = lookup(cls, name)
    if not isinstance(found, FunctionType) or is_generated(found):
        return None
    return found


def written_by_user(cls: type, name: str) -> FunctionType | None:
    found = written_method(cls, name)
    return None if found is None or is_stand_in(found) or is_foreign(found) else found


def defining_class(cls: type, name: str) -> type:
    return next(base for base in cls.__mro__ if name in vars(base))


def inherits(cls: type, name: str) -> bool:
    """Whether a special method is still `object`'s."""
    return getattr(cls, name) is getattr(object, name)


def is_stand_in(function: object) -> bool:
    return str(getattr(function, "__module__", "")).startswith("gamesearch.native.library")


def is_foreign(function: FunctionType) -> bool:
    """Whether it is part of Python or of a numerical package, and so bound to end in C."""
    package = (function.__globals__.get("__name__") or "").partition(".")[0]
    if package in sys.stdlib_module_names and package != "functools":
        file = function.__code__.co_filename
        return file.startswith(("<frozen", sysconfig.get_path("stdlib")))
    return package in ("numpy", "scipy", "torch", "jax", "tensorflow", "pandas", "sklearn")


@lru_cache(maxsize=1024)
def accepts(function: Callable[..., Any], count: int, keywords: tuple[str, ...]) -> bool:
    try:
        inspect.signature(function).bind(*range(count), **dict.fromkeys(keywords))
    except TypeError:
        return False
    return True


def is_generated(function: FunctionType) -> bool:
    code = function.__code__
    return (
        "__create_fn__" in code.co_qualname
        or code.co_filename.startswith("<attrs generated")
        or function.__globals__.get("__name__") in ("attr._make", "enum", "dataclasses", "reprlib")
        or function.__globals__.get("__name__", "").startswith("namedtuple_")
    )


def is_numpy(cls: type) -> bool:
    return cls.__module__ == "numpy"


@lru_cache(maxsize=1024)
def record_fields(cls: type) -> tuple[str, ...] | None:
    """The fields of an immutable class that is compared by value; None for any other."""
    if issubclass(cls, tuple) and not issubclass(cls, enum.Enum):
        return getattr(cls, "_fields", None)
    if cls in _BUILTIN_FIELDS:
        return _BUILTIN_FIELDS[cls]
    if inherits(cls, "__eq__") or issubclass(cls, enum.Enum):
        return None
    if dataclasses.is_dataclass(cls) and cls.__dataclass_params__.frozen:  # type: ignore[attr-defined]
        return tuple(field.name for field in dataclasses.fields(cls))
    if attrs.has(cls) and getattr(cls.__setattr__, "__name__", "") == "_frozen_setattrs":
        return tuple(field.name for field in attrs.fields(cls))
    return None


def compared_fields(cls: type, purpose: str = "eq") -> list[str] | None:
    """The fields that a generated `==` looks at, or with `purpose="order"` a generated `<`."""
    if issubclass(cls, tuple):
        return None
    cls = defining_class(cls, "__eq__" if purpose == "eq" else "__lt__")
    if dataclasses.is_dataclass(cls):
        return [field.name for field in dataclasses.fields(cls) if field.compare]
    if attrs.has(cls):
        if any(getattr(field, f"{purpose}_key") for field in attrs.fields(cls)):
            raise types.UnsupportedError(f"{cls.__name__} compares a field through a key function")
        return [field.name for field in attrs.fields(cls) if getattr(field, purpose)]
    return None


def instance_fields(cls: type) -> list[str]:
    """The attributes that a mutable class declares, or that its methods assign."""
    names = []
    if dataclasses.is_dataclass(cls):
        names += [field.name for field in dataclasses.fields(cls)]
    elif attrs.has(cls):
        names += [field.name for field in attrs.fields(cls)]
    for base in cls.__mro__:
        for method in vars(base).values():
            if isinstance(method, FunctionType):
                steps = dis.get_instructions(method)
                names += [step.argval for step in steps if step.opname == "STORE_ATTR"]
    return [name for name in dict.fromkeys(names) if not isinstance(lookup(cls, name), property)]


class Keywords:
    """What `**` gathers. Its names are known at compile time."""


@lru_cache(maxsize=1024)
def keywords_class(names: tuple[str, ...]) -> type:
    return dataclasses.make_dataclass("keywords", names, bases=(Keywords,), frozen=True)


def is_container(cls: type) -> bool:
    return hasattr(STAND_INS.get(cls), "__parameters__")


def container(cls: type) -> Instance:
    """The type of a list, set or dict, with new cells."""
    stand_in = STAND_INS[cls]
    cells = tuple(Cell() for _ in stand_in.__parameters__)
    return declared(stand_in, dict(zip(stand_in.__parameters__, cells, strict=True)), cls, cells)


def declared(
    cls: type,
    bindings: dict[Any, Any],
    python_class: type | None = None,
    cells: tuple[Cell, ...] = (),
) -> Instance:
    """Lay out one of our own classes from its annotations.

    `bindings` gives a cell for each type variable, and may replace one class by another.
    """
    fields = {name: _declared_cell(hint, bindings) for name, hint in _hints(cls).items()}
    return Instance(python_class or cls, cells or tuple(fields.values()), fields)


@lru_cache(maxsize=64)
def _hints(cls: type) -> dict[str, Any]:
    return get_type_hints(cls, include_extras=True)


def _declared_cell(hint: Any, bindings: dict[Any, Any]) -> Cell:
    origin, arguments = get_origin(hint) or hint, get_args(hint)
    bound = bindings.get(origin, origin)
    if isinstance(bound, Cell):
        return bound
    held: Type
    if bound in _SCALARS:
        held = _SCALARS[bound]
    elif origin is Annotated and isinstance(arguments[1], Bits):
        held = types.Int(arguments[1].count)
    elif origin is Annotated and arguments[1] is KEPT:
        held = types.Kept(_declared_cell(arguments[0], bindings))
    elif origin is list:
        held = types.Array(_declared_cell(arguments[0], bindings))
    else:
        given = zip(getattr(bound, "__parameters__", ()), arguments, strict=False)
        inner = {name: _declared_cell(each, bindings) for name, each in given if each is not Any}
        held = types.Embedded(declared(bound, bindings | inner))
    return Cell(held, fixed=True)
