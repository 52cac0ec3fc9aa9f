"""Values and policies, on generated games and on those that trip up a simple solver."""

from functools import cache
from random import Random

import pytest
from generated import Scored, seeds
from graphs import Graph, Node, dice, first, forced, leaf, second
from hypothesis import given, settings
from strategies_oracle import StrategyOracle, tangled_game

from gamesearch import CHANCE, AlphaBeta, UsageError, solve
from gamesearch.testing import strategies

ROUNDING = 1e-11  # the oracle's own


def check_against_the_oracle(game, solution, rng):
    oracle = StrategyOracle(game)
    truth = oracle.values()
    assert len(solution) == len(oracle.states)
    for state, value in zip(oracle.states, truth, strict=True):
        assert solution.value(state, 0) == pytest.approx(value, abs=solution.error + ROUNDING)
    for seat in range(game.players):
        own = [state for state in oracle.steps if state.player == seat]
        for choose in (lambda s: solution.search(s).action), (lambda s: solution.choose(s, rng)):
            strategy = {state: game.apply(state, choose(state)) for state in own}
            achieved = oracle.against_best_reply(seat, strategy)
            assert achieved == pytest.approx(truth, abs=2 * solution.error + ROUNDING)


@given(seeds)
def test_values_are_true_and_the_policy_achieves_them(rng):
    game, tolerance = tangled_game(rng), rng.choice((1e-9, 1e-9, 1e-3, 0.2))
    solution = solve(game, tolerance=tolerance)
    assert solution.error <= tolerance / 2
    check_against_the_oracle(game, solution, rng)


@given(seeds)
def test_without_chance_a_win_is_the_shortest_and_a_loss_the_longest(rng):
    game = tangled_game(rng, chance=False, size=25)
    solution, (bottom, top) = solve(game), game.utility_range
    assert solution.error == 0

    @cache
    def can_force(state, seat, value, moves):
        if game.is_terminal(state):
            return game.utility(state, seat) >= value
        children = [game.apply(state, action) for action in game.actions(state)]
        some = any if state.player == seat else all
        return moves > 0 and some(can_force(child, seat, value, moves - 1) for child in children)

    for state in game.states():
        for seat in range(game.players) if not game.is_terminal(state) else ():
            value = solution.value(state, seat)
            if value > (bottom if game.players == 1 else (bottom + top) / 2):
                moves = len(solution.search(state, rng=rng).line)
                assert can_force(state, seat, value, 30)
                assert not can_force(state, seat, value + 1e-9, 30)
                if value == top or game.players == 1:
                    assert can_force(state, seat, value, moves)
                    assert not can_force(state, seat, value, moves - 1)


@given(seeds)
def test_if_play_must_end_the_range_may_be_lopsided(rng):
    game = tangled_game(rng, players=2)
    game.utility_range = (game.utility_range[0] - 7, game.utility_range[1])
    try:
        solution = solve(game)
    except UsageError:
        return  # play can go on for ever
    check_against_the_oracle(game, solution, rng)


def test_a_loser_delays_though_the_range_is_lopsided():
    lost = leaf(payoffs=(0, 1))
    game = Graph(first(lost, forced(4, lost), forced(2, lost)), players=2)
    assert [each.action for each in solve(game).analyse(game.initial())] == [1, 2, 0]


@given(strategies.games(cycles=False))
def test_without_cycles_it_agrees_with_alphabeta(game):
    solution, engine = solve(game), AlphaBeta(game)
    assert solution.error == 0
    for state in (state for state in game.states() if state in solution):
        for seat in 0, 1:
            assert solution.value(state, seat) == pytest.approx(
                engine.value(state, seat), abs=1e-14
            )


@given(strategies.games(cycles=False) | strategies.games(cycles=False, players=1), seeds)
def test_a_running_score_is_left_out_of_the_key(graph, rng):
    game = Scored(graph, rng)
    solution, engine = solve(game), AlphaBeta(game)
    assert len(solution) == len(solve(graph))
    for state in game.states():
        if not game.is_terminal(state) and state in solution:
            value = engine.value(state, 0)
            assert solution.value(state, 0) == pytest.approx(value, abs=1e-9)
            if state.player != CHANCE:
                after = game.apply(state, solution.choose(state, rng))
                assert engine.value(after, 0) == pytest.approx(value, abs=1e-9)


def with_heights(graph, rng):
    """Points rise and fall within a component, but no cycle earns any."""
    game, heights = Scored(graph, rng), [rng.randint(-2, 2) for _ in graph.states()]
    oracle = StrategyOracle(graph)

    def reaches(start, goal):
        found = [start]
        for state in found:
            found += {child for child, _ in oracle.steps.get(state, ())} - set(found)
        return goal in found

    def reward(state, child):
        rise = heights[child.node] - heights[state.node]
        return float(rise if reaches(child, state) else rng.randint(-1, 1))

    game.utility_range = (-100.0, 100.0 + sum(graph.utility_range))
    game.rewards = [
        [reward(state, graph.apply(state, action)) for action in graph.actions(state)]
        for state in graph.states()
    ]
    return game


