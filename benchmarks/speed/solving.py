"""Solving Connect Four, compiled, beside the C++ solver BitBully with no opening book.

Both keep their tables from one position to the next, or else both empty them, which is not timed.
"""

from collections.abc import Iterator, Mapping
from itertools import product

import bitbully

from gamesearch.examples.connect_three import computer

from .figures import Figure, cpu_time, require_agreement
from .puzzles import GAME, Puzzle


def solving(repeats: int, sets: Mapping[str, list[Puzzle]]) -> Iterator[Figure]:
    engine, peer = computer(GAME, native=True), bitbully.BitBully(opening_book=None)
    for (name, puzzles), tables in product(sets.items(), ("kept", "cleared")):
        ratios = []
        for _ in range(repeats):
            ours = theirs = 0.0
            for puzzle in puzzles:
                if tables == "cleared" or puzzle is puzzles[0]:
                    engine.clear()
                    peer.reset_transposition_table()
                our_seconds, result = cpu_time(engine.search, puzzle.state)
                their_seconds, score = cpu_time(peer.mtdf, bitbully.Board(list(puzzle.columns)))
                ours, theirs = ours + our_seconds, theirs + their_seconds
                published = {} if puzzle.score is None else {"the file": puzzle.score}
                scores = {"ours": result.value, "BitBully": score, **published}
                require_agreement(scores, puzzle.place)
            ratios.append(ours / theirs)
        work = f"Compiled, solving {name} ({len(puzzles):,} positions), tables {tables}"
        yield Figure(work, "BitBully", ratios, "times as long", 1.5)
