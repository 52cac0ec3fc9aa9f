"""Keeping the garbage collector from overrunning a deadline, or slowing a compilation."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager
from threading import Lock

_NEVER = 2**31 - 1


class _FullCollections:
    """A full collection walks a whole table of states, which can take a tenth of a second."""

    def __init__(self) -> None:
        self._lock = Lock()
        self._searches = 0
        self._threshold = 0

    @contextmanager
    def postponed(self) -> Iterator[None]:
        """Young objects are still collected. The last search to end restores the setting."""
        with self._lock:
            young, middle, full = gc.get_threshold()
            if self._searches == 0:
                self._threshold = full
            self._searches += 1
        try:
            gc.set_threshold(young, middle, _NEVER)
            yield
        finally:
            with self._lock:
                self._searches -= 1
                if self._searches == 0:
                    gc.set_threshold(*gc.get_threshold()[:2], self._threshold)


full_collections = _FullCollections()
