import copy
import gc
import multiprocessing
import pickle
import subprocess
import sys
import zlib
from concurrent.futures import ProcessPoolExecutor
from random import Random

import numpy as np
import pyspiel
import pytest
from open_spiel.python.algorithms.evaluate_bots import evaluate_bots
from open_spiel.python.algorithms.minimax import expectiminimax

from gamesearch import (
    CHANCE,
    MCTS,
    AlphaBeta,
    Budget,
    IllegalActionError,
    RandomAgent,
    Searcher,
    UsageError,
    equilibrium,
    match,
    play,
)
from gamesearch.adapters.openspiel import OpenSpielBot, OpenSpielGame
from gamesearch.testing import check_game

TURN_BASED = sorted(
    kind.short_name
    for kind in pyspiel.registered_games()
    if kind.default_loadable
    and kind.dynamics == pyspiel.GameType.Dynamics.SEQUENTIAL
    and kind.information == pyspiel.GameType.Information.PERFECT_INFORMATION
)
TWINS = """EFG 2 R "Two moves with one name" { "A" "B" }
p "" 1 1 "" { "go" "go" } 0
t "" 1 "" { 1 -1 }
t "" 2 "" { -1 1 }
"""


def load(name, **options):
    return OpenSpielGame(pyspiel.load_game(name), **options)


def after(game, *actions):
    state = game.initial()
    for action in actions:
        state = game.apply(state, action)
    return state


def decision_after(game, steps):
    state, rng = game.initial(), Random(1)
    while len(state.history) < steps or state.player == CHANCE:
        state = game.apply(state, rng.choice(game.actions(state)))
    return state


def noise(spiel, player):
    return zlib.crc32(f"{spiel.history()} {player}".encode()) % 19 / 10 - 0.9


def test_the_sweep_finds_the_games():
    assert len(TURN_BASED) >= 42 or pyspiel.__version__ < "2.0.2"


@pytest.mark.parametrize("name", [name for name in TURN_BASED if name != "stones_and_gems"])
def test_every_turn_based_game_gets_legal_moves(name):
    game = load(name)
    state = decision_after(game, 2)
    for engine in AlphaBeta(game), MCTS(game):
        result = engine.search(state, Budget(nodes=40))
        assert result.action in state.spiel.legal_actions()
        assert 0 < result.nodes <= 40
    name = game.action_name(state, result.action)
    assert game.parse_action(state, name) == result.action


@pytest.mark.parametrize(
    ("name", "steps", "depth"),
    [
        ("tic_tac_toe", 3, 6),
        ("connect_four", 12, 3),
        ("othello", 6, 3),
        ("mancala", 5, 4),
        ("dots_and_boxes", 7, 4),
        ("breakthrough", 10, 2),
        ("pig(winscore=10)", 2, 4),
        ("backgammon", 4, 1),
        ("einstein_wurfelt_nicht", 8, 3),
        ("maedn", 30, 3),
    ],
)
def test_values_equal_those_of_openspiels_expectiminimax(name, steps, depth):
    game = load(name)
    state = decision_after(game, steps)
    seat = state.player
    theirs, _ = expectiminimax(state.spiel.clone(), depth, lambda s: noise(s, seat), seat)
    engine = AlphaBeta(game, lambda state, player: noise(state.spiel, player))
    assert engine.search(state, Budget(depth=depth)).value == pytest.approx(theirs, abs=1e-12)


@pytest.mark.parametrize("name", ["tic_tac_toe", "pig(winscore=10,players=3)", "catch", "2048"])
def test_games_pass_the_checker(name):
    check_game(load(name), games=5, steps=200)


@pytest.mark.parametrize(
    ("name", "reason"),
    [
        ("matrix_rps", "simultaneous"),
        ("kuhn_poker", "imperfect information"),
        ("mfg_crowd_modelling", "mean-field"),
        ("stones_and_gems", "chance is sampled"),
    ],
)
def test_other_kinds_of_game_are_refused_with_the_reason(name, reason):
    with pytest.raises(UsageError, match=f"{name}.*{reason}"):
        load(name)


