"""Solve Connect Four positions beside the C++ solver BitBully, and print ratios of CPU time.

    python benchmarks/connect_four.py             seeded positions
    python benchmarks/connect_four.py FILE        a line each: columns from 1, then the score

Needs the extra `bench`. Both solvers start each position with an empty table, and emptying it is
not timed. BitBully has no opening book.
"""

import argparse
import codecs
import sys
import time
from collections.abc import Callable
from pathlib import Path
from random import Random
from typing import Any

from attrs import define, frozen

from gamesearch import AlphaBeta, GameSearchError
from gamesearch.examples.connect_three import ConnectN, Position, computer

GAME = ConnectN(7, 6, 4, scored=True)
LARGEST_FILE = 10_000_000  # bytes


@frozen
class Puzzle:
    place: str
    columns: tuple[int, ...]
    state: Position
    score: int | None = None


@define
class Tally:
    seconds: float = 0.0
    nodes: int = 0

    def timed(self, solve: Callable[[], Any]) -> Any:
        began = time.process_time()
        answer = solve()
        self.seconds += time.process_time() - began
        return answer

    def solve(self, engine: AlphaBeta[Position, int], puzzle: Puzzle) -> float:
        engine.clear()
        result = self.timed(lambda: engine.search(puzzle.state))
        self.nodes += result.nodes
        return float(result.value)


def seeded_puzzles(count: int, stones: int, seed: int) -> list[Puzzle]:
    """Random play that throws nothing away at once, stopped while the outcome is still open."""
    rng, puzzles = Random(seed), list[Puzzle]()
    while len(puzzles) < count:
        state, columns = GAME.initial(), list[int]()
        while len(set(GAME.bounds(state, 0))) == 2:
            if len(columns) == stones:
                puzzles.append(Puzzle(f"position {len(puzzles) + 1}", tuple(columns), state))
                break
            columns.append(rng.choice(GAME.candidates(state)))
            state = GAME.apply(state, columns[-1])
    return puzzles


def read_puzzles(path: Path) -> list[Puzzle]:
    with path.open("rb") as file:
        data = file.read(LARGEST_FILE + 1)
    if len(data) > LARGEST_FILE:
        raise ValueError(f"{path} is past the limit of {LARGEST_FILE:,} bytes.")
    wide = data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    lines = data.decode("utf-16" if wide else "utf-8-sig", errors="replace").splitlines()
    puzzles = [
        parse_puzzle(f"{path}, line {number}", line)
        for number, line in enumerate(lines, 1)
        if line.strip()
    ]
    if not puzzles:
        raise ValueError(f"{path} holds no positions.")
    return puzzles


def parse_puzzle(place: str, line: str) -> Puzzle:
    moves, *rest = line.replace("\N{MINUS SIGN}", "-").split()
    state, columns = GAME.initial(), []
    try:
        for text in moves:
            columns.append(GAME.parse_action(state, text))
            state = GAME.apply(state, columns[-1])
            if GAME.is_terminal(state):
                raise ValueError(f"The game is over after move {len(columns)}.")
        if len(rest) > 1 or not all(text.lstrip("+-").isdecimal() for text in rest):
            raise ValueError("After the moves, give one whole score or nothing.")
        return Puzzle(place, tuple(columns), state, int(rest[0]) if rest else None)
    except ValueError as error:
        raise ValueError(f"{place}: {error}") from None


def compare(puzzles: list[Puzzle], every: int) -> None:
    import bitbully

    began = time.perf_counter()
    native = computer(GAME, native=True)
    print(f"Building the compiled engine took {time.perf_counter() - began:.1f} s.")
    interpreted, peer = computer(GAME), bitbully.BitBully(opening_book=None)

    ours, theirs, slow, ours_on_slow = Tally(), Tally(), Tally(), 0.0
    for index, puzzle in enumerate(puzzles):
        before = ours.seconds
        scores = {"compiled": ours.solve(native, puzzle)}
        board = bitbully.Board(list(puzzle.columns))
        peer.reset_transposition_table()
        scores["BitBully"] = theirs.timed(lambda board=board: peer.mtdf(board))
        if every and index % every == 0:
            scores["interpreted"] = slow.solve(interpreted, puzzle)
            ours_on_slow += ours.seconds - before
        if puzzle.score is not None:
            scores["the file"] = puzzle.score
        if len(set(scores.values())) > 1:
            sys.exit(f"The scores differ at {puzzle.place}: {scores}")

    print(f"All scores agree on {len(puzzles)} positions.")
    print(f"compiled     {ours.seconds:8.2f} s  {ours.nodes / len(puzzles):,.0f} nodes a position")
    print(f"BitBully     {theirs.seconds:8.2f} s")
    print(f"Compiled takes {ours.seconds / theirs.seconds:.2f} times BitBully's time.")
    if every:
        print(f"interpreted  {slow.seconds:8.2f} s  on one position in {every}")
        print(f"Compiled is {slow.seconds / ours_on_slow:.0f} times faster than interpreted there.")


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("file", nargs="?", type=Path)
    parser.add_argument("--count", type=int, default=100, help="seeded positions (100)")
    parser.add_argument(
        "--stones",
        type=int,
        default=16,
        choices=range(37),
        metavar="0..36",
        help="on each one's board (16)",
    )
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument(
        "--interpret-every",
        type=int,
        default=10,
        metavar="N",
        help="also solve every Nth position interpreted (10); 0 for none",
    )
    options = parser.parse_args()
    if options.count < 1 or options.interpret_every < 0:
        parser.error("--count must be 1 or more, and --interpret-every 0 or more.")
    try:
        if options.file is None:
            puzzles = seeded_puzzles(options.count, options.stones, options.seed)
        else:
            puzzles = read_puzzles(options.file)
        compare(puzzles, options.interpret_every)
    except ImportError as error:
        sys.exit(f'{error}. In a clone of gamesearch, run pip install ".[bench]"')
    except (OSError, ValueError, GameSearchError) as error:
        sys.exit(str(error))


if __name__ == "__main__":
    main()
