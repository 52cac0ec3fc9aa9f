"""Playing one game by the rules."""

from collections.abc import Callable, Sequence
from random import Random, SystemRandom
from time import perf_counter
from typing import cast

from gamesearch.arena.record import Record, Step
from gamesearch.errors import (
    IllegalActionError,
    LimitError,
    UsageError,
    positive_count,
    shown,
    whole_number,
)
from gamesearch.protocols import CHANCE, A, Agent, Game, S, State
from gamesearch.result import Result
from gamesearch.rules import Rules, optional_method
from gamesearch.values import clamp

# The games of a pair have seeds that differ only above these bits. With the 7 bits that tell them
# apart, a seed still fits the floats that some JSON readers make of it.
DICE_BITS = 46
MAX_STEPS = 100_000


def play(
    game: Game[S, A],
    agents: Sequence[Agent[S, A]],
    *,
    seed: int | None = None,
    start: S | None = None,
    on_step: Callable[[Step[S, A]], object] | None = None,
    max_steps: int = MAX_STEPS,
) -> Record[S, A]:
    """Play a game to its end, with the true dice.

    The dice and each agent have a random stream of their own, so no agent can see or disturb
    another's. An agent's exception passes through, with a note of the seat, state and seed.

    Args:
        game: The rules.
        agents: One for each seat, in order.
        seed: Decides the dice and the agents' streams. By default one is drawn, and recorded.
            Seeds that differ by a multiple of `2**46` share their dice, as a match's pairs do.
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
    seed = fresh_seed() if seed is None else whole_number("seed", seed)
    dice, streams = dice_for(seed), [stream_for(seed, seat) for seat in range(rules.players)]

    state = start = game.initial() if start is None else start
    rules.check_state(state)
    actions: list[A] = []
    nodes: list[int | None] = []
    seconds: list[float | None] = []
    while not game.is_terminal(state):
        if len(actions) == max_steps:
            raise LimitError(
                f"The game is not over after {max_steps:,} steps (seed {seed}), at {shown(state)}. "
                "Give it a rule that ends it, such as a turn limit, or raise max_steps."
            )
        seat = rules.mover(state)
        if seat == CHANCE:
            outcome = roll(rules, state, dice)
            step = Step(state, outcome, game.apply(state, outcome))
        else:
            step = _move(rules, agents[seat], state, streams[seat], seed)
        state = step.after
        rules.check_state(state)
        actions.append(step.action)
        nodes.append(step.nodes)
        seconds.append(step.seconds)
        if on_step is not None:
            on_step(step)
    utilities = final_utilities(rules, state)
    return Record(start, tuple(actions), state, utilities, seed, tuple(nodes), tuple(seconds))


def fresh_seed() -> int:
    return SystemRandom().getrandbits(DICE_BITS)


def dice_for(seed: int) -> Random:
    return Random(f"{seed % 2**DICE_BITS} dice")


def stream_for(seed: int, seat: int) -> Random:
    return Random(f"{seed} seat {seat}")


def final_utilities(rules: Rules[S, A], state: S) -> tuple[float, ...]:
    payoffs = (rules.payoff(state, seat) for seat in range(rules.players))
    return tuple(clamp(payoff, rules.bottom, rules.top) for payoff in payoffs)


def roll(rules: Rules[S, A], state: S, dice: Random) -> A:
    sample = optional_method(rules.game, "sample")
    if sample is not None:
        return cast(A, sample(state, dice))
    outcomes = rules.outcomes(state)
    odds = [float(probability) for _, probability in outcomes]
    return dice.choices([outcome for outcome, _ in outcomes], odds)[0]


def check_agent(role: str, agent: object) -> None:
    if isinstance(agent, type) or not callable(getattr(agent, "choose", None)):
        raise UsageError(
            f"The agent {role}, {shown(agent)}, is not an object with a method choose(state, rng). "
            "Searcher(engine, budget) makes an agent of an engine."
        )


def _check_agents(agents: Sequence[object], players: int) -> None:
    if not isinstance(agents, Sequence) or len(agents) != players:
        raise UsageError(
            f"The game has {players} seats, so pass a list of {players} agents, "
            f"not {shown(agents)}."
        )
    for seat, agent in enumerate(agents):
        check_agent(f"for seat {seat}", agent)


def _move(rules: Rules[S, A], agent: Agent[S, A], state: S, rng: Random, seed: int) -> Step[S, A]:
    legal, earlier = rules.legal_actions(state), getattr(agent, "last_result", None)
    began = perf_counter()
    try:
        action = agent.choose(state, rng)
    except (Exception, SystemExit) as error:
        error.add_note(
            f"{_culprit(agent, state)} raised this in {shown(state, 2000)} (seed {seed})."
        )
        raise
    seconds = perf_counter() - began
    if action not in legal:
        raise IllegalActionError(
            f"{_culprit(agent, state)} chose {shown(action)} in {shown(state, 2000)} "
            f"(seed {seed}). It must choose one of {shown(legal)}."
        )
    action = legal[legal.index(action)]  # the game's own 1, say, not the agent's 1.0
    result = getattr(agent, "last_result", None)
    searched = isinstance(result, Result) and result is not earlier
    return Step(state, action, rules.apply(state, action), result if searched else None, seconds)


def _culprit(agent: object, state: State) -> str:
    return f"{type(agent).__name__}, in seat {state.player},"
