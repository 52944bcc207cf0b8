from collections import Counter
from random import Random
from statistics import fmean

import pytest

from benchmarks.ratings import run_ladder
from tournaments.ratings.matchmaking import (
    MAX_GAMES,
    NARROW,
    PLACEMENT_GAMES,
    Contender,
    is_provisional,
    placement,
    spare_pairings,
)


def bot(player, owner, rating=1500, reach=30, games=100, pending=0):
    return Contender(
        player, owner or 0, owner is None, rating, rating - reach, rating + reach, games, games, pending
    )


ANCHOR = bot(0, None, reach=0)


def test_a_version_is_provisional_until_it_has_played_its_placement():
    assert is_provisional(PLACEMENT_GAMES - 1)
    assert not is_provisional(PLACEMENT_GAMES)


def test_placement_is_against_house_bots_and_the_nearest_rivals_of_other_owners():
    newcomer = bot(9, 9, 2000, reach=100, games=10)
    rivals = [bot(player, player, rating) for player, rating in enumerate([900, 1950, 2000, 2050], start=3)]
    field = [ANCHOR, bot(1, None, 700), bot(2, None, 1900), *rivals, bot(8, 9, 2000), newcomer]
    assert sorted(placement(newcomer, field, Random(0), coop=False)) == [0, 2, 4, 5, 6]


def test_the_first_games_always_include_the_anchor():
    newcomer = bot(99, 99, reach=1500, games=0)
    field = [*(bot(player, None, 1000 + 50 * player) for player in range(1, 20)), ANCHOR]
    assert all(0 in placement(newcomer, field, Random(seed), coop=False) for seed in range(20))


def test_coop_placement_needs_no_opponent():
    assert set(placement(bot(9, 9), [], Random(0), coop=True)) == {9}


def test_a_bot_with_no_one_to_meet_gets_no_games():
    field = [bot(1, 7, reach=500), bot(2, 7, reach=500)]
    assert placement(field[0], field, Random(0), coop=False) == []
    assert spare_pairings(field, 5, Random(0), False, None) == []


@pytest.mark.parametrize("coop", [False, True])
@pytest.mark.parametrize(
    "field",
    [
        pytest.param([], id="empty"),
        pytest.param([ANCHOR, bot(1, 1, reach=NARROW - 1)], id="narrow"),
        pytest.param([ANCHOR, bot(1, 1, reach=60, pending=100)], id="enough queued"),
        pytest.param([ANCHOR, bot(1, 1, reach=900, games=MAX_GAMES)], id="at the cap"),
    ],
)
def test_workers_rest_when_no_game_is_wanted(field, coop):
    assert spare_pairings(field, 10, Random(0), coop, anchor=0) == []


def test_spare_games_go_to_the_widest_interval_and_an_even_opponent():
    field = [ANCHOR, bot(1, 1, 2300, reach=200), bot(2, 2, 2280), bot(3, 1, 2300), bot(4, 4, reach=60)]
    assert Counter(spare_pairings(field, 20, Random(0), False, anchor=0)) == {(1, 2): 20}


def test_a_large_field_shares_the_games():
    field = [ANCHOR, *(bot(player, player, 1000 + player, reach=120, games=40) for player in range(1, 1000))]
    assert len({one for one, _ in spare_pairings(field, 100, Random(0), False, anchor=0)}) == 100


@pytest.mark.parametrize(("anchor_games", "player"), [(10, 0), (500, 1)])
def test_in_coop_the_anchor_plays_when_it_is_the_less_known(anchor_games, player):
    field = [bot(0, None, reach=0, games=anchor_games), bot(1, 1, reach=120)]
    assert spare_pairings(field, 3, Random(0), True, anchor=0) == [(player, player)] * 3


@pytest.mark.parametrize("coop", [False, True])
def test_a_ladder_settles_and_then_rests_even_with_an_unbeatable_bot(coop):
    truth = dict(enumerate([1500, 1200, 1750, 1350, 1450, 1550, 1650, 1700, 1400, 9000]))
    ratings = run_ladder(truth, house=3, coop=coop)
    unbeatable = ratings.pop(9)
    assert MAX_GAMES <= unbeatable.games <= MAX_GAMES + 10
    assert unbeatable.low > max(rating.high for rating in ratings.values())
    assert all(rating.linked and rating.high - rating.low <= 2.02 * NARROW for rating in ratings.values())
    assert fmean(abs(rating.rating - truth[player]) for player, rating in ratings.items()) < NARROW
