"""`Rules`: the one place where an engine calls the user's code.

It gathers a game, an evaluator and the engine's other functions, fills in a default for whatever is
missing, and checks the players, actions, probabilities and values that they give. So the searches
themselves need no checks.
Native mode compiles the methods that a search calls, together with the user's functions.
"""

import copy
import inspect
import math
import operator
import sys
from collections.abc import Callable, Hashable, Mapping, Sequence
from contextlib import suppress
from enum import Enum, Flag, IntEnum
from numbers import Integral
from random import Random
from typing import Any, ClassVar, Generic, Self, TypeGuard

from gamesearch import errors
from gamesearch.errors import NOT_A_NUMBER, RulesError, UsageError, is_number, shown
from gamesearch.protocols import CHANCE, A, Chance, Evaluator, Game, S
from gamesearch.values import LOSS, WIN, Squashed, clamp, midpoint, rounding_error

PROBABILITY_TOLERANCE = 1e-6
_ROUNDING = 2.0**-48  # of the largest utility
_ABSENT = object()
_BARE_ENUM_STRS = Enum.__str__, IntEnum.__str__, Flag.__str__
_REQUIRED = ("initial", "actions", "apply", "is_terminal", "utility")
_OPTIONAL = (
    "outcomes",
    "key",
    "bounds",
    "candidates",
    "sample",
    "random_start",
    "render",
    "action_name",
    "parse_action",
)


