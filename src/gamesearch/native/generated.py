"""Plain functions that stand in for callables which Numba cannot call."""

import functools
import inspect
from collections.abc import Iterable
from types import FunctionType
from typing import Any

import attrs
from numba.core.errors import TypingError

from gamesearch.native.reach import codes_in, makers_of, own_initialisers, place_of
from gamesearch.native.shapes import field_names


def constructor(cls: type, build: Any) -> FunctionType:
    """Does what calling a record class does. `build` makes one from a tuple of its fields."""
    _refuse_own_initialisers(cls)
    parameters = dict(inspect.signature(cls).parameters)
    by_field = {name.lstrip("_"): name for name in parameters}
    if attrs.has(cls):
        by_field = {field.name.lstrip("_"): str(field.alias) for field in attrs.fields(cls)}
    scope, values = {"_build": build}, []
    for field in field_names(cls) or ():
        name = by_field.get(field.lstrip("_"), "")
        if name not in parameters:
            raise TypingError(f"the field {field} of {cls.__name__} must be one of its arguments")
        factory, converter = makers_of(cls, field)
        if isinstance(converter, getattr(attrs, "Converter", ())) or factory is NotImplemented:
            raise TypingError(f"the field {field} of {cls.__name__} must not depend on the others")
        if factory is not None:
            parameters[name] = parameters[name].replace(default=factory())
        scope[f"_convert_{name}"] = converter
        values.append(name if converter is None else f"_convert_{name}({name})")
    return _defined(cls.__name__, parameters.values(), f"_build(({', '.join(values)},))", scope)


def _refuse_own_initialisers(cls: type) -> None:
    """Skipping one would change the rules. One that only checks is skipped, as validators are."""
    for function in own_initialisers(cls):
        names = {name for code in codes_in(function.__code__) for name in code.co_names}
        if "post" not in function.__name__ or names & {
            "__setattr__",
            "setattr",
            "__dict__",
            "vars",
        }:
            raise TypingError(
                f"{place_of(function)} sets the fields of {cls.__name__}, which does not "
                "compile; work them out first, and pass them in"
            )


def spelled_out(partial: functools.partial[Any]) -> FunctionType:
    """An ordinary function that does what `partial` does."""
    parameters = inspect.signature(partial).parameters
    free = [parameter for name, parameter in parameters.items() if name not in partial.keywords]
    scope = {f"_fixed{index}": value for index, value in enumerate(partial.args)}
    arguments = list(scope)
    arguments += [p.name if p.kind < p.KEYWORD_ONLY else f"{p.name}={p.name}" for p in free]
    arguments += [f"{name}=_fixed_{name}" for name in partial.keywords]
    scope |= {f"_fixed_{name}": value for name, value in partial.keywords.items()}
    body = f"_function({', '.join(arguments)})"
    return _defined("partial", free, body, {**scope, "_function": partial.func})


def _defined(
    name: str, parameters_in: Iterable[inspect.Parameter], body: str, scope: dict[str, Any]
) -> FunctionType:
    """Numba takes keywords and defaults only from a real function's parameters."""
    scope, parameters = {**scope, "__name__": __name__}, []
    optional = False  # once one has a default, all the rest need one
    for index, parameter in enumerate(parameters_in):
        given = parameter.default is not parameter.empty
        scope[f"_default{index}"] = parameter.default if given else None
        optional = optional or given
        parameters.append(f"{parameter.name}=_default{index}" if optional else parameter.name)
    exec(f"def {name}({', '.join(parameters)}): return {body}", scope)
    function: FunctionType = scope[name]
    return function
