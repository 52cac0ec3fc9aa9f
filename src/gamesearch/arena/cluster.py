"""Playing on a Dask cluster.

Dask's own executor logs a traceback for each task that is cancelled as its result is being fetched,
which is what happens when a match stops early. So the tasks go straight to its client.
"""

import warnings
from collections.abc import Callable
from concurrent.futures import Executor, Future
from contextlib import suppress
from typing import Any, TypeVar

T = TypeVar("T")


class Cluster(Executor):
    def __init__(self, client: Any, options: dict[str, Any]) -> None:
        # Dask takes "pure" tasks with equal arguments for one, even if the first was cancelled.
        self._client, self._options = client, options | {"pure": False}
        self._deserted = False

    def submit(self, function: Callable[..., T], /, *arguments: Any, **_: Any) -> Future[T]:
        task, future = self._client.submit(function, *arguments, **self._options), Future[T]()
        future.add_done_callback(lambda done: done.cancelled() and task.cancel())
        task.add_done_callback(lambda _: self._client.loop.add_callback(_deliver, task, future))
        return future

    def warn_if_deserted(self) -> None:
        was = self._deserted
        with suppress(Exception):  # if the scheduler has gone, the tasks will say so
            self._deserted = not self._client.nthreads()
        if self._deserted and not was:
            warnings.warn(
                "The Dask cluster has no workers, so the games are waiting for one to join it.",
                stacklevel=1,
            )


def cluster_behind(executor: Executor) -> Cluster | None:
    """For a Dask client, or its executor, which has no public way back to it."""
    if not type(executor).__module__.startswith("distributed."):
        return None
    return Cluster(getattr(executor, "_client", executor), getattr(executor, "_kwargs", {}))


async def _deliver(task: Any, future: Future[Any]) -> None:
    if future.set_running_or_notify_cancel():  # from here on, it cannot be cancelled
        try:
            future.set_result(await task)
        except BaseException as error:
            future.set_exception(error)
