"""RISK's weights can be fitted by self-play."""

from gamesearch.examples.risk import Features, Risk, fit_weights, load_map


def test_self_play_finds_that_land_and_the_next_move_are_worth_having():
    weights = fit_weights(Risk(load_map("world"), dice=True), games=1_000, native=True)
    assert isinstance(weights, Features)
    assert weights.armies == 1
    assert min(weights.territories, weights.tempo, weights.continents, weights.footholds) > 0
