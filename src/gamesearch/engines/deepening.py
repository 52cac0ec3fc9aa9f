"""Iterative deepening: pass after pass, until the question is solved or the budget is spent."""

from collections.abc import Iterator
from contextlib import suppress
from typing import Generic

from gamesearch.engines import limits
from gamesearch.engines.meter import AllowanceSpent, Halt
from gamesearch.engines.questions import Question
from gamesearch.engines.schedule import Schedule
from gamesearch.errors import LimitError
from gamesearch.protocols import A, S
from gamesearch.result import Stopped

# An attempt at a proof may spend this much for each node of deepening, and a little more.
_PROOF_SHARE = 32
_PROOF_HEAD_START = 20_000
# A line that overflows in a pass shallower than this is endless chance, not just a long game.
_LONG_GAME = 1_000


class Deepening(Generic[S, A]):
    """Iterating runs the passes, and pauses after each but the last. Then `stopped` says why.

    A search that is certain to reach its depth leaves passes out, unless `every_pass` is wanted.
    """

    def __init__(self, question: Question[S, A], *, every_pass: bool = False) -> None:
        self._question = question
        self._meter = meter = question.search.meter
        last = min(meter.budget.depth or limits.MAX_DEPTH, limits.MAX_DEPTH)
        may_be_cut_short = meter.budget.depth is None or meter.runs_out or meter.timed
        self._skips = skips = not (every_pass or may_be_cut_short)
        if skips and not question.search.prunes:
            self._schedule = Schedule(last, first=last)  # move order would save nothing
        else:
            self._schedule = Schedule(last, by_twos=skips and question.leaps_well)
        # With `bounds`, a search with no horizon solves a game far sooner than deepening does.
        # But it may never end, so the two take turns, and share what they learn in the table.
        unlimited = not meter.runs_out and meter.budget.depth is None
        self._proving = unlimited and question.search.rules.has_bounds
        self._proof_nodes = 0
        self.stopped: Stopped = "depth"

    @property
    def depth(self) -> int:
        return self._schedule.reached

    def __iter__(self) -> Iterator[None]:
        question, schedule = self._question, self._schedule
        try:
            while True:
                if not self._make_pass():
                    continue
                if question.solved or schedule.reached == schedule.last:
                    break
                if not self._skips:
                    question.explain()  # now, as there may be no nodes left for it later
                yield
                if self._proving:
                    self._attempt_proof()
                    if question.solved:
                        break
        except Halt as halt:
            self.stopped = halt.reason
            return
        if question.solved:
            self.stopped = "solved"
        elif schedule.last != self._meter.budget.depth and not self._meter.runs_out:
            raise limits.never_solved(question.search.root)

    def _make_pass(self) -> bool:
        schedule, meter = self._schedule, self._meter
        before = meter.nodes
        meter.check_clock()
        try:
            with meter.allowing(schedule.allowance):
                landed = self._question.look_ahead(schedule.depth, schedule.leaping)
        except AllowanceSpent:
            landed = False
        except LimitError:
            if meter.runs_out and schedule.depth >= _LONG_GAME:
                raise Halt("depth") from None
            raise
        if landed:
            schedule.finished(meter.nodes - before)
        else:
            schedule.overshot()
        return landed

    def _attempt_proof(self) -> None:
        meter = self._meter
        before = meter.nodes
        allowance = _PROOF_HEAD_START + _PROOF_SHARE * self._schedule.nodes - self._proof_nodes
        # An attempt starts again from the root, which a small allowance would not repay.
        if 2 * allowance < self._proof_nodes:
            return
        try:
            with suppress(AllowanceSpent), meter.allowing(allowance):
                self._question.prove()
        except LimitError:
            self._proving = False  # it met a cycle, or a line too long to follow blindly
        self._proof_nodes += meter.nodes - before
