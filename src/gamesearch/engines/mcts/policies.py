"""The policies of MCTS: which child to select in the tree, and which actions a rollout may take.

A selection policy scores each child, and the search enters the one that scores highest. The score
is the child's mean value (exploitation) plus a bonus for having few visits (exploration).

To add a selection policy, write a class like `UCT`, and choose it where `MCTSRules` sets
`selection`. Native mode compiles the class as it stands. If it needs a statistic that `Node` lacks,
such as a sum of squares, add that field, zero it in `Tree.add`, and add to it in `back_up`.
"""

import math
from collections.abc import Callable, Hashable, Sequence
from typing import Any, ClassVar, Protocol

from gamesearch import errors
from gamesearch.engines.mcts.tree import Node
from gamesearch.errors import NOT_A_NUMBER, UsageError, shown
from gamesearch.protocols import A, Chance, Evaluator, Game, S
from gamesearch.rules import Rules, is_sequence

_FEW = 30  # actions, among which looking is quicker than hashing


class SelectionPolicy(Protocol):
    tries_each_first: ClassVar[bool]  # whether each child gets one visit before any is scored

    def exploration_rate(self, parent_visits: int) -> float:
        """The part of the bonus that all the children share, and so is worked out only once."""

    def score(self, parent: Node[S, A], child: Node[S, A], mean: float, rate: float) -> float:
        """The score of `child`, whose visits have the `mean` value for the player to move.

        `rate` is the `exploration_rate`, times the engine's `exploration`, times the width of the
        utility range. So both `mean` and `rate` are in units of utility.
        """


class UCT:
    """Upper confidence bounds for trees (Kocsis and Szepesvári, 2006)."""

    tries_each_first: ClassVar[bool] = True

    def exploration_rate(self, parent_visits: int) -> float:
        return math.sqrt(math.log(parent_visits + 1.0))

    def score(self, parent: Node[S, A], child: Node[S, A], mean: float, rate: float) -> float:
        return mean + rate / math.sqrt(child.visits)


class PUCT:
    """AlphaZero's policy. The bonus follows the prior, so an unlikely move may never be tried."""

    tries_each_first: ClassVar[bool] = False

    def exploration_rate(self, parent_visits: int) -> float:
        return math.sqrt(parent_visits + 1.0)

    def score(self, parent: Node[S, A], child: Node[S, A], mean: float, rate: float) -> float:
        return mean + rate * child.weight / (child.visits + 1)  # the weight is its prior


class MCTSRules(Rules[S, A]):
    """The rules, together with the policies. Like `Rules`, it checks what the user's code gives."""

    user_calls = (*Rules.user_calls, "priors_function", "rollout_function")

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
        self.has_priors = priors is not None
        self.selection: SelectionPolicy = PUCT() if self.has_priors else UCT()
        self.priors_function: Any = priors
        self.rollout_function = game.actions if rollout is None else rollout
        self._has_rollout = rollout is not None
        self._rollout_source = "actions" if rollout is None else "The rollout policy"

    def legal(self, state: S) -> Sequence[A]:
        """All the actions, even if there is a shortlist. Native mode compiles it by this name."""
        return self.actions(state)

    def rollout_actions(self, state: S) -> Sequence[A]:
        actions = self.rollout_function(state)
        if actions is None or len(actions) == 0:
            raise errors.no_actions(self._rollout_source, state)
        return actions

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
        if self._has_rollout:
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
