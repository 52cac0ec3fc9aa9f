"""The checker's search for mistakes in `information_state` and `determinize`."""

import random

import pytest
from hidden_games import Guess, Matrix, kuhn_with

from benchmarks.leduc import Leduc
from gamesearch import CHANCE, UsageError
from gamesearch.examples.kuhn import Hand, Kuhn
from gamesearch.examples.oh_hell import OhHell
from gamesearch.examples.pig import Pig
from gamesearch.testing import CheckError, check_game


@pytest.mark.parametrize("game", [Kuhn(), Leduc(), Matrix(), Guess(), OhHell(4, 3)])
def test_a_sound_game_passes(game):
    assert check_game(game, games=20).notes == ()


def seeing(view):
    return kuhn_with(
        information_state=lambda game, state, seat: view(state, seat), determinize=None
    )


def drawing(draw):
    return kuhn_with(determinize=lambda game, view, rng: draw(view, rng))


def fair(view, rng):
    return Kuhn().determinize(view, rng)


class Unordered(OhHell):
    """It remembers which cards were played, but not when."""

    determinize = None

    def information_state(self, state, player):
        view, laid = super().information_state(state, player), len(state.table.played) % 3
        trick = state.table.played[len(state.table.played) - laid :]
        return player, view.hand, view.table._replace(played=frozenset(view.table.played)), trick


class Peeking(OhHell):
    """The actions depend on another hand."""

    determinize = None

    def actions(self, state):
        return super().actions(state)[: 1 + (51 in state.hands[state.player - 1])]


@pytest.mark.parametrize(
    ("game", "fault"),
    [
        (seeing(lambda state, seat: (state.cards[seat], "bet" in state.moves)), "differ in mover"),
        (Peeking(), "differ in legal actions"),
        (seeing(lambda s, seat: (seat, s.moves, s.cards[seat] * (len(s.moves) < 2))), "forgets"),
        (Unordered(), "forgets the past"),
        (kuhn_with(information_state=lambda game, state, seat: object()), "different results"),
        (
            kuhn_with(information_state=lambda game, state, seat: state.cards[5]),
            "exception in information_state",
        ),
        (drawing(lambda view, rng: fair(view, rng)._replace(moves=())), "does not fit"),
        (drawing(lambda view, rng: fair(view, rng)._replace(player=0)), "does not fit"),
        (
            drawing(
                lambda v, rng: Hand(
                    ("A", v.card)[1 - v.seat] + ("A", v.card)[v.seat], v.moves, v.seat
                )
            ),
            "does not fit",
        ),
        (drawing(lambda view, rng: fair(view, random.Random(0))), "never gives a different"),
        (drawing(lambda v, rng: fair(v, random.Random(0) if v.seat else rng)), "never gives"),
        (drawing(lambda view, rng, own=random.Random(0): fair(view, own)), "different results"),  # noqa: B008
        (
            kuhn_with(
                information_state=lambda game, state, seat: (seat, state),
                determinize=lambda game, information, rng: information[1],
            ),
            "never gives a different",
        ),
    ],
)
def test_a_fault_is_found(game, fault):
    with pytest.raises(CheckError) as caught:
        check_game(game, games=40)
    assert fault in caught.value.fault


def test_a_deal_that_cannot_happen_gets_a_note():
    game = drawing(lambda v, rng: rng.choice([fair(v, rng), Hand(v.card * 2, v.moves, v.seat)]))
    assert "play never reaches" in check_game(game).notes[0]


@pytest.mark.parametrize(
    ("wrong_card", "note"),
    [
        (lambda view: view.hand[0], "twice in state.hands[:][:]"),
        (lambda view: (*view.table.played, None)[0], "and state.table.played[:]"),
    ],
)
def test_a_card_that_is_dealt_twice_in_a_large_game_gets_a_note(wrong_card, note):
    class Careless(OhHell):
        def determinize(self, view, rng):
            state, card = super().determinize(view, rng), wrong_card(view)
            hands = list(state.hands)
            if card is not None and (hand := hands[state.player - 1]):
                hands[state.player - 1] = card, *hand[1:]
            return state._replace(hands=tuple(hands))

    assert note in " ".join(check_game(Careless(3, 4), games=50).notes)


def test_an_older_game_that_hides_nothing_passes():
    game = type("Older", (Pig,), {"information_state": lambda game, state, seat: str(state)})(
        goal=6
    )
    assert "hid nothing" in " ".join(check_game(game, games=20).notes)


@pytest.mark.parametrize(
    ("view", "note"),
    [
        (lambda s, seat: (s.cards[s.player :][:1], s.moves), "every seat the same"),
        (lambda s, seat: (seat, s.cards[s.player :][:1], s.moves), "not state.player"),
        (lambda s, seat: (s.cards[seat], s.moves, 1 / (len(s.moves) - 3)), "At the end of a game"),
    ],
)
def test_what_only_a_person_would_be_shown_gets_a_note(view, note):
    assert note in " ".join(check_game(seeing(view)).notes)


class Interrupted(Kuhn):
    """Chance moves between the turns, and each seat is wrongly shown the mover's card."""

    determinize = None

    def outcomes(self, state):
        return [(None, 1.0)] if state.cards else super().outcomes(state)

    def apply(self, state, action):
        if action is None:
            return state._replace(player=len(state.moves) % 2)
        return super().apply(state, action)._replace(player=CHANCE)

    def information_state(self, state, player):
        return player, state.cards[state.player :][:1], state.moves


def test_what_a_waiting_seat_sees_is_noted_though_chance_moves_between_turns():
    assert "not state.player" in " ".join(check_game(Interrupted()).notes)


def test_information_state_must_take_the_player_if_there_is_a_determinize():
    with pytest.raises(UsageError, match="just those parameters"):
        check_game(kuhn_with(information_state=lambda game, state: 0))
