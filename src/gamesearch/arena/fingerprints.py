"""Fingerprints, which tell whether a game or an agent has changed since a match was recorded.

A fingerprint has two halves. One is what the thing does in a short trial: the game is walked
through at random, and each agent is asked about some of the positions met. A cache or a counter
in the user's code cannot change that. The other half is how the thing was built: its settings,
and its source code. The file takes them in that order.
"""

import ast
import copy
import inspect
import pickle
import random
import re
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from enum import Enum
from functools import cache, partial
from hashlib import blake2b
from importlib import metadata, util
from numbers import Number
from pathlib import Path
from random import Random
from types import FunctionType, MethodType, ModuleType
from typing import Any, NamedTuple

from attrs import evolve

from gamesearch.arena.agents import Searcher
from gamesearch.arena.file_format import (
    Contest,
    Fingerprint,
    digest,
    digest_of_value,
    encode_action,
)
from gamesearch.arena.referee import dealt, final_utilities, roll
from gamesearch.arena.workers import Setup, Workers, unpacked
from gamesearch.budget import Budget
from gamesearch.engines.base import BaseEngine
from gamesearch.errors import shown
from gamesearch.protocols import CHANCE
from gamesearch.rules import Rules, kept_arguments

_WALKS, _LONGEST_WALK, _MOST_OFFERED = 12, 2_000, 10_000  # the size of the game's trial
_POSITIONS, _NODES = 16, 100  # the size of an agent's trial
_DEEPEST = 8  # settings within settings
_NOT_USERS = sys.stdlib_module_names | {"gamesearch"}
_RUNS_OR_REPORTS = re.compile(r"\b(print\(|(match|tournament)\(.*\brecord=).*")


def fingerprinted(workers: Workers) -> Contest:
    """The settings of the match, with the fingerprints of its game and its agents filled in."""
    setup = workers.setup
    # The trials run on a worker, since an agent may need something that only workers have.
    trials = workers.run(_run_trials) or [_Trial()] * (1 + len(setup.agents))
    builds = [settings_and_code(setup.game)]
    builds += [settings_and_code(agent, setup.game) for agent in setup.agents]
    game, *agents = fingerprints = [
        Fingerprint(**trial._asdict(), settings=settings, code=code)
        for trial, (settings, code) in zip(trials, builds, strict=True)
    ]
    return evolve(
        setup.contest,
        game_mark=game.answers or game.settings + game.code,  # settings may hold a deal's seed
        agent_marks=[each.settings + (each.answers or each.code) for each in agents],
        marks=fingerprints,
    )


class _Trial(NamedTuple):
    """The first half of a `Fingerprint`. The defaults stand for a trial that showed nothing."""

    answers: str | None = None
    order: str | None = None
    draws: bool = False


def _run_trials(packed: Setup | bytes) -> list[_Trial]:
    """Try the game, and then each agent. A trial counts only if it goes the same way twice."""
    with suppress(Exception, SystemExit):  # the first game will meet the error too, and explain it
        setup = unpacked(packed)
        # Walking through a game that holds a random generator would change its later deals.
        is_random = any(map(_is_generator, getattr(setup.game, "__dict__", {}).values()))
        rules = Rules(copy.deepcopy(setup.game) if is_random else setup.game)
        with _shared_generators_kept():
            (trial, positions), (again, _) = _try_game(rules), _try_game(rules)
            if trial == again:
                return [trial, *(_try_twice(setup, i, positions) for i in range(len(setup.agents)))]
    return []


