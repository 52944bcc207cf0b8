"""Analyses of Nim, by its real analyst in a real worker. Whoever faces a multiple of four stones loses."""

import html
import json
import os
import re
import shutil
from dataclasses import replace

import pytest
from django.test import Client

from arena.accounts.throttle import Rate
from bots.analysts import Analysis, Blame, Judgement, Mistake
from bots.site.models import Bot, Version
from bots.site.versions import find_version
from engines import registry
from engines.registry import find_game
from tests.played import ended_table, stored_match
from tournaments.play.analysis import analyse
from tournaments.play.results import Lineup
from tournaments.play.saved import read_positions
from tournaments.site import queue
from tournaments.site.games import human_games, losses, matches
from tournaments.site.install import install_games
from tournaments.site.models import Job, Match, StoredAnalysis

# From 10 stones, seat 0 throws the win away, gets it back, and throws it away again.
THROWN = ("10 0", ["take 1", "take 2", "take 1", "take 2", "take 1", "take 3"])
IN_PLACE = {"HX-Request": "true"}


@pytest.fixture(autouse=True)
def games(db, proven, little_games, monkeypatch):
    """After the sandbox has started, and before the world does."""
    monkeypatch.syspath_prepend(little_games)
    monkeypatch.setenv("PYTHONPATH", str(little_games), prepend=os.pathsep)
    monkeypatch.setattr(registry, "_plugins", None)
    install_games()


@pytest.fixture
def spoil(little_games, tmp_path, monkeypatch):
    """Adds lines to the analyst that workers run."""

    def spoil(lines):
        copy = shutil.copytree(little_games, tmp_path / "games", dirs_exist_ok=True)
        with (copy / "little_games/nim/analyst.py").open("a") as analyst:
            analyst.write(lines)
        monkeypatch.setenv("PYTHONPATH", str(copy), prepend=os.pathsep)

    return spoil


def admitted(world, game):
    """The tests' one sandbox has only the arena's own games, so it is spared its check."""
    version = world.submit("ada", game)
    Job.objects.filter(version=version).delete()
    Version.objects.filter(pk=version.pk).update(status=Version.Status.READY)
    Bot.objects.filter(pk=version.bot_id).update(game=game, active=version)
    return find_version(version.pk, game)


@pytest.fixture
def duellists(world):
    return admitted(world, "nim"), find_version("house:random", "nim")


@pytest.fixture
def match(duellists):
    return stored_match(duellists, *THROWN, logs=[[(0, "<b>one</b>"), (2, "two")], [(1, "hush")]])


def playback_in(page):
    return json.loads(re.search(r'<script type="application/json">(.*?)</script>', page.text)[1])


def keep(match, analysis=None):
    StoredAnalysis.objects.create(
        match=match, findings=(analysis or analyse(match.recording.replay)).as_json()
    )


@pytest.mark.parametrize(
    ("better", "position"), [(0, "7 0"), (1, "4 1"), (2, "3 0"), (3, None), (4, None), (-1, None)]
)
def test_a_person_takes_over_inside_a_better_line_but_not_at_its_end(call, match, better, position):
    keep(match)

    table = call(
        "ada",
        "post",
        "/tables",
        game="nim",
        seats=[None, "house:random"],
        match=match.pk,
        index=2,
        better=better,
    )

    assert (table.status_code, table.json().get("setup")) == (200 if position else 400, position)


def test_asking_twice_makes_one_analysis_which_is_kept_and_shown_to_everyone(world, browse, match):
    url = match.get_absolute_url()
    assert f"{url}/analyse" in browse().get(url).text
    assert "next in" in browse("ada").post(f"{url}/analyse", headers=IN_PLACE).text
    assert world.api("bob").post(f"/api/v1{url}/analysis").json()["queue"]["position"] == 1
    assert Job.objects.get().kind == "analysis"

    world.worker.drain()

    found = world.api("bob").post(f"/api/v1{url}/analysis").json()
    assert not Job.objects.exists()
    assert (found["status"], found["turning_point"], "was action 3" in found["summary"]) == ("done", 2, True)
    assert [judged["value"] for judged in found["positions"]] == [1, -1, 1, -1, -1, -1]
    assert found["mistakes"][2] == {
        "index": 2,
        "seat": 0,
        "played": "take 1",
        "better": "take 3",
        "loss": 2,
        "line": ["take 1", "take 3"],
        "blame": "avoidable",
    }
    for path in ("", "/analysis", "/replay.html"):
        page = browse().get(url + path)
        last = playback_in(page)["analysis"]["mistakes"][-1]
        assert [step["frame"]["picture"]["stones"] for step in last["line"]] == [4, 3, 0]
        assert ("a loss" in last["cost"], "<b>one" in page.text) == (True, False)
        assert not any(step["logs"] for step in playback_in(page)["steps"])


