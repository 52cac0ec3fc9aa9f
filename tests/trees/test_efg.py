"""Gambit's files."""

import re
from fractions import Fraction

import pytest
from forests import TOLL

from gamesearch import FormatError
from gamesearch.trees import Leaf, Max, Tree, explain, parse, read, storage, write


def test_gambits_format_adds_inner_payoffs_and_reuses_descriptions(tmp_path):
    tree = parse(TOLL)
    assert tree.payoffs() == (Fraction(5, 4), Fraction(1, 2), Fraction(1, 2))
    assert [tree.payoffs(node)[0] for node in tree] == [1.25, 1.25, 8, -1, 0, 8, 8, 8, 0]
    write(tree, tmp_path / "toll.efg")
    assert explain(read(tmp_path / "toll.efg")) == explain(tree)
    assert explain(tree).startswith("The toll bridge\ngate: Ann = (1.25, 0.5, 0.5)\n")


def test_gambits_rounded_thirds_are_thirds():
    head = 'EFG 2 D "" { "A" } c "" 1 "" { "a" 0.333333 "b" 0.666666 } 0'
    assert parse(head + ' t "" 1 "" { 3 } t "" 0').payoffs() == (1,)


@pytest.mark.parametrize(
    ("old", "new", "line", "message"),
    [
        ('p "" 3 1', 'p "" 1 1', 8, r"Information set 1 of player 1 \('Ann'\).*line 4.*imperfect"),
        ('p "" 3 1', 'p "" 4 1', 8, "no player 4"),
        ("0.75", "0.74", 5, "sum to 0.99"),
        ("0.75", "0,75", 5, "write 0.75"),
        ("{ 1, 1, 1 }", "{ 0,5 1 }", 12, "write 0.5"),
        ("{ 1, 1, 1 }", "{ 1, 1 }", 12, "2 payoffs, but the game has 3"),
        ('t "" 3 ""', 't "" 2 ""', 12, "other payoffs before"),
        ('t "" 3 ""', 't "" 0 ""', 12, "Outcome 0"),
        ('t "" 0', 't "" 9', 7, "no payoffs yet"),
        ('c "" 1 0', 'c "" 1 "" { "dry" 1/2 "wet" 1/2 } 0', 9, "other outcomes before"),
        ('c "" 1 0', 'c "" 2 0', 9, "information set's name"),
        ('t "" 3 "" { 1, 1, 1 }\n', "", 12, "line 8, column 1 still lacks 1 branch"),
        ("{ 1, 1, 1 }", '{ 1, 1, 1 } t "" 0', 12, "too few actions"),
        ('"watch" "help"', "", 8, "an action's name"),
        ("EFG 2", "EFG 3", 1, "must begin EFG 2 R"),
        ("EFG 2", "NFG 1", 1, "strategic form"),
    ],
)
def test_a_mistake_in_gambits_format_is_placed_and_explained(old, new, line, message):
    with pytest.raises(FormatError, match=rf"Line {line}, column \d+: .*{message}"):
        parse(TOLL.replace(old, new))


@pytest.mark.parametrize("label", ["a\\", "a\\\\b", "café", " two  spaces ", "a\nb", "&#65;", "語"])
def test_gambit_gets_only_labels_that_it_reads_and_none_is_lost(tmp_path, label):
    tree = Tree(Max(Leaf(1, label=label), 2, label=label))
    write(tree, path := tmp_path / "a.efg")
    for text in re.findall(r'"(.*?)"', path.read_text("ascii"), re.DOTALL):
        assert re.fullmatch(r"([!-\[\]-~]+( [!-\[\]-~]+)*)?", text)
    assert read(path) == tree


def test_gambit_gets_no_two_nodes_of_one_name(tmp_path):
    tree = parse(TOLL.replace('t "" 2', 't "end" 2'))
    write(tree, path := tmp_path / "a.efg")
    assert len(set(re.findall(r'^t "(end.*?)"', path.read_text(), re.MULTILINE))) == 3
    assert explain(read(path)) == explain(tree)


def test_the_labels_of_other_gambit_files_stand_as_they_are():
    assert "&#65;" in explain(parse(TOLL.replace("swim", "&#65;")))


@pytest.mark.parametrize(
    ("node", "move", "noun"),
    [('p "" 1 1 ""', '"" ', "actions"), ('c "" 1 ""', '"" 0 ', "outcomes")],
)
def test_a_list_of_too_many_moves_is_called_by_its_name(monkeypatch, node, move, noun):
    monkeypatch.setattr(storage, "MAX_NODES", 9)
    with pytest.raises(FormatError, match=f"This node has over 9 {noun}"):
        parse(f'EFG 2 R "" {{ "A" }} {node} {{ {move * 10} }} 0')
