"""Monte Carlo tree search: the loop. It grows a tree by repeating a simulation of four phases.

1. Select: walk down from the root, by the selection policy, to a move that has never been tried.
2. Expand: apply that move, and add the state to the tree.
3. Simulate: play on at random from there (a rollout), or ask the evaluator.
4. Back up: add the result to every node on the way back to the root.

`policies.py` has the selection policies, and `solver.py` finds nodes whose values are settled.
Selection never enters a settled node, so every simulation learns something.

This is the kernel: native mode compiles it as it stands. It can pause before any node, for the
caller to look at the clock, so the simulation under way is held in fields and not in locals.
"""

from typing import Generic

from gamesearch.engines.mcts import solver
from gamesearch.engines.mcts.policies import MCTSRules
from gamesearch.engines.mcts.tree import ESTIMATED, NONE, OPEN, PROVEN, UNTRIED, Node, Tree
from gamesearch.protocols import CHANCE, A, S
from gamesearch.values import LOSS, WIN, clamp

# The phases. A search begins by finding its root in the tree that the last one left.
FIND_ROOT, SELECT, EXPAND, SIMULATE, BACK_UP = 0, 1, 2, 3, 4

# Park and Miller's random numbers, which are the same interpreted and compiled.
MODULUS = 2**31 - 1
_MULTIPLIER = 48_271
FIRST_SEED = MODULUS // 3

_FORCED_STEPS = 4
_NEW_NODE_WORK = 10  # its memory may be touched for the first time


