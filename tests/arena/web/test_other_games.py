"""A site that offers a free-for-all and a game of two against two, both with hidden actions."""

import csv
import io
import json
import re
from datetime import timedelta

import pytest
from click.testing import CliRunner
from django.utils import timezone

from arena.cli import main
from arena.course import extensions
from arena.services import erasing_versions
from bots.errors import UserError
from bots.site.models import Version
from bots.site.versions import find_version
from tests.sources import bot_source
from tournaments.formats.gauntlet import Gauntlet
from tournaments.formats.milestones import Milestone
from tournaments.formats.round_robin import RoundRobin
from tournaments.formats.swiss import Swiss
from tournaments.ratings.results_csv import read_results
from tournaments.site import queue
from tournaments.site.contests import entries, progress
from tournaments.site.games.records import records_by_opponent
from tournaments.site.install import install_games
from tournaments.site.models import HumanGame, Match, Tournament

pytestmark = pytest.mark.slow

API = "/api/v1"
# It passes its check, which is played at the standard clock.
CRASHER = bot_source("assert self.time_left < 50, 'hush' + '-fault'\nreturn 'pick 3'", "crowd")


@pytest.fixture(autouse=True)
def games(db, proven, other_games):
    install_games()


def post(client, path, **body):
    return client.post(API + path, body, content_type="application/json")


def upload(world, author, name="bot", game="crowd"):
    return world.upload(author, name, bot_source(game=game))


def playback_on(page):
    return json.loads(re.search(r'<game-replay[^>]*><script type="application/json">(.*?)</script>', page)[1])


@pytest.mark.parametrize("game", ["crowd", "pairs"])
def test_the_ladder_rates_an_upload_and_its_export_rebuilds_the_leaderboard(
    world, client, tmp_path, settings, game
):
    settings.ARENA_LADDER = True
    version = world.upload("ada", "bot", bot_source("return 'pick 2'", game))
    for _ in range(5):
        world.tick()
        world.worker.drain()
    world.refit()

    rows = client.get(f"{API}/ratings/{game}").json()["items"]
    played = Match.objects.filter(status="finished").seating([version]).count()
    assert {row["version"]: row["games"] for row in rows}[version.pk] == played >= 40
    export = b"".join(client.get(f"{API}/ratings/{game}/games.csv").streaming_content)
    (tmp_path / "games.csv").write_bytes(export)
    rebuilt = json.loads(CliRunner().invoke(main, ["rate", str(tmp_path / "games.csv"), "--json"]).stdout)
    figures = "games", "rating", "low", "high"
    assert {row["name"]: [row[key] for key in figures] for row in rebuilt["standings"]} == {
        row["label"]: pytest.approx([row[key] for key in figures]) for row in rows
    }


@pytest.mark.parametrize("game", ["crowd", "pairs"])
def test_every_page_of_a_contest_opens_and_none_teaches_run(world, client, game):
    version = upload(world, "ada", game=game)
    cups = [
        world.finish(world.tournament(version, "house:high", game=game, **settings))
        for settings in ({}, {"kind": Swiss, "rounds": 2})
    ]
    world.refit()
    client.force_login(world.user("teacher", organiser=True))

    pages = [
        "/",
        "/package",
        "/upload",
        version.get_absolute_url(),
        version.bot.get_absolute_url(),
    ]
    pages += [f"/{page}/{game}" for page in ("leaderboards", "rules", "write", "play", "tournaments/new")]
    pages += [each.get_absolute_url() for cup in cups for each in (cup, cup.matches.first())]
    for path in [*pages, *(f"{API}/tournaments/{cup.pk}" for cup in cups)]:
        page = client.get(path)
        assert (path, page.status_code, re.findall(r"\bRun\b|\bcows?\b|\"run\"", page.text)) == (
            path,
            200,
            [],
        )
    assert client.get("/rules/run").status_code == 404


