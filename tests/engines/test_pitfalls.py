"""Faults that users of game-search libraries have met, each as a tiny game, in every mode."""

import math
from random import Random

import pytest
from pitfalls import GAME, SCALE, at

from gamesearch import (
    AlphaBeta,
    Budget,
    Expectiminimax,
    LimitError,
    MaxN,
    RandomAgent,
    RulesError,
    Searcher,
    UsageError,
    play,
    squashed,
)


def build(mode, evaluator=GAME.estimate):
    if mode == "textbook":
        return Expectiminimax(GAME, evaluator)
    if mode == "maxn":
        return MaxN(GAME, evaluator)
    return AlphaBeta(GAME, evaluator, native=mode == "native")


@pytest.fixture(params=["textbook", "maxn", "interpreted", "native"])
def engine(request):
    return build(request.param)


@pytest.fixture(params=["interpreted", "native"])
def alphabeta(request):
    return build(request.param)


@pytest.mark.parametrize(
    ("name", "action", "value"),
    [
        ("extra turn", 1, 1),
        ("helpful opponent", 1, 0),
        ("other mover", 0, 1),
        ("bound as value", 1, 0.3),
        ("gamble", 1, 0.8),
    ],
)
def test_solves(engine, name, action, value):
    result = engine.search(at(name))
    assert (result.action, result.value, result.exact) == (action, pytest.approx(value), True)


@pytest.mark.parametrize("seat", [0, 1])
def test_viewpoint(engine, seat):
    result = engine.search(at(f"viewpoint {seat}"), Budget(depth=1))
    assert (result.action, result.value) == (1, 0.5)


@pytest.mark.parametrize(
    ("name", "action", "steps"),
    [
        ("giving up 2 6", 1, 6),
        ("giving up 7 5", 0, 7),
        ("giving up 300 301", 1, 301),
        ("long wins", 1, 301),
    ],
)
def test_the_longest_loss_and_the_shortest_win(alphabeta, name, action, steps):
    for rng in None, *map(Random, range(5)):
        result = alphabeta.search(at(name), rng=rng)
        assert (result.action, result.exact, len(result.line)) == (action, True, steps)
    assert alphabeta.analyse(at(name))[0].action == action


def test_a_win_now_beats_a_loop_however_often_it_is_asked(alphabeta):
    for budget in [Budget(), Budget(depth=9), Budget(nodes=50), Budget(depth=3)] * 3:
        assert alphabeta.search(at("never finishing"), budget, rng=Random(0)).action == 1


def test_a_won_game_is_finished(alphabeta):
    agent = Searcher(alphabeta, Budget())
    assert len(play(GAME, [agent] * 3, start=at("corridor"), seed=0).actions) == 40


def test_an_estimate_above_a_win_is_refused(engine):
    with pytest.raises(RulesError, match=r"evaluator gave 2.0 .*At\(node=.*squashed"):
        engine.search(at("above a win"), Budget(depth=1))


@pytest.mark.parametrize("mode", ["textbook", "maxn", "interpreted", "native"])
def test_a_squashed_estimate_ranks_below_a_win(mode):
    engine = build(mode, squashed(GAME.estimate, 1e-20))
    assert engine.search(at("above a win"), Budget(depth=1)).action == 1


@pytest.mark.parametrize(("name", "depth"), [("equal to a win", 1), ("equal to a later win", 3)])
def test_a_win_beats_an_equal_estimate(alphabeta, name, depth):
    for seed in range(10):
        result = alphabeta.search(at(name), Budget(depth=depth), rng=Random(seed))
        assert (result.action, result.exact) == (1, True)


def test_a_bound_is_no_tie(engine):
    assert {engine.search(at("false tie"), rng=Random(seed)).action for seed in range(40)} == {0}


def test_true_ties_are_all_chosen(engine):
    chosen = {engine.search(at("sevens"), rng=Random(seed)).action for seed in range(20)}
    assert chosen == ({0} if isinstance(engine, MaxN) else {0, 1})


def test_the_table_is_right_after_a_stop(engine):
    for nodes in range(1, 90):
        engine.clear()
        engine.search(at("sevens"), Budget(nodes=nodes))
        result = engine.search(at("sevens"))
        assert (result.value, result.exact) == (7 * SCALE, True)


@pytest.mark.parametrize("mode", ["textbook", "maxn", "interpreted"])
def test_an_exception_passes_through_and_the_next_search_is_right(mode):
    calls, fault = [], LookupError("mine")

    def faulty(state, player):
        calls.append(state)
        if len(calls) == 5:
            raise fault
        return 0.0

    engine = build(mode, faulty)
    with pytest.raises(LookupError) as caught:
        engine.search(at("sevens"))
    assert caught.value is fault
    assert engine.search(at("sevens")).value == 7 * SCALE


def test_no_budget_is_overshot(engine):
    for nodes in range(1, 401):
        result = engine.search(at("endless"), Budget(nodes=nodes))
        assert result.action in (0, 1, 2)
        assert result.nodes <= nodes
        assert not result.exact


def test_a_draw_is_not_an_unknown(engine):
    solved, shallow = engine.search(at("drawn")), engine.search(at("drawn"), Budget(depth=2))
    assert (solved.value, solved.exact, solved.stopped) == (0, True, "solved")
    assert (shallow.value, shallow.exact, shallow.stopped) == (0, False, "depth")


def test_a_finished_game_and_a_chance_state_have_no_move(engine):
    with pytest.raises(UsageError, match=r"over in At\(node="):
        engine.search(at("over"))
    with pytest.raises(UsageError, match="is a chance state"):
        engine.search(GAME.apply(at("coin"), 0))
    assert engine.value(at("over"), 1) == -1
    assert engine.value(GAME.apply(at("gamble"), 1), 0) == pytest.approx(0.8)


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("no move", "actions gave nothing to play in At"),
        ("too likely", "sum to 1.2"),
        ("negative odds", "probability -0.5"),
        ("nan", "evaluator gave nan"),
        ("huge utility", "utility gave 5.0"),
        ("no such seat", "is 7, but seats run from 0 to 2"),
    ],
)
def test_broken_rules_are_named_and_leave_the_engine_usable(engine, name, message):
    with pytest.raises(RulesError, match=message):
        engine.search(at(name))
    assert engine.search(at("gamble")).action == 1


def test_agents_cannot_peek_at_the_dice(engine):
    agents = [Searcher(engine, Budget(nodes=100)), RandomAgent(GAME), RandomAgent(GAME)]
    assert {play(GAME, agents, seed=seed, start=at("coin")).actions for seed in range(30)} == {(1,)}


def test_a_mean_stays_within_its_outcomes(engine):
    assert engine.search(at("rounding")).value == 0.3


def test_a_long_line_is_solved_in_few_nodes(engine):
    result = engine.search(at("long line"))
    assert (result.value, result.exact, len(result.line)) == (1, True, 10_000)
    assert result.nodes < 10_000 * math.log2(10_000)


def test_endless_play_is_named(engine):
    with pytest.raises(LimitError, match="may be endless"):
        engine.search(at("lone loop"))
    with pytest.raises(LimitError, match="re-roll"):
        engine.search(at("re-roll"), Budget(depth=2))
    assert engine.search(at("re-roll"), Budget(nodes=400)).stopped == "nodes"


def test_a_node_budget_on_endless_play_ends_at_the_deepest_depth(alphabeta):
    result = alphabeta.search(at("lone loop"), Budget(nodes=10**7))
    assert (result.stopped, result.depth, result.exact) == ("depth", 20_000, False)
