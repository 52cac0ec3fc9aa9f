"""Taking up a contest from its file, if its games are those that would be played now.

The test is to play recorded games again. An agent that ran out of time, or has randomness of its
own, cannot pass it, and is judged by its probe, its settings and its code. Another version of
gamesearch may search differently, so its games are only held to the rules.
"""

import math
import re
import warnings
from collections.abc import Collection, Iterator
from random import Random
from time import perf_counter
from typing import Any, NoReturn

from attrs import evolve

from gamesearch.arena.agents import Searcher
from gamesearch.arena.encoding import action_data, action_from
from gamesearch.arena.fixtures import Fixture, legs
from gamesearch.arena.gamefile import GameFile
from gamesearch.arena.ledger import Ledger
from gamesearch.arena.lines import Contest, Header, Played
from gamesearch.arena.referee import dice_for, final_utilities, roll, stream_for
from gamesearch.arena.replaying import replayed
from gamesearch.arena.tally import summary_of
from gamesearch.arena.worker import Kit
from gamesearch.budget import Budget
from gamesearch.errors import FormatError, UsageError, shown
from gamesearch.protocols import CHANCE
from gamesearch.rules import Rules
from gamesearch.values import clamp

# Of code that looks unchanged, this share of the recorded play is tried again, within these times.
_SHARE, _LEAST_SECONDS, _MOST_SECONDS = 0.1, 2.0, 60.0
_STEP_SECONDS = 1e-4  # a guess at the referee's own time
_MOST_REPEATS = 200  # of one game, to see whether an agent agrees with itself


def resume(file: GameFile, header: Header, ledger: Ledger, kit: Kit, *, verify: bool) -> None:
    """Enter the file's games in the ledger. Nothing is written unless all of it fits."""
    seconds = 0.0
    for found, played in file:
        if played is None and (difference := _other_setting(found, header)):
            _refuse(file, difference)
        if played is not None and played.fixture is not None:
            ledger.add(Fixture(*played.fixture), summary_of(played))
            seconds += sum(filter(None, played.seconds)) + _STEP_SECONDS * len(played.actions)
    file.check_appendable()
    if verify and file.header is not None:
        for doubt in _Audit(file, file.header, header, kit).run(seconds):
            warnings.warn(f"Resuming from {file.name}: {doubt}.", stacklevel=4)
    file.append([header.text()] if file.header is None else [])


def _other_setting(old: Header, new: Header) -> str | None:
    if old.contest is None or new.contest is None:
        return "it holds single games, not a match"
    for name, setting in _settings(old, old.contest).items():
        if setting != (wanted := _settings(new, new.contest)[name]):
            return f"it has {name}={shown(setting)}, not {shown(wanted)}"
    return None


def _settings(header: Header, contest: Contest) -> dict[str, object]:
    return {
        "players": header.players,
        "utility_range": header.utility_range,
        "agents": contest.agents,
        "games": contest.blocks * legs(header.players),
        "seed": contest.seed,
        "opening": contest.opening,
        "sprt": contest.sprt,
    }


def _refuse(file: GameFile, cause: str, hint: str = "") -> NoReturn:
    raise UsageError(
        f"Cannot resume from {file.name}: {cause}. It is left as it was. Use the same settings, or "
        f"record to another file (with another seed, to add evidence).{hint}"
    )


