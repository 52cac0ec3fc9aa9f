"""Valuing leaves in batches, as a neural network does best.

A simulation that reaches a leaf waits there, and the next one starts. To keep that one from taking
the same path, each waiting visit counts for now as a loss: a *virtual loss* (Chaslot, Winands and
van den Herik, 2008). When enough are waiting, the kernel pauses, one call values them all, and they
are backed up.
"""

import math
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable
from typing import Any, Generic, TypeAlias

from gamesearch.engines.layout import Kept, struct
from gamesearch.engines.mcts import selection
from gamesearch.engines.mcts.decisive import DecisiveMonteCarlo
from gamesearch.engines.mcts.policies import PUCT, MCTSRules
from gamesearch.engines.mcts.search import BEGIN, DONE, SELECT, WAIT
from gamesearch.engines.mcts.tree import NONE, Node
from gamesearch.errors import NOT_A_NUMBER, RulesError, UsageError, shown
from gamesearch.protocols import CHANCE, A, Chance, Game, S

# For each state, a value for every seat and a weight for every action. Arrays will do for either.
Batch: TypeAlias = Callable[[list[S]], Iterable[tuple[Any, Any]]]

MAX_BATCH_SIZE = 65_536
_INSTEAD = {
    "evaluator": "it gives the values itself",
    "priors": "it gives the priors itself",
    "shortlist": "it can give an action the weight 0",
    "rollout": "it values each leaf in place of a rollout",
    "rollout_steps": "it values each leaf in place of a rollout",
    "threads": "they would all ask it the same. Let the network use the cores",
}


@struct
class Leaf(Generic[S]):
    """A simulation that waits."""

    state: Kept[S]
    index: int  # of the last node on its path
    first_step: int
    steps: int
    first_edge: int  # of those that need priors, or NONE
    width: int
    is_repeat: bool  # another waits for the same node, so this one only keeps up the virtual loss


class BatchedMonteCarlo(DecisiveMonteCarlo[S, A], Generic[S, A]):
    """When it pauses in the phase `WAIT`, `BatchRules.answer` must be called."""

    leaves: list[Leaf[S]]
    count: int
    repeats: int
    answers: list[float]  # for each leaf and seat
    is_answered: bool

    def __init__(
        self, rules: MCTSRules[S, A], tree_size: int, exploration: float, rollout_steps: int
    ) -> None:
        super().__init__(rules, tree_size, exploration, rollout_steps)
        self.leaves, self.answers = defaultdict(Leaf), {}  # type: ignore[assignment]
        self.count, self.repeats, self.is_answered = 0, 0, False

    def advance(self, pause: int) -> bool:
        if self.phase == WAIT and self.is_answered:
            self.release_leaves(True)
            self.phase = BEGIN
        super().advance(pause)
        is_spent = self.nodes >= self.budget and self.is_paused(pause)
        if is_spent and self.count > 0 and self.phase != DONE:
            self.phase = WAIT  # the last batch may be a small one
        return self.phase == DONE

    def find_root(self) -> None:
        if self.tree.root == NONE:
            self.count = 0
        self.release_leaves(False)  # the last search may have run out of time
        super().find_root()

    def begin_simulation(self) -> None:
        super().begin_simulation()
        root = self.tree.nodes[self.tree.root]
        if self.phase == SELECT and self.is_leaf(root, False):
            self.begin_rollout(root, 0)  # for its priors
            self.phase = WAIT

    def is_leaf(self, node: Node[S], goes_on: bool) -> bool:
        """Chance states have no actions to weigh, so a simulation always goes on through them."""
        lacks_priors = node.first_edge == NONE and not self.tree.full
        return node.player != CHANCE and (node.visits == 0 or lacks_priors)

    def is_at_horizon(self, node: Node[S]) -> bool:
        return node.player != CHANCE and node.depth == self.max_depth

    def begin_rollout(self, node: Node[S], steps: int) -> None:
        if steps > 0:  # the tree is full, or the node is wide
            super().begin_rollout(node, steps)
            return
        leaf = self.leaves[self.count]
        has_edges = node.first_edge != NONE or (
            not self.is_at_horizon(node) and self.add_edges(node, True)
        )
        leaf.first_edge, leaf.width = node.first_edge if has_edges else NONE, node.width
        leaf.state, leaf.is_repeat, node.is_awaited = node.state, node.is_awaited, True
        self.wait(leaf)

    def evaluate(self) -> None:
        if self.rules.mover(self.state) == CHANCE:
            self.rollout_steps_left = 1
        else:
            leaf = self.leaves[self.count]
            leaf.state, leaf.first_edge, leaf.is_repeat = self.state, NONE, False
            self.wait(leaf)

    def wait(self, leaf: Leaf[S]) -> None:
        leaf.index, leaf.first_step, leaf.steps = self.index, self.first_step, self.steps
        self.add_virtual_loss(leaf, 1)
        self.first_step = self.steps
        self.count += 1
        self.repeats += leaf.is_repeat
        is_full = max(self.count - self.repeats, self.repeats) == self.rules.batch_size
        self.phase = WAIT if is_full or 2 * self.steps > self.most_steps else BEGIN

    def add_virtual_loss(self, leaf: Leaf[S], visits: int) -> None:
        tree = self.tree
        for place in range(leaf.first_step, leaf.steps):
            step = self.path[place]
            tree.edges[step.edge].pending += visits
            if (node := tree.nodes[step.node]).width > selection.WIDE:
                selection.rescore(tree, self.rules, node, step.edge, self.exploration)

    def release_leaves(self, is_answered: bool) -> None:
        players = self.rules.players
        for place in range(self.count):
            leaf = self.leaves[place]
            self.add_virtual_loss(leaf, -1)
            self.tree.nodes[leaf.index].is_awaited = False
            if is_answered and not leaf.is_repeat:
                for seat in range(players):
                    self.values[seat] = self.answers[place * players + seat]
                self.index, self.first_step, self.steps = leaf.index, leaf.first_step, leaf.steps
                self.is_endless = False
                self.back_up()
                self.simulations -= leaf.steps == leaf.first_step  # the root's priors are not one
        self.count = self.repeats = self.first_step = self.steps = 0
        self.is_answered = False