def test_only_new_work_counts_against_the_limit_which_says_when_to_ask_again(
    world, browse, duellists, settings
):
    settings.ARENA_RATE_FACTOR = 0.05
    lost = [stored_match(duellists, *THROWN).get_absolute_url() for _ in range(Rate.ANALYSIS.allowed + 1)]
    ada, why = world.api("ada"), f"/api/v1/versions/{duellists[0].pk}/mistakes"
    assert [ada.post(f"/api/v1{lost[-1]}/analysis").status_code for _ in range(5)] == [200] * 5

    refusals = [
        ada.post(why),
        browse("ada").post(f"/versions/{duellists[0].pk}/analyse"),
        browse("ada").post(f"{lost[0]}/analyse", headers=IN_PLACE),
    ]

    for refusal in refusals:
        assert (refusal.status_code, int(refusal["Retry-After"]) > 3500) == (429, True)
        assert "60 minutes" in refusal.text
    assert (ada.get(why).json()["waiting"], ada.get(why).json()["unanalysed"]) == (Rate.ANALYSIS.allowed, 1)
    assert world.api("bob").post(f"/api/v1{lost[0]}/analysis").json()["status"] == "waiting"


def test_visitors_have_a_limit_for_each_address_and_one_between_them(browse, duellists, settings):
    settings.ARENA_RATE_FACTOR = 0.05
    assert (Rate.ANALYSIS_BY_ADDRESS.allowed, Rate.ANALYSIS_BY_VISITORS.allowed) == (1, 3)

    def ask(host):
        url = stored_match(duellists, *THROWN).get_absolute_url()
        return browse().post(f"{url}/analyse", headers=IN_PLACE, REMOTE_ADDR=f"10.0.0.{host}")

    answers = [ask(host) for host in (1, 1, 2, 3, 4)]

    assert [answer.status_code for answer in answers] == [200, 429, 200, 200, 429]
    assert (Job.objects.count(), "/login?next=" in answers[-1].text) == (3, True)


@pytest.mark.parametrize(
    ("lines", "error"),
    [
        ("import os; os._exit(9)", "status 9"),
        ("def perfect_play(state): print('chatter'); return ['take 9']", "one to three"),
    ],
)
def test_an_analyst_that_fails_is_reported_and_can_be_asked_again(world, browse, match, spoil, lines, error):
    url = match.get_absolute_url()
    spoil(lines)
    browse("ada").post(f"{url}/analyse")

    world.worker.drain()

    page = browse("ada").get(url).text
    assert ("of this game failed" in page, f"{url}/analyse" in page, error in page) == (True, True, False)
    assert error in browse("teacher", organiser=True).get(url).text
    assert world.api("ada").get(f"/api/v1{url}/analysis").json()["error"] == ""
    assert world.api("ada").post(f"/api/v1{url}/analysis").json()["status"] == "waiting"


def test_one_that_is_set_aside_leaves_its_match_alone_and_can_be_asked_again(
    world, browse, match, monkeypatch
):
    url = f"/api/v1{match.get_absolute_url()}/analysis"
    monkeypatch.setattr(queue, "MOST_FAILURES", 1)
    world.api("ada").post(url)

    queue.fail(*queue.claim(queue.waiting_jobs(), 1), "Its worker stopped answering.")

    assert (Client().get(url).json()["status"], Match.objects.get().status) == ("failed", "finished")
    assert f"of game {match.pk}" in browse("teacher", organiser=True).get("/organise/status").text
    assert world.api("ada").post(url).json()["queue"]["state"] == "waiting"


def begin_analysis(world, browse, match):
    browse("ada").post(f"{match.get_absolute_url()}/analyse")
    world.do(world.worker._claim())
    assert Job.objects.get().state == "leased"


