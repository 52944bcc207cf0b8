"""Measures what the queue and the database cost, how workers scale, and whether their memory grows.

It plays 2,000 random games through Celery on two workers, beside `arena tournament` on the same cores. The
site's rates run from the request to the finished ratings.
"""

import re
import statistics
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from datetime import datetime
from pathlib import Path

from tests.live import LiveSite, answer, descendants, upload
from tests.sources import bot_source

THINKER = bot_source("sum(range(300_000))\nreturn self.rng.choice(state.legal_actions())")
BOTS = 5
GAMES_PER_ROUND = BOTS * (BOTS - 1)


@contextmanager
def site_with(workers, source):
    with tempfile.TemporaryDirectory() as folder, LiveSite(Path(folder), "--workers", str(workers)) as site:
        site.entrants = [upload(author, "bot", source)["id"] for author in site.authors(BOTS)]
        yield site


def site_pace(site, games):
    """Games a second, from the request to the finished standings and ratings."""
    client = site.client("organiser", organiser=True)
    wanted = {"name": "Bench", "game": "run", "entrants": site.entrants, "rounds": games // GAMES_PER_ROUND}
    tournament = answer(client.post("/tournaments", json=wanted))
    while tournament["status"] != "finished":
        time.sleep(1)
        tournament = answer(client.get(f"/tournaments/{tournament['id']}"))
    started, finished = (datetime.fromisoformat(tournament[key]) for key in ("started_at", "finished_at"))
    return games / (finished - started).total_seconds()


def local_pace(site, games):
    """Less the command's start-up, which is measured on a single round."""
    names = [f"bot{number}.py" for number in range(BOTS)]
    for name in names:
        (site.folder / name).write_text(bot_source())

    def seconds(rounds):
        started = time.perf_counter()
        site.run("tournament", *names, "--jobs", 2, "--rounds", rounds, check=True)
        return time.perf_counter() - started

    return games / (seconds(1 + games // GAMES_PER_ROUND) - seconds(1))


def worker_mib(site):
    """The first worker's resident memory, with its template's."""
    workers = [
        pid
        for pid in descendants(site.process.pid)
        if b"\0worker\0" in Path(f"/proc/{pid}/cmdline").read_bytes()
    ]
    statuses = (Path(f"/proc/{pid}/status").read_text() for pid in [workers[0], *descendants(workers[0])])
    return sum(int(re.search(r"VmRSS:\s+(\d+)", status)[1]) for status in statuses) / 1024


def scheduling_seconds(site):
    entrants = site.python("""
        from bots.site.models import Bot, Version
        model = Version.objects.filter(bot__author__kind="person").first()
        for number in range(200):
            bot = Bot.objects.create(author=model.bot.author, name=f"copy {number}", game="run")
            print(Version.objects.create(bot=bot, number=1, bundle=model.bundle, status="ready").pk)
        """).split()
    client, started = site.client("organiser", organiser=True), time.perf_counter()
    games = answer(client.post("/tournaments", json={"name": "Big", "game": "run", "entrants": entrants}))[
        "games_total"
    ]
    seconds = time.perf_counter() - started
    time.sleep(2)
    return games, seconds, len(list((site.data / "queue").glob("*.msg")))


def bare_scaling():
    """What the machine itself gives: the work of two plain loops at once, over that of one."""

    def seconds(processes):
        started = time.perf_counter()
        for loop in [subprocess.Popen([sys.executable, "-c", "sum(range(10**8))"]) for _ in range(processes)]:
            loop.wait()
        return time.perf_counter() - started

    return statistics.median(2 * seconds(1) / seconds(2) for _ in range(3))


def queue():
    with site_with(2, bot_source()) as site:
        local, queued = local_pace(site, 2000), site_pace(site, 2000)
        print(f"arena tournament, two cores    {local:7.1f} games/s")
        print(f"Celery and SQLite, two workers {queued:7.1f} games/s  {queued / local:.0%} of that")
        games, seconds, messages = scheduling_seconds(site)
        print(
            f"Starting {games:,} games          {seconds:7.2f} s, leaving {messages} messages in the broker"
        )


def scaling():
    paces = []
    for workers in (1, 2):
        with site_with(workers, THINKER) as site:
            paces.append(site_pace(site, 40 * workers))
    print(f"Bots that think, one worker    {paces[0]:7.2f} games/s")
    print(f"Bots that think, two workers   {paces[1]:7.2f} games/s  {paces[1] / paces[0]:.2f} times that")
    print(f"Two bare loops on this machine {bare_scaling():7.2f} times one")


def memory():
    with site_with(2, bot_source()) as site:
        site_pace(site, 2000)
        before = worker_mib(site)
        site_pace(site, 20_000)
        print(f"A worker and its template      {before:7.1f} MiB, {worker_mib(site):.1f} after 10,000 games")


if __name__ == "__main__":
    parts = {part.__name__: part for part in (queue, scaling, memory)}
    for name in sys.argv[1:] or parts:
        parts[name]()
