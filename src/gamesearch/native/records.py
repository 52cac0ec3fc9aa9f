"""NamedTuples, frozen classes and tuples of mixed numbers, as Numba values."""

import operator
from collections.abc import Callable
from types import SimpleNamespace
from typing import Any

from numba import types
from numba.core import cgutils, imputils
from numba.core.errors import TypingError
from numba.core.typeconv import Conversion
from numba.extending import intrinsic, lower_builtin, lower_cast, models, overload, register_model

from gamesearch.native.owners import Member, has_members

_WIDENING = (types.boolean, types.int64, types.float64)


@has_members
class Record(types.NamedTuple, types.IterableType):
    """Unlike Numba's own, it has methods, and iterates and indexes if its items share a type."""

    def __init__(
        self,
        items: list[Any],
        name: str = "tuple",
        fields: tuple[str, ...] = (),
        find: Callable[["Record", str], Member | None] | None = None,
    ) -> None:
        self._find = find
        super().__init__(items, SimpleNamespace(__name__=name, _fields=fields))

    @property
    def key(self) -> object:
        return self._find, self.types

    def member(self, name: str) -> Member | None:
        if name not in self.fields:
            return None if self._find is None else self._find(self, name)
        index = self.fields.index(name)
        return Member(self[index], lambda _, builder, owner: builder.extract_value(owner, index))

    @property
    def uniform(self) -> Any:
        item = common_type(self)
        if item is None:
            raise TypingError(f"the items of {self} have different types, so index it by constants")
        return types.UniTuple(item, len(self))

    @property
    def iterator_type(self) -> Any:
        return self.uniform.iterator_type

    def unify(self, context: Any, other: Any) -> Any:
        if not (isinstance(other, types.BaseTuple) and len(other) == len(self)):
            return None
        if getattr(other, "_find", None) is not self._find:
            return None
        items = [context.unify_pairs(*pair) for pair in zip(self, other, strict=True)]
        if any(item is None for item in items):
            return None
        return Record(items, self.instance_class.__name__, self.fields, self._find)

    def can_convert_from(self, context: Any, other: Any) -> Any:
        return Conversion.safe if fits(other, self) else None


register_model(Record)(models.TupleModel)


def _plain(kind: Any) -> Any:
    kind = types.unliteral(kind)
    if isinstance(kind, types.Integer):
        return types.int64
    return types.float64 if isinstance(kind, types.Float) else kind


def fits(source: Any, target: Any) -> bool:
    """Whether every value of `source` is one of `target`."""
    source = _plain(source)
    if isinstance(source, types.BaseTuple) and isinstance(target, types.BaseTuple):
        same_class = getattr(source, "_find", None) is getattr(target, "_find", None)
        return same_class and len(source) == len(target) and all(map(fits, source, target))
    if source in _WIDENING and target in _WIDENING:
        return _WIDENING.index(source) <= _WIDENING.index(target)
    return bool(source == target)


def common_type(kinds: Any) -> Any:
    plain = list(dict.fromkeys(map(_plain, kinds)))
    return next((wide for wide in plain if all(fits(kind, wide) for kind in plain)), None)


@lower_cast(Record, Record)
@lower_cast(Record, types.BaseTuple)
@lower_cast(types.BaseTuple, Record)
def _cast_items(context: Any, builder: Any, source: Any, target: Any, value: Any) -> Any:
    items = [
        context.cast(builder, builder.extract_value(value, index), old, new)
        for index, (old, new) in enumerate(zip(source, target, strict=True))
    ]
    return context.make_tuple(builder, target, items)


@lower_builtin("getiter", Record)
def _iterate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    (record,) = signature.args
    uniform = context.cast(builder, args[0], record, record.uniform)
    iterate = context.get_function("getiter", signature.return_type(record.uniform))
    return iterate(builder, [uniform])


@intrinsic
def _as_uniform(context: Any, record: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return context.cast(builder, args[0], record, record.uniform)

    return record.uniform(record), emit


@overload(operator.getitem, strict=False)
def _index(record: Any, index: Any) -> Any:
    if isinstance(record, Record) and isinstance(index, types.Integer) and common_type(record):
        return lambda record, index: _as_uniform(record)[index]
    return None


@intrinsic
def _with_item(context: Any, items: Any, index: Any, value: Any) -> Any:
    """`replaced`, for an index known to be in range."""
    item = common_type([*items, value])
    if item is None:
        raise TypingError(f"replaced cannot put {value} among {items}: they need one type")
    result = types.UniTuple(item, len(items))

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        copy = cgutils.alloca_once_value(builder, context.cast(builder, args[0], items, result))
        slot = builder.gep(copy, [context.get_constant(types.int64, 0), args[1]])
        builder.store(context.cast(builder, args[2], value, item), slot)
        return imputils.impl_ret_borrowed(context, builder, result, builder.load(copy))

    return result(items, types.int64, value), emit


def native_replaced(items: Any, index: int, value: Any) -> Any:
    if not -len(items) <= index < len(items):
        raise IndexError
    return _with_item(items, index + len(items) if index < 0 else index, value)
