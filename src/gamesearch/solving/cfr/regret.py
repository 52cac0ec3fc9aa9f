"""Discounted counterfactual regret minimisation (Brown and Sandholm, 2019), in sequence form.

The two seats play each other again and again. In every information set, each keeps its regret for
each action: how much more it would have earned by always taking that one. It then plays actions in
proportion to their positive regrets. Its average strategy tends to an equilibrium. Discounting
makes the poor early iterations count for less, which gets there much sooner.

This is the kernel: native mode compiles it as it stands. Its arrays have an item for each sequence.
"""

import math

from gamesearch.solving.cfr.sequence_form import SequenceForm
from gamesearch.solving.memory import FLOAT, zeros


class RegretMinimiser:
    """Call `advance`. When `iterations` is `measure_at`, it also works out the three results."""

    form: SequenceForm
    iterations: int
    measure_at: int

    regrets: list[float]
    current: list[float]  # a strategy: each action's probability in its information set
    plan: list[float]  # the probability that a seat's own choices follow the whole sequence
    summed_plans: list[float]
    worth: list[float]  # to its seat, times the odds that chance and the other seat allow it

    average: list[float]  # a strategy
    value: float  # of the average, for seat 0
    exploitability: float

    def __init__(self, form: SequenceForm) -> None:
        self.form, self.iterations, self.measure_at = form, 0, -1
        self.regrets, self.current, self.plan, self.summed_plans, self.worth, self.average = (
            zeros(FLOAT, form.first[form.sets]) for _ in range(6)
        )
        self.value = self.exploitability = 0.0

    def advance(self, until: int) -> int:
        if self.iterations == 0:
            for index in range(self.form.sets):
                self.match_regrets(index)
            self.follow(self.current)
        while self.iterations < until:
            self.iterations += 1
            for seat in range(self.form.players):
                self.add_regrets(seat)
                self.add_to_average(seat)
        if self.iterations == self.measure_at:
            self.take_average()
            self.measure()
            self.follow(self.current)
        return 0

    def add_regrets(self, seat: int) -> None:
        """From the last decisions back to the first, since each is part of its parent's worth."""
        form, regrets, current, worth = self.form, self.regrets, self.current, self.worth
        age = self.iterations * math.sqrt(self.iterations)
        kept = age / (age + 1)  # of a positive regret; of a negative one, half
        self.add_up_payoffs(seat)
        for index in range(form.sets - 1, -1, -1):
            if form.seats[index] == seat:
                expected = 0.0
                for each in range(form.first[index], form.first[index + 1]):
                    expected += current[each] * worth[each]
                for each in range(form.first[index], form.first[index + 1]):
                    regret = regrets[each] + (worth[each] - expected)
                    regrets[each] = regret * (kept if regret > 0 else 0.5)
                worth[form.parents[index]] += expected
                self.match_regrets(index)

    def add_up_payoffs(self, seat: int) -> None:
        """Begin each sequence's worth with the games that end before its seat moves again."""
        form, worth, plan = self.form, self.worth, self.plan
        sequences, payoffs, sign = form.sequences, form.payoffs, 1.0 if seat == 0 else -1.0
        for each in range(form.first[form.sets]):
            worth[each] = 0.0
        for end in range(form.ends):
            own = 2 * end + seat
            worth[sequences[own]] += sign * payoffs[end] * plan[sequences[own ^ 1]]

    def match_regrets(self, index: int) -> None:
        regrets, start, stop = self.regrets, self.form.first[index], self.form.first[index + 1]
        total = 0.0
        for each in range(start, stop):
            total += max(regrets[each], 0.0)
        for each in range(start, stop):
            self.current[each] = max(regrets[each], 0.0) / total if total else 1 / (stop - start)

    def add_to_average(self, seat: int) -> None:
        """Bring the seat's plan up to date, and add it in. Later plans count for more."""
        form, plan, weight = self.form, self.plan, float(self.iterations) * self.iterations
        for index in range(form.sets):
            if form.seats[index] == seat:
                reach = plan[form.parents[index]]
                for each in range(form.first[index], form.first[index + 1]):
                    plan[each] = reach * self.current[each]
                    self.summed_plans[each] += weight * plan[each]

    def take_average(self) -> None:
        """Where a seat's own play never leads, the latest strategy is the best advice we have."""
        form, sums = self.form, self.summed_plans
        for index in range(form.sets):
            total = 0.0
            for each in range(form.first[index], form.first[index + 1]):
                total += sums[each]
            for each in range(form.first[index], form.first[index + 1]):
                self.average[each] = sums[each] / total if total > 0 else self.current[each]

    def follow(self, strategy: list[float]) -> None:
        """Make `plan` that of a strategy, for both seats."""
        form, plan = self.form, self.plan
        plan[0] = plan[1] = 1.0
        for index in range(form.sets):
            for each in range(form.first[index], form.first[index + 1]):
                plan[each] = plan[form.parents[index]] * strategy[each]

    def measure(self) -> None:
        """Exploitability is the mean of what the seats would gain by a best response."""
        form, gains = self.form, 0.0
        self.follow(self.average)
        self.value = 0.0
        for end in range(form.ends):
            reach = self.plan[form.sequences[2 * end]] * self.plan[form.sequences[2 * end + 1]]
            self.value += form.payoffs[end] * reach
        for seat in range(form.players):
            gains += self.best_response(seat) - (self.value if seat == 0 else -self.value)
        self.exploitability = max(0.0, gains / form.players)

    def best_response(self, seat: int) -> float:
        """The most that a seat can earn against the other's plan."""
        form, worth = self.form, self.worth
        self.add_up_payoffs(seat)
        for index in range(form.sets - 1, -1, -1):
            if form.seats[index] == seat:
                best = worth[form.first[index]]
                for each in range(form.first[index] + 1, form.first[index + 1]):
                    best = max(best, worth[each])
                worth[form.parents[index]] += best
        return worth[seat]
