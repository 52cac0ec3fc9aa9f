"""Reading a move, its value and its principal variation out of the tree, or the threads' trees."""

import math
import sys
from collections.abc import Iterator
from random import Random
from typing import Generic, NamedTuple

from attrs import define, field, frozen

from gamesearch.engines.base import Meter, guess
from gamesearch.engines.mcts.decisive import DecisiveMonteCarlo, can_win_at_once, is_checked
from gamesearch.engines.mcts.search import FIND_ROOT
from gamesearch.engines.mcts.solver import guarantee_of
from gamesearch.engines.mcts.tree import NONE, OPEN, PROVEN, Node, Tree
from gamesearch.engines.repetition import Repetitions
from gamesearch.protocols import CHANCE, A, S
from gamesearch.result import A_co, Result, Stopped
from gamesearch.rules import Rules
from gamesearch.values import LOSS

# A line is read after the deadline, so a timed search reads only so many moves for it.
_TIMED_MOVES = 400
_SHORTEST_TIMED_LINE = 8
_TIMED_MOVES_IN_ALL = 1_000


@frozen
class MCTSResult(Result[A_co]):
    """A `Result` from `MCTS` or `ISMCTS`. Its `depth` is the length of `line`.

    If one of the root's moves is still untried, and the result is not proven, `depth` is 0.

    Attributes:
        simulations: How many simulations this search finished.
        visits: How many simulations went through `action`, in this search and in earlier ones.
    """

    simulations: int
    visits: int


@define
class Run(Generic[S, A]):
    """One call of the engine: what it was asked, and how far it has got."""

    state: S
    meter: Meter
    rng: Random | None
    every_action: bool
    repetitions: Repetitions[S, A] | None = None  # if it is choosing a move to play
    simulations: int = 0
    before: tuple[int, int] | None = None  # its nodes and simulations when the kernel last started
    stopped: Stopped = "depth"
    token: object = field(factory=object)  # by which the engine remembers whose tree it has


class _Move(NamedTuple):
    thread: int  # whose tree knows most about it
    edge: int
    value: float  # for the mover
    visits: int
    status: int
    prior: float
    guarantee: float  # what the mover can force by it, if anything; or else LOSS


