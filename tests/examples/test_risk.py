"""RISK's rules, agents and command."""

import re
import shutil
from random import Random
from xml.etree import ElementTree

import pytest
from attrs import evolve
from commands import gamesearch
from generated import seeds
from graphs import Counted
from hypothesis import given, settings
from hypothesis import strategies as st

from gamesearch import (
    CHANCE,
    AlphaBeta,
    Budget,
    Expectiminimax,
    IllegalActionError,
    UsageError,
    match,
    play,
)
from gamesearch.examples.risk import (
    ADVANCE,
    ATTACK,
    PLACE,
    STOP,
    WON,
    Risk,
    Shortlist,
    Strength,
    ThreeOutcomes,
    agent,
    draw,
    load_map,
)

WORLD, ISLANDS, TINY = map(load_map, ("world", "islands", "tiny"))
PEAK, RIDGE, MARSH, DELTA = range(4)


def after(game, state, *actions):
    for action in actions:
        state = game.apply(state, action)
    return state


def test_the_deal_is_even_and_seeded():
    armies = Risk(WORLD, seed=5).initial().armies
    red, blue = ([count * sign for count in armies if count * sign > 0] for sign in (1, -1))
    assert (len(red), sum(red), len(blue), sum(blue)) == (21, 40, 21, 40)
    assert Risk(WORLD, seed=5).initial().armies == armies != Risk(WORLD).initial().armies


def test_a_turn_with_fixed_battles():
    game = Risk(TINY)
    state = game.position([1, 1, -2, -1])
    assert game.actions(state) == [(PEAK, 3 + 2), (RIDGE, 3 + 2)]
    state = after(game, state, (RIDGE, 5))
    assert game.actions(state) == [(RIDGE, MARSH), STOP]
    state = after(game, state, (RIDGE, MARSH))
    assert game.actions(state) == [(MARSH, 1), (MARSH, 2), (MARSH, 3)]
    won = after(game, state, (MARSH, 3), (MARSH, DELTA))
    assert (game.is_terminal(won), game.utility(won, 0), game.utility(won, 1)) == (True, 1, -1)
    state = after(game, state, (MARSH, 2))
    assert (state.armies, game.actions(state)) == ((1, 2, 2, -1), [STOP])
    state = after(game, state, STOP, (DELTA, 3), STOP)
    assert game.income(state, 0) == 3 + 2 + 2
    assert game.income(after(game, state, (PEAK, 7), STOP, (DELTA, 3), STOP), 0) == 3 + 2


def test_the_limits_on_attacks_and_turns():
    game = Risk(TINY, dice=True, attacks=1, turn_limit=1)
    state = after(game, game.position([9, 1, -2, -1]), (PEAK, 5), (PEAK, MARSH))
    assert state.player == CHANCE
    state = after(game, state, (1, 1))
    assert (state.armies, game.actions(state)) == ((13, 1, -1, -1), [STOP])
    state = after(game, state, STOP)
    assert (game.is_terminal(state), game.utility(state, 0)) == (True, 0)


@pytest.mark.parametrize(
    "actions",
    [
        [(MARSH, 5)],
        [(PEAK, 6)],
        [(PEAK, 5), (PEAK, DELTA)],
        [(PEAK, 5), (PEAK, RIDGE)],
        [(PEAK, 5), (RIDGE, MARSH)],
        [(PEAK, 5), (PEAK, MARSH), (0, 0)],
        [(PEAK, 5), (PEAK, MARSH), (5, 2)],
        [(PEAK, 5), (PEAK, MARSH), (0, 2), (MARSH, 6)],
    ],
)
def test_an_illegal_step_is_refused(actions):
    game = Risk(TINY, dice=True)
    state = after(game, game.position([1, 1, -2, -1]), *actions[:-1])
    with pytest.raises(IllegalActionError):
        game.apply(state, actions[-1])


def wandered(game, rng, steps):
    """Each state, action and next state of a random game, under any model of its battles."""
    state = game.initial()
    for _ in range(steps):
        if game.is_terminal(state):
            return
        if state.player == CHANCE:
            action = rng.choice(rng.choice((game, ThreeOutcomes(game))).outcomes(state))[0]
        else:
            action = rng.choice(game.actions(state))
        before, state = state, game.apply(state, action)
        yield before, action, state


