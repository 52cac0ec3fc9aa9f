"""The results of matches and tournaments, and how games are added up to give them.

`Match` and `Standings` are what the user gets. Behind them, a `Scoreboard` sorts finished games
into blocks (see `ScheduledGame`), and a `Tally` adds up the blocks between two agents.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from itertools import combinations, product
from typing import NamedTuple

from attrs import define, field, frozen

from gamesearch.arena import statistics
from gamesearch.arena.file_format import Contest, SavedGame
from gamesearch.arena.referee import ScheduledGame, games_per_block
from gamesearch.arena.statistics import Verdict
from gamesearch.errors import UsageError, shown
from gamesearch.text import counted, html_table, printable, tabulated

Pairing = tuple[int, int]  # the indexes of two agents


@frozen(kw_only=True)
class Match:
    """How `a` fared against `b`. `str` gives a report. Intervals are 95% confidence intervals.

    Attributes:
        names: The names of `a` and `b`.
        games: How many games were counted. They make whole pairs.
        wins: The games in which `a` had the highest utility.
        draws: The games in which both agents had it.
        losses: The games in which `b` had it.
        score: `a`'s share of the points, from 0 to 1, with a draw as a half.
        score_interval: The interval of `score`.
        elo: `a`'s lead. A perfect score counts as half a game short, so this is finite.
        elo_interval: The interval of `elo`. After a perfect score, one end is infinite.
        difference: `a`'s mean utility less `b`'s. With many seats, each counts where it sat alone.
        difference_interval: The interval of `difference`.
        distinct: How many different games there were.
        nodes: The mean nodes a move of `a` and of `b`; None for an agent that does not count them.
        seconds: Their mean times a move. Matches that compare equal may differ in these.
        llr: The sequential test's log-likelihood ratio, if there was one.
        verdict: The bound that the test accepted, `"elo0"` or `"elo1"`, if it decided.
        more_games: If these games settle nothing, about how many more would, at the same score.
            If the score is exactly even, it is how many more would halve its interval.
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
    more_games: int | None = None

    def __str__(self) -> str:
        rows = [f"{name:<12}{text}" for name, text in self._rows()]
        return "\n".join([self._title(), *rows, *self._conclusion()])

    def _repr_html_(self) -> str:
        return html_table([], self._rows(), self._title(), self._conclusion(), left={0, 1})

    def _title(self) -> str:
        return " against ".join(map(printable, self.names))

    def _rows(self) -> list[tuple[str, str]]:
        (low, high), (worst, best) = self.score_interval, self.elo_interval
        more, least, most = map(_signed, (self.difference, *self.difference_interval))
        results = zip((self.wins, self.draws, self.losses), ("win", "draw", "loss"), strict=True)
        rows = [
            ("Games", f"{self.games:,}, of which {self.distinct:,} distinct"),
            ("Results", ", ".join(counted(*each) for each in results)),
            ("Score", f"{self.score:.1%} (95%: {low:.1%} to {high:.1%})"),
            ("Elo", f"{self.elo:+.0f} (95%: {worst:+.0f} to {best:+.0f})"),
            ("Utility", f"{more} more (95%: {least} to {most})"),
            ("A move", f"{self._cost(0)}, against {self._cost(1)}"),
        ]
        if self.llr is not None:
            outcome = {None: "undecided", "elo0": "elo0 accepted", "elo1": "elo1 accepted"}
            rows.append(("SPRT", f"{outcome[self.verdict]} (LLR {self.llr:+.2f})"))
        return rows

    def _conclusion(self) -> list[str]:
        low, high = self.score_interval
        more = self.more_games and f"about {counted(self.more_games, 'more game')}"
        if self.llr is not None:
            return [f"At this rate, the test would take {more}."] if more else []
        if low > 0.5 or high < 0.5:
            return [f"{printable(self.names[high < 0.5])} is stronger."]
        advice = f"If the score stays the same, {more} would show it."
        if self.score == 0.5:
            advice = f"The score is even, and it would take {more} to halve its interval."
        return ["These games do not show which is stronger.", *([advice] if more else [])]

    def _cost(self, side: int) -> str:
        nodes, seconds = self.nodes[side], self.seconds[side]
        time = "no moves" if seconds is None else f"{seconds * 1000:,.2f} ms"
        return time if nodes is None else f"{nodes:,.0f} nodes in {time}"


