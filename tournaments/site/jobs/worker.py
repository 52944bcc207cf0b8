"""What a worker process does: claim jobs, do them, store them, and say that it is alive."""

import logging
import os
import secrets
import socket
import threading
import time
from collections import deque
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import TypeVar

from django.conf import settings
from django.db import Error as DatabaseError
from django.db import connection, transaction
from django.db.models import QuerySet
from django.db.models.functions import Now

from engines.registry import all_games, with_place
from tournaments.job_kinds import JobKind
from tournaments.play import replays
from tournaments.site.jobs import health, queue
from tournaments.site.jobs.handlers import HANDLERS, Handler
from tournaments.site.jobs.host import Host
from tournaments.site.models import Job, SiteGame, Worker

# Fast matches are claimed and stored several at a time, up to this much work.
_BATCH_SECONDS = 0.5
_LARGEST_BATCH = 32
# After this long on urgent work alone, other work gets one claim.
_URGENT_STREAK_SECONDS = 30
_STORE_ATTEMPTS = 10

T = TypeVar("T")

logger = logging.getLogger(__name__)


def mismatch() -> str:
    """How this release differs from the site's in what decides a match, if it does.

    A game that only one of the two has is no difference: the worker just leaves its jobs alone.
    """
    shared = SiteGame.objects.filter(game__in=all_games())
    theirs = {
        game: (rules, form)
        for game, rules, form in shared.values_list("game", "rules_version", "replay_format")
    }
    ours = {game: (all_games()[game].rules_version, replays.FORMAT) for game in theirs}
    if ours == theirs:
        return ""
    return (
        f"Its (rules version, replay format) by game are {ours}, but the site's are {theirs}. "
        "Install the same release on both, and run arena migrate."
    )


class WorkerProcess:
    def __init__(self, kinds: Iterable[JobKind] = JobKind) -> None:
        self.name = f"{socket.gethostname()}-{os.getpid()}-{secrets.token_hex(2)}"
        self.stopping = threading.Event()
        self._host = host = Host()
        self._handlers = {kind.value: HANDLERS[kind](host) for kind in kinds}
        if not host.plays_uploads:
            logger.error("This worker plays house bots only. %s", host.self_test.problem)
        self._lease = ""
        self._is_busy = False
        self._jobs_done = 0
        self._batch = 1
        self._last_routine_claim = time.monotonic()

    def keep_beating(self) -> None:
        """For a thread of its own, so that a long match does not lose its lease."""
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
            "kinds": " ".join(self._handlers),
            "games": " ".join(all_games()),
            "plays_uploads": self._host.plays_uploads,
            "checks": self._host.self_test.checks,
            "sandbox_problem": self._host.self_test.problem,
            "refusal": mismatch(),
            "jobs_done": self._jobs_done,
        }
        Worker.objects.update_or_create(name=self.name, defaults=fields)
        health.show_life()

    def close(self) -> None:
        self.stopping.set()
        self._host.close()
        try:
            Worker.objects.filter(name=self.name).delete()
        except DatabaseError as error:
            logger.warning("The database is out of reach: %s", error)

    def drain(self) -> None:
        """Work until nothing waits."""
        try:
            while not self.stopping.is_set() and (jobs := self._claim()):
                self._set_busy(True)
                self._do(jobs, self._handlers[jobs[0].kind])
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
        jobs = queue.waiting().filter(kind__in=self._handlers, game__in=["", *all_games()])
        return jobs if self._host.plays_uploads else jobs.filter(is_trusted=True)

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

    def _do(self, jobs: list[Job], handler: Handler[T]) -> None:
        """The jobs of one claim. Those that there is no time for go back into the queue."""
        urgent_work_waits = queue.watch(self._available().filter(priority=Job.Priority.URGENT))
        started, untried = time.monotonic(), deque(jobs)
        done: dict[Job, T] = {}
        while untried:
            job = untried.popleft()
            with _failing([job]):
                done[job] = handler.do(job)
            is_overdue = time.monotonic() - started > _BATCH_SECONDS
            if untried and (is_overdue or self.stopping.is_set() or urgent_work_waits()):
                queue.release(Job.objects.filter(pk__in=[job.pk for job in untried], lease=self._lease))
                break
        if jobs[0].priority != Job.Priority.URGENT:
            pace = (time.monotonic() - started) / (len(jobs) - len(untried))
            self._batch = max(1, min(_LARGEST_BATCH, int(0.8 * _BATCH_SECONDS / pace)))
        if done:
            with _failing(done):
                handler.follow_up(self._store(done, handler))
                self._jobs_done += len(done)

    def _store(self, done: dict[Job, T], handler: Handler[T], attempts: int = _STORE_ATTEMPTS) -> list[T]:
        """What was stored. A job whose lease was lost is left to whoever holds it now."""
        try:
            with transaction.atomic():
                ours = queue.finish(list(done))
                stored = [outcome for job, outcome in done.items() if job.pk in ours]
                handler.store(stored)
                return stored
        except DatabaseError:
            # The work is done, so it is worth waiting out a restart for.
            connection.close()
            if attempts == 1 or self.stopping.wait(1):
                raise
        return self._store(done, handler, attempts - 1)


@contextmanager
def _failing(jobs: Iterable[Job]) -> Iterator[None]:
    """Whatever goes wrong counts as the platform's failure at these jobs, unless it is the database."""
    try:
        yield
    except DatabaseError:
        raise
    except Exception as error:
        for job in jobs:
            logger.exception("%s could not be done", job)
            queue.fail(job, with_place(error))
