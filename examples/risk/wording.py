"""Describing actions in words, and reading the actions that a person types."""

import re
import unicodedata
from collections.abc import Collection, Sequence
from functools import lru_cache

from gamesearch import IllegalActionError

from .board import Board
from .position import ADVANCE, ATTACK, BATTLE, PLACE, STOP, Action, Position
from .sketches import sketch_of

_STOPS = ("stop", "done", "end", "pass")
_LINKS = {">", "->", "to", "attacks", "attack"}
_MOST_NAMED, _LONGEST_TEXT = 8, 300


def name_of(board: Board, territory: int) -> str:
    """The territory's name, with its number if another territory has the same name."""
    name = board.territories[territory]
    return f"{plain(name)} #{territory + 1}" if name in board.shared_names else plain(name)


def action_name(board: Board, state: Position, action: Action) -> str:
    first, second = action
    if state.phase == PLACE:
        return f"place {second} on {name_of(board, first)}"
    if state.phase == ADVANCE:
        return f"move {second} into {name_of(board, first)}"
    if state.phase == BATTLE:
        return f"attacker loses {first} and defender {second}"
    return "stop" if action == STOP else f"{name_of(board, first)} > {name_of(board, second)}"


def parse_action(board: Board, state: Position, legal: Sequence[Action], text: str) -> Action:
    typed = _folded(text[:_LONGEST_TEXT])
    for action in legal:
        if typed == _folded(action_name(board, state, action)):
            return action
    if state.phase == ATTACK:
        return STOP if typed in _STOPS else _attack(board, state, legal, typed)
    if typed in _STOPS and not any(typed == _folded(name) for name in board.territories):
        first = "say how many move in" if state.phase == ADVANCE else "place your armies"
        raise IllegalActionError(f"You cannot stop yet. First {first}.")
    if state.phase == ADVANCE:
        moved = len(legal) if typed == "all" else int(typed) if typed.isdecimal() else 0
        if not 1 <= moved <= len(legal):
            raise IllegalActionError(f"Type how many move in, from 1 to {len(legal)}, or all.")
        return legal[moved - 1]
    places = dict(legal)
    territory = _territory(board, typed, places)
    if territory not in places:
        raise IllegalActionError(f"{name_of(board, territory)} is not yours. Choose one that is.")
    return territory, places[territory]


def could_be_placement(board: Board, text: str) -> bool:
    typed = re.sub(r"^place \d+ on ", "", _folded(text[:_LONGEST_TEXT]))
    return typed not in _STOPS and bool(_matches(board, typed))


def _attack(board: Board, state: Position, legal: Sequence[Action], typed: str) -> Action:
    """Read an attack. Names can contain spaces, so try every way to cut the text in two."""
    words = re.sub(r"-?>|,", " > ", typed).removeprefix("from ").removeprefix("attack ").split()
    readings: list[Action] = []
    whole = _matches(board, " ".join(words))
    for cut in range(1, 0 if whole else len(words)):  # South Africa is not South, then Africa
        after = words[cut + 1 :] if words[cut] in _LINKS else words[cut:]
        targets = _matches(board, " ".join(after))
        for source in _matches(board, " ".join(words[:cut])):
            near = [target for target in board.neighbours[source] if target in targets]
            readings += [(source, target) for target in near or list(targets)[:2]]
    named = set(readings)
    found = [action for action in legal if action in named or action[1] in whole]
    if len(found) == 1:
        return found[0]
    if found:
        raise _unclear(typed, [action_name(board, state, action) for action in found])
    if len(named) == 1:
        raise IllegalActionError(_obstacle(board, state, *readings[0]))
    raise IllegalActionError(
        f"{typed!r} names no attack that you can make. Type where from and where to, or stop."
    )


def _obstacle(board: Board, state: Position, source: int, target: int) -> str:
    here, there = name_of(board, source), name_of(board, target)
    if state.owner(source) != state.player:
        return f"{here} is not yours. Name your territory first, and then the target."
    if state.owner(target) == state.player:
        return f"{there} is already yours."
    if target not in board.neighbours[source]:
        return f"{here} does not border {there}."
    if state.strength(source) < 2:
        return f"{here} has only one army, which must stay."
    if state.strength(source) < state.strength(target) + 2:
        return f"{here} needs {state.strength(target) + 2} armies to take {there}."
    return "You have no attacks left in this turn. Type stop."


def _territory(board: Board, typed: str, likely: Collection[int]) -> int:
    found = list(_matches(board, typed))
    found = [territory for territory in found if territory in likely] or found
    if len(found) > 1:
        raise _unclear(typed, [f"{each + 1} {name_of(board, each)}" for each in found])
    if not found:
        raise IllegalActionError(
            f"{typed!r} is not a territory. Type a number from 1 to {len(board.territories)}, "
            "or part of a name."
        )
    return found[0]


def _matches(board: Board, typed: str) -> Collection[int]:
    """The territories that `typed` names: by number, or else in full or by label, or in part."""
    if typed.isdecimal() and 1 <= int(typed) <= len(board.territories):
        return {int(typed) - 1}
    names = [_folded(name_of(board, territory)) for territory in range(len(board.territories))]
    whole = [territory for territory, name in enumerate(names) if typed == name]
    if not whole and (sketch := sketch_of(board)):
        whole = [place for place, label in enumerate(sketch.labels) if typed == label.lower()]
    parts = [territory for territory, name in enumerate(names) if typed and typed in name]
    return dict.fromkeys(whole or ([] if typed.isdecimal() else parts))


def _unclear(typed: str, options: list[str]) -> IllegalActionError:
    rest = len(options) - _MOST_NAMED
    more = f", or {rest} more" if rest > 0 else ""
    return IllegalActionError(f"{typed!r} could be: {', '.join(options[:_MOST_NAMED])}{more}.")


@lru_cache(maxsize=2**15)
def _folded(text: str) -> str:
    """The text in lower case and without accents, with underscores and hyphens as spaces."""
    letters = (c for c in unicodedata.normalize("NFKD", text) if not unicodedata.combining(c))
    return " ".join(re.sub(r"_|-(?!>)", " ", "".join(letters).casefold()).split())


def plain(name: str) -> str:
    return (
        name
        if name.isprintable()
        else "".join(c if c.isprintable() else ascii(c)[1:-1] for c in name)
    )