class BatchRules(MCTSRules[S, A]):
    """The rules, with a batch function in place of the evaluator and the priors."""

    has_batch = True

    def __init__(
        self, game: Game[S, A], chance: Chance[S, Hashable] | None, batch: Batch[S], size: int
    ) -> None:
        if isinstance(batch, type) or not callable(batch):
            raise UsageError(
                f"batch= must be a function of a list of states, not {shown(batch)}. "
                "To set the size of a batch, write batch_size=."
            )
        if size > MAX_BATCH_SIZE:
            raise UsageError(f"batch_size must be at most {MAX_BATCH_SIZE:,}, not {size:,}.")
        super().__init__(game, None, chance, None, None, None)
        self.batch_function, self.batch_size, self.selection = batch, size, PUCT()

    def refuse(self, **arguments: object) -> None:
        for name, value in arguments.items():
            if value is not None:
                raise UsageError(f"With batch=, leave out {name}=, since {_INSTEAD[name]}.")

    def answer(self, kernel: BatchedMonteCarlo[S, A]) -> None:
        """Call the batch function, and give the kernel's leaves their values and priors."""
        numbered = [(place, kernel.leaves[place]) for place in range(kernel.count)]
        asked = [(place, leaf, leaf.state) for place, leaf in numbered if not leaf.is_repeat]
        replies = self._replies([state for _, _, state in asked])
        answers, edges = kernel.answers, kernel.tree.edges
        for (place, leaf, state), reply in zip(asked, replies, strict=True):
            try:
                values, weights = reply
            except (TypeError, ValueError):
                raise _bad_reply(reply, state, "Give a pair: (values, weights).") from None
            for index, value in enumerate(self._values(values, state), place * self.players):
                answers[index] = value
            if leaf.first_edge != NONE:
                priors = self._priors(weights, leaf.width, state)
                for index, prior in enumerate(priors, leaf.first_edge):
                    edges[index].weight = prior
        kernel.is_answered = True

    def _replies(self, states: list[S]) -> list[Any]:
        count, replies = len(states), self.batch_function(states)
        if not isinstance(replies, Iterable) or len(listed := list(replies)) != count:
            raise RulesError(
                f"batch was given {count:,} state{'s' * (count > 1)}, and gave {shown(replies)}. "
                "Give one (values, weights) pair for each state, as zip(values, weights) does."
            )
        return listed

    def _values(self, given: Any, state: S) -> list[float]:
        values = _numbers(given)
        if len(values) != self.players:
            mend = f"Give a list of {self.players} values, one number for each seat."
            raise _bad_reply(given, state, mend)
        for value in values:
            if not self.bottom <= value <= self.top:
                mend = f"Keep each value within the utility_range ({self.bottom}, {self.top})."
                raise _bad_reply(given, state, mend)
        return values

    def _priors(self, given: Any, width: int, state: S) -> list[float]:
        if given is None:
            return [1 / width] * width
        weights = _numbers(given)
        if len(weights) != width:
            mend = f"Give {width:,} weights, one number for each of actions(state), or None."
            raise _bad_reply(given, state, mend)
        if not (0 < (total := sum(weights)) < math.inf and min(weights) >= 0):
            mend = "Give finite weights of 0 or more, not all 0. Logits need a softmax first."
            raise _bad_reply(given, state, mend)
        return [weight / total for weight in weights]


def kernel_class(rules: MCTSRules[S, A]) -> type[DecisiveMonteCarlo[S, A]]:
    return BatchedMonteCarlo if rules.has_batch else DecisiveMonteCarlo


def _numbers(given: Any) -> list[float]:
    """A list, an array or a tensor as floats. Anything else gives none."""
    if isinstance(given, str | dict | set):
        return []
    try:
        return list(map(float, given.tolist() if hasattr(given, "tolist") else given))
    except NOT_A_NUMBER:
        return []


def _bad_reply(given: object, state: object, mend: str) -> RulesError:
    return RulesError(f"batch gave {shown(given)} for {shown(state)}. {mend}")
