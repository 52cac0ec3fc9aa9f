"""Reading `name:option=value,option=value`, and calling what it names."""

import inspect
import re
from collections.abc import Callable, Container, Sequence
from typing import Any, TypeVar

from attrs import frozen

from gamesearch.errors import UsageError, shown

T = TypeVar("T")

_CODE = re.compile(r"(.+?:[^\W\d][\w.]*)(?:[:,](.*))?", re.DOTALL)
_NEXT_OPTION = re.compile(r",(?=\s*(?:[^\W\d][\w-]*\s*(?:=|,|$)|$))")
_WORDS = {"true": True, "yes": True, "false": False, "no": False, "none": None}
_TYPED = (bool, int, float)


@frozen
class Spec:
    """`target` is a name, or the user's code as `module:Name` or `file.py:Name`."""

    text: str
    target: str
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


def build(
    spec: Spec,
    builder: Callable[..., T],
    /,
    *arguments: object,
    _also: Sequence[str] = (),
    **options: object,
) -> T:
    """Call `builder`, with a message if the options do not fit it. `_also` have been taken out."""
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
        if isinstance(value, str) and type(default) in _TYPED:
            wanted = "true or false" if isinstance(default, bool) else "a number"
            raise UsageError(f"In {spec.text}: {parameter.name} must be {wanted}, not {value!r}.")
    return builder(*arguments, **options)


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
    if re.fullmatch(r"[-+]?\d[\d_]{0,99}(?<!_)", text) and "__" not in text:
        return int(text)
    if re.fullmatch(r"[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?", text):
        return float(text)
    return text
