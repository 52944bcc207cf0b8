"""Every route, tried by everyone."""

import io
import json
import platform
import re
import zipfile
from contextlib import contextmanager
from datetime import datetime, timedelta
from itertools import product
from pathlib import Path

import numpy
import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import connection, transaction
from django.test import Client
from django.test.client import BOUNDARY, MULTIPART_CONTENT, encode_multipart
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from arena.accounts import links, people, tokens
from arena.accounts.models import ApiToken, Link
from arena.api import api
from bots.site import uploads
from bots.site.versions import find_version
from engines.registry import find_game
from tests.course import enrol, team_inviting
from tests.played import disqualified_from, ended_table, extended_assignment, sealed_knockout
from tests.sources import bot_source
from tournaments.site.models import Job, Worker
from tournaments.site.organising import setup
from tournaments.site.playing import matches, tables

ANYONE = ("visitor", "other", "owner", "organiser", "assistant")
USERS, OWNER, ORGANISER, STAFF = ANYONE[1:], ("owner",), ("organiser",), ("organiser", "assistant")
OWNER_AND_ORGANISER, OWNER_AND_STAFF = OWNER + ORGANISER, OWNER + STAFF
HUSH = "hush-hush"
SOURCE = bot_source(f"print('{HUSH}')\nassert self.time_left < 30, '{HUSH}'\nreturn state.legal_actions()[0]")
CUP = {"name": "Cup", "game": "run", "entrants": ["house:random", "house:greedy"]}

