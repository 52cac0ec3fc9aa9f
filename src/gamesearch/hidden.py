"""Telling whether a game hides information from its players.

Having a method `information_state` is not enough, since an older game may use that name for
something else, such as a network's input. So unless it has `determinize` too, we play a little, and
look for a move that a player cannot see.
"""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from random import Random
from typing import Any

from gamesearch.errors import shown
from gamesearch.protocols import CHANCE
from gamesearch.rules import Rules, fitting_method, optional_method

_MOST_GAMES, _LONGEST_GAME, _ENOUGH_NODES = 30, 500, 3_000
_MOST_MOVES, _MOST_OUTCOMES = 30, 200  # to try in one state


def can_determinize(game: object) -> bool:
    """Whether it is meant to. With the wrong parameters, its `information_state` gets an error."""
    has_information = callable(getattr(game, "information_state", None))
    return has_information and fitting_method(game, "determinize", arguments=2) is not None


def hides_information(game: Any) -> bool:
    return can_determinize(game) or (_has_information(game) and not _why_nothing_is_hidden(game))


def unused_information(game: Any) -> str:
    """A note if the game has `information_state` but is not taken to hide anything, or nothing."""
    if can_determinize(game) or not _has_information(game):
        return ""
    reason = _why_nothing_is_hidden(game)
    return reason and (
        f"{type(game).__name__} is taken to have perfect information, as its information_state "
        f"{reason}."
    )


def _has_information(game: object) -> bool:
    return fitting_method(game, "information_state", arguments=2) is not None


def _why_nothing_is_hidden(game: Any) -> str:
    """Where the trial cannot tell, it gives no reason, as a leak is the worse mistake."""
    rules, failure = Rules(game), None
    is_a_view = False  # whether it has given anything but the state itself
    with suppress(Exception):  # whatever plays the game next will report a fault in its rules
        may_hide = bool(optional_method(game, "random_start")) or game.initial() != game.initial()
        for siblings, is_partial_deal in _siblings(rules):
            may_hide |= is_partial_deal
            for seat in range(rules.players):
                try:
                    views = {rules.information_function(state, seat) for state in siblings}
                except Exception as error:  # it need not work in the middle of a deal
                    may_hide, failure = True, error
                    continue
                is_a_view |= views != siblings
                may_hide |= len(views) < len(siblings)
                if is_a_view and may_hide:
                    return ""
        if failure is None:
            return "hid nothing in a trial. If its secret is fixed from the start, add determinize"
    return "" if failure is None else f"fails with {shown(failure)}"


def _siblings(rules: Rules[Any, Any]) -> Iterator[tuple[set[Any], bool]]:
    """Along random games, the unfinished states that one step leads to.

    With each set comes whether chance had further outcomes. A few of a player's moves are enough,
    since hidden ones all look alike, but deals look alike only if they give a seat the same hand.
    """
    rng, nodes = Random(0), 0
    for _ in range(_MOST_GAMES):
        state = rules.game.initial()
        for _ in range(_LONGEST_GAME):
            if rules.is_terminal(state):
                break
            moves: Sequence[Any]
            if state.player != CHANCE:
                moves, is_partial_deal = rules.legal_actions(state), False
                moves = rng.sample(moves, min(len(moves), _MOST_MOVES))
            elif rules.has_chance:
                moves = rules.possible_moves(state)
                is_partial_deal = len(moves) > _MOST_OUTCOMES
                moves = rng.sample(moves, min(len(moves), _MOST_OUTCOMES))
            else:
                moves = [rules.game.sample(state, rng)]  # type: ignore[attr-defined]
                is_partial_deal = True
            children = [rules.apply(state, move) for move in moves]
            yield {child for child in children if not rules.is_terminal(child)}, is_partial_deal
            state, nodes = children[0], nodes + len(children)
        if nodes >= _ENOUGH_NODES:
            return
