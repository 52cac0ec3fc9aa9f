"""Chess and its variants, by the rules of python-chess."""

from collections import Counter
from collections.abc import Hashable, Sequence
from functools import cached_property
from typing import Final, Literal

from attrs import field, frozen

from gamesearch.adapters.common import needing
from gamesearch.errors import IllegalActionError, UsageError, shown

with needing("The chess adapter", "chess"):
    import chess

__all__ = ["ChessGame", "ChessState"]

# The flaws go by name, as versions 1 and 2 of python-chess have different flags. Other flaws, such
# as a ninth pawn, are common in puzzles and do the rules no harm.
_UNPLAYABLE = {
    "MISSING_KING": "a king is missing",
    "NO_WHITE_KING": "a king is missing",
    "NO_BLACK_KING": "a king is missing",
    "TOO_MANY_KINGS": "there are too many kings",
    "OPPOSITE_CHECK": "the side that is not to move is in check",
    "INVALID_EP_SQUARE": "no pawn has just passed the en passant square",
}
_CLAIM_NAME = "claim draw"
# In pawns, by piece type. These only order captures. Some variants let a king be taken.
_WORTH = {
    None: 0,
    chess.PAWN: 1,
    chess.KNIGHT: 3,
    chess.BISHOP: 3,
    chess.ROOK: 5,
    chess.QUEEN: 9,
    chess.KING: 20,
}


@frozen(repr=False)
class ChessState:
    """A position, with the earlier ones that it could still repeat. A `ChessGame` makes it.

    Attributes:
        board: The position, to read. Copy it before you change it. It lacks the earlier moves.
        player: 0 if White is to move, and 1 if Black is.
        outcome: How the game ended, or None.
    """

    board: chess.Board = field(eq=False)
    player: int = field(eq=False)
    outcome: chess.Outcome | None = field(eq=False)
    _variant: tuple[str, str, bool]
    _clock: int
    # Every position since the last irreversible move, with this one last.
    _positions: tuple[Hashable, ...]

    def _scratch(self) -> chess.Board:
        """A copy to ask, as many queries push and pop moves, which other threads must not see."""
        return self.board.copy(stack=False)

    @cached_property
    def _legal(self) -> tuple[chess.Move, ...]:
        return tuple(self._scratch().generate_legal_moves())

    @cached_property
    def _claimable(self) -> chess.Termination | None:
        return _claimable_draw(self._scratch(), self._positions)

    def __repr__(self) -> str:
        return f"ChessState({self.board.fen()!r})"


class _Claimed(ChessState):
    """The state after a draw is claimed. Only its class tells it from the state before."""


