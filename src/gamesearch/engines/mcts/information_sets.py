"""Information-set MCTS (Cowling, Powley and Whitehouse, 2012): the loop.

An information set is all the states that the player to move cannot tell apart. Here a node stands
for one of those, and not for a state. So every seat learns which actions do well given what that
seat can see, and none can act on another's secret. A simulation has four phases.

1. Determinize: draw a whole state, called a world, that fits the root's information.
2. Select: play it forward. Each seat finds the node of its own information, and picks by UCT.
3. Expand and simulate: a seat that finds no node adds one, and from then on plays at random.
4. Back up: add each seat's result to the actions that it selected.

This is the kernel: native mode compiles it as it stands. It is never given the true state.
"""

import math
from collections import defaultdict
from collections.abc import Callable, Sequence
from typing import Any, ClassVar, Generic

from gamesearch.engines.layout import Kept
from gamesearch.engines.mcts.policies import MCTSRules
from gamesearch.engines.mcts.search import Step
from gamesearch.engines.mcts.tree import NONE, Node, Tree
from gamesearch.equality import first_difference
from gamesearch.errors import RulesError, UsageError, shown
from gamesearch.generator import MODULUS, MULTIPLIER, seeded
from gamesearch.protocols import CHANCE, A, Evaluator, Game, S, V
from gamesearch.rules import fitting_method
from gamesearch.values import LOSS, WIN

LONGEST_PATH = 4_096  # steps, after which a simulation must leave the tree
_IN_TREE = -1  # as the steps left of a rollout, before it has begun


class HiddenRules(MCTSRules[S, A]):
    """The rules, with the two that hide information and guess at it."""

    user_calls = (
        *MCTSRules.user_calls,
        *("information_function", "determinize_function", "sample_function"),
    )
    facts: ClassVar[tuple[str, ...]] = (*MCTSRules.facts, "samples_chance")

    def __init__(
        self,
        game: Game[S, A],
        evaluator: Evaluator[S] | None,
        rollout: Callable[[S], Sequence[A]] | None,
    ) -> None:
        super().__init__(game, evaluator, None, None, None, rollout)
        self.require_information("ISMCTS")
        self.determinize_function = fitting_method(game, "determinize", arguments=2)
        if self.determinize_function is None:
            raise UsageError(
                f"ISMCTS needs to guess at what is hidden, but {type(game).__name__} has no method "
                "determinize(information, rng), with just those parameters. A small game of two "
                "players can use equilibrium, which does without."
            )
        self.sample_function: Any = getattr(game, "sample", None)
        self.samples_chance = self.sample_function is not None and not self.has_chance

    def world(self, information: Any, seed: int) -> S:
        state: S = self.determinize_function(information, seeded(seed))
        if not self._fits(state, information):
            raise self._misfit(state, information)
        return state

    def checked_world(self, information: Any, seat: int, seed: int) -> S:
        """As `world`, with the checks that cost too much to make in every simulation."""
        state: S = self.determinize_function(information, seeded(seed))
        if getattr(state, "player", None) != seat or not self._fits(state, information):
            raise self._misfit(state, information, seat)
        return state

    def _fits(self, state: S, information: Any) -> bool:
        if state is None or self.is_terminal(state) or self.mover(state) == CHANCE:
            return False
        return bool(self.information(state) == information)

    def sampled(self, state: S, seed: int) -> A:
        outcome: A = self.sample_function(state, seeded(seed))
        return outcome

    def refuse_actions(self, state: S) -> bool:
        raise self.differing_actions(state)

    def _misfit(self, state: S, information: Any, seat: int | None = None) -> RulesError:
        """`seat` is the one that should be to move, if that is known."""
        if not hasattr(state, "player"):
            cause = "That is not a state."
        elif self.is_terminal(state):
            cause = "The game is over there."
        elif state.player == CHANCE or seat not in (None, state.player):
            cause = f"The wrong player, {state.player}, is to move there."
        else:
            cause = (
                f"There, {first_difference('information', self.information(state), information)}. "
                "If the player cannot see that, leave it out of information_state."
            )
        return RulesError(
            f"determinize gave a state that does not fit. {cause} For {shown(information)} it gave "
            f"{shown(state)}."
        )


