"""Playing any game at the terminal: hint, why, undo, and stepping through a replay."""

import json
import re
from random import Random

import pytest
from attrs import frozen
from commands import typed

from gamesearch import AlphaBeta, Budget, Result, Searcher, UsageError
from gamesearch.analysis import value_text
from gamesearch.cli import Dialogue, Quit, read_game
from gamesearch.cli.play import analyse, play, replay
from gamesearch.examples.connect_three import ConnectN, ThreatEvaluator
from gamesearch.examples.pig import Pig
from gamesearch.text import tabulated

WALK = """
from enum import Enum, IntEnum, StrEnum
from typing import NamedTuple

class Way(Enum):
    GO_LEFT = "l"
    GO_RIGHT = "q"
    UNDO = "back"

class Pace(IntEnum):
    SLOW = 2
    FAST = 1

class Word(StrEnum):
    DOWN = "south"
    STAY = "wait"

class Place(NamedTuple):
    moves: tuple
    player: int

class Walk:
    def __init__(self, kind="ways"):
        ways = [Way.GO_LEFT, Way.GO_RIGHT]
        self.offered = {
            "ways": ways, "all": list(Way), "paces": list(Pace), "words": list(Word),
            "pairs": [(w, 3) for w in ways],
        }[kind]
    def initial(self): return Place((), 0)
    def actions(self, state): return self.offered
    def apply(self, state, action): return Place((*state.moves, action), 1 - state.player)
    def is_terminal(self, state): return len(state.moves) == 30
    def utility(self, state, player): return 0.0

class Likes:
    weights = {"rights": 0.01}
    def features(self, state, player):
        return {"rights": state.moves[player::2].count(Way.GO_RIGHT)}
    def __call__(self, state, player):
        return 0.01 * self.features(state, player)["rights"]

class Broken(Likes):
    def features(self, state, player): return 1 / 0
    def __call__(self, state, player): return 0.0

class Lender:
    evaluator = Likes()
    def choose(self, state, rng): return Way.GO_LEFT

def lone(state): return 0
"""


@pytest.fixture(scope="module")
def walk(tmp_path_factory):
    path = tmp_path_factory.mktemp("walk") / "walk.py"
    path.write_text(WALK)
    return f"{path}:Walk"


@pytest.mark.parametrize(
    ("kind", "keys", "moves"),
    [
        ("ways", "go_left,GO RIGHT,l,q,Way.GO_LEFT", ["GO_LEFT", "GO_RIGHT"] * 2 + ["GO_LEFT"]),
        ("all", "undo,back", ["UNDO", "UNDO"]),
        ("paces", "slow,1,f,2", ["SLOW", "FAST", "FAST", "SLOW"]),
        ("words", "s,stay,down", ["south", "wait", "south"]),
        ("pairs", "l 3,go_right 3", ["(GO_LEFT, 3)", "(GO_RIGHT, 3)"]),
    ],
)
def test_an_enum_is_typed_by_its_name_or_value_even_if_that_is_a_command(walk, kind, keys, moves):
    output = typed(keys, play, f"{walk}:kind={kind}", ["human", "random"])
    assert re.findall(r"Seat 0, human: (.*)", output) == moves


def test_json_still_names_an_enum_as_python_does(walk):
    output = typed("l", play, walk, ["human", "random"], json=True)
    assert json.loads(output)["moves"][0] == "Way.GO_LEFT"


@pytest.mark.parametrize("opponent", ["alphabeta:depth=2,evaluator=Likes", "{}:Lender"])
def test_a_hint_uses_the_opponents_evaluator(walk, opponent):
    output = typed("hint", play, walk, ["human", opponent.format(walk.rpartition(":")[0])])
    assert "Hint: GO_RIGHT" in output
    assert "no evaluator" not in output


@pytest.mark.parametrize(
    ("engine", "words"), [("alphabeta", "unfinished positions alike"), ("mcts", "playing it out")]
)
def test_an_engine_with_no_evaluator_says_so(walk, engine, words):
    output = " ".join(typed("hint", play, walk, ["human", f"{engine}:nodes=50"]).split())
    assert output.count(words) == 2  # at the start, and with the hint


def test_an_opponent_with_a_temperature_still_gives_its_best_hint(walk):
    opponent = "alphabeta:depth=2,evaluator=Likes,temperature=1000"
    output = " ".join(typed("hint,l,hint,why,l,why", play, walk, ["human", opponent], 1).split())
    assert output.count("Hint: GO_RIGHT") == 2
    assert "it may play a worse move" in output


def test_why_gives_values_lines_and_features(walk):
    output = typed("l,why", play, walk, ["human", "alphabeta:depth=3,evaluator=Likes"])
    assert "Seat 1 chose GO_RIGHT." in output
    assert re.search(r"\* +GO_RIGHT +\+0.020 +no +3 +GO_RIGHT GO_\w+ GO_RIGHT\n", output)
    assert re.search(r"\n +GO_LEFT +\+0.010 +no +3 +GO_LEFT GO_\w+ GO_RIGHT\n", output)
    assert re.search(r"rights +0.01 +0/0 +2/\d +1/\d\nestimate +\+0.000 +\+0.020 +\+0.010", output)


