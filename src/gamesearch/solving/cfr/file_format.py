"""A strategy's file: a header in JSON, and then one probability for each sequence.

They are in the order of their packed information states and actions, which is the same in every
process. The game gives those again when the file is read, so the header needs only their digest.
"""

import math
import struct
from collections.abc import Hashable, MutableSequence, Sequence
from hashlib import blake2b

import msgspec
from attrs import frozen

from gamesearch.binary_files import BinaryFormat
from gamesearch.errors import UsageError
from gamesearch.files import AnyPath, replace_file
from gamesearch.solving.cfr.sequence_form import InformationSet
from gamesearch.solving.keys import Packer

FORMAT = BinaryFormat("a strategy", version=1, remedy="Copy it again, or solve the game again.")

Sets = dict[Hashable, InformationSet]


@frozen
class Facts:
    game: str  # only for messages
    histories: int
    iterations: int
    value: float  # for seat 0
    exploitability: float


@frozen
class _Header:
    facts: Facts
    names: list[str]  # see `Packer`
    digest: str


@frozen
class Saved:
    facts: Facts
    _header: _Header
    _probabilities: Sequence[float]

    def fill(self, sets: Sets, strategy: MutableSequence[float]) -> bool:
        """Put each probability at its sequence's number. False if they are for other sets."""
        order, digest = _in_order(sets, Packer(self._header.names))
        if digest != self._header.digest or len(order) != len(self._probabilities):
            return False
        for sequence, probability in zip(order, self._probabilities, strict=True):
            strategy[sequence] = probability
        shares = (strategy[each.first : each.first + len(each.actions)] for each in sets.values())
        return all(min(each) >= 0 and math.isclose(sum(each), 1) for each in shares)


def check_savable(sets: Sets) -> None:
    _in_order(sets, packer := Packer())
    _require_data(packer)


def _require_data(packer: Packer) -> None:
    if (name := packer.unsavable()) is not None:
        raise UsageError(
            "The strategy cannot be saved, because the game's information states or actions hold "
            f"{name.split()[0].rstrip('?')} objects, which another process could not tell apart. "
            "Make them of ints, floats, strings, tuples, sets, Enums and dataclasses."
        )


def write(path: AnyPath, facts: Facts, sets: Sets, strategy: Sequence[float]) -> None:
    order, digest = _in_order(sets, packer := Packer())
    _require_data(packer)
    header = msgspec.json.encode(_Header(facts, packer.names, digest))
    body = struct.pack(f"<{len(order)}d", *(strategy[sequence] for sequence in order))
    replace_file(path, *FORMAT.encoded(header, body))


def read(path: AnyPath) -> Saved:
    data, name = FORMAT.read(path)
    text, body = FORMAT.decoded(data, name)
    try:
        header = msgspec.json.decode(text, type=_Header)
        return Saved(header.facts, header, struct.unpack(f"<{len(body) // 8}d", body))
    except (msgspec.DecodeError, struct.error):
        raise FORMAT.damaged(name) from None


def _in_order(sets: Sets, packer: Packer) -> tuple[list[int], str]:
    """The numbers of the sequences, and a digest of what they stand for."""
    order, digest = [], blake2b(digest_size=16)
    packed = {packer.packed(information): each for information, each in sets.items()}
    for key, (seat, _, first, actions) in sorted(packed.items()):
        digest.update(packer.packed((seat, len(actions))) + key)
        for action, place in sorted(
            zip(map(packer.packed, actions), range(len(actions)), strict=True)
        ):
            digest.update(action)
            order.append(first + place)
    return order, digest.hexdigest()
