"""MaxN, against plain recursion in exact fractions."""

from generated import graphs, maxn_oracle, seeds
from graphs import SEATS, Counted, Graph, Node, decisions_of, dice, first, leaf
from hypothesis import given
from pytest import approx  # noqa: PT013

from gamesearch import AlphaBeta, Budget, MaxN
from gamesearch.testing.engine_checks import check_line


@given(graphs(), seeds)
def test_every_seat_maximises_and_one_that_is_not_ahead_takes_the_first_tie(game, rng):
    best, engine = maxn_oracle(game), MaxN(game, game.estimate)
    for _ in range(4):
        state, depth = rng.choice(decisions_of(game)), rng.randint(1, 4)
        budget = Budget(depth=depth, nodes=rng.choice((None, 10**6)))
        action, values = best(state, depth)
        result = engine.search(state, budget, rng=rng)
        after = best(game.apply(state, result.action), depth - 1)[1]
        assert [values[state.player], after[state.player]] == approx([result.value] * 2, abs=1e-9)
        assert result.action == action or result.value > 0
        check_line(game, state, result)
        assert [engine.value(state, seat, budget) for seat in range(SEATS)] == approx(values)
        for each in engine.analyse(state, budget):
            after = best(game.apply(state, each.action), depth - 1)[1]
            assert each.value == approx(after[state.player], abs=1e-9)


@given(graphs(), seeds)
def test_budgets_hold_and_exact_holds_at_every_greater_depth(game, rng):
    best, counted = maxn_oracle(game), Counted(game)
    engine = MaxN(counted, game.estimate)
    for _ in range(4):
        state, budget = rng.choice(decisions_of(game)), Budget(nodes=rng.choice((1, 2, 7, 30, 300)))
        for ask in engine.analyse, engine.deepen:
            counted.applied = 0
            results = list(ask(state, budget))
            assert results[-1].nodes == counted.applied <= budget.nodes
            for result in (result for result in results if result.exact):
                for depth in 30, 31:
                    after = best(game.apply(state, result.action), depth)[1]
                    assert result.value == approx(after[state.player], abs=1e-9)
        if results[-1].exact:
            assert results[-1].value == approx(best(state, 31)[1][state.player], abs=1e-9)


@given(graphs(cycles=False, max_size=9))
def test_a_finite_game_is_solved(game):
    action, values = maxn_oracle(game)(game.initial(), 30)
    result = MaxN(game, game.estimate).search(game.initial())
    assert (result.exact, result.stopped) == (True, "solved")
    assert result.action == action or result.value > 0
    assert result.value == approx(values[game.initial().player], abs=1e-9)


def test_it_trusts_a_selfish_opponent_where_alphabeta_fears_a_hostile_one():
    offer = Node(1, [leaf(payoffs=(-1, -1, 0)), leaf(payoffs=(0.5, 0.5, 0))])
    game = Graph(first(0, offer))
    assert MaxN(game).search(game.initial()).line == (1, 1)
    assert AlphaBeta(game).search(game.initial()).line == (0,)


def test_rounding_does_not_break_a_tie():
    gamble = dice(*[(1 / 3, leaf(payoffs=(value, 1, 0))) for value in (0.1, 0.4, 0.7)])
    game = Graph(first(gamble, leaf(payoffs=(0.4, -1, 0))), utility_range=(-1, 3))
    assert MaxN(game).value(game.apply(game.initial(), 0), 0) < 0.4
    assert MaxN(game).search(game.initial()).action == 0
    assert MaxN(game).value(game.initial(), 1) == 1
