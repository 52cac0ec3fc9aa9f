"""Writing to the terminal, or to a pipe."""

import io
import json
import math
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from itertools import islice
from typing import Any

import attrs

from gamesearch.plaintext import printable_lines


def tolerate_any_text() -> None:
    """A name that the terminal's encoding lacks is escaped, rather than ending the command."""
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
