"""Adding games up to a `Match`, and matches up to `Standings`."""

import math

import attrs
import pytest
from players import Between, Duel
from pytest import approx  # noqa: PT013

from gamesearch import RandomAgent, Sprt, match, tournament
from gamesearch.arena.results import Effort, SeatedGame, Summary, Tally, standings_of


def tallied(pairs, names=("a", "b")):
    tally = Tally(names, width=2)
    for pair in pairs:
        tally.add([SeatedGame(Summary("", [u, -u], [Effort(), Effort()]), [0], [1]) for u in pair])
    return tally.match()


def test_a_difference_that_is_only_rounding_is_written_as_zero():
    game = Duel()
    result = match(game, RandomAgent(game), RandomAgent(game), games=2)
    assert "Utility     +0 more" in str(attrs.evolve(result, difference=-9e-18))


def test_the_interval_is_over_pairs():
    split = tallied([(1, -1)] * 48 + [(1, 1), (-1, -1)])
    swept = tallied([(1, 1), (-1, -1)] * 25)
    assert (split.wins, split.elo) == (swept.wins, swept.elo) == (50, 0)
    assert split.elo_interval[1] < 30 < 90 < swept.elo_interval[1]


@pytest.mark.parametrize(
    "pairs",
    [
        [(1, 1)] * 4 + [(1, -1)] * 4 + [(-1, -1)] * 2,
        [(1, 1)] * 2 + [(1, 0)] * 3 + [(-1, 0)] * 9 + [(-1, -1)],
        [(1, -1)] * 30 + [(1, 1)],
        [(1, 0)],
        [(-1, -1)],
    ],
)
def test_a_match_that_shows_nothing_says_how_many_more_games_would(pairs):
    def shows(times):
        return "is stronger." in str(tallied(pairs * times)).replace("which is stronger", "")

    result = tallied(pairs)
    times = (result.games + result.more_games) / result.games
    assert shows(math.ceil(times))
    assert not shows(math.floor(0.9 * times))
    assert f"about {result.more_games} more games would show it" in str(result)
    assert tallied(pairs * math.ceil(times)).more_games is None


def test_an_even_match_or_an_undecided_test_also_gives_a_number_of_games():
    assert "take about 60 more games to halve" in str(tallied([(1, 1), (-1, -1)] * 5))
    game = Duel()
    result = match(game, RandomAgent(game), RandomAgent(game), games=40, sprt=Sprt())
    rate = abs(result.llr) / 40
    assert (40 + result.more_games) * rate == approx(Sprt().limits[1], rel=0.1)
    assert f"the test would take about {result.more_games:,} more games" in str(result)


def test_a_perfect_score_gives_a_bound():
    result = tallied([(1, 1)] * 50)
    assert result.score_interval == (approx(0.025 ** (1 / 50)), 1)
    assert result.elo_interval == (approx(446, abs=1), math.inf)
    assert result.elo == approx(400 * math.log10(199))
    assert "a is stronger" in str(result)
    assert tallied([(-1, -1)]).elo_interval[0] == -math.inf
    assert "do not show" in str(tallied([(1, 1)]))


def test_ratings_recover_consistent_odds():
    def won(share, names):
        return tallied([(1, 1)] * round(90 * share) + [(-1, -1)] * round(90 - 90 * share), names)

    matches = [won(2 / 3, ("a", "b")), won(2 / 3, ("b", "c")), won(1 / 5, ("c", "a"))]
    step = 400 * math.log10(2)
    assert [row.elo for row in standings_of(matches).ratings] == approx([step, 0, -step], abs=1e-6)
    low, high = matches[0].elo_interval
    best = standings_of(matches[:1]).ratings[0]
    margin = best.elo_interval[1] - best.elo
    assert (best.elo, margin) == approx((step / 2, (high - low) / 4), rel=0.03)
    apart = standings_of([*matches, won(2 / 3, ("d", "e"))])
    assert [row.elo for row in apart.ratings] == [None] * 5


def test_ratings_of_equal_agents_cover_zero():
    tables = [tournament(Duel(), [Between()] * 3, games=30, seed=s, opening=0) for s in range(40)]
    ends = [row.elo_interval for table in tables for row in table.ratings]
    assert 0.9 <= sum(low <= 0 <= high for low, high in ends) / len(ends) < 1
