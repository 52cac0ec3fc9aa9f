"""Hex. Seat 0 joins top to bottom, seat 1 joins left to right."""

from dataclasses import dataclass
from itertools import product

STEPS = ((-1, 0), (-1, 1), (0, -1), (0, 1), (1, -1), (1, 0))


@dataclass(frozen=True)
class State:
    stones: tuple[frozenset[tuple[int, int]], frozenset[tuple[int, int]]]
    player: int
    winner: int | None = None


class Hex:
    def __init__(self, size=7):
        self.size = size
        self.cells = list(product(range(size), repeat=2))

    def initial(self):
        return State((frozenset(), frozenset()), 0)

    def actions(self, state):
        taken = state.stones[0] | state.stones[1]
        return [cell for cell in self.cells if cell not in taken]

    def group(self, stones, cell):
        seen, stack = {cell}, [cell]
        while stack:
            r, c = stack.pop()
            for dr, dc in STEPS:
                neighbour = (r + dr, c + dc)
                if neighbour in stones and neighbour not in seen:
                    seen.add(neighbour)
                    stack.append(neighbour)
        return seen

    def apply(self, state, action):
        me = state.player
        stones = list(state.stones)
        stones[me] = stones[me] | {action}
        reach = {cell[me] for cell in self.group(stones[me], action)}
        won = 0 in reach and self.size - 1 in reach
        return State(tuple(stones), 1 - me, me if won else None)

    def is_terminal(self, state):
        return state.winner is not None

    def utility(self, state, player):
        return 1.0 if state.winner == player else -1.0

    def render(self, state):
        def mark(cell):
            return "X" if cell in state.stones[0] else "O" if cell in state.stones[1] else "."

        return "\n".join(
            " " * r + " ".join(mark((r, c)) for c in range(self.size)) for r in range(self.size)
        )

    def action_name(self, state, action):
        return f"{chr(ord('a') + action[1])}{action[0] + 1}"


GAME = Hex(7)
EVALUATOR = None