class TreeReader(Generic[S, A]):
    """A run's answer so far."""

    def __init__(
        self, kernels: list[DecisiveMonteCarlo[S, A]], rules: Rules[S, A], run: Run[S, A]
    ) -> None:
        self._rules, self._run, self._meter = rules, run, run.meter
        # Until a kernel has begun, its tree is that of another call.
        began = not run.meter.gave_up and run.before is not None
        self._kernels = [each for each in kernels if began and each.phase != FIND_ROOT]
        self._trees = [each.tree for each in self._kernels]
        self._roots = [tree.nodes[tree.root] for tree in self._trees]
        self._moves_left = _TIMED_MOVES_IN_ALL if run.meter.timed else sys.maxsize

    def best_move(self, actions: list[A], *, is_last: bool = True) -> MCTSResult[A]:
        moves, repetitions = self._root_moves(), self._run.repetitions
        if not moves:
            return self._unsearched(actions[0])
        best = self._best_at_root(moves)
        if repetitions is not None:
            best = self._least_repeated(best, moves, repetitions)
            if is_last:
                repetitions.end(self._run.state, self._state_after(best), best.value)
        if all(root.status != PROVEN for root in self._roots) and best.value < self._rules.top:
            best = best._replace(status=OPEN)  # its value may be known, but not that it is best
        return self._results([best], moves)[0]

    def every_move(self, actions: list[A]) -> list[MCTSResult[A]]:
        moves = self._root_moves()
        if not moves:
            return [self._unsearched(action) for action in actions]
        best = self._best_at_root(moves)
        ranked = sorted(moves, key=lambda each: (-each.value, each != best, -each.visits))
        return self._results(ranked, moves)

    def value(self, player: int) -> float:
        pairs = list(zip(self._trees, self._roots, strict=True))
        for tree, root in pairs:
            if root.status > OPEN:
                return tree.mean(tree.root, player)
        if visits := sum(root.visits for root in self._roots):
            return sum(
                tree.mean(tree.root, player) * (root.visits / visits) for tree, root in pairs
            )
        return self._guess(player)

    # Choosing a move.

    def _best_at_root(self, moves: list[_Move]) -> _Move:
        if settled := [thread for thread, root in enumerate(self._roots) if root.status > OPEN]:
            thread = min(settled, key=lambda each: self._roots[each].distance)
            root = self._roots[thread]
            return moves[root.best - root.first_edge]
        return self._best(moves, self._likeliest_at_root(moves))

    def _likeliest_at_root(self, moves: list[_Move]) -> _Move | None:
        """If the budget covered the checks, a move that might lose at once is passed over."""
        ranked = sorted(
            (each for each in moves if each.status == OPEN), key=_likelihood, reverse=True
        )
        if not ranked:
            return None  # the threads have settled them all between them
        kernel = self._kernels[0]
        if not kernel.needed or kernel.tree.full or not kernel.covers(self._meter.nodes):
            return ranked[0]

        def safety(move: _Move) -> tuple[bool, bool]:
            return self._loss_in_one(move) is None, self._is_checked(move)

        safest = next((move for move in ranked if all(safety(move))), None)
        safest = safest or max(ranked, key=safety)
        # With several players, letting one of them win may still be the best that is left.
        loss = self._loss_in_one(ranked[0])
        return ranked[0] if loss is not None and loss > safest.value else safest

    def _loss_in_one(self, move: _Move) -> float | None:
        """What the mover gets, if the next player is known to win at once after this move."""
        seat = self._run.state.player
        for tree, child in self._children(move):
            if can_win_at_once(tree, self._rules.top, child, seat):
                return tree.mean(tree.edges[child.best].child, seat)
        return None

    def _is_checked(self, move: _Move) -> bool:
        return any(child.player == CHANCE or is_checked(child) for _, child in self._children(move))

    def _best(self, moves: list[_Move], likeliest: _Move | None) -> _Move:
        """The likeliest move, unless one whose value is sure is worth as much and is not a loss."""
        sure = [move for move in moves if move.status > OPEN or move.guarantee > LOSS]
        surest = max(sure, key=self._sureness, default=None)
        if surest is None or likeliest is None:
            return surest or likeliest or moves[0]
        value, rival = _sure_value(surest), likeliest.value
        if self._trees[0].has_cycle and self._rules.wants_to_finish(value):
            rival -= self._noise(likeliest)  # a hope that is no more than luck could last for ever
        return likeliest if value < rival or value == self._rules.bottom else surest

    def _sureness(self, move: _Move) -> tuple[float, bool, int]:
        value = _sure_value(move)
        steps = self._child(move).distance if self._rules.wants_to_finish(value) else 0
        return value, move.status in (OPEN, PROVEN), -steps

    def _least_repeated(
        self, best: _Move, moves: list[_Move], repetitions: Repetitions[S, A]
    ) -> _Move:
        """Of the moves that sampling cannot tell from the best, the one that repeats least."""

        def repeats(move: _Move) -> int:
            state = self._state_after(move)
            return 0 if state is None else repetitions.rank(self._run.state, state)

        rules, is_sure = self._rules, best.status == PROVEN or best.guarantee >= best.value
        if is_sure or not rules.wants_to_finish(best.value) or repeats(best) == 0:
            return best
        least = best.value - (self._noise(best) if best.status == OPEN else 0.0)
        is_safe = self._is_checked(best)
        rivals = [
            move
            for move in moves
            if move.value >= least and rules.wants_to_finish(move.value)
            if move.status > OPEN or not is_safe or self._is_checked(move)
            if self._loss_in_one(move) is None
        ]
        return min(
            rivals, key=lambda move: (repeats(move), move != best, -move.visits), default=best
        )

    def _noise(self, move: _Move) -> float:
        """The largest standard error that its mean could have."""
        return (self._rules.top - self._rules.bottom) / 2 / math.sqrt(max(1, move.visits))

    # Reading the trees.

    def _child(self, move: _Move) -> Node[S]:
        tree = self._trees[move.thread]
        return tree.nodes[tree.edges[move.edge].child]

    def _children(self, move: _Move) -> Iterator[tuple[Tree[S, A], Node[S]]]:
        """The node after one of the root's moves, in each tree that has it."""
        place = move.edge - self._roots[move.thread].first_edge
        for tree, root in zip(self._trees, self._roots, strict=True):
            if root.first_edge != NONE and (index := tree.edges[root.first_edge + place].child):
                yield tree, tree.nodes[index]

    def _state_after(self, move: _Move) -> S | None:
        is_applied = self._trees[move.thread].edges[move.edge].child != NONE
        return self._child(move).state if is_applied else None

    def _root_moves(self) -> list[_Move]:
        listed = [thread for thread, root in enumerate(self._roots) if root.first_edge != NONE]
        each_threads = [self._moves(thread, self._roots[thread]) for thread in listed]
        if len(each_threads) == 1:
            moves = each_threads[0]
        else:
            moves = [self._merged(versions) for versions in zip(*each_threads, strict=True)]
        if all(move.visits for move in moves):
            return moves
        value = self._guess(self._run.state.player)
        return [move if move.visits else move._replace(value=value) for move in moves]

    def _merged(self, versions: tuple[_Move, ...]) -> _Move:
        """One move, as the threads know it between them."""
        visits = sum(each.visits for each in versions)
        if settled := [each for each in versions if each.status > OPEN]:
            return max(settled, key=self._sureness)._replace(visits=visits)
        mean = sum(each.value * (each.visits / max(1, visits)) for each in versions)
        sure = [each for each in versions if each.guarantee > LOSS]
        known = max(sure, key=self._sureness) if sure else max(versions, key=_likelihood)
        value = self._rules.as_utility(max(mean, known.guarantee))
        return known._replace(value=value, visits=visits)

    def _moves(self, thread: int, node: Node[S]) -> list[_Move]:
        tree, rules, moves = self._trees[thread], self._rules, []
        edges, has_guarantee = tree.edges, node.guaranteed_to == node.player
        for index in range(node.first_edge, node.first_edge + node.width):
            edge = edges[index]
            guarantee = guarantee_of(tree, index, node.player) if has_guarantee else LOSS
            value = max(guarantee, edge.value) if edge.visits else rules.middle
            value = rules.as_utility(value)
            moves.append(
                _Move(thread, index, value, edge.visits, edge.status, edge.weight, guarantee)
            )
        return moves

    def _principal_variation(self, move: _Move, longest: int) -> tuple[A, ...]:
        thread, tree = move.thread, self._trees[move.thread]
        edge, actions, passed = tree.edges[move.edge], [], {tree.root}
        while True:
            actions.append(edge.action)
            if edge.child == NONE or edge.child in passed or len(actions) >= longest:
                break
            node = tree.nodes[edge.child]
            if node.first_edge == NONE or node.player == CHANCE or self._moves_left <= 0:
                break
            passed.add(edge.child)
            if node.status > OPEN:
                edge = tree.edges[node.best]
                self._moves_left -= 1
                continue
            moves = self._moves(thread, node)
            self._moves_left -= len(moves)
            likeliest = max((each for each in moves if each.status == OPEN), key=_likelihood)
            if (following := self._best(moves, likeliest)).visits == 0:
                break
            edge = tree.edges[following.edge]
        return tuple(actions)

    def _results(self, chosen: list[_Move], moves: list[_Move]) -> list[MCTSResult[A]]:
        rules, meter, longest = self._rules, self._meter, sys.maxsize
        if meter.timed:
            longest = max(_SHORTEST_TIMED_LINE, _TIMED_MOVES // len(moves))
        lines = [self._principal_variation(each, longest) for each in chosen]
        all_tried, seconds = all(each.visits for each in moves), meter.seconds
        results = []
        for move, line in zip(chosen, lines, strict=True):
            is_proven = move.status == PROVEN
            wins_at_once = is_proven and move.value == rules.top and self._child(move).distance == 0
            results.append(
                MCTSResult(
                    action=line[0],
                    value=move.value,
                    exact=is_proven and (wins_at_once or not rules.approximate),
                    depth=len(line) if all_tried or is_proven else 0,
                    nodes=meter.nodes,
                    seconds=seconds,
                    line=line,
                    stopped=self._run.stopped,
                    simulations=self._run.simulations,
                    visits=move.visits,
                )
            )
        return results

    def _unsearched(self, action: A) -> MCTSResult[A]:
        run, meter = self._run, self._meter
        value = self._guess(run.state.player)
        return MCTSResult(
            action, value, False, 0, meter.nodes, meter.seconds, (action,), run.stopped, 0, 0
        )

    def _guess(self, player: int) -> float:
        return guess(self._rules, self._meter, self._run.state, player)


def _likelihood(move: _Move) -> tuple[int, float, float]:
    """Visits are trusted over means, since a mean of few simulations may be high by luck."""
    return move.visits, move.value, move.prior


def _sure_value(move: _Move) -> float:
    return move.value if move.status > OPEN else move.guarantee
