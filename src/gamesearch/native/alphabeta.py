"""AlphaBeta, compiled: when its kernel frees memory, and the runner that drives it."""

import ctypes
import sys
from typing import Any, Generic

from gamesearch.engines import limits
from gamesearch.engines.alphabeta import storage as interpreted
from gamesearch.engines.alphabeta.chance import ChanceSearch, chance_search
from gamesearch.engines.alphabeta.frame import Frame, K
from gamesearch.engines.alphabeta.kernel import Kernel
from gamesearch.engines.alphabeta.runner import DEFAULT_TABLE_SIZE, Runner
from gamesearch.engines.base import Compiled
from gamesearch.native import storage
from gamesearch.native.build import Blueprint
from gamesearch.native.compiler.primitives import get_context, set_context
from gamesearch.native.compiler.types import Cell, Constant
from gamesearch.native.driver import DEFAULT_BYTES, Driver, reserve_heap
from gamesearch.native.runtime.machine import Machine, OutgrownError
from gamesearch.native.structs import Encoded, allocate
from gamesearch.protocols import A, S
from gamesearch.rules import Rules

_DEFAULT_TABLE_SIZE = 2_000_000
_LARGEST_TABLE_SIZE = 2**30
_MOST_ENCODED = 1_000
_LONGEST_SWEEP = 16  # nodes, before their memory is freed
_SHORT_SEARCH = 2**14  # entries
_INDEX_LEAD, _MOST_TOUCHED = 20, 2**16  # places in the index: for each entry, and at one time


class NativeKernel(Kernel[S, A], Generic[S, A]):
    """All that was allocated for one move is dead by the time that the next is tried."""

    marks: list[int]  # for each ply, the top of the arena once its frame was opened

    def open(self, frame: Frame[S, A, Any]) -> None:
        super().open(frame)
        self.marks[self.ply] = get_context("top")

    def descend(self, frame: Frame[S, A, Any], child: Frame[S, A, Any]) -> None:
        set_context("top", self.marks[self.ply])
        super().descend(frame, child)

    def sweep(self, frame: Frame[S, A, Any], pause: int) -> None:
        set_context("top", self.marks[self.ply])
        super().sweep(frame, min(pause, self.nodes + _LONGEST_SWEEP))


def _rule_names(rules: Rules[Any, Any]) -> list[str]:
    always = ["apply", "is_terminal", "key", "mover", "options", "outcomes", "payoff", "estimate"]
    return always + ["bounds"] * rules.has_bounds + ["extend"] * rules.has_extend


def _bindings(rules: Rules[Any, Any]) -> dict[Any, Any]:
    return {
        K: Cell(),
        ChanceSearch: Cell(Constant(chance_search(rules)), fixed=True),
        interpreted.Table: storage.Table,
        interpreted.Stack: storage.Stack,
        interpreted.History: storage.History,
    }


_ACCESSORS = "write_Frame_state", "read_Frame_state", "read_Frame_hint"
BLUEPRINT = Blueprint(NativeKernel, _rule_names, _bindings, _ACCESSORS)


