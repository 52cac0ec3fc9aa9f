"""Building an engine's kernel for one game: sample, compile, check, and widen if need be."""

from collections.abc import Callable, Collection
from contextlib import suppress
from typing import Any

from attrs import define, field, frozen

from gamesearch.errors import NativeError, shown
from gamesearch.native import cells, keys, report, structs, vectors, verification  # noqa: F401 (they register compiled forms)
from gamesearch.native.compiler import calls, classes, guards, inference, module
from gamesearch.native.compiler.constants import Constants
from gamesearch.native.compiler.flow import Place, Translation
from gamesearch.native.compiler.inference import Gap, Program
from gamesearch.native.compiler.module import Entry
from gamesearch.native.compiler.types import NEVER, Cell, Constant, Instance, UnsupportedError
from gamesearch.native.compiler.values import Computed, Known, Value
from gamesearch.native.guarded_rules import GuardedRules, Kinds, kinds_of
from gamesearch.native.runtime.machine import Executable, executable
from gamesearch.native.samples import Samples, results_of, sample
from gamesearch.protocols import A, S, V
from gamesearch.rules import Rules

_MOST_ROUNDS = 5
_FEW_RESULTS = 5_000
_AT_EVERY_NODE = "apply", "is_terminal", "mover"


@frozen
class Blueprint:
    """What the builder must be told of an engine."""

    kernel: type
    rules: Callable[[Any], Collection[str]]  # the names of those that the kernel calls
    bindings: Callable[[], dict[Any, Any]]  # for its annotations: a class, a cell or an object
    accessors: Collection[str]
    sample: Callable[[Any], Samples] = sample


@define
class Evidence:
    """What is known of a game before it is compiled. Searches may add to it."""

    samples: Samples
    overflows: list[Place] = field(factory=list)
    interpreted: dict[str, Gap] = field(factory=dict)  # rules that did not compile faithfully
    results: dict[Any, list[Any]] = field(factory=dict)  # of cached functions that do not compile


@frozen
class Build:
    """With no `executable`, the whole search is interpreted."""

    evidence: Evidence
    gaps: list[Gap]
    executable: Executable | None = None
    kernel: Instance | None = None
    kinds: Kinds | None = None


def build(blueprint: Blueprint, rules: Rules[Any, Any], evidence: Evidence | None = None) -> Build:
    if type(rules.game).__module__.startswith("gamesearch.adapters"):
        gap = Gap(
            None, "the game is adapted from another package", "For speed, write its rules yourself."
        )
        return Build(Evidence(Samples()), [gap])
    evidence = evidence or Evidence(blueprint.sample(rules))
    for rounds_left in reversed(range(_MOST_ROUNDS)):
        try:
            made, guarded = _compiled(blueprint, rules, evidence)
        except UnsupportedError as error:
            cause = f"in its states or actions, {error.cause}"
            return Build(evidence, [Gap(report.place_of(rules.apply), cause, error.remedy)])
        except (NativeError, MemoryError):
            raise
        except Exception as error:  # a fault of ours, which need not stop the user's program
            cause = f"the compiler failed, with {shown(error)}"
            return Build(evidence, [Gap(None, cause, "Please report this.")])
        if made.executable is None:
            return made
        findings = verification.verify(made.executable, guarded.guards, rules, evidence.samples)
        evidence.interpreted |= findings.unfaithful
        if not findings.unfaithful and not (findings.overflows and rounds_left):
            made.gaps.extend(
                gap for gap in findings.traps if gap.cause not in {g.cause for g in made.gaps}
            )
            return (
                Build(evidence, made.gaps)
                if any(map(findings.is_mostly_interpreted, _AT_EVERY_NODE))
                else made
            )
        evidence.overflows += findings.overflows
    return Build(evidence, list(evidence.interpreted.values()))


def _compiled(
    blueprint: Blueprint, rules: Rules[Any, Any], evidence: Evidence
) -> tuple[Build, GuardedRules]:
    constants = Constants()
    kinds, program = kinds_of(evidence.samples, constants), Program(constants, evidence.overflows)
    for function, results in evidence.results.items():
        program.interpreted[function] = constants.type_of_all(results)
    guarded = GuardedRules(rules, kinds, blueprint.rules(rules))
    for name in evidence.interpreted:
        guarded.guards[name].interpreted = True
    bindings = {S: kinds.state, A: kinds.action, V: kinds.key} | blueprint.bindings()
    bindings |= dict.fromkeys(type(rules).__mro__[:-2], Cell(Constant(guarded), fixed=True))
    kernel = classes.declared(blueprint.kernel, bindings)

    entries = {f"try_{name}": guards.trial(each) for name, each in guarded.guards.items()}
    module.settle(program, entries)  # the kernel is laid out once the rules' types are known
    gaps = list(evidence.interpreted.values())
    for name, each in guarded.guards.items():
        own = report.place_of_rule(rules, name)
        gaps += [
            Gap(g.place or own, g.cause, g.remedy)
            for g in inference.gaps(guards.compiled(program, each))
        ]
    if found := _cached_with_gaps(program, rules, evidence):
        evidence.results |= found
        return _compiled(blueprint, rules, evidence)
    if gaps and guards.compiled(program, guarded.guards["apply"]).result.type is NEVER:
        return Build(evidence, gaps), guarded  # every node would cross to Python and back
    entries["advance"] = advancing(kernel)
    entries |= structs.accessors(kernel, blueprint.accessors)
    return Build(evidence, gaps, executable(program, entries), kernel, kinds), guarded


def advancing(kernel: Instance) -> Entry:
    """The entry that calls a kernel's `advance`."""

    def advance(fn: Translation, address: str, pause: Value) -> Value:
        return calls.call(
            fn, Known(int), [calls.method(fn, Computed(kernel, (address,)), "advance", pause)]
        )

    return Entry(advance, releases_gil=True)


def _cached_with_gaps(
    program: Program, rules: Rules[Any, Any], evidence: Evidence
) -> dict[Any, list[Any]]:
    """If one has few results, Python can work each out once. The sample games gave examples."""
    found = {}
    for function in program.cached - evidence.results.keys():
        specs = [
            spec
            for spec in program.specs.values()
            if spec.scope.definition.function is function.__wrapped__
        ]
        has_gaps = any(True for spec in specs for _ in inference.gaps(spec))
        if has_gaps and function.cache_info().currsize <= _FEW_RESULTS:
            with suppress(UnsupportedError):
                results = results_of(function, rules, evidence.samples)
                if Constants().type_of_all(results) is not NEVER:
                    found[function] = results
    return found
