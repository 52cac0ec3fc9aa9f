"""Leduc poker in ordinary Python, with the cards and actions numbered as OpenSpiel numbers them.

The deck has two jacks, two queens and two kings. Each player antes 1 chip and is dealt a card.
There is a round of betting, a card is turned up, and there is another round. A raise is 2 chips in
the first round and 4 in the second, and a round has at most two. A pair wins, or else the highest.
"""

from random import Random
from typing import NamedTuple

from gamesearch import CHANCE, replaced

FOLD, CALL, RAISE = range(3)

Rounds = tuple[tuple[int, ...], ...]


class Hand(NamedTuple):
    cards: tuple[int, ...]  # seat 0's, seat 1's, and the one that is turned up
    rounds: Rounds
    stakes: tuple[int, ...]
    player: int


class View(NamedTuple):
    seat: int
    card: int
    board: tuple[int, ...]
    rounds: Rounds
    stakes: tuple[int, ...]


class Leduc:
    utility_range = -13.0, 13.0

    def initial(self) -> Hand:
        return Hand((), ((),), (1, 1), CHANCE)

    def outcomes(self, state: Hand) -> list[tuple[int, float]]:
        return [(card, 1 / (6 - len(state.cards))) for card in range(6) if card not in state.cards]

    def actions(self, state: Hand) -> tuple[int, ...]:
        raises = state.rounds[-1].count(RAISE)
        return ((CALL, RAISE), (FOLD, CALL, RAISE), (FOLD, CALL))[raises]

    def apply(self, state: Hand, action: int) -> Hand:
        cards, rounds, stakes, seat = state
        if seat == CHANCE:
            rounds = (*rounds, ()) if len(cards) == 2 else rounds
            return Hand((*cards, action), rounds, stakes, 0 if cards else CHANCE)
        bets = (*rounds[-1], action)
        if action != FOLD:
            stakes = replaced(stakes, seat, stakes[1 - seat] + (action == RAISE) * 2 * len(rounds))
        is_called = action == CALL and len(bets) > 1
        return Hand(cards, (*rounds[:-1], bets), stakes, CHANCE if is_called else 1 - seat)

    def is_terminal(self, state: Hand) -> bool:
        return FOLD in state.rounds[-1] or (state.player == CHANCE and len(state.cards) == 3)

    def utility(self, state: Hand, player: int) -> float:
        if FOLD in state.rounds[-1]:
            lead = 1 if player == state.player else -1
        else:
            own, other, board = (state.cards[n] // 2 for n in (player, 1 - player, 2))
            lead = own - other + 10 * ((own == board) - (other == board))
        return state.stakes[1 - player] if lead > 0 else -state.stakes[player] if lead < 0 else 0

    def information_state(self, state: Hand, player: int) -> View:
        return View(player, state.cards[player], state.cards[2:], state.rounds, state.stakes)

    def determinize(self, view: View, rng: Random) -> Hand:
        other = rng.choice([card for card in range(6) if card not in (view.card, *view.board)])
        cards = (view.card, other) if view.seat == 0 else (other, view.card)
        return Hand(cards + view.board, view.rounds, view.stakes, view.seat)
