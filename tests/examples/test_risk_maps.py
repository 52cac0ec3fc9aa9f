"""RISK's three map formats, as people save them."""

import re

import pytest
from generated import seeds
from graphs import Counted
from hypothesis import given

from gamesearch import FormatError, play
from gamesearch.cli.play import line_names
from gamesearch.examples.risk import Risk, agent, drafting, load_map

GRAPH = "V 4 ; vertices\nE 3\n(1 2)\n(2 3)\n(3 4)\nP 2\n5 1 4\n3 2 3\n"
CONQUEST = """[Map]
author=Nobody

[Continents]
Les Côtes=5
Mid Land=3

[Territories]
Côte d'Or,0,0,Les Côtes,Two
Two,10,0,Mid Land,Côte d'Or,Three
Three,20,0,Mid Land,Two,Four
Four,30,0,Les Côtes,Three
"""
DOMINATION = """; a comment
name Line

[files]
pic line.png

[continents]
Coasts 5 red
Midland 3 #00ff00

[countries]
1 One 1 0 0
2 Two 2 10 0
3 Three 2 20 0
4 Four 1 30 0

[borders]
1 2
2 1 3
3 2 4
4 3
"""


@pytest.fixture
def load(tmp_path):
    def loaded(text, encoding="utf-8"):
        (tmp_path / "a.map").write_bytes(text.encode(encoding))
        return load_map(tmp_path / "a.map")

    return loaded


def counts(board):
    borders, bonuses = sum(map(len, board.neighbours)) // 2, [c.bonus for c in board.continents]
    return len(board.territories), borders, len(bonuses), sum(bonuses)


def test_the_bundled_maps():
    assert counts(load_map("world")) == (42, 83, 6, 24)
    assert counts(load_map("Islands")) == (14, 21, 4, 10)
    assert counts(load_map("tiny")) == (4, 4, 2, 3)


@pytest.mark.parametrize("text", [GRAPH, CONQUEST, DOMINATION])
@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_each_format_gives_the_same_map_however_it_is_saved(load, text, encoding):
    board = load(text)
    assert board.neighbours == ((1,), (0, 2), (1, 3), (2,))
    assert [(c.bonus, c.members) for c in board.continents] == [(5, (0, 3)), (3, (1, 2))]
    for old, new in ("\n", "\r\n"), ("\n", " \r\r"), ("\n", ",,\n"), (" ", "\xa0"), (" ", "\t "):
        assert load(text.replace(old, new), encoding) == board


@pytest.mark.parametrize(
    ("text", "old", "new"),
    [
        (CONQUEST, "Two,Four", " TWO , four,Four,Three"),
        (CONQUEST, "[Territories]", "[ TERRITORIES ]\n; a note"),
        (CONQUEST, "Two,10,0,Mid Land", '"Two",10,0,"mid land"'),
        (CONQUEST, "Or,Three", "Or,Three,"),
        (CONQUEST, "Mid Land,Côte", "Mid Land,Co\u0302te"),
        (DOMINATION, "2 1 3\n", "2 1 1\n2 3 ; later\n"),
        (DOMINATION, "5 red", "5 000"),
        (DOMINATION, "5 red", "5"),
        (GRAPH, "(1 2)", "( 2, 1 );"),
        (GRAPH, "V 4", "; mine\nv=4"),
    ],
)
def test_typing_varies_and_the_map_does_not(load, text, old, new):
    assert old in text
    assert load(text.replace(old, new)) == load(text)


@pytest.mark.parametrize(
    "placement", ["2 2 1\n1 1 4\n3 2 2\n4 1 3", "1 4 4 3\n2 1 3 2", "4 0 0 3\n0 1 2 0"]
)
def test_placements(load, placement):
    assert Risk(load(GRAPH + placement)).initial().armies == (4, -1, -2, 3)


def test_names_that_differ_only_in_case_can_be_two_territories(load):
    board = load(CONQUEST.replace("Four", "TWO"))
    assert (board.territories[1::2], board.neighbours[2]) == (("Two", "TWO"), (1, 3))


def test_a_one_way_border_becomes_two_way_with_a_warning(load):
    with pytest.warns(UserWarning, match=r"'Four' to 'Three' \(line 12\)"):
        assert load(CONQUEST.replace("Two,Four", "Two")) == load(CONQUEST)


