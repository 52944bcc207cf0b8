"""The main job, through the real server, scheduler, Celery worker, sandbox and database."""

import json
from collections import Counter

import pytest

from bots.starter import starter_source
from engines.registry import find_game
from tests.bots.uploads import zipped
from tests.live import answer, await_status, upload
from tests.sources import bot_source


def rated_games(client, game):
    return Counter({row["version"]: row["games"] for row in answer(client.get(f"/ratings/{game}"))["items"]})


@pytest.mark.parametrize(
    ("game", "games", "anchor"),
    [("run", 12, "house:greedy"), pytest.param("multistacks", 72, "house:planner", marks=pytest.mark.slow)],
)
def test_upload_round_robin_and_ratings(site, game, games, anchor):
    teacher, visitor = site.teacher.api, site.client()
    before = rated_games(visitor, game)
    single = upload(site.newcomer().api, "starter", starter_source(find_game(game)))
    packed = upload(site.newcomer().api, "zip", zipped({"top/mine.py": bot_source(game=game)}), "mine.zip")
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
        assert rated["games"] - before[row["version"]] == row.get("self_play", row)["games"]
        assert rated["pinned"] == (not row["author"]) != (rated["low"] < rated["rating"] < rated["high"])
        assert (rated["rating"] == 1500) == (row["name"] == anchor)
    assert len(visitor.get(f"{path}/replays.jsonl").text.splitlines()) == games


def test_arena_rate_rebuilds_the_leaderboard_from_its_export(site):
    teacher = site.teacher.api
    entrants = [
        upload(site.newcomer().api, '=cmd, "é"; x', bot_source())["id"],
        "house:random",
        "house:greedy",
    ]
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
