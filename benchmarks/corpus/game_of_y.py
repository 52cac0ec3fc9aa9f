"""The game of Y: join all three sides of a triangle with one group of stones."""

from collections import deque
from typing import NamedTuple

from gamesearch import squashed

OFFSETS = {(0, 1), (0, -1), (1, 0), (-1, 0), (1, 1), (-1, -1)}


class State(NamedTuple):
    stones: tuple[frozenset, frozenset]
    player: int
    winner: int | None = None


class GameOfY:
    def __init__(self, size=7):
        self.size = size
        self.cells = {(row, col) for row in range(size) for col in range(row + 1)}
        self.neighbours = {
            (row, col): {(row + dr, col + dc) for dr, dc in OFFSETS} & self.cells
            for row, col in self.cells
        }
        self.sides = [
            {(row, col) for row, col in self.cells if col == 0},
            {(row, col) for row, col in self.cells if col == row},
            {(row, col) for row, col in self.cells if row == size - 1},
        ]

    def group(self, start, stones):
        seen, frontier = {start}, {start}
        while frontier:
            frontier = set().union(*(self.neighbours[cell] for cell in frontier)) & stones
            frontier -= seen
            seen |= frontier
        return seen

    def initial(self):
        return State((frozenset(), frozenset()), 0)

    def actions(self, state):
        def centrality(cell):
            row, col = cell
            return -min(col, row - col, self.size - 1 - row), cell

        return sorted(self.cells.difference(*state.stones), key=centrality)

    def apply(self, state, action):
        stones = list(state.stones)
        stones[state.player] |= {action}
        group = self.group(action, stones[state.player])
        won = all(not group.isdisjoint(side) for side in self.sides)
        return State(tuple(stones), 1 - state.player, state.player if won else None)

    def is_terminal(self, state):
        return state.winner is not None

    def utility(self, state, player):
        return 1 if state.winner == player else -1

    def costs_from(self, side, mine, theirs):
        """How many new stones link each cell to a side, by 0-1 breadth-first search."""
        costs = {}
        queue = deque((cell, 0) for cell in side & mine)
        queue.extend((cell, 1) for cell in side - mine - theirs)
        while queue:
            cell, cost = queue.popleft()
            if cell in costs:
                continue
            costs[cell] = cost
            for neighbour in self.neighbours[cell] - theirs:
                if neighbour in mine:
                    queue.appendleft((neighbour, cost))
                else:
                    queue.append((neighbour, cost + 1))
        return costs

    def stones_needed(self, state, player):
        mine, theirs = state.stones[player], state.stones[1 - player]
        left, right, bottom = (self.costs_from(side, mine, theirs) for side in self.sides)
        hubs = left.keys() & right.keys() & bottom.keys()
        totals = [left[h] + right[h] + bottom[h] - (0 if h in mine else 2) for h in hubs]
        return min(totals, default=len(self.cells))


GAME = GameOfY()


def race(state, player):
    return GAME.stones_needed(state, 1 - player) - GAME.stones_needed(state, player)


EVALUATOR = squashed(race, scale=3)
