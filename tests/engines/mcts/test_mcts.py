"""MCTS, in both modes."""

import copy
import math
import pickle
import threading
from random import Random

import pytest
from games import Nim, Pile, Wide
from generated import maxn_oracle, random_root, seeds
from graphs import SEATS, Counted, Graph, decisions_of, dice, first, forced, leaf, second
from hypothesis import given, settings
from hypothesis import strategies as st
from pitfalls import GAME, ROOTS, at
from pytest import approx  # noqa: PT013

from gamesearch import (
    MCTS,
    Budget,
    LimitError,
    RandomAgent,
    RulesError,
    Searcher,
    UsageError,
    match,
    play,
    squashed,
)
from gamesearch.examples.connect_three import ConnectN
from gamesearch.testing import strategies
from gamesearch.testing.engine_checks import check_line

PLENTY = Budget(nodes=50_000)


FOREST = Graph(*ROOTS.values(), *(random_root(Random(seed)) for seed in range(100)))


def state_of(name):
    return FOREST.at(ROOTS[name])


@pytest.fixture(scope="module", params=[False, True], ids=["interpreted", "native"])
def built(request):
    return MCTS(FOREST, FOREST.estimate, rollout_steps=30, native=request.param)


@pytest.fixture
def engine(built):
    built.clear()
    return built


@given(strategies.games(), seeds, st.sampled_from([None, 8, 30]))
def test_budgets_hold_and_exact_is_never_wrong(game, rng, tree_size):
    best, counted = maxn_oracle(game), Counted(game)
    evaluator = rng.choice((None, game.estimate))
    engine = MCTS(counted, evaluator, tree_size=tree_size, rollout_steps=rng.choice((0, 9)))
    for _ in range(6):
        state, ask = rng.choice(decisions_of(game)), rng.choice(("search", "deepen", "analyse"))
        budget = Budget(nodes=rng.choice((1, 2, 7, 30, 300)), depth=rng.choice((None, None, 2)))
        counted.applied = 0
        found = getattr(engine, ask)(state, budget)
        results = [found] if ask == "search" else list(found)
        assert results[-1].nodes == counted.applied <= budget.nodes
        for result in results:
            check_line(game, state, result)
            assert -1 <= result.value <= 1
            if result.exact:
                after = best(game.apply(state, result.action), 40)[1][state.player]
                assert result.value == approx(after, abs=1e-9)
                assert ask == "analyse" or after == best(state, 41)[1][state.player]


@given(strategies.games(cycles=False, max_size=9), seeds)
def test_with_enough_nodes_it_solves_a_finite_game(game, rng):
    best, engine, state = maxn_oracle(game), MCTS(game), game.initial()
    result = engine.search(state, PLENTY, rng=rng)
    assert (result.exact, result.stopped) == (True, "solved")
    assert result.value == approx(best(state, 30)[1][state.player], abs=1e-9)
    assert all(each.exact for each in engine.analyse(state, PLENTY))
    assert [engine.value(state, seat, PLENTY) for seat in (0, 1)] == approx(best(state, 30)[1][:2])


@settings(max_examples=40)
@given(seeds)
def test_with_no_room_to_prove_it_still_picks_a_near_best_action(rng):
    """Each action is a long way from a gamble, so only the rollouts tell them apart."""
    odds = [rng.random() for _ in range(4)]
    game = Graph(first(*(forced(5, dice((p, 1), (1 - p, -1))) for p in odds)))
    result = MCTS(game, tree_size=5).search(game.initial(), Budget(nodes=6000), rng=rng)
    assert (result.exact, odds[result.action] > max(odds) - 0.15) == (False, True)


@given(seeds)
def test_every_seat_maximises_its_own_utility(rng):
    root = random_root(rng, cycles=False, size=9)
    leaves = [node for node in Graph(root)._numbers if node.payoffs]
    for number, node in enumerate(leaves, 1):  # no ties
        node.payoffs = tuple(math.sin(number * (seat + 1.3)) for seat in range(SEATS))
    game = Graph(root)
    state = game.initial()
    values = [MCTS(game).value(state, seat, PLENTY) for seat in range(SEATS)]
    assert values == approx(maxn_oracle(game)(state, 30)[1], abs=1e-3)


def test_the_modes_search_alike_node_for_node():
    rng, states = Random(0), FOREST.states()[len(ROOTS) :][:100]
    engines = [
        MCTS(FOREST, FOREST.estimate, rollout_steps=5, tree_size=60, native=native)
        for native in (False, True)
    ]
    for state in states * 2:
        budget = Budget(nodes=rng.randint(1, 300))
        results = [engine.search(state, budget, rng=Random(1)) for engine in engines]
        assert len({(r.line, r.value, r.exact, r.nodes, r.simulations) for r in results}) == 1