class ChessGame:
    """Chess, Chess960 or any board of `chess.variant`. Actions are `chess.Move`s.

    White has seat 0. A win is worth 1, a draw 0 and a loss -1.

    Args:
        start: A board, which is copied with its history, or a FEN of standard chess.
        claim_draw: What happens when a draw can be claimed, by threefold repetition or the
            fifty-move rule. With False nothing does. With True the game ends, as in
            `board.outcome(claim_draw=True)`. With `"choice"` the mover has one more action,
            `CLAIM`. Automatic draws always end the game.

    Attributes:
        CLAIM: The action that claims a draw. It is the null move, so do not push it on a board.
    """

    CLAIM: Final = chess.Move.null()

    def __init__(
        self,
        start: chess.Board | str = chess.STARTING_FEN,
        *,
        claim_draw: bool | Literal["choice"] = False,
    ) -> None:
        if not isinstance(claim_draw, bool) and claim_draw != "choice":
            raise UsageError(
                f'claim_draw must be True or False, or "choice", not {shown(claim_draw)}.'
            )
        self._claim_draw = claim_draw
        self._start = self._wrap(start, chess.Board())

    def __repr__(self) -> str:
        board = self._start.board
        plain = type(board) is chess.Board and not board.chess960
        start = board.fen() if plain else board
        option = f", claim_draw={self._claim_draw!r}" if self._claim_draw else ""
        return f"ChessGame({start!r}{option})"

    def initial(self) -> ChessState:
        """The position that the game was given."""
        return self._start

    def wrap(self, position: chess.Board | str, /) -> ChessState:
        """Make a state from your board and its history, or from a FEN of this game's variant."""
        return self._wrap(position, self._start.board)

    def _wrap(self, position: chess.Board | str, like: chess.Board) -> ChessState:
        board = _playable_copy(position, like)
        return self._state(board.copy(stack=False), _earlier_positions(board))

    def actions(self, state: ChessState, /) -> Sequence[chess.Move]:
        """The legal moves, in python-chess's order, and then `CLAIM` if it is on offer."""
        return (*state._legal, self.CLAIM) if self._may_claim(state) else state._legal

    def captures(self, state: ChessState, /) -> Sequence[chess.Move]:
        """The legal captures and promotions, best first. Pass it to an engine as `quiescence=`.

        The order is MVV-LVA: the most valuable victim first, and for equal victims, the least
        valuable attacker. What a pawn gains by promotion is added to its victim.
        """
        if state.outcome is not None:
            return []
        board = state._scratch()
        moves = list(board.generate_legal_captures())
        last_but_one = chess.BB_RANK_7 if board.turn == chess.WHITE else chess.BB_RANK_2
        if pawns := board.pieces_mask(chess.PAWN, board.turn) & last_but_one:
            pushes = board.generate_legal_moves(pawns, chess.BB_BACKRANKS & ~board.occupied)
            moves += [move for move in pushes if move.promotion]
        return sorted(moves, key=lambda move: _capture_rank(board, move))

    def apply(self, state: ChessState, action: chess.Move, /) -> ChessState:
        """The state after a legal move."""
        if action == self.CLAIM and self._may_claim(state):
            return _after_claim(state)
        board = state._scratch()
        _check_legal(board, action)
        earlier = () if board.is_irreversible(action) else state._positions
        board.push(action)
        return self._state(board, earlier)

    def is_terminal(self, state: ChessState, /) -> bool:
        """Whether the game is over."""
        return state.outcome is not None

    def utility(self, state: ChessState, player: int, /) -> float:
        """1 for the winner, -1 for the loser, and 0 for a draw."""
        if state.outcome is None or state.outcome.winner is None:
            return 0.0
        return 1.0 if _seat(state.outcome.winner) == player else -1.0

    def key(self, state: ChessState, /) -> Hashable:
        """All that `==` compares, so that a transposition table need not hold boards."""
        return state._variant, state._clock, state._positions, isinstance(state, _Claimed)

    def repetition_keys(self, state: ChessState, /) -> Sequence[Hashable]:
        """A key for each position since the last irreversible move, with the state's own last.

        A position that comes again is not an equal state, so this is how an engine sees a repeat.
        """
        return state._positions

    def render(self, state: ChessState, /) -> str:
        """The board as text, with White at the bottom."""
        return str(state.board)

    def action_name(self, state: ChessState, action: chess.Move, /) -> str:
        """The move in standard algebraic notation (SAN), such as `Nf3`, or else `claim draw`."""
        if action == self.CLAIM and self._may_claim(state):
            return _CLAIM_NAME
        board = state._scratch()
        _check_legal(board, action)
        return board.san(action)

    def parse_action(self, state: ChessState, text: str, /) -> chess.Move:
        """The legal move that `text` names, in SAN or as in UCI: `Nf3` or `g1f3`."""
        if self._may_claim(state) and text.strip().lower() in (_CLAIM_NAME, *_CLAIM_NAME.split()):
            return self.CLAIM
        board, reason = state._scratch(), "is not a legal move"
        for parse in board.parse_san, board.parse_uci:
            try:
                move = parse(text.strip())
            except chess.AmbiguousMoveError:
                reason = "fits several moves"
            except ValueError:
                continue
            else:
                if move in state._legal:  # both parsers let a null move through
                    return move
        names = [self.action_name(state, move) for move in self.actions(state)]
        raise IllegalActionError(
            f"{shown(text, 40)} {reason} in {board.fen()}. Choose one of {shown(names)}."
        )

    def _may_claim(self, state: ChessState) -> bool:
        on_offer = self._claim_draw == "choice" and state.outcome is None
        return on_offer and state._claimable is not None

    def _state(self, board: chess.Board, earlier: tuple[Hashable, ...]) -> ChessState:
        positions = (*earlier, _position(board))
        outcome = board.outcome()
        if outcome is None and (draw := self._draw(board, positions)) is not None:
            outcome = chess.Outcome(draw, None)
        # The class names the variant, as a subclass with its own rules may keep `uci_variant`.
        variant = type(board).__module__, type(board).__qualname__, board.chess960
        return ChessState(
            board, _seat(board.turn), outcome, variant, board.halfmove_clock, positions
        )

    def _draw(self, board: chess.Board, positions: Sequence[Hashable]) -> chess.Termination | None:
        """The draws that `board.outcome()` misses, as our boards carry no move stack, for speed."""
        if positions.count(positions[-1]) >= 5:
            return chess.Termination.FIVEFOLD_REPETITION
        return _claimable_draw(board, positions) if self._claim_draw is True else None


