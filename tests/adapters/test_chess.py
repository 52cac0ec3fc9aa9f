import pickle
from random import Random

import chess
import chess.variant
import pytest

from gamesearch import (
    MCTS,
    AlphaBeta,
    Budget,
    IllegalActionError,
    RandomAgent,
    Searcher,
    UsageError,
    match,
)
from gamesearch.adapters.chess import ChessGame
from gamesearch.testing import check_game, perft

KIWIPETE = "r3k2r/p1ppqpb1/bn2pnp1/3PN3/1p2P3/2N2Q1p/PPPBBPPP/R3K2R w KQkq - 0 1"
THERE_AND_BACK = ["Nf3", "Nf6", "Ng1", "Ng8"]
BOARDS = [*(kind() for kind in chess.variant.VARIANTS), chess.Board.from_chess960_pos(7)]


def after(game, names):
    state = game.initial()
    for name in names:
        state = game.apply(state, game.parse_action(state, name))
    return state


def board_after(names):
    board = chess.Board()
    for name in names:
        board.push_san(name)
    return board


@pytest.mark.parametrize(
    ("fen", "counts"), [(chess.STARTING_FEN, [20, 400, 8902]), (KIWIPETE, [48, 2039])]
)
def test_perft(fen, counts):
    game = ChessGame(fen)
    assert [perft(game, depth + 1) for depth in range(len(counts))] == counts


@pytest.mark.parametrize(
    ("fen", "moves", "first"),
    [
        ("6k1/5ppp/8/8/8/8/8/R3K3 w - - 0 1", 1, "Ra8#"),
        ("r3k3/8/8/8/8/8/5PPP/6K1 b - - 0 1", 1, "Ra1#"),
        ("kbK5/pp6/1P6/8/8/8/8/R7 w - - 0 1", 2, "Ra6"),
        ("r5rk/5p1p/5R2/4B3/8/8/7P/7K w - - 0 1", 3, "Ra6+"),
    ],
)
def test_mates_are_found(fen, moves, first):
    game = ChessGame(fen)
    result = AlphaBeta(game).search(game.initial(), Budget(depth=2 * moves - 1))
    assert (result.value, result.exact) == (1, True)
    assert game.action_name(game.initial(), result.action) == first
    board = chess.Board(fen)
    for move in result.line:
        board.push(move)
    assert board.is_checkmate()
    assert len(result.line) == 2 * moves - 1


@pytest.mark.parametrize(
    ("claim_draw", "plies", "ending"),
    [(False, 16, "FIVEFOLD_REPETITION"), (True, 7, "THREEFOLD_REPETITION")],
)
def test_repetition_draws(claim_draw, plies, ending):
    game, names = ChessGame(claim_draw=claim_draw), (THERE_AND_BACK * 4)[:plies]
    assert not game.is_terminal(after(game, names[:-1]))
    final = after(game, names)
    assert game.is_terminal(final)
    assert final.outcome.termination.name == ending
    assert game.utility(final, 0) == game.utility(final, 1) == 0


@pytest.mark.parametrize(("claim_draw", "clock"), [(False, 149), (True, 98)])
def test_the_move_clock_draws_unless_a_pawn_moves_or_it_is_mate(claim_draw, clock):
    game = ChessGame(f"6k1/5ppp/8/8/8/8/4P3/R3K3 w - - {clock} 90", claim_draw=claim_draw)
    assert not game.is_terminal(game.initial())
    assert not game.is_terminal(after(game, ["e3"]))
    assert after(game, ["Ra2"]).outcome.result() == "1/2-1/2"
    assert game.utility(after(game, ["Ra8"]), 0) == 1


def test_states_keep_the_history_that_matters_and_no_more():
    game = ChessGame()
    once, twice = after(game, ["Nc3", "Nc6", "Nb1", "Nb8"]), after(game, THERE_AND_BACK)
    assert once.board == twice.board
    assert once != twice
    assert game.key(once) != game.key(twice)
    assert after(game, [*THERE_AND_BACK, "e4"]) == after(game, ["e4"])


def test_the_callers_board_is_copied_with_its_history():
    names = ["e4", "e5", *THERE_AND_BACK * 4][:-1]
    board = board_after(names)
    game = ChessGame(board)
    assert game.initial() == game.wrap(board) == after(ChessGame(), names)
    losing = AlphaBeta(game, lambda state, player: 0.5 if player == 0 else -0.5)
    assert losing.search(game.initial(), Budget(depth=1)).action == board.parse_san("Ng8")
    assert board.move_stack == board_after(names).move_stack
    fen = board.fen()
    board.reset()
    assert game.initial().board.fen() == fen


@pytest.mark.parametrize("claim_draw", [False, True])
@pytest.mark.parametrize("start", BOARDS, ids=lambda board: board.uci_variant)
def test_every_variant_follows_python_chess(start, claim_draw):
    game, board, rng = ChessGame(start, claim_draw=claim_draw), start.copy(), Random(3)
    state = game.initial()
    while not game.is_terminal(state) and board.ply() < 90:
        moves = list(board.legal_moves)
        assert list(game.actions(state)) == moves
        move = rng.choice(moves)
        if board.ply() > 20 and rng.random() < 0.95:  # take moves back, to bring on repetition
            last = board.move_stack[-2]
            back = chess.Move(last.to_square, last.from_square)
            move = back if back in moves else move
        for name in game.action_name(state, move), move.uci():
            assert game.parse_action(state, name) == move
        state = game.apply(state, move)
        board.push(move)
        assert state.outcome == board.outcome(claim_draw=claim_draw)
    assert game.wrap(board) == state
    assert game.wrap(board.fen()).board == board


