"""Konane, or Hawaiian checkers: jump in straight lines until someone cannot."""

from collections import namedtuple

SIZE = 6
STONES = ("x", "o")
HOLE = "."
COMPASS = {"north": (-1, 0), "south": (1, 0), "west": (0, -1), "east": (0, 1)}

State = namedtuple("State", "rows player")


def cell(rows, r, c):
    return rows[r][c] if 0 <= r < SIZE and 0 <= c < SIZE else "#"


def put(rows, r, c, mark):
    return rows[:r] + (rows[r][:c] + mark + rows[r][c + 1 :],) + rows[r + 1 :]


def line_from(rows, r, c, heading):
    """What a stone sees when it looks in one direction."""
    line = rows[r] if heading in ("east", "west") else "".join(row[c] for row in rows)
    index = c if heading in ("east", "west") else r
    return line[index + 1 :] if heading in ("east", "south") else line[:index][::-1]


def jumps(rows, player):
    hop = STONES[1 - player] + HOLE
    found = []
    for r, row in enumerate(rows):
        for c, mark in enumerate(row):
            if mark != STONES[player]:
                continue
            for heading in COMPASS:
                line = line_from(rows, r, c, heading)
                count = 1
                while line.startswith(hop * count):
                    found.append((r, c, heading, count))
                    count += 1
    return found


def holes(rows):
    return "".join(rows).count(HOLE)


class Konane:
    def initial(self):
        rows = ("".join(STONES[(r + c) % 2] for c in range(SIZE)) for r in range(SIZE))
        return State(tuple(rows), 0)

    def actions(self, state):
        # Each side opens by lifting one of its own stones.
        if holes(state.rows) == 0:
            return [(i, i) for i in (0, SIZE // 2 - 1, SIZE // 2, SIZE - 1)]
        if holes(state.rows) == 1:
            r, c = divmod("".join(state.rows).find(HOLE), SIZE)
            around = [(r + dr, c + dc) for dr, dc in COMPASS.values()]
            return [spot for spot in around if cell(state.rows, *spot) == STONES[1]]
        return jumps(state.rows, state.player)

    def apply(self, state, action):
        r, c, *jump = action
        rows = put(state.rows, r, c, HOLE)
        if jump:
            heading, count = jump
            dr, dc = COMPASS[heading]
            for _ in range(count):
                rows = put(rows, r + dr, c + dc, HOLE)
                r, c = r + 2 * dr, c + 2 * dc
            rows = put(rows, r, c, STONES[state.player])
        return State(rows, 1 - state.player)

    def is_terminal(self, state):
        return not self.actions(state)

    def utility(self, state, player):
        return -1 if player == state.player else 1

    def render(self, state):
        return "\n".join(" ".join(row) for row in state.rows)


def mobility(state, player):
    mine, theirs = len(jumps(state.rows, player)), len(jumps(state.rows, 1 - player))
    return (mine - theirs) / (mine + theirs + 2)


GAME = Konane()
EVALUATOR = mobility
