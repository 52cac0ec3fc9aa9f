"""A Searcher's temperature, and how it plays a lone legal move."""

import math
import pickle
from collections import Counter
from random import Random
from typing import NamedTuple

import pytest
from games import Nim, Pile, Wide, scattered
from graphs import Counted, Graph, first, second

from gamesearch import (
    MCTS,
    AlphaBeta,
    Budget,
    Expectiminimax,
    MaxN,
    Searcher,
    UsageError,
    match,
    play,
)
from gamesearch.arena.agents import agent_name
from gamesearch.arena.fingerprints import _arguments

ENGINES = [AlphaBeta, Expectiminimax, MaxN, MCTS]
SMALL = Budget(nodes=200)


def choices(agent, state, count):
    rng = Random(0)
    return Counter(agent.choose(state, rng) for _ in range(count))


def one_choice(*values):
    return Graph(first(*values), players=2)


@pytest.mark.parametrize("engine", ENGINES)
def test_moves_are_drawn_by_a_softmax(engine):
    values = 0.0, 1.0, -0.5, 1.0
    game = one_choice(*values)
    drawn = choices(Searcher(engine(game), SMALL, temperature=0.8), game.initial(), 500)
    weights = [math.exp(value / 0.8) for value in values]
    for action, weight in zip(game.actions(game.initial()), weights, strict=True):
        assert drawn[action] / 500 == pytest.approx(weight / sum(weights), abs=0.06)


@pytest.mark.parametrize(
    ("temperature", "moves"), [(5e-324, 1), (1e-9, 1), (1e308, 3), (math.inf, 3), (10**400, 3)]
)
def test_extreme_temperatures_do_not_overflow(temperature, moves):
    game = one_choice(-1, 0.5, 0)
    drawn = choices(Searcher(AlphaBeta(game), temperature=temperature), game.initial(), 30)
    assert len(drawn) == moves
    assert game.actions(game.initial())[1] in drawn


@pytest.mark.parametrize("temperature", [-0.1, math.nan, "0.1", None, True])
def test_a_bad_temperature_is_refused(temperature):
    with pytest.raises(UsageError, match="temperature must be a number, 0 or more"):
        Searcher(AlphaBeta(Nim()), temperature=temperature)


@pytest.mark.parametrize("engine", ENGINES)
@pytest.mark.parametrize("nodes", [1, 3, 40])
def test_a_temperature_keeps_to_the_budget(engine, nodes):
    game = Counted(Wide())
    agent = Searcher(engine(game, scattered), Budget(nodes=nodes), temperature=0.2)
    assert agent.choose(game.initial(), Random(0)) == agent.last_result.action
    assert game.applied == agent.last_result.nodes <= nodes


def test_moves_that_mcts_never_tried_are_left_out():
    game = Wide()

    def losing(state, player):
        return -0.9 if player == 0 else 0.9

    agent, rng = Searcher(MCTS(game, losing), Budget(nodes=2), temperature=100), Random(0)
    for _ in range(20):
        agent.engine.clear()
        agent.choose(game.initial(), rng)
        assert agent.last_result.visits > 0


@pytest.mark.parametrize("engine", [AlphaBeta, Expectiminimax, MCTS])
def test_of_equal_wins_it_takes_a_quickest(engine):
    slow, quick = second(first(second(first(1)))), second(first(1))
    game = Graph(first(slow, quick, second(first(1))), players=2)
    drawn = choices(Searcher(engine(game), SMALL, temperature=0.3), game.initial(), 30)
    assert set(drawn) == set(game.actions(game.initial())[1:])


def test_a_temperature_names_a_bad_rng():
    with pytest.raises(UsageError, match="as rng, not None"):
        Searcher(AlphaBeta(Nim()), temperature=1).choose(Nim().initial(), None)


class Step(NamedTuple):
    at: int
    player: int = 0


class Strip:
    """The walker has all that there is to win, and only needs to leave by the far end."""

    players, utility_range = 1, (0, 3)

    def initial(self):
        return Step(0)

    def actions(self, state):
        return [step for step in (0, -1, 1) if state.at + step >= 0]

    def apply(self, state, action):
        return Step(state.at + action)

    def is_terminal(self, state):
        return state.at == 5

    def utility(self, state, player):
        return 2


@pytest.mark.parametrize(("budget", "steps"), [(Budget(depth=6), 5), (Budget(nodes=600), 6)])
def test_a_game_won_with_less_than_the_top_is_finished(budget, steps):
    game = Strip()
    for seed in range(3):
        agent = Searcher(AlphaBeta(game, game.utility), budget, temperature=0.1)
        record = play(game, [agent], seed=seed, max_steps=steps)
        assert max(record.nodes) <= (budget.nodes or math.inf)
        assert record.utilities == (2,)


def test_the_seed_decides_the_game_and_the_report_names_the_temperature():
    game = Nim(21)
    agent = Searcher(AlphaBeta(game), Budget(depth=2), temperature=0.5)
    games = [play(game, [agent, agent], seed=seed).actions for seed in (1, 1, 2)]
    assert games[0] == games[1] != games[2]
    assert agent_name(agent) == "AlphaBeta(depth=2, temperature=0.5)"


class OnlySearches:
    def __init__(self, game):
        self.game = game

    def search(self, state, budget, *, rng=None, stop=None):
        return AlphaBeta(self.game, scattered).search(state, budget)


def test_an_engine_without_analyse_plays_only_at_zero():
    agent = Searcher(OnlySearches(Nim()), temperature=0)
    assert agent.choose(Pile(3, 0), Random(0)) == 3
    with pytest.raises(UsageError, match="OnlySearches has no method analyse"):
        Searcher(agent.engine, temperature=0.1)


def test_at_zero_it_is_stored_as_it_was_before_it_had_a_temperature():
    agent = Searcher(AlphaBeta(Nim()), SMALL)
    assert set(vars(agent)) == {"engine", "budget", "last_result"}
    assert set(_arguments(agent)) == {"engine", "budget"}
    assert pickle.loads(pickle.dumps(agent)).choose(Pile(3, 0), Random(0)) == 3


def test_a_match_does_not_resume_with_another_temperature(tmp_path):
    def recorded(temperature):
        game = Nim(9)
        agent = Searcher(AlphaBeta(game), Budget(depth=1), temperature=temperature)
        return match(game, agent, agent, games=2, names=["a", "b"], record=tmp_path / "games")

    assert recorded(2) == recorded(2)
    with pytest.raises(UsageError):
        recorded(0)


class Corridor(Wide):
    def actions(self, state):
        return [5]


@pytest.mark.parametrize(
    ("engine", "temperature"), [*((each, t) for each in ENGINES for t in (0, 1)), (OnlySearches, 0)]
)
def test_a_lone_move_costs_one_node_but_only_against_a_clock(engine, temperature):
    game = Corridor()
    for budget, nodes in (Budget(seconds=30, nodes=20), 1), (Budget(nodes=20), 20):
        agent = Searcher(engine(game), budget, temperature=temperature)
        assert agent.choose(game.initial(), Random(0)) == 5
        assert (agent.last_result.nodes, agent.last_result.line[0]) == (nodes, 5)


def test_a_lone_move_that_wins_says_so_and_a_finished_game_is_still_refused():
    agent = Searcher(AlphaBeta(Nim()), Budget(seconds=30))
    agent.choose(Pile(1, 0), Random(0))
    assert (agent.last_result.value, agent.last_result.exact) == (1, True)
    with pytest.raises(UsageError, match="The game is over"):
        agent.choose(Pile(0, 0), Random(0))