@pytest.mark.parametrize(
    ("name", "action", "value"),
    [
        ("extra turn", 1, 1),
        ("helpful opponent", 1, 0),
        ("other mover", 0, 1),
        ("false tie", 0, 0.3),
        ("bound as value", 1, 0.3),
        ("gamble", 1, 0.8),
        ("rounding", 0, 0.3),
        ("giving up 2 6", 1, -1),
        ("giving up 7 5", 0, -1),
        ("never finishing", 1, 1),
        ("equal to a win", 1, 1),
        ("long line", 0, 1),
    ],
)
def test_the_pitfalls(engine, name, action, value):
    for rng in None, Random(1), Random(2):
        engine.clear()
        result = engine.search(state_of(name), PLENTY, rng=rng)
        assert (result.action, result.value, result.exact) == (action, approx(value), True)


@pytest.mark.parametrize("seat", [0, 1])
def test_viewpoint_under_a_depth_limit(engine, seat):
    result = engine.search(state_of(f"viewpoint {seat}"), Budget(depth=1))
    assert (result.action, result.value, result.exact, result.stopped) == (1, 0.5, False, "depth")


def test_stops_overshoots_and_draws(engine):
    for nodes in range(1, 401):
        result = engine.search(state_of("endless"), Budget(nodes=nodes))
        assert (result.nodes, result.exact, result.action in (0, 1, 2)) == (nodes, False, True)
    for nodes in range(1, 90):
        engine.clear()
        engine.search(state_of("sevens"), Budget(nodes=nodes))
        assert engine.search(state_of("sevens"), PLENTY).value == approx(0.7)
    assert not engine.search(state_of("drawn"), Budget(nodes=2)).exact
    assert engine.search(state_of("drawn"), PLENTY).exact
    assert engine.search(state_of("re-roll"), Budget(nodes=400)).stopped == "nodes"


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("no move", "nothing to play"),
        ("too likely", "sum to 1.2"),
        ("nan", "evaluator gave nan"),
        ("above a win", "squashed"),
        ("huge utility", "utility gave 5.0"),
    ],
)
def test_broken_rules_are_named(engine, name, message):
    with pytest.raises(RulesError, match=message):
        engine.analyse(state_of(name), Budget(depth=1 if name in ("nan", "above a win") else 9))
    assert engine.search(state_of("gamble"), PLENTY).action == 1


def test_a_squashed_estimate_ranks_below_a_win_and_dice_stay_hidden():
    engine = MCTS(GAME, squashed(GAME.estimate, 1e-20))
    assert engine.search(at("above a win"), Budget(depth=1)).action == 1
    agents = [Searcher(engine, Budget(nodes=100))] * 3
    assert {play(GAME, agents, seed=seed, start=at("coin")).actions for seed in range(20)} == {(1,)}


def test_an_exception_passes_through_and_the_next_search_is_right():
    calls = []

    def faulty(state, player):
        calls.append(state)
        return 0 / (len(calls) - 5)

    engine = MCTS(GAME, faulty)
    with pytest.raises(ZeroDivisionError):
        engine.search(at("sevens"), PLENTY)
    assert engine.search(at("sevens"), PLENTY).value == approx(0.7)


def test_an_endless_forced_line_does_not_starve_the_other_moves():
    loop = second()
    loop.children = [loop]
    game = Graph(first(loop, leaf(1)))
    for seed in range(8):
        engine = MCTS(game, game.estimate)
        assert engine.search(game.initial(), Budget(nodes=20), rng=Random(seed)).exact


def gamble(odds, scale=1):
    return second(*(forced(9, dice((odds, scale), (1 - odds, -scale))) for _ in range(2)))


def test_a_small_proven_gain_does_not_outrank_a_better_gamble():
    game = Graph(first(leaf(0.1), gamble(0.9)))
    results = [
        MCTS(game, tree_size=3).search(game.initial(), Budget(nodes=2000), rng=Random(seed))
        for seed in range(20)
    ]
    assert {(result.action, result.exact) for result in results} == {(1, False)}


def test_the_payoffs_units_do_not_matter():
    def choices(scale):
        game = Graph(first(gamble(0.575, scale), gamble(0.7, scale)), utility_range=(-scale, scale))
        engines = (MCTS(game, tree_size=3) for _ in range(20))
        budget = Budget(nodes=8000)
        return [
            e.search(game.initial(), budget, rng=Random(n)).action for n, e in enumerate(engines)
        ]

    assert choices(1) == choices(100) == [1] * 20


def test_the_subtree_is_reused_and_memory_is_bounded():
    game = ConnectN(7, 6, 4)
    engine, state = MCTS(game, tree_size=600), game.initial()
    for _ in range(4):
        result = engine.search(state, Budget(nodes=8000))
        assert (result.nodes, len(engine._kernel.tree.nodes) <= 601) == (8000, True)
        state = game.apply(state, result.action)
        assert sum(each.visits for each in engine.analyse(state, Budget(nodes=1))) > 10
    for fresh in copy.deepcopy(engine), pickle.loads(pickle.dumps(engine)):
        assert sum(each.visits for each in fresh.analyse(state, Budget(nodes=1))) == 0


