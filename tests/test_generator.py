"""The generator that `determinize` is given."""

from collections import Counter
from copy import deepcopy
from random import Random

import pytest

from gamesearch.generator import MODULUS, MULTIPLIER, seeded


def shuffled(rng):
    rng.shuffle(items := [0, 1, 2])
    return tuple(items)


@pytest.mark.parametrize(
    "draw",
    [
        shuffled,
        lambda rng: tuple(rng.sample("abcd", 2)),
        lambda rng: tuple(rng.sample("ab", 2, counts=[1, 3])),
        lambda rng: tuple(rng.choices("abc", [0, 1, 3], k=2)),
        lambda rng: rng.choices("abc", cum_weights=[1, 1, 4])[0],
        lambda rng: (rng.randint(-1, 1), rng.choice("ab")),
        lambda rng: rng.randrange(9, 0, -4),
        lambda rng: rng.randrange(3 * 2**70) >> 70,
        lambda rng: (int(rng.uniform(2, 4)), rng.gauss() > 1),
    ],
)
def test_it_draws_as_pythons_does_from_the_seeds_that_a_kernel_gives(draw):
    seeds = [pow(MULTIPLIER, n, MODULUS) for n in range(1, 4_001)]
    ours, rng = Counter(draw(seeded(seed)) for seed in seeds), Random(0)
    theirs = Counter(draw(rng) for _ in seeds)
    assert ours.keys() == theirs.keys()
    assert all(abs(ours[each] - count) < 6 * count**0.5 for each, count in theirs.items())


def test_its_state_can_be_kept_and_copied():
    rng = seeded(5)
    state, twin, first = rng.getstate(), deepcopy(rng), rng.random()
    rng.setstate(state)
    assert rng.random() == twin.random() == first
    with pytest.raises(ValueError, match="does not match"):
        rng.choices("abc", cum_weights=[1, 2])


def test_a_set_is_refused_with_advice_to_sort_it():
    with pytest.raises(TypeError, match="use sorted"):
        seeded(5).sample({1, 2}, 1)


def test_seeding_it_again_repeats_its_draws():
    rng = seeded(5)
    first, second = ((rng.seed(3), rng.gauss()) for _ in range(2))
    assert first == second
