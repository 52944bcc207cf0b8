"""This module tells a person why their job is waiting."""

from collections import Counter
from dataclasses import dataclass
from typing import Literal

from django.db.models import Count, Min, Model, QuerySet

from bots.site import disk
from engines.registry import all_games
from tournaments.job_kinds import JobKind
from tournaments.site import queue
from tournaments.site.models import Job, SchedulerBeat, Worker

Priority = Job.Priority

NO_SCHEDULER = (
    "The site cannot update uploads, games and standings at the moment. "
    "If this lasts more than a minute, tell an organiser that the scheduler has stopped."
)
_CANNOT_WORK = "The site cannot check uploads or play games at the moment."

_KINDS: dict[str, str] = {
    JobKind.CHECK: "upload check",
    JobKind.TURN: "bot's turn",
    JobKind.FIT: "rating update",
    JobKind.ANALYSIS: "analysis",
    JobKind.COPYING: "copying report",
}
_PLURALS = {"analysis": "analyses"}
_MATCHES: dict[int, str] = {
    Priority.TEST: "test game",
    Priority.TOURNAMENT: "tournament game",
    Priority.COMPARISON: "comparison game",
    Priority.PLACEMENT: "leaderboard game",
    Priority.SPARE: "leaderboard game",
}


@dataclass(frozen=True, slots=True)
class QueueStatus:
    state: Literal["waiting", "running", "paused", "error"]
    # A waiting job's position counts from 1, and assumes that all jobs take equally long.
    position: int | None
    # The person who waits is shown this text.
    text: str


def queue_status_for(**subject: Model) -> QueueStatus | None:
    """The keyword names what the job is for: a `match`, a `version` or a `human_game`."""
    return queue_status_of(Job.objects.filter(**subject).first())


def hold_up(jobs: QuerySet[Job]) -> str:
    """Says why the first of these jobs waits. The text is empty if any is running, or if none waits."""
    first = queue.waiting_jobs().filter(pk__in=jobs).first()
    queue_status = None if jobs.filter(state=Job.State.LEASED).exists() else queue_status_of(first)
    return queue_status.text if queue_status else ""


def queue_status_of(job: Job | None) -> QueueStatus | None:
    if job is None:
        return None
    if job.state == Job.State.ASIDE:
        return QueueStatus(
            "error", None, "The site failed at this. No bot caused the failure. An organiser can retry it."
        )
    workers = list(Worker.objects.working().only("kinds", "games", "libraries", "plays_uploads"))
    if job.state == Job.State.LEASED and workers:
        return QueueStatus("running", None, "The site is working on it now.")
    if job.game and job.game not in all_games():
        return QueueStatus("paused", None, "This game is not installed on the site now. Nothing is lost.")
    if job.is_held:
        return QueueStatus("paused", None, "The tournament is paused.")
    if workers and not any(worker.has_libraries_for(job) for worker in workers):
        needed = " and ".join(job.libraries.split())
        return QueueStatus(
            "paused",
            None,
            f"A bot needs {needed}, which the site does not have at the moment. Nothing is lost.",
        )
    ahead = _ahead_of(job)
    position = ahead.total() + 1
    text = f"It is number {position:,} in line, behind {_listed(ahead)}." if ahead else "It is next in line."
    return QueueStatus(
        "waiting", position, f"{text} {_obstacle(job, workers) or _in_hand(job, is_next=not ahead)}".strip()
    )


def _obstacle(job: Job, workers: list[Worker]) -> str:
    takers = [worker for worker in workers if worker.takes(job)]
    if not workers:
        return absence_of_workers() + " Nothing is lost."
    if not SchedulerBeat.is_alive():
        return f"{NO_SCHEDULER} Nothing is lost."
    if not takers:
        return "The site cannot do this kind of work at the moment. Nothing is lost."
    if not job.is_trusted and not any(worker.plays_uploads for worker in takers):
        return "The site has no working sandbox to run bots in at the moment. Nothing is lost."
    if job.state == Job.State.COOLING:
        return "The site failed at this, and will try again shortly. No bot caused the failure."
    return ""


def absence_of_workers() -> str:
    if problem := disk.problem():  # A worker that cannot write cannot say that it is alive.
        return problem
    if refusal := Worker.objects.alive().values_list("refusal", flat=True).first():
        return f"{_CANNOT_WORK} Show this to an organiser: {refusal}"
    return f"{_CANNOT_WORK} If this lasts more than a minute, tell an organiser that no worker is running."


def _ahead_of(job: Job) -> Counter[str]:
    """Counts urgent jobs, and the jobs of the same priority whose turns come before this job's."""
    others = queue.waiting_jobs().exclude(pk=job.pk).order_by()
    rounds = others.filter(priority=job.priority, lane=job.lane, pk__lt=job.pk).count()
    if job.priority != Priority.SPARE:
        others = others.filter(priority__in=[Priority.URGENT, job.priority])
    ahead: Counter[str] = Counter()
    lanes = others.values_list("kind", "priority", "lane").annotate(Count("pk"), Min("pk"))
    for kind, priority, lane, count, oldest in lanes:
        turns = rounds + (lane != job.lane and oldest < job.pk)
        ahead[_noun(kind, priority)] += min(count, turns) if priority == job.priority else count
    return +ahead


def _in_hand(job: Job, is_next: bool) -> str:
    leased = Job.objects.filter(state=Job.State.LEASED).values_list("kind", "priority", "lease").distinct()
    in_hand = Counter(_noun(kind, priority) for kind, priority, _ in leased)
    if not in_hand:
        return ""
    text = f"The site is busy with {_listed(in_hand)}."
    goes_first = job.priority == Priority.TOURNAMENT or (job.priority == Priority.URGENT and is_next)
    if not goes_first and queue.waiting_jobs().filter(priority=Priority.TOURNAMENT).exists():
        text += " A running tournament takes more than half of the site's time."
    return text


def _noun(kind: str, priority: int) -> str:
    return _KINDS.get(kind) or _MATCHES[priority]


def _listed(counts: Counter[str]) -> str:
    *others, last = (
        f"{count:,} {noun if count == 1 else _PLURALS.get(noun, f'{noun}s')}"
        for noun, count in counts.most_common()
    )
    return f"{', '.join(others)} and {last}" if others else last
