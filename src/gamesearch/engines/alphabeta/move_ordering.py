"""Move ordering: the sooner alpha-beta meets the best move, the more of the others it cuts off.

Four guesses are used, in this order:

1. The hash move, which was best when this state was last searched.
2. The noisy actions, such as captures, if the engine was given `quiescence=`.
3. The killer move, which caused the latest cutoff at this ply. Sibling states are often alike.
4. The history heuristic, which favours moves that have caused cutoffs anywhere in the tree.

Order changes only how many nodes a search takes, and never its value. So a wrong guess is safe.
`native/storage.py` has the compiled forms of the methods that need Python's lists and dicts.
"""

from collections import defaultdict
from collections.abc import Sequence
from typing import Generic

from gamesearch.engines.layout import Kept, struct
from gamesearch.protocols import A
from gamesearch.rules import require_hashable

_MOST_ACTIONS = 2**15  # in the history, so that memory stays flat if no action ever repeats
_DEEPEST_REWARD = 100  # an unlimited depth is huge, and its square would overflow the sums


@struct
class MoveList(Generic[A]):
    """The moves of the state that is being searched at one ply."""

    actions: list[A]
    count: int
    tried: int  # how many have been searched, and so the index of the next
    best: int  # the index of the move that last narrowed the window, or -1

    has_hash_move: bool
    hash_move: A
    has_killer: bool
    killer: Kept[A]  # stays for the next state at this ply

    def __init__(self) -> None:
        self.has_killer = False

    def fill(self, actions: Sequence[A]) -> None:
        self.actions, self.count, self.tried = list(actions), len(actions), 0

    def order(self, history: "History[A]", maximising: bool) -> None:
        history.sort(maximising, self)
        if self.has_killer:
            self.move_to_front(self.killer)

    def put_first(self, actions: Sequence[A]) -> None:
        for index in range(len(actions) - 1, -1, -1):
            self.move_to_front(actions[index])

    def move_to_front(self, action: A) -> None:
        """The action comes from another state, and is ignored if it is not legal in this one."""
        actions = self.actions
        if actions[0] != action and action in actions:
            actions.insert(0, actions.pop(actions.index(action)))

    def note_cutoff(self, history: "History[A]", maximising: bool, depth: int) -> None:
        """A cutoff far from the horizon saves more nodes, so it earns a larger reward."""
        self.killer, self.has_killer = self.actions[self.best], True
        if depth > _DEEPEST_REWARD:
            depth = _DEEPEST_REWARD
        history.reward(maximising, self.killer, depth * depth)


class History(Generic[A]):
    """Each action's rewards for cutoffs, kept apart for the minimisers and the maximiser."""

    def __init__(self) -> None:
        self.clear()

    def clear(self) -> None:
        self._rewards: tuple[dict[A, int], ...] = (defaultdict(int), defaultdict(int))

    def reward(self, maximising: bool, action: A, amount: int) -> None:
        self._rewards[maximising][action] += amount

    def sort(self, maximising: bool, moves: MoveList[A]) -> None:
        """Put the most rewarded first. Equals keep their order."""
        rewards = self._rewards[maximising]
        if len(rewards) > _MOST_ACTIONS:
            rewards.clear()
        try:
            moves.actions.sort(key=rewards.__getitem__, reverse=True)
        except TypeError:
            for action in moves.actions:
                require_hashable("action", action)
            raise
