"""Rows as release 0.2 left them go through the real migrations."""

import signal
import subprocess
import sys
from collections import Counter
from contextlib import closing, suppress
from dataclasses import asdict
from datetime import timedelta
from itertools import combinations

import pytest
from django.contrib.auth.models import AnonymousUser
from django.db.models import Value
from django.db.models.functions import Concat
from django.http import Http404
from django.utils import timezone

from arena.course import grades
from arena.course.models import Student, Submission
from arena.services import access
from benchmarks.upgrade import make_site
from bots.site.models import Author, Bot, Membership, Version
from bots.site.versions import find_version
from engines.protocol import CoopOutcome, DuelOutcome, Table
from engines.registry import find_game
from tests.live import QUIET, LiveSite
from tests.released.storage import DATABASES, empty_database
from tests.tournaments.site.old_site import OldSite, made_up_version
from tournaments.formats import FORMATS
from tournaments.formats.base import Draw
from tournaments.formats.gauntlet import Gauntlet
from tournaments.formats.knockout import Knockout
from tournaments.formats.milestones import Milestone
from tournaments.modes import result_of
from tournaments.play.fixtures import Fixture, seating
from tournaments.play.results import Lineup
from tournaments.site.contests import controls, entries, progress, references, revealing
from tournaments.site.games import analyses
from tournaments.site.games.exports import results_of
from tournaments.site.games.search import Search
from tournaments.site.models import Entrant, Job, Match, Recording, Seat, Tournament

TEAM = ("house:random", "house:greedy", "house:mark01")


@pytest.fixture
def old(transactional_db, world):
    with closing(OldSite()) as site:
        yield site


def house(game, *names):
    return [find_version(name, game) for name in names]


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


def upgraded_co_op(old, scheduled, played, names=TEAM, kind="round_robin", status="running", **settings):
    """So many of the tournament's first fixtures were made, and so many of those were played."""
    partner, *entrants = house("multistacks", "house:planner", *names)
    settings |= {"game": "multistacks", "table_sizes": [2], "partner_id": partner.pk}
    cup = old.tournament(*entrants, kind=kind, status=status, summary={"rows": []}, **settings)
    fixtures = list(fixtures_of_0_2([one.pk for one in entrants], partner.pk, kind == "round_robin"))
    for number, fixture in enumerate(fixtures[:scheduled]):
        old.schedule(cup, fixture, is_played=number < played)
    old.upgrade()
    return Tournament.objects.get()


# The upgrade comes in the middle of a deal, in the cross-play, and in the second round.
@pytest.mark.slow
@pytest.mark.parametrize("scheduled", [9, 77, 92])
def test_a_running_round_robin_goes_on_as_self_play_on_the_same_deals_for_all(world, old, scheduled):
    cup = upgraded_co_op(old, scheduled, played=4, rounds=2)
    played, planned = cup.matches.filter(status="finished").in_bulk(), cup.games_total

    world.finish(cup)

    assert len(played) == cup.matches.filter(pk__in=played).count() == 4
    assert Counter(cup.matches.values_list("lineup", flat=True)) == {"self": 72, "cross": 24, "partner": 2}
    assert cup.games_done == planned
    assert [match.lineup for match in cup.matches.all() if match.is_void] == ["partner"] * 2
    assert set(Counter(cup.matches.filter(lineup="self").values_list("deal", flat=True)).values()) == {3}
    assert [(row.games, row.with_partner.games) for row in cup.rows] == [(24, 0)] * 3
    assert {Search(tournament=cup.pk, version=row.player, counted=True).count() for row in cup.rows} == {24}


@pytest.mark.slow
def test_a_running_comparison_keeps_its_self_play_samples(world, old):
    cup = upgraded_co_op(old, 16, played=8, names=TEAM[:2], kind="comparison")

    progress.summarise(cup)

    assert cup.standings.verdict.samples == 2
    assert world.finish(cup).matches.filter(lineup="partner").count() == 4


@pytest.mark.slow
def test_a_finished_round_robin_keeps_its_standings_also_when_they_are_worked_out_again(old, client):
    cup = upgraded_co_op(old, 12, played=12, status="finished")

    entries.disqualify(cup.entrants.last())

    cup.refresh_from_db()
    assert [(row.games, row.with_partner.games) for row in cup.rows] == [(4, 2)] * 2
    assert "Won with house:planner" in client.get(cup.get_absolute_url()).text
    partner = find_version("house:planner", "multistacks")
    assert cup.format.for_latecomer(progress.draw_of(cup)).against == (partner.pk,)


