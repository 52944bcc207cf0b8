import csv
import io
import json
import re
import zipfile
from datetime import timedelta

import pytest
from django.test import Client
from django.utils import timezone

from arena.course import cloning
from arena.course.grades import grades_csv
from arena.course.sources import write_zip
from bots.errors import UserError
from bots.house import house_bundle
from bots.site.versions import find_version
from tests.played import in_hours
from tests.sources import CRASHER, bot_source
from tournaments.ratings.results_csv import read_results
from tournaments.site.contests import controls, entries, progress, setup
from tournaments.site.contests.progress import note_on
from tournaments.site.games.rated import rated_matches
from tournaments.site.models import Job, Lane, Match, Rating, Tournament


def standings_of(tournament):
    """As the API gives them."""
    return Client().get(f"/api/v1/tournaments/{tournament.pk}").json()["standings"]


def rated_games(version):
    return Rating.objects.get(version=version).games


@pytest.mark.real_games
def test_an_odd_field_plays_every_pair_with_both_colours(world):
    mine = world.upload("ada", "mine")

    tournament = world.finish(world.tournament(mine, "house:random", "house:greedy", rounds=2))

    rows = standings_of(tournament)
    assert (tournament.games_done, tournament.games_total) == (12, 12)
    assert [row["games"] for row in rows] == [8, 8, 8]
    assert sum(row["points"] for row in rows) == 12
    assert rated_games(mine) == 8


def test_a_faulting_bot_loses_nil_to_seven_and_the_tournament_goes_on(world):
    fragile = world.upload("ada", "fragile", CRASHER)

    tournament = world.finish(world.tournament(fragile, "house:random", "house:greedy", clock="60+0"))

    last = standings_of(tournament)[-1]
    assert (last["name"], last["faults"], last["margin"], tournament.games_done) == ("fragile", 4, -28, 6)


def test_only_standard_games_between_different_authors_are_rated(world):
    one, two, theirs = world.upload("ada", "one"), world.upload("ada", "two"), world.upload("bob", "theirs")

    world.finish(world.tournament(one, two, theirs))
    world.finish(world.tournament(one, theirs, clock="1+0.01"))

    assert [rated_games(version) for version in (one, two, theirs)] == [2, 2, 4]


def test_co_op_plays_the_chosen_tables_and_leaves_cross_play_unrated(world):
    mine = world.upload("ada", "mine", bot_source(game="multistacks"))

    tournament = world.tournament(mine, "house:greedy", game="multistacks", table_sizes=[3], variant="hard")
    world.finish(tournament)

    games = tournament.matches.all()
    assert {(g.lineup, g.players, g.is_rated) for g in games} == {
        ("self", 3, True),
        ("cross", 2, False),
    }
    assert all(game.recording.replay.states()[0].hard for game in games)
    assert [
        (row["self_play"]["games"], row["with_partner"]["games"]) for row in standings_of(tournament)
    ] == [(12, 0)] * 2
    assert rated_games(mine) == 12


def test_a_tournament_that_no_one_entered_says_so(world):
    tournament = world.tournament(deadline=in_hours(1))
    Tournament.objects.update(deadline=timezone.now(), starts_at=timezone.now())

    world.tick()

    tournament.refresh_from_db()
    assert (tournament.status, "Too few" in note_on(tournament)) == ("cancelled", True)


def test_a_later_start_waits_and_keeps_its_pinned_versions(world):
    pinned = world.upload("ada", "bot")
    tournament = world.tournament(pinned, "house:random", starts_at=in_hours(1))
    newer = world.upload("ada", "bot")
    world.tick()
    assert not Match.objects.exists()

    controls.start_now(tournament, timezone.now())

    assert pinned.pk in world.finish(tournament).matches.first().seat_ids
    again = cloning.clone(tournament.organiser, tournament)
    assert newer.pk in again.matches.first().seat_ids
    assert again.secret != tournament.secret


def test_pause_holds_the_games_and_resume_plays_them(world):
    tournament = world.tournament("house:random", "house:greedy")

    controls.pause(tournament)
    world.worker.drain()
    assert not Match.objects.filter(status="finished").exists()
    with pytest.raises(UserError, match="paused"):
        controls.pause(tournament)

    controls.resume(tournament)
    assert world.finish(tournament).games_done == 2


def play_some(world, games):
    for _ in range(games):
        Lane.objects.update(job_seconds=1)
        world.do(world.worker._claim())


def test_cancelling_drops_what_waits_and_unrates_what_was_played(world):
    mine = world.upload("ada", "mine")
    tournament = world.tournament(mine, "house:random", rounds=5)
    play_some(world, 2)
    world.refit()
    assert rated_games(mine) == 2

    controls.cancel(tournament)
    world.refit()

    assert (Job.objects.count(), tournament.matches.count(), rated_games(mine)) == (0, 2, 0)


