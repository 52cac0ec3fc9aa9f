"""A map: its territories, their borders and the continents."""

from collections import Counter
from functools import cached_property

from attrs import field, frozen


@frozen
class Continent:
    """Territories that pay a bonus to a player who holds them all.

    Attributes:
        name: Its name.
        bonus: The extra armies that it brings each turn. A negative bonus takes armies away.
        members: The indexes of its territories.
    """

    name: str
    bonus: int
    members: tuple[int, ...]


@frozen(repr=False)
class Board:
    """A map, as `load_map` gives it. A territory is identified by its index, from 0.

    Attributes:
        territories: The name of each territory.
        neighbours: For each territory, the indexes of those that it borders, lowest first.
        continents: The continents. Every territory is in exactly one.
        placement: The starting armies, as in `Position.armies`, if the map sets them.
        points: Where to draw each territory, if the map says.
        name: What to call the map.
    """

    territories: tuple[str, ...]
    neighbours: tuple[tuple[int, ...], ...]
    continents: tuple[Continent, ...]
    placement: tuple[int, ...] | None = None
    points: tuple[tuple[float, float], ...] | None = None
    name: str = field(default="", eq=False)

    @cached_property
    def shared_names(self) -> frozenset[str]:
        """The names that two or more territories have."""
        return frozenset(name for name, count in Counter(self.territories).items() if count > 1)

    def __repr__(self) -> str:
        return f"<Board {self.name!r}>"
