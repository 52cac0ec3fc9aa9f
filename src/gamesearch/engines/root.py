"""The root of a depth-first search: which moves to search, with what windows, and which to keep.

Below the root, an engine's `Search` gives the score of one state. At the root there is one class
for each thing that a user can ask for: `BestMove`, `EveryMove` and `StateValue`. Iterative
deepening calls `iterate` at greater and greater depths. Each class keeps its best answer so far,
because the budget may run out, and raise `Halt`, in the middle of any iteration.
"""

import math
from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Any, ClassVar, Generic

from attrs import define, evolve, field, frozen

from gamesearch.engines.base import UNLIMITED, Halt, Meter, guess
from gamesearch.protocols import CHANCE, A, S
from gamesearch.rules import Rules
from gamesearch.values import LOSS, WIN, clamp, just_above, just_below, midpoint

# A linked list of actions, so that adding a step to a long line copies nothing.
Line = tuple[Any, "Line"] | None


@frozen
class Score:
    """A state's value at some depth, and proven bounds, which hold at every greater depth too."""

    value: float
    lower: float = LOSS
    upper: float = WIN
    line: Line = field(default=None, eq=False, repr=False)

    @property
    def proven(self) -> bool:
        return self.lower >= self.upper

    @property
    def decisive(self) -> bool:
        return self.value in (WIN, LOSS)


UNSEARCHED = Score(math.nan)


@define(eq=False)
class RootMove(Generic[S, A]):
    """An action at the root, and what is known of it. It is applied once, for all iterations."""

    action: A
    state: S | None = None
    terminal: bool = False
    score: Score = UNSEARCHED
    depth: int = 0  # of the iteration that gave the score
    line: tuple[A, ...] = ()  # its principal variation, once that has been read
    continuation: list[tuple[A, S]] = field(factory=list)  # the latest such line, with its states
    distance: int = 0  # moves still to be played, if it is `terminal` only by a tablebase

    def record(self, score: Score, depth: int) -> None:
        self.score, self.depth, self.line = score, depth, ()


class Search(ABC, Generic[S, A]):
    """An engine's algorithm, set up for one call. All its values are for `seat`."""

    prunes: ClassVar[bool] = False  # whether a narrow window saves it work
    ties_to_first: ClassVar[bool] = False  # whether, of equal moves, it must take the game's first

    def __init__(self, rules: Rules[S, A], meter: Meter, root: S, seat: int) -> None:
        self.rules = rules.watched(meter.check_clock) if meter.timed else rules
        self.meter, self.root, self.seat = meter, root, seat
        # While this is set, only finished games count: a line that reaches the horizon is lost.
        self.to_the_end = False

    @abstractmethod
    def score(self, state: S, depth: int, alpha: float = LOSS, beta: float = WIN) -> Score:
        """Look `depth` decisions ahead of `state`.

        A value between `alpha` and `beta` is the state's value at that depth. One at or below
        `alpha` may be only an upper bound on it, and one at or above `beta` only a lower bound.
        """

    def may_end_at(self, value: float) -> bool:
        """Whether play may be forced to an end worth `value`, although no score has proven it."""
        return False  # a search that prunes nothing overlooks no proof

    def has_full_windows(self, depth: int) -> bool:
        """Whether, at this depth, a null window would save a root move no work."""
        return not self.prunes or (depth == 1 and not self.rules.has_quiescence)

    def principal_variation(self, move: RootMove[S, A]) -> tuple[A, ...]:
        """The best play by all sides that gives `move` its score."""
        actions, rest = [move.action], move.score.line
        while rest is not None:
            action, rest = rest
            actions.append(action)
        return tuple(actions)

    def apply(self, state: S, action: A) -> S:
        self.meter.spend_node()
        return self.rules.apply(state, action)

    def after(self, move: RootMove[S, A]) -> S:
        if move.state is None:
            state = self.apply(self.root, move.action)
            self.rules.check_state(state)
            move.terminal = self.rules.is_terminal(state)
            if not move.terminal:
                self.rules.mover(state)  # to check it
            elif self.rules.distance_function is not None:
                move.distance = self.rules.distance_function(state)
            move.state = state
        return move.state


def one_less(depth: int) -> int:
    return depth if depth == UNLIMITED else depth - 1