# The method, the route, who may, the objects that fill the route, and the body. "$name" is an object's id.
ROUTES = [
    ("GET", "/bots", ANYONE, [], None),
    ("POST", "/bots", USERS, [], "upload"),
    ("GET", "/bots/{id}", ANYONE, ["bot"], None),
    ("PATCH", "/bots/{id}", OWNER_AND_ORGANISER, ["bot"], {"retired": True}),
    ("GET", "/bots/{id}/versions", ANYONE, ["bot"], None),
    ("GET", "/versions/{id}", ANYONE, ["rejected"], None),
    ("GET", "/versions/{id}", OWNER_AND_STAFF, ["draft"], None),
    ("GET", "/versions/{id}/record", ANYONE, ["version"], None),
    ("GET", "/versions/{id}/source.zip", OWNER_AND_STAFF, ["version"], None),
    ("POST", "/versions/{id}/activate", OWNER_AND_ORGANISER, ["version"], None),
    ("GET", "/versions/{id}/mistakes", OWNER_AND_STAFF, ["version"], None),
    ("POST", "/versions/{id}/mistakes", OWNER_AND_STAFF, ["version"], None),
    ("GET", "/versions/{id}/positions.txt", OWNER_AND_STAFF, ["version"], None),
    ("GET", "/tournaments", ANYONE, [], None),
    ("POST", "/tournaments", ORGANISER, [], CUP),
    ("POST", "/tournaments/estimate", ORGANISER, [], CUP),
    ("POST", "/comparisons", OWNER_AND_ORGANISER, [], {"new": "$version", "old": "house:random"}),
    ("POST", "/series", USERS, [], {"game": "run", "entrants": ["$version", "house:random"]}),
    ("GET", "/tournaments/{id}", ANYONE, ["played"], None),
    ("POST", "/tournaments/{id}/entries", OWNER_AND_ORGANISER, ["open"], {"bot": "$bot"}),
    ("DELETE", "/tournaments/{id}/entries/{bot}", OWNER_AND_ORGANISER, ["open", "bot"], None),
    (
        "POST",
        "/tournaments/{id}/entrants/{entrant}/disqualify",
        ORGANISER,
        ["played", "entrant"],
        {"reason": "No."},
    ),
    ("PATCH", "/tournaments/{id}/entrants/{entrant}", STAFF, ["assignment", "out"], {"reason": "Late."}),
    ("GET", "/tournaments/{id}/games.csv", ANYONE, ["played"], None),
    ("GET", "/tournaments/{id}/replays.jsonl", ANYONE, ["played"], None),
    ("GET", "/tournaments/{id}/marks.csv", STAFF, ["played"], None),
    ("GET", "/tournaments/{id}/sources.zip", STAFF, ["played"], None),
    ("GET", "/tournaments/{id}/marks", STAFF, ["played"], None),
    ("GET", "/tournaments/{id}/gradebook.csv", STAFF, ["played"], None),
    ("PATCH", "/tournaments/{id}", ORGANISER, ["open"], {"rounds": 2}),
    ("GET", "/tournaments/{id}/changes", ANYONE, ["open"], None),
    ("POST", "/tournaments/{id}/practice", OWNER_AND_ORGANISER, ["assignment"], {"version": "$version"}),
    (
        "POST",
        "/tournaments/{id}/extensions",
        STAFF,
        ["open"],
        {"author": "owner", "deadline": "2999-01-01T00:00"},
    ),
    ("DELETE", "/tournaments/{id}/extensions/{extension}", STAFF, ["assignment", "extension"], None),
    ("GET", "/tournaments/{id}", OWNER_AND_STAFF, ["extension"], None),
    ("POST", "/tournaments/{id}/hand-ins", ORGANISER, ["open"], {"version": "$version"}),
    ("POST", "/tournaments/{id}/hand-ins/file", ORGANISER, ["open"], "upload"),
    ("POST", "/bots/{id}/reveal", ORGANISER, ["bot"], None),
    ("GET", "/tournaments/{id}/copying", STAFF, ["played"], None),
    ("POST", "/tournaments/{id}/copying", STAFF, ["played"], None),
    ("POST", "/tournaments/{id}/reveal", ORGANISER, ["knockout"], {"ties": 1}),
    ("POST", "/tournaments/{id}/clone", ORGANISER, ["played"], None),
    ("POST", "/tournaments/{id}/{verb}", ORGANISER, ["open", "cancel"], None),
    ("POST", "/tournaments/{id}/{verb}", OWNER_AND_ORGANISER, ["comparison", "cancel"], None),
    ("GET", "/matches", ANYONE, [], None),
    ("GET", "/matches/{id}", ANYONE, ["match"], None),
    ("GET", "/matches/{id}", OWNER_AND_STAFF, ["test"], None),
    ("GET", "/matches/{id}/analysis", ANYONE, ["match"], None),
    ("GET", "/matches/{id}/analysis", OWNER_AND_STAFF, ["test"], None),
    ("POST", "/matches/{id}/analysis", USERS, ["match"], None),
    ("POST", "/matches/{id}/analysis", OWNER_AND_STAFF, ["test"], None),
    ("POST", "/tests", OWNER_AND_ORGANISER, [], {"version": "$version"}),
    ("POST", "/tests", USERS, [], {"game": "run", "source": bot_source(), "other": "$version"}),
    ("GET", "/ratings/{game}", ANYONE, ["run"], None),
    ("GET", "/ratings/{game}/games.csv", ANYONE, ["run"], None),
    ("POST", "/tables", USERS, [], {"game": "run", "seats": [None, "house:random"], "match": "$match"}),
    ("GET", "/tables/{id}", OWNER, ["table"], None),
    ("POST", "/tables/{id}/actions", OWNER, ["table"], {"action": "place cow a1"}),
    ("GET", "/tables/{id}/analysis", OWNER, ["ended"], None),
    ("POST", "/tables/{id}/analysis", OWNER, ["ended"], None),
    ("GET", "/site", ANYONE, [], None),
    ("PUT", "/site/policy", ORGANISER, [], {"sign_up": "closed", "private": True}),
    ("GET", "/starters/{game}", ANYONE, ["run"], None),
    ("GET", "/status", ORGANISER, [], None),
    ("POST", "/jobs/{id}/retry", ORGANISER, ["job"], None),
    ("GET", "/me", USERS, [], None),
    ("GET", "/tokens", USERS, [], None),
    ("POST", "/tokens", USERS, [], {"label": "laptop"}),
    ("DELETE", "/tokens/{id}", OWNER, ["token"], None),
    ("GET", "/users", ORGANISER, [], None),
    ("POST", "/users", ORGANISER, [], {"name": "new"}),
    ("PATCH", "/users/{id}", ORGANISER, ["user"], {"organiser": True}),
    ("PATCH", "/users/{id}", ORGANISER, ["user"], {"assistant": True}),
    ("PATCH", "/users/{id}", ORGANISER, ["user"], {"name": "renamed"}),
    ("DELETE", "/users/{id}", ("other", "organiser"), ["other"], None),
    ("PATCH", "/teams/{id}", ORGANISER, ["team"], {"hide_name": True}),
    ("PATCH", "/bots/{id}", ORGANISER, ["bot"], {"hide_name": True}),
    ("DELETE", "/bots/{id}", OWNER_AND_ORGANISER, ["unplayed"], None),
    ("POST", "/users/{id}/password-link", ORGANISER, ["user"], None),
    ("GET", "/students", STAFF, [], None),
    ("POST", "/students", ORGANISER, [], "class list"),
    ("POST", "/students/password-links.csv", ORGANISER, [], None),
    ("PATCH", "/students/{id}", ORGANISER, ["student"], {"dropped": True}),
    ("GET", "/me/team", USERS, [], None),
    ("GET", "/teams", STAFF, [], None),
    ("POST", "/teams", OWNER_AND_STAFF, [], {"name": "Owls"}),
    ("POST", "/teams/{id}/invitations", ("other",), ["team"], {"name": "assistant"}),
    ("DELETE", "/teams/{id}/invitations/{user}", ("other", "owner"), ["team", "user"], None),
    ("POST", "/teams/{id}/join", OWNER, ["team"], None),
    ("POST", "/teams/{id}/leave", ("other",), ["team"], None),
    ("PUT", "/users/{id}/team", ORGANISER, ["user"], {"name": "Owls"}),
    ("GET", "/invitations", ORGANISER, [], None),
    ("POST", "/invitations", ORGANISER, [], None),
    ("DELETE", "/invitations/{id}", ORGANISER, ["invitation"], None),
]