@settings(max_examples=settings().max_examples // 2)
@given(seeds)
def test_a_running_score_in_a_game_with_cycles(rng):
    game = with_heights(tangled_game(rng, size=4), rng)
    solution, oracle = solve(game), StrategyOracle(game)
    truth = oracle.values()
    for state, value in zip(oracle.states, truth, strict=True):
        assert solution.value(state, 0) == pytest.approx(value, abs=solution.error + ROUNDING)
    own = [state for state in oracle.steps if state.player == 0]
    strategy = {state: game.apply(state, solution.choose(state, rng)) for state in own}
    assert oracle.against_best_reply(0, strategy) == pytest.approx(truth, abs=2e-9)


def test_compiled_it_is_just_as_true():
    """One game holds many, so that it is compiled only once."""
    rng = Random(0)
    games = [tangled_game(rng, players=2) for _ in range(150)]
    games = [game for game in games if game.utility_range == (-1, 1)]
    roots = [next(iter(game._numbers)) for game in games]
    whole = Graph(Node(0, roots), players=2)
    compiled, interpreted = solve(whole, native=True), solve(whole)
    assert len(compiled) == len(interpreted)
    for game, root in zip(games, roots, strict=True):
        truth = StrategyOracle(game).values()[0]
        assert compiled.value(whole.at(root), 0) == pytest.approx(truth, abs=1e-9)
    for state in (state for state in whole.states() if state in interpreted):
        assert compiled.value(state, 0) == interpreted.value(state, 0)
        if state.player != CHANCE and not whole.is_terminal(state):
            assert compiled.search(state).line == interpreted.search(state).line


def waiting_beside_a_gamble(win, again, seat=0):
    """The player may wait, or gamble: to win, to be where they were, or else to lose."""
    root, sign = Node(seat), 1 - 2 * seat
    root.children = [root, dice((win, sign), (again, root), (1 - win - again, -sign))]
    return root


@pytest.mark.parametrize("seat", [0, 1])
@pytest.mark.parametrize(("win", "value", "action"), [(0.375, 0.5, 1), (0.125, 0, 0)])
def test_a_player_who_can_wait_gambles_only_on_good_odds(seat, win, value, action):
    game = Graph(waiting_beside_a_gamble(win, 0.5, seat), players=2)
    solution = solve(game)
    assert solution.value(game.initial(), seat) == pytest.approx(value, abs=solution.error)
    assert solution.search(game.initial()).action == action


@pytest.mark.parametrize("waits", [False, True])
@pytest.mark.parametrize("leaving", [2**-10, 2**-20, 2**-40])
def test_a_cycle_that_is_seldom_left_has_a_true_error(leaving, waits):
    root = waiting_beside_a_gamble(0.75 * leaving, 1 - leaving)
    del root.children[: not waits]
    game = Graph(root, players=2)
    solution = solve(game)
    assert abs(solution.value(game.initial(), 0) - 0.5) <= solution.error
    assert solution.error <= max(1e-9, 2e-15 / leaving)
    assert solution.search(game.initial()).exact == (solution.error <= 1e-9)


@pytest.mark.parametrize(("players", "value"), [(1, 2), (2, 6)])
@pytest.mark.parametrize("mover", [0, CHANCE])
def test_endless_play(players, value, mover):
    root = Node(mover, odds=[1.0])
    root.children.append(root)
    game = Graph(root, players=players, utility_range=(2, 10))
    solution = solve(game)
    assert (solution.value(game.initial(), 0), solution.error) == (value, 0)


def test_a_lone_player_who_must_lose_still_ends_the_game():
    trap, root = first(), first()
    trap.children.append(trap)
    root.children = [root, trap, first(first(-1))]
    game = Graph(root, players=1)
    assert solve(game).search(game.initial()).line == (2, 0, 0)


def test_a_long_game_needs_no_recursion():
    root = second()
    root.children = [forced(20_000, leaf(1)), root]
    game = Graph(first(root, forced(30_000, leaf(0.5))), players=2)
    solution = solve(game)
    assert (len(solution), solution.search(game.initial()).value) == (50_004, 0.5)


def test_a_cycle_that_earns_is_refused_by_a_state_on_it():
    loop = first(1)
    loop.children.append(first(loop))
    game = Scored(Graph(first(first(loop)), players=1), Random(0))
    game.rewards = [[0.0], [0.0], [0.0, 0.25], [], [-0.125]]
    with pytest.raises(UsageError, match=r"a cycle earns .* leave Points\(node=[24],"):
        solve(game)
