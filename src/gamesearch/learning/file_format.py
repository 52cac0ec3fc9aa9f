"""A learned evaluator's file: a header in JSON, and then its arrays of weights, compressed.

The weights mean what `codes`, `cells`, `network` and `ntuples` make of them, so a change to how
those work out a value needs a new version. Compiled code trusts the indexes in a model, so all of
them are checked as the file is read.
"""

import math
import zlib
from typing import Any, get_args

import attrs
import msgspec
from attrs import frozen

from gamesearch.binary_files import BinaryFormat
from gamesearch.engines.layout import Unrolled
from gamesearch.files import AnyPath, replace_file
from gamesearch.learning.cells import MOST_VALUES, Group, Layout, Levels, Source, Symbols
from gamesearch.learning.design import MOST_CELLS
from gamesearch.learning.evaluator import Experience, Model, new_model
from gamesearch.learning.features import MOST_FEATURES, Scales
from gamesearch.learning.fingerprint import Fingerprint
from gamesearch.learning.network import Design, Network
from gamesearch.learning.ntuples import LONGEST, Shape
from gamesearch.learning.targets import Targets

FORMAT = BinaryFormat("an evaluator", version=1, remedy="Copy it again, or learn it again.")
_MOST_BYTES = 2**30
_CLASSES = {
    cls.__name__: cls
    for cls in (*get_args(Source), Symbols, Levels, Group, Layout, Shape, Design, Scales)
}


@frozen
class Saved:
    game: Fingerprint
    functions: dict[str, str]  # the names of the user's `features` and `cells`, if there are any
    experience: Experience
    model: Model


@frozen
class _Header:
    game: Fingerprint
    functions: dict[str, str]
    experience: Experience
    targets: Targets
    design: Any


def write(path: AnyPath, saved: Saved) -> None:
    replace_file(path, *encoded(saved))


def encoded(saved: Saved) -> list[bytes]:
    model = saved.model
    facts = saved.game, saved.functions, saved.experience, model.targets
    header = msgspec.json.encode(_Header(*facts, _as_data(model.design)))
    return FORMAT.encoded(header, zlib.compress(b"".join(model.arrays()), level=1))


def read(path: AnyPath) -> Saved:
    return decoded(*FORMAT.read(path))


def decoded(data: bytes, name: str) -> Saved:
    (text, weights), damaged = FORMAT.decoded(data, name), FORMAT.damaged(name)
    try:
        header = msgspec.json.decode(text, type=_Header)
        design = _from_data(header.design)
        _require(_is_sound(design, header))
        model = new_model(design, header.targets)
        _fill(model, weights)
    except (ValueError, TypeError, LookupError, ArithmeticError, RecursionError, MemoryError):
        raise damaged from None
    except (msgspec.DecodeError, zlib.error):
        raise damaged from None
    return Saved(header.game, header.functions, header.experience, model)


def _as_data(value: Any) -> Any:
    if attrs.has(cls := type(value)):
        fields = [field.name for field in attrs.fields(cls) if field.init]
        return {"kind": cls.__name__} | {name: _as_data(getattr(value, name)) for name in fields}
    return list(map(_as_data, value)) if isinstance(value, tuple) else value


def _from_data(data: Any) -> Any:
    if isinstance(data, list):
        return Unrolled(map(_from_data, data))
    if not isinstance(data, dict):
        return data
    cls, fields = _CLASSES[data.pop("kind")], {}
    for name, each in data.items():
        fields[name] = _from_data(each)
        if name not in ("layout", "groups", "sources", "shapes") and not isinstance(each, dict):
            fields[name] = msgspec.convert(each, attrs.fields_dict(cls)[name].type)
    return cls(**fields)


def _fill(model: Model, compressed: memoryview) -> None:
    arrays = [array.cast("B") for array in model.arrays()]
    _require((size := sum(map(len, arrays))) <= _MOST_BYTES)
    data = memoryview(zlib.decompressobj().decompress(compressed, size + 1))
    _require(len(data) == size)
    for array in arrays:
        array[:], data = data[: len(array)], data[len(array) :]
    _require(not isinstance(model, Network) or model.grown.is_sound())


def _require(condition: bool) -> None:
    if not condition:
        raise ValueError


def _is_sound(design: Any, header: _Header) -> bool:
    """Whether no index that it leads to can be out of range."""
    players = header.game.players
    if header.targets.seats != (1 if header.targets.is_opposed else players) or players < 1:
        return False
    if isinstance(design, Scales):
        return 0 < len(design.sizes) <= MOST_FEATURES and "features" in header.functions
    if not isinstance(design, Design) or not isinstance(layout := design.layout, Layout):
        return False
    if layout.players != players or not all(map(_is_sound_group, layout.groups)):
        return False
    counts = dict(enumerate(layout.counts()))
    return (
        len(counts) == len(design.usual) == len(design.spreads) <= MOST_CELLS
        and (layout.view == "cells") == ("cells" in header.functions)
        and design.turn in counts
        and all([counts[n] for n in each] == [*counts.values()] for each in design.symmetries)
        and all(map(math.isfinite, design.spreads))
        and all(
            isinstance(shape, Shape)
            and len(shape.offsets) <= LONGEST
            and {counts[a + o] for a in shape.anchors for o in shape.offsets} == {shape.values}
            for shape in design.shapes
        )
    )


def _is_sound_group(group: Any) -> bool:
    return (
        isinstance(group, Group)
        and isinstance(group.values, Symbols | Levels)
        and 0 < group.values.count <= MOST_VALUES
        and (isinstance(group.values, Symbols) or min(group.values.step, group.values.even) > 0)
        and all(isinstance(each, Source) and 0 < each.size == group.size for each in group.sources)
        and len(group.sources) > 0
    )
