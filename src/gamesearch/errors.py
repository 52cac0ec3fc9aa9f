"""Everything that gamesearch raises. Exceptions from the user's own code pass through."""

from typing import Any


class GameSearchError(Exception):
    """The base of every error that gamesearch raises."""


class UsageError(GameSearchError, ValueError):
    """An argument cannot be used: a budget of zero, say, or a finished game to search."""


class RulesError(GameSearchError):
    """A game, evaluator, shortlist or chance model broke its protocol."""


class IllegalActionError(GameSearchError, ValueError):
    """An action is not legal in the state where it was played."""


class LimitError(GameSearchError):
    """Play went on past a stated limit, and may be endless."""


class FormatError(GameSearchError, ValueError):
    """A file or a text cannot be read. The message gives the place, the cause and the mend."""


class MatchError(GameSearchError):
    """A game of a match failed, or its worker did. The games that had finished are not lost.

    Attributes:
        seed: The failed game's seed, or None if no game is to blame.
        start: Its first state.
        seats: The names of its agents, in seat order. Given fresh copies of them,
            `play(game, agents, seed=seed, start=start)` fails in the same way.
    """

    seed: int | None = None
    start: Any = None
    seats: tuple[str, ...] = ()


class NativeError(GameSearchError):
    """Native mode cannot run at all: its extra is not installed, or there is no memory for it."""


class NativeWarning(UserWarning):
    """Part of a game does not compile, and so runs at the interpreter's speed."""


def shown(value: object, width: int = 300) -> str:
    """A value for a message, cut short if it is long."""
    try:
        text = repr(value)
    except Exception:  # a broken or bottomless repr must not hide the error being reported
        return f"<{type(value).__name__}>"
    return text if len(text) <= width else text[: width - 3] + "..."


def missing_extra(feature: str, extra: str, error: ImportError) -> str:
    return (
        f"{feature} needs a package that did not load ({error}). Install the extra "
        f'gamesearch[{extra}]: in a clone of gamesearch, run pip install ".[{extra}]"'
    )
