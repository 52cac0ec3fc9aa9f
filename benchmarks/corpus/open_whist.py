"""Whist for two partnerships, with all four hands face up."""

import random
from typing import NamedTuple

SUITS = "CDHS"
RANK_NAMES = {10: "T", 11: "J", 12: "Q", 13: "K", 14: "A"}
SEATS = 4
TRICKS = 13


class Card(NamedTuple):
    suit: str
    rank: int

    def __str__(self):
        return f"{RANK_NAMES.get(self.rank, self.rank)}{self.suit}"


DECK = [Card(suit, rank) for suit in SUITS for rank in range(2, 15)]


class Deal(NamedTuple):
    hands: tuple[tuple[Card, ...], ...]
    trumps: str
    trick: tuple[Card, ...] = ()
    won: tuple[int, int] = (0, 0)
    seat: int = 0

    @property
    def player(self):
        """One player runs both hands of a partnership."""
        return self.seat % 2


def winning_card(trick, trumps):
    led = trick[0].suit
    return max(trick, key=lambda card: (card.suit == trumps, card.suit == led, card.rank))


class OpenWhist:
    utility_range = (-TRICKS, TRICKS)

    def initial(self):
        return self.random_start(random.Random(1742))

    def random_start(self, rng):
        deck = DECK.copy()
        rng.shuffle(deck)
        hands = tuple(tuple(sorted(deck[seat::SEATS])) for seat in range(SEATS))
        return Deal(hands, trumps=deck[-1].suit)

    def actions(self, state):
        hand = state.hands[state.seat]
        if not state.trick:
            return hand
        return [card for card in hand if card.suit == state.trick[0].suit] or hand

    def apply(self, state, action):
        hands = tuple(tuple(card for card in hand if card != action) for hand in state.hands)
        trick = state.trick + (action,)
        next_seat = (state.seat + 1) % SEATS
        if len(trick) < SEATS:
            return state._replace(hands=hands, trick=trick, seat=next_seat)
        winner = (next_seat + trick.index(winning_card(trick, state.trumps))) % SEATS
        won = list(state.won)
        won[winner % 2] += 1
        return Deal(hands, state.trumps, (), tuple(won), winner)

    def is_terminal(self, state):
        return not any(state.hands)

    def utility(self, state, player):
        return state.won[player] - state.won[1 - player]

    def bounds(self, state, player):
        lead, left = self.utility(state, player), TRICKS - sum(state.won)
        return lead - left, lead + left

    def action_name(self, state, action):
        return str(action)


def expected_lead(state, player):
    """Share out the tricks to come by high cards and trumps."""
    strength = [1.0, 1.0]
    for seat, hand in enumerate(state.hands):
        for suit, rank in hand:
            strength[seat % 2] += max(rank - 10, 0) + (1.5 if suit == state.trumps else 0)
    edge = (strength[player] - strength[1 - player]) / sum(strength)
    return state.won[player] - state.won[1 - player] + edge * (TRICKS - sum(state.won))


GAME = OpenWhist()
EVALUATOR = expected_lead
