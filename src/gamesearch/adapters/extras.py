"""Importing the package that an adapter stands on."""

from collections.abc import Iterator
from contextlib import contextmanager

from gamesearch.errors import UsageError, missing_extra

__all__: list[str] = []


class MissingPackageError(UsageError, ImportError):
    """Also an `ImportError`, so that the usual guard around an optional import catches it."""


@contextmanager
def needing(feature: str, extra: str) -> Iterator[None]:
    try:
        yield
    except ImportError as error:
        raise MissingPackageError(missing_extra(feature, extra, error)) from None
