"""A JSON Lines file of games: read a line at a time, and only ever added to."""

import io
import json
import os
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from typing import BinaryIO, Literal

from gamesearch.arena.lines import FORMAT, Header, Played, line_from
from gamesearch.errors import FormatError, UsageError, shown
from gamesearch.files import AnyPath, as_path
from gamesearch.text import INVISIBLE

LONGEST_LINE = 50_000_000  # characters
_HEADER_START = json.dumps({"format": FORMAT})[:-1]


class GameFile:
    def __init__(self, file: BinaryIO, name: str) -> None:
        self._file, self.name = file, name
        self._encoding = json.detect_encoding(file.read(4))
        self.header: Header | None = None  # the latest one read
        self.torn: str | None = None  # a last line that was cut off as it was written
        self.line = 0
        self._ends_line = True

    def __iter__(self) -> Iterator[tuple[Header, Played | None]]:
        """Each header with no game, and then with each of its games."""
        self._file.seek(0)
        self.header, self.line = None, 0
        text = io.TextIOWrapper(self._file, self._encoding, errors="surrogateescape", newline="")
        try:
            while line := text.readline(LONGEST_LINE + 1):
                self.line += 1
                found = self._parsed(line)
                if isinstance(found, Header):
                    self.header = found
                    yield found, None
                elif found is not None and self.header is not None:
                    yield self.header, found
        except UnicodeError:
            raise self.error("This is not text, or it is damaged.") from None
        except UsageError as flaw:
            raise self.error(flaw) from None
        finally:
            with suppress(ValueError):  # closed already, if the reader gave up halfway
                text.detach()

    def error(self, message: object) -> FormatError:
        return FormatError(f"{self.name}, line {self.line}: {message}")

    def check_appendable(self) -> None:
        if not self._encoding.startswith("utf-8"):
            raise UsageError(f"{self.name} is in {self._encoding}. To add to it, save it as UTF-8.")

    def append(self, lines: list[str]) -> None:
        """Call it only once the file has been read to its end."""
        text = "".join(f"{line}\n" for line in lines)
        try:
            end = self._file.seek(0, os.SEEK_END)
            if self.torn is not None:
                self._file.truncate(end - len(self.torn.encode(errors="surrogateescape")))
            elif not self._ends_line:
                text = f"\n{text}"
            self.torn, self._ends_line = None, True
            self._file.write(text.encode())
            self._file.flush()
        except OSError as error:
            raise UsageError(
                f"Cannot write {self.name}: {error.strerror}. Its earlier games are kept."
            ) from None

    def _parsed(self, line: str) -> Header | Played | None:
        if len(line) > LONGEST_LINE:
            raise UsageError(f"The line is past the limit of {LONGEST_LINE:,} characters.")
        self._ends_line = line.endswith(("\n", "\r"))
        bare = line.strip(f"\0{INVISIBLE}").strip()  # a crash can leave zeros
        if not bare:
            return None
        try:
            data = json.loads(bare)
        except (ValueError, RecursionError) as error:
            if not self._ends_line and self._could_begin(bare):
                self.torn = line
                return None
            cause = "it nests too deep, or has too long a number"
            if isinstance(error, json.JSONDecodeError):
                cause = f"column {error.colno}: {error.msg.removesuffix(' at')}"
            raise self._foreign(f"This is not JSON ({cause}). Mend or delete the line.") from None
        if self.header is None and not (isinstance(data, dict) and "format" in data):
            raise self._foreign("")
        found = line_from(data)
        if isinstance(found, Played) and self.header is not None:
            found.check_against(self.header)
        return found

    def _could_begin(self, text: str) -> bool:
        start = _HEADER_START if self.header is None else "{"
        return text[: len(start)] == start[: len(text)]

    def _foreign(self, otherwise: str) -> UsageError:
        if self.header is not None:
            return UsageError(otherwise)
        return UsageError(f"This is not a file of games, which begins {_HEADER_START}.")


@contextmanager
def opened(path: AnyPath) -> Iterator[GameFile]:
    """To read. It takes no lock, so a match can be watched as it runs."""
    with _open(path, "rb") as file:
        yield GameFile(file, str(path))


@contextmanager
def appending(path: AnyPath, patience: float = 0) -> Iterator[GameFile]:
    """To read and add to, once no other writer has it, if that is within `patience` seconds."""
    from filelock import FileLock, Timeout  # a match that is not recorded need not wait for it

    with _open(path, "a+b") as file, ExitStack() as stack:
        real = as_path(path).resolve()
        try:
            if real.is_file():  # and not a device, such as the one that discards its input
                stack.enter_context(FileLock(real.with_name(f".{real.name}.lock"), patience))
        except Timeout:
            raise UsageError(
                f"Another match or game is writing {path}. Let it end first."
            ) from None
        except OSError as error:
            raise UsageError(f"Cannot lock {path}: {error.filename}: {error.strerror}.") from None
        file.seek(0)
        yield GameFile(file, str(path))


@contextmanager
def _open(path: AnyPath, mode: Literal["rb", "a+b"]) -> Iterator[BinaryIO]:
    try:
        file: BinaryIO = as_path(path).open(mode)
    except OSError as error:
        kind, verb = (FormatError, "read") if mode == "rb" else (UsageError, "write")
        raise kind(f"Cannot {verb} {shown(str(path), 120)}: {error.strerror or error}.") from None
    try:
        if not file.seekable():
            raise UsageError(f"{path} is a pipe or a device. Give an ordinary file.")
        yield file
    finally:
        with suppress(OSError):  # on a full disk, it tries again what `append` has reported
            file.close()
