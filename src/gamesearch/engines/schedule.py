"""Choosing the depth of the next pass."""

_FIRST_LEAP = 8  # shallow passes are cheap, and their costs say little


class Schedule:
    """Deepens one decision at a time while passes grow, and leaps while they barely do.

    Leaping keeps a forced line of n steps to about n log n nodes. A leap can overshoot, into a
    part of the tree too wide to finish or past the shortest win, and then the gap is halved until
    a single step crosses it.
    """

    def __init__(self, last: int, first: int = 1) -> None:
        self.last = last
        self.reached = first - 1
        self.nodes = 0  # spent on finished passes
        self._step = 1
        self._overshoot: int | None = None

    @property
    def depth(self) -> int:
        step = self._step
        if self._overshoot is not None:
            step = max(1, (self._overshoot - self.reached) // 2)
        return min(self.reached + step, self.last)

    @property
    def leaping(self) -> bool:
        return self.depth > self.reached + 1

    @property
    def allowance(self) -> int | None:
        """The nodes after which the next pass has overshot."""
        return 4 * (self.nodes + self.depth) if self.leaping else None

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
