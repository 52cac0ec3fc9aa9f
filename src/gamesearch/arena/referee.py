"""The referee, which plays one game by the rules and reports what happened.

`play` comes first, after the `Step` and the `Record` that it reports with, and then the `Referee`
that makes its steps. The second half sets up the games of a match fairly: who sits where, with
which dice, and from which opening.
"""

from collections.abc import Callable, Iterator, Sequence
from hashlib import blake2b
from random import Random, SystemRandom
from time import perf_counter
from typing import Any, Generic, NamedTuple, cast

from attrs import field, frozen

from gamesearch.errors import (
    IllegalActionError,
    LimitError,
    UsageError,
    positive_count,
    shown,
    whole_number,
)
from gamesearch.protocols import CHANCE, A, A_co, Agent, Game, S, S_co
from gamesearch.result import Result
from gamesearch.rules import Rules, optional_method
from gamesearch.values import clamp

MAX_STEPS = 100_000
# Only the low bits of a seed decide the dice, so two games can share their dice and nothing else.
# With 7 more bits to number such games, a seed still fits the floats of any JSON reader.
_DICE_BITS = 46

_ENOUGH_OPENINGS = 1_000
_LONGEST_OPENING = 12  # decisions, unless the user asks for more
_OPENING_ATTEMPTS = 20
_STEPS_PER_DECISION = 100  # cuts off an endless run of rolls, which `play` then reports


@frozen
class Step(Generic[S_co, A_co]):
    """One action or chance outcome, as `play` passes it to `on_step`.

    Attributes:
        before: The state that it was played in. Its `player` made the step.
        action: The action or the outcome.
        after: The state that it led to.
        result: The `last_result` of the agent that moved, if it keeps one.
        seconds: How long the agent took; None for a chance outcome.
    """

    before: S_co
    action: A_co
    after: S_co
    result: Result[A_co] | None = None
    seconds: float | None = field(default=None, eq=False)

    @property
    def nodes(self) -> int | None:
        """The nodes that the move cost, if its agent says."""
        return None if self.result is None else self.result.nodes


@frozen
class Record(Generic[S_co, A_co]):
    """A finished game.

    Attributes:
        start: The first state.
        actions: Every action and chance outcome. Applied to `start` in order, they give `final`.
        final: The terminal state.
        utilities: Each seat's utility.
        seed: The seed that plays this game again, given the same agents and start.
        nodes: For each action, the nodes that its agent spent, or None if it did not say.
        seconds: For each action, the time that its agent took, or None if no agent chose it.
    """

    start: S_co
    actions: tuple[A_co, ...]
    final: S_co
    utilities: tuple[float, ...]
    seed: int
    nodes: tuple[int | None, ...]
    seconds: tuple[float | None, ...] = field(eq=False)

    def replay(self, game: Game[Any, Any]) -> Iterator[Step[S_co, A_co]]:
        """Each step again, with its states. The agents' results are not kept."""
        state = self.start
        for action, seconds in zip(self.actions, self.seconds, strict=True):
            before, state = state, game.apply(state, action)
            yield Step(before, action, state, None, seconds)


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
    check_seats(rules, agents)
    for seat, agent in enumerate(agents):
        check_agent(f"for seat {seat}", agent)
    referee = Referee(rules, seed, max_steps)
    state = start = game.initial() if start is None else start
    rules.check_state(state)
    actions: list[A] = []
    nodes: list[int | None] = []
    seconds: list[float | None] = []
    while not game.is_terminal(state):
        step = referee.step(state, agents)
        state = step.after
        actions.append(step.action)
        nodes.append(step.nodes)
        seconds.append(step.seconds)
        if on_step is not None:
            on_step(step)
    utilities = final_utilities(rules, state)
    return Record(
        start, tuple(actions), state, utilities, referee.seed, tuple(nodes), tuple(seconds)
    )


