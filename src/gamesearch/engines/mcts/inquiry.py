"""Growing the tree for one call of the engine, within its budget."""

import sys
from random import Random
from typing import Generic

from gamesearch.engines.mcts.guesses import Guesses
from gamesearch.engines.mcts.kernel import MODULUS
from gamesearch.engines.mcts.node import OPEN, PROVEN
from gamesearch.engines.mcts.runner import Runner
from gamesearch.engines.meter import Halt, Meter
from gamesearch.errors import LimitError, UsageError, shown
from gamesearch.protocols import CHANCE, A, S
from gamesearch.result import Stopped

_MOST_ROLLS = 200  # in a row, under a budget that has only a depth


class Inquiry(Generic[S, A]):
    """With `every_action`, the root keeps all its legal actions, and settles each."""

    def __init__(
        self,
        runner: Runner[S, A],
        rules: Guesses[S, A],
        state: S,
        meter: Meter,
        rng: Random | None = None,
        *,
        every_action: bool = False,
    ) -> None:
        self.runner, self.rules, self.state, self.meter = runner, rules, state, meter
        self._rng, self._every_action = rng, every_action
        self.simulations = 0
        self.stopped: Stopped = "depth"

    def run(self, until: int = sys.maxsize) -> bool:
        """Search to the end (True), or only to `until` nodes in all."""
        runner, meter = self.runner, self.meter
        if meter.gave_up:
            self.stopped = "cancelled"
            return True
        if runner.asker is not meter:  # another call may come between the results of `deepen`
            self._pose()
        runner.kernel.nodes, runner.kernel.simulations = meter.nodes, self.simulations
        try:
            stopped = self._advance(until)
        except Halt as halt:
            stopped = halt.reason
        except BaseException:
            runner.reusable = False  # Ctrl-C can land in the middle of a change to the tree
            raise
        meter.nodes, self.simulations = runner.kernel.nodes, runner.kernel.simulations
        self.stopped = stopped or "depth"
        return stopped is not None

    def _pose(self) -> None:
        runner, depth = self.runner, self.meter.budget.depth
        # A horizon, or a root widened past the shortlist, suits only the call that asked for it.
        ordinary = depth is None and not (self._every_action and self.rules.ordered)
        runner.pose(self.state, min(depth or sys.maxsize, sys.maxsize), self._every_action)
        if not (ordinary and runner.reusable):
            runner.forget()
        runner.reusable, runner.asker = ordinary, self.meter
        for seat in range(self.rules.players):
            runner.kernel.sums[seat] = 0.0
        if self._rng is not None:
            runner.kernel.random = self._rng.randrange(1, MODULUS)

    def _advance(self, until: int) -> Stopped | None:
        runner, meter = self.runner, self.meter
        rules = self.rules.watched(meter.check_clock) if meter.timed else self.rules
        pause = min(meter.nodes + meter.room, until)
        meter.check_clock()
        while not runner.advance(rules, pause):
            kernel = runner.kernel  # native mode may have replaced it
            self._check_growth()
            if kernel.pool.nodes[kernel.root].status > OPEN:
                break
            meter.check_clock()
            if kernel.nodes >= pause:
                return "nodes" if pause < until or pause == meter.budget.nodes else None
        kernel = runner.kernel
        return "solved" if kernel.pool.nodes[kernel.root].status == PROVEN else "depth"

    def _check_growth(self) -> None:
        kernel, pool = self.runner.kernel, self.runner.kernel.pool
        if pool.full and pool.nodes[kernel.root].child == 0:
            raise UsageError(
                f"A tree_size of {pool.size:,} cannot hold the moves of {shown(self.state)}."
            )
        if self.meter.runs_out or self.meter.budget.depth is None:
            return
        if pool.full:
            raise LimitError(
                f"The tree is full at {pool.size:,} nodes, short of the depth asked for from "
                f"{shown(self.state)}. Give the budget nodes or seconds too, or raise tree_size."
            )
        # Re-rolls cost no depth, and a chain of them would take hours to fill the tree.
        rolls, place = 0, pool.nodes[pool.used].parent
        while place != 0 and (node := pool.nodes[place]).player == CHANCE:
            rolls, place = rolls + (pool.nodes[node.child].sibling != 0), node.parent
            if rolls > _MOST_ROLLS:
                raise LimitError(
                    f"Chance moves more than {_MOST_ROLLS} times in a row after "
                    f"{shown(node.state)}, as in an endless re-roll, so the depth asked for may "
                    "never be reached. Give the budget nodes or seconds too."
                )
