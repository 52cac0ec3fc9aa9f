"""Laying the kernel out in memory, from the annotations of its classes."""

import ctypes
import typing
from typing import Any

from numba import types

from gamesearch.engines.alphabeta import storage as interpreted
from gamesearch.engines.alphabeta.chance import ChanceSearch, chance_search
from gamesearch.engines.alphabeta.entries import Int32
from gamesearch.engines.alphabeta.frame import K
from gamesearch.native import memory, storage
from gamesearch.native.lowering import Lowering
from gamesearch.native.memory import Slot, Struct
from gamesearch.native.playouts import Samples
from gamesearch.protocols import A, S
from gamesearch.rules import Rules

_NATIVE_FORMS: dict[type, type] = {
    interpreted.Table: storage.Table,
    interpreted.Stack: storage.Stack,
    interpreted.History: storage.History,
}


def kernel_struct(
    kernel_class: Any, rules: Rules[Any, Any], samples: Samples[Any], lowering: Lowering
) -> Struct:
    slots: dict[object, Slot] = {
        bool: memory.narrow_slot(types.boolean, ctypes.c_bool),
        Int32: memory.narrow_slot(types.int64, ctypes.c_int32),
        int: memory.word_slot(types.int64, ctypes.c_int64),
        float: memory.word_slot(types.float64, ctypes.c_double),
        type(rules): memory.constant_slot(lowering.member("rules", rules)),
        ChanceSearch: memory.constant_slot(lowering.member("chance", chance_search(rules))),
    }
    variables: list[object] = [S, A, K]
    for variable, shape in zip(
        variables, (samples.state, samples.action, samples.key), strict=True
    ):
        slots[variable] = memory.value_slot(lowering.type_of(shape), shape)

    def slot(annotation: Any, entry: object = None) -> Slot:
        if annotation is interpreted.E:
            return slot(entry)
        if annotation in slots:
            return slots[annotation]
        cls, arguments = typing.get_origin(annotation) or annotation, typing.get_args(annotation)
        if cls is list:
            return memory.array_slot(slot(arguments[0], entry))
        if cls in slots:
            return slots[cls]
        if cls is interpreted.Table:
            entry = arguments[0]
        cls = _NATIVE_FORMS.get(cls, cls)
        fields = typing.get_type_hints(cls, include_extras=True)
        held = {name: slot(field, entry) for name, field in fields.items()}
        return memory.struct_slot(Struct(cls, held, lowering.twin))

    kernel: Struct = slot(kernel_class[Any, Any]).kind
    return kernel
