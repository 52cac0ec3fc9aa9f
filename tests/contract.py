"""What every result owes its caller."""

from pytest import approx  # noqa: PT013

from gamesearch import CHANCE


def check_line(game, state, result):
    assert result.line[0] == result.action
    for action in result.line:
        assert not game.is_terminal(state)
        assert state.player != CHANCE
        assert action in game.actions(state)
        state = game.apply(state, action)


def check_result(oracle, state, result, *, best=True):
    game, seat = oracle.game, state.player
    check_line(game, state, result)
    assert game.utility_range[0] <= result.value <= game.utility_range[1]
    if result.exact:
        truth = approx((result.value, result.value), abs=1e-9)
        assert oracle.certain(game.apply(state, result.action), seat) == truth
        assert not best or oracle.certain(state, seat) == truth


def check_depth(oracle, state, result, depth):
    """The value is the one at `depth`, and the action and each step of the line keep it."""
    value = approx(result.value, abs=1e-9)
    seat = state.player
    assert oracle.value(state, seat, depth) == value
    assert oracle.value(oracle.game.apply(state, result.action), seat, depth - 1) == value
    for played, action in enumerate(result.line, 1):
        state = oracle.game.apply(state, action)
        assert oracle.value(state, seat, result.depth - played) == value