class Referee(Generic[S, A]):
    """Makes a game's steps one at a time: it rolls the dice, or asks the agent whose turn it is."""

    def __init__(self, rules: Rules[S, A], seed: int | None, max_steps: int) -> None:
        self._rules, self._max_steps = rules, positive_count("max_steps", max_steps)
        self.seed = fresh_seed() if seed is None else whole_number("seed", seed)
        self._streams = [stream_for(self.seed, seat) for seat in range(rules.players)]
        self._dice, self._steps = dice_for(self.seed), 0

    def step(self, state: S, agents: Sequence[Agent[S, A]]) -> Step[S, A]:
        rules = self._rules
        if self._steps >= self._max_steps:
            raise LimitError(
                f"The game is not over after {self._max_steps:,} steps (seed {self.seed}), at "
                f"{shown(state)}. Give it a rule that ends it, such as a turn limit, or raise "
                "max_steps."
            )
        seat = rules.mover(state)
        if seat == CHANCE:
            outcome = roll(rules, state, self._dice)
            step = Step(state, outcome, rules.apply(state, outcome))
        else:
            step = _ask_agent(rules, agents[seat], state, self._streams[seat], self.seed)
        rules.check_state(step.after)
        self._steps += 1
        return step

    def go_on_from(self, steps: Sequence[Step[S, A]]) -> None:
        """Set the dice as they would be after `steps`, so that undoing a roll cannot change it."""
        self._dice, self._steps = dice_for(self.seed), len(steps)
        for step in steps:
            if step.before.player == CHANCE:
                roll(self._rules, step.before, self._dice)


def _ask_agent(
    rules: Rules[S, A], agent: Agent[S, A], state: S, rng: Random, seed: int
) -> Step[S, A]:
    legal, earlier = rules.legal_actions(state), getattr(agent, "last_result", None)
    who = f"{type(agent).__name__}, in seat {state.player},"
    began = perf_counter()
    try:
        action = agent.choose(state, rng)
    except (Exception, SystemExit) as error:
        error.add_note(f"{who} raised this in {shown(state, 2000)} (seed {seed}).")
        raise
    seconds = perf_counter() - began
    if action not in legal:
        raise IllegalActionError(
            f"{who} chose {shown(action)} in {shown(state, 2000)} (seed {seed}). "
            f"It must choose one of {shown(legal)}."
        )
    action = legal[legal.index(action)]  # the game's own 1, say, not the agent's 1.0
    result = getattr(agent, "last_result", None)
    searched = isinstance(result, Result) and result is not earlier
    return Step(state, action, rules.apply(state, action), result if searched else None, seconds)


def check_seats(rules: Rules[S, A], agents: object) -> None:
    if not isinstance(agents, Sequence) or len(agents) != rules.players:
        raise UsageError(
            f"The game has {rules.players} seats, so pass a list of {rules.players} agents, "
            f"not {shown(agents)}."
        )


def check_agent(role: str, agent: object) -> None:
    if isinstance(agent, type) or not callable(getattr(agent, "choose", None)):
        raise UsageError(
            f"The agent {role}, {shown(agent)}, is not an object with a method choose(state, rng). "
            "Searcher(engine, budget) makes an agent of an engine."
        )


def fresh_seed() -> int:
    return SystemRandom().getrandbits(_DICE_BITS)


def dice_for(seed: int) -> Random:
    return Random(f"{seed % 2**_DICE_BITS} dice")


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


def offered_in(rules: Rules[S, A], state: S) -> list[A]:
    """The legal actions, or in a chance state the outcomes, if the game lists them."""
    if rules.mover(state) != CHANCE:
        return rules.legal_actions(state)
    return [outcome for outcome, _ in rules.outcomes(state)] if rules.has_chance else []


