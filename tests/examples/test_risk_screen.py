"""RISK at the terminal: its maps, its list of attacks, and its commands."""

import json
import re
from random import Random

import pytest
from attrs import evolve
from commands import typed
from rich.cells import cell_len

from gamesearch import RulesError, UsageError, play
from gamesearch.cli import read_game
from gamesearch.examples.risk import ATTACK, STOP, Risk, agent, load_map, screen
from gamesearch.examples.risk.attacks import attack_table, conquest_odds
from gamesearch.examples.risk.command import risk
from gamesearch.examples.risk.sketches import ARMIES, sketch_of

WORLD = load_map("world")
WORLD_3 = {"board": "world", "dice": True, "seed": 3, "nodes": 60}
DUEL = "V 3\nE 2\n(1 2)\n(2 3)\nP 1\n0 1 2 3\n1 1 1\n2 2 1\n3 2 30"


def borders_drawn(sketch):
    """Follow each line of a sketch from one territory to the next, as the eye does."""
    rows = re.sub(r"(?<=continents)\.|(?<=\n[NS])\.", " ", sketch.text).splitlines()  # not lines
    marks = {(y, x): c for y, row in enumerate(rows) for x, c in enumerate(row) if c in r"-|/\.:"}
    owners = {}
    for y, row in enumerate(rows):
        for armies in ARMIES.finditer(row):
            territory = int(armies[1]) - 1
            label = re.search(rf"(\d+ )?{sketch.labels[territory]}", rows[y - 1])
            owners |= {(y - 1, x): territory for x in range(*label.span())}
            owners |= {(y, x): territory for x in range(*armies.span())}
    owners |= {(0, x): 0 for x in range(rows[0].find("(Alaska)"), 80) if "(Alaska)" in rows[0]}

    def end(y, x, down, across):
        mark, is_slope = marks[y, x], down and across
        while (y, x) in marks and (marks[y, x] == mark or not is_slope):
            if marks[y, x] == ":" and marks.get((y, x - 1)) == "." and down == 1:
                down, across = 0, -1  # the one line with a bend
            if is_slope and mark == "." and marks.get((y, x - 1)) == ".":
                break  # it has run into a level line
            y, x = y + down, x + across
        reach = [0, 1, 2, 3, -1] if is_slope else [0]  # a slope points at its territory
        return next((owners[c] for n in reach if (c := (y, x + n * across)) in owners), None)

    ways = {"-": [(0, 1)], "|": [(1, 0)], ":": [(1, 0)], "/": [(1, -1)], "\\": [(1, 1)]}
    found = set()
    for (y, x), mark in marks.items():
        slopes = [(1, across) for across in (-1, 1) if marks.get((y + 1, x + across)) == "."]
        for down, across in ways.get(mark) or slopes or [(0, 1)]:
            found.add(frozenset([end(y, x, down, across), end(y, x, -down, -across)]))
    return {pair for pair in found if None not in pair and len(pair) == 2}


@pytest.mark.parametrize("name", ["world", "islands", "tiny"])
def test_a_sketch_draws_every_border_and_no_other(name):
    board = load_map(name)
    sketch = sketch_of(board)
    true = {frozenset((a, b)) for a, others in enumerate(board.neighbours) for b in others}
    assert borders_drawn(sketch) == true
    game = Risk(board)
    for territory, label in enumerate(sketch.labels):
        assert re.search(".*".join(label), board.territories[territory], re.IGNORECASE)
        state = game.position(
            [-1 if each == territory else 1 for each in range(len(sketch.labels))], 1
        )
        assert game.parse_action(state, label)[0] == territory
        row, column = next(
            (y, found.start())
            for y, line in enumerate(sketch.text.splitlines())
            for found in ARMIES.finditer(line)
            if int(found[1]) == territory + 1
        )
        assert game.render(state).splitlines()[row][column : column + 4].strip() == "B1"


def test_any_other_map_shows_every_front_within_80_columns():
    names = [f"{'王国' * number}[red]{number}" for number in range(42)]
    game = Risk(evolve(WORLD, territories=tuple(names)), dice=True, seed=1)
    state = game.position([count * 1000 for count in game.initial().armies])
    text = game.render(state)
    rows = re.findall(r"\n  (\d+) .*\| ((?:.*,\n)*.*)", text)
    shown = {(int(a) - 1, int(b) - 1) for a, rest in rows for b in re.findall(r"(\d+) [王[]", rest)}
    red = [each for each in range(42) if state.owner(each) == 0]
    assert shown == {(a, b) for a in red for b in WORLD.neighbours[a] if b not in red}
    small = game.apply(game.initial(), game.actions(game.initial())[0])
    views = [*screen.listing(game.board, state), *screen.borders(game.board, state)]
    everything = "\n".join([text, *views, attack_table(game, small, 3), Risk(WORLD).render(state)])
    assert max(map(cell_len, everything.splitlines())) <= 80


