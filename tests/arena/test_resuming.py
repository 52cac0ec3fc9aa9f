"""A match resumes if, and only if, its games are those that would be played now."""

import json
import os
import random
import shutil
import sys
import types
from pathlib import Path

import attrs
import numpy as np
import pytest
from commands import gamesearch
from games import Nim, scattered
from pages import ROOT
from players import Between, Duel, First

from gamesearch import (
    MCTS,
    AlphaBeta,
    Budget,
    MatchError,
    RandomAgent,
    Searcher,
    UsageError,
    match,
    read_records,
)
from gamesearch.arena import resuming
from gamesearch.arena.fingerprints import library_version
from gamesearch.arena.records import read_results
from gamesearch.examples.connect_three import ConnectN
from gamesearch.examples.pig import Pig

pytestmark = pytest.mark.filterwarnings("ignore:Only")

RULES = """
import dataclasses, functools, random, time
from gamesearch import *

STONE_COUNT, DISCOUNT, SEEN = 21, 0.9, {"takes": (1, 2, 3)}
calls, memo = 0, {}

@dataclasses.dataclass(frozen=True)
class Pile:
    stones: int
    player: int

class Nim:
    def __init__(self): self.applied = 0
    def initial(self): return Pile(STONE_COUNT, 0)
    def actions(self, s): return [n for n in SEEN["takes"] if n <= s.stones]
    def apply(self, s, a):
        self.applied += 1
        return Pile(s.stones - a, 1 - s.player)
    def is_terminal(self, s): return s.stones == 0
    def utility(self, s, p): return -1.0 if p == s.player else 1.0

@functools.cache
def is_won(stones): return stones % 4 != 0

def tick():
    global calls
    calls += 1

def estimate(s, p):
    tick()
    if calls < 0: print(calls)
    memo[s] = is_won(s.stones)
    return DISCOUNT if memo[s] == (p == s.player) else -DISCOUNT

class Own:
    def __init__(self): self.born = time.time()
    def choose(self, s, rng):
        self.asked = time.perf_counter()
        return max(game.actions(s), key=lambda a: self.score(s, a))
    def score(self, s, a): return estimate(Pile(s.stones - a, 1 - s.player), s.player)

class Noisy(Own):
    def score(self, s, a): return super().score(s, a) + 3 * random.random()

class Holding(Own):
    def __init__(self): self.rng = random.Random(random.random())
    def score(self, s, a): return super().score(s, a) + 3 * self.rng.random()

class Hasty(Own):
    def score(self, s, a): return super().score(s, a) + 3 * (time.perf_counter() % 1e-5 > 5e-6)

game = Nim()
AGENTS = {
    "depth": lambda: Searcher(AlphaBeta(game, estimate), Budget(depth=1)),
    "timed": lambda: Searcher(AlphaBeta(game, estimate), Budget(depth=1, seconds=5)),
    "mcts": lambda: Searcher(MCTS(game, estimate), Budget(nodes=9)),
    "own": Own, "noisy": Noisy, "holding": Holding, "hasty": Hasty,
}
"""
STEADY, ERRATIC = ["depth", "timed", "mcts", "own"], ["noisy", "holding", "hasty"]


@pytest.fixture
def path(tmp_path):
    return tmp_path / "games.jsonl"


@pytest.fixture
def program(tmp_path, monkeypatch):
    """Writes a user's file and loads it afresh, as a new run would."""

    def loaded(old="", new=""):
        assert old in RULES
        module = types.ModuleType("mine")
        module.__file__ = str(tmp_path / f"{len(list(tmp_path.glob('*.py')))}.py")
        Path(module.__file__).write_text(source := RULES.replace(old, new))
        monkeypatch.setitem(sys.modules, "mine", module)
        exec(compile(source, module.__file__, "exec"), vars(module))
        return module

    return loaded


def run(mine, kind, path, **options):
    agents = mine.AGENTS[kind](), RandomAgent(mine.game)
    return match(mine.game, *agents, games=20, record=path, **options)


