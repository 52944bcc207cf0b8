"""Who plays whom in a free-for-all, and how its results are ranked."""

from collections import Counter
from itertools import combinations
from random import Random

import pytest

from benchmarks import simulated_games
from bots.faults import Fault, FaultKind
from engines.protocol import RankedOutcome
from tests.other_games.engine import CROWD, Picks
from tournaments.formats.base import Draw
from tournaments.formats.comparison import Comparison
from tournaments.formats.gauntlet import Gauntlet
from tournaments.formats.knockout import Knockout
from tournaments.formats.milestones import Milestone
from tournaments.formats.round_robin import RoundRobin
from tournaments.formats.series import Series
from tournaments.formats.swiss import Swiss
from tournaments.modes import mode_of, outcome_from_json, outcome_json, result_of
from tournaments.play.fixtures import SettingsError
from tournaments.play.results import shares_beaten, win_draw_loss
from tournaments.ratings import fit

pytestmark = pytest.mark.usefixtures("other_games")
HOUSE = 0


def play(format, entrants, **draw):
    """The player with the higher number always scores more."""
    draw, fixtures, results = Draw(entrants, "secret", **draw), [], []
    while stage := list(format.next_fixtures(draw, results, len(fixtures))):
        fixtures += stage
        results += [result_of(CROWD, one, RankedOutcome(one.seats)) for one in stage]
    return fixtures, format.standings(draw, results)


def meetings(fixtures):
    return Counter(pair for one in fixtures for pair in combinations(sorted(one.entrants), 2))


@pytest.mark.parametrize(
    ("scores", "places", "shares", "results"),
    [
        ((-1, 2.5, 0), (3, 1, 2), [0, 1, 0.5], "loss win loss"),
        ((5, 5, 1), (1, 1, 3), [0.75, 0.75, 0], "draw draw loss"),
        ((2, 2, 2), (1, 1, 1), [0.5] * 3, "draw draw draw"),
    ],
)
def test_equal_scores_share_a_place_and_half_of_each_other(scores, places, shares, results):
    outcome, mode = RankedOutcome(scores), mode_of(CROWD)

    assert (outcome.places, shares_beaten(places)) == (places, shares)
    assert [win_draw_loss(own, shares) for own in shares] == results.split()
    assert mode.outcome(mode.seat_results(outcome, 3)) == outcome_from_json(outcome_json(outcome)) == outcome


def test_seats_that_faulted_share_the_last_place_whatever_their_scores():
    outcome = mode_of(CROWD).final_outcome(CROWD, Picks((7, 0, 6, 1), (0,) * 8), [0, 2])

    assert outcome_json(outcome) == {"scores": [-3.5, -7, -4, -6.5], "places": [3, 2, 3, 1]}


