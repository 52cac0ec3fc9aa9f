"""What can be asked of a root, to be answered better by each pass."""

from abc import ABC, abstractmethod
from random import Random
from typing import ClassVar, Generic

from attrs import evolve, frozen

from gamesearch.engines.proving import prove_best
from gamesearch.engines.search import BOTTOMLESS, Move, Score, Search
from gamesearch.protocols import CHANCE, A, S
from gamesearch.values import LOSS, WIN, clamp


@frozen
class Finding(Generic[S, A]):
    """A move's score, from a pass of `depth` decisions."""

    move: Move[S, A]
    score: Score
    depth: int
    line: tuple[A, ...] = ()


class Question(ABC, Generic[S, A]):
    """Keeps the best answer so far, wherever a `Halt` interrupts it."""

    leaps_well: ClassVar[bool] = True

    def __init__(self, search: Search[S, A]) -> None:
        self.search = search
        self.solved = False

    @abstractmethod
    def look_ahead(self, depth: int, leaping: bool) -> bool:
        """Make one pass. False means that a leap may have skipped a quicker win or loss."""

    def prove(self) -> None:
        """Solve the question with no horizon. Asked only of searches that use `bounds`."""

    @abstractmethod
    def explain(self) -> None:
        """Give each finding its line."""

    def _explained(self, finding: Finding[S, A]) -> Finding[S, A]:
        if finding.line:
            return finding
        return evolve(finding, line=self.search.line(finding.move, finding.score, finding.depth))

    def _prove(self, state: S) -> Score:
        rules, seat = self.search.rules, self.search.seat
        low, high = (LOSS, WIN) if rules.is_terminal(state) else rules.bounds(state, seat)
        return prove_best(self.search, [state], low, high)[1]


class Choice(Question[S, A]):
    """Which action to play."""

    def __init__(self, search: Search[S, A], actions: list[A]) -> None:
        super().__init__(search)
        self._moves: list[Move[S, A]] = [Move(action) for action in actions]
        self._best: Finding[S, A] | None = None

    @property
    def best(self) -> Finding[S, A]:
        if self._best is None:
            self._best = Finding(self._moves[0], self.search.guess(), 0)
        return self._best

    def explain(self) -> None:
        self._best = self._explained(self.best)

    def vary(self, rng: Random) -> None:
        """Swap the best move for an equal one, if the engine leaves ties open."""


class Value(Question[S, A]):
    score: Score | None = None

    def look_ahead(self, depth: int, leaping: bool) -> bool:
        rules, root = self.search.rules, self.search.root
        if rules.has_extend and root.player != CHANCE and rules.extend(root):
            depth -= 1  # as in a search for a move, where the root's decision always counts
        self.score = self.search.score(root, depth)
        self.solved = self.score.proven
        return True

    def prove(self) -> None:
        self.score = self._prove(self.search.root)
        self.solved = True

    def explain(self) -> None:
        """A value has no line."""


class EveryMove(Question[S, A]):
    leaps_well = False  # a win or a loss after any one move undoes a leap

    def __init__(self, search: Search[S, A], actions: list[A]) -> None:
        super().__init__(search)
        self._moves: list[Move[S, A]] = [Move(action) for action in actions]
        self._found: dict[Move[S, A], Finding[S, A]] = {}

    def look_ahead(self, depth: int, leaping: bool) -> bool:
        estimated = []  # kept back until the pass ends, so that all estimates share a depth
        for move in self._unproven():
            score = self.search.score(self.search.after(move), depth - 1)
            if leaping and score.decisive and len(self._moves) > 1:
                return False
            if score.proven:
                self._found[move] = Finding(move, score, depth)
            else:
                self._found.setdefault(move, Finding(move, score, 0))
                estimated.append(Finding(move, score, depth))
        self._found.update((finding.move, finding) for finding in estimated)
        self.solved = not estimated
        return True

    def prove(self) -> None:
        for move in self._unproven():
            self._found[move] = Finding(move, self._prove(self.search.after(move)), BOTTOMLESS)
        self.solved = True

    def explain(self) -> None:
        self._found = {move: self._explained(finding) for move, finding in self._found.items()}

    def ranked(self) -> list[Finding[S, A]]:
        unseen = [move for move in self._moves if move not in self._found]
        if unseen:
            guess = self.search.guess()
            self._found.update((move, Finding(move, guess, 0)) for move in unseen)
        findings = [self._found[move] for move in self._moves]
        if self.search.ties_to_first:
            top, bottom = self.search.rules.top, self.search.rules.bottom
            return sorted(findings, key=lambda found: -clamp(found.score.value, bottom, top))
        return sorted(findings, key=_rank)

    def _unproven(self) -> list[Move[S, A]]:
        found = self._found
        return [move for move in self._moves if not (move in found and found[move].score.proven)]


def _rank(finding: Finding[S, A]) -> tuple[float, float]:
    """Best first: by value, then the quicker win, the slower loss, or the surer value."""
    score = finding.score
    if not score.decisive:
        return -score.value, -score.low
    distance = 0 if finding.move.terminal else finding.depth
    return -score.value, distance if score.value == WIN else -distance
