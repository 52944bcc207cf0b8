from collections import Counter
from itertools import permutations

import pytest

from engines.registry import find_game
from tournaments.formats.base import Field
from tournaments.formats.round_robin import RoundRobin
from tournaments.play.deals import deal, derive
from tournaments.play.results import Lineup

RUN, STACKS = find_game("run"), find_game("multistacks")
PARTNER = 99


def fixtures(game, size, **terms):
    format = RoundRobin(game=game, **terms)
    found = list(format.next_fixtures(Field(range(size), "s", PARTNER), [], 0))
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


def test_every_entrant_plays_the_same_deals_alone_and_with_the_partner():
    games = fixtures(STACKS, 3, cross_play=False)

    for lineup in (Lineup.SELF, Lineup.PARTNER):
        tables = [
            [(g.secret, len(g.seats), g.lead_seat) for g in games if (g.first, g.lineup) == (n, lineup)]
            for n in range(3)
        ]
        assert tables[0] == tables[1] == tables[2]
        assert Counter(players for _, players, _ in set(tables[0])) == {2: 4, 3: 4, 4: 4}
    assert {g.seats.count(PARTNER) - len(g.seats) for g in games if g.lineup is Lineup.PARTNER} == {-1}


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
