"""The gauntlet and its milestones, with results that the tests choose."""

from collections import Counter, defaultdict
from dataclasses import replace

import pytest

from benchmarks.milestones import gauntlet_for, play_out, simulate
from engines.protocol import Table
from engines.registry import find_game
from tournaments.formats.base import Draw
from tournaments.formats.gauntlet import Gauntlet
from tournaments.formats.milestones import Judgement, Milestone, Score, total_points
from tournaments.formats.round_robin import RoundRobin
from tournaments.modes.duel import Duel
from tournaments.play.fixtures import SettingsError
from tournaments.play.results import Lineup, Result

RUN, STACKS = find_game("run"), find_game("multistacks")
REFERENCE, ALWAYS, NEVER, BORDERLINE = 0, 1, 2, 3
FIELD = Draw([ALWAYS, NEVER, BORDERLINE], "secret")


def wins(fixture):
    """The borderline bot loses both games of every fifth pair, so it scores 80% at every stage."""
    (entrant,) = set(fixture.seats) - {REFERENCE}
    return entrant == ALWAYS or (entrant == BORDERLINE and int(fixture.label.split()[1]) % 5 != 0)


def test_120_entries_need_2400_games_on_the_same_openings_from_both_sides():
    gauntlet, field = Gauntlet(game=RUN, rounds=10, against=[REFERENCE]), Draw(range(1, 121), "secret")
    played = defaultdict(list)
    for fixture in gauntlet.next_fixtures(field, [], 0):
        played[max(fixture.seats)].append((fixture.secret, fixture.seats.index(REFERENCE)))

    assert sum(map(len, played.values())) == gauntlet.most_matches(120) == 2400
    assert all(games == played[1] for games in played.values())
    assert len(set(played[1])) == 20 and len({secret for secret, _ in played[1]}) == 10


def test_in_coop_each_table_is_played_alone_and_with_each_partner_in_every_seat():
    gauntlet = Gauntlet(game=STACKS, tables=[Table(2, "hard"), Table(3)], against=[REFERENCE])
    fixtures = list(gauntlet.next_fixtures(Draw([1], "secret"), [], 0))

    assert Counter((one.seats, one.lineup, one.variant) for one in fixtures) == {
        ((1, 1), Lineup.SELF, "hard"): 6,
        ((1, 1, 1), Lineup.SELF, ""): 6,
        **{(seats, Lineup.PARTNER, "hard"): 3 for seats in [(1, 0), (0, 1)]},
        **{(seats, Lineup.PARTNER, ""): 2 for seats in [(1, 0, 0), (0, 1, 0), (0, 0, 1)]},
    }


def test_only_a_result_near_the_threshold_gets_more_games_and_it_is_flagged_at_the_cap():
    gauntlet = gauntlet_for([80], most_games=101)
    standings = gauntlet.standings(FIELD, play_out(gauntlet, FIELD, wins))

    assert {
        card.player: (card.scores[0].games, *card.judgements, card.mark) for card in standings.scorecards
    } == {
        ALWAYS: (20, Judgement(reached=True, in_doubt=False), 1),
        BORDERLINE: (100, Judgement(reached=True, in_doubt=True), 1),
        NEVER: (20, Judgement(reached=False, in_doubt=False), 0),
    }
    # The rank is by the games that all of them played.
    assert [(row.player, row.games, row.points) for row in standings.rows] == [
        (ALWAYS, 20, 20),
        (BORDERLINE, 20, 16),
        (NEVER, 20, 0),
    ]


@pytest.mark.parametrize(
    ("bot", "percent", "games"), [(ALWAYS, 80, 20), (BORDERLINE, 50, 80), (BORDERLINE, 85, 128)]
)
def test_a_second_grading_plays_more_only_if_all_the_games_so_far_leave_a_doubt(bot, percent, games):
    field, first = Draw([bot], "secret"), gauntlet_for([80], most_games=80)
    results = play_out(first, field, wins)
    second = replace(gauntlet_for([percent], most_games=640), rounds=4).after(first)

    assert len(results) + len(list(second.next_fixtures(field, results, 0))) == games


