"""`solve` on real games, and what it refuses."""

import signal
from functools import cache
from itertools import product

import pytest
from games import Nim, Pile, Wide, nim_with
from graphs import Graph, Node, first, leaf

from benchmarks.solved_games import LoneKing, Men, TicTacToe, royal_game_of_ur
from gamesearch import AlphaBeta, LimitError, NativeWarning, RulesError, UsageError, solve
from gamesearch.examples.connect_three import ConnectN, PlainConnectN
from gamesearch.examples.pig import Pig
from gamesearch.solving import memory


def test_tic_tac_toe_is_a_draw():
    solution = solve(game := TicTacToe())
    assert (len(solution), solution.value(game.initial(), 0), solution.error) == (5_478, 0, 0)


def test_the_royal_game_of_ur(tmp_path):
    solution = solve(game := royal_game_of_ur(2, tmp_path)[0], native=True)
    assert len(solution) == 154_670
    assert (solution.value(game.initial(), 0) + 1) / 2 == pytest.approx(0.51857291, abs=5e-9)


def test_a_rook_mates_within_sixteen_moves():
    solution = solve(LoneKing(), native=True)
    assert len(solution.search(Men(king=0, piece=9, black=18, player=0)).line) == 31
    states = (
        Men(*squares, 0)
        for squares in product((0, 1, 2, 3, 9, 10, 11, 18, 19, 27), range(64), range(64))
    )
    assert max(solution._distance(state) for state in states if state in solution) == 31


def test_pig_agrees_with_its_equations():
    """Plain value iteration is sound in Pig, since nobody can wait."""
    goal, wins = 12, {}
    spots = [(i, j, k) for i, j in product(range(goal), repeat=2) for k in range(goal - i)]

    def win(i, j, k):
        return 1.0 if i + k >= goal else wins.get((i, j, k), 0.0)

    for _, (i, j, k) in product(range(60), spots[::-1]):
        roll = (1 - win(j, i, 0) + sum(win(i, j, k + face) for face in range(2, 7))) / 6
        wins[i, j, k] = max(roll, 1 - win(j, i + k, 0)) if k else roll
    solution = solve(game := Pig(goal=goal))
    assert solution.value(game.initial(), 0) == pytest.approx(2 * wins[0, 0, 0] - 1, abs=1e-9)
    assert 0 < solution.error <= 1e-9


def test_it_tries_every_action_and_not_only_the_candidates():
    hooked, plain = solve(ConnectN(3, 3)), solve(PlainConnectN(3, 3))
    assert len(hooked) == len(plain)


def test_it_solves_from_another_start():
    solution = solve(Nim(), Pile(5, 1))
    assert (len(solution), solution.value(Pile(5, 1), 1)) == (10, 1)
    assert Pile(6, 0) not in solution
    assert len(solve(Nim(), Pile(0, 1))) == 1


def test_a_key_need_not_work_on_a_finished_game():
    game = nim_with(key=lambda self, state: (1 / state.stones, state.player))
    assert solve(game).value(game.initial(), 0) == AlphaBeta(game).value(game.initial(), 0)


def test_progress_counts_the_states_found_and_then_those_solved(monkeypatch):
    monkeypatch.setattr("gamesearch.solving.solve._REPORT_SECONDS", 0)
    calls = []
    count = len(solve(Pig(goal=12), progress=lambda *numbers: calls.append(numbers)))
    assert calls == sorted(calls)
    assert calls[-1] == (count, count)
    assert any(0 < found < count for _, found in calls)
    assert any(0 < solved < count for solved, _ in calls)


@pytest.mark.parametrize("native", [False, True])
@pytest.mark.parametrize("stage", ["finding", "solving"])
def test_ctrl_c_stops_it(native, stage, monkeypatch):
    monkeypatch.setattr("gamesearch.solving.solve._REPORT_SECONDS", 0)
    calls = []

    def interrupt(solved, found):
        calls.append(solved == found)
        if stage == "finding" or solved:
            signal.raise_signal(signal.SIGINT)

    with pytest.raises(KeyboardInterrupt):
        solve(Pig(goal=40 if native else 10), native=native, progress=interrupt)
    assert not any(calls)


