"""How the platform itself is doing."""

from contextlib import suppress
from datetime import timedelta
from typing import Any

from django.conf import settings
from django.db.models import Count
from django.utils import timezone

from tournaments.site.jobs import queue
from tournaments.site.models import Job, Match, Worker

_LISTED_ERRORS = 100


def status() -> dict[str, Any]:
    """The status page's figures, as JSON values."""
    alive = set(Worker.objects.alive().values_list("pk", flat=True))
    depths = dict(queue.waiting().order_by().values_list("priority").annotate(Count("pk")))
    failed = Job.objects.filter(failures__gt=0)
    return {
        "workers_alive": len(alive),
        "workers": [
            {
                "name": worker.name,
                "alive": worker.name in alive,
                "busy": worker.is_busy,
                "seen_at": worker.seen_at.isoformat(),
                "jobs_done": worker.jobs_done,
                "plays_uploads": worker.plays_uploads,
                "self_test": worker.checks,
                "problem": worker.refusal or worker.sandbox_problem,
            }
            for worker in Worker.objects.order_by("-seen_at")
        ],
        "queue": {priority.name.lower(): depths.get(priority, 0) for priority in Job.Priority},
        "running": Job.objects.filter(state=Job.State.LEASED).count(),
        "games_per_minute": Match.objects.filter(
            finished_at__gt=timezone.now() - timedelta(minutes=1)
        ).count(),
        "set_aside": failed.filter(state=Job.State.ASIDE).count(),
        "errors": [
            {
                "job": job.pk,
                "match": job.match_id,
                "version": job.version_id,
                "table": job.table_id,
                "tournament": job.tournament_id,
                "failures": job.failures,
                "set_aside": job.state == Job.State.ASIDE,
                "error": job.error,
            }
            for job in failed.order_by("-failures", "pk")[:_LISTED_ERRORS]
        ],
    }


def show_life() -> None:
    """A container's health check reads this file's age. Failing to write it must stop nothing."""
    with suppress(OSError):
        (settings.ARENA_DATA / "alive").touch()


def warning() -> str:
    """What every visitor should be told, if anything."""
    workers = list(Worker.objects.working().values_list("plays_uploads", "sandbox_problem"))
    if not workers:
        return "No worker is alive. Uploads and games wait until one starts."
    if not any(plays_uploads for plays_uploads, _ in workers):
        return f"The sandbox does not work here, so only house bots play. {workers[0][1]}"
    return ""
