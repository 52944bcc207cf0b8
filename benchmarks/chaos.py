"""Plays one tournament twice, once in peace and once while everything is broken in turn, and compares.

It harms only processes that it started.

The tournament has 2,000 games, on three workers with PostgreSQL and Redis, or on SQLite with --embedded. It
kills one worker in mid-game and another between playing and storing, freezes a worker past its lease, repeats
messages, empties and restarts Redis, restarts PostgreSQL, the scheduler and the site, and makes the table of
uploads refuse writes.

Every game must be stored once, no bot may be blamed, and every acknowledged upload must be whole. Games,
standings and ratings must equal those of the undisturbed run.
"""

import argparse
import io
import json
import signal
import sqlite3
import tempfile
import threading
import time
import zipfile
from contextlib import ExitStack, closing, contextmanager, suppress
from pathlib import Path

import httpx
import psycopg
import redis

from tests.live import QUIET, SplitSite, answer, await_status, descendants, upload, wait_for
from tests.servers import Postgres, Redis
from tests.sources import bot_source

BOTS = 5
GAMES_PER_ROUND = BOTS * (BOTS - 1)
WORKERS = ["worker0", "worker1", "worker2"]
LEASE_SECONDS = 4
SETTINGS = QUIET | {"ARENA_LEASE_SECONDS": str(LEASE_SECONDS), "ARENA_RATE_FACTOR": "100"}
# The bots nap, which changes no game, so that the tournament outlasts the trouble on any machine.
TOURNAMENT_SECONDS = 30


class Failure(Exception):
    pass


def require(holds, otherwise):
    if not holds:
        raise Failure(otherwise)


def start_tournament(site, games, nap_seconds):
    versions = []
    for number, author in enumerate(site.authors(BOTS)):
        choose = f"""
        if len(self.history) < 8:
            time.sleep({nap_seconds / 3})
        scoring = [action for action in state.legal_actions() if action.startswith("score")]
        is_keen = self.rng.random() < {number / BOTS}
        return self.rng.choice(scoring if scoring and is_keen else state.legal_actions())
        """
        versions.append(upload(author, f"bot{number}", bot_source(choose, top="import time"))["id"])
    created = site.python(f"""
        from bots.site import versions
        from engines.run import GAME
        from tournaments.formats.round_robin import RoundRobin
        from tournaments.site.contests import setup
        entrants = [versions.find_version(pk, "run") for pk in {[*versions]}]
        format = RoundRobin(game=GAME, rounds={games // GAMES_PER_ROUND})
        settings = setup.Settings(name="Chaos", format=format, entrants=entrants)
        print(setup.create(None, settings, secret="the same seed").pk)
        """)
    return int(created)


def outcome(site, tournament):
    """Everything that the two runs must agree on."""
    client = site.client()
    finished = await_status(client, f"/tournaments/{tournament}", "finished", seconds=1200)
    replays = map(
        json.loads, client.get(f"/tournaments/{tournament}/replays.jsonl?logs=false").text.splitlines()
    )
    figures = ("games", "rating", "low", "high")
    return {
        "games": [[game[key] for key in ("seats", "actions", "scores", "fault")] for game in replays],
        "counted": [finished["games_done"], answer(client.get("/matches?game=run&limit=1"))["count"]],
        "standings": [[row[key] for key in ("name", "points", *figures)] for row in finished["standings"]],
        "ratings": [
            [row[key] for key in ("name", *figures)] for row in answer(client.get("/ratings/run"))["items"]
        ],
    }


