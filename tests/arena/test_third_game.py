"""A third game is three new files. This adds them to a copy of the packages, and runs the site from it."""

import shutil
from pathlib import Path

import httpx

from tests.live import QUIET, LiveSite, answer, await_status, upload
from tests.sources import bot_source

CHECKOUT = Path(__file__).parents[2]


def test_a_new_game_goes_through_upload_tournament_and_ratings(sandbox, tmp_path):
    code = tmp_path / "code"
    for package in ("arena", "tournaments", "bots", "engines"):
        shutil.copytree(CHECKOUT / package, code / package)
    added = [path for path in (CHECKOUT / "tests/third_game").rglob("*.*") if path.suffix in (".py", ".js")]
    for path in added:
        target = code / path.relative_to(CHECKOUT / "tests/third_game")
        assert not target.exists()
        target.parent.mkdir(exist_ok=True)
        shutil.copy(path, target)

    with LiveSite(tmp_path, "--workers", "1", settings=QUIET | {"PYTHONPATH": str(code)}) as site:
        client = site.client("ada", organiser=True)
        perfect = upload(client, "perfect", bot_source("return f'take {state.stones % 4 or 1}'", game="nim"))
        wanted = {"name": "Nim", "game": "nim", "entrants": [perfect["id"], "house:random"], "rounds": 10}
        cup = answer(client.post("/tournaments", json=wanted))["id"]
        await_status(client, f"/tournaments/{cup}", "finished")
        best, anchor = answer(client.get("/ratings/nim"))["items"]
        match = answer(client.get(f"/matches?tournament={cup}"))["items"][0]["id"]
        paths = [
            "/",
            f"/tournaments/{cup}",
            f"/matches/{match}",
            f"/bots/{perfect['bot']}",
            "/static/arena/boards/nim.js",
        ]
        pages = {path: httpx.get(site.url + path, trust_env=False).status_code for path in paths}

    assert len(added) == 3
    assert (best["name"], best["games"], best["low"] > 1500, anchor["rating"]) == ("perfect", 20, True, 1500)
    assert pages == dict.fromkeys(paths, 200)