class RootSearch(ABC, Generic[S, A]):
    """What one iteration does at the root. It keeps the answer so far between iterations."""

    deepens_by_twos: ClassVar[bool] = True  # if nobody will see the iterations between

    def __init__(self, search: Search[S, A], actions: Sequence[A] = ()) -> None:
        self.search = search
        self.moves: list[RootMove[S, A]] = [RootMove(action) for action in actions]
        self.solved = False

    @abstractmethod
    def iterate(self, depth: int, skipped: bool) -> bool:
        """Search to `depth`, having `skipped` the depth before it or not.

        Gives False if it must be done again less deep, as a shorter win may have been skipped.
        """

    @abstractmethod
    def solve(self) -> None:
        """Search with no depth limit. Iterative deepening decides whether that is worth trying."""

    def read_lines(self) -> None:
        """Give each move that will be reported its principal variation."""

    @abstractmethod
    def finish(self) -> None:
        """Make the answer complete, however little was searched."""

    def _guess(self) -> Score:
        return Score(
            guess(self.search.rules, self.search.meter, self.search.root, self.search.seat)
        )

    def _solve_state(self, state: S) -> Score:
        rules, seat = self.search.rules, self.search.seat
        lower, upper = (LOSS, WIN) if rules.is_terminal(state) else rules.bounds(state, seat)
        return _solve_by_null_windows(self.search, [state], lower, upper)[1]


class BestMove(RootSearch[S, A]):
    """Each iteration tries the last best move first, and keeps it unless another is better.

    So the first iteration to see a win has the shortest win. When every move loses, the one that
    was refuted last is kept, and that is the longest loss.
    """

    def __init__(self, search: Search[S, A], actions: Sequence[A]) -> None:
        super().__init__(search, actions)
        self.best = self.moves[0]
        # The moves that may tie with the best, each with its score from the same iteration, if any.
        self.rivals: dict[RootMove[S, A], Score | None] = {}
        self._bounds: tuple[float, float] | None = None

    def iterate(self, depth: int, skipped: bool) -> bool:
        scores: dict[RootMove[S, A], Score] = {}
        leader = self.moves[0]
        try:
            for move in self.moves:
                score = scores[move] = self._search_move(move, depth, scores.get(leader))
                if _beats(move, score, leader, scores[leader]):
                    leader = move
                # Nothing beats a win, except one that ends the game at once.
                ends = move.terminal and not move.distance
                if self.search.prunes and score.value == WIN and (depth > 1 or ends):
                    break
            upper = min(self._root_bounds()[1], max(score.upper for score in scores.values()))
        except Halt:
            self._use_unfinished(scores, leader)
            raise

        score = scores[leader]
        too_deep = skipped and score.decisive and len(self.moves) > 1
        # A win that was found too deep is still a win, and stands until a shorter one is found.
        if score.value == WIN or not (too_deep or self.best.score.value == WIN):
            upper = max(score.lower, upper)  # no move, searched or not, is worth more than this
            leader.record(evolve(score, value=min(score.value, upper), upper=upper), depth)
            self.choose(leader, {move: scores.get(move) for move in self.moves})
        self.solved = score.lower >= upper and not too_deep
        return not too_deep

    def _search_move(self, move: RootMove[S, A], depth: int, leader: Score | None) -> Score:
        """PVS at the root: a move that is no better than the leader gets only an upper bound."""
        search, state = self.search, self.search.after(move)
        if leader is None or leader.value == LOSS or search.has_full_windows(depth):
            return search.score(state, depth - 1)
        score = search.score(state, depth - 1, leader.value, just_above(leader.value))
        if score.value > leader.value and not score.proven:
            return search.score(state, depth - 1, leader.value)
        return score

    def _use_unfinished(self, scores: dict[RootMove[S, A], Score], leader: RootMove[S, A]) -> None:
        """An unfinished iteration counts only if it is the first, or has refuted the best move."""
        if not scores or self.best.score.value == WIN:
            return
        score, former = scores[leader], scores[self.moves[0]]
        if self.best.score is UNSEARCHED:
            leader.record(Score(score.value), 0)
            self.choose(leader, {})
        elif former.upper < score.lower or former.value == LOSS < score.value:
            leader.record(Score(score.value), self.best.depth)
            leader.line = (leader.action,)
            self.choose(leader, {})
        else:
            for move, other in scores.items():
                if other.value < former.value:
                    self.rivals.pop(move, None)

    def choose(self, move: RootMove[S, A], rivals: dict[RootMove[S, A], Score | None]) -> None:
        self.best, self.rivals = move, rivals
        self.moves.remove(move)
        self.moves.insert(0, move)

    def _root_bounds(self) -> tuple[float, float]:
        if self._bounds is None:
            self._bounds = self.search.rules.bounds(self.search.root, self.search.seat)
        return self._bounds

    def solve(self) -> None:
        states = [self.search.after(move) for move in self.moves]
        index, score = _solve_by_null_windows(self.search, states, *self._root_bounds())
        self.moves[index].record(score, UNLIMITED)
        self.choose(self.moves[index], dict.fromkeys(self.moves))
        self.solved = True

    def read_lines(self) -> None:
        self.best.line = self.best.line or self.search.principal_variation(self.best)

    def finish(self) -> None:
        if self.best.score is UNSEARCHED:
            self.best.record(self._guess(), 0)


