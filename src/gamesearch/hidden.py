"""Telling whether a game hides information from its players.

Having a method `information_state` is not enough, since an older game may use that name for
something else, such as a network's input. So unless it has `determinize` too, we play a little, and
look for a move that a player cannot see.
"""

from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from random import Random
from typing import Any, NamedTuple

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


def information_notes(game: Any) -> Iterator[str]:
    """What keeps a game that seems meant to hide something from being played as it was meant."""
    name = type(game).__name__
    if not can_determinize(game):
        is_open = f"{name} is taken to have perfect information, as"
        if not _has_information(game):
            if fitting_method(game, "determinize", arguments=2):
                yield f"{is_open} it has determinize but no information_state(state, player)."
            return
        if reason := _why_nothing_is_hidden(game):
            yield f"{is_open} its information_state {reason}."
            return
        if any(callable(getattr(game, each, None)) for each in ("determinize", "determinise")):
            yield f"To be used, {name}'s method must be written determinize(information, rng)."
    if optional_method(game, "random_start") and _is_dealt(game):
        yield (
            f"At the terminal, {name} starts from initial() and not from random_start, so it "
            "always has the same deal. If it deals anything, make that a chance step."
        )


def _is_dealt(game: Any) -> bool:
    with suppress(Exception):  # whatever plays the game next will report a fault in its rules
        return bool(game.initial().player != CHANCE)
    return False


def _has_information(game: object) -> bool:
    return fitting_method(game, "information_state", arguments=2) is not None


def _why_nothing_is_hidden(game: Any) -> str:
    """Where the trial cannot tell, it gives no reason, as a leak is the worse mistake."""
    rules, failure = Rules(game), None
    is_a_view = False  # whether it has given anything but the state itself
    may_hide = False
    with suppress(Exception):  # whatever plays the game next will report a fault in its rules
        for states, by_chance, are_all in _siblings(rules):
            unfinished = {state for state in states if not rules.is_terminal(state)}
            may_hide |= by_chance and not are_all
            for seat in range(rules.players):
                views = {}
                for state in unfinished:
                    try:
                        hash(view := rules.information_function(state, seat))
                        views[state] = view
                    except Exception as error:  # it need work only for the mover
                        may_hide |= by_chance and len(states) > 1
                        failure = error
                is_a_view |= any(view != state for state, view in views.items())
                may_hide |= len(set(views.values())) < len(views)
                if is_a_view and may_hide:
                    return ""
        if failure is None:
            return "hid nothing in a trial. If its secret is fixed from the start, add determinize"
    return "" if failure is None else f"fails with {shown(failure)}"


class _Siblings(NamedTuple):
    """States that one step leads to, or that a game may start in."""

    states: list[Any]
    by_chance: bool
    # A few of a player's moves are enough, since hidden ones all look alike. But deals look alike
    # only if they give a seat the same hand, so a few of those show nothing.
    are_all: bool


def _siblings(rules: Rules[Any, Any]) -> Iterator[_Siblings]:
    """Those of each step of some random games."""
    rng, nodes = Random(0), 0
    deal = optional_method(rules.game, "random_start")
    starts, are_all = _drawn(partial(deal, rng) if deal else rules.game.initial)
    yield _Siblings(starts, True, are_all)
    for _ in range(_MOST_GAMES):
        state = rng.choice(starts)
        for _ in range(_LONGEST_GAME):
            if rules.is_terminal(state):
                break
            moves, are_all = _some_moves(rules, state, rng)
            children = [rules.apply(state, move) for move in moves]
            yield _Siblings(children, state.player == CHANCE, are_all)
            state, nodes = children[0], nodes + len(children)
        if nodes >= _ENOUGH_NODES:
            return


def _some_moves(rules: Rules[Any, Any], state: Any, rng: Random) -> tuple[list[Any], bool]:
    """In a random order, and with whether they are all that there are."""
    game: Any = rules.game
    if state.player == CHANCE and not rules.has_chance:
        return _drawn(partial(game.sample, state, rng))
    moves = rules.possible_moves(state)
    most = _MOST_OUTCOMES if state.player == CHANCE else _MOST_MOVES
    return rng.sample(moves, min(len(moves), most)), len(moves) <= most


def _drawn(draw: Callable[[], Any]) -> tuple[list[Any], bool]:
    """What many draws give, and whether they repeat so often that little else is left."""
    results = list(dict.fromkeys(draw() for _ in range(_MOST_OUTCOMES)))
    return results, 2 * len(results) <= _MOST_OUTCOMES