def _try_game(rules: Rules[Any, Any]) -> tuple[_Trial, list[Any]]:
    """Digest the movers, actions, odds and utilities of random games, and pick some positions."""
    rng, facts, order, positions = Random(0), list[object](), list[str](), []
    for deal in range(_WALKS):
        state = dealt(rules.game, deal)
        for _ in range(_LONGEST_WALK):
            if rules.is_terminal(state) or len(order) > _MOST_OFFERED:
                break
            if rules.mover(state) != CHANCE:
                positions.append(state)
                offered = [(action, 1.0) for action in rules.legal_actions(state)]
            else:
                rolled = [] if rules.has_chance else [(roll(rules, state, rng), 1.0)]
                offered = rolled or list(rules.outcomes(state))
            rows = [
                (digest_of_value(action) or "", float(odds), action) for action, odds in offered
            ]
            order += [name for name, _, _ in rows]
            names, odds, actions = zip(*sorted(rows, key=lambda row: row[0]), strict=True)
            facts.append([int(state.player), names, _rounded(odds)])
            state = rules.apply(state, rng.choices(actions, odds)[0])
        if rules.is_terminal(state):
            facts.append(_rounded(final_utilities(rules, state)))
    chosen = rng.sample(positions, min(len(positions), _POSITIONS - 2))
    return _Trial(digest(facts), digest(order)), chosen + positions[-4::2]


def _try_twice(setup: Setup, index: int, positions: list[Any]) -> _Trial:
    with suppress(Exception, SystemExit):
        if (first := _try_agent(setup, index, positions)) == _try_agent(setup, index, positions):
            return first
    return _Trial()


def _try_agent(setup: Setup, index: int, positions: list[Any]) -> _Trial:
    """Digest an agent's moves and values. Its generators are seeded, and its nodes are limited."""
    copies: dict[int, Any] = {}
    agent, rules, answers = setup.fresh_agent(index, copies), Rules(setup.game), []
    generators = [*filter(_is_generator, copies.values()), *_shared_generators()]
    for generator in generators:
        _seed(generator)
    before = list(map(_state_of, generators))
    if isinstance(agent, Searcher):
        budget = agent.budget
        patience = budget.seconds and max(budget.seconds, 1)  # an engine may heed only the clock
        agent.budget = Budget(min(budget.nodes or _NODES, _NODES), patience, budget.depth)
        agent._saves_time = False  # the value of a lone move says as much about it as any other
    for number, state in enumerate(positions):
        answers.append(encode_action(rules, state, agent.choose(state, Random(number))))
        if isinstance(agent, Searcher) and agent.last_result is not None:
            if agent.last_result.stopped == "seconds":
                return _Trial()
            answers.append(_rounded([agent.last_result.value]))
    return _Trial(digest(answers), draws=before != list(map(_state_of, generators)))


def _rounded(numbers: Sequence[float]) -> list[float]:
    """The order of a sum may differ from one process to the next, and with it the last digits."""
    return [round(float(number), 9) + 0.0 for number in numbers]


def _is_generator(value: object) -> bool:
    """Whether it is a random generator with a seed: Python's, or either of NumPy's two kinds."""
    numpy = sys.modules.get("numpy.random")
    kinds = (Random, numpy.RandomState, numpy.Generator) if numpy else Random
    return isinstance(value, kinds) and not isinstance(value, random.SystemRandom)


def _shared_generators() -> list[Any]:
    """The modules that are generators themselves, and the generators in the user's globals."""
    loaded = [module for module in list(sys.modules.values()) if isinstance(module, ModuleType)]
    values = (value for module in filter(_is_users, loaded) for value in vars(module).values())
    numpy = sys.modules.get("numpy.random")
    return [random, *filter(None, [numpy]), *filter(_is_generator, values)]


def _seed(generator: Any) -> None:
    if hasattr(generator, "seed"):
        generator.seed(0)
    else:
        generator.bit_generator.state = type(generator.bit_generator)(0).state


def _state_of(generator: Any) -> bytes:
    get = getattr(generator, "getstate", None) or getattr(generator, "get_state", None)
    return pickle.dumps(get() if get else generator.bit_generator.state)


