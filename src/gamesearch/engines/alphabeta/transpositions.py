"""The rules for reusing earlier results, which keep a depth's value free of any history.

An entry belongs to one root seat. A proven bound is reused at its own depth or more. Anything
else is reused only at its own depth, and a state can have one such entry for each depth, so that
a game with cycles costs states times depth, not a tree's worth.
"""

from typing import Any, Generic

from gamesearch.engines.alphabeta.entries import Estimate, Proof
from gamesearch.engines.alphabeta.frame import Frame
from gamesearch.engines.alphabeta.storage import Table
from gamesearch.engines.search import BOTTOMLESS
from gamesearch.protocols import A, S

_MOST_CREDIT = 2**30


class Transpositions(Generic[S, A]):
    proofs: Table[Proof[Any, Any]]
    estimates: Table[Estimate[Any]]

    def __init__(self, proofs: Table[Proof[Any, Any]], estimates: Table[Estimate[Any]]) -> None:
        self.proofs, self.estimates = proofs, estimates

    def recall(self, frame: Frame[S, A, Any], seat: int, players: int) -> None:
        """Narrow the frame's bounds by what is known of its key."""
        has_horizon, tag = frame.depth != BOTTOMLESS, frame.depth * players + seat
        if has_horizon:
            self.estimates.expect(frame.key, tag)
        proof = self.proofs.find(frame.key, seat)
        if proof.hinted:
            frame.hint, frame.hinted = proof.hint, True
        if proof.low_depth <= frame.depth and proof.low > frame.low:
            frame.low = frame.floor = proof.low
        if proof.high_depth <= frame.depth and proof.high < frame.high:
            frame.high = frame.ceiling = proof.high
        if proof.estimated and has_horizon:
            known = self.estimates.find(frame.key, tag)
            if known.low > frame.low:
                frame.low = known.low
            if known.high < frame.high:
                frame.high = known.high
            if known.floor > frame.floor:
                frame.floor = known.floor
            if known.ceiling < frame.ceiling:
                frame.ceiling = known.ceiling

    def remember(self, frame: Frame[S, A, Any], seat: int, players: int, nodes: int) -> None:
        """Store a closed frame."""
        depth = frame.depth
        credit = (nodes - frame.first_node) >> 3
        proof = self.proofs.claim(frame.key, seat)
        if credit > proof.credit:
            proof.credit = min(credit, _MOST_CREDIT)
        if frame.best >= 0:
            proof.hint, proof.hinted = frame.moves[frame.best], True
        if frame.low > proof.low or (frame.low == proof.low and depth < proof.low_depth):
            proof.low, proof.low_depth = frame.low, depth
        if frame.high < proof.high or (frame.high == proof.high and depth < proof.high_depth):
            proof.high, proof.high_depth = frame.high, depth

        holds_floor = proof.low >= frame.floor and proof.low_depth <= depth
        holds_ceiling = proof.high <= frame.ceiling and proof.high_depth <= depth
        if not (holds_floor and holds_ceiling) and depth != BOTTOMLESS:
            proof.estimated = True
            known = self.estimates.claim(frame.key, depth * players + seat)
            if credit > known.credit:
                known.credit = min(credit, _MOST_CREDIT)
            known.floor, known.ceiling = frame.floor, frame.ceiling
            known.low, known.high = frame.low, frame.high
