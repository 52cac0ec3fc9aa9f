"""Working out how to read a game's states, from the states of some random games.

It goes down through the fields of a state. At each it looks at all the values that the field had,
and decides what it is: a board, a bitboard, a collection, a counter or a symbol.
"""

import math
from collections import Counter
from collections.abc import Sequence
from enum import Enum
from itertools import pairwise, product
from numbers import Integral
from statistics import fmean
from typing import Any

from attrs import evolve, frozen

from gamesearch.engines.layout import Unrolled
from gamesearch.learning.cells import (
    MOST_VALUES,
    Bitboard,
    Collection,
    Group,
    Levels,
    Row,
    Rows,
    Single,
    Source,
    Symbols,
)
from gamesearch.learning.codes import (
    Path,
    code,
    code_at,
    fields_of,
    follow,
    int_code,
    is_mapping,
    is_ordered,
)

Square = tuple[int, int]

_DEEPEST = 7  # steps of a path
_SHORT = 4  # a tuple of so many items is read as a record: it has one for each seat, perhaps
_FEW_VALUES = 5  # ints on a board that take no more values are symbols, and not amounts
_FEW_SYMBOLS = 20  # the most that are tallied, or that a merged board may have
_MOST_PLACES = 1_024
_FEWEST_LEVELS, _UNEVEN_LEVELS = 47, 16  # of a lone counter
_WIDEST_COUNTER = 20  # bits


@frozen
class Found:
    """A group, with the square of each cell if its parts say that they lie on a grid."""

    group: Group
    squares: tuple[Square, ...] | None = None
    is_row: bool = False  # it may be a grid that was laid out flat


def survey(states: Sequence[Any], players: int) -> list[Found]:
    """`states` are in the order of play."""
    return _Survey(states, players).groups()


@frozen
class _Layer:
    """A bitboard or a collection, which may share its board with others."""

    source: Bitboard | Collection
    places: dict[int, Any]  # by their codes
    is_set: bool  # no place holds two items


