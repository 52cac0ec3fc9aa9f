"""Adding up the games between two agents, in constant memory but for a digest of each."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from attrs import define

from gamesearch.arena import intervals
from gamesearch.arena.lines import Played
from gamesearch.arena.outcome import Match


@define
class Effort:
    moves: int = 0
    seconds: float = 0.0
    searches: int = 0  # the moves whose nodes are known
    nodes: int = 0

    def add(self, other: "Effort") -> None:
        self.moves += other.moves
        self.seconds += other.seconds
        self.searches += other.searches
        self.nodes += other.nodes


class Summary(NamedTuple):
    """What a tally needs of a finished game."""

    id: str
    utilities: list[float]
    efforts: list[Effort]  # one a seat


def summary_of(played: Played) -> Summary:
    efforts = [Effort() for _ in played.seats]
    for mover, nodes, seconds in zip(played.movers, played.nodes, played.seconds, strict=True):
        if seconds is not None and mover >= 0:
            effort = efforts[mover]
            effort.moves += 1
            effort.seconds += seconds
            effort.searches += nodes is not None
            effort.nodes += nodes or 0
    return Summary(played.id, played.utilities or [], efforts)


class Leg(NamedTuple):
    """A game, with the seats that each of the two agents had."""

    summary: Summary
    a: list[int]
    b: list[int]

    def swapped(self) -> "Leg":
        return Leg(self.summary, self.b, self.a)


class Tally:
    """`reach` is the width of the utility range."""

    def __init__(self, names: tuple[str, str], reach: float) -> None:
        self.names, self._reach = names, reach
        self.results: Counter[int] = Counter()  # games, by a's half points
        self.scores: Counter[float] = Counter()  # blocks, by a's mean score
        self._difference = self._squares = 0.0
        self._ids: set[str] = set()
        self.repeats = 0  # blocks with no new game
        self._efforts = Effort(), Effort()

    def add(self, block: Sequence[Leg]) -> None:
        points = [half_points(leg, block) for leg in block]
        self.results.update(points)
        self.scores[sum(points) / (2 * len(block))] += 1
        difference = _lone_mean(block) - _lone_mean([leg.swapped() for leg in block])
        step = difference - self._difference  # Welford's running mean and variance
        self._difference += step / self.scores.total()
        self._squares += step * (difference - self._difference)
        self.repeats += all(leg.summary.id in self._ids for leg in block)
        for leg in block:
            self._ids.add(leg.summary.id)
            for effort, seats in zip(self._efforts, (leg.a, leg.b), strict=True):
                for seat in seats:
                    effort.add(leg.summary.efforts[seat])

    def match(self) -> Match:
        games, (a, b) = self.results.total(), self._efforts
        score = (self.results[2] + self.results[1] / 2) / games
        low, high = intervals.score_interval(self.scores)
        return Match(
            names=self.names,
            games=games,
            wins=self.results[2],
            draws=self.results[1],
            losses=self.results[0],
            score=score,
            score_interval=(low, high),
            elo=intervals.elo_of(intervals.imperfect(score, games)),
            elo_interval=(intervals.elo_of(low), intervals.elo_of(high)),
            difference=self._difference,
            difference_interval=intervals.mean_interval(
                self._difference, self._squares, self.scores.total(), self._reach
            ),
            distinct=len(self._ids),
            nodes=(_mean(a.nodes, a.searches), _mean(b.nodes, b.searches)),
            seconds=(_mean(a.seconds, a.moves), _mean(b.seconds, b.moves)),
        )


def half_points(leg: Leg, block: Sequence[Leg]) -> int:
    """2, 1 or 0 for `a`. In a game for one, each agent's game is set against the other's."""
    legs = [leg] if leg.a and leg.b else block
    ours = max(each.summary.utilities[seat] for each in legs for seat in each.a)
    theirs = max(each.summary.utilities[seat] for each in legs for seat in each.b)
    return (ours > theirs) + (ours >= theirs)


def _lone_mean(block: Sequence[Leg]) -> float:
    """`a`'s mean utility in the games where it had the fewest seats."""
    fewest = min(len(leg.a) for leg in block if leg.a)
    utilities = [leg.summary.utilities[s] for leg in block if len(leg.a) == fewest for s in leg.a]
    return sum(utilities) / len(utilities)


def _mean(total: float, count: int) -> float | None:
    return total / count if count else None
