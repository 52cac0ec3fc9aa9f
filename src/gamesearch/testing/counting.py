"""Counting lines of play, to compare rules with published figures."""

from gamesearch.engines.base import MAX_STEPS, line_too_long
from gamesearch.errors import whole_number
from gamesearch.protocols import CHANCE, A, Game, S
from gamesearch.rules import Rules


def perft(game: Game[S, A], depth: int, state: S | None = None) -> int:
    """The number of lines of exactly `depth` decisions. A game that ends sooner counts for none.

    Chance steps cost no depth, and each outcome that can happen begins a line of its own.

    Args:
        game: The rules.
        depth: The decisions in a line.
        state: Where the lines begin; `game.initial()` by default.
    """
    rules, lines = Rules(game), 0
    state = game.initial() if state is None else state
    rules.check_state(state)
    waiting = [(state, whole_number("depth", depth, 0), 0)]
    while waiting:
        state, left, steps = waiting.pop()
        if left == 0:
            lines += 1
        elif rules.is_terminal(state):
            continue
        elif steps == MAX_STEPS:
            raise line_too_long(state)
        elif rules.mover(state) == CHANCE:
            possible = [outcome for outcome, odds in rules.outcomes(state) if odds > 0]
            waiting += [(rules.apply(state, outcome), left, steps + 1) for outcome in possible]
        elif left == 1:
            lines += len(rules.legal_actions(state))
        else:
            legal = rules.legal_actions(state)
            waiting += [(rules.apply(state, action), left - 1, steps + 1) for action in legal]
    return lines
