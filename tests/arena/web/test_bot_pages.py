import html
import re
import tracemalloc
from dataclasses import replace
from random import Random

import pytest
from django.core.cache import cache
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import DatabaseError, connection
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from arena.services import uploading
from arena.web import sources
from bots.site.models import StoredBundle, Version
from tests.bots.uploads import zipped
from tests.played import in_hours
from tests.sources import bot_source
from tournaments.formats import sprt
from tournaments.formats.comparison import ComparisonStandings
from tournaments.play.results import Result
from tournaments.site.contests import entries
from tournaments.site.ladder import membership
from tournaments.site.models import HumanGame, Tournament

HOSTILE = "</script><img src=x onerror=alert(1)>"


def test_an_upload_shows_its_place_and_then_its_verdict(world, browse):
    ada = browse("ada")
    file = SimpleUploadedFile("mine.py", bot_source("return 1 / 0").encode())
    url = ada.post("/upload", {"name": "Mine", "file": file}).url
    assert "next in" in ada.get(url).text
    seen = {"Arena-Stamp": ada.get(url).context["stamp"]}
    assert ada.get(url, headers=seen).status_code == 204
    world.worker.drain()
    assert "ZeroDivisionError" in ada.get(url, headers=seen).text


def test_the_editor_keeps_the_source_whatever_the_refusal(world, browse, settings, monkeypatch):
    ada, form = browse("ada"), {"name": "Mine", "source": "precious = '<b>'"}

    def refusal(form):
        page = ada.post("/write/run", form)
        assert html.escape(form["source"]) in page.text
        return page.status_code

    def fail(*_, **__):
        raise DatabaseError

    assert refusal(form | {"name": "house:mine"}) == 400
    monkeypatch.setattr(StoredBundle, "save", fail)
    assert refusal(form) == 503
    settings.ARENA_RATE_FACTOR = 0.001
    assert refusal(form) == 429


def test_a_source_too_long_for_the_editor_is_told_to_come_as_a_file(browse):
    ada, form = browse("ada"), {"name": "Mine", "source": "#" * 2_700_000}

    page, test = (
        ada.post("/write/run", form),
        ada.post("/write/run/test", form, headers={"HX-Request": "true"}),
    )

    for answer in (page, test):
        assert (answer.status_code, "as a file" in answer.text) == (413, True)
    assert ("<html" in page.text, "<html" in test.text) == (True, False)


def test_a_page_reads_only_the_files_that_it_shows(world, browse):
    ada, weights = browse("ada"), Random(0).randbytes(12 * 2**20)
    for comment in ("# first", "# second"):
        version = submit_zip(
            world, {"bot.py": bot_source(top=comment), "weights.bin": weights + comment.encode()}
        )
    url = version.get_absolute_url()

    for path in (url, f"{url}/diff", f"/write/run?version={version.pk}"):
        tracemalloc.start()
        try:
            page, (_, peak) = ada.get(path), tracemalloc.get_traced_memory()
        finally:
            tracemalloc.stop()
        assert "# second" in page.text
        assert peak < len(weights)


def test_an_owner_sees_the_changes_goes_back_and_leaves_the_ladder(world, browse):
    old = world.upload("ada", "Mine")
    new = world.upload("ada", "Mine", bot_source("return state.legal_actions()[0]"))
    ada, page = browse("ada"), new.bot.get_absolute_url()
    added = '"added">+        <i class="keyword">return</i> state.legal_actions()['
    assert added in ada.get(f"/versions/{new.pk}/diff").text
    assert "than v1" in ada.get(page).text
    ada.post(f"/versions/{old.pk}/activate")
    assert Version.objects.get(pk=old.pk).bot.active == old
    left = ada.post(f"{page}/change", {"has_ladder_place": "no"}, follow=True)
    assert "This bot is not on the leaderboard" in left.text
    assert "Bring it back" in ada.post(f"{page}/change", {"is_retired": "yes"}, follow=True).text