def test_the_only_worker_pauses_an_analysis_for_a_check_and_a_tournament(
    world, browse, match, spoil, tmp_path
):
    gate, during = tmp_path / "played", []
    spoil(f"import os, time\nwhile not os.path.exists({str(gate)!r}): time.sleep(0.01)")
    begin_analysis(world, browse, match)
    world.tournament("house:random", "house:greedy")
    upload = world.submit("bob", "late")

    def after_a_game(stored):
        Job.objects.filter(kind="analysis").update(due_at=None)
        world.worker.beat()
        is_renewed = Job.objects.filter(kind="analysis", due_at__isnull=False).exists()
        during.append((Version.objects.get(pk=upload.pk).status, is_renewed))
        gate.touch()

    handlers = world.worker._handlers
    handlers["match"] = replace(handlers["match"], follow_up=after_a_game)
    world.worker.drain()

    assert during[0] == ("ready", True)
    assert StoredAnalysis.objects.get().findings["mistakes"]


def test_a_test_game_does_not_wait_for_an_analysis_which_a_stopped_worker_hands_back(
    world, browse, match, spoil
):
    spoil("import time; time.sleep(600)")
    begin_analysis(world, browse, match)
    test = matches.start_test(world.user("ada"), find_version("house:greedy", "run"))
    handlers = world.worker._handlers
    handlers["match"] = replace(handlers["match"], follow_up=lambda stored: world.worker.stopping.set())

    world.worker.drain()

    assert Match.objects.get(pk=test.pk).status == "finished"
    assert Job.objects.values_list("kind", "state", "failures").get() == ("analysis", "waiting", 0)


def test_a_worker_gives_up_an_analysis_that_was_deleted(world, browse, match, spoil):
    spoil("import time; time.sleep(600)")
    begin_analysis(world, browse, match)
    StoredAnalysis.objects.all().delete()

    assert world.worker._claim() is None


def test_no_game_is_analysed_before_it_is_over(world, browse, match, duellists):
    ada, person = world.api("ada"), world.user("ada")
    keep(match)
    taken_over = human_games.start_human_game_from(person, match, 2, [None, duellists[1]])

    for unfinished in (matches.start_test(person, duellists[0]), taken_over):
        url = unfinished.get_absolute_url()
        for refusal in (ada.get(f"/api/v1{url}/analysis"), ada.post(f"/api/v1{url}/analysis")):
            assert (refusal.status_code, "is not over" in refusal.text) == (400, True)
        assert "is not over" in browse("ada").post(f"{url}/analyse", headers=IN_PLACE).text
        for page in (browse("ada").get(url).text, browse("ada").get(f"{url}/analysis").text):
            assert ("Analyse" in page, '"analysis"' in page) == (False, False)
    assert StoredAnalysis.objects.count() == 1

    ended = ended_table(person, "nim").get_absolute_url()
    assert ada.post(f"/api/v1{ended}/analysis").json()["status"] == "waiting"


def test_a_game_with_no_analyst_or_other_rules_has_no_button(world, browse, match, monkeypatch):
    builder = admitted(world, "towers")
    towers = stored_match([builder] * 2, "1/8/0/2", ["build 0"], lineup=Lineup.SELF)
    keep(match)
    monkeypatch.setattr(find_game("nim"), "rules_version", 2)

    for url, route, reason in [
        (towers.get_absolute_url(), "analysis", "no analyst"),
        (builder.get_absolute_url(), "mistakes", "no analyst"),
        (match.get_absolute_url(), "analysis", "rules"),
    ]:
        assert "/analyse" not in browse("ada").get(url).text
        refusal = world.api("ada").post(f"/api/v1{url}/{route}")
        assert (refusal.status_code, reason in refusal.text) == (400, True)
    assert world.api("ada").get(f"/api/v1/versions/{match.seat_ids[0]}/mistakes").json()["losses"] == []


