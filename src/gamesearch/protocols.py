"""The whole interface: what a game offers, and what an engine or an agent does with it.

These are protocols, so a class fits one just by having its members. It need not inherit from it.
"""

from collections.abc import Hashable, Sequence
from random import Random
from threading import Event
from typing import Final, Protocol, TypeVar

from gamesearch.budget import Budget
from gamesearch.result import Result

CHANCE: Final = -1
"""The `player` of a state in which the dice move."""


class State(Hashable, Protocol):
    """A position, which never changes. Two equal states must allow the same play from then on."""

    @property
    def player(self) -> int:
        """The seat to move, counted from 0, or `CHANCE`."""
        ...


S = TypeVar("S", bound=State)
S_co = TypeVar("S_co", bound=State, covariant=True)
S_contra = TypeVar("S_contra", bound=State, contravariant=True)
A = TypeVar("A", bound=Hashable)
A_co = TypeVar("A_co", bound=Hashable, covariant=True)
A_contra = TypeVar("A_contra", bound=Hashable, contravariant=True)
O_co = TypeVar("O_co", bound=Hashable, covariant=True)
V = TypeVar("V", bound=Hashable)  # an information state: one player's view
V_co = TypeVar("V_co", bound=Hashable, covariant=True)
V_contra = TypeVar("V_contra", bound=Hashable, contravariant=True)
T = TypeVar("T")


class Game(Protocol[S, A]):
    """The rules of a game. It keeps no current position: each method is given the state."""

    def initial(self) -> S:
        """The starting position."""
        ...

    def actions(self, state: S, /) -> Sequence[A]:
        """The mover's legal actions: at least one, all hashable, and always in the same order."""
        ...

    def apply(self, state: S, action: A, /) -> S:
        """The state after an action or a chance outcome. One call is one node."""
        ...

    def is_terminal(self, state: S, /) -> bool:
        """Whether the game is over."""
        ...

    def utility(self, state: S, player: int, /) -> float:
        """What a finished game is worth to `player`."""
        ...


class Chance(Protocol[S_contra, O_co]):
    """The odds of the dice. A game gives the true ones, and an engine's `chance=` a model."""

    def outcomes(self, state: S_contra, /) -> Sequence[tuple[O_co, float]]:
        """What can happen in a chance state, with probabilities that sum to 1."""
        ...


class Evaluator(Protocol[S_contra]):
    """A guess at how an unfinished game will end. A plain function qualifies."""

    def __call__(self, state: S_contra, player: int, /) -> float:
        """An estimate of `player`'s final utility, within the game's `utility_range`."""
        ...


class Engine(Protocol[S_contra, A_co]):
    """Something that searches a state for the best action, such as `AlphaBeta` or `MCTS`."""

    def search(
        self,
        state: S_contra,
        budget: Budget = ...,
        *,
        rng: Random | None = None,
        stop: Event | None = None,
    ) -> Result[A_co]:
        """The best action found within `budget`, and why."""
        ...


class Agent(Protocol[S_contra, A_co]):
    """Something that takes a seat in a game, and chooses an action on each of its turns."""

    def choose(self, state: S_contra, rng: Random, /) -> A_co:
        """A legal action. Take all randomness from `rng`, so that a game can be repeated."""
        ...


class HasPlayers(Protocol):
    """A game that does not have exactly two players."""

    @property
    def players(self) -> int:
        """The number of seats."""
        ...


class HasUtilityRange(Protocol):
    """A game whose utilities do not run from -1 to 1."""

    @property
    def utility_range(self) -> tuple[float, float]:
        """The lowest and highest possible utility or estimate. They mean a loss and a win."""
        ...


class HasKey(Protocol[S_contra]):
    """A game that says which states the transposition table may treat as one, such as mirrors."""

    def key(self, state: S_contra, /) -> Hashable:
        """States with one key must have the same mover, values and estimates, for every seat."""
        ...


class HasBounds(Protocol[S_contra]):
    """A game that can prove something of a state's value without looking ahead."""

    def bounds(self, state: S_contra, player: int, /) -> tuple[float, float]:
        """The lowest and the highest that an unfinished state's value for `player` can be."""
        ...


class HasCandidates(Protocol[S_contra, A_co]):
    """A game that can order its actions, and drop some that cannot be best."""

    def candidates(self, state: S_contra, /) -> Sequence[A_co]:
        """Some of the legal actions, with the most promising first.

        They must include a best action, and in a won position, one that wins soonest.
        """
        ...


class HasRunningScore(Protocol[S_contra]):
    """A game in which points are earned on the way, and do not change what can happen next."""

    def utility_so_far(self, state: S_contra, player: int, /) -> float:
        """The part of `player`'s final utility that is already earned."""
        ...

    def future_key(self, state: S_contra, /) -> Hashable:
        """States with one key have one mover, and one value and estimate less `utility_so_far`."""
        ...


class HasRepetitionKeys(Protocol[S_contra]):
    """A game whose states carry their history, so that a repeated position is not an equal one."""

    def repetition_keys(self, state: S_contra, /) -> Sequence[Hashable]:
        """A key for each position so far that could arise again, with the state's own last."""
        ...


class HasInformationState(Protocol[S_contra, V_co]):
    """A game in which something is hidden, such as a hand of cards or a simultaneous move."""

    def information_state(self, state: S_contra, player: int, /) -> V_co:
        """All that `player` has seen and done so far, and no more. It must tell the seats apart."""
        ...


class HasDeterminize(Protocol[V_contra, S_co]):
    """A game that can guess at what is hidden, which `ISMCTS` needs."""

    def determinize(self, information: V_contra, rng: Random, /) -> S_co:
        """A whole state that fits the information state of the player to move, drawn at random."""
        ...


class HasSample(Protocol[S_contra, O_co]):
    """A game that can draw one chance outcome without listing them all."""

    def sample(self, state: S_contra, rng: Random, /) -> O_co:
        """One outcome of a chance state, drawn with the true odds."""
        ...


class HasRandomStart(Protocol[S_co]):
    """A game whose starting position is random, as after a deal."""

    def random_start(self, rng: Random, /) -> S_co:
        """A starting position."""
        ...


class HasRender(Protocol[S_contra]):
    """A game that shows its states to people."""

    def render(self, state: S_contra, /) -> str:
        """The state as plain text."""
        ...


class HasActionName(Protocol[S_contra, A_contra]):
    """A game that names its actions for people."""

    def action_name(self, state: S_contra, action: A_contra, /) -> str:
        """The action as plain text."""
        ...


class HasParseAction(Protocol[S_contra, A_co]):
    """A game that reads actions that people type."""

    def parse_action(self, state: S_contra, text: str, /) -> A_co:
        """The legal action that `text` names. Otherwise raise a `ValueError` that says why."""
        ...


def replaced(items: tuple[T, ...], index: int, value: T) -> tuple[T, ...]:
    """A copy of `items` with one item changed.

    Raises:
        IndexError: `items` has no such index.
    """
    changed = list(items)
    changed[index] = value
    return tuple(changed)
