"""The rules as a compiled kernel sees them: each is guarded, and gives values of one type."""

from collections.abc import Callable, Hashable, Iterable
from typing import Any

from attrs import frozen

from gamesearch.native.compiler.constants import MOST_SYMBOLS, Constants
from gamesearch.native.compiler.guards import Guarded
from gamesearch.native.compiler.primitives import is_flat, packed
from gamesearch.native.compiler.types import BOOL, FLOAT, INT, Cell, Record
from gamesearch.native.library.sequences import copied
from gamesearch.native.samples import Samples
from gamesearch.rules import Rules

_MOST_SAMPLED_SYMBOLS = 150


@frozen
class Kinds:
    """The types of a game's values, which widen as its rules are compiled."""

    state: Cell
    action: Cell
    key: Cell


def kinds_of(samples: Samples, constants: Constants) -> Kinds:
    joined = constants.type_of_all
    constants.most_symbols = _MOST_SAMPLED_SYMBOLS  # boards that are strings would crowd out names
    action = Cell(joined(samples.actions or [0]))  # a game with no action is taken to number them
    state = Cell(joined(samples.states))
    constants.widest_in_play = constants.widest
    states = set(map(id, samples.states))
    is_state = all(id(key) in states for key in samples.keys)
    key = state if is_state else Cell(joined(samples.keys))
    constants.most_symbols = MOST_SYMBOLS
    return Kinds(state, action, key)


class GuardedRules:
    def __init__(self, rules: Rules[Any, Any], kinds: Kinds, names: Iterable[str]) -> None:
        state, action = kinds.state, kinds.action
        number, flag, real = (Cell(kind, fixed=True) for kind in (INT, BOOL, FLOAT))
        pair = Cell(Record(tuple, (FLOAT, FLOAT)), fixed=True)
        choices: dict[str, Callable[[Any], Guarded]] = {
            "apply": lambda rule: Guarded(rule, [state, action], state),
            "key": lambda rule: Guarded(rule, [state], kinds.key),
            "information": lambda rule: Guarded(rule, [state], kinds.key),
            "world": lambda rule: Guarded(rule, [kinds.key, number], state),
            "sampled": lambda rule: Guarded(rule, [state, number], action),
            "mover": lambda rule: Guarded(_giving(int, rule), [state], number),
            "bounds": lambda rule: Guarded(rule, [state, number], pair),
            **dict.fromkeys(
                ("is_terminal", "extend"), lambda rule: Guarded(_giving(bool, rule), [state], flag)
            ),
            **dict.fromkeys(
                ("payoff", "utility", "estimate", "earned"),
                lambda rule: Guarded(rule, [state, number], real),
            ),
            **dict.fromkeys(
                ("packed_key", "packed_ending"),
                lambda rule: Guarded(rule, [state], number, many=True),
            ),
            "inputs": lambda rule: Guarded(
                rule,
                [state],
                number if getattr(rules, "features", None) is None else real,
                many=True,
            ),
            "images": lambda rule: Guarded(rule, [state], state, many=True),
            "refuse_unopposed": lambda rule: Guarded(rule, [state, real], flag),
            **dict.fromkeys(
                ("refuse_key", "refuse_actions"), lambda rule: Guarded(rule, [state], flag)
            ),
            **dict.fromkeys(
                ("options", "legal", "rollout_actions", "noisy"),
                lambda rule: Guarded(rule, [state], action, many=True),
            ),
            **dict.fromkeys(
                ("outcomes", "priors"),
                lambda rule: Guarded(rule, [state], action, many=True, weighted=True),
            ),
        }
        self.guards = {name: choices[name](getattr(rules, name)) for name in names}
        vars(self).update(self.guards, **{name: getattr(rules, name, None) for name in rules.facts})
        if "key" in self.guards:
            self.key = _storable(self.guards["key"])


def _giving(cls: type, rule: Callable[[Any], Any]) -> Callable[[Any], Any]:
    return lambda state: cls(rule(state))


def _storable(rule: Any) -> Callable[[Any], Hashable]:
    """A key that points into the arena is packed once, and then hashed and compared as words."""

    def key(state: Any) -> Any:
        value = rule(state)
        return value if is_flat(value) else copied(packed(value))

    return key
