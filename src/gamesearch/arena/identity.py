"""What a game or an agent is: its name, its declared settings, and the files of its code."""

import ast
import inspect
import re
import sys
from contextlib import suppress
from enum import Enum
from functools import cache, partial
from hashlib import blake2b
from importlib import metadata, util
from numbers import Number
from pathlib import Path
from types import FunctionType, MethodType, ModuleType

import attrs

from gamesearch.arena.agents import Searcher
from gamesearch.arena.encoding import digest, state_mark
from gamesearch.engines.base import BaseEngine
from gamesearch.errors import shown

_DEEPEST = 8  # settings within settings
_NOT_USERS = sys.stdlib_module_names | {"gamesearch"}
_DRIVING = re.compile(r"\b(print\(|(match|tournament)\(.*\brecord=).*")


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


@cache
def library_version() -> str:
    """The version, and a digest of the code, as installs from a clone all share one number."""
    code = blake2b(digest_size=4)
    for package in filter(None, map(util.find_spec, ("gamesearch", "gamesearch.examples"))):
        for folder in map(Path, package.submodule_search_locations or ()):
            for path in sorted(folder.rglob("*"), key=Path.as_posix):
                elsewhere = path.relative_to(folder).parts[0] == "examples"
                if path.suffix in (".py", ".map") and not elsewhere:
                    code.update(path.read_bytes().replace(b"\r\n", b"\n"))
    with suppress(metadata.PackageNotFoundError):
        return f"{metadata.version('gamesearch')}+{code.hexdigest()}"
    return code.hexdigest()


def settings_and_code(subject: object, game: object = None) -> tuple[str, str]:
    """Digests of what it was built with, but for `game`, and of the user's files behind that."""
    homes: list[ModuleType | None] = []

    def settings(value: object, room: int) -> object:
        if isinstance(value, MethodType):
            homes.append(inspect.getmodule(value))
            return value.__name__, settings(value.__self__, room)
        homes.append(inspect.getmodule(value if _is_code(value) else type(value)))
        if value is None or value is game or room == 0 or _is_code(value):
            return None
        if isinstance(value, Number | str | bytes | Enum | frozenset):
            return state_mark(value) or shown(value)
        if isinstance(value, tuple):
            return state_mark(value) or [settings(item, room - 1) for item in value]
        return {name: settings(part, room - 1) for name, part in _declared(value).items()}

    return digest(settings(subject, _DEEPEST)), digest(list(map(_code_of, users_modules(homes))))


def _declared(value: object) -> dict[str, object]:
    """The arguments of its class that it keeps. Whatever else it holds may be a cache."""
    if isinstance(value, BaseEngine):
        return {"class": type(value).__name__, **value._options}
    if isinstance(value, partial):
        return {"function": value.func, "arguments": value.args, **value.keywords}
    with suppress(Exception):  # a class that is written in C, or a property that fails
        names = inspect.signature(type(value)).parameters
        return {name: getattr(value, name, getattr(value, f"_{name}", None)) for name in names}
    return {}


def users_modules(homes: list[ModuleType | None]) -> list[ModuleType]:
    """Those of `homes` that are not installed packages, and all such that they import."""
    found = [home for home in dict.fromkeys(homes) if home and is_users(home)]
    for module in found:
        imported = (v for v in vars(module).values() if isinstance(v, ModuleType) or _is_code(v))
        for home in map(inspect.getmodule, imported):
            if home and home not in found and is_users(home):
                found.append(home)
    return found


def _is_code(value: object) -> bool:
    return isinstance(value, type | FunctionType) or hasattr(type(value), "cache_info")


def is_users(module: ModuleType) -> bool:
    package, file = module.__name__.partition(".")[0], vars(module).get("__file__")
    installed = "-packages" in (file or "") or package in _NOT_USERS
    return file is not None and not installed


def _code_of(module: ModuleType) -> str:
    """Without its comments and layout, or the calls that only run the match and report it."""
    try:
        return _DRIVING.sub("", ast.unparse(ast.parse(inspect.getsource(module))))
    except (OSError, TypeError, SyntaxError):
        return ""
