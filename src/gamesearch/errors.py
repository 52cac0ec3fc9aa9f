"""Everything that gamesearch raises, and the messages that several modules share.

Exceptions from the user's own code pass through unchanged.
"""

from numbers import Real
from typing import Any

NOT_A_NUMBER = TypeError, ValueError, OverflowError  # what `float` raises


class GameSearchError(Exception):
    """The base of every error that gamesearch raises."""


class UsageError(GameSearchError, ValueError):
    """An argument cannot be used: a budget of zero, say, or a finished game to search."""


class RulesError(GameSearchError):
    """A game, evaluator, shortlist or chance model broke its protocol."""


class IllegalActionError(GameSearchError, ValueError):
    """An action is not legal in the state where it was played."""


class LimitError(GameSearchError):
    """Play went on past a stated limit, and may be endless."""


class FormatError(GameSearchError, ValueError):
    """A file or a text cannot be read. The message says where, why, and how to fix it."""


class MatchError(GameSearchError):
    """A game of a match failed, or its worker did. The games that had finished are not lost.

    Attributes:
        seed: The failed game's seed, or None if no game is to blame.
        start: Its first state.
        seats: The names of its agents, in seat order. Given fresh copies of them,
            `play(game, agents, seed=seed, start=start)` fails in the same way.
    """

    seed: int | None = None
    start: Any = None
    seats: tuple[str, ...] = ()


class NativeError(GameSearchError):
    """Native mode cannot run at all, because its extra is not installed or memory has run out."""


class NativeWarning(UserWarning):
    """Part of a game does not compile, and so runs at the interpreter's speed."""


def shown(value: object, width: int = 300) -> str:
    """A value for a message, cut short if it is long."""
    try:
        text = repr(value)
    except Exception:  # a broken or endless repr must not hide the error being reported
        return f"<{type(value).__name__}>"
    return text if len(text) <= width else text[: width - 3] + "..."


def missing_extra(feature: str, extra: str, error: ImportError) -> str:
    return (
        f"{feature} needs a package that did not load ({error}). Install the extra "
        f'gamesearch[{extra}]: in a clone of gamesearch, run pip install ".[{extra}]"'
    )


# Checks on the numbers that users pass in.


def is_number(value: Any) -> bool:
    return isinstance(value, Real) and not isinstance(value, bool)


def positive_number(name: str, value: Any) -> float:
    if not (is_number(value) and value > 0):
        raise UsageError(f"{name} must be a number above 0, not {shown(value)}.")
    return float(value)


def whole_number(name: str, value: Any, least: int | None = None) -> int:
    if not (is_number(value) and value % 1 == 0 and (least is None or value >= least)):
        floor = "" if least is None else f", {least} or more"
        raise UsageError(f"{name} must be a whole number{floor}, not {shown(value)}.")
    return int(value)


def positive_count(name: str, value: Any) -> int:
    """Whole floats count too, as people write a million as 1e6."""
    return whole_number(name, value, 1)


# Rules that break their protocol. Each message names the state, and says how to fix the game.


def no_actions(source: str, state: object) -> RulesError:
    return RulesError(
        f"{source} gave nothing to play in {shown(state)}, which is not terminal. Give at least "
        "one action there (a pass, if need be), or make is_terminal true for it."
    )


def not_a_sequence(source: str, found: object, state: object) -> RulesError:
    return RulesError(
        f"{source} gave {shown(found)} for {shown(state)}. Return a list, a tuple or a range."
    )


def not_pairs(source: str, parts: str, found: object, state: object) -> RulesError:
    return RulesError(
        f"{source} gave {shown(found)} for {shown(state)}. Return a list of ({parts}) pairs."
    )


def not_legal(source: str, action: object, state: object) -> RulesError:
    return RulesError(
        f"{source} gave {shown(action)}, which is not legal in {shown(state)}. "
        "Give only actions that the game's actions() gives."
    )


def no_outcomes(state: object) -> RulesError:
    return RulesError(
        f"{shown(state)} is a chance state (its player is CHANCE, -1), but the game has no "
        "outcomes(state). Add it, or pass chance= if you are making an engine. If -1 is meant to "
        "be a player, number the seats from 0."
    )


def bad_probability(probability: object, outcome: object, state: object) -> RulesError:
    return RulesError(
        f"outcomes gave {shown(outcome)} the probability {shown(probability)} in {shown(state)}. "
        "Give (outcome, probability) pairs, with probabilities from 0 to 1."
    )


def bad_total(total: float, state: object) -> RulesError:
    return RulesError(
        f"The probabilities that outcomes gave for {shown(state)} sum to {total:.10g}. "
        "Make them sum to 1."
    )


def bad_player(state: object, players: int) -> RulesError:
    if state is None:
        return RulesError(
            "The state None has no player. Check that initial and apply both return a state."
        )
    if not hasattr(state, "player"):
        return RulesError(
            f"The state {shown(state)} has no player. Use a NamedTuple or a frozen class with a "
            "field `player`: the seat to move, from 0, or CHANCE."
        )
    return RulesError(
        f"The player of {shown(state)} is {shown(state.player)}, but seats run from 0 to "
        f"{players - 1}. Number them from 0, and set `players` on the game if it has more."
    )


def unhashable(kind: str, value: object) -> RulesError:
    return RulesError(
        f"The {kind} {shown(value)} is unhashable. Make it immutable: a NamedTuple or a frozen "
        "class, holding tuples in place of lists and frozensets in place of sets."
    )


def bad_utility(value: object, state: object, player: int, bottom: float, top: float) -> RulesError:
    return _array("utility", value, state) or RulesError(
        f"utility gave {shown(value)} for player {player} in {shown(state)}, which is not a number "
        f"within the utility_range ({bottom}, {top}). Set utility_range on the game to hold every "
        "utility. (For an evaluator's scores, use squashed(evaluator, scale).)"
    )


def bad_estimate(
    value: object, state: object, player: int, bottom: float, top: float
) -> RulesError:
    advice = "squashed(evaluator, scale), or scale in a command, maps any score but NaN into it."
    return _array("The evaluator", value, state) or RulesError(
        f"The evaluator gave {shown(value)} for player {player} in {shown(state)}, which is not a "
        f"number within the utility_range ({bottom}, {top}). "
        + ("Is a return missing?" if value is None else advice)
    )


def _array(source: str, value: object, state: object) -> RulesError | None:
    if not getattr(value, "ndim", 0):
        return None
    return RulesError(
        f"{source} gave {shown(value)} in {shown(state)}, which is an array. Return one number: "
        "if the array holds only one, call its .item()."
    )


def bad_bounds(ends: object, state: object, bottom: float, top: float) -> RulesError:
    return RulesError(
        f"bounds gave {shown(ends)} for {shown(state)}. Give (low, high) with "
        f"low <= high, around a value within the utility_range ({bottom}, {top})."
    )


def bad_repetition_keys(keys: object, state: object) -> RulesError:
    return RulesError(
        f"repetition_keys gave {shown(keys)} for {shown(state)}. Return a list or a tuple with "
        "a key for each position so far, and this state's own last."
    )


def bad_earned(value: object, state: object, player: int) -> RulesError:
    return _array("utility_so_far", value, state) or RulesError(
        f"utility_so_far gave {shown(value)} for player {player} in {shown(state)}. "
        "Return a finite number."
    )


def bad_prior(prior: object, action: object, state: object) -> RulesError:
    return RulesError(
        f"priors gave {shown(action)} the weight {shown(prior)} in {shown(state)}. "
        "Give (action, weight) pairs, with finite weights of 0 or more."
    )
