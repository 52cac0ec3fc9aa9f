"""A race to the goal, by a safe step or a roll of the die, with every optional member."""

from collections.abc import Sequence
from random import Random
from typing import Literal, NamedTuple

from gamesearch import CHANCE, replaced

Move = Literal["step", "roll"] | int  # a choice, or the face of the die


class Track(NamedTuple):
    places: tuple[int, ...]
    runner: int
    player: int


class Race:
    players = 2
    utility_range = (0.0, 1.0)

    def __init__(self, goal: int = 6) -> None:
        self.goal = goal

    def initial(self) -> Track:
        return Track((0, 0), 0, 0)

    def actions(self, state: Track) -> list[Move]:
        return ["step", "roll"]

    def outcomes(self, state: Track) -> list[tuple[int, float]]:
        return [(face, 1 / 4) for face in range(4)]

    def apply(self, state: Track, move: Move) -> Track:
        if move == "roll":
            return Track(state.places, state.runner, CHANCE)
        place = state.places[state.runner] + (move if isinstance(move, int) else 1)
        places = replaced(state.places, state.runner, min(place, self.goal))
        return Track(places, 1 - state.runner, 1 - state.runner)

    def is_terminal(self, state: Track) -> bool:
        return self.goal in state.places

    def utility(self, state: Track, player: int) -> float:
        return float(state.places[player] == self.goal)

    def key(self, state: Track) -> tuple[int, ...]:
        return (*state.places, state.runner, state.player)

    def bounds(self, state: Track, player: int) -> tuple[float, float]:
        return self.utility_range

    def candidates(self, state: Track) -> Sequence[Move]:
        return self.actions(state)[::-1]

    def sample(self, state: Track, rng: Random) -> int:
        return rng.randrange(4)

    def random_start(self, rng: Random) -> Track:
        return Track((rng.randrange(3), rng.randrange(3)), 0, 0)

    def render(self, state: Track) -> str:
        return "\n".join("." * place + "o" for place in state.places)

    def action_name(self, state: Track, move: Move) -> str:
        return str(move)

    def parse_action(self, state: Track, text: str) -> Move:
        for move in self.actions(state):
            if move == text:
                return move
        raise ValueError("Type step or roll.")


def lead(state: Track, player: int) -> float:
    return state.places[player] - state.places[1 - player]
