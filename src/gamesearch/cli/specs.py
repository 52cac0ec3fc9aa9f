"""Specs, which are how the command line writes a game or an agent: `name:option=value,...`.

`parse_spec` splits one into its name and its options, and `build` calls a class with them. In
place of a name, a spec can have `file.py:Name` or `module:Name`, which `load` imports.
"""

import importlib.util
import inspect
import os
import re
import sys
import traceback
from collections.abc import Callable, Container, Iterable, Sequence
from contextlib import suppress
from hashlib import blake2b
from pathlib import Path
from types import ModuleType
from typing import Any, TypeVar, get_args

from attrs import frozen

from gamesearch.errors import UsageError, shown

T = TypeVar("T")

_CODE = re.compile(r"(.+?:[^\W\d][\w.]*)(?:[:,](.*))?", re.DOTALL)  # source:Name, then options
_NEXT_OPTION = re.compile(r",(?=\s*(?:[^\W\d][\w-]*\s*(?:=|,|$)|$))")  # a comma before a name
_WORDS = {"true": True, "yes": True, "false": False, "no": False, "none": None}

# The user's files that have been loaded. Workers need them too, to unpickle the user's objects.
loaded_files: dict[Path, ModuleType] = {}


@frozen
class Spec:
    text: str  # as the user wrote it
    target: str  # a name, or the user's code as `module:Name` or `file.py:Name`
    options: dict[str, Any]


def parse_spec(text: str, names: Container[str]) -> Spec:
    text = text.strip()
    head, _, rest = text.partition(":")
    if head.lower() in names:
        return Spec(text, head.lower(), _options(rest, text))
    if found := _CODE.fullmatch(text):
        return Spec(text, found[1], _options(found[2] or "", text))
    is_file = text.endswith(".py")  # on Windows, its colon may be a drive's
    return Spec(text, text if is_file else head, {})


def parse_file_spec(text: str, name: str) -> tuple[Path, Spec] | None:
    """Read `name:FILE,option=value`. None if it is not that, or if `name` is a user's module."""
    head, _, rest = text.strip().partition(":")
    if head.lower() != name:
        return None
    file, *options = _NEXT_OPTION.split(rest)
    _search_also(Path.cwd())
    is_code = _CODE.fullmatch(text.strip()) and importlib.util.find_spec(head) is not None
    if is_code and not os.path.isfile(file) and "." not in file:
        return None
    if not file.strip():
        raise UsageError(f"Name the file too, as {name}:FILE.")
    spec = Spec(text.strip(), name, _options(",".join(options), text))
    return Path(os.path.expanduser(file.strip())), spec


def _options(text: str, whole: str) -> dict[str, Any]:
    options: dict[str, Any] = {}
    for item in filter(str.strip, _NEXT_OPTION.split(text)):
        name, equals, value = (part.strip() for part in item.partition("="))
        name = name.replace("-", "_")
        if not name.isidentifier() or (equals and not value):
            raise UsageError(f"In {whole}: write {shown(item.strip())} as name=value.")
        if name in options:
            raise UsageError(f"In {whole}: {name} is given twice.")
        options[name] = _value(value) if equals else True
    return options


def _value(text: str) -> object:
    if text.lower() in _WORDS:
        return _WORDS[text.lower()]
    if any(map(str.isdigit, text)):  # or else "nan" and "infinity" would be numbers
        for number in int, float:
            with suppress(ValueError):
                return number(text)
    return text


