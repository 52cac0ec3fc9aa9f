"""Play every OpenSpiel game that can be searched, and compare values with OpenSpiel's own search.

python benchmarks/openspiel_games.py [NAME ...]
"""

import sys
import zlib
from random import Random

import pyspiel
from open_spiel.python.algorithms.minimax import expectiminimax

from gamesearch import CHANCE, MCTS, AlphaBeta, Budget, UsageError
from gamesearch.adapters.openspiel import OpenSpielGame

NODES = 200
POSITIONS = 4
MOST_STEPS = 1_500
MOST_LEAVES = 2_000


def names():
    kinds = pyspiel.GameType
    return sorted(
        kind.short_name
        for kind in pyspiel.registered_games()
        if kind.default_loadable
        and kind.dynamics == kinds.Dynamics.SEQUENTIAL
        and kind.information == kinds.Information.PERFECT_INFORMATION
    )


def decisions(game, rng):
    """States spread over one random game."""
    state, found = game.initial(), []
    while not game.is_terminal(state) and len(state.history) < MOST_STEPS:
        if state.player == CHANCE:
            action = rng.choices(*zip(*game.outcomes(state), strict=True))[0]
        else:
            found.append(state)
            action = rng.choice(game.actions(state))
        state = game.apply(state, action)
    return [found[(len(found) - 1) * n // (POSITIONS - 1)] for n in range(POSITIONS)]


def noise(spiel, player):
    return zlib.crc32(f"{spiel.history()} {player}".encode()) % 19 / 10 - 0.9


def agrees(game, state):
    small = len(game.actions(state)) ** 2 < MOST_LEAVES and game.spiel.max_chance_outcomes() < 100
    depth, seat = 2 if small else 1, state.player
    theirs, _ = expectiminimax(state.spiel.clone(), depth, lambda s: noise(s, seat), seat)
    engine = AlphaBeta(game, lambda s, player: noise(s.spiel, player))
    return abs(engine.search(state, Budget(depth=depth)).value - theirs) < 1e-9


def report(name):
    try:
        game = OpenSpielGame(pyspiel.load_game(name))
    except UsageError as error:
        return f"refused: {error}"
    states = decisions(game, Random(0))
    legal = [
        engine.search(state, Budget(nodes=NODES)).action in state.spiel.legal_actions()
        for engine in (AlphaBeta(game), MCTS(game))
        for state in states
    ]
    line = f"{sum(legal)} of {len(legal)} moves legal"
    if game.players == 2:
        line += f", {sum(agrees(game, state) for state in states)} of {len(states)} values equal"
    return line


if __name__ == "__main__":
    for name in sys.argv[1:] or names():
        print(f"{name:24}{report(name)}", flush=True)