def test_a_match_between_one_authors_bots_is_avoided_or_else_unrated(world):
    one, other, rival = upload(world, "ada", "one"), upload(world, "ada", "other"), upload(world, "bob")
    small = world.finish(world.tournament(one, other, rival, game="crowd"))
    more = upload(world, "cy"), "house:high", "house:random"
    large = world.finish(world.tournament(one, other, rival, *more, game="crowd"))

    assert {match.is_rated for match in small.matches.all()} == {False}
    assert {match.is_rated for match in large.matches.all()} == {True}


def test_lists_and_records_agree_with_the_places(world, client):
    version, rival = upload(world, "ada"), upload(world, "bob")
    cup = world.finish(world.tournament(version, rival, "house:high", game="crowd", rounds=4, secret="s"))
    games = client.get(f"{API}/matches?tournament={cup.pk}").json()["items"]
    places = [dict(zip(game["versions"], game["places"], strict=True)) for game in games]

    def count(query):
        found = client.get(f"{API}/matches?version={version.pk}&{query}").json()
        assert found["count"] == len(found["items"])
        return found["count"]

    lost = sum(each[version.pk] > 1 for each in places)
    assert count("result=loss") == count(f"result=loss&tournament={cup.pk}") == lost
    assert count(f"opponent={rival.bot_id}") == 12
    record = next(record for record in records_by_opponent(version) if record.opponent == rival.bot)
    assert (record.games, record.wins) == (12, sum(each[version.pk] < each[rival.pk] for each in places))


def test_a_version_with_several_seats_has_one_result_in_every_list(world, client):
    cup = world.finish(
        world.tournament(upload(world, "ada"), upload(world, "bob"), game="crowd", table_sizes=[4])
    )
    filler = find_version("house:random", "crowd")

    def counts(query):
        paths = (f"{API}/matches?version={filler.pk}&result={one}{query}" for one in ("win", "draw", "loss"))
        return [client.get(path).json()["count"] for path in paths]

    assert counts("") == counts(f"&tournament={cup.pk}")
    assert sum(counts("")) == 4


@pytest.mark.parametrize("kind", [RoundRobin, Swiss])
@pytest.mark.parametrize("moment", ["first chunk", "later chunk", "after the end"])
def test_the_others_keep_their_games_when_a_bot_is_disqualified(world, client, monkeypatch, kind, moment):
    if moment == "later chunk":
        monkeypatch.setattr(progress, "_CHUNK", 3)
    cheat, *others = upload(world, "ada"), upload(world, "bob"), "house:high"
    cup = world.tournament(cheat, *others, game="crowd", kind=kind, rounds=2)
    if moment == "after the end":
        world.finish(cup)

    entries.disqualify(cup.entrants.get(bot=cheat.bot))
    cup = world.finish(cup)

    assert [row.games for row in cup.rows] == [6, 6]
    shared = cup.matches.seating([cheat])
    assert (shared.count(), shared.filter(unrated_because="").count()) == (6 * (moment == "after the end"), 0)
    behind = client.get(f"{API}/matches?tournament={cup.pk}&version={others[0].pk}&counted=true").json()
    assert behind["count"] == 6
    export = read_results(b"".join(client.get(f"{API}/tournaments/{cup.pk}/games.csv").streaming_content))
    assert (len(export.results), str(cheat) in export.names) == (6, False)


def test_a_match_in_play_is_not_stored_once_the_house_has_taken_a_seat_in_it(world):
    cheat = upload(world, "ada")
    cup = world.tournament(cheat, upload(world, "bob"), game="crowd")
    claimed = queue.claim(queue.waiting_jobs().filter(tournament=cup), 3)

    entries.disqualify(cup.entrants.get(bot=cheat.bot))

    assert (len(claimed), queue.finish(claimed), cup.jobs.count()) == (3, set(), 3)


