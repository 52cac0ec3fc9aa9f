"""The Royal Game of Ur, Finkel's rules. Squares 1..14; 0 is the hand and 15 is home."""

from dataclasses import dataclass, replace

from gamesearch import CHANCE, squashed

PIECES = 7
HOME = 15
ROSETTES = {4, 8, 14}
SHARED = range(5, 13)
ODDS = {0: 1 / 16, 1: 4 / 16, 2: 6 / 16, 3: 4 / 16, 4: 1 / 16}


@dataclass(frozen=True)
class Side:
    waiting: int = PIECES
    squares: frozenset[int] = frozenset()
    home: int = 0


@dataclass(frozen=True)
class State:
    sides: tuple[Side, Side] = (Side(), Side())
    turn: int = 0
    roll: int | None = None

    @property
    def player(self):
        return CHANCE if self.roll is None else self.turn


class Ur:
    def initial(self):
        return State()

    def outcomes(self, state):
        return list(ODDS.items())

    def actions(self, state):
        me, you = state.sides[state.turn], state.sides[1 - state.turn]
        starts = sorted(me.squares, reverse=True) + ([0] if me.waiting else [])

        def can_land(square):
            return (
                square <= HOME
                and square not in me.squares
                and not (square == 8 and square in you.squares)
            )

        moves = [start for start in starts if state.roll and can_land(start + state.roll)]
        return moves or ["pass"]

    def apply(self, state, action):
        if state.player == CHANCE:
            return replace(state, roll=action)
        if action == "pass":
            return replace(state, turn=1 - state.turn, roll=None)
        me, you = state.sides[state.turn], state.sides[1 - state.turn]
        end = action + state.roll
        if action == 0:
            me = replace(me, waiting=me.waiting - 1)
        me = replace(me, squares=me.squares - {action})
        me = (
            replace(me, home=me.home + 1)
            if end == HOME
            else replace(me, squares=me.squares | {end})
        )
        if end in SHARED and end in you.squares:
            you = replace(you, squares=you.squares - {end}, waiting=you.waiting + 1)
        sides = (me, you) if state.turn == 0 else (you, me)
        return State(sides, state.turn if end in ROSETTES else 1 - state.turn, None)

    def is_terminal(self, state):
        return any(side.home == PIECES for side in state.sides)

    def utility(self, state, player):
        return 1.0 if state.sides[player].home == PIECES else -1.0


def progress(side):
    return sum(side.squares) + HOME * side.home + (3 if 8 in side.squares else 0)


def lead(state, player):
    return progress(state.sides[player]) - progress(state.sides[1 - player])


GAME = Ur()
EVALUATOR = squashed(lead, scale=20)
