"""What single routes answer and refuse."""

import platform
from datetime import datetime

import numpy
import pytest
from django.test import Client

from arena.accounts.models import ApiToken
from tests.routes import CUP, HUSH, call
from tournaments.site.models import Worker


def test_publishing_opens_the_source_but_not_the_logs(clients, ids):
    clients["owner"].patch(f"/api/v1/bots/{ids['bot']}", {"published": True}, "application/json")

    assert HUSH in call(clients["visitor"], ids, "GET", "/versions/{id}/source.zip", ["version"], None)[1]
    assert HUSH not in call(clients["visitor"], ids, "GET", "/matches", [], None)[1]


def test_a_match_has_the_contracts_shape_and_no_deal_before_it_is_played(clients, ids):
    match = clients["owner"].get(f"/api/v1/matches/{ids['match']}").json()
    waiting = (
        clients["organiser"].get(f"/api/v1/matches?tournament={ids['comparison']}&limit=1&offset=1").json()
    )

    assert (match["status"], match["seats"], match["scores"], match["winner"]) == (
        "finished",
        ["bot", "house:random"],
        [0, 7],
        1,
    )
    assert match["fault"] | {"detail": ""} == {
        "seat": 0,
        "kind": "crash",
        "message": "Crashed.",
        "detail": "",
    }
    assert match["fault"]["detail"].startswith("bot.py:8: AssertionError")
    assert match["logs"] == [f"{HUSH}\n", ""]
    assert (waiting["count"], len(waiting["items"]), waiting["items"][0]["status"]) == (16, 1, "waiting")
    assert not {"setup", "seat_records"} & waiting["items"][0].keys()


def test_logs_can_be_left_out_of_matches(clients, ids):
    played = ids["played"]
    for path in ("/matches", f"/matches/{ids['match']}", f"/tournaments/{played}/replays.jsonl"):
        whole, brief = (
            call(clients["owner"], {}, "GET", path + end, [], None)[1] for end in ("", "?logs=false")
        )

        assert f'"{HUSH}\\n"' in whole
        assert f'"{HUSH}\\n"' not in brief
        assert whole.count('"actions"') == brief.count('"actions"')


def test_a_new_site_is_for_python_only_and_a_policy_keeps_what_is_left_out(clients):
    def change(**members):
        return clients["organiser"].put("/api/v1/site/policy", members, "application/json").json()

    closed = change(sign_up="closed")
    assert closed.items() >= {"sign_up": "closed", "private": False, "native_code": False}.items()
    assert change(native_code=True) == closed | {"native_code": True}
    assert change(sign_up="open", private=False)["native_code"] is True


def test_the_site_says_what_its_workers_run_bots_on(clients):
    def runtime():
        site = clients["visitor"].get("/api/v1/site").json()
        return site["python"], site["numpy"]

    assert runtime() == (platform.python_version(), numpy.__version__)
    Worker.objects.update(python="3.99.1", numpy="2.0.2")
    assert runtime() == ("3.99.1", "2.0.2")
    assert "Python 3.99.1 and NumPy 2.0.2" in clients["visitor"].get("/rules/run").text


@pytest.mark.parametrize("offset", ["+23:59", "-23:59", "+16:00"])
def test_a_deadline_may_have_any_offset(clients, offset):
    deadline = f"2099-01-02T00:00{offset}"

    made = clients["organiser"].post("/api/v1/tournaments", CUP | {"deadline": deadline}, "application/json")

    assert datetime.fromisoformat(made.json()["deadline"]) == datetime.fromisoformat(deadline)


def test_tokens_are_stored_hashed_and_can_be_revoked(clients):
    made = clients["owner"].post("/api/v1/tokens", {"label": "laptop"}, "application/json").json()
    client = Client(headers={"Authorization": f"Bearer {made['token']}"})

    assert client.get("/api/v1/me").json()["name"] == "owner"
    assert made["token"][6:] not in str(list(ApiToken.objects.values()))
    client.delete(f"/api/v1/tokens/{made['id']}")
    assert client.get("/api/v1/me").status_code == client.get("/api/v1/ratings/run").status_code == 401


@pytest.mark.parametrize(
    ("route", "body", "allowed"), [("/bots", "upload", 3), ("/tests", {"game": "run", "source": "x"}, 5)]
)
def test_uploads_and_test_games_are_limited_for_each_author(clients, settings, route, body, allowed):
    settings.ARENA_RATE_FACTOR = 0.02

    answers = [call(clients["owner"], {}, "POST", route, [], body) for _ in range(allowed + 1)]

    assert [status for status, _ in answers] == [200] * allowed + [429]
    assert "60 minutes" in answers[-1][1]
    assert call(clients["other"], {}, "POST", route, [], body)[0] == 200


@pytest.mark.parametrize(
    "path",
    [
        "/matches?limit=0",
        "/matches?tournament=99999999999999999999",
        "/matches?result=win",
        "/matches?fault=%00",
        "/matches?game=%00",
        "/matches/99999999999999999999",
        "/ratings/chess",
        "/nothing",
        "/tournaments?status=%00",
    ],
)
def test_a_bad_query_is_refused_with_a_reason(clients, path):
    response = clients["visitor"].get("/api/v1" + path)

    assert response.status_code in (400, 404, 422)
    assert response.json()["detail"]


@pytest.mark.parametrize(
    "slip",
    [
        {"round": 5},
        {"entrants": [True, "house:random"]},
        {"deadline": "2030-01-01"},
        {"name": "x" * 3_000_000},
        {"time_zone": "Europe/" + "../Europe/" * 10 + "Berlin"},
        {"time_zone": "a/" * 5000 + "b"},
        {"time_zone": "./" * 40 + "UTC"},
    ],
)
def test_a_slip_starts_no_tournament(clients, slip):
    response = clients["organiser"].post("/api/v1/tournaments", CUP | slip, "application/json")

    assert response.status_code in (400, 413, 422)
    assert response.json()["detail"]
    assert clients["visitor"].get("/api/v1/tournaments").json()["count"] == 0


def test_lists_take_a_fixed_number_of_queries(world, clients, ids, django_assert_max_num_queries):
    world.finish(world.tournament(*(world.upload(f"author{n}", "bot") for n in range(5))))

    for path in (
        "/matches",
        f"/matches?bot={ids['bot']}",
        "/ratings/run",
        "/bots",
        "/tournaments",
        f"/bots/{ids['bot']}/versions",
    ):
        with django_assert_max_num_queries(9):
            assert clients["organiser"].get("/api/v1" + path).json()["items"]
