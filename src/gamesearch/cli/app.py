"""The `gamesearch` command. Any package can add a subcommand through an entry point."""

import signal
import sys
import traceback
import warnings
from importlib import metadata
from typing import Annotated

import typer

from gamesearch.cli.output import finish_output, prepare_streams
from gamesearch.errors import GameSearchError, MatchError
from gamesearch.text import printable_lines

COMMANDS = "gamesearch.commands"


def main() -> None:
    for name in "SIGHUP", "SIGTERM":  # so that closing the terminal still saves a game
        if hasattr(signal, name) and signal.getsignal(getattr(signal, name)) == signal.SIG_DFL:
            signal.signal(getattr(signal, name), signal.default_int_handler)
    warnings.showwarning = _show_warning
    try:
        prepare_streams()
        try:
            _app()(prog_name="gamesearch")
        finally:
            finish_output()
    except GameSearchError as error:
        if isinstance(error, MatchError):
            typer.echo(printable_lines(_users_traceback(error)), err=True, nl=False)
        typer.echo(printable_lines(f"Error: {error}"), err=True)
        sys.exit(2)
    except KeyboardInterrupt:
        sys.exit(130)


def _users_traceback(error: MatchError) -> str:
    """Where the user's code failed, which they need in order to mend it."""
    cause = error.__cause__
    if cause is None or error.seed is None or isinstance(cause, GameSearchError):
        return "".join(getattr(error, "__notes__", ()))
    return "".join(traceback.format_exception(cause))


def _show_warning(message: object, *_: object, **__: object) -> None:
    typer.echo(printable_lines(f"Warning: {message}"), err=True)


def _app() -> typer.Typer:
    app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False)
    app.callback()(_gamesearch)
    for entry in sorted(metadata.entry_points(group=COMMANDS), key=lambda entry: entry.name):
        try:
            command = entry.load()
        except Exception as error:  # another package's fault must not take the rest down
            typer.echo(f"Warning: the command {entry.name} did not load: {error!r}", err=True)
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
