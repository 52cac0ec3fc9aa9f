"""Connect Four positions to solve: seeded, or from a file in the form of Pons's test sets."""

from pathlib import Path
from random import Random

from attrs import frozen

from gamesearch.examples.connect_three import ConnectN, Position
from gamesearch.files import read_text

GAME = ConnectN(7, 6, 4, scored=True)
LARGEST_FILE = 10_000_000  # bytes


@frozen
class Puzzle:
    place: str
    columns: tuple[int, ...]
    state: Position
    score: int | None = None


def seeded_puzzles(count: int, stones: int) -> list[Puzzle]:
    """Random play that throws nothing away at once, stopped while the outcome is still open."""
    rng, puzzles = Random(0), list[Puzzle]()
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
    lines = read_text(path, LARGEST_FILE).splitlines()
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
