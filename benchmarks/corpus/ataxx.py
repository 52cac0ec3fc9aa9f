"""Ataxx on 7x7, laid out in unsigned 64-bit words with eight bits to a rank."""

from dataclasses import dataclass

U64 = (1 << 64) - 1
BOARD = 0x007F7F7F7F7F7F7F
PASS = 0xFFFF
JUMP_LIMIT = 50


def bit(file, rank):
    return 1 << (8 * rank + file)


def popcount(bits):
    bits -= (bits >> 1) & 0x5555555555555555
    bits = (bits & 0x3333333333333333) + ((bits >> 2) & 0x3333333333333333)
    bits = (bits + (bits >> 4)) & 0x0F0F0F0F0F0F0F0F
    return ((bits * 0x0101010101010101) & U64) >> 56


def indices(bits):
    result = []
    while bits:
        result.append(popcount((bits & (~bits + 1)) - 1))
        bits &= bits - 1
    return result


def grow(bits):
    """The given squares, and all that touch them."""
    bits = (bits | bits << 1 | bits >> 1) & BOARD
    return (bits | bits << 8 | bits >> 8) & BOARD


NEAR = [grow(1 << square) for square in range(56)]
FAR = [grow(near) & ~near for near in NEAR]


@dataclass(frozen=True)
class Position:
    us: int
    them: int
    player: int = 0
    jumps: int = 0  # since the last clone

    def lead(self, player):
        difference = popcount(self.us) - popcount(self.them)
        return difference if player == self.player else -difference


class Ataxx:
    """A move is `source << 8 | target`, and a clone has both the same."""

    def __init__(self, gaps=0):
        self.playable = BOARD & ~gaps

    def empty(self, state):
        return self.playable & ~(state.us | state.them)

    def initial(self):
        return Position(bit(0, 6) | bit(6, 0), bit(0, 0) | bit(6, 6))

    def actions(self, state):
        empty = self.empty(state)
        moves = [target << 8 | target for target in indices(grow(state.us) & empty)]
        for source in indices(state.us):
            moves.extend(source << 8 | target for target in indices(FAR[source] & empty))
        moves.sort(key=lambda move: popcount(NEAR[move & 0xFF] & state.them), reverse=True)
        return moves or [PASS]

    def apply(self, state, move):
        if move == PASS:
            return Position(state.them, state.us, state.player ^ 1, state.jumps + 1)
        source, target = move >> 8, move & 0xFF
        flipped = NEAR[target] & state.them
        us = state.us & ~(1 << source) | 1 << target | flipped
        jumps = 0 if source == target else state.jumps + 1
        return Position(state.them ^ flipped, us, state.player ^ 1, jumps)

    def is_terminal(self, state):
        if not state.us or not state.them or state.jumps >= JUMP_LIMIT:
            return True
        return not grow(grow(state.us | state.them)) & self.empty(state)

    def utility(self, state, player):
        return max(-1, min(1, state.lead(player)))


GAME = Ataxx(gaps=bit(2, 2) | bit(4, 2) | bit(2, 4) | bit(4, 4))
EVALUATOR = lambda state, player: state.lead(player) / 49
