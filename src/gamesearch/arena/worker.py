"""Playing a few of a contest's games, in this process or in any other."""

import copy
import pickle
import traceback
from collections.abc import Sequence
from time import perf_counter
from typing import Any, NamedTuple

from attrs import frozen

from gamesearch.arena.fixtures import Fixture
from gamesearch.arena.record import Step
from gamesearch.arena.recorder import played_of
from gamesearch.arena.referee import play
from gamesearch.arena.starts import Start, start_of
from gamesearch.arena.tally import Summary, summary_of
from gamesearch.errors import GameSearchError
from gamesearch.protocols import Agent, Game
from gamesearch.rules import Rules


@frozen
class Kit:
    """All that a worker needs."""

    game: Game[Any, Any]
    agents: Sequence[Agent[Any, Any]]
    names: Sequence[str]
    seed: int
    opening: int | None
    max_steps: int
    library: str | None  # the version to record the games under, if they are recorded

    def fresh(self, agent: int, copies: dict[int, Any] | None = None) -> Agent[Any, Any]:
        """A copy that shares the game. `copies` is filled with the objects that it holds."""
        copies = {} if copies is None else copies
        copies[id(self.game)] = self.game
        return copy.deepcopy(self.agents[agent], copies)

    def start(self, rules: Rules[Any, Any], fixture: Fixture) -> Start[Any, Any]:
        return start_of(rules, fixture.block_seed(self.seed), self.opening)


class Finished(NamedTuple):
    fixture: Fixture
    summary: Summary
    line: str  # empty unless the games are recorded


class Failure:
    """An exception as text, since the exception itself may not survive the way back."""

    def __init__(self, fixture: Fixture | None, error: BaseException) -> None:
        self.fixture = fixture  # None if the kit did not load
        self.error: BaseException | None = error
        self.cause = "\n".join(
            [f"{type(error).__name__}: {error}", *getattr(error, "__notes__", ())]
        )
        named = isinstance(error, GameSearchError)  # its message is all that there is to know
        self.trace = "" if named else "".join(traceback.format_exception(error))

    def __getstate__(self) -> dict[str, object]:
        return vars(self) | {"error": None}


@frozen
class Batch:
    finished: list[Finished]
    seconds: float
    failure: Failure | None = None


def unpacked(parcel: Kit | bytes) -> Kit:
    kit: Kit = pickle.loads(parcel) if isinstance(parcel, bytes) else parcel
    return kit


def play_batch(parcel: Kit | bytes, fixtures: Sequence[Fixture]) -> Batch:
    try:
        kit = unpacked(parcel)
    except Exception as error:
        return Batch([], 0.0, Failure(None, error))
    rules, began = Rules(kit.game), perf_counter()
    finished: list[Finished] = []
    for fixture in fixtures:
        try:
            finished.append(_play_one(kit, rules, fixture))
        except (Exception, SystemExit) as error:
            return Batch(finished, perf_counter() - began, Failure(fixture, error))
    return Batch(finished, perf_counter() - began)


def _play_one(kit: Kit, rules: Rules[Any, Any], fixture: Fixture) -> Finished:
    seats, seed = fixture.seats(rules.players), fixture.seed(kit.seed)
    start = kit.start(rules, fixture)
    steps: list[Step[Any, Any]] = []
    agents = list(map(kit.fresh, seats))
    play(
        kit.game,
        agents,
        seed=seed,
        start=start.state,
        on_step=steps.append,
        max_steps=kit.max_steps,
    )
    names = [kit.names[agent] for agent in seats]
    played = played_of(rules, start, steps, names, seed, fixture, kit.library)
    return Finished(fixture, summary_of(played), played.text() if kit.library else "")
