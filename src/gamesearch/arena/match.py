"""Matches and tournaments: many games between agents, to find out which is the stronger.

`match` and `tournament` check their arguments and call `_play_matches`. That resumes from the file
if there is one, has the workers play the games that are missing, and adds up the results.
"""

import warnings
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import Executor
from contextlib import nullcontext, suppress
from functools import partial
from typing import Any

from gamesearch.arena.agents import agent_name, cannot_cheat, check_name_count, numbered
from gamesearch.arena.file_format import Contest, GameFile, appending
from gamesearch.arena.fingerprints import library_version
from gamesearch.arena.records import header_of
from gamesearch.arena.referee import MAX_STEPS, check_agent, games_per_block
from gamesearch.arena.results import Match, Pairing, Scoreboard, Standings, Tally, standings_of
from gamesearch.arena.resuming import resume
from gamesearch.arena.statistics import Sprt
from gamesearch.arena.workers import Batch, Failure, Setup, Workers
from gamesearch.errors import MatchError, UsageError, positive_count, shown, whole_number
from gamesearch.files import AnyPath
from gamesearch.protocols import A, Agent, Game, S
from gamesearch.rules import Rules, check_methods

AHEAD = 256  # how many tasks an executor is given at a time, unless the user says otherwise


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
    pair grows to a *block*, in which each agent takes each seat against copies of the other. Every
    game has fresh copies of the agents. It warns if over a third of the pairs repeat earlier games.

    Args:
        game: The rules.
        a: The agent whose results are reported.
        b: Its opponent.
        games: How many to play, rounded up to whole pairs. With `sprt`, it is an upper limit.
        seed: Decides every start, roll and random choice.
        executor: Where to play. The result is the same on any, and it is left running.
        opening: How many random decisions begin each pair. By default none if the game has a
            `random_start` or an agent is `ISMCTS` or a `Strategy`, and otherwise a few.
        sprt: A sequential test that may stop the match early.
        record: A file to add each game to as it ends. If it holds part of this match, the match
            resumes.
        names: What to call `a` and `b`.
        title: What to call the game in `record`; see `Recorder`.
        progress: Called with the games played so far, and the most that will be.
        max_steps: The most actions and outcomes before a game counts as endless.
        ahead: The most tasks to give `executor` at a time. Raise it if you have more workers.
        verify: Before resuming, check that the game and the agents still play as in `record`.

    Raises:
        MatchError: An agent raised or played an illegal move, or a worker failed.
        UsageError: An agent cannot be copied or sent to a worker, or `record` holds another match.
    """
    if sprt is not None and not isinstance(sprt, Sprt):
        raise UsageError(f"sprt= must be an Sprt, such as Sprt(0, 20), not {shown(sprt)}.")
    setup = _setup(game, [a, b], names, games, seed, opening, sprt, max_steps, record)
    return _play_matches(setup, title, executor, ahead, record, progress, verify)[0]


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
    """Play a round robin, which is a `match` between every two agents, and rate them all.

    `agents` is a list, or a dict from names to agents. The other arguments are as in `match`.
    """
    if not isinstance(agents, Mapping | Sequence) or len(agents) < 2:
        raise UsageError(f"Pass a list or a dict of two or more agents, not {shown(agents)}.")
    names = list(agents) if isinstance(agents, Mapping) else None
    entrants = list(agents.values() if isinstance(agents, Mapping) else agents)
    setup = _setup(game, entrants, names, games, seed, opening, None, max_steps, record)
    return standings_of(_play_matches(setup, title, executor, ahead, record, progress, verify))


def _play_matches(
    setup: Setup,
    title: str | None,
    executor: Executor | None,
    ahead: int,
    record: AnyPath | None,
    progress: Callable[[int, int], object] | None,
    verify: bool,
) -> list[Match]:
    header = header_of(Rules(setup.game), title, setup.contest)
    ahead, workers = positive_count("ahead", ahead), Workers(executor, setup)
    names, (bottom, top) = setup.contest.agents, header.utility_range
    tallies: dict[Pairing, Tally] = {}
    board = Scoreboard(setup.contest, header.players, lambda who, _, games: tallies[who].add(games))
    for a, b in board.pairings:
        tallies[a, b] = Tally((names[a], names[b]), top - bottom)
    failure: Failure | None = None

    def on_batch(file: GameFile | None, batch: Batch) -> bool:
        """Save and count some finished games, and say whether to play on."""
        nonlocal failure
        if file is not None and batch.lines:
            file.append(batch.lines)
        for place, summary in batch.summaries.items():
            board.add(place, summary)
        if progress is not None:
            progress(board.received, board.total)
        failure = failure or batch.failure
        return failure is None and board.verdict is None

    with nullcontext() if record is None else appending(record) as file:
        if file is not None:
            resume(file, header, board, workers, verify=verify)
        on_batch(file, Batch())  # reports the progress so far
        workers.play(board.unplayed(), ahead, partial(on_batch, file))
    if failure is not None and board.verdict is None:
        raise _match_error(failure, setup, header.game) from failure.error

    matches = [tally.match(board) for tally in tallies.values()]
    for result, (pairing, tally) in zip(matches, tallies.items(), strict=True):
        # Agents that mix their moves are fairly sampled, even where a game has few ways to go.
        mixes = any(cannot_cheat(setup.agents[each]) for each in pairing)
        if 3 * tally.repeated_blocks > tally.blocks and not mixes:
            warnings.warn(
                f"Only {result.distinct:,} of the {result.games:,} games between "
                f"{' and '.join(result.names)} were distinct. The rest repeat them, so the result "
                "says little about other positions. Lengthen the opening, or give the game a "
                "random_start.",
                stacklevel=3,
            )
    return matches


def _setup(
    game: Game[Any, Any],
    agents: Sequence[Agent[Any, Any]],
    names: Sequence[str] | None,
    games: int,
    seed: int,
    opening: int | None,
    sprt: Sprt | None,
    max_steps: int,
    record: AnyPath | None,
) -> Setup:
    check_methods(game)
    for place, agent in enumerate(agents, 1):
        check_agent(f"number {place}", agent)
    names = list(map(agent_name, agents)) if names is None else names
    check_name_count(names, len(agents))
    if opening is None and any(map(cannot_cheat, agents)):
        opening = 0  # a strategy is safe only from the true start
    block_size = games_per_block(Rules(game).players)
    contest = Contest(
        agents=numbered(list(map(str, names))),
        agent_marks=[""] * len(agents),  # the digests are taken later, and only for a file
        game_mark="",
        blocks=-(-positive_count("games", games) // block_size),  # rounds up
        seed=whole_number("seed", seed),
        opening=None if opening is None else whole_number("opening", opening, 0),
        sprt=sprt,
        library=None if record is None else library_version(),
    )
    return Setup(game, list(agents), contest, positive_count("max_steps", max_steps))


def _match_error(failure: Failure, setup: Setup, title: str) -> MatchError:
    """Say which game failed, and how to play just that one again."""
    rules, place = Rules(setup.game), failure.game
    if place is None:
        return MatchError(
            f"A worker could not load the game or an agent ({failure.cause}). Define their "
            "classes and functions in a module that every worker can import."
        )
    seats = tuple(setup.contest.agents[index] for index in place.seats(rules.players))
    number = place.block * games_per_block(rules.players) + place.game + 1
    seed, start = place.seed(setup.contest.seed), None
    with suppress(Exception):  # making the opening may be just what failed
        start = setup.opening_of(rules, place).state
    error = MatchError(
        f"Game {number} of {title} failed, in the match with seed {setup.contest.seed}. "
        f"{failure.cause}\nTo repeat it, seat {' and '.join(seats)} in that order, and call "
        f"play(game, agents, seed={seed}, start={shown(start, 2000)})."
    )
    error.seed, error.start, error.seats = seed, start, seats
    if failure.error is None and failure.trace:
        error.add_note(f"On the worker:\n{failure.trace}")
    return error
