from datetime import timedelta

from django.conf import settings
from django.db import models
from django.db.models.functions import Now

from bots.site.models import Version
from tournaments.site.models.match import Match
from tournaments.site.models.table import Table
from tournaments.site.models.tournament import Tournament


class Job(models.Model):
    """Work that waits: a match, an upload's check, or a bot's turn at a table. It is deleted when done."""

    class Priority(models.IntegerChoices):
        URGENT = 0  # Someone is watching the page.
        NORMAL = 1
        SPARE = 2

    class State(models.TextChoices):
        WAITING = "waiting"
        LEASED = "leased"  # A worker has it, for as long as it renews `due_at`.
        COOLING = "cooling"  # The platform failed at it, and it waits again from `due_at`.
        ASIDE = "aside"  # It failed too often, and waits for an organiser.

    match = models.OneToOneField(Match, models.CASCADE, null=True, related_name="job")
    version = models.OneToOneField(Version, models.CASCADE, null=True, related_name="job")
    table = models.OneToOneField(Table, models.CASCADE, null=True, related_name="job")
    tournament = models.ForeignKey(Tournament, models.CASCADE, null=True, related_name="jobs")

    priority = models.PositiveSmallIntegerField(choices=Priority)
    # Each tournament and each author has a lane. A lane's jobs take consecutive turns from the turn that is
    # being served when they arrive, so lanes alternate however long they are.
    lane = models.CharField(max_length=40)
    turn = models.BigIntegerField()
    # Only house bots take part, so a worker without a sandbox may do it.
    is_trusted = models.BooleanField(default=False)
    # Its tournament is paused.
    is_held = models.BooleanField(default=False)

    state = models.CharField(max_length=10, choices=State, default=State.WAITING)
    lease = models.CharField(max_length=32, blank=True, db_index=True)
    due_at = models.DateTimeField(null=True)
    failures = models.PositiveSmallIntegerField(default=0)
    error = models.TextField(blank=True)

    class Meta:
        indexes = [
            models.Index(fields=["state", "priority", "turn", "id"], name="job_order"),
            models.Index(fields=["lane", "priority", "turn"], name="job_by_lane"),
        ]

    def __str__(self) -> str:
        """As logs name it."""
        if self.match_id:
            return f"match={self.match_id}"
        return f"version={self.version_id}" if self.version_id else f"table={self.table_id}"


class WorkerQuerySet(models.QuerySet["Worker"]):
    def alive(self) -> "WorkerQuerySet":
        return self.filter(seen_at__gt=Now() - timedelta(seconds=settings.ARENA_LEASE_SECONDS))

    def working(self) -> "WorkerQuerySet":
        return self.alive().filter(refusal="")


class Worker(models.Model):
    name = models.CharField(primary_key=True, max_length=200)
    seen_at = models.DateTimeField()
    is_busy = models.BooleanField(default=False)
    # Whether it plays uploads: its self-test passed, or it was told to do without the sandbox.
    plays_uploads = models.BooleanField(default=False)
    # The self-test: each protection and whether it holds, and what is wrong in one line.
    checks = models.JSONField(default=dict)
    sandbox_problem = models.TextField(blank=True)
    # Why it takes no work at all.
    refusal = models.TextField(blank=True)
    jobs_done = models.BigIntegerField(default=0)

    objects = WorkerQuerySet.as_manager()

    def __str__(self) -> str:
        return self.name
