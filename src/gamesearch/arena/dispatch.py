"""Handing games to an executor, and taking back their results."""

import pickle
from collections.abc import Callable, Iterator
from concurrent.futures import (
    Executor,
    Future,
    InvalidStateError,
    ProcessPoolExecutor,
    ThreadPoolExecutor,
)
from contextlib import suppress
from functools import partial
from itertools import islice
from queue import Empty, SimpleQueue
from typing import Any, TypeVar

from gamesearch.arena.cluster import Cluster, cluster_behind
from gamesearch.arena.fixtures import Fixture
from gamesearch.arena.worker import Batch, Kit, play_batch
from gamesearch.errors import MatchError, UsageError, shown

T = TypeVar("T")

_BATCH_SECONDS = 0.05  # quicker games travel together, or the journeys would cost more than they do
_LARGEST_BATCH = 500
_QUIET_SECONDS = 1.0


def check_copies(kit: Kit) -> None:
    for agent, name in enumerate(kit.names):
        try:
            kit.fresh(agent)
        except Exception as error:
            raise UsageError(
                f"The agent {name} cannot be copied ({error}), and each game needs a fresh copy. "
                "Have it open files, locks and connections when it first moves, or give it a "
                "__getstate__ that leaves them out."
            ) from error


def parcel_for(executor: Executor | None, kit: Kit) -> Kit | bytes:
    """Packed here and unpacked inside the task, so that either failure can be explained."""
    if executor is None or isinstance(executor, ThreadPoolExecutor):
        return kit
    if not callable(getattr(executor, "submit", None)) or isinstance(executor, type):
        raise UsageError(f"executor= must be a concurrent.futures.Executor, not {shown(executor)}.")
    pack: Callable[[Any], bytes] = pickle.dumps
    if not isinstance(executor, ProcessPoolExecutor):
        with suppress(ImportError):  # a cluster's workers cannot import the user's script
            import cloudpickle

            pack = cloudpickle.dumps
    agents = (f"The agent {name}" for name in kit.names)
    for subject, value in ("The game", kit.game), *zip(agents, kit.agents, strict=True):
        try:
            pack(value)
        except Exception as error:
            raise UsageError(
                f"{subject} cannot be sent to a worker, as it cannot be pickled ({error}). Define "
                "its classes and functions at the top level of a module, with no lambdas, and keep "
                "open files and locks out of it. Or play without an executor."
            ) from error
    return pack(kit)


def run(executor: Executor | None, task: Callable[[Kit | bytes], T], parcel: Kit | bytes) -> T:
    """Run one task where the games will be played."""
    if executor is None:
        return task(parcel)
    cluster, done = cluster_behind(executor), SimpleQueue[Future[T]]()
    _submitted(cluster or executor, task, parcel).add_done_callback(done.put)
    return _result(_next_from(done, cluster))


def play_here(kit: Kit, fixtures: Iterator[Fixture], take: Callable[[Batch], bool]) -> None:
    for fixture in fixtures:
        if not take(play_batch(kit, [fixture])):
            return


def play_on(
    executor: Executor,
    parcel: Kit | bytes,
    fixtures: Iterator[Fixture],
    take: Callable[[Batch], bool],
    ahead: int,
) -> None:
    """Keep `ahead` tasks in hand until `take` returns False. The executor is left running."""
    cluster = cluster_behind(executor)
    done: SimpleQueue[Future[Batch]] = SimpleQueue()
    pending: set[Future[Batch]] = set()
    games, seconds = 0, _BATCH_SECONDS  # the head start makes batches grow with the evidence
    try:
        while True:
            size = max(1, min(int(games * _BATCH_SECONDS / seconds), _LARGEST_BATCH))
            while len(pending) < ahead and (batch := tuple(islice(fixtures, size))):
                pending.add(future := _submitted(cluster or executor, play_batch, parcel, batch))
                future.add_done_callback(done.put)
            if not pending:
                return
            pending.remove(future := _next_from(done, cluster))
            finished = _result(future)
            games, seconds = games + len(finished.finished), seconds + finished.seconds
            if not take(finished):
                return
    finally:
        for future in pending:
            future.cancel()
            if future.done() and not future.cancelled() and future.exception() is None:
                take(future.result())


def _submitted(executor: Executor, task: Callable[..., T], *arguments: object) -> Future[T]:
    try:
        future = executor.submit(task, *arguments)
    except Exception as error:
        raise _worker_failed(error) from error
    if isinstance(executor, ProcessPoolExecutor):
        future.set_exception = partial(_fail_unless_cancelled, future)  # type: ignore[method-assign]
    return future


def _fail_unless_cancelled(future: Future[T], exception: BaseException | None) -> None:
    """Before Python 3.12, a pool that loses a worker trips over any cancelled future."""
    with suppress(InvalidStateError):
        Future.set_exception(future, exception)


def _next_from(done: SimpleQueue[Future[T]], cluster: Cluster | None) -> Future[T]:
    while True:
        with suppress(Empty):  # on Windows, a wait without a timeout does not hear Ctrl-C
            return done.get(timeout=_QUIET_SECONDS)
        if cluster is not None:
            cluster.warn_if_deserted()


def _result(future: Future[T]) -> T:
    if failure := "its task was cancelled" if future.cancelled() else future.exception():
        raise _worker_failed(failure)
    return future.result()


def _worker_failed(cause: object) -> MatchError:
    text = f"{type(cause).__name__}: {cause}" if isinstance(cause, BaseException) else cause
    return MatchError(
        f"The executor or one of its workers failed ({text}). If the games were being recorded, "
        "the same call or command resumes from the file."
    )