class InformationSetSearch(Generic[S, A, V]):
    """Call `start`, and then `advance` for as long as the budget lasts. The answer is in `tree`."""

    rules: HiddenRules[S, A]
    # A node's `state` is an information state here, and its `depth` is the seat.
    tree: Tree[V, A]  # type: ignore[type-var]
    exploration: float  # in units of utility
    rollout_steps: int
    random: int

    # The search under way.
    information: Kept[V]
    max_depth: int
    nodes: int
    simulations: int
    means: list[float]  # of each seat's results, on a scale from -1 to 1
    variances: list[float]

    # The simulation under way. It can pause before any node, so it is held in fields.
    is_under_way: bool
    state: S
    length: int  # in steps of every kind
    depth: int  # in decisions
    path: list[Step]  # the selections
    steps: int
    has_left: list[bool]  # whether each seat is out of the tree
    rollout_steps_left: int
    values: list[float]  # its result, for each seat

    def __init__(
        self, rules: HiddenRules[S, A], tree_size: int, exploration: float, rollout_steps: int
    ) -> None:
        self.rules, self.tree = rules, Tree(tree_size, rules.players)
        self.exploration, self.rollout_steps = exploration, rollout_steps
        self.path = defaultdict(Step)  # type: ignore[assignment]
        self.has_left = [False] * rules.players
        self.values, self.means, self.variances = ([0.0] * rules.players for _ in range(3))

    def clear(self) -> None:
        self.tree.clear()

    def start(self, information: V, max_depth: int, seed: int) -> None:
        """An earlier tree is no use: it took for granted what another seat, or turn, knew."""
        self.tree.forget()
        self.nodes = self.simulations = 0
        for seat in range(self.tree.players):
            self.means[seat], self.variances[seat] = 0.0, 1.0
        self.max_depth, self.random, self.is_under_way = max_depth, seed, False
        self.information = information

    def advance(self, pause: int) -> bool:
        """Simulate up to `pause` nodes. It proves nothing, so it is never finished (True)."""
        while not self.is_paused(pause):
            if not self.is_under_way:
                self.determinize()
            self.play(pause)
        return False

    def is_paused(self, pause: int) -> bool:
        return self.nodes >= pause

    def determinize(self) -> None:
        """Phase 1."""
        self.state = self.rules.world(self.information, self.draw())
        self.length = self.depth = self.steps = 0
        self.is_under_way, self.rollout_steps_left = True, _IN_TREE
        for seat in range(self.rules.players):
            self.has_left[seat] = False

    def play(self, pause: int) -> None:
        """Phases 2 and 3. Play the world forward, to its end or to the limit of a rollout."""
        rules, state = self.rules, self.state
        while self.nodes < pause:
            seat = rules.mover(state)
            if seat == CHANCE:
                action = self.roll_dice(state)
            elif self.has_left[seat]:
                actions = rules.rollout_actions(state)
                action = actions[self.draw() % len(actions)]
            else:
                action = self.select(state, seat)
            if self.rollout_steps_left == 0:  # there are no rollouts, and this is a new leaf
                self.evaluate()
                return
            self.count_step(seat)
            self.state = state = rules.apply(state, action)
            if rules.is_terminal(state):
                for each in range(rules.players):
                    self.values[each] = rules.utility(state, each)
                self.back_up()
                return
            if self.rollout_steps_left == 0 or self.depth == self.max_depth:
                self.evaluate()
                return

    def count_step(self, seat: int) -> None:
        self.nodes += 1
        self.length += 1
        self.depth += seat != CHANCE
        if self.rollout_steps_left > 0:
            self.rollout_steps_left -= 1
        if self.length == LONGEST_PATH:
            for each in range(self.rules.players):
                self.leave_tree(each)

    def select(self, state: S, seat: int) -> A:
        rules, tree = self.rules, self.tree
        actions, is_root = rules.options(state), self.length == 0
        if len(actions) == 1 and not is_root:
            return actions[0]
        index = tree.root if is_root and tree.root != NONE else self.find(state, seat, actions)
        if index == NONE:
            actions = rules.rollout_actions(state)
            return actions[self.draw() % len(actions)]
        node, step = tree.nodes[index], self.path[self.steps]
        step.node, step.edge = index, self.best_edge(node)
        self.steps += 1
        action = tree.edges[step.edge].action
        if len(actions) != node.width or action not in actions:
            rules.refuse_actions(state)
        return action

    def find(self, state: S, seat: int, actions: Sequence[A]) -> int:
        """The node of the seat's information, or NONE if it has none to learn from yet."""
        tree = self.tree
        information: Any = self.rules.information(state)
        index = tree.find(information, seat)
        if index != NONE:
            return index
        if tree.has_room(len(actions)):
            index = tree.add_node(information, seat, seat)
            node = tree.nodes[index]
            node.first_edge, node.width = tree.edges_used + 1, len(actions)
            for action in actions:
                tree.add_edge(action, 1.0)
        if self.length == 0:
            tree.root = index
            return index
        self.leave_tree(seat)
        return NONE

    def leave_tree(self, seat: int) -> None:
        self.has_left[seat] = True
        if self.rollout_steps_left == _IN_TREE:
            self.rollout_steps_left = self.rollout_steps

    def best_edge(self, node: Node[V]) -> int:  # type: ignore[type-var]
        """The action with the highest score, after each has had one visit.

        The root explores by the whole utility range, to be sure of its answer. Below it, every
        experiment also blurs the root's values, so a seat explores only as far as its results vary.

        Ties are broken at random. Otherwise, two seats that move at once would go through their
        actions in step, and each action would only ever meet one reply.
        """
        policy, first = self.rules.selection, self.draw() % node.width
        rate = self.exploration * policy.exploration_rate(node.visits)
        if self.length > 0:
            rate *= math.sqrt(self.variances[node.player])
        best, best_score = NONE, LOSS
        for place in range(first, first + node.width):
            index = node.first_edge + (place if place < node.width else place - node.width)
            edge = self.tree.edges[index]
            score = policy.score(edge.value, edge.visits, 1.0, rate) if edge.visits else WIN
            if score > best_score:
                best, best_score = index, score
        return best

    def evaluate(self) -> None:
        for seat in range(self.rules.players):
            self.values[seat] = self.rules.estimate(self.state, seat)
        self.back_up()

    def back_up(self) -> None:
        """Phase 4."""
        for place in range(self.steps):
            step = self.path[place]
            node, edge = self.tree.nodes[step.node], self.tree.edges[step.edge]
            node.visits += 1
            edge.visits += 1
            edge.value += (self.values[node.player] - edge.value) / edge.visits
        self.simulations += 1
        self.is_under_way = False
        for seat in range(self.rules.players):
            self.count_result(seat)

    def count_result(self, seat: int) -> None:
        """Welford's running variance. It begins at its highest, which counts as one result."""
        rules = self.rules
        result = 2 * (self.values[seat] - rules.middle) / (rules.top - rules.bottom)
        surprise = result - self.means[seat]
        self.means[seat] += surprise / self.simulations
        square = surprise * (result - self.means[seat])
        self.variances[seat] += (square - self.variances[seat]) / (self.simulations + 1)

    def roll_dice(self, state: S) -> A:
        if self.rules.samples_chance:
            return self.rules.sampled(state, self.draw())
        return self.outcome_at(state, self.draw() / MODULUS)

    def outcome_at(self, state: S, fraction: float) -> A:
        return self.rules.outcome_at(state, fraction)

    def draw(self) -> int:
        """A random number from 1 to `MODULUS - 1`."""
        self.random = self.random * MULTIPLIER % MODULUS
        return self.random