@contextmanager
def _shared_generators_kept() -> Iterator[None]:
    """Put the generators back afterwards, so that recording a match does not change its games."""
    kept = [(generator, _state_of(generator)) for generator in _shared_generators()]
    try:
        yield
    finally:
        for generator, state in kept:
            put = getattr(generator, "setstate", None) or getattr(generator, "set_state", None)
            (put or partial(setattr, generator.bit_generator, "state"))(pickle.loads(state))


def settings_and_code(
    subject: object, game: object = None, *, mutable: bool = False
) -> tuple[str, str]:
    """Digest the arguments that `subject` was built with, but for `game`, and the code of them.

    Lists, sets and dicts may be caches, so what they hold counts only if `mutable` is set.
    """
    modules: list[ModuleType | None] = []

    def settings(value: object, depth: int) -> object:
        if isinstance(value, MethodType):
            modules.append(inspect.getmodule(value))
            return value.__name__, settings(value.__self__, depth)
        modules.append(inspect.getmodule(value if _is_code(value) else type(value)))
        if value is None or value is game or depth == 0 or _is_code(value):
            return None
        if mutable and isinstance(value, list | set | dict):
            items = value.items() if isinstance(value, dict) else value
            value = frozenset(items) if isinstance(value, set) else tuple(items)
        if isinstance(value, Number | str | bytes | Enum | frozenset):
            return digest_of_value(value) or shown(value)
        if isinstance(value, tuple):
            return digest_of_value(value) or [settings(item, depth - 1) for item in value]
        return {name: settings(part, depth - 1) for name, part in _arguments(value).items()}

    return digest(settings(subject, _DEEPEST)), digest(list(map(_code_of, users_modules(modules))))


def _arguments(value: object) -> dict[str, object]:
    """What an engine, a partial function or any other object was built with."""
    if isinstance(value, BaseEngine):
        return {"class": type(value).__name__, **value._options}
    if isinstance(value, partial):
        return {"function": value.func, "arguments": value.args, **value.keywords}
    arguments = kept_arguments(value)
    is_cold = isinstance(value, Searcher) and not value.temperature
    if is_cold and list(arguments) == list(inspect.signature(Searcher).parameters):
        del arguments["temperature"]  # so that files from before it existed still resume
    return arguments


def users_modules(modules: list[ModuleType | None]) -> list[ModuleType]:
    """Those of `modules` that the user wrote, and all others of the user's that they import."""
    found = [each for each in dict.fromkeys(modules) if each and _is_users(each)]
    for module in found:
        imported = (v for v in vars(module).values() if isinstance(v, ModuleType) or _is_code(v))
        for each in map(inspect.getmodule, imported):
            if each and each not in found and _is_users(each):
                found.append(each)
    return found


def _is_code(value: object) -> bool:
    return isinstance(value, type | FunctionType) or hasattr(type(value), "cache_info")


def _is_users(module: ModuleType) -> bool:
    package, file = module.__name__.partition(".")[0], vars(module).get("__file__")
    installed = "-packages" in (file or "") or package in _NOT_USERS
    return file is not None and not installed


def _code_of(module: ModuleType) -> str:
    """The source, without comments, layout, or the calls that only run the match and report it."""
    try:
        return _RUNS_OR_REPORTS.sub("", ast.unparse(ast.parse(inspect.getsource(module))))
    except (OSError, TypeError, SyntaxError):
        return ""


@cache
def library_version() -> str:
    """The version of gamesearch with a digest of its code, since clones all share one number."""
    code = blake2b(digest_size=4)
    for package in filter(None, map(util.find_spec, ("gamesearch", "gamesearch.examples"))):
        for folder in map(Path, package.submodule_search_locations or ()):
            for path in sorted(folder.rglob("*"), key=Path.as_posix):
                elsewhere = path.relative_to(folder).parts[0] == "examples"
                if path.suffix in (".py", ".map") and not elsewhere:
                    code.update(path.read_bytes().replace(b"\r\n", b"\n"))
    with suppress(metadata.PackageNotFoundError):
        return f"{metadata.version('gamesearch')}+{code.hexdigest()}"
    return code.hexdigest()
