"""The main job against a real `arena up`: its server, scheduler, Celery workers, sandbox and database."""

import json
import re
import socket
import subprocess

import httpx
import pytest

from bots.starter import starter_source
from engines.registry import find_game
from tests.bots.uploads import zipped
from tests.live import ARENA, QUIET, LiveSite, answer, await_status, descendants, is_running, upload, wait_for
from tests.sources import bot_source


@pytest.fixture(scope="module")
def site(sandbox, tmp_path_factory):
    with LiveSite(tmp_path_factory.mktemp("site"), "--workers", "2") as site:
        yield site
    assert "Traceback" not in site.output


@pytest.mark.parametrize(
    ("game", "games", "anchor"), [("run", 12, "house:greedy"), ("multistacks", 72, "house:planner")]
)
def test_upload_round_robin_and_ratings(site, game, games, anchor):
    teacher, visitor = site.client("teacher", organiser=True), site.client()
    single = upload(site.client("ada"), f"{game} starter", starter_source(find_game(game)))
    packed = upload(
        site.client("bob"), f"{game} zip", zipped({"top/mine.py": bot_source(game=game)}), "mine.zip"
    )
    assert (single["status"], packed["status"]) == ("ready", "ready")

    wanted = {"name": "Cup", "game": game, "entrants": [single["id"], packed["id"], "house:random", anchor]}
    path = f"/tournaments/{answer(teacher.post('/tournaments', json=wanted))['id']}"
    tournament = await_status(visitor, path, "finished")

    assert tournament["games_done"] == tournament["games_total"] == games
    matches = answer(visitor.get("/matches", params={"tournament": tournament["id"], "limit": 500}))
    assert matches["count"] == len(matches["items"]) == games
    assert all(match["actions"] and match["fault"] is None for match in matches["items"])
    ratings = {row["version"]: row for row in answer(visitor.get(f"/ratings/{game}"))["items"]}
    for row in tournament["standings"]:
        rated = ratings[row["version"]]
        assert rated["games"] == row.get("self_play", row)["games"]
        assert rated["pinned"] == (not row["author"]) != (rated["low"] < rated["rating"] < rated["high"])
        assert (rated["rating"] == 1500) == (row["name"] == anchor)
    assert len(visitor.get(f"{path}/replays.jsonl").text.splitlines()) == games


def test_arena_rate_rebuilds_the_leaderboard_from_its_export(site):
    teacher = site.client("teacher", organiser=True)
    entrants = [upload(site.client("cy"), '=cmd, "é"; x', bot_source())["id"], "house:random", "house:greedy"]
    cup = answer(
        teacher.post("/tournaments", json={"name": "Cup", "game": "run", "entrants": entrants, "rounds": 5})
    )
    await_status(teacher, f"/tournaments/{cup['id']}", "finished")
    (site.folder / "games.csv").write_bytes(site.client().get("/ratings/run/games.csv").content)

    rebuilt = json.loads(site.run("rate", "games.csv", "--anchor", "house:greedy", "--json").stdout)[
        "standings"
    ]

    def figures(rows, name):
        return {
            (row[name], key): row[key]
            for row in rows
            if row["games"]
            for key in ("games", "rating", "low", "high")
        }

    assert figures(rebuilt, "name") == pytest.approx(
        figures(answer(teacher.get("/ratings/run"))["items"], "label"), abs=0.01
    )


def test_submit_waits_for_the_verdict_and_debug_reads_a_matchs_address(site):
    token = site.account("di")["token"]
    (site.folder / "mine.py").write_text(bot_source())
    (site.folder / "bad.py").write_text(bot_source("1 / 0"))

    good = site.run("submit", "mine.py", "--url", site.url, "--token", token, "--json")
    bad = site.run("submit", "bad.py", "--name", "mine", "--url", site.url, "--token", token)

    assert (good.returncode, bad.returncode) == (0, 1)
    assert "Version 1 keeps playing" in bad.stdout
    assert "bad.py:7: ZeroDivisionError" in bad.stdout
    client = site.client("di")
    test = answer(client.post("/tests", json={"version": json.loads(good.stdout)["id"]}))
    played = await_status(client, f"/matches/{test['id']}", "finished")["actions"][23]
    again = site.run("debug", f"{site.url}/matches/{test['id']}#23", "mine.py", "--token", token)
    assert re.search(f"chooses {played}.*chose {played}", again.stdout), again.stderr


