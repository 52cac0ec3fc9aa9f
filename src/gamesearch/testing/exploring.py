"""Choosing the states to check."""

from collections import deque
from random import Random

from gamesearch.protocols import CHANCE
from gamesearch.rules import optional_method
from gamesearch.testing.inspection import Inspector
from gamesearch.testing.visits import Visit

_OPENING_SHARE = 0.25
_LONGEST_GAME_SHARE = 0.25
_ENDING_LENGTH, _ENDING_STEPS = 4, 40


class Explorer:
    """Every short line, so that a fault comes with the fewest moves; then seeded games."""

    def __init__(self, inspector: Inspector, steps: int, seed: int) -> None:
        self._inspector, self._steps = inspector, steps
        self._rng = Random(f"{seed} games")
        self._deals = optional_method(inspector.rules.game, "random_start") is not None
        self.played: list[Visit] = []  # where each game ended, or was cut off
        self.complete = False

    def explore(self, games: int) -> None:
        inspector = self._inspector
        frontier = deque([inspector.start(None)])
        opened = {frontier[0].state}
        self._spread(frontier, opened, int(self._steps * _OPENING_SHARE))
        while len(self.played) < games and (inspector.steps < self._steps or not self.played):
            deal = len(self.played) if self._deals and len(self.played) % 4 else None
            self.played.append(last := self._play(inspector.start(deal)))
            # Lines that meet again are rare in random play, and only these can be solved.
            ending = last.history()[-_ENDING_LENGTH - 1 :][0]
            self._spread(deque([ending]), set(), min(self._steps, inspector.steps + _ENDING_STEPS))
        self._spread(frontier, opened, self._steps)
        self.complete = not (frontier or self._deals or self.only_sampled)

    @property
    def only_sampled(self) -> bool:
        """Whether the game has dice, but no list of their outcomes."""
        visits = self._inspector.likeness.distinct.values()
        return not self._inspector.rules.has_chance and any(v.player == CHANCE for v in visits)

    def _spread(self, frontier: deque[Visit], opened: set[object], until: int) -> None:
        """Breadth first. A state that is cut off halfway stays in the frontier."""
        while frontier:
            for move in frontier[0].offered:
                if self._inspector.steps >= until:
                    return
                visit = self._inspector.step(frontier[0], move)
                if visit.state not in opened:
                    opened.add(visit.state)
                    frontier.append(visit)
            frontier.popleft()

    def _play(self, visit: Visit) -> Visit:
        inspector, rng = self._inspector, self._rng
        true_odds = rng.random() < 0.5  # the other games meet rare outcomes often
        while visit.player is not None and visit.length < self._steps * _LONGEST_GAME_SHARE:
            odds = visit.odds if visit.player == CHANCE and true_odds else None
            move = rng.choices(visit.offered, odds)[0]
            # What == overlooks may show only much later, so an equal state is played alongside.
            equal = inspector.likeness.distinct[visit.state]
            if equal is not visit and move in equal.offered:
                inspector.step(equal, move)
            visit = inspector.step(visit, move)
        return visit
