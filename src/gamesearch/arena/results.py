"""Tallying files of games, without the game or the agents."""

import re
from collections import defaultdict
from collections.abc import Iterable
from itertools import combinations

from attrs import evolve

from gamesearch.arena.fixtures import Fixture
from gamesearch.arena.gamefile import opened
from gamesearch.arena.identity import numbered
from gamesearch.arena.ledger import Ledger, Pairing
from gamesearch.arena.lines import Contest, Header, Played
from gamesearch.arena.standings import Standings, standings_of
from gamesearch.arena.tally import Leg, Tally, summary_of
from gamesearch.errors import shown
from gamesearch.files import AnyPath


class Results:
    """All the games of one game. Matches between the same agents are added together."""

    def __init__(self, game: str, header: Header, notes: list[str]) -> None:
        self.game, self._players = game, header.players
        self._reach = header.utility_range[1] - header.utility_range[0]
        self._tallies: dict[tuple[str, str], Tally] = {}
        self._ledgers: dict[str, Ledger] = {}
        self._agents = _Namesakes(notes)
        self._blocks: set[object] = set()
        self.games = self._singles = self._unfinished = 0
        self.solo: dict[str, list[float]] = {}  # each agent's utilities in single games for one

    @property
    def left_out(self) -> int:
        """Unfinished games and pairs, pairs met twice, and those after a test had decided."""
        received = sum(ledger.received for ledger in self._ledgers.values())
        return self._unfinished + self._singles + received - self.games

    def ledger(self, contest: Contest) -> Ledger:
        """A contest that is met twice is counted once."""
        key = repr(contest)
        if key not in self._ledgers:
            marked = zip(contest.agents, contest.agent_marks, strict=True)
            order = contest.marks[0].order if contest.marks else None
            names = [self._agents.name(name, mark, contest.library, order) for name, mark in marked]

            def count(pairing: Pairing, index: int, block: list[Leg]) -> None:
                a, b = names[pairing[0]], names[pairing[1]]
                # A longer match with the same seed begins with the same pairs.
                same = min(a, b), max(a, b), pairing, index, contest.seed, contest.opening
                if same not in self._blocks:
                    self._blocks.add(same)
                    self._add(a, b, block)
                    self.games += len(block)

            self._ledgers[key] = Ledger(contest, self._players, count)
        return self._ledgers[key]

    def add_single(self, played: Played) -> None:
        if played.utilities is None:
            self._unfinished += 1
            return
        self._singles += 1
        self.games += 1
        if self._players == 1:
            self.solo.setdefault(played.seats[0], []).append(played.utilities[0])
        seated = played.seats if len(set(played.seats)) > 1 else numbered(played.seats)
        summary = summary_of(played)
        for a, b in combinations(dict.fromkeys(seated), 2):
            ours, theirs = ([s for s, name in enumerate(seated) if name == side] for side in (a, b))
            self._add(a, b, [Leg(summary, ours, theirs)])

    def standings(self) -> Standings:
        for ledger in self._ledgers.values():
            ledger.close()
        matches = [tally.match() for tally in self._tallies.values()]
        if len(matches) == len(self._ledgers) == 1 and not self._singles:
            (ledger,) = self._ledgers.values()
            matches = [evolve(matches[0], llr=ledger.llr, verdict=ledger.verdict)]
        return standings_of(matches)

    def _add(self, a: str, b: str, block: list[Leg]) -> None:
        if (b, a) in self._tallies:
            a, b, block = b, a, [leg.swapped() for leg in block]
        if (a, b) not in self._tallies:
            self._tallies[a, b] = Tally((a, b), self._reach)
        self._tallies[a, b].add(block)


class _Namesakes:
    """Agents or games that share a name, but not their marks, are kept apart by a number."""

    def __init__(self, notes: list[str]) -> None:
        self._numbers: dict[str, dict[str, int]] = defaultdict(dict)
        self._met: set[object] = set()
        self._notes = notes

    def name(self, name: str, mark: str, *conditions: object) -> str:
        """Only marks that were taken under the same `conditions` can be compared."""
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


def read_results(paths: Iterable[AnyPath], notes: list[str]) -> list[Results]:
    """One for each game that the files hold. What was passed over is added to `notes`."""
    found: dict[object, Results] = {}
    games = _Namesakes(notes)
    for path in paths:
        with opened(path) as file:
            for header, played in file:
                if played is None:
                    game = re.sub(r"[:,]seed=-?\d+$", "", header.game)  # only the deal differs
                    if header.contest:
                        game = games.name(game, header.contest.game_mark, header.contest.library)
                    key = game, header.players, *header.utility_range
                    results = found.setdefault(key, Results(game, header, notes))
                    ledger = header.contest and results.ledger(header.contest)
                elif ledger and played.fixture:
                    ledger.add(Fixture(*played.fixture), summary_of(played))
                else:
                    results.add_single(played)
            if file.torn is not None:
                notes.append(f"{file.name}, line {file.line}, was cut off, and is not counted.")
    return list(found.values())
