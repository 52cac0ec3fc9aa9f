"""Oh Hell, against OpenSpiel's rules."""

from random import Random

import pytest

from benchmarks.hidden import spiel_history, spiel_state
from gamesearch import RandomAgent, UsageError, play
from gamesearch.examples.oh_hell import OhHell


@pytest.mark.parametrize("game", [OhHell(), OhHell(3, 5, ranks=4), OhHell(7, 7), OhHell(4, 1)])
def test_the_moves_and_scores_are_openspiels(game):
    for seed in range(8):
        record = play(game, [RandomAgent(game)] * game.players, seed=seed)
        for number, step in enumerate(record.replay(game)):
            if step.before.player >= 0:
                history = record.actions[:number]
                ours = [spiel_history(game, (*history, a))[-1] for a in game.actions(step.before)]
                assert sorted(ours) == spiel_state(game, history).legal_actions()
        assert list(record.utilities) == spiel_state(game, record.actions).returns()


def test_a_drawn_deal_could_have_led_to_the_same_play():
    game, rng = OhHell(3, 7, ranks=6), Random(0)
    for seed in range(10):
        steps = list(play(game, [RandomAgent(game)] * 3, seed=seed).replay(game))[22:]
        past, now = steps[:15], steps[15].before
        world = game.determinize(game.information_state(now, now.player), rng)
        hands = [
            (*hand, *(step.action for step in past[3:] if step.before.player == seat))
            for seat, hand in enumerate(world.hands)
        ]
        state = past[0].before._replace(hands=tuple(tuple(sorted(hand)) for hand in hands))
        assert len({state.table.turned_up}.union(*hands)) == 22
        for step in past:
            assert step.action in game.actions(state)
            state = game.apply(state, step.action)
        assert state == world


@pytest.mark.parametrize("options", [{"players": 1}, {"cards": 18}, {"cards": 2.0}, {"ranks": 3}])
def test_a_deal_that_cannot_be_made_is_refused(options):
    with pytest.raises(UsageError):
        OhHell(**options)
