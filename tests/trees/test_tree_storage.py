"""Large and deep trees, and the limits on their size."""

from fractions import Fraction

import pytest
from forests import TOLL

from gamesearch import FormatError, UsageError
from gamesearch.trees import Leaf, Max, Tree, explain, parse, read, storage


def test_the_limits_are_refused(tmp_path, monkeypatch):
    with pytest.raises(FormatError, match="over 100,000 levels"):
        parse("max(" * 100_001)
    monkeypatch.setattr(storage, "MAX_NODES", 9)
    assert len(parse("max(" + "1, " * 8 + ") # ,,,,,,")) == len(parse(TOLL)) == 9
    for text in "max(" + "1, " * 9 + ")", TOLL.replace('t "" 0', 'p "" 2 1 "" { "" } 0\nt "" 0'):
        with pytest.raises(FormatError, match="over 9 nodes"):
            parse(text)
    monkeypatch.setattr("gamesearch.trees.tree.MAX_BYTES", 10**6)
    (tmp_path / "large").write_bytes(b" " * (10**6 + 1))
    with pytest.raises(FormatError, match="limit of 1 MB"):
        read(tmp_path / "large")


@pytest.mark.parametrize(
    ("head", "item", "message"),
    [
        ('EFG 2 R "" { ', '"" ', "over 64 players"),
        ('EFG 2 R "" { "" } t "" 1 "" { ', "1 ", "over 64 payoffs"),
        ("player1(payoffs(", "1, ", "over 64 payoffs"),
    ],
)
def test_a_list_past_its_limit_is_refused_without_reading_to_its_end(head, item, message):
    with pytest.raises(FormatError, match=message):
        parse(head + item * 200 + "?")


def test_shared_branches_cannot_blow_up():
    def doubled(times):
        branch = Leaf(1)
        for _ in range(times):
            branch = Max(branch, branch)
        return Tree(branch)

    assert len(doubled(3)) == 15
    with pytest.raises(UsageError, match="over 3,000,000 nodes"):
        doubled(100)


def test_a_deep_tree_needs_no_recursion_and_its_texts_stay_linear():
    tree = parse("chance(1/3: 0, 2/3: " * 10_000 + "1" + ")" * 10_000)
    assert tree.payoffs()[0] == Fraction(2, 3) ** 10_000
    assert parse(str(tree)) == tree
    report = explain(tree, prune=True)
    assert "Value: ~1.22295e-1761" in report
    assert max(len(report), len(str(tree))) < 250 * len(tree)


def test_exact_values_have_a_limit(monkeypatch):
    monkeypatch.setattr(storage, "MAX_VALUE_BITS", 100)
    with pytest.raises(UsageError, match="past the limit"):
        parse("chance(1/3: 0, 2/3: " * 100 + "1" + ")" * 100).payoffs()
