"""ISMCTS: it cannot cheat, each seat acts on its own information, and both modes agree."""

import pickle
from collections import Counter
from functools import cache
from random import Random

import pytest
from attrs import evolve
from hidden_games import Guess, Matrix, Throws, decisions, kuhn_with
from hypothesis import given, settings
from hypothesis import strategies as st

from benchmarks.leduc import Leduc
from gamesearch import (
    ISMCTS,
    MCTS,
    AlphaBeta,
    Budget,
    Expectiminimax,
    MaxN,
    NativeWarning,
    RandomAgent,
    RulesError,
    Searcher,
    UsageError,
    match,
    solve,
    tournament,
)
from gamesearch.examples.kuhn import Hand, Kuhn
from gamesearch.examples.oh_hell import OhHell
from gamesearch.examples.pig import Pig
from gamesearch.testing import check_engine

GAMES = Kuhn(), Leduc(), Matrix(), OhHell(3, 3), OhHell(4, 2, ranks=3)


class Sampled(Guess):
    """The coin is tossed after the choice to guess, by `sample` alone."""

    outcomes = None

    def initial(self):
        return Throws((0,), 0)

    def apply(self, state, action):
        if state.player == -1:
            return Throws((action, 3), 0)
        return Throws((*state.made, action), -1 if action == 3 else 0)

    def sample(self, state, rng):
        return int(rng.random() < 0.9)

    def determinize(self, information, rng):
        return Throws((int(rng.random() < 0.9), *information), 0)


@cache
def engine_for(game, native):
    return ISMCTS(game, native=native)


def timeless(results):
    return [evolve(each, seconds=0) for each in results]


@settings(max_examples=60)
@given(st.sampled_from(GAMES), st.booleans(), st.integers(0, 2**32), st.integers(1, 400))
def test_states_that_look_alike_to_the_mover_give_the_same_result(game, native, seed, nodes):
    rng, budget = Random(seed), Budget(nodes=nodes)
    state = rng.choice(list(decisions(game, rng)))
    others = (game.determinize(game.information_state(state, state.player), rng) for _ in range(20))
    other = next((each for each in others if each != state), state)
    used, fresh = engine_for(game, native and game is GAMES[3]), ISMCTS(game)
    one, two = (
        [engine.search(each, budget, rng=Random(seed)), *engine.analyse(each, budget)]
        for engine, each in ((used, state), (fresh, other))
    )
    assert timeless(one) == timeless(two)
    assert (one[0].nodes, one[0].exact) == (nodes, False)


def test_no_rule_but_information_state_is_asked_about_the_true_state():
    true = Hand("KJ", (), 0)

    def guarded(rule):
        def call(game, state, *rest):
            assert state is not true
            return rule(game, state, *rest)

        return call

    game = kuhn_with(**{name: guarded(getattr(Kuhn, name)) for name in ("actions", "apply")})
    engine = ISMCTS(game, lambda state, player: 9 if state is true else 0)
    assert engine.search(true, Budget(nodes=1)).action in ("check", "bet")
    assert len(list(engine.deepen(true, Budget(nodes=200)))) == 3


def test_it_keeps_the_promises_of_every_engine():
    check_engine(ISMCTS, examples=15)
    check_engine(lambda game, _: ISMCTS(game, rollout_steps=20, tree_size=12), examples=10)


def test_it_does_not_plan_to_act_on_what_it_will_not_know():
    result = ISMCTS(Guess()).search(Throws((1,), 0), Budget(nodes=3_000))
    assert (result.action, result.value) == (2, pytest.approx(0.6))


def test_the_other_seat_cannot_answer_a_simultaneous_move():
    engine = ISMCTS(Matrix())
    results = [engine.search(Throws((), 0), Budget(nodes=600), rng=Random(n)) for n in range(45)]
    assert min(Counter(each.action for each in results).values()) >= 7
    assert {each.action for each in results} == {0, 1, 2}
    assert all(abs(each.value) < 0.35 for each in results)


