"""Talking with a person, at a terminal or through a pipe."""

import io
import sys
from collections.abc import Mapping

from gamesearch.text import INVISIBLE, printable_lines

_QUIT = ("q", "quit", "exit")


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
        """Print `text`. On a terminal, `colours` gives what each regex matches a Rich style."""
        styled = self._console.render_str(printable_lines(text))
        for pattern, style in (colours or {}).items():
            styled.highlight_regex(pattern, style)
        self._console.print(styled)

    def ask(self, prompt: str) -> str:
        """The next line, trimmed.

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
        if answer.lower() in _QUIT:
            raise Quit
        return answer