class NativeRunner(Runner[S, A]):
    def __init__(self, rules: Rules[S, A], table_size: int | None, compiled: Compiled) -> None:
        self._rules, self._table_size = rules, table_size
        self._driver = Driver(BLUEPRINT, rules, compiled)
        self._start()

    def _start(self) -> None:
        self._encoded: dict[
            int, tuple[S, Encoded]
        ] = {}  # by id, which holding the state keeps unique
        if self._driver.machine is None:
            super().__init__(Kernel(self._rules, self._table_size or DEFAULT_TABLE_SIZE))
        else:
            self._allocate(self._driver.machine, self._driver.kernel)
            super().__init__(self._driver.kernel)

    def _allocate(self, machine: Machine, kernel: Any) -> None:
        allocate(machine, kernel.stack, "frames", limits.MAX_STEPS + 2)
        allocate(machine, kernel, "marks", limits.MAX_STEPS + 2)
        allocate(machine, kernel.history, "merits", storage.HISTORY_SLOTS)
        self._tables, self._touched = (kernel.table.proofs, kernel.table.estimates), 0
        driver, kinds = self._driver, self._driver.build.kinds
        assert kinds is not None
        samples = driver.build.evidence.samples
        key = driver.heap_bytes(kinds.key.type, samples.keys)
        kept = 2 * key + driver.heap_bytes(kinds.action.type, samples.actions)
        fixed = sum(ctypes.sizeof(table.entries._type_) + 24 for table in self._tables)
        size = self._table_size or min(_DEFAULT_TABLE_SIZE, DEFAULT_BYTES // (fixed + kept))
        size = min(size, _LARGEST_TABLE_SIZE)
        reserve_heap(machine, size * kept)
        for table in self._tables:
            table.size, table.widest_mask = size, (1 << (size + size // 2).bit_length()) - 1
            table.mask = min(storage.FIRST_MASK, table.widest_mask)
            allocate(machine, table, "entries", size, skip=1)
            allocate(machine, table, "marks", table.widest_mask + 1)
            allocate(machine, table, "index", table.widest_mask + 1)
            allocate(machine, table, "codes", size + 1 + storage.LOOKAHEAD)
            allocate(machine, table, "recent", storage.RECENT_WORDS)
            table.entries[-1].reset()

    def begin(self) -> None:
        for table in self._tables if self._driver.machine else ():
            _zero(table.recent, storage.RECENT_WORDS)
            table.patience = storage.PATIENCE

    def pose(self, state: S, seat: int, depth: int, alpha: float, beta: float) -> None:
        self._question = state, seat, depth, alpha, beta
        super().pose(state, seat, depth, alpha, beta)

    def put_at_root(self, state: S) -> None:
        """Every pass comes back to the same states, and encoding one can cost as much as a pass."""
        machine, kinds = self._driver.machine, self._driver.build.kinds
        if machine is None or kinds is None:
            return super().put_at_root(state)
        if id(state) not in self._encoded:
            if len(self._encoded) == _MOST_ENCODED:
                self._encoded.clear()
            try:
                self._encoded[id(state)] = (
                    state,
                    Encoded(machine.exchange.encoded([state], [kinds.state.type])),
                )
            except OutgrownError as error:
                self._driver.misfit = error
                return None
        self._driver.misfit = None
        machine.empty_arena()
        return super().put_at_root(self._encoded[id(state)][1])  # type: ignore[arg-type]

    def advance(self, rules: Rules[S, A], room: int = sys.maxsize) -> bool:
        if self._driver.machine is not None:
            self._touch_index()
        finished = self._driver.advance(rules, room, self._ask_again)
        return super().advance(rules, room) if finished is None else finished

    def _touch_index(self) -> None:
        """Fetch its pages early: widening writes all over the index, with no time to wait."""
        proofs = self._tables[0]
        wanted = min(_INDEX_LEAD * proofs.used, proofs.widest_mask + 1)
        if proofs.used > _SHORT_SEARCH and wanted > self._touched:
            stop = min(wanted, self._touched + _MOST_TOUCHED)
            for table in self._tables:
                start = max(self._touched, table.mask + 1)
                _zero(table.marks, stop - start, start)
                _zero(table.index, stop - start, start)
            self._touched = stop

    def _ask_again(self) -> None:
        """Of a new kernel. The nodes that the old one spent still count."""
        star2, nodes = self.kernel.star2, self.kernel.nodes
        self._start()
        self.pose(*self._question)
        self.kernel.star2, self.kernel.nodes = star2, nodes

    def clear(self) -> None:
        if self._driver.machine is None:
            return super().clear()
        kernel: Any = self.kernel
        for ply in range(kernel.stack.deepest + 2):
            kernel.stack.frames[ply].has_killer = False
        kernel.stack.deepest = 0
        _zero(kernel.history.merits, storage.HISTORY_SLOTS)
        for table in self._tables:
            if table.used:
                _zero(table.marks, table.mask + 1)
            table.used = table.hand = 0
            table.mask = min(storage.FIRST_MASK, table.widest_mask)
        return None


def _zero(array: Any, count: int, start: int = 0) -> None:
    size = ctypes.sizeof(array._type_)
    ctypes.memset(ctypes.addressof(array.contents) + start * size, 0, max(0, count) * size)
