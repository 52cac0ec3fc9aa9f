"""Reading text files as people save them, writing files safely, and drawing with Graphviz."""

import os
import shutil
import subprocess
from contextlib import suppress
from os import PathLike
from pathlib import Path
from secrets import token_hex
from typing import BinaryIO

from gamesearch.errors import FormatError, UsageError, shown
from gamesearch.text import printable

__all__ = ["dot_label", "read_text", "save_dot"]

_SOURCE_ENDINGS = (".dot", ".gv")
ENDINGS = (*_SOURCE_ENDINGS, ".svg", ".png", ".pdf")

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
    """Write a file. If that fails, as on a full disk, an older file is left as it was."""
    target = as_path(path)
    try:
        has_one_name = target.is_file() and target.stat().st_nlink == 1
        if has_one_name and os.access(target, os.W_OK) and os.access(target.parent, os.W_OK):
            _replace(target.resolve(), data)
        else:
            target.write_bytes(data)
    except OSError as error:
        raise UsageError(f"Cannot write {path}: {error.strerror}.") from None


def replace_file(path: AnyPath, *parts: bytes | memoryview) -> None:
    """Write a file all at once or not at all. A program that has the old one open still sees it."""
    check_replaceable(path)
    try:
        _replace(as_path(path).resolve(), *parts)
    except OSError as error:
        raise UsageError(f"Cannot write {path}: {error.strerror}.") from None


def check_replaceable(path: AnyPath) -> None:
    """Refuse what `replace_file` would, so that a command can do so before its long work."""
    target = os.path.realpath(as_path(path))
    folder = os.path.dirname(target)
    if not (os.path.isdir(folder) and os.access(folder, os.W_OK)):
        raise UsageError(f"Cannot write {path}: its folder is missing, or is read-only.")
    if os.path.lexists(target) and not (os.path.isfile(target) and os.access(target, os.W_OK)):
        raise UsageError(f"Cannot write {path}: it is read-only, or is not a plain file.")


def check_replaceable_kind(path: Path, magic: bytes, kind: str) -> None:
    """Also refuse to save over a file of another kind. Ours all begin with `magic`."""
    check_replaceable(path)
    if not (path.exists() and path.stat().st_size):
        return
    with suppress(OSError), path.open("rb") as file:
        if file.read(len(magic)) == magic:
            return
    raise UsageError(f"{path} exists, and is not {kind}. Delete it, or save elsewhere.")


def check_version(name: str, kind: str, found: int, known: int) -> None:
    if found != known:
        raise FormatError(
            f"{name} is {kind} in format {found}, and this gamesearch reads only format "
            f"{known}. Upgrade gamesearch, unless the file is damaged."
        )


def _replace(target: Path, *parts: bytes | memoryview) -> None:
    draft = target.with_name(f".{token_hex(8)}.part")
    try:
        with draft.open("wb") as file:
            for part in parts:
                file.write(part)
            file.flush()
            os.fsync(file.fileno())
        if target.exists():
            shutil.copymode(target, draft)
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)


def _too_large(name: str, most_bytes: int) -> FormatError:
    return FormatError(f"{name} is larger than the limit of {most_bytes // 10**6:,} MB.")


def dot_label(lines: list[str]) -> str:
    """A quoted DOT string that shows `lines` as they are, whatever characters they hold."""
    # Graphviz reads entities even in plain strings.
    escapes = str.maketrans({"\\": "\\\\", '"': '\\"', "&": "&amp;"})
    return '"' + "\\n".join(printable(line).translate(escapes) for line in lines) + '"'


def save_dot(source: str, path: AnyPath) -> None:
    """Write DOT `source`, or the picture that it describes, as the ending of `path` says.

    Raises:
        UsageError: The ending is not .svg, .png, .pdf, .dot or .gv, the file cannot be written,
            or a picture is wanted and Graphviz is not installed.
    """
    data, ending = f"{source}\n".encode(), as_path(path).suffix.lower()
    if ending not in ENDINGS:
        raise UsageError(
            f"Cannot tell what to draw from the name {path}. End it in .svg, .png, .pdf or .dot."
        )
    write_file(path, data if ending in _SOURCE_ENDINGS else _rendered(data, ending[1:]))


def _rendered(source: bytes, kind: str) -> bytes:
    program = shutil.which("dot")
    if program is None:
        raise UsageError(
            f"Drawing {kind.upper()} needs Graphviz, and its program dot was not found. Install it "
            "(apt install graphviz, brew install graphviz or winget install graphviz), or draw "
            "to a .dot file, which needs nothing."
        )
    done = subprocess.run([program, f"-T{kind}"], input=source, capture_output=True, check=False)
    if done.returncode:
        raise UsageError(f"Graphviz failed: {done.stderr.decode(errors='replace').strip()}")
    return done.stdout