@settings(max_examples=60)
@given(st.sampled_from([TINY, ISLANDS, WORLD]), st.booleans(), st.sampled_from([None, 1]), seeds)
def test_armies_and_owners_stay_consistent(board, dice, attacks, rng):
    game = Risk(board, dice, attacks, seed=rng.random())
    evaluator, shortlist = Strength(game), Shortlist(game)
    for before, action, state in wandered(game, rng, 80):
        sign = 1 - 2 * (before.turn % 2)
        ours, theirs = (
            sum(max(0, side * c) for c in state.armies)
            - sum(max(0, side * c) for c in before.armies)
            for side in (sign, -sign)
        )
        if before.phase == PLACE:
            assert (ours, theirs) == (game.income(before, before.player), 0)
        elif before.player == CHANCE:
            assert (-ours, -theirs) == action
        elif before.phase == ATTACK and action != STOP and not dice:
            assert ours == theirs == -before.strength(action[1])
        else:
            assert ours == theirs == 0
        taken = [t for t in range(len(state.armies)) if state.owner(t) != before.owner(t)]
        assert taken in ([], [before.target if dice else action[1]])
        assert 0 not in state.armies
        assert (state.phase == WON) == (min(state.armies) > 0 or max(state.armies) < 0)
        assert -1 < evaluator(before, 0) == -evaluator(before, 1) < 1
        if before.player != CHANCE:
            assert set() < set(shortlist(before)) <= set(game.actions(before))
            assert game.parse_action(before, game.action_name(before, action)) == action


@settings(max_examples=60)
@given(st.sampled_from(["fixed", "three", "exact"]), seeds)
def test_alphabeta_equals_expectiminimax_on_the_tiny_map(rule, rng):
    game = Risk(TINY, dice=rule != "fixed", seed=rng.randrange(99))
    state = rng.choice([before for before, _, _ in wandered(game, rng, 8)])
    chance, budget = ThreeOutcomes(game) if rule == "three" else None, Budget(depth=4)
    pruned, full = (
        engine(game, Strength(game), chance=chance).value(state, state.turn % 2, budget)
        for engine in (AlphaBeta, Expectiminimax)
    )
    assert pruned == full


def test_the_tiny_map_is_solved():
    games = [Risk(TINY, seed=seed) for seed in range(6)]
    assert all(AlphaBeta(g).search(g.initial(), Budget(nodes=50_000)).exact for g in games)


def turn_of(name, game, state, **options):
    player, actions, turn = agent(name, game, **options), [], state.turn
    while state.turn == turn and not game.is_terminal(state):
        actions.append(player.choose(state, Random(0)))
        state = game.apply(state, actions[-1])
    return actions, state


def test_the_scripted_agents():
    game = Risk(ISLANDS)
    #                    Northland   Westmark     Eastreach       Southsea
    state = game.position([9, 5, 20, -1, 1, 1, 1, -2, -3, -1, -1, -1, -1, -1])
    assert turn_of("passive", game, state)[0] == [(4, 5), STOP]
    assert turn_of("pacifist", game, state)[0] == [(4, 5), (0, 3), (3, 7), STOP]
    assert turn_of("aggressive", game, state)[0] == [(0, 5), (1, 7), (7, 2), (0, 3), (3, 12), STOP]
    assert turn_of("greedy", game, state, evaluator=lambda s, p: s.armies[6] / 99)[0][0] == (6, 5)


@pytest.mark.parametrize("dice", [False, True])
def test_search_counts_its_work_and_minimax_agrees_with_it(dice):
    counted = Counted(Risk(WORLD, dice))
    state = counted.initial()
    for nodes in 1, 50, 3000:
        counted.applied, searcher = 0, agent("search", counted, nodes=nodes)
        assert searcher.choose(state, Random(0)) in counted.actions(state)
        assert searcher.last_result.nodes == counted.applied <= nodes
    game = Risk(ISLANDS, dice)
    pruned, full = (
        agent(name, game).engine.search(game.initial(), Budget(depth=2))
        for name in ("search", "minimax")
    )
    assert pruned.value == full.value


def test_search_sees_the_opponents_attacks_on_the_world_map():
    reached = 0
    for seed in range(10):
        game = Risk(WORLD, seed=seed)
        searcher = agent("search", game)
        searcher.choose(game.initial(), Random(0))
        reached += searcher.last_result.depth == 2
    assert reached >= 8


@pytest.mark.parametrize("armies", [[-8, -2, -2, 6], [-6, 6, -3, -3], [4, -3, -2, -6]])
def test_search_avoids_the_best_one_turn_plan_when_it_loses_to_the_reply(armies):
    game = Risk(TINY)

    def blue_wins_at_once(**options):
        _, state = turn_of("search", game, game.position(armies), **options)
        return not game.is_terminal(state) and turn_of("search", game, state)[1].phase == WON

    assert blue_wins_at_once(depth=1)
    assert not blue_wins_at_once()


@pytest.mark.parametrize("dice", [False, True])
def test_textbook_is_alphabeta_on_the_whole_game_and_it_attacks(dice):
    game = Risk(WORLD, dice)
    evaluator = Strength(game, Strength(game).weights._replace(tempo=0.0))
    full = Expectiminimax(
        game, evaluator, chance=ThreeOutcomes(game), extend=lambda state: state.player == CHANCE
    )
    searcher = agent("textbook", game, depth=2)
    placed = game.apply(game.initial(), searcher.choose(game.initial(), Random(0)))
    assert searcher.last_result.value == full.search(game.initial(), Budget(depth=2)).value
    assert agent("textbook", game).choose(placed, Random(0)) != STOP


