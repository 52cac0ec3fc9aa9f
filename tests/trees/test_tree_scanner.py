"""What the readers of both formats share: tokens, numbers and the places of errors."""

import tracemalloc

import pytest
from forests import CLEAN, TOLL
from generated import seeds
from hypothesis import given

from gamesearch import FormatError
from gamesearch.trees import explain, parse
from gamesearch.trees.scanner import token_pattern


@given(seeds)
def test_damaged_text_gives_a_tree_or_a_message(rng):
    for text in list(CLEAN), list(TOLL):
        for _ in range(rng.randint(1, 3)):
            place = rng.randrange(len(text))
            text[place : place + rng.randint(0, 2)] = rng.choice('(),:="{}#%/-.e0 \n\\\0\xb2\u0663')
        try:
            outcome = explain(parse("".join(text)))
        except FormatError as error:
            outcome = str(error)
        assert outcome.startswith("Line ") or "\nValue: " in outcome


@pytest.mark.parametrize(
    "text", ["#\n" * 10**5 + "1", '"' + '\\"' * 10**5], ids=["notes", "quotes"]
)
def test_a_long_token_takes_no_memory_to_match(text):
    pattern = token_pattern()
    tracemalloc.start()
    pattern.match(text)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < len(text)


def test_a_huge_exponent_is_refused_in_any_script():
    with pytest.raises(FormatError, match="past the limits"):
        parse("1e" + "\u0669" * 9)  # Arabic-Indic nines
