"""Fixed searches, pinned. If one changes, so has the search. Make sure you meant it."""

from random import Random

import pytest

from benchmarks.speed.games import FOUR, KALAH, LEAN_FOUR, PIG
from benchmarks.speed.puzzles import GAME, parse_puzzle
from gamesearch import MCTS, AlphaBeta, Budget, Expectiminimax, MaxN
from gamesearch.examples.connect_three import ConnectN, computer
from gamesearch.examples.risk import Risk, Shortlist, Strength, ThreeOutcomes, load_map

RISK = Risk(load_map("world"), dice=True)
MIDDLE_GAME = parse_puzzle("", "4672563335443556643317").state


def searched(case, engine=AlphaBeta, options=(), **limits):
    engine = engine(case.game, case.evaluator, **dict(options))
    return engine.search(case.positions(3)[2], Budget(**limits))


def risk():
    engine = AlphaBeta(RISK, Strength(RISK), chance=ThreeOutcomes(RISK), shortlist=Shortlist(RISK))
    return engine.search(RISK.initial(), Budget(depth=3))


# Each search, with its nodes, depth and action.
PINNED = {
    "connect four": (lambda: searched(FOUR, depth=6), (2_452, 6, 5)),
    "by twos": (lambda: searched(LEAN_FOUR, depth=9), (6_469, 9, 4)),
    "by ones": (lambda: searched(LEAN_FOUR, depth=9, nodes=10**6), (11_064, 9, 4)),
    "a full table": (
        lambda: searched(LEAN_FOUR, options={"table_size": 200}, depth=8),
        (6_144, 8, 4),
    ),
    "extra turns": (lambda: searched(KALAH, depth=8), (5_001, 8, 8)),
    "star2": (lambda: searched(PIG, depth=6), (4_073, 6, 0)),
    "star1": (lambda: searched(PIG, options={"star2": False}, depth=6), (4_900, 6, 0)),
    "a shortlist and a model": (risk, (1_235, 3, (22, 7))),
    "solving connect-three": (
        lambda: computer(ConnectN()).search(ConnectN().initial()),
        (324, 1, 1),
    ),
    "solving by proofs": (lambda: computer(GAME).search(MIDDLE_GAME), (2_587, 1, 6)),
    "expectiminimax": (lambda: searched(PIG, Expectiminimax, depth=4), (978, 4, 0)),
    "maxn": (lambda: searched(KALAH, MaxN, depth=4), (708, 4, 8)),
}


@pytest.mark.parametrize("name", PINNED)
def test_a_search_takes_the_nodes_that_it_took(name):
    search, expected = PINNED[name]
    result = search()
    assert (result.nodes, result.depth, result.action) == expected


def test_mcts_makes_the_simulations_that_it_made():
    result = MCTS(FOUR.game).search(FOUR.game.initial(), Budget(nodes=5_000), rng=Random(0))
    assert (result.simulations, result.action) == (246, 1)