@pytest.mark.slow
def test_a_partly_revealed_knockout_keeps_its_games_and_hides_the_rest(world, old, client):
    entrants = house("run", *TEAM, "house:mark02")
    format = Knockout(game=find_game("run"), target=30, sealed=True)
    draw = Draw([entrant.pk for entrant in entrants], "s", revealed=1)
    cup = old.tournament(*entrants, kind="knockout", rounds=5, target=30, sealed=True, ties_revealed=1)
    # Release 0.2 gave sealed games real ids, and revealed them in place. Both semi-finals went on at once.
    ids, results = [], []
    while stage := list(format.next_fixtures(draw, results, len(results))):
        for fixture in stage:
            score = 7 + len(results)
            ids.append(old.schedule(cup, fixture, True, is_unlisted=True, score=score, margin=score).pk)
            results.append(result_of(find_game("run"), fixture, DuelOutcome((score, 0))))
    ties = format.match_ups(draw, results)
    first_tie = [ids[place] for place in ties[0].games]
    assert first_tie != ids[: len(first_tie)]
    cup.summary = asdict(format.standings(draw, results))
    cup.save()
    cup.matches.filter(pk__in=first_tie).update(is_unlisted=False, is_rated=True)

    old.upgrade()

    cup = Tournament.objects.get()
    assert client.get(f"/api/v1/tournaments/{cup.pk}").json()["ties"][0]["games"] == first_tie
    assert [pk for pk in ids if client.get(f"/api/v1/matches/{pk}").status_code != 404] == first_tie
    revealing.reveal(cup, 3, world.user("teacher"))
    assert [(match_up.winner, match_up.scores) for match_up in cup.standings.ties] == [
        (match_up.winner, match_up.scores) for match_up in ties
    ]
    assert Recording.objects.filter(match__gt=0).count() == cup.matches.count() == len(ids)
    assert set(cup.matches.values_list("audience", "unrated_because")) == {("everyone", "")}


@pytest.mark.slow
def test_only_an_analysis_that_blames_an_action_at_one_stack_is_made_again(old):
    greedy, stored = find_version("house:greedy", "multistacks"), []
    for variant, blame in (("stacks:1", "avoidable"), ("stacks:1", "luck"), ("hard", "avoidable")):
        match = old.match(greedy, greedy, kind="test", lineup=Lineup.SELF, variant=variant)
        fixture = Fixture((greedy.pk, greedy.pk), "s", lineup=Lineup.SELF, variant=variant)
        old.record(match, setup=fixture.deal(find_game("multistacks")).setup)
        stored.append(
            old.rows("StoredAnalysis").create(match=match, findings={"mistakes": [{"blame": blame}]})
        )

    old.upgrade()

    assert [job.analysis_id for job in Job.objects.all()] == [stored[0].pk]
    assert analyses.progress_of(Match.objects.get(pk=stored[0].match_id)).stage == "waiting"


def who_sees(world, match):
    """The viewers are two students, a third who plays in nothing, an organiser and a visitor."""
    viewers = {name: world.user(name) for name in ("ada", "ben", "cleo", "teacher")}
    names = []
    for name, viewer in (viewers | {"visitor": AnonymousUser()}).items():
        with suppress(Http404):
            access.visible_match(viewer, match.pk)
            names.append(name)
    return "all" if len(names) > len(viewers) else " ".join(names)