class _Survey:
    def __init__(self, states: Sequence[Any], players: int) -> None:
        self.states, self.players = states, players
        self.found: list[Found] = []
        self.layers: list[_Layer] = []

    def groups(self) -> list[Found]:
        self.visit(())
        boards: list[list[_Layer]] = []
        for layer in self.layers:
            board = next((each for each in boards if self.can_merge([*each, layer])), None)
            if board is None:
                boards.append(board := [])
            board.append(layer)
        return self.found + [self.merged(board) for board in boards]

    def visit(self, path: Path) -> None:
        values = [each for state in self.states if (each := follow(state, path)) is not None]
        is_history = bool(path) and any(map(self.is_state, values[-1:]))
        if len(path) > _DEEPEST or path == ("player",) or is_history:
            return
        if all(map(_is_simple, values)):
            self.simple(path, values)
        elif all(each is values[0] for each in values) and len(values) == len(self.states):
            return  # a constant, such as the map
        elif names := dict.fromkeys(name for each in values for name in fields_of(each) or ()):
            self.record(path, values, [*names])
        elif sequences := [each for each in values if _is_sequence(each)]:
            self.sequence(path, sequences)
        elif collections := [each for each in values if _is_collection(each)]:
            self.collection(path, [list(c.items() if is_mapping(c) else c) for c in collections])
        else:
            self.symbol(path)

    def is_state(self, value: Any) -> bool:
        return type(value) is type(self.states[0]) and fields_of(value) is not None

    def simple(self, path: Path, values: list[Any]) -> None:
        if values and all(type(each) is str for each in values) and _is_text_board(values):
            self.add(Row(path, length := max(map(len, values))), length, values, is_row=True)
        elif not values or not all(map(_is_number, values)):
            self.symbol(path)
        elif any(isinstance(each, float) for each in values):
            span = max((abs(each) for each in values if math.isfinite(each)), default=0) or 1
            self.add(Single(path, 2.0 ** -math.floor(math.log2(span / 32))), 1, are_amounts=True)
        elif _is_hash(numbers := list(map(int, values))):
            return
        elif _is_bitboard(numbers):
            length = max(numbers).bit_length()
            self.layers.append(_Layer(Bitboard(path, length), {}, is_set=True))
        else:
            self.add(Single(path), 1, values, are_amounts=True)

    def symbol(self, path: Path) -> None:
        self.add(Single(path), 1)

    def record(self, path: Path, values: list[Any], steps: Sequence[str | int]) -> None:
        """A small one, such as a card or a square, is also read whole."""
        is_flat = all(_is_simple(follow(each, (step,))) for each in values[:50] for step in steps)
        if is_flat and len(steps) > 1 and len(set(map(code, values))) < MOST_VALUES:
            self.symbol(path)
        for step in steps:
            self.visit((*path, step))

    def sequence(self, path: Path, values: list[Any]) -> None:
        items = [item for each in values for item in each]
        shortest, longest = min(map(len, values)), max(map(len, values))
        rows = [item for item in items if _is_sequence(item) or _is_line(item)]
        if shortest == longest <= _SHORT and not _is_square(rows, longest):
            if longest > 2 and _are_sorted(values):
                self.collection(path, values)  # three sorted dice
            else:
                self.record(path, values, range(longest))  # a score for each seat
        elif rows and len(rows) == len(items) and _are_rows(rows) and _fit(_inner(rows)):
            length = max(map(len, rows))  # a board of rows
            squares = tuple(product(range(longest), range(length)))
            self.add(Rows(path, longest, length), len(squares), _inner(rows), squares=squares)
        elif shortest < longest or _are_sorted(values) or all(map(_is_placed, items[:99])):
            self.collection(path, values)  # a hand of cards, or each piece's square
            for end in (0, -1) if _is_pile(values) and _fit(items) else ():
                self.symbol((*path, end))  # the top of a pile
        elif _fit(items) and not _is_bitboard(
            [int(each[0]) for each in values if _is_int(each[0])]
        ):
            self.add(Row(path, longest), longest, items, is_row=True)  # a flat board
        else:
            self.record(path, values, range(longest))  # a bitboard for each kind of piece

    def collection(self, path: Path, values: Sequence[Sequence[Any]]) -> None:
        items = [item for each in values for item in each]
        if not items:
            return
        place, content = _place_and_content(values, items[0])
        turns = self.players if _is_list_of_moves(values) else 1
        self.layer(Collection(path, place, content, (), turns=turns), values)
        parts = _parts(items[0])
        if not (content or _is_square_name(items[0])) and 1 < len(parts) <= _SHORT:
            for part in parts:  # so it counts the cards of each suit, and of each rank
                self.layer(Collection(path, (part,), (), ()), values)

    def layer(self, source: Collection, values: Sequence[Sequence[Any]]) -> None:
        places: dict[int, Any] = {}
        is_set = True
        for items in values:
            codes = [code_at(item, source.place) for item in items]
            is_set = is_set and len(set(codes)) == len(codes)
            for each, item in zip(codes, items, strict=True):
                if each not in places:
                    parts = tuple(follow(item, path) for path in source.place)
                    places[each] = parts[0] if len(parts) == 1 else parts
        if len(places) <= _MOST_PLACES:
            self.layers.append(_Layer(source, places, is_set))

    def can_merge(self, layers: list[_Layer]) -> bool:
        """Whether the last lies on the same board as the others."""
        first, last = layers[0], layers[-1]
        if type(first.source) is not type(last.source) or not (first.is_set and last.is_set):
            return False
        shared = len(first.places.keys() & last.places.keys())
        if 2 * shared < min(len(first.places), len(last.places)) or len(layers) > _FEW_SYMBOLS:
            return False
        return self.merged(layers).group.values.count <= _FEW_SYMBOLS

    def merged(self, layers: list[_Layer]) -> Found:
        sources: list[Any] = [evolve(each.source, weight=3**n) for n, each in enumerate(layers)]
        if bitboards := [each for each in sources if isinstance(each, Bitboard)]:
            size = max(each.size for each in bitboards)
            group = self.group([evolve(each, size=size) for each in bitboards], size)
            return Found(group, is_row=True)
        places = _completed({key: each for layer in layers for key, each in layer.places.items()})
        sources = [evolve(each, places=tuple(places)) for each in sources]
        group = self.group(sources, len(places), are_amounts=not layers[0].is_set)
        if all(map(_is_square_name, places.values())):
            return Found(group, tuple(map(_square, places.values())))
        return Found(group, is_row=all(map(_is_int, places.values())))

    def add(
        self,
        source: Source,
        size: int,
        items: Sequence[Any] = (),
        *,
        are_amounts: bool = False,
        squares: tuple[Square, ...] | None = None,
        is_row: bool = False,
    ) -> None:
        numbers = set(items) if all(map(_is_int, items)) else set()
        if _are_powers_of_two(numbers):  # as in 2048, where good play reaches higher ones
            higher = [max(numbers) << doublings for doublings in range(1, 6)]
            group = self.group([source], size, more=[int_code(int(each)) for each in higher])
        else:
            are_amounts = are_amounts or len(numbers) > _FEW_VALUES
            group = self.group([source], size, are_amounts=are_amounts)
        self.found.append(Found(group, squares, is_row))

    def group(
        self,
        sources: Sequence[Source],
        size: int,
        *,
        are_amounts: bool = False,
        more: Sequence[int] = (),
    ) -> Group:
        seen: Counter[int] = Counter()
        for state in self.states:
            totals = [0] * size
            for source in sources:
                source.add(state, totals, 0)
            seen.update(totals)
        if are_amounts:
            return Group(Unrolled(sources), size, _levels(min(seen), max(seen), is_alone=size == 1))
        commonest = [each for each, _ in seen.most_common()]
        values = Symbols(tuple(sorted([*commonest, *more][: MOST_VALUES - 1])))
        return Group(
            Unrolled(sources), size, values, size > _SHORT and values.count <= _FEW_SYMBOLS
        )


