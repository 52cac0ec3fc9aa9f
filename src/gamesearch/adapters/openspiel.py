"""OpenSpiel's games for our engines, and our engines as OpenSpiel's bots."""

from collections.abc import Callable, Hashable, Sequence
from functools import cached_property
from random import Random
from typing import Any, NamedTuple, Self

from attrs import field, frozen

from gamesearch.adapters.common import distinct_names, illegal, named_action, needing
from gamesearch.arena.agents import Searcher, budget_for
from gamesearch.budget import Budget
from gamesearch.errors import RulesError, UsageError, shown, whole_number
from gamesearch.protocols import CHANCE, Engine
from gamesearch.result import Result
from gamesearch.rules import utility_range_of
from gamesearch.values import clamp

with needing("The OpenSpiel adapter", "openspiel"):
    import pyspiel

__all__ = ["OpenSpielBot", "OpenSpielGame", "OpenSpielState"]

_TERMINAL = int(pyspiel.PlayerId.TERMINAL)


@frozen(repr=False)
class OpenSpielState:
    """A position, made by an `OpenSpielGame`. Equal states have the same start and history.

    Attributes:
        spiel: The `pyspiel.State`, to read. Clone it before you change it.
        history: The actions and chance outcomes so far.
        player: The seat to move, or `CHANCE`. It is 0 once the game is over.
    """

    spiel: Any = field(eq=False)
    history: tuple[int, ...]
    player: int = field(eq=False)
    _over: bool = field(eq=False)
    # What `spiel` was cloned from. It has to stay alive: clones in morpion_solitaire point into it.
    _root: Any = field(eq=False)
    # Describes a root that was set up, as from a FEN. Empty for the game's own start.
    _setup: str

    @cached_property
    def _legal(self) -> tuple[int, ...]:
        return tuple(self.spiel.legal_actions())

    @cached_property
    def _names(self) -> dict[int, str]:
        name, mover = self.spiel.action_to_string, self.player
        return distinct_names({action: name(mover, action) for action in self._legal})

    def __repr__(self) -> str:
        setup = f", at={str(self.spiel)!r}" if self._setup else ""
        return f"OpenSpielState(history={list(self.history)}{setup})"

    def __deepcopy__(self, memo: object) -> Self:
        return self

    def __reduce__(self) -> tuple[object, ...]:
        return _unpickled, (self._root, self._setup, self.history)