class MonteCarlo(Generic[S, A]):
    """Call `start`, and then `advance` for as long as the budget lasts. The answer is in `tree`."""

    rules: MCTSRules[S, A]
    tree: Tree[S, A]
    exploration: float  # in units of utility
    rollout_steps: int
    random: int

    # The search under way.
    max_depth: int
    every_action: bool  # for `analyse`, which wants a value for each of the root's legal actions
    nodes: int
    simulations: int
    sums: list[float]  # for each seat, of the values that have reached the root
    work: int  # since the last pause: simulations, plus the children made or compared in them
    most_work: int

    # The simulation under way.
    phase: int
    index: int  # of the node that it has reached
    state: S
    depth: int
    forced_steps_left: int  # how many forced moves in a row `expand` may add
    rollout_steps_left: int
    values: list[float]  # its result, for each seat

    def __init__(
        self, rules: MCTSRules[S, A], tree_size: int, exploration: float, rollout_steps: int
    ) -> None:
        self.rules, self.tree = rules, Tree(tree_size, rules.players)
        self.exploration, self.rollout_steps = exploration, rollout_steps
        self.values, self.sums = [0.0] * rules.players, [0.0] * rules.players
        self.random, self.most_work = FIRST_SEED, 10_000

    def clear(self) -> None:
        self.tree.clear()
        self.random = FIRST_SEED

    def start(
        self,
        state: S,
        max_depth: int,
        every_action: bool,
        seed: int | None,
        nodes: int,
        simulations: int,
    ) -> None:
        """The counts are 0, unless this search is going on after another has had the tree."""
        self.phase, self.max_depth, self.every_action = FIND_ROOT, max_depth, every_action
        self.nodes, self.simulations, self.random = nodes, simulations, seed or self.random
        for seat in range(self.tree.players):
            self.sums[seat] = 0.0
        self.state = state

    def advance(self, pause: int) -> bool:
        """Simulate until the root is settled (True), or up to `pause` nodes or `most_work`."""
        self.work = 0
        if self.phase == FIND_ROOT:
            self.find_root()
        root = self.tree.nodes[self.tree.root]
        while root.status == OPEN and self.nodes < pause and self.work < self.most_work:
            self.work += 1
            if self.phase == SELECT:
                self.select()
            if self.phase == EXPAND:
                self.expand()
            if self.phase == SIMULATE:
                self.simulate(pause)
            if self.phase == BACK_UP:
                self.back_up()
        return root.status != OPEN

    def find_root(self) -> None:
        tree = self.tree
        if not tree.reuse(self.state):
            tree.root = tree.add(NONE)
            root = tree.nodes[tree.root]
            root.state, root.player, root.status = self.state, self.rules.mover(self.state), OPEN
        self.begin_simulation()
        if tree.nodes[tree.root].first_child != NONE:
            tree.nodes[tree.root].status = OPEN  # `analyse` and `search` settle a root differently
            solver.settle(tree, self.rules, tree.root, self.every_action)

    def begin_simulation(self) -> None:
        self.phase, self.index, self.depth = SELECT, self.tree.root, 0
        self.forced_steps_left = _FORCED_STEPS

    def select(self) -> None:
        """Phase 1. Walk down the tree to a move that has never been tried."""
        nodes = self.tree.nodes
        node = nodes[self.index]
        while self.work < self.most_work:
            if node.first_child == NONE and not self.add_children(node):
                # The tree is full. It can still learn, by more rollouts from its leaves.
                self.phase, self.rollout_steps_left = SIMULATE, max(1, self.rollout_steps)
                return
            if node.player == CHANCE:
                self.index = self.select_outcome(node)
            else:
                self.index = self.select_action(node)
                self.depth += 1
            node = nodes[self.index]
            if node.status == UNTRIED:
                self.phase = EXPAND
                return
            self.forced_steps_left += 1  # the deeper we are, the further `expand` may go

    def select_action(self, node: Node[S, A]) -> int:
        """The unsettled child to which the selection policy gives the highest score."""
        rules, tree, nodes, policy = self.rules, self.tree, self.tree.nodes, self.rules.selection
        rate = self.exploration * policy.exploration_rate(node.visits)
        tries_each = policy.tries_each_first or (self.every_action and node.parent == NONE)
        best, best_score, unvisited = NONE, LOSS, 0
        settled, settled_value = NONE, LOSS
        index, width = node.first_child, 0
        while index != NONE:
            child = nodes[index]
            if child.status > OPEN:
                value = tree.settled_value(index, node.player)
                if value > settled_value:
                    settled, settled_value = index, value
            elif child.visits == 0 and tries_each:
                unvisited += 1  # pick one at random, or the first if the game has ordered them
                if unvisited == 1 or (not rules.ordered and self.draw() % unvisited == 0):
                    best, best_score = index, WIN
            elif unvisited == 0:
                mean = child.total / child.visits if child.visits else rules.middle
                score = policy.score(node, child, mean, rate)
                if score > best_score:
                    best, best_score = index, score
            index = child.next_sibling
            width += 1
        self.work += width
        node.preferred = settled if settled_value > best_score else NONE
        return best

    def select_outcome(self, node: Node[S, A]) -> int:
        """An unsettled outcome, drawn by its probability in one walk (reservoir sampling)."""
        chosen, total, index = NONE, 0.0, node.first_child
        while index != NONE:
            child = self.tree.nodes[index]
            if child.status <= OPEN:
                total += child.weight
                if chosen == NONE or self.draw() * total < child.weight * MODULUS:
                    chosen = index
            index = child.next_sibling
        self.work += 1
        return chosen

    def add_children(self, node: Node[S, A]) -> bool:
        """List a node's moves, when a simulation first passes through it. False if out of room."""
        rules, tree, last = self.rules, self.tree, NONE
        self.state = state = node.state
        if tree.full:
            return False
        if node.player == CHANCE:
            for outcome, odds in rules.outcomes(state):
                if float(odds) > 0:
                    last = self.add_child(last, outcome, float(odds))
        elif rules.has_priors:
            for action, prior in rules.priors(state):
                last = self.add_child(last, action, prior)
        elif self.every_action and self.index == tree.root:
            for action in rules.legal(state):
                last = self.add_child(last, action, 1.0)
        else:
            for action in rules.options(state):
                last = self.add_child(last, action, 1.0)
        if tree.full:  # a node has all its children or none, or a proof might miss one
            tree.discard(node.first_child)
            node.first_child = NONE
        return node.first_child != NONE

    def add_child(self, last: int, action: A, weight: float) -> int:
        nodes, index = self.tree.nodes, self.tree.add(self.index)
        self.work += _NEW_NODE_WORK
        if index != NONE:
            child = nodes[index]
            child.action, child.weight = action, weight
            if last == NONE:
                nodes[self.index].first_child = index
            else:
                nodes[last].next_sibling = index
        return index

    def expand(self) -> None:
        """Phase 2. Apply the selected move."""
        rules, node = self.rules, self.tree.nodes[self.index]
        parent = self.tree.nodes[node.parent]
        self.nodes += 1
        self.state = node.state = rules.apply(parent.state, node.action)
        over = rules.is_terminal(self.state)
        if over or self.depth == self.max_depth:
            self.evaluate(over)
            for seat in range(rules.players):
                self.tree.set_settled_value(self.index, seat, self.values[seat])
            node.status = PROVEN if over else ESTIMATED
            node.player = CHANCE  # nobody chooses here, so a principal variation ends
            return
        node.player, node.status = rules.mover(self.state), OPEN
        # After a forced move we expand again, or a forced line of n steps would cost n rollouts.
        # Going only about as far again as we have come keeps an endless one from taking them all.
        self.forced_steps_left -= 1
        forced = parent.first_child == self.index and node.next_sibling == NONE
        if forced and self.forced_steps_left != 0:
            self.phase = SELECT
        elif self.rollout_steps == 0:
            self.evaluate(False)
        else:
            self.phase, self.rollout_steps_left = SIMULATE, self.rollout_steps

    def simulate(self, pause: int) -> None:
        """Phase 3. Play on at random, outside the tree, to the end or to the limit of steps."""
        rules, state = self.rules, self.state
        while self.nodes < pause:
            if rules.mover(state) == CHANCE:
                action = self.roll_dice(state)
            else:
                actions = rules.rollout_actions(state)
                self.random = self.random * _MULTIPLIER % MODULUS  # `draw`, without the call
                action = actions[self.random % len(actions)]
                self.depth += 1
            self.nodes += 1
            self.rollout_steps_left -= 1
            self.state = state = rules.apply(state, action)
            over = rules.is_terminal(state)
            if over or self.rollout_steps_left == 0 or self.depth == self.max_depth:
                self.evaluate(over)
                return

    def evaluate(self, over: bool) -> None:
        rules = self.rules
        for seat in range(rules.players):
            value = rules.payoff(self.state, seat) if over else rules.estimate(self.state, seat)
            self.values[seat] = clamp(value, rules.bottom, rules.top)
        self.phase = BACK_UP

    def back_up(self) -> None:
        """Phase 4. Count the visit and its value in each node, from the new one up to the root."""
        rules, tree, nodes, values = self.rules, self.tree, self.tree.nodes, self.values
        index, node = self.index, nodes[self.index]
        node.visits += 1
        while node.parent != NONE:
            parent = nodes[node.parent]
            if parent.player != CHANCE:
                node.total += values[parent.player]
            # Where the solver knows better than this one simulation, its values go on up instead.
            if node.status > OPEN and solver.settle(tree, rules, node.parent, self.every_action):
                tree.read_settled_values(node.parent, values)
            elif parent.player == CHANCE:
                solver.mix_with_settled(tree, parent, index, values)
            elif parent.preferred != NONE:
                tree.read_settled_values(parent.preferred, values)
            index, node = node.parent, parent
            node.visits += 1
        for seat in range(rules.players):
            self.sums[seat] += values[seat]
        self.simulations += 1
        self.begin_simulation()

    def roll_dice(self, state: S) -> A:
        outcomes, left, chosen = self.rules.outcomes(state), self.draw() / MODULUS, 0
        for index, (_, odds) in enumerate(outcomes):
            if left >= 0 and float(odds) > 0:
                chosen, left = index, left - float(odds)
        return outcomes[chosen][0]

    def draw(self) -> int:
        """A random number from 1 to `MODULUS - 1`."""
        self.random = self.random * _MULTIPLIER % MODULUS
        return self.random
