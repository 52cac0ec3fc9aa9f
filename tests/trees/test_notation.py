"""The text notation, as people type it."""

from fractions import Fraction

import pytest
from forests import CLEAN

from gamesearch import FormatError
from gamesearch.trees import parse


@pytest.mark.parametrize(
    "text",
    [
        CLEAN.replace(" ", ""),
        CLEAN.replace("max", "MAX").replace("chance", "Chance"),
        CLEAN.replace("-", "\u2212"),
        CLEAN.replace("-", "\u2013 "),
        CLEAN.replace(" ", "\xa0"),
        CLEAN.replace(" ", "\u200b\u202f\t"),
        CLEAN.replace(")", ",)"),
        CLEAN.replace(", ", ", # a comment, with (brackets: 0,5\r"),
        "\ufeff# a title\n\n" + CLEAN.replace("(", " (\r\n") + "\n# the end",
        CLEAN.replace("0.9", "90 %").replace("0.1", "1 / 10").replace("0.5", "\xbd"),
        CLEAN.replace("0.9", ".9").replace("2.5", "25e-1").replace(": 4", ": +4."),
        CLEAN.replace("left", '"left"').replace("right", "\u201cright\u201d"),
        CLEAN.replace("left", "'left'"),
    ],
)
def test_typing_varies_and_the_tree_does_not(text):
    assert parse(text) == parse(CLEAN)


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("7", 7),
        ("A = min(go left = 1, 2b = 0)", 0),
        ("chance(heads = 1/4: 8, 3/4: tails = 0)", 2),
        ("chance(0: 100, 1: 3)", 3),
        ("chance(1/2:1,1/2:4)", Fraction(5, 2)),
        ("min(3,12,8)", 3),
        ("max(min(0,5), min(2,4))", 2),
        ("player2(player1(payoffs(1, 2), payoffs(3, 0)), payoffs(7, 1))", 7),
    ],
)
def test_the_notation(text, value):
    assert parse(text).payoffs()[0] == value


@pytest.mark.parametrize(
    ("text", "column", "message"),
    [
        ("0,5", 2, "write 0.5"),
        ("max(0,5)", 6, "write 0.5"),
        ("max(1,5, 2)", 6, "write 1.5"),
        ("max(2, 1,5)", 9, "write 1.5"),
        ("max(min(1,5), min(2, 3))", 10, "write 1.5"),
        ("max(a=0,5,b=1,5)", 8, "write 0.5"),
        ("max(1,000,2)", 6, "write 1000 or 1.000"),
        ("chance(0,5: 1, 0,5: 4)", 9, "write 0.5"),
        ("chance(0,5:1,0,5:4)", 9, "write 0.5"),
        ("chance(1/2: 0,5, 1/2: 4)", 14, "write 0.5"),
        ("max(1,5; 2,5)", 8, "decimals with a point"),
        ("max(1, chance(0.33: 1, 0.33: 2, 0.33: 3))", 8, "sum to 0.99. .*1/3"),
        ("chance(0.5: 1, 0.4999999999: 2)", 1, "sum to 1 - "),
        ("chance(0.5: 1, 2)", 1, "a probability on only 1"),
        ("chance(50: 1, 50: 2)", 8, "not from 0 to 1"),
        ("chance(-0.5: 1, 1.5: 2)", 8, "not from 0 to 1"),
        ("chance(50%, 1, 50%, 2)", 8, "follow it with a colon"),
        ("chance(1/2: 1/2: 3)", 13, "two probabilities"),
        ("max(0.5: 1, 0.5: 2)", 5, "Only the branches of a chance"),
        ("max(left: 1)", 5, "follow it with ="),
        ("max(a = b = 1)", 9, "one label"),
        ("max(1 2)", 7, "Expected a comma"),
        ("max(3 left = 4)", 7, "Expected a comma"),
        ("max(1\xa0000)", 7, "Expected a comma"),
        ("max(1\xbd)", 5, "Expected a number"),
        ("max(1.2.3)", 5, "Expected a number"),
        ("max(3-2)", 5, "Expected a number"),
        ("max(1,, 2)", 7, "Remove the comma"),
        ("max({1, 2}, {3, 4})", 5, "Expected a number"),
        ("max[1, 2]", 4, "round brackets"),
        ("max(1, min())", 8, "empty"),
        ("max(1, min(2, 3)", 1, "never closed"),
        ("max(1, 2))", 10, "Remove it"),
        ("max(1) min(2)", 8, "one tree"),
        ("mux(1)", 1, "'mux'"),
        ("max(nan, inf)", 5, "'nan'"),
        ("max(1/0)", 5, "divides by zero"),
        ("max(1e999999999)", 5, "past the limits"),
        ("max(" + "9" * 5000 + ")", 5, "past the limits"),
        ("player0(1)", 1, "from player1"),
        ("player1(payoffs(1, 2), payoffs(1))", 24, "has 1 payoff, but"),
        ("# nothing", 10, "Complete the tree"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_a_mistake_is_placed_and_explained(text, column, message):
    with pytest.raises(FormatError, match=f"Line 3, column {column}: .*{message}"):
        parse("# title\r\n\r" + text)
