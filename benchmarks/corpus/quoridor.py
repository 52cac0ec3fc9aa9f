"""Quoridor on a small board: race across it, and wall the other pawn in."""

from collections import deque
from typing import NamedTuple

from gamesearch import squashed

N = 5
WALLS_EACH = 3
TURN_LIMIT = 100
GOAL_ROWS = (N - 1, 0)
DIRECTIONS = [(1, 0), (-1, 0), (0, 1), (0, -1)]
ALL_WALLS = {(kind, r, c) for kind in "hv" for r in range(N - 1) for c in range(N - 1)}


class State(NamedTuple):
    pawns: tuple
    walls: frozenset
    stock: tuple
    player: int
    turn: int


def cut_edges(walls):
    edges = set()
    for kind, r, c in walls:
        if kind == "h":
            edges |= {((r, c), (r + 1, c)), ((r, c + 1), (r + 1, c + 1))}
        else:
            edges |= {((r, c), (r, c + 1)), ((r + 1, c), (r + 1, c + 1))}
    return edges | {(b, a) for a, b in edges}


def neighbours(cell, cuts):
    for dr, dc in DIRECTIONS:
        other = (cell[0] + dr, cell[1] + dc)
        if 0 <= other[0] < N and 0 <= other[1] < N and (cell, other) not in cuts:
            yield other


def distance(start, goal_row, cuts):
    """The length of the shortest path to the row, or None if there is none."""
    queue = deque([(start, 0)])
    seen = {start}
    while queue:
        cell, steps = queue.popleft()
        if cell[0] == goal_row:
            return steps
        for other in neighbours(cell, cuts):
            if other not in seen:
                seen.add(other)
                queue.append((other, steps + 1))
    return None


def clashes(wall):
    kind, r, c = wall
    if kind == "h":
        return {wall, ("v", r, c), ("h", r, c - 1), ("h", r, c + 1)}
    return {wall, ("h", r, c), ("v", r - 1, c), ("v", r + 1, c)}


class Quoridor:
    def initial(self):
        return State(((0, N // 2), (N - 1, N // 2)), frozenset(), (WALLS_EACH,) * 2, 0, 0)

    def pawn_targets(self, state):
        me, rival = state.pawns[state.player], state.pawns[1 - state.player]
        cuts = cut_edges(state.walls)
        targets = set(neighbours(me, cuts))
        if rival in targets:
            targets.remove(rival)
            beyond = set(neighbours(rival, cuts)) - {me}
            straight = (2 * rival[0] - me[0], 2 * rival[1] - me[1])
            targets |= {straight} if straight in beyond else beyond
        return targets

    def legal_walls(self, state):
        for wall in sorted(ALL_WALLS - state.walls):
            if clashes(wall).isdisjoint(state.walls):
                cuts = cut_edges(state.walls | {wall})
                if all(
                    distance(p, row, cuts) is not None for p, row in zip(state.pawns, GOAL_ROWS)
                ):
                    yield wall

    def actions(self, state):
        moves = [("step", r, c) for r, c in sorted(self.pawn_targets(state))]
        if state.stock[state.player]:
            moves.extend(self.legal_walls(state))
        return moves or [("step", *state.pawns[state.player])]

    def apply(self, state, action):
        kind, r, c = action
        pawns, stock, walls = list(state.pawns), list(state.stock), state.walls
        if kind == "step":
            pawns[state.player] = (r, c)
        else:
            walls = walls | {action}
            stock[state.player] -= 1
        return State(tuple(pawns), walls, tuple(stock), 1 - state.player, state.turn + 1)

    def arrived(self, state):
        return {seat for seat, (row, _) in enumerate(state.pawns) if row == GOAL_ROWS[seat]}

    def is_terminal(self, state):
        return bool(self.arrived(state)) or state.turn >= TURN_LIMIT

    def utility(self, state, player):
        arrived = self.arrived(state)
        if not arrived:
            return 0
        return 1 if player in arrived else -1


def race(state, player):
    cuts = cut_edges(state.walls)
    mine, theirs = (distance(state.pawns[p], GOAL_ROWS[p], cuts) for p in (player, 1 - player))
    return theirs - mine + 0.5 * (state.stock[player] - state.stock[1 - player])


GAME = Quoridor()
EVALUATOR = squashed(race, scale=4)