def test_search_beats_aggressive():
    game = Risk(WORLD)
    assert match(game, agent("search", game, nodes=60), agent("aggressive", game), games=6).wins > 4


def test_it_compiles_with_its_evaluator_shortlist_and_model():
    game = Risk(ISLANDS, dice=True)
    results = [
        agent("search", game, native=native).engine.search(game.initial(), Budget(depth=2))
        for native in (False, True)
    ]
    assert results[1].value == pytest.approx(results[0].value)
    assert (results[1].action, results[1].nodes) == (results[0].action, results[0].nodes)


@pytest.mark.parametrize(
    ("build", "message"),
    [
        (lambda: Risk("world"), "load_map"),
        (lambda: Risk(TINY, attacks=0), "attacks must be"),
        (lambda: Risk(TINY).position([1, 1, 1, 1]), "some of each"),
        (lambda: agent("clever", Risk(TINY)), "Choose from human"),
        (lambda: agent("search", Risk(TINY), model="two"), "three, exact"),
    ],
)
def test_a_bad_argument_is_named(build, message):
    with pytest.raises(UsageError, match=message):
        build()


def test_people_name_territories_loosely():
    game = Risk(WORLD)
    state = game.position([9] * 9 + [-1] * 33)
    assert [game.parse_action(state, text)[0] for text in ("ALAS", " 7 ", "western")] == [0, 6, 6]
    attacking = after(game, state, game.actions(state)[0])
    for text in "central america venez", "9 10", "from cen to 10", "9->10", "9, 10", "venezuela":
        assert game.parse_action(attacking, text) == (8, 9)
    advancing = after(game, attacking, (8, 9))
    assert (advancing.phase, game.parse_action(advancing, "all")) == (ADVANCE, (9, 7))
    for position, text, message in [
        (state, "united", "could be: 7 Western United States, 8 Eastern"),
        (state, "peru", "Peru is not yours"),
        (state, "43", "number from 1 to 42"),
        (attacking, "alaska peru", "does not border"),
        (attacking, "alaska alberta", "already yours"),
        (advancing, "8", "from 1 to 7"),
    ]:
        with pytest.raises(IllegalActionError, match=message):
            game.parse_action(position, text)


def test_a_whole_name_is_not_cut_into_two():
    game = Risk(WORLD, dice=True, seed=4)
    state = game.apply(game.initial(), game.parse_action(game.initial(), "2"))
    assert game.parse_action(state, "southern north af") == (19, 20)
    with pytest.raises(IllegalActionError, match="names no attack"):
        game.parse_action(state, "South Africa")


def test_games_with_different_deals_are_tallied_together(tmp_path):
    for seed in "12":
        gamesearch("risk", "--map=tiny", "--red=greedy", "--seed", seed, "--record", tmp_path / "g")
    assert ": 2 games" in gamesearch("results", tmp_path / "g")
    assert "its own options" in gamesearch("risk", "--blue=search:depth=2", "--nodes=5", status=2)


def test_a_person_plays_with_dice_and_the_game_replays(tmp_path):
    (tmp_path / "m").write_text("V 2\nE 1\n(1 2)\nP 1\n0 1 2\n1 1 30\n2 2 2")
    options = "--map", tmp_path / "m", "--dice", "--seed=1", "--record", tmp_path / "g"
    output = gamesearch("risk", *options, keys="help\nhint\n2\n1\n1 1\n1 2\n")
    assert all(text in output for text in ("To attack:", "Hint: place 3 on 1", "2 is not yours"))
    assert re.search(r"(?s)over 99.9% to conquer.*rolls \d \d \d against \d \d.*Red wins", output)
    assert "Seat 0, human, wins" in gamesearch("replay", tmp_path / "g")
    assert "Goodbye" in gamesearch("risk", keys="")


def test_the_general_commands_know_its_agents():
    agents = "search:nodes=20,model=exact", "mcts:nodes=50", "passive"
    output = gamesearch("tournament", "risk:map=islands,dice", *agents, "--games=2")
    assert output.splitlines()[-1].split()[1] == "passive"
    assert "place 3 on" in gamesearch("analyse", "risk:map=tiny")


@pytest.mark.skipif(not shutil.which("dot"), reason="Graphviz is not installed")
def test_names_stay_text(tmp_path):
    game = Risk(evolve(TINY, territories=('"];', "\\N", "&lt;<b>", "\x1bc")))
    draw(game, game.initial(), tmp_path / "a.svg")
    texts = {text.text for text in ElementTree.parse(tmp_path / "a.svg").iterfind(".//{*}text")}
    assert {'1 "];', "2 \\N", "3 &lt;<b>", "4 \\x1bc"} <= texts
    assert "\x1b" not in game.render(game.initial())
    assert play(game, [agent("aggressive", game), agent("passive", game)]).utilities == (1, -1)
