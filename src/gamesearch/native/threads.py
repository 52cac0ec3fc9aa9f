"""Running compiled kernels on several threads. Compiled code lets go of Python's GIL."""

from collections.abc import Callable
from threading import Event, Lock, Thread


class NodePool:
    """The nodes that a search may still spend. Threads take them in stretches."""

    def __init__(self, nodes: int, threads: int) -> None:
        self._left, self._threads, self._lock = nodes, threads, Lock()

    def take(self, most: int) -> int:
        """Up to `most` nodes, but a fair share of the last few. It is 0 only if none are left."""
        with self._lock:
            nodes = min(most, -(-self._left // self._threads))
            self._left -= nodes
        return nodes

    def give_back(self, nodes: int) -> None:
        with self._lock:
            self._left += nodes


def run_together(job: Callable[[int], None], threads: int, over: Event) -> None:
    """Call `job(0)` on this thread, and `job(1)` and so on each on a thread of its own.

    A job must return soon after `over` is set, which happens if any of them raises. Whatever
    happens, all have ended when this returns, and the first error is raised here.
    """
    errors: list[BaseException] = []

    def helping(index: int) -> None:
        try:
            job(index)
        except BaseException as error:
            errors.append(error)
            over.set()

    helpers = [Thread(target=helping, args=(index,), daemon=True) for index in range(1, threads)]
    try:
        for helper in helpers:
            helper.start()
        job(0)
        _join(helpers)
    except BaseException:  # Ctrl-C too: no helper may be left writing to the engine's memory
        over.set()
        _join(helpers)
        raise
    if errors:
        raise errors[0]


def _join(helpers: list[Thread]) -> None:
    for helper in helpers:
        if helper.is_alive():
            helper.join()
