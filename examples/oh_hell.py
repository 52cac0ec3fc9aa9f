"""Oh Hell, a trick-taking game for two to seven players, each of whom sees only their own hand.

Everyone is dealt the same number of cards, and one more is turned up. Its suit is trumps. Each
player then bids the number of tricks that they expect to win. The last to bid may not make the bids
add up to the number of tricks, so somebody must fail.

Seat 0 leads to the first trick, and the winner of a trick leads to the next. You must follow suit
if you can. The highest trump wins, or else the highest card of the suit that was led. Each trick
scores 1 point, and winning exactly as many as you bid scores 10 more.
"""

from random import Random
from typing import NamedTuple

from attrs import frozen

from gamesearch import CHANCE, UsageError, replaced

__all__ = ["BID", "Deal", "OhHell", "View"]

# A card is a number from 0 to 51: 13 times its suit, plus its rank. Playing one is an action, and
# dealing one is a chance outcome. The action `BID + n` bids n tricks.
BID = 52

_RANKS = "2", "3", "4", "5", "6", "7", "8", "9", "10", "J", "Q", "K", "A"
_SUITS = "clubs", "diamonds", "hearts", "spades"
_BONUS = 10
_NO_CARD = -1

Hand = tuple[int, ...]  # in order


class Table(NamedTuple):
    """What everyone can see."""

    turned_up: int
    bids: tuple[int, ...]
    played: tuple[int, ...]  # every card so far, in order
    leaders: tuple[int, ...]  # of each trick, so all but the first have won the trick before

    def tricks_won(self, seat: int) -> int:
        return self.leaders[1:].count(seat)

    def points(self, seat: int) -> int:
        tricks = self.tricks_won(seat)
        return tricks + _BONUS * (tricks == self.bids[seat])


class Deal(NamedTuple):
    """A state of Oh Hell, as the referee sees it.

    Attributes:
        hands: Each seat's cards.
        table: What everyone can see: `turned_up`, `bids`, `played` and each trick's `leaders`.
        player: The seat to move, or `CHANCE` while the cards are being dealt.
    """

    hands: tuple[Hand, ...]
    table: Table
    player: int


class View(NamedTuple):
    """An information state: what one seat knows. `str` gives it as a person is shown it.

    Attributes:
        seat: Whose view it is.
        players: The number of seats.
        hand: That seat's cards.
        table: What everyone can see.
    """

    seat: int
    players: int
    hand: Hand
    table: Table

    def __str__(self) -> str:
        names = ["you" if seat == self.seat else f"seat {seat}" for seat in range(self.players)]
        is_over = not self.hand and len(self.table.played) % self.players == 0
        hand = [f"Your hand: {_hand_text(self.hand)}"] if self.hand else []
        return "\n".join([*_table_lines(self.table, names, is_over), *hand])