# The next five tests are not marked slow, since a slow test of the database runs only on PostgreSQL.
@pytest.mark.slow
@pytest.mark.on_sqlite_too
def test_each_match_is_seen_by_those_who_saw_it_before(world, old):
    teacher = world.user("teacher", organiser=True)
    ada, ben = (made_up_version(world.author(name), "Mine") for name in ("ada", "ben"))
    hidden = made_up_version(world.author("teacher"), "Hidden", is_hidden=True)
    shown = made_up_version(world.author("teacher"), "Hidden until yesterday")
    greedy = find_version("house:greedy", "run")
    gauntlet = {"kind": "gauntlet", "most_games": 640, "against": [greedy.pk, hidden.pk, shown.pk]}
    graded = gauntlet | {"milestones": [[80, 5, greedy.pk, None]]}
    cup, open_gauntlet = old.tournament(ada, ben), old.tournament(ada, ben, **gauntlet)
    lab, final = old.tournament(ada, ben, **graded), old.tournament(ada, ben, kind="knockout", sealed=True)
    for_ben = {"author_id": ben.bot.author_id}
    late_lab = old.tournament(ben, parent=lab, **for_ben, **graded)
    late_cup = old.tournament(ben, parent=cup, **for_ben, **gauntlet | {"against": [ada.pk]})
    practice = old.tournament(ben, parent=lab, **for_ben, **graded | {"kind": "practice"})

    def unlisted(*arguments):
        return old.match(*arguments, is_unlisted=True)

    def asked_for_by(person, *versions, **fields):
        return old.match(*versions, kind="test", owner_id=world.user(person).pk, **fields)

    cases = {
        "ladder": (old.match(ada, ben, is_rated=True), "everyone", "all"),
        "contest": (old.match(ada, ben, cup, is_rated=True), "everyone", "all"),
        "open reference": (old.match(ada, greedy, open_gauntlet), "everyone", "all"),
        "hidden reference": (unlisted(ada, hidden, open_gauntlet), "staff", "teacher"),
        "hidden reference first": (unlisted(hidden, ada, open_gauntlet), "staff", "teacher"),
        "revealed reference": (unlisted(ada, shown, open_gauntlet), "tournament", "all"),
        "assignment": (unlisted(ada, greedy, lab), "entrant", "ada teacher"),
        "assignment, second seat": (unlisted(greedy, ben, lab), "entrant", "ben teacher"),
        "assignment, hidden": (unlisted(ada, hidden, lab), "staff", "teacher"),
        "assignment, revealed": (unlisted(ada, shown, lab), "entrant", "ada teacher"),
        "extension": (unlisted(ben, greedy, late_lab), "tournament", "ben teacher"),
        "extension, hidden": (unlisted(ben, hidden, late_lab), "staff", "teacher"),
        "extension of a contest": (unlisted(ben, ada, late_cup), "tournament", "ben teacher"),
        "practice": (unlisted(ben, greedy, practice), "tournament", "ben teacher"),
        "test": (asked_for_by("ada", ada, ben), "tester", "ada teacher"),
        "organiser's test": (asked_for_by("teacher", ada, ben), "tester", "teacher"),
        "test, hidden": (asked_for_by("teacher", ada, hidden, is_unlisted=True), "tester", "teacher"),
        "sealed": (unlisted(ada, ben, final), "no_one", ""),
        "revealed tie": (old.match(ada, ben, final, is_rated=True), "everyone", "all"),
    }
    for number, (match, *_) in enumerate(cases.values()):
        # A sealed match changes its id, so each is found again by its deal.
        old.rows("Match").filter(pk=match.pk).update(deal=number)

    old.upgrade()

    matches = dict(zip(cases, Match.objects.order_by("deal"), strict=True))
    assert {name: (match.audience, who_sees(world, match)) for name, match in matches.items()} == {
        name: (audience, viewers) for name, (_, audience, viewers) in cases.items()
    }
    references.reveal(hidden.bot, teacher)
    assert who_sees(world, matches["assignment, hidden"]) == "ada teacher"


