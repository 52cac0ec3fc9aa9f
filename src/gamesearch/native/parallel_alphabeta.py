"""AlphaBeta on several threads, by a simple form of ABDADA (Weill, 1996).

Every thread runs the same search, and they share one transposition table. They split the work by
one rule: a thread puts off a move that another is searching. By the time that it comes back to the
move, the answer is usually in the table. Each thread's search is whole and right in itself, so the
first to finish gives the value.
"""

import ctypes
from threading import Event
from typing import Any, Generic

from attrs import evolve

from gamesearch.engines.alphabeta.frame import Frame
from gamesearch.engines.alphabeta.move_ordering import MoveList
from gamesearch.engines.alphabeta.transposition_table import E, Estimate, Proof, TranspositionTable
from gamesearch.engines.base import MAX_STEPS, Compiled
from gamesearch.native.alphabeta import BLUEPRINT, CompiledPVS, NativePVS
from gamesearch.native.compiler.primitives import (
    advanced,
    atomic_read,
    atomic_swap,
    atomic_write,
    combined,
    hash_of,
    prefetch,
)
from gamesearch.native.driver import reserve_heap
from gamesearch.native.runtime.machine import FUEL, Machine, OutgrownError, TrapError
from gamesearch.native.storage import NativeEntries, NativeTable, code_of
from gamesearch.native.structs import allocate, share, zero
from gamesearch.native.threads import NodePool, run_together
from gamesearch.protocols import CHANCE, A, S
from gamesearch.rules import Rules
from gamesearch.values import Bounds, just_above

_MOST_SHARDS = 64  # a power of two
_LOCK_STRIDE = 16  # words, so that no two locks share a cache line
_MOST_SPINS = 200
_BUSY_SLOTS = 2**12
_OWN_SIZE = 2**16  # entries
# The least depths at which each of these repays the wait for another core's memory.
_LEAST_SHARED = 3  # using the shared table
_LEAST_SPLIT = 4  # sharing out a state's moves
_LEAST_REPROBED = 6  # looking again, between moves, whether another thread has finished the state
_HEAD_START = 1.0  # stretches for which one thread searches alone, in case that is enough


class ShardEntries(NativeEntries[E], Generic[E]):
    """With no Bloom filter, to which every thread would have to write."""

    def find(self, key: Any, tag: int) -> E:
        return self.slots[self.slot(key, tag, code_of(key, tag)) - 1]

    def is_recent(self, code: int) -> bool:
        return True

    def note_recent(self, code: int) -> None:
        pass


class Shard(NativeTable[A], Generic[A]):
    proofs: "ShardEntries[Proof[Any, Any]]"
    estimates: "ShardEntries[Estimate[Any]]"


class SharedTable(Generic[A]):
    """The table in shards, each with a lock. If a lock stays taken, we do without that shard.

    That loses a little work, and never a value. No thread waits for one that has been suspended.
    Each thread also has a small table of its own, for the states near the horizon.
    """

    shards: list[Shard[A]]
    locks: list[int]
    count: int
    own: Shard[A]
    is_shared: bool  # whether the state in hand belongs in the shards

    def clear(self) -> None:
        self.own.clear()
        for index in range(self.count):
            self.shards[index].clear()

    def new_search(self) -> None:
        zero(self.locks, self.count * _LOCK_STRIDE)

    def index_of(self, key: Any, view: int) -> int:
        return code_of(key, view) * 40_503 >> 20 & self.count - 1  # a shard uses the low bits

    def lock(self, index: int) -> bool:
        spins = 0
        while atomic_swap(self.locks, index * _LOCK_STRIDE, 1) != 0:
            spins += 1
            if spins == _MOST_SPINS:
                return False
        return True

    def prefetch(self, key: Any, view: int) -> None:
        pass

    def probe(
        self,
        key: Any,
        view: int,
        depth: int,
        bounds: Bounds,
        proven: Bounds,
        moves: MoveList[A],
        earned: float,
    ) -> None:
        self.own.probe(key, view, depth, bounds, proven, moves, earned)
        if not self.is_shared:
            return
        shard = self.shards[index := self.index_of(key, view)]
        # Each of these may be in another core's cache, so we wait for them all at once.
        prefetch(advanced(self.locks, index * _LOCK_STRIDE))
        shard.proofs.prefetch(key, view)
        shard.estimates.prefetch(key, depth * shard.views + view)
        if self.lock(index):
            shard.probe(key, view, depth, bounds, proven, moves, earned)
            atomic_write(self.locks, index * _LOCK_STRIDE, 0)

    def store(
        self,
        key: Any,
        view: int,
        depth: int,
        bounds: Bounds,
        proven: Bounds,
        moves: MoveList[A],
        nodes: int,
        earned: float,
    ) -> None:
        if not self.is_shared:
            self.own.store(key, view, depth, bounds, proven, moves, nodes, earned)
        elif self.lock(index := self.index_of(key, view)):
            self.shards[index].store(key, view, depth, bounds, proven, moves, nodes, earned)
            atomic_write(self.locks, index * _LOCK_STRIDE, 0)


