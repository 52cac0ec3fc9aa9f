"""The referee and the agents."""

from collections import Counter

import pytest
from games import Land, Nim, Raid, Wide
from graphs import Graph, dice

from gamesearch import (
    CHANCE,
    AlphaBeta,
    Budget,
    IllegalActionError,
    LimitError,
    RandomAgent,
    Searcher,
    UsageError,
    play,
)


class Always:
    def __init__(self, action, draws=0):
        self.action, self.draws = action, draws

    def choose(self, state, rng):
        rng.randbytes(self.draws)
        return self.action


def test_a_searcher_wins_nim_and_keeps_its_reasons():
    game, steps = Nim(), []
    searcher = Searcher(AlphaBeta(game), Budget(nodes=400))
    record = play(game, [searcher, RandomAgent(game)], seed=0, on_step=steps.append)
    assert record.utilities == (1, -1)
    assert tuple(step.action for step in steps) == record.actions
    assert steps[-1].result is searcher.last_result
    assert steps[1].result is None
    assert record.nodes[-2:] == (None, searcher.last_result.nodes)


def test_a_record_replays_and_its_seed_repeats_it():
    game = Raid(Land(5))
    agents = [RandomAgent(game)] * 2
    record = play(game, agents)
    assert play(game, agents, seed=record.seed) == record
    steps = list(record.replay(game))
    assert (steps[0].before, steps[-1].after) == (record.start, record.final)
    assert [step.seconds is None for step in steps] == [s.before.player == CHANCE for s in steps]
    assert len({play(game, agents, seed=seed).actions for seed in range(10)}) > 5


def test_an_agent_cannot_disturb_the_dice():
    class Rolled(Nim):
        def apply(self, state, action):
            return state._replace(stones=state.stones - 1, player=-1 - state.player)

        def outcomes(self, state):
            return [(face, 1 / 6) for face in range(6)]

    assert CHANCE == -1
    quiet, greedy = (play(Rolled(), [Always(1, draws)] * 2, seed=3) for draws in (0, 99))
    assert quiet.actions == greedy.actions
    assert len(set(quiet.actions)) > 2


def test_the_dice_follow_the_true_odds_or_the_games_own_sample():
    game = Graph(dice((0.2, 0), (0, 0), (0.8, 0)))
    rolls = Counter(play(game, [Always(0)] * 3, seed=seed).actions[0] for seed in range(1000))
    assert (rolls[1], 160 < rolls[0] < 240) == (0, True)
    game.sample = lambda state, rng: 1
    assert play(game, [Always(0)] * 3).actions == (1,)


def test_an_illegal_action_is_named():
    with pytest.raises(IllegalActionError, match=r"seat 1, chose 7 in Pile\(stones=12.*seed 5"):
        play(Nim(), [Always(1), Always(7)], seed=5)


def test_an_agents_exception_passes_through_with_its_place():
    with pytest.raises(ValueError, match=r"Always, in seat 0, raised this in Pile.*seed 4"):
        play(Nim(), [Always(1, draws=-1), Always(1)], seed=4)


def test_a_move_that_was_not_searched_has_no_nodes():
    class Bookish(Searcher):
        def choose(self, state, rng):
            return 1 if self.last_result else super().choose(state, rng)

    record = play(Nim(5), [Bookish(AlphaBeta(Nim())), Always(1)])
    assert [nodes is not None for nodes in record.nodes] == [True, False, False, False, False]


def test_an_endless_game_is_stopped():
    with pytest.raises(LimitError, match="after 50 steps"):
        play(Wide(), [Always(1)] * 2, max_steps=50)


def test_the_agents_must_fit_the_seats():
    with pytest.raises(UsageError, match="2 seats"):
        play(Nim(), [Always(1)])
    with pytest.raises(UsageError, match=r"Searcher\(engine, budget\)"):
        play(Nim(), [Always(1), AlphaBeta(Nim())])