class Rules(Generic[S, A]):
    """A game as engines see it. Only with `hooks` are its aids to pruning used, such as `key`."""

    check: Callable[[], None] | None = None  # see `watched`
    distance_function: Callable[[S], int] | None = None  # see `alphabeta/tablebase.py`
    has_batch = False  # see `mcts/batch.py`
    user_calls: ClassVar[tuple[str, ...]] = (
        *("actions", "apply", "is_terminal", "key", "extend", "options_function"),
        *("outcomes_function", "utility_function", "evaluator_function", "bounds_function"),
        *("noisy_function", "earned_function"),
    )
    # What a kernel reads besides the rules. Native mode compiles these in as constants.
    facts: ClassVar[tuple[str, ...]] = (
        *("players", "bottom", "top", "middle", "ordered", "plain_horizon"),
        *("has_bounds", "has_chance", "has_extend", "has_priors", "selection"),
        *("has_quiescence", "has_running_score", "estimates_add_up", "tolerance"),
    )

    def __init__(
        self,
        game: Game[S, A],
        evaluator: Evaluator[S] | None = None,
        chance: Chance[S, Hashable] | None = None,
        shortlist: Callable[[S], Sequence[A]] | None = None,
        *,
        hooks: bool = False,
        running_score: bool = True,
        extend: Callable[[S], bool] | None = None,
        quiescence: Callable[[S], Sequence[A]] | None = None,
    ) -> None:
        check_methods(game)
        _check_functions(
            evaluator, chance, shortlist=shortlist, extend=extend, quiescence=quiescence
        )
        self.game = game
        self.players = players_of(game)
        self.bottom, self.top = utility_range_of(game)
        self.middle = midpoint(self.bottom, self.top)

        key, bounds, candidates = (
            optional_method(game, name) if hooks else None
            for name in ("key", "bounds", "candidates")
        )
        earned = fitting_method(game, "utility_so_far", arguments=2)
        future_key = fitting_method(game, "future_key", arguments=1)
        self.has_running_score = hooks and running_score and None not in (earned, future_key)
        if self.has_running_score:
            key = future_key
        if isinstance(evaluator, Squashed):
            evaluator = evaluator.stretched(self.bottom, self.top)
        self.actions = game.actions
        self.apply = game.apply
        self.is_terminal = game.is_terminal
        self.key: Callable[[S], Hashable] = itself if key is None else key
        self.extend: Callable[[S], bool] = _never if extend is None else extend
        self.utility_function = game.utility
        self.evaluator_function = self._no_estimate if evaluator is None else evaluator
        self.bounds_function = self._no_bounds if bounds is None else bounds
        self.outcomes_function: Any = optional_method(
            game if chance is None else chance, "outcomes"
        )
        self.options_function: Callable[[S], Sequence[A]]
        if shortlist is not None:
            self.options_function, self._options_source = shortlist, "The shortlist"
        elif candidates is not None:
            self.options_function, self._options_source = candidates, "candidates"
        else:
            self.options_function, self._options_source = game.actions, "actions"

        self.noisy_function: Any = quiescence
        self.earned_function: Any = earned if self.has_running_score else None
        self.repetition_function = fitting_method(game, "repetition_keys", arguments=1)
        self.information_function = fitting_method(game, "information_state", arguments=2)

        self.has_evaluator = evaluator is not None
        self.has_repetition_keys = self.repetition_function is not None
        self.has_bounds = bounds is not None
        self.has_extend = extend is not None
        self.has_quiescence = quiescence is not None
        self.has_chance = self.outcomes_function is not None
        # Whether `options` already gives the most promising actions first.
        self.ordered = shortlist is not None or candidates is not None
        # Whether a state at the depth limit needs only the evaluator.
        self.plain_horizon = bounds is None and extend is None and quiescence is None
        # Whether a point more in the running score is a point more in the estimate.
        self.estimates_add_up = evaluator is not None and not isinstance(evaluator, Squashed)
        # Taking off a running score, and adding another, rounds a value by at most so much.
        scale = max(abs(self.bottom), abs(self.top))
        self.tolerance = _ROUNDING * scale if self.has_running_score else 0.0
        true_odds = self.outcomes_function == optional_method(game, "outcomes")
        # Whether even a search to the end of the game may miss its true value.
        self.approximate = shortlist is not None or not true_odds

    def mover(self, state: S) -> int:
        """The state's `player`, as a plain int: NumPy's integers can overflow in our arithmetic."""
        try:
            player = operator.index(state.player)
        except TypeError:
            player = self.players
        if not CHANCE <= player < self.players:
            raise errors.bad_player(state, self.players)
        return player

    def options(self, state: S) -> Sequence[A]:
        """The actions worth searching: the shortlist, the game's candidates, or else all."""
        actions = self.options_function(state)
        if actions is None or len(actions) == 0:
            raise errors.no_actions(self._options_source, state)
        return actions

    def noisy(self, state: S) -> Sequence[A]:
        """The actions that a quiescence search tries. There may be none."""
        actions: Sequence[A] = self.noisy_function(state)
        try:
            if actions is not None and len(actions) >= 0:
                return actions
        except TypeError:
            pass
        raise errors.not_a_sequence("quiescence=", actions, state)

    def outcomes(self, state: S) -> Sequence[tuple[A, float]]:
        if not self.has_chance:
            raise errors.no_outcomes(state)
        return self.checked_outcomes(state, self.outcomes_function(state))

    def checked_outcomes(
        self, state: S, outcomes: Sequence[tuple[A, float]]
    ) -> Sequence[tuple[A, float]]:
        try:
            if outcomes is None or len(outcomes) == 0:
                raise errors.no_actions("outcomes", state)
            total = 0.0
            for outcome, probability in outcomes:
                if not probability >= 0:
                    raise errors.bad_probability(probability, outcome, state)
                total += float(probability)
        except NOT_A_NUMBER:
            raise errors.not_pairs("outcomes", "outcome, probability", outcomes, state) from None
        if not abs(total - 1) <= PROBABILITY_TOLERANCE:
            raise errors.bad_total(total, state)
        return outcomes

    def payoff(self, state: S, player: int) -> float:
        """A finished game's utility, with the ends of the range as `WIN` and `LOSS`."""
        value = self.utility_function(state, player)
        try:
            if value is not None and self.bottom <= (number := float(value)) <= self.top:
                return self._certain(number)
        except NOT_A_NUMBER:
            pass
        raise errors.bad_utility(value, state, player, self.bottom, self.top)

    def utility(self, state: S, player: int) -> float:
        return self.as_utility(self.payoff(state, player))

    def estimate(self, state: S, player: int) -> float:
        value = self.evaluator_function(state, player)
        try:
            if value is not None and self.bottom <= (number := float(value)) <= self.top:
                return number
        except NOT_A_NUMBER:
            pass
        raise errors.bad_estimate(value, state, player, self.bottom, self.top)

    def bounds(self, state: S, player: int) -> tuple[float, float]:
        ends = self.bounds_function(state, player)
        try:
            low, high = ends
            if low <= high and float(low) <= self.top and float(high) >= self.bottom:
                return self._certain(float(low)), self._certain(float(high))
        except NOT_A_NUMBER:
            pass
        raise errors.bad_bounds(ends, state, self.bottom, self.top)

    def earned(self, state: S, player: int) -> float:
        value = self.earned_function(state, player)
        try:
            if value is not None and LOSS < (number := float(value)) < WIN:
                return number
        except NOT_A_NUMBER:
            pass
        raise errors.bad_earned(value, state, player)

    def repetition_keys(self, state: S) -> Sequence[Hashable]:
        keys: Sequence[Hashable] = self.repetition_function(state)
        if not is_sequence(keys) or len(keys) == 0:
            raise errors.bad_repetition_keys(keys, state)
        return keys

    def information(self, state: S) -> Hashable:
        """The information state of the player to move."""
        information: Hashable = self.information_function(state, self.mover(state))
        return information

    def require_information(self, caller: str) -> None:
        if self.information_function is None:
            raise UsageError(
                f"{caller} needs to know what each player can see, but {type(self.game).__name__} "
                "has no method information_state(state, player), with just those parameters. If "
                "nothing is hidden, use AlphaBeta, MCTS or solve."
            )

    def differing_actions(self, state: S) -> RulesError:
        return RulesError(
            f"The information_state of {shown(state)} is {shown(self.information(state))}, and so "
            "is that of a state with other actions. Players can see what they may do, so put all "
            "that decides the actions in the information state."
        )

    def sample_start(self, rng: Random, playout: int) -> S:
        """Where native mode begins one of the random games that show it the game's types."""
        deal = optional_method(self.game, "random_start")
        return deal(rng) if deal and playout % 2 else self.game.initial()

    def wants_to_finish(self, value: float) -> bool:
        """Whether a player who expects `value` should hurry: one who is alone, or is ahead."""
        return self.players == 1 or value > self.middle

    def equal_to(self, value: float) -> tuple[float, float]:
        """The least and the most that differ from `value` only by a running score's rounding."""
        error = rounding_error(value, self.tolerance)
        return value - error, value + error

    def as_utility(self, value: float) -> float:
        """A search's value as users see it, with `WIN` and `LOSS` as the ends of the range."""
        return clamp(value, self.bottom, self.top) + 0.0  # never -0.0

    def _certain(self, value: float) -> float:
        if self.has_running_score:  # the same play, after a lower score, would be no win
            return clamp(value, self.bottom, self.top)
        return WIN if value >= self.top else LOSS if value <= self.bottom else value

    def _no_estimate(self, state: S, player: int) -> float:
        return self.middle

    def _no_bounds(self, state: S, player: int) -> tuple[float, float]:
        return self.bottom, self.top

    # The checks below cost too much to make at every node, so they are made at the root.

    def check_state(self, state: S) -> None:
        require_hashable("state", state)
        if not hasattr(state, "player"):
            raise errors.bad_player(state, self.players)

    def deciding_seat(self, state: S) -> int:
        self.check_state(state)
        if self.is_terminal(state):
            raise UsageError(
                f"The game is over in {shown(state)}: a terminal state has no action to choose. "
                "Check is_terminal first, or ask for its value()."
            )
        seat = self.mover(state)
        if seat == CHANCE:
            raise UsageError(
                f"{shown(state)} is a chance state (its player is CHANCE, -1), so nobody has an "
                "action to choose. Apply an outcome first, or ask for its value()."
            )
        return seat

    def check_seat(self, player: int) -> None:
        if not (isinstance(player, Integral) and 0 <= int(player) < self.players):
            raise UsageError(
                f"player must be a seat from 0 to {self.players - 1}, not {shown(player)}."
            )

    def legal_actions(self, state: S) -> list[A]:
        return _checked_actions("actions", self.actions(state), state)

    def possible_moves(self, state: S) -> list[A]:
        """The legal actions, or in a chance state the outcomes that can happen."""
        if self.mover(state) != CHANCE:
            return self.legal_actions(state)
        return [outcome for outcome, odds in self.outcomes(state) if odds > 0]

    def legal_options(self, state: S) -> list[A]:
        legal = self.legal_actions(state)
        if self.has_quiescence and len(noisy := self.noisy(state)) > 0:
            _legal_subset("quiescence=", noisy, legal, state)
        if not self.ordered:
            return legal
        return _legal_subset(self._options_source, self.options_function(state), legal, state)

    def watched(self, check: Callable[[], None]) -> Self:
        """A copy that calls `check` after each call of the user's code, which may be slow."""

        def watching(function: Callable[..., Any]) -> Callable[..., Any]:
            # A fixed signature is quicker to call through than *arguments.
            def call(state: S, second: object = _ABSENT) -> Any:
                answer = function(state) if second is _ABSENT else function(state, second)
                check()
                return answer

            return call

        rules = copy.copy(self)
        rules.check = check
        for name in self.user_calls:
            if (function := getattr(self, name)) is not itself and function is not None:
                setattr(rules, name, watching(function))
        return rules