class OpenSpielGame:
    """An OpenSpiel game, whose actions are its ints.

    Args:
        game: What `pyspiel.load_game` returns.
        key: A function of a `pyspiel.State`, which lets a transposition table merge positions
            that different histories reach. Together with the mover, it must tell apart all
            positions whose futures differ. By default none are merged.
        utility_range: Replaces the game's `min_utility()` and `max_utility()`. A return beyond
            the range counts as its nearer end.
        hidden: Accept imperfect information and simultaneous moves, which are then made in turn.
            The game gets a method `information_state`, for `equilibrium`.

    Attributes:
        spiel: The `pyspiel.Game`. For simultaneous moves, it is OpenSpiel's turn-based form of it.
        players: The number of seats.
        utility_range: The range in which every utility and estimate lies.

    Raises:
        UsageError: The game is of a kind that cannot be searched. The message says why.
    """

    def __init__(
        self,
        game: Any,
        *,
        key: Callable[[Any], Hashable] | None = None,
        utility_range: tuple[float, float] | None = None,
        hidden: bool = False,
    ) -> None:
        _check_kind(game, hidden)
        if hidden:
            kind, kinds = game.get_type(), pyspiel.GameType
            # Where only simultaneous moves are hidden, the text is often just the position.
            is_open = kind.information == kinds.Information.PERFECT_INFORMATION
            forgets = is_open or not kind.provides_information_state_string
            self.information_state = (
                _remembering_information_state if forgets else _information_state
            )
            if kind.dynamics == kinds.Dynamics.SIMULTANEOUS:
                game = pyspiel.convert_to_turn_based(game)
        if key is not None and not callable(key):
            raise UsageError(f"key= must be a function of a pyspiel.State, not {shown(key)}.")
        self.spiel = game
        self.players: int = game.num_players()
        if utility_range is None:
            utility_range = game.min_utility(), game.max_utility()
        self.utility_range = utility_range
        try:
            self.utility_range = utility_range_of(self)
        except RulesError:
            raise UsageError(
                f"The utilities of {game} cannot run over {shown(utility_range)}. "
                "Pass utility_range=, a pair of finite numbers with the lower first."
            ) from None
        self._key = key
        self._start = _at_root(game.new_initial_state(), "")

    def __repr__(self) -> str:
        return f"OpenSpielGame({self.spiel})"

    def initial(self) -> OpenSpielState:
        """The game's own starting position."""
        return self._start

    def wrap(self, state: Any, /) -> OpenSpielState:
        """Make a state to search from a copy of your `pyspiel.State`."""
        return self._wrap(state, self._start)

    def _wrap(self, state: Any, earlier: OpenSpielState) -> OpenSpielState:
        """Replay the state's history, from `earlier` if that lies on the way."""
        if not isinstance(state, pyspiel.State):
            raise UsageError(f"Pass a pyspiel.State, not {shown(state)}.")
        if not _same_game(game := state.get_game(), self.spiel):
            other = f"another {game}" if str(game) == str(self.spiel) else game
            raise UsageError(f"This is a state of {other}, not of this {self.spiel}.")
        history, setup = tuple(state.history()), _described(state)
        for start in earlier, self._start:
            replayed = _replayed(start, history)
            if replayed is not None and _described(replayed.spiel) == setup:
                return replayed
        # Its history does not lead here from the usual start, so history alone cannot identify it.
        return _at_root(state.clone(), setup)

    def actions(self, state: OpenSpielState, /) -> Sequence[int]:
        """OpenSpiel's legal actions, in its order."""
        return state._legal

    def outcomes(self, state: OpenSpielState, /) -> Sequence[tuple[int, float]]:
        """OpenSpiel's chance outcomes, with their probabilities."""
        outcomes: list[tuple[int, float]] = state.spiel.chance_outcomes()
        return outcomes

    def apply(self, state: OpenSpielState, action: int, /) -> OpenSpielState:
        """The state after a legal action or outcome."""
        if action not in state._legal:  # OpenSpiel may not check, and may then crash the process
            raise illegal(action, state, state._legal)
        history = (*state.history, int(action))
        return _state(state.spiel.child(action), history, state._root, state._setup)

    def is_terminal(self, state: OpenSpielState, /) -> bool:
        """Whether the game is over."""
        return state._over

    def utility(self, state: OpenSpielState, player: int, /) -> float:
        """OpenSpiel's return: the sum of the player's rewards."""
        return clamp(float(state.spiel.player_return(player)), *self.utility_range)

    def key(self, state: OpenSpielState, /) -> Hashable:
        """The history, or your key with the mover, so that no table holds a `pyspiel.State`."""
        if self._key is None:
            return state._setup, state.history
        return state.player, state._over, self._key(state.spiel)

    def render(self, state: OpenSpielState, /) -> str:
        """OpenSpiel's text for the state."""
        return str(state.spiel)

    def action_name(self, state: OpenSpielState, action: int, /) -> str:
        """OpenSpiel's name, followed by the number, as in `pass #3`, where names are ambiguous."""
        if action not in state._names:
            raise illegal(action, state, state._legal)
        return state._names[action]

    def parse_action(self, state: OpenSpielState, text: str, /) -> int:
        """The legal action that has this name."""
        return named_action(state._names, text)


class OpenSpielBot(pyspiel.Bot):  # type: ignore[misc]
    """An engine as a `pyspiel.Bot`. It plays whichever seat is to move.

    Args:
        game: The game that the engine was built for.
        engine: Any engine, such as `AlphaBeta(game)`.
        budget: The limits on the search for each move.
        seed: Makes it choose at random among equal moves.

    Attributes:
        last_result: The search behind its latest move, or None before the first.
    """

    def __init__(
        self,
        game: OpenSpielGame,
        engine: Engine[OpenSpielState, int],
        budget: Budget,
        *,
        seed: int | None = None,
    ) -> None:
        super().__init__()
        if not isinstance(game, OpenSpielGame):
            raise UsageError(f"Pass the engine's OpenSpielGame, not {shown(game)}.")
        self._game = game
        self._searcher = Searcher(engine, budget)
        self._rng = None if seed is None else Random(whole_number("seed", seed))
        self._latest = game.initial()
        self.last_result: Result[int] | None = None

    def step(self, state: Any) -> int:
        """The action to play in a `pyspiel.State`, which is left as it is."""
        self._latest = self._game._wrap(state, self._latest)
        budget = budget_for(self._game, self._latest, self._searcher.budget)
        self.last_result = self._searcher.engine.search(self._latest, budget, rng=self._rng)
        return self.last_result.action

    # The rest is what OpenSpiel's drivers call. Each step reads the whole position from its state.

    def restart(self) -> None:
        pass

    def restart_at(self, state: Any) -> None:
        pass

    def provides_force_action(self) -> bool:
        return True

    def force_action(self, state: Any, action: int) -> None:
        pass

    def provides_policy(self) -> bool:
        return True

    def get_policy(self, state: Any) -> list[tuple[int, float]]:
        return self.step_with_policy(state)[0]

    def step_with_policy(self, state: Any) -> tuple[list[tuple[int, float]], int]:
        action = self.step(state)
        return [(action, 1.0)], action


