"""The table of a tournament."""

from collections.abc import Sequence

from attrs import frozen

from gamesearch.arena.outcome import Match
from gamesearch.arena.ratings import rate
from gamesearch.errors import UsageError, shown
from gamesearch.text import printable, tabulated


@frozen(kw_only=True)
class Rating:
    """One agent's row in the `Standings`.

    Attributes:
        name: The agent's.
        elo: Its rating, with the mean of all at 0. None if the games do not link all the agents.
        elo_interval: The 95% interval of that.
        wins: Over all its matches.
        draws: The same.
        losses: The same.
    """

    name: str
    elo: float | None
    elo_interval: tuple[float, float] | None
    wins: int
    draws: int
    losses: int

    @property
    def score(self) -> float:
        """From 0 to 1, with a draw as a half."""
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
        return tabulated(rows, left={1})

    def _scores(self) -> dict[tuple[str, str], float]:
        forward = {match.names: match.score for match in self.matches}
        return forward | {(b, a): 1 - score for (a, b), score in forward.items()}


def standings_of(matches: Sequence[Match]) -> Standings:
    names = list(dict.fromkeys(name for match in matches for name in match.names))
    rated = rate(names, matches)
    ratings = []
    for index, name in enumerate(names):
        results = [
            (m.wins, m.draws, m.losses) if m.names[0] == name else (m.losses, m.draws, m.wins)
            for m in matches
            if name in m.names
        ]
        wins, draws, losses = map(sum, zip(*results, strict=True))
        elo, interval = None, None
        if rated:
            elo, margin = rated[index]
            interval = elo - margin, elo + margin
        ratings.append(
            Rating(name=name, elo=elo, elo_interval=interval, wins=wins, draws=draws, losses=losses)
        )
    ratings.sort(key=lambda row: -(row.score if row.elo is None else round(row.elo, 6)))
    return Standings(tuple(ratings), tuple(matches))
