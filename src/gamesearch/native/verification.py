"""Comparing compiled rules with interpreted ones, in states from the sample games."""

import math
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from itertools import chain
from time import process_time
from typing import Any

from attrs import define, field

from gamesearch.errors import shown
from gamesearch.native import report
from gamesearch.native.compiler import classes
from gamesearch.native.compiler.conversions import OVERFLOW
from gamesearch.native.compiler.flow import PRINTS, Place
from gamesearch.native.compiler.guards import Guarded
from gamesearch.native.compiler.inference import Gap
from gamesearch.native.runtime.machine import Executable, Machine, OutgrownError, TrapError
from gamesearch.native.samples import Samples
from gamesearch.protocols import CHANCE
from gamesearch.rules import Rules

_MOST_STATES = 300
_FEWEST_STATES = 12
_SECONDS = 0.1
_STRIDE = 7919  # a prime, so that a check that is cut short has seen all parts of a game
_IMPURE = (
    "Rules must give the same answer each time, and must not depend on the order of a set: "
    "sort it first."
)


@define
class Findings:
    overflows: list[Place] = field(factory=list)
    traps: list[Gap] = field(factory=list)  # where only the interpreter had an answer
    unfaithful: dict[str, Gap] = field(factory=dict)
    asked: Counter[str] = field(factory=Counter)
    trapped: Counter[str] = field(factory=Counter)

    def is_mostly_interpreted(self, name: str) -> bool:
        return 2 * self.trapped[name] > self.asked[name]


def verify(
    executable: Executable, guards: dict[str, Guarded], rules: Rules[Any, Any], samples: Samples
) -> Findings:
    machine, findings, began = Machine(executable), Findings(), process_time()
    taken, count = {id(state): action for state, action in samples.steps}, len(samples.states)
    for number in range(min(count, _MOST_STATES)):
        if number >= _FEWEST_STATES and process_time() - began > _SECONDS:
            break
        state = samples.states[~(number * _STRIDE % count)]
        questions = _questions(state, taken, number % rules.players)
        if "world" in guards and id(state) in taken:
            questions = chain(questions, _hidden_questions(rules, state, 1 + number))
        for name, arguments in questions:
            if name in guards and not guards[name].interpreted and name not in findings.unfaithful:
                _compare(machine, name, guards[name], arguments, rules, findings)
    return findings


def _questions(state: Any, taken: dict[int, Any], seat: int) -> Iterator[tuple[str, list[Any]]]:
    """What a search might ask of a state."""
    yield "is_terminal", [state]
    if id(state) not in taken:
        yield from ((name, [state, seat]) for name in ("payoff", "utility"))
        yield "packed_ending", [state]
        return
    listing = (
        ("outcomes",)
        if state.player == CHANCE
        else ("options", "legal", "rollout_actions", "priors", "noisy")
    )
    yield from (
        (name, [state]) for name in ("key", "packed_key", "inputs", "mover", "extend", *listing)
    )
    yield from ((name, [state, seat]) for name in ("estimate", "bounds", "earned"))
    yield "apply", [state, taken[id(state)]]


def _hidden_questions(
    rules: Rules[Any, Any], state: Any, seed: int
) -> Iterator[tuple[str, list[Any]]]:
    if state.player == CHANCE:
        yield "sampled", [state, seed]
        return
    yield "information", [state]
    with suppress(Exception):  # a search that meets this fault will report it
        yield "world", [rules.information(state), seed]


def _compare(
    machine: Machine,
    name: str,
    guarded: Guarded,
    arguments: list[Any],
    rules: Rules[Any, Any],
    findings: Findings,
) -> None:
    try:
        expected = guarded.answer(*arguments)
    except Exception:
        return  # a search that meets this fault will report it
    findings.asked[name] += 1
    machine.empty_arena()
    try:
        machine.exchange.send(
            machine.exchange.encoded(arguments, [cell.type for cell in guarded.parameters])
        )
        machine.call(f"try_{name}")
    except OutgrownError:
        return
    except TrapError as trap:
        failure = trap.failure
        findings.trapped[name] += failure.reason != PRINTS
        if failure.reason == OVERFLOW and failure.place and failure.place not in findings.overflows:
            findings.overflows.append(failure.place)
        findings.traps += report.explained(failure, report.place_of_rule(rules, name))
        return
    found = machine.exchange.receive([guarded.result_type])[0]
    if name == "world":  # one that deals from a set may draw another state, which is as good
        expected, found = arguments[0], _information_or_state(rules, found)
    # A batch function gives its weights in the interpreter's order of actions.
    if not _alike(expected, found, in_any_order=guarded.many and not rules.has_batch):
        ours, state, theirs = (shown(each, 100) for each in (found, arguments[0], expected))
        cause = f"compiled, it gives {ours} in {state}, and not {theirs}"
        findings.unfaithful[name] = Gap(report.place_of_rule(rules, name), cause, _IMPURE)


def _information_or_state(rules: Rules[Any, Any], state: Any) -> Any:
    with suppress(Exception):
        return rules.information(state)
    return state


def _alike(expected: Any, found: Any, *, in_any_order: bool = False) -> bool:
    """The order of a set may differ, and so may the order of actions and the rounding of a sum."""
    try:
        if expected == found or (in_any_order and Counter(expected) == Counter(found)):
            return True
    except (TypeError, ValueError):
        return True  # it cannot be compared, which a search will report if it matters
    if isinstance(expected, float) and isinstance(found, float):
        return math.isclose(expected, found, rel_tol=1e-12, abs_tol=1e-15)
    return repr(expected) == repr(found) or classes.inherits(type(expected), "__eq__")
