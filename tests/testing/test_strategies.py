"""`strategies.states` gives the states that it promises."""

import pytest
from games import Nim, Pile
from hypothesis import given, settings

from gamesearch import CHANCE
from gamesearch.examples.pig import Pig
from gamesearch.testing import strategies


def drawn(strategy):
    found = set()

    @settings(max_examples=60)
    @given(strategy)
    def collect(state):
        found.add(state)

    collect()
    return found


def reachable(game, steps):
    def moves(state):
        return dict(game.outcomes(state)) if state.player == CHANCE else game.actions(state)

    found = {game.initial()}
    for _ in range(steps):
        found |= {game.apply(s, m) for s in found if not game.is_terminal(s) for m in moves(s)}
    return found


class Sampled(Pig):
    outcomes = None

    def sample(self, state, rng):
        return rng.randint(1, 6)


@pytest.mark.parametrize("game", [Pig(goal=4), Sampled(goal=4)], ids=["outcomes", "sample"])
@pytest.mark.parametrize("decisions", [False, True])
def test_states_are_reachable_and_of_the_kinds_asked_for(game, decisions):
    found = drawn(strategies.states(game, max_steps=12, decisions=decisions))
    assert found <= reachable(Pig(goal=4), 12)
    kinds = {"over" if game.is_terminal(state) else state.player for state in found}
    assert kinds == ({0, 1} if decisions else {0, 1, CHANCE, "over"})


def test_states_begin_at_deals_too_and_keep_to_max_steps():
    class Dealt(Nim):
        def random_start(self, rng):
            return Pile(rng.choice((40, 50)), 0)

    found = drawn(strategies.states(Dealt(), max_steps=1))
    starts = {Pile(stones, 0) for stones in (13, 40, 50)}
    assert starts < found <= starts | {Dealt().apply(s, n) for s in starts for n in (1, 2, 3)}


def test_decisions_are_found_in_a_game_that_begins_with_chance():
    class Rolling(Pig):
        def initial(self):
            return self.apply(start := super().initial(), self.actions(start)[0])

    found = drawn(strategies.states(Rolling(), max_steps=0, decisions=True))
    assert found == {Rolling().apply(Rolling().initial(), face) for face in range(1, 7)}