def build(
    spec: Spec,
    builder: Callable[..., T],
    /,
    *arguments: object,
    _also: Sequence[str] = (),
    **options: object,
) -> T:
    """Call `builder`, or explain why the options do not fit. `_also` names more that are valid."""
    try:
        signature = inspect.signature(builder)
    except (TypeError, ValueError):
        return builder(*arguments, **options)
    parameters = list(signature.parameters.values())[len(arguments) :]
    try:
        signature.bind(*arguments, **options)
    except TypeError as error:
        names = [each.name for each in parameters if each.kind is not each.VAR_KEYWORD] + [*_also]
        takes = f"Its options are {', '.join(names)}." if names else "It takes no options."
        raise UsageError(f"In {spec.text}: {error}. {takes}") from None
    for parameter in parameters:
        # The text "off" would pass for true, and "ten" fail somewhere far away.
        default, value = parameter.default, options.get(parameter.name)
        if isinstance(value, str) and type(default) in (bool, int, float):
            words = _words_in(parameter.annotation)
            if value in words:
                continue
            kind = "true or false" if isinstance(default, bool) else "a number"
            wanted = ", or ".join([kind, *words])
            raise UsageError(f"In {spec.text}: {parameter.name} must be {wanted}, not {value!r}.")
    return builder(*arguments, **options)


def _words_in(annotation: object) -> list[str]:
    """The texts that a type allows, such as "choice" in `bool | Literal["choice"]`."""
    return [word for part in get_args(annotation) for word in get_args(part) if type(word) is str]


def load_unlisted(kind: str, spec: Spec, names: Iterable[str]) -> Any:
    """Load a game or an agent that is none of `names`, and so must be the user's own code."""
    if ":" not in spec.target:
        raise UsageError(
            f"There is no {kind} {shown(spec.target)}. Choose from {', '.join(sorted(names))}, "
            "or write your own as file.py:Class or module:Class."
        )
    return load(spec.target)


def load(reference: str) -> Any:
    source, _, name = reference.rpartition(":")
    if not source or reference.endswith(".py"):
        raise UsageError(f"Write {reference!r} as file.py:Name or module:Name.")
    found: Any = load_source(source)
    for part in name.split("."):
        if not hasattr(found, part):
            raise UsageError(f"{source} has no {name}. Check the name, and its capitals.")
        found = getattr(found, part)
    return found


def load_source(source: str) -> ModuleType:
    try:
        return load_file(Path(source)) if source.endswith(".py") else _load_module(source)
    except UsageError:
        raise
    except Exception as error:
        raise UsageError(f"Cannot load {source}: {_described(error)}") from None


def load_file(path: Path) -> ModuleType:
    """Import a file, under its own name if that is free, so that other files can import it too."""
    if not path.is_file():
        raise UsageError(f"There is no file {path}.")
    path = path.resolve()
    if path in loaded_files:
        return loaded_files[path]
    _search_also(path.parent)
    name = path.stem
    if not _is_importable_as(name, path):
        name = f"_file_{blake2b(bytes(path), digest_size=6).hexdigest()}"
    if name not in sys.modules:
        spec = importlib.util.spec_from_file_location(name, path)
        assert spec is not None and spec.loader is not None  # noqa: PT018
        sys.modules[name] = importlib.util.module_from_spec(spec)
        spec.loader.exec_module(sys.modules[name])
    loaded_files[path] = sys.modules[name]
    return loaded_files[path]


def _load_module(name: str) -> ModuleType:
    _search_also(Path.cwd())
    module = importlib.import_module(name)
    if module.__file__ and Path(module.__file__).resolve().parent == Path.cwd().resolve():
        loaded_files[Path(module.__file__).resolve()] = module
    return module


def _search_also(folder: Path) -> None:
    # Last, so that a file such as random.py cannot hide a module that the library needs.
    if str(folder) not in sys.path:
        sys.path.append(str(folder))


def _is_importable_as(name: str, path: Path) -> bool:
    spec = importlib.util.find_spec(name) if name.isidentifier() and name != "__main__" else None
    return spec is not None and spec.origin is not None and Path(spec.origin).resolve() == path


def _described(error: Exception) -> str:
    text = f"{type(error).__name__}: {error}"
    frames = traceback.extract_tb(error.__traceback__)
    inside = [frame for frame in frames if frame.name == "<module>"]
    if inside and not isinstance(error, SyntaxError):
        return f"{text} ({Path(inside[-1].filename).name}, line {inside[-1].lineno})"
    return text