class _Information(NamedTuple):
    """OpenSpiel's text may be the same for two seats, or may tell only of the present."""

    player: int
    text: str
    past: tuple[str | int, ...] = ()  # earlier texts and the player's own actions, if needed

    def __str__(self) -> str:
        return self.text


def _information_state(state: OpenSpielState, player: int, /) -> Hashable:
    return _Information(player, _text(state.spiel, player))


def _remembering_information_state(state: OpenSpielState, player: int, /) -> Hashable:
    spiel, past = state._root.clone(), list[str | int]()
    for action in state.history[len(spiel.history()) :]:
        if not spiel.is_chance_node():
            past.append(_text(spiel, player))
        if spiel.current_player() == player:
            past.append(action)
        spiel.apply_action(action)
    return _Information(player, _text(spiel, player), tuple(past))


def _text(spiel: Any, player: int) -> str:
    if spiel.is_chance_node():
        return ""  # some games cannot say, in the middle of a deal
    if spiel.get_game().get_type().provides_information_state_string:
        return str(spiel.information_state_string(player))
    return str(spiel.observation_string(player))


def _at_root(root: Any, setup: str) -> OpenSpielState:
    return _state(root.clone(), tuple(root.history()), root, setup)


def _state(spiel: Any, history: tuple[int, ...], root: Any, setup: str) -> OpenSpielState:
    mover = int(spiel.current_player())
    # Some games name a mover even when they are over, so the mover cannot tell.
    over = mover == _TERMINAL or spiel.is_terminal()
    return OpenSpielState(spiel, history, 0 if over else max(mover, CHANCE), over, root, setup)


def _replayed(start: OpenSpielState, history: tuple[int, ...]) -> OpenSpielState | None:
    """The state with this history, if legal play leads to it from `start`."""
    if history[: len(start.history)] != start.history:
        return None
    spiel = start.spiel.clone()
    for action in history[len(start.history) :]:
        if action not in spiel.legal_actions():
            return None
        spiel.apply_action(action)
    return _state(spiel, history, start._root, start._setup)


def _described(spiel: Any) -> str:
    """A state as text, in two ways, as each shows things that the other can miss."""
    return f"{spiel}\n{spiel.serialize()}"


def _unpickled(root: Any, setup: str, history: tuple[int, ...]) -> OpenSpielState:
    state = _replayed(_at_root(root, setup), history)
    if state is None or not (setup == "" or setup.startswith(f"{root}\n")):
        raise UsageError(
            f"OpenSpiel cannot pickle this position of {root.get_game()}, which was set up rather "
            "than played. Use it in the process that made it."
        )
    return state


def _same_game(one: Any, other: Any) -> bool:
    """Comparing their texts would not do, as only one of them may spell out a default."""
    if one is other:
        return True
    # A game that was read from a text has no parameters to show it.
    from_text = "efg_game" in str(one)
    return _outline(one) == _outline(other) and (not from_text or _nodes(one) == _nodes(other))


def _outline(game: Any) -> tuple[object, ...]:
    sizes = game.num_players(), game.num_distinct_actions()
    return game.get_type().short_name, game.get_parameters(), sizes


def _nodes(game: Any) -> list[object]:
    """Every node of a game that was read from a text, and so is small."""
    states = [game.new_initial_state()]
    for state in states:
        states += map(state.child, state.legal_actions())
    return [
        (str(state), state.returns(), state.is_chance_node() and state.chance_outcomes())
        for state in states
    ]


def _check_kind(game: Any, hidden: bool) -> None:
    if not isinstance(game, pyspiel.Game):
        raise UsageError(
            f'Pass a pyspiel.Game, such as pyspiel.load_game("connect_four"), not {shown(game)}.'
        )
    kind, kinds = game.get_type(), pyspiel.GameType
    pointer = "To solve it with equilibrium, pass hidden=True"
    if kind.dynamics == kinds.Dynamics.MEAN_FIELD:
        reason = "it is a mean-field game, whose play depends on a whole population"
    elif kind.dynamics != kinds.Dynamics.SEQUENTIAL and not hidden:
        reason = f"its moves are simultaneous, and a search needs one mover at a time. {pointer}"
    elif kind.information != kinds.Information.PERFECT_INFORMATION and not hidden:
        reason = f"it has imperfect information, and a search would see what is hidden. {pointer}"
    elif kind.chance_mode == kinds.ChanceMode.SAMPLED_STOCHASTIC:
        reason = "its chance is sampled inside the game, so the outcomes and odds cannot be listed"
    elif hidden and not (
        kind.provides_information_state_string or kind.provides_observation_string
    ):
        reason = "it does not say what each player can see"
    else:
        return
    raise UsageError(f"OpenSpiel's {kind.short_name} cannot be searched: {reason}.")
