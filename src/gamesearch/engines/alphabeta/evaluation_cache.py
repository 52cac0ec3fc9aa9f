"""The evaluation cache: the latest estimates, in case a leaf is reached again.

Most leaves are kept out of the transposition table, because there are so many. Yet in a typical
game a fifth of them are repeats, and the evaluator is often the slowest part of a search. Repeats
come close together, so a small cache catches nearly all of them.

It changes no value and no count of nodes. Native mode does without it.
"""

import copy
from functools import lru_cache

from gamesearch.protocols import A, S
from gamesearch.rules import Rules, optional_method, require_hashable

_TABLE_STATES_PER_LEAF = 32


def with_evaluation_cache(rules: Rules[S, A], table_size: int) -> Rules[S, A]:
    """A copy of the rules for one search, with an empty cache in front of their evaluator."""
    has_key = optional_method(rules.game, "key") is not None or rules.has_running_score
    if has_key or not rules.has_evaluator:
        return rules  # a game may have a key because its states are too slow to hash
    cached = lru_cache(table_size // _TABLE_STATES_PER_LEAF)(rules.evaluator_function)

    def evaluator(state: S, player: int, /) -> float:
        try:
            return cached(state, player)
        except TypeError:
            require_hashable("state", state)
            raise

    rules = copy.copy(rules)
    rules.evaluator_function = evaluator
    return rules
