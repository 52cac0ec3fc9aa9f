"""Dicts, defaultdicts and Counters."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator
from typing import Any, Generic, TypeVar

from attrs import frozen

from gamesearch.native.compiler.classes import stands_for
from gamesearch.native.compiler.primitives import (
    admit,
    admit_all,
    advanced,
    array_like,
    as_tuple,
    copy,
    grown,
    same,
    same_items,
    trap,
    will_change,
)
from gamesearch.native.library.hashing import K, Keys

V = TypeVar("V")
F = TypeVar("F")


class Absent:
    """An argument that was left out."""


@stands_for(dict)
class Dict(Keys[K], Generic[K, V]):
    payloads: list[V]

    def __init__(self, source: Any = (), /) -> None:
        self.merge(source)

    @staticmethod
    def fromkeys(keys: Iterable[Any], value: Any = None, /) -> dict[Any, Any]:
        return {key: value for key in keys}  # noqa: C420

    def contents(self) -> tuple[tuple[K, V], ...]:
        return tuple(self.items())

    def restore(self, pairs: Any) -> None:
        for key, value in pairs:
            self.put(key, value)

    def put(self, key: K, value: V) -> None:
        """Add a key that is not there."""
        admit(self.payloads, value)
        room = self.room
        self.push(key)
        if self.room != room:
            self.payloads = grown(self.payloads, room, self.room)
        self.payloads[self.size - 1] = value

    def __setitem__(self, key: K, value: V) -> None:
        admit(self.entries, key)
        will_change(self)
        place = self.find(key)
        if place < 0:
            self.put(key, value)
        else:
            self.payloads[place] = value

    def gather(self, pair: tuple[K, V]) -> None:
        self[pair[0]] = pair[1]

    def __getitem__(self, key: K) -> Any:
        place = self.find(key)
        return self.missing(key) if place < 0 else self.payloads[place]

    def missing(self, key: K) -> Any:
        raise KeyError

    def get(self, key: K, default: Any = None, /) -> Any:
        place = self.find(key)
        return default if place < 0 else self.payloads[place]

    def setdefault(self, key: K, default: Any = None, /) -> Any:
        if key not in self:
            self[key] = default
        return self.payloads[self.find(key)]

    def pop(self, key: K, default: Any = Absent, /) -> Any:
        place = self.find(key)
        if place >= 0:
            return self.taken(place)
        if default is Absent:
            raise KeyError
        return default

    def popitem(self) -> tuple[K, V]:
        if self.size == 0:
            raise KeyError
        return self.entries[self.size - 1], self.taken(self.size - 1)

    def taken(self, place: int) -> V:
        will_change(self)
        value = self.payloads[place]
        self.drop(place)
        copy(self.payloads, place, as_tuple(advanced(self.payloads, place + 1), self.size - place))
        return value

    def __delitem__(self, key: K) -> None:
        self.pop(key)

    def clear(self) -> None:
        will_change(self)
        self.size = 0
        self.index_all()

    def merge(self, source: Any) -> None:
        other: Any = source
        if isinstance(source, dict):
            admit_all(self.entries, other.entries)
            if same_items(self.entries, other.entries) and self.room == 0 and other.size != 0:
                will_change(self)
                admit_all(self.payloads, other.payloads)
                self.copy_keys(other)
                self.payloads = array_like(self.payloads, self.room)
                copy(self.payloads, 0, as_tuple(other.payloads, self.size))
                return
        for key, value in source.items() if isinstance(source, dict) else source:
            self[key] = value

    def update(self, source: Any = (), /) -> None:
        self.merge(source)

    def copy(self) -> Any:
        made = type(self)()
        made.merge(self)
        return made

    def __or__(self, other: Any) -> Any:
        if type(other) is not type(self):
            trap("| joins two kinds of dict")
        made = self.copy()
        made.merge(other)
        return made

    def __ior__(self, other: Any) -> Any:
        self.merge(other)
        return self

    def __len__(self) -> int:
        return self.size

    def __contains__(self, key: object) -> bool:
        return self.find(key) >= 0

    def __eq__(self, other: Any) -> bool:
        if not isinstance(other, dict):
            return NotImplemented
        return len(other) == self.size and all(
            key in other and same(value, other[key]) for key, value in self.items()
        )

    def places(self) -> Iterator[int]:
        size = self.size
        for place in range(size):
            yield place
            if self.size != size:
                raise RuntimeError

    def __iter__(self) -> Iterator[K]:
        for place in self.places():
            yield self.entries[place]

    def keys(self) -> "KeysView":
        return KeysView(self)

    def values(self) -> "ValuesView":
        return ValuesView(self)

    def items(self) -> "ItemsView":
        return ItemsView(self)


@frozen
class View:
    source: Any

    def __len__(self) -> int:
        return len(self.source)

    def __iter__(self) -> Iterator[Any]:
        raise NotImplementedError

    def __eq__(self, other: Any) -> Any:
        trap("the values of a dict are compared")


class SetView(View):
    def __and__(self, other: Any) -> set[Any]:
        return set(self) & set(other)

    def __or__(self, other: Any) -> set[Any]:
        return set(self) | set(other)

    def __sub__(self, other: Any) -> set[Any]:
        return set(self) - set(other)

    def __rsub__(self, other: Any) -> set[Any]:
        return set(other) - set(self)

    __rand__, __ror__ = __and__, __or__

    def __eq__(self, other: Any) -> bool:
        return isinstance(other, set | frozenset | SetView) and set(self) == set(other)

    def isdisjoint(self, other: Any) -> bool:
        return not self & other


class KeysView(SetView):
    def __iter__(self) -> Iterator[Any]:
        yield from self.source

    def __contains__(self, key: object) -> bool:
        return key in self.source


class ValuesView(View):
    def __iter__(self) -> Iterator[Any]:
        for place in self.source.places():
            yield self.source.payloads[place]


class ItemsView(SetView):
    def __iter__(self) -> Iterator[tuple[Any, Any]]:
        for place in self.source.places():
            yield self.source.entries[place], self.source.payloads[place]


@stands_for(defaultdict)
class DefaultDict(Dict[K, V], Generic[K, V, F]):
    default_factory: F

    def __init__(self, factory: Any, source: Any = (), /) -> None:
        self.default_factory = factory
        self.merge(source)

    def missing(self, key: K) -> Any:
        factory: Callable[[], V] | None = self.default_factory  # type: ignore[assignment]
        if factory is None:
            raise KeyError
        self[key] = factory()
        return self.payloads[self.size - 1]

    def copy(self) -> Any:
        return type(self)(self.default_factory, self)


@stands_for(Counter)
class CountingDict(Dict[K, V], Generic[K, V]):
    def __init__(self, source: Any = None, /) -> None:
        self.update(source)

    def missing(self, key: K) -> int:
        return 0

    def __delitem__(self, key: K) -> None:
        self.pop(key, None)

    def update(self, source: Any = None, /) -> None:
        if isinstance(source, dict):
            for key, count in source.items():
                self[key] = self[key] + count
        elif source is not None:
            for key in source:
                self[key] += 1

    def subtract(self, source: Any, /) -> None:
        for key, count in (source if isinstance(source, dict) else Counter(source)).items():
            self[key] -= count

    def total(self) -> Any:
        return sum(self.values())

    def elements(self) -> Iterator[K]:
        for key, count in self.items():
            for _ in range(count):
                yield key

    def most_common(self, n: int | None = None) -> list[tuple[K, Any]]:
        pairs = sorted(self.items(), key=lambda pair: pair[1], reverse=True)
        return pairs if n is None else pairs[: max(n, 0)]

    def combine(self, other: Any, function: Callable[[Any, Any], Any]) -> Any:
        if not isinstance(other, Counter):
            return NotImplemented
        made: Counter[K] = Counter()
        for key in (*self, *(key for key in other if key not in self)):
            if (count := function(self[key], other[key])) > 0:
                made[key] = count
        return made

    def become(self, counts: Any) -> Any:
        self.clear()
        self.merge(counts)
        return self

    def __add__(self, other: Any) -> Any:
        return self.combine(other, lambda ours, theirs: ours + theirs)

    def __sub__(self, other: Any) -> Any:
        return self.combine(other, lambda ours, theirs: ours - theirs)

    def __or__(self, other: Any) -> Any:
        return self.combine(other, max)

    def __and__(self, other: Any) -> Any:
        return self.combine(other, min)

    def __iadd__(self, other: Any) -> Any:
        return self.become(self + other)

    def __isub__(self, other: Any) -> Any:
        return self.become(self - other)

    def __ior__(self, other: Any) -> Any:
        return self.become(self | other)

    def __iand__(self, other: Any) -> Any:
        return self.become(self & other)

    def __pos__(self) -> Any:
        return Counter({key: count for key, count in self.items() if count > 0})

    def __le__(self, other: Any) -> Any:
        if not isinstance(other, Counter):
            return NotImplemented
        return all(self[key] <= other[key] for key in (*self, *other))

    def __ge__(self, other: Any) -> Any:
        return other <= self if isinstance(other, Counter) else NotImplemented

    def __eq__(self, other: Any) -> bool:
        if isinstance(other, Counter):
            return all(self[key] == other[key] for key in (*self, *other))
        return bool(other == dict(self)) if isinstance(other, dict) else NotImplemented
