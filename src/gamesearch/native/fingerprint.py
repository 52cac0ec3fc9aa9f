"""A digest of everything that would be compiled in, so that any edit misses the cache."""

import enum
import functools
import hashlib
import inspect
from collections import deque
from collections.abc import Iterable
from pathlib import Path
from types import CodeType, FunctionType, MethodType, ModuleType
from typing import Any

import numpy as np

import gamesearch
from gamesearch.errors import NativeError
from gamesearch.native.reach import codes_in, is_foreign, makers_of, own_initialisers, unwrapped
from gamesearch.native.shapes import field_names
from gamesearch.native.tables import SEQUENCES

_MOST_OWNERS = 10_000
_PLAIN = (bool, int, float, complex, str, bytes, type(None), range)


def fingerprint(roots: Iterable[object], names: Iterable[str]) -> str:
    """Digest `roots`, their members called `names`, and all that the code found there names."""
    survey = _Survey(names)
    for root in roots:
        survey.visit(root)
    survey.finish()
    return survey.digest.hexdigest()[:24]


@functools.cache
def _library_digest() -> bytes:
    package = Path(gamesearch.__file__).parent
    sources = [
        path for folder in ("engines", "native") for path in (package / folder).rglob("*.py")
    ]
    sources += package.glob("*.py")
    return hashlib.sha256(b"".join(path.read_bytes() for path in sorted(sources))).digest()


class _Survey:
    """Which object a name is read from is not known, so each name is tried on every object."""

    def __init__(self, names: Iterable[str]) -> None:
        self.digest = hashlib.sha256(_library_digest())
        self._names = dict.fromkeys([*names, "__call__"])  # an ordered set
        self._owners: list[tuple[object, int]] = []  # each with how many names it has been tried on
        self._functions: deque[FunctionType] = deque()
        self._seen: dict[int, tuple[int, object]] = {}  # holds each object, so its id stays its own

    def note(self, *facts: object) -> None:
        self.digest.update(repr(facts).encode(errors="backslashreplace"))

    def visit(self, value: Any) -> None:
        value = unwrapped(value)
        if type(value) is int:
            self.note(hex(value))  # repr refuses huge ones
        elif type(value) in _PLAIN or isinstance(value, np.generic):
            self.note(value)
        elif isinstance(value, enum.Enum):
            self.note(value.name, value.value)
        elif isinstance(value, MethodType):
            self._visit_all("method", (value.__func__, value.__self__))
        elif isinstance(value, tuple) and field_names(value.__class__) is None:
            self._visit_all("tuple", value)
        elif id(value) in self._seen:
            self.note("again", self._seen[id(value)][0])
        else:
            self._seen[id(value)] = len(self._seen), value
            self._visit_new(value)

    def finish(self) -> None:
        while self._functions or any(tried < len(self._names) for _, tried in self._owners):
            while self._functions:
                self._read(self._functions.popleft())
            names = list(self._names)
            for index, (owner, tried) in enumerate(self._owners[:]):
                self._owners[index] = owner, len(names)
                for name in names[tried:]:
                    self._try_member(index, owner, name)

    def _visit_all(self, label: str, values: Iterable[object]) -> None:
        self.note(label)
        for value in values:
            self.visit(value)
        self.note("end")

    def _visit_new(self, value: Any) -> None:
        cls = value.__class__
        if (fields := field_names(cls)) is not None:
            self._visit_all("record", (cls, *(getattr(value, name, None) for name in fields)))
            self._own(value)
        elif isinstance(value, SEQUENCES):
            numbers = isinstance(value, list) or not any(isinstance(item, str) for item in value)
            self._visit_all("sequence", value if numbers else ())  # text in a set has no order
        elif isinstance(value, np.ndarray):
            self.note(value.dtype, value.shape, hashlib.sha256(value.tobytes()).digest())
        elif isinstance(value, functools.partial):
            self._visit_all("partial", (value.func, value.args, tuple(value.keywords.items())))
        elif isinstance(value, property):
            self._visit_all("property", (value.fget,))
        elif isinstance(value, type) and issubclass(value, enum.Enum):
            self._visit_all("enum", value.__members__.items())
        elif is_foreign(value):
            named = isinstance(value, ModuleType) or callable(value)
            self.note(getattr(value if named else cls, "__name__", None))
            self.note(getattr(value if named else cls, "__module__", None))
        elif isinstance(value, FunctionType):
            self._functions.append(value)
        else:
            self._own(value)
            if isinstance(value, type) and (fields := field_names(value)) is not None:
                parameters = inspect.signature(value).parameters.values()
                self.note(fields, [parameter.name for parameter in parameters])
                self._visit_all("defaults", (parameter.default for parameter in parameters))
                self._visit_all("makers", (makers_of(value, name) for name in fields))
                self._visit_all("hooks", own_initialisers(value))

    def _own(self, owner: object) -> None:
        if len(self._owners) == _MOST_OWNERS:
            raise NativeError(
                f"The game's code reaches over {_MOST_OWNERS:,} objects, such as a "
                f"{type(owner).__name__}. Keep its constants in tuples of numbers."
            )
        self.note("owner")
        self._owners.append((owner, 0))

    def _try_member(self, index: int, owner: object, name: str) -> None:
        if name.startswith("__") and name != "__call__":
            return
        try:
            member = getattr(owner, name)
        except Exception:  # absent, or a property that fails: either way it cannot be compiled in
            return
        self.note(index, name)
        self.visit(member)

    def _read(self, function: FunctionType) -> None:
        for code in codes_in(function.__code__):
            self.note(code.co_code, code.co_exceptiontable, code.co_names, code.co_varnames)
            self.note(code.co_argcount, code.co_kwonlyargcount, code.co_flags)
            constants = [value for value in code.co_consts if not isinstance(value, CodeType)]
            self._visit_all("constants", constants)
            self._names.update(dict.fromkeys(code.co_names))
            # Text can name a member too, through getattr.
            texts = (text for text in constants if isinstance(text, str) and text.isidentifier())
            self._names.update(dict.fromkeys(texts))
            for name in code.co_names:
                if name in function.__globals__:
                    self._visit_all(name, (function.__globals__[name],))
        self._visit_all("closure", map(_contents, function.__closure__ or ()))
        self.visit((function.__defaults__, tuple((function.__kwdefaults__ or {}).items())))


def _contents(cell: Any) -> object:
    try:
        return cell.cell_contents
    except ValueError:  # not yet assigned
        return None
