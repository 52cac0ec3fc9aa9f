"""The learner's kernel: self-play, and temporal-difference learning with TD(lambda).

Each player looks one move ahead, and nearly always takes the move that the model likes best. A
state should then be worth what the state after it is worth. That *target* goes into a replay memory,
and the model is trained on states that are drawn from there at random.
"""

from collections.abc import Sequence
from typing import Generic, TypeVar

from gamesearch.engines.layout import Kept
from gamesearch.learning.rules import LearnerRules
from gamesearch.protocols import CHANCE, A, S
from gamesearch.solving.memory import FLOAT, zeros

X = TypeVar("X")  # an input of the model: the value of a cell, or a feature

LAMBDA = 0.7  # how far a target trusts what happened later, and not the next estimate
WINDOW = 64  # steps that are played before their targets are worked out
LONGEST_GAME = 10_000  # steps
MODULUS, _MULTIPLIER = 2**31 - 1, 48_271
REPLAYS = 2.0
REPLAYS_PER_NODE = 0.1
MEMORY = 2**15
PERIOD = 2**14


class SelfPlay(Generic[S, A, X]):
    rules: LearnerRules[S, A]
    start: Kept[S]
    state: Kept[S]
    steps: int  # in this game. At 0, the next begins from `start`
    nodes: int
    games: int
    last_game: int  # it stops when so many are finished
    rate: float  # from 1 down to 0, as the time runs out
    random: int
    is_first: bool  # of the threads
    owed: float  # training steps
    # The replay memory is a ring. The steps from `settled` to `played` have no final target yet.
    room: int
    settled: int
    played: int
    inputs: list[X]
    targets: list[float]  # for each step and seat
    following: list[float]  # the model's value of the best next state
    traces: list[float]  # for each step: LAMBDA, or 0 if play did not go on to that state

    def __init__(self, rules: LearnerRules[S, A], seed: int) -> None:
        self.rules, self.random, self.rate, self.owed = rules, seed, 1.0, 0.0
        self.steps = self.nodes = self.games = self.last_game = self.settled = self.played = 0
        self.room, self.is_first = MEMORY, True
        self.inputs = zeros(rules.model.input_format, self.room * rules.model.size)
        self.targets, self.following = (zeros(FLOAT, self.room * rules.players) for _ in range(2))
        self.traces = zeros(FLOAT, self.room)

    def advance(self, pause: int) -> bool:
        """Play until `last_game` is over, or until `pause` nodes are spent. Says if it is over."""
        while self.games < self.last_game and self.nodes < pause:
            self.step()
        return self.games >= self.last_game

    def step(self) -> None:
        rules = self.rules
        state = self.state if self.steps else self.start
        mover, nodes = rules.mover(state), self.nodes
        if mover == CHANCE:
            best = child = self.after(state, self.roll(state))
            explores = False
        else:
            actions = rules.options(state)
            best = child = self.after(state, actions[self.best_of(state, actions, mover)])
            if explores := len(actions) > 1 and self.fraction() < rules.exploration:
                child = self.after(state, actions[self.draw() % len(actions)])
        is_over = rules.is_terminal(child) or self.steps + 1 == LONGEST_GAME
        self.remember(state, best, 0.0 if explores or is_over else LAMBDA)
        self.owed += REPLAYS + REPLAYS_PER_NODE * (self.nodes - nodes)
        self.state, self.steps = child, 0 if is_over else self.steps + 1
        self.games += is_over
        if is_over or self.played - self.settled == WINDOW:
            has_refilled = self.settled // PERIOD < self.played // PERIOD
            self.settle()
            if has_refilled and self.is_first:
                count = min(self.settled, self.room)
                rules.model.restructure(self.inputs, self.targets, count, self.draw())
            while self.owed >= 1:
                self.replay()

    def after(self, state: S, action: A) -> S:
        self.nodes += 1
        return self.rules.apply(state, action)

    def roll(self, state: S) -> A:
        outcomes, left, chosen = self.rules.outcomes(state), self.fraction(), 0
        for index, (_, odds) in enumerate(outcomes):
            if odds > 0 and left >= 0:
                left, chosen = left - float(odds), index
        return outcomes[chosen][0]

    def best_of(self, state: S, actions: Sequence[A], mover: int) -> int:
        """The index of the best. It begins at a random one, so that ties are broken at random."""
        first, best, most = self.draw() % len(actions), 0, 0.0
        for count in range(len(actions) if len(actions) > 1 else 0):
            index = (first + count) % len(actions)
            worth = self.worth(state, actions[index], mover)
            if count == 0 or worth > most:
                best, most = index, worth
        return best

    def worth(self, state: S, action: A, mover: int) -> float:
        seat = mover if mover < self.rules.targets.seats else 0
        child = self.after(state, action)
        target = self.target(state, child, seat, self.estimate(child, seat))
        return target if seat == mover else -target

    def estimate(self, state: S, seat: int) -> float:
        if self.rules.is_terminal(state):
            return 0.0
        return float(self.rules.model.value(self.rules.inputs(state), seat))

    def target(self, state: S, child: S, seat: int, estimate: float) -> float:
        """What `state` is worth if play goes on to `child`, whose value is `estimate`."""
        rules, targets = self.rules, self.rules.targets
        earned = rules.earned(state, seat) if rules.has_running_score else 0.0
        if rules.is_terminal(child):
            return float((rules.utility(child, seat) - earned - targets.offset) / targets.scale)
        gain = rules.earned(child, seat) - earned if rules.has_running_score else 0.0
        return float(gain / targets.scale + targets.discount * estimate)

    def remember(self, state: S, best: S, trace: float) -> None:
        rules, slot, seen = self.rules, self.played % self.room, state
        if rules.has_images:
            images = rules.images(state)
            seen = images[self.draw() % len(images)]
        inputs = rules.inputs(seen)
        for index in range(rules.model.size):
            self.inputs[slot * rules.model.size + index] = inputs[index]
        for seat in range(rules.targets.seats):
            estimate = self.following[slot * rules.players + seat] = self.estimate(best, seat)
            self.targets[slot * rules.players + seat] = self.target(state, best, seat, estimate)
        self.traces[slot] = trace
        self.played += 1

    def settle(self) -> None:
        """From the last step back, pass on a share of each surprise to the step before."""
        rules = self.rules
        for step in range(self.played - 2, self.settled - 1, -1):
            slot, later = step % self.room, (step + 1) % self.room
            for seat in range(rules.targets.seats):
                here, there = slot * rules.players + seat, later * rules.players + seat
                surprise = self.targets[there] - self.following[here]
                self.targets[here] += self.traces[slot] * rules.targets.discount * surprise
        self.settled = self.played

    def replay(self) -> None:
        rules, model = self.rules, self.rules.model
        slot = self.draw() % min(self.settled, self.room)
        inputs = model.recall(self.inputs, slot * model.size, self.draw())
        for seat in range(rules.targets.seats):
            model.train(inputs, seat, self.targets[slot * rules.players + seat], self.rate)
        self.owed -= 1

    def draw(self) -> int:
        self.random = self.random * _MULTIPLIER % MODULUS
        return self.random

    def fraction(self) -> float:
        return self.draw() / MODULUS