def _signed(utility: float) -> str:
    return f"{round(utility, 12) + 0.0:+.3g}"  # so that a rounding error is shown as +0


@frozen(kw_only=True)
class Rating:
    """One agent's row in the `Standings`.

    Attributes:
        name: The agent's name.
        elo: Its rating, with the mean of all at 0. None if the games do not link all the agents.
        elo_interval: The 95% confidence interval of `elo`.
        wins: The games that it won, in all its matches.
        draws: The games that it drew.
        losses: The games that it lost.
    """

    name: str
    elo: float | None
    elo_interval: tuple[float, float] | None
    wins: int
    draws: int
    losses: int

    @property
    def score(self) -> float:
        """Its share of the points, from 0 to 1, with a draw as a half."""
        return (self.wins + self.draws / 2) / (self.wins + self.draws + self.losses)


@frozen
class Standings:
    """A tournament's outcome. `str` gives the ratings and the cross table.

    Attributes:
        ratings: One for each agent, best first.
        matches: One for each two agents.
    """

    ratings: tuple[Rating, ...]
    matches: tuple[Match, ...]

    def score(self, name: str, opponent: str) -> float:
        """One cell of the cross table: what `name` scored against `opponent`, from 0 to 1."""
        if (score := self._scores().get((name, opponent))) is None:
            raise UsageError(f"No match was between {shown(name)} and {shown(opponent)}.")
        return score

    def __str__(self) -> str:
        return tabulated(self._rows(), left={1})

    def _repr_html_(self) -> str:
        head, *rows = self._rows()
        note = "A numbered column has each row's score against the agent of that number."
        return html_table(head, rows, notes=[note], left={1})

    def _rows(self) -> list[list[str]]:
        scores, places = self._scores(), [str(place + 1) for place in range(len(self.ratings))]
        rows = [["", "Agent", "Elo", "95% interval", "Won", "Drawn", "Lost", "Score", *places]]
        for place, row in zip(places, self.ratings, strict=True):
            elo = ["-", "-"]
            if row.elo_interval is not None:
                elo = [f"{row.elo:+.0f}", "{:+.0f} to {:+.0f}".format(*row.elo_interval)]
            results = [f"{count:,}" for count in (row.wins, row.draws, row.losses)]
            cross = [scores.get((row.name, other.name)) for other in self.ratings]
            cells = ["-" if score is None else f"{score:.1%}" for score in (row.score, *cross)]
            rows.append([place, printable(row.name), *elo, *results, *cells])
        return rows

    def _scores(self) -> dict[tuple[str, str], float]:
        forward = {match.names: match.score for match in self.matches}
        return forward | {(b, a): 1 - score for (a, b), score in forward.items()}


def standings_of(matches: Sequence[Match]) -> Standings:
    results: dict[str, list[tuple[int, int, int]]] = defaultdict(list)
    for m in matches:
        results[m.names[0]].append((m.wins, m.draws, m.losses))
        results[m.names[1]].append((m.losses, m.draws, m.wins))
    fit = statistics.fit_ratings({m.names: (m.games, m.score, m.score_interval) for m in matches})
    ratings = []
    for name, rows in results.items():
        wins, draws, losses = map(sum, zip(*rows, strict=True))
        elo, interval = fit.get(name, (None, None))
        ratings.append(
            Rating(name=name, elo=elo, elo_interval=interval, wins=wins, draws=draws, losses=losses)
        )
    ratings.sort(key=lambda row: -(row.score if row.elo is None else round(row.elo, 6)))
    return Standings(tuple(ratings), tuple(matches))


