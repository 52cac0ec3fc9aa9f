"""A game as the learner sees it, and the random games by which it first gets to know one."""

from collections.abc import Callable, Sequence
from random import Random
from typing import Any

from attrs import define, field

from gamesearch.protocols import CHANCE, A, Game, S
from gamesearch.rules import Rules, optional_method

_FEWEST_GAMES, _MOST_GAMES = 6, 400
_ENOUGH_STATES = 3_000
_LONGEST_GAME = 1_000


class LearnerRules(Rules[S, A]):
    """`model` and `inputs` are set once the random games have shown what they should be."""

    facts = (*Rules.facts, "model", "targets", "has_images", "exploration")
    model: Any
    targets: Any
    inputs: Callable[[S], Sequence[Any]]
    exploration: float

    def __init__(self, game: Game[S, A], symmetries: Callable[[S], Any] | None = None) -> None:
        super().__init__(game, hooks=True)
        self.symmetries: Any = symmetries
        self.has_images = symmetries is not None

    def start(self, rng: Random) -> S:
        deal = optional_method(self.game, "random_start")
        state: S = deal(rng) if deal else self.game.initial()
        return state

    def utility(self, state: S, player: int) -> float:
        return self.as_utility(self.payoff(state, player))

    def images(self, state: S) -> list[S]:
        return [state, *self.symmetries(state)]

    def moves(self, state: S) -> list[tuple[A, float]]:
        """Its legal actions, or else the outcomes that can happen, each with its odds."""
        if self.mover(state) != CHANCE:
            return [(action, 1.0) for action in self.legal_actions(state)]
        return [(outcome, float(odds)) for outcome, odds in self.outcomes(state) if odds > 0]

    def utilities(self, state: S) -> tuple[float, ...]:
        return tuple(self.utility(state, seat) for seat in range(self.players))


@define
class Trial:
    """Some random games. They are the same whatever the seed, so the cells are too."""

    states: list[Any] = field(factory=list)  # those that are not terminal, in the order of play
    ends: list[tuple[float, ...]] = field(factory=list)  # the utilities of each finished game
    starts: list[Any] = field(factory=list)


def play_at_random(rules: LearnerRules[Any, Any]) -> Trial:
    trial, rng = Trial(), Random(0)
    for games in range(_MOST_GAMES):
        if games >= _FEWEST_GAMES and len(trial.states) >= _ENOUGH_STATES:
            break
        rules.check_state(state := rules.start(rng))
        trial.starts.append(state)
        for _ in range(_LONGEST_GAME):
            if rules.is_terminal(state):
                trial.ends.append(rules.utilities(state))
                break
            trial.states.append(state)
            actions, odds = zip(*rules.moves(state), strict=True)
            state = rules.apply(state, rng.choices(actions, odds)[0])
    return trial
