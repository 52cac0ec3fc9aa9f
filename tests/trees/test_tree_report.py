"""The text that explains a tree."""

from gamesearch.trees import explain, parse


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
