"""Chance states, pruned by Star1 (Ballard, 1983).

The outcomes still unsearched lie within the utility range. So the window on the mean gives a
window on the next outcome, and a value outside that one settles the chance state.
"""

from typing import Any, Generic

from gamesearch import faults
from gamesearch.engines.alphabeta.frame import Frame
from gamesearch.engines.alphabeta.storage import Stack
from gamesearch.protocols import A, S
from gamesearch.rules import Rules
from gamesearch.values import LOSS, WIN, clamp, expectation, just_above


class Star1(Generic[S, A]):
    def __init__(self, bottom: float, top: float) -> None:
        self.bottom, self.top = bottom, top

    def open(self, rules: Rules[S, A], stack: Stack[S, A], ply: int) -> None:
        frame = stack.frames[ply]
        stack.hold_outcomes(ply, rules.outcomes(frame.state))
        frame.searched_sum = frame.unsearched_odds = 0.0
        for index in range(frame.count):
            frame.unsearched_odds += frame.odds[index]
            frame.floors[index] = frame.lows[index] = LOSS
            frame.ceilings[index] = frame.highs[index] = WIN

    def ask(self, frame: Frame[S, A, Any], child: Frame[S, A, Any]) -> None:
        """Give the next outcome its window."""
        odds = frame.odds[frame.tried]
        rest = frame.unsearched_odds - odds
        alpha = min((frame.lower - frame.searched_sum - rest * self.top) / odds, self.top)
        beta = max((frame.upper - frame.searched_sum - rest * self.bottom) / odds, self.bottom)
        child.ask(frame.depth, alpha, max(beta, just_above(alpha)))

    def take(self, frame: Frame[S, A, Any], child: Frame[S, A, Any]) -> bool:
        """Take in an outcome's answer, or ask it again. True if the chance state is settled."""
        index = frame.tried
        frame.floors[index], frame.ceilings[index] = child.floor, child.ceiling
        frame.lows[index], frame.highs[index] = child.low, child.high
        # The window was rounded, so a cutoff is confirmed by the sum that defines the value.
        if child.value <= child.alpha and child.alpha >= self.bottom:
            frame.value = self.mean(frame, frame.ceilings)
            if frame.value <= frame.lower:
                return self.settle(frame)
        if child.value >= child.beta and child.beta <= self.top:
            frame.value = self.mean(frame, frame.floors)
            if frame.value >= frame.upper:
                return self.settle(frame)
        if child.floor < child.ceiling:
            child.ask(frame.depth, LOSS, WIN)
            return False

        frame.searched_sum += frame.odds[index] * clamp(child.value, self.bottom, self.top)
        frame.unsearched_odds -= frame.odds[index]
        frame.tried += 1
        if frame.tried < frame.count:
            return False
        frame.value = self.mean(frame, frame.floors)
        return self.settle(frame)

    def settle(self, frame: Frame[S, A, Any]) -> bool:
        frame.moves_low = self.mean(frame, frame.lows)
        frame.moves_high = self.mean(frame, frame.highs)
        return True

    def mean(self, frame: Frame[S, A, Any], values: list[float]) -> float:
        return expectation(frame.odds, values, frame.count, self.bottom, self.top)


class NoChance(Star1[S, A]):
    """For a game without outcomes. It leaves native mode less to compile."""

    def open(self, rules: Rules[S, A], stack: Stack[S, A], ply: int) -> None:
        raise faults.no_outcomes(stack.frames[ply].state)

    def ask(self, frame: Frame[S, A, Any], child: Frame[S, A, Any]) -> None:
        return

    def take(self, frame: Frame[S, A, Any], child: Frame[S, A, Any]) -> bool:
        return True


def chance_search(rules: Rules[S, A]) -> Star1[S, A]:
    kind = Star1 if rules.has_chance else NoChance
    return kind(rules.bottom, rules.top)
