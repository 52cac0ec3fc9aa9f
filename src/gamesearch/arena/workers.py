"""Playing the games of a match, in this process or on the workers of an executor.

`Workers` runs beside the match. It sends out games in batches, and collects what comes back.
`play_batch`, further down, is the task that a worker runs. `Setup` is all that it needs for that.
"""

import copy
import pickle
import traceback
import warnings
from collections.abc import Callable, Iterator, Sequence
from concurrent import futures
from concurrent.futures import Executor, Future
from contextlib import suppress
from functools import partial
from itertools import islice
from queue import Empty, SimpleQueue
from time import perf_counter
from typing import Any, TypeVar

from attrs import define, field, frozen

from gamesearch.arena.file_format import Contest, SavedGame
from gamesearch.arena.records import saved_game
from gamesearch.arena.referee import Opening, ScheduledGame, Step, play, random_opening
from gamesearch.arena.results import Summary, summary_of
from gamesearch.errors import GameSearchError, MatchError, UsageError, shown
from gamesearch.protocols import Agent, Game
from gamesearch.rules import Rules

T = TypeVar("T")

_BATCH_SECONDS = 0.05  # quicker games travel together, or sending them would cost more than playing
_LARGEST_BATCH = 500


@frozen
class Setup:
    """The game, the agents and the settings of a match or a tournament."""

    game: Game[Any, Any]
    agents: Sequence[Agent[Any, Any]]
    contest: Contest
    max_steps: int

    @property
    def is_recorded(self) -> bool:
        return self.contest.library is not None  # the version is worked out only for a file

    def fresh_agent(self, index: int, copies: dict[int, Any] | None = None) -> Agent[Any, Any]:
        """Copy an agent, but not the game. `copies` is filled with the objects that were made."""
        copies = {} if copies is None else copies
        copies[id(self.game)] = self.game
        return copy.deepcopy(self.agents[index], copies)

    def opening_of(self, rules: Rules[Any, Any], place: ScheduledGame) -> Opening[Any, Any]:
        return random_opening(rules, place.block_seed(self.contest.seed), self.contest.opening)


class Workers:
    """Runs tasks on `executor`, which it leaves running, or in this process if that is None."""

    def __init__(self, executor: Executor | None, setup: Setup) -> None:
        _check_copies(setup)
        self.setup, self._executor, self._packed = setup, executor, _packed_for(executor, setup)
        is_dask = type(executor).__module__.startswith("distributed.")
        self._dask = _Dask(executor) if is_dask else None

    def run(self, task: Callable[[Setup | bytes], T]) -> T:
        """Run one task where the games will be played, and wait for its result."""
        if self._executor is None:
            return task(self._packed)
        done = SimpleQueue[Future[T]]()
        self._submit(self._executor, task).add_done_callback(done.put)
        return _result(self._wait(done))

    def play(
        self, games: Iterator[ScheduledGame], ahead: int, on_batch: Callable[["Batch"], bool]
    ) -> None:
        """Play `games` until `on_batch` returns False, with up to `ahead` tasks sent at a time."""
        if self._executor is None:
            for game in games:
                if not on_batch(play_batch(self._packed, [game])):
                    break
            return
        done = SimpleQueue[Future[Batch]]()
        pending: set[Future[Batch]] = set()
        played, seconds = 0, _BATCH_SECONDS  # not 0, so that batches start small and grow
        try:
            while True:
                size = max(1, min(int(played * _BATCH_SECONDS / seconds), _LARGEST_BATCH))
                while len(pending) < ahead and (some := tuple(islice(games, size))):
                    pending.add(future := self._submit(self._executor, play_batch, some))
                    future.add_done_callback(done.put)
                if not pending:
                    return
                pending.remove(future := self._wait(done))
                batch = _result(future)
                played, seconds = played + len(batch.summaries), seconds + batch.seconds
                if not on_batch(batch):
                    return
        finally:  # however the match ends, keep the games that have already finished
            for future in pending:
                future.cancel()
                if future.done() and not future.cancelled() and future.exception() is None:
                    on_batch(future.result())

    def _submit(self, executor: Executor, task: Callable[..., T], *arguments: object) -> Future[T]:
        try:
            future = (self._dask or executor).submit(task, self._packed, *arguments)
        except Exception as error:
            raise _worker_failed(error) from error
        if isinstance(executor, futures.ProcessPoolExecutor):
            future.set_exception = partial(_fail_unless_cancelled, future)  # type: ignore[method-assign]
        return future

    def _wait(self, done: SimpleQueue[Future[T]]) -> Future[T]:
        while True:
            with suppress(Empty):  # on Windows, a wait without a timeout does not hear Ctrl-C
                return done.get(timeout=1)
            if self._dask is not None:
                self._dask.warn_if_no_workers()


def _check_copies(setup: Setup) -> None:
    for index, name in enumerate(setup.contest.agents):
        try:
            setup.fresh_agent(index)
        except Exception as error:
            raise UsageError(
                f"The agent {name} cannot be copied ({error}), and each game needs a fresh copy. "
                "Have it open files, locks and connections when it first moves, or give it a "
                "__getstate__ that leaves them out."
            ) from error


