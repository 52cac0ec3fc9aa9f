"""Text files as people save them."""

import codecs
import os
from os import PathLike
from pathlib import Path
from typing import BinaryIO

from gamesearch.errors import FormatError, UsageError, shown

AnyPath = str | PathLike[str]

_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
    (codecs.BOM_UTF8, "utf-8-sig"),
)


def as_path(path: AnyPath) -> Path:
    if not isinstance(path, str | PathLike):
        raise UsageError(f"Pass the path of a file, not {shown(path)}.")
    return Path(path)


def read_text(path: AnyPath, most_bytes: int) -> str:
    """A file's text, from UTF-8, UTF-16, UTF-32 or Windows-1252.

    Raises:
        FormatError: The file cannot be read, is not text, or is larger than `most_bytes`.
    """
    try:
        with as_path(path).open("rb") as file:
            if os.fstat(file.fileno()).st_size > most_bytes:
                raise _too_large(str(path), most_bytes)
            return read_stream(file, str(path), most_bytes)
    except OSError as error:
        raise FormatError(f"Cannot read {shown(str(path), 120)}: {error.strerror}.") from None


def read_stream(file: BinaryIO, name: str, most_bytes: int) -> str:
    data = file.read(most_bytes + 1)
    if len(data) > most_bytes:
        raise _too_large(name, most_bytes)
    return decoded(data, name)


def decoded(data: bytes, name: str) -> str:
    """UTF-8, 16 or 32, or failing those, Windows-1252."""
    encoding = encoding_of(data)
    try:
        return data.decode(encoding)
    except UnicodeDecodeError as error:
        line = error.object[: error.start].decode(error.encoding, "replace").count("\n") + 1
        if encoding == "utf-8" and b"\0" not in data:
            return data.decode("cp1252", "replace")
        raise FormatError(
            f"{name}, line {line}: this is not text, or it is damaged. Save it as plain UTF-8 text."
        ) from None


def write_file(path: AnyPath, data: bytes) -> None:
    try:
        as_path(path).write_bytes(data)
    except OSError as error:
        raise UsageError(f"Cannot write {path}: {error.strerror}.") from None


def encoding_of(data: bytes) -> str:
    for mark, encoding in _MARKS:
        if data.startswith(mark):
            return encoding
    # UTF-16 with no mark shows by the zero half of each ASCII character.
    even, odd = data[0:4096:2], data[1:4096:2]
    if 2 * odd.count(0) > len(odd):
        return "utf-16-le"
    return "utf-16-be" if 2 * even.count(0) > len(even) else "utf-8"


def _too_large(name: str, most_bytes: int) -> FormatError:
    return FormatError(f"{name} is larger than the limit of {most_bytes // 10**6:,} MB.")
