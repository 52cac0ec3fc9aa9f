"""Compiled functions give CPython's value, or CPython's exception."""

import copy
import math
from dataclasses import dataclass, replace
from itertools import count, groupby, zip_longest
from operator import itemgetter

import attrs
import numpy as np
import pytest
from compiling import Compiled, Trap, outcome
from programs import compare


@pytest.mark.parametrize("seed", range(4))
def test_random_functions_agree_with_cpython(seed, tmp_path):
    tally, faults = compare(seed, tmp_path)
    assert faults == []
    assert tally["agreed"] > 0.8 * tally.total()  # and were not just left to the interpreter


@dataclass
class Piece:
    x: int


PIECES = [Piece(n) for n in range(4)]
SINGLES = np.array([0.1, 0.0, 2.5, 1.0], np.float32)
FLAGS = np.array([True, False, True, True])
BYTES = np.array([100, 120, 3, 0], np.int8)


@dataclass(frozen=True)
class Base:
    x: int
    y: int = 0

    def __post_init__(self):
        object.__setattr__(self, "y", self.x + 1)


@dataclass(frozen=True, eq=False)
class Derived(Base):
    z: int = 0


@dataclass(frozen=True)
class Deferring(Base):
    def __post_init__(self):
        super().__post_init__()


@attrs.frozen
class Checked:
    x: int = attrs.field(
        validator=[attrs.validators.instance_of(int), attrs.validators.in_(range(3))]
    )


class Board:
    def __init__(self, n):
        self.rows, self.turn = [[n, 0], [0, 0]], n


def changed(value, **changes):
    return replace(value, **changes)


def copies(a, b):
    first = Board(a)
    second, third = copy.copy(first), copy.deepcopy(first)
    second.rows[0][1], second.turn, third.rows[1][1] = b, 9, 7
    return first.rows, first.turn, third.rows


def closures(a, b):
    def adder(by):
        return lambda n, also=b: n + by + also

    return adder(a)(1), adder(5)(1, 0)


def wide_division(a, b):
    big = (a + 5) << 100 | b
    return big // 7, -big % 1_000_003, big // (3**50 + b), bin(big).count("1"), str(big)


def pairs_from_one_iterator(a, b):
    items = iter((a, b, 3, 4, 5))
    return list(zip(items, items, strict=False))


def changed_under_an_iterator(a, b):
    items = [a, b]
    cursor, spent = iter(items), iter(items)
    seen = [next(cursor), *spent]
    items[1] = 9
    items.append(7)
    return seen, list(cursor), next(spent, None)


def dealt_again(a, b):
    deck, hands = [a, b, 7, 8], []
    while len(hands) < 3:
        deck.append(deck.pop(0))
        cards = iter(deck)
        hands.append([next(cards) for _ in range(2)])
    return hands, 7 in cards, list(zip([a], cards, strict=False))


class Deck:
    def __init__(self, *cards):
        self.cards = list(cards)

    def __iter__(self):
        return iter(self.cards)


def changed_while_zipped(a, b):
    deck, seen = Deck(a, b, 3, 4), []
    cards = iter(deck)
    for card, number in zip(cards, count()):
        deck.cards[2] = 9
        seen.append(card)
        if number == a:
            break
    return seen, list(cards)


COMPILE_WHOLE = [
    changed_while_zipped,
    lambda a, b: [(key, len(list(run))) for key, run in groupby([a, b, 2, 2])],
    lambda a, b: list(zip_longest(*[iter([a, b, 5])] * 2)),
    lambda a, b: list(zip_longest(range(a), "xy", fillvalue=b)),
    changed_under_an_iterator,
    dealt_again,
    copies,
    closures,
    wide_division,
    pairs_from_one_iterator,
    lambda a, b: (Base(a).y, Derived(a, z=1) == Derived(a, z=b), changed(Base(a), x=b)),
    lambda a, b: Checked(a).x,
    lambda a, b: [bool(each) for each in (SINGLES[a] == 0.1, SINGLES[a] > 0.1, ~(SINGLES[b] > 0))],
    lambda a, b: (
        int((BYTES[a] > 0) + (BYTES[b] > 0)),
        int(FLAGS[a] & FLAGS[b]),
        int(FLAGS[a] + b),
    ),
    lambda a, b: sorted([(a, 2), (b, 1)], key=itemgetter(1)),
    lambda a, b: (
        pow(a + 2, b + 9, 13),
        math.fsum([0.1] * (a + 7) + [1e16, -1e16]),
        math.lcm(a, b, 4),
    ),
    lambda a, b: getattr(Base(a), "xy"[b % 2]),
]


def hidden_change(a, b):
    def mark(seen):
        seen.append(0)

    def walk(n, seen):
        mark(seen)
        yield n
        if n:
            yield from walk(n - 1, seen)

    seen = []
    return [len(seen) for _ in walk(a, seen)]


def read_by_a_later_generator(a, b):
    seen = []
    for _, size in zip((n for n in range(3)), (len(seen) for _ in range(3)), strict=False):
        seen.append(size + a)
    return seen


def divided_by_zero(a, b):
    try:
        return float(SINGLES[a] / SINGLES[1])
    except ZeroDivisionError:
        return -1.0


LEFT_TO_PYTHON = [
    hidden_change,
    read_by_a_later_generator,
    divided_by_zero,
    lambda a, b: [piece.x for piece in PIECES if piece is not PIECES[a]],
    lambda a, b: Deferring(a).y,
    lambda a, b: int(BYTES[a % 2] + BYTES[b % 2]),
]
ARGUMENTS = [(0, 1), (1, 2), (2, 2), (3, 0)]


@pytest.fixture(scope="module")
def compiled():
    return Compiled(COMPILE_WHOLE + LEFT_TO_PYTHON, ARGUMENTS, bits=64)


@pytest.mark.parametrize("function", COMPILE_WHOLE)
def test_classes_closures_and_libraries_keep_their_meaning(compiled, function):
    assert compiled.gaps(function) == []
    for arguments in ARGUMENTS:
        assert compiled.outcome(function, arguments) == outcome(function, arguments)


@pytest.mark.parametrize("function", LEFT_TO_PYTHON)
def test_what_could_differ_is_a_trap(compiled, function):
    assert all(isinstance(compiled.outcome(function, each), Trap) for each in ARGUMENTS)
