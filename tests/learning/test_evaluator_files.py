"""A learned evaluator's file gives back the same estimates, or else is refused."""

import json
from pathlib import Path

import pytest
from small_games import Heap, Marks, Noughts, TakeAway

from gamesearch import FormatError, LearnedEvaluator, UsageError, learn
from gamesearch.examples.risk import Risk, load_map
from gamesearch.learning.file_format import FORMAT

BOARDS = [Marks(".........", 0), Marks("X...O...X", 1), Marks("XO..X....", 1)]


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    evaluator, path = learn(Noughts(), games=10), tmp_path_factory.mktemp("learned") / "file"
    evaluator.save(path)
    return evaluator, path


def test_a_file_gives_back_the_same_evaluator(saved, tmp_path):
    evaluator, path = saved
    loaded = LearnedEvaluator.load(path, type("Renamed", (Noughts,), {})())
    assert [loaded(each, 1) for each in BOARDS] == [evaluator(each, 1) for each in BOARDS]
    assert (loaded.games, loaded.seconds) == (10, evaluator.seconds)
    loaded.save(tmp_path / "again")
    assert (tmp_path / "again").read_bytes() == path.read_bytes()


def test_a_file_of_version_1_still_opens():
    path = Path(__file__).parents[1] / "data" / "version-1.evaluator"
    loaded = LearnedEvaluator.load(path, Noughts())
    assert [loaded(each, 0) for each in BOARDS] == pytest.approx(
        [0.0357311, -0.0626354, -0.1625172], abs=1e-6
    )


@pytest.mark.parametrize(
    "other", [TakeAway(11), TakeAway(misere=True), TakeAway(players=3), Noughts()]
)
def test_another_game_is_refused(other, tmp_path):
    learn(TakeAway(), games=1).save(tmp_path / "file")
    with pytest.raises(FormatError, match=r"a different game. It is for TakeAway\(stones=10"):
        LearnedEvaluator.load(tmp_path / "file", other)


def test_another_deal_is_the_same_game_and_another_rule_is_not(tmp_path):
    def armies(state, player):
        return [sum(state.armies) * (-1) ** player]

    board = load_map("world")
    learn(Risk(board, turn_limit=4), games=1, features=armies).save(path := tmp_path / "file")
    assert (
        LearnedEvaluator.load(path, Risk(board, turn_limit=4, seed=5), features=armies).games == 1
    )
    with pytest.raises(FormatError, match="different game"):
        LearnedEvaluator.load(path, Risk(board, True, turn_limit=4), features=armies)


def test_features_are_found_by_name_or_else_must_be_given(tmp_path):
    game, path = TakeAway(), tmp_path / "file"
    (fitted := learn(game, games=20, features=game.remainders)).save(path)
    assert LearnedEvaluator.load(path, TakeAway()).weights == fitted.weights
    with pytest.raises(FormatError, match="or with other features"):
        LearnedEvaluator.load(path, game, features=lambda state, player: (0, 1, player))
    with pytest.raises(UsageError, match="learned without cells="):
        LearnedEvaluator.load(path, game, cells=repr)

    (local := learn(game, games=5, cells=lambda state: state.stones % 3)).save(path)
    with pytest.raises(FormatError, match="Pass it to load as cells="):
        LearnedEvaluator.load(path, game)
    again = LearnedEvaluator.load(path, game, cells=lambda state: state.stones % 3)
    assert again(Heap(5, 0), 0) == local(Heap(5, 0), 0)


def test_damage_is_refused(saved, tmp_path):
    data, path = saved[1].read_bytes(), tmp_path / "damaged"
    places = [*range(60), *range(60, len(data), len(data) // 40), len(data) - 1]
    flipped = [data[:at] + bytes([data[at] ^ 1]) + data[at + 1 :] for at in places]
    for damaged in *flipped, *(data[:at] for at in places), data + b"\n", data.replace(b"\r", b""):
        path.write_bytes(damaged)
        with pytest.raises(FormatError, match=r"damaged|not an evaluator"):
            LearnedEvaluator.load(path, Noughts())
    with pytest.raises(FormatError, match="Cannot read"):
        LearnedEvaluator.load(tmp_path / "absent", Noughts())


@pytest.mark.parametrize(
    ("steps", "value"),
    [
        (("turn",), 99),
        (("usual",), [0]),
        (("symmetries", 0, 3), 0),
        (("shapes", 0, "anchors", 0), 500),
        (("shapes", 0, "values"), 2),
        (("layout", "groups", 0, "sources", 0, "size"), 50),
        (("layout", "groups", 0, "size"), "9"),
        (("layout", "groups", 0, "kind"), "Path"),
    ],
)
def test_an_index_out_of_range_is_refused_even_with_a_true_checksum(saved, tmp_path, steps, value):
    def rewritten():
        text = json.dumps(header).encode()
        (tmp_path / "file").write_bytes(b"".join(FORMAT.encoded(text, weights)))
        return LearnedEvaluator.load(tmp_path / "file", Noughts())

    original, weights = FORMAT.decoded(*FORMAT.read(saved[1]))
    part = (header := json.loads(bytes(original)))["design"]
    assert rewritten().games == 10
    for step in steps[:-1]:
        part = part[step]
    part[steps[-1]] = value
    with pytest.raises(FormatError, match="is damaged"):
        rewritten()


def test_an_option_that_random_play_never_shows_still_tells_games_apart(tmp_path):
    class Limited(TakeAway):
        def __init__(self, longest):
            super().__init__()
            self.longest = longest

    learn(Limited(50), games=1).save(tmp_path / "file")
    with pytest.raises(FormatError, match=r"Limited\(longest=50\)"):
        LearnedEvaluator.load(tmp_path / "file", Limited(60))
