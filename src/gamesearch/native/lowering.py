"""Giving each function, object and constant that compiled code names its native form."""

import functools
import inspect
from collections.abc import Callable, Iterable
from types import FunctionType, MethodType
from typing import Any

import numba
import numpy as np
from numba import types
from numba.core import cgutils
from numba.core.errors import TypingError
from numba.extending import intrinsic

from gamesearch.engines.mcts.pool import same_state
from gamesearch.errors import shown
from gamesearch.native import boards, idioms, words  # noqa: F401 (importing idioms registers them)
from gamesearch.native.generated import constructor, spelled_out
from gamesearch.native.owners import Callee, DataFree, Handle, Member, data_free, method
from gamesearch.native.reach import is_foreign, unwrapped
from gamesearch.native.records import Record, fits, native_replaced
from gamesearch.native.rows import RowsType
from gamesearch.native.shapes import (
    Group,
    Rows,
    Shape,
    ShapeError,
    encoded,
    field_names,
    groups_in,
    number_shape,
    width,
)
from gamesearch.native.tables import SEQUENCES, constant_shape
from gamesearch.native.twins import Twin, make_twin
from gamesearch.tuples import replaced
from gamesearch.values import just_above, just_below

_NATIVE_FORMS: dict[object, Any] = {
    replaced: native_replaced,
    same_state: words.native_same_state,
    just_above: words.native_just_above,
    just_below: words.native_just_below,
}
_NUMBERS: dict[Shape, Any] = {bool: types.boolean, int: types.int64, float: types.float64}


