"""AlphaBeta, compiled: when its kernel frees memory, and how that memory is set up."""

import ctypes
from typing import Any, Generic

from gamesearch.engines.alphabeta.frame import Frame
from gamesearch.engines.alphabeta.move_ordering import History, MoveList
from gamesearch.engines.alphabeta.pvs import PVS
from gamesearch.engines.alphabeta.star import ChanceNode
from gamesearch.engines.alphabeta.transposition_table import (
    DEFAULT_SIZE,
    K,
    TranspositionTable,
)
from gamesearch.engines.base import MAX_STEPS, Compiled
from gamesearch.native import storage
from gamesearch.native.build import Blueprint
from gamesearch.native.compiler.primitives import get_context, set_context
from gamesearch.native.compiler.types import Cell
from gamesearch.native.driver import DEFAULT_BYTES, Driver, of_kernel, reserve_heap
from gamesearch.native.runtime.machine import Machine, OutgrownError
from gamesearch.native.structs import Encoded, allocate, zero
from gamesearch.protocols import A, S
from gamesearch.rules import Rules
from gamesearch.values import LOSS, WIN

_DEFAULT_TABLE_SIZE = 2_000_000
_LARGEST_TABLE_SIZE = 2**30
_MOST_ENCODED = 1_000
_MOST_LEAVES = 16  # searched before their memory is freed
_SHORT_SEARCH = 2**14  # entries
_INDEX_LEAD, _MOST_TOUCHED = 20, 2**16  # places in the index: for each entry, and at one time


class NativePVS(PVS[S, A], Generic[S, A]):
    """All that was allocated for one move is dead by the time that the next is tried."""

    marks: list[int]  # for each ply, the top of the arena once its moves were listed
    deepest: int  # the highest ply that may have a killer move

    def expand(self, frame: Frame[S, A, Any]) -> None:
        super().expand(frame)
        self.marks[self.ply] = get_context("top")
        self.deepest = max(self.deepest, self.ply)

    def descend(self, frame: Frame[S, A, Any], child: Frame[S, A, Any]) -> None:
        set_context("top", self.marks[self.ply])
        super().descend(frame, child)

    def search_leaves(self, frame: Frame[S, A, Any], pause: int) -> None:
        set_context("top", self.marks[self.ply])
        super().search_leaves(frame, min(pause, self.nodes + _MOST_LEAVES))

    def clear(self) -> None:
        self.table.clear()
        self.history.clear()
        for ply in range(self.deepest + 1):
            self.frames[ply].moves.has_killer = False
        self.deepest, self.payoffs.lower, self.payoffs.upper = 0, WIN, LOSS


def _rule_names(rules: Rules[Any, Any]) -> list[str]:
    always = ["apply", "is_terminal", "key", "mover", "options", "outcomes", "payoff", "estimate"]
    optional = {
        "bounds": rules.has_bounds,
        "extend": rules.has_extend,
        "noisy": rules.has_quiescence,
        "earned": rules.has_running_score,
    }
    return always + [name for name, is_used in optional.items() if is_used]


def _bindings() -> dict[Any, Any]:
    """Made anew for each build, since inference fills in the `Cell`."""
    return {
        K: Cell(),
        TranspositionTable: storage.NativeTable,
        MoveList: storage.NativeMoveList,
        History: storage.NativeHistory,
        ChanceNode: storage.NativeChanceNode,
    }


_ACCESSORS = "write_Frame_state", "read_Frame_state", "read_NativeMoveList_hash_move"
BLUEPRINT = Blueprint(NativePVS, _rule_names, _bindings, _ACCESSORS)


