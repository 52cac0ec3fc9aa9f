"""Kuhn poker, the smallest game in which it pays to bluff.

The deck is a jack, a queen and a king. Two players each put 1 chip in the pot, and are dealt one
card. Seat 0 checks, or bets 1 more. After a check, seat 1 checks or bets too. A player who faces a
bet calls it or folds. If nobody folds, the higher card takes the pot.
"""

from itertools import permutations
from random import Random
from typing import NamedTuple

from gamesearch import CHANCE

__all__ = ["Hand", "Kuhn", "View"]

_DECK = "JQK"  # the lowest first


class Hand(NamedTuple):
    """A state of Kuhn poker, as the referee sees it.

    Attributes:
        cards: Each seat's card, such as `"KJ"`. It is empty before the deal.
        moves: The betting so far.
        player: The seat to move, or `CHANCE` before the deal.
    """

    cards: str
    moves: tuple[str, ...]
    player: int


class View(NamedTuple):
    """An information state: what one seat knows. `str` gives it as a person is shown it.

    Attributes:
        seat: Whose view it is.
        card: That seat's card.
        moves: The betting so far.
        shown: The other seat's card, after a showdown.
    """

    seat: int
    card: str
    moves: tuple[str, ...]
    shown: str = ""

    def __str__(self) -> str:
        shown = f" Seat {1 - self.seat} shows {self.shown}." if self.shown else ""
        return f"Seat {self.seat} holds {self.card}.{_betting(self.moves)}{shown}"


class Kuhn:
    """The rules. A utility is the chips that a player wins."""

    utility_range = -2.0, 2.0

    def initial(self) -> Hand:
        return Hand("", (), CHANCE)

    def outcomes(self, state: Hand) -> list[tuple[str, float]]:
        return [(first + second, 1 / 6) for first, second in permutations(_DECK, 2)]

    def actions(self, state: Hand) -> tuple[str, ...]:
        return ("fold", "call") if "bet" in state.moves else ("check", "bet")

    def apply(self, state: Hand, action: str) -> Hand:
        if state.player == CHANCE:
            return Hand(action, (), 0)
        return Hand(state.cards, (*state.moves, action), 1 - state.player)

    def is_terminal(self, state: Hand) -> bool:
        return len(state.moves) > 1 and state.moves[-1] != "bet"

    def utility(self, state: Hand, player: int) -> float:
        if state.moves[-1] == "fold":
            return 1.0 if player == state.player else -1.0
        stake = 2.0 if "bet" in state.moves else 1.0
        own, other = _DECK.index(state.cards[player]), _DECK.index(state.cards[1 - player])
        return stake if own > other else -stake

    def information_state(self, state: Hand, player: int) -> View:
        is_showdown = self.is_terminal(state) and state.moves[-1] != "fold"
        shown = state.cards[1 - player] if is_showdown else ""
        return View(player, state.cards[player : player + 1], state.moves, shown)

    def determinize(self, view: View, rng: Random) -> Hand:
        other = rng.choice([card for card in _DECK if card != view.card])
        cards = view.card + other if view.seat == 0 else other + view.card
        return Hand(cards, view.moves, view.seat)

    def render(self, state: Hand) -> str:
        if not state.cards:
            return "The cards are still to be dealt."
        return f"Seat 0 holds {state.cards[0]}, and seat 1 {state.cards[1]}.{_betting(state.moves)}"


def _betting(moves: tuple[str, ...]) -> str:
    return "".join(f" Seat {number % 2} {move}s." for number, move in enumerate(moves))