class Lowering:
    """One compilation. `shapes` are those of the game's states, actions and keys."""

    def __init__(self, digest: str, shapes: Iterable[Shape]) -> None:
        self._digest = digest
        self._known = list(dict.fromkeys(groups_in(shapes)))
        self._twins: dict[object, Twin] = {}
        self._handles: dict[int, tuple[Handle, object]] = {}
        self._record_members: dict[type, Callable[[Record, str], Member | None]] = {}

    def twin(self, function: Any) -> Twin:
        if function not in self._twins:
            name = self.symbol(f"{function.__name__}_{len(self._twins)}")
            source = _NATIVE_FORMS.get(function, function)
            self._twins[function] = make_twin(source, name, self.translate)
        return self._twins[function]

    def symbol(self, name: str) -> str:
        return f"{name}_{self._digest}"

    def type_of(self, shape: Shape) -> Any:
        if isinstance(shape, Rows):
            item = self.type_of(shape.item)
            return RowsType(
                item,
                width(shape.item),
                lambda context, builder, address: words.load(context, builder, item, address),
            )
        if not isinstance(shape, Group):
            return _NUMBERS[shape]
        items = [self.type_of(item) for item in shape.items]
        if shape.cls is not None:
            return self._record(shape.cls, items)
        if len(items) >= boards.LONG and set(shape.items) in ({int}, {float}):
            boards.hold_in_memory(types.Tuple(items))
        mixed_numbers = len(set(items)) > 1 and all(item in _NUMBERS for item in shape.items)
        return Record(items) if mixed_numbers else types.Tuple(items)

    def translate(self, name: str, value: Any) -> tuple[object, str | None]:
        """A global's native form, and the attribute to read if that only holds it."""
        value = unwrapped(value)
        if isinstance(value, FunctionType) and not is_foreign(value):
            return self.twin(value), None
        if isinstance(value, type) and issubclass(value, BaseException):
            return value, None
        if (number := self._number(name, value)) is not None:
            return number, None
        member = self._constant(name, value)
        if member is None:
            return value, None
        if isinstance(member.kind, Handle | Callee):
            return DataFree(member.kind), None
        return DataFree(Handle(name, lambda holder, attribute: member)), "value"

    def member(self, name: str, value: Any) -> Member:
        """A constant that is read as an attribute."""
        member = self._constant(name, unwrapped(value))
        if member is not None:
            return member
        try:
            kind = numba.core.registry.cpu_target.typing_context.resolve_value_type(value)
        except (ValueError, TypingError):
            raise TypingError(
                f"{name} is the {type(value).__name__} {shown(value, 60)}, which does not compile; "
                "keep constants in numbers and tuples"
            ) from None
        return Member(
            kind, lambda context, builder, _: context.get_constant_generic(builder, kind, value)
        )

    def _number(self, name: str, value: Any) -> object:
        try:
            shape = number_shape(value)
        except ShapeError as error:
            raise TypingError(f"{name} is {error}") from None
        return shape(value) if isinstance(shape, type) else None

    def _constant(self, name: str, value: Any) -> Member | None:
        """None for what is left to Numba."""
        if isinstance(value, MethodType) and isinstance(value.__func__, FunctionType):
            return self._bound(value)
        if isinstance(value, functools.partial):
            return data_free(Callee(self.twin(spelled_out(value))))
        is_known_record = any(group.cls is value.__class__ for group in self._known)
        if is_known_record or isinstance(value, (*SEQUENCES, int, float, np.number, np.bool_)):
            try:
                return self._data(value, constant_shape(value, self._known))
            except ShapeError as error:
                if isinstance(value, tuple) and all(isinstance(item, str) for item in value):
                    return None
                if field_names(value.__class__) is None:
                    raise TypingError(f"{name} holds {error}") from None
        elif is_foreign(value):
            return None
        if isinstance(value, FunctionType):
            return data_free(Callee(self.twin(value)))
        return data_free(self._handle(value))

    def _data(self, value: object, shape: Shape) -> Member:
        kind, block = self.type_of(shape), np.array(encoded(value, shape), np.int64).tobytes()

        def read(context: Any, builder: Any, owner: Any) -> Any:
            constant = cgutils.create_constant_array(cgutils.int8_t, bytearray(block))
            address = cgutils.global_constant(builder, "constant", constant)
            address.align = 8
            return words.load(context, builder, kind, address)

        return Member(kind, read)

    def _bound(self, bound: MethodType) -> Member:
        return data_free(Callee(self.twin(bound.__func__), self._handle(bound.__self__)))

    def _handle(self, owner: object) -> Handle:
        def find(handle: Handle, name: str) -> Member | None:
            if name == "__call__" and isinstance(owner, type):
                return self._constructor(owner)
            if name.startswith("__") and name != "__call__":
                return None
            try:
                value = getattr(owner, name)
            except AttributeError:
                return None
            return self.member(name, value)

        if id(owner) not in self._handles:
            name = getattr(owner, "__name__", type(owner).__name__)
            self._handles[id(owner)] = Handle(f"{name}#{len(self._handles)}", find), owner
        return self._handles[id(owner)][0]

    def _record(self, cls: type, items: list[Any]) -> Record:
        def find(record: Record, name: str) -> Member | None:
            found = inspect.getattr_static(cls, name, None)
            if isinstance(found, property):
                return _computed(self.twin(found.fget), record)
            if found is None or name.startswith("__") or name in ("_replace", "_asdict", "_make"):
                return None
            if isinstance(found, FunctionType):
                return method(self.twin(found), record)
            return None if hasattr(tuple, name) else self.member(name, getattr(cls, name))

        members = self._record_members.setdefault(cls, find)
        return Record(items, cls.__name__, field_names(cls) or (), members)

    def _constructor(self, cls: type) -> Member | None:
        if field_names(cls) is None:
            return None
        expected = [self.type_of(group) for group in self._known if group.cls is cls]

        @intrinsic
        def build(context: Any, values: Any) -> Any:
            given = self._record(cls, [types.unliteral(value) for value in values])
            record = next((kind for kind in expected if fits(given, kind)), given)
            return record(values), lambda context, builder, _, args: context.cast(
                builder, args[0], values, record
            )

        return data_free(Callee(self.twin(constructor(cls, build))))


def _computed(twin: Twin, record: Record) -> Member:
    callee = Callee(twin)
    signature = callee.get_call_type(twin.typingctx, (record,), {})
    return Member(
        signature.return_type,
        lambda context, builder, owner: context.get_function(callee, signature)(builder, [owner]),
    )