@pytest.mark.parametrize("start", [KIWIPETE, chess.variant.CrazyhouseBoard()], ids=str)
def test_it_passes_the_checker(start):
    check_game(ChessGame(start), games=1, steps=100)


def test_variants_are_not_merged():
    game = ChessGame()
    assert game.key(game.initial()) != game.key(game.wrap(chess.variant.AtomicBoard()))


def test_a_subclass_with_its_own_rules_is_not_merged_with_chess():
    class NoKnights(chess.Board):
        def generate_legal_moves(self, from_mask=chess.BB_ALL, to_mask=chess.BB_ALL):
            return super().generate_legal_moves(from_mask & ~self.knights, to_mask)

    game = ChessGame()
    own = game.wrap(NoKnights())
    assert len(game.actions(own)) == 16
    assert game.key(own) != game.key(game.initial())


def test_a_match_can_be_played_and_pickled():
    game = ChessGame("k7/8/1K6/8/8/8/8/7R w - - 90 1", claim_draw=True)
    agent = Searcher(MCTS(game), Budget(nodes=60))
    copied, agent = pickle.loads(pickle.dumps((game, agent)))
    assert copied.initial() == game.initial()
    result = match(copied, agent, RandomAgent(copied), games=2)
    assert result.wins + result.draws + result.losses == 2


@pytest.mark.parametrize(
    ("start", "complaint"),
    [
        ("e4", "not a FEN"),
        (None, "chess.Board or a FEN"),
        ("8/8/8/8/8/8/8/K6R w - - 0 1", "king is missing"),
        ("k6R/8/8/8/8/8/8/K7 w - - 0 1", "not to move is in check"),
    ],
)
def test_a_bad_start_is_refused(start, complaint):
    with pytest.raises(UsageError, match=complaint):
        ChessGame(start)


def test_bad_moves_are_refused():
    game = ChessGame("k7/8/8/8/8/8/4K3/R6R b - - 0 1")
    state = after(game, ["Kb8"])
    for text, complaint in ("Rd1", "several"), ("0000", "not a legal"), ("?", "not a legal"):
        with pytest.raises(IllegalActionError, match=complaint):
            game.parse_action(state, text)
    for move, complaint in ("a1a2", "chess.Move"), (chess.Move.from_uci("a1b2"), "not a legal"):
        with pytest.raises(IllegalActionError, match=complaint):
            game.apply(state, move)


def test_captures_come_by_victim_and_then_by_attacker():
    game = ChessGame("6k1/1P6/8/2q1Pp2/1P1Q4/3r4/8/K7 w - f6 0 1")
    state = game.initial()
    names = [game.action_name(state, move).rstrip("+") for move in game.captures(state)]
    assert names == ["bxc5", "Qxc5", "b8=Q", "Qxd3", "b8=R", "b8=B", "b8=N", "exf6"]


@pytest.mark.parametrize("start", BOARDS, ids=lambda board: board.uci_variant)
def test_captures_are_the_legal_captures_and_promotions_in_every_variant(start):
    game, rng = ChessGame(start), Random(1)
    state = game.initial()
    while not game.is_terminal(state) and state.board.ply() < 60:
        moves = game.actions(state)
        noisy = [move for move in moves if move.promotion or state.board.is_capture(move)]
        assert sorted(game.captures(state), key=str) == sorted(noisy, key=str)
        state = game.apply(state, rng.choice(moves))


def test_repetition_keys_show_a_repeat_that_equality_cannot():
    game = ChessGame()
    keys = game.repetition_keys(after(game, THERE_AND_BACK))
    assert (len(keys), len(set(keys))) == (5, 4)
    assert [keys[-1]] == list(game.repetition_keys(game.initial()))
    assert len(game.repetition_keys(after(game, [*THERE_AND_BACK, "e4"]))) == 1


def test_a_claim_can_be_the_players_choice():
    game, names = ChessGame(claim_draw="choice"), THERE_AND_BACK * 2
    with pytest.raises(IllegalActionError):
        game.apply(after(game, names[:6]), game.CLAIM)
    state = after(game, names[:7])
    assert not game.is_terminal(state)
    assert game.actions(state)[-1] == game.CLAIM == game.parse_action(state, "claim")
    assert game.parse_action(state, game.action_name(state, game.CLAIM)) == game.CLAIM
    final = game.apply(state, game.CLAIM)
    assert final.outcome.termination.name == "THREEFOLD_REPETITION"
    assert game.utility(final, 0) == 0
    assert final != state
    assert game.key(final) != game.key(state)
    check_game(ChessGame(board_after(names), claim_draw="choice"), games=3, steps=60)
    with pytest.raises(UsageError, match='or "choice"'):
        ChessGame(claim_draw="yes")


def test_the_loser_claims_the_draw_and_the_winner_mates():
    game = ChessGame("6k1/8/6K1/8/8/8/8/R7 w - - 100 90", claim_draw="choice")
    winner = AlphaBeta(game).search(game.initial(), Budget(depth=1))
    assert (winner.action.uci(), winner.value) == ("a1a8", 1)
    loser = AlphaBeta(game).search(game.wrap("7k/8/6K1/8/8/8/8/R7 b - - 100 90"), Budget(depth=2))
    assert (loser.action, loser.value) == (game.CLAIM, 0)
