"""Ultimate tic-tac-toe. An action is (small board, cell)."""

from typing import NamedTuple

MARKS = "XO"
DRAWN = "-"
LINES = [(0, 1, 2), (3, 4, 5), (6, 7, 8), (0, 3, 6), (1, 4, 7), (2, 5, 8), (0, 4, 8), (2, 4, 6)]


class State(NamedTuple):
    boards: tuple[tuple[str | None, ...], ...]
    owners: tuple[str | None, ...]
    forced: int | None
    player: int


def result(cells):
    for mark in MARKS:
        if any(all(cells[i] == mark for i in line) for line in LINES):
            return mark
    return DRAWN if all(cells) else None


def with_item(items, index, value):
    return items[:index] + (value,) + items[index + 1 :]


class UltimateTicTacToe:
    def initial(self):
        return State(((None,) * 9,) * 9, (None,) * 9, None, 0)

    def actions(self, state):
        open_boards = (
            [state.forced]
            if state.forced is not None
            else [b for b in range(9) if state.owners[b] is None]
        )
        return [
            (b, i) for b in open_boards for i, cell in enumerate(state.boards[b]) if cell is None
        ]

    def apply(self, state, action):
        b, i = action
        small = with_item(state.boards[b], i, MARKS[state.player])
        owners = with_item(state.owners, b, result(small))
        return state._replace(
            boards=with_item(state.boards, b, small),
            owners=owners,
            forced=i if owners[i] is None else None,
            player=1 - state.player,
        )

    def is_terminal(self, state):
        return result(state.owners) is not None

    def utility(self, state, player):
        winner = result(state.owners)
        if winner == DRAWN:
            return 0.0
        return 1.0 if winner == MARKS[player] else -1.0


GAME = UltimateTicTacToe()
EVALUATOR = None