def check_methods(game: object) -> None:
    if isinstance(game, type):
        raise UsageError(f"Pass a game, not its class: write {game.__name__}().")
    name = type(game).__name__
    for member in _REQUIRED:
        if not callable(getattr(game, member, None)):
            raise RulesError(f"{name} has no method {member}. A game needs {', '.join(_REQUIRED)}.")
    for member in _OPTIONAL:
        found = getattr(game, member, None)
        if found is not None and not callable(found):
            raise RulesError(
                f"{name}.{member} is {shown(found)}, but engines call a member of that name. "
                "Make it a method, or rename it."
            )


def optional_method(game: object, member: str) -> Callable[..., Any] | None:
    return getattr(game, member, None)


def fitting_method(game: object, member: str, arguments: int) -> Any:
    """The method, or None. An older game may use the name for something else, and must work."""
    method: Any = getattr(game, member, None)
    try:
        inspect.signature(method).bind(*[None] * arguments)
    except (TypeError, ValueError):
        return None
    return method


def kept_arguments(value: object) -> dict[str, object]:
    """The constructor's arguments that an object keeps. Whatever else it holds may be a cache."""
    with suppress(Exception):  # a class that is written in C, or a property that fails
        names = inspect.signature(type(value)).parameters
        return {name: getattr(value, name, getattr(value, f"_{name}", None)) for name in names}
    return {}


