"""A player who is alone or ahead finishes the game, and does not go round in circles."""

from random import Random
from typing import NamedTuple

import pytest
from generated import graphs, seeds
from graphs import Graph, Node, decisions_of, first, forced, leaf, second
from hypothesis import given
from hypothesis import strategies as st

from gamesearch import MCTS, AlphaBeta, Budget, Expectiminimax, MaxN, RulesError, Searcher
from gamesearch.testing.graphs import Oracle

every_engine = pytest.mark.parametrize("engine", [AlphaBeta, Expectiminimax, MaxN])


@given(graphs(chance=False), st.sampled_from([1, 5, None]), seeds)
def test_a_player_who_is_ahead_forces_the_end_soonest(game, table_size, rng):
    oracle = Oracle(game)
    engines = (
        AlphaBeta(game, game.estimate, table_size=table_size),
        Expectiminimax(game, game.estimate),
    )

    def steps(state, seat, value):
        return next((d for d in range(5) if oracle.certain(state, seat, d)[0] >= value), None)

    for state in rng.choices(decisions_of(game), k=5):
        result = rng.choice(engines).search(state, Budget(depth=4), rng=rng.choice((None, rng)))
        if result.value > 0 and (least := steps(state, state.player, result.value)) is not None:
            after = game.apply(state, result.action)
            assert steps(after, state.player, result.value) == least - 1


@every_engine
@pytest.mark.parametrize(("value", "players", "action"), [(0.5, 2, 1), (-0.5, 2, 0), (-0.5, 1, 1)])
def test_only_a_player_who_is_alone_or_ahead_hurries(engine, value, players, action):
    slow, quick = first(first(first(value))), first(value)
    game = Graph(first(slow, quick), players=players)
    result = engine(game).search(game.initial())
    assert (result.action, result.value, result.exact) == (action, value, True)
    assert len(result.line) == (2 if action else 4)


@pytest.mark.parametrize("engine", [AlphaBeta, Expectiminimax])
def test_a_lone_player_does_not_drag_out_a_sure_loss(engine):
    game = Graph(first(first(first(-1)), first(-1)), players=1)
    assert engine(game).search(game.initial()).action == 1


@every_engine
def test_the_rng_chooses_only_among_the_quickest(engine):
    game = Graph(first(*(forced(steps, leaf(0.5)) for steps in (3, 1, 2, 1))))
    actions = {engine(game).search(game.initial(), rng=Random(seed)).action for seed in range(12)}
    assert actions == ({1} if engine is MaxN else {1, 3})


class Walker(NamedTuple):
    at: int
    player: int = 0
    past: tuple[int, ...] = ()


class Corridor:
    """Nothing but the exit tells one place from another, and it is beyond the horizon."""

    def __init__(self, players=1):
        self.players = players

    def initial(self):
        return Walker(0)

    def actions(self, state):
        return [step for step in (0, -1, 1) if state.at + step >= 0] if state.player == 0 else [0]

    def apply(self, state, action):
        return Walker(state.at + action, (state.player + 1) % self.players)

    def is_terminal(self, state):
        return state.at == 9

    def utility(self, state, player):
        return 0.5 if player == 0 else -0.5


class Remembering(Corridor):
    def apply(self, state, action):
        return super().apply(state, action)._replace(past=(*state.past, state.at))

    def repetition_keys(self, state):
        return (*state.past, state.at)


def steps_taken(game, engine, rng=None):
    state, steps = game.initial(), 0
    while not game.is_terminal(state) and steps < 60:
        mine = state.player == 0
        action = engine.search(state, Budget(depth=2), rng=rng).action if mine else 0
        state, steps = game.apply(state, action), steps + mine
    return steps


@every_engine
@pytest.mark.parametrize("rng", [None, Random(1)])
@pytest.mark.parametrize("game", [Corridor(), Corridor(2), Remembering()])
def test_no_position_is_repeated_while_another_move_is_as_good(engine, game, rng):
    # With two players, standing still once leads to a new position, as the turn has changed.
    assert steps_taken(game, engine(game, game.utility), rng) <= 8 + game.players


def test_a_blind_walk_does_not_step_back_and_forth():
    game = Corridor()
    engine, state, places = AlphaBeta(game, game.utility), Walker(3), []
    for _ in range(20):
        if not game.is_terminal(state):
            state = game.apply(state, engine.search(state, Budget(depth=1)).action)
            places.append(state.at)
    assert places == [2, 1, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9]


