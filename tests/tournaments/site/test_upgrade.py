"""The migrations that change what is stored, on rows as release 0.2 left them."""

from collections import Counter
from importlib import import_module
from itertools import combinations

import pytest
from django.apps import apps
from django.db.models import F

from bots.site.versions import find_version
from engines.protocol import Table
from tournaments.formats.comparison import Comparison
from tournaments.formats.knockout import Knockout
from tournaments.formats.round_robin import RoundRobin
from tournaments.play.fixtures import Fixture, seating
from tournaments.play.results import Lineup
from tournaments.site.contests import entries, progress, revealing
from tournaments.site.games import analyses
from tournaments.site.games.matches import schedule, start_test
from tournaments.site.games.rated import voiding
from tournaments.site.games.search import Search
from tournaments.site.models import Job, Match, Recording, StoredAnalysis, Tournament

TEAM = ("house:random", "house:greedy", "house:mark01")


def migrate(name, function):
    getattr(import_module(f"tournaments.site.migrations.{name}"), function)(apps, None)


def fixtures_of_0_2(entrants, partner, has_cross_play):
    for number in range(2):
        for deal in range(12):
            for entrant in entrants:
                label = f"{number} {deal}"
                yield Fixture((entrant, entrant), "s", label, Lineup.SELF)
                yield Fixture(seating(entrant, partner, 2, 0), "s", label, Lineup.PARTNER)
        for deal in range(4 * has_cross_play):
            for pair in combinations(entrants, 2):
                yield Fixture(pair, "s", f"{number} cross {deal}", Lineup.CROSS)


def left_by_0_2(world, scheduled, played, names=TEAM, kind=RoundRobin, **settings):
    """So many of its first fixtures are made, and so many of those are played."""
    cup = world.tournament(*names, game="multistacks", kind=kind, table_sizes=[2], **settings)
    cup.matches.all().delete()
    partner = find_version("house:planner", "multistacks").pk
    fixtures = list(fixtures_of_0_2(progress.draw_of(cup).entrants, partner, kind is RoundRobin))
    shared = {"kind": Match.Kind.TOURNAMENT, "game": cup.game, "tournament": cup}
    schedule(fixtures[:played], Job.Priority.TOURNAMENT, "old", **shared)
    world.worker.drain()
    schedule(fixtures[played:scheduled], Job.Priority.TOURNAMENT, "old", **shared)
    Tournament.objects.update(partner=partner, cursor=scheduled, is_all_scheduled=False)
    return Tournament.objects.get()


# In the middle of a deal, in the cross-play, and in the second round.
@pytest.mark.parametrize("scheduled", [9, 77, 92])
def test_a_running_round_robin_goes_on_as_self_play_on_the_same_deals_for_all(world, scheduled):
    cup = left_by_0_2(world, scheduled, played=4, rounds=2)
    played = set(cup.matches.filter(status="finished"))

    migrate("0017_self_play", "leave_the_partner_out")
    planned = Tournament.objects.get().games_total
    world.finish(cup)

    assert played <= set(cup.matches.all())
    assert Counter(cup.matches.values_list("lineup", flat=True)) == {"self": 72, "cross": 24, "partner": 2}
    assert cup.games_done == planned
    assert {match.lineup for match in filter(voiding(played), played)} == {"partner"}
    assert set(Counter(cup.matches.filter(lineup="self").values_list("deal", flat=True)).values()) == {3}
    assert [(row.games, row.with_partner.games) for row in cup.rows] == [(24, 0)] * 3
    assert {Search(tournament=cup.pk, version=row.player, counted=True).count() for row in cup.rows} == {24}


def test_a_running_comparison_keeps_its_self_play_samples(world):
    cup = left_by_0_2(world, 16, played=8, names=TEAM[:2], kind=Comparison)

    migrate("0017_self_play", "leave_the_partner_out")
    progress.summarise(cup := Tournament.objects.get())

    assert cup.standings.verdict.samples == 2
    assert world.finish(cup).matches.filter(lineup="partner").count() == 4


def test_a_finished_round_robin_keeps_its_standings_also_when_they_are_worked_out_again(world, client):
    cup = left_by_0_2(world, 12, played=12)
    Tournament.objects.update(status="finished")

    migrate("0017_self_play", "leave_the_partner_out")
    entries.disqualify(cup.entrants.last())

    cup.refresh_from_db()
    assert [(row.games, row.with_partner.games) for row in cup.rows] == [(4, 2)] * 2
    assert "With house:planner" in client.get(cup.get_absolute_url()).text
    assert cup.format.for_latecomer(progress.draw_of(cup)).against == (cup.partner_id,)


def test_a_partly_revealed_knockout_keeps_its_games_and_hides_the_rest(world, client):
    names = ("house:random", "house:greedy", "house:mark01", "house:mark02")
    cup = world.finish(world.tournament(*names, kind=Knockout, target=30, sealed=True))
    # Release 0.2 gave sealed games real ids, and revealed them in place. Both semi-finals went on at once.
    Recording.objects.update(match=F("match") + cup.pk * 2**32)
    cup.matches.update(id=F("id") + cup.pk * 2**32)
    ties, ids = revealing.bracket_after(cup, 3), revealing.match_ids(cup)
    first_tie = [ids[place] for place in ties[0].games]
    assert first_tie != ids[: len(first_tie)]
    cup.ties_revealed = 1
    cup.save()
    progress.summarise(cup)
    cup.matches.filter(pk__in=first_tie).update(is_unlisted=False)

    migrate("0016_sealed_ids", "move_sealed_matches")

    assert client.get(f"/api/v1/tournaments/{cup.pk}").json()["ties"][0]["games"] == first_tie
    revealing.reveal(cup, 3, world.user("teacher"))
    assert [(match_up.winner, match_up.scores) for match_up in cup.standings.ties] == [
        (match_up.winner, match_up.scores) for match_up in ties
    ]
    assert Recording.objects.filter(match__gt=0).count() == cup.matches.count() == len(ids)


def test_only_an_analysis_that_blames_an_action_at_one_stack_is_made_again(world):
    greedy, stored = find_version("house:greedy", "multistacks"), []
    for variant, blame in (("stacks:1", "avoidable"), ("stacks:1", "luck"), ("hard", "avoidable")):
        match = start_test(world.user("teacher"), greedy, table=Table(2, variant))
        stored.append(StoredAnalysis.objects.create(match=match, findings={"mistakes": [{"blame": blame}]}))
    world.worker.drain()

    migrate("0019_one_stack_analyses", "analyse_again")

    assert [job.analysis for job in Job.objects.all()] == stored[:1]
    assert analyses.progress_of(Match.objects.get(pk=stored[0].match_id)).stage == "waiting"
