"""Games in ordinary Python, each with a `GAME` and an `EVALUATOR`, for testing the compiler.

They are model-written, from the manual's page on writing a game and with no knowledge of the
compiler. Their worth is that nobody has tuned them, so do not change one to suit it.
"""

from importlib import import_module
from pkgutil import iter_modules
from random import Random
from typing import Any

from gamesearch import CHANCE

NAMES = [module.name for module in iter_modules(__path__)]
FIRST_SIX = ["checkers", "g2048", "hex", "othello", "ultimate_ttt", "ur"]
# Chance can move for ever in these, so no search to a depth would end.
ENDLESS = ["zombie_dice"]


def load(name: str) -> tuple[Any, Any]:
    module = import_module(f"{__name__}.{name}")
    return module.GAME, module.EVALUATOR


def positions(game: Any) -> list[Any]:
    """The first decision of a seeded game, and those a fifth and two fifths of the way through."""
    rng, state, decisions = Random(0), game.initial(), list[Any]()
    while not game.is_terminal(state) and len(decisions) < 200:
        if state.player == CHANCE:
            outcomes, odds = zip(*game.outcomes(state), strict=True)
            action = rng.choices(outcomes, list(map(float, odds)))[0]
        else:
            decisions.append(state)
            action = rng.choice(sorted(game.actions(state), key=repr))
        state = game.apply(state, action)
    return [decisions[fifths * len(decisions) // 5] for fifths in range(3)]
