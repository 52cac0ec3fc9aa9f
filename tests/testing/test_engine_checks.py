"""`check_engine` passes our engines, and names each promise that a broken engine breaks."""

import math
import subprocess
import sys
from contextlib import suppress
from itertools import count

import pytest
from attrs import evolve
from games import Nim
from pages import ROOT, python_in

from gamesearch import MCTS, AlphaBeta, Expectiminimax, MaxN, Result, UsageError
from gamesearch.testing import CheckError, check_engine, engine_checks, strategies


@pytest.mark.parametrize("options", [{}, {"players": 3, "zero_sum": False}], ids=str)
@pytest.mark.parametrize("engine", [Expectiminimax, AlphaBeta, MaxN, MCTS])
def test_our_engines_pass(engine, options):
    built = []

    def build(game, evaluator):
        built.append(game)
        return engine(game, evaluator)

    minimax = engine in (Expectiminimax, AlphaBeta)
    check_engine(build, minimax=minimax, games=strategies.games(**options), examples=25)
    assert len(built) >= 2 * 25


def searching(search):
    """An engine whose `search` is also passed a sound engine and the game."""

    class Broken:
        def __init__(self, game, evaluator):
            self.sound, self.game = AlphaBeta(game, evaluator), game

        def search(self, state, budget, **options):
            return search(self, state, budget, options)

    return Broken


def giving(change):
    return searching(lambda self, s, budget, opts: change(self.sound.search(s, budget, **opts)))


def spending(change):
    return searching(lambda self, s, budget, opts: self.sound.search(s, change(budget), **opts))


def first_action(self, state, *_):
    return Result(0, 0.0, False, 0, 0, 0.0, (0,), "depth")


def swallowing(self, state, budget, options):
    try:
        return self.sound.search(state, budget, **options)
    except UsageError:
        raise
    except Exception:
        return self.sound.search(state, budget, **options)


def never_refusing(self, state, budget, options):
    with suppress(UsageError):
        return self.sound.search(state, budget, **options)
    return first_action(self, state)


def running_on(self, state, budget, options):
    while True:
        with suppress(Exception):
            self.game.apply(state, 0)


calls = count()
BROKEN = [
    ("Not a Result", giving(lambda result: result.action)),
    ("An illegal action", giving(lambda result: evolve(result, action=9))),
    ("A bad line", giving(lambda result: evolve(result, line=result.line[1:]))),
    ("A bad line", giving(lambda result: evolve(result, line=(*result.line, 9)))),
    ("A value outside the range", giving(lambda result: evolve(result, value=math.nan))),
    ("A bad time", giving(lambda result: evolve(result, seconds=-1))),
    ("Miscounted nodes", giving(lambda result: evolve(result, nodes=result.nodes - 1))),
    ("Over the node budget", spending(lambda b: evolve(b, nodes=b.nodes and b.nodes + 1))),
    ("Past the depth limit", spending(lambda b: evolve(b, depth=b.depth and b.depth + 1))),
    ("A limit is ignored", searching(running_on)),
    ("A limit is ignored", spending(lambda b: evolve(b, seconds=b.seconds and 60))),
    ("stop is ignored", searching(lambda self, s, b, o: self.sound.search(s, b, rng=o.get("rng")))),
    ("A wrong reason to stop", giving(lambda result: evolve(result, stopped="cancelled"))),
    ("A false claim to be exact", giving(lambda result: evolve(result, exact=True))),
    ("A false claim to be exact", giving(lambda result: evolve(result, action=0, line=(0,)))),
    ("Unsolved with no limit", giving(lambda result: evolve(result, exact=False))),
    # Only once, which hypothesis would report as a flaky test.
    ("Results that do not repeat", giving(lambda r: evolve(r, depth=r.depth * (next(calls) > 0)))),
    ("A terminal or chance state is searched", searching(never_refusing)),
    ("A swallowed exception", searching(swallowing)),
    ("An exception in search", giving(lambda result: result.line[99])),
    ("Not the minimax value", lambda game, evaluator: AlphaBeta(game)),
]


@pytest.mark.parametrize(("fault", "build"), BROKEN, ids=[fault for fault, _ in BROKEN])
def test_a_broken_engine_is_caught(fault, build, monkeypatch):
    monkeypatch.setattr(engine_checks, "_LATE_SECONDS", 0.5)
    with pytest.raises(CheckError) as caught:
        check_engine(build, minimax="minimax" in fault, examples=20)
    assert caught.value.fault == fault
    assert str(caught.value).startswith(fault)
    assert "The call was search(" in str(caught.value)


def test_bad_arguments_are_named():
    for call, complaint in [
        (lambda: check_engine(AlphaBeta(Nim())), "or a class"),
        (lambda: check_engine(AlphaBeta, examples=0), "examples"),
        (lambda: check_engine(AlphaBeta, games=Nim()), "strategies.games"),
        (lambda: check_engine(AlphaBeta, games=strategies.states(Nim())), "strategies.games"),
        (lambda: strategies.games(max_size=51), "max_size"),
        (lambda: strategies.states(Nim), "not its class"),
    ]:
        with pytest.raises(UsageError, match=complaint):
            call()


def test_only_generating_needs_an_extra():
    source = f"""import sys
sys.modules.update(dict.fromkeys(["hypothesis", "llvmlite", "numpy"]))
{python_in(ROOT / "README.md")}
from gamesearch.testing import check_engine, check_game, perft
print(check_game(game, games=2).complete, perft(game, 2))
check_engine(AlphaBeta)
"""
    done = subprocess.run([sys.executable, "-c", source], capture_output=True, text=True)
    assert done.stdout.endswith("True 9\n")
    assert done.stderr.endswith('pip install ".[testing]"\n')
