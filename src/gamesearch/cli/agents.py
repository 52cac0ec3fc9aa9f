"""The agents that the command line knows by name, and how an agent is built from its spec.

To add an agent, write its class and give it a line in `AGENTS`. Every command then accepts the
name, and passes the options after it to the class: `greedy:caution=2` is `Greedy(game, caution=2)`.
"""

import copy
import inspect
import os
from collections.abc import Callable, Mapping
from contextlib import suppress
from pathlib import Path
from pkgutil import resolve_name
from typing import Any, cast

from attrs import frozen

import gamesearch
from gamesearch.arena.agents import Searcher
from gamesearch.arena.referee import check_agent
from gamesearch.arena.temperature import checked_temperature
from gamesearch.budget import Budget
from gamesearch.cli.specs import (
    Spec,
    build,
    load,
    load_source,
    load_unlisted,
    parse_file_spec,
    parse_spec,
)
from gamesearch.errors import FormatError, GameSearchError, UsageError
from gamesearch.hidden import can_determinize, hides_information
from gamesearch.protocols import Agent, Evaluator, Game, S
from gamesearch.solving.cfr.file_format import FORMAT as STRATEGY_FORMAT
from gamesearch.solving.cfr.sequence_form import Walk
from gamesearch.solving.cfr.strategy import Strategy
from gamesearch.solving.solution import Solution
from gamesearch.values import squashed

# Each name stands for `module:Class`, which is imported only when it is used. It either makes an
# agent (which has `choose`), or is an engine (which has `search`), and is then given a budget.
AGENTS = {
    "alphabeta": "gamesearch.engines.alphabeta.engine:AlphaBeta",
    "equilibrium": "gamesearch.solving.cfr.equilibrium:equilibrium",
    "expectiminimax": "gamesearch.engines.minimax:Expectiminimax",
    "ismcts": "gamesearch.engines.mcts.ismcts:ISMCTS",
    "maxn": "gamesearch.engines.maxn:MaxN",
    "mcts": "gamesearch.engines.mcts.engine:MCTS",
    "minimax": "gamesearch.engines.minimax:Minimax",
    "random": "gamesearch.arena.agents:RandomAgent",
}
HUMAN = "human"
SOLUTION, STRATEGY = "solution", "strategy"  # as in solution:FILE
_SMALL_GAME = 100_000  # histories, which can be solved while a person waits
_DEFAULT_BUDGET = Budget(nodes=10_000)
_BUDGET_OPTIONS = ("nodes", "seconds", "depth")
_CODE_OPTIONS = ("evaluator", "chance", "shortlist", "extend", "priors", "rollout")
# These are code for the built-in engines. The user's own agent may mean something else by them.
_ENGINE_CODE_OPTIONS = ("quiescence", "batch")
_PARAMETERS = {
    **dict.fromkeys(("evaluator", "features"), ("state", "player")),
    **dict.fromkeys(("quiescence", "cells", "symmetries"), ("state",)),
    "batch": ("states",),
}


@frozen
class ChosenGame:
    """The game that a command is about, with what its `Listing` offers to the agents."""

    game: Game[Any, Any]
    evaluator: Callable[[Any], Evaluator[Any]] | None
    agents: Mapping[str, Callable[..., Agent[Any, Any]]]
    opponent: str
    title: str = ""  # as the user wrote it
    source: str | None = None  # the user's file or module, unless the game is registered


def choose_agent(text: str, chosen: ChosenGame, **more: Any) -> tuple[str, Agent[Any, Any]]:
    """Build the agent that a spec describes, with any `more` options, and return its name too."""
    names = {HUMAN, *AGENTS, *chosen.agents}
    files = (parse_file_spec(text, kind) for kind in (SOLUTION, STRATEGY) if kind not in names)
    saved = next(filter(None, files), None)
    spec = parse_spec(text, names) if saved is None else saved[1]
    options = dict(spec.options)
    name = str(options.pop("name", spec.text))
    for option, value in options.items():
        if value is not None and option in _CODE_OPTIONS:
            options[option] = code_option(option, value, chosen)
        elif value is not None and option in _ENGINE_CODE_OPTIONS:
            options[option] = _engine_code_option(option, value, spec, chosen)
        elif value is not None and option == "tablebase" and spec.target in AGENTS:
            options[option] = _solution(str(value).removeprefix(f"{SOLUTION}:"), chosen)
    options |= more

    if spec.target == HUMAN:
        raise UsageError("A person can take a seat only in gamesearch play.")
    if saved is not None and spec.target == STRATEGY:
        path = saved[0]
        agent = build(spec, lambda: Strategy.load(path, chosen.game), _also=["name"], **options)
    elif saved is not None:
        agent = _perfect_player(spec, _solution(saved[0], chosen), options)
    elif spec.target in chosen.agents:
        builder = chosen.agents[spec.target]
        temperature = _temperature_for(builder, options)
        agent = _heated(spec, build(spec, builder, chosen.game, **options), temperature)
    elif spec.target in AGENTS:
        agent = _agent_from(resolve_name(AGENTS[spec.target]), spec, chosen, options)
    else:
        known = {*names, f"{SOLUTION}:FILE", f"{STRATEGY}:FILE"}
        agent = _agent_from(load_unlisted("agent", spec, known), spec, chosen, options)
    check_agent(spec.text, agent)
    return name, agent


