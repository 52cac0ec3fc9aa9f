"""Tiny games that have tripped up other search libraries, gathered in one graph."""

import math

from graphs import Graph, Node, dice, first, forced, leaf, second

SCALE = 0.1  # brings the games with larger payoffs into the range from -1 to 1


def stones(left, player):
    if left == 0:
        return leaf(1 if player == 1 else -1)
    return Node(player, [stones(left - take, 1 - player) for take in (1, 2) if take <= left])


def looping(*exits):
    """Go round, which is listed first, or take an exit."""
    root = first(*exits)
    root.children.insert(0, second(root))
    return root


def endless():
    a, b = first(estimate=0.25), second(estimate=-0.5)
    a.children, b.children = [a, b, b], [b, a, a]
    return a


def re_roll():
    roll = dice((0.5, 0), (0.5, 0))
    roll.children[0] = roll
    return first(roll)


def corridor(length):
    """Wait, step back or step on. The far end wins."""
    cells = [first() for _ in range(length)] + [leaf(1)]
    for place, cell in enumerate(cells[:-1]):
        cell.children = [cell, cells[max(place - 1, 0)], cells[place + 1]]
    return cells[0]


def bushy(depth, value, player=0):
    if depth == 0:
        return leaf(value)
    return Node(player, [bushy(depth - 1, value, 1 - player) for _ in range(2)])


shared = second(4 * SCALE, 1 * SCALE)


ROOTS = {
    "extra turn": first(0, first(1, -1)),
    "helpful opponent": first(second(1, 1, -1), 0),
    "viewpoint 0": first(second(0, estimate=-0.5), second(0, estimate=0.5)),
    "viewpoint 1": second(first(0, estimate=0.5), first(0, estimate=-0.5)),
    "other mover": stones(4, 0),
    "giving up 2 6": first(forced(1, leaf(-1)), forced(5, leaf(-1))),
    "giving up 7 5": first(forced(6, leaf(-1)), forced(4, leaf(-1))),
    "giving up 300 301": first(forced(299, leaf(-1)), forced(300, leaf(-1)), forced(40, leaf(-1))),
    "long wins": first(forced(301, leaf(1)), forced(300, leaf(1)), forced(302, leaf(1))),
    "never finishing": looping(1),
    "corridor": corridor(40),
    "above a win": first(second(0, estimate=2), 1),
    "equal to a win": first(second(-1, estimate=1), 1),
    "equal to a later win": first(second(first(second(-1, estimate=1), -1)), second(1)),
    "false tie": first(3 * SCALE, second(3 * SCALE, 0)),
    "bound as value": first(second(first(5 * SCALE, shared), first(shared, 2 * SCALE)), 3 * SCALE),
    "sevens": bushy(5, 7 * SCALE),
    "endless": endless(),
    "drawn": first(second(first(0, -1), first(0)), second(-1, first(0))),
    "no move": first(second()),
    "over": leaf(1),
    "gamble": first(0.5, dice((0.1, -1), (0.9, 1))),
    "coin": first(dice((0.5, 1), (0.5, -1)), 0.2),
    "rounding": first(dice(*[(0.1, 0.3)] * 10)),
    "too likely": first(dice((0.6, 1), (0.6, 0))),
    "negative odds": first(dice((-0.5, 1), (1.5, 0))),
    "nan": first(second(0, estimate=math.nan)),
    "huge utility": first(second(5)),
    "no such seat": first(Node(7, [0])),
    "long line": first(forced(9_999, leaf(1))),
    "lone loop": looping(0),
    "re-roll": re_roll(),
}


GAME = Graph(*ROOTS.values())


def at(name):
    return GAME.at(ROOTS[name])