class _Audit:
    """Refuses the file if the game or an agent has changed, and warns of what it cannot check."""

    def __init__(self, file: GameFile, old: Header, new: Header, kit: Kit) -> None:
        assert old.contest is not None and new.contest is not None  # noqa: PT018
        self._file, self._kit, self._rules = file, kit, Rules(kit.game)
        self._titles, self._written_by = (old.game, new.game), old.contest.library
        self._same_version = old.contest.library == kit.library and bool(old.contest.marks)
        # Only one version's marks can be compared.
        before = old.contest.marks if self._same_version else new.contest.marks
        self._game, *self._agents = zip(before, new.contest.marks, strict=True)
        self._asked = set(range(len(kit.agents)))  # those that should repeat their moves

    def run(self, seconds: float) -> Iterator[str]:
        """Gives what the user should know. `seconds` is about how long the recorded games took."""
        versions = set() if self._same_version else {self._written_by}
        if not (self._same_version or _may_be_one_game(*self._titles)):
            self._refuse_game()
        if self._game_repeats():
            self._check_agent_marks()
            asked, stride = sorted(self._asked), self._stride(seconds)
            if asked and seconds / stride > _MOST_SECONDS:
                yield (
                    "something has changed, so its games are first played again, to see whether "
                    f"that matters. They took {seconds:,.0f} seconds"
                )
            versions |= self._check_games(stride)
            for name in (self._kit.names[agent] for agent in asked if agent not in self._asked):
                yield (
                    f"{shown(name)} does not repeat its recorded moves. That may be its own "
                    "randomness, as no change is seen in its files or settings"
                )
        else:
            for agent in range(len(self._agents)):
                self._check_make(agent)
            yield (
                "the game does not repeat itself from one run to the next (is it random, or are "
                "its actions in the order of a set?), so its games were not checked"
            )
        if versions:
            others = " and ".join(sorted(version or "an earlier one" for version in versions))
            yield (
                f"it was written by another version of gamesearch ({others}; this is "
                f"{self._kit.library}), so the agents may have played differently then"
            )

    def _game_repeats(self) -> bool:
        before, now = self._game
        if now.answers is not None and (before.answers, before.order) == (now.answers, now.order):
            return True
        if before.answers_otherwise(now) or not before.same_make(now):
            self._refuse_game()
        return False

    def _check_agent_marks(self) -> None:
        for agent, (before, now) in enumerate(self._agents):
            # Any other agent may have a clock inside it, which only playing again can show.
            steady = now.draws or isinstance(self._kit.agents[agent], Searcher)
            if steady and before.answers_otherwise(now):
                self._refuse_agent(agent, " (it answers some trial positions differently)")
            if self._time_limit(agent) < math.inf:
                self._check_make(agent)

    def _time_limit(self, agent: int) -> float:
        budget = getattr(self._kit.agents[agent], "budget", None)
        return (isinstance(budget, Budget) and budget.seconds) or math.inf

    def _hurried(self, played: Played) -> set[int]:
        """The agents that came near enough to their time limits for the clock to have had a say."""
        seats = self._seats(played)
        moves = zip(played.movers, played.seconds, strict=True)
        timed = ((seats[seat], seconds) for seat, seconds in moves if seconds is not None)
        return {agent for agent, seconds in timed if seconds > self._time_limit(agent) / 10}

    def _check_make(self, agent: int) -> None:
        before, now = self._agents[agent]
        if before.settings != now.settings:
            self._refuse_agent(agent, " (it was built with other arguments)")
        if before.code != now.code:
            self._refuse_agent(agent, " (a file of its code has been edited)")

    def _stride(self, seconds: float) -> int:
        """One game in this many is played again: every one, if anything seems to have changed."""
        pairs = self._game, *self._agents
        if all(old.same_make(new) and not old.answers_otherwise(new) for old, new in pairs):
            allowance = clamp(_SHARE * seconds, _LEAST_SECONDS, _MOST_SECONDS)
            return math.ceil(seconds / allowance) | 1  # odd, so that both seats of a pair are met
        return 1

    def _check_games(self, stride: int) -> set[str | None]:
        """Gives the other versions of gamesearch that have added games."""
        versions, unseen = set(), set(self._asked)
        games = (played for _, played in self._file if played is not None)
        for number, played in enumerate(games):
            seated = set(self._seats(played))
            if played.library != self._kit.library:
                versions.add(played.library)
                self._check_by_the_rules(played)
            elif number % stride == 0 or unseen & seated:
                unseen -= seated
                self._check_by_playing(played)
        return versions

    def _check_by_the_rules(self, played: Played) -> None:
        try:
            self._play_again(played, ())
        except Exception:  # the other version may have opened its games, or rolled, in another way
            try:
                replayed(self._rules, evolve(played, origin=None), self._file)
            except FormatError:
                self._refuse_game(f" (the game on line {self._file.line} does not fit its rules)")

    def _check_by_playing(self, played: Played) -> None:
        try:
            choices = self._play_again(played, self._asked - self._hurried(played))
        except _DivergedError as error:
            self._refuse_game(f" (in the game on line {self._file.line}, {error})")
        for (index, agent), choice in choices.items():
            if choice == played.actions[index] or agent not in self._asked:
                continue
            excused = self._agents[agent][1].draws or isinstance(choice, BaseException)
            if not (excused or self._wavers(played, agent, choices)):
                self._refuse_agent(
                    agent,
                    f" (at step {index + 1} of the game on line {self._file.line}, it now gives "
                    f"{shown(choice, 80)}, not {shown(played.actions[index], 80)})",
                )
            self._check_make(agent)
            self._asked.remove(agent)

    def _wavers(self, played: Played, agent: int, choices: dict[tuple[int, int], object]) -> bool:
        """Whether it disagrees with itself, as one with randomness of its own does."""
        began = perf_counter()
        for repeat in range(_MOST_REPEATS):
            again = self._play_again(played, {agent})
            if any(choices[step] != choice for step, choice in again.items()):
                return True
            if repeat > 0 and perf_counter() - began > _LEAST_SECONDS:
                break
        return False

    def _play_again(self, played: Played, asked: Collection[int]) -> dict[tuple[int, int], object]:
        """What each of `asked` now chooses, by step and agent, along the recorded moves."""
        kit, rules, seats, seed = self._kit, self._rules, self._seats(played), played.seed or 0
        agents = {seat: kit.fresh(agent) for seat, agent in enumerate(seats) if agent in asked}
        streams = {seat: stream_for(seed, seat) for seat in agents}
        choices: dict[tuple[int, int], object] = {}
        for index, state in self._decisions(played, dice_for(seed)):
            if (seat := int(state.player)) in agents:
                try:
                    choice = action_data(rules, state, agents[seat].choose(state, streams[seat]))
                except (Exception, SystemExit) as error:  # it may need what only its workers have
                    choice = error
                choices[index, seats[seat]] = choice
        return choices

    def _decisions(self, played: Played, dice: Random) -> Iterator[tuple[int, Any]]:
        """The states in which an agent chose, with the opening and the dice made anew."""
        rules, start = self._rules, self._kit.start(self._rules, Fixture(*played.fixture or ()))
        opening = [action_data(rules, step.before, step.action) for step in start.steps]
        if opening != played.actions[: played.opening]:
            raise _DivergedError("the opening is now another")
        state = start.state
        for index, data in enumerate(played.actions[played.opening :], played.opening):
            if rules.is_terminal(state) or rules.mover(state) != played.movers[index]:
                found = []
            elif state.player == CHANCE:
                outcome = roll(rules, state, dice)
                found = [outcome] * (action_data(rules, state, outcome) == data)
            else:
                found = action_from(rules, state, data)
            if not found:
                raise _DivergedError(f"step {index + 1} can no longer be {shown(data, 80)}")
            if state.player != CHANCE:
                yield index, state
            state = rules.apply(state, found[0])
        if not rules.is_terminal(state) or list(final_utilities(rules, state)) != played.utilities:
            raise _DivergedError(f"the moves no longer end in {played.utilities}")

    def _seats(self, played: Played) -> list[int]:
        return [self._kit.names.index(name) for name in played.seats]

    def _refuse_game(self, evidence: str = "") -> NoReturn:
        old, new = self._titles
        if old != new:
            _refuse(self._file, f"its game is {shown(old)}, not {shown(new)}")
        self._refuse_change("the game", evidence)

    def _refuse_agent(self, agent: int, evidence: str) -> NoReturn:
        self._refuse_change(shown(self._kit.names[agent]), evidence)

    def _refuse_change(self, subject: str, evidence: str) -> NoReturn:
        _refuse(
            self._file,
            f"the settings or code of {subject} have changed since it was written{evidence}",
            " If you know that play is the same, pass verify=False, or --no-verify. A clock, or a "
            "loop over a set of strings, can make an unchanged agent look changed.",
        )


class _DivergedError(Exception):
    """The rules no longer give a recorded game."""


def _may_be_one_game(old: str, new: str) -> bool:
    """In an upgrade, a title that is a `repr` may gain or lose fields, but keeps their values."""
    if "(" not in old:
        return old == new
    before, now = (dict(re.findall(r"(\w+)=([^,)]*)", title)) for title in (old, new))
    same_class = old.partition("(")[0] == new.partition("(")[0]
    return same_class and all(now.get(name, value) == value for name, value in before.items())
