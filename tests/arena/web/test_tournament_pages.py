import html
import re
from datetime import UTC, datetime

import pytest
from django.utils import timezone

from arena.web import scoreboard
from bots.site.versions import find_version
from tests.arena.web.counts import assert_counts_hold
from tests.played import in_hours
from tournaments.site.contests import entries, setup
from tournaments.site.models import Job, Tournament

FORM = {"name": "Spring cup", "rounds": "2", "entries_per_author": "1"}


def house(*names, game="run"):
    return [find_version(f"house:{name}", game).pk for name in names]


def links(page, kind):
    return [html.unescape(found) for found in re.findall(rf'id="{kind}-[\d-]+" href="([^"]+)"', page.text)]


def test_the_form_sets_every_term_and_reads_times_in_its_zone(teacher):
    settings = {
        "entrants": house("greedy", game="multistacks"),
        "deadline": "2099-07-01T18:00",
        "starts_at": "2099-07-02T09:00",
        "time_zone": "Europe/Berlin",
        "entries_per_author": "3",
        "clock": "2+0.1",
        "tables": ["2:2", "4:1"],
        "cross_play": "no",
    }
    page = teacher.post("/tournaments/new/multistacks", FORM | settings, follow=True)
    made = Tournament.objects.get()
    assert made.deadline == datetime(2099, 7, 1, 16, tzinfo=UTC)
    assert made.starts_at == datetime(2099, 7, 2, 7, tzinfo=UTC)
    assert (made.format.rounds, made.entries_per_author, made.clock) == (2, 3, "2+0.1")
    assert (list(made.format.tables), made.format.cross_play) == ([(2, "hard"), (4, "stacks:1")], False)
    assert "1 Jul 2099, 18:00 Berlin time" in page.text
    again = teacher.get(f"/tournaments/new/multistacks?like={made.pk}").text
    assert 'value="2+0.1"' in again
    assert re.findall(r'name="tables" value="([\d:]+)" checked', again) == ["2:2", "4:1"]


def test_a_refused_form_says_why_and_keeps_what_was_typed(teacher):
    entrants = house("greedy", "random")
    for field, text, reason in [
        ("clock", "fast", "not a clock"),
        ("rounds", "many", "whole number"),
        ("time_zone", "Mars/Olympus", "not a time"),
        ("deadline", "soon", "not a date"),
        ("deadline", "0001-01-01T00:00", "Check the year"),
        ("deadline", "2099-01-01T00:00+24:00", "not a date"),
        ("entries_per_author", "0", "1 to 100"),
        ("deadline", "2001-01-01T00:00", "already passed"),
    ]:
        page = teacher.post("/tournaments/new/run", FORM | {"entrants": entrants, field: text})
        assert page.status_code == 400
        assert reason in page.text
        assert f'value="{html.escape(text)}"' in page.text
        assert 'value="Spring cup"' in page.text
        assert page.text.count('class="house" checked') == 2


def test_the_estimate_counts_games_with_the_expected_entries(teacher):
    form = FORM | {"entrants": house("greedy", "random"), "expected": "3"}
    assert "<dd>4<" in teacher.post("/tournaments/new/run/estimate", form).text
    form["deadline"] = "2099-01-01T00:00"
    assert "<dd>40<" in teacher.post("/tournaments/new/run/estimate", form).text


def test_an_author_enters_within_the_limit_and_withdraws(world, browse):
    cup = world.tournament(deadline=in_hours(24))
    one, other = (world.submit("ada", name).bot_id for name in ("One", "Other"))
    ada = browse("ada")
    assert "ada/One" in ada.post(f"/tournaments/{cup.pk}/enter", {"bot": one}, follow=True).text
    refused = ada.post(f"/tournaments/{cup.pk}/enter", {"bot": other})
    assert (refused.status_code, "only 1 bot" in refused.text) == (400, True)
    assert ada.post(f"/tournaments/{cup.pk}/withdraw", {"bot": one}, follow=True).status_code == 200
    ada.post(f"/tournaments/{cup.pk}/enter", {"bot": other})
    assert cup.entrants.get().bot_id == other


def test_a_poll_costs_little_until_something_changes(world, browse, monkeypatch, django_assert_num_queries):
    monkeypatch.setattr(scoreboard, "_FRESH_SECONDS", 10**10)
    cup, visitor = world.tournament("house:greedy", "house:random"), browse()
    page = cup.get_absolute_url()
    seen = {"Arena-Stamp": visitor.get(page).context["stamp"]}
    with django_assert_num_queries(3):
        assert visitor.get(page, headers=seen).status_code == 204
    world.finish(cup)
    assert "finished" in visitor.get(page, headers=seen).text


def test_cells_lead_to_their_games_and_a_large_field_is_paged(world, browse, monkeypatch):
    cup = world.finish(world.tournament("house:greedy", "house:random", world.upload("ada", "Mine")))
    visitor = browse()
    cells = links(visitor.get(cup.get_absolute_url()), "cell")
    assert [len(visitor.get(cell).context["page"].rows) for cell in cells] == [2] * 6
    monkeypatch.setattr(scoreboard, "ROWS_PER_PAGE", 2)
    second = visitor.get(f"{cup.get_absolute_url()}?page=2")
    assert (len(links(second, "bot")), links(second, "cell")) == (1, [])