class Trouble:
    """Each public method breaks one thing, and then mends it as an operator would."""

    def __init__(self, site, tournament, postgres, broker):
        self._site, self._postgres, self._broker = site, postgres, broker
        self._path = f"/tournaments/{tournament}"
        self._client = site.client("operator", organiser=True)
        self._acknowledged = {}

    def plan(self):
        servers = [self.lose_the_broker, self.restart_the_database] if self._postgres else []
        return [
            self.kill_a_worker_in_mid_game,
            self.kill_a_worker_between_playing_and_storing,
            self.freeze_a_worker_past_its_lease,
            self.repeat_messages_and_lose_them,
            *servers,
            self.restart_the_scheduler_and_the_site,
            self.make_the_upload_store_unwritable,
        ]

    def progress(self):
        return answer(self._client.get(self._path))

    def kill_a_worker_in_mid_game(self):
        self._restart(self._playing_worker())

    def kill_a_worker_between_playing_and_storing(self):
        with self._database() as database:
            worker = self._playing_worker()
            database.execute(
                "BEGIN; LOCK TABLE tournaments_recording" if self._postgres else "BEGIN IMMEDIATE"
            )
            # With its game over and no next one begun, it can only be waiting to store.
            wait_for(
                lambda: not any(time.sleep(0.05) or self._has_seats(worker) for _ in range(6)),
                "a game to end",
            )
            self._site.kill(worker)
        self._site.start(worker)

    def freeze_a_worker_past_its_lease(self):
        process = self._site.processes[self._playing_worker()]
        process.send_signal(signal.SIGSTOP)
        time.sleep(LEASE_SECONDS + 2)
        process.send_signal(signal.SIGCONT)

    def repeat_messages_and_lose_them(self):
        self._site.python("""
            from arena.celery import app
            for twice in [f"sent twice {number}" for number in range(10)] * 2:
                app.send_task("arena.match", queue="arena.match", task_id=twice, ignore_result=True)
            """)
        time.sleep(0.5)
        if self._broker:
            redis.Redis(port=self._broker.port).flushall()
        for message in (self._site.data / "queue").glob("*.msg"):
            message.unlink(missing_ok=True)

    def lose_the_broker(self):
        # Paused, so that the workers fall idle and depend on being woken.
        answer(self._client.post(f"{self._path}/pause"))
        self._broker.stop()
        time.sleep(2)
        require(self.send_an_upload().is_success, "An upload was refused while the broker was down.")
        page = httpx.get(self._site.url + self._path, trust_env=False)
        require(page.is_success, "A page failed while the broker was down.")
        self._broker.start()
        answer(self._client.post(f"{self._path}/resume"))

    def restart_the_database(self):
        self._postgres.stop()
        time.sleep(1)
        self._postgres.start()
        self._site.await_health()

    def restart_the_scheduler_and_the_site(self):
        self._restart("scheduler")
        self._restart("site")
        self._site.await_health()

    def make_the_upload_store_unwritable(self):
        table = "bots_storedbundle"
        if self._postgres:
            block, unblock = (
                f"ALTER TABLE {table} ADD CONSTRAINT no CHECK (false) NOT VALID",
                f"ALTER TABLE {table} DROP CONSTRAINT no",
            )
        else:
            block = (
                f"CREATE TRIGGER refuse BEFORE INSERT ON {table} BEGIN SELECT RAISE(FAIL, 'disk full'); END"
            )
            unblock = "DROP TRIGGER refuse"
        with self._database() as database:
            database.execute(block)
            refused = self.send_an_upload()
            database.execute(unblock)
        require(
            refused.status_code == 503 and "Send it again" in refused.text, f"Unclear refusal: {refused.text}"
        )
        require(self.send_an_upload().is_success, "An upload was refused after the store came back.")

    def send_an_upload(self):
        # For the other game, so that the ratings under comparison do not depend on how many there are.
        source = bot_source(game="multistacks", top=f"# {time.time_ns()}")
        response = self._client.post("/bots", data={"name": "meanwhile"}, files={"file": ("bot.py", source)})
        if response.is_success:
            self._acknowledged[response.json()["id"]] = source
        return response

    @contextmanager
    def uploading_meanwhile(self):
        done = threading.Event()

        def keep_sending():
            while not done.wait(1):
                with suppress(httpx.TransportError):
                    self.send_an_upload()

        (thread := threading.Thread(target=keep_sending)).start()
        try:
            yield
        finally:
            done.set()
            thread.join()

    def check_the_uploads(self):
        self.send_an_upload()  # The workers are idle now, so this one shows that waking them still works.
        for version, source in self._acknowledged.items():
            verdict = await_status(self._client, f"/versions/{version}", "ready", "rejected")
            kept = zipfile.ZipFile(io.BytesIO(self._client.get(f"/versions/{version}/source.zip").content))
            require(
                (verdict["status"], kept.read("bot.py").decode()) == ("ready", source), f"Lost: {verdict}"
            )
        wait_for(
            lambda: answer(self._client.get("/status"))["workers_alive"] == len(WORKERS), "all the workers"
        )
        return len(self._acknowledged)

    def _database(self):
        if self._postgres:
            return closing(psycopg.connect(self._postgres.url, autocommit=True))
        database = sqlite3.connect(self._site.data / "arena.sqlite3", timeout=60, isolation_level=None)
        database.execute("PRAGMA wal_autocheckpoint = 0")  # Only the site's own checkpoints are safe.
        return closing(database)

    def _has_seats(self, worker):
        # A worker's children are its templates, of which it may keep several. Their children are the seats.
        return any(map(descendants, descendants(self._site.processes[worker].pid)))

    def _playing_worker(self):
        return wait_for(lambda: next(filter(self._has_seats, WORKERS), None), "a game")

    def _restart(self, role):
        self._site.kill(role)
        self._site.start(role)


