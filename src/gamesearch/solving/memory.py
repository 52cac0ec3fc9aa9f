"""The arrays that a solver works in, and how much more of them the machine can hold.

An array is a `memoryview` of numbers, so interpreted and compiled code can use the very same one.
"""

import mmap
import struct
from contextlib import suppress
from pathlib import Path
from typing import Any

BYTE, INT32, INT64, FLOAT = "b", "i", "q", "d"

_CONTAINER = Path("/sys/fs/cgroup")


def zeros(kind: Any, count: int) -> Any:
    """A new array. The system gives a page when it is first written, so spare room is free."""
    try:
        block = mmap.mmap(-1, struct.calcsize(kind) * max(1, count), access=mmap.ACCESS_COPY)
    except OSError:
        raise MemoryError from None
    with suppress(AttributeError, OSError):  # large pages make scattered reads much quicker
        block.madvise(mmap.MADV_HUGEPAGE)
    return memoryview(block).cast(kind)


def resized(array: Any, count: int, keep: int) -> Any:
    """A new array of `count` items, which begins with the first `keep` of this one."""
    made = zeros(array.format, count)
    made[:keep] = array[:keep]
    return made


def free_bytes() -> int:
    import psutil  # a program that solves nothing need not wait for it

    free: int = psutil.virtual_memory().available
    with suppress(OSError, ValueError):  # a container may have less than its machine
        limit = int((_CONTAINER / "memory.max").read_text())
        free = min(free, limit - psutil.Process().memory_info().rss)
    return free
