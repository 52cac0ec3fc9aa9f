"""Naming games and agents, and telling whether they are the same as in an earlier run."""

import re
import sys
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from enum import Enum
from functools import partial
from hashlib import blake2b
from numbers import Number
from os import PathLike
from types import CodeType, FunctionType, MethodType, ModuleType
from typing import Any

import attrs

from gamesearch.arena.agents import RandomAgent, Searcher
from gamesearch.engines.base import BaseEngine
from gamesearch.errors import shown

_CONSTANTS = (int, Number, str, bytes, Enum, range, PathLike, type(None))
_DEEPEST = 40
_SCRATCH = re.compile(r"cache|memo|count|calls|seen", re.IGNORECASE)


def game_name(game: object) -> str:
    text = shown(game, 200)
    return type(game).__name__ if re.search(r" at 0x[0-9a-fA-F]+", text) else text


def agent_name(agent: object) -> str:
    if not isinstance(agent, Searcher):
        return type(agent).__name__
    limits = attrs.asdict(agent.budget, filter=lambda _, limit: limit is not None)
    options = ", ".join(f"{name}={limit}" for name, limit in limits.items())
    return f"{type(agent.engine).__name__}({options})"


def numbered(names: list[str]) -> list[str]:
    """The names, with repeats told apart."""
    unique: list[str] = []
    for name in names:
        options = (name if count == 1 else f"{name} #{count}" for count in range(1, len(names) + 2))
        unique.append(next(option for option in options if option not in unique))
    return unique


def fingerprint(subject: object, game: object = None) -> str:
    """A digest of an object's settings, and of the user's code behind it, leaving out `game`."""
    digest = blake2b(digest_size=8)
    for part in _parts(subject, {id(game): game}, _DEEPEST):
        digest.update(part.encode(errors="backslashreplace") + b"\0")
    return digest.hexdigest()


def _parts(value: Any, path: dict[int, object], room: int) -> Iterator[str]:
    if isinstance(value, _CONSTANTS):
        yield hex(value) if isinstance(value, int) else repr(value)
    elif isinstance(value, set | frozenset):
        yield from sorted("".join(_parts(item, dict(path), room - 1)) for item in value)
    elif room > 0 and id(value) not in path:
        # Equal tuples may or may not be one object, which must make no difference.
        if not isinstance(value, tuple):
            path[id(value)] = value
        yield type(value).__name__
        for item in _contents(value):
            yield from _parts(item, path, room - 1)


def _contents(value: Any) -> Iterator[object]:
    if isinstance(value, tuple | list):
        yield len(value)
        yield from value
    elif isinstance(value, Mapping):
        yield from value.items()
    elif isinstance(value, MethodType):
        yield from (value.__func__, value.__self__)
    elif isinstance(value, partial):
        yield from (value.func, value.args, value.keywords)
    elif isinstance(value, FunctionType):
        yield from _function_contents(value)
    elif isinstance(value, CodeType):
        yield from (value.co_code, value.co_names, value.co_consts)
    elif isinstance(value, type):
        yield from _class_contents(value)
    elif isinstance(value, property | staticmethod | classmethod):
        yield value.fget if isinstance(value, property) else value.__func__
    elif isinstance(value, ModuleType):
        yield value.__name__
    elif isinstance(value, BaseEngine):
        yield value._options
    elif hasattr(value, "__wrapped__"):
        yield value.__wrapped__
    elif hasattr(value, "tobytes"):
        yield blake2b(value.tobytes()).hexdigest()
    elif type(value) is not RandomAgent and not _is_standard(type(value)):
        yield type(value)
        yield _fields(value)


def _fields(value: Any) -> object:
    if attrs.has(type(value)):
        fields = (field for field in attrs.fields(type(value)) if field.init)
        return [getattr(value, field.name) for field in fields]
    with suppress(Exception):  # an object that refuses to be pickled is known by its class alone
        return value.__getstate__()
    return None


def _function_contents(function: FunctionType) -> Iterator[object]:
    yield function.__name__
    for cell in function.__closure__ or ():
        with suppress(ValueError):  # not yet bound
            yield cell.cell_contents
    if _is_ours(function) or _is_standard(function):
        return
    yield from (function.__code__, function.__defaults__, function.__kwdefaults__)
    names = list(dict.fromkeys(_names_in(function.__code__)))
    for found in _settings(function.__globals__, names):
        if not isinstance(found, ModuleType):
            yield found
        elif not _is_installed(found):
            yield from _settings(vars(found), names)


def _class_contents(cls: type) -> Iterator[object]:
    yield cls.__name__
    for base in cls.__mro__:
        if not (_is_ours(base) or _is_standard(base)):
            own = (name for name in vars(base) if not name.startswith("__") or name == "__call__")
            yield from _settings(vars(base), own)


def _names_in(code: CodeType) -> Iterator[str]:
    yield from code.co_names
    for inner in code.co_consts:
        if isinstance(inner, CodeType):
            yield from _names_in(inner)


def _settings(scope: Mapping[str, object], names: Iterable[str]) -> Iterator[object]:
    """A shared value that is named as a cache or a counter changes from run to run."""
    for name in names:
        if name in scope and (callable(scope[name]) or not _SCRATCH.search(name)):
            yield scope[name]


def _is_installed(module: ModuleType) -> bool:
    package = module.__name__.partition(".")[0]
    in_packages = "-packages" in (getattr(module, "__file__", None) or "")
    return in_packages or package in (*sys.stdlib_module_names, "gamesearch")


def _is_ours(definition: type | FunctionType) -> bool:
    """The library's own code is left out, so that a match resumes after an upgrade."""
    return (definition.__module__ or "").partition(".")[0] == "gamesearch"


def _is_standard(definition: type | FunctionType) -> bool:
    return (definition.__module__ or "").partition(".")[0] in sys.stdlib_module_names
