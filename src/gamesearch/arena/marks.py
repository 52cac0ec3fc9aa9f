"""Digests that tell whether a game or an agent is the one that an earlier match had.

The best evidence is what it does, which no cache or counter changes. So a game is walked through,
and a `Searcher` is asked about a few of the positions. Where that does not give the same answers
twice, the text of its code and the values of its fields are all that there is to go by.
"""

import ast
import copy
import inspect
import io
import pickle
import random
import sys
import textwrap
from collections.abc import Callable, Hashable, Iterator, Sequence
from contextlib import suppress
from functools import cache
from hashlib import blake2b
from importlib import metadata, util
from pathlib import Path
from random import Random
from types import FunctionType, MethodType, ModuleType
from typing import Any, NamedTuple, TypeVar

from gamesearch.arena.agents import Searcher
from gamesearch.arena.encoding import digest, state_mark
from gamesearch.arena.lines import Marks
from gamesearch.arena.referee import final_utilities, roll
from gamesearch.arena.starts import dealt
from gamesearch.budget import Budget
from gamesearch.engines.base import BaseEngine
from gamesearch.protocols import CHANCE
from gamesearch.rules import Rules

T = TypeVar("T")

_WALKS, _LONGEST_WALK, _MOST_OFFERED = 12, 300, 5_000
_POSITIONS, _NODES = 16, 100
_PLAIN = bool, int, float, str, bytes, type(None)


@cache
def library_version() -> str:
    """The version, and a digest of the code, as installs from a clone all share one number."""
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


def marks_of(rules: Rules[Any, Any], agents: Sequence[object]) -> list[Marks]:
    """The game's, and then each agent's."""
    game = _Description(rules.game)
    walk = _twice(lambda: _walk(rules), lambda walk: walk.facts) if not game.generator else None
    marks = [game.marks(walk and walk.facts, walk and walk.order)]
    for agent in agents:
        marks.append(_agent_marks(agent, rules.game, walk.positions if walk else []))
    return marks


def _agent_marks(agent: object, game: object, positions: list[Any]) -> Marks:
    described = _Description(agent, game)
    if isinstance(agent, Searcher) and positions and not described.generator:
        return described.marks(_twice(lambda: _answers(agent, game, positions), str))
    return described.marks(None)


def _twice(probe: Callable[[], T], result: Callable[[T], str]) -> T | None:
    """None unless it repeats. An exception is left for the match to meet, and to explain."""
    shared = random.getstate()  # a program that seeds it gets the same games, recorded or not
    try:
        first, second = probe(), probe()
    except (Exception, SystemExit):
        return None
    finally:
        random.setstate(shared)
    return first if result(first) == result(second) else None


# What it does.


class _Walk(NamedTuple):
    facts: str  # the movers, actions, odds and utilities that were met
    order: str  # in which the actions were listed; a set of strings has another in every process
    positions: list[Any]


def _walk(rules: Rules[Any, Any]) -> _Walk:
    """Random games, whose course does not depend on the order of the actions."""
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
            rows = [(state_mark(action) or "", float(odds), action) for action, odds in offered]
            order += [mark for mark, _, _ in rows]
            marks, odds, actions = zip(*sorted(rows, key=lambda row: row[0]), strict=True)
            facts.append([int(state.player), marks, _rounded(odds)])
            state = rules.apply(state, rng.choices(actions, odds)[0])
        if rules.is_terminal(state):
            facts.append(_rounded(final_utilities(rules, state)))
    return _Walk(
        digest(facts), digest(order), rng.sample(positions, min(len(positions), _POSITIONS))
    )


def _answers(agent: Searcher[Any, Any], game: object, positions: list[Any]) -> str:
    """Its settings, and what it finds with a few nodes in place of its time."""
    budget, options = agent.budget, getattr(agent.engine, "_options", {})
    plain = {name: value for name, value in options.items() if isinstance(value, _PLAIN)}
    answers: list[object] = [type(agent.engine).__name__, repr(budget), plain]
    agent = copy.deepcopy(agent, {id(game): game})
    patience = budget.seconds and max(budget.seconds, 1)  # an engine may heed only the clock
    agent.budget = Budget(min(budget.nodes or _NODES, _NODES), patience, budget.depth)
    for state in positions:
        action, result = agent.choose(state, Random(0)), agent.last_result
        if result is not None and result.stopped == "seconds":
            raise TimeoutError
        answers += [state_mark(action), result and _rounded([result.value])]
    return digest(answers)


