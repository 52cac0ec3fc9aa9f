"""The dice game Pig."""

import pytest

from gamesearch import CHANCE, AlphaBeta, Budget, Expectiminimax, MaxN, UsageError
from gamesearch.examples.pig import HOLD, ROLL, Pig, Table


def test_pig_follows_its_rules():
    game = Pig(players=3, goal=10)
    state = game.initial()
    assert game.actions(state) == [ROLL]
    for action in ROLL, 6, HOLD, ROLL, 5, ROLL, 1, ROLL, 4, ROLL, 6:
        state = game.apply(state, action)
    assert state == Table((6, 0, 0), 10, 2, 2)
    assert not game.is_terminal(state)
    state = game.apply(state, HOLD)
    assert game.is_terminal(state)
    assert [game.utility(state, seat) for seat in range(3)] == [-1, -1, 1]


def test_pig_to_two_points_has_the_value_that_algebra_gives():
    """The mover wins with p = 5/6 + (1 - p) / 6, which is 6/7. Endless play proves nothing."""
    game = Pig(goal=2)
    result = AlphaBeta(game).search(game.initial(), Budget(depth=20))
    assert (result.value, result.exact) == (pytest.approx(2 * 6 / 7 - 1), False)


@pytest.mark.parametrize("engine", [AlphaBeta, MaxN])
@pytest.mark.parametrize(("pot", "action"), [(4, ROLL), (45, HOLD)])
def test_pig_is_played_sensibly(engine, pot, action):
    game = Pig(players=3)
    state = Table((20, 20, 20), pot, 1, 1)
    assert engine(game, game.estimate).search(state, Budget(depth=3)).action == action


def test_pig_compiles():
    game = Pig(players=3)
    state = Table((70, 85, 60), 12, 0, CHANCE)
    values = [
        engine.value(state, 0, Budget(depth=4))
        for engine in (
            AlphaBeta(game, game.estimate, native=True),
            Expectiminimax(game, game.estimate),
        )
    ]
    assert values[0] == values[1]


@pytest.mark.parametrize("options", [{"players": 1}, {"goal": 0}, {"players": "3"}])
def test_a_bad_pig_is_refused(options):
    with pytest.raises(UsageError, match="or more"):
        Pig(**options)