@pytest.mark.slow
@pytest.mark.on_sqlite_too
def test_each_unrated_match_gets_its_reason(world, old):
    ada, ben, cheat = (made_up_version(world.author(name), "Mine") for name in ("ada", "ben", "cheat"))
    adas_other = made_up_version(world.author("ada"), "Other")
    greedy, random = house("run", "house:greedy", "house:random")
    player, planner = house("multistacks", "house:greedy", "house:planner")

    def tournament(**fields):
        made = old.tournament(ada, ben, cheat, planner, **fields)
        made.entrants.filter(version__in=[cheat.pk, planner.pk]).update(is_disqualified=True)
        return made

    cup, cancelled, out = tournament(), tournament(status="cancelled"), tournament(is_out_of_ratings=True)
    seal = {"kind": "knockout", "sealed": True}
    final, final_out = tournament(**seal), tournament(**seal, is_out_of_ratings=True)
    slow_final, cancelled_final = tournament(**seal, clock="60+0"), tournament(**seal, status="cancelled")
    lab = tournament(
        kind="gauntlet", most_games=640, against=[greedy.pk], milestones=[[80, 5, greedy.pk, None]]
    )
    kept_partner = tournament(game="multistacks", partner_id=planner.pk)
    lost_partner = tournament(game="multistacks", partner_id=planner.pk, status="running")
    rated, unlisted, beside = {"is_rated": True}, {"is_unlisted": True}, {"lineup": Lineup.PARTNER}
    cases = {
        "ladder": (ada, ben, None, rated, ""),
        "contest": (ada, ben, cup, rated, ""),
        "waiting": (ada, ben, cup, rated | {"status": "waiting"}, ""),
        "erased entrant": (cheat, ben, cup, rated, ""),
        "same author": (ada, adas_other, cup, {}, "unsuited"),
        "test": (ada, ben, None, {"kind": "test"}, "unsuited"),
        "assignment": (ada, greedy, lab, unlisted, "unsuited"),
        "disqualified first": (cheat, ben, cup, {}, "void"),
        "disqualified second": (ada, cheat, cup, {}, "void"),
        "disqualified elsewhere": (cheat, ben, old.tournament(cheat, ben, clock="60+0"), {}, "unsuited"),
        "cancelled": (ada, ben, cancelled, {}, "cancelled"),
        "cancelled, disqualified": (ada, cheat, cancelled, {}, "void"),
        "taken out": (ada, ben, out, {"was_rated": True}, "taken_out"),
        "taken out, same author": (ada, adas_other, out, {}, "unsuited"),
        "taken out, disqualified": (ada, cheat, out, {}, "void"),
        "sealed": (ada, ben, final, unlisted, "sealed"),
        "sealed, house bots": (greedy, random, final, unlisted, "sealed"),
        "sealed, same author": (ada, adas_other, final, unlisted, "unsuited"),
        "sealed, disqualified": (ada, cheat, final, unlisted, "void"),
        "sealed, other clock": (ada, ben, slow_final, unlisted, "unsuited"),
        "sealed, cancelled": (ada, ben, cancelled_final, unlisted, "cancelled"),
        "sealed, taken out": (ada, ben, final_out, unlisted, "sealed"),
        "revealed": (ada, ben, final, rated, ""),
        "revealed, taken out": (ada, ben, final_out, {"was_rated": True}, "taken_out"),
        "partner who is disqualified as an entrant": (player, planner, kept_partner, beside, "unsuited"),
        "partner in release 0.1": (player, planner, kept_partner, beside | rated, ""),
        "partner who no longer counts": (player, planner, lost_partner, beside, "void"),
        "cross-play, disqualified": (player, planner, kept_partner, {"lineup": Lineup.CROSS}, "void"),
    }
    for number, (*arguments, fields, _) in enumerate(cases.values()):
        old.match(*arguments, **fields, deal=number)

    old.upgrade()

    matches = dict(zip(cases, Match.objects.order_by("deal"), strict=True))
    assert {name: match.unrated_because for name, match in matches.items()} == {
        name: case[-1] for name, case in cases.items()
    }
    controls.put_back_in_ratings(Tournament.objects.get(pk=out.pk))
    assert list(Match.objects.filter(tournament=out.pk, unrated_because="")) == [matches["taken out"]]


