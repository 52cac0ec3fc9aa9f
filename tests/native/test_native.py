"""Compiled engines: their answers, their budgets, and their way back to the interpreter."""

import copy
import functools
import json
import logging
import math
import os
import pickle
import signal
import statistics
import subprocess
import sys
import threading
from enum import IntEnum
from itertools import product
from random import Random
from types import SimpleNamespace
from typing import NamedTuple

import attrs
import numpy as np
import pytest
from commands import gamesearch
from games import (
    EvenDice,
    Land,
    Nim,
    OutOfBoundsError,
    Pile,
    Raid,
    Realm,
    Wide,
    nearest,
    riches,
    scattered,
)

from gamesearch import (
    CHANCE,
    MCTS,
    AlphaBeta,
    Budget,
    Expectiminimax,
    NativeWarning,
    RulesError,
    squashed,
)
from gamesearch.native import alphabeta as native_alphabeta
from gamesearch.native import mcts as native_mcts
from gamesearch.native.verification import _questions
from gamesearch.rules import Rules


def test_instances_of_one_game_with_different_shapes_share_a_process():
    small, large = Raid(Land(3)), Raid(Land(6), turns=7)
    evaluator = squashed(functools.partial(riches, 3, offset=0.5), 2)
    guesses = {"chance": EvenDice(large), "shortlist": nearest(large, 3)}
    setups = [(small, {}), (large, {"evaluator": evaluator, **guesses})]
    engines = [AlphaBeta(game, **options, native=True) for game, options in setups]
    for engine, (game, options) in zip(engines, setups, strict=True):
        for depth in range(1, 9):
            result = engine.search(game.initial(), Budget(depth=depth))
            expected = Expectiminimax(game, **options).search(game.initial(), Budget(depth=depth))
            assert result.value == pytest.approx(expected.value, abs=1e-12)
            assert result.action in game.actions(game.initial())
        assert (result.stopped, result.exact) == ("solved", game is small)

    unlike = Realm((1, 2, 3, 4), ((0, 0), (2, 0)), 0, 0)
    assert engines[0].value(unlike, 0) == AlphaBeta(small).value(unlike, 0)


