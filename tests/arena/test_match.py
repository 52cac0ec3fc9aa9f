"""Matches and tournaments: fair games, stopping early, and going on from a file."""

import pytest
from attrs import evolve
from games import Nim, Wide
from players import Bet, Between, Duel, First
from recording import duel, fixtures_in, games_in, tallied

from gamesearch import (
    Budget,
    MatchError,
    MaxN,
    RandomAgent,
    Searcher,
    Sprt,
    UsageError,
    match,
    play,
    read_records,
    tournament,
)
from gamesearch.examples.connect_three import ConnectN, computer
from gamesearch.examples.pig import Pig


@pytest.fixture
def path(tmp_path):
    return tmp_path / "games.jsonl"


def test_a_stronger_agent_is_found_to_be_stronger():
    game = ConnectN(5, 4, 3)
    searcher = Searcher(computer(game), Budget(nodes=100))
    result = match(game, searcher, RandomAgent(game), games=39)
    assert result.games == result.wins + result.draws + result.losses == 40
    assert result.score == (result.wins + result.draws / 2) / 40
    assert 0 < result.elo_interval[0] < result.elo < result.elo_interval[1]
    assert (0 < result.nodes[0] <= 100, result.nodes[1]) == (True, None)
    assert result.names == ("AlphaBeta(nodes=100)", "RandomAgent")
    assert searcher.last_result is None


def test_a_pair_shares_its_start_and_its_dice_but_not_the_agents_streams(tmp_path):
    match(Duel(), Between(), Between(), games=60, opening=1, record=tmp_path / "m")
    games = games_in(tmp_path / "m")
    pairs = [(a["actions"], b["actions"]) for a, b in zip(games[::2], games[1::2], strict=True)]
    assert all(a[0] == b[0] and a[2] == b[2] for a, b in pairs)
    assert sum(a[1] == b[1] for a, b in pairs) < 3
    assert len({a[2] for a, _ in pairs}) == 6
    assert games[0]["seats"] == games[1]["seats"][::-1] == ["Between", "Between #2"]


def test_one_seed_repeats_any_game_of_a_match(tmp_path):
    game = Pig(goal=20)
    match(game, RandomAgent(game), RandomAgent(game), games=6, record=tmp_path / "m")
    records = list(read_records(tmp_path / "m", game))
    assert len(records) == 6
    for record in records:
        assert play(game, [RandomAgent(game)] * 2, seed=record.seed, start=record.start) == record


def test_deterministic_agents_get_varied_openings_or_a_warning():
    game = ConnectN(7, 6, 4)
    assert match(game, First(game), First(game)).distinct >= 48
    with pytest.warns(UserWarning, match="Only 1 of the 100 games") as caught:
        match(game, First(game), First(game), opening=0)
    assert caught[0].filename == __file__


def test_starts_are_dealt_if_the_game_deals(tmp_path):
    class Dealt(Duel):
        def random_start(self, rng):
            return Bet(1, rng.randrange(100))

    result = match(Dealt(), First(Dealt()), First(Dealt()), games=10, record=tmp_path / "m")
    starts = [record.start for record in read_records(tmp_path / "m", Dealt())]
    assert starts[::2] == starts[1::2]
    assert len(set(starts)) == result.distinct == 5


@pytest.mark.filterwarnings("ignore:Only")
@pytest.mark.parametrize("opening", [None, 2, 50])
@pytest.mark.parametrize("game", [Nim(1), Nim(5), Duel()])
def test_an_opening_never_ends_the_game(tmp_path, game, opening):
    match(game, First(game), First(game), games=20, opening=opening, record=tmp_path / "m")
    assert all(record.actions for record in read_records(tmp_path / "m", game))


def test_every_seat_of_every_game_has_a_fresh_agent():
    class Once(Between):
        moves = 0

        def choose(self, state, rng):
            self.moves += 1
            return super().choose(state, rng) if self.moves == 1 else -1

    agent = Once()
    assert match(Duel(), agent, agent, games=10, opening=0).games == 10
    assert agent.moves == 0