def _levels(low: int, high: int, *, is_alone: bool) -> Levels:
    """Good play goes further than random play, so there is room to spare, above all for a score."""
    span, uneven = max(high - low, 1), _UNEVEN_LEVELS if is_alone else 0
    most = MOST_VALUES - uneven
    step = 1 if span < most else math.ceil(1.5 * span / most)
    spare = min(max(span, _FEWEST_LEVELS - span if is_alone else 0), (most - 1) * step - span)
    below = 0 if 0 <= low <= 2 else spare // 2  # a count of things goes no lower than 0
    even = 1 + (span + spare) // step
    return Levels(low - below, step, even, even + uneven)


def _completed(places: dict[int, Any]) -> dict[int, Any]:
    """In order, and with the squares that random play happened to miss."""
    names = list(places.values())
    if all(map(_is_int, names)):
        every: list[Any] = list(range(min(names), min(max(names), min(names) + _MOST_PLACES) + 1))
    elif all(map(_is_square_name, names)):
        names = list(map(_square, names))
        spans = [range(min(axis), max(axis) + 1) for axis in zip(*names, strict=True)]
        every = list(product(*spans)) if math.prod(map(len, spans)) <= _MOST_PLACES else []
    else:
        return dict(sorted(places.items()))
    is_dense = len(names) <= len(every) <= 3 * len(names) and set(names) <= set(every)
    return {code(name): name for name in (every if is_dense else sorted(names))}


def _place_and_content(
    values: Sequence[Sequence[Any]], item: Any
) -> tuple[tuple[Path, ...], tuple[Path, ...]]:
    """An item such as (square, piece) has a part, its place, that no other item shares."""
    parts = _parts(item)
    single: list[tuple[Path, ...]] = [(part,) for part in parts]
    choices = [each for each in single if _is_square_name(follow(item, each[0]))]
    if len(parts) > 2:
        choices += [two for two in pairwise(parts) if all(_is_int(follow(item, p)) for p in two)]
    if len(parts) == 2 and not _is_square_name(item):
        choices += single
    for place in choices if len(parts) > 1 else ():
        if all(len({code_at(each, place) for each in items}) == len(items) for items in values):
            return place, tuple(part for part in parts if part not in place)
    return ((),), ()


def _parts(item: Any) -> list[Path]:
    steps = fields_of(item) or (range(len(item)) if _is_sequence(item) else ())
    return [(step,) for step in steps]


def _is_simple(value: Any) -> bool:
    return value is None or isinstance(value, Integral | float | str | Enum)


def _is_int(value: Any) -> bool:
    return isinstance(value, Integral) and not isinstance(value, bool | Enum)


def _is_number(value: Any) -> bool:
    return _is_int(value) or isinstance(value, float)


def _is_sequence(value: Any) -> bool:
    return not (_is_simple(value) or isinstance(value, type)) and is_ordered(value)