class CompiledPVS(Driver):
    """What the engine holds in place of a `PVS`."""

    blueprint = BLUEPRINT
    frames, table = of_kernel("frames"), of_kernel("table")
    ply, max_ply, payoffs = of_kernel("ply"), of_kernel("max_ply"), of_kernel("payoffs")

    def __init__(
        self, rules: Rules[S, A], table_size: int | None, star2: bool, compiled: Compiled
    ) -> None:
        self._table_size, self._star2 = table_size, star2
        super().__init__(self.blueprint, rules, compiled)

    def _interpreted_kernel(self) -> PVS[Any, Any]:
        return PVS(self._rules, self._table_size or DEFAULT_SIZE, star2=self._star2)

    def _prepare(self, machine: Machine, kernel: Any) -> None:
        self._prepare_stack(machine, kernel)
        self._tables: tuple[Any, ...] = kernel.table.proofs, kernel.table.estimates
        self._touched = 0
        size, heap = self._table_room(kernel.table)
        reserve_heap(machine, heap)
        self._prepare_table(machine, kernel.table, size)
        for entries in self._tables:
            allocate(machine, entries, "recent", storage.RECENT_WORDS)

    def _prepare_stack(self, machine: Machine, kernel: Any) -> None:
        kernel.star2, kernel.payoffs.lower, kernel.payoffs.upper = self._star2, WIN, LOSS
        allocate(machine, kernel, "frames", MAX_STEPS + 2)
        allocate(machine, kernel, "marks", MAX_STEPS + 2)
        allocate(machine, kernel.history, "rewards", storage.HISTORY_SLOTS)
        # Root states, by their ids. Holding a state keeps its id from being used again.
        self._encoded: dict[int, tuple[object, Encoded]] = {}

    def _table_room(self, table: Any) -> tuple[int, int]:
        """How many states the table will hold, and how much of the heap they will take."""
        kinds, samples = self.build.kinds, self.build.evidence.samples
        assert kinds is not None
        key = self.heap_bytes(kinds.key.type, samples.keys)
        kept = 2 * key + self.heap_bytes(kinds.action.type, samples.actions)
        fixed = sum(
            ctypes.sizeof(each.slots._type_) + 24 for each in (table.proofs, table.estimates)
        )
        size = self._table_size or min(_DEFAULT_TABLE_SIZE, DEFAULT_BYTES // (fixed + kept))
        size = min(size, _LARGEST_TABLE_SIZE)
        return size, size * kept

    def _prepare_table(self, machine: Machine, table: Any, size: int) -> None:
        table.views = 2 * self._rules.players
        for entries in table.proofs, table.estimates:
            entries.size, entries.widest_mask = size, (1 << (size + size // 2).bit_length()) - 1
            entries.mask = min(storage.FIRST_MASK, entries.widest_mask)
            allocate(machine, entries, "slots", size, skip=1)
            allocate(machine, entries, "marks", entries.widest_mask + 1)
            allocate(machine, entries, "index", entries.widest_mask + 1)
            allocate(machine, entries, "codes", size + 1 + storage.LOOKAHEAD)
            entries.slots[-1].reset()

    def start(self, state: object, *arguments: Any) -> None:
        self._arguments, self.misfit = (state, *arguments), None
        if self.machine is not None:
            try:
                state = self._encode(self.machine, state)
            except OutgrownError as error:
                self.misfit, self.kernel.nodes = error, 0  # `advance` will replace the kernel
                return
            self.machine.empty_arena()
        self.kernel.start(state, *arguments)

    def _encode(self, machine: Machine, state: object) -> Encoded:
        """Every iteration comes back to the same states, and encoding one can cost as much."""
        if id(state) not in self._encoded:
            if len(self._encoded) == _MOST_ENCODED:
                self._encoded.clear()
            assert self.build.kinds is not None
            data = machine.exchange.encoded([state], [self.build.kinds.state.type])
            self._encoded[id(state)] = state, Encoded(data)
        return self._encoded[id(state)][1]

    def advance(self, pause: int) -> bool:
        if self.machine is not None and self._tables and self._tables[0].used > _SHORT_SEARCH:
            self._touch_index()
        return super().advance(pause)

    def _touch_index(self) -> None:
        """Fetch its pages early: widening writes all over the index, with no time to wait."""
        proofs = self._tables[0]
        wanted = min(_INDEX_LEAD * proofs.used, proofs.widest_mask + 1)
        if wanted > self._touched:
            stop = min(wanted, self._touched + _MOST_TOUCHED)
            for table in self._tables:
                start = max(self._touched, table.mask + 1)
                zero(table.marks, stop - start, start)
                zero(table.index, stop - start, start)
            self._touched = stop

    def _take_over(self, old: Any) -> None:
        self.start(*self._arguments)
        self.kernel.nodes = old.nodes
