"""Digests of what a game and its agents do, which no cache or counter can change.

The game is walked through at random, and each agent is asked about some of the positions met. For
that, a time limit becomes a number of nodes, and the agent's own randomness gets a fixed seed.
"""

import copy
import pickle
import random
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import partial
from random import Random
from types import ModuleType
from typing import Any, NamedTuple

from gamesearch.arena.agents import Searcher
from gamesearch.arena.encoding import action_data, digest, state_mark
from gamesearch.arena.identity import is_users
from gamesearch.arena.referee import final_utilities, roll
from gamesearch.arena.starts import dealt
from gamesearch.arena.worker import Kit, unpacked
from gamesearch.budget import Budget
from gamesearch.protocols import CHANCE
from gamesearch.rules import Rules

_WALKS, _LONGEST_WALK, _MOST_OFFERED = 12, 2_000, 10_000
_POSITIONS, _NODES = 16, 100


class Probe(NamedTuple):
    answers: str | None = None  # None if they were not the same twice
    order: str | None = None  # of a game's actions; a set of strings has another in every process
    draws: bool = False  # whether an agent drew on randomness of its own


def probe_all(parcel: Kit | bytes) -> list[Probe]:
    """The game's, and then each agent's. It is a task, as agents may work only on their workers."""
    with suppress(Exception, SystemExit):  # the first game will meet it too, and explain it
        kit = unpacked(parcel)
        dealer = any(map(_is_generator, getattr(kit.game, "__dict__", {}).values()))
        rules = Rules(copy.deepcopy(kit.game) if dealer else kit.game)
        with _shared_generators_kept():
            (probe, positions), (again, _) = _walk(rules), _walk(rules)
            if probe == again:
                asks = (partial(_ask, kit, index, positions) for index in range(len(kit.agents)))
                return [probe, *map(_twice, asks)]
    return []


def _twice(ask: Callable[[], Probe]) -> Probe:
    with suppress(Exception, SystemExit):
        if (first := ask()) == ask():
            return first
    return Probe()


def _walk(rules: Rules[Any, Any]) -> tuple[Probe, list[Any]]:
    """The movers, actions, odds and utilities of random games, and positions from start to end."""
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
    chosen = rng.sample(positions, min(len(positions), _POSITIONS - 2))
    return Probe(digest(facts), digest(order)), chosen + positions[-4::2]


def _ask(kit: Kit, index: int, positions: list[Any]) -> Probe:
    """Its moves, and if it searches, their values."""
    copies: dict[int, Any] = {}
    agent, rules, answers = kit.fresh(index, copies), Rules(kit.game), []
    generators = [*filter(_is_generator, copies.values()), *_shared_generators()]
    for generator in generators:
        _seed(generator)
    before = list(map(_state_of, generators))
    if isinstance(agent, Searcher):
        budget = agent.budget
        patience = budget.seconds and max(budget.seconds, 1)  # an engine may heed only the clock
        agent.budget = Budget(min(budget.nodes or _NODES, _NODES), patience, budget.depth)
    for number, state in enumerate(positions):
        answers.append(action_data(rules, state, agent.choose(state, Random(number))))
        if isinstance(agent, Searcher) and agent.last_result is not None:
            if agent.last_result.stopped == "seconds":
                return Probe()
            answers.append(_rounded([agent.last_result.value]))
    return Probe(digest(answers), draws=before != list(map(_state_of, generators)))


def _rounded(numbers: Sequence[float]) -> list[float]:
    """The order of a sum may differ from one process to the next, and with it the last digits."""
    return [round(float(number), 9) + 0.0 for number in numbers]


# Random generators: Python's, and NumPy's two kinds.


def _is_generator(value: object) -> bool:
    numpy = sys.modules.get("numpy.random")
    kinds = (Random, numpy.RandomState, numpy.Generator) if numpy else Random
    return isinstance(value, kinds) and not isinstance(value, random.SystemRandom)


def _shared_generators() -> list[Any]:
    """The modules that are generators themselves, and the generators in the user's globals."""
    loaded = [module for module in list(sys.modules.values()) if isinstance(module, ModuleType)]
    values = (value for module in filter(is_users, loaded) for value in vars(module).values())
    return [
        random,
        *filter(None, [sys.modules.get("numpy.random")]),
        *filter(_is_generator, values),
    ]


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
    """A program that seeds them gets the same games, recorded or not."""
    kept = [(generator, _state_of(generator)) for generator in _shared_generators()]
    try:
        yield
    finally:
        for generator, state in kept:
            put = getattr(generator, "setstate", None) or getattr(generator, "set_state", None)
            (put or partial(setattr, generator.bit_generator, "state"))(pickle.loads(state))
