"""Monte Carlo tree search: the loop. It grows a tree by repeating a simulation of four phases.

1. Select: walk down from the root, by the selection policy, to a move that has never been tried.
2. Expand: apply that move, and add the state to the tree. If it is there already, walk on.
3. Simulate: play on at random from there (a rollout), or ask the evaluator.
4. Back up: add the result to every node on the way back to the root.

`selection.py` and `policies.py` choose the moves. `solver.py` finds nodes whose values are settled,
and selection avoids those, so that a simulation learns something. `decisive.py` and `batch.py`
each add to this loop in a subclass.

This is the kernel: native mode compiles it as it stands. It can pause before any node, for the
caller to look at the clock, so the simulation under way is held in fields and not in locals.
"""

from collections import defaultdict
from typing import Generic

from attrs import frozen

from gamesearch.engines.layout import Int32, struct
from gamesearch.engines.mcts import selection, solver
from gamesearch.engines.mcts.policies import MCTSRules
from gamesearch.engines.mcts.selection import WIDE
from gamesearch.engines.mcts.tree import ESTIMATED, NONE, OPEN, PROVEN, SPARE_SHARE, Node, Tree
from gamesearch.generator import FIRST_SEED, MODULUS, MULTIPLIER
from gamesearch.protocols import CHANCE, A, S
from gamesearch.values import clamp

# The phases. A search begins by finding its root in the tree that the last one left. CHECK and
# PEEK are those of `decisive.py`, and WAIT is that of `batch.py`.
FIND_ROOT, BEGIN, SELECT, CHECK, EXPAND, PEEK, SIMULATE, BACK_UP, WAIT, DONE = range(10)

NO_LIMIT = 2**62
MOST_ROLLS = 200  # in a row, under a budget that has only a depth
_MOST_RETURNS = 32  # by luck, to a node that the simulation has already passed
_FORCED_STEPS = 4
_EDGES_PER_VISIT = 16  # a wide node's moves are listed once it has had a visit for so many
_DETOURS_PER_NODE, _FREE_DETOURS = 8, 5_000
_LONG_PATH, _BACKTRACK = 32, 8  # steps
_LONG_STEPS_PER_NODE, _FREE_LONG_STEPS = 8, 10_000
_HURRY_NODES = 2_000  # spent on looking for a quicker win, with as many again as the proof took
_KEPT_PER_WORK = 3  # so that copying the tree takes at most about a fifth of a search's time
_NEW_EDGE_WORK = 10  # its memory may be touched for the first time


@frozen
class Limits:
    """What a kernel is told of the budget, so that it can plan. The engine enforces it."""

    nodes: int
    seconds: float
    depth: int


@struct
class Step:
    """One step of a simulation's path through the tree."""

    node: Int32
    edge: Int32
    share: float  # of the node's value for which this edge stands; its settled edges give the rest
    is_return: bool  # the simulation has been through this node before


def path_size(tree_size: int) -> int:
    return 2 * tree_size + 4_096


