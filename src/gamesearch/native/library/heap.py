"""Memory that outlives the arena: packed values, and the results of cached functions."""

from typing import Any

from gamesearch.native.compiler.primitives import (
    address_of,
    as_tuple,
    as_words,
    bits_used,
    copy,
    get_context,
    packed,
    set_context,
    trap,
    unpacked,
)

Words = tuple[int, ...]

FULL = "the states that the search keeps have outgrown their memory"
SIZE_CLASSES = 128
SPARE_LASTING_BYTES = 2**26  # more than remembering one result can take
_MOST_EXACT = 64  # words; a longer block is rounded up to a power of two
_MOST_RESULTS = 2**15
_LONGEST_RESULT = 2**13


def _size_class(count: int) -> int:
    return max(count, 1) if count <= _MOST_EXACT else _MOST_EXACT + int(bits_used(count - 1))


def keep(old: Words, words: Words) -> Any:
    """A copy of `words`, in the place of `old`. Free blocks are chained, by their size."""
    start, size, old_size = address_of(old), _size_class(len(words)), _size_class(len(old))
    if start == 0 or size != old_size:
        free = as_words(get_context("free_lists"))
        fresh = free[size]
        if fresh != 0:
            free[size] = as_words(fresh)[0]
        else:
            fresh = get_context("heap_top")
            end = fresh + 8 * (size if size <= _MOST_EXACT else 1 << size - _MOST_EXACT)
            if end > get_context("heap_limit"):
                trap(FULL)
            set_context("heap_top", end)
        if start != 0:
            as_words(start)[0], free[old_size] = free[old_size], start
        start = fresh
    copy(as_words(start), 0, words)
    return as_tuple(as_words(start), len(words))


def recall(results: Any, arguments: object) -> Any:
    return results.find(arguments)


def recalled(results: Any, place: int) -> Any:
    return results.payloads[place]


def remember(results: Any, arguments: object, result: object) -> None:
    """Copy both into the lasting memory, which serves as the arena meanwhile. It may be full."""
    lasting, end = get_context("lasting_top"), get_context("lasting_limit")
    if results.size < _MOST_RESULTS and end - lasting > SPARE_LASTING_BYTES:
        pair = arguments, result
        words = packed(pair)
        if len(words) < _LONGEST_RESULT:
            top, limit, floor = get_context("top"), get_context("limit"), get_context("floor")
            set_context("floor", 0)
            set_context("top", lasting)
            set_context("limit", end)
            results.put(*unpacked(words, pair))
            set_context("lasting_top", get_context("top"))
            set_context("top", top)
            set_context("limit", limit)
            set_context("floor", floor)
