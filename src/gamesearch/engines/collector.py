"""Keeping the garbage collector from overrunning a deadline.

A full collection walks a whole table of states, which can take a tenth of a second. Young objects
are still collected.
"""

import gc

_NEVER = 2**31 - 7  # not a round number, so that it is never the user's own setting


class _FullCollections:
    """It takes no lock, which Ctrl-C could leave held. A race can only allow them too early."""

    def __init__(self) -> None:
        self._holders: set[object] = set()
        self._threshold = gc.get_threshold()[2]

    def postpone(self, holder: object) -> None:
        self._holders.add(holder)
        young, middle, full = gc.get_threshold()
        if full != _NEVER:
            self._threshold = full
        gc.set_threshold(young, middle, _NEVER)

    def allow(self, holder: object) -> None:
        """The last holder restores the setting. It can be called again, wherever it was cut off."""
        self._holders.discard(holder)
        young, middle, full = gc.get_threshold()
        if full == _NEVER and not self._holders:
            gc.set_threshold(young, middle, self._threshold)


full_collections = _FullCollections()