def _claimable_draw(board: chess.Board, positions: Sequence[Hashable]) -> chess.Termination | None:
    """As in the laws of chess, a claim may rest on the move that the player is about to make."""
    if board.can_claim_fifty_moves():
        return chess.Termination.FIFTY_MOVES
    if positions.count(positions[-1]) >= 3 or _can_repeat_thrice(board, positions):
        return chess.Termination.THREEFOLD_REPETITION
    return None


def _after_claim(state: ChessState) -> ChessState:
    assert state._claimable is not None
    draw = chess.Outcome(state._claimable, None)
    return _Claimed(state.board, state.player, draw, state._variant, state._clock, state._positions)


def _capture_rank(board: chess.Board, move: chess.Move) -> tuple[int, int]:
    victim = chess.PAWN if board.is_en_passant(move) else board.piece_type_at(move.to_square)
    gain = _WORTH[victim] + (_WORTH[move.promotion] - 1 if move.promotion else 0)
    return -gain, _WORTH[board.piece_type_at(move.from_square)]


def _seat(colour: chess.Color) -> int:
    return 0 if colour == chess.WHITE else 1


def _position(board: chess.Board) -> Hashable:
    """What python-chess compares for repetition. The public `epd()` costs far more."""
    return board._transposition_key()


def _earlier_positions(board: chess.Board) -> tuple[Hashable, ...]:
    """Takes back the board's moves, as far as the last irreversible one."""
    positions = []
    while board.move_stack and not board.is_irreversible(board.pop()):
        positions.append(_position(board))
    return tuple(reversed(positions))


def _can_repeat_thrice(board: chess.Board, positions: Sequence[Hashable]) -> bool:
    """Whether some move brings about a position for the third time."""
    twice = {position for position, count in Counter(positions).items() if count >= 2}
    for move in list(board.legal_moves) if twice else ():
        board.push(move)
        repeated = _position(board) in twice
        board.pop()
        if repeated:
            return True
    return False


def _check_legal(board: chess.Board, move: object) -> None:
    if not isinstance(move, chess.Move):
        raise IllegalActionError(
            f"An action is a chess.Move, not {shown(move)}. parse_action makes one from text."
        )
    if not board.is_legal(move):
        raise IllegalActionError(f"{move} is not a legal move in {board.fen()}.")


def _playable_copy(position: object, like: chess.Board) -> chess.Board:
    if isinstance(position, chess.Board):
        board = position.copy()
    elif isinstance(position, str):
        board = like.copy(stack=False)
        try:
            board.set_fen(position)
        except ValueError as error:
            raise UsageError(f"{shown(position)} is not a FEN: {error}.") from None
    else:
        raise UsageError(f"Pass a chess.Board or a FEN, not {shown(position)}.")
    for flaw in board.status():
        if flaw.name in _UNPLAYABLE and not board.is_variant_end():
            raise UsageError(f"{board.fen()} cannot be played: {_UNPLAYABLE[flaw.name]}.")
    return board
