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
            yield f"{name}'s determinize is unused, as it is not determinize(information, rng)."
    if _deals_only_in_matches(game):
        yield (
            f"At the terminal, {name} starts from initial() and not from random_start, so it "
            "always has the same deal. Make the deal a chance step."
        )


def _deals_only_in_matches(game: Any) -> bool:
    """A random start that only chooses who begins is no deal."""
    deal = optional_method(game, "random_start")
    with suppress(Exception):  # whatever plays the game next will report a fault in its rules
        if deal and game.initial().player != CHANCE:
            starts, _ = _drawn(partial(deal, Random(0)))
            return len(starts) > len({start.player for start in starts})
    return False


def _has_information(game: object) -> bool:
    return fitting_method(game, "information_state", arguments=2) is not None


def _why_nothing_is_hidden(game: Any) -> str:
    """Empty if something is, or if the trial cannot tell, as a leak is the worse mistake."""
    rules, failure = Rules(game), None
    is_a_view = False  # whether it has given anything but the state itself
    may_hide = False
    with suppress(Exception):  # whatever plays the game next will report a fault in its rules
        for states, mover, are_all in _siblings(rules):
            may_hide |= mover == CHANCE and not are_all
            unfinished = [state for state in states if not rules.is_terminal(state)]
            for seat in range(rules.players):
                views, error = _views(rules, unfinished, seat)
                is_a_view |= any(view != state for state, view in views.items())
                may_hide |= len(set(views.values())) < len(views)
                if error is not None:  # so we cannot tell if the seat saw the step, unless it moved
                    may_hide |= seat != mover and len(states) > 1
                    failure = error
                if is_a_view and may_hide:
                    return ""
        if failure is None:
            return "hid nothing in a trial. If its secret is fixed from the start, add determinize"
    return "" if failure is None else f"fails with {shown(failure)}"


def _views(
    rules: Rules[Any, Any], states: list[Any], seat: int
) -> tuple[dict[Any, Any], Exception | None]:
    """What `seat` sees in each state, and any error. It need work only for the mover."""
    views, failure = {}, None
    for state in states:
        try:
            hash(view := rules.information_function(state, seat))
            views[state] = view
        except Exception as error:
            failure = error
    return views, failure


class _Siblings(NamedTuple):
    """States that one step leads to, or that a game may start in."""

    states: list[Any]
    mover: int
    # A few of a player's moves are enough, since hidden ones all look alike. But deals look alike
    # only if they give a seat the same hand, so a few of those show nothing.
    are_all: bool


def _siblings(rules: Rules[Any, Any]) -> Iterator[_Siblings]:
    """Those of some random games, from `initial()` and from any `random_start`."""
    rng, deal = Random(0), optional_method(rules.game, "random_start")
    beginnings = [_drawn(rules.game.initial), *([_drawn(partial(deal, rng))] if deal else [])]
    for starts, are_all in beginnings:
        yield _Siblings(starts, CHANCE, are_all)
        yield from _along_games(rules, starts, rng)


def _along_games(rules: Rules[Any, Any], starts: list[Any], rng: Random) -> Iterator[_Siblings]:
    nodes = 0
    for _ in range(_MOST_GAMES):
        state = rng.choice(starts)
        for _ in range(_LONGEST_GAME):
            if rules.is_terminal(state):
                break
            moves, are_all = _some_moves(rules, state, rng)
            children = [rules.apply(state, move) for move in moves]
            yield _Siblings(children, state.player, are_all)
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