def test_bad_arguments_are_named():
    game = load("connect_four")
    for call, complaint in [
        (lambda: OpenSpielGame("connect_four"), "load_game"),
        (lambda: load("nim", key="str"), "key="),
        (lambda: load("nim", utility_range=(1, 1)), "utility_range="),
        (lambda: game.wrap(game.initial()), "Pass a pyspiel.State"),
        (lambda: game.wrap(load("nim").initial().spiel), "state of nim"),
        (lambda: load("hex").wrap(load("hex(board_size=5)").initial().spiel), "board_size=5"),
        (lambda: OpenSpielBot(game.spiel, AlphaBeta(game), Budget()), "OpenSpielGame"),
        (lambda: OpenSpielBot(game, AlphaBeta(game), 100), "Pass a Budget"),
    ]:
        with pytest.raises(UsageError, match=complaint):
            call()
    with pytest.raises(IllegalActionError, match="99 is not legal"):
        game.apply(game.initial(), 99)
    with pytest.raises(IllegalActionError, match="names no legal action"):
        game.parse_action(game.initial(), "x9")


def test_only_a_key_merges_histories():
    plain, keyed = load("tic_tac_toe"), load("tic_tac_toe", key=str)
    one, other = after(plain, 0, 4, 8), after(plain, 8, 4, 0)
    assert one != other
    assert plain.key(one) != plain.key(other)
    assert keyed.key(one) == keyed.key(other)
    slow, quick = (AlphaBeta(game).search(after(game, 0)) for game in (plain, keyed))
    assert (slow.value, slow.exact) == (quick.value, quick.exact) == (0, True)
    assert quick.nodes < slow.nodes


def test_a_key_need_not_name_the_mover():
    game = load("tic_tac_toe", key=lambda spiel: 0)
    assert game.key(after(game)) != game.key(after(game, 0))


def test_a_wrapped_state_is_a_copy_and_equals_the_one_reached_by_play():
    game = load("tic_tac_toe")
    mine = game.spiel.new_initial_state().child(0).child(3).child(1).child(4)
    state = game.wrap(mine)
    assert AlphaBeta(game).search(state).action == 2
    assert mine.history() == [0, 3, 1, 4]
    mine.apply_action(8)
    assert state.spiel.history() == [0, 3, 1, 4]
    assert state == after(game, 0, 3, 1, 4)


def test_positions_that_were_set_up_are_not_merged_by_their_empty_histories():
    game = load("chess")
    fens = "k7/8/1K6/8/8/8/8/7R w - - 0 1", "k7/8/2K5/8/8/8/8/7R w - - 0 1"
    mate, quiet = (game.wrap(game.spiel.new_initial_state(fen)) for fen in fens)
    assert len({game.key(state) for state in (mate, quiet, game.initial())}) == 3
    engine = AlphaBeta(game)
    assert [engine.search(state, Budget(depth=1)).value for state in (mate, quiet)] == [1, 0]
    moved = game.apply(quiet, game.actions(quiet)[0])
    assert game.render(pickle.loads(pickle.dumps(moved))) == game.render(moved)


def test_a_state_outlives_its_game_and_ancestors():
    # Clones in this game point into the state that they came from.
    game = load("morpion_solitaire")
    state = game.wrap(decision_after(game, 3).spiel)
    names = [game.action_name(state, action) for action in game.actions(state)]
    state = pickle.loads(pickle.dumps(state))
    game = load("morpion_solitaire")
    gc.collect()
    assert [game.action_name(state, action) for action in game.actions(state)] == names


def test_ambiguous_names_are_told_apart():
    game = OpenSpielGame(pyspiel.load_efg_game(TWINS))
    state = game.initial()
    actions = list(game.actions(state))
    names = [game.action_name(state, action) for action in actions]
    assert len(actions) == 2
    assert [game.parse_action(state, name) for name in names] == actions


def test_a_return_beyond_the_range_counts_as_its_end():
    declared, wide = load("2048(max_tile=16)"), load("2048(max_tile=16)", utility_range=(0, 9999))
    finals = [play(wide, [RandomAgent(wide)], seed=seed).final for seed in range(5)]
    best = max(finals, key=lambda final: final.spiel.returns())
    top = declared.spiel.max_utility()
    assert declared.utility_range == (0, top)
    assert wide.utility(best, 0) == best.spiel.returns()[0] > top
    assert declared.utility(best, 0) == top


def test_a_match_is_the_same_in_other_processes():
    game = load("pig(winscore=8)")
    agents = Searcher(AlphaBeta(game), Budget(nodes=30)), RandomAgent(game)
    here = match(game, *agents, games=4)
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        there = match(game, *agents, games=4, executor=pool)
    assert (here.wins, here.losses, here.distinct) == (there.wins, there.losses, there.distinct)
    state = decision_after(game, 3)
    assert copy.deepcopy(state) == pickle.loads(pickle.dumps(state)) == state


