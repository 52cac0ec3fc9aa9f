"""Running the kernel, within a budget."""

import sys
from typing import Any, Generic

from gamesearch.engines import limits
from gamesearch.engines.alphabeta.frame import BELOW, INSIDE, Frame
from gamesearch.engines.alphabeta.kernel import Kernel
from gamesearch.engines.meter import Meter
from gamesearch.engines.search import BOTTOMLESS, Score
from gamesearch.protocols import A, S
from gamesearch.rules import Rules
from gamesearch.values import LOSS

# With no horizon a cycle would be followed for ever, so such a search gives up early.
BOTTOMLESS_STEPS = 1_000
DEFAULT_TABLE_SIZE = 100_000


class Runner(Generic[S, A]):
    """Runs an interpreted kernel. Native mode overrides how it is advanced."""

    def __init__(self, kernel: Kernel[S, A]) -> None:
        self.kernel = kernel
        self.root: Frame[S, A, Any] = kernel.stack.frames[0]

    def begin(self) -> None:
        """A call of the engine begins."""

    def score(
        self,
        rules: Rules[S, A],
        meter: Meter,
        state: S,
        seat: int,
        depth: int,
        alpha: float,
        beta: float,
    ) -> Score:
        room = meter.room
        self.pose(state, seat, depth, alpha, beta)
        try:
            while True:
                if meter.timed:
                    meter.check_clock()
                finished = self.advance(rules, room)
                kernel, root = self.kernel, self.root  # native mode may have replaced them
                if finished:
                    return Score(root.value, root.low, root.high)
                if kernel.ply >= kernel.max_ply:
                    raise limits.line_too_long(kernel.stack.frames[kernel.ply].state)
                if kernel.nodes >= room:
                    raise meter.out_of_room()
        finally:
            meter.nodes += self.kernel.nodes

    def pose(self, state: S, seat: int, depth: int, alpha: float, beta: float) -> None:
        kernel = self.kernel
        kernel.seat, kernel.ply, kernel.nodes = seat, 0, 0
        kernel.max_ply = BOTTOMLESS_STEPS if depth == BOTTOMLESS else limits.MAX_STEPS
        self.put_at_root(state)
        # A root move is given a floor when it is not expected to beat another.
        self.root.ask(depth, alpha, beta, BELOW if alpha > LOSS else INSIDE)

    def put_at_root(self, state: S) -> None:
        self.root.state = state

    def advance(self, rules: Rules[S, A], room: int = sys.maxsize) -> bool:
        """Interpreted, the rules themselves watch the clock, so there is no need to pause."""
        self.kernel.rules = rules
        return self.kernel.advance(room)

    def clear(self) -> None:
        kernel = self.kernel
        for store in kernel.table.proofs, kernel.table.estimates, kernel.history, kernel.stack:
            store.clear()
        self.root = kernel.stack.frames[0]
