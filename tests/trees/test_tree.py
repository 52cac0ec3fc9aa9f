"""A tree as a game, and the ways to make one: in Python, from a file, or by unfolding."""

import copy
import pickle
from decimal import Decimal
from fractions import Fraction

import pytest
from forests import CLEAN, GAMBLES, TOLL, any_trees, zero_sum_trees
from games import Nim, Wide
from hypothesis import given
from pytest import approx  # noqa: PT013

from gamesearch import AlphaBeta, Budget, Expectiminimax, FormatError, LimitError, MaxN, UsageError
from gamesearch.examples.pig import Pig, Table
from gamesearch.trees import (
    Chance,
    Decision,
    Leaf,
    Max,
    Min,
    Tree,
    explain,
    parse,
    read,
    unfold,
    write,
)


@given(zero_sum_trees)
def test_a_tree_and_the_engines_agree(solved):
    tree, payoffs = solved
    assert list(map(tree.payoffs, tree)) == payoffs
    for engine in Expectiminimax(tree), AlphaBeta(tree):
        for seat in 0, 1:
            assert engine.value(tree.initial(), seat) == approx(payoffs[0][seat], abs=1e-9)


@given(any_trees)
def test_a_tree_and_maxn_agree_for_any_number_of_players(solved):
    tree, payoffs = solved
    assert list(map(tree.payoffs, tree)) == payoffs
    root, engine = tree.initial(), MaxN(tree)
    assert [engine.value(root, seat) for seat in range(tree.players)] == approx(payoffs[0])
    if tree.best_action() is not None:
        assert engine.search(root).action == tree.best_action()


def test_a_tree_compiles():
    tree = parse(GAMBLES.format(2, 3, "min(4, 4)"))
    result = AlphaBeta(tree, native=True).search(tree.initial())
    assert (result.action, result.value, result.exact) == (0, approx(2.1), True)


def test_python_builds_what_the_notation_says():
    thirds = Chance((1 / 3, 0.1), (2 / 3, Decimal("0.4")), label="left")
    built = Tree(Max(thirds, Chance(1, Min(2, Leaf(Fraction(1, 7), label="x")))))
    assert built == parse("max(left = chance(1/3: 0.1, 2/3: 0.4), chance(1, min(2, x = 1/7)))")
    assert built != parse("max(left = chance(1/3: 0.1, 2/3: 0.4), chance(1, min(2, y = 1/7)))")
    assert [built.action_name(built.initial(), action) for action in (0, 1)] == ["left", "2"]
    assert pickle.loads(pickle.dumps(built)).payoffs() == (Fraction(4, 7), Fraction(-4, 7))


@pytest.mark.parametrize(
    "clone", [copy.copy, copy.deepcopy, lambda t: pickle.loads(pickle.dumps(t))]
)
def test_a_copy_keeps_the_values_and_the_names(clone):
    tree = parse(TOLL)
    report = explain(tree)
    assert (clone(tree), explain(clone(tree))) == (tree, report)


@pytest.mark.parametrize(
    ("build", "message"),
    [
        (lambda: Max(), "at least one branch"),
        (lambda: Max([1, 2]), "argument of its own"),
        (lambda: Max(float("nan")), "not a finite number"),
        (lambda: Max(10**101), "past the limits"),
        (lambda: Chance((0.5, 1), (0.49, 2)), "sum to 0.99"),
        (lambda: Chance((1.5, 1), (-0.5, 2)), "not from 0 to 1"),
        (lambda: Chance((0.5, 1), 2), "or none"),
        (lambda: Tree(Min(Leaf((1, 1)))), "single numbers"),
        (lambda: Tree(Decision(2, 1, 2)), "payoffs for only 2 players"),
        (lambda: Tree(Max(1, Leaf((1, 2, 3)))), "has 3 payoffs"),
        (lambda: Tree(Max(Leaf(()), 1)), "from 1 to 64 payoffs, not 0"),
        (lambda: explain(Max(1)), "Pass a Tree"),
    ],
)
def test_a_bad_tree_is_refused(build, message):
    with pytest.raises(UsageError, match=message):
        build()


@pytest.mark.parametrize("depth", [1, 2, 3])
def test_an_unfolded_game_has_the_value_of_a_search(depth):
    game, state = Pig(players=3, goal=20), Table((12, 15, 3), 5, 0, 0)
    tree = unfold(game, depth, game.estimate, state=state)
    result = MaxN(game, game.estimate).search(state, Budget(depth=depth))
    assert tree.payoffs()[0] == approx(result.value)
    assert tree.action_name(tree.initial(), tree.best_action()) == game.action_name(
        state, result.action
    )


def test_unfolding_stops_at_the_games_end_and_at_its_limit():
    assert unfold(Nim(2), 9) == parse("max(1 = min(1 = -1), 2 = 1)")
    with pytest.raises(LimitError, match="over 500 nodes"):
        unfold(Wide(), 9, max_nodes=500)


@given(any_trees)
def test_writing_and_reading_back_changes_nothing(tmp_path_factory, solved):
    tree, payoffs = solved
    for name in "tree.txt", "tree.efg":
        path = tmp_path_factory.getbasetemp() / name
        write(tree, path)
        back = read(path)
        assert back == tree
        assert (str(back), list(map(back.payoffs, back))) == (str(tree), payoffs)


@pytest.mark.parametrize(
    "encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252"]
)
@pytest.mark.parametrize("text", [CLEAN.replace("left", "café"), TOLL.replace("pay", "café")])
def test_saving_varies_and_the_tree_does_not(tmp_path, text, encoding):
    (tmp_path / "saved").write_bytes(text.replace("\n", "\r\n").encode(encoding))
    assert read(tmp_path / "saved") == parse(text)


def test_a_file_is_named_in_its_errors(tmp_path):
    path = tmp_path / "bad.tree"
    with pytest.raises(FormatError, match=r"bad\.tree.*No such file"):
        read(path)
    path.write_text("max(\n1 2)")
    with pytest.raises(FormatError, match=r"bad\.tree, line 2, column 3"):
        read(path)
    path.write_bytes(b"\x89PNG\r\n\0\xff\xfe")
    with pytest.raises(FormatError, match="not text"):
        read(path)


@pytest.mark.parametrize(
    "encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252"]
)
@pytest.mark.parametrize("label", ["é", "“€”", "Öl"])
def test_a_short_accented_file_reads_in_every_encoding(tmp_path, encoding, label):
    (tmp_path / "a").write_bytes(f'max("{label}" = 1, 2)'.encode(encoding))
    assert read(tmp_path / "a") == Tree(Max(Leaf(1, label=label), 2))


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
def test_an_accent_is_found_however_late_it_comes(tmp_path, encoding):
    (tmp_path / "a").write_bytes(f'{" " * 10**6}max("é" = 1, 2)'.encode(encoding))
    assert read(tmp_path / "a") == Tree(Max(Leaf(1, label="é"), 2))


def test_a_short_file_may_end_as_dos_ends_one(tmp_path):
    (tmp_path / "a").write_bytes(b"max(1, 2)\r\n\x1a")
    assert read(tmp_path / "a") == Tree(Max(1, 2))
