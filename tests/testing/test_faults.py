"""A `CheckError` comes with a few moves that show the fault."""

import pickle
from textwrap import indent

from pages import ROOT, python_in
from sabotage import (
    FOUR,
    Nim,
    Pile,
    but,
    fault_in,
    perfect,
    reached,
)


def test_a_fault_late_in_a_game_comes_with_few_moves_that_show_it():
    game = but(FOUR, utility=lambda self, state, player: 2 * self.utility(state, player))
    error = pickle.loads(pickle.dumps(fault_in(game, steps=2_000)))
    assert len(error.moves) <= 11
    assert abs(game.utility(reached(game, error.start, error.moves), 0)) == 2
    assert f"by name: {error.moves[0] + 1}; " in str(error)


def test_the_tutorials_fault_comes_with_few_moves_and_its_board():
    """In Kalah, leaving out a move makes the later ones illegal."""
    exec(python_in(ROOT / "docs/tutorial.md", "kalah.py"), names := {"__name__": __name__})
    error = fault_in(game := names["Kalah"](), games=20)
    assert len(error.moves) <= 16
    stuck = reached(game, error.start, error.moves)
    assert not game.actions(stuck)
    assert str(error).endswith(indent(game.render(stuck), "    "))


def test_two_states_at_odds_come_with_a_way_to_each():
    error = fault_in(but(Nim(), key=lambda self, state: state.stones))
    one = reached(Nim(), error.start, error.moves)
    other = reached(Nim(), error.other_start, error.other_moves)
    assert {one, other} == {Pile(11, 0), Pile(11, 1)}


def test_a_fault_in_a_deal_names_the_deal():
    game = but(Nim(), random_start=lambda self, rng: Pile(rng.randint(-1, 3), 0))
    assert "take random_start(Random('" in str(error := fault_in(game))
    assert error.start == Pile(-1, 0)


def test_an_exception_keeps_its_cause():
    error = fault_in(Nim(), lambda state, player: perfect(state, player) / (state.stones - 10))
    assert isinstance(error.__cause__, ZeroDivisionError)
    assert (error.fault, error.moves) == ("An exception in the evaluator", (3,))
