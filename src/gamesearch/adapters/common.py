"""What the adapters share: importing an optional package, and naming actions."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager

from gamesearch.errors import IllegalActionError, UsageError, missing_extra, shown
from gamesearch.protocols import A


class MissingPackageError(UsageError, ImportError):
    """Also an `ImportError`, so that the usual guard around an optional import catches it."""


@contextmanager
def needing(feature: str, extra: str) -> Iterator[None]:
    """Wrap an import, so that if it fails the user is told which extra to install."""
    try:
        yield
    except ImportError as error:
        raise MissingPackageError(missing_extra(feature, extra, error)) from None


def distinct_names(labels: Mapping[A, str]) -> dict[A, str]:
    """Names that can be typed back. If any label is blank or shared, all get their action added."""
    names = {action: _one_line(label) for action, label in labels.items()}
    if all(names.values()) and len(set(names.values())) == len(names):
        return names
    return {action: _one_line(f"{name} #{action!r}") for action, name in names.items()}


def named_action(names: Mapping[A, str], text: str) -> A:
    """Find the action of that name. Case matters only where it tells two names apart."""
    typed = _one_line(text)
    for found in (
        [action for action, name in names.items() if name == typed],
        [action for action, name in names.items() if name.casefold() == typed.casefold()],
    ):
        if len(found) == 1:
            return found[0]
    raise IllegalActionError(
        f"{shown(text, 40)} names no legal action. Choose one of {shown(list(names.values()))}."
    )


def illegal(action: object, state: object, legal: Iterable[object]) -> IllegalActionError:
    return IllegalActionError(
        f"{shown(action)} is not legal in {shown(state)}. Choose one of {shown(list(legal))}."
    )


def _one_line(text: str) -> str:
    return " ".join(text.split())