def test_faulty_features_do_not_end_the_game(walk):
    output = typed("l,why,l", play, walk, ["human", "alphabeta:depth=1,evaluator=Broken"])
    assert "features(state, player) failed: ZeroDivisionError" in output
    assert output.count("Seat 0, human") == 2


def test_an_evaluator_with_the_wrong_parameters_is_named(walk):
    with pytest.raises(UsageError, match=r"lone must be a function of \(state, player\)"):
        play(walk, ["alphabeta:evaluator=lone"])


def test_why_does_not_pass_off_a_search_as_a_random_agents_reasons(walk):
    assert "second opinion" in " ".join(typed("l,why", play, walk, ["human", "random"]).split())


def test_why_chooses_among_a_turns_decisions():
    output = typed("roll,why,why 1,why 9,why all", play, "pig", ["human", "mcts:nodes=99"], seed=2)
    count = output.split("Chance: 1")[1].split("Moves:")[0].count("Seat 1")
    assert re.findall(r"decision (\d+) of (\d+)", output) == [
        (str(number), str(count)) for number in (count, 1, count)
    ]
    assert f"from 1 to {count}" in output
    assert "Visits" in output


def test_advice_leaves_the_opponents_moves_and_nodes_alone():
    def steps(keys):
        game = ConnectN(5, 5, 4)
        opponent = Searcher(AlphaBeta(game, ThreatEvaluator(game)), Budget(depth=3))
        dialogue = Dialogue(game, [None, opponent], lambda: opponent, seed=1)
        with pytest.raises(Quit):
            typed(keys, dialogue.play)
        return [(step.action, step.nodes) for step in dialogue.steps]

    assert steps("hint,why,3,why,hint,2,why all,hint,1") == steps("3,2,1")


def test_advice_copies_an_agent_of_any_kind_and_leaves_it_alone():
    class Tuned(AlphaBeta):
        def __init__(self, game):
            self.evaluator = game.estimate
            super().__init__(game, self.evaluator)

    @frozen
    class Logging:
        engine: AlphaBeta
        budget: Budget
        seen: list

        def choose(self, state, rng):
            self.seen.append(state)
            return self.engine.search(state, self.budget).action

    opponent = Logging(Tuned(Pig()), Budget(depth=1), [])
    output = typed(
        "hint,why,r", Dialogue(Pig(), [None, opponent], lambda: None).choose, Pig().initial(), None
    )
    assert "Hint: roll" in output
    assert "Proven" in output
    assert opponent.seen == []


def test_advice_that_fails_does_not_end_the_game():
    def no_adviser():
        raise UsageError("It cannot be searched.")

    output = typed(
        "hint,why,r", Dialogue(Pig(), [None] * 2, no_adviser).choose, Pig().initial(), None
    )
    assert output.count("It cannot be searched.") == 2


def test_a_paranoid_engine_says_so():
    assert "unite against it" in typed("", play, "pig:players=3")
    assert "unite against it" not in typed("", play, "pig:players=3", ["human", "maxn", "maxn"])


def test_columns_line_up_whatever_the_script():
    assert tabulated([["取二", "1"], ["abc", "2"]], left={0}) == "取二  1\nabc   2"


def test_undo_takes_back_the_dice_too(tmp_path):
    def game(keys):
        typed(keys, play, "pig", ["human", "alphabeta:depth=1"], seed=5, record=tmp_path / "g")
        return [step.action for step in read_game(tmp_path / "g").steps]

    straight = game("roll,roll,roll,roll")
    assert len(straight) >= 8
    assert game("undo,roll,undo,roll,roll,roll,undo,undo,roll,roll,roll") == straight


def test_a_replay_steps_forwards_and_back(tmp_path):
    typed("", play, "connect-three", ["random", "random"], seed=1, record=tmp_path / "g")
    last = len(read_game(tmp_path / "g").steps)
    output = typed(f",,back,why,999,{last},", replay, tmp_path / "g", step=True)
    assert re.findall(rf"(\d+) of {last}\.", output) == [*"012111", str(last)]
    assert "Seat 0 chose" in output
    assert output.rstrip().splitlines()[-1].startswith("Seat")


@pytest.mark.parametrize(
    ("value", "exact", "text"),
    [
        (1.0, True, "+1.000"),
        (1.0, False, "unproven win"),
        (0.9999, False, "unproven win"),
        (-1.0, False, "unproven loss"),
        (0.99, False, "+0.990"),
    ],
)
def test_only_a_proven_win_is_shown_as_one(value, exact, text):
    assert value_text(Pig(), Result(1, value, exact, 1, 1, 0.0, (1,), "depth"), "+.3f") == text


def test_analyse_does_not_claim_a_win_that_rests_on_a_model(tmp_path):
    (tmp_path / "m").write_text("V 2\nE 1\n(1 2)\nP 1\n0 1 2\n1 1 4\n2 2 2")
    output = typed("", analyse, f"risk:map={tmp_path / 'm'},dice", ["1"])
    assert re.search(r"1 > 2 +unproven win +no", output)


def test_a_dialogue_is_an_agent():
    dialogue, chosen = Dialogue(Pig(), [None, None], lambda: None), []
    typed("undo,r", lambda: chosen.append(dialogue.choose(Pig().initial(), Random(0))))
    assert chosen == [0]
