"""A frame of the kernel's stack: the arguments, results and local variables of one call.

There is one frame for each ply, and every state that is searched at that ply uses it in turn.
"""

from typing import Generic

from gamesearch.engines.alphabeta.move_ordering import MoveList
from gamesearch.engines.alphabeta.star import ChanceNode
from gamesearch.engines.alphabeta.transposition_table import K
from gamesearch.engines.layout import struct
from gamesearch.protocols import A, S
from gamesearch.values import Bounds, Window

# How far a call has got.
CALLED, SEARCHING, RETURNED = 0, 1, 2


@struct
class Frame(Generic[S, A, K]):
    """One call of the recursive function.

    A `value` inside the window is the state's true value at this depth. One at or below alpha
    "fails low", and is only an upper bound. One at or above beta "fails high", and is only a lower
    bound. The search is fail-soft: such a bound may lie well outside the window.
    """

    # Its arguments.
    state: S
    depth: int  # below 0, it counts the actions of a quiescence search
    window: Window
    expected: int  # FAIL_LOW, INSIDE or FAIL_HIGH: a prediction, which only Star2 acts on
    is_probe: bool  # Star2 wants only the bound that one good move gives
    probe_target: float  # a bound that would be good enough for that

    # Its results.
    value: float
    bounds: Bounds  # on the value at this depth, which may rest on estimates
    proven: Bounds  # on the value at this and every greater depth, and so on the true value

    # Its local variables.
    stage: int
    key: K
    earned: float  # the game's running score, if it has one
    player: int
    maximising: bool  # whether that is the seat that moves at the root
    extended: bool  # by the engine's extend=, so its moves cost no depth
    quiescent: bool  # it is at or past the horizon, and only its noisy actions are searched
    nodes_before: int
    narrowed: Window  # the textbook's alpha and beta, which close in as moves are searched
    moves: MoveList[A]
    proven_by_moves: Bounds
    chance: ChanceNode[A]  # in place of `moves`, if the dice are to move

    def __init__(self) -> None:
        self.window, self.narrowed = Window(), Window()
        self.bounds, self.proven, self.proven_by_moves = Bounds(), Bounds(), Bounds()
        self.moves, self.chance = MoveList(), ChanceNode()

    def call(self, depth: int, alpha: float, beta: float, expected: int) -> None:
        self.window.alpha, self.window.beta = alpha, beta
        self.depth, self.expected = depth, expected
        self.is_probe, self.stage = False, CALLED

    def return_exactly(self, value: float) -> None:
        self.value = self.bounds.lower = self.bounds.upper = value
        self.stage = RETURNED

    def return_if_known(self) -> bool:
        """No search is needed if the bounds meet, or already put the value outside the window."""
        bounds = self.bounds
        if bounds.lower >= self.window.beta or bounds.lower >= bounds.upper:
            self.value = bounds.lower
        elif bounds.upper <= self.window.alpha:
            self.value = bounds.upper
        else:
            return False
        self.stage = RETURNED
        return True
