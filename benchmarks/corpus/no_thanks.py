"""No Thanks! for two: pay a chip to refuse the card, or take it with its chips."""

from dataclasses import dataclass, replace
from typing import Optional

from gamesearch import CHANCE, squashed

CARDS = frozenset(range(3, 36))
SET_ASIDE = 9
CHIPS = 11
TAKE, REFUSE = "take", "no thanks"


@dataclass(frozen=True)
class Seat:
    cards: frozenset = frozenset()
    chips: int = CHIPS

    @property
    def penalty(self):
        """Only the lowest card of a run counts, and each chip takes a point off."""
        return sum(card for card in self.cards if card - 1 not in self.cards) - self.chips

    def taking(self, card, pot):
        return Seat(self.cards | {card}, self.chips + pot)

    def paying(self):
        return replace(self, chips=self.chips - 1)


@dataclass(frozen=True)
class Table:
    seats: tuple
    deck: frozenset = CARDS
    face_up: Optional[int] = None
    pot: int = 0
    turn: int = 0

    @property
    def player(self):
        return CHANCE if self.face_up is None else self.turn

    def with_seat(self, seat, **changes):
        seats = tuple(seat if i == self.turn else old for i, old in enumerate(self.seats))
        return replace(self, seats=seats, **changes)


class NoThanks:
    players = 2

    def initial(self):
        return Table(tuple(Seat() for _ in range(self.players)))

    def outcomes(self, state):
        return [(card, 1 / len(state.deck)) for card in sorted(state.deck)]

    def sample(self, state, rng):
        return rng.choice(sorted(state.deck))

    def actions(self, state):
        return [TAKE, REFUSE] if state.seats[state.turn].chips else [TAKE]

    def apply(self, state, action):
        if state.player == CHANCE:
            return replace(state, deck=state.deck - {action}, face_up=action)
        seat = state.seats[state.turn]
        if action == TAKE:
            return state.with_seat(seat.taking(state.face_up, state.pot), face_up=None, pot=0)
        return state.with_seat(
            seat.paying(), pot=state.pot + 1, turn=(state.turn + 1) % self.players
        )

    def is_terminal(self, state):
        return state.face_up is None and len(state.deck) == SET_ASIDE

    def utility(self, state, player):
        penalties = [seat.penalty for seat in state.seats]
        mine = penalties.pop(player)
        if mine == min(penalties):
            return 0
        return 1 if mine < min(penalties) else -1


def standing(state, player):
    chip_premium = (len(state.deck) - SET_ASIDE) / 12
    costs = {i: seat.penalty - chip_premium * seat.chips for i, seat in enumerate(state.seats)}
    return min(cost for i, cost in costs.items() if i != player) - costs[player]


GAME = NoThanks()
EVALUATOR = squashed(standing, scale=30)
