"""Two-player Briscola with open hands and a stock in a known order."""

import random
from typing import NamedTuple, Optional

SUITS = ("coins", "cups", "swords", "clubs")
RANKS = ("2", "4", "5", "6", "7", "jack", "knight", "king", "3", "ace")
POINTS = {"ace": 11, "3": 10, "king": 4, "knight": 3, "jack": 2}


class Card(NamedTuple):
    rank: str
    suit: str

    @property
    def points(self):
        return POINTS.get(self.rank, 0)

    def beats(self, led, trump):
        if self.suit == led.suit:
            return RANKS.index(self.rank) > RANKS.index(led.rank)
        return self.suit == trump

    def __str__(self):
        return f"{self.rank} of {self.suit}"


DECK = [Card(rank, suit) for suit in SUITS for rank in RANKS]


class Table(NamedTuple):
    hands: tuple[tuple[Card, ...], ...]
    stock: tuple[Card, ...]
    trump: str
    led: Optional[Card] = None
    scores: tuple[int, int] = (0, 0)
    player: int = 0


class Briscola:
    def __init__(self, seed=7):
        self.start = self.random_start(random.Random(seed))

    def random_start(self, rng):
        deck = DECK.copy()
        rng.shuffle(deck)
        hands = (tuple(sorted(deck[:3])), tuple(sorted(deck[3:6])))
        return Table(hands, tuple(deck[6:]), trump=deck[-1].suit)

    def initial(self):
        return self.start

    def actions(self, state):
        return state.hands[state.player]

    def apply(self, state, card):
        hands = [list(hand) for hand in state.hands]
        hands[state.player].remove(card)
        if state.led is None:
            return state._replace(hands=tuple(map(tuple, hands)), led=card, player=1 - state.player)

        winner = state.player if card.beats(state.led, state.trump) else 1 - state.player
        scores = list(state.scores)
        scores[winner] += card.points + state.led.points
        stock = state.stock
        if stock:
            first, second, *stock = stock
            hands[winner].append(first)
            hands[1 - winner].append(second)
        return Table(
            hands=tuple(tuple(sorted(hand)) for hand in hands),
            stock=tuple(stock),
            trump=state.trump,
            scores=tuple(scores),
            player=winner,
        )

    def is_terminal(self, state):
        return max(state.scores) > 60 or not any(state.hands)

    def utility(self, state, player):
        if state.scores[player] == 60 == state.scores[1 - player]:
            return 0
        return 1 if state.scores[player] > 60 else -1


def evaluate(state, player):
    def strength(seat):
        trumps = [card for card in state.hands[seat] if card.suit == state.trump]
        return state.scores[seat] + sum(3 + card.points for card in trumps)

    return max(-0.95, min(0.95, (strength(player) - strength(1 - player)) / 80))


GAME = Briscola()
EVALUATOR = evaluate
