"""What pages say of bots, comparisons and lists holds, and goes on holding."""

import html
import re
import shlex
from datetime import timedelta

import pytest
from click.testing import CliRunner
from django.utils import timezone

from arena.cli import main
from bots.site.versions import find_version
from engines.protocol import Table
from tests.bots.uploads import zipped
from tests.sources import bot_source
from tournaments.formats.knockout import Knockout
from tournaments.formats.swiss import Swiss
from tournaments.site.ladder import places
from tournaments.site.organising import entries, setup
from tournaments.site.playing import checks

_COUNT_LINK = re.compile(r'href="(/matches\?[^"]*)"(?: title="(\d+) games?")?>([\d,]+)?(?:[^<]*)</a>')


def counts_and_lists(client, url):
    """For each count of games on the page, that count and the size of the list that it opens."""
    found = []
    for link, title, text in _COUNT_LINK.findall(client.get(url).text):
        if title or text:
            listed = client.get(html.unescape(link))
            total = listed.context["total"]
            assert len(listed.context["page"].rows) == min(total, 50)
            found.append((int(title or text), total))
    assert found
    return found


def assert_counts_hold(client, url):
    counts, sizes = zip(*counts_and_lists(client, url), strict=True)
    assert sizes == counts


def test_a_comparison_names_both_versions_and_prints_no_bound(world, browse):
    weak, strong = world.upload("ada", "Mine"), find_version("house:greedy", "run")
    comparison = world.finish(setup.start_comparison(world.user("ada"), weak, strong))
    comparison.summary["verdict"] |= {"low": -4000.0, "sentence": "The new version is worse."}
    comparison.save()

    page = browse().get(comparison.get_absolute_url()).text
    sentence = browse().get(f"/api/v1/tournaments/{comparison.pk}").json()["verdict"]["sentence"]

    assert re.match("ada/Mine v1 .*worse.* house:greedy", sentence)
    assert sentence in page
    assert "or less" in sentence
    assert not re.search(r"[-\N{MINUS SIGN}+]4000", page)
    assert_counts_hold(browse(), comparison.get_absolute_url())


def test_only_a_bot_with_a_ladder_place_is_promised_games(world, browse, settings):
    settings.ARENA_LADDER_PLACES = 1
    replaced, active = world.upload("ada", "One"), world.upload("ada", "One")
    extra = world.upload("ada", "Two")
    replaced, active, extra = (
        browse("ada").get(v.get_absolute_url()).text for v in (replaced, active, extra)
    )

    assert ["gets games" in page for page in (replaced, active, extra)] == [False, True, False]
    assert "active version plays" in replaced
    assert "no ladder place" in extra


@pytest.mark.parametrize("change", ["upload", "retire"])
def test_a_rejected_version_says_what_keeps_playing_only_while_it_does(world, browse, change):
    good, bad = world.upload("ada", "Mine"), world.upload("ada", "Mine", bot_source("return 1 / 0"))

    def is_said():
        return "keeps playing" in browse().get(bad.get_absolute_url()).text

    assert is_said()
    world.upload("ada", "Mine") if change == "upload" else places.change_bot(good.bot, is_retired=True)
    assert not is_said()


def test_a_diff_says_what_was_deleted_and_what_was_rejected(world, browse):
    def upload(files):
        version = checks.submit(world.author("ada"), "Mine", "bot.zip", zipped(files), timezone.now())
        world.worker.drain()
        return version

    good = bot_source().encode()
    upload({"bot.py": good})
    bad = upload({"bot.py": bot_source("return 1 / 0").encode(), "weights.npy": b"\xff"})
    page = browse("ada").get(f"/versions/{upload({'bot.py': good}).pk}/diff").text

    assert "2 was rejected" in page
    assert '<a href="?from=1">' in page
    assert "no longer there" in page
    assert f'<a href="/versions/{bad.pk}/source.zip">the zip of v2</a>' in page


