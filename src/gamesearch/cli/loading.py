"""Importing the user's own code, written as `module:Name` or `file.py:Name`."""

import importlib
import importlib.util
import sys
import traceback
from hashlib import blake2b
from pathlib import Path
from types import ModuleType
from typing import Any

from gamesearch.errors import UsageError

# What workers must load, or be sent, to unpickle the user's objects.
files: dict[Path, ModuleType] = {}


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
    """Under its own name if that is free, so that the user's other files can import it too."""
    if not path.is_file():
        raise UsageError(f"There is no file {path}.")
    path = path.resolve()
    if path in files:
        return files[path]
    _search_also(path.parent)
    name = path.stem
    if not _is_importable_as(name, path):
        name = f"_file_{blake2b(bytes(path), digest_size=6).hexdigest()}"
    if name not in sys.modules:
        spec = importlib.util.spec_from_file_location(name, path)
        assert spec is not None and spec.loader is not None  # noqa: PT018
        sys.modules[name] = importlib.util.module_from_spec(spec)
        spec.loader.exec_module(sys.modules[name])
    files[path] = sys.modules[name]
    return files[path]


def _load_module(name: str) -> ModuleType:
    _search_also(Path.cwd())
    module = importlib.import_module(name)
    if module.__file__ and Path(module.__file__).resolve().parent == Path.cwd().resolve():
        files[Path(module.__file__).resolve()] = module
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
