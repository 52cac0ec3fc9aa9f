"""How the command line writes games and agents, and builds them."""

import re
from pathlib import Path
from random import Random

import pytest
from commands import gamesearch
from games import Pile, scattered

from gamesearch import Budget, UsageError
from gamesearch.cli.agents import AGENTS, choose_agent
from gamesearch.cli.games import choose_game
from gamesearch.cli.moves import after_moves
from gamesearch.cli.specs import parse_spec
from gamesearch.examples.connect_three import ConnectN
from gamesearch.examples.pig import Table

TESTS = Path(__file__).parents[1] / "support"


@pytest.mark.parametrize(
    ("text", "target", "options"),
    [
        ("AlphaBeta: nodes = 1e3, native,", "alphabeta", {"nodes": 1000, "native": True}),
        (
            "alphabeta:table-size=5,evaluator=a.py:f",
            "alphabeta",
            {"table_size": 5, "evaluator": "a.py:f"},
        ),
        (
            r"C:\my games\a.py:Nim:stones=-5,fast=no",
            r"C:\my games\a.py:Nim",
            {"stones": -5, "fast": False},
        ),
        (r"C:\games\a.py", r"C:\games\a.py", {}),
        ("package.module:Nim,name=1,5", "package.module:Nim", {"name": "1,5"}),
    ],
)
def test_specs(text, target, options):
    spec = parse_spec(text, ["alphabeta"])
    assert (spec.target, spec.options) == (target, options)


def test_a_bare_name_is_sought_in_the_games_own_file():
    for source in TESTS / "games.py", "games":
        chosen = choose_game(f"{source}:Nim")
        agent = choose_agent("minimax:depth=1,evaluator=scattered", chosen)[1]
        best = max(scattered(Pile(stones, 1), 0) for stones in (10, 11, 12))
        assert agent.engine.search(chosen.game.initial(), agent.budget).value == best
        with pytest.raises(UsageError, match=r"no method lead, and .*games(\.py)? has no such"):
            choose_agent("minimax:evaluator=lead", chosen)


def test_a_file_alone_is_answered_with_its_games():
    with pytest.raises(UsageError, match=r"games\.py:Nim or .*games\.py:Wide or .*:Raid\.$"):
        choose_game(str(TESTS / "games.py"))
    with pytest.raises(UsageError, match="defines Fence, but no class with a method apply"):
        choose_game(str(TESTS / "pages.py"))


def test_games_and_agents_are_built_from_their_specs():
    chosen = choose_game("connect-three:columns=5")
    name, agent = choose_agent("minimax:depth=1,evaluator=players:flat,scale=2,name=Flat", chosen)
    assert (chosen.game, name, agent.budget) == (ConnectN(columns=5), "Flat", Budget(depth=1))
    state = after_moves(chosen.game, ["3"])
    assert agent.engine.search(state, agent.budget).value == 0
    assert choose_agent("minimax", chosen)[1].engine.search(state, agent.budget).value != 0
    assert choose_agent("players:First", chosen)[1].game is chosen.game
    assert after_moves(choose_game("pig").game, ["R", "5"]) == Table((0, 0), 5, 0, 0)


@pytest.mark.parametrize(
    ("game", "agent", "message"),
    [
        ("chess", "", "no game 'chess'. Choose from connect-three, kuhn, oh-hell"),
        ("pig:seats=3", "", "seats.*Its options are players, goal"),
        ("connect-three:scored=off", "", "scored must be true or false"),
        ("pig:goal=5,goal=6", "", "given twice"),
        ("missing.py:Game", "", "no file missing.py"),
        ("missing:Game", "", "No module named 'missing'"),
        ("players:duel", "", "players has no duel"),
        ("pig", "alpha", "no agent 'alpha'. Choose from alphabeta"),
        ("pig", "alphabeta:node=4", "node.*Its options are .*nodes"),
        ("pig", "alphabeta:400", "as name=value"),
        ("pig", "alphabeta:seconds=0,5", "not '0,5'"),
        ("pig", "alphabeta:evaluator=score", "as file.py:name"),
        ("pig", "alphabeta:temperature=warm", "temperature must be a number"),
        ("pig", "random:temperature=1", "only for an agent that searches"),
        ("pig", "alphabeta:quiescence", "quiescence must name a function"),
        ("pig", "alphabeta:quiescence=estimate", r"must be a function of \(state\)"),
        ("pig", "mcts:batch=32", "write batch_size"),
        ("gamesearch.adapters.chess:ChessGame:claim_draw=maybe", "", "true or false, or choice"),
        ("pig", "human", "only in gamesearch play"),
        ("pig", "players:Duel", "not an object with a method choose"),
    ],
)
def test_a_bad_spec_is_explained(game, agent, message):
    with pytest.raises(UsageError, match=message):
        choose_agent(agent, choose_game(game))


@pytest.mark.parametrize("command", ["match", "tournament", "play"])
def test_the_help_lists_the_built_in_agents(command):
    words = re.findall(r"\w+", gamesearch(command, "-h"))
    assert set(AGENTS) <= set(words)


@pytest.mark.parametrize(
    ("game", "agent"), [("pig", "maxn"), ("pig", "mcts"), ("risk:map=tiny", "search")]
)
def test_any_search_takes_a_temperature(game, agent):
    chosen = choose_game(game)
    searcher = choose_agent(f"{agent}:nodes=30,temperature=0.5", chosen)[1]
    start = chosen.game.initial()
    assert searcher.choose(start, Random(0)) in chosen.game.actions(start)
    assert (searcher.temperature, searcher.budget) == (0.5, Budget(nodes=30))


def test_quiescence_can_name_a_method_of_the_game():
    chosen = choose_game("gamesearch.adapters.chess:ChessGame:claim_draw=choice")
    state = after_moves(chosen.game, ["e4", "d5"])
    plain, quiet = (
        choose_agent(f"alphabeta:depth=1,quiescence={name}", chosen)[1]
        for name in ("none", "captures")
    )
    nodes = [each.engine.analyse(state, each.budget)[0].nodes for each in (plain, quiet)]
    assert nodes[0] == len(chosen.game.actions(state)) < nodes[1]


def test_an_agent_of_ones_own_keeps_its_meaning_of_the_new_options(tmp_path):
    (tmp_path / "own_options.py").write_text(
        "class Own:\n"
        "    def __init__(self, batch=1, quiescence='', temperature=0):\n"
        "        self.given = batch, quiescence, temperature\n"
        "    def choose(self, state, rng): ...\n"
    )
    spec = f"{tmp_path}/own_options.py:Own:batch=8,quiescence=deep,temperature=-1"
    assert choose_agent(spec, choose_game("pig"))[1].given == (8, "deep", -1)


def test_a_line_in_the_table_adds_an_agent(monkeypatch):
    monkeypatch.setitem(AGENTS, "between", "players:Between")
    name, agent = choose_agent("between:least=7", choose_game("pig"))
    assert (name, agent.least) == ("between:least=7", 7)
    with pytest.raises(UsageError, match="Choose from alphabeta, between, "):
        choose_agent("nobody", choose_game("pig"))