def test_max_states_is_exact():
    count = len(solve(Nim()))
    assert len(solve(Nim(), max_states=count)) == count
    with pytest.raises(LimitError, match=f"more than {count - 1} states.*max_states"):
        solve(Nim(), max_states=count - 1)


def test_it_refuses_before_memory_runs_out(monkeypatch):
    monkeypatch.setattr(memory, "free_bytes", lambda: 2**27 + 10**5)
    with pytest.raises(LimitError, match="not the memory"):
        solve(Wide())


@pytest.mark.parametrize("native", [False, True])
def test_it_stops_if_memory_runs_short_once_the_states_are_found(native, monkeypatch):
    def use_it_up(solved, found):
        if solved:
            monkeypatch.setattr(memory, "free_bytes", lambda: 10**6)

    monkeypatch.setattr("gamesearch.solving.solve._REPORT_SECONDS", 0)
    with pytest.raises(LimitError, match="not the memory"):
        solve(Pig(goal=40 if native else 10), native=native, progress=use_it_up)


@pytest.mark.parametrize("native", [False, True])
def test_a_key_that_leaves_out_the_mover_is_refused(native):
    with pytest.raises(RulesError, match="another player to move"):
        solve(nim_with(key=lambda self, state: state.stones), native=native)


class Doubling(Nim):
    """Sample games end too soon to show that its numbers outgrow 64 bits."""

    def actions(self, state):
        return 0, 1

    def apply(self, state, action):
        return Pile(2 * state.stones * action, 1 - state.player)

    def is_terminal(self, state):
        return not 0 < state.stones < 2**100


@pytest.mark.filterwarnings("ignore", category=NativeWarning)
def test_compiled_it_starts_again_if_a_state_outgrows_its_type():
    assert len(solve(Doubling(1), native=True)) == len(solve(Doubling(1))) == 103


class Unequal(Nim):
    class State:
        player = 0

    def initial(self):
        return self.State()

    def actions(self, state):
        return [0]

    def apply(self, state, action):
        return self.State()

    def is_terminal(self, state):
        return False


@cache
def looping():
    root = first(leaf(payoffs=(1, 0)), leaf(payoffs=(0, 1)))
    root.children.append(root)
    return root


@pytest.mark.parametrize(
    ("game", "options", "error", "reason"),
    [
        (Pig(players=3), {}, UsageError, "3 seats"),
        (Graph(first(1, leaf(payoffs=(0.5, 0.25))), players=2), {}, UsageError, "0.5 and 0.25"),
        (Graph(looping(), players=2), {}, UsageError, "range whose ends add up to 1"),
        (Unequal(), {}, RulesError, "did not give equal states"),
        (Graph(first(Node(1)), players=2), {}, RulesError, "nothing to play"),
        (Nim, {}, UsageError, "not its class"),
        (Nim(), {"start": [1]}, RulesError, "hash"),
        (Nim(), {"tolerance": 0}, UsageError, "tolerance"),
        (Nim(), {"max_states": 0}, UsageError, "max_states"),
        (Nim(), {"progress": True}, UsageError, "progress"),
    ],
)
def test_what_cannot_be_solved_is_refused_with_the_reason(game, options, error, reason):
    with pytest.raises(error, match=reason):
        solve(game, **options)


def test_utilities_may_add_up_to_any_constant_if_play_must_end():
    game = Graph(first(leaf(payoffs=(0.25, 0.75)), leaf(payoffs=(0, 1))), players=2)
    assert [solve(game).value(game.initial(), seat) for seat in (0, 1)] == [0.25, 0.75]
