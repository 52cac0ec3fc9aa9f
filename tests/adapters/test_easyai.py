import math
import pickle
import random
import threading

import numpy as np
import pytest
from easyAI import AI_Player, Human_Player, Negamax, TranspositionTable, TwoPlayerGame, games
from easyAI.games.Awele import Awele
from easyAI.games.Chopsticks import Chopsticks
from easyAI.games.Hexapawn import Hexapawn
from easyAI.games.Reversi import Reversi

from gamesearch import (
    MCTS,
    AlphaBeta,
    Budget,
    IllegalActionError,
    RandomAgent,
    RulesError,
    Searcher,
    UsageError,
    match,
)
from gamesearch.adapters.easyai import EasyAIEngine, EasyAIGame
from gamesearch.adapters.snapshots import snapshot
from gamesearch.testing import check_game


def humans():
    return [Human_Player(), Human_Player()]


def loss(game):
    return -100 if game.lose() else 0


def lead(game):
    return game.player.score - game.opponent.score


# How to make each game, its scoring, and a depth to compare at.
SHIPPED = {
    "Awele": (Awele, lead, 3),
    "AweleTactical": (games.AweleTactical, None, 3),
    "Chopsticks": (Chopsticks, None, 3),
    "ConnectFour": (games.ConnectFour, None, 2),
    "Cram": (lambda players: games.Cram(players, (3, 3)), None, 3),
    "GameOfBones": (games.GameOfBones, None, 6),
    "Hexapawn": (Hexapawn, loss, 3),
    "Knights": (lambda players: games.Knights(players, (4, 4)), None, 4),
    "Nim": (lambda players: games.Nim(players, piles=(2, 3, 4)), None, 4),
    "Reversi": (Reversi, None, 1),
    "ThreeMusketeers": (games.ThreeMusketeers, None, 2),
    "TicTacToe": (games.TicTacToe, None, 5),
}


class Counter:
    def __init__(self, worth):
        self.worth = worth


class Pick(TwoPlayerGame):
    """Take a counter. The moves are the game's own objects, in no fixed order."""

    def __init__(self, players):
        self.players, self.current_player = players, 1
        self.counters = [Counter(worth) for worth in (1, 9, 4, 6)]
        for player in players:
            player.score = 0

    def possible_moves(self):
        return random.sample(self.counters, len(self.counters))

    def make_move(self, move):
        self.counters.remove(move)
        self.player.score += move.worth

    def is_over(self):
        return not self.counters

    scoring = lead


class Once(TwoPlayerGame):
    def __init__(self, moves, score=0):
        self.moves, self.score, self.made, self.current_player = moves, score, None, 1

    def possible_moves(self):
        return self.moves

    def make_move(self, move):
        self.made = repr(move)

    def is_over(self):
        return self.made is not None

    def scoring(self):
        return self.score


def after(game, *actions):
    state = game.initial()
    for action in actions:
        state = game.apply(state, action)
    return state


@pytest.mark.parametrize("name", SHIPPED)
def test_shipped_games_pass_the_checker(name):
    make, scoring, _ = SHIPPED[name]
    game = EasyAIGame(make(humans()), scoring)
    check_game(game, game.evaluate, games=2, steps=40)


@pytest.mark.parametrize("name", SHIPPED)
def test_values_equal_those_of_negamax(name):
    make, scoring, depth = SHIPPED[name]
    theirs, rng = make(humans()), random.Random(0)
    for _ in range(12):
        if theirs.is_over():
            break
        position = theirs.copy()
        theirs.play_move(rng.choice(theirs.possible_moves()))
    before = snapshot(position)
    ours = EasyAIEngine(Budget(depth=depth), scoring, win_score=math.inf)
    assert ours(position) in position.possible_moves()
    assert snapshot(position) == before
    negamax = Negamax(depth, scoring)
    negamax(position)
    value = ours.last_result.value
    # Negamax adds a thousandth of the score for each ply left over.
    assert 100 * value / (1 - abs(value)) == pytest.approx(negamax.alpha, rel=0.001 * depth)


