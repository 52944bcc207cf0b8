"""What a worker process does: claim, play, store, and say that it is alive."""

import logging
import os
import secrets
import socket
import threading
import time
from collections.abc import Callable
from dataclasses import replace
from functools import lru_cache
from pathlib import Path

from django.conf import settings
from django.db import Error as DatabaseError
from django.db import connection, transaction
from django.db.models import QuerySet
from django.db.models.functions import Now

from bots.cache import BundleCache, clear_abandoned
from bots.limits import Clock
from bots.sandbox.portable import PortableLauncher
from bots.sandbox.process import Launcher
from bots.sandbox.selftest import SelfTest, proven_launcher
from bots.site.models import StoredBundle, Version
from engines.registry import all_games, find_game
from tournaments.play import referee, replays
from tournaments.play.check import check
from tournaments.play.deals import deal, new_secret
from tournaments.site.history import storing
from tournaments.site.jobs import health, queue
from tournaments.site.ladder import places
from tournaments.site.models import Job, Match, Scale, Worker
from tournaments.site.playing import checks, tables

# Fast games are claimed and stored several at a time, up to this much work.
_BATCH_SECONDS = 0.5
_LARGEST_BATCH = 32
# After this long on urgent work alone, other work gets one claim.
_URGENT_STREAK_SECONDS = 30
_STORE_ATTEMPTS = 10

logger = logging.getLogger(__name__)


@lru_cache(maxsize=4096)
def _version_facts(version_id: int) -> tuple[str, int]:
    """Its files' hash and its bot's id, neither of which ever changes."""
    return Version.objects.values_list("bundle", "bot").get(pk=version_id)


def mismatch() -> str:
    """How this release differs from the site's in what decides a game, if it does."""
    ours = {game.name: (game.rules_version, replays.FORMAT) for game in all_games().values()}
    theirs = {
        game: (rules, form)
        for game, rules, form in Scale.objects.values_list("game", "rules_version", "replay_format")
    }
    if ours == theirs:
        return ""
    return (
        f"Its (rules version, replay format) by game are {ours}, but the site's are {theirs}. "
        "Install the same release on both, and run arena migrate."
    )


