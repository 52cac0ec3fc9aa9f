"""Keeping the garbage collector from overrunning a deadline.

A full collection walks a whole table of states, which can take a tenth of a second. Young objects
are still collected.
"""

import gc
from threading import Lock

_NEVER = 2**31 - 1


class _FullCollections:
    def __init__(self) -> None:
        self._lock = Lock()
        self._holders: set[object] = set()
        self._threshold = 10

    def postpone(self, holder: object) -> None:
        with self._lock:
            self._holders.add(holder)
            young, middle, full = gc.get_threshold()
            if full != _NEVER or len(self._holders) == 1:
                self._threshold = full
            gc.set_threshold(young, middle, _NEVER)

    def allow(self, holder: object) -> None:
        """The last holder restores the setting. It can be called again, wherever it was cut off."""
        with self._lock:
            young, middle, full = gc.get_threshold()
            if self._holders == {holder} and full == _NEVER:
                gc.set_threshold(young, middle, self._threshold)
            self._holders.discard(holder)


full_collections = _FullCollections()
