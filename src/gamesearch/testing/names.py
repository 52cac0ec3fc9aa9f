"""Checking that what people read is what they can type."""

from collections.abc import Sequence
from typing import Any

from gamesearch.errors import shown
from gamesearch.rules import action_name, optional_method
from gamesearch.testing.visits import Fault, Visit, blaming

_KIND = "A name that does not parse back"


def check_names(game: object, visit: Visit, actions: Sequence[Any]) -> None:
    parse, state = optional_method(game, "parse_action"), visit.state
    with blaming(_KIND, visit, "action_name"):
        tried = visit.offered if parse is None else actions
        named = [(action_name(game, state, action), action) for action in tried]
    first: dict[str, Any] = {}
    for name, action in named:
        if first.setdefault(name, action) != action:
            raise Fault(
                _KIND,
                f"In {shown(state)}, {shown(first[name])} and {shown(action)} are both named "
                f"{shown(name)}. Make action_name give each action a name of its own.",
                visit,
            )
    if parse is None:
        return
    for name, action in named:
        said = f"In {shown(state)}, the action {shown(action)} is named {shown(name)}, for which"
        mend = "Make parse_action read what action_name (by default, str) writes."
        try:
            parsed = parse(state, name)
        except Exception as error:
            detail = f"{said} parse_action raised {shown(error)}. {mend}"
            raise Fault(_KIND, detail, visit) from error
        if parsed != action:
            raise Fault(_KIND, f"{said} parse_action gave {shown(parsed)}. {mend}", visit)
