"""The morris family of games. Taking a man after a mill is an action of its own."""

from functools import cache, cached_property
from typing import NamedTuple

from gamesearch import squashed


class State(NamedTuple):
    board: tuple
    in_hand: tuple
    player: int = 0
    taking: bool = False
    idle: int = 0

    def men(self, seat):
        return self.board.count(seat) + self.in_hand[seat]

    def points_of(self, seat):
        return [point for point, man in enumerate(self.board) if man == seat]


class Morris:
    """Six men's morris: two squares, joined at the middles of their sides."""

    rings = 2
    men = 6
    idle_limit = 40

    @cached_property
    def mills(self):
        return [
            tuple(8 * ring + (corner + step) % 8 for step in range(3))
            for ring in range(self.rings)
            for corner in range(0, 8, 2)
        ]

    @cache
    def neighbours(self, point):
        ring, place = divmod(point, 8)
        result = [8 * ring + (place + step) % 8 for step in (-1, 1)]
        if place % 2:
            result += [8 * r + place for r in (ring - 1, ring + 1) if 0 <= r < self.rings]
        return tuple(result)

    @cache
    def mills_through(self, point):
        return tuple(mill for mill in self.mills if point in mill)

    def in_mill(self, board, point):
        return any(board[a] == board[b] == board[c] for a, b, c in self.mills_through(point))

    def destinations(self, state, point):
        return [other for other in self.neighbours(point) if state.board[other] is None]

    def initial(self):
        return State((None,) * (8 * self.rings), (self.men, self.men))

    def actions(self, state):
        if state.taking:
            targets = state.points_of(1 - state.player)
            loose = [point for point in targets if not self.in_mill(state.board, point)]
            return [(point, None) for point in loose or targets]
        if state.in_hand[state.player]:
            return [(None, point) for point in state.points_of(None)]
        return [(a, b) for a in state.points_of(state.player) for b in self.destinations(state, a)]

    def apply(self, state, action):
        source, target = action
        board, in_hand, idle = list(state.board), list(state.in_hand), 0
        if source is None:
            in_hand[state.player] -= 1
        else:
            board[source] = None
        if target is not None:
            board[target] = state.player
            if self.in_mill(board, target):
                return State(tuple(board), tuple(in_hand), state.player, taking=True)
            idle = state.idle + 1 if source is not None else 0
        return State(tuple(board), tuple(in_hand), 1 - state.player, idle=idle)

    def has_lost(self, state):
        return state.men(state.player) < 3 or not self.actions(state)

    def is_terminal(self, state):
        return state.idle >= self.idle_limit or self.has_lost(state)

    def utility(self, state, player):
        if not self.has_lost(state):
            return 0
        return -1 if player == state.player else 1

    def heuristic(self, state, player):
        def worth(seat):
            freedom = sum(
                state.board[n] is None for p in state.points_of(seat) for n in self.neighbours(p)
            )
            return 10 * (state.men(seat) + (state.taking and seat == state.player)) + freedom

        return worth(player) - worth(1 - player)


class FlyingMixin:
    """A side that is down to three men may move to any empty point."""

    def destinations(self, state, point):
        if state.men(state.player) == 3:
            return state.points_of(None)
        return super().destinations(state, point)


class NineMensMorris(FlyingMixin, Morris):
    rings = 3
    men = 9

    @cached_property
    def mills(self):
        return super().mills + [(place, place + 8, place + 16) for place in range(1, 8, 2)]


GAME = NineMensMorris()
EVALUATOR = squashed(GAME.heuristic, scale=25)