def test_a_version_is_told_its_own_mistakes_in_its_losses(world, browse, match, duellists, tmp_path):
    mine, house = duellists
    as_second = stored_match([house, mine], "6 0", ["take 1", "take 2", "take 3"])
    stored_match(duellists, "5 0", ["take 2", "take 1", "take 2"])  # Won.
    stored_match(duellists, *THROWN, kind=Match.Kind.TEST, owner=world.user("teacher", organiser=True))
    ada, url = world.api("ada"), f"/api/v1/versions/{mine.pk}"
    assert "# No mistake" in ada.get(f"{url}/positions.txt").getvalue().decode()
    assert [loss["match"] for loss in ada.post(f"{url}/mistakes").json()["losses"]] == [
        as_second.pk,
        match.pk,
    ]
    assert "2 analyses" in browse("ada").get(f"/versions/{mine.pk}/mistakes").text

    world.worker.drain()

    found = ada.get(f"{url}/mistakes").json()["mistakes"]
    assert [(own["match"], own["index"], own["position"], own["log"]) for own in found] == [
        (as_second.pk, 1, "5 1", ""),
        (match.pk, 2, "7 0", "two"),
        (match.pk, 0, "10 0", "<b>one</b>"),
    ]
    assert found[1]["url"] == f"http://testserver/matches/{match.pk}#2"
    assert found[1]["debug"] == f"arena debug http://testserver/matches/{match.pk} mine.py --at 2"
    (file := tmp_path / "positions.txt").write_bytes(ada.get(f"{url}/positions.txt").getvalue())
    assert list(map(str, read_positions(file, find_game("nim")))) == ["5 1", "7 0", "10 0"]
    shown = browse("ada").get(f"/versions/{mine.pk}/mistakes").text
    assert html.escape("<b>one</b>") in shown
    assert ("hush" in shown, "data-refresh" in shown) == (False, False)


def test_an_action_that_was_missed_twice_in_a_game_is_listed_once(world, browse, duellists):
    lost = stored_match(duellists, "10 0", ["take 1", "take 3", "take 1", "take 1", "take 1", "take 3"])
    browse("ada").post(f"/versions/{duellists[0].pk}/analyse")
    world.worker.drain()

    shown = browse("ada").get(f"/versions/{duellists[0].pk}/mistakes").text

    assert shown.count("Try a fix from here") == 1
    assert "As player 1, this bot" in shown
    assert f"Game {lost.pk}, action 3</a>" in shown
    assert f'also better at action <a href="/matches/{lost.pk}#before-1">1</a>.' in shown


def test_it_takes_the_latest_losses_and_new_ones_do_not_hide_the_answer(world, duellists, monkeypatch):
    monkeypatch.setattr(losses, "MOST_LOSSES", 2)
    ada, url = world.api("ada"), f"/api/v1/versions/{duellists[0].pk}/mistakes"
    stored_match(duellists, *THROWN)
    public = stored_match(duellists, *THROWN)
    test = stored_match(duellists, *THROWN, kind=Match.Kind.TEST, owner=world.user("ada"))
    ada.post(url)

    for _ in range(3):
        stored_match(duellists, *THROWN)

    review = ada.get(url).json()
    assert ([loss["match"] for loss in review["losses"]], review["unanalysed"]) == ([test.pk, public.pk], 2)


def test_in_co_op_bad_luck_is_marked_in_the_replay_and_is_no_mistake_of_the_bots(world, browse, monkeypatch):
    """The findings are made up, since no one deal has every kind."""
    monkeypatch.setattr(find_game("towers"), "analyst", "any")
    builder, actions = admitted(world, "towers"), ["build 0", "build 0", "build 1", "build 1", "drop"]
    match = stored_match([builder] * 2, "54327/88/0/2", actions, lineup=Lineup.SELF)
    luck = Mistake(0, 0, "build 0", "build 1", 2, blame=Blame.LUCK)
    slight = replace(luck, index=1, seat=1, loss=0.5, blame=Blame.AVOIDABLE)
    unknown = Mistake(2, 0, "build 1", "build 0", 2, blame=Blame.UNKNOWN)
    judged = [Judgement(value, value in (1, -1), "build 1") for value in (1, 0.5, 1, -1, -1)]
    keep(match, Analysis(tuple(judged), (luck, slight, unknown)))

    playback = playback_in(browse().get(match.get_absolute_url()))

    graded = playback["analysis"]["mistakes"]
    assert [mistake["label"] for mistake in graded] == ["bad luck", "avoidable mistake", "possible mistake"]
    assert "from 75% to 50%" in graded[1]["cost"]
    assert (playback["postmortem"], "winnable" in playback["frames"][0]) == ("", False)
    found = world.api("ada").get(f"/api/v1/versions/{builder.pk}/mistakes").json()["mistakes"]
    assert [own["index"] for own in found] == [2, 1]
