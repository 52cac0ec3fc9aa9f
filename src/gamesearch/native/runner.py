"""Running AlphaBeta's compiled kernel."""

import ctypes
import sys
from typing import Any

from gamesearch.engines import limits
from gamesearch.engines.alphabeta.frame import OPEN
from gamesearch.engines.alphabeta.kernel import Kernel
from gamesearch.engines.alphabeta.runner import Runner
from gamesearch.errors import LimitError, shown
from gamesearch.native import storage
from gamesearch.native.machine import DEFAULT_BYTES, Compiled, Machine, misfit, unexplained
from gamesearch.native.shapes import ShapeError, decoded
from gamesearch.protocols import A, S
from gamesearch.rules import Rules
from gamesearch.values import LOSS, WIN

_DEFAULT_TABLE_SIZE = 2_000_000
_LARGEST_TABLE_SIZE = 2**31 - 2
_MOST_ENCODED = 1_000


class NativeRunner(Runner[S, A]):
    def __init__(self, compiled: Compiled[S], rules: Rules[S, A], table_size: int | None) -> None:
        self._compiled, self._rules = compiled, rules
        self._machine = Machine(compiled)
        self._encoded: dict[int, tuple[S, Any]] = {}  # by id, which holding the state keeps unique
        kernel = self._machine.kernel

        stack, history = kernel.stack, kernel.history
        self._machine.allocate(stack, "frames", limits.MAX_STEPS + 2)
        self._machine.allocate(stack, "starts", limits.MAX_STEPS + 2)
        self._machine.allocate(stack, "moves", storage.MOST_MOVES)
        if rules.has_chance:
            self._machine.allocate(stack, "numbers", storage.MOST_MOVES * storage.NUMBERS_PER_MOVE)
        self._machine.allocate(history, "merits", storage.HISTORY_SLOTS)
        if not rules.ordered:
            self._machine.allocate(history, "sorted_merits", storage.MOST_MOVES)
        self._tables = kernel.table.proofs, kernel.table.estimates
        if table_size is None:
            entry_bytes = sum(ctypes.sizeof(table.entries._type_) + 16 for table in self._tables)
            table_size = min(_DEFAULT_TABLE_SIZE, DEFAULT_BYTES // entry_bytes)
        for table in self._tables:
            self._allocate_table(table, min(table_size, _LARGEST_TABLE_SIZE))
        super().__init__(kernel)

    def _allocate_table(self, table: Any, size: int) -> None:
        table.size, table.widest_mask = size, (1 << max(0, size.bit_length() - 1)) - 1
        table.mask = min(storage.FIRST_MASK, table.widest_mask)
        self._machine.allocate(table, "entries", size, skip=1)
        # Widening the index touches all of it at once, with no time to wait for pages.
        self._machine.allocate(table, "buckets", table.widest_mask + 1, at_once=True)
        self._machine.allocate(table, "links", size + 1)
        self._machine.allocate(table, "codes", size + 1)
        table.entries[-1].reset()

    def put_at_root(self, state: S) -> None:
        """Every pass comes back to the same states, and encoding one can cost as much as a pass."""
        root: Any = self.root
        if (known := self._encoded.get(id(state))) is not None:
            root.state_words = known[1]
            return
        try:
            root.state = state
        except ShapeError as error:
            raise misfit(state, error) from None
        if len(self._encoded) == _MOST_ENCODED:
            self._encoded.clear()
        words = root.state_words
        self._encoded[id(state)] = state, type(words).from_buffer_copy(words)

    def advance(self, rules: Rules[S, A], room: int = sys.maxsize) -> bool:
        return self._machine.advance(room, self._replayed)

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
            state = self._rules.apply(frame.state, self.moves(frame)[frame.tried])
            interpreter.pose(state, self.kernel.seat, 0, LOSS, WIN)  # the horizon has no frames
            interpreter.advance(self._rules, 0)
        return unexplained(failure, frame.state)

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
                _zero(table.buckets, table.mask + 1)
            table.used = table.hand = 0
            table.mask = min(storage.FIRST_MASK, table.widest_mask)


def _zero(array: Any, count: int) -> None:
    ctypes.memset(array, 0, count * ctypes.sizeof(array._type_))