@define
class Effort:
    """What an agent spent on its moves."""

    moves: int = 0
    seconds: float = 0.0
    searches: int = 0  # the moves whose nodes are known
    nodes: int = 0

    def add(self, moves: int, seconds: float, searches: int, nodes: int) -> None:
        self.moves += moves
        self.seconds += seconds
        self.searches += searches
        self.nodes += nodes


class Summary(NamedTuple):
    """All that the results need of a finished game. It is much smaller than the game's moves."""

    id: str
    utilities: list[float]
    efforts: list[Effort]  # one for each seat


def summary_of(saved: SavedGame) -> Summary:
    efforts = [Effort() for _ in saved.seats]
    for mover, nodes, seconds in zip(saved.movers, saved.nodes, saved.seconds, strict=True):
        if seconds is not None and mover >= 0:
            efforts[mover].add(1, seconds, nodes is not None, nodes or 0)
    return Summary(saved.id, saved.utilities or [], efforts)


class SeatedGame(NamedTuple):
    """A finished game between two agents, with the seats that each of them had."""

    summary: Summary
    a: list[int]
    b: list[int]

    def swapped(self) -> "SeatedGame":
        return SeatedGame(self.summary, self.b, self.a)


def seated(summary: Summary, agents: Sequence[object], a: object, b: object) -> SeatedGame:
    """Find the seats of `a` and of `b`, given the agent in each seat."""
    ours, theirs = ([seat for seat, agent in enumerate(agents) if agent == side] for side in (a, b))
    return SeatedGame(summary, ours, theirs)


class Scoreboard:
    """Keeps track of which games have been played, and passes each whole block to `on_block`.

    Workers finish games in any order, but the result must not depend on that. So a block waits
    here for all the blocks before it, and none is passed on once a sequential test has decided.
    """

    def __init__(
        self,
        contest: Contest,
        players: int,
        on_block: Callable[[Pairing, int, list[SeatedGame]], None],
    ) -> None:
        self._contest, self._players, self._on_block = contest, players, on_block
        self._block_size = games_per_block(players)
        self._next_block: Counter[Pairing] = Counter()
        self._waiting: dict[tuple[int, int, int], dict[int, Summary]] = defaultdict(dict)
        self._blocks_by_points = [0] * (2 * self._block_size + 1)
        self.pairings = list(combinations(range(len(contest.agents)), 2))
        self.total = len(self.pairings) * contest.blocks * self._block_size
        self.received, self.sprt = 0, contest.sprt
        self.llr: float | None = None
        self.verdict: Verdict | None = None

    def unplayed(self) -> Iterator[ScheduledGame]:
        """Go block by block across the pairings, so that a stopped tournament is still even."""
        for number in range(self._contest.blocks):
            for (a, b), game in product(self.pairings, range(self._block_size)):
                if self.verdict:
                    return
                if not self._has(place := ScheduledGame(a, b, number, game)):
                    yield place

    def add(self, place: ScheduledGame, summary: Summary) -> None:
        if self._has(place):
            return
        self.received += 1
        self._waiting[place[:3]][place.game] = summary
        pairing = place.a, place.b
        while self._count_if_whole(*pairing, self._next_block[pairing]):
            self._next_block[pairing] += 1

    def close(self) -> None:
        """Count the whole blocks that lie beyond a gap, as a stopped match may leave."""
        for a, b, number in sorted(self._waiting):
            self._count_if_whole(a, b, number)

    def _has(self, place: ScheduledGame) -> bool:
        is_counted = place.block < self._next_block[place.a, place.b]
        return is_counted or place.game in self._waiting.get(place[:3], ())

    def _count_if_whole(self, a: int, b: int, number: int) -> bool:
        if self.verdict or len(self._waiting.get((a, b, number), ())) < self._block_size:
            return False
        games = [
            seated(summary, ScheduledGame(a, b, number, game).seats(self._players), a, b)
            for game, summary in sorted(self._waiting.pop((a, b, number)).items())
        ]
        self._on_block((a, b), number, games)
        if sprt := self.sprt:
            self._blocks_by_points[sum(_half_points(games))] += 1
            self.llr = sprt.llr(self._blocks_by_points)
            self.verdict = statistics.verdict_of(sprt, self.llr)
        return True


