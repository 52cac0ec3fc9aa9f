"""Running the kernel."""

from typing import Any, Generic

from gamesearch.engines.mcts.guesses import Guesses
from gamesearch.engines.mcts.kernel import ROOTING, Kernel
from gamesearch.engines.mcts.pool import Pool
from gamesearch.protocols import A, S

DEFAULT_TREE_SIZE = 300_000
PATIENCE = 10_000


class Runner(Generic[S, A]):
    """Runs an interpreted kernel. Native mode overrides how it is advanced."""

    def __init__(self, kernel: Kernel[S, A], patience: int = PATIENCE) -> None:
        self.kernel = kernel
        kernel.patience = patience
        self.reusable = False  # whether the next search may start from this tree
        self.asker: object = None  # which call the kernel is working for

    def pose(self, state: S, max_depth: int, every_action: bool) -> None:
        kernel = self.kernel
        kernel.stage, kernel.max_depth, kernel.every_action = ROOTING, max_depth, every_action
        kernel.state = state

    def advance(self, rules: Guesses[S, A], pause: int) -> bool:
        self.kernel.rules = rules
        return self.kernel.advance(pause)

    def children(self, node: Any) -> list[int]:
        places, place = [], node.child
        while place != 0:
            places.append(place)
            place = self.kernel.pool.nodes[place].sibling
        return places

    def forget(self) -> None:
        """At once: the nodes stay allocated, to be written over."""
        pool = self.kernel.pool
        self.kernel.root = pool.used = pool.spare = 0
        pool.full, self.asker = False, None

    def clear(self) -> None:
        self.kernel.pool = Pool(self.kernel.pool.size)
        self.forget()