@pytest.mark.parametrize(
    ("seats", "size"), [(3, 2), (3, 3), (3, 7), (4, 5), (4, 6), (4, 13), (8, 5), (8, 10)]
)
def test_a_round_robin_gives_everyone_each_seat_equally_often_and_even_opponents(seats, size):
    format = RoundRobin(game=CROWD, table_sizes=[seats], rounds=2, filler=HOUSE)
    fixtures, standings = play(format, range(1, size + 1))

    assert len(fixtures) == format.most_matches(size)
    sat = Counter(
        (player, seat) for one in fixtures for seat, player in enumerate(one.seats) if player != HOUSE
    )
    assert (len(sat), len(set(sat.values()))) == (size * seats, 1)
    assert {one.seats.count(HOUSE) for one in fixtures} == {max(0, seats - size)}
    assert set(Counter(one.deal_number for one in fixtures).values()) == {seats}
    met = [times // seats for times in meetings(fixtures).values()]
    assert (len(met), max(met) - min(met) <= 2) == (size * (size - 1) // 2, True)
    assert (standings.rows[0].player, standings.rows[0].share) == (size, 1)


def test_a_large_round_robin_does_not_play_every_possible_table():
    assert RoundRobin(game=CROWD, table_sizes=[4]).most_matches(120) == 120 * 12


@pytest.mark.parametrize("kind", [RoundRobin, Swiss])
@pytest.mark.parametrize(("stablemates", "shared"), [([[1, 2], [3, 4, 5]], 0), ([[1, 2, 3, 4]], 1 / 3)])
def test_one_authors_bots_share_a_match_only_where_they_must(kind, stablemates, shared):
    fixtures, _ = play(kind(game=CROWD, rounds=3, stablemates=stablemates, filler=HOUSE), range(1, 10))

    together = [any(len(one.entrants & {*group}) > 1 for group in stablemates) for one in fixtures]
    assert sum(together) == shared * len(fixtures)


@pytest.mark.parametrize(("seats", "size", "rounds"), [(4, 2, 2), (4, 5, 3), (3, 10, 4), (8, 11, 2)])
def test_a_swiss_gives_everyone_the_same_deals_and_ends_as_planned(seats, size, rounds):
    format = Swiss(game=CROWD, table_sizes=[seats], rounds=rounds, filler=HOUSE)
    fixtures, standings = play(format, range(1, size + 1))

    assert len(fixtures) == format.most_matches(size)
    assert {row.games for row in standings.rows} == {rounds * seats}
    assert all(len(one.entrants) + len(one.filled) == seats for one in fixtures)
    assert standings.rows[0].player == size


def test_a_house_bot_that_fills_a_seat_earns_nothing_for_its_own_entry():
    _, standings = play(RoundRobin(game=CROWD, table_sizes=[4], filler=1), [1, 2])

    assert [(row.player, row.games, row.wins, row.mean_place) for row in standings.rows] == [
        (2, 4, 4, 1),
        (1, 4, 0, 2),
    ]


def test_a_milestone_goes_by_the_share_of_copies_of_the_reference_that_were_beaten():
    format = Gauntlet(game=CROWD, against=[5], milestones=[Milestone(80, 2, 5)], rounds=7)
    fixtures, standings = play(format, [4, 6])

    assert all(one.seats.count(5) == 2 for one in fixtures)
    assert [(card.player, card.scores[0].games, card.mark) for card in standings.scorecards] == [
        (6, 21, 2),
        (4, 21, 0),
    ]


def test_a_comparison_goes_by_which_of_its_two_bots_finished_ahead():
    """The house beats both, so their shares differ by only a half."""
    _, standings = play(Comparison(game=CROWD, cap=60, filler=9), [2, 1])

    assert (standings.verdict.answer, standings.verdict.elo > 500) == ("better", True)


def test_each_bots_faults_are_counted_also_in_one_match():
    format, draw = RoundRobin(game=CROWD), Draw([1, 2, 3], "secret")
    fixture = next(format.next_fixtures(draw, [], 0))
    faults = [Fault(fixture.seats.index(player), FaultKind.CRASH, "") for player in (1, 3)]
    rows = format.standings(draw, [result_of(CROWD, fixture, RankedOutcome((0, 0, 0)), faults)]).rows

    assert {row.player: row.faults for row in rows} == {1: 1, 2: 0, 3: 1}


@pytest.mark.parametrize(
    ("kind", "settings", "reason"),
    [
        (Knockout, {}, "Swiss"),
        (Series, {}, "as a series"),
        (RoundRobin, {"table_sizes": [3, 4]}, "one number"),
    ],
)
def test_what_does_not_suit_a_free_for_all_is_refused(kind, settings, reason):
    with pytest.raises(SettingsError, match=reason):
        kind(game=CROWD, **settings).validate()


def test_the_fit_counts_matches_and_takes_a_deal_as_one_sample():
    rng, truth = Random(0), dict.fromkeys(range(4), 1500)
    results = list(simulated_games.free_for_alls(rng, truth, seats=4, games_each=400))
    once, copied = fit(results), fit(results * 3)

    assert (once[0].games, copied[0].games) == (400, 1200)
    assert copied[0].reach == pytest.approx(once[0].reach, rel=0.1)


@pytest.mark.parametrize("size", [7, 10])
def test_the_spare_seats_of_a_swiss_do_not_bring_one_authors_bots_together(size):
    swiss = Swiss(game=CROWD, rounds=6, filler=HOUSE, stablemates=[[1, 2]])
    fixtures, standings = play(swiss, range(1, size + 1))

    assert (meetings(fixtures)[1, 2], {row.games for row in standings.rows}) == (0, {18})


@pytest.mark.parametrize("kind", [RoundRobin, Swiss])
def test_a_disqualified_bot_is_struck_from_the_finishing_order(kind):
    format = kind(game=CROWD, table_sizes=[4], rounds=2, filler=HOUSE)
    fixtures, _ = play(format, [1, 2, 3, 4])
    results = [result_of(CROWD, one, RankedOutcome(one.seats)) for one in fixtures]

    rows = format.standings(Draw([1, 2, 3, 4], "secret", disqualified={4}), results).rows

    assert [(row.player, row.games, row.share, row.mean_place) for row in rows] == [
        (3, 8, 1, 1),
        (2, 8, 0.5, 2),
        (1, 8, 0, 3),
    ]