@pytest.mark.slow
@pytest.mark.on_sqlite_too
def test_each_seat_gets_its_version_its_role_and_its_result(old):
    a, b = house("run", "house:greedy", "house:random")
    c, d = house("multistacks", "house:greedy", "house:planner")
    won, lost = {"points": 1, "margin": 0}, {"points": 0, "margin": 5}
    from_position = {"kind": "test", "position": "brown is to act", "lead_seat": 1}
    # The points were those of the first version, and a duel's score and margin those of seat 0.
    cases = [
        (old.match(a, b, points=1, score=9, margin=5), DuelOutcome((9, 4)), [(a, "e", 1), (b, "e", 0)]),
        (old.match(a, b, points=0, score=0, margin=-3), DuelOutcome((0, 3)), [(a, "e", 0), (b, "e", 1)]),
        (old.match(a, a, points=0.5, score=2, margin=0), DuelOutcome((2, 2)), [(a, "e", 0.5)] * 2),
        (old.match(a, b, kind="test"), DuelOutcome((2, 1)), [(a, "e", 1), (b, "p", 0)]),
        (old.match(a, b, **from_position, points=0), DuelOutcome((2, 1)), [(b, "p", 1), (a, "e", 0)]),
        (old.match(a, b, status="waiting"), None, [(a, "e", None), (b, "e", None)]),
        (old.match(a, b, status="error"), None, [(a, "e", None), (b, "e", None)]),
        (old.match(c, c, lineup="self", players=4, **won), CoopOutcome(True, 0), [(c, "e", 1)] * 4),
        (
            old.match(c, d, lineup="partner", players=3, lead_seat=2, fault_seat=2, **lost),
            CoopOutcome(False, 5),
            [(d, "p", 0), (d, "p", 0), (c, "e", 0)],
        ),
        (old.match(c, d, lineup="stranger", **won), CoopOutcome(True, 0), [(c, "e", 1), (d, "p", 1)]),
        (
            old.match(c, d, lineup="cross", lead_seat=1, **won),
            CoopOutcome(True, 0),
            [(d, "e", 1), (c, "e", 1)],
        ),
    ]

    old.upgrade()

    roles = {"e": Seat.Role.ENTRANT, "p": Seat.Role.PARTNER}
    for match, (_, outcome, seats) in zip(Match.objects.order_by("pk"), cases, strict=True):
        assert match.outcome == outcome
        assert [(seat.number, seat.version, seat.role, seat.points) for seat in match.seat_list] == [
            (number, version, roles[role], points) for number, (version, role, points) in enumerate(seats)
        ]
    (with_partner,) = results_of(Match.objects.filter(lineup="partner"))
    assert (with_partner.first, with_partner.second, with_partner.faulted) == (c.pk, d.pk, c.pk)


@pytest.mark.slow
@pytest.mark.on_sqlite_too
def test_each_tournament_keeps_its_settings_its_name_and_its_standings(world, old):
    a, b = house("run", "house:greedy", "house:random")
    # Every column had a value, whether or not the tournament's kind read it.
    shared = {"variant": "hard", "openings": False}
    at_tables = shared | {"tables": [[3, "hard"]], "table_sizes": [2, 4]}
    gauntlet = at_tables | {"rounds": 3, "against": [a.pk], "most_games": 99}
    graded = gauntlet | {"milestones": [[80, 5.5, a.pk, [3, "hard"]]]}
    knockout = at_tables | {"rounds": 3, "target": 11, "third_place": True, "sealed": True}
    columns = graded | knockout | {"cross_play": False, "gain": 25.0, "milestones": []}
    lab = old.tournament(kind="gauntlet", name="Lab", **graded)
    child = {"parent": lab, "author_id": world.author("ada").pk, "name": "Old name"}
    cases = [
        ("round_robin", at_tables | {"rounds": 3, "cross_play": False}, {}, "contest", "Cup"),
        ("swiss", at_tables | {"rounds": 3}, {}, "contest", "Cup"),
        ("knockout", knockout, {}, "contest", "Cup"),
        ("gauntlet", gauntlet, {}, "contest", "Cup"),
        ("gauntlet", graded, {}, "assignment", "Cup"),
        ("gauntlet", graded, child, "extension", "Lab (extension)"),
        ("practice", graded, child, "practice", "Lab (practice)"),
        ("comparison", at_tables | {"gain": 25.0}, {}, "challenge", f"Is {a} better than {b}?"),
        ("series", shared | {"target": 11}, {}, "challenge", f"{a} against {b}, to 11"),
    ]
    assert {kind for kind, *_ in cases} == set(FORMATS)
    ids = [
        old.tournament(a, b, kind=kind, summary={"rows": [], "of": name}, **columns | settings | more).pk
        for kind, settings, more, _, name in cases
    ]
    cancelled = old.tournament(status="cancelled", note="Too few bots were entered and ready in time.")
    waiting = old.tournament(status="scheduled", note="It waits for the check of ada/Mine.", started_at=None)
    locked = old.tournament(a, status="open", deadline=timezone.now(), pinned_versions=[a.pk])

    old.upgrade()

    now = Tournament.objects.in_bulk()
    for pk, (kind, settings, _, purpose, name) in zip(ids, cases, strict=True):
        assert (now[pk].purpose, now[pk].name, now[pk].summary) == (purpose, name, {"rows": [], "of": name})
        assert now[pk].format == FORMATS[kind](game=now[pk].format.game, **settings)
    assert list(now[lab.pk].format.milestones) == [Milestone(80, 5.5, a.pk, Table(3, "hard"))]
    assert (now[cancelled.pk].cancelled_because, now[waiting.pk].cancelled_because) == (cancelled.note, "")
    assert now[locked.pk].entrants.get().is_locked


