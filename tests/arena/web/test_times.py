"""The times that an organiser types for a deadline or a start."""

from datetime import UTC, datetime, timedelta

import pytest
from django.utils import timezone

from bots.site.versions import find_version
from tests.open_form import OpenForm
from tests.played import in_hours
from tournaments.site.models import Tournament
from tournaments.times import time_text


def settings(**more):
    entrants = [find_version(name, "run").pk for name in ("house:random", "house:greedy")]
    usual = {"kind": "round_robin", "rounds": 1, "entries_per_author": 1, "time_zone": "Europe/Berlin"}
    return {"name": "Cup", "entrants": entrants} | usual | more


@pytest.mark.parametrize(
    ("zone", "shown"),
    [("America/New_York", "07:00 New York time"), ("UTC", "12:00 UTC"), ("Etc/GMT+5", "07:00 Etc/GMT+5")],
)
def test_a_zone_is_named_after_its_place(zone, shown):
    assert time_text(datetime(2040, 1, 1, 12, tzinfo=UTC), zone) == f"1 Jan 2040, {shown}"


def test_the_form_and_the_api_refuse_a_time_that_has_passed_or_is_unclear(call, teacher):
    wanted = {"name": "Cup", "game": "run", "entrants": settings()["entrants"], "time_zone": "Europe/Berlin"}
    for field, typed, reason in [
        ("starts_at", "2020-01-01T12:00", "1 Jan 2020, 12:00 Berlin time"),
        ("deadline", "2020-01-01T12:00", "already passed"),
        ("starts_at", "2090-03-26T02:30", " does not exist"),
        ("deadline", "2090-10-29T02:00", " twice"),
        ("deadline", "2090-10-29", "2030-05-"),
    ]:
        for path in ("/tournaments/new/run/estimate", "/tournaments/new/run"):
            assert reason in teacher.post(path, settings(**{field: typed})).text
        for path in ("/tournaments/estimate", "/tournaments"):
            assert reason in call("teacher", "post", path, **wanted | {field: typed}).text
    assert not Tournament.objects.exists()

    just_after = settings(starts_at="2090-03-26T03:00")
    assert "26 Mar 2090, 03:00" in teacher.post("/tournaments/new/run/estimate", just_after).text
    assert teacher.post("/tournaments/new/run", just_after).status_code == 302


def test_an_edit_or_an_extension_refuses_such_a_time_only_if_it_is_new(world, teacher, call):
    second_half_past_two = datetime(2090, 10, 29, 1, 30, tzinfo=UTC)
    cup = world.tournament(deadline=second_half_past_two, time_zone="Europe/Berlin")
    edit, extend = f"/tournaments/{cup.pk}/edit", f"/tournaments/{cup.pk}/extensions"

    assert OpenForm(teacher, edit, "rounds").send(rounds=2).status_code == 302
    assert OpenForm(teacher, edit, "rounds").send(deadline="2090-10-29T02:45").status_code == 400
    assert teacher.post(f"{extend}?author=teacher", {"deadline": "2091-03-25T02:30"}).status_code == 400
    assert (
        "02:30 does not"
        in call("teacher", "post", extend, author="teacher", deadline="2091-03-25T02:30").text
    )
    cup.refresh_from_db()
    assert (cup.deadline, cup.format.rounds, cup.children.count()) == (second_half_past_two, 2, 0)


def test_emptying_the_start_after_the_deadline_does_not_start_it(world, teacher):
    cup = world.tournament("house:random", "house:greedy", starts_at=in_hours(24))
    Tournament.objects.update(deadline=datetime(2020, 1, 1, 12, tzinfo=UTC))

    answer = OpenForm(teacher, f"/tournaments/{cup.pk}/edit", "starts_at").send(starts_at="")

    assert "under Manage" in answer.text


def test_a_script_says_now_by_that_word_or_by_its_own_clock(call):
    wanted = {"name": "Cup", "game": "run", "entrants": ["house:random", "house:greedy"]}
    began = timezone.now().replace(microsecond=0)

    for start in ("now", (began - timedelta(seconds=30)).isoformat()):
        made = call("teacher", "post", "/tournaments", **wanted | {"starts_at": start}).json()
        assert made["status"] == "running"
        assert datetime.fromisoformat(made["starts_at"]) >= began
    an_hour_ago = (began - timedelta(hours=1)).isoformat()
    assert call("teacher", "post", "/tournaments", **wanted | {"starts_at": an_hour_ago}).status_code == 400