def test_a_bot_cannot_read_the_sites_database_or_key(site):
    for name in ("arena.sqlite3", "secret-key"):
        assert (site.data / name).exists()
        verdict = upload(site.client("eve"), "spy", bot_source(top=f"open({str(site.data / name)!r}, 'rb')"))
        assert "PermissionError" in verdict["message"]


def test_every_answer_carries_the_content_security_policy(site):
    for path in ("/", "/api/v1/docs", "/nowhere"):
        policy = httpx.get(site.url + path, timeout=60, trust_env=False).headers["Content-Security-Policy"]
        assert "default-src 'none'" in policy
        assert "unsafe" not in policy


def test_an_answer_to_head_has_no_body_to_spoil_the_next_on_its_connection(site):
    paths = ["/", "/nowhere", "/api/v1/site", "/api/v1/ratings/run/games.csv", "/static/arena/arena.css"]
    requests = [f"HEAD {path} HTTP/1.1\r\nHost: localhost\r\n\r\n" for path in paths]
    for request in requests:
        with socket.create_connection(("127.0.0.1", site.port), 60) as connection:
            last = "GET /healthz HTTP/1.1\r\nHost: localhost\r\nConnection: close\r\n\r\n"
            connection.sendall((request + last).encode())
            _, rest = connection.makefile("rb").read().split(b"\r\n\r\n", 1)

        # An answer of unknown length closes its connection.
        assert rest.startswith(b"HTTP/1.1 200") or (rest == b"" and "games.csv" in request), request


def test_submit_warns_when_the_site_runs_another_python(site, tmp_path):
    (site.folder / "mine.py").write_text(bot_source())
    (tmp_path / "sitecustomize.py").write_text("import numpy; numpy.__version__ = '2.99.0'")
    submit = [
        *ARENA,
        "submit",
        site.folder / "mine.py",
        "--url",
        site.url,
        "--token",
        site.account("fi")["token"],
    ]

    same, other = (
        subprocess.run(
            submit, env=site.environment | extra, capture_output=True, text=True, check=True
        ).stderr
        for extra in ({}, {"PYTHONPATH": str(tmp_path)})
    )

    assert "Warning" not in same
    assert re.search(r"Warning.* Python .* Python .* NumPy 2.99.0", other)


def test_a_second_start_and_an_open_site_without_a_sandbox_are_refused(site):
    with socket.create_server(("127.0.0.1", 0)) as other:
        port = other.getsockname()[1]

    assert "Choose another --port" in site.run("up", "--port", site.port).stderr
    assert "already being served" in site.run("up", "--port", port).stderr
    assert "only on loopback" in site.run("up", "--port", port, "--host", "0.0.0.0", "--no-sandbox").stderr


def test_a_first_start_is_alive_ctrl_c_stops_everything_and_the_next_start_carries_on(sandbox, tmp_path):
    def games_done(site):
        return [cup["games_done"] for cup in answer(site.client().get("/tournaments"))["items"]]

    with LiveSite(tmp_path, "--workers", "1", settings=QUIET | {"ARENA_WELCOME": "true"}) as first:
        assert (
            httpx.get(
                re.search(r"http\S+/link/\S+", first.output)[0], timeout=60, trust_env=False
            ).status_code
            == 200
        )
        wait_for(lambda: all(games_done(first)), "a game in each tournament")
        before, started = games_done(first), descendants(first.process.pid)
        key = (first.data / "secret-key").read_text()

    assert (first.process.returncode, len(before), len(started) >= 4) == (0, 2, True)
    wait_for(lambda: not any(map(is_running, started)), "its processes to end", 10)
    with LiveSite(tmp_path, "--workers", "1", settings=QUIET | {"ARENA_WELCOME": "true"}) as second:
        wait_for(lambda: sum(games_done(second)) > sum(before) + 1, "more games")
        assert len(games_done(second)) == 2
        assert (second.data / "secret-key").read_text() == key