class ABDADA(NativePVS[S, A], Generic[S, A]):
    """One thread's kernel."""

    table: SharedTable[A]  # type: ignore[assignment]
    over: list[int]  # shared: its one word is set once any thread has the answer
    busy: list[int]  # shared: the hashes of the moves that are being searched
    claims: list[int]  # for each ply, the hash that this thread has put there, or 0
    put_off: list[int]  # for each ply, how many moves have been sent to the back

    def probe(self, frame: Frame[S, A, Any]) -> None:
        self.table.is_shared = self.is_worth_sharing(frame)
        super().probe(frame)

    def store(self, frame: Frame[S, A, Any]) -> None:
        self.table.is_shared = self.is_worth_sharing(frame)
        super().store(frame)

    def is_worth_sharing(self, frame: Frame[S, A, Any]) -> bool:
        """The principal variation is shared to its end, since the result's line is read from it."""
        if frame.depth >= _LEAST_SHARED or self.ply == 0:
            return True
        return not self.rules.has_chance and just_above(frame.window.alpha) < frame.window.beta

    def expand(self, frame: Frame[S, A, Any]) -> None:
        super().expand(frame)
        self.put_off[self.ply] = self.claims[self.ply] = 0

    def descend(self, frame: Frame[S, A, Any], child: Frame[S, A, Any]) -> None:
        if atomic_read(self.over, 0) != 0:
            self.max_ply = 0  # which makes `advance` return
            return
        if frame.depth >= _LEAST_SPLIT and self.rules.has_chance and frame.player == CHANCE:
            self.choose_outcome(frame)
        elif frame.depth >= _LEAST_SPLIT and frame.moves.tried > 0:  # the first move sets alpha
            if frame.depth >= _LEAST_REPROBED:
                self.probe(frame)
                if frame.return_if_known():
                    return
            self.choose_move(frame)
        super().descend(frame, child)

    def back_up(self, frame: Frame[S, A, Any], child: Frame[S, A, Any]) -> None:
        ply = self.ply - 1
        super().back_up(frame, child)
        if self.ply == ply and (code := self.claims[ply]) != 0:
            atomic_write(self.busy, code >> 1 & _BUSY_SLOTS - 1, 0)
            self.claims[ply] = 0

    def choose_move(self, frame: Frame[S, A, Any]) -> None:
        """Send busy moves to the back, but each only once."""
        moves = frame.moves
        while not self.claim(frame, action := moves.actions[moves.tried]):
            if moves.tried >= moves.count - self.put_off[self.ply]:
                return
            for index in range(moves.tried, moves.count - 1):
                moves.actions[index] = moves.actions[index + 1]
            moves.actions[moves.count - 1] = action
            self.put_off[self.ply] += 1

    def choose_outcome(self, frame: Frame[S, A, Any]) -> None:
        """Skip busy outcomes. They keep their places, so that their mean is rounded as ever."""
        chance = frame.chance
        index = chance.count if chance.probing else chance.index
        while index < chance.count:
            if self.claim(frame, chance.outcomes[index]):
                chance.index = index
                return
            index = chance.first_unknown(index + 1)

    def claim(self, frame: Frame[S, A, Any], action: A) -> bool:
        """Mark a move as being searched, unless it already is. A race only repeats some work."""
        code = combined(code_of(frame.key, frame.depth), hash_of(action)) >> 8 | 1
        if atomic_read(self.busy, code >> 1 & _BUSY_SLOTS - 1) == code:
            return False
        atomic_write(self.busy, code >> 1 & _BUSY_SLOTS - 1, code)
        self.claims[self.ply] = code
        return True


