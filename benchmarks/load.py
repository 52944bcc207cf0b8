"""Measures `arena up` with SQLite while a whole class uses it at once.

For a minute, 200 spectators open and follow a tournament of 20,000 games while 30 authors upload. The ladder
is on, and the load generator shares the site's cores.
"""

import argparse
import re
import statistics
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path

import httpx

from tests.live import LiveSite, answer, upload
from tests.sources import bot_source

POLL_SECONDS = 3  # As the tournament's page does.
WAITING_GAMES = 20_000


@dataclass
class Figures:
    statuses: list = field(default_factory=list)
    page_seconds: list = field(default_factory=list)
    verdicts: list = field(default_factory=list)
    verdict_seconds: list = field(default_factory=list)
    games_done: int = 0
    games_waiting: int = 0
    log: str = ""


def run(folder, spectators, authors, seconds):
    figures = Figures()
    with LiveSite(folder, settings={"ARENA_WELCOME": "false"}) as site:
        organiser, uploaders = site.client("organiser", organiser=True), site.authors(authors)
        entrants = [upload(organiser, f"bot {number}", bot_source())["id"] for number in range(4)]
        wanted = {
            "name": "Load",
            "game": "run",
            "entrants": [*entrants, "house:greedy"],
            "rounds": WAITING_GAMES // 20,
        }
        path = f"/tournaments/{answer(organiser.post('/tournaments', json=wanted))['id']}"
        end = time.monotonic() + seconds

        def watch(number):
            time.sleep(POLL_SECONDS * number / spectators)
            with httpx.Client(base_url=site.url, trust_env=False, timeout=60) as browser:
                headers = {}
                while time.monotonic() < end:
                    response = browser.get(path, headers=headers)
                    figures.statuses.append(response.status_code)
                    figures.page_seconds.append(response.elapsed.total_seconds())
                    if stamp := re.search(r'data-stamp="([^"]+)"', response.text):
                        headers = {"Arena-Stamp": stamp[1]}
                    time.sleep(POLL_SECONDS)

        def send(number):
            time.sleep(seconds * 0.8 * number / authors)
            started = time.monotonic()
            figures.verdicts.append(
                upload(uploaders[number], "mine", bot_source(top=f"# {number}"))["status"]
            )
            figures.verdict_seconds.append(time.monotonic() - started)

        with ThreadPoolExecutor(spectators + authors) as pool:
            list(
                pool.map(
                    lambda task: task[0](task[1]),
                    [*((watch, n) for n in range(spectators)), *((send, n) for n in range(authors))],
                )
            )
        tournament = answer(organiser.get(path))
        figures.games_done = tournament["games_done"]
        figures.games_waiting = tournament["games_total"] - figures.games_done
    figures.log = site.output
    return figures


def spread(seconds):
    return f"median {statistics.median(seconds):.3f} s, slowest {max(seconds):.2f} s"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--spectators", type=int, default=200)
    parser.add_argument("--authors", type=int, default=30)
    parser.add_argument("--seconds", type=int, default=60)
    with tempfile.TemporaryDirectory() as folder:
        figures = run(Path(folder), **vars(parser.parse_args()))
    errors, locked = (
        sum(status >= 400 for status in figures.statuses),
        figures.log.count("database is locked"),
    )
    print(f"{len(figures.statuses):,} page requests: {errors} errors; {spread(figures.page_seconds)}")
    print(
        f"{figures.verdicts.count('ready')} uploads ready; verdict after: {spread(figures.verdict_seconds)}"
    )
    print(f"{figures.games_done:,} games played meanwhile, {figures.games_waiting:,} still wait")
    print(f"'database is locked' was logged {locked} times")
    sys.exit(bool(errors or locked or "Traceback" in figures.log))


if __name__ == "__main__":
    main()
