"""The connect-three example, against plain answers worked out cell by cell."""

from functools import cache
from itertools import product
from random import Random

import pytest
from graphs import Counted

from gamesearch import Budget, IllegalActionError, Searcher, UsageError, match
from gamesearch.examples.connect_three import (
    WHITE,
    ConnectN,
    PlainConnectN,
    ThreatEvaluator,
    computer,
)


def after(game, columns):
    state = game.initial()
    for column in columns:
        state = game.apply(state, int(column) - 1)
    return state


def random_positions(game, count):
    rng = Random(0)
    for _ in range(count):
        state = game.initial()
        while not game.is_terminal(state):
            state = game.apply(state, rng.choice(game.actions(state)))
            yield state


def lines(game):
    cells = list(product(range(game.columns), range(game.rows)))
    for (column, row), (across, up) in product(cells, [(1, 0), (0, 1), (1, 1), (1, -1)]):
        line = [(column + across * n, row + up * n) for n in range(game.connect)]
        if line[-1] in cells:
            yield line


@cache
def solution(game):
    """Every reachable position's value for the player to move."""
    values = {}

    def value(state):
        if state not in values:
            if game.is_terminal(state):
                values[state] = game.utility(state, state.player)
            else:
                values[state] = max([-value(game.apply(state, a)) for a in game.actions(state)])
        return values[state]

    value(game.initial())
    return values


def unfinished(game):
    return [state for state in solution(game) if not game.is_terminal(state)]


@pytest.mark.parametrize("seeded", [False, True])
def test_perfect_play_within_400_nodes(seeded):
    game = ConnectN()
    values, rng = solution(game), Random(0) if seeded else None
    assert (len(values), len(unfinished(game))) == (41_750, 23_930)
    unproven = 0
    for state in unfinished(game):
        result = computer(game).search(state, Budget(nodes=400), rng=rng)
        assert -values[game.apply(state, result.action)] == values[state]
        assert result.nodes <= 400
        assert result.value == values[state] or not result.exact
        unproven += not result.exact and values[state] > -1
    assert unproven == 11  # only in these does it need its evaluator


def test_hooks_and_evaluator_apply_no_moves_on_the_side():
    applied = []

    class Watched(ConnectN):
        def apply(self, state, action):
            applied.append(action)
            return super().apply(state, action)

    game = Watched()
    assert computer(game).search(game.initial(), Budget(nodes=400)).nodes == len(applied)


@pytest.mark.parametrize("scored", [False, True])
def test_only_a_scored_games_hooks_try_out_moves(scored):
    boards = set()

    class Watched(ConnectN):
        def _completions(self, stones):
            boards.add(stones)
            return super()._completions(stones)

    game, tried = Watched(scored=scored), False
    for state in (s for s in random_positions(game, 30) if not game.is_terminal(s)):
        boards.clear()
        game.bounds(state, 0), game.candidates(state), ThreatEvaluator(game)(state, 0)
        tried |= not boards <= {state.white, state.black}
    assert tried == scored


def test_in_plain_mode_the_evaluator_matters():
    game = PlainConnectN()
    assert not hasattr(game, "bounds")
    assert not hasattr(game, "candidates")
    good = ThreatEvaluator(game)
    engines = computer(game), computer(game, lambda state, player: -good(state, player))
    agents = [Searcher(engine, Budget(nodes=25)) for engine in engines]
    assert match(game, *agents, games=60).score_interval[0] > 0.6


@pytest.mark.parametrize(
    "game",
    [
        ConnectN(4, 4, 3, scored=True),
        ConnectN(3, 5, 3, scored=True),
        ConnectN(5, 2, 3),
        ConnectN(3, 3, 2, scored=True),
        ConnectN(2, 5, 3),
        ConnectN(1, 4, 2),
        ConnectN(2, 2, 3),
    ],
    ids=str,
)
def test_bounds_candidates_and_keys_are_sound(game):
    values = solution(game)
    assert len({game.key(state) for state in values}) == len(values)
    assert all(game.utility_range[0] <= v <= game.utility_range[1] for v in values.values())
    for state in unfinished(game):
        low, high = game.bounds(state, state.player)
        assert low <= values[state] <= high
        assert game.bounds(state, 1 - state.player) == (-high, -low)
        assert max(-values[game.apply(state, a)] for a in game.candidates(state)) == values[state]


