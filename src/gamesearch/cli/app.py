"""The `gamesearch` program: it finds the commands, runs one, and reports any error.

Commands are found through the entry points in the group `gamesearch.commands`, so any package can
add one. Ours are listed in pyproject.toml. The end of the file guards the output streams.
"""

import atexit
import io
import math
import os
import signal
import sys
import time
import traceback
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import metadata
from typing import Annotated

import typer

from gamesearch.errors import GameSearchError, MatchError, UsageError
from gamesearch.text import printable_lines

_SAVING_SECONDS = 1.0


def main() -> None:
    _catch_signals()
    warnings.showwarning = _show_warning
    try:
        _prepare_streams()
        try:
            _app()(prog_name="gamesearch")
        finally:
            _finish_output()
    except GameSearchError as error:
        if isinstance(error, MatchError):
            typer.echo(printable_lines(_users_traceback(error)), err=True, nl=False)
        typer.echo(printable_lines(f"Error: {error}"), err=True)
        sys.exit(2)
    except KeyboardInterrupt:
        sys.exit(130)


def _catch_signals() -> None:
    """Take a closed terminal as Ctrl-C, and let a game be saved before another signal counts."""
    latest = -math.inf

    def interrupt(*_: object) -> None:
        nonlocal latest
        if time.monotonic() - latest > _SAVING_SECONDS:  # `timeout` and others send theirs twice
            latest = time.monotonic()
            raise KeyboardInterrupt

    for name in "SIGINT", "SIGHUP", "SIGTERM":
        number = getattr(signal, name, None)
        if number and signal.getsignal(number) in (signal.SIG_DFL, signal.default_int_handler):
            signal.signal(number, interrupt)
            # As Python shuts down, it would put back the default, which kills the process.
            atexit.register(signal.signal, number, signal.SIG_IGN)


def _app() -> typer.Typer:
    app = typer.Typer(
        no_args_is_help=True,
        add_completion=False,
        pretty_exceptions_enable=False,
        context_settings={"help_option_names": ["-h", "--help"]},
    )
    app.callback()(_gamesearch)
    for entry in sorted(metadata.entry_points(group="gamesearch.commands"), key=lambda e: e.name):
        try:
            command = entry.load()
        except Exception as error:  # another package's fault must not take the rest down
            mend = "If you have updated its package's source, install the package again."
            typer.echo(
                f"Warning: the command {entry.name} did not load: {error!r}. {mend}", err=True
            )
        else:
            app.command(entry.name)(command)
    return app


def _show_version(wanted: bool) -> None:
    if wanted:
        typer.echo(f"gamesearch {metadata.version('gamesearch')}")
        raise typer.Exit


def _gamesearch(
    version: Annotated[
        bool,
        typer.Option("--version", callback=_show_version, is_eager=True, help="Show the version."),
    ] = False,
) -> None:
    """Play and search games."""


def _users_traceback(error: MatchError) -> str:
    """Where the user's code failed, which they need in order to mend it."""
    cause = error.__cause__
    if cause is None or error.seed is None or isinstance(cause, GameSearchError):
        return "".join(getattr(error, "__notes__", ()))
    return "".join(traceback.format_exception(cause))


def _show_warning(message: object, *_: object, **__: object) -> None:
    typer.echo(printable_lines(f"Warning: {message}"), err=True)


def _prepare_streams() -> None:
    """Cope with closed streams, and escape the characters that the terminal's encoding lacks."""
    if sys.stderr is None:
        sys.stderr = open(os.devnull, "w")  # noqa: SIM115 (it stays open)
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


def _finish_output() -> None:
    try:
        sys.stdout.flush()
    except (UsageError, SystemExit):
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # Python tries again at exit
        raise


class _Stdout(io.TextIOWrapper):
    """Makes a full disk an error like any other, whichever library is writing."""

    def write(self, text: str, /) -> int:
        with _write_errors_explained():
            return super().write(text)

    def flush(self) -> None:
        with _write_errors_explained():
            super().flush()


@contextmanager
def _write_errors_explained() -> Iterator[None]:
    try:
        yield
    except BrokenPipeError:
        sys.exit(1)  # the reader has had enough, as `head` soon does
    except OSError as error:
        raise UsageError(f"Cannot write the output: {error.strerror}.") from None
