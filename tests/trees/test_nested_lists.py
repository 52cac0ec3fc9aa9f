"""Nested lists, in text and in Python, as trees in which Max and Min take turns."""

import json
from fractions import Fraction
from random import Random

import pytest

from gamesearch import FormatError, UsageError
from gamesearch.trees import Chance, Decision, Leaf, Max, Min, Tree, parse, storage


def random_lists(rng, depth):
    if depth == 0 or rng.random() < 0.2:
        return rng.choice((1, 3, 12, -4, 0.5, -2.25))
    return [random_lists(rng, depth - 1) for _ in range(rng.randint(1, 3))]


def spelled_out(item, mover=Max, opponent=Min):
    if not isinstance(item, list):
        return item
    return mover(*(spelled_out(each, opponent, mover) for each in item))


def test_lists_are_max_and_min_in_turn():
    for seed in range(100):
        lists = random_lists(Random(seed), 4)
        texts = repr(lists), json.dumps(lists, indent=2), json.dumps(lists, separators=(",", ":"))
        assert {Tree(lists), *map(parse, texts)} == {Tree(spelled_out(lists))}


@pytest.mark.parametrize(
    ("text", "meaning"),
    [
        ("[[3,5],[2,9]]", "max(min(3, 5), min(2, 9))"),
        ("[[3,5], [0,9]]", "max(min(3, 5), min(0, 9))"),
        ("[ # [note]\n [-1/3, 2,], 4,\n]", "max(min(-1/3, 2), 4)"),
        ("tree = [a = [1, 2], 'b]' = 3]", 'tree = max(a = min(1, 2), "b]" = 3)'),
        ("min([1, [2, 3]], 4)", "min(max(1, min(2, 3)), 4)"),
        ("min(only = [1, 2])", "min(only = max(1, 2))"),
        ("[max([1, 2], 3), [4]]", "max(max(min(1, 2), 3), min(4))"),
        ("[chance([1, 2], [3, 4]), 5]", "max(chance(min(1, 2), min(3, 4)), 5)"),
        ("chance(1/2: [0, 2], 1/2: [1, 4])", "chance(max(0, 2), max(1, 4))"),
    ],
)
def test_a_list_is_the_opposite_of_the_decision_above_it(text, meaning):
    assert parse(text) == parse(meaning)


def test_lists_mix_with_nodes_in_python():
    shared = [1, Fraction(1, 3)]
    tree = Tree([shared, Min(shared, 2), Chance((1, shared)), Leaf(4, label="a")])
    assert tree == parse("max(min(1, 1/3), min(max(1, 1/3), 2), chance(min(1, 1/3)), a = 4)")


@pytest.mark.parametrize(
    ("text", "column", "message"),
    [
        ("[]", 1, "list is empty"),
        ("[1, [ ]]", 5, "list is empty"),
        ("[[1, 2], [3", 10, r"never closed. Add a \]"),
        ("[[1, 2), 3]", 7, r"comma or \], but .* line 2, column 2 is still open"),
        ("[min(1, 2,], 3]", 11, r"comma or \), but .* line 2, column 2 is still open"),
        ("[1, 2]]", 7, "Remove it"),
        ("[1, 2], [3, 4]", 7, "one tree"),
        ("[[1, 2] [3, 4]]", 9, "Expected a comma"),
        ("[(1, 2), (3, 4)]", 2, "square brackets"),
        ("[1,5, 2]", 3, "write 1.5"),
        ("[a = 2,5]", 7, "write 2.5"),
        ("[0.5: 1, 0.5: 2]", 2, "Only the branches of a chance"),
        ("[1, max([3, 12])]", 5, "stands alone"),
        ("chance([0.5, 3], [0.5, [1, 2]])", 1, "pairs of a probability"),
        ("player1([1, 2], [3, 0])", 9, r"payoffs\(1, 2\)"),
    ],
)
def test_a_mistake_in_a_list_is_placed_and_explained(text, column, message):
    with pytest.raises(FormatError, match=f"Line 2, column {column}: .*{message}"):
        parse("\n" + text)


@pytest.mark.parametrize(
    ("root", "message"),
    [
        ([], "^This list is empty"),
        ([1, [2, []]], r"At \[1\]\[1\] in the list: This list is empty"),
        ([[1, "2"]], r"At \[0\]\[1\] in the list: '2' is not a branch"),
        ([(1, 2)], "is not a branch"),
        ([1, True], "not a finite number"),
        (Chance([0.25, 3], [0.75, 4]), "pairs of a probability"),
        (Decision(0, [1, 2], [3, 0]), r"Leaf\(\(1, 2\)\)"),
    ],
)
def test_a_bad_list_in_python_is_explained(root, message):
    with pytest.raises(UsageError, match=message):
        Tree(root)


def test_leaves_of_0_and_1_are_not_taken_for_probabilities():
    assert parse("[chance([0, 5], [1, 4]), 2]") == parse("max(chance(min(0, 5), min(1, 4)), 2)")


def test_a_list_that_contains_itself_is_refused():
    lists = [1, [2]]
    lists[1].append(lists)
    with pytest.raises(UsageError, match=r"At \[1\]\[1\] in the list: This list contains itself"):
        Tree(lists)


def test_lists_may_be_deep_and_have_the_usual_limits(monkeypatch):
    deep, doubled = 7, 1
    for _ in range(5000):
        deep, doubled = [deep], [doubled, doubled]
    assert Tree(deep) == parse("[" * 5000 + "7" + "]" * 5000)
    assert Tree(deep).payoffs() == (7, -7)
    with pytest.raises(UsageError, match="over 3,000,000 nodes"):
        Tree(doubled)
    monkeypatch.setattr(storage, "MAX_LEVELS", 4999)
    with pytest.raises(UsageError, match="over 4,999 levels"):
        Tree(deep)
    monkeypatch.setattr(storage, "MAX_NODES", 4)
    assert len(Tree([[1, 2]])) == len(parse("[[1, 2,],]")) == 4
    with pytest.raises(UsageError, match="over 4 nodes"):
        Tree([[1, 2], "never reached"])
    with pytest.raises(FormatError, match="over 4 nodes"):
        parse("[[[[[?")
