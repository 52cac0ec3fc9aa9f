"""Monte Carlo tree search as a loop of small steps: the one source of both modes.

A simulation never enters a settled node, so each one costs a node of the budget and learns
something. Where the mover would rather have a settled child, that child's values are backed up.
"""

import math
from typing import Generic

from gamesearch.engines.mcts.guesses import Guesses
from gamesearch.engines.mcts.node import GUESSED, OPEN, PROVEN, UNREACHED, Node
from gamesearch.engines.mcts.pool import Pool
from gamesearch.protocols import CHANCE, A, S
from gamesearch.values import LOSS, WIN, clamp

# The stages of a search.
ROOTING = 0
DESCENDING = 1
ROLLING_OUT = 2
BACKING_UP = 3

MODULUS = 2**31 - 1  # of Park and Miller's generator, whose products fit in 64 bits
_MULTIPLIER = 48_271
_FORCED_STEPS = 4
_NEW_NODE_WORK = 10  # its memory may be touched for the first time


class Kernel(Generic[S, A]):
    rules: Guesses[S, A]
    pool: Pool[S, A]

    # The question.
    exploration: float  # in units of utility
    rollout_steps: int
    max_depth: int
    every_action: bool  # settle the root only when all of its children are
    patience: int  # the most work between returns to Python
    work: int  # since the last return: each step, and each child that a step makes or weighs

    # The simulation under way.
    stage: int
    place: int
    state: S
    depth: int
    steps_left: int
    values: list[float]  # one a seat

    root: int = 0
    sums: list[float]  # of the values that have reached the root
    simulations: int
    nodes: int
    random: int

    def __init__(self, rules: Guesses[S, A], size: int) -> None:
        self.rules, self.pool = rules, Pool(size)
        self.values, self.sums = [0.0] * rules.players, [0.0] * rules.players

    def advance(self, pause: int) -> bool:
        """Search until the root is settled (True), or `pause` nodes or `patience` is reached."""
        self.work = 0
        # Stopping in the middle of a back-up would leave a proof half told.
        while self.work < self.patience or self.stage == BACKING_UP:
            self.work += 1
            if self.stage == BACKING_UP:
                self.back_up()
            elif self.stage == ROOTING:
                self.take_root()
            elif self.pool.nodes[self.root].status != OPEN:
                return True
            elif self.nodes >= pause:
                break
            elif self.stage == DESCENDING:
                self.descend()
            else:
                self.roll_out(pause)
        return False

    def take_root(self) -> None:
        """Keep the subtree of `state`, if the last search grew one."""
        pool = self.pool
        found = pool.find(self.root, self.state) if self.root != 0 else 0
        if found == 0 or found != self.root:
            if found != 0:
                pool.detach(found)
            pool.discard(self.root)
            pool.full = False
        if found == 0:
            found = pool.take(0)
            node = pool.nodes[found]
            node.state, node.player, node.status = self.state, self.rules.mover(self.state), OPEN
        self.root = self.place = found
        self.stage, self.depth, self.steps_left = DESCENDING, 0, _FORCED_STEPS
        if pool.nodes[found].child != 0:  # `analyse` and `search` settle a root differently
            pool.nodes[found].status = OPEN
            self.settle(found)

    def descend(self) -> None:
        """Go down one level. At a new node, start to value it."""
        rules, node = self.rules, self.pool.nodes[self.place]
        if node.child == 0:
            self.state = node.state
            if self.pool.full or not self.expand(node):
                self.stage, self.steps_left = ROLLING_OUT, max(1, self.rollout_steps)
                return
        place = self.sample(node) if node.player == CHANCE else self.select(node)
        child = self.pool.nodes[place]
        self.place = place
        self.depth += node.player != CHANCE
        if child.status != UNREACHED:
            self.steps_left += 1
            return
        self.nodes += 1
        self.state = child.state = rules.apply(node.state, child.action)
        over = rules.is_terminal(self.state)
        if over or self.depth == self.max_depth:
            self.evaluate(over)
            for seat in range(rules.players):
                self.pool.settled[place * rules.players + seat] = self.values[seat]
            child.player, child.status = CHANCE, PROVEN if over else GUESSED
            return
        child.player = rules.mover(self.state)
        child.status = OPEN
        # Going on through forced steps keeps a long line from costing its square. Going only as
        # far again as it has come keeps an endless one from taking the whole budget.
        self.steps_left -= 1
        if node.child != place or child.sibling != 0 or self.steps_left == 0:
            self.stage, self.steps_left = ROLLING_OUT, self.rollout_steps
            if self.steps_left == 0:
                self.evaluate(False)

    def expand(self, node: Node[S, A]) -> bool:
        rules, state, last = self.rules, self.state, 0
        if node.player == CHANCE:
            for outcome, odds in rules.outcomes(state):
                if float(odds) > 0:
                    last = self.add_child(node, last, outcome, float(odds))
        elif rules.has_priors:
            for action, prior in rules.priors(state):
                last = self.add_child(node, last, action, prior)
        elif self.every_action and self.place == self.root:
            for action in rules.legal(state):
                last = self.add_child(node, last, action, 1.0)
        else:
            for action in rules.options(state):
                last = self.add_child(node, last, action, 1.0)
        if self.pool.full:
            self.pool.discard(node.child)
            node.child = 0
        return node.child != 0

    def add_child(self, node: Node[S, A], last: int, action: A, weight: float) -> int:
        place = self.pool.take(self.place)
        self.work += _NEW_NODE_WORK
        if place != 0:
            child = self.pool.nodes[place]
            child.action, child.weight = action, weight
            if last == 0:
                node.child = place
            else:
                self.pool.nodes[last].sibling = place
        return place

    def select(self, node: Node[S, A]) -> int:
        """The unsettled child with the highest upper bound: by UCT, or with priors by PUCT."""
        rules, nodes = self.rules, self.pool.nodes
        guided = rules.has_priors and not (self.every_action and node.parent == 0)
        growth = node.visits + 1.0 if rules.has_priors else math.log(node.visits + 1.0)
        reach = self.exploration * math.sqrt(growth)
        best, highest, sure, surest, unseen = 0, LOSS, 0, LOSS, 0
        place, width = node.child, 0
        while place != 0:
            child = nodes[place]
            width += 1
            if child.status > OPEN:
                value = self.pool.settled[place * rules.players + node.player]
                if value > surest:
                    sure, surest = place, value
            elif child.visits == 0 and not guided:
                unseen += 1  # each of these is tried once first, in a random order
                if unseen == 1 or (not rules.ordered and self.draw() % unseen == 0):
                    best, highest = place, WIN
            elif unseen == 0:
                value = child.total / child.visits if child.visits else rules.middle
                if rules.has_priors:
                    value += reach * child.weight / (child.visits + 1)
                else:
                    value += reach / math.sqrt(child.visits)
                if value > highest:
                    best, highest = place, value
            place = child.sibling
        self.work += width
        node.outdone_by = sure if surest > highest else 0
        return best

    def sample(self, node: Node[S, A]) -> int:
        """An unsettled outcome, by its probability."""
        chosen, total, place = 0, 0.0, node.child
        while place != 0:
            child = self.pool.nodes[place]
            if child.status <= OPEN:
                total += child.weight
                if chosen == 0 or self.draw() * total < child.weight * MODULUS:
                    chosen = place
            place = child.sibling
        return chosen

    def roll_out(self, pause: int) -> None:
        """Play on at random, outside the tree."""
        rules, state = self.rules, self.state
        while self.nodes < pause:
            if rules.mover(state) == CHANCE:
                action = self.roll(state)
            else:
                actions = rules.playable(state)
                self.random = self.random * _MULTIPLIER % MODULUS  # `draw`, spared its call
                action = actions[self.random % len(actions)]
                self.depth += 1
            self.nodes += 1
            self.steps_left -= 1
            self.state = state = rules.apply(state, action)
            over = rules.is_terminal(state)
            if over or self.steps_left == 0 or self.depth == self.max_depth:
                self.evaluate(over)
                return

    def roll(self, state: S) -> A:
        outcomes, left, chosen = self.rules.outcomes(state), self.draw() / MODULUS, 0
        for index, (_, odds) in enumerate(outcomes):
            if left >= 0 and float(odds) > 0:
                chosen, left = index, left - float(odds)
        return outcomes[chosen][0]

    def draw(self) -> int:
        self.random = self.random * _MULTIPLIER % MODULUS
        return self.random

    def evaluate(self, over: bool) -> None:
        rules = self.rules
        for seat in range(rules.players):
            value = rules.payoff(self.state, seat) if over else rules.estimate(self.state, seat)
            self.values[seat] = clamp(value, rules.bottom, rules.top)
        self.stage = BACKING_UP

    def back_up(self) -> None:
        """Go up one level, turning a child's values into its parent's."""
        players, values, nodes = self.rules.players, self.values, self.pool.nodes
        child = nodes[self.place]
        child.visits += 1
        if self.place == self.root:
            for seat in range(players):
                self.sums[seat] += values[seat]
            self.simulations += 1
            self.stage, self.depth, self.steps_left = DESCENDING, 0, _FORCED_STEPS
            return
        node = nodes[child.parent]
        if node.player != CHANCE:
            child.total += values[node.player]
        if child.status > OPEN and self.settle(child.parent):
            self.recall(child.parent)
        elif node.player == CHANCE:
            self.mix_with_settled(node, self.place)
        elif node.outdone_by != 0:
            self.recall(node.outdone_by)
        self.place = child.parent

    def recall(self, place: int) -> None:
        for seat in range(self.rules.players):
            self.values[seat] = self.pool.settled[place * self.rules.players + seat]

    def mix_with_settled(self, node: Node[S, A], sampled: int) -> None:
        """The sample stands for the unsettled outcomes only. The others count as they are."""
        players, share, place = self.rules.players, 1.0, node.child
        while place != 0:
            if place != sampled and self.pool.nodes[place].status > OPEN:
                share -= self.pool.nodes[place].weight
            place = self.pool.nodes[place].sibling
        if share < 1:
            for seat in range(players):
                known = self.settled_mean(node, seat, sampled)
                self.values[seat] = known + max(share, 0.0) * self.values[seat]

    def settled_mean(self, node: Node[S, A], seat: int, skipped: int) -> float:
        """The settled outcomes' part of the mean. If they are all, it stays within their range."""
        total, least, most, place = 0.0, WIN, LOSS, node.child
        while place != 0:
            child = self.pool.nodes[place]
            if place != skipped and child.status > OPEN:
                value = self.pool.settled[place * self.rules.players + seat]
                total, least, most = (
                    total + child.weight * value,
                    min(least, value),
                    max(most, value),
                )
            place = child.sibling
        return clamp(total, least, most) if skipped == 0 else total

    def settle(self, place: int) -> bool:
        """Settle a node if all its children are, or if one is a win that none could better."""
        pool, players = self.pool, self.rules.players
        node = pool.nodes[place]
        best, status, other = 0, PROVEN, node.child
        while other != 0:
            status = min(status, pool.nodes[other].status)
            if pool.nodes[other].status > OPEN and (best == 0 or self.beats(other, best, node)):
                best = other
            other = pool.nodes[other].sibling
        if best != 0 and self.is_outright_win(best, node.player, place == self.root):
            status = PROVEN
        if status <= OPEN:
            return False
        for seat in range(players):
            pool.settled[place * players + seat] = (
                self.settled_mean(node, seat, 0)
                if node.player == CHANCE
                else pool.settled[best * players + seat]
            )
        node.outdone_by, node.distance, node.status = best, pool.nodes[best].distance + 1, status
        return True

    def beats(self, place: int, rival: int, parent: Node[S, A]) -> bool:
        """Ties go to the first action, but for the quicker win and the slower loss."""
        rules, mover = self.rules, parent.player
        longer = self.pool.nodes[place].distance - self.pool.nodes[rival].distance
        if mover == CHANCE:
            return longer > 0
        value = self.pool.settled[place * rules.players + mover]
        other = self.pool.settled[rival * rules.players + mover]
        if value != other:
            return value > other
        for seat in range(rules.players):
            settled = self.pool.settled
            if settled[place * rules.players + seat] != settled[rival * rules.players + seat]:
                return False
        surer = self.pool.nodes[place].status - self.pool.nodes[rival].status
        if surer != 0:
            return (surer > 0) != (value == rules.bottom)  # any estimate beats a proven loss
        return (value == rules.top and longer < 0) or (value == rules.bottom and longer > 0)

    def is_outright_win(self, place: int, mover: int, at_root: bool) -> bool:
        """The others must have lost, or another win might be a different thing for them."""
        rules = self.rules
        if mover == CHANCE or self.pool.nodes[place].status != PROVEN:
            return False
        for seat in range(rules.players):
            end = rules.top if seat == mover else rules.bottom
            if self.pool.settled[place * rules.players + seat] != end:
                return False
        return not (at_root and self.every_action)
