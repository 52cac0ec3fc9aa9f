"""Checking that compiling has not changed the rules, by stepping both kernels through playouts."""

import math
from collections.abc import Iterator
from typing import Any

from gamesearch.engines.alphabeta.frame import OPEN
from gamesearch.engines.alphabeta.kernel import Kernel
from gamesearch.engines.alphabeta.runner import Runner
from gamesearch.errors import NativeError, shown
from gamesearch.native.machine import Compiled
from gamesearch.native.reach import place_of
from gamesearch.native.runner import NativeRunner
from gamesearch.native.shapes import field_names
from gamesearch.protocols import CHANCE, A, S
from gamesearch.rules import Rules
from gamesearch.values import LOSS, WIN, clamp

CAUSES = (
    "Compiled integers wrap round at 64 bits, so keep every number, and every step towards it, "
    "within them. The manual's page on native mode lists the other differences."
)


def compare_modes(compiled: Compiled[S], rules: Rules[S, A]) -> None:
    interpreted = Runner(Kernel(rules, table_size=1))
    native = NativeRunner(compiled, rules, table_size=1)
    for index, state in enumerate(dict.fromkeys(compiled.samples.states)):
        expected = _answers(interpreted, rules, state, index)
        found = _answers(native, rules, state, index)
        for function, answer in expected:
            _, other = next(found)
            if isinstance(answer, Exception) and isinstance(other, Exception):
                break  # a search that meets this fault will report it
            if not alike(answer, other):
                raise NativeError(
                    f"Compiling changes the rules. For {shown(state)}, {place_of(function)} gives "
                    f"{_told(answer)} interpreted, but {_told(other)} compiled. {CAUSES}"
                )


def _told(answer: object) -> str:
    return "an error" if isinstance(answer, NativeError) else shown(answer)


def _answers(
    runner: Runner[S, A], rules: Rules[S, A], state: S, index: int
) -> Iterator[tuple[object, object]]:
    """What the kernel learns of `state`, and from which of the user's functions."""
    asked: object = rules.is_terminal
    try:
        terminal = rules.is_terminal(state)
        for seat in range(rules.players):
            asked = rules.game.utility if terminal else rules.evaluator_function
            frame = _entered(runner, rules, state, seat, depth=0)
            if rules.has_extend:
                yield rules.extend, frame.stage == OPEN
                if frame.stage == OPEN:
                    break
            low, high, value = (
                clamp(number, rules.bottom, rules.top)
                for number in (frame.low, frame.high, frame.value)
            )
            if terminal or not rules.has_bounds:
                yield rules.is_terminal, low == high
            else:
                yield rules.bounds_function, (low, high)
            yield asked, value

        chance = not terminal and state.player == CHANCE
        asked = rules.outcomes_function if chance else rules.options_function
        frame = _entered(runner, rules, state, seat=0, depth=2)
        yield rules.is_terminal, frame.stage != OPEN
        if frame.stage != OPEN:
            return
        yield rules.key, frame.key
        yield rules.is_terminal, frame.player
        yield asked, runner.moves(frame)
        if chance:
            yield asked, frame.odds[: frame.count]

        asked = rules.apply
        frame.tried = index % frame.count
        try:
            runner.advance(rules, 1)
        except Exception:
            if runner.kernel.ply == 0:
                raise  # otherwise the fault is the next state's, which has its own turn
        yield asked, runner.kernel.stack.frames[1].state
    except Exception as error:
        yield asked, error


def _entered(runner: Runner[S, A], rules: Rules[S, A], state: S, seat: int, depth: int) -> Any:
    if depth > 0 or seat == 0:
        runner.clear()
    runner.pose(state, seat, depth, LOSS, WIN)
    runner.advance(rules, 0)
    return runner.root


def alike(first: Any, second: Any) -> bool:
    """Equal, but for the last digits of floats, which `sum` and `**` may round differently."""
    if isinstance(first, Exception) or isinstance(second, Exception):
        return False
    if isinstance(first, tuple | list):
        return len(first) == len(second) and all(map(alike, first, second))
    if (names := field_names(first.__class__)) is not None:
        return all(alike(getattr(first, name), getattr(second, name)) for name in names)
    if isinstance(first, float) or isinstance(second, float):
        return math.isclose(first, second, rel_tol=1e-12, abs_tol=1e-12)
    return bool(first == second)
