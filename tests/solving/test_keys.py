"""Equal keys pack alike and unequal ones differently, in both modes and in any process."""

import enum
import pickle
from collections import Counter
from dataclasses import dataclass, field
from decimal import Decimal
from fractions import Fraction
from itertools import combinations
from typing import NamedTuple

import attrs
import numpy
import pytest
from hypothesis import given
from hypothesis import strategies as st

from gamesearch import LimitError, NativeWarning, Solution, UsageError, solve
from gamesearch.solving.keys import Packer


class Colour(enum.Enum):
    RED = 1
    BLUE = 2


class Shape(enum.Enum):
    RED = 1


class Rank(enum.IntEnum):
    LOW = 1
    HIGH = 300


class Rights(enum.Flag):
    SHORT = 1
    LONG = 2


class Pair(NamedTuple):
    left: object
    right: object


@dataclass(frozen=True)
class Attack:
    target: object
    note: object = field(default=0, compare=False)


@attrs.frozen
class Defend:
    target: object
    note: object = attrs.field(default=0, eq=False)


class Board:
    """It has a hand-written `==`, which reads all that it holds."""

    def __init__(self, cells):
        self.cells = list(cells)

    def __eq__(self, other):
        return isinstance(other, Board) and self.cells == other.cells

    def __hash__(self):
        return len(self.cells)


class Traced(Board):
    """Its `==` overlooks an attribute."""

    def __init__(self, cells, last):
        super().__init__(cells)
        self.last = last


class Card:
    def __init__(self, name):
        self.name = name


ACE, KING = Card("ace"), Card("king")
CONSTANTS = [None, True, False, *Colour, *Shape, *Rank, Rights(0), Rights(3), ACE, KING, Pair]
NUMBERS = [0.0, -0.0, 1.0, 0.5, 1e300, Fraction(1, 2), Fraction(1, 3), Decimal("0.5"), 2**70]
values = st.recursive(
    st.sampled_from([*CONSTANTS, *NUMBERS, b"a", numpy.int8(1)])
    | st.integers(-8, 2)
    | st.integers(105, 109)
    | st.integers()
    | st.text("aX\0é😀", max_size=2),
    lambda inner: (
        st.lists(inner, max_size=3).map(tuple)
        | st.frozensets(inner, max_size=3)
        | st.builds(Pair, inner, inner)
        | st.builds(Attack, inner, inner)
        | st.builds(Defend, inner, inner)
    ),
    max_leaves=4,
)


@given(st.lists(values, min_size=2, max_size=12))
def test_keys_pack_alike_just_when_they_are_equal(keys):
    packer = Packer()
    for one, other in combinations(keys, 2):
        first, second = packer.packed(one), packer.packed(other)
        assert (first == second) == (len({one, other}) == 1)
        assert first == second or not (first.startswith(second) or second.startswith(first))
    for elsewhere in Packer(packer.names), pickle.loads(pickle.dumps(packer)):
        assert [elsewhere.words(key) for key in keys[::-1]] == [*map(packer.words, keys[::-1])]


def test_a_board_takes_about_a_byte_a_cell():
    assert len(Packer().packed((("X", None, 3, -1, Colour.RED) * 3, 1))) == 18


@pytest.mark.parametrize(
    "key", ["x" * 70_000, pickle.loads(b"(" * 5_000 + b"t" * 5_000 + b".")], ids=["long", "deep"]
)
def test_a_vast_key_is_refused(key):
    with pytest.raises(LimitError, match="leaves the history out"):
        Packer().words(key)


class Count(NamedTuple):
    number: int
    player: int


class Counting:
    """Count to 40 by ones and twos. Its key spells the number in some way."""

    def __init__(self, spell):
        self.spell = spell

    def initial(self):
        return Count(0, 0)

    def actions(self, state):
        return 1, 2

    def apply(self, state, action):
        return Count(min(state.number + action, 40), 1 - state.player)

    def is_terminal(self, state):
        return state.number == 40

    def utility(self, state, player):
        return -1.0 if player == state.player else 1.0

    def key(self, state):
        return self.spell(state.number), state.player


STATES = [Count(number, player) for number in range(2, 40) for player in (0, 1)]


def check_values(solution):
    assert len(solution) == 80
    for state in STATES:
        assert solution.value(state, state.player) == (-1 if state.number % 3 == 1 else 1)


def every_kind(n):
    cells = tuple([None, "X", "pass", Colour.RED, Rank.HIGH, ACE][n * k % 6] for k in range(20))
    return (
        Pair((n - 20) * 997, n / 4),
        Attack(frozenset(k * 37 % 301 - 9 for k in range(n)), note=n),
        Defend(frozenset((k % 5, "é" * (k % 3)) for k in range(n))),
        (cells, 1 << n + 40, n % 2 == 0, Rights(n % 4), "ab😀"[: n % 4]),
        Board([n, Counter("abca"[: n % 5])]),
    )


def test_compiled_code_packs_every_kind_of_key_as_the_interpreter_does(tmp_path):
    game = Counting(every_kind)
    solve(game, native=True).save(tmp_path / "file")  # any warning would be an error
    check_values(Solution.load(tmp_path / "file", game))


def test_a_key_that_only_the_interpreter_can_pack():
    with pytest.warns(NativeWarning, match="holds a Fraction"):
        check_values(solve(Counting(lambda n: Fraction(n, 7)), native=True))


class Boxed(Board):
    """Its `==` looks inside an attribute that has no `==` of its own."""

    def __init__(self, name):
        self.card = Card(name)

    def __eq__(self, other):
        return self.card.name == other.card.name

    def __hash__(self):
        return hash(self.card.name)


@pytest.mark.parametrize(
    ("seen", "unseen"),
    [
        (Card((1,)), Card((1, 2))),
        (Card([Colour.RED]), Card([Colour.BLUE])),
        (Card({"odds": 0.5}), Card({"odds": 0.25})),
        (Card(ACE), Card(KING)),
        (object(), object()),
        (lambda: 0, lambda: 1),
    ],
)
def test_an_object_that_was_never_seen_is_not_taken_for_one_that_was(seen, unseen):
    packer = Packer()
    words, packer.is_open = packer.words(seen), False
    assert packer.words(seen) == words != packer.words(unseen)
    assert Packer(packer.names).words(unseen) != words


SENTINELS = object(), object()


@pytest.mark.parametrize(
    ("spell", "name"),
    [
        (lambda n: Traced([n], object()), "Traced"),
        (Boxed, "Boxed"),
        (lambda n: (n, SENTINELS[n % 2]), "object"),
    ],
)
def test_keys_that_are_not_data_can_be_solved_but_not_saved(spell, name, tmp_path):
    check_values(solution := solve(Counting(spell)))
    with pytest.raises(UsageError, match=f"keys hold {name}"):
        solution.save(tmp_path / "file")
    assert not list(tmp_path.iterdir())
