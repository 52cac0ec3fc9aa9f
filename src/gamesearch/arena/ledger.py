"""Counting a contest's games in a fixed order, whatever order they finish in."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from itertools import combinations

from gamesearch.arena.fixtures import Fixture, legs
from gamesearch.arena.lines import Contest
from gamesearch.arena.sprt import Verdict, verdict_of
from gamesearch.arena.tally import Leg, Summary, half_points

Pairing = tuple[int, int]
Count = Callable[[Pairing, int, list[Leg]], None]


class Ledger:
    """Passes each pairing's whole blocks to `count`, in order, until a sequential test decides."""

    def __init__(self, contest: Contest, players: int, count: Count) -> None:
        self._contest, self._players, self._count = contest, players, count
        self._legs = legs(players)
        self._next: Counter[Pairing] = Counter()
        self._waiting: dict[tuple[int, int, int], dict[int, Summary]] = defaultdict(dict)
        self._blocks_by_points = [0] * (2 * self._legs + 1)
        self.pairings = list(combinations(range(len(contest.agents)), 2))
        self.total = len(self.pairings) * contest.blocks * self._legs
        self.received = 0
        self.llr: float | None = None
        self.verdict: Verdict | None = None

    def has(self, fixture: Fixture) -> bool:
        counted = fixture.block < self._next[fixture.a, fixture.b]
        return counted or fixture.leg in self._waiting.get(fixture[:3], ())

    def missing(self) -> Iterator[Fixture]:
        """Block by block across the pairings, so a tournament that is stopped is still even."""
        for block in range(self._contest.blocks):
            for a, b in self.pairings:
                for leg in range(self._legs):
                    if self.verdict:
                        return
                    if not self.has(fixture := Fixture(a, b, block, leg)):
                        yield fixture

    def add(self, fixture: Fixture, summary: Summary) -> None:
        if self.has(fixture):
            return
        self.received += 1
        self._waiting[fixture[:3]][fixture.leg] = summary
        pairing = fixture.a, fixture.b
        while self._counts(*pairing, self._next[pairing]):
            self._next[pairing] += 1

    def close(self) -> None:
        """Count the whole blocks that lie beyond a gap, as a stopped contest may leave."""
        for block in sorted(self._waiting):
            self._counts(*block)

    def _counts(self, a: int, b: int, block: int) -> bool:
        if self.verdict or len(self._waiting.get((a, b, block), ())) < self._legs:
            return False
        games = []
        for leg, summary in sorted(self._waiting.pop((a, b, block)).items()):
            seats = list(enumerate(Fixture(a, b, block, leg).seats(self._players)))
            ours, theirs = ([seat for seat, agent in seats if agent == side] for side in (a, b))
            games.append(Leg(summary, ours, theirs))
        self._count((a, b), block, games)
        if sprt := self._contest.sprt:
            self._blocks_by_points[sum(half_points(leg, games) for leg in games)] += 1
            self.llr = sprt.llr(self._blocks_by_points)
            self.verdict = verdict_of(sprt, self.llr)
        return True
