"""Writing to the terminal, or to a pipe."""

import io
import sys
from collections.abc import Iterable
from itertools import islice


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
