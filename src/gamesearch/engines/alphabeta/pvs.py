"""Alpha-beta, in the form known as principal variation search (PVS).

A textbook writes it as a recursive function. Each line of that is a method of `PVS` here:

    def alphabeta(state, depth, alpha, beta):
        if the game is over or depth == 0: return the state's value    # enter, quiesce
        for action in the actions, the most promising first:           # expand
            value = alphabeta(apply(state, action), depth - 1, ...)    # descend, back_up
            raise alpha to value, or on an opponent's turn lower beta  # update
            if alpha >= beta: break                                    # update, cut_off
        return the best value                                          # finish

The calls are kept on a stack of our own. So the search can pause before any node, for the caller
to look at the clock, and it can go deeper than Python's own stack allows.

Every value is for the seat that moves at the root, which maximises while the others minimise.
There is no negamax, because a player may move twice in a row.

This is the kernel: native mode compiles it as it stands. It compares with `if` where `min` and
`max` would be shorter, because those cost the interpreter a call at every node.
"""

from collections import defaultdict
from typing import Any, Generic

from gamesearch.engines.alphabeta.frame import CALLED, RETURNED, SEARCHING, Frame
from gamesearch.engines.alphabeta.move_ordering import History
from gamesearch.engines.alphabeta.running_score import RunningScore
from gamesearch.engines.alphabeta.star import FINISHED, SEARCH_AGAIN
from gamesearch.engines.alphabeta.transposition_table import TranspositionTable
from gamesearch.engines.base import MAX_NOISY, MAX_STEPS, UNLIMITED, UNLIMITED_STEPS
from gamesearch.protocols import CHANCE, A, S
from gamesearch.rules import Rules
from gamesearch.values import (
    FAIL_HIGH,
    FAIL_LOW,
    INSIDE,
    LOSS,
    WIN,
    Bounds,
    clamp,
    just_above,
    just_below,
)


