"""Reading and writing lines, at a terminal or through a pipe."""

import io
import sys

from rich.console import Console
from rich.text import Text

_QUIT = ("q", "quit", "exit")


class Quit(Exception):  # noqa: N818 (a request, not an error)
    """The person asked to leave, or their input ended."""


class Terminal:
    def __init__(self) -> None:
        for stream in sys.stdin, sys.stdout:
            if isinstance(stream, io.TextIOWrapper):
                stream.reconfigure(errors="replace")
        self._console = Console(markup=False, highlight=False, emoji=False, soft_wrap=True)

    def say(self, text: str) -> None:
        self._console.print(text)

    def show_board(self, board: str) -> None:
        text = Text(f"\n{board}\n")
        text.highlight_words(["W"], "bold yellow")
        text.highlight_words(["B"], "bold blue")
        self._console.print(text)

    def ask(self, prompt: str) -> str:
        """The next line, trimmed and in lower case."""
        if sys.stdin is None:
            raise Quit
        try:
            line = input(prompt)
        except EOFError:
            self.say("")
            raise Quit from None
        if not sys.stdin.isatty():
            self.say("")  # no Enter key ended the prompt's line
        answer = line.replace("\N{BYTE ORDER MARK}", "").strip().lower()
        if answer in _QUIT:
            raise Quit
        return answer
