"""Chance states, pruned by Star1 and Star2 (Ballard, 1983).

Star1: every outcome has a floor and a ceiling, at first the ends of the utility range. So the
window on their mean gives a window on each one, and a value outside that settles the mean.

Star2: any one move of an opponent puts a ceiling on their state, and any one of ours a floor. So
where a cutoff is expected, a first round probes each outcome by its likeliest move alone. Only if
those bounds do not settle the mean does a second round search the outcomes in full.
"""

from typing import Any, Generic

from gamesearch.engines.alphabeta.frame import BELOW, INSIDE, Frame
from gamesearch.engines.alphabeta.storage import Stack
from gamesearch.protocols import A, S
from gamesearch.rules import Rules
from gamesearch.values import LOSS, WIN, clamp, expectation, just_above


class ChanceSearch(Generic[S, A]):
    def __init__(self, bottom: float, top: float) -> None:
        self.bottom, self.top = bottom, top

    def open(self, rules: Rules[S, A], stack: Stack[S, A], ply: int) -> None:
        frame = stack.frames[ply]
        stack.hold_outcomes(ply, rules.outcomes(frame.state))
        total = 0.0
        for index in range(frame.count):
            total += frame.odds[index]
            frame.floors[index] = frame.lows[index] = LOSS
            frame.ceilings[index] = frame.highs[index] = WIN
        frame.floor_sum, frame.ceiling_sum = total * self.bottom, total * self.top
        frame.probing, frame.surplus = frame.expected != INSIDE, 0.0
        frame.proves = False

    def ask(self, frame: Frame[S, A, Any], child: Frame[S, A, Any]) -> None:
        """Give the next outcome the window outside which it would settle the mean."""
        index = frame.tried
        odds = frame.odds[index]
        floor, ceiling = self.finite(frame.floors[index]), self.finite(frame.ceilings[index])
        alpha = min(ceiling - (frame.ceiling_sum - frame.lower) / odds, self.top)
        beta = max(floor + (frame.upper - frame.floor_sum) / odds, self.bottom)
        child.ask(frame.depth, alpha, max(beta, just_above(alpha)), INSIDE)
        if frame.probing:
            child.expected, child.probed = frame.expected, True
            child.share = self.edge(frame) - frame.surplus / odds

    def take(self, frame: Frame[S, A, Any], child: Frame[S, A, Any]) -> bool:
        """Take in an outcome's answer, or ask it again. True if that closes the chance state."""
        self.narrow(frame, child)
        # The running sums are rounded, so a cutoff is confirmed by the sum that defines the value.
        if child.ceiling <= child.alpha and self.mean(frame, frame.ceilings) <= frame.lower:
            return self.close(frame)
        if child.floor >= child.beta and self.mean(frame, frame.floors) >= frame.upper:
            return self.close(frame)
        if child.floor < child.ceiling and not frame.probing:
            child.ask(frame.depth, LOSS, WIN, INSIDE)
            return False

        if frame.probing:
            bound = self.finite(child.ceiling if frame.expected == BELOW else child.floor)
            frame.surplus += frame.odds[frame.tried] * (bound - self.edge(frame))
        frame.tried = self.first_unknown(frame, frame.tried + 1)
        if frame.tried == frame.count and frame.probing and not frame.probed:
            frame.tried, frame.probing = self.first_unknown(frame, 0), False
        return frame.tried == frame.count and self.close(frame)

    def narrow(self, frame: Frame[S, A, Any], child: Frame[S, A, Any]) -> None:
        index = frame.tried
        odds, floor, ceiling = frame.odds[index], frame.floors[index], frame.ceilings[index]
        frame.floors[index] = clamp(floor, child.floor, child.ceiling)
        frame.ceilings[index] = clamp(ceiling, child.floor, child.ceiling)
        frame.floor_sum += odds * (self.finite(frame.floors[index]) - self.finite(floor))
        frame.ceiling_sum += odds * (self.finite(frame.ceilings[index]) - self.finite(ceiling))
        if child.low > LOSS or child.high < WIN:
            frame.lows[index] = clamp(frame.lows[index], child.low, child.high)
            frame.highs[index] = clamp(frame.highs[index], child.low, child.high)
            frame.proves = True

    def first_unknown(self, frame: Frame[S, A, Any], index: int) -> int:
        while index < frame.count and frame.floors[index] >= frame.ceilings[index]:
            index += 1
        return index

    def close(self, frame: Frame[S, A, Any]) -> bool:
        if frame.proves:
            frame.moves_low = self.mean(frame, frame.lows)
            frame.moves_high = self.mean(frame, frame.highs)
            frame.take_proof()
        frame.close_between(self.mean(frame, frame.floors), self.mean(frame, frame.ceilings))
        return True

    def mean(self, frame: Frame[S, A, Any], values: list[float]) -> float:
        return expectation(frame.odds, values, frame.count, self.bottom, self.top)

    def edge(self, frame: Frame[S, A, Any]) -> float:
        """The side of the window that the mean is expected to pass."""
        return self.finite(frame.lower if frame.expected == BELOW else frame.upper)

    def finite(self, value: float) -> float:
        return self.bottom if value < self.bottom else self.top if value > self.top else value


class NoChance(ChanceSearch[S, A]):
    """For a game without outcomes. It leaves native mode less to compile."""

    def open(self, rules: Rules[S, A], stack: Stack[S, A], ply: int) -> None:
        rules.outcomes(stack.frames[ply].state)  # which raises the error that says so

    def ask(self, frame: Frame[S, A, Any], child: Frame[S, A, Any]) -> None:
        return

    def take(self, frame: Frame[S, A, Any], child: Frame[S, A, Any]) -> bool:
        return True


def chance_search(rules: Rules[S, A]) -> ChanceSearch[S, A]:
    kind = ChanceSearch if rules.has_chance else NoChance
    return kind(rules.bottom, rules.top)
