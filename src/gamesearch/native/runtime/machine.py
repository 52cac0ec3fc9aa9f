"""One running copy of a compiled program: its memory, and its calls back into Python."""

import ctypes
import mmap
from collections import Counter
from collections.abc import Callable, Sequence
from functools import cache
from typing import Any

from attrs import frozen

from gamesearch.errors import NativeError
from gamesearch.native.compiler import encoding, inference, memory
from gamesearch.native.compiler.flow import Place
from gamesearch.native.compiler.guards import Guarded
from gamesearch.native.compiler.inference import Program
from gamesearch.native.compiler.module import Entry, Module, assemble
from gamesearch.native.compiler.types import Type
from gamesearch.native.library import heap
from gamesearch.native.runtime import llvm

ARENA_BYTES = 2**28
_SCRATCH_BYTES = 2**25
_SCRATCH_SLACK = 2**20  # packing looks at its limit only once for each item
FUEL = 300_000  # turns of loops, between looks at Ctrl-C and the clock
_BYTES_PER_PACKED_BYTE = 128  # at the most, as for an empty set


class Context(ctypes.Structure):
    _fields_ = [(name, ctypes.c_int64) for name in memory.CONTEXT]


@frozen
class Failure:
    """What a status says."""

    reason: type[BaseException] | str
    place: Place | None


class TrapError(Exception):
    """Compiled code failed where no guard could call the interpreter."""

    def __init__(self, failure: Failure) -> None:
        super().__init__(failure)
        self.failure = failure


class OutgrownError(Exception):
    """A value from Python does not fit the type that was compiled for it."""

    def __init__(self, value: object, source: Guarded | None = None) -> None:
        super().__init__()
        self.value, self.source = value, source


@frozen
class Executable:
    program: Program
    module: Module
    code: llvm.Code

    def failure(self, status: int) -> Failure:
        place, reason = divmod(status, 2**inference.REASON_BITS)
        return Failure(self.program.reasons[reason], list(self.program.places)[place])


def executable(program: Program, entries: dict[str, Entry]) -> Executable:
    module = assemble(program, entries)
    return Executable(program, module, llvm.load(module.text, module.entries))


class Exchange:
    """The Python side of the scratch buffer. Compiled code calls it for whatever it cannot do."""

    def __init__(self, context: Context, guards: Sequence[Guarded]) -> None:
        self.context, self._guards = context, guards
        self.check: Callable[[], None] | None = None  # may raise, to end the search
        self.traps: Counter[int] = Counter()  # by status
        self._encoder, self._decoder = cache(encoding.encoder), cache(encoding.decoder)

    def __call__(self) -> None:
        context = self.context
        context.fuel = FUEL
        if context.request != memory.POLL:
            guarded = self._guards[context.request]
            result = guarded.answer(*self.receive([cell.type for cell in guarded.parameters]))
            if guarded.cached is None:
                self.traps[context.status] += 1
            self.send(self.encoded([result], [guarded.result_type], guarded))
        if self.check is not None:
            self.check()

    def encoded(
        self, values: Sequence[object], kinds: Sequence[Type], source: Guarded | None = None
    ) -> bytes:
        data = bytearray()
        for value, kind in zip(values, kinds, strict=True):
            try:
                self._encoder(kind)(value, data)
            except encoding.MisfitError:
                raise OutgrownError(value, source) from None
        if len(data) > _SCRATCH_BYTES:
            raise TrapError(Failure(memory.OUT_OF_MEMORY, None))
        return bytes(data)

    def send(self, data: bytes) -> None:
        ctypes.memmove(self.context.scratch, data, len(data))

    def receive(self, kinds: Sequence[Type]) -> list[Any]:
        start = self.context.scratch
        data = iter(ctypes.string_at(start, self.context.cursor - start))
        return [self._decoder(kind)(data) for kind in kinds]


class Machine:
    def __init__(self, executable: Executable) -> None:
        self.executable = executable
        self.context = context = Context(fuel=FUEL)
        self.exchange = Exchange(context, executable.program.callbacks)
        self._address, self._entries = ctypes.addressof(context), executable.code.entries
        self._blocks: list[mmap.mmap] = []
        context.callback = id(self.exchange)
        context.scratch = self.reserve(_SCRATCH_BYTES + _SCRATCH_SLACK)
        context.scratch_limit = context.scratch + _SCRATCH_BYTES
        context.free_lists = self.reserve(8 * heap.SIZE_CLASSES)
        self._unpack_constants(executable.module)
        self._arena = context.top = self.reserve(ARENA_BYTES)
        context.limit = context.top + ARENA_BYTES

    def _unpack_constants(self, module: Module) -> None:
        context = self.context
        size = (
            min(_BYTES_PER_PACKED_BYTE * len(module.constants), 2**31)
            + 2 * heap.SPARE_LASTING_BYTES
        )
        context.slots, context.top = self.reserve(module.slot_bytes), self.reserve(size)
        context.limit = context.lasting_limit = context.top + size
        data = ctypes.create_string_buffer(module.constants)
        self.call("start", ctypes.addressof(data))
        context.lasting_top = context.top

    def reserve(self, size: int) -> int:
        """Zeros. A page is given when first written, so spare room is free."""
        try:
            block = mmap.mmap(-1, max(1, size), access=mmap.ACCESS_COPY)
        except (MemoryError, OSError, OverflowError):
            raise NativeError(
                f"There is no memory for a block of {size:,} bytes. "
                "Use a smaller table or tree, or smaller states and actions."
            ) from None
        self._blocks.append(block)
        return ctypes.addressof(ctypes.c_char.from_buffer(block))

    def reserve_heap(self, size: int) -> None:
        self.context.heap_top = self.reserve(size)
        self.context.heap_limit = self.context.heap_top + size

    def empty_arena(self) -> None:
        self.context.top, self.context.limit = self._arena, self._arena + ARENA_BYTES

    def call(self, entry: str, address: int = 0, number: int = 0) -> int:
        result = self._entries[entry](self._address, address, number)
        if result < 0:
            raise TrapError(self.executable.failure(-result))
        return result
