import re

import pytest

from tests.live import QUIET, LiveSite, answer, descendants, is_running, wait_for

pytestmark = pytest.mark.slow


def test_a_first_start_is_alive_ctrl_c_stops_everything_and_the_next_start_carries_on(sandbox, tmp_path):
    def games_done(site):
        return [cup["games_done"] for cup in answer(site.client().get("/tournaments"))["items"]]

    welcoming = QUIET | {"ARENA_WELCOME": "true"}
    with LiveSite(tmp_path, "--workers", "1", settings=welcoming, from_nothing=True) as first:
        assert first.browser().get(re.search(r"http\S+/link/\S+", first.output)[0]).status_code == 200
        wait_for(lambda: all(games_done(first)), "a game in each tournament")
        before, started = games_done(first), descendants(first.process.pid)
        key = (first.data / "secret-key").read_text()

    assert (first.process.returncode, len(before), len(started) >= 4) == (0, 2, True)
    wait_for(lambda: not any(map(is_running, started)), "its processes to end", 10)
    with LiveSite(tmp_path, "--workers", "1", settings=welcoming) as second:
        wait_for(lambda: sum(games_done(second)) > sum(before) + 1, "more games")
        assert len(games_done(second)) == 2
        assert (second.data / "secret-key").read_text() == key
