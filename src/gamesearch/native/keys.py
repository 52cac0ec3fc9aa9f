"""The compiled form of `solving/keys.py`. It must give the very same words.

The interpreter looks at each part of a key to see what it is. Here that is known from its type, so
`put` chooses at compile time. Bytes are gathered in the scratch buffer, one to a word.
"""

from typing import Any

from gamesearch.native.compiler import attributes, calls, classes, conversions, folding, inference
from gamesearch.native.compiler.classes import inline, outline, stands_for
from gamesearch.native.compiler.flow import Translation
from gamesearch.native.compiler.primitives import (
    as_tuple,
    as_words,
    float_bits,
    get_context,
    new_array,
    primitive,
    set_context,
    trap,
    view,
)
from gamesearch.native.compiler.types import CHAR, Instance, Member, Record, UnsupportedError
from gamesearch.native.compiler.values import Computed, Known, Value
from gamesearch.solving import keys
from gamesearch.solving.file_format import CheckedArray
from gamesearch.solving.keys import LONGEST_KEY, Packer

_TOO_LONG = "a key is too long to pack"


@stands_for(Packer.words)
def words(packer: Packer, key: Any) -> Any:
    set_context("cursor", get_context("scratch"))
    put(packer, key)
    data, count = as_words(get_context("scratch")), (_written() + 3) // 4
    _check_length()
    for _ in range(3):
        _put_byte(0)
    made = new_array(count, view((0,)))
    for index in range(count):
        at = 4 * index
        word = data[at] | data[at + 1] << 8 | data[at + 2] << 16 | data[at + 3] << 24
        made[index] = (word ^ 2**31) - 2**31
    return as_tuple(made, count)


@stands_for(CheckedArray.__getitem__)
def checked_item(array: CheckedArray, index: int) -> Any:
    """Compiled code cannot stop to check a block of a file, so all are checked as it is built."""
    return array.whole[index]


def _translate_put(fn: Translation, packer: Value, value: Value) -> None:
    assert isinstance(packer, Known)

    def each(part: Value) -> Value:
        if isinstance(part, Known):
            return _call(fn, _put_bytes, fn.program.evaluated(_bytes_of, part.value, packer.value))
        return inference.call_helper(
            fn, ("put", packer.value), lambda inner, given: _put(inner, packer, given[0]), part
        )

    conversions.split(fn, value, each)


put = primitive(_translate_put)


def _put(fn: Translation, packer: Known, value: Value) -> Value:
    kind, cls = conversions.type_of(fn, value), conversions.class_of(value)
    if isinstance(kind, Member):
        assert isinstance(value, Computed)
        return _call(fn, _put_bytes, folding.tabulated(fn, value, _bytes_of, packer.value))
    if classes.is_numpy(cls) and cls.__name__ != "ndarray":
        return _call(fn, put, packer, folding.plain(fn, value))
    if cls in _SCALARS:
        return _call(fn, _put_letter if kind is CHAR else _SCALARS[cls], value)
    if classes.is_container(cls) or cls is tuple:
        if hasattr(cls, "keys"):
            value = _call(fn, list, calls.method(fn, value, "items"))
        if isinstance(kind, Record):
            return _put_parts(fn, packer, keys.head(keys.TUPLE, len(kind.items)), value)
        is_ordered = not (hasattr(cls, "keys") or issubclass(cls, set | frozenset))
        return _call(fn, _put_sequence if is_ordered else _put_set, packer, value)
    names = keys.compared_fields(cls)
    if isinstance(kind, Instance) and packer.value.is_its_attributes(cls, sorted(kind.fields)):
        names = sorted(kind.fields)
    if names is not None:
        fields = conversions.record(fn, tuple, [attributes.get(fn, value, name) for name in names])
        return _put_parts(fn, packer, packer.value.record_head(cls, names), fields)
    if isinstance(kind, Record) and issubclass(cls, tuple) and not keys.has_own_equality(cls):
        return _put_parts(fn, packer, keys.head(keys.TUPLE, len(kind.items)), value)
    raise UnsupportedError(
        f"a state's key holds a {cls.__name__}, which only the interpreter can pack",
        "Give the game a key of numbers, strings, tuples, sets, Enums and dataclasses.",
    )