def usual_opponent(chosen: ChosenGame) -> str:
    """In a game with something to hide, the default gives way to an agent that cannot cheat."""
    if chosen.opponent != "alphabeta" or not hides_information(chosen.game):
        return chosen.opponent
    if can_determinize(chosen.game):
        return "ismcts"
    with suppress(GameSearchError):
        Walk(chosen.game, _SMALL_GAME, "equilibrium").run()
        return "equilibrium"
    return chosen.opponent  # which will say that it sees everything


def _solution(file: str | Path, chosen: ChosenGame) -> Solution[Any, Any]:
    with suppress(FormatError):
        if STRATEGY_FORMAT.read(os.path.expanduser(file))[0].startswith(STRATEGY_FORMAT.magic):
            raise UsageError(f"{file} is a strategy. To play it, write {STRATEGY}:{file}")
    return Solution.load(os.path.expanduser(file), chosen.game)


def _perfect_player(spec: Spec, solution: Solution[Any, Any], options: dict[str, Any]) -> Any:
    """It is a `Searcher`, so that it can also give hints, analyse, and have a temperature."""
    temperature = options.pop("temperature", None)
    limits = {name: options.pop(name) for name in _BUDGET_OPTIONS if name in options}
    also = (*_BUDGET_OPTIONS, "temperature", "name")
    searcher = build(spec, lambda: Searcher(solution, Budget(**limits)), _also=also, **options)
    return _heated(spec, searcher, temperature)


def _agent_from(found: Any, spec: Spec, chosen: ChosenGame, options: dict[str, Any]) -> Any:
    """`found` is an engine's class, a ready agent, or a class or function that makes an agent."""
    if isinstance(found, type) and hasattr(found, "search") and not hasattr(found, "choose"):
        return _searcher(spec, found, chosen, options)
    if hasattr(found, "choose") and not isinstance(found, type):
        temperature = options.pop("temperature", None)
        return _heated(spec, build(spec, lambda: found, **options), temperature)
    if not callable(found):
        return found
    temperature = _temperature_for(found, options)
    return _heated(spec, _instance(spec, found, chosen.game, **options), temperature)


def _temperature_for(builder: Callable[..., Any], options: dict[str, Any]) -> object:
    """Take the temperature out of `options`, unless `builder` has a use of its own for it."""
    with suppress(TypeError, ValueError):  # it has no such parameter, or does not say
        inspect.signature(builder).bind_partial(temperature=0)
        return None
    return options.pop("temperature", None)


def _heated(spec: Spec, agent: Any, temperature: object) -> Any:
    """Any `Searcher` can have a temperature, whoever built it."""
    if temperature is None:
        return agent
    if not isinstance(agent, Searcher):
        raise UsageError(f"In {spec.text}: temperature is only for an agent that searches.")
    agent = copy.copy(agent)  # a ready agent may be named twice, with two temperatures
    agent.temperature = checked_temperature(temperature, agent.engine)
    return agent


def _searcher(
    spec: Spec, engine: Callable[..., Any], chosen: ChosenGame, options: dict[str, Any]
) -> Agent[Any, Any]:
    limits = {name: options.pop(name) for name in _BUDGET_OPTIONS if name in options}
    budget = Budget(**limits) if limits else _DEFAULT_BUDGET
    parameters = inspect.signature(engine).parameters
    temperature = None if "temperature" in parameters else options.pop("temperature", None)
    has_estimates = "evaluator" in options or callable(options.get("batch"))
    if not has_estimates and "evaluator" in parameters:
        options["evaluator"] = default_evaluator(chosen)
    if "scale" in options:
        if options.get("evaluator") is None:
            raise UsageError(f"In {spec.text}: scale is for an evaluator, and there is none.")
        options["evaluator"] = squashed(options["evaluator"], options.pop("scale"))
    also = (*_BUDGET_OPTIONS, "temperature", "scale", "name")
    searcher = Searcher(build(spec, engine, chosen.game, _also=also, **options), budget)
    return cast(Agent[Any, Any], _heated(spec, searcher, temperature))


