"""The pegging phase of cribbage, with both hands face up."""

import random
from dataclasses import dataclass, replace
from itertools import takewhile

RANKS = "A23456789TJQK"
DECK = [rank + suit for suit in "cdhs" for rank in RANKS]
LIMIT = 31
MAX_LEAD = 60
PAIR_POINTS = {1: 0, 2: 2, 3: 6, 4: 12}


def order(card):
    return RANKS.index(card[0]) + 1


def pips(card):
    return min(order(card), 10)


def count(pile):
    return sum(map(pips, pile))


def playable(hand, pile):
    return [card for card in hand if count(pile) + pips(card) <= LIMIT]


def run_points(pile):
    for length in range(len(pile), 2, -1):
        ranks = sorted(order(card) for card in pile[-length:])
        if ranks == list(range(ranks[0], ranks[0] + length)):
            return length
    return 0


def points(pile):
    """What the last card of the pile pegs, apart from any go."""
    matching = list(takewhile(lambda card: card[0] == pile[-1][0], reversed(pile)))
    total = PAIR_POINTS[len(matching)] + run_points(pile)
    if count(pile) in (15, LIMIT):
        total += 2
    return total


@dataclass(frozen=True)
class Table:
    hands: tuple[tuple[str, ...], tuple[str, ...]]
    pile: tuple[str, ...] = ()
    pegs: tuple[int, int] = (0, 0)
    player: int = 0


class Pegging:
    utility_range = (-MAX_LEAD, MAX_LEAD)

    def __init__(self, hand_size=4, seed=121):
        self.hand_size = hand_size
        self.seed = seed

    def initial(self):
        return self.random_start(random.Random(self.seed))

    def random_start(self, rng):
        cards = rng.sample(DECK, 2 * self.hand_size)
        return Table(tuple(tuple(sorted(cards[seat::2], key=order)) for seat in (0, 1)))

    def actions(self, state):
        return playable(state.hands[state.player], state.pile)

    def apply(self, state, card):
        me, other = state.player, 1 - state.player
        hands, pegs = list(state.hands), list(state.pegs)
        hands[me] = tuple(held for held in hands[me] if held != card)
        pile = (*state.pile, card)
        pegs[me] += points(pile)
        if playable(hands[other], pile):
            to_move = other
        elif playable(hands[me], pile):
            to_move = me
        else:
            if count(pile) < LIMIT:
                pegs[me] += 1  # for the go, or the last card
            pile = ()
            to_move = other if hands[other] else me
        return replace(state, hands=tuple(hands), pile=pile, pegs=tuple(pegs), player=to_move)

    def is_terminal(self, state):
        return not any(state.hands)

    def utility(self, state, player):
        return max(-MAX_LEAD, min(MAX_LEAD, state.pegs[player] - state.pegs[1 - player]))


def likely_lead(state, player):
    options = playable(state.hands[state.player], state.pile)
    best = max((points(state.pile + (card,)) for card in options), default=0)
    lead = state.pegs[player] - state.pegs[1 - player]
    lead += best / 2 if player == state.player else -best / 2
    return max(-MAX_LEAD, min(MAX_LEAD, lead))


GAME = Pegging()
EVALUATOR = likely_lead
