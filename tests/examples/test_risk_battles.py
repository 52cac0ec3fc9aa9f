"""RISK's battles: the two models, and the dice."""

from collections import Counter
from fractions import Fraction
from functools import cache
from itertools import product
from random import Random

import pytest
from pytest import approx  # noqa: PT013

from gamesearch import UsageError
from gamesearch.examples.risk import exact_outcomes, roll_battle, three_outcomes

# Osborne (2003): the chance of conquest, in thousandths, for 1 to 10 armies that attack and defend.
OSBORNE = """
417 106 27 7 2 0 0 0 0 0
754 363 206 91 49 21 11 5 3 1
916 656 470 315 206 134 84 54 33 21
972 785 642 477 359 253 181 123 86 57
990 890 769 638 506 397 297 224 162 118
997 934 857 745 638 521 423 329 258 193
999 967 910 834 736 640 536 446 357 287
1000 980 947 888 818 730 643 547 464 380
1000 990 967 930 873 808 726 646 558 480
1000 994 981 954 916 861 800 724 650 568
"""


@pytest.mark.parametrize(
    ("attackers", "defenders", "even", "bad", "good"),
    [
        (10, 4, (4, 4), (6, 4), (2, 4)),
        (10, 8, (8, 8), (9, 6), (4, 8)),
        (10, 3, (3, 3), (5, 3), (1, 3)),
        (5, 4, (3, 3), (4, 2), (2, 4)),
        (3, 9, (2, 2), (2, 1), (2, 4)),
        (2, 1, (1, 0), (1, 0), (0, 1)),
    ],
)
def test_three_outcomes_gives_the_rules_table(attackers, defenders, even, bad, good):
    expected = Counter({even: 0.5}) + Counter({bad: 0.2}) + Counter({good: 0.3})
    assert dict(three_outcomes(attackers, defenders)) == approx(dict(expected))


@pytest.mark.parametrize(("model", "most"), [(three_outcomes, 60), (exact_outcomes, 25)])
def test_outcomes_are_legal_distinct_and_sum_to_1(model, most):
    for attackers, defenders in product(range(2, most + 1), range(1, most + 1)):
        outcomes = model(attackers, defenders)
        assert len(dict(outcomes)) == len(outcomes)
        assert sum(odds for _, odds in outcomes) == approx(1, abs=1e-12)
        for (lost, slain), odds in outcomes:
            assert (odds > 0, lost + slain > 0, 0 <= slain <= defenders) == (True,) * 3
            assert 0 <= lost <= attackers - 1 - (slain == defenders)


def conquest(attackers, defenders):
    return sum(
        odds for (_, slain), odds in exact_outcomes(attackers, defenders) if slain == defenders
    )


def test_exact_outcomes_gives_osbornes_table():
    for attackers, row in enumerate(OSBORNE.strip().splitlines(), 2):
        found = [1000 * conquest(attackers, defenders) for defenders in range(1, 11)]
        assert found == approx(list(map(int, row.split())), abs=0.51)


@cache
def every_throw(attack, defence):
    losses = Counter()
    for faces in product(range(6), repeat=attack + defence):
        pairs = zip(sorted(faces[:attack])[::-1], sorted(faces[attack:])[::-1], strict=False)
        won = [ours > theirs for ours, theirs in pairs]
        losses[won.count(False), won.count(True)] += Fraction(1, 6 ** len(faces))
    return losses


@cache
def by_recursion(attackers, defenders):
    if attackers == 1 or defenders == 0:
        return {(0, 0): 1}
    ends = Counter()
    for (lost, slain), odds in every_throw(min(3, attackers - 1), min(2, defenders)).items():
        for (more, others), then in by_recursion(attackers - lost, defenders - slain).items():
            ends[lost + more, slain + others] += odds * then
    return dict(ends)


def test_exact_outcomes_equals_counting_every_throw():
    for battle in product(range(2, 9), range(1, 8)):
        assert dict(exact_outcomes(*battle)) == approx(by_recursion(*battle), rel=1e-12)


@pytest.mark.parametrize("battle", [(2, 1), (3, 2), (7, 5)])
def test_rolled_battles_agree_with_the_exact_odds(battle):
    rng, rolls = Random(0), Counter()
    for _ in range(4000):
        rounds = roll_battle(*battle, rng)
        rolls[sum(r.attacker_loss for r in rounds), sum(r.defender_loss for r in rounds)] += 1
    expected = dict(exact_outcomes(*battle))
    assert set(rolls) == set(expected)
    for losses, odds in expected.items():
        assert abs(rolls[losses] - 4000 * odds) < 4 * (4000 * odds * (1 - odds)) ** 0.5


def test_a_huge_battle():
    first = roll_battle(1000, 1000, Random(0))[0]
    assert (len(first.attack), len(first.defence)) == (3, 2)
    assert sum(odds for _, odds in exact_outcomes(1000, 1000)) == approx(1)
    assert 0.99 < conquest(1000, 1000) < 1


@pytest.mark.parametrize("battle", [(1, 1), (5, 0), (2.5, 1)])
def test_an_impossible_battle_is_refused(battle):
    for function in exact_outcomes, three_outcomes, lambda *sides: roll_battle(*sides, Random(0)):
        with pytest.raises(UsageError, match="2 or more attackers"):
            function(*battle)
