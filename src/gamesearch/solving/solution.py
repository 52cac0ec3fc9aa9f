"""`Solution`: looking up values in a solved game, playing from them, and keeping them."""

import math
from pathlib import Path
from random import Random
from threading import Event
from typing import Any, Generic, Self

from gamesearch.analysis import Analysis
from gamesearch.budget import UNTIL_SOLVED, Budget
from gamesearch.engines.base import Halt, Meter, check_rng, warn_if_hidden
from gamesearch.errors import FormatError, UsageError, bad_player, shown
from gamesearch.files import AnyPath, as_path
from gamesearch.protocols import A, Game, S
from gamesearch.result import Result, Stopped
from gamesearch.rules import check_methods, players_of
from gamesearch.solving.key_table import MISSING
from gamesearch.solving.policy import Policy
from gamesearch.solving.rules import options_of
from gamesearch.solving.tables import Tables
from gamesearch.values import NEGLIGIBLE


class Solution(Generic[S, A]):
    """Perfect play in a whole game, as `solve` finds it, or as `load` reads it.

    It is an `Engine`, an `Agent` and an `Evaluator`, and it can be AlphaBeta's `tablebase`.
    `len(solution)` counts its states by their keys, with finished games and chance states among
    them. `state in solution` says whether it knows a state's value.

    Attributes:
        game: The rules.
        error: The most by which any value can differ from the truth. It is 0 unless a cycle has
            chance in it.
    """

    def __init__(self, game: Game[S, A], tables: Tables, start: S | None = None) -> None:
        self.game, self._options = game, options_of(game)
        self.error = tables.error
        self._policy = Policy(game, tables)
        self._rules, self._start = self._policy.rules, start
        self._file: tuple[Path, int] | None = None  # if it was loaded: the path, and its checksum

    def __len__(self) -> int:
        return len(self._policy.tables.values)

    def __contains__(self, state: Any) -> bool:
        if not hasattr(state, "player"):
            return False
        return bool(self._rules.is_terminal(state)) or self._policy.number(state) != MISSING

    def __repr__(self) -> str:
        name = type(self.game).__name__
        return f"<Solution of {name}: {len(self):,} states, error {self.error:.2g}>"

    def value(self, state: S, player: int) -> float:
        """What a state is worth to `player`. It may be a chance state or a terminal one.

        Raises:
            UsageError: The state cannot be reached from the start that was solved.
        """
        rules, policy = self._rules, self._policy
        rules.check_seat(player)
        if not hasattr(state, "player"):
            raise bad_player(state, rules.players)
        if rules.is_terminal(state):
            return rules.utility(state, player)
        return policy.for_seat(policy.value(state, policy.known_number(state)), player)

    def __call__(self, state: S, player: int, /) -> float:
        """The same as `value`, so that a solution can be an engine's evaluator."""
        return self.value(state, player)

    def choose(self, state: S, rng: Random, /) -> A:
        """A best action, drawn from `rng` if several are equally good."""
        self._rules.deciding_seat(state)
        return self._policy.best(state, Meter(UNTIL_SOLVED, None), rng)[0].action

    def search(
        self,
        state: S,
        budget: Budget = UNTIL_SOLVED,
        *,
        rng: Random | None = None,
        stop: Event | None = None,
    ) -> Result[A]:
        """Look up the best action for the player to move, and the best play after it.

        One node is usually enough for the action, and each further step of the line takes one
        more. It may need a node for every action if the game's `key` merges states whose actions
        differ, or if their order varies, as that of a set does.

        Raises:
            UsageError: `state` is terminal, is a chance state, or is not in the solution.
        """
        meter, seat, policy = Meter(budget, stop), self._rules.deciding_seat(state), self._policy
        check_rng(rng)
        value = policy.value(state, number := policy.known_number(state))
        try:
            best, halted = policy.best(state, meter, rng)
        except Halt as halt:
            action = policy.likely_actions(state, number)[0]
            return self._result(meter, seat, value, (action,), halt.reason, exact=False)
        if halted is not None:
            known = value if math.isnan(best.value) else best.value
            return self._result(meter, seat, known, (best.action,), halted, exact=False)
        return self._result(meter, seat, value, policy.line(state, best, meter), "solved")

    def analyse(
        self, state: S, budget: Budget = UNTIL_SOLVED, *, stop: Event | None = None
    ) -> list[Result[A]]:
        """The value of every legal action, with the best first. Each action takes a node.

        An action that the budget does not reach comes last. It is not `exact`, and has the value of
        the state, which is the most that it can be worth.
        """
        meter, seat, policy = Meter(budget, stop), self._rules.deciding_seat(state), self._policy
        value = policy.value(state, number := policy.known_number(state))
        actions, moves = policy.likely_actions(state, number), []
        stopped: Stopped = "solved"
        try:
            for action in actions:
                moves.append(policy.move(state, action, meter))
        except Halt as halt:
            stopped = halt.reason
        moves.sort(key=lambda m: (not policy.is_best(m, number, value), policy.rank(m, seat)))
        known = [move for move in moves if not math.isnan(move.value)]
        lines = [policy.line(state, move, meter) for move in known]
        results = [
            self._result(meter, seat, move.value, line, stopped)
            for move, line in zip(known, lines, strict=True)
        ]
        for action in [move.action for move in moves[len(known) :]] + actions[len(moves) :]:
            results.append(self._result(meter, seat, value, (action,), stopped, exact=False))
        return Analysis(results, self.game, state)

    def save(self, path: AnyPath) -> None:
        """Write the solution to a file. If that fails, an older file is left as it was.

        Raises:
            UsageError: The file cannot be written, the game's keys are not data, or the game has
                been changed since it was solved.
        """
        from gamesearch.solving import file_format, fingerprint  # they load msgspec

        file_format.check_savable(self._rules.packer)
        solved = fingerprint.of(self._policy, self._origin(), self._options)
        file_format.write(path, self._policy.tables, solved)

    @classmethod
    def load(cls, path: AnyPath, game: Game[S, A]) -> Self:
        """Open a file that `save` wrote. It is mapped into memory, and read only as it is needed.

        Raises:
            FormatError: The file cannot be read, is damaged, or is the solution of another game.
        """
        from gamesearch.solving import file_format, fingerprint

        file = shown(str(as_path(path)), 120)
        check_methods(game)
        tables, solved, checksum = file_format.read(path)
        if players_of(game) > 2:
            raise fingerprint.different_game(solved, game, file)
        warn_if_hidden(game, "A solution")
        solution = cls(game, tables)
        solution._start = fingerprint.check(solved, solution._policy, file)
        solution._file = as_path(path).resolve(), checksum
        return solution

    def _as_tablebase(self, game: Game[S, A]) -> "Solution[S, A]":
        """The same tables for an engine's game, which may differ only in where it begins."""
        if game is self.game:
            return self
        from gamesearch.solving import fingerprint

        twin = Solution(game, self._policy.tables, self._start)
        if not fingerprint.play_alike(self._rules, twin._rules, self._origin()):
            raise UsageError(
                f"The tablebase is the solution of a different game. This {type(game).__name__} "
                f"has other rules, options or keys than the {type(self.game).__name__} it is for."
            )
        twin._file = self._file
        return twin

    def _origin(self) -> S:
        return self.game.initial() if self._start is None else self._start

    @property
    def _by_future_key(self) -> bool:
        return self._policy.tables.by_future_key

    def _distance(self, state: S) -> int:
        return self._policy.look_up(None, state).distance  # type: ignore[arg-type]

    def __deepcopy__(self, memo: object) -> Self:
        return self  # it never changes

    def __reduce__(self) -> tuple[Any, ...]:
        """One that was loaded is sent as its path, so that a match's workers share its memory."""
        if self._file is not None:
            return _reopened, (self.game, *self._file)
        return Solution, (self.game, self._policy.tables, self._start)

    def _result(
        self,
        meter: Meter,
        seat: int,
        value: float,
        line: tuple[A, ...],
        stopped: Stopped,
        *,
        exact: bool = True,
    ) -> Result[A]:
        return Result(
            action=line[0],
            value=self._policy.for_seat(value, seat),
            exact=exact and self.error <= NEGLIGIBLE,
            depth=len(line) if exact else 0,
            nodes=meter.nodes,
            seconds=meter.seconds,
            line=line,
            stopped=stopped,
        )


def _reopened(game: Game[S, A], path: Path, checksum: int) -> Solution[S, A]:
    from gamesearch.solving import file_format

    tables, _, found = file_format.read(path, check_now=False)
    if found != checksum:
        raise FormatError(f"{shown(str(path), 120)} has been replaced since it was loaded.")
    solution = Solution(game, tables)
    solution._file = path, checksum
    return solution
