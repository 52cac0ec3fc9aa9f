"""The outcome of a match, and its report."""

from attrs import field, frozen

from gamesearch.arena.sprt import Verdict
from gamesearch.text import counted, printable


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
        more, least, most = map(_signed, (self.difference, *self.difference_interval))
        lines = [
            f"{a} against {b}",
            f"Games       {self.games:,}, of which {self.distinct:,} distinct",
            f"Results     {counted(self.wins, 'win')}, {counted(self.draws, 'draw')}, "
            f"{counted(self.losses, 'loss')}",
            f"Score       {self.score:.1%} (95%: {low:.1%} to {high:.1%})",
            f"Elo         {self.elo:+.0f} (95%: {worst:+.0f} to {best:+.0f})",
            f"Utility     {more} more (95%: {least} to {most})",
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


def _signed(utility: float) -> str:
    return f"{round(utility, 12) + 0.0:+.3g}"  # what a mean's rounding leaves of 0 is 0


def _cost(match: Match, side: int) -> str:
    nodes, seconds = match.nodes[side], match.seconds[side]
    time = "no moves" if seconds is None else f"{seconds * 1000:,.2f} ms"
    return time if nodes is None else f"{nodes:,.0f} nodes in {time}"