def _rounded(numbers: Sequence[float]) -> list[float]:
    """The order of a sum may differ from one process to the next, and with it the last digits."""
    return [round(float(number), 9) + 0.0 for number in numbers]


# What it is made of.


class _Description(pickle.Pickler):
    """Pickles an object, only to see its fields and the user's code. `game` is left out."""

    def __init__(self, subject: object, game: object = None) -> None:
        super().__init__(fields := io.BytesIO(), protocol=4)
        self._game, self._code = game, dict[object, list[str]]()
        self.generator = self._clock = False
        self._read(type(subject))
        with suppress(Exception):  # what cannot be pickled is known by its code alone
            self.dump(subject)
        self._fields = blake2b(fields.getvalue(), digest_size=8).hexdigest()

    def marks(self, probe: str | None, order: str | None = None) -> Marks:
        code, erratic = (
            digest(list(filter(None, self._code.values()))),
            self.generator or self._clock,
        )
        return Marks(probe=probe, order=order, code=code, fields=self._fields, erratic=erratic)

    def persistent_id(self, value: Any) -> object:
        """What to pickle in place of `value`, or None to pickle it as it is."""
        if value is None or isinstance(value, _PLAIN):
            return None
        if value is self._game or isinstance(value, Rules | ModuleType):
            return "left out"
        if isinstance(value, Random) or type(value).__module__.startswith("numpy.random"):
            self.generator = True  # it may have been seeded by the system
            return "left out"
        if isinstance(value, type):
            return value.__name__
        if isinstance(value, set | frozenset):
            return sorted(state_mark(item) or "" for item in value)
        if isinstance(value, MethodType):
            self._read(type(value.__self__))
            return value.__name__, value.__self__
        if callable(value) and isinstance(function := inspect.unwrap(value), FunctionType):
            if function in self._code:
                return function.__name__
            self._read(function)
            cells = [cell.cell_contents for cell in function.__closure__ or ()]
            return function.__name__, function.__defaults__, cells
        self._clock |= isinstance(value, Budget) and value.seconds is not None
        if callable(value) or hasattr(type(value), "search") or hasattr(type(value), "choose"):
            self._read(type(value))
        return (type(value), value._options) if isinstance(value, BaseEngine) else None

    def _read(self, definition: type | FunctionType) -> None:
        """Its source, and that of the definitions and constants in its file that it uses."""
        if definition in self._code:
            return
        text = self._code[definition] = []
        module = sys.modules.get(definition.__module__)
        if module is None or _is_installed(module):
            return
        with suppress(OSError, TypeError, SyntaxError):  # as at a prompt, or for some lambdas
            reached: list[ast.AST] = [ast.parse(textwrap.dedent(inspect.getsource(definition)))]
            text.append(ast.unparse(reached[0]))
            statements = ast.parse(inspect.getsource(module)).body
            for node in reached:
                self._clock |= any(getattr(part, "arg", "") == "seconds" for part in ast.walk(node))
                for name in _outer_names(node):
                    value = vars(module).get(name)
                    self._clock |= getattr(inspect.getmodule(value), "__name__", "") == "time"
                    text.append((isinstance(value, Hashable) and state_mark(value)) or "")
                    found = [s for s in statements if name in _defined(s) and s not in reached]
                    reached += found
                    text += map(ast.unparse, found)


def _outer_names(node: ast.AST) -> list[str]:
    """The names that code reads and never assigns, as it would a counter."""
    read: set[str] = set()
    assigned = {part.arg for part in ast.walk(node) if isinstance(part, ast.arg)}
    for part in ast.walk(node):
        if isinstance(part, ast.Name):
            (read if isinstance(part.ctx, ast.Load) else assigned).add(part.id)
    return sorted(read - assigned)


def _defined(statement: ast.stmt) -> Iterator[str]:
    if isinstance(statement, ast.FunctionDef | ast.ClassDef):
        yield statement.name
    elif isinstance(statement, ast.Assign | ast.AnnAssign):
        names = (part for part in ast.walk(statement) if isinstance(part, ast.Name))
        yield from (name.id for name in names if isinstance(name.ctx, ast.Store))


def _is_installed(module: ModuleType) -> bool:
    package = module.__name__.partition(".")[0]
    in_packages = "-packages" in (getattr(module, "__file__", None) or "")
    return in_packages or package in (*sys.stdlib_module_names, "gamesearch")