@pytest.mark.parametrize(
    ("text", "old", "new", "line", "message"),
    [
        (CONQUEST, "Two,Four", "Two,Five", 11, "territory 'Five' is unknown"),
        (CONQUEST, "20,0,Mid Land", "20,0,Mid", 11, "continent 'Mid' is unknown"),
        (CONQUEST, "Four,30", "Two,30", 12, "'Two' is repeated from line 10"),
        (CONQUEST, "Côtes,Three\n", "Côtes,Three\nFOUR,4,0,Mid Land,Two", 13, "is repeated"),
        (CONQUEST, "Côtes,Three\n", "Côtes,Three\nFar,4,0,Mid Land", 13, "2 pieces: 'Far'"),
        (CONQUEST, "Land=3", "Land=3,5", 6, "bonus of 'Mid Land' is '3,5'"),
        (CONQUEST, "Land=3", "Land 3", 6, "name=bonus"),
        (CONQUEST, "Three,20,0,", "Three,", 11, "name,x,y,continent"),
        (CONQUEST, "[Territories]", "[Territorys]", 8, r"\[territorys\] is unknown"),
        (DOMINATION, "4 3\n", "4 5\n", 21, "number 5 is unknown"),
        (DOMINATION, "4 Four 1", "4 Four 3", 15, "continent's number is '3'"),
        (DOMINATION, "4 Four", "3 Four", 15, "'3' is repeated from line 14"),
        (DOMINATION, "1 30 0", "1 2", 15, "number name continent x y"),
        (DOMINATION, "[borders]", "", 21, r"\[borders\] is missing"),
        (DOMINATION, "5 red", "5 255 0 0", 8, "name bonus colour"),
        (GRAPH, "3 2 3\n", "3 2 3\n1 2 2 1\n3 2 4 5", 9, "as a placement"),
        (GRAPH, "E 3", "E 4", 6, "promises 4 edges, but there are 3"),
        (GRAPH, "E 3", "E 2", 5, "Is E 2 too few"),
        (GRAPH, "V 4", "V 5", 6, "Vertex 5 is in no continent"),
        (GRAPH, "V 4", "V 3", 5, "vertex is '4'"),
        (GRAPH, "V 4", "V 999999999", 1, "1 to 10,000"),
        (GRAPH, "P 2", "P 3", 8, "continent 3 of 3 should follow"),
        (GRAPH, "3 2 3", "3 2 3 4", 8, "already in the continent on line 7"),
        (GRAPH, "(2 3)", "(2 1)", 1, "2 pieces"),
        (GRAPH, "3 2 3\n", "3 2 3\n1 1 4\n2 2 1\n3 2 2", 11, "no armies on vertex 4"),
        (GRAPH, "3 2 3\n", "3 2 3\n1 1 4\n1 2 1", 10, "armies twice"),
        (GRAPH, "3 2 3\n", "3 2 3\n1 3 4", 9, "player is '3'"),
        (GRAPH, "3 2 3\n", "3 2 3\nred: 1 and 4", 9, "as a placement"),
        (GRAPH, GRAPH, "", 1, "empty"),
        (GRAPH, GRAPH, "\nVery nice notes", 2, "does not begin a map"),
    ],
    ids=lambda value: str(value)[:18],
)
def test_a_bad_map_is_refused_by_line(load, text, old, new, line, message):
    with pytest.raises(FormatError, match=rf"a\.map, line {line}: .*{message}"):
        load(text.replace(old, new))


@pytest.mark.filterwarnings("ignore:.*one-way")
@given(seeds)
def test_a_damaged_map_loads_or_gets_a_message(tmp_path_factory, rng):
    path = tmp_path_factory.getbasetemp() / "damaged.map"
    for text in map(list, (GRAPH + "1 4 4 3\n2 1 3 2", CONQUEST, DOMINATION)):
        for _ in range(rng.randint(1, 3)):
            place = rng.randrange(len(text))
            text[place : place + rng.randint(0, 3)] = rng.choice('(),;="[]-.0129 \n\0\xb2')
        path.write_text("".join(text), "utf-8")
        try:
            game = Risk(load_map(path))
            outcome = game.render(game.initial())
        except FormatError as error:
            outcome = str(error)
        assert "damaged.map, line " in outcome or "red to play" in outcome


def ring(size):
    edges = "".join(f"({vertex + 1} {(vertex + 1) % size + 1})\n" for vertex in range(size))
    return f"V {size}\nE {size}\n{edges}P 1\n5 {' '.join(map(str, range(1, size + 1)))}"


def test_a_large_map_plays_and_a_larger_is_refused(load, monkeypatch):
    game = Risk(load(ring(2500)), turn_limit=2, attacks=3)
    assert play(game, [agent("search", game), agent("aggressive", game)]).final.turn == 2
    monkeypatch.setattr(drafting, "MOST_TERRITORIES", 3)
    with pytest.raises(FormatError, match="over 3 territories"):
        load(CONQUEST)
    with pytest.raises(FormatError, match="no map 'mars'"):
        load_map("mars")


@pytest.mark.parametrize("spare", [" 0", " 0 0", " north"])
def test_domination_passes_over_spare_columns(load, spare):
    assert load(DOMINATION.replace("0 0\n", f"0 0{spare}\n")) == load(DOMINATION)


def test_a_number_in_a_name_is_not_taken_for_the_continent(load):
    zones = re.sub("One|Two", "Zone 1", re.sub("Three|Four", "Zone 2", DOMINATION))
    assert load(zones).continents == load(DOMINATION).continents
    with pytest.raises(FormatError, match="line 15: The continent's number is '7'"):
        load(zones.replace("Zone 2 1 30", "Zone 2 7 30"))


@pytest.mark.parametrize("written", ["-9 red", "-9 red spare", "-9 000", "-9"])
def test_a_negative_bonus_costs_armies_but_leaves_one(load, written):
    game = Risk(load(DOMINATION.replace("5 red", written)))
    state = game.position([1, -1, -1, 1])
    assert (game.actions(state), game.income(state, 1)) == ([(0, 1), (3, 1)], 6)
    assert "Coasts (-9, held by red)" in game.render(state)
    assert game.is_terminal(play(game, [agent("search", game, nodes=20)] * 2, seed=0).final)


def test_countries_of_one_name_are_told_apart_by_number(load):
    game = Risk(load(DOMINATION.replace("Four", "One").replace("Midland", "Coasts")))
    assert game.board.territories == ("One", "Two", "Three", "One")
    state = game.position([1, -1, -1, 1])
    names = [game.action_name(state, action) for action in game.actions(state)]
    assert names == ["place 8 on One #1", "place 8 on One #4"]
    assert [game.parse_action(state, text)[0] for text in (*names, "one #4", "4")] == [0, 3, 3, 3]
    with pytest.raises(ValueError, match="could be"):
        game.parse_action(state, "one")


def test_naming_every_move_of_an_analysis_applies_none_of_them():
    game = Counted(Risk(load_map("world")))
    state = game.initial()
    assert all(line_names(game, state, [action]) for action in game.actions(state))
    assert game.applied == 0
