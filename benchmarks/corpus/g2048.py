"""2048: one player against the tile generator."""

from enum import Enum
from typing import NamedTuple

from gamesearch import CHANCE, squashed

TARGET = 2048


class Move(Enum):
    LEFT = "left"
    RIGHT = "right"
    UP = "up"
    DOWN = "down"


class State(NamedTuple):
    grid: tuple[tuple[int, ...], ...]
    to_spawn: int
    player: int


def slide_row(row):
    tiles = [tile for tile in row if tile]
    merged = []
    while tiles:
        tile = tiles.pop(0)
        if tiles and tiles[0] == tile:
            tile += tiles.pop(0)
        merged.append(tile)
    return tuple(merged + [0] * (4 - len(merged)))


def transpose(grid):
    return tuple(zip(*grid))


def slide(grid, move):
    match move:
        case Move.LEFT:
            return tuple(slide_row(row) for row in grid)
        case Move.RIGHT:
            return tuple(slide_row(row[::-1])[::-1] for row in grid)
        case Move.UP:
            return transpose(slide(transpose(grid), Move.LEFT))
        case Move.DOWN:
            return transpose(slide(transpose(grid), Move.RIGHT))


def empties(grid):
    return [(r, c) for r in range(4) for c in range(4) if not grid[r][c]]


def biggest(grid):
    return max(max(row) for row in grid)


class Game2048:
    players = 1

    def initial(self):
        return State(((0,) * 4,) * 4, 2, CHANCE)

    def actions(self, state):
        return [move for move in Move if slide(state.grid, move) != state.grid]

    def outcomes(self, state):
        free = empties(state.grid)
        return [((r, c, tile), p / len(free)) for r, c in free for tile, p in ((2, 0.9), (4, 0.1))]

    def apply(self, state, action):
        if state.player == CHANCE:
            r, c, tile = action
            grid = [list(row) for row in state.grid]
            grid[r][c] = tile
            left = state.to_spawn - 1
            return State(tuple(map(tuple, grid)), left, CHANCE if left else 0)
        return State(slide(state.grid, action), 1, CHANCE)

    def is_terminal(self, state):
        return biggest(state.grid) >= TARGET or (state.player != CHANCE and not self.actions(state))

    def utility(self, state, player):
        return 1.0 if biggest(state.grid) >= TARGET else -1.0

    def render(self, state):
        return "\n".join(" ".join(f"{tile or '.':>5}" for tile in row) for row in state.grid)


SNAKE = ((15, 14, 13, 12), (8, 9, 10, 11), (7, 6, 5, 4), (0, 1, 2, 3))


def shape(state, player):
    weighted = sum(
        tile * 1.5**w for row, weights in zip(state.grid, SNAKE) for tile, w in zip(row, weights)
    )
    return weighted / 400 + 10 * len(empties(state.grid))


GAME = Game2048()
EVALUATOR = squashed(shape, scale=1000)