def _is_collection(value: Any) -> bool:
    return not _is_simple(value) and hasattr(value, "__iter__") and hasattr(value, "__len__")


def _is_line(value: Any) -> bool:
    return type(value) is str and len(value) != 1


def _is_text_board(texts: Sequence[str]) -> bool:
    """A string is a board, and not a name, if it takes many values or has few letters."""
    distinct = set(texts)
    return len(distinct) > _FEW_SYMBOLS or (
        len(set("".join(distinct))) <= 3 < len(distinct) and max(map(len, distinct)) > 2
    )


def _is_square_name(value: Any) -> bool:
    parts = _parts(value)
    return len(parts) == 2 and all(_is_int(follow(value, part)) for part in parts)


def _square(name: Any) -> Square:
    first, second = (int(follow(name, part)) for part in _parts(name))
    return first, second


def _is_placed(item: Any) -> bool:
    """Whether it is a square, or a piece that knows its square."""
    return _is_square_name(item) or any(_is_square_name(follow(item, p)) for p in _parts(item))


def _is_square(rows: Sequence[Any], count: int) -> bool:
    """Whether a short tuple of these rows is a small board, and not a record for each seat."""
    return count > 2 and bool(rows) and _are_rows(rows) and all(len(row) > 2 for row in rows)


def _are_rows(rows: Sequence[Any]) -> bool:
    """Pairs, names such as "Qh", and records are items, although they can be indexed."""
    if all(type(row) is str for row in rows):
        return _is_text_board(rows) and max(map(len, rows)) > 2
    return fields_of(rows[0]) is None and (len({*map(len, rows)}) > 1 or len(rows[0]) > 2)


def _inner(rows: Sequence[Any]) -> list[Any]:
    return [item for row in rows for item in row]


def _fit(items: Sequence[Any]) -> bool:
    """Whether one cell can tell all these items apart."""
    if all(map(_is_int, items)):
        return True
    return not any(type(each) is float for each in items) and len({*map(code, items)}) < MOST_VALUES


def _are_sorted(values: Sequence[Any]) -> bool:
    return all(all(map(_is_int, each)) and list(each) == sorted(each) for each in values)


def _is_pile(values: Sequence[Any]) -> bool:
    """Whether its order says something. It does not if the items are always sorted."""
    pairs = {(first, second) for each in values for first, second in pairwise(map(code, each))}
    return any(first != second and (second, first) in pairs for first, second in pairs)


def _are_powers_of_two(numbers: set[Any]) -> bool:
    return {2, 4, 8, 16} <= numbers and all(each & (each - 1) == 0 for each in numbers)


def _is_list_of_moves(values: Sequence[Sequence[Any]]) -> bool:
    """Whether it grows by one item at nearly every step."""
    grown = sum(len(new) > 0 and list(new[:-1]) == list(old) for old, new in pairwise(values))
    return grown > 0.7 * len(values) and sum(map(len, values)) > 2 * len(values)


def _changes(numbers: Sequence[int], steps: int = 1) -> list[int]:
    """The bits that differ between numbers so many steps apart."""
    return [old ^ new for old, new in zip(numbers, numbers[steps:], strict=False) if old != new]


def _is_hash(numbers: Sequence[int]) -> bool:
    """A Zobrist hash, or a random seed, says nothing. About half its bits change at every step.

    So do those of the mover's bitboard, but after two steps most of those have changed back.
    """
    width = max(map(abs, numbers)).bit_length()

    def is_scrambled(steps: int) -> bool:
        shares = sorted(each.bit_count() / width for each in _changes(numbers, steps))
        return bool(shares) and fmean(shares) > 0.42 and shares[len(shares) // 20] > 0.25

    return width >= 30 and is_scrambled(1) and is_scrambled(2)


def _is_bitboard(numbers: Sequence[int]) -> bool:
    """A counter's high bits seldom change. Those of a board change as often as its low ones."""
    if not numbers or min(numbers) < 0 or (width := max(numbers).bit_length()) < 8:
        return False
    if math.gcd(*numbers) % 5 == 0:  # chips that come in tens, perhaps
        return False
    third, changes = width // 3, _changes(numbers)
    low = sum((each % 2**third).bit_count() for each in changes)
    high = sum((each >> (width - third)).bit_count() for each in changes)
    return width > _WIDEST_COUNTER or high > 0.3 * low
