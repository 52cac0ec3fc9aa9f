"""Dots and boxes on 5x5 boxes, as bitboards with eight bits to a row of dots.

A dot's bit stands for the line to its right, the line below it, or the box between those.
"""

from dataclasses import dataclass

U64 = (1 << 64) - 1
ROWS = COLS = 5


def rectangle(rows, cols):
    mask = 0
    for row in range(rows):
        mask |= ((1 << cols) - 1) << (row << 3)
    return mask


ACROSS = rectangle(ROWS + 1, COLS)
DOWN = rectangle(ROWS, COLS + 1)
BOXES = rectangle(ROWS, COLS)


def popcount(bits):
    return bin(bits).count("1")


def mix(x):
    """The SplitMix64 finaliser, used to break ties between quiet positions."""
    x = (x ^ x >> 30) * 0xBF58476D1CE4E5B9 & U64
    x = (x ^ x >> 27) * 0x94D049BB133111EB & U64
    return x ^ x >> 31


@dataclass(frozen=True)
class Grid:
    across: int = 0
    down: int = 0
    owned: tuple[int, int] = (0, 0)
    player: int = 0

    def lead(self, player):
        return popcount(self.owned[player]) - popcount(self.owned[player ^ 1])


def closed(across, down):
    return across & across >> 8 & down & down >> 1 & BOXES


def three_sided(across, down):
    top, bottom, left, right = across, across >> 8, down, down >> 1
    return (top & bottom & (left ^ right) | left & right & (top ^ bottom)) & BOXES


class DotsAndBoxes:
    def initial(self):
        return Grid()

    def actions(self, state):
        moves = []
        for vertical, free in ((False, ACROSS & ~state.across), (True, DOWN & ~state.down)):
            while free:
                rest = free & (free - 1)
                moves.append((vertical, free ^ rest))
                free = rest
        return moves

    def apply(self, state, action):
        vertical, bit = action
        across, down = state.across, state.down
        if vertical:
            down |= bit
        else:
            across |= bit
        won = closed(across, down) & ~(state.owned[0] | state.owned[1]) & U64
        if not won:
            return Grid(across, down, state.owned, state.player ^ 1)
        owned = tuple(b | won if seat == state.player else b for seat, b in enumerate(state.owned))
        return Grid(across, down, owned, state.player)

    def is_terminal(self, state):
        return state.owned[0] | state.owned[1] == BOXES

    def utility(self, state, player):
        return 1 if state.lead(player) > 0 else -1


def evaluate(state, player):
    noise = (mix((state.across << 16 ^ state.down) & U64) >> 56) / 1024
    value = state.lead(state.player) + popcount(three_sided(state.across, state.down)) + noise
    value /= ROWS * COLS + 1
    return value if player == state.player else -value


GAME = DotsAndBoxes()
EVALUATOR = evaluate
