"""Making instances: of NamedTuples, dataclasses, attrs classes, Enums and plain classes."""

from __future__ import annotations

import dataclasses
import enum
from typing import TYPE_CHECKING, Any

import attrs

from gamesearch.native.compiler import (
    attributes,
    calls,
    classes,
    conversions,
    flow,
    functions,
    memory,
    signatures,
)
from gamesearch.native.compiler.classes import MISSING
from gamesearch.native.compiler.conversions import class_of
from gamesearch.native.compiler.types import Instance, UnsupportedError
from gamesearch.native.compiler.values import NOTHING, Arguments, Known, Value

if TYPE_CHECKING:
    from gamesearch.native.compiler.flow import Translation

_BUILDING = "is building"  # a variable of the hook that a constructor calls


@attrs.frozen
class Field:
    """A parameter of a generated `__init__`."""

    name: str
    parameter: str | None  # None if it is not passed
    default: Any = MISSING
    factory: Any = None
    keyword_only: bool = False
    converter: Any = None


def fields_of(cls: Any) -> list[Field]:
    if issubclass(cls, tuple):
        return [Field(name, name, cls._field_defaults.get(name, MISSING)) for name in cls._fields]
    if attrs.has(cls):
        return [_attrs_field(each) for each in attrs.fields(cls)]
    if any(each._field_type.name == "_FIELD_INITVAR" for each in cls.__dataclass_fields__.values()):
        raise UnsupportedError(f"{cls.__name__} has an InitVar")
    absent = dataclasses.MISSING
    return [
        Field(
            each.name,
            each.name if each.init else None,
            MISSING if each.default is absent else each.default,
            None if each.default_factory is absent else each.default_factory,
            each.kw_only is True,
        )
        for each in dataclasses.fields(cls)
    ]


def _attrs_field(field: Any) -> Field:
    default, factory = field.default, getattr(field.default, "factory", None)
    if getattr(default, "takes_self", False):
        raise UnsupportedError(f"the default of {field.name} takes self")
    default = MISSING if default is attrs.NOTHING or factory else default
    parameter = field.alias if field.init else None
    return Field(field.name, parameter, default, factory, field.kw_only, field.converter)


def construct(fn: Translation, cls: Any, arguments: Arguments, keywords: dict[str, Value]) -> Value:
    if issubclass(cls, enum.Enum):
        return calls.call(
            fn, Known(calls.library_function("functions", "member")), [Known(cls), *arguments]
        )
    if classes.is_container(cls):
        made = memory.new_instance(fn, fn.remembered(fn.here(cls), lambda: classes.container(cls)))
        if arguments or keywords:
            calls.call(fn, Known(classes.lookup(cls, "__init__")), [made, *arguments], keywords)
        return made
    if (create := getattr(classes.STAND_INS.get(cls), "create", None)) is not None:
        return calls.call(fn, Known(create), arguments, keywords)
    if type(cls).__call__ is not type.__call__ or classes.written_by_user(cls, "__new__"):
        raise UnsupportedError(f"{cls.__name__} has its own __new__ or metaclass")
    if any(classes.written_by_user(cls, name) for name in ("__setattr__", "__getattribute__")):
        raise UnsupportedError(f"{cls.__name__} has its own __setattr__ or __getattribute__")
    written = classes.written_by_user(cls, "__init__")
    generated = hasattr(cls, "_fields") or attrs.has(cls) or dataclasses.is_dataclass(cls)
    if generated and not written:
        return _from_fields(fn, cls, _given(fn, cls, arguments, keywords))
    if classes.record_fields(cls) is not None:
        raise UnsupportedError(
            f"the frozen class {cls.__name__} has its own __init__", "Use __post_init__."
        )
    made = memory.new_instance(fn, fn.program.constants.instance(cls))
    if written:
        calls.call(fn, attributes.get(fn, made, "__init__"), arguments, keywords)
    elif arguments or keywords:
        fn.fail(flow.ILL_TYPED)
    return made


def _given(
    fn: Translation, cls: type, arguments: Arguments, keywords: dict[str, Value]
) -> dict[str, Value]:
    fields = [each for each in fields_of(cls) if each.parameter]
    names = [each.parameter or "" for each in fields if not each.keyword_only]
    values = signatures.spread_out(
        fn, arguments, len([name for name in names if name not in keywords])
    )
    given = dict(zip(names, values, strict=False))
    known = {each.parameter for each in fields}
    if len(values) > len(names) or given.keys() & keywords.keys() or keywords.keys() - known:
        fn.fail(flow.ILL_TYPED)
    return given | keywords