@pytest.mark.parametrize(
    "referee",
    [
        pyspiel.evaluate_bots,
        lambda state, bots, seed: evaluate_bots(state, bots, np.random.RandomState(seed)),
    ],
    ids=["C++", "Python"],
)
def test_a_bot_plays_under_openspiels_referees(referee):
    game = load("tic_tac_toe", key=str)
    bot = OpenSpielBot(game, AlphaBeta(game), Budget(), seed=0)
    start = game.spiel.new_initial_state
    assert isinstance(bot, pyspiel.Bot)
    assert referee(start(), [bot, bot], 0) == [0, 0]
    assert referee(start().child(4).child(1), [bot, bot], 0) == [1, -1]
    assert referee(start(), [bot, pyspiel.make_uniform_random_bot(1, 0)], 0)[0] >= 0
    assert bot.last_result.exact

    dice = load("pig(winscore=8)")
    bot = OpenSpielBot(dice, MCTS(dice), Budget(nodes=50))
    assert sorted(referee(dice.spiel.new_initial_state(), [bot, bot], 0)) == [-1, 1]


def test_a_bot_plays_a_lone_move_at_once_against_a_clock():
    game = load("checkers")
    state, rng = game.initial(), Random(0)
    while len(actions := game.actions(state)) > 1:
        state = game.apply(state, rng.choice(actions))
    bot = OpenSpielBot(game, AlphaBeta(game), Budget(seconds=30, nodes=50))
    assert (bot.step(state.spiel), bot.last_result.nodes) == (actions[0], 1)


def test_a_bots_policy_is_its_move():
    game = load("tic_tac_toe")
    bot = OpenSpielBot(game, AlphaBeta(game), Budget(depth=1))
    assert bot.step_with_policy(after(game, 0, 3, 1, 4).spiel) == ([(2, 1.0)], 2)


def test_each_missing_package_gives_its_install_line():
    script = """
import sys
sys.modules.update(pyspiel=None, chess=None, easyAI=None)
for name in "openspiel", "chess", "easyai":
    try:
        __import__(f"gamesearch.adapters.{name}")
    except ImportError as error:
        print(error)
"""
    printed = subprocess.check_output([sys.executable, "-c", script], text=True)
    for extra in "openspiel", "chess", "easyai":
        assert f'pip install ".[{extra}]"' in printed


def test_a_state_of_another_game_that_was_read_from_text_is_refused():
    def loaded(payoff):
        head = 'EFG 2 R "" { "A" "B" } ""\np "" 1 1 "" { "l" "r" } 0\nt "" 1 "" { 0 0 }\n'
        return pyspiel.load_efg_game(f'{head}t "" 2 "" {{ {payoff} {-payoff} }}\n')

    game = OpenSpielGame(loaded(1))
    assert game.wrap(loaded(1).new_initial_state()) == game.initial()
    with pytest.raises(UsageError, match="a state of another efg_game"):
        game.wrap(loaded(-1).new_initial_state())


@pytest.mark.parametrize(
    ("name", "sets"),
    [
        ("goofspiel(num_cards=4,points_order=descending)", 2 * (1 + 4**2 + 12**2)),
        ("markov_soccer(horizon=2)", 4),
    ],
)
def test_a_game_whose_text_tells_only_of_the_present_forgets_nothing(name, sets):
    with pytest.raises(UsageError, match="hidden=True"):
        OpenSpielGame(pyspiel.load_game(name))
    game = pickle.loads(pickle.dumps(OpenSpielGame(pyspiel.load_game(name), hidden=True)))
    assert len(equilibrium(game, iterations=1)) == sets
    assert not hasattr(game, "determinize")


def test_the_seats_are_told_apart_and_imperfect_recall_is_left_as_it_is():
    game = OpenSpielGame(pyspiel.load_game("phantom_ttt"), hidden=True)
    assert len({game.information_state(game.initial(), seat) for seat in (0, 1)}) == 2
    with pytest.raises(UsageError, match="imperfect recall"):
        equilibrium(OpenSpielGame(pyspiel.load_game("dark_hex_ir(board_size=2)"), hidden=True))
