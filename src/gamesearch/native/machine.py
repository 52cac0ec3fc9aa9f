"""A compiled kernel's memory and pauses, whichever search it is."""

import ctypes
import mmap
from collections.abc import Callable
from time import thread_time
from typing import Any, Generic

import numpy as np
from attrs import frozen

from gamesearch.errors import NativeError, shown
from gamesearch.native.playouts import Samples
from gamesearch.native.shapes import ShapeError
from gamesearch.protocols import S

DEFAULT_BYTES = 256 * 10**6

_STRETCH_SECONDS = 0.001  # between looks at the clock and at Ctrl-C
_LONGEST_STRETCH = 8_192  # nodes; bounds the overshoot if nodes suddenly cost more


@frozen
class Compiled(Generic[S]):
    """`advance(address, pause)` runs `Kernel.advance` on the `kernel_type` at an address."""

    advance: Callable[[int, int], bool]
    kernel_type: Any
    samples: Samples[S]


class Machine:
    def __init__(self, compiled: Compiled[Any]) -> None:
        self.kernel: Any = compiled.kernel_type()
        self._advance, self._address = compiled.advance, ctypes.addressof(self.kernel)
        self._blocks: list[Any] = []  # keeps the memory alive
        self._stretch = 1

    def allocate(
        self, struct: Any, field: str, count: int, skip: int = 0, *, at_once: bool = False
    ) -> None:
        """Unless it is wanted `at_once`, a page is given when first written, so spare room is free.

        NumPy asks for huge pages. They are quicker to use, but a wait for one can miss a deadline.
        """
        pointer = type(getattr(struct, field))
        size = ctypes.sizeof(pointer._type_)
        length = max(1, (count + skip) * size)
        try:
            if at_once:
                block = np.full(length, 0, np.uint8)
            else:
                block = np.frombuffer(mmap.mmap(-1, length, access=mmap.ACCESS_COPY), np.uint8)
        except (MemoryError, OSError, OverflowError):
            raise NativeError(
                f"There is no memory for {count:,} {field} of {size:,} bytes each. "
                "Use a smaller table or tree, or smaller states and actions."
            ) from None
        self._blocks.append(block)
        setattr(struct, field, ctypes.cast(block.ctypes.data + skip * size, pointer))

    def advance(self, pause: int, replayed: Callable[[Exception], Exception]) -> bool:
        """Run for about a millisecond. `replayed` turns a failure into what to raise."""
        before, began = self.kernel.nodes, thread_time()
        try:
            finished = self._advance(self._address, min(pause, before + self._stretch))
        except Exception as error:
            failure = error
        else:
            self._pace(self.kernel.nodes - before, thread_time() - began)
            return finished
        raise replayed(failure)

    def _pace(self, nodes: int, seconds: float) -> None:
        # The thread's own time, as waiting to get the GIL back says nothing of the cost of nodes.
        if seconds > _STRETCH_SECONDS:
            self._stretch = max(1, int(nodes * _STRETCH_SECONDS / seconds))
        elif nodes == self._stretch:
            self._stretch = min(2 * nodes, _LONGEST_STRETCH)


def misfit(state: object, error: ShapeError) -> NativeError:
    return NativeError(
        f"The state {shown(state)} does not fit the compiled search: it holds {error}. "
        "Natively every state has the shape of those that play from initial() leads to."
    )


def unexplained(failure: Exception, state: object) -> NativeError:
    return NativeError(
        f"The compiled rules raised {failure!r} in {shown(state)}, where the interpreted rules do "
        "not. Look for an integer that passes 64 bits: compiled ones wrap round there."
    )
