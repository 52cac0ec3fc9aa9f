"""`gamesearch tree`, and the pictures that it draws."""

import json
import os
import re
import shutil
from xml.etree import ElementTree

import pytest
from commands import gamesearch

from gamesearch import UsageError
from gamesearch.trees import Leaf, Max, Tree, draw, explain, parse

TEXT = "max(left = chance(0.9: min(2, 2), 1/10: min(3, 3)), right = min(1, 4))"
AWKWARD = ['a"]; b', "\\N\\", "<b>&amp;</b>", "[red]x", "`*$$`|#1;", "é"]
LABELLED = Tree(Max(*(Leaf(1, label=label) for label in [*AWKWARD, "\x1b[2J\n"])))

needs_graphviz = pytest.mark.skipif(not shutil.which("dot"), reason="Graphviz is not installed")


def test_it_prints_the_worked_tree(tmp_path):
    (tmp_path / "a.tree").write_text(TEXT, "utf-16")
    output = gamesearch("tree", tmp_path / "a.tree", "--range", "-10", "10")
    assert output.splitlines() == explain(parse(TEXT), leaf_range=(-10, 10)).splitlines()


def test_json_lists_every_node_in_prefix_order():
    found = json.loads(gamesearch("tree", "-", "--json", "--prune", keys=TEXT))
    assert (found["value"], found["payoffs"], found["best_action"]) == (2.1, [2.1, -2.1], 0)
    nodes = found["nodes"]
    assert [node["value"] for node in nodes] == [2.1, 2.1, 2, 2, 2, 3, 3, 3, 1, 1, 4]
    assert (nodes[1]["exact"], nodes[5]["probability"]) == (["21/10", "-21/10"], 0.1)
    assert nodes[8]["cut"] == {"bound": 1, "alpha": 2.1, "beta": None}
    assert [node["number"] for node in nodes if node["skipped"]] == [10]


def test_a_mistake_is_a_message_and_the_tree_is_not_overwritten(tmp_path):
    assert "column 7: Expected a comma" in gamesearch("tree", "-", keys="max(1 2)", status=2)
    path = tmp_path / "a.dot"
    path.write_text(TEXT)
    assert "overwrite" in gamesearch("tree", path, "--draw", path, status=2)
    assert path.read_text() == TEXT


def test_labels_stay_text_in_the_terminal():
    ascii_only = os.environ | {"PYTHONIOENCODING": "ascii"}
    output = gamesearch("tree", "-", keys=str(LABELLED), env=ascii_only)
    assert re.findall(r"-- (.*): 1", output) == [*AWKWARD[:-1], "\\xe9", "\\x1b[2J\\n"]


@needs_graphviz
def test_labels_stay_text_in_svg(tmp_path):
    draw(LABELLED, tmp_path / "a.svg")
    texts = ElementTree.parse(tmp_path / "a.svg").iterfind(".//{*}text")
    assert {text.text.strip() for text in texts} == {*AWKWARD, "\\x1b[2J\\n", "1"}


def test_labels_stay_text_in_mermaid(tmp_path):
    draw(LABELLED, tmp_path / "a.mmd")
    labels = re.findall(r'\|"((?:[\w ]|#\d+;)*)"\|', (tmp_path / "a.mmd").read_text("utf-8"))
    decoded = [re.sub(r"#(\d+);", lambda code: chr(int(code[1])), label) for label in labels]
    assert decoded == [*AWKWARD, "\\x1b[2J\\n"]


@needs_graphviz
def test_it_draws_png(tmp_path):
    gamesearch("tree", "-", "--prune", "--draw", tmp_path / "a.PNG", keys=TEXT)
    assert (tmp_path / "a.PNG").read_bytes().startswith(b"\x89PNG")


def test_dot_needs_no_graphviz_and_has_the_usual_shapes(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", "")
    draw(parse(TEXT), tmp_path / "a.dot", levels=1)
    shapes = re.findall(r"shape=(\w+)", (tmp_path / "a.dot").read_text())
    assert shapes == ["triangle", "circle", "invtriangle"]
    with pytest.raises(UsageError, match="apt install graphviz"):
        draw(parse(TEXT), tmp_path / "a.svg")


@pytest.mark.parametrize(
    ("leaves", "name", "message"),
    [(2, "a.bmp", "End it in .svg"), (2, "no/a.dot", "Cannot write"), (2000, "a.dot", "--levels")],
)
def test_what_cannot_be_drawn_is_refused(tmp_path, leaves, name, message):
    with pytest.raises(UsageError, match=message):
        draw(Tree(Max(*range(leaves))), tmp_path / name)
    assert not list(tmp_path.iterdir())


def test_mermaid_gets_no_picture_that_it_would_refuse(tmp_path):
    draw(Tree(Max(*range(500))), path := tmp_path / "a.mmd")
    assert (path.read_text().count("---"), len(path.read_text()) <= 50_000) == (500, True)
    for leaves in range(501), [Leaf(1, label="long " * 100)] * 100:
        with pytest.raises(UsageError, match="Mermaid shows at most 500 edges and 50,000"):
            draw(Tree(Max(*leaves)), tmp_path / "b.mmd")
    assert not (tmp_path / "b.mmd").exists()


def test_a_game_unfolds_into_a_tree():
    output = gamesearch("tree", "pig:goal=10", "--depth=2", "--after=roll", "--after=6", "--prune")
    assert output.startswith("max = ")
    assert "Best move: roll" in output


def test_a_game_unfolds_with_a_chance_model_and_a_scale(tmp_path):
    (tmp_path / "guesses.py").write_text(
        "class Loaded:\n"
        "    def outcomes(self, state):\n"
        "        return [(1, 0.25), (6, 0.75)]\n"
        "def lead(state, player):\n"
        "    return 30 if player == 0 else -30\n"
    )
    options = "--chance=guesses.py:Loaded", "--evaluator=guesses.py:lead", "--scale=10", "--json"
    output = gamesearch("tree", "pig", "--depth=1", "--after=roll", *options, cwd=tmp_path)
    found = json.loads(output)
    outcomes = [node for node in found["nodes"] if node["parent"] == 0]
    assert [(node["label"], node["probability"]) for node in outcomes] == [("1", 0.25), ("6", 0.75)]
    assert found["value"] == 0.75


def test_the_options_for_a_game_need_a_depth():
    assert "need --depth" in gamesearch("tree", "-", "--chance=x", keys="[1, 2]", status=2)