def test_it_solves_a_game_as_negamax_does():
    bones = games.GameOfBones(humans())
    for bones.pile in range(1, 10):
        negamax, ours = Negamax(9), EasyAIEngine(Budget())
        moves = negamax(bones), ours(bones)
        assert ours.last_result.exact
        assert ours.last_result.value == math.copysign(1, negamax.alpha)
        assert negamax.alpha < 0 or moves[0] == moves[1]


def test_it_plays_in_easyais_own_loop():
    ours = AI_Player(EasyAIEngine(Budget(depth=8), loss))
    game = Hexapawn([AI_Player(Negamax(8, loss)), ours], size=(3, 3))
    game.play(verbose=False)
    assert game.lose()
    assert game.current_player == 1


def test_a_lone_move_is_played_at_once_against_a_clock():
    class Forced(Once):
        def make_move(self, move):
            self.score += 1

    ai = EasyAIEngine(Budget(seconds=30, nodes=50))
    assert (ai(Forced(["on"])), ai.last_result.nodes) == ("on", 1)


def test_moves_that_are_lists_come_back_as_lists():
    theirs = games.ThreeMusketeers(humans())
    game = EasyAIGame(theirs)
    action, move = game.actions(game.initial())[0], theirs.possible_moves()[0]
    assert (action, game.move(game.initial(), action)) == (tuple(move), move)
    assert game.parse_action(game.initial(), str(move)) == action
    assert EasyAIEngine(Budget(nodes=20), engine=MCTS)(theirs) in theirs.possible_moves()


@pytest.mark.parametrize(
    ("moves", "actions"),
    [
        ([np.array([1, 2]), np.array([2, 1])], ((1, 2), (2, 1))),
        (["a", "b", "a"], ("a", "b")),
        ([[1, 2], (1, 2)], (0, 1)),
        ([{"to": 1}, {"to": 2}], (0, 1)),
    ],
)
def test_any_kind_of_move_reaches_the_game_in_its_own_form(moves, actions):
    game = EasyAIGame(Once(moves))
    assert game.actions(game.initial()) == actions
    assert [after(game, action).game.made for action in actions] == list(map(repr, moves[:2]))


def test_moves_may_be_the_games_own_objects_in_any_order():
    game = Pick([AI_Player(EasyAIEngine(Budget(), win_score=math.inf)) for _ in range(2)])
    game.play(verbose=False)
    assert [player.score for player in game.players] == [13, 7]


def test_an_action_is_the_same_move_in_every_copy_of_a_position():
    theirs = Pick(humans())
    game = EasyAIGame(theirs, win_score=math.inf)
    assert check_game(game, steps=500).complete
    for _ in range(5):
        action = AlphaBeta(game).search(game.initial(), Budget(depth=4)).action
        assert game.move(game.initial(), action).worth == 9
        assert game.move(theirs, action) is theirs.counters[1]


def test_moves_that_are_equal_lists_of_the_game_stay_apart():
    class Stacks(Once):
        def make_move(self, move):
            move.pop()
            self.made = True

        def scoring(self):
            return -1 if self.made and not self.moves[1] else 1

    theirs = Stacks([[7], [7], [7]])
    assert EasyAIEngine(Budget())(theirs) is theirs.moves[1]


def test_the_callers_game_is_not_even_asked_for_its_moves():
    class Noting(Pick):
        def possible_moves(self):
            self.asked = True
            return self.counters

    theirs = Noting(humans())
    assert EasyAIEngine(Budget(depth=1))(theirs) is theirs.counters[1]
    assert not hasattr(theirs, "asked")


@pytest.mark.parametrize(
    "tie",
    [
        lambda game: lambda move: game.counters.remove(move),
        lambda game: lambda move, counters=game.counters: counters.remove(move),
        lambda game: {"take": game.counters.remove},
    ],
)
def test_a_game_whose_copies_would_change_it_is_refused(tie):
    theirs = Pick(humans())
    theirs.take = tie(Pick(humans()))
    assert EasyAIGame(theirs).initial().game.take == theirs.take
    theirs.take = tie(theirs)
    with pytest.raises(UsageError, match=r"Pick keeps the function .* Make it a method"):
        EasyAIGame(theirs)