class Tally:
    """Adds up the blocks between two agents. `width` is the width of the utility range."""

    def __init__(self, names: tuple[str, str], width: float) -> None:
        self._names, self._width = names, width
        self._games: Counter[int] = Counter()  # by the half points that `a` won
        self._scores: Counter[float] = Counter()  # blocks, by the score of `a`
        self._difference = self._squares = 0.0
        self._ids: set[str] = set()
        self._efforts = Effort(), Effort()
        self.blocks = self.repeated_blocks = 0

    def add(self, games: Sequence[SeatedGame]) -> None:
        points = _half_points(games)
        self.blocks += 1
        self.repeated_blocks += all(game.summary.id in self._ids for game in games)
        self._games.update(points)
        self._scores[sum(points) / (2 * len(games))] += 1
        difference = _mean_when_alone(games) - _mean_when_alone([g.swapped() for g in games])
        step = difference - self._difference  # Welford's running mean and variance
        self._difference += step / self.blocks
        self._squares += step * (difference - self._difference)
        for summary, *sides in games:
            self._ids.add(summary.id)
            for total, seats in zip(self._efforts, sides, strict=True):
                for spent in (summary.efforts[seat] for seat in seats):
                    total.add(spent.moves, spent.seconds, spent.searches, spent.nodes)

    def match(self, test: Scoreboard | None = None) -> Match:
        """The result so far. `test` is the scoreboard that ran its sequential test, if any."""
        games, (a, b) = self._games.total(), self._efforts
        score = (self._games[2] + self._games[1] / 2) / games
        low, high = statistics.score_interval(self._scores)
        return Match(
            names=self._names,
            games=games,
            wins=self._games[2],
            draws=self._games[1],
            losses=self._games[0],
            score=score,
            score_interval=(low, high),
            elo=statistics.elo_of(statistics.short_of_perfect(score, games)),
            elo_interval=(statistics.elo_of(low), statistics.elo_of(high)),
            difference=self._difference,
            difference_interval=statistics.mean_interval(
                self._difference, self._squares, self.blocks, self._width
            ),
            distinct=len(self._ids),
            nodes=(_mean(a.nodes, a.searches), _mean(b.nodes, b.searches)),
            seconds=(_mean(a.seconds, a.moves), _mean(b.seconds, b.moves)),
            llr=test.llr if test else None,
            verdict=test.verdict if test else None,
            more_games=self._more_games(test, is_clear=low > 0.5 or high < 0.5),
        )

    def _more_games(self, test: Scoreboard | None, *, is_clear: bool) -> int | None:
        if test and test.sprt and test.llr is not None:
            needed = statistics.blocks_to_decide(test.sprt, test.llr, self.blocks)
            needed = None if test.verdict else needed
        else:
            needed = None if is_clear else statistics.blocks_to_tell(self._scores)
        if needed is None:
            return None
        blocks = max(1, needed - self.blocks)
        unit: int = 10 ** max(0, len(str(blocks)) - 2)  # it is rough, so round it up to two digits
        return -(-blocks // unit) * unit * self._games.total() // self.blocks


def _half_points(games: Sequence[SeatedGame]) -> list[int]:
    """For each game of a block, 2 if `a` won, 1 for a draw, and 0 if it lost."""
    points = []
    for game in games:
        # In a game for one player, each agent's game is set against the other's.
        compared = [game] if game.a and game.b else games
        ours = max(each.summary.utilities[seat] for each in compared for seat in each.a)
        theirs = max(each.summary.utilities[seat] for each in compared for seat in each.b)
        points.append((ours > theirs) + (ours >= theirs))
    return points


def _mean_when_alone(games: Sequence[SeatedGame]) -> float:
    """The mean utility of `a`, in those games of a block where it had the fewest seats."""
    fewest = min(len(game.a) for game in games if game.a)
    utilities = [g.summary.utilities[seat] for g in games if len(g.a) == fewest for seat in g.a]
    return sum(utilities) / len(utilities)


def _mean(total: float, count: int) -> float | None:
    return total / count if count else None
