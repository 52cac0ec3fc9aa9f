"""Choosing the depth of the next pass."""

# Shallow passes are cheap, and their costs say little.
_FIRST_SKIP, _FIRST_LEAP = 4, 8


class Schedule:
    """Deepens one decision at a time while passes grow, and leaps while they barely do.

    Leaping keeps a forced line of n steps to about n log n nodes. A leap can overshoot, into a
    part of the tree too wide to finish or past the shortest win, and then the gap is halved until
    a single step crosses it.

    `by_twos` is for a search of which only the last pass is wanted. Every other pass orders the
    moves about as well, for a fifth fewer nodes in all.
    """

    def __init__(self, last: int, first: int = 1, *, by_twos: bool = False) -> None:
        self.last, self._by_twos = last, by_twos
        self.reached = first - 1
        self.nodes = 0  # spent on finished passes
        self._step = 1
        self._overshoot: int | None = None

    @property
    def depth(self) -> int:
        step = self._step
        if self._overshoot is not None:
            step = max(1, (self._overshoot - self.reached) // 2)
        elif self._by_twos and step == 1 and self.reached >= _FIRST_SKIP:
            step = 2 - (self.last - self.reached) % 2
        return min(self.reached + step, self.last)

    @property
    def leaping(self) -> bool:
        return self.depth > self.reached + 1

    @property
    def allowance(self) -> int | None:
        """The nodes after which the next pass has overshot."""
        hopes_for_little_growth = self._step > 1 and self.leaping
        return 4 * (self.nodes + self.depth) if hopes_for_little_growth else None

    def finished(self, nodes: int) -> None:
        self.reached = self.depth
        self.nodes += nodes
        if self._overshoot is not None:
            if self.reached >= self._overshoot:
                self._overshoot, self._step = None, 1
        elif self.reached >= _FIRST_LEAP and 4 * nodes <= self.nodes:
            self._step *= 2
        elif 2 * nodes > self.nodes:
            self._step = max(1, self._step // 2)

    def overshot(self) -> None:
        self._overshoot = self.depth
