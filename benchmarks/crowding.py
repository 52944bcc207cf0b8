"""This measures a real site in a rush of uploads at a deadline, and with other work beside a tournament.

In the rush, 24 zips of 20 MiB and one tiny file each end half a second before the deadline. The tournament is
of two fast house bots, on two workers. It runs alone, beside 14 tests of a bot that sleeps for nine seconds,
and beside 30 placements.
"""

import json
import socket
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import UTC, datetime
from http.client import HTTPResponse
from pathlib import Path
from random import Random

from tests.bots.uploads import zipped
from tests.live import QUIET, LiveSite, answer, await_status, upload
from tests.sources import bot_source

SLEEPERS = 14


@dataclass
class Rush:
    sent_in_time: int
    answered_after_the_deadline: int
    played: int
    told_in_time: set
    told_late: set
    # The delay runs from a client's last byte to the time that the site gives its upload, to the second.
    largest_delay_seconds: float
    start_seconds: float


@dataclass
class Sleepers:
    games_alone: int
    games_beside: int
    verdict_seconds: float
    tests_done_at_verdict: int
    tests_done: int
    last_test_was_told: str


def heavy_zip(mebibytes):
    """The zip is slow to take in, because it unpacks to several times its size."""
    weights = Random(0).randbytes(int(mebibytes * 2**20 * 2.8)).translate(bytes(b"0123" * 64))
    return zipped({"bot.py": bot_source(), "weights.txt": weights})


def all_but_the_last_byte(site, author, filename, content):
    request = author.build_request(
        "POST", "/bots", data={"name": "mine"}, files={"file": (filename, content)}
    )
    head = "".join(f"{name}: {value}\r\n" for name, value in request.headers.items())
    data = f"POST {request.url.path} HTTP/1.1\r\n{head}\r\n".encode() + request.read()
    connection = socket.create_connection(("127.0.0.1", site.port), timeout=600)
    connection.sendall(data[:-1])
    return connection, data[-1:]


def answer_on(connection):
    with connection, HTTPResponse(connection) as response:
        response.begin()
        return json.loads(response.read()), time.time()


def rush(site, organiser, authors, mebibytes, notice_seconds):
    """All but one author send a large zip, and that one a tiny file. Each ends just before the deadline."""
    bots, heavy = [upload(author, "mine", bot_source())["bot"] for author in authors], heavy_zip(mebibytes)
    files = [("bot.zip", heavy)] * (len(authors) - 1) + [("bot.py", bot_source())]
    sending = [
        all_but_the_last_byte(site, author, *file) for author, file in zip(authors, files, strict=True)
    ]
    deadline = time.time() + notice_seconds
    wanted = {
        "name": "Rush",
        "game": "run",
        "bots": bots,
        "deadline": datetime.fromtimestamp(deadline, UTC).isoformat(),
    }
    path = f"/tournaments/{answer(organiser.post('/tournaments', json=wanted))['id']}"
    time.sleep(max(0, deadline - 0.5 - time.time()))
    sent = [connection.sendall(rest) or time.time() for connection, rest in sending]
    with ThreadPoolExecutor(len(sending)) as pool:
        pending = pool.map(answer_on, [connection for connection, _ in sending])
        time.sleep(max(0, deadline + 0.05 - time.time()))
        late = answer(authors[0].post("/bots", data={"name": "mine"}, files={"file": files[-1]}))
        versions, answered = zip(*pending, strict=True)
    playing = {
        entrant["version"] for entrant in await_status(organiser, path, "running", "finished")["entrants"]
    }
    started = time.time()
    organiser.post(f"{path}/cancel")
    stamps = [datetime.fromisoformat(version["created_at"]).timestamp() for version in versions]
    return Rush(
        sum(moment < deadline for moment in sent),
        sum(moment > deadline for moment in answered),
        sum(version["id"] in playing for version in versions),
        {told["reason"] for version in versions for told in version["tournaments"]},
        {told["reason"] for told in late["tournaments"]},
        max(stamp - moment for stamp, moment in zip(stamps, sent, strict=True)),
        started - deadline,
    )


def endless_tournament(organiser):
    wanted = {"name": "Long", "game": "run", "entrants": ["house:random", "house:greedy"], "rounds": 10_000}
    return f"/tournaments/{answer(organiser.post('/tournaments', json=wanted))['id']}"


def games_in(seconds, organiser, path):
    before = answer(organiser.get(path))["games_done"]
    time.sleep(seconds)
    return answer(organiser.get(path))["games_done"] - before


def sleepers(site, organiser, authors, sleep_seconds, seconds):
    """This counts a tournament's games in that many seconds, alone and then beside sleeping tests."""
    path = endless_tournament(organiser)
    author, sleepy = authors[0], bot_source(top=f"import time; time.sleep({sleep_seconds})")

    def tests_done():
        return sum(
            answer(author.get(f"/matches/{test['id']}?logs=false"))["status"] == "finished" for test in queued
        )

    games_alone = games_in(seconds, organiser, path)
    queued = [answer(author.post("/tests", json={"game": "run", "source": sleepy})) for _ in range(SLEEPERS)]
    began = time.monotonic()
    upload(author, "checked", bot_source())
    verdict_seconds, done_at_verdict = time.monotonic() - began, tests_done()
    games_beside = games_in(seconds, organiser, path)
    found = Sleepers(
        games_alone, games_beside, verdict_seconds, done_at_verdict, tests_done(), queued[-1]["queue"]["text"]
    )
    organiser.post(f"{path}/cancel")
    return found


def placements(site, organiser, authors, seconds):
    """This counts a tournament's games in that many seconds, alone and then while new bots are placed."""
    path = endless_tournament(organiser)
    alone = games_in(seconds, organiser, path)
    for author in authors:
        upload(author, "placed", bot_source())
    return {"games_alone": alone, "games_beside": games_in(seconds, organiser, path)}


@contextmanager
def fresh_site(settings):
    with (
        tempfile.TemporaryDirectory() as folder,
        LiveSite(Path(folder), "--workers", "2", settings=settings) as site,
    ):
        yield site, site.client("organiser", organiser=True), site.authors(30)


def main():
    with fresh_site(QUIET) as (site, organiser, authors):
        print(rush(site, organiser, authors[:25], mebibytes=20, notice_seconds=3))
        print(sleepers(site, organiser, authors, sleep_seconds=9, seconds=60))
    with fresh_site(QUIET | {"ARENA_LADDER": "true"}) as (site, organiser, authors):
        print("Placements:", placements(site, organiser, authors, seconds=60))


if __name__ == "__main__":
    main()
