"""Talking with a person, and printing results, at a terminal or through a pipe."""

import io
import json
import math
import sys
from collections.abc import Callable, Container, Iterable, Iterator, Mapping
from contextlib import contextmanager
from itertools import islice
from typing import Any

import attrs

from gamesearch.text import INVISIBLE, printable_lines

_QUIT = ("q", "quit", "exit")
_CLEAR_SCROLLBACK = "\x1b[3J"


class Quit(Exception):  # noqa: N818 (a request, not an error)
    """The person asked to leave, or their input ended."""


class Terminal:
    """Writes text as text, never as markup or control codes, and reads lines."""

    def __init__(self) -> None:
        from rich.console import Console  # a game that is only searched need not wait for Rich

        if isinstance(sys.stdin, io.TextIOWrapper) and sys.stdin.errors != "replace":
            sys.stdin.reconfigure(errors="replace")
        self._console = Console(markup=False, highlight=False, emoji=False, soft_wrap=True)

    def say(self, text: str, colours: Mapping[str, str] | None = None) -> None:
        """Print `text`. `colours` maps regexes to Rich styles, which show on a terminal."""
        styled = self._console.render_str(printable_lines(text))
        for pattern, style in (colours or {}).items():
            styled.highlight_regex(pattern, style)
        self._console.print(styled)

    def ask(self, prompt: str, moves: Container[str] = ()) -> str:
        """The next line, trimmed. An answer that is in `moves` is never taken as a wish to quit.

        Raises:
            Quit: The person typed q, quit or exit, or their input ended.
        """
        if sys.stdin is None:
            raise Quit
        try:
            line = input(printable_lines(prompt))
        except EOFError:
            self.say("")
            raise Quit from None
        if not sys.stdin.isatty():
            self.say("")  # no Enter key ended the prompt's line
        answer = line.strip().strip(INVISIBLE).strip()
        if answer.lower() in _QUIT and answer not in moves:
            raise Quit
        return answer

    def _pause(self, prompt: str, *, clear: bool = False) -> None:
        """For people who share a screen. There is nobody to wait for at the end of a pipe."""
        console = self._console
        if not (console.is_terminal and sys.stdin is not None and sys.stdin.isatty()):
            return
        if clear and console.is_dumb_terminal:
            console.line(console.height)
        elif clear:
            console.clear()
            console.file.write(_CLEAR_SCROLLBACK * (not console.legacy_windows))
        self.ask(prompt)


@contextmanager
def progress_bar(title: str) -> Iterator[Callable[..., None] | None]:
    """Show a bar while the work lasts, but only on a terminal. A total of None is not yet known."""
    if not sys.stderr.isatty():
        yield None
        return
    from rich.console import Console
    from rich.progress import MofNCompleteColumn, Progress

    columns = *Progress.get_default_columns(), MofNCompleteColumn()
    with Progress(*columns, console=Console(stderr=True), transient=True) as bar:
        task = bar.add_task(title, total=None)

        def show(done: int, total: int | None, stage: str = title) -> None:
            bar.update(task, completed=done, total=total, description=stage)

        yield show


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
    """Turn a value into JSON data. JSON has no infinity, so that becomes null."""
    if attrs.has(type(value)):
        value = attrs.asdict(value, recurse=False)
    if isinstance(value, dict):
        return {name: _data(item) for name, item in value.items()}
    if isinstance(value, list | tuple):
        return list(map(_data, value))
    return None if isinstance(value, float) and not math.isfinite(value) else value
