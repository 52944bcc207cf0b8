"""The queue of work is kept in the database. A broker's message only wakes a worker."""

import logging
import secrets
from collections.abc import Callable, Iterable, Sequence
from datetime import timedelta

from django.conf import settings
from django.db import connection, transaction
from django.db.models import Q, QuerySet, prefetch_related_objects
from django.db.models.expressions import CombinedExpression
from django.db.models.functions import Now

from tournaments.job_kinds import JobKind
from tournaments.site.models import Job, Match, Tournament
from tournaments.site.models.match import named_seats

MOST_FAILURES = 5

logger = logging.getLogger(__name__)


def author_lane(author_id: int) -> str:
    return f"author {author_id}"


def enqueue(jobs: Sequence[Job], priority: int, lane: str) -> None:
    for job in jobs:
        job.priority, job.lane = priority, lane
    Job.objects.bulk_create(jobs)


def waiting_jobs() -> QuerySet[Job]:
    return Job.objects.filter(state=Job.State.WAITING, is_held=False).order_by("priority", "lane", "id")


def _from_now(seconds: float) -> CombinedExpression:
    # This is the database's clock, so the workers' clocks need not agree.
    return Now() + timedelta(seconds=seconds)


def claim(available: QuerySet[Job], most: int) -> list[Job]:
    """Leases the first available job, and the other jobs of its kind among the first `most`."""
    with transaction.atomic(savepoint=False):
        jobs = list(available.select_related("match").select_for_update(skip_locked=True, of=["self"])[:most])
        # A job that has failed before goes alone, so that it cannot make other jobs fail too.
        if jobs and jobs[0].failures:
            jobs = jobs[:1]
        else:
            jobs = [job for job in jobs if job.kind == jobs[0].kind and not job.failures]
        prefetch_related_objects([job.match for job in jobs if job.match], named_seats())
        lease = secrets.token_hex(16)
        Job.objects.filter(pk__in=[job.pk for job in jobs]).update(
            state=Job.State.LEASED, lease=lease, due_at=_from_now(settings.ARENA_LEASE_SECONDS)
        )
    for job in jobs:
        job.lease = lease
    return jobs


def watch(jobs: QuerySet[Job]) -> Callable[[], bool]:
    """Returns a function like `jobs.exists` whose SQL is compiled once, so it is cheap to call often."""
    sql, parameters = jobs.values("pk")[:1].query.sql_with_params()

    def exists() -> bool:
        with connection.cursor() as cursor:
            cursor.execute(sql, parameters)
            return bool(cursor.fetchall())

    return exists


def renew(lease: str) -> None:
    Job.objects.filter(lease=lease).update(due_at=_from_now(settings.ARENA_LEASE_SECONDS))


def release(jobs: QuerySet[Job]) -> None:
    """The leased jobs go back into the queue, and no failure is counted."""
    jobs.filter(state=Job.State.LEASED).update(state=Job.State.WAITING, lease="", due_at=None)


def finish(jobs: Sequence[Job]) -> set[int]:
    """Deletes the jobs of one claim that are still under its lease, and returns their ids.

    The caller stores results in the same transaction and only for those ids, so each is stored exactly once.
    """
    _lock_tournaments(jobs)
    held = Job.objects.filter(pk__in=[job.pk for job in jobs], lease=jobs[0].lease)
    ids = set(held.select_for_update().values_list("pk", flat=True))
    Job.objects.filter(pk__in=ids).delete()
    return ids


def _lock_tournaments(jobs: Sequence[Job]) -> None:
    """Cancelling locks a tournament before its jobs. The same order here prevents a deadlock."""
    ids = {job.tournament_id for job in jobs if job.tournament_id}
    if ids and connection.features.has_select_for_update:
        list(
            Tournament.objects.select_for_update(no_key=True)
            .filter(pk__in=ids)
            .order_by("pk")
            .values_list("pk")
        )


@transaction.atomic
def fail(job: Job, error: str, only_if: Q | None = None) -> None:
    """The platform failed at a leased job. The job is retried after ever longer waits, and then set aside."""
    failures = min(job.failures + 1, MOST_FAILURES)
    # The ladder stands still without fits, and no organiser can mend a fit, so fits are tried for ever.
    is_given_up = failures == MOST_FAILURES and job.kind != JobKind.FIT
    state = Job.State.ASIDE if is_given_up else Job.State.COOLING
    still_leased = Job.objects.filter(only_if or Q(), pk=job.pk, lease=job.lease)
    due_at = _from_now(4 ** (failures - 1) * settings.ARENA_LEASE_SECONDS / 30)
    if still_leased.update(state=state, lease="", failures=failures, error=error[:2000], due_at=due_at):
        logger.warning("%s failure=%d state=%s: %s", job, failures, state, error)
        if state == Job.State.ASIDE and job.match_id:
            Match.objects.filter(pk=job.match_id).update(status=Match.Status.ERROR)


def sweep() -> None:
    """Takes jobs away from dead workers, and queues failed jobs again once their wait is over."""
    is_due = Q(due_at__lt=Now())
    for job in Job.objects.filter(is_due, state=Job.State.LEASED):
        fail(job, "Its worker stopped answering.", only_if=is_due)
    cooled = Job.objects.filter(is_due, state=Job.State.COOLING)
    if cooled.exists():  # Reading first spares SQLite's write lock.
        cooled.update(state=Job.State.WAITING, due_at=None)


@transaction.atomic
def retry(job_ids: Iterable[int]) -> int:
    """Puts jobs that were set aside back into the queue, and returns their number."""
    aside = Job.objects.filter(pk__in=job_ids, state=Job.State.ASIDE)
    Match.objects.filter(job__in=aside).update(status=Match.Status.WAITING)
    return aside.update(state=Job.State.WAITING, failures=0, error="", due_at=None)


def hold(jobs: QuerySet[Job]) -> None:
    jobs.update(is_held=True)


def unhold(jobs: QuerySet[Job]) -> None:
    jobs.update(is_held=False)