def test_priors_steer_and_a_policy_plays_the_rollouts():
    def visits(**options):
        results = MCTS(Wide(), lambda state, player: 0, **options).analyse(Pile(1, 0), Budget(300))
        return {result.action: result.visits for result in results}

    steered = visits(priors=lambda state: [(3, 9), (4, 1)])
    assert steered[3] > 5 * steered[4] > 5 * steered[1] > 0
    assert len(visits(shortlist=lambda state: [3])) == 7
    played = []
    MCTS(Nim(50), rollout=lambda state: played.append(state) or [1]).search(Pile(50, 0), Budget(40))
    assert [state.stones - played[-1].stones for state in played[-4:]] == [3, 2, 1, 0]


def test_the_highest_prior_is_played_before_any_rollout_ends():
    engine = MCTS(Nim(), priors=lambda state: [(3, 2), (1, 1)])
    assert engine.search(Pile(99, 0), Budget(nodes=9)).action == 3


def test_an_estimate_at_the_bottom_outranks_a_proven_loss():
    game = Graph(first(leaf(-1), second(leaf(1), estimate=-1), leaf(-1)))
    assert MCTS(game, game.estimate).search(game.initial(), Budget(depth=1)).action == 1


def test_search_stops_at_a_win_that_analyse_has_proven():
    loop = second()
    loop.children = [loop, loop]
    game = Graph(first(loop, leaf(1)))
    engine = MCTS(game, game.estimate)
    engine.analyse(game.initial(), Budget(nodes=50))
    result = engine.search(game.initial(), PLENTY)
    assert (result.action, result.nodes, result.stopped) == (1, 0, "solved")


def test_a_depth_that_cannot_be_reached_is_named(engine):
    with pytest.raises(LimitError, match="re-roll"):
        engine.search(state_of("re-roll"), Budget(depth=2))
    with pytest.raises(LimitError, match="tree is full"):
        MCTS(Nim(), tree_size=30).search(Pile(13, 0), Budget(depth=9), stop=threading.Event())


def test_a_game_without_dice_compiles_with_priors_and_a_policy():
    def priors(state):
        return [(1, 3.0)]

    def rollout(state):
        return range(min(3, state.stones), 0, -1)

    engines = [MCTS(Nim(), priors=priors, rollout=rollout, native=mode) for mode in (False, True)]
    interpreted, native = (engine.search(Pile(13, 0), PLENTY) for engine in engines)
    assert (native.action, native.exact, native.nodes) == (1, True, interpreted.nodes)


def test_deepen_ends_with_what_search_returns():
    game = ConnectN(5, 4, 4)
    *earlier, last = MCTS(game).deepen(game.initial(), Budget(nodes=1000))
    result = MCTS(game).search(game.initial(), Budget(nodes=1000))
    assert [each.nodes for each in earlier] == [64, 128, 256, 512]
    assert (last.line, last.value, last.simulations) == (
        result.line,
        result.value,
        result.simulations,
    )


def test_deepen_keeps_its_count_when_other_calls_come_between_its_results():
    engine, counts = MCTS(Wide(), lambda state, player: 0), []
    for result in engine.deepen(Pile(1, 0), Budget(nodes=300)):
        counts.append(result.simulations)
        engine.value(Pile(2, 1), 0, Budget(nodes=9))
    assert counts == approx([64, 128, 256, 300], abs=7)  # a check applies moves ahead of need


def test_time_and_stop(engine):
    assert engine.search(state_of("endless"), Budget(seconds=0.02)).stopped == "seconds"
    (stop := threading.Event()).set()
    result = engine.search(state_of("gamble"), stop=stop)
    assert (result.stopped, result.action in (0, 1)) == ("cancelled", True)


def test_it_beats_random_play_with_no_evaluator():
    game = ConnectN(6, 5, 4)
    assert match(game, Searcher(MCTS(game), Budget(2000)), RandomAgent(game), games=10).wins == 10


@pytest.mark.parametrize(
    ("options", "budget", "kind", "message"),
    [
        ({}, Budget(), UsageError, "needs a limit"),
        ({"tree_size": 3}, PLENTY, UsageError, "cannot hold the moves"),
        ({"tree_size": 30}, Budget(depth=9), LimitError, "tree is full"),
        ({"exploration": -1}, PLENTY, UsageError, "exploration"),
        ({"priors": lambda state: [(9, 1)]}, PLENTY, RulesError, "priors gave 9"),
        ({"priors": lambda state: [(1, -1)]}, PLENTY, RulesError, "weight -1"),
        ({"priors": lambda state: {1: 1}}, PLENTY, RulesError, "Return a list of"),
        ({"priors": lambda state: [0.2, 0.3, 0.5]}, PLENTY, RulesError, "Return a list of"),
        ({"priors": lambda state: iter([(1, 1)])}, PLENTY, RulesError, "Return a list of"),
        ({"rollout": lambda state: 1}, PLENTY, RulesError, "Return a list"),
        ({"rollout": lambda state: [7]}, PLENTY, RulesError, "gave 7, which is not legal"),
        ({"rollout": lambda state: []}, PLENTY, RulesError, "rollout policy gave nothing"),
    ],
)
def test_a_bad_argument_is_named(options, budget, kind, message):
    with pytest.raises(kind, match=message):
        MCTS(Nim(), **options).search(Pile(13, 0), budget)
