"""Saving games, and reading them back.

`Recorder` saves single games, and `read_records` replays saved games under the rules. Last comes
`read_results`, which adds up the results in any number of files, and needs no rules for that.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import combinations
from typing import Generic

import attrs

from gamesearch.arena.agents import check_name_count, numbered
from gamesearch.arena.file_format import (
    LARGEST_NUMBER,
    Contest,
    GameFile,
    Header,
    SavedGame,
    appending,
    decode_action,
    digest,
    digest_of_value,
    encode_action,
    opened,
    parse_line,
)
from gamesearch.arena.referee import Opening, Record, ScheduledGame, Step, dealt, final_utilities
from gamesearch.arena.results import (
    Pairing,
    Scoreboard,
    SeatedGame,
    Standings,
    Tally,
    seated,
    standings_of,
    summary_of,
)
from gamesearch.errors import UsageError, shown
from gamesearch.files import AnyPath
from gamesearch.protocols import A, Game, S
from gamesearch.rules import Rules

_PATIENCE = 10  # seconds to wait while another game is being saved to the same file


class Recorder(Generic[S, A]):
    """Adds single games to a file. Build it before you play, so that a bad path costs no game.

    Args:
        path: A new file, or one that holds single games.
        game: The rules.
        title: The game as the command line writes it, such as `connect-three:columns=5`. With a
            registered game's, `gamesearch replay` needs no `--game`.

    Raises:
        UsageError: The file cannot be written, or holds a match.
        FormatError: It holds something else.
    """

    def __init__(self, path: AnyPath, game: Game[S, A], *, title: str | None = None) -> None:
        self._path, self._rules = path, Rules(game)
        self._header = header_of(self._rules, title, None)
        with appending(path, _PATIENCE) as file:
            _check_holds_single_games(file)

    def save(
        self, steps: Sequence[Step[S, A]], names: Sequence[str], *, seed: int | None = None
    ) -> None:
        """Add a game, finished or not.

        Args:
            steps: Every step from `game.initial()` on, as `on_step` or `Record.replay` gives them.
            names: Who sat in each seat.
            seed: The seed that it was played with, if any.
        """
        rules = self._rules
        origin = rules.game.initial()
        if steps and steps[0].before != origin:
            raise UsageError(f"A saved game must start at initial(), not {shown(steps[0].before)}.")
        check_name_count(names, rules.players)
        if not all(isinstance(name, str) for name in names):
            raise UsageError(f"names must all be text, not {shown(names)}.")
        saved = saved_game(rules, Opening(None, origin, []), steps, names, seed)
        line = parse_line(attrs.asdict(saved), SavedGame).text()  # never write what cannot be read
        with appending(self._path, _PATIENCE) as file:
            _check_holds_single_games(file)
            file.append([line] if file.header == self._header else [self._header.text(), line])


def _check_holds_single_games(file: GameFile) -> None:
    if any(header.contest for header, _ in file):
        raise UsageError(f"{file.name} holds a match. Save single games in another file.")
    file.check_appendable()


def header_of(rules: Rules[S, A], title: str | None, contest: Contest | None) -> Header:
    if max(-rules.bottom, rules.top) > LARGEST_NUMBER:
        raise UsageError(
            f"Matches and saved games take utilities of up to {LARGEST_NUMBER:g} either way, and "
            f"this game's utility_range is ({rules.bottom:g}, {rules.top:g}). Scale it down."
        )
    if not title:
        text = shown(rules.game, 200)  # a default repr holds an address, which differs in each run
        title = type(rules.game).__name__ if re.search(r" at 0x[0-9a-fA-F]+", text) else text
    elif not isinstance(title, str):
        raise UsageError(f"title= must be text, not {shown(title)}.")
    ends = rules.bottom, rules.top
    return Header(game=title, players=rules.players, utility_range=ends, contest=contest)


def saved_game(
    rules: Rules[S, A],
    opening: Opening[S, A],
    steps: Sequence[Step[S, A]],
    names: Sequence[str],
    seed: int | None,
    scheduled: ScheduledGame | None = None,
    library: str | None = None,
) -> SavedGame:
    """The line for a game that began with `opening`, and went on with `steps`."""
    steps = [*opening.steps, *steps]
    final = steps[-1].after if steps else opening.origin
    actions = [encode_action(rules, step.before, step.action) for step in steps]
    origin = digest_of_value(opening.origin)
    return SavedGame(
        fixture=scheduled,
        seats=list(names),
        utilities=list(final_utilities(rules, final)) if rules.is_terminal(final) else None,
        id=digest([origin or opening.deal, actions]),
        seed=seed,
        deal=opening.deal,
        origin=origin,
        opening=len(opening.steps),
        actions=actions,
        movers=[int(step.before.player) for step in steps],
        nodes=[None if step.nodes is None else int(step.nodes) for step in steps],
        seconds=[None if step.seconds is None else round(step.seconds, 7) for step in steps],
        library=library,
    )


def read_records(path: AnyPath, game: Game[S, A]) -> Iterator[Record[S, A]]:
    """Yield each finished game in a file, checked against the rules, from after its opening.

    Raises:
        FormatError: The file is damaged, or a game in it is not one of `game`.
    """
    rules = Rules(game)
    with opened(path) as file:
        for _, saved in file:
            if saved is not None and saved.utilities is not None:
                origin, steps = replay(rules, saved, file)
                states, skip = [origin, *(step.after for step in steps)], saved.opening
                yield Record(
                    start=states[skip],
                    actions=tuple(step.action for step in steps[skip:]),
                    final=states[-1],
                    utilities=tuple(saved.utilities),
                    seed=saved.seed or 0,
                    nodes=tuple(saved.nodes[skip:]),
                    seconds=tuple(saved.seconds[skip:]),
                )


def replay(rules: Rules[S, A], saved: SavedGame, file: GameFile) -> tuple[S, list[Step[S, A]]]:
    """Play a saved game again, and give its first state and its steps. Errors name `file.line`."""
    mend = "Give the game, with the options, that it was played with."
    state = origin = dealt(rules.game, saved.deal)
    if saved.origin not in (None, digest_of_value(origin)):
        raise file.error(f"This game did not start from {shown(origin)}. {mend}")
    steps: list[Step[S, A]] = []
    for data, seconds in zip(saved.actions, saved.seconds, strict=True):
        found = [] if rules.is_terminal(state) else decode_action(rules, state, data)
        if not found:
            raise file.error(
                f"Step {len(steps) + 1}, {shown(data, 60)}, is not legal in {shown(state)}. {mend}"
            )
        steps.append(Step(state, found[0], rules.apply(state, found[0]), None, seconds))
        state = steps[-1].after
    utilities = list(final_utilities(rules, state)) if rules.is_terminal(state) else None
    if utilities != saved.utilities:
        raise file.error(f"This game ended {saved.utilities}, but replays to {utilities}. {mend}")
    return origin, steps


def read_results(paths: Iterable[AnyPath], notes: list[str]) -> list["Results"]:
    """Add up the files, with one `Results` for each game. Warnings for the user go to `notes`."""
    found: dict[object, Results] = {}
    titles = _Namesakes(notes)
    for path in paths:
        with opened(path) as file:
            for header, saved in file:
                if saved is None:
                    game = re.sub(r"[:,]seed=-?\d+$", "", header.game)  # only the deal differs
                    if header.contest:
                        game = titles.name(game, header.contest.game_mark, header.contest.library)
                    key = game, header.players, *header.utility_range
                    results = found.setdefault(key, Results(game, header, notes))
                    scoreboard = header.contest and results.scoreboard(header.contest)
                elif scoreboard:
                    scoreboard.add(saved.scheduled, summary_of(saved))
                else:
                    results.add_single(saved)
            if file.cut_off is not None:
                notes.append(f"{file.name}, line {file.line}, was cut off, and is not counted.")
    return list(found.values())


class Results:
    """All that the files hold of one game. Matches between the same agents are added together."""

    def __init__(self, game: str, header: Header, notes: list[str]) -> None:
        self.game, self._players = game, header.players
        self._width = header.utility_range[1] - header.utility_range[0]
        self._tallies: dict[tuple[str, str], Tally] = {}
        self._scoreboards: dict[str, Scoreboard] = {}
        self._agents = _Namesakes(notes)
        self._blocks_seen: set[object] = set()
        self.games = self._singles = self._unfinished = 0
        self.solo: dict[str, list[float]] = {}  # in a game for one player, each agent's utilities

    @property
    def left_out(self) -> int:
        """The games not counted: unfinished, repeated, or played after a test had decided."""
        received = sum(scoreboard.received for scoreboard in self._scoreboards.values())
        return self._unfinished + self._singles + received - self.games

    def scoreboard(self, contest: Contest) -> Scoreboard:
        """The scoreboard for a contest's games. A contest that is met twice is counted once."""
        key = repr(contest)
        if key not in self._scoreboards:
            marked = zip(contest.agents, contest.agent_marks, strict=True)
            order = contest.marks[0].order if contest.marks else None
            names = [self._agents.name(name, mark, contest.library, order) for name, mark in marked]

            def count(pairing: Pairing, number: int, games: list[SeatedGame]) -> None:
                a, b = names[pairing[0]], names[pairing[1]]
                # A longer match with the same seed begins with the same blocks.
                identity = min(a, b), max(a, b), pairing, number, contest.seed, contest.opening
                if identity not in self._blocks_seen:
                    self._blocks_seen.add(identity)
                    self._add(a, b, games)
                    self.games += len(games)

            self._scoreboards[key] = Scoreboard(contest, self._players, count)
        return self._scoreboards[key]

    def add_single(self, saved: SavedGame) -> None:
        if saved.utilities is None:
            self._unfinished += 1
            return
        self._singles += 1
        self.games += 1
        if self._players == 1:
            self.solo.setdefault(saved.seats[0], []).append(saved.utilities[0])
        names = saved.seats if len(set(saved.seats)) > 1 else numbered(saved.seats)
        summary = summary_of(saved)
        for a, b in combinations(dict.fromkeys(names), 2):
            self._add(a, b, [seated(summary, names, a, b)])

    def standings(self) -> Standings:
        for scoreboard in self._scoreboards.values():
            scoreboard.close()
        test = None  # a sequential test describes one match, so it is dropped if more is added
        if len(self._tallies) == len(self._scoreboards) == 1 and not self._singles:
            (test,) = self._scoreboards.values()
        return standings_of([tally.match(test) for tally in self._tallies.values()])

    def _add(self, a: str, b: str, games: list[SeatedGame]) -> None:
        if (b, a) in self._tallies:
            a, b, games = b, a, [game.swapped() for game in games]
        if (a, b) not in self._tallies:
            self._tallies[a, b] = Tally((a, b), self._width)
        self._tallies[a, b].add(games)


class _Namesakes:
    """Keeps apart agents or games that share a name but not a digest, as `name (version 2)`."""

    def __init__(self, notes: list[str]) -> None:
        self._numbers: dict[str, dict[str, int]] = defaultdict(dict)
        self._met: set[object] = set()
        self._notes = notes

    def name(self, name: str, mark: str, *conditions: object) -> str:
        """Digests can be compared only if they were taken under the same `conditions`."""
        numbers, kind = self._numbers[name], (name, *conditions)
        if mark not in numbers and kind in self._met:
            numbers[mark] = max(numbers.values()) + 1
        elif mark not in numbers and numbers:
            self._notes.append(
                f"All that is called {shown(name)} is counted as one. It may have changed, but "
                "that cannot be told across versions of gamesearch, or orders of actions."
            )
        self._met.add(kind)
        number = numbers.setdefault(mark, 1)
        return name if number == 1 else f"{name} (version {number})"
