"""A solution as an engine, an agent, an evaluator and a tablebase."""

import copy
import pickle
from random import Random
from threading import Event

import pytest
from games import Nim, Pile, nim_with
from generated import seeds
from graphs import Counted, Graph, decisions_of, dice, first, forced, leaf
from hypothesis import given
from strategies_oracle import tangled_game

from benchmarks.solved_games import TicTacToe
from gamesearch import (
    CHANCE,
    MCTS,
    AlphaBeta,
    Budget,
    RandomAgent,
    RulesError,
    Searcher,
    UsageError,
    match,
    play,
    solve,
)
from gamesearch.examples.connect_three import PlainConnectN
from gamesearch.examples.pig import HOLD, Pig, Table
from gamesearch.testing import strategies
from gamesearch.testing.engine_checks import check_line, check_result
from gamesearch.testing.graphs import Oracle


@pytest.fixture(scope="module")
def pig():
    return solve(Pig(goal=10))


@given(seeds)
def test_it_keeps_to_any_budget_and_one_node_is_enough(rng):
    graph = tangled_game(rng)
    solution = solve(game := Counted(graph))
    for state in (state for state in decisions_of(graph) if state in solution):
        budget = Budget(nodes=rng.choice((1, 2, 3, 50)), depth=rng.choice((1, 2, None)))
        game.applied = 0
        result = solution.search(state, budget, rng=rng.choice((None, rng)))
        assert result.nodes == game.applied <= budget.nodes
        assert result.depth <= (budget.depth or result.depth)
        assert (result.exact, result.stopped) == (True, "solved")
        assert result.value == solution.value(state, state.player)
        check_line(graph, state, result)

        game.applied = 0
        results = solution.analyse(state, budget)
        assert results[0].nodes == game.applied <= budget.nodes
        assert sorted(each.action for each in results) == graph.actions(state)
        assert results[0].action == solution.search(state).action
        for each in results:
            after = solution.value(graph.apply(state, each.action), state.player)
            assert each.value == (after if each.exact else result.value)


def test_a_stopped_search_still_gives_the_likely_move():
    (stop := Event()).set()
    result = solve(Nim()).search(Pile(6, 0), stop=stop)
    assert (result.action, result.nodes, result.exact, result.stopped) == (2, 0, False, "cancelled")


def test_a_mirror_image_gets_its_own_move():
    solution, engine = solve(game := PlainConnectN(4, 3)), AlphaBeta(game)
    rng, state = Random(1), game.initial()
    for _ in range(200):
        state = game.initial() if game.is_terminal(state) else state
        result = solution.search(state)
        assert engine.value(game.apply(state, result.action), state.player) == result.value
        short = solution.search(state, Budget(nodes=1))
        assert short.value == engine.value(game.apply(state, short.action), state.player)
        state = game.apply(state, rng.choice(game.actions(state)))


def test_a_key_may_merge_states_whose_children_differ(pig):
    assert pig.search(Table((0, 0), 1_000, 0, 0)).action == HOLD


def test_a_wrong_key_is_reported_and_not_played_from():
    solution = solve(
        nim_with(key=lambda self, state: (min(state.stones, 5), state.player)), Pile(5, 0)
    )
    with pytest.raises(RulesError, match="none of its actions"):
        solution.search(Pile(8, 0))


def test_as_an_agent_it_never_loses_and_varies_its_draws():
    solution = solve(game := TicTacToe())
    assert match(game, solution, RandomAgent(game), games=20, opening=0).losses == 0
    assert len({solution.choose(game.initial(), Random(seed)) for seed in range(60)}) == 9
    warm = Searcher(solution, temperature=0.01)
    assert play(game, [warm, solution], seed=0).utilities == (0, 0)


def test_copies_play_alike(pig):
    state = Table((3, 5), 4, 0, 0)
    assert copy.deepcopy(pig) is pig
    assert pickle.loads(pickle.dumps(pig)).value(state, 1) == pig.value(state, 1)


@pytest.mark.parametrize("native", [False, True])
def test_as_an_evaluator_it_makes_a_shallow_search_perfect(pig, native):
    state = Table((3, 5), 4, 1, 1)
    result = AlphaBeta(pig.game, pig, native=native).search(state, Budget(depth=2))
    assert result.value == pytest.approx(pig.value(state, 1), abs=1e-9)
    assert MCTS(pig.game, pig).search(state, Budget(nodes=300)).action == result.action


