"""Intervals, the sequential test and ratings."""

import math
from random import Random

import attrs
import pytest
from players import Between, Duel
from pytest import approx  # noqa: PT013

from gamesearch import RandomAgent, Sprt, UsageError, match, tournament
from gamesearch.arena import statistics
from gamesearch.arena.results import Effort, SeatedGame, Summary, Tally, standings_of
from gamesearch.arena.statistics import verdict_of


def test_the_sequential_test_gives_fastchesss_figures():
    assert Sprt(0.5, 2.5).llr((223, 9863, 21279, 10037, 246)) == approx(-3.07, rel=0.01)
    assert Sprt(0, 2, normalised=True).llr((365, 16618, 36229, 16974, 390)) == approx(
        2.25, rel=0.01
    )
    assert Sprt().limits == approx((-2.944, 2.944), abs=1e-3)


@pytest.mark.parametrize("normalised", [False, True])
def test_one_sided_results_move_the_ratio_steadily_the_right_way(normalised):
    test = Sprt(0, 20, normalised=normalised)
    for place, sign in (4, 1), (0, -1), (2, -1):
        ratios = [sign * test.llr([n * (i == place) for i in range(5)]) for n in (1, 10, 100, 3000)]
        assert ratios == sorted(ratios)
        assert ratios[0] < 1 < 3 < ratios[-1]


@pytest.mark.parametrize(("elo", "right"), [(0, "elo0"), (100, "elo1")])
def test_the_sequential_test_keeps_its_error_rates(elo, right):
    rng, test, wrong = Random(elo), Sprt(0, 100), 0
    for _ in range(100):
        counts, verdict = [0] * 5, None
        while verdict is None:
            counts[sum(2 * (rng.random() < statistics.score_of(elo)) for _ in "ab")] += 1
            verdict = verdict_of(test, test.llr(counts))
        wrong += verdict != right
    assert wrong <= 9


def test_an_agent_against_itself_is_covered_about_95_times_in_100():
    results = [match(Duel(), Between(), Between(), games=40, seed=s, opening=0) for s in range(300)]
    for field in "elo_interval", "difference_interval":
        ends = [getattr(result, field) for result in results]
        assert 0.92 <= sum(low <= 0 <= high for low, high in ends) / len(results) <= 0.98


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


def test_a_perfect_score_gives_a_bound():
    result = tallied([(1, 1)] * 50)
    assert result.score_interval == (approx(0.025 ** (1 / 50)), 1)
    assert result.elo_interval == (approx(446, abs=1), math.inf)
    assert result.elo == approx(400 * math.log10(199))
    assert "a is stronger" in str(result)
    assert tallied([(-1, -1)]).elo_interval[0] == -math.inf
    assert "do not show" in str(tallied([(1, 1)]))


@pytest.mark.parametrize(("degrees", "point"), [(1, 12.706), (2, 4.303), (3, 3.182), (30, 2.042)])
def test_students_interval_matches_the_tables(degrees, point):
    count = degrees + 1
    assert statistics.mean_interval(0, degrees * count, count, 99)[1] == approx(point, abs=0.005)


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


@pytest.mark.parametrize("arguments", [(5, 0), (0, math.nan), (0, 1e9), (0, 5, 0), (0, 5, 0.1, 1)])
def test_a_bad_test_is_refused(arguments):
    with pytest.raises(UsageError, match="sequential test"):
        Sprt(*arguments)
