"""How deep a search can go."""

from gamesearch.errors import LimitError, shown

MAX_DEPTH = 20_000  # decisions in one line
MAX_STEPS = 100_000  # decisions and chance steps in one line


def line_too_long(state: object) -> LimitError:
    return LimitError(
        f"A line of play passed the limit of {MAX_STEPS:,} steps, at {shown(state)}. If a chance "
        "state can lead back to itself, as a re-roll does, leave that outcome out and scale the "
        "other probabilities to sum to 1. With extend=, make it false somewhere on every cycle."
    )


def never_solved(state: object) -> LimitError:
    return LimitError(
        f"{shown(state)} is unsolved at the limit of {MAX_DEPTH:,} decisions, so play from it may "
        "be endless. Give the budget nodes, seconds or a smaller depth, or give the game a rule "
        "that ends it, such as a turn limit. Repetition is not a draw unless the rules say so."
    )
