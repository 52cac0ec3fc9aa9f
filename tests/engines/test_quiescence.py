"""Searching noisy actions past the horizon."""

from typing import NamedTuple

import pytest
from generated import graphs, hooked_graphs, noises_of, seeds
from graphs import Counted, Graph, decisions_of, dice, first, second
from hypothesis import given
from hypothesis import strategies as st

from gamesearch import (
    CHANCE,
    AlphaBeta,
    Budget,
    Expectiminimax,
    LimitError,
    RulesError,
    UsageError,
)
from gamesearch.testing.engine_checks import check_result
from gamesearch.testing.graphs import Oracle

both = pytest.mark.parametrize("engine", [AlphaBeta, Expectiminimax])


class QuietOracle(Oracle):
    def __init__(self, game, noisy):
        super().__init__(game)
        self.noisy = noisy

    def _value(self, state, seat, depth, horizon):
        return super()._value(state, seat, depth, horizon) if depth else self.quiet(state, seat, ())

    def quiet(self, state, seat, line):
        game = self.game
        if game.is_terminal(state):
            return game.utility(state, seat)
        values = [game.estimate(state, seat)]
        if state.player != CHANCE and state not in line:
            children = [game.apply(state, action) for action in self.noisy(state)]
            values += [self.quiet(child, seat, (*line, state)) for child in children]
        return max(values) if state.player == seat else min(values)


def random_noise(game, rng):
    noises = noises_of(game, rng)
    return lambda state: noises[state.node]


@given(graphs(), st.sampled_from([1, 2, 5, None]), seeds)
def test_both_engines_find_the_quiet_value(game, table_size, rng):
    noisy, counted = random_noise(game, rng), Counted(game)
    oracle = QuietOracle(game, noisy)
    textbook = Expectiminimax(game, game.estimate, quiescence=noisy)
    pruned = AlphaBeta(counted, game.estimate, quiescence=noisy, table_size=table_size)
    for _ in range(4):
        state, depth = rng.choice(decisions_of(game)), rng.randint(1, 3)
        expected = pytest.approx(oracle.value(state, state.player, depth), abs=1e-9)
        results = [e.search(state, Budget(depth=depth), rng=rng) for e in (textbook, pruned)]
        assert results[0].value == results[1].value == expected
        for result in results:
            assert (
                oracle.value(game.apply(state, result.action), state.player, depth - 1) == expected
            )
            check_result(Oracle(game), state, result)
        counted.applied, nodes = 0, rng.randint(1, 40)
        assert pruned.search(state, Budget(nodes=nodes)).nodes == counted.applied <= nodes


@given(graphs(cycles=False), seeds)
def test_quiescence_goes_with_extend(game, rng):
    extend = set(rng.sample(game.states(), len(game.states()) // 3)).__contains__
    options = {"quiescence": random_noise(game, rng), "extend": extend}
    engines = [engine(game, game.estimate, **options) for engine in (AlphaBeta, Expectiminimax)]
    for _ in range(4):
        state, budget = rng.choice(decisions_of(game)), Budget(depth=rng.randint(1, 3))
        assert len({engine.search(state, budget).value for engine in engines}) == 1


@given(hooked_graphs(), seeds)
def test_quiescence_spoils_no_proof_from_bounds(game, rng):
    engine = AlphaBeta(game, game.estimate, quiescence=random_noise(game, rng))
    for budget in Budget(depth=1), Budget(depth=2), Budget():
        state = rng.choice(decisions_of(game))
        check_result(Oracle(game), state, result := engine.search(state, budget))
    assert result.exact


@both
def test_a_poisoned_gain_is_declined_and_a_bad_reply_is_not_forced(engine):
    poisoned = second(first(0, estimate=-0.8), estimate=0.3)
    safe = second(first(0, estimate=0.9), estimate=0.1)
    game = Graph(first(poisoned, safe))
    assert engine(game, game.estimate).search(game.initial(), Budget(depth=1)).action == 0
    result = engine(
        game, game.estimate, quiescence=lambda state: [0] if state.player == 1 else []
    ).search(game.initial(), Budget(depth=1))
    assert (result.action, result.value, result.exact) == (1, 0.1, False)


@both
def test_a_chance_state_at_the_horizon_is_estimated(engine):
    game = Graph(first(dice((0.5, 1), (0.5, 1))))

    def noisy(state):
        assert state.player != CHANCE
        return []

    assert (
        engine(game, game.estimate, quiescence=noisy).value(game.initial(), 0, Budget(depth=1)) == 0
    )


class Count(NamedTuple):
    steps: int
    player: int = 0


class Counting:
    players = 1

    def initial(self):
        return Count(0)

    def actions(self, state):
        return [1]

    def apply(self, state, action):
        return Count(state.steps + action)

    def is_terminal(self, state):
        return False

    def utility(self, state, player):
        return 0


@both
def test_noise_that_never_ends_is_refused(engine):
    game = Counting()
    with pytest.raises(LimitError, match="limit of 1,000 actions in a row"):
        engine(game, quiescence=game.actions).search(game.initial(), Budget(depth=1))


@both
@pytest.mark.parametrize(
    ("noisy", "message"),
    [
        (lambda state: None, "quiescence= gave None"),
        (lambda state: iter([1]), "Return a list"),
        (lambda state: [7], "quiescence= gave 7, which is not legal"),
        (lambda state: True if state.steps else [], "quiescence= gave True"),
    ],
)
def test_bad_noisy_actions_are_named(engine, noisy, message):
    with pytest.raises(RulesError, match=message):
        engine(Counting(), quiescence=noisy).search(Count(0), Budget(depth=1))


@both
def test_quiescence_must_be_a_function(engine):
    with pytest.raises(UsageError, match="quiescence= must be a function of a state"):
        engine(Counting(), quiescence=True)