def test_a_comparison_looks_for_the_gain_that_its_author_names(world, browse):
    version, ada = world.upload("ada", "Mine"), browse("ada")
    address, form = f"/versions/{version.pk}/compare", {"other": "house:random"}

    refusal = ada.post(address, form | {"gain": "2"})
    assert (refusal.status_code, "25 to 1,000" in refusal.text) == (400, True)
    ada.post(address, form | {"gain": "25"})
    format = Tournament.objects.get().format
    assert (format.gain, round(format.most_samples / sprt.DEFAULT_CAP)) == (25, 4)


def test_a_comparisons_page_says_that_an_early_answer_overstates_the_gain(world, browse):
    version, ada = world.upload("ada", "Mine"), browse("ada")
    ada.post(f"/versions/{version.pk}/compare", {"other": "house:random"})
    comparison = Tournament.objects.get()
    sweep = [Result(1, 2, 1, 0), Result(2, 1, 0, 0)]
    verdict = sprt.compare([sweep] * 99, 1, comparison.format.mode)
    comparison.store_standings(ComparisonStandings(verdict=replace(verdict, sentence="")))

    assert "may be too high" in ada.get(comparison.get_absolute_url()).text


def submit_zip(world, files):
    return uploading.store(world.author("ada"), "bot", "bot.zip", zipped(files), timezone.now())


def test_data_and_huge_files_are_named_and_not_shown(world):
    old = submit_zip(world, {"bot.py": b"x = 1\n", "old.py": b"y\n"})
    new = submit_zip(world, {"big.py": b"x = 1\n" * 10**5, "bot.py": b"x = 1\n", "weights.npy": b"\xff"})

    shown = {listing.path: listing.lines for listing in sources.listings(new).files}
    assert shown == {"big.py": None, "bot.py": [("", 'x = <i class="constant">1</i>')], "weights.npy": None}
    changed = {listing.path: listing.change for listing in sources.changes(old, new).files}
    assert changed == {"big.py": "added", "old.py": "deleted", "weights.npy": "added"}


def test_names_logs_and_faults_stay_text(world, browse):
    talk = f"print({HOSTILE!r})\nassert self.time_left < 50, {HOSTILE!r}\nreturn state.legal_actions()[0]"
    version = world.upload("ada", HOSTILE, bot_source(talk))
    membership.change_bot(version.bot, summary=HOSTILE)
    cup = world.finish(world.tournament(version, "house:random", name=HOSTILE, clock="99"))
    entries.disqualify(cup.entrants.last(), HOSTILE)
    match, organiser = cup.matches.first(), browse("teacher")
    organiser.post("/play/run", {"bot": "house:random"})
    membership.change_bot(version.bot, is_published=True)
    paths = [thing.get_absolute_url() for thing in (version, version.bot, cup, match)]
    paths += ["/", "/bots", "/matches", "/tournaments", "/tournaments/new/run", "/play/run"]
    paths += [
        f"/matches/{match.pk}/replay.html",
        f"/matches/{match.pk}/trial",
        f"/write/run?version={version.pk}",
    ]
    for path in paths:
        page = organiser.get(path).text
        assert "onerror" in page, path
        assert "<img src=x" not in page, path


