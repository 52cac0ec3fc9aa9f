"""Resuming a match from its file, provided that its games are those that would be played now.

Old games must not count for an agent that has since changed. `resume` compares the settings, and
`_Verifier` then plays recorded games again, expecting the same moves. An agent with a clock, or
with randomness of its own, cannot repeat its moves, and is judged by its fingerprint alone.
Another version of gamesearch may search differently, so its games need only obey the rules.
"""

import math
import re
import warnings
from collections.abc import Collection, Iterator
from time import perf_counter
from typing import Any, NoReturn

from attrs import evolve

from gamesearch.arena.agents import Searcher
from gamesearch.arena.file_format import GameFile, Header, SavedGame, decode_action, encode_action
from gamesearch.arena.fingerprints import fingerprinted
from gamesearch.arena.records import replay
from gamesearch.arena.referee import dice_for, final_utilities, games_per_block, roll, stream_for
from gamesearch.arena.results import Scoreboard, summary_of
from gamesearch.arena.workers import Setup, Workers
from gamesearch.budget import Budget
from gamesearch.errors import FormatError, UsageError, shown
from gamesearch.protocols import CHANCE
from gamesearch.rules import Rules
from gamesearch.values import clamp

# If nothing looks changed, this share of the recorded play is tried again, within these times.
_SHARE, _LEAST_SECONDS, _MOST_SECONDS = 0.1, 2.0, 60.0
_STEP_SECONDS = 1e-4  # a guess at the referee's own time
_MOST_REPEATS = 200  # of one game, to see whether an agent agrees with itself

_Choices = dict[tuple[int, int], object]  # what was chosen, by the index of the step and the agent


def resume(
    file: GameFile, header: Header, board: Scoreboard, workers: Workers, *, verify: bool
) -> None:
    """Put the file's games on the scoreboard. Nothing is written unless the whole file fits."""
    header, seconds = evolve(header, contest=fingerprinted(workers)), 0.0
    for found, saved in file:
        if saved is None:
            _check_settings(file, found, header)
        else:
            board.add(saved.scheduled, summary_of(saved))
            seconds += sum(filter(None, saved.seconds)) + _STEP_SECONDS * len(saved.actions)
    file.check_appendable()
    if verify and file.header is not None:
        for doubt in _Verifier(file, file.header, header, workers.setup).run(seconds):
            warnings.warn(f"Resuming from {file.name}: {doubt}.", stacklevel=4)
    file.append([header.text()] if file.header is None else [])


def _check_settings(file: GameFile, old: Header, new: Header) -> None:
    if old.contest is None or new.contest is None:
        _refuse(file, "it holds single games, not a match")
    before, now, size = old.contest, new.contest, games_per_block(new.players)
    for name, found, wanted in (
        ("players", old.players, new.players),
        ("utility_range", old.utility_range, new.utility_range),
        ("agents", before.agents, now.agents),
        ("games", before.blocks * size, now.blocks * size),
        ("seed", before.seed, now.seed),
        ("opening", before.opening, now.opening),
        ("sprt", before.sprt, now.sprt),
    ):
        if found != wanted:
            _refuse(file, f"it has {name}={shown(found)}, not {shown(wanted)}")


def _refuse(file: GameFile, cause: str, hint: str = "") -> NoReturn:
    raise UsageError(
        f"Cannot resume from {file.name}: {cause}. It is left as it was. Use the same settings, or "
        f"record to another file (with another seed, to add evidence).{hint}"
    )


