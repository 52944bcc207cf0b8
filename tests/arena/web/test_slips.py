"""Nothing starts by accident, and what did can be taken out of the ratings."""

from datetime import UTC, datetime, timedelta

import pytest
from django.utils import timezone

from arena.accounts import tokens
from bots.site.versions import find_version
from tests.open_form import OpenForm
from tests.played import sealed_knockout
from tournaments.site.models import Match, Rating, Tournament
from tournaments.site.organising import entries, revealing, steering
from tournaments.site.rated import rated_matches, voiding


@pytest.fixture
def teacher(browse):
    return browse("teacher", organiser=True)


def terms(**more):
    entrants = [find_version(name, "run").pk for name in ("house:random", "house:greedy")]
    usual = {"kind": "round_robin", "rounds": 1, "entries_per_author": 1, "time_zone": "Europe/Berlin"}
    return {"name": "Cup", "entrants": entrants} | usual | more


def api(client, world, path, body=None):
    token = tokens.make_token(world.user("teacher", organiser=True), "test")[1]
    headers = {"Authorization": f"Bearer {token}"}
    return client.post(f"/api/v1{path}", body, content_type="application/json", headers=headers)


def test_the_form_and_the_api_refuse_a_time_that_has_passed_or_is_unclear(world, client, teacher):
    wanted = {"name": "Cup", "game": "run", "entrants": terms()["entrants"], "time_zone": "Europe/Berlin"}
    for field, typed, reason in [
        ("starts_at", "2020-01-01T12:00", "1 Jan 2020, 12:00 Europe/Berlin (UTC+01:00)"),
        ("deadline", "2020-01-01T12:00", "already passed"),
        ("starts_at", "2090-03-26T02:30", "skip 02:30"),
        ("deadline", "2090-10-29T02:00", "twice show 02:00"),
        ("deadline", "2090-10-29", "2030-05-"),
    ]:
        for path in ("/tournaments/new/run/estimate", "/tournaments/new/run"):
            assert reason in teacher.post(path, terms(**{field: typed})).text
        for path in ("/tournaments/estimate", "/tournaments"):
            assert reason in api(client, world, path, wanted | {field: typed}).text
    assert not Tournament.objects.exists()

    just_after = terms(starts_at="2090-03-26T03:00")
    assert "26 Mar 2090, 03:00" in teacher.post("/tournaments/new/run/estimate", just_after).text
    assert teacher.post("/tournaments/new/run", just_after).status_code == 302


def test_an_edit_or_an_extension_refuses_such_a_time_only_if_it_is_new(world, teacher, client):
    second_half_past_two = datetime(2090, 10, 29, 1, 30, tzinfo=UTC)
    cup = world.tournament(deadline=second_half_past_two, time_zone="Europe/Berlin")
    edit, extend = f"/tournaments/{cup.pk}/edit", f"/tournaments/{cup.pk}/extensions"

    assert OpenForm(teacher, edit, "rounds").send(rounds=2).status_code == 302
    assert "twice show 02:45" in OpenForm(teacher, edit, "rounds").send(deadline="2090-10-29T02:45").text
    assert "skip 02:30" in teacher.post(f"{extend}?author=teacher", {"deadline": "2091-03-25T02:30"}).text
    assert (
        "skip 02:30" in api(client, world, extend, {"author": "teacher", "deadline": "2091-03-25T02:30"}).text
    )
    cup.refresh_from_db()
    assert (cup.deadline, cup.rounds, cup.children.count()) == (second_half_past_two, 2, 0)


def test_emptying_the_start_after_the_deadline_does_not_start_it(world, teacher):
    cup = world.tournament("house:random", "house:greedy", starts_at=timezone.now() + timedelta(days=1))
    Tournament.objects.update(deadline=datetime(2020, 1, 1, 12, tzinfo=UTC))

    answer = OpenForm(teacher, f"/tournaments/{cup.pk}/edit", "starts_at").send(starts_at="")

    assert "press Start now" in answer.text


def test_a_script_says_now_by_that_word_or_by_its_own_clock(world, client):
    wanted = {"name": "Cup", "game": "run", "entrants": ["house:random", "house:greedy"]}
    began = timezone.now().replace(microsecond=0)

    for start in ("now", (began - timedelta(seconds=30)).isoformat()):
        made = api(client, world, "/tournaments", wanted | {"starts_at": start}).json()
        assert made["status"] == "running"
        assert datetime.fromisoformat(made["starts_at"]) >= began
    an_hour_ago = (began - timedelta(hours=1)).isoformat()
    assert api(client, world, "/tournaments", wanted | {"starts_at": an_hour_ago}).status_code == 400


def test_a_finished_tournament_leaves_the_ratings_and_their_export_and_comes_back(world, teacher, client):
    own = world.upload("ada", "Mine")
    cup = world.tournament(own, "house:random", rounds=2)
    assert "cancel it instead" in api(client, world, f"/tournaments/{cup.pk}/unrate").json()["detail"]
    world.finish(cup)

    def seen():
        world.refit()
        rating = Rating.objects.get(version=own)
        return rating.games, rating.rating, client.get("/leaderboards/run/games.csv").getvalue()

    before, standings = seen(), cup.rows
    page = teacher.post(f"/tournaments/{cup.pk}/unrate", follow=True).text
    games, _, export = seen()

    assert (before[0], games, len(export.splitlines())) == (4, 0, 1)
    assert "ratings" in cup.changes.latest("pk").text
    assert f'"/tournaments/{cup.pk}/rate"' in page
    assert Tournament.objects.get().rows == standings
    assert api(client, world, f"/tournaments/{cup.pk}/unrate").status_code == 400
    assert api(client, world, f"/tournaments/{cup.pk}/rate").json()["out_of_ratings"] is False
    assert seen() == before


def test_putting_it_back_rates_only_what_would_have_been_rated(world):
    cup = world.finish(
        world.tournament("house:random", "house:greedy", world.upload("ada", "Mine"), rounds=1)
    )
    first, _, last = cup.entrants.all()
    # As an erased entrant is: out of the standings, with its games still rated.
    cup.entrants.filter(pk=first.pk).update(is_disqualified=True)

    steering.take_out_of_ratings(cup)
    matches = list(cup.matches.all())
    assert not any(map(voiding(matches), matches))
    entries.disqualify(last)
    steering.put_back_in_ratings(cup)

    assert [last.version_id in match.seat_ids for match in rated_matches("run")] == [False, False]


def test_ties_that_are_revealed_while_it_is_out_count_only_once_it_is_back(world):
    final = sealed_knockout(world)
    steering.take_out_of_ratings(final)
    revealing.reveal(final, 1, world.user("teacher"))
    assert not rated_matches("run").exists()

    steering.put_back_in_ratings(final)

    assert rated_matches("run").count() == Match.objects.filter(tournament=final).count() > 0
