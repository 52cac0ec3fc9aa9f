"""Playing one game by the rules."""

from collections.abc import Callable, Sequence
from random import Random, SystemRandom
from typing import cast

from gamesearch import members
from gamesearch.arena.record import Record, Step
from gamesearch.arguments import positive_count
from gamesearch.errors import IllegalActionError, LimitError, UsageError, shown
from gamesearch.protocols import CHANCE, A, Agent, Game, S
from gamesearch.rules import Rules
from gamesearch.values import clamp


def play(
    game: Game[S, A],
    agents: Sequence[Agent[S, A]],
    *,
    seed: int | None = None,
    start: S | None = None,
    on_step: Callable[[Step[S, A]], object] | None = None,
    max_steps: int = 100_000,
) -> Record[S, A]:
    """Play a game to its end, with the true dice.

    The dice and each agent have a random stream of their own, so no agent can see or disturb
    another's.

    Args:
        game: The rules.
        agents: One for each seat, in order.
        seed: Decides the dice and the agents' streams. By default one is drawn, and recorded.
        start: The first state; `game.initial()` by default.
        on_step: Called after each action and each chance outcome.
        max_steps: The most actions and outcomes before the game counts as endless.

    Raises:
        IllegalActionError: An agent chose an action that is not legal.
        LimitError: The game is not over after `max_steps`.
    """
    rules = Rules(game)
    _check_agents(agents, rules.players)
    max_steps = positive_count("max_steps", max_steps)
    seed = SystemRandom().getrandbits(63) if seed is None else seed
    dice = Random(f"{seed} dice")
    streams = [Random(f"{seed} seat {seat}") for seat in range(rules.players)]

    state = start = game.initial() if start is None else start
    rules.check_state(state)
    actions: list[A] = []
    while not game.is_terminal(state):
        if len(actions) == max_steps:
            raise LimitError(
                f"The game is not over after {max_steps:,} steps (seed {seed}), at {shown(state)}. "
                "Give it a rule that ends it, such as a turn limit, or raise max_steps."
            )
        seat = rules.check_mover(state)
        if seat == CHANCE:
            action, result = _roll(rules, state, dice), None
        else:
            action = _ask(rules, agents[seat], state, streams[seat], seed)
            result = getattr(agents[seat], "last_result", None)
        before, state = state, game.apply(state, action)
        rules.check_state(state)
        actions.append(action)
        if on_step is not None:
            on_step(Step(before, action, state, result))

    payoffs = (rules.payoff(state, seat) for seat in range(rules.players))
    utilities = tuple(clamp(payoff, rules.bottom, rules.top) for payoff in payoffs)
    return Record(start, tuple(actions), state, utilities, seed)


def _check_agents(agents: Sequence[object], players: int) -> None:
    if not isinstance(agents, Sequence) or len(agents) != players:
        raise UsageError(
            f"The game has {players} seats, so pass a list of {players} agents, "
            f"not {shown(agents)}."
        )
    for seat, agent in enumerate(agents):
        if not callable(getattr(agent, "choose", None)):
            raise UsageError(
                f"The agent for seat {seat}, {shown(agent)}, has no method choose(state, rng). "
                "Searcher(engine, budget) makes an agent of an engine."
            )


def _ask(rules: Rules[S, A], agent: Agent[S, A], state: S, rng: Random, seed: int) -> A:
    legal = rules.legal_actions(state)
    action = agent.choose(state, rng)
    if action not in legal:
        raise IllegalActionError(
            f"{type(agent).__name__}, in seat {state.player}, chose {shown(action)} in "
            f"{shown(state)} (seed {seed}). It must choose one of {shown(legal)}."
        )
    return legal[legal.index(action)]  # the game's own 1, say, not the agent's 1.0


def _roll(rules: Rules[S, A], state: S, dice: Random) -> A:
    sample = members.optional(rules.game, "sample")
    if sample is not None:
        return cast(A, sample(state, dice))
    outcomes = rules.outcomes(state)
    odds = [float(probability) for _, probability in outcomes]
    return dice.choices([outcome for outcome, _ in outcomes], odds)[0]
