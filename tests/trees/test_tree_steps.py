"""The steps of a search: every mark that they put on the picture must be true."""

import operator
from fractions import Fraction
from random import Random

import pytest
from forests import GAMBLES, random_branch

from gamesearch import UsageError
from gamesearch.trees import Tree, draw, parse
from gamesearch.trees.alphabeta_steps import AlphaBetaNarrator
from gamesearch.trees.solve import AlphaBetaTrace
from gamesearch.trees.steps import InductionNarrator

RELATIONS = {"=": operator.eq, "≤": operator.le, "≥": operator.ge}


def random_text(rng, depth):
    """There are so few values that ties, and Star1's empty windows, are common."""
    if depth == 0 or rng.random() < 0.15:
        return str(rng.randint(0, 3))
    branches = [random_text(rng, depth - 1) for _ in range(rng.randint(1, 3))]
    kind = rng.choice(("max", "min", "max", "min", "chance"))
    if kind == "chance":
        odds = rng.choice([["1"], ["1/4", "3/4"], ["0", "1"], ["1/2", "0", "1/2"]])
        branches = [f"{each}: {rng.choice(branches)}" for each in odds]
    return f"{kind}({', '.join(branches)})"


def pruning_steps(tree, levels=None, leaf_range=None):
    return AlphaBetaNarrator(tree._table, tree._table.outline(levels), leaf_range).steps


def plain_steps(tree, levels=None):
    return InductionNarrator(tree._table, tree._table.outline(levels), tree._solution).steps


def marks(steps, wanted):
    return [(node, text) for step in steps for node, field, text in step.marks if field == wanted]


def having(steps, field, text):
    return {node for node, each in dict(marks(steps, field)).items() if each == text}


@pytest.mark.parametrize(("levels", "leaf_range"), [(None, None), (2, None), (None, (-1, 5))])
def test_every_value_and_bound_is_true_and_the_cuts_are_those_of_prune(levels, leaf_range):
    for seed in range(150):
        tree = parse(random_text(Random(seed), 4))
        table, values = tree._table, [payoffs[0] for payoffs in tree._solution.payoffs]
        shown, trace = set(table.outline(levels)), AlphaBetaTrace(table, leaf_range)
        pruning = pruning_steps(tree, levels, leaf_range)
        for steps in pruning, plain_steps(tree, levels):
            for node, text in marks(steps, "value"):
                assert RELATIONS[text[0]](values[node], Fraction(text[2:])), seed
            for node in shown:
                for child in having(steps, "edge", "best").intersection(table.children[node]):
                    assert values[child] == values[node], seed
            assert set(dict(marks(steps, "state"))) == shown
            assert not having(steps, "state", "open")
        assert having(pruning, "state", "cut") == shown & set(trace.cutoffs)
        assert having(pruning, "state", "skipped") == {n for n in shown if not trace.visited[n]}


def test_a_child_is_entered_with_the_window_that_its_parent_shows():
    for seed in range(50):
        tree = parse(random_text(Random(seed), 4))
        table, windows = tree._table, {}
        parents = {node: parent for node, parent, _ in table.preorder()}
        for step in pruning_steps(tree):
            window = [text for _, field, text in step.marks if field in ("alpha", "beta")]
            if window and step.node not in windows and step.node:
                parent = parents[step.node]
                assert table.kind(parent) == "chance" or window == windows[parent], seed
            if window:
                windows[step.node] = window


def test_a_textbook_tree_is_told_as_in_the_book():
    steps = pruning_steps(Tree([[3, 12, 8], [2, 4, 6], [14, 5, 2]]))
    assert dict(marks(steps, "value")) == {0: "= 3", 1: "= 3", 5: "≤ 2", 9: "= 2"}
    [cut] = [step.sentence for step in steps if step.sentence.startswith("Cut")]
    assert "at most 2, which is no more than \u03b1 = 3" in cut
    assert "worth 3, and the best move is branch 1, with 2 of 13 nodes" in steps[-1].sentence


def test_star1_shows_its_window_and_its_sum():
    story = " ".join(s.sentence for s in pruning_steps(parse(GAMBLES.format(2, 3, "min(4, 4)"))))
    assert "at 17/9 or less the mean cannot rise above 2.1" in story
    assert "at most 0.9 \u00d7 1 + 0.1 \u00d7 4 = 1.3" in story


@pytest.mark.parametrize("players", [1, 2, 3])
def test_backward_induction_ends_with_every_value(players):
    for seed in range(20):
        root, payoffs = random_branch(Random(seed), players, 3)
        table = (tree := Tree(root))._table
        inner = (node for node in range(len(tree)) if node not in table.leaves)
        expected = {node: f"= {table.payoff_text(payoffs[node])}" for node in inner}
        assert dict(marks(plain_steps(tree), "value")) == expected


def test_a_page_that_would_be_too_large_is_refused_before_the_tree_is_solved(tmp_path):
    tree = Tree([[1] * 2500] * 2)
    with pytest.raises(UsageError, match=r"A page can hold 5,000 nodes.*--levels"):
        draw(tree, tmp_path / "a.html")
    assert "_solution" not in vars(tree)
    draw(tree, tmp_path / "a.html", levels=1)
    assert (tmp_path / "a.html").stat().st_size < 20_000