def test_three_seats_are_taken_in_turn(tmp_path):
    game = Pig(players=3, goal=20)
    strong = Searcher(MaxN(game, game.estimate), Budget(depth=2))
    result = match(
        game, strong, RandomAgent(game), games=58, names=["a", "b"], record=tmp_path / "m"
    )
    games = games_in(tmp_path / "m")
    assert ["".join(each["seats"]) for each in games[:6]] == [
        "abb",
        "bab",
        "bba",
        "baa",
        "aba",
        "aab",
    ]
    lone = [each["utilities"][index % 3] * (-1) ** (index // 3) for index, each in enumerate(games)]
    assert (result.games, result.difference) == (60, pytest.approx(sum(lone) / 30))
    assert 0 < result.difference_interval[0] < result.difference < result.difference_interval[1]


@pytest.mark.filterwarnings("ignore:Only")
def test_in_a_game_for_one_the_agents_games_are_compared():
    class Solo(Duel):
        players, utility_range = 1, (0, 104)

        def apply(self, state, action):
            return Bet(0, state.first, 0, action) if state.player else Bet(-1, action)

        def utility(self, state, player):
            return state.first + state.luck

    result = match(Solo(), Between(7, 7), Between(4, 4), games=10, opening=0)
    assert (result.wins, result.difference) == (10, 3)


def test_the_sequential_test_stops_early_either_way():
    options = {"games": 10_000, "sprt": Sprt(0, 50), "opening": 0}
    ahead = match(Duel(), Between(30), Between(), **options)
    behind = match(Duel(), Between(), Between(30), **options)
    assert (ahead.verdict, behind.verdict) == ("elo1", "elo0")
    assert ahead.llr > 2.94 > -2.94 > behind.llr
    assert max(ahead.games, behind.games) < 400


def test_a_tournament_ranks_and_tabulates():
    agents = {"low": Between(0, 50), "high": Between(50), "any": Between()}
    standings = tournament(Duel(), agents, games=60, opening=0)
    assert [row.name for row in standings.ratings] == ["high", "any", "low"]
    assert sum(row.elo for row in standings.ratings) == pytest.approx(0, abs=1e-6)
    alone = match(Duel(), agents["low"], agents["high"], games=60, opening=0)
    assert standings.matches[0] == evolve(alone, names=("low", "high"))
    assert standings.score("high", "low") == 1 - alone.score
    assert str(standings).splitlines()[1].split()[-1] == f"{1 - alone.score:.1%}"


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"games": 0}, "games must be"),
        ({"opening": -1}, "opening must be"),
        ({"seed": "x"}, "seed must be"),
        ({"sprt": (0, 5)}, "must be an Sprt"),
        ({"executor": 2}, "must be a concurrent"),
        ({"names": ["a"]}, "2 names"),
        ({"title": 5}, "must be text"),
    ],
)
def test_a_bad_argument_is_named(options, message):
    with pytest.raises(UsageError, match=message):
        match(Duel(), Between(), Between(), **options)


def test_an_endless_game_is_reported():
    with pytest.raises(MatchError, match="not over after 50 steps"):
        match(Wide(), First(Wide()), First(Wide()), max_steps=50)


def test_a_tournament_resumes_after_ctrl_c(path):
    def impatient(done, total):
        if 2 * done > total:
            raise KeyboardInterrupt

    contest = Duel(), [Between(0), Between(10), Between(20)]
    with pytest.raises(KeyboardInterrupt):
        tournament(*contest, games=10, record=path, progress=impatient)
    assert len(fixtures_in(path)) == 1 + 16
    assert tournament(*contest, games=10, record=path) == tournament(*contest, games=10)
    assert tallied(path) == [tournament(*contest, games=10)]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"seed": 1}, "seed=0, not 1"),
        ({"games": 8}, "games=6, not 8"),
        ({"opening": 1}, "opening=0, not 1"),
        ({"sprt": Sprt()}, "sprt=None"),
        ({"a": Between(21)}, "settings or code of 'Between'"),
        ({"names": ["x", "y"]}, "agents="),
        ({"game": Nim()}, "its game is 'Duel', not"),
    ],
)
def test_resuming_with_other_settings_is_refused_and_the_file_kept(path, options, message):
    duel(path)
    path.write_bytes(cut := path.read_bytes()[:-30])
    with pytest.raises(UsageError, match=message):
        duel(path, **options)
    assert path.read_bytes() == cut