@pytest.fixture
def clients(world):
    users = {name: world.user(name, organiser=name == "organiser") for name in USERS}
    people.set_assistant(users["assistant"], True)
    made = {name: tokens.make_token(user, "test")[1] for name, user in users.items()}
    return {"visitor": Client()} | {
        name: Client(headers={"Authorization": f"Bearer {token}"}) for name, token in made.items()
    }


@pytest.fixture
def ids(world, clients):
    owner, version = world.user("owner"), world.upload("owner", "bot", SOURCE)
    random = find_version("house:random", "run")
    test = matches.start_test(owner, version)
    played = world.finish(world.tournament(version, random, clock="60+0"))
    knockout = sealed_knockout(world)
    links.make_link(Link.Kind.INVITATION)
    assignment, extension = extended_assignment(world, "owner")
    objects = {
        "assignment": assignment,
        "extension": extension,
        "out": disqualified_from(assignment),
        "bot": version.bot,
        "version": version,
        "rejected": world.upload("owner", "bot", bot_source(f"print('{HUSH}'); raise ValueError('{HUSH}')")),
        "draft": uploads.save_draft(world.author("owner"), "run", SOURCE),
        "test": test,
        "played": played,
        "knockout": knockout,
        "entrant": played.entrants.first(),
        "match": played.matches.first(),
        "open": world.tournament(deadline=timezone.now() + timedelta(hours=1)),
        "comparison": setup.start_comparison(owner, version, random),
        "table": tables.start_table(owner, find_game("run"), [None, random]),
        "ended": ended_table(owner),
        "job": Job.objects.first(),
        "token": owner.tokens.get(),
        "user": owner,
        "other": world.user("other"),
        "unplayed": world.submit("owner", "unplayed").bot,
        "student": enrol(),
        "team": team_inviting(owner, world.user("other")),
        "invitation": links.invitations().get(),
    }
    return {name: found.pk for name, found in objects.items()}


@contextmanager
def undone():
    with transaction.atomic():
        yield
        transaction.set_rollback(True)


def path_of(ids, route, fillers):
    return "/api/v1" + re.sub(r"{\w+}", "{}", route).format(*(ids.get(name, name) for name in fillers))


def call(client, ids, method, route, fillers, body):
    """The status, and everything in the answer as text."""
    path = path_of(ids, route, fillers)
    if body == "upload":
        form = {"name": "new", "file": SimpleUploadedFile("a.py", bot_source().encode())}
        response = client.post(path, form | ({"author": "owner"} if "hand-ins" in route else {}))
    elif body == "class list":
        response = client.post(path, {"file": SimpleUploadedFile("class.csv", b"Name,ID\nAda Lovelace,007")})
    else:
        text = re.sub(r'"\$(\w+)"', lambda name: str(ids[name[1]]), json.dumps(body))
        response = client.generic(method, path, text if body else "", "application/json")
    content = b"".join(response.streaming_content) if response.streaming else response.content
    if content.startswith(b"PK"):
        content = b"".join(
            map(zipfile.ZipFile(io.BytesIO(content)).read, zipfile.ZipFile(io.BytesIO(content)).namelist())
        )
    return response.status_code, content.decode()


def test_the_table_has_every_route():
    described = {
        (method.upper(), path)
        for path, methods in api.get_openapi_schema()["paths"].items()
        for method in methods
    }

    assert described == {(method, "/api/v1" + route) for method, route, *_ in ROUTES}


def test_each_route_admits_whom_it_should_and_keeps_secrets(clients, ids):
    wrong, told_to_owner = [], set()
    for method, route, allowed, fillers, body in ROUTES:
        for person, client in clients.items():
            with undone():
                status, text = call(client, ids, method, route, fillers, body)
            # Whoever is in a team already may ask for another, and is told why not.
            refusals = (400, 401) if (method, route) == ("POST", "/teams") else (401, 403, 404)
            if status not in ((200, 204) if person in allowed else refusals):
                wrong.append((person, method, route, status, text[:200]))
            if HUSH in text and person not in OWNER_AND_STAFF:
                wrong.append((person, method, route, "leak"))
            elif HUSH in text and person == "owner":
                told_to_owner.add(route)

    assert wrong == []
    assert told_to_owner >= {"/versions/{id}", "/versions/{id}/source.zip", "/matches", "/matches/{id}"}


