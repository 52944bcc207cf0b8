"""A real site whose writes the kernel refuses. A limit on the size of files stands in for the disk."""

import resource
import subprocess
from random import Random

import pytest

from tests.bots.uploads import zipped
from tests.live import ARENA, PASSWORD, LiveSite, descendants, upload
from tests.sources import bot_source

# Room for the site's log, and not for a page of its database.
ROOM = 4096


def limit_files(pids, size):
    for pid in pids:
        resource.prlimit(pid, resource.RLIMIT_FSIZE, (size, resource.RLIM_INFINITY))


@pytest.mark.slow
def test_every_failure_names_the_disk_and_the_site_goes_on_once_there_is_room(sandbox, tmp_path):
    with LiveSite(tmp_path, "--workers", "1") as site:
        ada, browser = site.client("ada"), site.browser()
        assert upload(ada, "mine", bot_source())["status"] == "ready"
        browser.get("/sign-up")
        form = {"csrfmiddlewaretoken": browser.cookies["csrftoken"], "name": "bob", "password": PASSWORD}
        large = zipped({"bot.py": bot_source(), "weights": Random(0).randbytes(2**21)})
        processes = descendants(site.process.pid)

        limit_files(processes, ROOM)
        refusals = [
            ada.post("/bots", data={"name": "mine"}, files={"file": ("bot.py", bot_source())}),
            ada.post("/bots", data={"name": "mine"}, files={"file": ("bot.zip", large)}),
            ada.post("/tokens", json={"label": "laptop"}),
            browser.post("/sign-up", data=form),
            browser.get("/healthz"),
        ]
        front = browser.get("/")
        limit_files(processes, resource.RLIM_INFINITY)

        assert [(answer.status_code, "disk is full" in answer.text) for answer in refusals] == [
            (503, True)
        ] * 5
        assert (front.status_code, "disk is full" in front.text) == (200, True)
        assert upload(ada, "mine", bot_source())["number"] == 2


def test_a_command_names_the_disk(tmp_path):
    done = subprocess.run(
        [*ARENA, "migrate", "--data", tmp_path],
        preexec_fn=lambda: limit_files([0], ROOM),
        capture_output=True,
        text=True,
    )

    assert (done.returncode, "disk is full" in done.stderr, "Traceback" in done.stderr) == (1, True, False)
