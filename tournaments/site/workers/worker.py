"""A worker process claims jobs, does them, stores their results, and reports that it is alive."""

import logging
import os
import secrets
import socket
import threading
import time
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from typing import Any, NamedTuple, TypeVar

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
from tournaments.site import queue
from tournaments.site.models import Job, WebServer, Worker
from tournaments.site.models.library import needs_only
from tournaments.site.queue.shares import STINT_SECONDS, Claim, Shares
from tournaments.site.workers import health
from tournaments.site.workers.handlers import HANDLERS, Handler, LongHandler, ShortHandler
from tournaments.site.workers.host import Host

_STORE_ATTEMPTS = 10

T = TypeVar("T")

logger = logging.getLogger(__name__)


def _other_limits() -> str:
    """A bot must not lose by a limit that only one worker has."""
    promised = WebServer.objects.order_by("-seen_at").values_list("limits", flat=True).first() or {}
    ours = health.own_limits()
    wanted = " ".join(f"{name}={value}" for name, value in promised.items() if value != ours.get(name))
    return wanted and (
        f"This worker's limits for bots differ from the site's. Start the worker again with {wanted}."
    )


def _refusal(playable: Sequence[str], mismatch: str) -> str:
    """Says why this worker takes no work, if it takes none. On a full disk, every job would fail."""
    return disk.problem() or ("" if playable else mismatch) or _other_limits()


class _LongJob(NamedTuple):
    claim: Claim
    steps: Generator[None, None, Any]