@pytest.mark.parametrize("native", [False, True])
def test_chance_may_come_from_sample_alone(native):
    game = Sampled()
    result = ISMCTS(game, native=native).search(game.initial(), Budget(nodes=3_000))
    assert (result.action, result.value) == (3, pytest.approx(0.9, abs=0.05))


def test_an_evaluator_values_leaves_within_the_depth():
    seen = set()

    def estimate(state, player):
        seen.add(len(state.table.bids))
        return 5 * (state.table.bids[0] == 2)

    state = next(decisions(game := OhHell(), Random(0)))
    result = ISMCTS(game, estimate).search(state, Budget(nodes=100, depth=1))
    assert (game.action_name(state, result.action), result.value, seen) == ("2", 5, {1})


def test_it_beats_random_play_at_oh_hell():
    game = OhHell(cards=3)
    ours = pickle.loads(pickle.dumps(Searcher(ISMCTS(game), Budget(nodes=300))))
    assert match(game, ours, RandomAgent(game), games=60, seed=0).difference > 1


@pytest.mark.parametrize(
    ("members", "message"),
    [
        ({"determinize": lambda game, view, rng: None}, "does not fit. That is not a state"),
        ({"determinize": lambda game, view, rng: Hand("JQ", (), 0)}, "card is 'J', and not 'K'"),
        ({"determinize": lambda game, view, rng: Hand("KJ", (), 1)}, "The wrong player, 1,"),
        ({"determinize": lambda game, view, rng: Hand("KJ", ("check",) * 2, 0)}, "game is over"),
        (
            {"determinize": lambda game, view, rng: Hand(rng.choice(["KJ"] * 9 + ["JK"]), (), 0)},
            "fit",
        ),
        ({"information_state": lambda game, state, player: [player]}, "unhashable"),
        (
            {"actions": lambda game, state: Kuhn.actions(game, state)[state.cards == "KJ" :]},
            "other actions",
        ),
    ],
)
def test_a_fault_in_the_rules_is_named(members, message):
    with pytest.raises(RulesError, match=message):
        ISMCTS(kuhn_with(**members)).search(Hand("KJ", (), 0), Budget(nodes=500))


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: ISMCTS(Pig()), "no method information_state"),
        (lambda: ISMCTS(kuhn_with(determinize=None)), "no method determinize"),
        (lambda: ISMCTS(Kuhn()).search(Hand("KJ", (), 0), Budget(depth=2)), "needs a limit"),
        (lambda: ISMCTS(Kuhn()).value(Hand("KJ", (), 0), 1, Budget(nodes=9)), "not to move"),
        (lambda: ISMCTS(Kuhn(), tree_size=2).search(Hand("KJ", (), 0), Budget(nodes=9)), "hold"),
    ],
)
def test_a_mistaken_call_is_refused(call, message):
    with pytest.raises(UsageError, match=message):
        call()


def test_a_warning_from_compiled_code_does_not_show_the_engines_hand():
    class Jokers(Guess):
        def information_state(self, state, player):
            return state.made

        def determinize(self, information, rng):
            return Throws(information, 0)

    engine = ISMCTS(Jokers(), native=True)
    with pytest.warns(NativeWarning, match="does not fit the types") as caught:
        engine.search(Throws(("joker",), 0), Budget(nodes=20, seconds=60))
    assert "joker" not in str(caught[0].message)


def test_only_the_pairs_that_mix_their_moves_may_repeat_games_without_a_warning():
    class First:
        def choose(self, state, rng):
            return 0

    agents = [First(), First(), Searcher(ISMCTS(Matrix()), Budget(nodes=9))]
    with pytest.warns(UserWarning, match="Only 1 of the 40 games") as caught:
        tournament(Matrix(), agents, games=40)
    assert len(caught) == 1


@pytest.mark.parametrize("build", [AlphaBeta, Expectiminimax, MaxN, MCTS, solve])
def test_what_sees_everything_says_so(build):
    with pytest.warns(UserWarning, match="sees the whole state") as caught:
        build(Kuhn())
    assert caught[0].filename == __file__