def test_a_refused_filter_gives_its_reason_and_no_result(browse):
    page = browse().get("/matches?result=win")

    assert (page.status_code, "Choose a bot" in page.text, "No game" in page.text) == (400, True, False)


@pytest.mark.parametrize("path", ["/leaderboards/run", "/bots", "/tournaments", "/matches"])
def test_a_page_past_the_end_shows_the_first_and_says_so(world, browse, path):
    world.finish(world.tournament("house:greedy", "house:random", rounds=1))
    world.refit()
    page = browse().get(f"{path}?page=99")

    assert "page 99" in page.text
    assert page.context["page"].rows == browse().get(path).context["page"].rows != []


@pytest.mark.parametrize("kind", [{}, {"kind": Swiss}], ids=["round robin", "swiss"])
def test_counts_of_duels_open_lists_of_their_size(world, browse, kind):
    mine = world.upload("ada", "Mine")
    cheat = world.upload("bob", "Cheat")
    cup = world.finish(world.tournament(mine, cheat, "house:greedy", "house:random", rounds=2, **kind))
    # Each has a fault of its own, and has met the other's.
    for match in cup.matches.all()[:6]:
        match.fault_seat, match.fault_kind = 0, "crash"
        match.save()
    entries.disqualify(cup.entrants.get(version=cheat), "Copied")
    world.finish(
        setup.start_series(world.user("ada"), mine, find_version("house:random", "run"), 1)
    )  # Unrated.
    world.tick()
    world.refit()

    assert_counts_hold(browse(), cup.get_absolute_url())
    assert_counts_hold(browse(), "/leaderboards/run")


@pytest.mark.parametrize("terms", [{"table_sizes": [2, 3]}, {"tables": [Table(2, ""), Table(3, "")]}])
def test_counts_of_co_op_games_open_lists_of_their_size(world, browse, terms):
    cup = world.tournament("house:greedy", "house:random", game="multistacks", rounds=1, **terms)
    world.finish(cup)
    world.refit()

    assert_counts_hold(browse(), cup.get_absolute_url())
    assert_counts_hold(browse(), "/leaderboards/multistacks")


def test_the_package_pages_commands_work_in_a_row(browse, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    commands = re.findall(r'data-copy="arena ([^"]+)"', browse().get("/package").text)
    new, play, submit = (shlex.split(html.unescape(command)) for command in commands)

    assert CliRunner().invoke(main, new).exit_code == 0
    assert CliRunner().invoke(main, [*play, "--games", "1", "--jobs", "1"]).exit_code == 0
    assert (tmp_path / submit[1]).is_file()


def test_a_version_without_games_has_no_share_won_and_no_average_time(world, browse):
    page = browse().get(world.upload("ada", "Mine").get_absolute_url()).text

    assert re.findall(r"<dt>(?:Won|Time used)</dt><dd>([^<]*)", page) == ["\N{EN DASH}"] * 2


def test_standings_without_games_have_no_share_won_and_no_cards_left(world, browse):
    cup = world.tournament("house:random", "house:greedy", game="multistacks")
    world.tick()

    page = browse().get(cup.get_absolute_url()).text

    assert "counted=yes" in page
    assert "<b>0%</b>" not in page
    assert ">0.0<" not in page


def test_a_tournament_with_no_games_to_list_says_why(world, browse):
    waiting = world.tournament(deadline=timezone.now() + timedelta(days=1))
    sealed = world.finish(world.tournament("house:random", "house:greedy", kind=Knockout, sealed=True))

    for cup, reason in ((waiting, "until it starts"), (sealed, "are sealed")):
        page = browse().get(f"/matches?tournament={cup.pk}").text
        assert reason in page
        assert "Loosen a filter" not in page


def test_a_refused_filter_stays_within_its_tournament(world, browse):
    cup = world.tournament("house:random", "house:greedy")

    refusal = browse().get(f"/matches?tournament={cup.pk}&result=win")

    assert refusal.status_code == 400
    assert f'name="tournament" value="{cup.pk}"' in refusal.text