def test_no_page_needs_more_queries_as_the_site_grows(world, browse):
    organiser = browse("teacher", organiser=True)
    world.upload("teacher", "Mine")
    mine = world.upload("teacher", "Mine")
    waiting = world.tournament(deadline=in_hours(24), entries_per_author=9)

    def grow(authors):
        field = [world.upload(author, "Theirs") for author in authors]
        for version in field:
            entries.enter(waiting, version.bot, timezone.now())
        world.submit("teacher", "Mine", "Not Python")
        organiser.post("/play/run", {"bot": "house:random"})
        organiser.post("/account/tokens", {"label": "laptop"})
        return world.finish(world.tournament(mine, "house:random", *field))

    def queries(cup):
        things = (mine, mine.bot, cup, waiting, cup.matches.first(), HumanGame.objects.last())
        paths = {type(thing).__name__ + str(n): thing.get_absolute_url() for n, thing in enumerate(things)}
        fixed = "/ /leaderboards/run /bots /matches /tournaments /tournaments/new/run /write/run /play/run"
        fixed += f" /upload /account /organise/users /organise/status /matches?bot={mine.bot_id}"
        counts = {}
        for name, path in (paths | {path: path for path in fixed.split()}).items():
            cache.clear()
            with CaptureQueriesContext(connection) as captured:
                assert organiser.get(path).status_code == 200
            counts[name] = len(captured)
            counted = [
                q["sql"] for q in captured if "COUNT(" in q["sql"] and 'FROM "tournaments_match"' in q["sql"]
            ]
            assert not counted or path == "/organise/status", path
        return counts

    small = queries(grow(["ada"]))
    assert queries(grow(["bob", "cy", "dee"])) == small
    assert max(small.values()) <= 25


def test_an_error_in_one_form_leaves_the_pages_other_fields_as_they_were(world, browse, settings):
    settings.ARENA_LADDER_PLACES = 0
    version, ada = world.upload("ada", "Mine"), browse("ada")
    membership.change_bot(version.bot, summary="Worth keeping")

    full = ada.post(f"/bots/{version.bot_id}/change", {"has_ladder_place": "yes"})
    unknown = ada.post(f"/versions/{version.pk}/compare", {"other": "house:nobody"})

    assert (full.status_code, 'value="Worth keeping"' in full.text) == (400, True)
    assert (unknown.status_code, 'name="target" value="7"' in unknown.text) == (400, True)


def test_only_a_bot_with_a_ladder_place_is_promised_games(world, browse, settings):
    settings.ARENA_LADDER_PLACES = 1
    replaced, active = world.upload("ada", "One"), world.upload("ada", "One")
    extra = world.upload("ada", "Two")
    replaced, active, extra = (
        browse("ada").get(v.get_absolute_url()).text for v in (replaced, active, extra)
    )

    assert ["will play leaderboard" in page for page in (replaced, active, extra)] == [False, True, False]
    assert "active version plays" in replaced
    assert "This bot is not on the leaderboard" in extra


@pytest.mark.parametrize("change", ["upload", "retire"])
def test_a_rejected_version_says_what_keeps_playing_only_while_it_does(world, browse, change):
    good, bad = world.upload("ada", "Mine"), world.upload("ada", "Mine", bot_source("return 1 / 0"))

    def is_said():
        return "keeps playing" in browse().get(bad.get_absolute_url()).text

    assert is_said()
    world.upload("ada", "Mine") if change == "upload" else membership.change_bot(good.bot, is_retired=True)
    assert not is_said()


def test_a_diff_says_what_was_deleted_and_what_was_rejected(world, browse):
    def upload(files):
        version = submit_zip(world, files)
        world.worker.drain()
        return version

    good = bot_source().encode()
    upload({"bot.py": good})
    bad = upload({"bot.py": bot_source("return 1 / 0").encode(), "weights.npy": b"\xff"})
    page = browse("ada").get(f"/versions/{upload({'bot.py': good}).pk}/diff").text

    assert "2 was rejected" in page
    assert '<a href="?from=1">' in page
    assert "This file was deleted" in page
    assert f'<a href="/versions/{bad.pk}/source.zip">the zip of v2</a>' in page


def test_a_version_without_games_has_no_share_won_and_no_average_time(world, browse):
    page = browse().get(world.upload("ada", "Mine").get_absolute_url()).text

    assert re.findall(r"<dt>(?:Won|Time used)</dt><dd>([^<]*)", page) == ["\N{EN DASH}"] * 2