@pytest.mark.slow
@pytest.mark.on_sqlite_too
def test_a_reason_says_what_it_said_and_follows_the_names_in_it(world, old):
    own = made_up_version(world.author("ada"), "author")
    made_up_version(world.author("ben"), "author")
    made_up_version(world.author("ben"), "author 2")
    after_renaming = {
        "": "",
        "It was late.": "It was late.",
        "ada sent author twice.": "Ada-2 sent new-author twice.",
        "ada/author is ben/author 2.": "Ada-2/new-author is ben/new-author 2.",
        "It is ben/author, or eve/author.": "It is ben/new-author, or eve/author.",
        "Canada has authors (100% *sure*).": "Canada has authors (100% *sure*).",
        "Its author was erased.": "Its author was erased.",
    }
    for reason in after_renaming:
        old.tournament(own).entrants.update(is_disqualified=True, reason=reason)

    old.upgrade()

    assert [entrant.reason for entrant in Entrant.objects.all()] == list(after_renaming)
    Author.objects.filter(name="ada").update(name="Ada-2")
    Bot.objects.filter(name__startswith="author").update(name=Concat(Value("new-"), "name"))
    assert [entrant.reason for entrant in Entrant.objects.all()] == list(after_renaming.values())


# This is `arena migrate`, except that it stands still just after a statement, or after that one's commit.
STANDING_STILL = """
import signal, sys
from django.db.backends.base.base import BaseDatabaseWrapper
from django.db.backends.utils import CursorWrapper
from arena.cli import main

wanted, when = sys.argv[1:]
execute, commit, seen = CursorWrapper._execute, BaseDatabaseWrapper.commit, []

def stand_still_if(moment):
    if seen and when == moment:
        print("standing still", flush=True)
        signal.pause()

def watched_execute(self, sql, parameters, *rest):
    result = execute(self, sql, parameters, *rest)
    seen.extend([sql] * (wanted in f"{sql} {parameters}"))
    stand_still_if("before the commit")
    return result

def watched_commit(self):
    commit(self)
    stand_still_if("after the commit")

CursorWrapper._execute, BaseDatabaseWrapper.commit = watched_execute, watched_commit
main(["migrate"])
"""
# These come in the order of the upgrade, so each run gets further than the last.
KILLS = [
    ('"token_id"', "after the commit"),
    ('CREATE TABLE "arena_session"', "after the commit"),
    ('UPDATE "tournaments_match" SET "id"', "before the commit"),
    ('UPDATE "tournaments_match" SET "id"', "after the commit"),
    ('"limits"', "after the commit"),
    ('RENAME TO "tournaments_participation"', "after the commit"),
    ("INSERT INTO tournaments_seat", "before the commit"),
    ("0021_seats_and_purposes", "before the commit"),
    ("INSERT INTO tournaments_seat", "after the commit"),
    ('INSERT INTO "course_submission"', "before the commit"),
    ('INSERT INTO "course_submission"', "after the commit"),
]
PRINT_ROWS = """
    from django.db import connection
    with connection.cursor() as cursor:
        cursor.execute({!r})
        for row in cursor.fetchall():
            print(*row)
"""
OLD_MATCHES = """
    SELECT deal, secret, created_at, players, first_id, second_id, points, margin, is_rated = true,
        is_unlisted OR kind = 'test', (SELECT length(packed) FROM tournaments_recording WHERE match_id = id)
    FROM tournaments_match WHERE lineup = 'duel' AND lead_seat = 0
"""
NEW_MATCHES = """
    SELECT deal, secret, created_at, players, one.version_id, other.version_id, one.points,
        CAST(one.score - other.score AS integer), unrated_because = '', audience <> 'everyone',
        (SELECT length(packed) FROM tournaments_recording WHERE match_id = m.id)
    FROM tournaments_match m
    JOIN tournaments_seat one ON one.match_id = m.id AND one.number = 0 AND one.role = 'entrant'
    JOIN tournaments_seat other ON other.match_id = m.id AND other.number = 1
    WHERE lineup = 'duel'
"""