def _beats(move: RootMove[S, A], score: Score, leader: RootMove[S, A], leading: Score) -> bool:
    """The higher value wins. On a tie, a win now beats a win later, and a proof an estimate."""
    if score.value != leading.value:
        return score.value > leading.value
    if score.decisive and move.distance != leader.distance and move.terminal == leader.terminal:
        return (move.distance < leader.distance) == (score.value == WIN)
    if score.decisive:
        return move.terminal != leader.terminal and move.terminal == (score.value == WIN)
    return score.lower == score.value > leading.lower


class EveryMove(RootSearch[S, A]):
    """For `analyse`. Each move is searched with a full window, until its value is proven."""

    deepens_by_twos = False  # a win or a loss after any one move would waste the iteration

    def iterate(self, depth: int, skipped: bool) -> bool:
        estimates = []  # kept back until the iteration ends, so that all of them share a depth
        for move in self._unproven():
            score = self.search.score(self.search.after(move), depth - 1)
            if skipped and score.decisive and len(self.moves) > 1:
                return False
            if score.proven:
                move.record(score, depth)
                continue
            if move.score is UNSEARCHED:
                move.record(score, 0)
            estimates.append((move, score))
        for move, score in estimates:
            move.record(score, depth)
        self.solved = not estimates
        return True

    def solve(self) -> None:
        for move in self._unproven():
            move.record(self._solve_state(self.search.after(move)), UNLIMITED)
        self.solved = True

    def read_lines(self) -> None:
        for move in self.moves:
            if move.score is not UNSEARCHED and not move.line:
                move.line = self.search.principal_variation(move)

    def finish(self) -> None:
        """Leaves `moves` in order, with the best first."""
        self.read_lines()
        if unsearched := [move for move in self.moves if move.score is UNSEARCHED]:
            score = self._guess()
            for move in unsearched:
                move.record(score, 0)
        self.moves.sort(key=self._rank)

    def _unproven(self) -> list[RootMove[S, A]]:
        return [move for move in self.moves if not move.score.proven]

    def _rank(self, move: RootMove[S, A]) -> tuple[float, float]:
        """By value, and then by the quicker win, the slower loss or the surer value."""
        score, rules = move.score, self.search.rules
        if self.search.ties_to_first:
            return -clamp(score.value, rules.bottom, rules.top), 0
        if not score.decisive:
            return -score.value, -score.lower
        distance = move.distance if move.terminal else move.depth
        return -score.value, distance if score.value == WIN else -distance


class StateValue(RootSearch[S, A]):
    """For `value`. It needs no move, so the root is searched like any other state."""

    score = UNSEARCHED

    def iterate(self, depth: int, skipped: bool) -> bool:
        rules, root = self.search.rules, self.search.root
        if rules.has_extend and root.player != CHANCE and rules.extend(root):
            depth -= 1  # as in a search for a move, where the root's decision always counts
        self.score = self.search.score(root, depth)
        self.solved = self.score.proven
        return True

    def solve(self) -> None:
        self.score, self.solved = self._solve_state(self.search.root), True

    def finish(self) -> None:
        if self.score is UNSEARCHED:
            self.score = self._guess()


def _solve_by_null_windows(
    search: Search[S, A], states: Sequence[S], lower: float, upper: float
) -> tuple[int, Score]:
    """Which of `states` is best, and its true value, which is known to be `lower` to `upper`.

    This is a binary search on the value, in the manner of MTD(f). "Is any of them worth more than
    this?" prunes far more than "what is each worth?", and the table carries work between the two.
    """
    best, uppers = 0, [upper] * len(states)
    reached = LOSS  # what states[best] is proven to reach
    while reached < upper:
        threshold = _threshold(search.rules, lower, upper)
        # With dice a value can be any number, and yes-or-no answers would close in on it slowly.
        beta = upper if search.rules.has_chance else just_above(threshold)
        for index in sorted(range(len(states)), key=lambda index: index != best):
            if uppers[index] <= threshold:
                continue
            value = search.score(states[index], UNLIMITED, threshold, beta).value
            if value < beta:
                uppers[index] = value
            if value > threshold:
                best = index
                lower = reached = value
                break
        upper = max(uppers)
    return best, Score(reached, reached, reached)


def _threshold(rules: Rules[S, A], lower: float, upper: float) -> float:
    """Halfway between the bounds, or nearer an end of the range, where `bounds` answers soonest."""
    if lower >= upper:
        return just_below(upper)  # the value is known, but not which state has it
    if rules.has_chance:
        return lower
    least, most = clamp(lower, rules.bottom, rules.top), clamp(upper, rules.bottom, rules.top)
    halfway = midpoint(least, most)
    if halfway <= rules.middle:
        threshold = min(halfway, midpoint(least, rules.middle))
    else:
        threshold = max(halfway, midpoint(most, rules.middle))
    return clamp(threshold, lower, just_below(upper))
