"""Trained models on a real site."""

import pytest

from bots.bundle import Bundle
from tests.live import QUIET, LiveSite, answer, await_status, upload, wait_for
from tests.trained_bots import BY_LIBRARY, require_library

pytestmark = pytest.mark.slow


def test_a_model_of_each_library_is_uploaded_and_gets_a_rating(tmp_path):
    for name in BY_LIBRARY:
        require_library(name)
    with LiveSite(
        tmp_path, "--workers", "1", settings=QUIET | {"ARENA_LIBRARIES": ",".join(BY_LIBRARY)}
    ) as site:
        teacher = site.teacher.api
        answer(teacher.put("/site/policy", json={"native_code": True}))
        versions = [
            upload(author, name, Bundle(make()).pack(), "bot.zip")["id"]
            for author, (name, make) in zip(site.authors(len(BY_LIBRARY)), BY_LIBRARY.items(), strict=True)
        ]
        for version in versions:
            wanted = {"name": "Cup", "game": "run", "entrants": [version, "house:greedy"]}
            cup = answer(teacher.post("/tournaments", json=wanted))["id"]
            standings = await_status(teacher, f"/tournaments/{cup}", "finished")["standings"]
            assert [row["faults"] for row in standings] == [0, 0]

        def rated():
            rows = answer(teacher.get("/ratings/run"))["items"]
            return [row["games"] for row in rows if row["version"] in versions] == [2] * len(versions)

        wait_for(rated, "the ratings")
