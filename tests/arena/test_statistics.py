"""The sequential test and the confidence intervals."""

import math
from random import Random

import pytest
from players import Between, Duel
from pytest import approx  # noqa: PT013

from gamesearch import Sprt, UsageError, match
from gamesearch.arena import statistics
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


@pytest.mark.parametrize(("degrees", "point"), [(1, 12.706), (2, 4.303), (3, 3.182), (30, 2.042)])
def test_students_interval_matches_the_tables(degrees, point):
    count = degrees + 1
    assert statistics.mean_interval(0, degrees * count, count, 99)[1] == approx(point, abs=0.005)


@pytest.mark.parametrize("arguments", [(5, 0), (0, math.nan), (0, 1e9), (0, 5, 0), (0, 5, 0.1, 1)])
def test_a_bad_test_is_refused(arguments):
    with pytest.raises(UsageError, match="sequential test"):
        Sprt(*arguments)
