"""Matches and tournaments."""

from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import Executor
from typing import Any

from gamesearch.arena.director import Director
from gamesearch.arena.identity import agent_name, library_version, numbered
from gamesearch.arena.outcome import Match
from gamesearch.arena.referee import MAX_STEPS, check_agent
from gamesearch.arena.sprt import Sprt
from gamesearch.arena.standings import Standings, standings_of
from gamesearch.arena.worker import Kit
from gamesearch.errors import UsageError, positive_count, shown, whole_number
from gamesearch.files import AnyPath
from gamesearch.protocols import A, Agent, Game, S
from gamesearch.rules import check_methods

AHEAD = 256


def match(
    game: Game[S, A],
    a: Agent[S, A],
    b: Agent[S, A],
    *,
    games: int = 100,
    seed: int = 0,
    executor: Executor | None = None,
    opening: int | None = None,
    sprt: Sprt | None = None,
    record: AnyPath | None = None,
    names: Sequence[str] | None = None,
    title: str | None = None,
    progress: Callable[[int, int], object] | None = None,
    max_steps: int = MAX_STEPS,
    ahead: int = AHEAD,
    verify: bool = True,
) -> Match:
    """Find out whether `a` is stronger than `b`.

    Games come in pairs that share a start and dice, with the seats swapped. With more seats, a
    pair grows to a block, in which each agent takes each seat against copies of the other. Every
    game has fresh copies of the agents. It warns if over a third of the pairs repeat earlier games.

    Args:
        game: The rules.
        a: The agent whose results are reported.
        b: Its opponent.
        games: How many to play, rounded up to whole pairs. With `sprt`, the most.
        seed: Decides every start, roll and random choice.
        executor: Where to play. The result is the same on any, and it is left running.
        opening: How many random decisions begin each pair. By default none if the game has a
            `random_start`, and otherwise a few.
        sprt: A sequential test that may stop the match early.
        record: A file to add each game to as it ends. If it holds part of this match, the match
            resumes.
        names: What to call `a` and `b`.
        title: What to call the game in `record`; see `Recorder`.
        progress: Called with the games played so far, and the most that will be.
        max_steps: The most actions and outcomes before a game counts as endless.
        ahead: The most tasks to keep with `executor`. Raise it for more workers than that.
        verify: Before resuming, check that the game and the agents still play as in `record`.

    Raises:
        MatchError: An agent raised or played an illegal move, or a worker failed.
        UsageError: An agent cannot be copied or sent to a worker, or `record` holds another match.
    """
    if sprt is not None and not isinstance(sprt, Sprt):
        raise UsageError(f"sprt= must be an Sprt, such as Sprt(0, 20), not {shown(sprt)}.")
    kit = _kit(game, [a, b], names, seed, opening, max_steps, record)
    director = Director(kit, positive_count("games", games), sprt, title, verify)
    return director.run(executor, positive_count("ahead", ahead), record, progress)[0]


def tournament(
    game: Game[S, A],
    agents: Mapping[str, Agent[S, A]] | Sequence[Agent[S, A]],
    *,
    games: int = 100,
    seed: int = 0,
    executor: Executor | None = None,
    opening: int | None = None,
    record: AnyPath | None = None,
    title: str | None = None,
    progress: Callable[[int, int], object] | None = None,
    max_steps: int = MAX_STEPS,
    ahead: int = AHEAD,
    verify: bool = True,
) -> Standings:
    """A round robin: a `match` of `games` between every two agents, and ratings from them all.

    `agents` is a list, or a dict from names to agents. The other arguments are `match`'s.
    """
    if not isinstance(agents, Mapping | Sequence) or len(agents) < 2:
        raise UsageError(f"Pass a list or a dict of two or more agents, not {shown(agents)}.")
    if isinstance(agents, Mapping):
        kit = _kit(game, list(agents.values()), list(agents), seed, opening, max_steps, record)
    else:
        kit = _kit(game, agents, None, seed, opening, max_steps, record)
    director = Director(kit, positive_count("games", games), None, title, verify)
    return standings_of(director.run(executor, positive_count("ahead", ahead), record, progress))


def _kit(
    game: Game[Any, Any],
    agents: Sequence[Agent[Any, Any]],
    names: Sequence[str] | None,
    seed: int,
    opening: int | None,
    max_steps: int,
    record: AnyPath | None,
) -> Kit:
    check_methods(game)
    for place, agent in enumerate(agents, 1):
        check_agent(f"number {place}", agent)
    names = list(map(agent_name, agents)) if names is None else names
    if isinstance(names, str) or len(names) != len(agents):
        raise UsageError(f"Pass a list of {len(agents)} names, not {shown(names)}.")
    return Kit(
        game=game,
        agents=list(agents),
        names=numbered(list(map(str, names))),
        seed=whole_number("seed", seed),
        opening=None if opening is None else whole_number("opening", opening, 0),
        max_steps=positive_count("max_steps", max_steps),
        library=None if record is None else library_version(),
    )
