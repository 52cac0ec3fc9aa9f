"""Breakthrough on 64-bit bitboards. Bit 0 is a1 and bit 63 is h8."""

from typing import NamedTuple

from gamesearch import squashed

FULL = 0xFFFF_FFFF_FFFF_FFFF
FILE_A = 0x0101_0101_0101_0101
FILE_H = FILE_A << 7
RANKS = [0xFF << (8 * rank) for rank in range(8)]
ADVANCE_BONUS = (12, 10, 11, 13, 16, 22, 34, 100)


class Board(NamedTuple):
    white: int
    black: int
    player: int


def squares(bits):
    while bits:
        lowest = bits & -bits
        yield lowest.bit_length() - 1
        bits ^= lowest


def shift(bits, amount):
    return (bits << amount) & FULL if amount > 0 else bits >> -amount


def square_name(square):
    return f"{'abcdefgh'[square % 8]}{square // 8 + 1}"


class Breakthrough:
    def initial(self):
        return Board(RANKS[0] | RANKS[1], RANKS[6] | RANKS[7], 0)

    def actions(self, state):
        if state.player == 0:
            own, enemy, forward = state.white, state.black, 8
        else:
            own, enemy, forward = state.black, state.white, -8
        empty = ~(own | enemy) & FULL
        moves = []
        for step, movers, allowed in (
            (forward - 1, own & ~FILE_A, ~own),
            (forward + 1, own & ~FILE_H, ~own),
            (forward, own, empty),
        ):
            for target in squares(shift(movers, step) & allowed):
                moves.append((target - step, target))
        moves.sort(key=lambda move: not enemy >> move[1] & 1)
        return moves

    def apply(self, state, action):
        source, target = action
        landing = 1 << target
        path = 1 << source | landing
        if state.player == 0:
            return Board(state.white ^ path, state.black & ~landing, 1)
        return Board(state.white & ~landing, state.black ^ path, 0)

    def winner(self, state):
        if state.white & RANKS[7] or not state.black:
            return 0
        if state.black & RANKS[0] or not state.white:
            return 1
        return None

    def is_terminal(self, state):
        return self.winner(state) is not None

    def utility(self, state, player):
        return 1 if self.winner(state) == player else -1

    def action_name(self, state, action):
        return "-".join(map(square_name, action))


def advancement(state, player):
    score = 0
    for rank, mask in enumerate(RANKS):
        score += ADVANCE_BONUS[rank] * (state.white & mask).bit_count()
        score -= ADVANCE_BONUS[7 - rank] * (state.black & mask).bit_count()
    return -score if player else score


GAME = Breakthrough()
EVALUATOR = squashed(advancement, scale=40)
