"""What a solution holds: a few arrays of numbers, with an item in each for every state."""

from typing import Any

from attrs import field, frozen

from gamesearch.solving.key_table import KeyTable, hash_code
from gamesearch.solving.keys import Packer, Words
from gamesearch.solving.memory import BYTE, FLOAT, INT32, INT64

# The arrays, in the order in which a file has them.
ARRAYS: dict[str, Any] = {
    "index": INT64,
    "values": FLOAT,
    "records": INT32,
    "distances": INT32,
    "best_children": INT32,
    "best_moves": BYTE,
}


@frozen(eq=False)
class Tables:
    packer: Packer
    by_future_key: bool  # if so, a value is only what is still to be earned
    total: float  # of the two players' utilities
    rounding: float  # of the game's own sums
    error: float

    index: Any  # these two are a `KeyTable`'s
    records: Any
    values: Any  # for seat 0
    distances: Any  # steps to the end under best play, and with dice, the best of luck
    best_children: Any  # the state that a best move leads to
    best_moves: Any  # which of the actions that was, in one of the states with this key

    _keys: KeyTable = field(init=False)

    @_keys.default
    def _key_table(self) -> KeyTable:
        table = KeyTable(1)
        table.index, table.size, table.records = self.index, len(self.index), self.records
        return table

    def __reduce__(self) -> tuple[Any, ...]:
        facts = self.packer, self.by_future_key, self.total, self.rounding, self.error
        return _unpickled, (facts, {name: bytes(getattr(self, name)) for name in ARRAYS})

    def number(self, words: Words) -> int:
        """Of the state with this packed key, or `MISSING`."""
        return self._keys.find(words, hash_code(words))


def _unpickled(facts: tuple[Packer, bool, float, float, float], data: dict[str, bytes]) -> Tables:
    arrays: dict[str, Any] = {
        name: memoryview(bytearray(data[name])).cast(kind) for name, kind in ARRAYS.items()
    }
    return Tables(*facts, **arrays)
