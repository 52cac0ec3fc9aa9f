"""Each mistake in a game's optional members is caught and named."""

import random

from sabotage import (
    FOUR,
    Nim,
    Noughts,
    Pile,
    assert_caught,
    but,
    each_case,
    perfect,
    rolled,
)

from gamesearch.examples.pig import Pig

BROKEN = {
    "States that share a key differ in mover": [but(Nim(), key=lambda self, s: s.stones)],
    "States that share a key differ in value": [
        but(Nim(), key=lambda self, s: (s.stones % 3, s.player)),
        but(Noughts(), key=lambda self, s: tuple(cell is None for cell in s.cells)),
    ],
    "States that share a key differ in estimate": [
        (
            but(Nim(), key=lambda self, s: (s.stones % 4 == 0, s.player)),
            lambda s, player: perfect(s, player) / s.stones,
        ),
    ],
    "A bad key": [but(Noughts(), key=lambda self, s: list(s.cells))],
    "sample disagrees with outcomes": [
        rolled(range(6)),
        rolled(range(1, 6)),
        rolled([*range(1, 7)] * 3 + [6]),
    ],
    "sample ignores its rng": [but(Pig(), sample=lambda self, s, rng: random.randint(1, 6))],
    "Unsound bounds": [
        but(Nim(), bounds=lambda self, s, player: (1, -1)),
        but(Nim(), bounds=lambda self, s, player: (1, 1) if s.stones < 4 else (-1, 1)),
        but(Noughts(), bounds=lambda self, s, p: (0, 1) if s.cells[4] == p else (-1, 1)),
        but(FOUR, bounds=lambda self, s, player: self.bounds(s, s.player)),
    ],
    "Unsound candidates": [
        but(Nim(), candidates=lambda self, s: [1, 2, 3]),
        but(Nim(), candidates=lambda self, s: self.actions(s)[:2]),
        but(FOUR, candidates=lambda self, s: self.actions(s)[:5]),
        # It keeps a win, but not the quickest.
        but(
            Nim(),
            apply=lambda self, s, n: Pile(s.stones - n, n // s.stones),
            candidates=lambda *_: [1],
        ),
    ],
    "A name that does not parse back": [
        but(FOUR, parse_action=lambda self, s, text: int(text)),
        but(Nim(), action_name=lambda self, s, n: f"take {n}", parse_action=lambda _, s, t: int(t)),
        but(Noughts(), action_name=lambda self, s, cell: "abc"[cell % 3]),
    ],
}  # fmt: skip


@each_case(BROKEN)
def test_a_broken_hook_is_caught(fault, case):
    assert_caught(fault, case)