@pytest.mark.parametrize(
    "game", [ConnectN(), ConnectN(7, 6, 4), ConnectN(9, 9, 5), ConnectN(12, 2, 3)], ids=str
)
def test_wins_and_features_match_a_count_of_the_lines(game):
    evaluator, all_lines = ThreatEvaluator(game), list(lines(game))
    for state, player in product(random_positions(game, 4), (0, 1)):
        owners = [[game.owner(state, *cell) for cell in line] for line in all_lines]
        won = [player] * game.connect in owners
        assert won == (game.is_terminal(state) and game.utility(state, player) == 1)
        open_lines = [
            (line, held)
            for line, held in zip(all_lines, owners, strict=True)
            if player in held and 1 - player not in held
        ]
        gaps = [line[held.index(None)] for line, held in open_lines if held.count(None) == 1]
        good = {(column, row) for column, row in gaps if (row % 2 == 0) == (player == WHITE)}
        expected = len(open_lines), len(gaps), len(set(gaps)), len(good)
        assert evaluator.features(state, player) == expected
        assert -1 < evaluator(state, player) == -evaluator(state, 1 - player) < 1


def test_connect_four_has_the_published_numbers_of_positions():
    game = ConnectN(7, 6, 4)
    layer = {game.initial()}
    for count in 7, 49, 238, 1120, 4263, 16422, 54859, 184275:  # OEIS A212693
        live = (state for state in layer if not game.is_terminal(state))
        layer = {game.apply(state, action) for state in live for action in game.actions(state)}
        assert len(layer) == count


def test_a_scored_win_is_22_less_the_winners_stones():
    game = ConnectN(7, 6, 4, scored=True)
    assert game.utility(after(game, "1212121"), 0) == 18
    assert game.utility(after(game, "12121232"), 0) == -18
    assert computer(game).search(after(game, "4455")).value == 18


def test_compiled_connect_four_agrees_with_the_interpreted():
    game = ConnectN(7, 6, 4, scored=True)
    native, interpreted = computer(game, native=True), computer(game)
    late = [s for s in random_positions(game, 60) if (s.white | s.black).bit_count() >= 22]
    assert len(late) > 100
    for state in (state for state in late if not game.is_terminal(state)):
        fast, slow = native.search(state), interpreted.search(state)
        assert (fast.value, fast.exact, fast.nodes) == (slow.value, True, slow.nodes)


def test_a_board_of_over_64_bits_compiles():
    game = ConnectN(9, 9, 5)
    engines = [computer(game, native=native) for native in (True, False)]
    fast, slow = (engine.search(game.initial(), Budget(nodes=2000)) for engine in engines)
    assert (fast.line, fast.value, fast.depth) == (slow.line, slow.value, slow.depth)


def test_a_students_evaluator_is_used():
    game = Counted(ConnectN(7, 6, 4))

    def far_right(state, player):
        return 0.5 if game.owner(state, 6, 0) == player else 0.0

    assert computer(game, far_right).search(game.initial(), Budget(depth=1)).action == 6


@pytest.mark.parametrize("column", [-1, 0, 4])
def test_a_full_or_missing_column_is_refused(column):
    with pytest.raises(IllegalActionError):
        ConnectN().apply(after(ConnectN(), "1111"), column)


@pytest.mark.parametrize("size", [(0, 4, 3), (4, 33, 3), (4, 4, 1), (4.5, 4, 3)])
def test_a_bad_size_is_refused(size):
    with pytest.raises(UsageError, match="must be a whole number"):
        ConnectN(*size)
