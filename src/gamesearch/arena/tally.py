"""Adding up the games between two agents, in constant memory but for a digest of each."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from attrs import define, field, frozen

from gamesearch.arena import intervals
from gamesearch.arena.lines import Played
from gamesearch.arena.sprt import Verdict
from gamesearch.plaintext import counted, printable


@frozen(kw_only=True)
class Match:
    """How `a` fared against `b`. Intervals are 95% ones, over pairs. `str` gives a report.

    Attributes:
        names: `a`'s and `b`'s.
        games: The games counted, which make whole pairs.
        wins: Those in which `a` had the highest utility.
        draws: Those in which both had it.
        losses: Those in which `b` had it.
        score: From 0 to 1, with a draw as a half.
        score_interval: Its interval.
        elo: `a`'s lead. A perfect score counts as half a game short, so this is finite.
        elo_interval: Its interval, which is infinite on one side after a perfect score.
        difference: `a`'s mean utility less `b`'s; with many seats, as the lone agent.
        difference_interval: Its interval.
        distinct: How many different games there were.
        nodes: `a`'s and `b`'s mean for a move; None for an agent that does not count them.
        seconds: Their mean times for a move. Equal matches may differ in these.
        llr: The sequential test's log-likelihood ratio, if there was one.
        verdict: The bound that the test accepted, `"elo0"` or `"elo1"`, if it decided.
    """

    names: tuple[str, str]
    games: int
    wins: int
    draws: int
    losses: int
    score: float
    score_interval: tuple[float, float]
    elo: float
    elo_interval: tuple[float, float]
    difference: float
    difference_interval: tuple[float, float]
    distinct: int
    nodes: tuple[float | None, float | None]
    seconds: tuple[float | None, float | None] = field(eq=False)
    llr: float | None = None
    verdict: Verdict | None = None

    def __str__(self) -> str:
        a, b = map(printable, self.names)
        (low, high), (worst, best) = self.score_interval, self.elo_interval
        least, most = self.difference_interval
        lines = [
            f"{a} against {b}",
            f"Games       {self.games:,}, of which {self.distinct:,} distinct",
            f"Results     {counted(self.wins, 'win')}, {counted(self.draws, 'draw')}, "
            f"{counted(self.losses, 'loss')}",
            f"Score       {self.score:.1%} (95%: {low:.1%} to {high:.1%})",
            f"Elo         {self.elo:+.0f} (95%: {worst:+.0f} to {best:+.0f})",
            f"Utility     {self.difference:+.3g} more (95%: {least:+.3g} to {most:+.3g})",
            f"A move      {_cost(self, 0)}, against {_cost(self, 1)}",
        ]
        if self.llr is not None:
            outcome = {None: "undecided", "elo0": "elo0 accepted", "elo1": "elo1 accepted"}
            lines.append(f"SPRT        {outcome[self.verdict]} (LLR {self.llr:+.2f})")
        elif low > 0.5 or high < 0.5:
            lines.append(f"{a if low > 0.5 else b} is stronger.")
        else:
            lines.append("These games do not show which is stronger.")
        return "\n".join(lines)


def _cost(match: Match, side: int) -> str:
    nodes, seconds = match.nodes[side], match.seconds[side]
    time = "no moves" if seconds is None else f"{seconds * 1000:,.2f} ms"
    return time if nodes is None else f"{nodes:,.0f} nodes in {time}"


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
