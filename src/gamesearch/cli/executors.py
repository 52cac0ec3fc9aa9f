"""Where `--jobs` and `--scheduler` play."""

import multiprocessing
import os
import signal
import sys
import threading
import warnings
from collections.abc import Iterator
from concurrent.futures import Executor, ProcessPoolExecutor
from contextlib import contextmanager
from pathlib import Path

from gamesearch.arena.contests import AHEAD
from gamesearch.arena.identity import users_modules
from gamesearch.cli import loading
from gamesearch.errors import UsageError, missing_extra, positive_count

_CONNECT_SECONDS = 10
_MOST_JOBS_ON_WINDOWS = 61  # the processes that Python can wait for there


@contextmanager
def executor_for(jobs: int | None, scheduler: str | None) -> Iterator[tuple[Executor | None, int]]:
    """An executor, and how many tasks keep it busy."""
    if scheduler is not None and jobs is not None:
        raise UsageError("Give --jobs for this machine or --scheduler for a cluster, not both.")
    if scheduler is not None:
        with _cluster(scheduler) as found:
            yield found
    elif jobs is None or positive_count("--jobs", jobs) == 1:
        yield None, AHEAD
    else:
        if sys.platform == "win32" and jobs > _MOST_JOBS_ON_WINDOWS:
            jobs = _MOST_JOBS_ON_WINDOWS
            warnings.warn(f"Windows allows {jobs} jobs, so that many will play.", stacklevel=1)
        with _processes(jobs) as pool:
            yield pool, 4 * jobs


@contextmanager
def _processes(jobs: int) -> Iterator[Executor]:
    # Forking a process that has threads, as a progress bar does, can deadlock.
    context = multiprocessing.get_context("spawn")
    pool = ProcessPoolExecutor(jobs, context, _start_worker, (list(loading.files),))
    try:
        yield pool
    finally:
        # Games that are still running are not wanted, and could take minutes.
        for worker in multiprocessing.active_children():
            worker.terminate()
        pool.shutdown()


def _start_worker(files: list[Path]) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent answers Ctrl-C
    sys.stdout = sys.stderr
    threading.Thread(target=_end_with_parent, daemon=True).start()
    for path in files:
        loading.load_file(path)


def _end_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


@contextmanager
def _cluster(address: str) -> Iterator[tuple[Executor, int]]:
    try:
        import cloudpickle
        from distributed import Client
    except ImportError as error:
        raise UsageError(missing_extra("--scheduler", "cluster", error)) from None
    for module in users_modules(list(loading.files.values())):
        cloudpickle.register_pickle_by_value(module)  # the workers may lack it, or have an old one
    try:
        client = Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise UsageError(f"Cannot reach a Dask scheduler at {address}: {error}") from None
    with client:
        yield client.get_executor(), max(AHEAD, 4 * sum(client.nthreads().values()))