class MonteCarlo(Generic[S, A]):
    """Call `start`, and then `advance` for as long as the budget lasts. The answer is in `tree`."""

    rules: MCTSRules[S, A]
    tree: Tree[S, A]
    spare: Tree[S, A]  # holds what is worth keeping while `tree` is emptied
    exploration: float  # in units of utility
    rollout_steps: int
    random: int

    # The search under way.
    max_depth: int
    every_action: bool  # for `analyse`, which wants a value for each of the root's legal actions
    most_kept: int  # edges that there is time to copy
    budget: int  # nodes
    nodes: int
    simulations: int
    detours: int  # steps that passed by a settled edge, where a true sample might have ended
    long_steps: int  # on long paths that were backed up all the way
    hurry_until: int  # nodes
    endless_roll: int  # a node at which chance moved too often in a row for a depth limit
    work: int  # since the last pause: steps, plus the edges made or compared in them
    most_work: int

    # The simulation under way.
    phase: int
    path: list[Step]  # its steps are those from `first_step` up to `steps`
    first_step: int
    steps: int
    most_steps: int
    index: int  # of the node that it has reached
    first_stretch: int
    is_return: bool
    returns: int
    rolls: int  # in a row
    is_thrifty: bool
    is_endless: bool
    state: S
    depth: int
    forced_steps_left: int  # how many forced moves in a row `expand` may add
    rollout_steps_left: int
    values: list[float]  # its result, for each seat

    def __init__(
        self, rules: MCTSRules[S, A], tree_size: int, exploration: float, rollout_steps: int
    ) -> None:
        self.rules, self.tree = rules, Tree(tree_size, rules.players)
        self.spare = Tree(tree_size // SPARE_SHARE + 1, rules.players)
        self.exploration, self.rollout_steps = exploration, rollout_steps
        self.path, self.values = defaultdict(Step), [0.0] * rules.players  # type: ignore[assignment]
        self.random, self.most_work, self.most_steps = FIRST_SEED, 10_000, path_size(tree_size)

    def clear(self) -> None:
        self.tree.clear()
        self.spare.clear()
        self.random = FIRST_SEED

    def start(self, state: S, limits: Limits, every_action: bool, seed: int) -> None:
        self.phase, self.max_depth, self.every_action = FIND_ROOT, limits.depth, every_action
        self.most_kept = int(min(limits.seconds * _KEPT_PER_WORK * self.most_work, NO_LIMIT))
        self.nodes = self.simulations = self.detours = self.long_steps = self.endless_roll = 0
        self.random, self.budget, self.hurry_until = seed or self.random, limits.nodes, NO_LIMIT
        self.state = state

    def advance(self, pause: int) -> bool:
        """Simulate until the search is over (True), or up to `pause` nodes or `most_work`."""
        self.work = 0
        if self.phase == FIND_ROOT:
            self.find_root()
        while self.work < self.most_work and not self.is_paused(pause):
            self.work += 1
            self.run_phases(pause)
        return self.phase == DONE

    def run_phases(self, pause: int) -> None:
        if self.phase == BEGIN:
            self.begin_simulation()
        if self.phase == SELECT:
            self.select()
        if self.phase == EXPAND and self.nodes < pause:
            self.expand()
        if self.phase == SIMULATE:
            self.simulate(pause)
        if self.phase == BACK_UP and not self.take_back_repeat() and not self.take_back_losses():
            self.back_up()

    def is_paused(self, pause: int) -> bool:
        """What needs no more nodes goes on, such as valuing the states that a check has made."""
        return self.phase >= WAIT or (self.nodes >= pause and CHECK <= self.phase <= SIMULATE)

    def find_root(self) -> None:
        if not self.tree.reuse(self.state, self.spare, self.most_kept):
            self.tree.plant(self.state, self.rules.mover(self.state))
        self.phase, self.first_step, self.steps = BEGIN, 0, 0

    def begin_simulation(self) -> None:
        """Walking past settled edges costs time but no nodes, so it is rationed.

        Otherwise every simulation would go down the whole of a chain of re-rolls.
        """
        tree = self.tree
        if self.is_finished(tree.nodes[tree.root]):
            self.phase = DONE
            return
        self.is_thrifty = self.detours > _FREE_DETOURS + _DETOURS_PER_NODE * self.nodes
        self.phase, self.index, self.is_endless, self.is_return = SELECT, tree.root, False, False
        self.forced_steps_left, self.returns, self.rolls = _FORCED_STEPS, 0, 0
        tree.stretch += 1
        tree.nodes[tree.root].mark = self.first_stretch = tree.stretch

    def is_finished(self, root: Node[S]) -> bool:
        """A root can be settled by one win, but another move may win sooner."""
        if root.status == OPEN or root.unsettled == 0:
            return root.status != OPEN
        self.hurry_until = min(self.hurry_until, 2 * self.nodes + _HURRY_NODES)
        is_checked = root.applied == root.width
        is_quickest = root.distance == 1 or (is_checked and root.distance == 2)
        return not self.every_action and (
            is_quickest or (is_checked and self.nodes >= self.hurry_until)
        )

    def select(self) -> None:
        """Phase 1. Walk down the tree to a move that has never been tried."""
        tree = self.tree
        while self.phase == SELECT and self.work < self.most_work:
            node, at_root = tree.nodes[self.index], self.steps == self.first_step
            is_listed = node.first_edge != NONE or self.add_edges(node, at_root)
            if not is_listed or self.steps == self.most_steps:
                self.begin_rollout(node, max(1, self.rollout_steps))  # which can still teach us
                return
            step = self.path[self.steps]
            if node.player == CHANCE:
                self.select_outcome(node, step, at_root)
            else:
                self.select_action(node, step, at_root)
            self.take(node, step)

    def select_action(self, node: Node[S], step: Step, at_root: bool) -> None:
        """If the mover would rather play a settled action, that is what the visit is worth."""
        rules, tree, index = self.rules, self.tree, NONE
        if node.tried < node.width and (
            rules.selection.tries_each_first or (self.every_action and at_root)
        ):
            index = selection.untried_action(tree, rules, node)
        if index == NONE:
            index = selection.best_action(tree, rules, node, self.exploration)
        self.work += node.width if node.width < WIDE else WIDE
        step.edge, step.share = index, 1.0
        if node.best != NONE:
            value = tree.edges[node.best].value
            if value > tree.edges[index].score or value == rules.top:
                step.share = 0.0
                if self.is_thrifty and not at_root:  # no detour to look at the others
                    step.edge = node.best

    def select_outcome(self, node: Node[S], step: Step, at_root: bool) -> None:
        """An unsettled outcome stands only for the unsettled ones, unless all had their chance."""
        tree = self.tree
        step.edge, step.share = selection.random_outcome(tree, node, self.draw() / MODULUS), 1.0
        if node.best != NONE:
            share = min(1.0, tree.edges[node.first_edge].summary)
            if at_root or not self.is_thrifty:
                step.share = share
            elif self.draw() >= share * MODULUS:
                step.edge, step.share = node.best, 0.0
        self.work += 1

    def take(self, node: Node[S], step: Step) -> None:
        """Follow an edge. A simulation that would find nothing new applies its last move again.

        That costs it a node, and so a budget of nodes always runs out.
        """
        tree, edge = self.tree, self.tree.edges[step.edge]
        step.node, step.is_return = self.index, self.is_return
        self.steps += 1
        self.detours += step.share < 1 and not self.is_thrifty
        if node.player != CHANCE:
            self.rolls = 0
        elif node.width > 1:
            tree.stretch += 1
            self.rolls += 1
        if edge.child == NONE or edge.status > OPEN or tree.nodes[edge.child].mark == tree.stretch:
            self.phase = EXPAND
        else:
            self.forced_steps_left += 1  # the deeper we are, the further `expand` may go
            self.arrive(edge.child, False)

    def expand(self) -> None:
        """Phase 2. Apply the selected move.

        After a forced move we expand again, or a forced line of n steps would cost n rollouts.
        Going only about as far again as we have come keeps an endless one from taking them all.
        """
        step = self.path[self.steps - 1]
        parent = self.tree.nodes[step.node]
        self.forced_steps_left -= 1
        goes_on = parent.width == 1 and self.forced_steps_left > 0
        self.arrive(self.apply_edge(parent, step.edge), goes_on)

    def apply_edge(self, parent: Node[S], index: int) -> int:
        """The node of the state that an edge leads to, which is added if it is new."""
        rules, tree, edge = self.rules, self.tree, self.tree.edges[index]
        self.nodes += 1
        state = rules.apply(parent.state, edge.action)
        if edge.child == NONE:
            depth = parent.depth + (self.max_depth < NO_LIMIT and parent.player != CHANCE)
            child = tree.find(state, depth)
            if child == NONE and rules.is_terminal(state):
                self.read_payoffs(state)
                child = tree.add_node(state, depth, CHANCE)  # nobody chooses here
                solver.settle_leaf(tree, child, self.values, PROVEN)
            elif child == NONE:
                child = tree.add_node(state, depth, rules.mover(state))
            edge.child = child
            parent.applied += 1
        return edge.child

    def arrive(self, index: int, goes_on: bool) -> None:
        """Come to a node, and decide whether the walk ends there."""
        tree, node = self.tree, self.tree.nodes[index]
        self.index, self.phase, mark = index, SELECT, node.mark
        node.mark = tree.stretch
        self.is_return = mark >= self.first_stretch
        self.returns += self.is_return
        if self.max_depth < NO_LIMIT and (self.returns > 0 or self.rolls > MOST_ROLLS):
            self.endless_roll = index
        if node.status > OPEN:
            self.phase = BACK_UP
        elif mark == tree.stretch:
            for seat in range(self.rules.players):
                self.values[seat] = self.rules.endless
            self.phase = BACK_UP
            self.is_endless = tree.has_cycle = True
        elif node.depth == self.max_depth and self.is_at_horizon(node):
            self.begin_rollout(node, 0)
        elif self.returns > _MOST_RETURNS:
            self.begin_rollout(node, max(1, self.rollout_steps))
        else:
            self.enter(node, goes_on)

    def enter(self, node: Node[S], goes_on: bool) -> None:
        if self.is_leaf(node, goes_on):
            self.begin_rollout(node, self.rollout_steps)

    def is_leaf(self, node: Node[S], goes_on: bool) -> bool:
        return node.visits == 0 and not goes_on

    def is_at_horizon(self, node: Node[S]) -> bool:
        return node.depth == self.max_depth

    def add_edges(self, node: Node[S], is_needed: bool) -> bool:
        """List a node's moves. False if there is no room, or it has too few visits for so many."""
        rules, tree, state = self.rules, self.tree, node.state
        first = tree.edges_used + 1
        if tree.full or not (node.width == 0 or self.may_list(node, node.width, is_needed)):
            return False
        if node.player == CHANCE:
            outcomes = rules.outcomes(state)
            if self.may_list(node, len(outcomes), is_needed):
                for outcome, odds in outcomes:
                    if float(odds) > 0:
                        tree.add_edge(outcome, float(odds))
        elif rules.has_priors:
            priors = rules.priors(state)
            if self.may_list(node, len(priors), True):
                for action, prior in priors:
                    tree.add_edge(action, prior)
        else:
            is_analysed = self.every_action and self.index == tree.root
            actions = rules.legal(state) if is_analysed else rules.options(state)
            if self.may_list(node, len(actions), is_needed):
                for action in actions:
                    tree.add_edge(action, 1.0)
        if tree.edges_used < first:
            return False
        node.first_edge = first
        node.width = node.unsettled = tree.edges_used + 1 - first
        node.first_try = self.draw() % node.width
        if node.player == CHANCE:
            selection.summarise(tree, node)
        self.work += _NEW_EDGE_WORK * node.width
        return True

    def may_list(self, node: Node[S], width: int, is_needed: bool) -> bool:
        node.width = width
        is_due = is_needed or width <= WIDE + _EDGES_PER_VISIT * node.visits
        return is_due and self.tree.has_room(width)

    def begin_rollout(self, node: Node[S], steps: int) -> None:
        self.state, self.depth = node.state, node.depth
        self.phase, self.rollout_steps_left = SIMULATE, steps
        if steps == 0:
            self.evaluate()

    def simulate(self, pause: int) -> None:
        """Phase 3. Play on at random, outside the tree, to the end or to the limit of steps."""
        rules, state = self.rules, self.state
        while self.nodes < pause:
            if rules.mover(state) == CHANCE:
                action = self.roll_dice(state, self.draw() / MODULUS)
            else:
                actions = rules.rollout_actions(state)
                self.random = self.random * MULTIPLIER % MODULUS  # `draw`, without the call
                action = actions[self.random % len(actions)]
                self.depth += 1
            self.nodes += 1
            self.rollout_steps_left -= 1
            self.state = state = rules.apply(state, action)
            if rules.is_terminal(state):
                self.read_payoffs(state)
                self.phase = BACK_UP
                return
            if self.rollout_steps_left == 0 or self.depth == self.max_depth:
                self.evaluate()
                return

    def read_payoffs(self, state: S) -> None:
        rules = self.rules
        for seat in range(rules.players):
            self.values[seat] = clamp(rules.payoff(state, seat), rules.bottom, rules.top)

    def evaluate(self) -> None:
        for seat in range(self.rules.players):
            self.values[seat] = self.rules.estimate(self.state, seat)
        self.phase = BACK_UP

    def take_back_repeat(self) -> bool:
        """A new move that only leads back says nothing of its state, so another is selected."""
        if not self.is_endless:
            return False
        step = self.path[self.steps - 1]
        node, edge = self.tree.nodes[step.node], self.tree.edges[step.edge]
        if edge.visits > 0 or node.player == CHANCE or node.width == 1:
            return False
        edge.visits, edge.value, self.is_endless = 1, self.rules.endless, False
        self.returns -= 1
        self.take_back(node, step)
        return True

    def take_back_losses(self) -> bool:
        """Nobody would play a move that has just been proven to lose, so another is selected."""
        rules, tree = self.rules, self.tree
        while self.steps > self.first_step and tree.nodes[self.index].status == PROVEN:
            step = self.path[self.steps - 1]
            node, edge = tree.nodes[step.node], tree.edges[step.edge]
            if node.player == CHANCE or edge.status > OPEN:
                break
            value = tree.mean(self.index, node.player)
            if rules.bottom < value < rules.top:
                break
            solver.settle_edge(tree, rules, step.node, step.edge)
            self.take_back(node, step)
            if self.phase != BACK_UP:
                return True
        return False

    def take_back(self, node: Node[S], step: Step) -> None:
        selection.rescore(self.tree, self.rules, node, step.edge, self.exploration)
        self.index, self.is_return = step.node, step.is_return
        self.steps -= 1
        if self.steps == self.first_step:
            self.phase = BEGIN
        elif node.status == OPEN:
            self.phase = SELECT

    def back_up(self) -> None:
        """Phase 4. Count the visit and its value in each node, from the last one up to the root."""
        rules, tree, values, players = self.rules, self.tree, self.values, self.rules.players
        leaf, root_player = tree.nodes[self.index], tree.nodes[tree.root].player
        if leaf.status == OPEN and self.is_at_horizon(leaf):
            solver.settle_leaf(tree, self.index, values, ESTIMATED)
        last_step, turning_point = self.steps, self.turning_point()
        if not self.is_endless:
            self.count_visit(self.index)
            if turning_point > 0:  # a walk from the root has new marks anyway
                self.leave(leaf, self.is_return)
        while self.steps > self.first_step:
            self.steps -= 1
            step = self.path[self.steps]
            node, edge = tree.nodes[step.node], tree.edges[step.edge]
            edge.visits += not step.is_return or edge.visits == 0
            if node.player != CHANCE:
                edge.value = (
                    rules.endless if self.is_endless else tree.mean(edge.child, node.player)
                )
            self.is_endless = False
            if step.share < 1:  # the solver knows better than this one simulation
                for seat in range(players):
                    settled = tree.settled[step.node * players + seat]
                    values[seat] = settled + step.share * (values[seat] - settled)
            if edge.status == OPEN and tree.nodes[edge.child].status > OPEN:
                solver.settle_edge(tree, rules, step.node, step.edge)
            if node.player == CHANCE or node.width > WIDE:
                selection.rescore(tree, rules, node, step.edge, self.exploration)
            if (tree.has_cycle or players == 1) and node.status == OPEN and root_player != CHANCE:
                solver.raise_guarantee(tree, rules, node, step.edge, root_player)
            self.count_visit(step.node)
            if self.steps < turning_point and node.status == OPEN:
                self.resume(node, step, last_step)
                return
        self.simulations += 1
        self.phase = BEGIN

    def turning_point(self) -> int:
        """How far up the path to go before turning down again. 0 is the root, as usual.

        Where many lines meet, the tree is thin and as deep as it is large. Walking from the root
        every time would then take quadratic time, so long walks are rationed.
        """
        if self.steps <= _LONG_PATH or self.max_depth < NO_LIMIT or self.rules.has_batch:
            return 0
        if self.long_steps > _FREE_LONG_STEPS + _LONG_STEPS_PER_NODE * self.nodes:
            return self.steps - _BACKTRACK
        self.long_steps += self.steps
        return 0

    def resume(self, node: Node[S], step: Step, last_step: int) -> None:
        """Walk down again from part of the way up the path."""
        tree = self.tree
        for place in range(last_step - 1, self.steps, -1):
            self.leave(tree.nodes[self.path[place].node], self.path[place].is_return)
        tree.stretch += node.mark != tree.stretch
        node.mark, self.index, self.is_return = tree.stretch, step.node, step.is_return
        self.phase, self.forced_steps_left, self.returns = SELECT, self.steps, 0

    def leave(self, node: Node[S], is_return: bool) -> None:
        """Take a node off the path, unless it is also further up."""
        node.mark = self.first_stretch if is_return else 0

    def count_visit(self, index: int) -> None:
        """Add `values` to a node's means. A settled node's own values go on up instead."""
        node, means, values = self.tree.nodes[index], self.tree.means, self.values
        place = index * self.rules.players
        node.visits = visits = node.visits + 1
        for seat in range(self.rules.players):
            mean = means[place + seat]
            if node.status > OPEN:
                values[seat] = mean
            else:
                means[place + seat] = mean + (values[seat] - mean) / visits

    def roll_dice(self, state: S, fraction: float) -> A:
        return self.rules.outcome_at(state, fraction)

    def draw(self) -> int:
        """A random number from 1 to `MODULUS - 1`."""
        self.random = self.random * MULTIPLIER % MODULUS
        return self.random
