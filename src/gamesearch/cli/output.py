"""Writing to the terminal, or to a pipe."""

import io
import json
import math
import os
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from itertools import islice
from typing import Any

import attrs

from gamesearch.errors import UsageError
from gamesearch.text import printable_lines


class _Stdout(io.TextIOWrapper):
    """Makes a full disk an error like any other, whichever library is writing."""

    def write(self, text: str, /) -> int:
        with _checked():
            return super().write(text)

    def flush(self) -> None:
        with _checked():
            super().flush()


@contextmanager
def _checked() -> Iterator[None]:
    try:
        yield
    except BrokenPipeError:
        sys.exit(1)  # the reader has had enough, as `head` soon does
    except OSError as error:
        raise UsageError(f"Cannot write the output: {error.strerror}.") from None


def finish_output() -> None:
    try:
        sys.stdout.flush()
    except (UsageError, SystemExit):
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # Python tries again at exit
        raise


def prepare_streams() -> None:
    """A name that the terminal's encoding lacks is escaped, rather than ending the command."""
    if sys.stderr is None:
        sys.stderr = open(os.devnull, "w")  # noqa: SIM115 (for good)
    if sys.stdout is None:
        raise UsageError("Cannot write the output: it is closed.")
    if isinstance(old := sys.stdout, io.TextIOWrapper) and old is sys.__stdout__:
        sys.stdout = _Stdout(
            old.buffer,
            old.encoding,
            line_buffering=old.line_buffering,
            write_through=old.write_through,
        )
    for stream in sys.stdout, sys.stderr:
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")


def print_lines(lines: Iterable[str]) -> None:
    waiting = iter(lines)
    while batch := list(islice(waiting, 1000)):
        print("\n".join(batch))
    sys.stdout.flush()


def print_text(text: object) -> None:
    print_lines([printable_lines(str(text))])


def print_json(value: object) -> None:
    print_lines([json.dumps(_data(value), allow_nan=False)])


def _data(value: Any) -> object:
    """JSON has no infinity, so an open end is null."""
    if attrs.has(type(value)):
        value = attrs.asdict(value, recurse=False)
    if isinstance(value, dict):
        return {name: _data(item) for name, item in value.items()}
    if isinstance(value, list | tuple):
        return list(map(_data, value))
    return None if isinstance(value, float) and not math.isfinite(value) else value


@contextmanager
def progress_bar(title: str) -> Iterator[Callable[[int, int], None] | None]:
    """Only on a terminal. It goes when the work is done."""
    if not sys.stderr.isatty():
        yield None
        return
    from rich.console import Console
    from rich.progress import MofNCompleteColumn, Progress

    columns = *Progress.get_default_columns(), MofNCompleteColumn()
    with Progress(*columns, console=Console(stderr=True), transient=True) as bar:
        task = bar.add_task(title, total=None)
        yield lambda done, total: bar.update(task, completed=done, total=total)
