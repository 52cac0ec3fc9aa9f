"""Games and agents for matches, at the top of a module so that workers can import them."""

import os
import signal
from pathlib import Path
from typing import NamedTuple

from gamesearch import CHANCE


class Bet(NamedTuple):
    player: int
    first: int = -1
    second: int = -1
    luck: int = -1


class Duel:
    """Each names a number, and a die adds to the first one's. The higher wins."""

    def initial(self):
        return Bet(0)

    def actions(self, state):
        return range(100)

    def outcomes(self, state):
        return [(face, 1 / 6) for face in range(6)]

    def apply(self, state, action):
        if state.player == CHANCE:
            return Bet(0, state.first, state.second, action)
        return Bet(1, action) if state.player == 0 else Bet(CHANCE, state.first, action)

    def is_terminal(self, state):
        return state.luck >= 0

    def utility(self, state, player):
        lead = (state.first + 10 * state.luck) // 10 - state.second // 10 - 2
        return ((lead > 0) - (lead < 0)) * (1 - 2 * player)


class Between:
    def __init__(self, least=0, most=99):
        self.least, self.most = least, most

    def choose(self, state, rng):
        return rng.randint(self.least, self.most)


class First:
    def __init__(self, game):
        self.game = game

    def choose(self, state, rng):
        return self.game.actions(state)[0]


class Faulty(Between):
    """Goes wrong on drawing a 13."""

    def __init__(self, illegal=False):
        super().__init__()
        self.illegal = illegal

    def choose(self, state, rng):
        number = super().choose(state, rng)
        if number == 13 and not self.illegal:
            raise LookupError("unlucky")
        return -1 if number == 13 else number


class Mortal(Between):
    """While a fuse file exists and the record is under way, drawing a 13 kills its process."""

    def __init__(self, fuse, record):
        super().__init__()
        self.fuse, self.record = fuse, record

    def choose(self, state, rng):
        number = super().choose(state, rng)
        if number == 13 and Path(self.fuse).exists() and os.path.getsize(self.record) > 5000:
            os.kill(os.getpid(), getattr(signal, "SIGKILL", signal.SIGTERM))
        return number


class Unloadable(Between):
    def __setstate__(self, state):
        if state["home"] != os.getpid():
            raise ImportError("not on this worker")
        vars(self).update(state)

    def __getstate__(self):
        return {"home": os.getpid()} | vars(self)


def flat(state, player):
    return 0.0
