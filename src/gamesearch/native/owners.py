"""Numba types whose members are looked up when code names them, and the types of calls to them.

Numba honours only the first overload of a name. Asking each type for its own members lets any
number of games share a process.
"""

from collections.abc import Callable
from typing import Any

from attrs import frozen
from numba import types
from numba.core import imputils
from numba.core.typing.templates import AttributeTemplate, infer_getattr
from numba.extending import lower_getattr_generic, models, register_model, typeof_impl


@frozen
class Member:
    """Its Numba type, and `read(context, builder, owner)`, which emits the code to get it."""

    kind: Any
    read: Callable[[Any, Any, Any], Any]


def has_members(cls: Any) -> Any:
    """Decorates a Numba type class that has a method `member(name) -> Member | None`."""

    @infer_getattr
    class Members(AttributeTemplate):
        key = cls

        def generic_resolve(self, owner: Any, name: str) -> Any:
            member = owner.member(name)
            return None if member is None else member.kind

    @lower_getattr_generic(cls)
    def read(context: Any, builder: Any, owner: Any, value: Any, name: str) -> Any:
        return owner.member(name).read(context, builder, value)

    return cls


class Callee(types.Callable):
    """A compiled function. Bound to a `receiver`, its value at run time is the receiver's."""

    def __init__(self, twin: Any, receiver: Any = None) -> None:
        self.twin, self.receiver = twin, receiver
        super().__init__(f"{twin.py_func.__qualname__} of {receiver}")

    @property
    def key(self) -> object:
        return self.twin, self.receiver

    def get_call_type(self, context: Any, args: Any, kws: Any) -> Any:
        function = types.Dispatcher(self.twin)
        if self.receiver is None:
            return function.get_call_type(context, args, kws)
        return function.get_call_type(context, (self.receiver, *args), kws).as_method()

    def get_call_signatures(self) -> tuple[list[Any], bool]:
        return [], True

    def get_impl_key(self, signature: Any) -> Any:
        return self.twin.get_overload(signature.args)


@register_model(Callee)
def _callee_model(manager: Any, callee: Callee) -> Any:
    if callee.receiver is None:
        return models.OpaqueModel(manager, callee)
    return manager.lookup(callee.receiver)


def method(twin: Any, receiver: Any) -> Member:
    return Member(Callee(twin, receiver), lambda context, builder, owner: owner)


def data_free(kind: Any) -> Member:
    return Member(kind, lambda context, builder, owner: context.get_dummy_value())


@has_members
class Handle(types.Callable):
    """A constant object, such as a game. It holds no data: its fields are folded into the code."""

    def __init__(self, name: str, find: Callable[["Handle", str], Member | None]) -> None:
        self._find = find
        self._members: dict[str, Member | None] = {}
        super().__init__(name)

    @property
    def key(self) -> object:
        return self._find

    def member(self, name: str) -> Member | None:
        if name not in self._members:
            self._members[name] = self._find(self, name)
        return self._members[name]

    def get_call_type(self, context: Any, args: Any, kws: Any) -> Any:
        call = self.member("__call__")
        return None if call is None else call.kind.get_call_type(context, args, kws)

    def get_call_signatures(self) -> tuple[list[Any], bool]:
        return [], True

    def get_impl_key(self, signature: Any) -> Any:
        call = self.member("__call__")
        assert call is not None
        return call.kind.get_impl_key(signature)


register_model(Handle)(models.OpaqueModel)


@frozen
class DataFree:
    """The Python value of a handle or a callee, for use as a constant."""

    kind: Any


@typeof_impl.register(DataFree)
def _type_of_data_free(value: DataFree, context: Any) -> Any:
    return value.kind


@imputils.lower_constant(Handle)
@imputils.lower_constant(Callee)
def _data_free_constant(context: Any, builder: Any, kind: Any, value: object) -> Any:
    return context.get_dummy_value()
