"""Quiescence against none, at equal nodes, in checkers and in chess.

    python -m benchmarks.quiescence checkers
    python -m benchmarks.quiescence checkers --closing-in --recipe extend
    python -m benchmarks.quiescence chess

Games come in pairs, with one random opening and the colours swapped. Checkers is compiled, and is
played to its end. Chess is interpreted, so it is stopped early and judged by `ShortChess`.
"""

import argparse
from typing import Any

import chess

from benchmarks.corpus import checkers
from gamesearch import AlphaBeta, Budget, Searcher, match, squashed
from gamesearch.adapters.chess import ChessGame, ChessState

WORTH = {chess.PAWN: 1, chess.KNIGHT: 3, chess.BISHOP: 3, chess.ROOK: 5, chess.QUEEN: 9}
CENTRE = sum(chess.BB_SQUARES[chess.square(f, r)] for f in range(2, 6) for r in range(2, 6))
PLIES, WINNING_LEAD = 60, 3


def jumps(state: checkers.State) -> list[Any]:
    """Every capture, with the longest first."""
    mine = checkers.pieces(state.board, checkers.MEN[state.player])
    paths = [path for at, piece in mine for path in checkers.jumps(state.board, piece, (at,))]
    return sorted(paths, key=lambda path: -len(path))


def must_jump(state: checkers.State) -> bool:
    return len(jumps(state)) > 0


def closing_in(state: checkers.State, player: int) -> float:
    """Material, and what turns a lead into a win: crowning men, trading, and hunting with kings."""
    mine, theirs = (
        list(checkers.pieces(state.board, checkers.MEN[seat])) for seat in (player, 1 - player)
    )
    lead = checkers.material(state, player)
    score = lead * (1 + 4 / (len(mine) + len(theirs))) + advance(mine) - advance(theirs)
    if lead > 0:
        return score - distance(mine, theirs)
    return score + distance(theirs, mine) if lead < 0 else score


def advance(side: list[Any]) -> int:
    """How many rows the men have come."""
    return sum(row if piece == "b" else 7 - row for (row, _), piece in side if piece.islower())


def distance(hunters: list[Any], prey: list[Any]) -> int:
    """The steps from each king to its nearest enemy, added up."""
    return sum(
        min(max(abs(row - r), abs(column - c)) for (r, c), _ in prey)
        for (row, column), piece in hunters
        if piece.isupper() and len(prey) > 0
    )


def in_check(state: ChessState) -> bool:
    return state.board.is_check()


def material(board: chess.Board) -> int:
    """White's lead, in pawns."""
    count, white, black = board.pieces_mask, chess.WHITE, chess.BLACK
    return sum(
        worth * (count(piece, white).bit_count() - count(piece, black).bit_count())
        for piece, worth in WORTH.items()
    )


def chess_score(state: ChessState, player: int) -> float:
    """Material, and a tenth of a pawn for each pawn, knight or bishop on the 16 middle squares."""
    board = state.board
    central = (board.pawns | board.knights | board.bishops) & CENTRE
    black, white = ((central & side).bit_count() for side in board.occupied_co)
    lead = material(board) + 0.1 * (white - black)
    return lead if player == 0 else -lead


def settled(board: chess.Board, alpha: float = -999, beta: float = 999) -> float:
    """The mover's lead in material once all good captures are made. It uses none of our code."""
    alpha = max(alpha, material(board) * (1 if board.turn == chess.WHITE else -1))
    captures = list(board.generate_legal_captures())
    captures.sort(key=lambda move: -(board.piece_type_at(move.to_square) or chess.PAWN))
    for move in captures:
        if alpha >= beta:
            break
        board.push(move)
        alpha = max(alpha, -settled(board, -beta, -alpha))
        board.pop()
    return alpha


class ShortChess(ChessGame):
    """The referee's game. After `PLIES`, a lead of `WINNING_LEAD` pawns wins, and less is a draw.

    The engines search plain chess, so neither can play for the adjudication.
    """

    def is_terminal(self, state: ChessState, /) -> bool:
        return state.outcome is not None or state.board.ply() >= PLIES

    def utility(self, state: ChessState, player: int, /) -> float:
        if state.outcome is not None:
            return super().utility(state, player)
        lead = settled(state.board.copy()) * (1 if player == state.player else -1)
        return 1.0 if lead >= WINNING_LEAD else -1.0 if lead <= -WINNING_LEAD else 0.0


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("game", choices=["checkers", "chess"])
    parser.add_argument("--recipe", action="append", choices=["quiescence", "extend", "both"])
    parser.add_argument("--games", type=int, default=200, help="in each match (200)")
    parser.add_argument("--nodes", type=int, help="a move (checkers 1,000, chess 500)")
    parser.add_argument("--closing-in", action="store_true", help="a better checkers evaluator")
    options = parser.parse_args()

    game: Any
    if options.game == "checkers":
        game = refereed = checkers.GAME
        evaluator, noisy, extend, nodes = checkers.EVALUATOR, jumps, must_jump, 1_000
        if options.closing_in:
            evaluator = squashed(closing_in, 250)
        common: dict[str, Any] = {"native": True, "table_size": 20_000}
    else:
        game, refereed = ChessGame(), ShortChess()
        evaluator, noisy, extend, nodes = squashed(chess_score, 5), game.captures, in_check, 500
        common = {}
    recipes = {"quiescence": {"quiescence": noisy}, "extend": {"extend": extend}}
    recipes["both"] = recipes["quiescence"] | recipes["extend"]

    budget = Budget(nodes=options.nodes or nodes)
    plain = Searcher(AlphaBeta(game, evaluator, **common), budget)
    for name in options.recipe or ["quiescence"]:
        agent = Searcher(AlphaBeta(game, evaluator, **common, **recipes[name]), budget)
        names = [name, "plain"]
        print(
            match(refereed, agent, plain, games=options.games, opening=4, names=names), flush=True
        )


if __name__ == "__main__":
    main()
