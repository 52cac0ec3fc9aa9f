"""What a notebook shows, by IPython's own formatter."""

import pickle
import re
from html import unescape

import pytest
from attrs import evolve
from IPython.core.formatters import DisplayFormatter

from gamesearch import MCTS, AlphaBeta, Budget, RandomAgent, match, tournament
from gamesearch.examples.connect_three import ConnectN
from gamesearch.examples.pig import Pig, Table
from gamesearch.examples.risk import Risk, agent, load_map
from gamesearch.trees import Leaf, Max, Tree

MARKUP = "<b>&amp;$x$"


def html_of(value):
    return DisplayFormatter().format(value)[0]["text/html"]


def text_of(value):
    """What a reader sees, with a space after each cell."""
    html = html_of(value)
    assert "$x$" not in html
    return unescape(re.sub("<[^>]*>", "", re.sub("</(td|th|p)>", " ", html)))


@pytest.mark.parametrize("engine", [AlphaBeta, MCTS])
def test_a_result_and_an_analysis(engine):
    tree = Tree(Max(Leaf(1, label="a"), Leaf(3, label=MARKUP)))
    found = engine(tree).analyse(tree.initial(), Budget(nodes=50))
    assert f"Line {MARKUP} +3.000 yes 1 {MARKUP} a +1.000 yes 1 a" in text_of(found)
    assert "action 1 value 3 exact True" in text_of(found[0])
    assert pickle.loads(pickle.dumps(found)) == found == list(found)


def test_a_match_and_a_tournament():
    game = Pig(goal=10)
    agents = dict.fromkeys([MARKUP, "b", "c"], RandomAgent(game))
    result = match(game, *[RandomAgent(game)] * 2, names=[MARKUP, "b"], games=4)
    standings = tournament(game, agents, games=4)
    for shown in result, standings:
        words = str(shown).split()
        assert text_of(shown).split()[: len(words)] == words


def test_the_examples_positions():
    four = ConnectN(7, 6, 4)
    state = four.apply(four.apply(four.initial(), 3), 3)
    picture = html_of(four.render(state))
    assert picture.count("<circle") == 42
    assert 'cx="3.5" cy="5.5" r="0.4" fill="#ffffff"' in picture
    assert 'cx="3.5" cy="4.5" r="0.4" fill="#111111"' in picture
    assert "White is to move. Stones played: 2" in text_of(state)
    assert type(pickle.loads(pickle.dumps(four.render(state)))) is str
    assert "0 8 9 1 15  Seat 0 is to move" in text_of(Table((8, 15), 9, 0, 0))

    for board in load_map("world"), evolve(load_map("tiny"), territories=(MARKUP, "B", "C", "D")):
        game = Risk(board)
        assert text_of(game.render(game.initial())) == game.render(game.initial())
    assert "monospace" in html_of(game.render(game.initial()))  # or the borders miss their ends
    assert "red is to place" in text_of(game.initial())
    assert "place 3 on" in text_of(agent("search", game).engine.analyse(game.initial()))
