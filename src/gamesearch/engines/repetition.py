"""Noticing repeated positions, so that a player who is ahead does not go round in circles.

A search sees only what lies ahead, so of two moves with one value it cannot tell which leads back.
An engine therefore remembers the positions that it has been through since it got ahead. A game
whose states carry their own history, as in chess, lists them itself in `repetition_keys`.

This only breaks ties at the root. It changes no value, so the transposition table stays true.
"""

from collections import deque
from collections.abc import Callable, Hashable, Sequence
from typing import Generic

from gamesearch.protocols import CHANCE, A, S
from gamesearch.rules import Rules

_MOST_MOVES = 1_000  # that are remembered for one seat
_MOST_REPLIES = 200  # nodes spent on the others' replies to one move


class Repetitions(Generic[S, A]):
    """One seat's latest moves. Call `begin` before a search for a move, and `end` after it."""

    def __init__(self, rules: Rules[S, A], seat: int) -> None:
        self._rules, self._seat = rules, seat
        self._moves: deque[tuple[S, S]] = deque()  # the states before and after each
        self._times: dict[S, deque[int]] = {}  # when each of those states arose
        self._now = 0

    def begin(self, root: S, apply: Callable[[S, A], S], room: int) -> None:
        """Decide whether `root` belongs to the remembered game. `apply` counts nodes."""
        if root in self._times and not self._follows(root, apply, min(_MOST_REPLIES, room // 4)):
            if self._moves[-1][0] == root:  # the same question again deserves the same answer
                self._drop(self._moves.pop(), deque.pop)
            else:
                self._forget()

    def rank(self, root: S, child: S) -> int:
        """0 if the position in `child`, one move after `root`, is new, and more for a worse repeat.

        A game with `repetition_keys` has rules that count them. In any other, the position that
        arose longest ago is best, since that never steps back and forth if there is a way on.
        """
        if self._rules.has_repetition_keys:
            return self._count_in_keys(child)
        return self._now + 1 if child == root else self._times.get(child, [0])[-1]

    def rank_by_reply(self, child: S, apply: Callable[[S, A], S]) -> int:
        """The same for the opponent's reply, if that can bring a position about for a third time.

        In chess that would let them claim a draw. It costs nodes only once a position has repeated.
        """
        rules = self._rules
        if not rules.has_repetition_keys or rules.is_terminal(child):
            return 0
        keys = rules.repetition_keys(child)
        if rules.mover(child) in (self._seat, CHANCE) or not _has_repeat(keys):
            return 0
        replies = rules.legal_actions(child)[:_MOST_REPLIES]
        most = max(self._count_in_keys(apply(child, reply)) for reply in replies)
        return most if most >= 2 else 0

    def end(self, root: S, child: S | None, value: float) -> None:
        """Note the chosen move, which leads to `child` (if it was applied) and is worth `value`."""
        rules = self._rules
        if child is None or rules.has_repetition_keys or not self._is_ahead(root, value):
            self._forget()
            return
        self._moves.append((root, child))
        for state in root, child:
            self._now += 1
            self._times.setdefault(state, deque()).append(self._now)
        if len(self._moves) > _MOST_MOVES:
            self._drop(self._moves.popleft(), deque.popleft)

    def _is_ahead(self, root: S, value: float) -> bool:
        """A lone move may have had no real search, so its value changes nothing."""
        rules = self._rules
        return rules.wants_to_finish(value) or (bool(self._moves) and len(rules.actions(root)) == 1)

    def _count_in_keys(self, state: S) -> int:
        *earlier, own = self._rules.repetition_keys(state)
        return earlier.count(own)

    def _follows(self, root: S, apply: Callable[[S, A], S], nodes: int) -> bool:
        """Whether the others' replies to our last move can lead to `root`, breadth first.

        If the nodes run out we suppose so. Forgetting by mistake could make a game last for ever.
        """
        rules, waiting = self._rules, deque([self._moves[-1][1]])
        if waiting[0] == root:
            return True
        while waiting:
            state = waiting.popleft()
            if rules.is_terminal(state) or rules.mover(state) == self._seat:
                continue
            for reply in rules.possible_moves(state):
                if (nodes := nodes - 1) < 0:
                    return True
                waiting.append(apply(state, reply))
                if waiting[-1] == root:
                    return True
        return False

    def _drop(self, states: tuple[S, S], pop: Callable[[deque[int]], int]) -> None:
        for state in states:
            pop(self._times[state])
            if not self._times[state]:
                del self._times[state]

    def _forget(self) -> None:
        self._moves.clear()
        self._times.clear()


def _has_repeat(keys: Sequence[Hashable]) -> bool:
    try:
        return len(set(keys)) < len(keys)
    except TypeError:  # counting needs only ==, so such keys still work
        return True
