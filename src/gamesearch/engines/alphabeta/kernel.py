"""Fail-soft alpha-beta on an explicit stack: the one source of both modes.

It can pause before any node, so that Python keeps the clock, and its depth is not bound by any
call stack. Native mode compiles these methods as they stand. They run for every node, so they
compare with `if` where `min` and `max` would cost the interpreter a call.
"""

from typing import Any, Generic

from gamesearch.engines.alphabeta.chance import ChanceSearch, chance_search
from gamesearch.engines.alphabeta.entries import Estimate, Proof
from gamesearch.engines.alphabeta.frame import ABOVE, ARRIVED, BELOW, CLOSED, INSIDE, OPEN, Frame
from gamesearch.engines.alphabeta.storage import History, Stack, Table
from gamesearch.engines.alphabeta.transpositions import Transpositions
from gamesearch.engines.search import below
from gamesearch.protocols import CHANCE, A, S
from gamesearch.rules import Rules
from gamesearch.values import LOSS, WIN, clamp, just_above, just_below

_DEEPEST_REWARD = 100  # a search with no horizon has a huge depth, whose square would overflow sums


class Kernel(Generic[S, A]):
    rules: Rules[S, A]
    chance: ChanceSearch[S, A]
    stack: Stack[S, A]
    history: History[A]
    table: Transpositions[S, A]
    star2: bool = False
    seat: int
    ply: int
    max_ply: int
    nodes: int

    def __init__(self, rules: Rules[S, A], table_size: int) -> None:
        self.rules = rules
        self.chance = chance_search(rules)
        self.stack = Stack()
        self.history = History()
        self.table = Transpositions(Table(Proof, table_size), Table(Estimate, table_size))

    def advance(self, pause: int) -> bool:
        """Search until frame 0 is closed (True), or `pause` nodes or `max_ply` is reached."""
        frames = self.stack.frames
        while True:
            frame = frames[self.ply]
            if frame.stage == ARRIVED:
                self.enter(frame)
            if frame.stage == OPEN:
                if self.nodes >= pause or self.ply >= self.max_ply:
                    return False
                if frame.depth == 1 and frame.player != CHANCE and self.rules.plain_horizon:
                    self.sweep(frame, pause)
                else:
                    self.descend(frame, frames[self.ply + 1])
            elif self.ply == 0:
                return True
            else:
                self.back_up(frames[self.ply - 1], frame)

    def enter(self, frame: Frame[S, A, Any]) -> None:
        """Close a frame from the cheapest source that can, or else open it."""
        rules, state = self.rules, frame.state
        frame.hinted = False
        if rules.is_terminal(state):
            frame.low = frame.high = rules.payoff(state, self.seat)
            frame.close_at(frame.low)
            return
        frame.extended = rules.has_extend and bool(rules.extend(state))
        at_horizon = frame.depth == 0 and not frame.extended
        if not at_horizon:
            frame.key = rules.key(state)
            if rules.has_bounds:
                self.table.proofs.expect(frame.key, self.seat)
        low, high = rules.bounds(state, self.seat) if rules.has_bounds else (LOSS, WIN)
        frame.low = frame.floor = low
        frame.high = frame.ceiling = high
        if rules.has_bounds and frame.settled():
            return
        if at_horizon:
            frame.close_at(clamp(rules.estimate(state, self.seat), low, high))
            return
        self.table.recall(frame, self.seat, rules.players)
        if not frame.settled():
            self.open(frame)

    def open(self, frame: Frame[S, A, Any]) -> None:
        """List the moves, likeliest first: the table's, then the killer, then by history."""
        rules, stack = self.rules, self.stack
        frame.player = rules.mover(frame.state)
        frame.lower = frame.alpha if frame.alpha > frame.floor else frame.floor
        frame.upper = frame.beta if frame.beta < frame.ceiling else frame.ceiling
        frame.tried, frame.best = 0, -1
        frame.first_node, frame.stage = self.nodes, OPEN
        if frame.player == CHANCE:
            if not self.star2:
                frame.expected = INSIDE
            self.chance.open(rules, stack, self.ply)
            return
        maximising = frame.player == self.seat
        if frame.probed:
            self.open_probe(frame, maximising)
        frame.value = frame.moves_low = frame.moves_high = LOSS if maximising else WIN
        stack.hold_actions(self.ply, rules.options(frame.state))
        if not rules.ordered:
            self.history.sort(maximising, frame)
            if frame.has_killer:
                stack.promote(frame, frame.killer)
        if frame.hinted:
            stack.promote(frame, frame.hint)

    def open_probe(self, frame: Frame[S, A, Any], maximising: bool) -> None:
        """One move bounds the value on its mover's side only, and then only if valued in full."""
        frame.probed = frame.expected == (ABOVE if maximising else BELOW)
        frame.expected = INSIDE
        if frame.probed and maximising:
            frame.alpha, frame.lower = LOSS, frame.floor
        elif frame.probed:
            frame.beta, frame.upper = WIN, frame.ceiling

    def descend(self, frame: Frame[S, A, Any], child: Frame[S, A, Any]) -> None:
        """Apply the next move. After the first, ask only whether it is better: a null window."""
        self.nodes += 1
        child.state = self.rules.apply(frame.state, frame.moves[frame.tried])
        self.ply += 1
        if frame.player == CHANCE:
            self.chance.ask(frame, child)
            return
        alpha, beta, expected = frame.lower, frame.upper, frame.expected
        if frame.tried > 0 and (frame.depth > 1 or self.rules.has_extend):
            if frame.player == self.seat:
                beta, expected = just_above(alpha), BELOW
            else:
                alpha, expected = just_below(beta), ABOVE
        child.ask(frame.depth if frame.extended else below(frame.depth), alpha, beta, expected)

    def sweep(self, frame: Frame[S, A, Any], pause: int) -> None:
        """Search moves that reach the horizon. Most nodes do, and they need no frames."""
        rules, seat = self.rules, self.seat
        while self.nodes < pause:
            self.nodes += 1
            state = rules.apply(frame.state, frame.moves[frame.tried])
            if rules.is_terminal(state):
                value = low = high = rules.payoff(state, seat)
            else:
                value, low, high = rules.estimate(state, seat), LOSS, WIN
            if self.take(frame, value, low, high):
                frame.close()
                self.table.remember(frame, seat, rules.players, self.nodes)
                return

    def back_up(self, frame: Frame[S, A, Any], child: Frame[S, A, Any]) -> None:
        """Hand a closed child to its parent, which may ask it again with a wider window."""
        if frame.player == CHANCE:
            finished = self.chance.take(frame, child)
        elif frame.lower < child.value < frame.upper and child.floor < child.ceiling:
            child.ask(child.depth, frame.lower, frame.upper, INSIDE)
            finished = False
        else:
            finished = self.take(frame, child.value, child.low, child.high)
            if finished:
                frame.close()
        if finished:
            self.table.remember(frame, self.seat, self.rules.players, self.nodes)
        if child.stage == CLOSED:
            self.ply -= 1

    def take(self, frame: Frame[S, A, Any], value: float, low: float, high: float) -> bool:
        """Take in a move's value, and what it proves. True if the decision is settled."""
        maximising = frame.player == self.seat
        if maximising:
            if value > frame.value:
                frame.value = value
                if value > frame.lower:
                    frame.lower, frame.best = value, frame.tried
            if low > frame.moves_low:
                frame.moves_low = low
            if high > frame.moves_high:
                frame.moves_high = high
        else:
            if value < frame.value:
                frame.value = value
                if value < frame.upper:
                    frame.upper, frame.best = value, frame.tried
            if low < frame.moves_low:
                frame.moves_low = low
            if high < frame.moves_high:
                frame.moves_high = high
        frame.tried += 1
        if frame.lower >= frame.upper or (frame.probed and frame.probe_done(maximising)):
            self.cut_off(frame, maximising)
            return True
        return frame.tried == frame.count

    def cut_off(self, frame: Frame[S, A, Any], maximising: bool) -> None:
        """Moves left unsearched could be anything, so the value is only a bound."""
        if frame.tried < frame.count and maximising:
            frame.moves_high = WIN
            if frame.lower < frame.beta:
                frame.beta = frame.lower
        elif frame.tried < frame.count:
            frame.moves_low = LOSS
            if frame.upper > frame.alpha:
                frame.alpha = frame.upper
        if frame.lower >= frame.upper and not self.rules.ordered:
            frame.killer, frame.has_killer = frame.moves[frame.best], True
            depth = frame.depth if frame.depth < _DEEPEST_REWARD else _DEEPEST_REWARD
            self.history.reward(maximising, frame.killer, depth * depth)
