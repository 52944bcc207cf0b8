import math
from itertools import pairwise
from random import Random
from statistics import fmean

import pytest

from benchmarks import simulated_games as games
from tournaments.play.results import Lineup, Result
from tournaments.ratings import Estimate, _curvature, fit


def pairs(first, second, points, start=0):
    return [Result(first, second, score, start + game // 2) for game, score in enumerate(points)]


def width(rating):
    return rating.high - rating.low


def test_any_order_of_the_same_results_gives_exactly_the_same_ratings():
    rng = Random(0)
    truth = games.field(rng, 12)
    results = [*games.duels(rng, truth, 20, draws=0.3), *games.coop_tournament(rng, truth, 12)]
    expected = fit(results, anchor=3)
    for _ in range(5):
        rng.shuffle(results)
        assert fit(results, anchor=3) == expected


def test_a_generator_of_plain_tuples_with_large_ids_is_read_like_results():
    results = pairs(2**62, 7, [1, 0, 1, 0.5], start=2**63 - 2)
    rows = ((*game[:4], "duel", *game[5:]) for game in results)
    assert fit(rows) == fit(results)


def test_ten_to_one_is_400_points_and_a_draw_is_half_a_win():
    ratings = fit(pairs(1, 2, ([1] * 9 + [0.5] * 2) * 100), anchor=2)
    assert ratings[1].rating == pytest.approx(1900, abs=1)
    assert ratings[2] == Estimate(1500, 1500, 1500, games=1100, linked=True)


def test_no_games_give_1500_and_a_very_wide_interval():
    assert fit([]) == {}
    for rating in fit([], [4, 9]).values():
        assert (rating.rating, rating.games, rating.linked) == (1500, 0, False)
        assert 2000 < width(rating) < 4000


@pytest.mark.parametrize("points", [[1], [0], [0.5], [1, 1], [1, 0], [0.5, 0.5]])
def test_one_game_or_pair_proves_nothing(points):
    rating = fit(pairs(1, 2, points), anchor=2)[1]
    assert -2000 < rating.low < 1300 < 1700 < rating.high < 5000


def test_a_perfect_score_is_finite_and_is_known_better_from_below():
    rating = fit(pairs(1, 2, [1] * 40), anchor=2)[1]
    assert 1700 < rating.low < rating.rating < rating.high < 5000
    assert rating.high - rating.rating > 2 * (rating.rating - rating.low)


def test_nothing_but_draws_leaves_some_doubt():
    assert width(fit(pairs(1, 2, [0.5] * 200), anchor=2)[1]) > 10


def test_repeating_one_deal_adds_no_certainty():
    repeated = [Result(1, 2, points, deal=0) for points in [1, 0] * 100]
    assert width(fit(repeated, anchor=2)[1]) > 1000


def test_pairs_that_go_to_one_player_tell_less_than_as_many_separate_games():
    paired = pairs(1, 2, [1, 1, 0, 0] * 100)
    separate = [game._replace(deal=deal) for deal, game in enumerate(paired)]
    assert width(fit(paired)[1]) / width(fit(separate)[1]) == pytest.approx(math.sqrt(2), rel=0.03)


@pytest.mark.parametrize("anchor", [None, 1])
def test_a_group_that_never_met_the_rest_is_marked_and_changes_nothing_for_them(anchor):
    scores = [1, 1, 1, 0] * 20
    main = pairs(1, 2, scores) + pairs(2, 3, scores, start=100)
    ratings = fit(main + pairs(8, 9, scores, start=200), anchor=anchor)
    assert [player for player, rating in ratings.items() if not rating.linked] == [8, 9]
    assert ratings[8].rating > 1500 > ratings[9].rating
    assert width(ratings[8]) > 3000
    assert ratings[3].rating == pytest.approx(fit(main, anchor=anchor)[3].rating)
    assert width(ratings[3]) < 300


def test_a_group_is_only_as_well_placed_as_its_one_link_to_the_anchor():
    ratings = fit(pairs(1, 2, [1, 0]) + pairs(2, 3, [1, 1, 0, 0] * 200, start=1), anchor=1)
    assert ratings[3].linked
    assert width(ratings[3]) > 1000


def test_a_partner_who_is_not_listed_is_rated_but_not_averaged():
    rng = Random(0)
    truth = {games.PARTNER: 1900, 1: 1400, 2: 1500}
    results = [game for deal in range(90) for game in games.coop_deal(rng, truth, [1, 2], 2 + deal % 3)]
    ratings = fit(results, [1, 2])
    assert ratings[1].rating + ratings[2].rating == pytest.approx(3000)
    assert ratings[games.PARTNER].low > 1600
    assert [rating.games for rating in ratings.values()] == [0, 180, 180]


def test_each_variant_has_a_deck_of_its_own():
    def self_play(player, variant, wins):
        return [
            Result(player, player, float(deal < wins), deal, Lineup.SELF, 2, variant) for deal in range(100)
        ]

    ratings = fit(self_play(1, "", 80) + self_play(1, "hard", 20) + self_play(2, "hard", 20), anchor=1)
    assert ratings[2].rating == pytest.approx(1500, abs=3)


def test_cross_play_and_duels_against_oneself_are_not_rated():
    assert fit([Result(1, 2, 1, 0, Lineup.CROSS), Result(3, 3, 1, 1)]) == fit([], [1, 2, 3])


@pytest.mark.parametrize("prior_sd", [0, -1, math.inf, math.nan])
def test_a_prior_without_a_width_is_refused(prior_sd):
    with pytest.raises(ValueError, match="prior_sd"):
        fit([], prior_sd=prior_sd)


@pytest.mark.parametrize("prior_sd", [800, 1e6])
def test_any_handful_of_games_gives_finite_intervals_round_the_ratings(prior_sd):
    rng = Random(0)
    for _ in range(100):
        truth = games.field(rng, 6, spread=900)
        results = [*games.duels(rng, truth, 4), *games.coop_tournament(rng, truth, 3)]
        for rating in fit(rng.sample(results, rng.randint(1, 20)), truth, prior_sd=prior_sd).values():
            assert -math.inf < rating.low < rating.rating < rating.high < math.inf


def sweepers(even_pairs):
    """Three bots that each won all 8 games against player 0, and split these pairs with each other."""
    results = [game for bot in (1, 2, 3) for game in pairs(bot, 0, [1] * 8, start=10 * bot)]
    for number, rivals in enumerate([(1, 2), (1, 3), (2, 3)], 1):
        results += pairs(*rivals, [1, 0] * even_pairs, start=1000 * number)
    return fit(results, anchor=0)


def test_a_group_that_sweeps_the_anchor_is_wholly_above_it_and_even_games_within_it_do_no_harm():
    lows = [sweepers(even_pairs)[1].low for even_pairs in (0, 4, 100)]
    assert 1500 < lows[0] < lows[1] < lows[2]
    assert sweepers(4).better_than_next([1, 2, 0]) == [pytest.approx(0.5), pytest.approx(1, abs=0.002), None]


def test_an_order_can_be_sure_although_the_intervals_overlap():
    ratings = fit(pairs(1, 0, [1, 0]) + pairs(2, 1, [1, 1, 1, 0] * 50, start=1), anchor=0)
    assert ratings[2].low < ratings[1].rating
    assert ratings.better_than_next([2, 1])[0] > 0.999
    assert ratings.better_than_next([1, 2])[0] < 0.001


def test_the_chance_of_being_better_comes_true_that_often():
    rng, said, was = Random(0), [], []
    for _ in range(30):
        truth = games.field(rng, 20)
        ratings = fit(games.duels(rng, truth, 80, draws=0.2))
        order = sorted(truth, key=lambda player: -ratings[player].rating)
        said += ratings.better_than_next(order)[:-1]
        was += [truth[one] > truth[other] for one, other in pairwise(order)]
    assert fmean(said) == pytest.approx(fmean(was), abs=0.04)


def test_pinned_players_stay_put_and_place_the_others():
    anchors = {0: 1000.0, 1: 2000.0, 2: 2200.0}
    upsets = pairs(0, 2, [1] * 50)
    ratings = fit(upsets + pairs(7, 1, [1, 0] * 100, start=100), anchors=anchors)
    assert {player: ratings[player] for player in anchors} == {
        0: Estimate(1000, 1000, 1000, games=50),
        1: Estimate(2000, 2000, 2000, games=200),
        2: Estimate(2200, 2200, 2200, games=50),
    }
    assert ratings[7].rating == pytest.approx(2000, abs=1)
    assert ratings[7].reach < 50


def test_two_pins_that_lie_close_are_not_in_a_sure_order():
    ratings = fit([], anchors={0: 1500, 1: 1530, 2: 1730})
    assert ratings.better_than_next([2, 1, 0]) == [pytest.approx(1), pytest.approx(0.8, abs=0.01), None]
    assert ratings[1].chance_above(ratings[0]) == pytest.approx(0.8, abs=0.01)


@pytest.mark.parametrize("scale", [{}, {"anchor": 0}, {"anchors": {0: 1400, 1: 1600, 2: 1900}}])
def test_a_field_too_large_to_invert_gets_the_same_ratings_and_nearly_the_same_intervals(monkeypatch, scale):
    rng = Random(0)
    results = list(games.duels(rng, games.field(rng, 100), 60, draws=0.2))
    exact = fit(results, range(101), **scale)
    monkeypatch.setattr(_curvature, "MOST_INVERTED", 0)
    for player, rating in fit(results, range(101), **scale).items():
        assert rating.rating == pytest.approx(exact[player].rating, abs=0.01)
        assert width(rating) == pytest.approx(width(exact[player]), rel=0.2)