def _packed_for(executor: Executor | None, setup: Setup) -> Setup | bytes:
    """Pickle the setup here, and not inside the executor, so that a failure can be explained."""
    if executor is None or isinstance(executor, futures.ThreadPoolExecutor):
        return setup
    if not callable(getattr(executor, "submit", None)) or isinstance(executor, type):
        raise UsageError(f"executor= must be a concurrent.futures.Executor, not {shown(executor)}.")
    pack: Callable[[Any], bytes] = pickle.dumps
    if not isinstance(executor, futures.ProcessPoolExecutor):
        with suppress(ImportError):  # a cluster's workers cannot import the user's script
            import cloudpickle

            pack = cloudpickle.dumps
    agents = (f"The agent {name}" for name in setup.contest.agents)
    for subject, value in ("The game", setup.game), *zip(agents, setup.agents, strict=True):
        try:
            pack(value)
        except Exception as error:
            raise UsageError(
                f"{subject} cannot be sent to a worker, as it cannot be pickled ({error}). Define "
                "its classes and functions at the top level of a module, with no lambdas, and keep "
                "open files and locks out of it. Or play without an executor."
            ) from error
    return pack(setup)


def _fail_unless_cancelled(future: Future[T], exception: BaseException | None) -> None:
    """Before Python 3.12, a pool that loses a worker trips over any cancelled future."""
    with suppress(futures.InvalidStateError):
        Future.set_exception(future, exception)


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


class _Dask:
    """Sends tasks straight to the client behind a Dask executor.

    Dask's own executor logs a traceback for each task that is cancelled while its result is being
    fetched, and that happens whenever a match stops early.
    """

    def __init__(self, executor: Any) -> None:
        self._client = getattr(executor, "_client", executor)  # there is no public way to it
        # Dask takes "pure" tasks with equal arguments for one, even if the first was cancelled.
        self._options = getattr(executor, "_kwargs", {}) | {"pure": False}
        self._has_workers = True

    def submit(self, function: Callable[..., T], *arguments: object) -> Future[T]:
        task, future = self._client.submit(function, *arguments, **self._options), Future[T]()

        async def deliver() -> None:
            if future.set_running_or_notify_cancel():  # from here on, it cannot be cancelled
                try:
                    future.set_result(await task)
                except BaseException as error:
                    future.set_exception(error)

        future.add_done_callback(lambda done: done.cancelled() and task.cancel())
        task.add_done_callback(lambda _: self._client.loop.add_callback(deliver))
        return future

    def warn_if_no_workers(self) -> None:
        had_workers = self._has_workers
        with suppress(Exception):  # if the scheduler has gone, the tasks will say so
            self._has_workers = bool(self._client.nthreads())
        if had_workers and not self._has_workers:
            message = (
                "The Dask cluster has no workers, so the games are waiting for one to join it."
            )
            warnings.warn(message, stacklevel=1)


class Failure:
    """An exception from a game, with its text. Only the text returns from another process."""

    def __init__(self, game: ScheduledGame | None, error: BaseException) -> None:
        self.game = game  # None if the setup did not load
        self.error: BaseException | None = error
        notes = getattr(error, "__notes__", ())
        self.cause = "\n".join([f"{type(error).__name__}: {error}", *notes])
        explained = isinstance(error, GameSearchError)  # its message is all that there is to know
        self.trace = "" if explained else "".join(traceback.format_exception(error))

    def __getstate__(self) -> dict[str, object]:
        return vars(self) | {"error": None}  # the user's exception may not survive pickling


@define
class Batch:
    """What a worker sends back: the games that it finished, and the failure that stopped it."""

    summaries: dict[ScheduledGame, Summary] = field(factory=dict)
    lines: list[str] = field(factory=list)  # for the file, if the games are recorded
    seconds: float = 0.0
    failure: Failure | None = None


def play_batch(packed: Setup | bytes, games: Sequence[ScheduledGame]) -> Batch:
    try:
        setup = unpacked(packed)
    except Exception as error:
        return Batch(failure=Failure(None, error))
    batch, rules, began = Batch(), Rules(setup.game), perf_counter()
    for game in games:
        try:
            saved = _play_one(setup, rules, game)
            if setup.is_recorded:
                batch.lines.append(saved.text())
            batch.summaries[game] = summary_of(saved)
        except (Exception, SystemExit) as error:
            batch.failure = Failure(game, error)
            break
    batch.seconds = perf_counter() - began
    return batch


def unpacked(packed: Setup | bytes) -> Setup:
    return packed if isinstance(packed, Setup) else pickle.loads(packed)


def _play_one(setup: Setup, rules: Rules[Any, Any], place: ScheduledGame) -> SavedGame:
    seats, seed = place.seats(rules.players), place.seed(setup.contest.seed)
    opening = setup.opening_of(rules, place)
    agents = [setup.fresh_agent(index) for index in seats]
    steps: list[Step[Any, Any]] = []
    start, limit = opening.state, setup.max_steps
    play(setup.game, agents, seed=seed, start=start, on_step=steps.append, max_steps=limit)
    names = [setup.contest.agents[index] for index in seats]
    return saved_game(rules, opening, steps, names, seed, place, setup.contest.library)