def test_it_goes_on_from_anywhere_and_waits_for_a_stages_last_result():
    gauntlet = gauntlet_for([80], most_games=80)
    results = play_out(gauntlet, FIELD, wins)
    fixtures = list(gauntlet.next_fixtures(FIELD, results, 0))

    assert [one.seats for one in fixtures] == [(one.first, one.second) for one in results]
    for done in range(len(results)):
        stage_end = next(end for end in (60, 80, 120) if done < end)
        assert list(gauntlet.next_fixtures(FIELD, results[:done], done)) == fixtures[done:stage_end]


@pytest.mark.parametrize("out", [NEVER, BORDERLINE])
@pytest.mark.parametrize("after", [10, 65])
def test_disqualifying_holds_no_one_up_and_moves_no_fixture_that_was_made(out, after):
    gauntlet = gauntlet_for([80], most_games=80)
    results = play_out(gauntlet, FIELD, wins)
    left = [*results[:after], *(one for one in results[after:] if out not in (one.first, one.second))]
    before = list(gauntlet.next_fixtures(FIELD, results[:after], 0))

    later = list(gauntlet.next_fixtures(Draw(FIELD.entrants, "secret", disqualified={out}), left, 0))

    assert later[: len(before)] == before
    assert len(later) == (120 if out == NEVER else len(before))


@pytest.mark.parametrize(
    ("points", "games", "reached", "in_doubt"),
    [
        (0, 0, False, True),
        (0, 2, False, True),
        (20, 20, True, False),
        (511.5, 640, False, True),
        (512, 640, True, True),
    ],
)
def test_the_score_decides_and_its_interval_says_whether_that_is_in_doubt(points, games, reached, in_doubt):
    outcomes = [1.0] * int(points) + [0.5] * bool(points % 1)
    results = [Result(1, 0, one, 0) for one in outcomes + [0.0] * (games - len(outcomes))]

    assert Milestone(80, 5, 0).judge(Score.of(Duel(), 1, results)) == Judgement(reached, in_doubt)


@pytest.mark.parametrize("share", [0.75, 0.85])
def test_a_bot_five_points_off_is_seldom_marked_wrongly(share):
    cards = simulate(gauntlet_for([80]), share, bots=150, seed=1)

    assert sum(card.judgements[0].reached != (share > 0.8) for card in cards) <= 6


def test_a_practice_run_leaves_out_what_is_hidden_and_what_earns_nothing():
    milestones = [Milestone(80, 5, 7), Milestone(50, 3, 8)]
    practice = Gauntlet(game=RUN, against=[7, 8, 9], milestones=milestones).practice(hidden={8})

    assert {seat for one in practice.next_fixtures(Draw([1], ""), [], 0) for seat in one.seats} == {1, 7}
    assert total_points(practice.milestones) == 5


def test_a_latecomer_to_a_round_robin_plays_everyone_who_is_still_in_it():
    late = RoundRobin(game=RUN, rounds=3).for_latecomer(Draw([4, 5, 6], "", disqualified={5}))

    assert Counter(max(one.seats) for one in late.next_fixtures(Draw([1], ""), [], 0)) == {4: 6, 6: 6}


@pytest.mark.parametrize(
    ("settings", "reason"),
    [
        ({"against": []}, "needs a bot"),
        ({"milestones": [Milestone(100, 1, 7)]}, "Choose from 1 to 99"),
        ({"milestones": [Milestone(50, float("nan"), 7)]}, "0 to 1,000"),
        ({"milestones": [Milestone(50, 1, None)]}, "name a bot"),
        ({"milestones": [Milestone(50, 1, 7)], "openings": False}, "need random openings"),
        ({"game": STACKS, "milestones": [Milestone(50, 1, None)]}, "name .*difficult"),
    ],
)
def test_terms_that_could_not_be_marked_are_refused(settings, reason):
    with pytest.raises(SettingsError, match=reason):
        Gauntlet(**{"game": RUN, "against": [7]} | settings).validate()
