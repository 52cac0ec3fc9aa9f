"""Telling whether a game hides information from its players.

Having a method `information_state` is not enough, since an older game may use that name for
something else, such as a network's input. So unless it has `determinize` too, we play a little, and
look for a move that a player cannot see.
"""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from random import Random
from typing import Any

from gamesearch.protocols import CHANCE
from gamesearch.rules import Rules, fitting_method, optional_method

_MOST_GAMES, _MOST_NODES = 30, 3_000
_MOST_SIBLINGS = 200


def can_determinize(game: object) -> bool:
    """Whether it is meant to. With the wrong parameters, its `information_state` gets an error."""
    has_information = callable(getattr(game, "information_state", None))
    return has_information and fitting_method(game, "determinize", arguments=2) is not None


def hides_information(game: Any) -> bool:
    """Where the trial cannot tell, it says yes, as a leak is the worse mistake."""
    if can_determinize(game):
        return True
    if fitting_method(game, "information_state", arguments=2) is None:
        return False
    rules, works, is_in_doubt = Rules(game), False, False
    with suppress(Exception):  # whatever plays the game next will report a fault in its rules
        is_in_doubt = (
            bool(optional_method(game, "random_start")) or game.initial() != game.initial()
        )
        for siblings, are_all in _siblings(rules):
            is_in_doubt |= not are_all
            for seat in range(rules.players):
                try:
                    views = {rules.information_function(state, seat) for state in siblings}
                except Exception:  # it need not work in the middle of a deal
                    is_in_doubt = True
                    continue
                works |= len(views) > 0
                is_in_doubt |= len(views) < len(siblings)
            if works and is_in_doubt:
                return True
    return False


def _siblings(rules: Rules[Any, Any]) -> Iterator[tuple[set[Any], bool]]:
    """Along random games, the unfinished states that one step leads to, and whether that is all."""
    rng, nodes = Random(0), 0
    for _ in range(_MOST_GAMES):
        state = rules.game.initial()
        while not rules.is_terminal(state) and nodes < _MOST_NODES:
            moves: Sequence[Any]
            if is_sampled := state.player == CHANCE and not rules.has_chance:
                moves = [rules.game.sample(state, rng)]  # type: ignore[attr-defined]
            elif state.player == CHANCE:
                moves = [outcome for outcome, odds in rules.outcomes(state) if odds > 0]
            else:
                moves = rules.legal_actions(state)
            tried = rng.sample(moves, min(len(moves), _MOST_SIBLINGS))
            children = [rules.apply(state, move) for move in tried]
            are_all = not is_sampled and len(tried) == len(moves)
            yield {child for child in children if not rules.is_terminal(child)}, are_all
            state, nodes = children[0], nodes + len(children)