@pytest.mark.slow
@pytest.mark.parametrize("database", DATABASES)
def test_an_upgrade_that_is_killed_again_and_again_loses_nothing(database, needs, tmp_path):
    if database == "postgres":
        needs("postgres")
    with empty_database(database) as settings:
        site = LiveSite(tmp_path, settings=QUIET | settings)

        def rows(query):
            return sorted(site.python(PRINT_ROWS.format(query)).splitlines())

        make_site(site.environment, matches=2000)
        duels, (count,) = rows(OLD_MATCHES), rows("SELECT count(*), sum(players) FROM tournaments_match")

        for kill in KILLS:
            command = [sys.executable, "-c", STANDING_STILL, *kill]
            with subprocess.Popen(
                command, env=site.environment, stdout=subprocess.PIPE, text=True
            ) as process:
                said = process.stdout.readline()
                process.kill()
            assert (said, process.returncode) == ("standing still\n", -signal.SIGKILL), kill
        site.run("migrate", check=True)

        assert rows("SELECT count(DISTINCT match_id), count(*) FROM tournaments_seat") == [count]
        # A comparison of such long lists would take pytest an hour to explain.
        assert list(set(upgraded := rows(NEW_MATCHES)) ^ set(duels))[:4] == []
        assert len(upgraded) == len(duels) > 1000


@pytest.mark.slow
@pytest.mark.on_sqlite_too
def test_stored_tournaments_keep_the_grades_that_they_gave(old, world):
    people = {name: world.user(name) for name in ("ada", "bob", "cyd", "dee", "eve", "fay")}
    for name, user in people.items():
        Student.objects.create(user=user, student_id=name, full_name=name)
    deadline, (boss,) = timezone.now() - timedelta(days=2), house("run", "house:greedy")
    owls = Author.objects.create(kind="team", name="Owls")
    for name in ("ada", "bob"):
        Membership.objects.create(user=people[name], team=owls, joined_at=deadline - timedelta(days=1))
    Membership.objects.create(user=people["fay"], team=owls)
    own = {
        name: made_up_version(Author.objects.personal(people[name]), "Bot") for name in ("bob", "cyd", "dee")
    }
    shared, mended = made_up_version(owls, "Bot"), made_up_version(own["dee"].bot.author, "Mended")
    Version.objects.filter(pk=shared.pk).update(built_on="house:master")
    format = Gauntlet(game=find_game("run"), against=[boss.pk], milestones=[Milestone(50, 5, boss.pk)])

    def graded(wins, **fields):
        """Each version wins both of its games, or loses both."""
        draw = Draw([version.pk for version in wins], "s")
        skill = {boss.pk: 1} | {version.pk: 2 * won for version, won in wins.items()}
        fixtures = format.next_fixtures(draw, [], 0)
        results = [
            result_of(find_game("run"), one, DuelOutcome((skill[one.first], skill[one.second])))
            for one in fixtures
        ]
        settings = {"kind": "gauntlet", "against": format.against, "milestones": format.milestones}
        settings["finished_at"] = timezone.now()
        return old.tournament(*wins, summary=asdict(format.standings(draw, results)), **settings | fields)

    lab = graded({shared: True, own["cyd"]: False, own["dee"]: True}, deadline=deadline, starts_at=deadline)
    lab.entrants.filter(version=own["dee"].pk).update(is_disqualified=True)
    for version, won in ((own["bob"], False), (own["cyd"], True), (mended, True)):
        graded({version: won}, parent=lab, author_id=version.bot.author_id)
    again = graded({shared: False, own["bob"]: True, own["cyd"]: True}, repeats=lab)

    old.upgrade()

    def given(pk):
        lines = grades.grade_lines(Tournament.objects.get(pk=pk))
        return [line.grade for line in lines if line.student and line.is_final]

    assert (given(lab.pk), given(again.pk)) == ([5, 0, 5, 0, 0, 0], [0, 5, 5, 0, 0, 0])
    progress.summarise(Tournament.objects.get(pk=lab.pk))
    assert not Submission.objects.filter(is_held=True).exists()