class Runner:
    def __init__(self) -> None:
        self.name = f"{socket.gethostname()}-{os.getpid()}-{secrets.token_hex(2)}"
        self.stopping = threading.Event()
        cache: Path = settings.ARENA_DATA / "cache"
        cache.mkdir(parents=True, exist_ok=True)
        clear_abandoned(cache)
        self._bundles = BundleCache(cache)
        self._launcher: Launcher
        if settings.ARENA_NO_SANDBOX:
            self._launcher = PortableLauncher(settings.ARENA_LIMITS.memory_bytes)
            self._self_test = SelfTest(obstacle="It was told to run without the sandbox.")
        else:
            self._launcher, self._self_test = proven_launcher(settings.ARENA_LIMITS, settings.ARENA_DATA)
        self._plays_uploads = self._self_test.passed or settings.ARENA_NO_SANDBOX
        if not self._plays_uploads:
            logger.error("This worker plays house bots only. %s", self._self_test.problem)
        self._lease = ""
        self._is_busy = False
        self._jobs_done = 0
        self._batch = 1
        self._last_routine_claim = time.monotonic()

    def keep_beating(self) -> None:
        """For a thread of its own, so that a long game does not lose its lease."""
        while True:
            try:
                self.beat()
            except DatabaseError as error:
                logger.warning("The database is out of reach: %s", error)
                connection.close()
            if self.stopping.wait(min(5, settings.ARENA_LEASE_SECONDS / 4)):
                return

    def beat(self) -> None:
        if lease := self._lease:
            queue.renew(lease)
        fields = {
            "seen_at": Now(),
            "is_busy": self._is_busy,
            "plays_uploads": self._plays_uploads,
            "checks": self._self_test.checks,
            "sandbox_problem": self._self_test.problem,
            "refusal": mismatch(),
            "jobs_done": self._jobs_done,
        }
        Worker.objects.update_or_create(name=self.name, defaults=fields)
        health.show_life()

    def close(self) -> None:
        self.stopping.set()
        self._launcher.close()
        self._bundles.close()
        try:
            Worker.objects.filter(name=self.name).delete()
        except DatabaseError as error:
            logger.warning("The database is out of reach: %s", error)

    def drain(self) -> None:
        """Work until nothing waits."""
        try:
            while not self.stopping.is_set() and (jobs := self._claim()):
                self._set_busy(True)
                self._do(jobs)
            self._set_busy(False)
        except DatabaseError as error:
            # Whatever was leased comes free by itself, and the sweep wakes this worker again.
            logger.warning("The database is out of reach: %s", error)
            connection.close()
        finally:
            self._lease, self._is_busy = "", False

    def _set_busy(self, is_busy: bool) -> None:
        if is_busy != self._is_busy:
            self._is_busy = is_busy
            Worker.objects.filter(name=self.name).update(is_busy=is_busy, jobs_done=self._jobs_done)

    def _available(self) -> QuerySet[Job]:
        return queue.waiting() if self._plays_uploads else queue.waiting().filter(is_trusted=True)

    def _claim(self) -> list[Job]:
        if mismatch():
            return []
        jobs = []
        if time.monotonic() - self._last_routine_claim > _URGENT_STREAK_SECONDS:
            self._last_routine_claim = time.monotonic()
            jobs = queue.claim(self._available().filter(priority=Job.Priority.NORMAL), 1)
        jobs = jobs or queue.claim(self._available(), self._batch)
        if not jobs or jobs[0].priority != Job.Priority.URGENT:
            self._last_routine_claim = time.monotonic()
        self._lease = jobs[0].lease if jobs else ""
        return jobs

    def _do(self, jobs: list[Job]) -> None:
        if jobs[0].match_id:
            self._play_matches(jobs)
        else:
            self._attempt(jobs[0], self._check if jobs[0].version_id else self._take_turn)

    def _attempt(self, job: Job, work: Callable[[Job], None]) -> None:
        try:
            work(job)
            self._jobs_done += 1
        except DatabaseError:
            raise
        except Exception as error:
            logger.exception("%s could not be done", job)
            queue.fail(job, f"{type(error).__name__}: {error}")

    def _folder(self, version_id: int) -> Path:
        digest = _version_facts(version_id)[0]
        return self._bundles.folder(digest, lambda: StoredBundle.objects.get(pk=digest).unpack())

    def _check(self, job: Job) -> None:
        version = Version.objects.select_related("bot").get(pk=job.version_id or 0)
        folder = self._folder(version.pk)
        verdict = check(folder, self._bundles.add, self._launcher, settings.ARENA_LIMITS, new_secret())
        with transaction.atomic():
            if queue.finish([job]):
                checks.record_check(version, verdict)
        logger.info("%s %s", job, version.status)

    def _take_turn(self, job: Job) -> None:
        tables.take_bot_turn(job, self._folder, self._launcher)

    def _play_matches(self, jobs: list[Job]) -> None:
        matches = Match.objects.in_bulk([job.match_id for job in jobs])
        urgent_work_waits = queue.watch(self._available().filter(priority=Job.Priority.URGENT))
        played: list[storing.Played] = []
        started = time.monotonic()

        def play(job: Job) -> None:
            if match := matches.get(job.match_id):  # Unless it was cancelled this instant.
                played.append(storing.Played(job, match, self._play(match)))

        tried = 0
        for job in jobs:
            self._attempt(job, play)
            tried += 1
            if time.monotonic() - started > _BATCH_SECONDS or self.stopping.is_set() or urgent_work_waits():
                break
        pace = (time.monotonic() - started) / tried
        self._batch = max(1, min(_LARGEST_BATCH, int(0.8 * _BATCH_SECONDS / pace)))
        if tried < len(jobs):
            queue.release(Job.objects.filter(pk__in=[job.pk for job in jobs[tried:]], lease=self._lease))
        if played:
            self._store(played)

    def _play(self, match: Match) -> referee.Report:
        dealt = deal(find_game(match.game), match.secret, match.players, match.variant, match.with_opening)
        limits = replace(settings.ARENA_LIMITS, clock=Clock.parse(match.clock))
        return referee.play(
            dealt, [self._folder(version) for version in match.seat_ids], self._launcher, limits
        )

    def _store(self, played: list[storing.Played]) -> None:
        bot_of = {version: _version_facts(version)[1] for game in played for version in game.match.seat_ids}
        for attempt in range(1, _STORE_ATTEMPTS + 1):
            try:
                stored = storing.store(played, bot_of)
                break
            except DatabaseError:
                # The games are played, so they are worth waiting out a restart for.
                connection.close()
                if attempt == _STORE_ATTEMPTS or self.stopping.wait(1):
                    raise
        for match in stored:
            logger.info(
                "match=%d stored points=%s fault=%s", match.pk, match.points, match.fault_kind or "none"
            )
            if match.kind == Match.Kind.LADDER and match.fault_seat is not None:
                places.bench_if_broken(match.seat_ids[match.fault_seat])
