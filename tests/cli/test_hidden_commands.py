"""The commands, with games in which something is hidden."""

import json
import re
import sys
from functools import partial
from io import StringIO

import pytest
from commands import gamesearch, typed
from hidden_games import kuhn_with

from gamesearch import ISMCTS, AlphaBeta, Budget, Searcher, UsageError
from gamesearch.cli import Dialogue
from gamesearch.cli.agents import ChosenGame, usual_opponent
from gamesearch.cli.play import analyse, play, replay
from gamesearch.cli.solve import solve
from gamesearch.examples.kuhn import Kuhn
from gamesearch.examples.oh_hell import OhHell

ASKING = "hint, why, why all, why 1, undo, help, "


def test_a_saved_strategy_plays_analyses_and_advises(tmp_path):
    output = gamesearch("solve", "kuhn", "--save", file := tmp_path / "kuhn", "--no-native")
    assert "-0.05555" in output
    assert "Seat 1 holds J. Seat 0 checks.\n    check 66.7%, bet 33.3%" in output
    agent = f"strategy:{file}"
    assert agent in gamesearch("match", "kuhn", agent, "ismcts:nodes=20", "--games", 8, "--jobs", 2)
    with pytest.raises(UsageError, match="write strategy:"):
        play("kuhn", [f"solution:{file}"])
    moves = json.loads(typed("", analyse, "kuhn", ["JK", "bet"], agent=agent, json=True))["moves"]
    assert moves[0] == {"action": "call", "probability": pytest.approx(1)}
    assert "How often the strategy" in typed("hint, why", play, "kuhn", ["human", agent], 0)


def test_solve_prints_json_and_refuses_what_does_not_apply(tmp_path):
    found = json.loads(typed("", solve, "kuhn", iterations=9, native=False, json=True))
    assert (found["information_sets"], found["iterations"]) == (12, 9)
    with pytest.warns(UserWarning, match="sees the whole state"):
        assert "55 states" in typed("", solve, "kuhn", see_all=True, native=False)
    (notes := tmp_path / "notes").write_text("mine")
    for game, options in [
        ("kuhn", {"moves": ["JK"]}),
        ("kuhn", {"save": notes}),
        ("pig", {"seconds": 1}),
    ]:
        with pytest.raises(UsageError):
            solve(game, native=False, **options)
    assert notes.read_text() == "mine"


@pytest.mark.parametrize("opponent", ["ismcts:nodes=50", "equilibrium:iterations=20", "alphabeta"])
@pytest.mark.filterwarnings("ignore:AlphaBeta sees")
def test_a_person_is_shown_the_same_whatever_the_other_card_is(opponent, tmp_path):
    screens, record = {}, tmp_path / "games"
    for seed in range(7):
        shown = typed(ASKING + "check, " + ASKING, play, "kuhn", ["human", opponent], seed, record)
        cards = json.loads(typed("", replay, record, seed + 1, json=True))["moves"][0]
        screens[cards] = shown.partition("\nSeat 0 holds")[2].partition("\nSeat 0 holds")[0]
        assert "Chance" not in shown
        assert "and seat 1" not in shown
    assert len(screens) > len(set(screens.values())) == len({cards[0] for cards in screens})


def test_in_oh_hell_a_card_is_named_only_if_it_is_your_own_or_has_been_played():
    game, agent = OhHell(), "ismcts:nodes=60"
    output = typed("1, " + ASKING, play, "oh-hell", [agent, "human", agent], seed=3, json=False)
    assert "There is no undo" in output
    moves = json.loads(typed("1", play, "oh-hell", [agent, "human", agent], seed=3, json=True))[
        "moves"
    ]
    dealt = game.players * game.cards
    known = {*moves[game.cards : 2 * game.cards], moves[dealt], *moves[dealt + 1 + game.players :]}
    assert set(re.findall(r"\b(?:\d+|[JQKA])[cdhs]\b", output)) == known


def test_a_shared_screen_is_cleared_before_each_hand_is_shown(monkeypatch, capsys):
    keys = StringIO("\ncheck\n\nquit\n")
    keys.isatty = lambda: True
    monkeypatch.setattr(sys, "stdin", keys)
    monkeypatch.setenv("FORCE_COLOR", "1")
    monkeypatch.setenv("TERM", "xterm")
    play("kuhn", ["human", "human"], seed=0)
    screens = capsys.readouterr().out.split("\x1b[2J")
    assert [re.findall(r"Seat (.) holds", screen) for screen in screens] == [[], ["0"], ["1"]]


def test_why_gives_the_value_that_the_hint_did():
    output = typed("hint, why all", play, "oh-hell", ["human", *["ismcts:nodes=900"] * 2], seed=1)
    bid, value = re.search(r"Hint: (.) \(it expects (.*)\)", output).groups()
    listed = re.search(rf"^\W*{bid} +([\d.+]+)", output, re.MULTILINE)[1]
    assert float(listed) == pytest.approx(float(value), abs=0.051)


class Peeking:
    """It holds an engine that cannot cheat, but does not always ask it."""

    def __init__(self, engine, budget):
        self.engine, self.budget = engine, budget

    def choose(self, state, rng):
        return Kuhn().actions(state)["K" in state.cards]


@pytest.mark.parametrize(("agent", "engine"), [(Searcher, AlphaBeta), (Peeking, ISMCTS)])
@pytest.mark.filterwarnings("ignore:AlphaBeta sees")
def test_no_hint_comes_from_an_agent_that_sees_everything(agent, engine):
    cheat = agent(engine(Kuhn()), Budget(nodes=50))
    dialogue = partial(Dialogue, Kuhn(), [None, cheat], lambda: cheat, seed=0)
    assert typed("hint, why, bet", lambda: dialogue().play()).count("the adviser would see") == 2


@pytest.mark.parametrize(
    ("game", "name"),
    [
        (Kuhn(), "ismcts"),
        (kuhn_with(determinize=None), "equilibrium"),
        (kuhn_with(determinize=None, players=3), "alphabeta"),
    ],
)
def test_the_usual_opponent_cheats_only_as_a_last_resort(game, name):
    assert usual_opponent(ChosenGame(game, None, {}, "alphabeta")) == name
