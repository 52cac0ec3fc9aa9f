"""Explicit trees: their values, their pruning, and their use as games."""

import pickle
from decimal import Decimal
from fractions import Fraction

import pytest
from forests import any_trees, zero_sum_trees
from games import Nim, Wide
from hypothesis import given
from pytest import approx  # noqa: PT013

from gamesearch import AlphaBeta, Budget, Expectiminimax, LimitError, MaxN, UsageError
from gamesearch.examples.pig import Pig, Table
from gamesearch.trees import Chance, Decision, Leaf, Max, Min, Tree, explain, parse, storage, unfold
from gamesearch.trees.solve import AlphaBetaTrace

GAMBLES = "max(chance(0.9: min({0}, {0}), 0.1: min({1}, {1})), chance(0.9: min(1, 1), 0.1: {2}))"


@pytest.mark.parametrize(
    ("text", "means", "action"),
    [
        (GAMBLES.format(2, 3, "min(4, 4)"), ["2.1", "1.3"], 0),
        (GAMBLES.format(20, 30, "min(400, 400)"), ["21", "40.9"], 1),
        ("max(chance(3, 12, 9), chance(2, 4, 6), chance(15, 6, 0))", ["8", "4", "7"], 0),
    ],
)
def test_textbook_trees(text, means, action):
    tree, means = parse(text), list(map(Fraction, means))
    assert [tree.payoffs(node)[0] for node in tree if node.player == -1] == means
    assert (tree.payoffs(), tree.best_action()) == ((max(means), -max(means)), action)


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


@given(zero_sum_trees)
def test_what_pruning_skips_cannot_change_the_value(solved):
    tree, payoffs = solved
    table = tree._table
    trace = AlphaBetaTrace(table)
    assert trace.value == payoffs[0][0]
    for node, cut in trace.cutoffs.items():
        assert not trace.visited[table.children[node][-1]]
        below, above = cut.bound <= cut.alpha, cut.bound >= cut.beta
        assert (below and payoffs[node][0] <= cut.bound) or (
            above and payoffs[node][0] >= cut.bound
        )
    for end in trace.lowest, trace.highest:
        for leaf in table.leaves:
            if not trace.visited[leaf]:
                table.leaves[leaf] = end, -end
        assert parse(str(tree)).payoffs() == payoffs[0]


def test_the_report_shows_values_sums_best_moves_and_cuts():
    tree = parse("max(a = min(3, 12), b = min(2, 4, 6), c = chance(3/4: -1, 1/4: max(12, 0)))")
    assert explain(tree, prune=True).splitlines() == [
        "max = 3",
        "|-- a: min = 3  <- best",
        "|   |-- 3  <- best",
        "|   `-- 12",
        "|-- b: min = 2  (cut: value <= 2, window (3, +inf))",
        "|   |-- 2  <- best",
        "|   |-- 4  (skipped)",
        "|   `-- 6  (skipped)",
        "`-- c: chance = 0.75*(-1) + 0.25*12 = 2.25  (cut: value <= 2.25, window (3, +inf))",
        "    |-- [0.75] -1",
        "    `-- [0.25] max = 12  (skipped)",
        "        |-- 12  <- best  (skipped)",
        "        `-- 0  (skipped)",
        "",
        "Value: 3",
        "Best move: a",
        "Skipped: 5 of 13 nodes, 4 of them leaves, by 2 cuts",
        "Star1 takes leaves to lie from -1 to 12",
    ]
    assert "Skipped: 2 of 13" in explain(tree, leaf_range=(-100, 100))
    assert explain(tree, levels=1).splitlines()[1] == "|-- a: min = 3 ...  <- best"


def test_pruning_refuses_what_it_cannot_prune():
    with pytest.raises(UsageError, match="constant-sum"):
        explain(parse("player1(payoffs(1, 1), payoffs(0, 3))"), prune=True)
    with pytest.raises(UsageError, match="leaves run from 1 to 5"):
        explain(parse("max(1, 5)"), leaf_range=(0, 4))


def test_python_builds_what_the_notation_says():
    thirds = Chance((1 / 3, 0.1), (2 / 3, Decimal("0.4")), label="left")
    built = Tree(Max(thirds, Chance(1, Min(2, Leaf(Fraction(1, 7), label="x")))))
    assert built == parse("max(left = chance(1/3: 0.1, 2/3: 0.4), chance(1, min(2, x = 1/7)))")
    assert built != parse("max(left = chance(1/3: 0.1, 2/3: 0.4), chance(1, min(2, y = 1/7)))")
    assert [built.action_name(built.initial(), action) for action in (0, 1)] == ["left", "2"]
    assert pickle.loads(pickle.dumps(built)).payoffs() == (Fraction(4, 7), Fraction(-4, 7))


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
        (lambda: explain(Max(1)), "Pass a Tree"),
    ],
)
def test_a_bad_tree_is_refused(build, message):
    with pytest.raises(UsageError, match=message):
        build()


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