@pytest.mark.parametrize("seed", range(5))
def test_a_short_list_of_attacks_is_ranked_and_keeps_the_best(seed):
    game, steps = Risk(WORLD, dice=True, seed=seed, turn_limit=6), []
    play(game, [agent("greedy", game)] * 2, seed=seed, on_step=steps.append)
    labels = sketch_of(WORLD).labels
    for state in (s.before for s in steps if s.before.phase == ATTACK and s.action != STOP):
        odds = {a: conquest_odds(*map(state.strength, a)) for a in game.actions(state)[:-1]}
        table = attack_table(game, state, 3)
        rows = [re.findall(r"(\w+)\(\d+\)>(\w+)", line) for line in table.splitlines()[1:]]
        listed = [row[column] for column in range(4) for row in rows if column < len(row)]
        shown = [odds[labels.index(a), labels.index(b)] for a, b in listed]
        assert len(rows) <= 4
        assert len(shown) >= min(8, len(odds))
        assert shown == pytest.approx(sorted(shown, reverse=True))
        assert shown[:3] == pytest.approx(sorted(odds.values(), reverse=True)[:3])


def test_an_attack_that_wins_a_continent_is_not_cut_from_the_list():
    game = Risk(WORLD, dice=True)
    armies = [20, -1] * 19 + [4, 1, 1, 1]
    armies[38:40] = -2, 4  # red lacks only Indonesia
    state = game.apply(game.position(armies), game.actions(game.position(armies))[0])
    assert "NGuin(4)>Indones(2) 66%*" in attack_table(game, state, 3)


def test_each_screen_of_the_world_fits_80_by_24():
    output = typed("china,china afghan,all,stop,why,help", risk, **WORLD_3)
    screens = re.split(r"(?m)^Red, .*[:?] $\n", output)
    assert "China(10)>Mongol(1) 99%" in screens[1]
    assert max(len(each.splitlines()) for each in screens) <= 23
    assert max(map(len, output.splitlines())) <= 80
    assert "rolls" not in screens[4]  # the computer's turn
    assert "rolls" in typed("china,stop,dice", risk, **WORLD_3)
    assert "rolls" in typed("china,stop", risk, **WORLD_3, rolls=True)


@pytest.mark.parametrize("stop", ["stop,", ",", ""])
def test_a_turn_with_no_attack_left_ends_with_or_without_stop(tmp_path, stop):
    (tmp_path / "m").write_text(DUEL)
    options = {"board": str(tmp_path / "m"), "blue": "passive", "record": tmp_path / "g"}
    output = typed(f"1,1 2,all,{stop}2", risk, **options)
    actions = [step.action for step in read_game(tmp_path / "g").steps]
    assert actions[:7] == [(0, 3), (0, 1), (1, 2), STOP, (2, 3), STOP, (1, 5)]
    assert "cannot stop" not in output


@pytest.mark.parametrize("rest", ["", ",place 5 on 2"])
def test_a_script_that_leaves_out_forced_stops_plays_to_its_end(tmp_path, rest):
    (tmp_path / "m").write_text(DUEL)
    options = {"board": str(tmp_path / "m"), "blue": "passive", "turn_limit": 3 if rest else 2}
    assert "It is a draw" in typed(f"1,1 2,all{rest}", risk, **options)


def test_a_bad_name_to_save_under_loses_nothing():
    output = typed("china,save ~nobody9/x,save,undo", risk, **WORLD_3)
    assert re.search("(?s)Cannot write.*Name a file.*Took back", output)


def test_a_resumed_game_keeps_its_nodes_and_says_who_took_over(tmp_path):
    path = tmp_path / "g"
    typed("china,stop", risk, **WORLD_3, record=path)
    nodes = [step.nodes for step in read_game(path).steps]
    typed("ukraine", risk, resume=path, blue="alphabeta:nodes=5")
    typed("stop", risk, resume=path)
    stored = read_game(path)
    assert 60 in nodes
    assert [step.nodes for step in stored.steps[: len(nodes)]] == nodes
    assert stored.seats == ["human", "search:nodes=60, then alphabeta:nodes=5"]


def test_why_does_not_rank_a_throwaway_attack_above_the_hint():
    output = typed("lagoon,palms,all,hint,why", risk, seed=1, dice=True)
    assert re.search(r"Hint: Palms > Reef(?s:.*)\*a +Palms > Reef", output)


