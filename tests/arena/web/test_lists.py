"""Search boxes, filters, paging, and the counts that open lists."""

import pytest
from django.contrib.auth.models import User

from bots.site.searching import holding
from bots.site.versions import find_version
from engines.protocol import Table
from tests.arena.web.counts import assert_counts_hold
from tests.course import import_list
from tests.played import in_hours
from tests.sources import CRASHER
from tournaments.formats.knockout import Knockout
from tournaments.formats.swiss import Swiss
from tournaments.site.contests import entries, setup


def test_a_search_minds_neither_case_nor_accents_and_takes_signs_as_they_are(db):
    names = ["Zoë", "Zoe\u0308y", "Straße", "ΣΟΦΊΑΣ", "Дарья", "İpek", "李明", "a.b (c)+[d]\\", "axb"]
    User.objects.bulk_create(User(username=name) for name in names)

    for wanted, found in {
        "ZOË": names[:2],
        "zoey": ["Zoe\u0308y"],
        "STRASSE": ["Straße"],
        "σοφίας": ["ΣΟΦΊΑΣ"],
        "дАРЬ": ["Дарья"],
        "ipek": ["İpek"],
        "明": ["李明"],
        "A.B": [names[7]],
        " (C)+[D]\\": [names[7]],
        "ss" * 100: [],
        "": names,
    }.items():
        assert [
            user.username for user in User.objects.filter(holding(wanted, "username")).order_by("pk")
        ] == found


def test_every_search_box_finds_zoe(world, browse):
    import_list("Name,Student number,Team\nZoë Ball,é-1,Zoë's owls")
    world.submit("Zoë", "Mine")
    cup, teacher = world.tournament(deadline=in_hours(24)), browse("teacher")

    for page in ("/organise/users", "/organise/class", "/organise/teams", "/bots"):
        assert "Zoë" in teacher.get(page, {"q": "ZOË"}).text, page
        assert "Zoë" not in teacher.get(page, {"q": "ZOLA"}).text, page
    assert "Zoë" in teacher.get(f"/tournaments/{cup.pk}/extensions", {"author": "É-1"}).text


def test_the_list_of_games_filters_and_explains_a_wrong_filter(world, browse):
    version = world.upload("ada", "Mine", CRASHER)
    world.finish(world.tournament(version, "house:random", "house:greedy", clock="99"))
    visitor = browse()
    for query, games in [
        ("", 6),
        ("game=multistacks", 0),
        ("fault=crash", 4),
        (f"bot={version.bot_id}&result=loss", 4),
        (f"version={version.pk}&result=win", 0),
        ("page=nonsense", 6),
    ]:
        assert len(visitor.get(f"/matches?{query}").context["page"].rows) == games, query
    for query in ("result=win", "bot=x", f"bot={'9' * 30}", "fault=tantrum"):
        assert visitor.get(f"/matches?{query}").status_code == 400, query


def test_a_refused_filter_gives_its_reason_and_no_result_and_stays_within_its_tournament(world, browse):
    cup = world.tournament("house:random", "house:greedy")

    refusal = browse().get(f"/matches?tournament={cup.pk}&result=win")

    assert (refusal.status_code, "Choose a bot" in refusal.text) == (400, True)
    assert "No game" not in refusal.text
    assert f'name="tournament" value="{cup.pk}"' in refusal.text


def test_a_tournament_with_no_games_to_list_says_why(world, browse):
    waiting = world.tournament(deadline=in_hours(24))
    sealed = world.finish(world.tournament("house:random", "house:greedy", kind=Knockout, sealed=True))

    for cup, reason in ((waiting, "has not started"), (sealed, "is sealed")):
        page = browse().get(f"/matches?tournament={cup.pk}").text
        assert reason in page
        assert "Change a filter" not in page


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
        match.seats.filter(number=0).update(fault_kind="crash")
    entries.disqualify(cup.entrants.get(version=cheat), "Copied")
    world.finish(
        setup.start_series(world.user("ada"), mine, find_version("house:random", "run"), 1)
    )  # Unrated.
    world.tick()
    world.refit()

    assert_counts_hold(browse(), cup.get_absolute_url())
    assert_counts_hold(browse(), "/leaderboards/run")


@pytest.mark.parametrize("settings", [{"table_sizes": [2, 3]}, {"tables": [Table(2, ""), Table(3, "")]}])
def test_counts_of_co_op_games_open_lists_of_their_size(world, browse, settings):
    cup = world.tournament("house:greedy", "house:random", game="multistacks", rounds=1, **settings)
    world.finish(cup)
    world.refit()

    assert_counts_hold(browse(), cup.get_absolute_url())
    assert_counts_hold(browse(), "/leaderboards/multistacks")
