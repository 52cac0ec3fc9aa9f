"""Indexing and iterating the long tuples that boards are, in memory.

Numba holds a tuple in registers, and reads an item at a variable index by a switch with a case for
each. On a board that is many times slower, to compile and to run, than an address.
"""

import operator
from functools import cache
from itertools import takewhile
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils, imputils
from numba.extending import lower_builtin

from gamesearch.native.words import WORD

LONG = 9  # items


@cache
def hold_in_memory(board: Any) -> None:
    """Register code for this one tuple type, which Numba prefers to its own for tuples at large."""
    lower_builtin(operator.getitem, board, types.intp)(_item)
    lower_builtin("getiter", board)(_iterate)
    lower_builtin("iternext", board.iterator_type)(_next)


def _item(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    size, index = WORD(len(signature.args[0])), args[1]
    index = builder.select(cgutils.is_neg_int(builder, index), builder.add(index, size), index)
    with cgutils.if_unlikely(builder, builder.icmp_unsigned(">=", index, size)):
        context.call_conv.return_user_exc(builder, IndexError, ())
    return builder.load(builder.gep(_address_of(builder, args[0]), [WORD(0), index]))


def _address_of(builder: Any, value: Any) -> Any:
    """Where `value` still lies, if it has just been read from a variable; or else a copy."""
    source, path = value, list[int]()
    while isinstance(source, ir.ExtractValue):
        source, path = source.aggregate, [*source.indices, *path]
    if isinstance(source, ir.LoadInstr) and source.parent is builder.block:
        variable, steps = source.operands[0], builder.block.instructions
        since = takewhile(lambda step: step is not source, reversed(steps))
        written = any(isinstance(s, ir.StoreInstr) and s.operands[1] is variable for s in since)
        if isinstance(variable, ir.AllocaInstr) and not written:
            return cgutils.gep_inbounds(builder, variable, 0, *path)
    return cgutils.alloca_once_value(builder, value)


def _iterate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    """The items go just after the iterator's counter, and its own copy of them is never read."""
    held = cgutils.alloca_once_value(
        builder, cgutils.make_anonymous_struct(builder, [WORD(0), args[0]])
    )
    iterator = context.make_helper(builder, signature.return_type)
    iterator.index = cgutils.gep_inbounds(builder, held, 0, 0)
    return iterator._getvalue()


@imputils.iternext_impl(imputils.RefType.UNTRACKED)
def _next(context: Any, builder: Any, signature: Any, args: Any, result: Any) -> None:
    board, counter = signature.args[0].container, builder.extract_value(args[0], 0)
    index = builder.load(counter)
    more = builder.icmp_signed("<", index, WORD(len(board)))
    result.set_valid(more)
    with builder.if_then(more):
        following = builder.add(index, WORD(1))
        item = context.get_value_type(board.dtype).as_pointer()
        result.yield_(builder.load(builder.bitcast(builder.gep(counter, [following]), item)))
        builder.store(following, counter)