def undisturbed(folder, games):
    with SplitSite(folder, len(WORKERS), SETTINGS) as site:
        return outcome(site, start_tournament(site, games, 0))


def disturbed(folder, games, embedded):
    with ExitStack() as stack:
        postgres, broker = (None, None) if embedded else map(stack.enter_context, (Postgres(), Redis()))
        servers = {} if embedded else {"ARENA_DATABASE_URL": postgres.url, "ARENA_BROKER_URL": broker.url}
        site = stack.enter_context(SplitSite(folder, len(WORKERS), SETTINGS | servers))
        tournament = start_tournament(site, games, max(0.05, TOURNAMENT_SECONDS * len(WORKERS) / games))
        trouble = Trouble(site, tournament, postgres, broker)
        with trouble.uploading_meanwhile():
            for number, cause in enumerate(trouble.plan()):
                wait_for(
                    lambda n=number: trouble.progress()["games_done"] >= n * games // 16, "more games", 300
                )
                progress = trouble.progress()
                require(progress["status"] == "running", "The tournament ended before the trouble did.")
                print(
                    f"  after {progress['games_done']:>5} games: {cause.__name__.replace('_', ' ')}",
                    flush=True,
                )
                cause()
        result = outcome(site, tournament)
        print(f"  all {trouble.check_the_uploads()} acknowledged uploads are whole and ready", flush=True)
        return result


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--games", type=int, default=2000, help=f"a multiple of {GAMES_PER_ROUND}")
    parser.add_argument(
        "--embedded", action="store_true", help="SQLite and no broker, not PostgreSQL and Redis"
    )
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as calm, tempfile.TemporaryDirectory() as stormy:
        print(f"{options.games} games in peace", flush=True)
        expected = undisturbed(Path(calm), options.games)
        print("and again with trouble", flush=True)
        found = disturbed(Path(stormy), options.games, options.embedded)
    require(
        found["counted"] == [len(found["games"])] * 2 == [options.games] * 2, f"Counted {found['counted']}."
    )
    require(not any(fault for *_, fault in found["games"]), "A bot was blamed.")
    require(found == expected, f"These differ: {[key for key in found if found[key] != expected[key]]}.")
    print("Every game is stored once, no bot was blamed, and games, standings and ratings are identical.")


if __name__ == "__main__":
    main()
