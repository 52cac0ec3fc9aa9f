"""Holding one search to its budget."""

import math
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from threading import Event
from time import perf_counter, sleep

from gamesearch.budget import Budget
from gamesearch.errors import UsageError, shown
from gamesearch.result import Stopped


class Halt(Exception):  # noqa: N818 (a signal, not an error)
    """Unwinds a search whose budget is spent."""

    def __init__(self, reason: Stopped) -> None:
        self.reason = reason


class AllowanceSpent(Halt):
    """Unwinds one piece of work, while the budget still has nodes."""


class Meter:
    """Counts nodes and watches the clock."""

    def __init__(self, budget: Budget, stop: Event | None) -> None:
        if not isinstance(budget, Budget):
            raise UsageError(f"Pass a Budget, such as Budget(nodes=400), not {shown(budget)}.")
        if stop is not None and not hasattr(stop, "is_set"):
            raise UsageError(f"stop= must be a threading.Event, not {shown(stop)}.")
        self.budget = budget
        self.nodes = 0
        self._began = perf_counter()
        self._deadline = self._began + (budget.seconds or math.inf)
        self._stop = stop
        self.gave_up = False  # waiting for its turn, and so must leave the engine alone
        self._node_limit = self._cap = min(budget.nodes or sys.maxsize, sys.maxsize)
        self.runs_out = budget.nodes is not None or self._deadline < math.inf
        self.timed = stop is not None or self._deadline < math.inf

    @property
    def seconds(self) -> float:
        return perf_counter() - self._began

    @property
    def room(self) -> int:
        """The nodes that may still be spent."""
        return self._cap - self.nodes

    def wait(self, seconds: float) -> bool:
        """Sleep off the clock. False if the search is stopped instead."""
        self.gave_up = self._stop is not None and self._stop.is_set()
        if not self.gave_up:
            spent = self.seconds
            sleep(seconds)
            self._began = perf_counter() - spent
            self._deadline = self._began + (self.budget.seconds or math.inf)
        return not self.gave_up

    def check_clock(self) -> None:
        if self._stop is not None and (self.gave_up or self._stop.is_set()):
            raise Halt("cancelled")
        if perf_counter() >= self._deadline:
            raise Halt("seconds")

    def out_of_room(self) -> Halt:
        return Halt("nodes") if self._cap == self._node_limit else AllowanceSpent("nodes")

    def spend_node(self) -> None:
        if self.nodes >= self._cap:
            raise self.out_of_room()
        if self.timed:
            self.check_clock()
        self.nodes += 1

    @contextmanager
    def allowing(self, nodes: int | None) -> Iterator[None]:
        """Hold a piece of work to a share of the budget."""
        outer = self._cap
        if nodes is not None:
            self._cap = min(outer, self.nodes + nodes)
        try:
            yield
        finally:
            self._cap = outer
