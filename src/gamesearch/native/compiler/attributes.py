"""Reading and assigning attributes."""

from __future__ import annotations

import functools
from collections.abc import Callable
from types import FunctionType, MethodType, ModuleType
from typing import TYPE_CHECKING, Any

from gamesearch.native.compiler import (
    calls,
    classes,
    comparisons,
    conversions,
    flow,
    folding,
    memory,
    records,
)
from gamesearch.native.compiler.classes import MISSING
from gamesearch.native.compiler.conversions import class_of, computed, split
from gamesearch.native.compiler.types import Instance, Member, Record, UnsupportedError
from gamesearch.native.compiler.values import Bound, Computed, Known, Spread, Value

if TYPE_CHECKING:
    from gamesearch.native.compiler.flow import Translation

_METHODS = (FunctionType, classes.CACHED)
CHANGES_A_CONSTANT = (
    "it changes an object that outlives the call",
    "Keep what changes in the state, or use functools.cache to remember results.",
)


def get(fn: Translation, value: Value, name: str, default: Value | None = None) -> Value:
    def each(owner: Value) -> Value:
        found = _constant(fn, owner, name) if isinstance(owner, Known) else _held(fn, owner, name)
        return found or default or fn.fail(f"a value here has no .{name} that compiles")

    return split(fn, value, each)


def for_each_name(
    fn: Translation, owner: Value | Spread, name: Value, use: Callable[[str], Value]
) -> Value:
    """An attribute's name may be computed, if it is that of one of a record's fields."""
    if isinstance(name, Known):
        return use(name.value)
    is_single = not isinstance(owner, Spread) and not conversions.is_union(owner)
    fields = classes.record_fields(class_of(owner)) if is_single else None  # type: ignore[arg-type]
    if not fields:
        raise UnsupportedError(
            "the name of an attribute is computed", "Write out each case, with `if`."
        )

    def among(names: tuple[str, ...]) -> Value:
        if not names:
            fn.fail("a computed name is not that of a field")
        is_it = comparisons.equal(fn, name, Known(names[0]))
        return fn.choose(is_it, lambda: use(names[0]), lambda: among(names[1:]))

    return among(fields)


def _constant(fn: Translation, owner: Known, name: str) -> Value | None:
    """An object's attributes are read when the engine is built."""
    cls = type(owner.value)
    if (
        fn.definition.in_library
        and classes.is_container(cls)
        and name in classes.container(cls).fields
    ):
        return _held(fn, computed(fn, owner), name)
    if not isinstance(owner.value, type | ModuleType) and name not in getattr(
        owner.value, "__dict__", ()
    ):
        defined = classes.lookup(cls, name)
        if isinstance(defined, _METHODS) or (
            type(defined) is property and _is_written(defined.fget)
        ):
            return from_class(fn, defined, owner, name)
    try:
        found = fn.program.evaluated(getattr, owner.value, name)
    except AttributeError:
        return None
    except Exception as error:
        raise UnsupportedError(f"reading .{name} raised {error!r}") from None
    if isinstance(found.value, MethodType):
        return Bound(Known(found.value.__func__), Known(found.value.__self__))
    return found


def _is_written(function: Any) -> bool:
    return isinstance(function, FunctionType) and not classes.is_foreign(function)


def _held(fn: Translation, owner: Value, name: str) -> Value | None:
    cls, kind = class_of(owner), conversions.type_of(fn, owner)
    if name == "__class__":
        return Known(cls)
    defined = classes.lookup(cls, name)
    if isinstance(kind, Record) and name in (fields := classes.record_fields(cls) or ()):
        return (conversions.items_of(owner) or [])[fields.index(name)]
    is_visible = fn.definition.in_library or not classes.is_container(cls)
    if isinstance(kind, Instance) and name in kind.fields and is_visible:
        return memory.load_field(fn, computed(fn, owner), name)
    if isinstance(owner, Computed) and isinstance(kind, Member):
        shadowed = any(name in getattr(each, "__dict__", ()) for each in kind.objects)
        if shadowed or not isinstance(defined, (*_METHODS, staticmethod, classmethod)):
            return _of_member(fn, owner, name, defined)
    if defined is MISSING and classes.written_method(cls, "__getattr__"):
        return calls.method(fn, owner, "__getattr__", Known(name))
    if defined is MISSING or not (hasattr(cls, name) or fn.definition.is_ours):
        return None
    return from_class(fn, defined, owner, name)