def test_mcts_repeats_no_position_under_a_depth_limit():
    game = Corridor()
    assert steps_taken(game, MCTS(game, game.utility)) == 9


def test_the_memory_outlasts_more_replies_than_there_are_nodes_to_follow():
    class Noisy(Corridor):
        def actions(self, state):
            return (0, 1) if state.player == 0 else range(-250, 1)

        def apply(self, state, action):
            after = Walker(state.at, 0, (action,) if action else ())
            return after if state.player else Walker(state.at + action, 1)

    game = Noisy(2)
    assert steps_taken(game, AlphaBeta(game, game.utility)) <= 18


def test_the_memory_outlasts_a_lone_move_that_was_barely_searched():
    class Halting(Corridor):
        def actions(self, state):
            return (0,) if state.player or state.past else (0, 1)

        def apply(self, state, action):
            past = state.past if state.player == 0 else () if state.past else (0,)
            return Walker(state.at + action, 1 - state.player, past)

    def only_on_our_turn(state, player):
        return (0.5 - player) * (state.player == 0)

    game = Halting(2)
    agent, state = (
        Searcher(AlphaBeta(game, only_on_our_turn), Budget(seconds=60, depth=2)),
        Walker(0),
    )
    for _ in range(100):
        if not game.is_terminal(state):
            state = game.apply(state, 0 if state.player else agent.choose(state, None))
    assert game.is_terminal(state)


class Detour:
    """After the first move the opponent can go to the place "x". After the second they cannot."""

    def __init__(self, *past):
        self.past = past

    def initial(self):
        return Walker("start", 0, self.past)

    def actions(self, state):
        return {"start": ["near", "far"], "near": ["y", "x"]}.get(state.at, ["z"])

    def apply(self, state, place):
        return Walker(place, 1 - state.player, (*state.past, state.at))

    def is_terminal(self, state):
        return False

    def utility(self, state, player):
        return 0.5 - player

    def repetition_keys(self, state):
        return (*state.past, state.at)


@every_engine
@pytest.mark.parametrize(("past", "action"), [("xa", "near"), ("axa", "near"), ("xax", "far")])
def test_the_opponent_is_not_offered_a_third_repeat(engine, past, action):
    game = Detour(*past)
    assert engine(game, game.utility).search(game.initial(), Budget(depth=1)).action == action


def test_the_rng_does_not_offer_a_third_repeat_and_the_budget_holds():
    game = Detour(*"xax")
    for nodes in range(1, 12):
        engine = AlphaBeta(game, game.utility)
        result = engine.search(game.initial(), Budget(nodes, depth=1), rng=Random(nodes))
        assert result.nodes <= nodes
        assert result.action == "far" or nodes < 5


def test_a_player_who_is_behind_may_repeat():
    game = Corridor(2)
    assert steps_taken(game, AlphaBeta(game, lambda state, player: -0.5)) == 60


@every_engine
def test_the_same_question_gets_the_same_answer(engine):
    game = Graph(first(*(second(first(0, estimate=0.5), estimate=0.5) for _ in range(3))))
    asked = engine(game, game.estimate)
    assert {asked.search(game.initial(), Budget(depth=2)).action for _ in range(4)} == {0}


def test_an_earlier_game_is_forgotten():
    game = Corridor(2)
    engine = AlphaBeta(game, game.utility)
    assert steps_taken(game, engine) == steps_taken(game, engine)


def test_a_win_that_bounds_prove_is_still_collected():
    start = Node(0)
    start.children += [Node(1, [start]), forced(2, leaf(1))]

    class Bounded(Graph):
        def bounds(self, state, player):
            return (1, 1) if player == 0 else (-1, -1)

    game = Bounded(start)
    assert AlphaBeta(game).search(game.initial()).action == 1


def test_a_member_that_only_shares_the_name_is_left_alone():
    game = Corridor()
    for other in {"a": 1}, lambda: None:
        game.repetition_keys = other
        assert steps_taken(game, AlphaBeta(game, game.utility)) == 9


def test_bad_repetition_keys_are_named():
    game = Corridor()
    game.repetition_keys = lambda state: []
    with pytest.raises(RulesError, match=r"repetition_keys gave \[\]"):
        AlphaBeta(game).search(game.initial(), Budget(depth=1))