class Trapped(Nim):
    """Playouts from the start never come near its traps."""

    def apply(self, state, action):
        if state.stones == 100:
            raise OutOfBoundsError(f"trapped in {state}")
        if state.stones == 200:
            return Pile((1, 2, 3)[(state.stones << 62 >> 62) - 199], 0)  # wider than 64 bits
        return Pile(state.stones - action, 1 - state.player)

    def actions(self, state):
        return [n for n in (1, 2, 3) if n <= state.stones and 300 // (state.stones - 300) != 999]


def trapped_estimate(state, player):
    if state.stones == 400:
        print("estimating", state.stones)
    return 7.0 if state.stones == 500 else 0.0


def test_the_users_exceptions_and_prints_pass_through_compiled_code(capsys):
    engine = AlphaBeta(Trapped(), trapped_estimate, native=True)
    engine.value(Pile(401, 0), 0, Budget(depth=1))
    assert capsys.readouterr().out == "estimating 400\n"
    with pytest.raises(RulesError, match=r"7.0 .*Pile\(stones=500"):
        engine.value(Pile(502, 0), 0, Budget(depth=1))
    with pytest.raises(OutOfBoundsError, match=r"trapped in Pile\(stones=100"):
        engine.search(Pile(110, 0))
    with pytest.raises(ZeroDivisionError):
        engine.search(Pile(310, 0))
    assert engine.search(Pile(210, 0)).value == AlphaBeta(Trapped()).search(Pile(210, 0)).value
    with pytest.raises(RulesError, match="outcomes"):
        engine.value(Pile(5, -1), 0)
    assert engine.search(Pile(13, 0)).action == 1

    fresh = pickle.loads(pickle.dumps(engine))
    assert fresh.search(Pile(13, 0)).nodes > engine.search(Pile(13, 0)).nodes


@pytest.fixture(scope="module")
def wide():
    return AlphaBeta(Wide(), scattered, native=True, table_size=1000)


def test_a_compiled_search_keeps_to_seconds(wide):
    result = wide.search(Pile(1, 0), Budget(seconds=0.05))
    assert (result.stopped, result.seconds >= 0.05) == ("seconds", True)


def test_a_compiled_search_in_a_thread_can_be_cancelled(wide):
    stop, results = threading.Event(), []
    thread = threading.Thread(target=lambda: results.append(wide.search(Pile(1, 0), stop=stop)))
    thread.start()
    stop.wait(0.05)
    stop.set()
    thread.join()
    assert results[0].stopped == "cancelled"


def test_a_full_compiled_table_keeps_the_value(wide):
    expected = AlphaBeta(Wide(), scattered).search(Pile(2, 0), Budget(depth=7))
    assert wide.search(Pile(2, 0), Budget(depth=7), rng=Random(0)).value == expected.value


@pytest.mark.parametrize("table_size", [3_000, 70_000])
def test_a_compiled_table_loses_nothing_as_its_index_grows(table_size):
    found = []
    for native in False, True:
        engine = AlphaBeta(Wide(), scattered, native=native, table_size=table_size)
        for _ in range(1 + native):  # clearing makes the index small again
            engine.clear()
            result = engine.search(Pile(2, 0), Budget(nodes=2 * table_size))
        again = engine.search(Pile(2, 0), Budget(depth=result.depth))
        found.append((result.line, result.value, result.depth, again.nodes))
    assert found[0] == found[1]


class Pair(NamedTuple):
    a: int
    b: int
    player: int


class Colliding:
    """Its states (-1, 0) and (-2, 0) have one hash in Python."""

    def initial(self):
        return Pair(0, 0, 0)

    def actions(self, state):
        return (1, 2)

    def apply(self, state, action):
        return Pair(-action, 0, 1) if state.a == 0 else Pair(state.a, action, 0)

    def is_terminal(self, state):
        return state.b != 0

    def utility(self, state, player):
        return (0.5 if state.a == -2 else -0.5) * (1 - 2 * player)


@pytest.mark.parametrize("native", [False, True])
def test_tables_compare_whole_keys(native):
    result = AlphaBeta(Colliding(), native=native, table_size=1).search(Pair(0, 0, 0))
    assert (result.action, result.value) == (2, 0.5)


WEIGHTS = [1, 2, 3]


@attrs.frozen(kw_only=True)
class Streak:
    turn: int = attrs.field(factory=int)
    length: int = attrs.field(converter=lambda length: min(length, 6))
    player: int = 0

    def __attrs_post_init__(self):
        assert isinstance(self.turn, int)


class Everyday:
    """Random play almost never meets the converter's cap."""

    players, utility_range = 1, (0, 10)

    def initial(self):
        return Streak(length=0)

    def actions(self, state):
        return [action for action in range(sum(WEIGHTS)) if state.turn < 8]

    def apply(self, state, action):
        return Streak(length=(state.length + 1) * (action == 4), turn=state.turn + 1)

    def is_terminal(self, state):  # noqa: RET503
        if not self.actions(state):
            return True

    def utility(self, state, player):  # noqa: RET503
        if any([state.length > 0, state.turn < 0]):
            return state.length
        if all([state.length == 0]):
            return 0


def test_converters_and_everyday_idioms_compile():
    result = AlphaBeta(Everyday(), native=True).search(Streak(length=0))
    assert (result.value, result.exact) == (6, True)


ENGINES = pytest.mark.parametrize("build", [AlphaBeta, MCTS])


def answer(engine, state, nodes=300):
    result = engine.search(state, Budget(nodes=nodes), rng=Random(0))
    return result.action, result.value, result.nodes


class Step(IntEnum):
    ONE = 1
    TWO = 2


def late(state, player):
    """Play from the start, with 13 stones, reaches none of these."""
    n = state.stones
    match n // 100:
        case 1:
            return (0xFF >> n) / 300
        case 2:
            return ~int(n > 0) / 4
        case 3:
            return sorted([(1, n), (0, n), (1, 0)] * 9, key=lambda pair: pair[0])[10][1] / 1000
        case 4:
            return float(n != 400) * sum(step for step in Step) / max([2, -9, 9], key=abs)
        case 5:
            return ((1 << 63 | n) >> 62) / 4
        case 6:
            return math.log(n - n)
        case 7:
            return 1 << 600 - n
        case 8:
            return math.sqrt(-n)
        case 9:
            return math.exp(n)
        case 10:
            return late(state, player)
        case 11:
            while n:
                n = n % 7 + 1
        case 12:
            return sum(n for _ in product(range(999), repeat=4) if n < 0)
    return 0.0


@pytest.fixture(scope="module")
def tardy():
    return AlphaBeta(Nim(), late, native=True)


@pytest.mark.parametrize("stones", [150, 250, 350, 450, 550])
def test_a_state_past_the_samples_gets_pythons_value(tardy, stones):
    expected = AlphaBeta(Nim(), late).value(Pile(stones, 0), 0, Budget(depth=2))
    assert tardy.value(Pile(stones, 0), 0, Budget(depth=2)) == expected


@pytest.mark.parametrize(
    ("stones", "error"),
    [
        (650, ValueError),
        (750, ValueError),
        (850, ValueError),
        (950, OverflowError),
        (1050, RecursionError),
    ],
)
def test_a_state_past_the_samples_gets_pythons_exception(tardy, stones, error):
    with pytest.raises(error):
        tardy.value(Pile(stones, 0), 0, Budget(depth=2))
    assert tardy.search(Pile(13, 0)).action == 1


@pytest.mark.parametrize("stones", [1150, 1250])
def test_an_endless_loop_in_the_rules_obeys_stop_and_releases_the_gil(tardy, stones):
    stop = threading.Event()
    threading.Timer(0.05, stop.set).start()
    assert tardy.search(Pile(stones, 0), stop=stop).stopped == "cancelled"


@pytest.mark.skipif(sys.platform == "win32", reason="it sends a signal")
def test_an_endless_loop_in_the_rules_obeys_ctrl_c(tardy):
    threading.Timer(0.05, os.kill, (os.getpid(), signal.SIGINT)).start()
    with pytest.raises(KeyboardInterrupt):
        tardy.search(Pile(1150, 0), Budget(depth=3))
    assert tardy.search(Pile(13, 0)).action == 1


def with_libraries(state, player):
    if state.stones % 2:
        return statistics.mean([state.stones, 1]) / 1000
    return float(np.tanh(np.dot([0.01, 0.1], [state.stones, player])))


@ENGINES
def test_what_does_not_compile_is_interpreted_with_one_warning(build):
    with pytest.warns(NativeWarning) as caught:
        engine = build(Nim(), with_libraries, native=True)
    (warning,) = caught
    line = with_libraries.__code__.co_firstlineno
    assert warning.filename == __file__
    assert f"line {line + 2}, in with_libraries: it calls statistics.mean" in str(warning.message)
    assert f"line {line + 3}, in with_libraries: it calls numpy.dot" in str(warning.message)
    expected = answer(build(Nim(), with_libraries), Pile(900, 0), 2000)
    assert answer(engine, Pile(900, 0), 2000) == expected
    assert answer(copy.deepcopy(engine), Pile(900, 0), 2000) == expected  # with no second warning


@ENGINES
def test_an_adapted_game_is_interpreted_whole(build):
    from gamesearch.adapters.chess import ChessGame

    game = ChessGame()
    with pytest.warns(NativeWarning, match="This search runs in the interpreter"):
        engine = build(game, native=True)
    assert answer(engine, game.initial(), 50) == answer(build(game), game.initial(), 50)


class Labelled(Nim):
    """Its states change their type, far from the start, by way of code that does not compile."""

    def apply(self, state, action):
        stones = int(state.stones) - action
        return Pile(float(f"{stones:d}") if stones == 990 else stones, 1 - state.player)


@ENGINES
def test_a_state_that_outgrows_its_type_is_compiled_again_but_never_against_the_clock(build):
    with pytest.warns(NativeWarning, match="f-string"):
        engine = build(Labelled(), native=True)
    expected = build(Labelled()).value(Pile(994, 0), 0, Budget(depth=4))
    with pytest.warns(NativeWarning, match=r"stones=990.0.* does not fit"):
        assert engine.value(Pile(994, 0), 0, Budget(depth=4, seconds=60)) == expected
    assert engine._kernel.machine is None
    assert engine.value(Pile(994, 0), 0, Budget(depth=4)) == expected
    assert engine._kernel.machine is not None


def test_a_strict_filter_leaves_the_engine_usable():
    engine = AlphaBeta(Nim(), native=True)
    with pytest.raises(NativeWarning):
        engine.search(Pile(13.0, 0), Budget(seconds=60))
    assert engine.search(Pile(13, 0)).action == 1


def cubed(state, player):
    return (state.stones * state.stones * state.stones % 7) / 10


def test_ints_that_often_overflow_are_widened():
    engine, start = AlphaBeta(Wide(), cubed, native=True), Pile(2**30, 0)
    expected = AlphaBeta(Wide(), cubed).value(start, 0, Budget(depth=7))
    assert engine.value(start, 0, Budget(depth=7)) == expected
    engine.clear()
    engine._kernel.machine.exchange.traps.clear()
    engine.value(start, 0, Budget(depth=7))
    assert not engine._kernel.machine.exchange.traps


def by_set_order(state, player):
    return next(iter({state.stones + 8, 7, 16})) / 100


def test_a_rule_that_compiles_to_another_answer_is_interpreted():
    with pytest.warns(NativeWarning, match="by_set_order: compiled, it gives .* sort it first"):
        engine = AlphaBeta(Nim(), by_set_order, native=True)
    assert answer(engine, Pile(50, 0)) == answer(AlphaBeta(Nim(), by_set_order), Pile(50, 0))


def first_in_a_set(state):
    return [min(state.stones, next(iter({16, 9})) % 2 + 1)]


def weighted_by_set_order(state):
    return [(first_in_a_set(state)[0], 1.0)]


@pytest.mark.parametrize(
    "option",
    [{"rollout": first_in_a_set}, {"shortlist": first_in_a_set}, {"priors": weighted_by_set_order}],
)
def test_a_policy_that_compiles_to_another_answer_is_interpreted(option):
    [function] = option.values()
    with pytest.warns(NativeWarning, match=f"{function.__name__}: compiled, it gives"):
        engine = MCTS(Nim(), native=True, **option)
    start, budget = Pile(50, 0), Budget(nodes=500)
    found, expected = engine.search(start, budget), MCTS(Nim(), **option).search(start, budget)
    assert (found.line, found.value) == (expected.line, expected.value)


def test_every_rule_that_a_kernel_calls_is_compared_with_the_interpreter():
    decision, roll, end = Pile(3, 0), Pile(3, CHANCE), Pile(0, 0)
    taken = {id(decision): 1, id(roll): 1}
    asked = {name for state in (decision, roll, end) for name, _ in _questions(state, taken, 0)}
    for flag in False, True:
        rules = SimpleNamespace(**dict.fromkeys(Rules.facts, flag))
        for blueprint in native_alphabeta.BLUEPRINT, native_mcts.BLUEPRINT:
            assert set(blueprint.rules(rules)) <= asked


def test_a_game_with_no_file_compiles():
    source = (
        "from collections import namedtuple; from gamesearch import AlphaBeta\n"
        "Pile = namedtuple('Pile', 'stones player')\n"
        "class Nim:\n"
        " def initial(self): return Pile(13, 0)\n"
        " def actions(self, s): return range(1, min(3, s.stones) + 1)\n"
        " def apply(self, s, n): return Pile(s.stones - n, 1 - s.player)\n"
        " def is_terminal(self, s): return not s.stones\n"
        " def utility(self, s, p): return -1 if p == s.player else 1\n"
        "print(AlphaBeta(Nim(), native=True).search(Pile(13, 0)).action)\n"
    )
    run = functools.partial(subprocess.run, capture_output=True, text=True)
    inline, piped = run([sys.executable, "-c", source]), run([sys.executable], input=source)
    assert (inline.stdout, inline.stderr, piped.stdout) == ("1\n", "", "1\n")
    assert "the source of Nim.apply cannot be read" in piped.stderr


LOG = logging.getLogger(__name__)


@functools.cache
def digits(stones):
    return len(f"{stones:,}")


def counting(state, player):
    LOG.debug("estimating %s", state)
    return digits(state.stones % 2000) / 10


def test_a_cached_function_need_not_compile():
    engine, start = AlphaBeta(Nim(), counting, native=True), Pile(1010, 0)
    assert answer(engine, start) == answer(AlphaBeta(Nim(), counting), start)
    assert not engine._kernel.machine.exchange.traps


class Trail:
    def __init__(self, steps, player):
        self.steps, self.player = steps, player

    def __eq__(self, other):
        return self.steps == other.steps

    def __hash__(self):
        return hash(tuple(self.steps))


class Undoing:
    """Late in the game, it changes the state that it is given, and then changes it back."""

    def initial(self):
        return Trail([], 0)

    def actions(self, state):
        return [1, 2, 3]

    def apply(self, state, action):
        if len(state.steps) < 30:
            return Trail([*state.steps, action], 1 - state.player)
        state.steps.append(action)
        following = Trail(state.steps[:], 1 - state.player)
        state.steps.pop()
        return following

    def is_terminal(self, state):
        return len(state.steps) in (5, 40)

    def utility(self, state, player):
        return (sum(n * step for n, step in enumerate(state.steps)) % 7 - 3) / 3 * (1 - 2 * player)


def test_a_rule_that_changes_its_state_and_undoes_it_is_interpreted():
    start = Trail([1] * 28, 0)
    with pytest.warns(NativeWarning, match="an object that outlives the call is changed"):
        found = AlphaBeta(Undoing(), native=True).search(start)
    assert found.value == AlphaBeta(Undoing()).search(start).value


def test_an_unpickled_engine_is_compiled_once_in_a_process(wide):
    first, second = (pickle.loads(pickle.dumps(wide)) for _ in range(2))
    assert first._kernel.build is second._kernel.build


def test_check_lists_what_stays_interpreted(tmp_path):
    assert "compile whole" in gamesearch("check", "pig", "--native")
    (tmp_path / "odd.py").write_text("def noisy(state, player):\n    return id(state) % 2\n")
    arguments = "check", "pig", "--native", "--json", "--evaluator", "odd.py:noisy"
    (gap,) = json.loads(gamesearch(*arguments, status=1, cwd=tmp_path))["interpreted"]
    assert (gap["place"]["line"], gap["place"]["function"]) == (2, "noisy")
    assert gap["cause"] == "it calls id, which does not compile"


SCATTERED_MEMORY = """
import mmap
from gamesearch.native.runtime import llvm

IR = '''
@digits = internal constant [4 x i64] [i64 3, i64 1, i64 4, i64 15]
define i64 @digit(ptr %a, ptr %b, i64 %index) {
  %place = getelementptr i64, ptr @digits, i64 %index
  %digit = load i64, ptr %place
  ret i64 %digit
}
'''
code, _ = llvm.object_code(IR, *llvm._host()), llvm._jit()
filling = [mmap.mmap(-1, mmap.PAGESIZE) for _ in range(40_000)]
holes, walls = [], []
for _ in range(8):
    holes.append(mmap.mmap(-1, mmap.PAGESIZE))
    walls.append(mmap.mmap(-1, 2**32 + mmap.PAGESIZE, mmap.MAP_PRIVATE, 0))
holes.clear()
loaded = [llvm.Code(code, ["digit"], {}) for _ in range(4)]
print(*(each.entries["digit"](0, 0, index) for index, each in enumerate(loaded)))
"""


@pytest.mark.skipif(sys.platform != "linux", reason="It relies on where Linux puts new mappings.")
def test_code_loads_when_the_free_pages_are_gigabytes_apart():
    """Many engines leave memory so, and code that could not reach its constants would abort."""
    run = subprocess.run([sys.executable, "-c", SCATTERED_MEMORY], capture_output=True, text=True)
    assert run.stdout == "3 1 4 15\n"
