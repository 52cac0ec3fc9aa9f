"""A solution's file: a header in JSON, and then its arrays just as they lie in memory.

So opening one only maps it. Every block of it has a checksum. A small file is checked whole as it
is opened, and a large one a block at a time, as each is first read.
"""

import mmap
import os
import struct
import zlib
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path
from typing import Annotated, Any

import msgspec

from gamesearch.errors import FormatError, UsageError, shown
from gamesearch.files import AnyPath, as_path, check_replaceable_kind, check_version, replace_file
from gamesearch.solving.keys import Packer
from gamesearch.solving.tables import ARRAYS, Tables

VERSION = 1
_MAGIC = b"\x89gamesearch solution\r\n\x1a\n"  # as in PNG, it shows if a file was taken for text
_PREFIX = struct.Struct(f"<{len(_MAGIC)}sIII")  # the version, the header's length and its checksum
_BLOCK = 2**16
_MOST_CHECKED_AT_ONCE = 2**27  # bytes
_DAMAGED = "Copy it again, or solve the game again."

_Count = Annotated[int, msgspec.Meta(gt=0, lt=2**32)]


class Fingerprint(msgspec.Struct, frozen=True):
    """Tells one game from another. See `fingerprint.py`."""

    name: str  # only for messages
    build: str  # a digest of its options and its code
    initial_trial: str | None  # None if the initial state is random
    start: str | None  # the state that was solved from, as JSON, if it can be read back
    start_trial: str


class _Header(msgspec.Struct, frozen=True):
    game: Fingerprint
    names: list[str]
    by_future_key: bool
    total: float
    rounding: float
    error: Annotated[float, msgspec.Meta(ge=0)]
    states: _Count
    index: _Count
    records: _Count
    checksums: list[int]  # of each array's blocks in turn


def check_savable(packer: Packer) -> None:
    if (name := packer.unsavable()) is not None:
        kind = name.split()[0].rstrip("?")
        raise UsageError(
            f"The solution cannot be saved, because the game's keys hold {kind} objects, which "
            "another process could not tell apart. Give the game a key of ints, floats, strings, "
            "tuples, sets, Enums and dataclasses."
        )


def check_destination(path: Path) -> None:
    check_replaceable_kind(path, _MAGIC, "a solution")


def write(path: AnyPath, tables: Tables, game: Fingerprint) -> None:
    arrays = [whole(getattr(tables, name)).cast("B") for name in ARRAYS]
    checksums = [zlib.crc32(block) for array in arrays for block in _blocks(array)]
    sizes = len(tables.values), len(tables.index), len(tables.records)
    facts = tables.packer.names, tables.by_future_key, tables.total, tables.rounding, tables.error
    header = msgspec.json.encode(_Header(game, *facts, *sizes, checksums))
    header += b" " * (-(_PREFIX.size + len(header)) % 8)
    prefix = _PREFIX.pack(_MAGIC, VERSION, len(header), zlib.crc32(header))
    blocks = (block for array in arrays for block in _blocks(array))
    replace_file(path, prefix, header, *blocks)


def _blocks(data: memoryview) -> Iterator[memoryview]:
    return (data[start : start + _BLOCK] for start in range(0, len(data), _BLOCK))


def read(path: AnyPath, *, check_now: bool = True) -> tuple[Tables, Fingerprint, int]:
    """The file's tables, the fingerprint of their game, and a checksum that covers it all."""
    name = shown(str(as_path(path)), 120)
    try:
        with as_path(path).open("rb") as file:
            if file.read(len(_MAGIC)) != _MAGIC:
                raise FormatError(
                    f"{name} is not a solution that gamesearch saved, or it was changed as if it "
                    f"were text. {_DAMAGED}"
                )
            size = os.fstat(file.fileno()).st_size
            data = memoryview(mmap.mmap(file.fileno(), size, access=mmap.ACCESS_COPY))
    except OSError as error:
        raise FormatError(f"Cannot read {name}: {error.strerror}.") from None
    header, checksum, start = _read_header(data, name)
    counts = dict.fromkeys(ARRAYS, header.states) | {
        "index": header.index,
        "records": header.records,
    }
    lengths = {each: counts[each] * struct.calcsize(kind) for each, kind in ARRAYS.items()}
    if (expected := start + sum(lengths.values())) != size:
        raise FormatError(f"{name} is damaged: it has {size:,} bytes, not {expected:,}. {_DAMAGED}")
    arrays: dict[str, Any] = {}
    checksums = iter(header.checksums)
    for each, kind in ARRAYS.items():
        array = CheckedArray(data[start : start + lengths[each]], kind, checksums, name, start)
        arrays[each] = array.whole if check_now and size <= _MOST_CHECKED_AT_ONCE else array
        start += lengths[each]
    facts = Packer(header.names), header.by_future_key, header.total, header.rounding, header.error
    return Tables(*facts, **arrays), header.game, checksum


def _read_header(data: memoryview, name: str) -> tuple[_Header, int, int]:
    """The header, its checksum, and where it ends."""
    damaged = FormatError(f"{name} is damaged, in its header. {_DAMAGED}")
    if len(data) < _PREFIX.size:
        raise damaged
    _, version, length, checksum = _PREFIX.unpack_from(data)
    check_version(name, "a solution", version, VERSION)
    text = data[_PREFIX.size : _PREFIX.size + length]
    if zlib.crc32(text) != checksum:
        raise damaged
    try:
        return msgspec.json.decode(text, type=_Header), checksum, _PREFIX.size + length
    except msgspec.DecodeError:
        raise damaged from None


class CheckedArray:
    """An array in a file, which checks each block when an item in it is first read."""

    def __init__(
        self, data: memoryview, kind: Any, checksums: Iterator[int], name: str, start: int
    ) -> None:
        self._data, self._items, self._name, self._start = data, data.cast(kind), name, start
        self._unchecked = {block: next(checksums, None) for block in range(-(-len(data) // _BLOCK))}

    def __len__(self) -> int:
        return len(self._items)

    def __getitem__(self, index: int) -> Any:
        if (block := index * self._items.itemsize // _BLOCK) in self._unchecked:
            self._check(block)
        return self._items[index]

    @cached_property
    def whole(self) -> Any:
        for block in list(self._unchecked):
            self._check(block)
        return self._items

    def _check(self, block: int) -> None:
        found = zlib.crc32(self._data[block * _BLOCK : (block + 1) * _BLOCK])
        if found != self._unchecked.get(block, found):  # another thread may have checked it
            raise FormatError(
                f"{self._name} is damaged, a little after byte {self._start + block * _BLOCK:,}. "
                f"{_DAMAGED}"
            )
        self._unchecked.pop(block, None)


def whole(array: Any) -> Any:
    """The `memoryview` behind one of a solution's arrays."""
    return array.whole if isinstance(array, CheckedArray) else array
