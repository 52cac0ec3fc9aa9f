"""Backward induction, and the trace of alpha-beta."""

from fractions import Fraction

import pytest
from forests import GAMBLES, zero_sum_trees
from hypothesis import given

from gamesearch import UsageError
from gamesearch.trees import explain, parse
from gamesearch.trees.solve import AlphaBetaTrace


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


def test_pruning_refuses_what_it_cannot_prune():
    with pytest.raises(UsageError, match="constant-sum"):
        explain(parse("player1(payoffs(1, 1), payoffs(0, 3))"), prune=True)
    with pytest.raises(UsageError, match="leaves run from 1 to 5"):
        explain(parse("max(1, 5)"), leaf_range=(0, 4))


def test_a_cut_in_an_empty_window_gives_the_bound_that_is_true():
    low, high = "min(1, chance(max(1, 4), 3))", "max(4, chance(min(4, 1), 3))"
    assert "max = 4  (cut: value >= 1, window (1, 1))" in explain(parse(low), prune=True)
    assert "min = 1  (cut: value <= 4, window (4, 4))" in explain(parse(high), prune=True)
