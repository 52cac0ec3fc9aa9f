"""The transposition table: what earlier searches found, in case a state is reached again.

Because of cutoffs, a search often learns only bounds on a value. So entries hold a lower and an
upper bound, which are equal if the value is known. There are two kinds of entry:

- A `Proof` holds bounds that rest on finished games, and on no estimate. They stay true however
  deep a later search looks. It also holds the state's hash move. A state has one for each view.
- An `Estimate` holds bounds that rest on the evaluator, and are reused only at the same depth.
  A state has one for each view and depth.

A view is the seat whose values are meant, and whether the search counted only finished games.

Chess programs also reuse an estimate from a deeper search. We do not, so that the value at a depth
is always Expectiminimax's, whatever was searched before.
"""

from collections import defaultdict
from collections.abc import Callable, Hashable
from typing import Any, Generic, TypeVar

from gamesearch.engines.alphabeta.move_ordering import MoveList
from gamesearch.engines.base import UNLIMITED
from gamesearch.engines.layout import Int32, Kept, struct
from gamesearch.protocols import A
from gamesearch.rules import require_hashable
from gamesearch.values import LOSS, WIN, Bounds

K = TypeVar("K")  # the game's key for a state, or else the state itself

DEFAULT_SIZE = 100_000
_NODES_PER_CREDIT = 8
_MOST_CREDIT = 2**30
_MOST_SECOND_CHANCES = 8  # in one eviction


@struct
class Proof(Generic[K, A]):
    """The state's true value lies from `lower` to `upper`.

    Each bound is reused only by a search that looks as deep as the one that proved it. A shallower
    search would not see it unaided, and could then mistake a long win for the shortest.
    """

    key: Kept[K]
    tag: Int32  # the view
    credit: Int32  # grows with the nodes that the entry saves, and guards it from eviction
    lower: float
    upper: float
    lower_depth: Int32
    upper_depth: Int32
    hash_move: Kept[A]  # the best move found, which is searched first next time
    has_hash_move: bool
    has_estimates: bool  # whether looking for an `Estimate` is worth the time

    def reset(self) -> None:
        self.lower, self.upper = LOSS, WIN
        self.credit = self.lower_depth = self.upper_depth = 0
        self.has_hash_move = self.has_estimates = False


@struct
class Estimate(Generic[K]):
    """The state's value at one depth lies from `lower` to `upper`.

    It also keeps what the search at that depth proved. Say that depth 2 proves a draw or better,
    and depth 6 a win. The `Proof` then holds only the win, which a search of depth 2 may not use.
    """

    key: Kept[K]
    tag: Int32  # the view and the depth, as one number
    credit: Int32
    lower: float
    upper: float
    proven_lower: float
    proven_upper: float
    earned: float  # the only running score at which it holds, for estimates that do not add up

    def reset(self) -> None:
        self.lower = self.proven_lower = LOSS
        self.upper = self.proven_upper = WIN
        self.credit, self.earned = 0, 0.0