class PVS(Generic[S, A]):
    """Call `start`, and then `advance` until it is true. The answer is in `frames[0]`."""

    rules: Rules[S, A]
    table: TranspositionTable[A]
    running_score: RunningScore
    history: History[A]
    star2: bool
    payoffs: Bounds  # the least and the most that any finished game gave, short of a loss or a win

    frames: list[Frame[S, A, Any]]  # the stack
    ply: int  # the index of its top frame
    max_ply: int
    seat: int
    to_the_end: bool  # only finished games count, and a line that reaches the horizon is lost
    view: int  # the seat and `to_the_end` as one number, under which the table files values
    nodes: int

    def __init__(self, rules: Rules[S, A], table_size: int, *, star2: bool) -> None:
        self.rules, self.star2 = rules, star2
        self.table, self.history = TranspositionTable(table_size, 2 * rules.players), History()
        self.running_score, self.payoffs = RunningScore(), Bounds(WIN, LOSS)
        self.frames = defaultdict(Frame)  # type: ignore[assignment]  # a list that grows on demand

    def clear(self) -> None:
        self.table.clear()
        self.history.clear()
        self.frames.clear()
        self.payoffs = Bounds(WIN, LOSS)

    def start(
        self, state: S, seat: int, depth: int, alpha: float, beta: float, to_the_end: bool
    ) -> None:
        self.seat, self.ply, self.nodes = seat, 0, 0
        self.to_the_end, self.view = to_the_end, 2 * seat + to_the_end
        self.max_ply = UNLIMITED_STEPS if depth == UNLIMITED else MAX_STEPS
        frame = self.frames[0]
        frame.state = state
        # The root passes an alpha when it has a best move, which this one is unlikely to beat.
        frame.call(depth, alpha, beta, FAIL_LOW if alpha > LOSS else INSIDE)

    def advance(self, pause: int) -> bool:
        """Search until the first call returns (True), or up to `pause` nodes or `max_ply`."""
        frames = self.frames
        while True:
            frame = frames[self.ply]
            if frame.stage == CALLED:
                self.enter(frame)
            if frame.stage == SEARCHING:
                if self.nodes >= pause or self.ply >= self.max_ply:
                    return False
                if frame.depth == 1 and frame.player != CHANCE and self.rules.plain_horizon:
                    self.search_leaves(frame, pause)
                else:
                    self.descend(frame, frames[self.ply + 1])
            elif self.ply == 0:
                return True
            else:
                self.back_up(frames[self.ply - 1], frame)

    def enter(self, frame: Frame[S, A, Any]) -> None:
        """Return without a search if the rules, the game's `bounds` or the table allow it."""
        rules, state = self.rules, frame.state
        bounds, proven = frame.bounds, frame.proven
        frame.moves.has_hash_move = False
        if rules.is_terminal(state):
            proven.lower = proven.upper = self.payoff(state)
            frame.return_exactly(proven.lower)
            return
        frame.extended = rules.has_extend and bool(rules.extend(state))
        if frame.extended and frame.depth < 0:
            frame.depth = 0
        at_horizon = frame.quiescent = frame.depth <= 0 and not frame.extended
        if not at_horizon:
            frame.key = rules.key(state)
        bounds.lower = proven.lower = LOSS
        bounds.upper = proven.upper = WIN
        if rules.has_bounds and self.return_by_bounds(frame):
            return
        if not at_horizon:
            self.probe(frame)
            if not frame.return_if_known():
                self.expand(frame)
        elif self.to_the_end:
            frame.return_exactly(LOSS)
        else:
            estimate = clamp(rules.estimate(state, self.seat), bounds.lower, bounds.upper)
            if not (rules.has_quiescence and self.quiesce(frame, estimate)):
                frame.return_exactly(estimate)

    def return_by_bounds(self, frame: Frame[S, A, Any]) -> bool:
        """Ask the game for its `bounds`. True if they leave nothing to search for."""
        if not frame.quiescent:
            self.table.prefetch(frame.key, self.view)
        lower, upper = self.rules.bounds(frame.state, self.seat)
        if self.to_the_end:  # that it will be won does not say how soon
            lower, upper = LOSS, max(upper, self.rules.bottom)
        frame.bounds.lower = frame.proven.lower = lower
        frame.bounds.upper = frame.proven.upper = upper
        return frame.return_if_known()

    def payoff(self, state: S) -> float:
        value, payoffs = self.rules.payoff(state, self.seat), self.payoffs
        if value == LOSS:
            return self.rules.bottom if self.to_the_end else LOSS  # at least it is over
        if value < payoffs.lower:
            payoffs.lower = value
        if payoffs.upper < value < WIN:
            payoffs.upper = value
        return value

    def quiesce(self, frame: Frame[S, A, Any], estimate: float) -> bool:
        """Quiescence search: an estimate made in the middle of an exchange is not to be trusted.

        The mover may stand pat, and take the estimate, or try a noisy action such as a capture.
        So the estimate is one bound on the value. False if it is the value itself.
        """
        rules, state, bounds = self.rules, frame.state, frame.bounds
        frame.player = rules.mover(state)
        if frame.player == CHANCE:
            return False
        if frame.player == self.seat:
            bounds.lower, bounds.upper = estimate, min(bounds.upper, rules.top)
        else:
            bounds.lower, bounds.upper = max(bounds.lower, rules.bottom), estimate
        if frame.return_if_known():
            return True
        actions = rules.noisy(state)
        if len(actions) == 0:
            return False
        for back in range(1, 1 - frame.depth):
            if self.frames[self.ply - back].state == state:
                return False  # the noisy actions go round in a circle
        if frame.depth == 0:  # further on, a value depends on the line, by the test above
            frame.key = rules.key(state)
            self.probe(frame)
        elif frame.depth <= -MAX_NOISY:
            self.max_ply = self.ply
        if not frame.return_if_known():
            frame.moves.fill(actions)
            self.expand(frame)
        return True

    def expand(self, frame: Frame[S, A, Any]) -> None:
        """List the state's moves, in the order in which to search them."""
        rules, moves = self.rules, frame.moves
        window, bounds, narrowed = frame.window, frame.bounds, frame.narrowed
        frame.player = rules.mover(frame.state)
        frame.nodes_before, frame.stage, moves.best = self.nodes, SEARCHING, -1
        # The value is known to lie within its bounds, so the window need not reach past them.
        narrowed.alpha = window.alpha if window.alpha > bounds.lower else bounds.lower
        narrowed.beta = window.beta if window.beta < bounds.upper else bounds.upper
        if frame.player == CHANCE:
            outcomes = rules.outcomes(frame.state)
            expected = frame.expected if self.star2 else INSIDE
            frame.chance.begin(outcomes, rules.bottom, rules.top, expected, frame.is_probe)
            return
        maximising = frame.maximising = frame.player == self.seat
        if frame.is_probe:
            self.begin_probe(frame)
        worst = LOSS if maximising else WIN
        frame.value = frame.proven_by_moves.lower = frame.proven_by_moves.upper = worst
        if rules.has_quiescence and frame.quiescent:
            return  # `quiesce` has listed them
        moves.fill(rules.options(frame.state))
        if not rules.ordered:  # a game that orders its own moves knows better than we do
            moves.order(self.history, maximising)
            if rules.has_quiescence:
                moves.put_first(rules.noisy(frame.state))
        if moves.has_hash_move:
            moves.move_to_front(moves.hash_move)

    def descend(self, frame: Frame[S, A, Any], child: Frame[S, A, Any]) -> None:
        """Apply the next move, and call the search on the state that it leads to."""
        rules = self.rules
        self.nodes += 1
        if rules.has_chance and frame.player == CHANCE:
            self.descend_by_chance(frame, child)
            return
        moves = frame.moves
        child.state = rules.apply(frame.state, moves.actions[moves.tried])
        alpha, beta, expected = frame.narrowed.alpha, frame.narrowed.beta, frame.expected
        # The idea of PVS: the first move is usually the best, so of the others we ask only whether
        # they are better. A null window, with no number inside it, asks that and prunes the most.
        if moves.tried > 0 and (
            frame.depth > 1 or rules.has_extend or (rules.has_quiescence and frame.depth == 1)
        ):
            if frame.maximising:
                beta, expected = just_above(alpha), FAIL_LOW
            else:
                alpha, expected = just_below(beta), FAIL_HIGH
        costs_depth = not frame.extended and frame.depth != UNLIMITED
        child.call(frame.depth - 1 if costs_depth else frame.depth, alpha, beta, expected)
        self.ply += 1

    def back_up(self, frame: Frame[S, A, Any], child: Frame[S, A, Any]) -> None:
        """Hand the child's value to its parent."""
        narrowed, bounds = frame.narrowed, child.bounds
        if self.rules.has_chance and frame.player == CHANCE:
            self.back_up_by_chance(frame, child)
        elif narrowed.alpha < child.value < narrowed.beta and bounds.lower < bounds.upper:
            # The null window showed that this move is better, but not by how much: re-search.
            child.call(child.depth, narrowed.alpha, narrowed.beta, INSIDE)
        elif self.rules.has_quiescence and frame.quiescent:
            if self.update(frame, child.value, LOSS, WIN):  # standing pat is a guess: no proof
                self.finish(frame)
        elif self.update(frame, child.value, child.proven.lower, child.proven.upper):
            self.finish(frame)
        if child.stage == RETURNED:
            self.ply -= 1

    def search_leaves(self, frame: Frame[S, A, Any], pause: int) -> None:
        """A shortcut for the last ply. Most nodes are leaves, and a leaf needs no frame."""
        rules, seat, moves = self.rules, self.seat, frame.moves
        while self.nodes < pause:
            self.nodes += 1
            state = rules.apply(frame.state, moves.actions[moves.tried])
            if rules.is_terminal(state):
                value = lower = upper = self.payoff(state)
            elif self.to_the_end:
                value, lower, upper = LOSS, LOSS, WIN
            else:
                value, lower, upper = rules.estimate(state, seat), LOSS, WIN
            if self.update(frame, value, lower, upper):
                self.finish(frame)
                return

    def update(self, frame: Frame[S, A, Any], value: float, lower: float, upper: float) -> bool:
        """Take in a move's value and its proven bounds. True if no more moves need a search."""
        narrowed, moves, proven = frame.narrowed, frame.moves, frame.proven_by_moves
        if frame.maximising:
            if value > frame.value:
                frame.value = value
                if value > narrowed.alpha:
                    narrowed.alpha, moves.best = value, moves.tried
            if lower > proven.lower:
                proven.lower = lower
            if upper > proven.upper:
                proven.upper = upper
        else:
            if value < frame.value:
                frame.value = value
                if value < narrowed.beta:
                    narrowed.beta, moves.best = value, moves.tried
            if lower < proven.lower:
                proven.lower = lower
            if upper < proven.upper:
                proven.upper = upper
        moves.tried += 1
        # The alpha-beta cutoff. The mover can do so well here that the other side will avoid this
        # state, by a choice that it has earlier in the line. More moves cannot change that.
        if narrowed.alpha >= narrowed.beta:
            if not (self.rules.ordered or frame.quiescent):
                moves.note_cutoff(self.history, frame.maximising, frame.depth)
            self.cut_off(frame)
            return True
        if frame.is_probe and self.probe_is_done(frame):  # only with dice
            self.cut_off(frame)
            return True
        return moves.tried == moves.count

    def cut_off(self, frame: Frame[S, A, Any]) -> None:
        """Skip the remaining moves. One of them might be better, so the value is only a bound.

        `finish` takes a value as a bound if it is on or past the window's edge. A Star2 probe can
        stop while its value is still inside the window, so the edge is moved in to meet it.
        """
        if frame.moves.tried == frame.moves.count:
            return
        window, narrowed = frame.window, frame.narrowed
        if frame.maximising:
            frame.proven_by_moves.upper = WIN
            if narrowed.alpha < window.beta:
                window.beta = narrowed.alpha
        else:
            frame.proven_by_moves.lower = LOSS
            if narrowed.beta > window.alpha:
                window.alpha = narrowed.beta

    def finish(self, frame: Frame[S, A, Any]) -> None:
        """Turn the best move's value into bounds on the state's, and return."""
        bounds, proven, by_moves = frame.bounds, frame.proven, frame.proven_by_moves
        if by_moves.lower > proven.lower or by_moves.upper < proven.upper:
            proven.tighten(by_moves.lower, by_moves.upper)
        value = frame.value
        if not bounds.lower <= value <= bounds.upper:
            frame.value = value = clamp(value, bounds.lower, bounds.upper)
        if value > frame.window.alpha:  # it did not fail low, so it is at least this
            bounds.lower = value
        elif proven.lower > bounds.lower:
            bounds.lower = proven.lower
        if value < frame.window.beta:  # it did not fail high, so it is at most this
            bounds.upper = value
        elif proven.upper < bounds.upper:
            bounds.upper = proven.upper
        frame.stage = RETURNED
        if frame.depth >= 0:
            self.store(frame)

    def probe(self, frame: Frame[S, A, Any]) -> None:
        """Tighten the frame's bounds by what the table holds, and find its hash move."""
        key, view, moves = frame.key, self.view, frame.moves
        if not self.rules.has_running_score:
            self.table.probe(key, view, frame.depth, frame.bounds, frame.proven, moves, 0.0)
            return
        frame.earned, future = self.rules.earned(frame.state, self.seat), self.running_score
        future.reset()
        self.table.probe(
            key, view, frame.depth, future.bounds, future.proven, moves, self.only_after(frame)
        )
        future.add(frame.earned, frame.bounds, frame.proven, self.rules.tolerance)

    def store(self, frame: Frame[S, A, Any]) -> None:
        key, view, moves = frame.key, self.view, frame.moves
        cost = self.nodes - frame.nodes_before
        if not self.rules.has_running_score:
            self.table.store(key, view, frame.depth, frame.bounds, frame.proven, moves, cost, 0.0)
            return
        future, earned = self.running_score, self.only_after(frame)
        future.take_off(frame.earned, frame.bounds, frame.proven)
        self.table.store(key, view, frame.depth, future.bounds, future.proven, moves, cost, earned)

    def only_after(self, frame: Frame[S, A, Any]) -> float:
        """The running score for which an estimate holds, or 0 if it carries over to any other."""
        if self.to_the_end:
            return frame.earned if self.rules.has_chance else 0.0
        return 0.0 if self.rules.estimates_add_up else frame.earned

    # The rest is only for games with dice. `star.py` explains it.

    def descend_by_chance(self, frame: Frame[S, A, Any], child: Frame[S, A, Any]) -> None:
        chance = frame.chance
        child.state = self.rules.apply(frame.state, chance.outcomes[chance.index])
        alpha, beta = chance.outcome_window(frame.narrowed)
        child.call(frame.depth, alpha, beta, INSIDE)
        if chance.probing:
            child.expected, child.is_probe = chance.expected, True
            child.probe_target = chance.probe_target(frame.narrowed)
        self.ply += 1

    def back_up_by_chance(self, frame: Frame[S, A, Any], child: Frame[S, A, Any]) -> None:
        bounds, proven = frame.bounds, frame.proven
        step = frame.chance.update(frame.narrowed, child.window, child.bounds, child.proven)
        if step == SEARCH_AGAIN:
            child.call(frame.depth, LOSS, WIN, INSIDE)
        elif step == FINISHED:
            frame.chance.finish(bounds, proven)
            frame.value = bounds.lower if bounds.lower >= frame.window.beta else bounds.upper
            frame.stage = RETURNED
            self.store(frame)

    def begin_probe(self, frame: Frame[S, A, Any]) -> None:
        """One move shows that the mover gets at least so much, and never that they get at most.

        So the probe goes ahead only if that is the bound that is wanted. The window is then opened
        on the mover's bad side, since a move that failed there would show nothing.
        """
        frame.is_probe = frame.expected == (FAIL_HIGH if frame.maximising else FAIL_LOW)
        frame.expected = INSIDE
        if frame.is_probe and frame.maximising:
            frame.window.alpha, frame.narrowed.alpha = LOSS, frame.bounds.lower
        elif frame.is_probe:
            frame.window.beta, frame.narrowed.beta = WIN, frame.bounds.upper

    def probe_is_done(self, frame: Frame[S, A, Any]) -> bool:
        """A hash move is trusted. Any other may be poor, so we go on until the target is met."""
        if frame.moves.has_hash_move:
            return True
        if frame.maximising:
            return frame.value >= frame.probe_target
        return frame.value <= frame.probe_target
