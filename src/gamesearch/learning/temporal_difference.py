"""The learner's kernel: self-play, and temporal-difference learning with TD(lambda).

Each player looks one move ahead, and nearly always takes the move that the model likes best. A
state should then be worth what the state after it is worth. That *target* goes into a replay
memory, and the model is trained on states that are drawn from there at random.
"""

from typing import Generic, TypeVar

from gamesearch.engines.layout import Kept
from gamesearch.generator import MODULUS, MULTIPLIER
from gamesearch.learning.rules import LearnerRules
from gamesearch.protocols import CHANCE, A, S
from gamesearch.solving.memory import FLOAT, zeros

X = TypeVar("X")  # an input of the model: the value of a cell, or a feature

_LAMBDA = 0.8  # how far a target trusts what happened later, and not the next estimate
_EXPLORATION = 0.15  # the share of moves that are random
_WINDOW = 64  # steps that are played before their targets are worked out
_LONGEST_GAME = 10_000  # steps
_REPLAYS, _REPLAYS_PER_NODE = 1.5, 0.1  # training steps for each step of play, and for each node
_MEMORY = 2**15  # steps
_RECENT = 10  # it replays only the last tenth of its steps, since targets go stale
_PERIOD = 2**14  # steps between one new tuple and the next


class SelfPlay(Generic[S, A, X]):
    rules: LearnerRules[S, A]
    start: Kept[S]
    state: Kept[S]
    is_over: bool  # whether that state is terminal
    steps: int  # in this game. At 0, the next begins from `start`
    nodes: int
    games: int
    endings: int  # the games that were not cut short
    last_game: int  # it stops when so many are finished
    rate: float  # from 1 down to 0, as the time runs out
    random: int
    opening: int  # how many steps of this game are random
    grows_tuples: bool  # only one thread does
    owed: float  # training steps
    # The replay memory is a ring. The steps from `settled` to `played` have no final target yet.
    room: int
    settled: int
    played: int
    inputs: list[X]
    targets: list[float]  # for each step and seat
    following: list[float]  # the model's value of the best next state
    traces: list[float]  # for each step: _LAMBDA, or 0 if play did not go on to that state

    def __init__(self, rules: LearnerRules[S, A], seed: int, *, grows_tuples: bool) -> None:
        self.rules, self.random, self.grows_tuples = rules, seed, grows_tuples
        self.is_over, self.rate, self.owed = False, 1.0, 0.0
        self.opening = self.steps = self.nodes = self.games = self.endings = self.last_game = 0
        self.room, self.settled, self.played = _MEMORY, 0, 0
        self.inputs = zeros(rules.model.input_format, self.room * rules.model.size)
        self.targets = zeros(FLOAT, self.room * rules.targets.seats)
        self.following = zeros(FLOAT, len(self.targets))
        self.traces = zeros(FLOAT, self.room)

    def advance(self, pause: int) -> bool:
        """Play until `last_game` is over, or until `pause` nodes are spent. Says if it is over."""
        while self.games < self.last_game and self.nodes < pause:
            self.step()
        return self.games >= self.last_game

    def step(self) -> None:
        """Play one move, or roll the dice once."""
        rules, nodes = self.rules, self.nodes
        state = self.state if self.steps else self.start
        if self.steps == 0:
            self.opening = int(rules.longest_opening * self.fraction() * self.fraction())
        slot, mover, trace = self.remember(state), rules.mover(state), _LAMBDA
        if mover == CHANCE:
            self.consider(state, self.roll(state), slot, mover, is_first=True)
        else:
            actions = rules.options(state)
            first = self.draw()  # so that ties are broken at random
            for index in range(len(actions)):
                action = actions[(first + index) % len(actions)]
                self.consider(state, action, slot, mover, is_first=index == 0)
            is_random = self.steps < self.opening or self.fraction() < self.exploration()
            if is_random and len(actions) > 1:
                child = self.after(state, actions[self.draw() % len(actions)])
                self.state, self.is_over, trace = child, rules.is_terminal(child), 0.0
        self.steps += 1
        if self.is_over or self.steps == _LONGEST_GAME:
            self.games, self.steps, trace = self.games + 1, 0, 0.0
        self.endings += self.is_over
        self.traces[slot] = trace
        self.played += 1
        self.owed += _REPLAYS + _REPLAYS_PER_NODE * (self.nodes - nodes)
        if self.steps == 0 or self.played - self.settled == _WINDOW:
            self.study()

    def exploration(self) -> float:
        """One bad move can ruin a long game of patience, whose late stages would never be seen."""
        if self.rules.players > 1:
            return _EXPLORATION
        return min(_EXPLORATION, (1 + self.games) / (1 + self.played))

    def remember(self, state: S) -> int:
        """Put the state's inputs in the next slot of the replay memory, and give that slot."""
        rules, slot, seen = self.rules, self.played % self.room, state
        if rules.has_images:
            images = rules.images(state)
            seen = images[self.draw() % len(images)]
        inputs = rules.inputs(seen)
        for index in range(rules.model.size):
            self.inputs[slot * rules.model.size + index] = inputs[index]
        return slot

    def consider(self, state: S, action: A, slot: int, mover: int, *, is_first: bool) -> None:
        """If the action is the best so far, play goes on from it, and it sets the targets."""
        rules, child = self.rules, self.after(state, action)
        is_over, first = rules.is_terminal(child), slot * rules.targets.seats
        own = 0 if rules.targets.is_opposed or mover == CHANCE else mover
        estimate = 0.0 if is_over else self.estimate(child, own)
        target = self.target(state, child, own, estimate, is_over=is_over)
        # The second of two opposed players wants to lower the first one's value.
        gain = (target - self.targets[first + own]) * (1 if own == mover else -1)
        if not (is_first or gain > 0):
            return
        self.state, self.is_over = child, is_over
        for seat in range(rules.targets.seats):
            value = estimate if seat == own or is_over else self.estimate(child, seat)
            self.targets[first + seat] = self.target(state, child, seat, value, is_over=is_over)
            self.following[first + seat] = value

    def after(self, state: S, action: A) -> S:
        self.nodes += 1
        return self.rules.apply(state, action)

    def estimate(self, state: S, seat: int) -> float:
        return float(self.rules.model.value(self.rules.inputs(state), seat))

    def target(self, state: S, child: S, seat: int, estimate: float, *, is_over: bool) -> float:
        """What `state` is worth if play goes on to `child`, whose value is `estimate`."""
        rules, targets = self.rules, self.rules.targets
        earned = rules.earned(state, seat) if rules.has_running_score else 0.0
        if is_over:
            return float((rules.utility(child, seat) - earned - targets.offset) / targets.scale)
        gain = rules.earned(child, seat) - earned if rules.has_running_score else 0.0
        return float(gain / targets.scale + targets.discount * estimate)

    def roll(self, state: S) -> A:
        outcomes, left, chosen = self.rules.outcomes(state), self.fraction(), 0
        for index, (_, odds) in enumerate(outcomes):
            if odds > 0 and left >= 0:
                left, chosen = left - float(odds), index
        return outcomes[chosen][0]

    def study(self) -> None:
        """Learn from the steps that were played since last time."""
        is_due = self.settled // _PERIOD < self.played // _PERIOD
        self.settle()
        if is_due and self.grows_tuples and self.rate > 0.25:  # a later tuple would have no time
            count = min(self.settled, self.room)
            self.rules.model.restructure(self.inputs, self.targets, count, self.draw())
        while self.owed >= 1:
            self.replay()

    def settle(self) -> None:
        """From the last step back, pass on a share of each surprise to the step before."""
        rules, seats = self.rules, self.rules.targets.seats
        for step in range(self.played - 2, self.settled - 1, -1):
            slot, later = step % self.room, (step + 1) % self.room
            for seat in range(seats):
                here, there = slot * seats + seat, later * seats + seat
                surprise = self.targets[there] - self.following[here]
                self.targets[here] += self.traces[slot] * rules.targets.discount * surprise
        self.settled = self.played

    def replay(self) -> None:
        rules, model = self.rules, self.rules.model
        recent = min(1 + self.settled // _RECENT + _WINDOW, self.settled, self.room)
        slot = (self.settled - 1 - self.draw() % recent) % self.room
        inputs = model.recall(self.inputs, slot * model.size, self.draw())
        for seat in range(rules.targets.seats):
            model.train(inputs, seat, self.targets[slot * rules.targets.seats + seat], self.rate)
        self.owed -= 1

    def draw(self) -> int:
        self.random = self.random * MULTIPLIER % MODULUS
        return self.random

    def fraction(self) -> float:
        return self.draw() / MODULUS