def halve(path):
    lines = path.read_bytes().splitlines(keepends=True)
    path.write_bytes(kept := b"".join(lines[: 1 + len(lines) // 2]))
    return kept


@pytest.mark.parametrize("kind", STEADY + ERRATIC)
@pytest.mark.parametrize(
    ("old", "new"),
    [("21, 0.9", "21, -0.9"), ("21, 0.9", "8, 0.9"), ("(1, 2, 3)", "(1, 2)"), ("% 4", "% 3")],
)
def test_an_edit_that_alters_play_is_refused(program, path, kind, old, new):
    run(program(), kind, path)
    kept = halve(path)
    with pytest.raises(UsageError, match=r"settings or code of .* have changed"):
        run(program(old, new), kind, path)
    assert path.read_bytes() == kept


@pytest.mark.parametrize("kind", [*STEADY, "noisy", "holding"])
@pytest.mark.parametrize(("name", "value"), [("DISCOUNT", -0.9), ("STONE_COUNT", 8)])
def test_a_constant_that_is_set_as_the_program_runs_counts_too(program, path, kind, name, value):
    run(mine := program(), kind, path)
    setattr(mine, name, value)
    with pytest.raises(UsageError, match="have changed"):
        run(mine, kind, path)


@pytest.mark.parametrize("kind", STEADY)
def test_caches_counters_and_comments_do_not_matter(program, path, kind):
    unbroken = run(mine := program(), kind, path)
    assert min(mine.calls, len(mine.memo), mine.game.applied) > 0
    halve(path)
    assert run(mine, kind, path) == unbroken
    halve(path)
    assert run(program("def estimate", "# Tuned.\n\ndef estimate"), kind, path) == unbroken


@pytest.mark.parametrize("kind", ["depth", "own"])
def test_an_edit_that_leaves_play_alone_is_accepted(program, path, kind):
    unbroken = run(program("@functools.cache", ""), kind, path)
    halve(path)
    assert run(program(), kind, path) == unbroken


@pytest.mark.parametrize("kind", ERRATIC)
def test_an_agent_that_does_not_repeat_itself_resumes_with_a_warning(program, path, kind):
    run(program(), kind, path)
    kept = halve(path)
    with pytest.warns(UserWarning, match="does not repeat its recorded moves"):
        assert run(program(), kind, path).games == 20
    assert path.read_bytes().startswith(kept)


def test_an_agent_whose_own_generator_is_seeded_resumes_in_silence(program, path):
    seeded = "Random(random.random())", "Random(1)"
    unbroken = run(program(*seeded), "holding", path)
    halve(path)
    assert run(program(*seeded), "holding", path) == unbroken


def test_a_search_that_the_clock_cuts_short_resumes(path):
    game = ConnectN(7, 6, 4)
    agents = Searcher(MCTS(game), Budget(seconds=0.001)), RandomAgent(game)
    result = match(game, *agents, games=4, record=path)
    assert match(game, *agents, games=4, record=path) == result


class Picky(Between):
    odd = None

    def choose(self, state, rng):
        number = super().choose(state, rng)
        return 0 if (state, number) == self.odd else number


def test_after_an_edit_one_changed_move_among_many_games_is_found(path, monkeypatch):
    monkeypatch.setattr(resuming, "_LEAST_SECONDS", 0)
    match(Duel(), Picky(), Between(), games=100, opening=0, record=path)
    record, changed = list(read_records(path, Duel()))[-1], Picky()
    changed.odd = Duel().apply(record.start, record.actions[0]), record.actions[1]
    with pytest.raises(UsageError, match=r"step 2 of the game on line 101, it now gives 0"):
        match(Duel(), changed, Between(), games=100, opening=0, record=path)
    assert match(Duel(), changed, Between(), games=100, opening=0, record=path, verify=False)


def test_with_nothing_changed_a_tenth_of_a_long_match_is_played_again(path, monkeypatch):
    match(Duel(), Between(), Between(), games=200, opening=0, record=path)
    asked, choose = [], Between.choose
    monkeypatch.setattr(resuming, "_LEAST_SECONDS", 0)
    monkeypatch.setattr(Between, "choose", lambda *given: asked.append(1) or choose(*given))
    match(Duel(), Between(), Between(), games=200, opening=0, record=path)
    assert 2 * 15 <= len(asked) - 2 * 2 * 16 <= 2 * 21  # less the trials


@pytest.mark.parametrize(
    "engine",
    [
        lambda game: AlphaBeta(game),
        lambda game: AlphaBeta(game, scattered, table_size=5),
        lambda game: AlphaBeta(game, lambda state, player: scattered(state, player) / 2),
        lambda game: MCTS(game, scattered),
    ],
)
def test_a_timed_engine_with_other_settings_is_refused(path, engine):
    game, budget, names = Nim(200), Budget(depth=2, seconds=9), ["a", "b"]
    agents = [Searcher(each, budget) for each in (AlphaBeta(game, scattered), engine(game))]
    match(game, agents[0], First(game), games=2, names=names, record=path)
    with pytest.raises(UsageError, match="settings or code of 'a'"):
        match(game, agents[1], First(game), games=2, names=names, record=path)


@attrs.frozen
class Ending:
    weight: float

    def __call__(self, state, player):
        return self.weight * (state.stones == 7) * (state.player == player)


def test_a_timed_evaluator_is_held_to_its_arguments_where_no_trial_reaches(path):
    game, budget = Nim(10**4), Budget(depth=1, seconds=9)
    agents = [Searcher(AlphaBeta(game, Ending(weight)), budget) for weight in (0.9, -0.9)]
    with pytest.raises(MatchError):
        match(game, agents[0], First(game), record=path, max_steps=5)
    with pytest.raises(UsageError, match="built with other arguments"):
        match(game, agents[1], First(game), record=path, max_steps=5)


def test_a_timed_search_that_the_clock_did_not_cut_is_played_again(path):
    game, liked = Nim(2500), [0.9]  # too long for a trial to reach its end
    game.actions = lambda state: [1, 2] if 1 < state.stones < 9 else [1]
    engine = AlphaBeta(game, lambda state, player: liked[0] * (state.stones == 5))
    agents = Searcher(engine, Budget(depth=1, seconds=600)), First(game)
    match(game, *agents, games=2, record=path)
    liked[0] = -0.9
    with pytest.raises(UsageError, match="it now gives"):
        match(game, *agents, games=2, record=path)


def test_an_edit_to_an_imported_file_counts_for_an_agent_with_a_clock(tmp_path):
    (tmp_path / "mine.py").write_text(f"{RULES}\nimport helper")
    arguments = "match", "mine.py:Nim", "mine.py:Hasty", "random", "--games=10", "--record=m"
    for text, status in ("X = 1", 0), ("X = 1  # one", 0), ("X = 22", 2):
        (tmp_path / "helper.py").write_text(text)
        output = gamesearch(*arguments, cwd=tmp_path, status=status)
    assert "a file of its code has been edited" in output


def test_other_odds_are_refused_though_every_recorded_roll_is_still_possible(path, monkeypatch):
    match(Duel(), Between(), Between(), games=2, record=path)
    loaded = [(face, 1 / 6 + (face - 2.5) / 1000) for face in range(6)]
    monkeypatch.setattr(Duel, "outcomes", lambda self, state: loaded)
    with pytest.raises(UsageError, match="settings or code of the game"):
        match(Duel(), Between(), Between(), games=2, record=path)


@pytest.mark.parametrize(
    "seeded",
    [
        lambda: random.seed(1) or random,
        lambda: np.random.seed(1) or np.random,
        lambda: random.Random(1),
        lambda: np.random.default_rng(1),
    ],
)
def test_recording_leaves_the_shared_generators_alone(program, path, seeded):
    game, mine = Nim(30), program()
    noisy = Searcher(AlphaBeta(game, lambda state, player: mine.RNG.random()), Budget(depth=1))
    results = []
    for record in None, path:
        mine.RNG = seeded()
        results.append(match(game, noisy, RandomAgent(game), games=20, record=record))
    assert results[0] == results[1]


def test_actions_in_the_order_of_a_set_resume_in_another_process(tmp_path):
    source = RULES.replace('in SEEN["takes"] if', 'in map(len, {"a", "bb", "ccc"}) if')
    arguments = "match", "mine.py:Nim", "random", "random", "--games=10", "--record=m"

    def printed(salt, status=0):
        environment = os.environ | {"PYTHONHASHSEED": str(salt)}
        return gamesearch(*arguments, cwd=tmp_path, env=environment, status=status)

    (tmp_path / "mine.py").write_text(source)
    printed(1)
    assert any("order of a set" in printed(salt) for salt in range(2, 9))
    (tmp_path / "mine.py").write_text(source.replace('{"a", "bb", "ccc"}', '("a", "bb")'))
    assert "--no-verify" in printed(1, status=2)


# Files from other versions.


def test_a_file_of_version_1_resumes_and_says_that_the_version_differs(path):
    shutil.copy(ROOT / "tests/data/version-1-match.jsonl", path)
    kept, contest = halve(path), json.loads(path.read_text().splitlines()[0])["contest"]
    game = Pig(goal=10)
    agents = RandomAgent(game), RandomAgent(game)
    options = {"games": 4, "seed": contest["seed"], "names": contest["agents"], "record": path}
    title = json.loads(kept.splitlines()[0])["game"]
    with pytest.raises(UsageError, match=r"line \d does not fit its rules"):
        match(Pig(goal=60), *agents, title=title, **options)
    with pytest.raises(UsageError, match="its game is"):
        match(game, *agents, title="pig:goal=11", **options)
    for _ in range(2):
        with pytest.warns(UserWarning, match="another version of gamesearch"):
            assert match(game, *agents, title=title, **options).games == 4
    assert path.read_bytes().startswith(kept)
    assert [results.games for results in read_results([path], [])] == [4]


def test_an_upgrade_that_changes_an_example_is_no_reason_to_refuse(tmp_path):
    home = tmp_path / "gamesearch"
    leftovers = shutil.ignore_patterns("__pycache__")
    shutil.copytree(ROOT / "src/gamesearch", home, ignore=leftovers)
    shutil.copytree(ROOT / "examples", home / "examples", ignore=leftovers)
    arguments = "match", "pig:goal=30", "alphabeta:depth=1", "random", "--games=8", "--record=m"
    assert "Warning" not in gamesearch(*arguments, cwd=tmp_path)
    halve(tmp_path / "m")
    with (home / "examples/pig.py").open("a") as file:
        file.write("\nPig.estimate = lambda self, state, player: 0.0\n")
    assert "another version of gamesearch" in gamesearch(*arguments, cwd=tmp_path)
    assert len((tmp_path / "m").read_text().splitlines()) == 9


@pytest.mark.parametrize("kind", ["depth", "own", "noisy", "holding"])
def test_results_keep_namesakes_apart_by_what_they_do(program, tmp_path, kind):
    edits = [("", ""), ("calls += 1", "calls += 2"), ("21, 0.9", "21, -0.9")]
    for seed, edit in enumerate(edits):
        run(program(*edit), kind, tmp_path / f"{seed}.jsonl", seed=seed, names=["a", "b"])
    (results,) = read_results(sorted(tmp_path.glob("*.jsonl")), notes := [])
    found = [(each.names[0], each.games) for each in results.standings().matches]
    assert (found, notes) == ([("a", 40), ("a (version 2)", 20)], [])

    edited = tmp_path / "2.jsonl"
    edited.write_text(edited.read_text().replace(library_version(), "another"))
    (results,) = read_results(sorted(tmp_path.glob("*.jsonl")), notes)
    assert [each.games for each in results.standings().matches] == [60]
    assert ["All that is called 'a' is counted as one" in note for note in notes] == [True]