def test_an_organiser_sees_games_set_aside_and_disqualifies(world, browse, teacher):
    cup = world.tournament(world.upload("ada", "Mine"), world.upload("bob", "Mine"), "house:random")
    Job.objects.update(state=Job.State.ASIDE, failures=5, error="Disk on fire")
    page = teacher.get(cup.get_absolute_url()).text
    assert "6 games could not be played" in page
    assert "Disk on fire" in teacher.get("/organise/status").text
    assert "6 jobs" in teacher.post("/organise/status", follow=True).text

    assert "Resume" in teacher.post(f"/tournaments/{cup.pk}/pause", follow=True).text
    assert teacher.post(f"/tournaments/{cup.pk}/pause").status_code == 400
    teacher.post(
        f"/tournaments/{cup.pk}/disqualify", {"entrant": cup.entrants.first().pk, "reason": "Copied"}
    )
    assert "is disqualified: Copied" in browse().get(cup.get_absolute_url()).text


@pytest.mark.real_games
def test_comparisons_series_and_co_op_show_their_own_results(world, browse):
    greedy, random = (find_version(name, "run") for name in ("house:greedy", "house:random"))
    ada, visitor = world.user("ada"), browse()
    comparison = setup.start_comparison(ada, greedy, random)
    assert "So far" in visitor.get(comparison.get_absolute_url()).text
    verdict = world.finish(comparison).summary["verdict"]
    page = visitor.get(comparison.get_absolute_url()).text
    assert verdict["llr"] > verdict["upper"]
    assert "house:greedy is better" in page
    assert max(map(float, re.findall(r'cx="([\d.]+)%"', page))) == 100

    series = world.finish(setup.start_series(ada, greedy, random, 3))
    assert "wins the series" in visitor.get(series.get_absolute_url()).text

    cards = world.finish(world.tournament("house:greedy", game="multistacks", table_sizes=[2]))
    page = visitor.get(cards.get_absolute_url()).text
    assert "Won in self-play" in page
    assert "with whom" in page


@pytest.fixture
def entry(world):
    cup = world.tournament(deadline=in_hours(24))
    return entries.enter(cup, world.submit("ada", "Mine").bot, timezone.now())


def test_a_retired_bot_that_is_entered_says_so_and_can_be_withdrawn(browse, entry):
    ada, page = browse("ada"), entry.tournament.get_absolute_url()

    retired = ada.post(f"/bots/{entry.bot_id}/change", {"is_retired": "yes"}, follow=True)
    assert f'<a href="{page}">Withdraw' in retired.text
    assert f'value="{entry.bot_id}">Withdraw</button>' in ada.get(page).text
    withdrawn = ada.post(f"{page}/withdraw", {"bot": entry.bot_id}, follow=True)

    assert "Mine is withdrawn." in withdrawn.text
    assert not entry.tournament.entrants.exists()


def test_a_disqualified_entry_has_no_button_and_an_older_page_is_told_why(world, browse, entry):
    ada, page = browse("ada"), entry.tournament.get_absolute_url()
    entries.disqualify(entry, "Copied")

    def told(verb, bot):
        return ada.post(f"{page}/{verb}", {"bot": bot}, follow=True).text

    assert ">Withdraw<" not in ada.get(page).text
    assert "disqualified. It does not play" in told("withdraw", entry.bot_id)
    assert "disqualified from" in told("enter", entry.bot_id)
    assert "disqualified entry" in told("enter", world.submit("ada", "Other").bot_id)


@pytest.mark.real_games
def test_a_comparison_names_both_versions_and_prints_no_bound(world, browse):
    weak, strong = world.upload("ada", "Mine"), find_version("house:greedy", "run")
    comparison = world.finish(setup.start_comparison(world.user("ada"), weak, strong))
    comparison.summary["verdict"] |= {"low": -4000.0, "sentence": "The new version is worse."}
    comparison.stored_standings.save()
    comparison.save()

    page = browse().get(comparison.get_absolute_url()).text
    verdict = browse().get(f"/api/v1/tournaments/{comparison.pk}").json()["verdict"]
    sentence = verdict["sentence"]

    assert re.match("ada/Mine v1 .*worse.* house:greedy", sentence)
    assert sentence in page
    assert "or less" in verdict["details"]
    assert verdict["details"] in page.partition("<summary>Details</summary>")[2]
    assert not re.search(r"[-\N{MINUS SIGN}+]4000", page)
    assert_counts_hold(browse(), comparison.get_absolute_url())


def test_standings_without_games_have_no_share_won_and_no_cards_left(world, browse):
    cup = world.tournament("house:random", "house:greedy", game="multistacks")
    world.tick()

    page = browse().get(cup.get_absolute_url()).text

    assert "counted=yes" in page
    assert "<b>0%</b>" not in page
    assert ">0.0<" not in page