def test_a_round_robin_goes_on_when_an_entrant_is_erased(world):
    gone = upload(world, "ada")
    cup = world.tournament(gone, upload(world, "bob"), "house:high", game="crowd")

    erasing_versions.erase_versions([gone.pk])

    assert [row.games for row in world.finish(cup).rows] == [3, 3]


def test_a_round_robin_offers_no_extension_and_no_knockout(world, client):
    teacher, tomorrow = world.user("teacher", organiser=True), timezone.now() + timedelta(days=1)
    bots = upload(world, "ada"), upload(world, "bob")
    waiting = world.tournament(*bots, game="crowd", deadline=tomorrow)
    client.force_login(teacher)

    for cup in (waiting, world.finish(world.tournament(*bots, game="crowd"))):
        assert re.findall("Extensions|Hold a knockout", client.get(cup.get_absolute_url()).text) == []
    with pytest.raises(UserError, match="round robin of Crowd has no extensions"):
        extensions.grant(waiting, world.author("ada"), tomorrow + timedelta(days=1), teacher)


def test_every_fault_of_a_match_is_kept_and_only_its_author_reads_the_detail(world):
    ada, bob = world.upload("ada", "bot", CRASHER), world.upload("bob", "bot", CRASHER + "#")
    cup = world.finish(world.tournament(ada, bob, game="crowd", clock="99+0"))
    match = cup.matches.first()

    def details(reader):
        faults = world.api(reader).get(f"{API}/matches/{match.pk}").json()["faults"]
        return {match.seat_ids[fault["seat"]]: "hush-fault" in fault["detail"] for fault in faults}

    assert details("bob") == {ada.pk: False, bob.pk: True}
    assert [row.faults for row in cup.rows] == [3, 3]
    rows = csv.DictReader(
        io.StringIO(b"".join(world.api("bob").get(f"{API}/tournaments/{cup.pk}/games.csv")).decode())
    )
    assert {(row["fault"], row["place"]) for row in rows} == {("crash", "2"), ("", "1")}
    steps = playback_on(world.api("bob").get(match.get_absolute_url()).text)["steps"]
    assert [step.get("is_stand_in", False) for step in steps] == [
        pk in (ada.pk, bob.pk) for pk in match.seat_ids
    ] * 2
    erasing_versions._remove_logs(Version.objects.filter(pk=bob.pk))
    assert details("teacher") == {ada.pk: True, bob.pk: False}


def test_an_assignment_gives_grades(world):
    high = find_version("house:high", "crowd").pk
    low = world.upload("ada", "bot", bot_source("return 'pick 0'", "crowd"))
    settings = {"against": [high], "milestones": [Milestone(90, 5, high)], "rounds": 7}
    cup = world.finish(world.tournament(low, game="crowd", kind=Gauntlet, **settings))

    (card,) = cup.scorecards.values()
    assert (card.scores[0].games, card.mark, card.is_in_doubt) == (21, 0, False)
    assert world.api("teacher").get(f"{API}/tournaments/{cup.pk}/marks.csv").status_code == 200


def test_the_form_chooses_the_number_of_players_and_offers_no_knockout(world, client):
    client.force_login(world.user("teacher", organiser=True))
    entrants = [find_version(name, "crowd").pk for name in ("house:high", "house:random")]
    page = client.get("/tournaments/new/crowd?kind=knockout")
    client.post(
        "/tournaments/new/crowd", {"name": "Cup", "entrants": entrants, "players": 8, "entries_per_author": 1}
    )

    assert (page.status_code, "Knockout" in page.text) == (200, False)
    assert Tournament.objects.get().matches.filter(players=8).count() == 8
    refused = post(
        world.api("teacher"), "/tournaments", name="K", game="crowd", kind="knockout", entrants=entrants
    )
    assert "free-for-all" in refused.text


