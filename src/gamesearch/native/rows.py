"""Constant sequences of any length, ragged tables among them, as views of a block of words."""

import operator
from collections.abc import Callable
from typing import Any

from numba import types
from numba.core import cgutils, imputils
from numba.extending import (
    intrinsic,
    lower_builtin,
    models,
    overload,
    overload_method,
    register_model,
    type_callable,
)


class RowsType(types.IterableType):
    """`load(context, builder, address)` emits the code to read an item of `stride` words."""

    def __init__(self, item: Any, stride: int, load: Callable[[Any, Any, Any], Any]) -> None:
        self.item, self.stride, self.load = item, stride, load
        super().__init__(f"table of {item}")

    @property
    def key(self) -> object:
        return self.item

    @property
    def iterator_type(self) -> Any:
        return _RowsIterator(self)

    def item_at(self, context: Any, builder: Any, rows: Any, index: Any) -> Any:
        return self.load(context, builder, self.address(builder, rows, index))

    def address(self, builder: Any, rows: Any, index: Any) -> Any:
        offset = builder.mul(index, index.type(self.stride))
        return builder.gep(builder.extract_value(rows, 0), [offset])


class _RowsIterator(types.SimpleIteratorType):
    def __init__(self, rows: RowsType) -> None:
        self.rows = rows
        super().__init__(f"iterator over {rows}", rows.item)

    @property
    def key(self) -> object:
        return self.rows


@register_model(RowsType)
class _RowsModel(models.StructModel):
    def __init__(self, manager: Any, kind: Any) -> None:
        fields = [("start", types.CPointer(types.int64)), ("count", types.int64)]
        super().__init__(manager, kind, fields)


@register_model(_RowsIterator)
class _IteratorModel(models.StructModel):
    def __init__(self, manager: Any, kind: Any) -> None:
        fields = [("rows", kind.rows), ("index", types.EphemeralPointer(types.int64))]
        super().__init__(manager, kind, fields)


def make_rows(builder: Any, start: Any, count: Any) -> Any:
    return cgutils.make_anonymous_struct(builder, [start, count])


@lower_builtin("getiter", RowsType)
def _iterate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    index = cgutils.alloca_once_value(builder, context.get_constant(types.int64, 0))
    return cgutils.make_anonymous_struct(builder, [args[0], index])


@lower_builtin("iternext", _RowsIterator)
@imputils.iternext_impl(imputils.RefType.UNTRACKED)
def _next(context: Any, builder: Any, signature: Any, args: Any, result: Any) -> None:
    rows, place = cgutils.unpack_tuple(builder, args[0], 2)
    index = builder.load(place)
    more = builder.icmp_signed("<", index, builder.extract_value(rows, 1))
    result.set_valid(more)
    with builder.if_then(more):
        result.yield_(signature.args[0].rows.item_at(context, builder, rows, index))
        builder.store(builder.add(index, index.type(1)), place)


@intrinsic
def _count(context: Any, rows: Any) -> Any:
    return types.int64(rows), lambda context, builder, _, args: builder.extract_value(args[0], 1)


@intrinsic
def _item(context: Any, rows: Any, index: Any) -> Any:
    return rows.item(rows, types.int64), lambda context, builder, _, args: rows.item_at(
        context, builder, *args
    )


@intrinsic
def _part(context: Any, rows: Any, start: Any, count: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return make_rows(builder, rows.address(builder, args[0], args[1]), args[2])

    return rows(rows, types.int64, types.int64), emit


@overload(len, strict=False)
def _len(rows: Any) -> Any:
    return (lambda rows: _count(rows)) if isinstance(rows, RowsType) else None


@type_callable(bool)
def _type_truth(context: Any) -> Any:
    return lambda rows: types.boolean if isinstance(rows, RowsType) else None


@lower_builtin(bool, RowsType)
def _truth(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    return cgutils.is_not_null(builder, builder.extract_value(args[0], 1))


@overload(operator.getitem, jit_options={"forceinline": True}, strict=False)
def _getitem(rows: Any, index: Any) -> Any:
    def one(rows: Any, index: Any) -> Any:
        count = _count(rows)
        if not -count <= index < count:
            raise IndexError
        return _item(rows, index + count if index < 0 else index)

    def some(rows: Any, index: Any) -> Any:
        start, stop, _ = index.indices(_count(rows))
        return _part(rows, start, max(0, stop - start))

    if not isinstance(rows, RowsType):
        return None
    if isinstance(index, types.Integer | types.Boolean):
        return one
    return some if isinstance(index, types.SliceType) and not index.has_step else None


@overload(operator.contains, strict=False)
def _contains(rows: Any, wanted: Any) -> Any:
    def contains(rows: Any, wanted: Any) -> bool:
        for item in rows:  # noqa: SIM110 (generator expressions do not compile)
            if item == wanted:
                return True
        return False

    return contains if isinstance(rows, RowsType) else None


@overload_method(RowsType, "index", strict=False)
def _position(rows: Any, wanted: Any) -> Any:
    def position(rows: Any, wanted: Any) -> int:
        for index, item in enumerate(rows):
            if item == wanted:
                return index
        raise ValueError

    return position
