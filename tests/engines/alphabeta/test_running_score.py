"""`utility_so_far` and `future_key`."""

from random import Random
from typing import NamedTuple

import pytest
from generated import Scored, graphs, seeds
from graphs import decisions_of
from hypothesis import given
from hypothesis import strategies as st

from gamesearch import AlphaBeta, Budget, Expectiminimax, RulesError, squashed
from gamesearch.testing.graphs import Oracle

table_sizes = st.sampled_from([1, 3, 16, None])


@given(graphs(), table_sizes, seeds)
def test_values_agree_with_expectiminimax(graph, table_size, rng):
    game = Scored(graph, rng)
    evaluator = rng.choice((game.estimate, game.estimate, None, squashed(game.estimate, 2)))
    noisy = rng.choice((None, game.noisy))
    textbook = Expectiminimax(game, evaluator, quiescence=noisy)
    pruned = AlphaBeta(game, evaluator, quiescence=noisy, table_size=table_size)
    for _ in range(6):
        state, budget = rng.choice(decisions_of(game)), Budget(depth=rng.randint(1, 4))
        result = pruned.search(state, budget, rng=rng.choice((None, rng)))
        values = {each.action: each.value for each in textbook.analyse(state, budget)}
        assert result.value == pytest.approx(max(values.values()), abs=1e-9)
        assert result.value == pytest.approx(values[result.action], abs=1e-9)


@given(graphs(cycles=False), table_sizes, seeds)
def test_a_finite_game_is_solved_despite_rounding(graph, table_size, rng):
    game = Scored(graph, rng)
    oracle, engine = Oracle(game), AlphaBeta(game, game.estimate, table_size=table_size)
    for state in rng.choices(decisions_of(game), k=3):
        result = engine.search(state, Budget(depth=30))
        assert (result.exact, result.stopped) == (True, "solved")
        assert result.value == pytest.approx(oracle.value(state, state.player, 30), abs=1e-9)


class Ends(NamedTuple):
    left: int
    right: int
    lead: float
    player: int


class CoinRow:
    def __init__(self, coins):
        self.coins, self.utility_range = coins, (-sum(coins), sum(coins))

    def initial(self):
        return Ends(0, len(self.coins), 0, 0)

    def actions(self, state):
        return 0, 1

    def apply(self, state, action):
        left, right, lead, player = state
        coin = self.coins[right - 1 if action else left]
        return Ends(left + 1 - action, right - action, lead + (1 - 2 * player) * coin, 1 - player)

    def is_terminal(self, state):
        return state.left == state.right

    def utility(self, state, player):
        return state.lead * (1 - 2 * player)

    utility_so_far = utility

    def future_key(self, state):
        return state.left, state.right


def best_lead(coins):
    leads = [0] * (len(coins) + 1)
    for length in range(1, len(coins) + 1):
        leads = [
            max(coins[left] - leads[left + 1], coins[left + length - 1] - leads[left])
            for left in range(len(coins) - length + 1)
        ]
    return leads[0]


@pytest.mark.parametrize("unit", [1, 0.1])
@pytest.mark.parametrize("evaluated", [True, False])
def test_a_row_of_coins_takes_few_nodes(unit, evaluated):
    game = CoinRow([coin * unit for coin in Random(2).choices(range(1, 1000), k=24)])
    engine = AlphaBeta(game, game.utility if evaluated else None)
    result = engine.search(game.initial(), Budget(nodes=20_000))
    assert result.exact
    assert result.value == pytest.approx(best_lead(game.coins), abs=1e-9)
    assert len(result.line) == 24


@pytest.mark.parametrize("top", [1e18, 1e100])
def test_a_vast_range_does_not_blur_small_scores(top):
    game = CoinRow([37 * place * place % 101 for place in range(1, 13)])
    game.utility_range = -top, top
    result = AlphaBeta(game).search(game.initial())
    assert (result.value, result.exact) == (best_lead(game.coins), True)


def test_a_budget_too_small_to_solve_the_game_still_deepens():
    game = CoinRow(Random(2).choices(range(1, 1000), k=400))
    assert AlphaBeta(game).search(game.initial(), Budget(nodes=5_000)).depth >= 8


def test_the_top_of_the_range_is_no_win_after_a_lower_score():
    game = CoinRow([1])
    engine = AlphaBeta(game)
    assert engine.search(game.initial()).value == 1
    assert engine.search(game.initial()._replace(lead=-1)).value == 0


def test_the_members_count_only_together():
    game = CoinRow([1, 5, 2, 4, 3])
    game.utility_so_far = 3
    assert AlphaBeta(game).search(game.initial()).value == best_lead(game.coins)


@pytest.mark.parametrize("earned", [None, float("nan"), "many"])
def test_a_bad_running_score_is_named(earned):
    game = CoinRow([1, 2, 3])
    game.utility_so_far = lambda state, player: earned
    with pytest.raises(RulesError, match=r"utility_so_far gave .* Return a finite number"):
        AlphaBeta(game).search(game.initial())