def _from_fields(fn: Translation, cls: Any, given: dict[str, Value]) -> Value:
    values: dict[str, Value] = {}
    for field in fields_of(cls):
        if field.parameter in given:
            value = given[field.parameter]
        elif field.factory is not None:
            with fn.within(copy=(*fn.context.copy, len(values))):  # each list has its own type
                value = calls.call(fn, Known(field.factory), [])
        elif field.default is not MISSING:
            value = Known(field.default)
        elif field.parameter is None:
            continue
        else:
            fn.fail(flow.ILL_TYPED)
        if field.converter is not None:
            with fn.within(copy=(*fn.context.copy, len(values))):
                value = calls.call(fn, Known(field.converter), [value])
        values[field.name] = value
    names = classes.record_fields(cls)
    if names is None:
        made: Value = memory.new_instance(fn, fn.program.constants.instance(cls))
        for name, value in values.items():
            memory.store_field(fn, conversions.computed(fn, made), name, value)
    else:
        made = conversions.record(fn, cls, [values.get(name, NOTHING) for name in names])
    for attribute in attrs.fields(cls) if attrs.has(cls) else ():
        for validator in filter(
            None, getattr(attribute.validator, "_validators", [attribute.validator])
        ):
            calls.call(fn, Known(validator), [made, Known(attribute), values[attribute.name]])
    hook_name = "__attrs_post_init__" if attrs.has(cls) else "__post_init__"
    is_called = hasattr(classes.defining_class(cls, "__init__"), hook_name)
    hook = classes.written_method(cls, hook_name) if is_called else None
    if hook is None:
        return made
    # A frozen class finishes itself with object.__setattr__, which rebinds the hook's `self`.
    definition = fn.program.definition(hook)
    return functions.inline(
        fn,
        definition,
        None,
        {definition.positional[0]: made, _BUILDING: NOTHING},
        keep=definition.positional[0],
    )


def set_while_building(fn: Translation, owner: Value, name: Value, value: Value) -> Value:
    definition, names = fn.definition, classes.record_fields(class_of(owner))
    variable = fn.context.scope, (definition.positional or [""])[0]
    is_self = variable in fn.variables and fn.resolve(fn.variables[variable]) is owner
    if not ((fn.context.scope, _BUILDING) in fn.variables and is_self and isinstance(name, Known)):
        raise UnsupportedError(
            "object.__setattr__ is used outside the class's own post-init hook",
            "Set the field there.",
        )
    if name.value not in (names or ()):
        raise UnsupportedError(
            f"{class_of(owner).__name__}.{name.value} is not a field", "Declare it as one."
        )
    pairs = zip(names or (), conversions.items_of(owner) or (), strict=True)
    items = [value if each == name.value else old for each, old in pairs]
    fn.variables[variable] = conversions.record(fn, class_of(owner), items)
    return NOTHING


def replaced(fn: Translation, value: Value, /, **changes: Value) -> Value:
    """`_replace`, `dataclasses.replace` and `attrs.evolve`."""

    def each(old: Value) -> Value:
        cls = class_of(old)
        if not (hasattr(cls, "_fields") or attrs.has(cls) or dataclasses.is_dataclass(cls)):
            fn.fail(flow.ILL_TYPED)
        passed = {field.parameter: field.name for field in fields_of(cls) if field.parameter}
        kept = {
            key: attributes.get(fn, old, name) for key, name in passed.items() if key not in changes
        }
        if issubclass(cls, tuple):  # which does not call __new__
            return _from_fields(fn, cls, _given(fn, cls, [], kept | changes))
        return construct(fn, cls, [], kept | changes)

    return conversions.split(fn, value, each)


def copied(fn: Translation, value: Value, copy_field: Value) -> Value:
    """A new instance of a user's class, or a new record, with a function of each field."""

    def each(old: Value) -> Value:
        cls, kind = class_of(old), conversions.type_of(fn, old)
        if any(
            classes.written_by_user(cls, f"__{name}__")
            for name in ("copy", "deepcopy", "reduce", "getstate")
        ):
            raise UnsupportedError(
                f"{cls.__name__} has its own way to be copied", "Call that method."
            )
        if not isinstance(kind, Instance):
            items = conversions.items_of(old)
            if items is None:
                raise UnsupportedError(
                    f"a constant {cls.__name__} is copied", "Call its constructor."
                )
            return conversions.record(
                fn, cls, [calls.call(fn, copy_field, [item]) for item in items]
            )
        made = memory.new_instance(fn, kind)
        for name in kind.fields:
            held = memory.load_field(fn, conversions.computed(fn, old), name)
            memory.store_field(fn, made, name, calls.call(fn, copy_field, [held]))
        return made

    return conversions.split(fn, value, each)


def replace_fields(value: Any, /, **changes: Any) -> Any:
    """Stands for every NamedTuple's `_replace`."""
    return value._replace(**changes)