def test_every_route_that_changes_something_refuses_a_parameter_that_it_does_not_take(clients, ids):
    for method, route, allowed, fillers, body in ROUTES:
        if method == "GET":
            continue
        client, path = clients[allowed[0]], path_of(ids, route, fillers)
        with CaptureQueriesContext(connection) as queries:
            answers = [
                call(client, ids, method, f"{route}?stray=1", fillers, body),
                call(client, ids, method, route, fillers, {"stray": 1}),
            ]
            for response in (
                client.generic(method, path, "stray=1", "application/x-www-form-urlencoded"),
                client.generic(method, path, encode_multipart(BOUNDARY, {"stray": 1}), MULTIPART_CONTENT),
            ):
                answers.append((response.status_code, response.text))

        assert [status for status, _ in answers] == [422] * 4, (method, route, answers)
        assert all("no parameter stray" in text for _, text in answers[:3]), (method, route)
        assert all("apitoken" in query["sql"] for query in queries), (method, route)


@pytest.mark.parametrize(
    ("method", "route", "body", "advice"),
    [
        ("POST", "/students?preview=true", "class list", "preview belongs as a field of the form"),
        ("POST", "/bots?hidden=true", "upload", "hidden belongs as a field of the form"),
        ("POST", "/bots", {"name": "new", "file": "pass"}, "file belongs as a file in the form"),
        ("POST", "/students/password-links.csv", {"renew": True}, "renew belongs in the query string"),
        ("PUT", "/site/policy?private=true", {"sign_up": "closed"}, "private belongs in the JSON body"),
        ("POST", "/tokens", {"lable": "laptop"}, "It takes label in the JSON body"),
    ],
)
def test_a_misplaced_parameter_is_told_where_it_belongs(clients, method, route, body, advice):
    status, text = call(clients["organiser"], {}, method, route, [], body)

    assert (status, advice in text) == (422, True)
    assert call(clients["visitor"], {}, method, route, [], body)[0] == 401


def test_a_form_that_cannot_be_read_is_refused_in_json(clients):
    answers = [
        clients["owner"].generic("POST", "/api/v1/bots", "x", "multipart/form-data"),
        clients["owner"].post("/api/v1/bots?" + "a=1&" * 1300),
    ]

    assert [(one.status_code, "form" in one.json()["detail"]) for one in answers] == [(400, True)] * 2


@pytest.fixture
def memory_cap():
    """A route that builds something of a huge number then fails, and leaves the machine alone."""
    resource = pytest.importorskip("resource")
    before = resource.getrlimit(resource.RLIMIT_AS)
    used = int(Path("/proc/self/statm").read_text().split()[0]) * resource.getpagesize()
    resource.setrlimit(resource.RLIMIT_AS, (used + 2**30, before[1]))
    yield
    resource.setrlimit(resource.RLIMIT_AS, before)


@pytest.mark.parametrize("number", [2**31, 10**30])
def test_a_huge_number_is_refused_before_anything_is_built_from_it(clients, ids, number, memory_cap):
    description = api.get_openapi_schema()
    schemas, tried = description["components"]["schemas"], set()
    for method, route, allowed, fillers, body in ROUTES:
        if not isinstance(body, dict):
            continue
        described = description["paths"][f"/api/v1{route}"][method.lower()]["requestBody"]
        members = schemas[described["content"]["application/json"]["schema"]["$ref"].split("/")[-1]]
        numeric = [
            name for name, one in members["properties"].items() if re.search("integer|number", str(one))
        ]
        kinds = (
            ["round_robin", "swiss", "knockout", "gauntlet"] if "kind" in members["properties"] else [None]
        )
        for name, kind in product(numeric, kinds):
            more = {"kind": kind, "deadline": "2999-01-01T00:00"} if kind else {}
            more |= {"against": ["house:mcts"]} if kind == "gauntlet" else {}
            for wanted in (body | more, body | more | {name: number}):
                with undone():
                    status, text = call(clients[allowed[0]], ids, method, route, fillers, wanted)
                assert status == 200 or wanted.get(name) == number, (route, kind, text[:200])
            tried.add(name)
            # These two only compare the number with a count.
            assert status in (400, 404, 422) or name in ("ties", "seen"), (route, kind, name, text[:200])

    assert tried >= {"expected", "rounds", "qualifiers", "most_games", "target", "index"}


def test_a_private_site_shows_a_visitor_nothing(clients, ids):
    people.set_policy(private=True)

    assert {
        call(clients["visitor"], ids, method, route, fillers, body)[0]
        for method, route, _, fillers, body in ROUTES
    } == {401}
    assert clients["other"].get("/api/v1/ratings/run").status_code == 200
    assert clients["visitor"].get("/healthz").status_code == 200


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
    assert "Try again in 60 minutes" in answers[-1][1]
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
