"""Text files as people save them."""

import os
import shutil
from os import PathLike
from pathlib import Path
from secrets import token_hex
from typing import BinaryIO

from gamesearch.errors import FormatError, UsageError, shown

AnyPath = str | PathLike[str]

# With every encoding to choose from, a short accented name passes for Cyrillic or Thai.
_ENCODINGS = "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252", "latin-1"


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
    import chardet  # a program that reads no file need not wait for it

    data = file.read(most_bytes + 1)
    if len(data) > most_bytes:
        raise _too_large(name, most_bytes)
    found = chardet.detect(
        data, include_encodings=_ENCODINGS, prefer_superset=True, max_bytes=len(data) + 1
    )
    try:
        return data.decode(found["encoding"] or "utf-8")  # it names none for control characters
    except UnicodeDecodeError as error:
        line = error.object[: error.start].decode(error.encoding, "replace").count("\n") + 1
        raise FormatError(
            f"{name}, line {line}: this is not text, or it is damaged. Save it as plain UTF-8 text."
        ) from None


def write_file(path: AnyPath, data: bytes) -> None:
    """If it fails, as on a full disk, a file that was there is left as it was."""
    target = as_path(path)
    try:
        has_one_name = target.is_file() and target.stat().st_nlink == 1
        if has_one_name and os.access(target, os.W_OK) and os.access(target.parent, os.W_OK):
            _replace(target.resolve(), data)
        else:
            target.write_bytes(data)
    except OSError as error:
        raise UsageError(f"Cannot write {path}: {error.strerror}.") from None


def _replace(target: Path, data: bytes) -> None:
    draft = target.with_name(f".{token_hex(8)}.part")
    try:
        draft.write_bytes(data)
        shutil.copymode(target, draft)
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)


def _too_large(name: str, most_bytes: int) -> FormatError:
    return FormatError(f"{name} is larger than the limit of {most_bytes // 10**6:,} MB.")