class ScheduledGame(NamedTuple):
    """One game's place in a match between the agents with the indexes `a` and `b`.

    A match is played in blocks, whose games share an opening and dice so that luck cancels out.
    With two seats, a block is a pair of games with the seats swapped. With more, `a` takes each
    seat in turn against copies of `b`, and then `b` does so against copies of `a`.
    """

    a: int
    b: int
    block: int
    game: int  # its number within the block

    def seats(self, players: int) -> tuple[int, ...]:
        """The index of the agent in each seat."""
        second_half, lone_seat = divmod(self.game, games_per_block(players) // 2)
        lone, others = (self.b, self.a) if second_half else (self.a, self.b)
        return tuple(lone if seat == lone_seat else others for seat in range(players))

    def block_seed(self, match_seed: int) -> int:
        digest = blake2b(f"{match_seed} {self.a} {self.b} {self.block}".encode(), digest_size=8)
        return int.from_bytes(digest.digest()) % (1 << _DICE_BITS)

    def seed(self, match_seed: int) -> int:
        return self.block_seed(match_seed) | self.game << _DICE_BITS


def games_per_block(players: int) -> int:
    return 2 if players == 2 else 2 * players


@frozen
class Opening(Generic[S, A]):
    """How a game begins before the agents take over. Without it, they might repeat one game."""

    deal: int | None  # the seed of the game's `random_start`, if it has one
    origin: S  # the state that was dealt, or else the initial one
    steps: list[Step[S, A]]  # random moves from there

    @property
    def state(self) -> S:
        return self.steps[-1].after if self.steps else self.origin


def random_opening(rules: Rules[S, A], seed: int, decisions: int | None) -> Opening[S, A]:
    """Deal a start if the game can, and play random moves: so many, or else enough for variety."""
    deal = seed if optional_method(rules.game, "random_start") else None
    origin = dealt(rules.game, deal)
    rules.check_state(origin)
    if decisions == 0 or (decisions is None and deal is not None):
        return Opening(deal, origin, [])
    rng = Random(f"{seed} opening")
    if decisions is None:
        return Opening(deal, origin, _short_opening(rules, origin, rng))
    for _ in range(_OPENING_ATTEMPTS):
        steps = [step for step, _ in _random_play(rules, origin, rng, decisions)]
        if not (steps and rules.is_terminal(steps[-1].after)):
            return Opening(deal, origin, steps)
    while steps.pop().before.player == CHANCE and steps:
        pass  # the game is shorter than the opening, so leave the agents its last decision
    return Opening(deal, origin, steps)


def dealt(game: Game[S, A], deal: int | None) -> S:
    """The game's `random_start` for the seed `deal`, or else its initial state."""
    random_start = optional_method(game, "random_start")
    if deal is None or random_start is None:
        return game.initial()
    return cast(S, random_start(Random(f"{deal} deal")))


def _short_opening(rules: Rules[S, A], origin: S, rng: Random) -> list[Step[S, A]]:
    """Play until enough different openings were possible, but at most a third of a game."""
    steps: list[Step[S, A]] = []
    ends, variety = [0], 1  # ends[n] is how many steps the first n decisions took
    longest = _LONGEST_OPENING
    for step, choices in _random_play(rules, origin, rng, 3 * _LONGEST_OPENING):
        steps.append(step)
        variety *= choices
        if step.before.player != CHANCE:
            ends.append(len(steps))
            if variety >= _ENOUGH_OPENINGS:
                longest = min(longest, len(ends) - 1)
            if len(ends) > 3 * longest:
                break
    return steps[: ends[min(longest, len(ends) // 3)]]


def _random_play(
    rules: Rules[S, A], state: S, rng: Random, decisions: int
) -> Iterator[tuple[Step[S, A], int]]:
    """Yield each step, with the number of ways that it could have gone. A roll counts as two."""
    for _ in range(decisions * _STEPS_PER_DECISION):
        if decisions == 0 or rules.is_terminal(state):
            return
        if rules.mover(state) == CHANCE:
            action, choices = roll(rules, state, rng), 2
        else:
            legal = rules.legal_actions(state)
            action, choices, decisions = rng.choice(legal), len(legal), decisions - 1
        before, state = state, rules.apply(state, action)
        rules.check_state(state)
        yield Step(before, action, state), choices