def _instance(spec: Spec, builder: Callable[..., Any], game: object, /, **options: Any) -> Any:
    """Call `builder` with the options, and with the game first if it has a parameter for that."""
    first = next(iter(inspect.signature(builder).parameters.values()), None)
    wants_game = (
        first is not None
        and first.kind in (first.POSITIONAL_ONLY, first.POSITIONAL_OR_KEYWORD)
        and first.name not in options
        and (first.name == "game" or first.default is first.empty)
    )
    return build(spec, builder, *([game] if wants_game else []), **options)


def _engine_code_option(option: str, value: object, spec: Spec, chosen: ChosenGame) -> Any:
    if spec.target not in AGENTS:
        if isinstance(value, str) and ":" in value:
            return code_option(option, value, chosen)
        with suppress(UsageError):
            return code_option(option, value, chosen) if isinstance(value, str) else value
        return value
    if not isinstance(value, str):
        size = " To set the size of a batch, write batch_size." if option == "batch" else ""
        raise UsageError(
            f"In {spec.text}: {option} must name a function, as file.py:name, or a method of the "
            f"game.{size}"
        )
    return code_option(option, value, chosen)


def code_option(option: str, text: object, chosen: ChosenGame) -> Any:
    """Load the function that an option names. A bare name is sought in the game and its file."""
    name = str(text)
    if option == "evaluator" and (saved := parse_file_spec(name, SOLUTION)):
        return _solution(saved[0], chosen)
    if option == "evaluator" and (file := _saved_evaluator(name, chosen)):
        if not os.path.exists(file):
            raise UsageError(
                f"There is no file {file}. Name a file that gamesearch learn saved, or write a "
                "function as file.py:name or module:name."
            )
        return gamesearch.LearnedEvaluator.load(file, chosen.game)
    if ":" in name:
        found = load(name)
    elif hasattr(chosen.game, name):
        found = getattr(chosen.game, name)
    elif chosen.source is not None and hasattr(module := load_source(chosen.source), name):
        found = getattr(module, name)
    else:
        absent = "" if chosen.source is None else f", and {chosen.source} has no such name"
        raise UsageError(
            f"The game has no method {name}{absent}. "
            f"Write {option}={name} as file.py:name or module:name."
        )
    if isinstance(found, type):
        found = _instance(Spec(name, name, {}), found, chosen.game)
    if option in _PARAMETERS:
        _check_parameters(option, name, found)
    return found


def _saved_evaluator(text: str, chosen: ChosenGame) -> str | None:
    """The path, if `text` names a file and not code. A name in the game or its file comes first."""
    path = os.path.expanduser(text)
    if text.isidentifier():
        owners = chosen.game, chosen.source and load_source(chosen.source)
        is_code = any(hasattr(owner, text) for owner in owners if owner)
        return path if os.path.isfile(path) and not is_code else None
    is_code = ":" in os.path.splitdrive(text)[1] or text.endswith(".py")
    return path if not is_code or (os.path.isfile(path) and not text.endswith(".py")) else None


def _check_parameters(option: str, name: str, found: Any) -> None:
    """A function with the wrong parameters would otherwise fail deep inside a search."""
    try:
        inspect.signature(found, follow_wrapped=False).bind(*_PARAMETERS[option])
    except TypeError as error:
        raise UsageError(
            f"The {option} {name} must be a function of ({', '.join(_PARAMETERS[option])}): "
            f"{error}."
        ) from None
    except ValueError:
        pass  # it is written in C, and does not say what it takes


def load_evaluator(text: str, game: Game[S, Any]) -> Evaluator[S]:
    """Load the evaluator that `text` names, as `file.py:name`, `module:name` or a saved file.

    A class is built, with `game` as its first argument if it takes one.

    Raises:
        UsageError: It cannot be loaded, or is not a function of `(state, player)`.
    """
    found: Evaluator[S] = code_option("evaluator", text, ChosenGame(game, None, {}, ""))
    return found


def default_evaluator(chosen: ChosenGame) -> Any:
    return None if chosen.evaluator is None else chosen.evaluator(chosen.game)