class TranspositionTable(Generic[A]):
    proofs: "Entries[Proof[Any, Any]]"
    estimates: "Entries[Estimate[Any]]"
    views: int

    def __init__(self, size: int, views: int) -> None:
        self.proofs, self.estimates = Entries(Proof, size), Entries(Estimate, size)
        self.views = views

    def probe(
        self,
        key: Any,
        view: int,
        depth: int,
        bounds: Bounds,
        proven: Bounds,
        moves: MoveList[A],
        earned: float,
    ) -> None:
        """Tighten `bounds` and `proven` by what is stored, and give `moves` the hash move."""
        proof = self.proofs.find(key, view)
        if proof.has_hash_move:
            moves.hash_move, moves.has_hash_move = proof.hash_move, True
        if proof.lower_depth <= depth and proof.lower > proven.lower:
            bounds.lower = proven.lower = proof.lower
        if proof.upper_depth <= depth and proof.upper < proven.upper:
            bounds.upper = proven.upper = proof.upper
        if proof.has_estimates and depth != UNLIMITED:
            estimate = self.estimates.find(key, depth * self.views + view)
            if estimate.earned != earned:
                return
            if estimate.lower > bounds.lower:
                bounds.lower = estimate.lower
            if estimate.upper < bounds.upper:
                bounds.upper = estimate.upper
            if estimate.proven_lower > proven.lower:
                proven.lower = estimate.proven_lower
            if estimate.proven_upper < proven.upper:
                proven.upper = estimate.proven_upper

    def store(
        self,
        key: Any,
        view: int,
        depth: int,
        bounds: Bounds,
        proven: Bounds,
        moves: MoveList[A],
        nodes: int,
        earned: float,
    ) -> None:
        """Keep what a search of `depth`, which took `nodes`, found."""
        credit = nodes // _NODES_PER_CREDIT
        proof = self.proofs.find_or_add(key, view)
        if credit > proof.credit:
            proof.credit = min(credit, _MOST_CREDIT)
        if moves.best >= 0:
            proof.hash_move, proof.has_hash_move = moves.actions[moves.best], True
        # The tighter bound is kept, or of two equal ones, the one that needs less depth.
        lower, upper = proven.lower, proven.upper
        if lower > proof.lower or (lower == proof.lower and depth < proof.lower_depth):
            proof.lower, proof.lower_depth = lower, depth
        if upper < proof.upper or (upper == proof.upper and depth < proof.upper_depth):
            proof.upper, proof.upper_depth = upper, depth

        covers_lower = proof.lower >= bounds.lower and proof.lower_depth <= depth
        covers_upper = proof.upper <= bounds.upper and proof.upper_depth <= depth
        if not (covers_lower and covers_upper) and depth != UNLIMITED:
            proof.has_estimates = True
            estimate = self.estimates.find_or_add(key, depth * self.views + view)
            if credit > estimate.credit:
                estimate.credit = min(credit, _MOST_CREDIT)
            estimate.lower, estimate.upper, estimate.earned = bounds.lower, bounds.upper, earned
            estimate.proven_lower, estimate.proven_upper = lower, upper

    def clear(self) -> None:
        self.proofs.clear()
        self.estimates.clear()

    def new_search(self) -> None:
        """Only the compiled table cares which entries are from earlier searches."""

    def prefetch(self, key: Any, view: int) -> None:
        """Only the compiled table can start to read memory before `probe` needs it."""


E = TypeVar("E", Proof[Any, Any], Estimate[Any])


class Entries(Generic[E]):
    """At most `size` entries, found by key and tag. `native/storage.py` has its compiled form."""

    def __init__(self, blank: Callable[[], E], size: int) -> None:
        self.size = size
        self._blank: Callable[[], E] = blank
        self._missing: E = blank()
        self._missing.reset()
        self.clear()

    def clear(self) -> None:
        self._by_tag: dict[int, dict[Hashable, E]] = defaultdict(dict)
        self.slots: list[E] = []
        self.hand = 0

    def find(self, key: Hashable, tag: int) -> E:
        """The entry, or else a blank one, which must not be written to."""
        try:
            return self._by_tag[tag].get(key, self._missing)
        except TypeError:
            require_hashable("state or key", key)
            raise

    def find_or_add(self, key: Hashable, tag: int) -> E:
        index = self._by_tag[tag]
        entry = index.get(key)
        if entry is None:
            # Always a new object, indexed last, so Ctrl-C cannot leave old values under a new key.
            entry = self._blank()
            entry.reset()
            entry.key, entry.tag = key, tag
            if len(self.slots) < self.size:
                self.slots.append(entry)
            else:
                slot = slot_to_evict(self)
                self._by_tag[self.slots[slot].tag].pop(self.slots[slot].key, None)
                self.slots[slot] = entry
            index[key] = entry
        return entry


def slot_to_evict(entries: Any) -> int:
    """The replacement scheme, which is the clock algorithm of a page cache.

    A hand goes round the slots. An entry with credit is spared, but keeps only a quarter of it.
    No hash is looked at, so every run evicts alike, whatever Python's hash seed is.
    """
    hand: int = entries.hand
    for _ in range(_MOST_SECOND_CHANCES):
        hand = hand + 1 if hand + 1 < entries.size else 0
        entry = entries.slots[hand]
        if entry.credit == 0:
            break
        entry.credit //= 4
    entries.hand = hand
    return hand
