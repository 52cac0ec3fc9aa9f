"""The messages for rules that break their protocol: each names the state, and the mend."""

from gamesearch.errors import RulesError, shown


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
        "outcomes(state). Add it, or pass chance= to the engine. If -1 is meant to be a player, "
        "number the seats from 0."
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
    return _array("The evaluator", value, state) or RulesError(
        f"The evaluator gave {shown(value)} for player {player} in {shown(state)}, which is not a "
        f"number within the utility_range ({bottom}, {top}). squashed(evaluator, scale) maps any "
        "score but NaN into the range."
    )


def _array(source: str, value: object, state: object) -> RulesError | None:
    if not getattr(value, "ndim", 0):
        return None
    return RulesError(
        f"{source} gave {shown(value)} in {shown(state)}, which is an array. Return one number: "
        "an array of one gives it up with .item()."
    )


def bad_bounds(ends: object, state: object, bottom: float, top: float) -> RulesError:
    return RulesError(
        f"bounds gave {shown(ends)} for {shown(state)}. Give (low, high) with "
        f"low <= high, around a value within the utility_range ({bottom}, {top})."
    )


def bad_prior(prior: object, action: object, state: object) -> RulesError:
    return RulesError(
        f"priors gave {shown(action)} the weight {shown(prior)} in {shown(state)}. "
        "Give (action, weight) pairs, with finite weights of 0 or more."
    )
