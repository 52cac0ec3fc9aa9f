"""Hypothesis strategies for a game's states, and for whole games. Needs the extra `testing`."""

from random import Random

from gamesearch.arena.referee import dealt
from gamesearch.errors import UsageError, missing_extra, positive_count, whole_number
from gamesearch.protocols import CHANCE, A, Game, S
from gamesearch.rules import Rules, optional_method
from gamesearch.testing.graphs import Graph, random_root

try:
    from hypothesis import assume
    from hypothesis import strategies as st
except ImportError as error:
    raise ImportError(missing_extra("Generating tests", "testing", error)) from error

__all__ = ["games", "states"]

_LARGEST = 50  # states in a game, which is few enough for the oracle's recursion
_LONGEST_DEAL = 1_000  # chance steps before the first decision


def states(
    game: Game[S, A], *, max_steps: int = 100, decisions: bool = False
) -> st.SearchStrategy[S]:
    """States that legal play reaches. They shrink to fewer moves, and to the first actions.

    Args:
        game: The rules. Play begins at `initial()`, or at a `random_start`.
        max_steps: The most actions and chance outcomes to play.
        decisions: Give only states that an engine can search: not terminal, and not chance.
            Chance before the first decision is then played, whatever `max_steps` is.
    """
    rules, max_steps = Rules(game), whole_number("max_steps", max_steps, 0)
    deals = optional_method(game, "random_start") is not None
    sample = optional_method(game, "sample")

    def move(draw: st.DrawFn, state: S) -> A:
        if rules.mover(state) == CHANCE and sample is not None and not rules.has_chance:
            rolled: A = sample(state, Random(draw(st.integers(0, 2**32))))
            return rolled
        return draw(st.sampled_from(rules.possible_moves(state)))

    def decides(state: S) -> bool:
        return not rules.is_terminal(state) and state.player != CHANCE

    @st.composite
    def reached(draw: st.DrawFn) -> S:
        line = [dealt(game, draw(st.none() | st.integers(0, 2**32)) if deals else None)]
        for _ in range(draw(st.integers(0, max_steps))):
            if rules.is_terminal(line[-1]):
                # Otherwise a short game would nearly always be over.
                del line[len(line) - draw(st.integers(0, len(line) - 1)) :]
                break
            line.append(rules.apply(line[-1], move(draw, line[-1])))
        if not decisions:
            return line[-1]
        for state in reversed(line):
            if decides(state):
                return state
        state = line[0]  # the game begins with chance, which has to be played through
        for _ in range(_LONGEST_DEAL):
            if rules.is_terminal(state) or decides(state):
                break
            state = rules.apply(state, move(draw, state))
        assume(decides(state))
        return state

    return reached()


def games(
    *,
    players: int = 2,
    zero_sum: bool = True,
    chance: bool = True,
    cycles: bool = True,
    max_size: int = 14,
) -> st.SearchStrategy[Graph]:
    """Small games with transpositions, extra turns and many ties. They shrink to fewer states.

    Each begins with a decision, and has an evaluator, `game.estimate`.

    Args:
        players: The number of seats.
        zero_sum: Whatever the first seat gains, the others lose in equal shares. Otherwise each
            seat's values are drawn separately.
        chance: Allow chance states, some with outcomes of probability 0.
        cycles: Allow play to return to a state, and so to go on for ever.
        max_size: The most unfinished states, up to 50.
    """
    players, max_size = positive_count("players", players), positive_count("max_size", max_size)
    if max_size > _LARGEST:
        raise UsageError(f"max_size can be {_LARGEST} at most, not {max_size:,}.")

    @st.composite
    def generated(draw: st.DrawFn) -> Graph:
        size, rng = draw(st.integers(1, max_size)), Random(draw(st.integers(0, 2**32)))
        root = random_root(
            rng, size, players=players, zero_sum=zero_sum, cycles=cycles, chance=chance
        )
        return Graph(root, players=players)

    return generated()
