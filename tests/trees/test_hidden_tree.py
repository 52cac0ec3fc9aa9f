"""Gambit's files with information sets."""

from collections import Counter
from random import Random

import pytest
from commands import typed

from gamesearch import FormatError, UsageError, equilibrium
from gamesearch.cli.solve import solve
from gamesearch.testing import check_game
from gamesearch.trees import parse

BLUFF = """EFG 2 R "Bluff" { "A" "B" }
c "" 1 "" { "high" 1/4 "low" 3/4 } 0
p "" 1 1 "high" { "check" "bet" } 0
t "" 1 "" { 1, -1 }
p "" 2 1 "facing a bet" { "fold" "call" } 0
t "" 1
t "" 2 "" { 2, -2 }
p "" 1 2 "low" { "check" "bet" } 0
t "" 3 "" { -1, 1 }
p "" 2 1 AGAIN 0
t "" 1
t "" 4 "" { -2, 2 }
"""


@pytest.mark.parametrize("again", ["", '"facing a bet"', '"" { "fold" "call" }'])
def test_a_set_may_be_described_again_or_not(again):
    strategy = equilibrium(parse(BLUFF.replace("AGAIN", again), hidden=True))
    assert strategy.value(0) == pytest.approx(-1 / 3, abs=1e-4)
    bluffs = [strategy.probabilities(each)[1] for each in strategy if each.name == "low"]
    assert bluffs == [pytest.approx(1 / 9, abs=1e-3)]


def test_a_node_is_drawn_by_its_odds():
    game, rng = parse(BLUFF.replace("AGAIN", ""), hidden=True), Random(0)
    information = game.information_state(game.apply(game.apply(game.initial(), 0), 1), 1)
    drawn = Counter(game.determinize(information, rng).number for _ in range(1_000))
    assert drawn == pytest.approx({3: 250, 8: 750}, abs=50)
    assert check_game(game).complete


def test_the_command_solves_a_file(tmp_path):
    (path := tmp_path / "a, b=c.efg").write_text(BLUFF.replace("AGAIN", ""), "utf-16")
    assert "check 88.9%, bet 11.1%" in typed("", solve, str(path), native=False)
    path.write_text(BLUFF.replace("2 1 AGAIN", '2 2 "" { "fold" "call" }'))
    assert "-0.5 to seat 0 and 0.5 to seat 1, exactly" in typed("", solve, str(path), native=False)


def test_what_is_wrong_is_refused():
    with pytest.raises(FormatError, match=r"Line 10.*gamesearch solve.*hidden=True"):
        parse(BLUFF.replace("AGAIN", ""))
    with pytest.raises(FormatError, match=r"Line 10.*other actions at line 5"):
        parse(BLUFF.replace("AGAIN", '"" { "call" "fold" }'), hidden=True)
    with pytest.raises(FormatError, match="must begin EFG"):
        parse("max(1, 2)", hidden=True)
    driver = 'EFG 2 R "" { "A" } p "" 1 1 "" { "a" "b" } 0 t "" 0 p "" 1 1 0 t "" 0 t "" 0'
    with pytest.raises(UsageError, match="imperfect recall"):
        equilibrium(parse(driver, hidden=True))
