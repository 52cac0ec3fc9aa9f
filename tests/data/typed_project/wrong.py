"""Each marked line, and no other, must be flagged."""

from random import Random

from race import Race, Track

from gamesearch import MCTS, AlphaBeta, Expectiminimax, MaxN, play
from gamesearch.testing import check_game


class NoViewpoint:
    def initial(self) -> Track:
        return Track((0, 0), 0, 0)

    def actions(self, state: Track) -> list[int]:
        return [1]

    def apply(self, state: Track, action: int) -> Track:
        return state

    def is_terminal(self, state: Track) -> bool:
        return True

    def utility(self, state: Track) -> float:
        return 0.0


class Wordy:
    def choose(self, state: str, rng: Random) -> int:
        return 1


def no_viewpoint(state: Track) -> float:
    return 0.0


AlphaBeta(NoViewpoint())  # flagged
Expectiminimax(NoViewpoint())  # flagged
MaxN(NoViewpoint())  # flagged
MCTS(NoViewpoint())  # flagged
check_game(NoViewpoint())  # flagged
AlphaBeta(Race(), no_viewpoint)  # flagged
AlphaBeta(Race()).search("start")  # flagged
play(Race(), [Wordy(), Wordy()])  # flagged