def test_a_person_sees_only_their_own_secrets_until_the_end(world, client):
    ada = world.api("ada")
    table = post(ada, "/tables", game="crowd", seats=["house:high", None, "house:high"]).json()
    world.worker.drain()
    setup = HumanGame.objects.get().setup
    client.force_login(world.user("ada"))

    seen = ada.get(f"{API}/tables/{table['id']}").json()
    assert (seen["setup"], seen["position"], seen["actions"]) == (f"?{setup[1]}?/", f"?{setup[1]}?/?", [None])
    refusal = post(ada, f"/tables/{table['id']}/actions", action="pick 9").text
    page = client.get(f"/tables/{table['id']}").text
    assert (setup in refusal + page, '"action": "pick' in page) == (False, False)
    for _ in range(2):
        post(ada, f"/tables/{table['id']}/actions", action="pick 1")
        world.worker.drain()
    seen = ada.get(f"{API}/tables/{table['id']}").json()
    assert (seen["setup"], seen["actions"], len(seen["places"])) == (
        setup,
        ["pick 3", "pick 1", "pick 3"] * 2,
        3,
    )


def test_a_persons_free_for_all_goes_on_after_a_bots_fault(world):
    picky = world.upload(
        "ada", "bot", bot_source("assert 'pick 0' not in self.history, state\nreturn 'pick 0'", "crowd")
    )
    Version.objects.filter(pk=picky.pk).update(status="ready")
    picky.bot.game, picky.bot.active = "crowd", picky
    picky.bot.save()
    ada = world.api("ada")
    path = f"/tables/{post(ada, '/tables', game='crowd', seats=[picky.pk, None, 'house:high']).json()['id']}"
    for _ in range(2):
        world.worker.drain()
        assert "Assertion" not in ada.get(API + path).text
        post(ada, f"{path}/actions", action="pick 1")
    world.worker.drain()

    ended = ada.get(API + path).json()
    assert (ended["over"], ended["places"][0], ended["fault"]["index"]) == (True, 3, 3)


def test_a_person_who_resigns_a_free_for_all_is_last_and_the_bots_finish_it(world):
    ada = world.api("ada")
    table = post(ada, "/tables", game="crowd", seats=["house:high", None, "house:random"]).json()

    resigned = post(ada, f"/tables/{table['id']}/resign").json()
    world.worker.drain()

    ended = ada.get(f"{API}/tables/{table['id']}").json()
    assert (resigned["resigned"], resigned["over"], "?" in resigned["setup"]) == (True, False, True)
    assert (ended["over"], ended["places"][1], ended["faults"], len(ended["actions"])) == (True, 3, [], 6)


def test_a_replay_holds_each_seats_view_and_a_take_over_keeps_only_that_seats_secrets(world):
    match = world.finish(
        world.tournament("house:high", "house:random", game="crowd", table_sizes=[8])
    ).matches.first()
    ada, setup = world.api("ada"), match.recording.replay.setup
    playback = playback_on(ada.get(match.get_absolute_url()).text)

    assert playback["frames"][0]["position"] == setup
    assert playback["views"][1]["frames"][0]["position"] == f"?{setup[1]}??????/"
    assert [action is not None for action in playback["views"][1]["actions"][:3]] == [False, True, False]
    for _ in range(2):
        post(
            ada,
            "/tables",
            game="crowd",
            seats=["house:high", None, *["house:high"] * 6],
            match=match.pk,
            index=0,
        )
    setups = set(HumanGame.objects.values_list("setup", flat=True))
    assert ({each[1] for each in setups}, len(setups | {setup}) > 1) == ({setup[1]}, True)


def test_a_game_that_cannot_shuffle_its_secrets_again_has_no_take_overs(world, client):
    match = world.finish(world.tournament("house:high", "house:random", game="pairs")).matches.first()
    client.force_login(world.user("ada"))
    refusal = post(
        world.api("ada"), "/tables", game="pairs", seats=[None, *["house:high"] * 3], match=match.pk
    )

    assert "cannot be dealt again" in refusal.text
    assert "from here" not in client.get(match.get_absolute_url()).text
    assert client.get(f"/play/pairs?match={match.pk}").status_code == 404
