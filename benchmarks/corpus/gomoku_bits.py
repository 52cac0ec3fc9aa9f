"""Five in a row on an 8x8 board, with one unsigned 64-bit word for each side."""

from typing import NamedTuple

from gamesearch import squashed

FULL = 0xFFFF_FFFF_FFFF_FFFF
NOT_A_FILE = 0xFEFE_FEFE_FEFE_FEFE
NOT_H_FILE = 0x7F7F_7F7F_7F7F_7F7F
CENTRE = 0x0000_0018_1800_0000

# A left shift, and the squares where it can land without wrapping around.
STEPS = ((1, NOT_A_FILE), (8, FULL), (9, NOT_A_FILE), (7, NOT_H_FILE))
WEIGHTS = (0, 1, 5, 25, 120, 1000)


class Board(NamedTuple):
    black: int
    white: int
    player: int

    @property
    def empty(self):
        return ~(self.black | self.white) & FULL

    def stones(self, player):
        return self.white if player else self.black


def squares(bits):
    while bits:
        lowest = bits & -bits
        yield lowest.bit_length() - 1
        bits ^= lowest


def has_five(bits):
    for shift, mask in STEPS:
        run = bits
        for _ in range(4):
            run &= (run << shift) & mask
        if run:
            return True
    return False


def halo(bits):
    wide = bits | (bits << 1) & NOT_A_FILE | (bits >> 1) & NOT_H_FILE
    return (wide | wide << 8 | wide >> 8) & FULL


def all_windows():
    windows = []
    for square in range(64):
        for shift, mask in STEPS:
            window = 1 << square
            for _ in range(4):
                window |= (window << shift) & mask
            if window.bit_count() == 5:
                windows.append(window)
    return windows


WINDOWS = all_windows()


class Gomoku:
    def initial(self):
        return Board(0, 0, 0)

    def actions(self, state):
        empty = state.empty
        near = halo(empty ^ FULL) or CENTRE
        return [*squares(empty & near), *squares(empty & ~near)]

    def apply(self, state, action):
        stone = 1 << action
        if state.player == 0:
            return state._replace(black=state.black | stone, player=1)
        return state._replace(white=state.white | stone, player=0)

    def is_terminal(self, state):
        return not state.empty or has_five(state.stones(1 - state.player))

    def utility(self, state, player):
        return has_five(state.stones(player)) - has_five(state.stones(1 - player))

    def action_name(self, state, action):
        return f"{'abcdefgh'[action & 7]}{(action >> 3) + 1}"


def open_windows(state, player):
    mine, theirs = state.stones(player), state.stones(1 - player)
    score = 0
    for window in WINDOWS:
        if not window & theirs:
            score += WEIGHTS[(window & mine).bit_count()]
        elif not window & mine:
            score -= WEIGHTS[(window & theirs).bit_count()]
    return score


GAME = Gomoku()
EVALUATOR = squashed(open_windows, scale=150)