class _Verifier:
    """Refuses the file if the game or an agent has changed, and warns of what it cannot check."""

    def __init__(self, file: GameFile, old: Header, new: Header, setup: Setup) -> None:
        assert old.contest is not None and new.contest is not None  # noqa: PT018
        self._file, self._setup, self._rules = file, setup, Rules(setup.game)
        self._titles, self._names = (old.game, new.game), new.contest.agents
        self._written_by, self._version = old.contest.library, new.contest.library
        self._same_version = self._written_by == self._version and bool(old.contest.marks)
        # Another version's fingerprints cannot be compared, so ours stand in for them.
        before = old.contest.marks if self._same_version else new.contest.marks
        self._game, *self._agents = zip(before, new.contest.marks, strict=True)  # (before, now)
        self._repeatable = set(range(len(setup.agents)))  # agents that should repeat their moves

    def run(self, seconds: float) -> Iterator[str]:
        """Yield warnings for the user. `seconds` is about how long the recorded games took."""
        versions = set() if self._same_version else {self._written_by}
        if not (self._same_version or _may_be_one_game(*self._titles)):
            self._refuse_game()
        if self._game_repeats():
            self._check_agent_trials()
            asked, stride = sorted(self._repeatable), self._stride(seconds)
            if asked and seconds / stride > _MOST_SECONDS:
                yield (
                    "something has changed, so its games are first played again, to see whether "
                    f"that matters. They took {seconds:,.0f} seconds"
                )
            versions |= self._check_games(stride)
            for name in (self._names[agent] for agent in asked if agent not in self._repeatable):
                yield (
                    f"{shown(name)} does not repeat its recorded moves. That may be its own "
                    "randomness, as no change is seen in its files or settings"
                )
        else:
            for agent in range(len(self._agents)):
                self._check_built_alike(agent)
            yield (
                "the game does not repeat itself from one run to the next (is it random, or are "
                "its actions in the order of a set?), so its games were not checked"
            )
        if versions:
            others = " and ".join(sorted(version or "an earlier one" for version in versions))
            yield (
                f"it was written by another version of gamesearch ({others}; this is "
                f"{self._version}), so the agents may have played differently then"
            )

    def _game_repeats(self) -> bool:
        """Whether the game passes its trial. If it cannot, it must at least be built as before."""
        before, now = self._game
        if now.answers is not None and (before.answers, before.order) == (now.answers, now.order):
            return True
        if before.answers_differ(now) or not before.built_alike(now):
            self._refuse_game()
        return False

    def _check_agent_trials(self) -> None:
        for agent, (before, now) in enumerate(self._agents):
            # The trial makes these two kinds repeatable. Any other agent may hide a clock.
            steady = now.draws or isinstance(self._setup.agents[agent], Searcher)
            if steady and before.answers_differ(now):
                self._refuse_change(agent, " (it answers some trial positions differently)")
            if self._time_limit(agent) < math.inf:
                self._check_built_alike(agent)

    def _time_limit(self, agent: int) -> float:
        budget = getattr(self._setup.agents[agent], "budget", None)
        return (isinstance(budget, Budget) and budget.seconds) or math.inf

    def _near_time_limit(self, saved: SavedGame) -> set[int]:
        """The agents whose moves in this game may have been cut short by their time limits."""
        seats = self._seats(saved)
        moves = zip(saved.movers, saved.seconds, strict=True)
        timed = ((seats[seat], seconds) for seat, seconds in moves if seconds is not None)
        return {agent for agent, seconds in timed if seconds > self._time_limit(agent) / 10}

    def _check_built_alike(self, agent: int) -> None:
        before, now = self._agents[agent]
        if before.settings != now.settings:
            self._refuse_change(agent, " (it was built with other arguments)")
        if before.code != now.code:
            self._refuse_change(agent, " (a file of its code has been edited)")

    def _stride(self, seconds: float) -> int:
        """One game in this many is played again: every one, if anything seems to have changed."""
        pairs = self._game, *self._agents
        if all(old.built_alike(new) and not old.answers_differ(new) for old, new in pairs):
            allowance = clamp(_SHARE * seconds, _LEAST_SECONDS, _MOST_SECONDS)
            return math.ceil(seconds / allowance) | 1  # odd, so that both seats of a pair are met
        return 1

    def _check_games(self, stride: int) -> set[str | None]:
        """Check the games, and return the other versions of gamesearch that played some of them."""
        versions, unseen = set(), set(self._repeatable)
        games = (saved for _, saved in self._file if saved is not None)
        for number, saved in enumerate(games):
            seated = set(self._seats(saved))
            if saved.library != self._version:
                versions.add(saved.library)
                self._check_by_the_rules(saved)
            elif number % stride == 0 or unseen & seated:
                unseen -= seated
                self._check_by_playing(saved)
        return versions

    def _check_by_the_rules(self, saved: SavedGame) -> None:
        try:
            self._play_again(saved, ())
        except Exception:  # the other version may have opened its games, or rolled, in another way
            try:
                replay(self._rules, evolve(saved, origin=None), self._file)
            except FormatError:
                self._refuse_game(f" (the game on line {self._file.line} does not fit its rules)")

    def _check_by_playing(self, saved: SavedGame) -> None:
        try:
            choices = self._play_again(saved, self._repeatable - self._near_time_limit(saved))
        except _DivergedError as error:
            self._refuse_game(f" (in the game on line {self._file.line}, {error})")
        for (index, agent), choice in choices.items():
            if choice == saved.actions[index] or agent not in self._repeatable:
                continue
            excused = self._agents[agent][1].draws or isinstance(choice, BaseException)
            if not (excused or self._is_erratic(saved, agent, choices)):
                self._refuse_change(
                    agent,
                    f" (at step {index + 1} of the game on line {self._file.line}, it now gives "
                    f"{shown(choice, 80)}, not {shown(saved.actions[index], 80)})",
                )
            self._check_built_alike(agent)  # its moves prove nothing, so only this is left
            self._repeatable.remove(agent)

    def _is_erratic(self, saved: SavedGame, agent: int, choices: _Choices) -> bool:
        """Whether the agent disagrees with itself, as one with randomness of its own does."""
        began = perf_counter()
        for repeat in range(_MOST_REPEATS):
            again = self._play_again(saved, {agent})
            if any(choices[step] != choice for step, choice in again.items()):
                return True
            if repeat > 0 and perf_counter() - began > _LEAST_SECONDS:
                break
        return False

    def _play_again(self, saved: SavedGame, asked: Collection[int]) -> _Choices:
        """Follow the recorded moves, and note what each agent in `asked` would now choose."""
        setup, rules, seats, seed = self._setup, self._rules, self._seats(saved), saved.seed or 0
        agents = {
            seat: setup.fresh_agent(agent) for seat, agent in enumerate(seats) if agent in asked
        }
        streams = {seat: stream_for(seed, seat) for seat in agents}
        choices: _Choices = {}
        for index, state in self._decisions(saved):
            if (seat := int(state.player)) in agents:
                try:
                    choice = encode_action(rules, state, agents[seat].choose(state, streams[seat]))
                except (Exception, SystemExit) as error:  # it may need what only its workers have
                    choice = error
                choices[index, seats[seat]] = choice
        return choices

    def _decisions(self, saved: SavedGame) -> Iterator[tuple[int, Any]]:
        """Yield each state in which an agent chose, checking the opening and dice on the way."""
        rules, start = self._rules, self._setup.opening_of(self._rules, saved.scheduled)
        opening = [encode_action(rules, step.before, step.action) for step in start.steps]
        if opening != saved.actions[: saved.opening]:
            raise _DivergedError("the opening is now different")
        state, dice = start.state, dice_for(saved.seed or 0)
        for index, data in enumerate(saved.actions[saved.opening :], saved.opening):
            if rules.is_terminal(state) or rules.mover(state) != saved.movers[index]:
                found = []
            elif state.player == CHANCE:
                outcome = roll(rules, state, dice)
                found = [outcome] * (encode_action(rules, state, outcome) == data)
            else:
                found = decode_action(rules, state, data)
            if not found:
                raise _DivergedError(f"step {index + 1} can no longer be {shown(data, 80)}")
            if state.player != CHANCE:
                yield index, state
            state = rules.apply(state, found[0])
        if not rules.is_terminal(state) or list(final_utilities(rules, state)) != saved.utilities:
            raise _DivergedError(f"the moves no longer end in {saved.utilities}")

    def _seats(self, saved: SavedGame) -> list[int]:
        return [self._names.index(name) for name in saved.seats]

    def _refuse_game(self, evidence: str = "") -> NoReturn:
        old, new = self._titles
        if old != new:
            _refuse(self._file, f"its game is {shown(old)}, not {shown(new)}")
        self._refuse_change(None, evidence)

    def _refuse_change(self, agent: int | None, evidence: str) -> NoReturn:
        subject = "the game" if agent is None else shown(self._names[agent])
        _refuse(
            self._file,
            f"the settings or code of {subject} have changed since it was written{evidence}",
            " If you know that play is the same, pass verify=False, or --no-verify. A clock, or a "
            "loop over a set of strings, can make an unchanged agent look changed.",
        )


class _DivergedError(Exception):
    """The rules no longer give a recorded game."""


def _may_be_one_game(old: str, new: str) -> bool:
    """Compare titles loosely, since an upgrade may add fields to a game's `repr` or drop some."""
    if "(" not in old:
        return old == new
    before, now = (dict(re.findall(r"(\w+)=([^,)]*)", title)) for title in (old, new))
    same_class = old.partition("(")[0] == new.partition("(")[0]
    return same_class and all(now.get(name, value) == value for name, value in before.items())