def _of_member(fn: Translation, owner: Computed, name: str, defined: Any) -> Value | None:
    assert isinstance(owner.type, Member)
    fn.read(owner.type.growth)
    try:
        answers = [getattr(each, name) for each in owner.type.objects]
    except Exception:
        if isinstance(defined, property):
            return from_class(fn, defined, owner, name)
        if not any(name in dir(each) for each in owner.type.objects):
            return None
        raise UnsupportedError(
            f"only some {owner.type.cls.__name__} objects have .{name}"
        ) from None
    if isinstance(defined, property) and isinstance(answers[0], list | dict | set):
        return from_class(fn, defined, owner, name)  # each call gives a new one
    return folding.tabulated(fn, owner, getattr, name)


def from_class(fn: Translation, defined: Any, owner: Value, name: str) -> Value:
    """What the descriptor protocol makes of a class attribute."""
    cls = class_of(owner)
    if name == "_replace" and issubclass(cls, tuple):
        return Bound(Known(records.replace_fields), owner)
    if isinstance(defined, _METHODS):
        stands_in = classes.is_stand_in(defined)
        return Bound(Known(defined), folding.plain(fn, owner) if stands_in else owner)
    if isinstance(defined, property):
        return calls.call(fn, Known(defined.fget), [owner])
    if isinstance(defined, functools.cached_property):
        if isinstance(conversions.type_of(fn, owner), Instance):
            raise UnsupportedError("a mutable object has a cached_property", "Use property.")
        return calls.library(
            fn, "functions", "read_only", calls.call(fn, Known(defined.func), [owner])
        )
    if isinstance(defined, staticmethod):
        return Known(defined.__func__)
    if isinstance(defined, classmethod):
        return Bound(Known(defined.__func__), Known(cls))
    if hasattr(type(defined), "__get__"):
        raise UnsupportedError(f"{cls.__name__}.{name} does not compile")
    return Known(defined)


def of_super(fn: Translation, owner: Value, after: type, name: str) -> Value:
    if isinstance(owner, Known) and isinstance(owner.value, type):
        defined = classes.lookup(owner.value, name, after)
        if isinstance(defined, classmethod):
            return Bound(Known(defined.__func__), owner)
        raise UnsupportedError(f"super().{name} does not compile")
    defined = classes.lookup(class_of(owner), name, after)
    if defined is object.__init__:
        return Known(_do_nothing)
    return fn.fail(flow.ILL_TYPED) if defined is MISSING else from_class(fn, defined, owner, name)


def _do_nothing() -> None:
    return


def assign(fn: Translation, value: Value, name: str, new: Value) -> None:
    def each(owner: Value) -> None:
        cls = class_of(owner)
        if isinstance(owner, Known) and classes.is_container(cls):
            owner = computed(fn, owner)
        if not isinstance(owner, Computed) or isinstance(owner.type, Member):
            raise UnsupportedError(*CHANGES_A_CONSTANT)
        defined = classes.lookup(cls, name)
        if isinstance(defined, property) and defined.fset:
            calls.call(fn, Known(defined.fset), [owner, new])
        elif not isinstance(owner.type, Instance):
            fn.fail(flow.ILL_TYPED)
        elif name not in owner.type.fields:
            raise UnsupportedError(
                f"{cls.__name__} does not assign .{name} itself", "Assign it in __init__."
            )
        elif memory.is_users(owner.type) and not classes.inherits(cls, "__setattr__"):
            raise UnsupportedError(f"{cls.__name__} has its own __setattr__")
        else:
            memory.store_field(fn, owner, name, new)

    split(fn, value, each)
