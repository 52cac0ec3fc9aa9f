"""SameGame: clear groups of one colour. Tiles fall, and empty columns close up."""

import random
from collections import defaultdict, deque
from typing import NamedTuple

CLEAR_BONUS = 100


class Puzzle(NamedTuple):
    columns: tuple[tuple[int, ...], ...]  # each from the bottom up
    score: int = 0
    player: int = 0


def cells_by_colour(columns):
    cells = defaultdict(set)
    for x, column in enumerate(columns):
        for y, colour in enumerate(column):
            cells[colour].add((x, y))
    return cells


def component(start, cells):
    group = {start}
    frontier = deque([start])
    while frontier:
        x, y = frontier.popleft()
        fresh = ({(x - 1, y), (x + 1, y), (x, y - 1), (x, y + 1)} & cells) - group
        group.update(fresh)
        frontier.extend(fresh)
    return frozenset(group)


def groups(columns):
    """Every group that is large enough to remove."""
    for cells in cells_by_colour(columns).values():
        while cells:
            group = component(min(cells), cells)
            cells -= group
            if len(group) > 1:
                yield group


def points(group):
    return (len(group) - 2) ** 2


class SameGame:
    players = 1

    def __init__(self, width=6, height=6, colours=3, seed=2024):
        self.width, self.height, self.colours, self.seed = width, height, colours, seed
        self.utility_range = (0, (width * height) ** 2 + CLEAR_BONUS)

    def random_start(self, rng):
        return Puzzle(
            tuple(
                tuple(rng.randrange(self.colours) for _ in range(self.height))
                for _ in range(self.width)
            )
        )

    def initial(self):
        return self.random_start(random.Random(self.seed))

    def actions(self, state):
        return [min(group) for group in sorted(groups(state.columns), key=len, reverse=True)]

    def apply(self, state, action):
        colour = state.columns[action[0]][action[1]]
        removed = component(action, cells_by_colour(state.columns)[colour])
        columns = (
            tuple(tile for y, tile in enumerate(column) if (x, y) not in removed)
            for x, column in enumerate(state.columns)
        )
        return Puzzle(tuple(column for column in columns if column), state.score + points(removed))

    def is_terminal(self, state):
        return not any(groups(state.columns))

    def utility(self, state, player):
        return state.score + (0 if state.columns else CLEAR_BONUS)


def evaluate(state, player):
    return state.score + sum(map(points, groups(state.columns)))


GAME = SameGame()
EVALUATOR = evaluate
