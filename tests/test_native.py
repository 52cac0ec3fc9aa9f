"""What compiles, and how what does not is refused."""

import functools
import inspect
import pickle
import threading
from random import Random
from typing import NamedTuple

import attrs
import pytest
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

from gamesearch import AlphaBeta, Budget, Expectiminimax, NativeError, RulesError, squashed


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

    with pytest.raises(NativeError, match="does not fit the compiled search"):
        engines[0].value(Realm((1, 2, 3, 4), ((0, 0), (2, 0)), 0, 0), 0)


class Trapped(Nim):
    """Playouts from the start never come near its traps."""

    def apply(self, state, action):
        if state.stones == 100:
            raise OutOfBoundsError(f"trapped in {state}")
        if state.stones == 200:
            return Pile((1, 2, 3)[(state.stones << 62 >> 62) - 199], 0)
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
    with pytest.raises(NativeError, match="where the interpreted rules do not"):
        engine.search(Pile(210, 0))
    with pytest.raises(RulesError, match="outcomes"):
        engine.value(Pile(5, -1), 0)
    assert engine.search(Pile(13, 0)).action == 1

    copy = pickle.loads(pickle.dumps(engine))
    assert copy.search(Pile(13, 0)).nodes > engine.search(Pile(13, 0)).nodes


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


def test_an_initialiser_that_sets_fields_is_refused():
    @attrs.frozen
    class Capped:
        stones: int
        player: int

        def __attrs_post_init__(self):
            object.__setattr__(self, "stones", min(self.stones, 99))

    class Odd(Nim):
        def initial(self):
            return Capped(5, 0)

        def apply(self, state, action):
            return Capped(state.stones - action, 1 - state.player)

    with pytest.raises(NativeError, match=r"Odd.apply .*__attrs_post_init__ .*sets the fields"):
        AlphaBeta(Odd(), native=True)


def test_an_exception_that_compiling_would_lose_is_refused():
    def unfinished(state, player):
        if state.stones % 2:
            worth = 0.5
        return worth

    with pytest.raises(NativeError, match=r"unfinished .* gives UnboundLocalError"):
        AlphaBeta(Nim(), unfinished, native=True)


def test_a_wrong_signature_is_blamed_on_the_users_function():
    with pytest.raises(NativeError, match=r"Cannot compile \S*<lambda> \(.*its arguments"):
        AlphaBeta(Nim(), lambda state: 0.0, native=True)


def test_an_overflow_on_the_way_to_a_small_number_is_refused():
    def wrapping(state, player):
        return state.stones * 2**62 % 7 / 10

    with pytest.raises(NativeError, match=r"changes the rules.*wrapping \(.*64 bits"):
        AlphaBeta(Nim(), wrapping, native=True)


PRICES = {1: 0.5}
HUGE = 2**70


def ping(n):
    return 0.0 if n <= 0 else pong(n - 1)


def pong(n):
    return 0.5 if n <= 0 else ping(n - 1)  # here


def with_replace(state, player):
    return state._replace(stones=0).stones  # here


def with_generator(state, player):
    total = 1
    return sum(n for n in state) / (100 + total)  # here


def with_list_to_tuple(state, player):
    return len(tuple([0] * state.stones)) / 20  # here


def with_count(state, player):
    return (state.stones, 1).count(1) / 2  # here


def with_slice(state, player):
    return len((1, 2, 3)[: state.stones]) / 3  # here


def with_dict(state, player):
    return PRICES.get(state.stones, 0)  # here


def with_huge(state, player):
    return HUGE % 2  # here


def with_import(state, player):
    import os  # here

    return len(os.sep) / 2


@pytest.mark.parametrize(
    ("evaluator", "culprit"),
    [
        *(
            (function, function)
            for function in (
                with_replace,
                with_generator,
                with_list_to_tuple,
                with_count,
                with_slice,
                with_dict,
                with_huge,
                with_import,
            )
        ),
        (squashed(lambda state, player: with_count(state, player), 1), with_count),
        (lambda state, player: ping(state.stones), pong),
    ],
)
def test_what_cannot_compile_is_named_by_function_and_line(evaluator, culprit):
    lines, start = inspect.getsourcelines(culprit)
    line = start + next(index for index, text in enumerate(lines) if "# here" in text)
    with pytest.raises(NativeError, match=rf"{culprit.__name__} \(.*test_native.py, line {line}\)"):
        AlphaBeta(Nim(), evaluator, native=True)


@pytest.mark.parametrize(
    ("stones", "message"),
    [
        (lambda stones: str(stones), "holds the str"),
        (lambda stones: stones * 2**70, "does not fit in 64 bits"),
        (lambda stones: (stones,), "a tuple of 1 where it held an int"),
        (lambda stones: (0,) * 1001, "past the limit of 1,000"),
    ],
)
def test_a_state_that_cannot_compile_is_named(stones, message):
    class Odd(Nim):
        def apply(self, state, action):
            return Pile(stones(state.stones), 0)

    with pytest.raises(NativeError, match=rf"Odd.apply \(.*line \d+\).*{message}"):
        AlphaBeta(Odd(), native=True)
