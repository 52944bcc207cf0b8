"""A change to the machine under a running worker costs no bot a game."""

import os
import shutil
import subprocess
import sys
import sysconfig
from datetime import timedelta
from pathlib import Path

import pytest
from django.utils import timezone

from bots.site.models import CodePolicy
from tests.live import LiveSite, answer, await_status, upload
from tests.sources import bot_source
from tournaments.play import referee
from tournaments.site import queue
from tournaments.site.models import Job

pytestmark = pytest.mark.real_games


def delete_files(cache):
    for path in cache.rglob("*.py"):
        path.unlink()


def spoil_files(cache):
    for path in cache.rglob("*.py"):
        path.write_bytes(bytes(path.stat().st_size))


@pytest.mark.parametrize("damage", [delete_files, spoil_files, shutil.rmtree])
def test_a_cache_that_was_damaged_between_games_is_filled_again(world, settings, damage):
    mine = world.upload("ada", "bot")
    damage(settings.ARENA_DATA / "cache")

    cup = world.finish(world.tournament(mine, "house:random"))

    assert [match.fault_kind for match in cup.matches.all()] == ["", ""]


def test_a_game_whose_files_went_while_it_was_played_is_played_again(world, settings, monkeypatch):
    cup, play = world.tournament(world.upload("ada", "bot"), "house:random"), referee.play

    def play_without_files(*arguments, **named):
        delete_files(settings.ARENA_DATA / "cache")
        return play(*arguments, **named)

    with monkeypatch.context() as patch:
        patch.setattr(referee, "play", play_without_files)
        world.worker.drain()
    assert ["were changed" in job.error for job in cup.jobs.all()] == [True, True]
    Job.objects.update(due_at=timezone.now() - timedelta(seconds=1))
    queue.sweep()

    assert [match.fault_kind for match in world.finish(cup).matches.all()] == ["", ""]


@pytest.mark.slow
def test_a_worker_mends_itself_when_the_standard_library_is_upgraded(sandbox, tmp_path):
    """The site runs on a library of links, so that one file can be replaced as a package manager would."""
    standard = Path(sysconfig.get_path("stdlib"))
    own = tmp_path / "python" / standard.relative_to(sys.base_prefix)
    own.mkdir(parents=True)
    for path in standard.iterdir():
        (own / path.name).symlink_to(path)
    settings = {"PYTHONHOME": str(tmp_path / "python"), "ARENA_WELCOME": "false", "ARENA_LADDER": "false"}
    with LiveSite(tmp_path, "--workers", "1", settings=settings) as site:
        client = site.client("ada", organiser=True)
        mine = upload(
            client, "mine", bot_source(top=f"import statistics as s; assert {str(own)!r} in s.__file__")
        )
        assert mine["status"] == "ready"

        os.replace(shutil.copy(standard / "statistics.py", own / "new"), own / "statistics.py")
        wanted = {"name": "Cup", "game": "run", "entrants": [mine["id"], "house:random"], "rounds": 2}
        cup = await_status(
            client, f"/tournaments/{answer(client.post('/tournaments', json=wanted))['id']}", "finished"
        )

    assert [(row["games"], row["faults"]) for row in cup["standings"]] == [(4, 0)] * 2


def test_the_sites_policy_on_native_code_reaches_a_running_worker(world):
    source = bot_source(top="import mmap; mmap.mmap(-1, 4096, mmap.MAP_PRIVATE, 7)")

    refused = world.upload("ada", "bot", source)
    CodePolicy.decide(native_code=True)

    assert (refused.status, "Python only" in refused.message) == ("rejected", True)
    assert world.upload("ada", "bot", source).status == "ready"


@pytest.mark.slow
def test_a_worker_that_cannot_start_exits_with_the_reason(tmp_path):
    (tmp_path / "cache").write_text("in the way")

    done = subprocess.run(
        [sys.executable, "-m", "arena", "worker", "--data", tmp_path],
        capture_output=True,
        text=True,
        timeout=120,
    )

    assert done.returncode == 1
    assert "start. FileExistsError" in done.stderr
