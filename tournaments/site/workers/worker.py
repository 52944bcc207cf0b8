"""What a worker process does: claim jobs, do them, store them, and say that it is alive."""

import logging
import os
import secrets
import socket
import threading
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager
from typing import TypeVar

from django.conf import settings
from django.db import Error as DatabaseError
from django.db import connection, transaction
from django.db.models import QuerySet
from django.db.models.functions import Now

from bots.runtime import own_runtime
from bots.site import disk
from engines.compiled import IS_COMPILED
from engines.registry import all_games, with_place
from tournaments.job_kinds import JobKind
from tournaments.play import replays
from tournaments.site import queue
from tournaments.site.models import Job, SiteGame, WebServer, Worker
from tournaments.site.queue.shares import BATCH_SECONDS, Claim, Shares
from tournaments.site.workers import health
from tournaments.site.workers.handlers import HANDLERS, Handler
from tournaments.site.workers.host import Host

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


def _other_limits() -> str:
    """A bot must not lose by a limit that only one worker has."""
    promised = WebServer.objects.order_by("-seen_at").values_list("limits", flat=True).first() or {}
    ours = health.own_limits()
    wanted = " ".join(f"{name}={value}" for name, value in promised.items() if value != ours.get(name))
    return wanted and f"Its limits for bots differ from the site's. Start the worker again with {wanted}."


def _refusal() -> str:
    """Why no work is taken. On a full disk it would only fail, and in the end be set aside."""
    return disk.problem() or mismatch() or _other_limits()


class _Stopping(Exception):
    """Ends a job that is too long to wait for, so that another worker gets it."""


class WorkerProcess:
    def __init__(self, kinds: Iterable[JobKind] = JobKind) -> None:
        self.name = f"{socket.gethostname()}-{os.getpid()}-{secrets.token_hex(2)}"
        self.stopping = threading.Event()
        self._host = host = Host()
        self._handlers = {kind.value: HANDLERS[kind](host, self._give_way) for kind in kinds}
        self._shares = Shares()
        # Two, while it has paused one job for another.
        self._leases: tuple[str, ...] = ()
        self._paused_seconds = 0.0
        self._is_busy = False
        self._jobs_done = 0

    def keep_beating(self) -> None:
        """For a thread of its own, so that a long match does not lose its lease."""
        while True:
            try:
                self.beat()
            except DatabaseError as error:
                health.log_database_failure(error)
                connection.close()
            if self.stopping.wait(min(5, settings.ARENA_LEASE_SECONDS / 4)):
                return

    def beat(self) -> None:
        for lease in self._leases:
            queue.renew(lease)
        fields = {
            "seen_at": Now(),
            "is_busy": self._is_busy,
            "kinds": " ".join(self._handlers),
            "games": " ".join(all_games()),
            **own_runtime()._asdict(),
            "is_compiled": IS_COMPILED,
            "plays_uploads": self._host.plays_uploads,
            "checks": self._host.self_test.checks,
            "sandbox_problem": self._host.self_test.problem,
            "refusal": _refusal(),
            "jobs_done": self._jobs_done,
        }
        Worker.objects.update_or_create(name=self.name, defaults=fields)
        self._host.remove_deleted_files()
        health.show_life()

    def close(self) -> None:
        self.stopping.set()
        self._host.close()
        try:
            Worker.objects.filter(name=self.name).delete()
        except DatabaseError as error:
            health.log_database_failure(error)

    def drain(self) -> None:
        """Work until nothing waits."""
        try:
            while not self.stopping.is_set() and (claim := self._claim()):
                self._set_busy(True)
                self._do(claim, self._handlers[claim.jobs[0].kind])
            self._set_busy(False)
        except DatabaseError as error:
            # Whatever was leased comes free by itself, and the sweep wakes this worker again.
            health.log_database_failure(error)
            connection.close()
        finally:
            self._leases, self._is_busy = (), False

    def _set_busy(self, is_busy: bool) -> None:
        if is_busy != self._is_busy:
            self._is_busy = is_busy
            Worker.objects.filter(name=self.name).update(is_busy=is_busy, jobs_done=self._jobs_done)

    def _available(self) -> QuerySet[Job]:
        jobs = queue.waiting_jobs().filter(kind__in=self._handlers, game__in=["", *all_games()])
        return jobs if self._host.plays_uploads else jobs.filter(is_trusted=True)

    def _claim(self) -> Claim | None:
        if _refusal():
            return None
        self._host.get_ready()
        claim = self._shares.claim(self._available())
        self._leases = (claim.jobs[0].lease,) if claim else ()
        return claim

    def _give_way(self, seconds_run: float, pause: Callable[[], AbstractContextManager[None]]) -> None:
        """A handler that waits for another process calls it often, so that what goes first need not wait."""
        first = self._available().filter(priority__lte=Job.Priority.TOURNAMENT)
        held = self._leases
        while not self.stopping.is_set():
            if not first.exists() or _refusal():
                return
            self._host.get_ready()
            if (claim := self._shares.claim_meanwhile(first, seconds_run)) is None:
                return
            started, self._leases = time.monotonic(), (*held, claim.jobs[0].lease)
            with pause():
                self._do(claim, self._handlers[claim.jobs[0].kind])
            self._leases = held
            self._paused_seconds += time.monotonic() - started
        raise _Stopping

    def _clock(self) -> float:
        """It stands still for a job that is paused, whose lane should not pay for another's work."""
        return time.monotonic() - self._paused_seconds

    def _do(self, claim: Claim, handler: Handler[T]) -> None:
        """The jobs that there is no time for go back into the queue."""
        watched = self._available().filter(priority__lte=Job.Priority.TEST, pk__gt=claim.newest)
        someone_is_waiting = queue.watch(watched)
        started, untried = self._clock(), deque(claim.jobs)
        done: dict[Job, T] = {}
        while untried:
            job = untried.popleft()
            with _failing([job]):
                with self._host.unchanged():
                    outcome = handler.do(job)
                done[job] = outcome
            must_stop = job not in done or self._clock() - started > BATCH_SECONDS or self.stopping.is_set()
            if untried and (must_stop or someone_is_waiting()):
                queue.release(Job.objects.filter(pk__in=[job.pk for job in untried], lease=job.lease))
                break
        if done:
            with _failing(done):
                handler.follow_up(self._store(done, handler))
                self._jobs_done += len(done)
        self._shares.charge(claim, self._clock() - started, len(claim.jobs) - len(untried))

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
    except _Stopping:
        for job in jobs:
            queue.release(Job.objects.filter(pk=job.pk, lease=job.lease))
    except Exception as error:
        for job in jobs:
            logger.exception("%s could not be done", job)
            queue.fail(job, f"{disk.cause_of(error)} {with_place(error)}".strip())
