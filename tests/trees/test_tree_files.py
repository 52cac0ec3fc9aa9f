"""Reading and writing trees, as people type and save them."""

import re
import tracemalloc
from fractions import Fraction

import pytest
from forests import any_trees
from generated import seeds
from hypothesis import given

from gamesearch import FormatError
from gamesearch.trees import Leaf, Max, Tree, explain, parse, read, storage, write
from gamesearch.trees.scanner import token_pattern

CLEAN = "max(left = chance(0.9: min(2, -2.5), 0.1: 3), right = chance(0.5: 1, 0.5: 4))"

TOLL = """EFG 2 R "The toll bridge" { "Ann" "Bo" "Cy" }
"A comment, with \\"quotes\\",
on two lines"
p "gate" 1 1 "" { "pay" "swim" } 1 "fee" { -1, 1/2 0.5 }
c "" 1 "weather" { "dry" 1/4 "wet" 0.75 } 0
t "" 2 "far" { 9 0 0 }
t "" 0
p "" 3 1 "" { "watch" "help" } 0
c "" 1 0
t "" 2
t "" 2 "far" { 9 0 0 }
t "" 3 "" { 1, 1, 1 }
"""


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
    "text",
    [
        CLEAN.replace(" ", ""),
        CLEAN.replace("max", "MAX").replace("chance", "Chance"),
        CLEAN.replace("-", "\u2212"),
        CLEAN.replace("-", "\u2013 "),
        CLEAN.replace(" ", "\xa0"),
        CLEAN.replace(" ", "\u200b\u202f\t"),
        CLEAN.replace(")", ",)"),
        CLEAN.replace(", ", ", # a comment, with (brackets: 0,5\r"),
        "\ufeff# a title\n\n" + CLEAN.replace("(", " (\r\n") + "\n# the end",
        CLEAN.replace("0.9", "90 %").replace("0.1", "1 / 10").replace("0.5", "\xbd"),
        CLEAN.replace("0.9", ".9").replace("2.5", "25e-1").replace(": 4", ": +4."),
        CLEAN.replace("left", '"left"').replace("right", "\u201cright\u201d"),
        CLEAN.replace("left", "'left'"),
    ],
)
def test_typing_varies_and_the_tree_does_not(text):
    assert parse(text) == parse(CLEAN)


@pytest.mark.parametrize(
    "encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252"]
)
@pytest.mark.parametrize("text", [CLEAN.replace("left", "café"), TOLL.replace("pay", "café")])
def test_saving_varies_and_the_tree_does_not(tmp_path, text, encoding):
    (tmp_path / "saved").write_bytes(text.replace("\n", "\r\n").encode(encoding))
    assert read(tmp_path / "saved") == parse(text)


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("7", 7),
        ("A = min(go left = 1, 2b = 0)", 0),
        ("chance(heads = 1/4: 8, 3/4: tails = 0)", 2),
        ("chance(0: 100, 1: 3)", 3),
        ("chance(1/2:1,1/2:4)", Fraction(5, 2)),
        ("min(3,12,8)", 3),
        ("max(min(0,5), min(2,4))", 2),
        ("player2(player1(payoffs(1, 2), payoffs(3, 0)), payoffs(7, 1))", 7),
    ],
)
def test_the_notation(text, value):
    assert parse(text).payoffs()[0] == value


@pytest.mark.parametrize(
    ("text", "column", "message"),
    [
        ("0,5", 2, "write 0.5"),
        ("max(0,5)", 6, "write 0.5"),
        ("max(1,5, 2)", 6, "write 1.5"),
        ("max(2, 1,5)", 9, "write 1.5"),
        ("max(min(1,5), min(2, 3))", 10, "write 1.5"),
        ("max(a=0,5,b=1,5)", 8, "write 0.5"),
        ("max(1,000,2)", 6, "write 1000 or 1.000"),
        ("chance(0,5: 1, 0,5: 4)", 9, "write 0.5"),
        ("chance(0,5:1,0,5:4)", 9, "write 0.5"),
        ("chance(1/2: 0,5, 1/2: 4)", 14, "write 0.5"),
        ("max(1,5; 2,5)", 8, "decimals with a point"),
        ("max(1, chance(0.33: 1, 0.33: 2, 0.33: 3))", 8, "sum to 0.99. .*1/3"),
        ("chance(0.5: 1, 0.4999999999: 2)", 1, "sum to 1 - "),
        ("chance(0.5: 1, 2)", 1, "a probability on only 1"),
        ("chance(50: 1, 50: 2)", 8, "not from 0 to 1"),
        ("chance(-0.5: 1, 1.5: 2)", 8, "not from 0 to 1"),
        ("chance(50%, 1, 50%, 2)", 8, "follow it with a colon"),
        ("chance(1/2: 1/2: 3)", 13, "two probabilities"),
        ("max(0.5: 1, 0.5: 2)", 5, "Only the branches of a chance"),
        ("max(left: 1)", 5, "follow it with ="),
        ("max(a = b = 1)", 9, "one label"),
        ("max(1 2)", 7, "Expected a comma"),
        ("max(3 left = 4)", 7, "Expected a comma"),
        ("max(1\xa0000)", 7, "Expected a comma"),
        ("max(1\xbd)", 5, "Expected a number"),
        ("max(1.2.3)", 5, "Expected a number"),
        ("max(3-2)", 5, "Expected a number"),
        ("max(1,, 2)", 7, "Remove the comma"),
        ("max([1, 2], [3, 4])", 5, "Expected a number"),
        ("max[1, 2]", 4, "round brackets"),
        ("max(1, min())", 8, "empty"),
        ("max(1, min(2, 3)", 1, "never closed"),
        ("max(1, 2))", 10, "Remove it"),
        ("max(1) min(2)", 8, "one tree"),
        ("mux(1)", 1, "'mux'"),
        ("max(nan, inf)", 5, "'nan'"),
        ("max(1/0)", 5, "divides by zero"),
        ("max(1e999999999)", 5, "past the limits"),
        ("max(" + "9" * 5000 + ")", 5, "past the limits"),
        ("player0(1)", 1, "from player1"),
        ("player1(payoffs(1, 2), payoffs(1))", 24, "has 1 payoff, but"),
        ("# nothing", 10, "Complete the tree"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_a_mistake_is_placed_and_explained(text, column, message):
    with pytest.raises(FormatError, match=f"Line 3, column {column}: .*{message}"):
        parse("# title\r\n\r" + text)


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


@given(seeds)
def test_damaged_text_gives_a_tree_or_a_message(rng):
    for text in list(CLEAN), list(TOLL):
        for _ in range(rng.randint(1, 3)):
            place = rng.randrange(len(text))
            text[place : place + rng.randint(0, 2)] = rng.choice('(),:="{}#%/-.e0 \n\\\0\xb2\u0663')
        try:
            outcome = explain(parse("".join(text)))
        except FormatError as error:
            outcome = str(error)
        assert outcome.startswith("Line ") or "\nValue: " in outcome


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


@pytest.mark.parametrize(
    "text", ["#\n" * 10**5 + "1", '"' + '\\"' * 10**5], ids=["notes", "quotes"]
)
def test_a_long_token_takes_no_memory_to_match(text):
    pattern = token_pattern()
    tracemalloc.start()
    pattern.match(text)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < len(text)