@pytest.mark.parametrize(
    ("call", "reason"),
    [
        (lambda solution: solution.value(Pile(20, 0), 0), "not in this solution"),
        (lambda solution: solution.search(Pile(20, 0)), "not in this solution"),
        (lambda solution: solution.value(Pile(2, 0), 2), "seat from 0 to 1"),
        (lambda solution: solution.search(Pile(0, 0)), "game is over"),
        (lambda solution: solution.choose(Pile(2, CHANCE), Random()), "chance state"),
        (lambda solution: solution.search(Pile(2, 0), 10), "Pass a Budget"),
        (lambda solution: solution.search(Pile(2, 0), rng=1), "random.Random"),
        (lambda solution: AlphaBeta(Nim(), tablebase="nim.solution"), "must be a Solution"),
        (lambda solution: AlphaBeta(Pig(), tablebase=solution), "different game"),
        (
            lambda solution: AlphaBeta(nim_with(actions=lambda *_: [1]), tablebase=solution),
            "different game",
        ),
    ],
)
def test_misuse_is_explained(call, reason):
    with pytest.raises(UsageError, match=reason):
        call(solve(Nim()))


def test_what_is_not_a_state_is_not_in_it(pig):
    assert None not in pig
    with pytest.raises(RulesError, match="has no player"):
        pig.value((0, 0), 0)


def test_a_rough_tablebase_proves_nothing():
    again = dice((0.5, 1), (0.25, -1), (0.25, 0))
    again.children[2] = first(again)
    game = Graph(first(again, -1), players=2)
    for tolerance, exact in (1e-9, True), (0.1, False):
        engine = AlphaBeta(game, tablebase=solve(game, game.at(again), tolerance=tolerance))
        assert engine.search(game.initial(), Budget(depth=3)).exact == exact


@given(strategies.games(cycles=False), seeds)
def test_a_tablebase_changes_no_true_value(game, rng):
    engine = AlphaBeta(game, game.estimate, tablebase=solve(game, rng.choice(game.states())))
    for state in decisions_of(game):
        check_result(Oracle(game), state, engine.search(state, Budget(nodes=rng.randint(1, 30))))
        check_result(Oracle(game), state, result := engine.search(state, rng=rng))
        assert result.exact


@pytest.mark.parametrize("options", [{}, {"native": True}, {"native": True, "threads": 2}])
def test_a_search_stops_at_the_tablebase(options):
    game = Nim(210)
    engine = AlphaBeta(game, tablebase=solve(Nim(200)), **options)
    result = engine.search(game.initial(), Budget(depth=8))
    assert (result.action, result.value, result.exact) == (2, 1, True)
    assert engine.value(Pile(100, 1), 0) == 1
    assert [each.action for each in engine.analyse(Pile(7, 0))] == [3, 1, 2]
    assert [each.action for each in engine.deepen(Pile(7, 0))] == [3]


@given(seeds)
def test_with_a_tablebase_a_won_game_is_won(rng):
    game = tangled_game(rng, chance=False, players=2, size=20)
    whole, top = solve(game), game.utility_range[1]
    engine = AlphaBeta(game, tablebase=solve(game, rng.choice(game.states())))
    if whole.value(game.initial(), 0) == top:
        record = play(game, [Searcher(engine, Budget(depth=20)), whole], seed=0, max_steps=60)
        assert record.utilities[0] == top


@pytest.mark.parametrize("seed", range(4))
def test_of_the_wins_in_a_tablebase_it_takes_the_quickest(seed):
    slow, quick = forced(9, leaf(1)), forced(3, leaf(1))
    near, far = first(slow, quick, 1), first(slow, quick)
    game = Graph(near, far, held := first(slow, quick, 0), players=2)
    engine = AlphaBeta(game, tablebase=solve(game, game.at(held)))
    assert [engine.search(game.at(each), rng=Random(seed)).action for each in (near, far)] == [2, 1]


def test_a_move_into_a_tablebase_is_not_one_that_ends_the_game():
    """Only that would be exact in spite of a shortlist."""
    won = forced(3, leaf(1))
    game = Graph(first(won, 0), players=2)
    engine = AlphaBeta(game, shortlist=game.actions, tablebase=solve(game, game.at(won)))
    result = engine.search(game.initial())
    assert (result.value, result.exact) == (1, False)
