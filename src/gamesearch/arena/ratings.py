"""One rating for each agent, from the matches between them (Bradley and Terry's model)."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from gamesearch.arena.intervals import Z, imperfect
from gamesearch.arena.outcome import Match

_ELO = 400 / math.log(10)  # for each unit of log-odds

Matrix = list[list[float]]


class _Evidence(NamedTuple):
    a: int
    b: int
    games: int
    points: float
    variance: float  # of the points, as the match's interval gives it


def rate(names: Sequence[str], matches: Sequence[Match]) -> list[tuple[float, float]] | None:
    """Each Elo, about a mean of 0, with its 95% margin. None unless matches link all agents."""
    evidence = [_evidence(names, match) for match in matches]
    if len(names) < 2 or not _linked(len(names), evidence):
        return None
    strengths = [0.0] * len(names)
    for _ in range(200):  # Newton's method, in steps short enough to be safe
        surplus, curvature = _slopes(strengths, evidence)
        inverse = _inverted(curvature)
        steps = [sum(map(float.__mul__, row, surplus)) for row in inverse]
        longest = max(map(abs, steps))
        strengths = [
            old + step / max(1, longest) for old, step in zip(strengths, steps, strict=True)
        ]
        if longest < 1e-9:
            break
    # Each match's error reaches a rating through the inverse of the curvature.
    variances = [sum((row[e.a] - row[e.b]) ** 2 * e.variance for e in evidence) for row in inverse]
    pairs = zip(strengths, variances, strict=True)
    return [(_ELO * strength, _ELO * Z * math.sqrt(variance)) for strength, variance in pairs]


def _evidence(names: Sequence[str], match: Match) -> _Evidence:
    a, b = map(names.index, match.names)
    (low, high), games = match.score_interval, match.games
    spread = games * (high - low) / (2 * Z)
    return _Evidence(a, b, games, games * imperfect(match.score, games), spread * spread)


def _linked(count: int, evidence: list[_Evidence]) -> bool:
    reached, grown = {0}, True
    while grown:
        found = {end for e in evidence if e.a in reached or e.b in reached for end in (e.a, e.b)}
        grown, reached = not found <= reached, reached | found
    return len(reached) == count


def _slopes(strengths: list[float], evidence: list[_Evidence]) -> tuple[list[float], Matrix]:
    """The log-likelihood's gradient and curvature. The 1 in every cell pins the mean at 0."""
    surplus = [0.0] * len(strengths)
    curvature = [[1.0] * len(strengths) for _ in strengths]
    for a, b, games, points, _ in evidence:
        expected = (1 + math.tanh((strengths[a] - strengths[b]) / 2)) / 2
        weight = games * expected * (1 - expected)
        for one, other, sign in (a, b, 1), (b, a, -1):
            surplus[one] += sign * (points - games * expected)
            curvature[one][one] += weight
            curvature[one][other] -= weight
    return surplus, curvature


def _inverted(matrix: Matrix) -> Matrix:
    """By Gauss-Jordan elimination, which needs no pivoting on a positive definite matrix."""
    size = len(matrix)
    rows = [row + [float(i == j) for j in range(size)] for i, row in enumerate(matrix)]
    for index in range(size):
        pivot = [cell / rows[index][index] for cell in rows[index]]
        rows = [[cell - row[index] * p for cell, p in zip(row, pivot, strict=True)] for row in rows]
        rows[index] = pivot
    return [row[size:] for row in rows]