@frozen
class OhHell:
    """The rules of one deal. A seat's utility is its points.

    Attributes:
        players: The number of seats, from 2 to 7.
        cards: How many each is dealt.
        ranks: How many of each suit are in the deck, from the ace down.
    """

    players: int = 3
    cards: int = 5
    ranks: int = 13

    def __attrs_post_init__(self) -> None:
        if type(self.players) is not int or not 2 <= self.players <= 7:
            raise UsageError(f"Oh Hell is for 2 to 7 players, not {self.players!r}.")
        if type(self.ranks) is not int or not 2 <= self.ranks <= 13:
            raise UsageError(f"A suit can have 2 to 13 ranks, not {self.ranks!r}.")
        most = (4 * self.ranks - 1) // self.players
        if type(self.cards) is not int or not 1 <= self.cards <= most:
            raise UsageError(f"Each player can have 1 to {most} cards, not {self.cards!r}.")

    @property
    def utility_range(self) -> tuple[float, float]:
        return 0, self.cards + _BONUS

    def initial(self) -> Deal:
        return Deal(((),) * self.players, Table(_NO_CARD, (), (), (0,)), CHANCE)

    def outcomes(self, state: Deal) -> list[tuple[int, float]]:
        deck = self._deck_without({card for hand in state.hands for card in hand})
        return [(card, 1 / len(deck)) for card in deck]

    def _deck_without(self, cards: set[int]) -> list[int]:
        return [card for card in range(52) if card % 13 >= 13 - self.ranks and card not in cards]

    def actions(self, state: Deal) -> list[int]:
        bids, played, hand = state.table.bids, state.table.played, state.hands[state.player]
        if len(bids) < self.players:
            barred = self.cards - sum(bids) if len(bids) == self.players - 1 else -1
            return [BID + bid for bid in range(self.cards + 1) if bid != barred]
        if laid := len(played) % self.players:
            led = played[-laid] // 13
            return [card for card in hand if card // 13 == led] or list(hand)
        return list(hand)

    def apply(self, state: Deal, action: int) -> Deal:
        hands, (turned_up, bids, played, leaders), seat = state
        if seat == CHANCE:
            return self._dealt(state, action)
        following = (seat + 1) % self.players
        if action >= BID:
            return Deal(hands, Table(turned_up, (*bids, action - BID), played, leaders), following)
        hands = replaced(hands, seat, tuple(card for card in hands[seat] if card != action))
        played = (*played, action)
        if len(played) % self.players == 0:
            place = _winning_place(played[-self.players :], turned_up // 13)
            following = (leaders[-1] + place) % self.players
            leaders = (*leaders, following)
        return Deal(hands, Table(turned_up, bids, played, leaders), following)

    def _dealt(self, state: Deal, card: int) -> Deal:
        for seat, hand in enumerate(state.hands):
            if len(hand) < self.cards:
                hands = replaced(state.hands, seat, tuple(sorted((*hand, card))))
                return Deal(hands, state.table, CHANCE)
        return Deal(state.hands, state.table._replace(turned_up=card), 0)

    def is_terminal(self, state: Deal) -> bool:
        return len(state.table.leaders) > self.cards

    def utility(self, state: Deal, player: int) -> float:
        return state.table.points(player)

    def information_state(self, state: Deal, player: int) -> View:
        return View(player, self.players, state.hands[player], state.table)

    def determinize(self, view: View, rng: Random) -> Deal:
        """Deal the unseen cards, but give nobody a suit that they have failed to follow."""
        table = view.table
        sizes, voids = [self.cards] * self.players, [set[int]() for _ in range(self.players)]
        for index, card in enumerate(table.played):
            trick, place = divmod(index, self.players)
            seat, led = (table.leaders[trick] + place) % self.players, table.played[index - place]
            sizes[seat] -= 1
            if card // 13 != led // 13:
                voids[seat].add(led // 13)
        seen = {table.turned_up, *view.hand, *table.played}
        others = [seat for seat in range(self.players) if seat != view.seat]
        while True:  # one hand may take cards that another needed, and then we deal again
            deck, hands = self._deck_without(seen), [view.hand] * len(sizes)
            for seat in sorted(others, key=lambda seat: -len(voids[seat])):
                possible = [card for card in deck if card // 13 not in voids[seat]]
                if len(possible) < sizes[seat]:
                    break
                hands[seat] = tuple(sorted(rng.sample(possible, sizes[seat])))
                deck = [card for card in deck if card not in hands[seat]]
            else:
                return Deal(tuple(hands), table, view.seat)

    def render(self, state: Deal) -> str:
        names = [f"seat {seat}" for seat in range(self.players)]
        hands = [f"Seat {seat} holds {_hand_text(h)}" for seat, h in enumerate(state.hands) if h]
        return "\n".join([*_table_lines(state.table, names, self.is_terminal(state)), *hands])

    def action_name(self, state: Deal, action: int) -> str:
        return str(action - BID) if action >= BID else _card_name(action)


def _winning_place(trick: tuple[int, ...], trumps: int) -> int:
    best = 0
    for place, card in enumerate(trick):
        suit, best_suit = card // 13, trick[best] // 13
        if (suit == best_suit and card > trick[best]) or suit == trumps != best_suit:
            best = place
    return best


def _card_name(card: int) -> str:
    return _RANKS[card % 13] + _SUITS[card // 13][0]


def _hand_text(hand: Hand) -> str:
    suits = [[_card_name(card) for card in hand if card // 13 == suit] for suit in range(4)]
    return "   ".join(" ".join(cards) for cards in suits if cards)


def _table_lines(table: Table, names: list[str], is_over: bool) -> list[str]:
    if table.turned_up == _NO_CARD:
        return ["The cards are being dealt."]
    players, trumps = len(names), _SUITS[table.turned_up // 13]
    lines = [f"Trumps are {trumps}, as {_card_name(table.turned_up)} was turned up."]
    for trick, leader in enumerate(table.leaders):
        cards = table.played[trick * players : (trick + 1) * players]
        plays = [f"{names[(leader + n) % players]} {_card_name(c)}" for n, c in enumerate(cards)]
        winner = f" Won by {names[table.leaders[trick + 1]]}." if len(cards) == players else ""
        if plays:
            lines.append(f"Trick {trick + 1}: {', '.join(plays)}.{winner}")
    for seat, bid in enumerate(table.bids):
        won = f", and won {table.tricks_won(seat)}" if len(table.leaders) > 1 else ""
        points = f" Points: {table.points(seat)}." if is_over else ""
        lines.append(f"{names[seat].capitalize()} bid {bid}{won}.{points}")
    if len(table.bids) < players:
        lines.append("Bid the tricks that you will win. Each scores 1, and a true bid 10 more.")
    elif len(table.leaders) == 1:
        lines.append("Follow suit if you can. The best trump wins, or else the best of that suit.")
    return lines
