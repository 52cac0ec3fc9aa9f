"""A leaf that is reached again is not evaluated again."""

import pytest
from games import Nim, Pile, scattered

from benchmarks.speed.games import LEAN_FOUR
from gamesearch import AlphaBeta, Budget, RulesError


def test_no_leaf_of_a_short_search_is_evaluated_twice():
    game, evaluated = LEAN_FOUR.game, []

    def evaluator(state, player):
        evaluated.append(state)
        return game.estimate(state, player)

    AlphaBeta(game, evaluator).search(game.initial(), Budget(depth=5))
    assert len(evaluated) == len(set(evaluated)) > 100


def test_each_search_starts_with_an_empty_cache():
    estimates = [0.25]
    engine = AlphaBeta(Nim(), lambda state, player: estimates[-1])
    assert engine.search(Pile(9, 0), Budget(depth=1)).value == 0.25
    estimates.append(0.5)
    assert engine.search(Pile(9, 0), Budget(depth=1)).value == 0.5


def test_a_leaf_that_cannot_be_hashed_is_reported():
    class Spoiling(Nim):
        def apply(self, state, action):
            after = super().apply(state, action)
            return after if after.player == 1 else Unhashable(*after)

    class Unhashable(Pile):
        __hash__ = None

    with pytest.raises(RulesError, match="hash"):
        AlphaBeta(Spoiling(), scattered).search(Pile(20, 0), Budget(depth=2))


def test_the_evaluators_own_type_error_is_passed_on():
    with pytest.raises(TypeError, match="has no len"):
        AlphaBeta(Nim(), lambda state, player: len(player)).search(Pile(9, 0), Budget(depth=2))
