"""What compiled code can reach from a value. The fingerprint and the lowering both go by this."""

import dataclasses
import enum
import functools
import inspect
import sys
from types import CodeType, FunctionType, MethodType, ModuleType, SimpleNamespace
from typing import Any

import attrs

_FOREIGN_PACKAGES = {*sys.stdlib_module_names, "numba", "numpy", "attr", "attrs"}


def unwrapped(value: Any) -> Any:
    """A memoised or already compiled helper stands for the function inside it."""
    if isinstance(value, functools._lru_cache_wrapper):
        return unwrapped(value.__wrapped__)
    if type(value).__module__.startswith("numba.") and hasattr(value, "py_func"):
        return value.py_func
    return value


def is_foreign(value: Any) -> bool:
    """Whether it comes from Python or NumPy, and so is left to Numba to know or refuse."""
    if isinstance(value, SimpleNamespace | MethodType | functools.partial):
        return False
    kind = value if isinstance(value, type) else type(value)
    if issubclass(kind, enum.Enum) and not issubclass(kind, int):
        return True
    if isinstance(value, ModuleType):
        module = value.__name__
    else:
        module = value.__module__ if isinstance(value, FunctionType) else kind.__module__
    package = (module or "").partition(".")[0]
    return package in _FOREIGN_PACKAGES and not _shadows_the_library(package)


@functools.cache
def _shadows_the_library(package: str) -> bool:
    """Whether a user's module has taken the name of one in the standard library."""
    path = getattr(sys.modules.get(package), "__file__", None)
    library = inspect.__file__.removesuffix("c").removesuffix("inspect.py")
    in_stdlib = package in sys.stdlib_module_names
    return in_stdlib and path is not None and path.endswith(".py") and not path.startswith(library)


def makers_of(cls: type, name: str) -> tuple[Any, Any]:
    """A field's default factory (NotImplemented if that takes the instance), and its converter."""
    if attrs.has(cls):
        field = attrs.fields_dict(cls)[name]
        factory = getattr(field.default, "factory", None)
        takes_self = getattr(field.default, "takes_self", False)
        return NotImplemented if takes_self else factory, field.converter
    if dataclasses.is_dataclass(cls):
        factory = cls.__dataclass_fields__[name].default_factory
        return None if factory is dataclasses.MISSING else factory, None
    return None, None


def own_initialisers(cls: type) -> list[FunctionType]:
    """Those that a person wrote. The code of a generated one was not compiled inside a class."""
    names = "__new__", "__init__", "__attrs_post_init__", "__post_init__"
    return [
        function
        for name in names
        if isinstance(function := getattr(cls, name, None), FunctionType)
        and function.__code__.co_qualname.endswith(f".{name}")
        and not function.__code__.co_qualname.startswith("__create_fn__")
    ]


def codes_in(code: CodeType) -> list[CodeType]:
    """A function's code, and that of the comprehensions and functions inside it."""
    inner = (constant for constant in code.co_consts if isinstance(constant, CodeType))
    return [code, *(nested for constant in inner for nested in codes_in(constant))]


def place_of(function: Any, line: int | None = None) -> str:
    """A function's name, file and line, for a message."""
    function = getattr(function, "__func__", getattr(function, "func", function))
    if not isinstance(function, FunctionType):
        function = inspect.getattr_static(type(function), "__call__", function)
    code = getattr(function, "__code__", None)
    if code is None:
        return repr(function)
    return f"{code.co_qualname} ({code.co_filename}, line {line or code.co_firstlineno})"