def _put_parts(fn: Translation, packer: Known, start: bytes, record: Value) -> Value:
    for byte in start:
        _call(fn, _put_byte, Known(byte))
    for part in conversions.items_of(record) or ():
        _call(fn, put, packer, part)
    return Known(None)


def _call(fn: Translation, function: Any, *arguments: Value) -> Value:
    return calls.call(fn, Known(function), arguments)


def _bytes_of(constant: object, packer: Packer) -> tuple[int, ...]:
    return tuple(packer.packed(constant))


# The rest is compiled.


def _written() -> int:
    return int((get_context("cursor") - get_context("scratch")) >> 3)


def _check_length() -> None:
    if _written() > LONGEST_KEY:
        trap(_TOO_LONG)


def _put_byte(byte: int) -> None:
    cursor = get_context("cursor")
    as_words(cursor)[0] = byte
    set_context("cursor", cursor + 8)


def _put_bytes(data: tuple[int, ...]) -> None:
    for byte in data:
        _put_byte(byte)
        _check_length()


def _put_head(first: int, last: int, number: int) -> None:
    if number < last - first:
        _put_byte(first + number)
    else:
        _put_byte(last)
        _put_long(number - (last - first))


@outline
def _put_long(number: int) -> None:
    while number > 127:
        _put_byte(number & 127 | 128)
        number >>= 7
    _put_byte(number)


def _put_int(value: int) -> None:
    number = int(value)
    if number >= 0:
        _put_head(*keys.NATURAL, number)
    else:
        _put_head(*keys.NEGATIVE, ~number)


def _put_float(number: float) -> None:
    if number.is_integer():
        _put_int(int(number))
        return
    _put_byte(keys.FLOAT)
    for shift in range(0, 64, 8):
        _put_byte(float_bits(number) >> shift & 255)


def _put_letter(letter: str) -> None:
    _put_head(*keys.LETTER, keys.letter_number(letter))


def _put_text(text: str) -> None:
    if len(text) != 1:
        _put_head(*keys.TEXT, len(text))
    for letter in text:
        _put_letter(letter)
        _check_length()


_SCALARS = {int: _put_int, bool: _put_int, float: _put_float, str: _put_text}


@inline
def _put_sequence(packer: Packer, items: Any) -> None:
    _put_head(*keys.TUPLE, len(items))
    for item in items:
        put(packer, item)
        _check_length()


@inline
def _put_set(packer: Packer, items: Any) -> None:
    """An insertion sort of the packed items. Small ones come in order already."""
    _put_head(*keys.SET, len(items))
    starts = new_array(len(items), view((0,)))
    for count, item in enumerate(items):
        starts[count] = _written()
        put(packer, item)
        _check_length()
        _sink(starts, count)


def _sink(starts: Any, place: int) -> None:
    """Swap the item at `place`, which is the last, with those before it until it is in order."""
    data, end = as_words(get_context("scratch")), _written()
    spare, length = end, end - starts[place]
    while place > 0 and _precedes(data, starts[place], starts[place - 1], length):
        before, own = starts[place - 1], starts[place]
        for index in range(own - before + length):
            data[spare + index] = data[before + index]
        for index in range(length):
            data[before + index] = data[spare + own - before + index]
        for index in range(own - before):
            data[before + length + index] = data[spare + index]
        starts[place] = before + length
        place -= 1


def _precedes(data: Any, first: int, second: int, length: int) -> bool:
    for index in range(length):
        if data[first + index] != data[second + index]:
            return bool(data[first + index] < data[second + index])
    return False