def players_of(game: object) -> int:
    count = getattr(game, "players", 2)
    if not (is_number(count) and isinstance(count, Integral) and int(count) >= 1):
        raise RulesError(
            f"{type(game).__name__}.players is {shown(count)}. "
            "Make it the number of seats: an int, 1 or more."
        )
    return int(count)


def utility_range_of(game: object) -> tuple[float, float]:
    ends = getattr(game, "utility_range", (-1.0, 1.0))
    mend = ". Make it a pair of finite numbers, the lower first."
    match ends.tolist() if hasattr(ends, "tolist") else ends:
        case (bottom, top) if is_number(bottom) and is_number(top) and bottom < top:
            with suppress(OverflowError):
                if 0 < float(top) - float(bottom) < math.inf:
                    return float(bottom), float(top)
            mend = (
                ", which is too wide. Make it a pair of finite numbers, at most "
                f"{sys.float_info.max:.2g} apart."
            )
    raise RulesError(f"{type(game).__name__}.utility_range is {shown(ends)}{mend}")


def action_name(game: object, state: object, action: object) -> str:
    named = optional_method(game, "action_name")
    return str(action if named is None else named(state, action))


def move_name(game: object, state: object, action: object) -> str:
    """The action's name, but with a member of an Enum as `LEFT`, and not as `Move.LEFT` or `0`."""
    # A member that is text, or that has a `__str__` of its own, already reads well.
    is_readable = isinstance(action, Enum) and type(action).__str__ not in _BARE_ENUM_STRS
    if is_readable or optional_method(game, "action_name") is not None:
        return action_name(game, state, action)
    return str(spelt(action, "name"))


def spelt(action: Any, part: str) -> object:
    """The action with each member of an Enum replaced by that `part` of it: its name or value."""
    if isinstance(action, Enum):
        return action if getattr(action, part) is None else getattr(action, part)
    if isinstance(action, tuple) and any(isinstance(item, Enum) for item in action):
        return f"({', '.join(str(spelt(item, part)) for item in action)})"
    return action


def render(game: object, state: object) -> str:
    rendered = optional_method(game, "render")
    return str(state if rendered is None else rendered(state))


def require_hashable(kind: str, value: object) -> None:
    try:
        hash(value)
    except TypeError as error:
        raise errors.unhashable(kind, value) from error


def is_sequence(items: object) -> TypeGuard[Sequence[object]]:
    """NumPy's arrays count too, although they are not registered as a `Sequence`."""
    indexed = hasattr(items, "__len__") and hasattr(items, "__getitem__")
    return indexed and not isinstance(items, Mapping)


def itself(state: S) -> S:
    return state


def _never(state: S) -> bool:
    return False


def _checked_actions(source: str, actions: Sequence[A], state: object) -> list[A]:
    if not is_sequence(actions):
        raise errors.not_a_sequence(source, actions, state)
    if len(actions) == 0:
        raise errors.no_actions(source, state)
    for action in actions:
        require_hashable("action", action)
    return list(actions)


def _legal_subset(source: str, given: Sequence[A], legal: list[A], state: object) -> list[A]:
    actions, allowed = _checked_actions(source, given, state), set(legal)
    for action in actions:
        if action not in allowed:
            raise errors.not_legal(source, action, state)
    return actions


def _check_functions(evaluator: object, chance: object, **functions: object) -> None:
    if evaluator is not None and (isinstance(evaluator, type) or not callable(evaluator)):
        raise UsageError(
            f"The evaluator must be a function of (state, player), not {shown(evaluator)}."
        )
    for name, function in functions.items():
        if function is not None and not callable(function):
            raise UsageError(f"{name}= must be a function of a state, not {shown(function)}.")
    if chance is not None and (
        isinstance(chance, type) or not callable(optional_method(chance, "outcomes"))
    ):
        raise UsageError(
            f"chance= must be an object with a method outcomes(state), not {shown(chance)}."
        )
