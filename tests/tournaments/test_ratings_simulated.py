"""Short runs of the simulations in benchmarks/ratings.py."""

from functools import partial

import pytest

from benchmarks import free_for_all
from benchmarks import ratings as simulate
from benchmarks import simulated_games as games

pytestmark = pytest.mark.slow


@pytest.mark.parametrize(
    ("schedule", "bots", "trials"),
    [
        pytest.param(partial(games.duels, games_each=80, **simulate.PAIRED), 40, 40, id="paired"),
        pytest.param(partial(games.duels, games_each=80, draws=0.2, repeated=1), 40, 40, id="repeated"),
        pytest.param(partial(games.coop_tournament, deals=12), 10, 200, id="co-op"),
    ],
)
def test_95_percent_intervals_hold_the_truth_that_often(schedule, bots, trials):
    assert 0.93 <= simulate.coverage(schedule, bots, trials) <= 0.97


@pytest.mark.parametrize(("games_each", "trials", "most"), [(80, 60, 0.8), (400, 8, 0.55)])
def test_the_fit_is_closer_to_the_truth_than_game_by_game_elo(games_each, trials, most):
    ours, elo = simulate.errors_of_fit_and_elo(games_each, trials)
    assert ours <= most * elo


def test_the_mix_of_table_sizes_does_not_move_a_rating():
    for error, held in simulate.table_mix(trials=40).values():
        assert abs(error) < 15
        assert held >= 0.85


def test_the_prior_does_not_squash_a_long_scale():
    assert simulate.fitted_span(trials=40) == pytest.approx(2000, rel=0.025)


def test_with_a_negligible_prior_the_fit_agrees_with_choix():
    assert simulate.distance_from_choix(bots=12, games_each=100) < 0.5


@pytest.mark.parametrize(
    ("seats", "games_each", "trials", "style"),
    [(3, 40, 50, {}), (4, 40, 50, {"advantage": 150}), (8, 40, 50, {}), (3, 400, 40, {"advantage": 150})],
)
def test_the_intervals_of_a_free_for_all_hold_the_truth_as_often(seats, games_each, trials, style):
    assert 0.93 <= free_for_all.in_a_tournament(seats, games_each, trials, **style) <= 0.97