class CompiledABDADA(CompiledPVS):
    """Looks like one kernel to the engine. The helpers' nodes and answers are put into `kernel`."""

    blueprint = evolve(
        BLUEPRINT,
        kernel=ABDADA,
        bindings=lambda: BLUEPRINT.bindings() | {TranspositionTable: SharedTable},
    )

    def __init__(
        self,
        rules: Rules[S, A],
        table_size: int | None,
        star2: bool,
        compiled: Compiled,
        threads: int,
    ) -> None:
        self._threads = threads
        super().__init__(rules, table_size, star2, compiled)

    def _prepare(self, machine: Machine, kernel: Any) -> None:
        table, self._tables = kernel.table, ()
        allocate(machine, table, "shards", _MOST_SHARDS)
        allocate(machine, table, "locks", _MOST_SHARDS * _LOCK_STRIDE)
        allocate(machine, kernel, "busy", _BUSY_SLOTS)
        allocate(machine, kernel, "over", 1)
        size, heap = self._table_room(table.shards[0])
        table.count = min(_MOST_SHARDS, 1 << size.bit_length() - 1)
        for index in range(table.count):
            self._prepare_table(machine, table.shards[index], size // table.count)

        machines = [Machine(machine.executable) for _ in range(1, self._threads)]
        self._helpers = [(each, self.new_kernel(each)) for each in machines]
        for own_machine, own in (machine, kernel), *self._helpers:
            self._prepare_stack(own_machine, own)
            reserve_heap(own_machine, heap)
            allocate(own_machine, own, "claims", MAX_STEPS + 2)
            allocate(own_machine, own, "put_off", MAX_STEPS + 2)
            self._prepare_table(own_machine, own.table.own, min(size, _OWN_SIZE))
            share(table, own.table, "shards", "locks", "count")
            share(kernel, own, "busy", "over")

    def _interpreted_kernel(self) -> Any:
        self._helpers = []
        return super()._interpreted_kernel()

    def clear(self) -> None:
        self.kernel.clear()
        for _, helper in self._helpers:
            helper.clear()

    def _run(self, machine: Machine, rules: Rules[Any, Any], pause: int) -> bool:
        kernel = self.kernel
        alone = 1 + int(_HEAD_START * self._stretch)
        if super()._run(machine, rules, min(pause, kernel.nodes + alone)):
            return True
        if kernel.nodes >= pause or kernel.ply >= kernel.max_ply:
            return False

        pool, over, finished = NodePool(pause - kernel.nodes, self._threads), Event(), list[Any]()

        def search(thread: int) -> None:
            try:
                if thread == 0:
                    self._lead(machine, rules, pool, over, finished)
                else:
                    self._help(*self._helpers[thread - 1], rules, pool, over, finished)
            finally:
                if finished:
                    over.set()
                    kernel.over[0] = 1

        for _, helper in self._helpers:
            helper.nodes = 0
        try:
            run_together(search, self._threads, over)
        finally:
            self._gather(finished)
        return bool(finished)

    def _lead(
        self, machine: Machine, rules: Rules[Any, Any], pool: NodePool, over: Event, done: list[Any]
    ) -> None:
        """The calling thread also watches the clock, and deals with rules that need recompiling."""
        kernel = self.kernel
        while not over.is_set() and (nodes := pool.take(self._stretch)):
            pause = kernel.nodes + nodes
            if super()._run(machine, rules, pause):
                done.append(kernel)
                return
            pool.give_back(pause - kernel.nodes)
            if kernel.ply >= kernel.max_ply:
                over.set()
            elif rules.check is not None:
                rules.check()

    def _help(
        self,
        machine: Machine,
        kernel: Any,
        rules: Rules[Any, Any],
        pool: NodePool,
        over: Event,
        done: list[Any],
    ) -> None:
        """A helper that meets trouble drops out. If it matters, the leader will meet it too."""
        state, *arguments = self._arguments
        machine.empty_arena()
        kernel.start(self._encoded[id(state)][1], *arguments)
        machine.exchange.check = rules.check
        while not over.is_set() and kernel.ply < kernel.max_ply:
            if not (nodes := pool.take(self._stretch)):
                return
            pause, machine.context.fuel = kernel.nodes + nodes, FUEL
            try:
                if machine.call("advance", ctypes.addressof(kernel), pause):
                    done.append(kernel)
                    return
            except (OutgrownError, TrapError):
                return
            finally:
                pool.give_back(pause - kernel.nodes)

    def _gather(self, finished: list[Any]) -> None:
        kernel = self.kernel
        kernel.over[0] = 0
        zero(kernel.busy, _BUSY_SLOTS)
        for _, helper in self._helpers:
            kernel.nodes += helper.nodes
            kernel.payoffs.lower = min(kernel.payoffs.lower, helper.payoffs.lower)
            kernel.payoffs.upper = max(kernel.payoffs.upper, helper.payoffs.upper)
        if finished:
            ours, answer = kernel.frames[0], finished[0].frames[0]
            ours.value = answer.value
            share(answer, ours, "proven")