def test_greedy_names_an_evaluator_that_gives_no_number():
    game = Risk(WORLD)
    for bad in None, float("nan"):
        with pytest.raises(RulesError, match=r"in Position\("):
            agent("greedy", game, evaluator=lambda *_, bad=bad: bad).choose(game.initial(), None)


def test_stop_is_never_read_as_part_of_a_name():
    game = Risk(evolve(load_map("tiny"), territories=("Stopford", "Bend", "C", "D")))
    for word in "stop", "end":
        with pytest.raises(ValueError, match="First place your armies"):
            game.parse_action(game.position([1, 1, -1, -1]), word)


def test_undo_and_resume_give_the_game_that_was_played_straight(tmp_path):
    def played(name, keys, **options):
        typed(keys, risk, **(options or WORLD_3 | {"blue": "greedy", "record": tmp_path / name}))
        stored = read_game(tmp_path / name)
        return stored.seats, stored.seed, [step.action for step in stored.steps]

    first, second = "china,china afghan,all,stop", "ukraine,ukraine seur,1,stop"
    straight = played("a", f"{first},{second}")
    assert straight[2].count(STOP) == 4
    assert (
        played("b", f"india,undo,{first},undo,undo,undo,china afghan,all,stop,{second}") == straight
    )
    played("c", "china,china afghan")
    assert played("c", f"all,stop,{second}", resume=tmp_path / "c") == straight
    typed("quit", risk, resume=tmp_path / "c")
    assert len((tmp_path / "c").read_text().splitlines()) == 3  # nothing new, so nothing is added
    typed(f"{first},save {tmp_path / 'd'}", risk, **WORLD_3, blue="greedy")
    assert played("d", second, resume=tmp_path / "d") == straight


def test_a_saved_game_loads_no_code_and_a_finished_one_only_replays(tmp_path):
    path = tmp_path / "g"
    typed("china", risk, **WORLD_3, record=path)
    header, line = path.read_text().splitlines()
    for name in "evil.py:Agent", "search:evaluator=evil.py:f":
        path.write_text(f"{header}\n{json.dumps(json.loads(line) | {'seats': ['human', name]})}\n")
        with pytest.raises(UsageError, match="never runs code"):
            risk(resume=path)
    assert "Blue places" in typed("stop", risk, resume=path, blue="passive")
    with pytest.raises(UsageError, match="its own rules"):
        risk(resume=path, dice=True)

    live = typed(
        "", risk, dice=True, seed=1, red="aggressive", blue="greedy", record=path, rolls=True
    )
    with pytest.raises(UsageError, match="is over"):
        risk(resume=path)
    output = typed(",dice,,back,why" + "," * 200, risk, replay=path)
    assert re.findall(r"(\d+) of \d+\. Enter", output)[:7] == [*"0112112"]
    assert re.findall("rolls.*", output) == re.findall("rolls.*", live.split("1. Blue")[0])
    assert output.splitlines()[-1] == live.splitlines()[-1]


def test_no_certain_win_is_claimed_beside_an_uncertain_attack(tmp_path):
    (tmp_path / "m").write_text("V 2\nE 1\n(1 2)\nP 1\n0 1 2\n1 1 6\n2 2 2")
    output = typed("1,hint,why", risk, board=str(tmp_path / "m"), dice=True)
    assert re.search(r"Hint: 1 > 2 \(9\d.\d% to conquer\)(?s:.*)1 > 2 +unproven win", output)
    assert "+1.0" not in output


def test_why_gives_the_planners_move_the_value_that_it_found():
    game = Risk(load_map("islands"), dice=True, seed=2)
    searcher = agent("search", game, nodes=500)
    searcher.choose(game.initial(), Random(0))
    found = searcher.last_result
    values = {r.action: r.value for r in searcher.engine.reconsider(game.initial(), found)}
    assert values[found.action] == pytest.approx(found.value)


@pytest.mark.parametrize("name", ["textbook", "search", "minimax", "mcts"])
def test_scale_tames_an_evaluator_whose_error_shows_a_position(name):
    def armies(state, player):
        return 10 * sum(state.armies) * (1 - 2 * player)

    game = Risk(load_map("islands"))
    with pytest.raises(RulesError, match=r"in Position\(armies") as error:
        agent(name, game, evaluator=armies, nodes=200).choose(game.initial(), Random(0))
    assert "Plan" not in str(error.value)
    scaled = agent(name, game, evaluator=armies, scale=50, nodes=200)
    assert scaled.choose(game.initial(), Random(0)) in game.actions(game.initial())
