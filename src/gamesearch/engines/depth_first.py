"""The methods that every depth-first engine offers."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from random import Random
from threading import Event

from gamesearch.budget import UNTIL_SOLVED, Budget
from gamesearch.engines.base import BaseEngine
from gamesearch.engines.best_move import BestMove
from gamesearch.engines.deepening import Deepening
from gamesearch.engines.meter import Meter
from gamesearch.engines.questions import Choice, EveryMove, Finding, Question, Value
from gamesearch.engines.search import Search
from gamesearch.protocols import A, S
from gamesearch.result import Result
from gamesearch.values import WIN


class DeepeningEngine(BaseEngine[S, A], ABC):
    @abstractmethod
    def _begin(self, meter: Meter, root: S, seat: int) -> Search[S, A]: ...

    def _choice(self, search: Search[S, A], actions: list[A]) -> Choice[S, A]:
        return BestMove(search, actions)

    def search(
        self,
        state: S,
        budget: Budget = UNTIL_SOLVED,
        *,
        rng: Random | None = None,
        stop: Event | None = None,
    ) -> Result[A]:
        """Find the best action for the player to move.

        Args:
            state: A live state in which a player, not chance, is to move.
            budget: When to stop. By default, once the position is solved.
            rng: Chooses among actions shown to be equal, using only nodes that are left over.
            stop: Setting it, from any thread, returns the best action so far.

        Raises:
            UsageError: `state` is terminal or a chance state.
            RulesError: The game, or a guess about it, broke its protocol.
            LimitError: Play seems endless, and the budget sets no end to it.
        """
        question = self._best_move(state, Meter(budget, stop), rng)
        return self._in_turn(
            question.search.meter, lambda: self._conclusion(question, _deepened(question), rng)
        )

    def deepen(
        self,
        state: S,
        budget: Budget = UNTIL_SOLVED,
        *,
        rng: Random | None = None,
        stop: Event | None = None,
    ) -> Iterator[Result[A]]:
        """Like `search`, but yield a result after each pass, and last of all the final one.

        All but the last have `stopped == "depth"`. The clock runs while the caller has control.
        """
        return self._improving(self._best_move(state, Meter(budget, stop), rng), rng)

    def analyse(
        self, state: S, budget: Budget = UNTIL_SOLVED, *, stop: Event | None = None
    ) -> list[Result[A]]:
        """Value every legal action, best first.

        The actions share one budget, and each result has the `nodes` and `seconds` of the whole.
        """
        meter = Meter(budget, stop)
        seat = self._deciding_seat(state)
        question = EveryMove(self._begin(meter, state, seat), self._rules.legal_actions(state))

        def ranking() -> list[Result[A]]:
            deepening = _deepened(question)
            question.explain()
            return [self._result(found, deepening, meter) for found in question.ranked()]

        return self._in_turn(meter, ranking)

    def value(
        self, state: S, player: int, budget: Budget = UNTIL_SOLVED, *, stop: Event | None = None
    ) -> float:
        """What any state, chance and terminal ones too, is worth to `player`."""
        meter, rules = Meter(budget, stop), self._rules
        self._check_seat(player)
        rules.check_state(state)
        if rules.is_terminal(state):
            return self._utility(rules.payoff(state, player))
        rules.mover(state)
        question = Value(self._begin(meter, state, int(player)))

        def worth() -> float:
            _deepened(question)
            return self._utility((question.score or question.search.guess()).value)

        return self._in_turn(meter, worth)

    def _best_move(self, state: S, meter: Meter, rng: Random | None) -> Choice[S, A]:
        self._check_rng(rng)
        seat = self._deciding_seat(state)
        return self._choice(self._begin(meter, state, seat), self._rules.legal_options(state))

    def _improving(self, question: Choice[S, A], rng: Random | None) -> Iterator[Result[A]]:
        meter, deepening = question.search.meter, Deepening(question, every_pass=True)
        passes = iter(deepening)

        def conclusion_if_ended() -> Result[A] | None:
            ended = next(passes, "ended") == "ended"
            return self._conclusion(question, deepening, rng) if ended else None

        while (final := self._in_turn(meter, conclusion_if_ended)) is None:
            yield self._result(question.best, deepening, meter)
        yield final

    def _conclusion(
        self, question: Choice[S, A], deepening: Deepening[S, A], rng: Random | None
    ) -> Result[A]:
        if rng is not None:
            question.vary(rng)
        question.explain()
        return self._result(question.best, deepening, question.search.meter)

    def _result(self, found: Finding[S, A], deepening: Deepening[S, A], meter: Meter) -> Result[A]:
        score, move = found.score, found.move
        needs_no_guess = move.terminal and score.value == WIN
        return Result(
            action=move.action,
            value=self._utility(score.value),
            exact=score.proven and (needs_no_guess or not self._rules.approximate),
            depth=min(found.depth, deepening.depth),
            nodes=meter.nodes,
            seconds=meter.seconds,
            line=found.line or (move.action,),
            stopped=deepening.stopped,
        )


def _deepened(question: Question[S, A]) -> Deepening[S, A]:
    deepening = Deepening(question)
    for _ in deepening:
        pass
    return deepening
