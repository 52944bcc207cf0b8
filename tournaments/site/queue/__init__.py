"""The queue of work. The database is the truth; a broker's message only wakes a worker."""

import logging
import secrets
from collections.abc import Callable, Iterable, Sequence
from datetime import timedelta

from django.conf import settings
from django.db import connection, transaction
from django.db.models import Q, QuerySet
from django.db.models.expressions import CombinedExpression
from django.db.models.functions import Now

from tournaments.job_kinds import JobKind
from tournaments.site.models import Job, Match, Tournament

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
    # The database's clock, so that workers' clocks need not agree.
    return Now() + timedelta(seconds=seconds)


def claim(available: QuerySet[Job], most: int) -> list[Job]:
    """Lease the first of `available`, and those of its kind among the first `most`."""
    with transaction.atomic(savepoint=False):
        jobs = list(available.select_related("match").select_for_update(skip_locked=True, of=["self"])[:most])
        # What has failed before goes alone, so that it cannot drag others down with it.
        if jobs and jobs[0].failures:
            jobs = jobs[:1]
        else:
            jobs = [job for job in jobs if job.kind == jobs[0].kind and not job.failures]
        lease = secrets.token_hex(16)
        Job.objects.filter(pk__in=[job.pk for job in jobs]).update(
            state=Job.State.LEASED, lease=lease, due_at=_from_now(settings.ARENA_LEASE_SECONDS)
        )
    for job in jobs:
        job.lease = lease
    return jobs


def watch(jobs: QuerySet[Job]) -> Callable[[], bool]:
    """Like `jobs.exists`, but compiled once, so that it is cheap enough to ask after every match."""
    sql, parameters = jobs.values("pk")[:1].query.sql_with_params()

    def exists() -> bool:
        with connection.cursor() as cursor:
            cursor.execute(sql, parameters)
            return bool(cursor.fetchall())

    return exists


def renew(lease: str) -> None:
    Job.objects.filter(lease=lease).update(due_at=_from_now(settings.ARENA_LEASE_SECONDS))


def release(jobs: QuerySet[Job]) -> None:
    """Put leased jobs back, with no failure counted."""
    jobs.filter(state=Job.State.LEASED).update(state=Job.State.WAITING, lease="", due_at=None)


def finish(jobs: Sequence[Job]) -> set[int]:
    """Delete those of one claim that are still under its lease, and return their ids.

    Store a result only in the same transaction and only for these: that makes it happen exactly once.
    """
    _lock_tournaments(jobs)
    held = Job.objects.filter(pk__in=[job.pk for job in jobs], lease=jobs[0].lease)
    ids = set(held.select_for_update().values_list("pk", flat=True))
    Job.objects.filter(pk__in=ids).delete()
    return ids


def _lock_tournaments(jobs: Sequence[Job]) -> None:
    """Before their jobs, in the order that cancelling locks them too."""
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
    """The platform failed at a leased job. It is tried again, later each time, and in the end set aside."""
    failures = min(job.failures + 1, MOST_FAILURES)
    # The ladder stands still without fits, and no organiser can mend one, so those are tried for ever.
    is_given_up = failures == MOST_FAILURES and job.kind != JobKind.FIT
    state = Job.State.ASIDE if is_given_up else Job.State.COOLING
    still_leased = Job.objects.filter(only_if or Q(), pk=job.pk, lease=job.lease)
    due_at = _from_now(4 ** (failures - 1) * settings.ARENA_LEASE_SECONDS / 30)
    if still_leased.update(state=state, lease="", failures=failures, error=error[:2000], due_at=due_at):
        logger.warning("%s failure=%d state=%s: %s", job, failures, state, error)
        if state == Job.State.ASIDE and job.match_id:
            Match.objects.filter(pk=job.match_id).update(status=Match.Status.ERROR)


def sweep() -> None:
    """Free what dead workers held, and what has cooled off."""
    is_due = Q(due_at__lt=Now())
    for job in Job.objects.filter(is_due, state=Job.State.LEASED):
        fail(job, "Its worker stopped answering.", only_if=is_due)
    cooled = Job.objects.filter(is_due, state=Job.State.COOLING)
    if cooled.exists():  # Reading first spares SQLite's write lock.
        cooled.update(state=Job.State.WAITING, due_at=None)


@transaction.atomic
def retry(job_ids: Iterable[int]) -> int:
    """Queue jobs that were set aside again. Returns how many."""
    aside = Job.objects.filter(pk__in=job_ids, state=Job.State.ASIDE)
    Match.objects.filter(job__in=aside).update(status=Match.Status.WAITING)
    return aside.update(state=Job.State.WAITING, failures=0, error="", due_at=None)


def hold(jobs: QuerySet[Job]) -> None:
    jobs.update(is_held=True)


def unhold(jobs: QuerySet[Job]) -> None:
    jobs.update(is_held=False)
