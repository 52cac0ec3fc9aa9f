"""MCTS with `batch=`, in both modes."""

import copy
import threading
from random import Random

import numpy as np
import pytest
from games import Nim, Pile, Wide, scattered
from generated import maxn_oracle, random_root, seeds
from graphs import Counted, Graph, decisions_of
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx  # noqa: PT013

from gamesearch import CHANCE, MCTS, Budget, Expectiminimax, RulesError, UsageError
from gamesearch.testing import strategies
from gamesearch.testing.engine_checks import check_line


class Network:
    """The game's own estimates, with made-up priors, as arrays."""

    def __init__(self, game, evaluator, players=2):
        self.game, self.evaluator, self.players, self.calls = game, evaluator, players, []

    def priors(self, state):
        return [(action, 1 + place % 3) for place, action in enumerate(self.game.actions(state))]

    def __call__(self, states):
        assert not any(state.player == CHANCE or self.game.is_terminal(state) for state in states)
        self.calls.append(states)
        values = [[self.evaluator(state, seat) for seat in range(self.players)] for state in states]
        weights = [np.array([weight for _, weight in self.priors(state)]) for state in states]
        return zip(np.array(values), weights, strict=True)


@given(strategies.games(), seeds, st.sampled_from([None, 8, 30]), st.sampled_from([1, 3, 32]))
def test_budgets_hold_and_exact_is_never_wrong(game, rng, tree_size, batch_size):
    best, counted, network = maxn_oracle(game), Counted(game), Network(game, game.estimate)
    engine = MCTS(counted, batch=network, batch_size=batch_size, tree_size=tree_size)
    for _ in range(5):
        state, ask = rng.choice(decisions_of(game)), rng.choice(("search", "deepen", "analyse"))
        budget = Budget(nodes=rng.choice((1, 2, 7, 30, 100)), depth=rng.choice((None, None, 2)))
        counted.applied = 0
        found = getattr(engine, ask)(state, budget)
        results = [found] if ask == "search" else list(found)
        assert results[-1].nodes == counted.applied <= budget.nodes
        for result in results:
            check_line(game, state, result)
            if result.exact:
                after = best(game.apply(state, result.action), 40)[1][state.player]
                assert result.value == approx(after, abs=1e-9)
    assert max(map(len, network.calls), default=0) <= batch_size


@given(strategies.games(cycles=False, max_size=9))
def test_it_solves_a_finite_game(game):
    engine, state = MCTS(game, batch=Network(game, game.estimate)), game.initial()
    result = engine.search(state, Budget(nodes=50_000))
    assert (result.exact, result.value) == (
        True,
        approx(maxn_oracle(game)(state, 30)[1][state.player]),
    )


def test_under_a_depth_limit_it_finds_the_minimax_value():
    engine = MCTS(Wide(), batch=Network(Wide(), lambda s, seat: scattered(s, 0) * (1 - 2 * seat)))
    expected = Expectiminimax(Wide(), scattered).search(Pile(1, 0), Budget(depth=3))
    result = engine.search(Pile(1, 0), Budget(depth=3))
    assert (result.value, result.stopped) == (expected.value, "depth")


def test_batches_fill_up_and_no_state_is_asked_twice():
    network = Network(Wide(), scattered)
    result = MCTS(Wide(), batch=network).search(Pile(10**6, 0), Budget(nodes=2_000))
    asked = [state for call in network.calls for state in call]
    assert len(set(asked)) == len(asked) > 1_900
    assert len(asked) / len(network.calls) > 28
    assert (result.nodes, result.simulations) == (2_000, len(asked) - 1)


def test_a_batch_of_one_searches_as_an_evaluator_with_priors_does():
    network, budget = Network(Wide(), scattered), Budget(nodes=500)
    engines = (
        MCTS(Wide(), batch=network, batch_size=1),
        MCTS(Wide(), scattered, priors=network.priors),
    )
    ours, theirs = (engine.search(Pile(1, 0), budget) for engine in engines)
    assert (ours.action, ours.visits) == (theirs.action, approx(theirs.visits, rel=0.1))


def test_a_search_that_is_cut_off_leaves_no_virtual_loss():
    def batch(states):
        return [([0, 0], None)] * len(states)

    class Stopping(Wide):
        def apply(self, state, action):
            applied.append(action)
            if len(applied) == 100:
                stop.set()
            return super().apply(state, action)

    applied, stop = [], threading.Event()
    engine = MCTS(Stopping(), batch=batch)
    assert engine.search(Pile(1, 0), stop=stop).stopped == "cancelled"
    engine.search(Pile(1, 0), Budget(nodes=100))
    tree = engine._kernel.tree
    assert not any(edge.pending for edge in tree.edges.values())
    assert not any(node.is_awaited for node in tree.nodes.values())


def test_the_modes_search_alike_and_a_copy_asks_its_own_network():
    game = Graph(*(random_root(Random(seed)) for seed in range(40)))
    networks = [Network(game, game.estimate, 3) for _ in range(2)]
    engines = [
        MCTS(game, batch=network, batch_size=4, tree_size=60, native=native)
        for network, native in zip(networks, (False, True), strict=True)
    ]
    rng = Random(0)
    for state in decisions_of(game)[:80]:
        budget = Budget(nodes=rng.randint(1, 200), depth=rng.choice((None, None, 3)))
        results = [engine.search(state, budget) for engine in engines]
        assert len({(r.line, r.value, r.exact, r.nodes, r.simulations) for r in results}) == 1
    assert networks[0].calls == networks[1].calls
    copy.deepcopy(engines[1]).search(decisions_of(game)[0], Budget(nodes=50))
    assert networks[0].calls == networks[1].calls


@pytest.mark.parametrize(
    ("reply", "message"),
    [
        (0.5, "Give a pair"),
        ((0.5, None), "list of 2 values"),
        (([0.5], None), "list of 2 values"),
        (([2, 0], None), "within the utility_range"),
        (([np.nan, 0], None), "within the utility_range"),
        (([0, 0], [1, 1]), "Give 3 weights"),
        (([0, 0], {1: 1, 2: 1, 3: 1}), "Give 3 weights"),
        (([0, 0], np.ones((3, 1))), "Give 3 weights"),
        (([0, 0], [2, -1, 0]), "softmax"),
        (([0, 0], [0, 0, 0]), "not all 0"),
        (([0, 0], [1, np.nan, 1]), "finite"),
    ],
)
def test_a_bad_reply_is_named(reply, message):
    with pytest.raises(RulesError, match=message):
        MCTS(Nim(), batch=lambda states: [reply] * len(states)).search(Pile(13, 0), Budget(99))


@pytest.mark.parametrize("replies", [None, [], (np.zeros((1, 2)), np.ones((1, 3)))])
def test_there_must_be_one_reply_for_each_state(replies):
    with pytest.raises(RulesError, match=r"given 1 state,.*zip\(values, weights\)"):
        MCTS(Nim(), batch=lambda states: replies).search(Pile(13, 0), Budget(99))


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"batch": 32}, "write batch_size="),
        ({"batch_size": 0}, "batch_size"),
        ({"batch_size": 10**6}, "at most 65,536"),
        ({"evaluator": scattered}, "leave out evaluator="),
        ({"priors": list}, "leave out priors="),
        ({"shortlist": list}, "leave out shortlist="),
        ({"rollout_steps": 5}, "leave out rollout_steps="),
        ({"threads": 2, "native": True}, "leave out threads="),
    ],
)
def test_a_bad_argument_is_named(options, message):
    with pytest.raises(UsageError, match=message):
        MCTS(Nim(), **{"batch": sorted} | options)
