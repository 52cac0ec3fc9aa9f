"""The policies of MCTS: which child to select in the tree, and which actions a rollout may take.

A selection policy scores each child, and the search enters the one that scores highest. The score
is the child's mean value (exploitation) plus a bonus for having few visits (exploration).

To add a selection policy, write a class like `UCT`, and choose it where `MCTSRules` sets
`selection`. Native mode compiles the class as it stands. If it needs another statistic, such as a
sum of squares, add that field to `Edge`, zero it in `add_edge`, copy it in `copy_edges`, add to it
in `back_up`, and pass it to `score`.
"""

import math
from bisect import bisect_left
from collections.abc import Callable, Hashable, Sequence
from itertools import accumulate
from typing import Any, ClassVar, Protocol

from gamesearch import errors
from gamesearch.errors import NOT_A_NUMBER, UsageError, shown
from gamesearch.protocols import A, Chance, Evaluator, Game, S
from gamesearch.rules import Rules, is_sequence

_FEW = 30  # actions, among which looking is quicker than hashing
_MOST_WIDE_ROLLS = 32


class SelectionPolicy(Protocol):
    tries_each_first: ClassVar[bool]  # whether each child gets one visit before any is scored

    def exploration_rate(self, parent_visits: int) -> float:
        """The part of the bonus that all the children share, and so is worked out only once."""

    def score(self, mean: float, visits: int, prior: float, rate: float) -> float:
        """The score of a move whose `visits` have the `mean` value for the player who makes it.

        `rate` is the `exploration_rate`, times the engine's `exploration`, times the width of the
        utility range. So both `mean` and `rate` are in units of utility.
        """


class UCT:
    """Upper confidence bounds for trees (Kocsis and Szepesvári, 2006)."""

    tries_each_first: ClassVar[bool] = True

    def exploration_rate(self, parent_visits: int) -> float:
        return math.sqrt(math.log(parent_visits + 1.0))

    def score(self, mean: float, visits: int, prior: float, rate: float) -> float:
        return mean + rate / math.sqrt(visits)


class PUCT:
    """AlphaZero's policy. The bonus follows the prior, so an unlikely move may never be tried."""

    tries_each_first: ClassVar[bool] = False

    def exploration_rate(self, parent_visits: int) -> float:
        return math.sqrt(parent_visits + 1.0)

    def score(self, mean: float, visits: int, prior: float, rate: float) -> float:
        return mean + rate * prior / (visits + 1)


class MCTSRules(Rules[S, A]):
    """The rules, together with the policies. Like `Rules`, it checks what the user's code gives."""

    user_calls = (*Rules.user_calls, "priors_function", "rollout_function")
    facts: ClassVar[tuple[str, ...]] = (*Rules.facts, "endless", "has_batch", "batch_size")
    batch_size = 1

    def __init__(
        self,
        game: Game[S, A],
        evaluator: Evaluator[S] | None,
        chance: Chance[S, Hashable] | None,
        shortlist: Callable[[S], Sequence[A]] | None,
        priors: Callable[[S], Sequence[tuple[A, float]]] | None,
        rollout: Callable[[S], Sequence[A]] | None,
    ) -> None:
        super().__init__(game, evaluator, chance, shortlist)
        for name, function in ("priors", priors), ("rollout", rollout):
            if function is not None and not callable(function):
                raise UsageError(f"{name}= must be a function of a state, not {shown(function)}.")
        if priors is not None and shortlist is not None:
            raise UsageError("Give priors= or shortlist=, not both: a prior can be 0.")
        # What play that never ends is worth.
        self.endless = self.bottom if self.players == 1 else self.middle
        self.has_priors = priors is not None
        self.selection: SelectionPolicy = PUCT() if self.has_priors else UCT()
        self.priors_function: Any = priors
        self.rollout_function = game.actions if rollout is None else rollout
        self.has_rollout = rollout is not None
        self._rollout_source = "actions" if rollout is None else "The rollout policy"
        self._wide_rolls: dict[int, tuple[Any, list[float]]] = {}  # by their number of outcomes

    def legal(self, state: S) -> Sequence[A]:
        """All the actions, even if there is a shortlist. Native mode compiles it by this name."""
        return self.actions(state)

    def rollout_actions(self, state: S) -> Sequence[A]:
        actions = self.rollout_function(state)
        if actions is None or len(actions) == 0:
            raise errors.no_actions(self._rollout_source, state)
        return actions

    def outcome_at(self, state: S, fraction: float) -> A:
        """The outcome at that `fraction` of the way through the odds, for a rollout.

        Checking and adding up thousands of odds takes far longer than seeing that they are the
        same as last time.
        """
        if not self.has_chance:
            raise errors.no_outcomes(state)
        outcomes: Any = self.outcomes_function(state)
        is_wide = isinstance(outcomes, list | tuple) and len(outcomes) > _FEW
        known = self._wide_rolls.get(len(outcomes)) if is_wide else None
        if known is None or known[0] != outcomes:
            checked = self.checked_outcomes(state, outcomes)
            totals = list(accumulate([float(odds) for _, odds in checked]))
            if is_wide and all(isinstance(pair, tuple) for pair in checked):
                if len(self._wide_rolls) == _MOST_WIDE_ROLLS:
                    self._wide_rolls.clear()
                self._wide_rolls[len(checked)] = checked[:], totals
        else:
            totals = known[1]
        outcome: A = outcomes[bisect_left(totals, min(fraction, totals[-1]))][0]
        return outcome

    def priors(self, state: S) -> list[tuple[A, float]]:
        """Priors that sum to 1. Every legal action gets one, even if 0, so a proof misses none."""
        given, total = self.priors_function(state), 0.0
        actions = list(self.options(state))
        shares, places = [0.0] * len(actions), _places(actions, given)
        for index, (action, prior) in enumerate(given):
            if places[index] < 0:
                raise errors.not_legal("priors", action, state)
            try:
                weight = float(prior)
            except NOT_A_NUMBER:
                weight = math.nan
            if not 0 <= weight < math.inf:
                raise errors.bad_prior(prior, action, state)
            total += weight
        if not total > 0:
            raise errors.no_actions("priors", state)
        for index, (_, prior) in enumerate(given):
            shares[places[index]] += float(prior) / total
        return [(action, shares[index]) for index, action in enumerate(actions)]

    def check_policies(self, state: S) -> None:
        """These checks cost too much to make at every node, so they are made at the root."""
        if self.has_priors:
            given: object = self.priors_function(state)
            if not (is_sequence(given) and all(map(_is_pair, given))):
                raise errors.not_pairs("priors", "action, weight", given, state)
        if self.has_rollout:
            actions, legal = self.rollout_function(state), set(self.legal_actions(state))
            if not is_sequence(actions):
                raise errors.not_a_sequence(self._rollout_source, actions, state)
            for action in actions:
                if not (isinstance(action, Hashable) and action in legal):
                    raise errors.not_legal(self._rollout_source, action, state)


def _places(actions: list[A], given: Sequence[tuple[A, float]]) -> list[int]:
    """Where each given action is among `actions`, or -1."""
    if len(actions) > _FEW:
        try:
            places = {action: index for index, action in enumerate(actions)}
            return [places.get(action, -1) for action, _ in given]
        except TypeError:  # one is unhashable
            pass
    return [actions.index(action) if action in actions else -1 for action, _ in given]


def _is_pair(item: object) -> bool:
    return is_sequence(item) and len(item) == 2