def test_a_disqualified_entrant_leaves_the_standings_the_schedule_and_the_ratings(world, monkeypatch):
    monkeypatch.setattr(progress, "_CHUNK", 8)
    cheat, honest = world.upload("eve", "cheat"), world.upload("ada", "honest")
    tournament = world.tournament(cheat, honest, "house:random", rounds=3)
    play_some(world, 6)

    entries.disqualify(tournament.entrants.get(version=cheat), "Copied.")
    tournament.refresh_from_db()
    assert tournament.games_total == 10

    world.finish(tournament)
    assert {row["name"]: row["games"] for row in standings_of(tournament)} == {"honest": 6, "house:random": 6}
    assert (tournament.games_done, rated_games(cheat), rated_games(honest)) == (10, 0, 6)

    path = f"/api/v1/tournaments/{tournament.pk}"
    exported = read_results(b"".join(Client().get(f"{path}/games.csv").streaming_content))
    replays = map(json.loads, b"".join(Client().get(f"{path}/replays.jsonl").streaming_content).splitlines())
    assert (sorted(exported.names), len(exported.results), exported.voided) == (
        ["ada/honest v1", "house:random"],
        6,
        4,
    )
    assert {(game["void"], cheat.pk in game["versions"]) for game in replays} == {
        (True, True),
        (False, False),
    }
    assert "not count" in Client().get(tournament.matches.seating([cheat])[0].get_absolute_url()).text


def test_marks_say_whether_they_are_final(world):
    def status(tournament):
        return next(csv.DictReader(grades_csv(tournament)))["status"]

    mine = world.upload("ada", "mine")
    finished, stopped = (
        world.finish(world.tournament(mine, "house:random")),
        world.tournament(mine, "house:random"),
    )

    controls.pause(stopped)
    assert status(finished) == "final"
    assert re.match("not final.*paused", status(stopped))
    controls.cancel(stopped)
    assert re.match("not final.*cancelled", status(stopped))


@pytest.mark.parametrize(
    ("entrants", "settings", "cause"),
    [
        (["house:random"], {}, "at least 2"),
        (["house:random", "house:random"], {}, "named twice"),
        ([], {"rounds": 0}, "rounds"),
        ([], {"clock": "fast"}, "not a clock"),
        ([], {"variant": "hard"}, "no variant"),
        ([], {"table_sizes": [5], "game": "multistacks"}, "not for 5"),
        ([], {"time_zone": "../etc"}, "time zone"),
        ([], {"time_zone": "Europe/" + "./" * 40 + "Berlin"}, "time zone"),
        ([], {"time_zone": "a/" * 400 + "b"}, "time zone"),
        ([], {"deadline": timezone.now()}, "already passed"),
        (
            [],
            {"deadline": in_hours(1), "starts_at": in_hours(1) - timedelta(minutes=1)},
            "before the deadline",
        ),
        ([], {"deadline": in_hours(1).replace(year=9999, day=1)}, "Check the year"),
        ([], {"name": "\0"}, "control character"),
        (["house:nobody"], {}, "house:greedy"),
    ],
)
def test_bad_terms_are_refused(world, entrants, settings, cause):
    with pytest.raises(UserError, match=cause):
        world.tournament(*entrants, **settings)
    assert not Tournament.objects.exists()


def test_a_comparison_stops_when_it_knows_and_is_unrated(world):
    old = world.upload("ada", "bot")
    new = world.upload("ada", "bot", house_bundle("run", "greedy").sources()["greedy.py"])

    comparison = world.finish(setup.start_comparison(world.user("ada"), new, old))

    verdict = comparison.standings.verdict
    assert (verdict.answer, verdict.low > 0) == ("better", True)
    assert 2 * verdict.samples <= comparison.games_done < 200
    assert not Job.objects.exists()
    assert not Match.objects.filter(unrated_because="").exists()


@pytest.mark.real_games
def test_a_series_alternates_colours_until_one_has_the_total(world):
    greedy, random = find_version("house:greedy", "run"), find_version("house:random", "run")

    series = world.finish(setup.start_series(world.user("ada"), greedy, random, 12))

    games, score = list(series.matches.order_by("pk")), series.standings.series
    assert [game.versions[0] for game in games] == ([greedy, random] * 50)[: len(games)]
    margins = [abs(first - second) for first, second in (game.outcome.scores for game in games)]
    assert sum(score.totals) == sum(margins)
    assert max(score.totals) >= 12 > max(score.totals) - margins[-1]


def test_marking_flags_copies_and_keeps_names_as_text(world):
    greedy = house_bundle("run", "greedy").sources()["greedy.py"]
    entries = [
        world.upload("ada", "=1+1"),
        world.upload("bob", "../up", "# mine\n" + bot_source()),
        world.upload("cy", "borrowed", greedy + "\n# mine\n"),
        world.upload("di", "own", bot_source("return state.legal_actions()[-1]")),
    ]
    tournament = world.finish(world.tournament(*entries))

    marks = list(csv.DictReader(grades_csv(tournament)))
    write_zip(tournament, sources := io.BytesIO())

    assert [(row["author"], row["bot"], row["same_as"], row["games"]) for row in marks] == [
        ("ada", "'=1+1", "bob/../up v1", "6"),
        ("bob", "../up", "ada/=1+1 v1", "6"),
        ("cy", "borrowed", "house:greedy", "6"),
        ("di", "own", "", "6"),
    ]
    assert zipfile.ZipFile(sources).read(f"bob/___up-v1-{entries[1].pk}/bot.py").startswith(b"# mine")


def test_putting_it_back_rates_only_what_would_have_been_rated(world):
    cup = world.finish(
        world.tournament("house:random", "house:greedy", world.upload("ada", "Mine"), rounds=1)
    )
    first, _, last = cup.entrants.all()
    # As an erased entrant is: out of the standings, with its games still rated.
    cup.entrants.filter(pk=first.pk).update(is_disqualified=True)

    controls.take_out_of_ratings(cup)
    matches = list(cup.matches.all())
    assert not any(match.is_void for match in matches)
    entries.disqualify(last)
    controls.put_back_in_ratings(cup)

    assert [last.version_id in match.seat_ids for match in rated_matches("run")] == [False, False]
