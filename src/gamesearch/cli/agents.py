"""Agents, as the command line writes them."""

import inspect
from collections.abc import Callable
from typing import Any

import gamesearch
from gamesearch.arena.agents import RandomAgent, Searcher
from gamesearch.arena.referee import check_agent
from gamesearch.budget import Budget
from gamesearch.cli.games import Chosen
from gamesearch.cli.loading import load, load_source
from gamesearch.cli.specs import Spec, build, parse_spec
from gamesearch.errors import UsageError, shown
from gamesearch.protocols import Agent
from gamesearch.values import squashed

HUMAN = "human"
DEFAULT_NODES = 10_000

_ENGINES = {
    "alphabeta": "AlphaBeta",
    "expectiminimax": "Expectiminimax",
    "maxn": "MaxN",
    "mcts": "MCTS",
    "minimax": "Minimax",
}
_CODE_OPTIONS = ("evaluator", "chance", "shortlist", "extend", "priors", "rollout")
_BUDGET_OPTIONS = ("nodes", "seconds", "depth")


def choose_agent(text: str, chosen: Chosen) -> tuple[str, Agent[Any, Any]]:
    """Its name, and the agent."""
    own = chosen.listing.agents
    names = sorted({"random", HUMAN, *_ENGINES, *own})
    spec = parse_spec(text, names)
    options = dict(spec.options)
    name = str(options.pop("name", spec.text))
    for option, value in options.items():
        if value is not None and option in _CODE_OPTIONS:
            options[option] = code_option(option, value, chosen)

    if spec.target == HUMAN:
        raise UsageError("A person can take a seat only in gamesearch play.")
    if spec.target in own:
        agent = build(spec, own[spec.target], chosen.game, **options)
    elif spec.target == "random":
        agent = build(spec, RandomAgent, chosen.game, **options)
    elif spec.target in _ENGINES:
        agent = _searcher(spec, getattr(gamesearch, _ENGINES[spec.target]), chosen, options)
    elif ":" in spec.target:
        agent = _users_agent(spec, load(spec.target), chosen, options)
    else:
        raise UsageError(
            f"There is no agent {shown(spec.target)}. Choose from {', '.join(names)}, "
            "or write your own as file.py:Class or module:Class."
        )
    check_agent(spec.text, agent)
    return name, agent


def code_option(option: str, text: object, chosen: Chosen) -> Any:
    """The user's function, or an instance of their class. A bare name is sought near the game."""
    name = str(text)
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
    return _instance(Spec(name, name, {}), found, chosen) if isinstance(found, type) else found


def default_evaluator(chosen: Chosen) -> Any:
    return None if chosen.listing.evaluator is None else chosen.listing.evaluator(chosen.game)


def _searcher(
    spec: Spec, engine: Callable[..., Any], chosen: Chosen, options: dict[str, Any]
) -> Agent[Any, Any]:
    limits = {name: options.pop(name) for name in _BUDGET_OPTIONS if name in options}
    budget = Budget(**limits) if limits else Budget(nodes=DEFAULT_NODES)
    if "evaluator" not in options and "evaluator" in inspect.signature(engine).parameters:
        options["evaluator"] = default_evaluator(chosen)
    if "scale" in options:
        if options.get("evaluator") is None:
            raise UsageError(f"In {spec.text}: scale is for an evaluator, and there is none.")
        options["evaluator"] = squashed(options["evaluator"], options.pop("scale"))
    also = (*_BUDGET_OPTIONS, "scale", "name")
    return Searcher(build(spec, engine, chosen.game, _also=also, **options), budget)


def _users_agent(spec: Spec, found: Any, chosen: Chosen, options: dict[str, Any]) -> Any:
    if isinstance(found, type) and hasattr(found, "search") and not hasattr(found, "choose"):
        return _searcher(spec, found, chosen, options)
    if hasattr(found, "choose") and not isinstance(found, type):
        return build(spec, lambda: found, **options)
    return _instance(spec, found, chosen, **options) if callable(found) else found


def _instance(spec: Spec, builder: Callable[..., Any], chosen: Chosen, /, **options: Any) -> Any:
    """Pass the game first if there is a parameter for it."""
    first = next(iter(inspect.signature(builder).parameters.values()), None)
    wants_game = (
        first is not None
        and first.kind in (first.POSITIONAL_ONLY, first.POSITIONAL_OR_KEYWORD)
        and first.name not in options
        and (first.name == "game" or first.default is first.empty)
    )
    return build(spec, builder, *[chosen.game] * wants_game, **options)
