from collections import Counter
from itertools import permutations

import pytest

from engines.protocol import Table
from engines.registry import find_game
from tournaments.formats.base import Draw
from tournaments.formats.round_robin import RoundRobin
from tournaments.play.deals import deal, derive
from tournaments.play.results import Lineup
from tournaments.ratings.anchors import pools_of

RUN, STACKS = find_game("run"), find_game("multistacks")


def fixtures(game, size, **settings):
    format = RoundRobin(game=game, **settings)
    found = list(format.next_fixtures(Draw(range(size), "s"), [], 0))
    assert len(found) == format.most_matches(size)
    return found


@pytest.mark.parametrize("size", range(2, 10))
def test_every_pair_plays_an_opening_of_its_own_with_both_colours(size):
    games = fixtures(RUN, size, rounds=2)

    assert Counter((game.first, game.second) for game in games) == dict.fromkeys(
        permutations(range(size), 2), 2
    )
    assert all(
        a.secret == b.secret and a.seats == b.seats[::-1]
        for a, b in zip(games[::2], games[1::2], strict=True)
    )
    assert (
        len({game.secret for game in games}) == len({game.deal_number for game in games}) == len(games) // 2
    )


def test_without_openings_a_pairs_games_count_as_one_deal():
    assert len({game.deal_number for game in fixtures(RUN, 3, rounds=5, openings=False)}) == 3


@pytest.mark.parametrize(
    ("settings", "tables"),
    [
        ({"tables": [Table(2, "hard"), Table(4)]}, [(2, "hard"), (4, "")]),
        ({"table_sizes": [2, 3]}, [(2, ""), (3, "")]),
        ({"variant": "hard"}, [(2, "hard"), (3, "hard"), (4, "hard")]),
    ],
)
def test_every_entrant_plays_the_same_deals_with_copies_of_itself_however_tables_are_named(settings, tables):
    games = fixtures(STACKS, 3, cross_play=False, **settings)

    own = [[(g.secret, len(g.seats), g.variant) for g in games if set(g.seats) == {n}] for n in range(3)]
    assert (own[0] == own[1] == own[2], len(games)) == (True, 36)
    assert Counter(table[1:] for table in set(own[0])) == dict.fromkeys(tables, 12 // len(tables))
    assert RoundRobin(game=STACKS, **settings).suited_to([2000]) == RoundRobin(game=STACKS, **settings)


def test_with_no_tables_named_a_stronger_field_gets_harder_ones():
    ratings = pools_of(STACKS)[0].anchored_tables

    weak, strong = (RoundRobin(game=STACKS).suited_to(field).tables for field in ([900, 1000], [2200, 2300]))

    assert max(map(ratings.get, weak)) < min(map(ratings.get, strong))


@pytest.mark.parametrize(
    ("size", "wanted", "games"), [(8, None, 112), (9, None, 0), (9, True, 144), (2, False, 0)]
)
def test_cross_play_is_the_default_in_fields_of_up_to_eight(size, wanted, games):
    assert sum(game.lineup is Lineup.CROSS for game in fixtures(STACKS, size, cross_play=wanted)) == games


def test_a_deal_follows_from_its_secret_and_its_seeds_tell_nothing_apart():
    dealt = deal(STACKS, "one", 4)

    assert dealt == deal(STACKS, "one", 4)
    assert dealt.setup != deal(STACKS, "two", 4).setup
    assert len(set(dealt.seeds)) == 4
    assert not any(f"{seed:x}" in derive("one", "deal") for seed in dealt.seeds)


def test_an_opening_is_five_actions():
    assert (len(deal(RUN, "s").opening), deal(RUN, "s", with_opening=False).opening) == (5, ())