def test_equal_positions_merge_and_others_do_not_whatever_ttentry_says():
    game = EasyAIGame(games.Nim(humans()))
    assert after(game, "1,1", "2,1") == after(game, "2,1", "1,1")
    one, other = after(game, "1,2"), after(game, "1,1", "1,1")
    assert one.game.ttentry() == other.game.ttentry()
    assert game.key(one) != game.key(other)

    awele = Awele(humans())
    game = EasyAIGame(awele, lead)
    awele.players[0].score = 3
    assert game.wrap(awele) != game.initial()


def test_snapshots_see_types_and_sharing():
    row, ring = [0], []
    ring.append(ring)
    values = [[row, row], [[0], [0]], ([0], [0]), 1, 1.0, True, {1: 2}, {1, 2}, ring, math.nan]
    values += [np.zeros((2, 3)), np.zeros((3, 2)), Counter(1), Counter(2)]
    assert len(set(map(snapshot, values))) == len(values)
    assert list(map(snapshot, pickle.loads(pickle.dumps(values)))) == list(map(snapshot, values))


def test_the_players_algorithms_are_not_copied():
    table = TranspositionTable()
    table.lock = threading.Lock()  # a copy would fail
    theirs = games.TicTacToe([AI_Player(Negamax(2, tt=table)), AI_Player(table)])
    state = EasyAIGame(theirs).initial()
    assert [player.AI_algo for player in state.game.players] == [None, None]
    assert theirs.players[1].AI_algo is table


@pytest.mark.parametrize(
    ("score", "win_score", "worth"),
    [(3, None, 1), (0, None, 0), (-math.inf, None, -1), (100, 500, 0.5), (-500, 500, -1)],
)
def test_final_scores_are_for_the_mover(score, win_score, worth):
    game = EasyAIGame(Once(["go"], score), win_score=win_score)
    final = after(game, "go")
    assert (game.utility(final, 1), game.utility(final, 0)) == (worth, -worth)
    assert -1 < game.evaluate(game.initial(), 0) < 1


def test_render_returns_what_show_prints(capsys):
    game = EasyAIGame(games.TicTacToe(humans()))
    assert game.render(after(game, 5)) == ". . .\n. O .\n. . ."
    assert capsys.readouterr().out == ""


def test_a_match_can_be_played_and_pickled():
    game = pickle.loads(pickle.dumps(EasyAIGame(games.Nim(piles=(2, 3)))))
    result = match(game, Searcher(AlphaBeta(game, game.evaluate)), RandomAgent(game), games=4)
    assert result.wins >= 2  # the first player can force a win


def test_a_scoring_that_takes_notes_does_not_stop_a_match_from_resuming(tmp_path):
    game = EasyAIGame(games.ThreeMusketeers(humans()))
    agents, record = (RandomAgent(game), RandomAgent(game)), tmp_path / "games.jsonl"
    first = match(game, *agents, games=2, record=record)
    game.evaluate(game.initial(), 0)
    assert match(game, *agents, games=2, record=record).wins == first.wins


def test_bad_arguments_are_named():
    game = EasyAIGame(Once(["go"], score=None))
    for call, error, complaint in [
        (lambda: EasyAIGame(games.Nim), UsageError, "an instance"),
        (lambda: EasyAIGame(Hexapawn(humans())), UsageError, "no method scoring"),
        (lambda: EasyAIGame(games.Nim(), scale=0), UsageError, "scale"),
        (lambda: EasyAIGame(Once([threading.Lock()])), UsageError, "cannot be copied"),
        (lambda: EasyAIEngine(6), UsageError, r"Budget\(depth=6\)"),
        (lambda: EasyAIEngine(Budget(), engine=AlphaBeta(game)), UsageError, "engine="),
        (lambda: game.apply(game.initial(), ["go"]), IllegalActionError, "not legal"),
        (lambda: game.evaluate(game.initial(), 0), RulesError, "scoring gave None"),
    ]:
        with pytest.raises(error, match=complaint):
            call()
