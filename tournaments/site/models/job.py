from datetime import timedelta

from django.conf import settings
from django.db import models
from django.db.models.functions import Now
from django.utils import timezone

from bots.site.models import Version
from tournaments.job_kinds import JobKind
from tournaments.site.models.analysis import StoredAnalysis
from tournaments.site.models.copying import CopyReport
from tournaments.site.models.human_game import HumanGame
from tournaments.site.models.match import Match
from tournaments.site.models.tournament import Tournament


class Job(models.Model):
    """Work that waits. It is deleted when done."""

    class Priority(models.IntegerChoices):
        """`jobs/shares.py` says how much of the workers' time each gets."""

        URGENT = 0  # Checks, turns at a table, and fits.
        TEST = 1
        TOURNAMENT = 2
        COMPARISON = 3  # And series.
        PLACEMENT = 4
        SPARE = 5
        ANALYSIS = 6  # And looking for copying.

    class State(models.TextChoices):
        WAITING = "waiting"
        LEASED = "leased"  # A worker has it, for as long as it renews `due_at`.
        COOLING = "cooling"  # The platform failed at it, and it waits again from `due_at`.
        ASIDE = "aside"  # It failed too often, and waits for an organiser.

    kind = models.CharField(max_length=10, choices=[(kind.value, kind.value) for kind in JobKind])
    # Empty for a check, which has yet to find out.
    game = models.CharField(max_length=40, blank=True)
    match = models.OneToOneField(Match, models.CASCADE, null=True, related_name="job")
    version = models.OneToOneField(Version, models.CASCADE, null=True, related_name="job")
    human_game = models.OneToOneField(HumanGame, models.CASCADE, null=True, related_name="job")
    analysis = models.OneToOneField(StoredAnalysis, models.CASCADE, null=True, related_name="job")
    copy_report = models.OneToOneField(CopyReport, models.CASCADE, null=True, related_name="job")
    tournament = models.ForeignKey(Tournament, models.CASCADE, null=True, related_name="jobs")

    priority = models.PositiveSmallIntegerField(choices=Priority)
    # Whose work it is: a tournament's or an author's, say. The lanes of a priority share its time evenly.
    lane = models.CharField(max_length=40)
    # It runs no code but that of trusted authors, so a worker without a sandbox may do it.
    is_trusted = models.BooleanField(default=False)
    # Its tournament is paused.
    is_held = models.BooleanField(default=False)

    state = models.CharField(max_length=10, choices=State, default=State.WAITING)
    lease = models.CharField(max_length=32, blank=True, db_index=True)
    due_at = models.DateTimeField(null=True)
    failures = models.PositiveSmallIntegerField(default=0)
    error = models.TextField(blank=True)

    class Meta:
        indexes = [models.Index(fields=["state", "priority", "lane", "id"], name="job_by_lane")]
        constraints = [
            models.UniqueConstraint("game", condition=models.Q(kind="fit"), name="one_fit_at_a_time")
        ]

    def __str__(self) -> str:
        """As logs name it."""
        subject = self.match_id or self.version_id or self.human_game_id or self.analysis_id
        return f"{self.kind}={subject or self.copy_report_id or self.game}"

    @property
    def is_set_aside(self) -> bool:
        return self.state == self.State.ASIDE


class Lane(models.Model):
    """The time that a lane's jobs have had, as in start-time fair queueing (Goyal, Vin and Cheng, 1996).

    Each priority has a clock that shows the latest `start` of its lanes. The lane that is least ahead of
    that clock goes next, so one that was idle has saved nothing up.
    """

    priority = models.PositiveSmallIntegerField()
    name = models.CharField(max_length=40)
    # Of its latest claim, in seconds on that clock.
    start = models.FloatField(default=0)
    finish = models.FloatField(default=0)
    # What one of its jobs took, most recently.
    job_seconds = models.FloatField(default=1)
    served_at = models.DateTimeField(default=timezone.now)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["priority", "name"], name="one_lane")]

    def __str__(self) -> str:
        return self.name


class WorkerQuerySet(models.QuerySet["Worker"]):
    def alive(self) -> "WorkerQuerySet":
        return self.filter(seen_at__gt=Now() - timedelta(seconds=settings.ARENA_LEASE_SECONDS))

    def working(self) -> "WorkerQuerySet":
        return self.alive().filter(refusal="")

    def taking(self, kind: JobKind) -> "WorkerQuerySet":
        return self.working().filter(kinds__contains=kind)


class Worker(models.Model):
    name = models.CharField(primary_key=True, max_length=200)
    seen_at = models.DateTimeField()
    is_busy = models.BooleanField(default=False)
    # The kinds of job that it takes and the games that it has, each with spaces between them.
    kinds = models.CharField(max_length=200, default="")
    games = models.TextField(default="")
    # The versions that its bots run on.
    python = models.CharField(max_length=40, default="")
    numpy = models.CharField(max_length=40, default="")
    # Whether its engines and analysts are.
    is_compiled = models.BooleanField(default=False)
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

    @property
    def problem(self) -> str:
        return self.refusal or self.sandbox_problem

    def takes(self, job: Job) -> bool:
        return job.kind in self.kinds.split() and job.game in ("", *self.games.split())
