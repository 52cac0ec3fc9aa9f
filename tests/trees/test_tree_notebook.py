"""The picture of a tree in a notebook."""

from xml.etree import ElementTree

import pytest

from gamesearch.trees import Leaf, Max, Tree, notebook, parse, storage


def texts(tree):
    """The texts of the picture that IPython would send to a notebook."""
    formatter = pytest.importorskip("IPython.core.formatters").DisplayFormatter()
    picture = ElementTree.fromstring(formatter.format(tree)[0]["image/svg+xml"])
    assert int(picture.get("width")) <= 1400
    assert not picture.findall(".//{*}script") + picture.findall(".//{*}style")
    return [text.text for text in picture.iterfind(".//{*}text")]


def test_a_small_tree_is_shown_whole_with_its_values():
    tree = parse("[a = [3, 12], chance(1/4: 2, 3/4: 4)]")
    assert texts(tree) == ["= 3.5", "a", "= 3", "3", "12", "= 3.5", "p=0.25", "2", "p=0.75", "4"]
    assert texts(Tree(7)) == ["7"]


def test_labels_stay_text_in_a_notebook():
    tree = Tree(Max(*(Leaf(1, label=label) for label in ("<script>&amp;", "\0\ud800"))))
    assert texts(tree) == ["= 1", "<script>&amp;", "1", "\\x00\\ud800", "1"]


@pytest.mark.parametrize(
    ("text", "remark"),
    [
        (str([[[1] * 20] * 4] * 4), "only 2 levels below the root. The whole tree has 341"),
        (str([1] * 1000), "of the root's 1,000 branches"),
        ("[" * 2000 + "1" + "]" * 2000, "only 10 levels"),
    ],
    ids=["bushy", "wide", "deep"],
)
def test_a_large_tree_is_shown_in_part_and_says_so(text, remark):
    found = texts(parse(text))
    assert (found[0], len(found) < 100) == ("= 1", True)
    assert remark in " ".join(found)


def test_a_picture_does_not_wait_for_a_long_solution(monkeypatch):
    monkeypatch.setattr(notebook, "_MAX_WORK", 2)
    tree = Tree([1, 2])
    assert texts(tree) == ["1", "2", "To see the values, first work them out with tree.payoffs()."]
    tree.payoffs()
    assert texts(tree) == ["= 2", "1", "2"]


def test_a_tree_whose_values_are_past_their_limit_is_still_shown(monkeypatch):
    tree = parse("chance(1/3: 0, 2/3: 1)")
    monkeypatch.setattr(storage, "MAX_VALUE_BITS", 1)
    assert texts(tree)[:4] == ["p=1/3", "0", "p=2/3", "1"]