class WorkerProcess:
    def __init__(self, kinds: Iterable[JobKind] = JobKind) -> None:
        self.name = f"{socket.gethostname()}-{os.getpid()}-{secrets.token_hex(2)}"
        self.stopping = threading.Event()
        self._host = Host()
        self._handlers = {kind.value: HANDLERS[kind] for kind in kinds}
        self._shares = Shares()
        # At its last claim, the worker had these games and libraries just as the site has them.
        self._games, self._libraries = list(all_games()), list[str]()
        # The worker keeps one unfinished analysis or copying report, and does other jobs between its stints.
        self._long_job: _LongJob | None = None
        self._leases: set[str] = set()
        self._is_busy = False
        self._jobs_done = 0

    def keep_beating(self) -> None:
        """This runs in a thread of its own, so that a long match does not lose its lease."""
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
        playable, mismatch = health.games_in_step()
        libraries, lacking = health.libraries_in_step()
        fields = {
            "seen_at": Now(),
            "is_busy": self._is_busy,
            "kinds": " ".join(self._handlers),
            "games": " ".join(playable),
            "libraries": " ".join(libraries),
            "mismatch": f"{mismatch} {lacking}".strip(),
            **own_runtime()._asdict(),
            "is_compiled": IS_COMPILED,
            "plays_uploads": self._host.plays_uploads,
            "checks": self._host.self_test.checks,
            "sandbox_problem": self._host.self_test.problem,
            "refusal": _refusal(playable, mismatch),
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
        """The worker works until nothing waits, or until it is stopped."""
        try:
            while not self.stopping.is_set() and (claim := self._claim()):
                self._set_busy(True)
                self._do(claim, self._handlers[claim.jobs[0].kind])
            if self._long_job:
                _hand_back(self._long_job.claim.jobs)
            self._set_busy(False)
        except DatabaseError as error:
            # Whatever was leased comes free by itself, and the sweep wakes this worker again.
            health.log_database_failure(error)
            connection.close()
        finally:
            if self._long_job:
                self._long_job.steps.close()
            self._long_job, self._leases, self._is_busy = None, set(), False

    def _set_busy(self, is_busy: bool) -> None:
        if is_busy != self._is_busy:
            self._is_busy = is_busy
            Worker.objects.filter(name=self.name).update(is_busy=is_busy, jobs_done=self._jobs_done)

    def _available(self) -> QuerySet[Job]:
        jobs = queue.waiting_jobs().filter(kind__in=self._handlers, game__in=["", *self._games])
        jobs = jobs.filter(needs_only(self._libraries))
        return jobs if self._host.plays_uploads else jobs.filter(is_trusted=True)

    def _claim(self) -> Claim | None:
        self._games, mismatch = health.games_in_step()
        if _refusal(self._games, mismatch):
            return None
        self._host.get_ready()
        self._libraries, _ = health.libraries_in_step()
        if self._long_job and not Job.objects.filter(lease=self._long_job.claim.jobs[0].lease).exists():
            # The job was deleted, or another worker has it now.
            self._long_job.steps.close()
            self._long_job = None
        in_hand = self._long_job.claim if self._long_job else None
        claim = self._shares.claim(self._available(), in_hand)
        self._leases = {held.jobs[0].lease for held in (claim, in_hand) if held}
        return claim

    def _do(self, claim: Claim, handler: ShortHandler[T] | LongHandler[T]) -> None:
        """Spends one stint on the claim. A new check, turn, fit or test game ends the stint early."""
        newcomers = self._available().filter(priority__lte=Job.Priority.TEST, pk__gt=claim.newest_id)
        someone_is_waiting, started = queue.watch(newcomers), time.monotonic()

        def is_over() -> bool:
            is_late = time.monotonic() - started > STINT_SECONDS
            return is_late or self.stopping.is_set() or someone_is_waiting()

        if isinstance(handler, LongHandler):
            done = self._do_steps(claim, handler, is_over)
        else:
            done = self._do_batch(claim.jobs, handler, is_over)
        if done:
            with _failing(done):
                for stored in self._store(done, handler):
                    handler.follow_up(stored)
                self._jobs_done += len(done)
        self._shares.charge(claim, time.monotonic() - started, max(1, len(done)))

    def _do_batch(
        self, jobs: list[Job], handler: ShortHandler[T], is_over: Callable[[], bool]
    ) -> dict[Job, T]:
        """The jobs that there is no time for go back into the queue."""
        done: dict[Job, T] = {}
        for tried, job in enumerate(jobs, 1):
            with _failing([job]):
                with self._host.unchanged():
                    outcome = handler.do(self._host, job)
                done[job] = outcome
            if jobs[tried:] and (job not in done or is_over()):
                _hand_back(jobs[tried:])
                break
        return done

    def _do_steps(self, claim: Claim, handler: LongHandler[T], is_over: Callable[[], bool]) -> dict[Job, T]:
        """The job stays in hand unless it ends or fails in this stint."""
        (job,) = claim.jobs
        steps = self._long_job.steps if self._long_job else handler.steps(job)
        self._long_job = None
        with _failing([job]), ExitStack() as unless_kept:
            unless_kept.callback(steps.close)
            with self._host.unchanged():
                try:
                    next(steps)
                    while not is_over():
                        next(steps)
                except StopIteration as end:
                    return {job: end.value}
            unless_kept.pop_all()
            self._long_job = _LongJob(claim, steps)
        return {}

    def _store(self, done: dict[Job, T], handler: Handler[T], attempts: int = _STORE_ATTEMPTS) -> list[T]:
        """Returns what was stored. A job whose lease was lost is left to the worker that now holds it."""
        try:
            with transaction.atomic():
                ours = queue.finish(list(done))
                stored = [outcome for job, outcome in done.items() if job.pk in ours]
                handler.store(stored)
                return stored
        except DatabaseError:
            # The work is already done, so the worker waits in case the database is only restarting.
            connection.close()
            if attempts == 1 or self.stopping.wait(1):
                raise
        return self._store(done, handler, attempts - 1)


def _hand_back(jobs: list[Job]) -> None:
    queue.release(Job.objects.filter(pk__in=[job.pk for job in jobs], lease=jobs[0].lease))


@contextmanager
def _failing(jobs: Iterable[Job]) -> Iterator[None]:
    """Any error but the database's counts as the platform's failure at these jobs."""
    try:
        yield
    except DatabaseError:
        raise
    except Exception as error:
        for job in jobs:
            logger.exception("%s could not be done", job)
            queue.fail(job, f"{disk.cause_of(error)} {with_place(error)}".strip())
