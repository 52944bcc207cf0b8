from collections import Counter
from random import Random
from statistics import median

import numpy as np
import pytest

from benchmarks import ratings as simulate
from benchmarks.simulated_ladder import ANCHORS, on_anchors
from tournaments.ratings import UNKNOWN, Z_95, Estimate, matchmaking
from tournaments.ratings.matchmaking import (
    BELOW_SCALE_GAMES,
    MAX_GAMES,
    NARROW,
    PLACEMENT_GAMES,
    Contender,
    is_provisional,
    placement,
    spare_pairings,
)


def bot(player, author, rating=1500, reach=30, games=100):
    return Contender(player, Estimate(rating, rating - reach, rating + reach, games), author)


def spare(field, count):
    """With errors that are independent."""
    errors = np.diag([one.estimate.reach / Z_95 for one in field]).reshape(len(field), len(field))
    return spare_pairings(field, errors, count, Random(0))


ANCHOR = bot(0, None, reach=0)
MARKS = [bot(player, None, rating, reach=0) for player, rating in ANCHORS.items()]


def test_a_version_is_provisional_until_it_has_played_its_placement():
    assert is_provisional(PLACEMENT_GAMES - 1)
    assert not is_provisional(PLACEMENT_GAMES)


def test_placement_is_against_the_nearest_house_bots_and_rivals_of_other_authors():
    newcomer = bot(9, 9, 2000, reach=100, games=10)
    field = [ANCHOR, bot(1, None, 700), bot(2, None, 1900), bot(3, 3, 900), bot(4, 4, 2020), bot(8, 9, 2000)]
    assert Counter(placement(newcomer, field, 5, Random(0))) == {2: 3, 4: 2}


def test_the_first_games_are_spread_widely_and_always_include_a_pinned_bot():
    newcomer = Contender(99, UNKNOWN, 99)
    unpinned = [bot(player, None, 1000 + 50 * player) for player in range(1, 20)]
    assert all(0 in placement(newcomer, [*unpinned, ANCHOR], 5, Random(seed)) for seed in range(20))
    met = [ANCHORS[mark] for mark in placement(newcomer, MARKS, 5, Random(0))]
    assert max(met) - min(met) > 700


def test_a_bot_with_no_one_to_meet_gets_no_games():
    field = [bot(1, 7, reach=500), bot(2, 7, reach=500)]
    assert placement(field[0], field, 5, Random(0)) == []
    assert spare(field, 5) == []


@pytest.mark.parametrize(
    "field",
    [
        pytest.param([], id="empty"),
        pytest.param(MARKS, id="only the ruler"),
        pytest.param([ANCHOR, bot(1, 1, reach=NARROW - 1)], id="narrow"),
        pytest.param([ANCHOR, bot(1, 1, 3000, reach=900, games=MAX_GAMES)], id="at the cap"),
        pytest.param([ANCHOR, bot(1, 1, 1190, reach=200, games=BELOW_SCALE_GAMES)], id="below the scale"),
    ],
)
def test_workers_rest_when_no_game_is_wanted(field):
    assert spare(field, 10) == []


@pytest.mark.parametrize("rating", [3000, 400], ids=["beat the weak", "lost to the strong"])
def test_games_that_told_little_do_not_keep_a_bot_from_the_marks_that_would_tell_more(rating):
    assert len(spare([*MARKS, bot(1, 1, rating, reach=500, games=10 * MAX_GAMES)], 10)) == 10


def test_spare_games_go_to_the_widest_interval_and_an_even_opponent_until_it_will_be_narrow():
    field = [ANCHOR, bot(1, 1, 2300, reach=70), bot(2, None, 2280, reach=0), bot(3, 1, 2300, reach=0)]
    pairings = spare(field, 1000)
    # An even game measures a rating to ±681, so 91 more narrow ±70 to ±50.
    assert len(pairings) == pytest.approx(46, abs=2)
    assert set(pairings) <= {(1, 2), (2, 1)}


def test_a_large_field_shares_the_games():
    field = [ANCHOR, *(bot(player, player, 1300 + player, reach=120, games=40) for player in range(1, 500))]
    assert len({player for pairing in spare(field, 100) for player in pairing}) > 150


@pytest.mark.parametrize("coop", [False, True])
def test_on_the_ruler_every_bot_is_soon_narrow_and_only_those_beyond_its_ends_are_not(coop):
    truth = [200, *range(700, 3400, 300), 9000]
    placed = on_anchors(Random(0), truth[1:-1], coop)
    placed.place_all(until=80)
    assert median(found.reach for player, found in placed.fit().items() if player >= 0) < 110

    fitted = on_anchors(Random(0), truth, coop).run_to_rest()
    hopeless, *others, unbeatable = (fitted[player] for player in range(len(truth)))
    assert hopeless.games <= BELOW_SCALE_GAMES + 10
    assert MAX_GAMES <= unbeatable.games <= MAX_GAMES + 10
    assert all(found.reach <= NARROW for found in others)
    assert median(found.games for found in others) < 250
    assert [found.rating for found in others] == pytest.approx(truth[1:-1], abs=2 * NARROW)


@pytest.mark.slow
@pytest.mark.parametrize("coop", [False, True])
def test_with_only_an_anchor_the_weakest_link_is_played_until_the_intervals_are_narrow(coop):
    ladder = simulate.far_from_the_anchor(Random(0), gap=500, coop=coop)
    fitted = ladder.run_to_rest()
    assert max(fitted[player].reach for player in range(10)) < 1.2 * NARROW
    assert fitted[-1].games > 500


def test_the_ladder_rests_although_a_group_beyond_the_ruler_never_loses_to_it(monkeypatch):
    monkeypatch.setattr(matchmaking, "MAX_GAMES", 100)
    monkeypatch.setattr(matchmaking, "MAX_LINK_GAMES", 300)
    ladder = on_anchors(Random(0), [3200, 9000, 9300])
    ladder.run_to_rest()
    assert len(ladder.results) < 1500
