"""Running a compiled kernel: its memory, its pauses and its errors."""

import ctypes
import sys
from collections.abc import Callable
from time import thread_time
from typing import Any, Generic

import numpy as np
from attrs import frozen

from gamesearch.engines import limits
from gamesearch.engines.alphabeta.frame import OPEN
from gamesearch.engines.alphabeta.kernel import Kernel
from gamesearch.engines.alphabeta.runner import Runner
from gamesearch.errors import LimitError, NativeError, shown
from gamesearch.native import storage
from gamesearch.native.playouts import Samples
from gamesearch.native.shapes import ShapeError, decoded
from gamesearch.protocols import A, S
from gamesearch.rules import Rules
from gamesearch.values import LOSS, WIN

_DEFAULT_TABLE_SIZE = 2_000_000
_DEFAULT_TABLE_BYTES = 256 * 10**6
_LARGEST_TABLE_SIZE = 2**31 - 2

_STRETCH_SECONDS = 0.001  # between looks at the clock and at Ctrl-C
_LONGEST_STRETCH = 8_192  # nodes; bounds the overshoot if nodes suddenly cost more


@frozen
class Compiled(Generic[S]):
    """`advance(address, pause)` runs `Kernel.advance` on the `kernel_type` at an address."""

    advance: Callable[[int, int], bool]
    kernel_type: Any
    samples: Samples[S]


class NativeRunner(Runner[S, A]):
    def __init__(self, compiled: Compiled[S], rules: Rules[S, A], table_size: int | None) -> None:
        self._compiled, self._rules = compiled, rules
        self._blocks: list[Any] = []  # keeps the memory alive
        self._stretch = 1
        kernel = compiled.kernel_type()
        self._address = ctypes.addressof(kernel)

        stack, history = kernel.stack, kernel.history
        self._allocate(stack, "frames", limits.MAX_STEPS + 2)
        self._allocate(stack, "starts", limits.MAX_STEPS + 2)
        self._allocate(stack, "moves", storage.MOST_MOVES)
        if rules.has_chance:
            self._allocate(stack, "numbers", storage.MOST_MOVES * storage.NUMBERS_PER_MOVE)
        self._allocate(history, "merits", storage.HISTORY_SLOTS)
        if not rules.ordered:
            self._allocate(history, "sorted_merits", storage.MOST_MOVES)
        self._tables = kernel.table.proofs, kernel.table.estimates
        if table_size is None:
            entry_bytes = sum(ctypes.sizeof(table.entries._type_) + 8 for table in self._tables)
            table_size = min(_DEFAULT_TABLE_SIZE, _DEFAULT_TABLE_BYTES // entry_bytes)
        for table in self._tables:
            self._allocate_table(table, min(table_size, _LARGEST_TABLE_SIZE))
        super().__init__(kernel)

    def _allocate(self, struct: Any, field: str, count: int, skip: int = 0) -> None:
        """The system gives a page only when it is first written, so room to spare is free."""
        pointer = type(getattr(struct, field))
        size = ctypes.sizeof(pointer._type_)
        try:
            block = np.zeros((count + skip) * size, np.uint8)
        except MemoryError:
            raise NativeError(
                f"There is no memory for {count:,} {field} of {size:,} bytes each. "
                "Use a smaller table_size, or smaller states and actions."
            ) from None
        self._blocks.append(block)
        setattr(struct, field, ctypes.cast(block.ctypes.data + skip * size, pointer))

    def _allocate_table(self, table: Any, size: int) -> None:
        table.size, table.mask = size, (1 << max(0, size.bit_length() - 1)) - 1
        self._allocate(table, "entries", size, skip=1)
        self._allocate(table, "heads", table.mask + 1)
        self._allocate(table, "links", size + 1)
        table.entries[-1].reset()

    def pose(self, state: S, seat: int, depth: int, alpha: float, beta: float) -> None:
        try:
            super().pose(state, seat, depth, alpha, beta)
        except ShapeError as error:
            raise NativeError(
                f"The state {shown(state)} does not fit the compiled search: it holds {error}. "
                "Natively every state has the shape of those that play from initial() leads to."
            ) from None

    def advance(self, rules: Rules[S, A], room: int = sys.maxsize) -> bool:
        """Run for about a millisecond."""
        before, began = self.kernel.nodes, thread_time()
        try:
            finished = self._compiled.advance(self._address, min(room, before + self._stretch))
        except Exception as error:
            failure = error
        else:
            self._pace(self.kernel.nodes - before, thread_time() - began)
            return finished
        raise self._replayed(failure)

    def _pace(self, nodes: int, seconds: float) -> None:
        # The thread's own time, as waiting to get the GIL back says nothing of the cost of nodes.
        if seconds > _STRETCH_SECONDS:
            self._stretch = max(1, int(nodes * _STRETCH_SECONDS / seconds))
        elif nodes == self._stretch:
            self._stretch = min(2 * nodes, _LONGEST_STRETCH)

    def _replayed(self, failure: Exception) -> Exception:
        """Interpret the failed step, so that it raises its own exception, traceback and all."""
        stack: Any = self.kernel.stack
        frame = stack.frames[self.kernel.ply]
        if stack.overflowed:
            stack.overflowed = False
            return LimitError(
                f"The states along one line have over {storage.MOST_MOVES:,} moves between them, "
                f"at {shown(frame.state)}. Search less deep, or give the engine a shortlist."
            )
        interpreter = Runner(Kernel(self._rules, table_size=1))
        interpreter.pose(frame.state, self.kernel.seat, frame.depth, LOSS, WIN)
        interpreter.advance(self._rules, 0)
        if frame.stage == OPEN and frame.tried < frame.count:
            self._rules.apply(frame.state, self.moves(frame)[frame.tried])
        return NativeError(
            f"The compiled rules raised {failure!r} in {shown(frame.state)}, where the interpreted "
            "rules do not. Look for an integer that passes 64 bits: compiled ones wrap round there."
        )

    def moves(self, frame: Any) -> list[A]:
        shape = self._compiled.samples.action
        return [decoded(iter(frame.moves[index]), shape) for index in range(frame.count)]

    def clear(self) -> None:
        stack: Any = self.kernel.stack
        history: Any = self.kernel.history
        _zero(stack.frames, stack.deepest + 2)
        _zero(history.merits, storage.HISTORY_SLOTS)
        stack.deepest = 0
        for table in self._tables:
            if table.used:
                _zero(table.heads, table.mask + 1)
            table.used = table.hand = 0


def _zero(array: Any, count: int) -> None:
    ctypes.memset(array, 0, count * ctypes.sizeof(array._type_))
