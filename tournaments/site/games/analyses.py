"""Queues the analysis of a finished match or a person's game, keeps it, and says how it stands."""

from dataclasses import dataclass
from enum import StrEnum
from typing import Any, NamedTuple

from django.db import transaction

from bots.analysts import Analysis
from bots.errors import UserError
from engines.registry import all_games
from tournaments.job_kinds import JobKind
from tournaments.play.analysis import game_obstacle
from tournaments.site import queue
from tournaments.site.models import HumanGame, Job, Match, StoredAnalysis
from tournaments.site.queue.waiting import QueueStatus, queue_status_of

Subject = Match | HumanGame


class Stage(StrEnum):
    UNASKED = "unasked"
    WAITING = "waiting"  # The job is queued, or a worker has it.
    DONE = "done"
    FAILED = "failed"  # The analysis can be asked for again.


@dataclass(frozen=True, slots=True)
class Progress:
    stage: Stage
    analysis: Analysis | None = None
    job: Job | None = None
    # The error is for organisers only, since it may name the server's files.
    error: str = ""

    @property
    def may_be_asked_for(self) -> bool:
        return self.stage in (Stage.UNASKED, Stage.FAILED)

    @property
    def queue_status(self) -> QueueStatus | None:
        return queue_status_of(self.job)


class Finding(NamedTuple):
    """What a worker brings back: an analysis, or else an error."""

    stored_id: int
    analysis: Analysis | None
    error: str = ""


def obstacle(subject: Subject) -> str:
    """Says why this game cannot be analysed, or returns an empty string."""
    if reason := game_obstacle(subject.game):
        return reason
    if not (subject.is_over if isinstance(subject, HumanGame) else subject.status == Match.Status.FINISHED):
        return "This game is not over. Ask for the analysis when the game has ended."
    if subject.rules_version != all_games()[subject.game].rules_version:
        return "This game was played under another version of the rules, so it cannot be analysed."
    return ""


def _key(subject: Subject) -> dict[str, Any]:
    return {"human_game" if isinstance(subject, HumanGame) else "match": subject}


def progress_of(subject: Subject) -> Progress:
    if reason := obstacle(subject):
        raise UserError(reason)
    # The job is read in the same query, or a result that is stored in between would look like a failure.
    stored = StoredAnalysis.objects.select_related("job").filter(**_key(subject)).first()
    if stored is None:
        return Progress(Stage.UNASKED)
    if stored.findings is not None:
        return Progress(Stage.DONE, Analysis.from_json(stored.findings))
    job: Job | None = getattr(stored, "job", None)
    if job is None or job.is_set_aside:
        return Progress(Stage.FAILED, error=job.error if job else stored.error)
    return Progress(Stage.WAITING, job=job)


def kept(subject: Subject) -> Analysis | None:
    return None if obstacle(subject) else progress_of(subject).analysis


@transaction.atomic
def ask(subject: Subject, lane: str) -> bool:
    """Tells whether this call queued the analysis. An analysis that is done or on its way is left alone."""
    if not progress_of(subject).may_be_asked_for:
        return False
    stored, _ = StoredAnalysis.objects.select_for_update().get_or_create(**_key(subject))
    if not progress_of(subject).may_be_asked_for:  # Someone else asked at the same moment.
        return False
    Job.objects.filter(analysis=stored).delete()
    job = Job(kind=JobKind.ANALYSIS, game=subject.game, analysis=stored, is_trusted=True)
    queue.enqueue([job], Job.Priority.ANALYSIS, lane)
    return True


def store(finding: Finding) -> None:
    stored = StoredAnalysis.objects.filter(pk=finding.stored_id)
    if finding.analysis:
        stored.update(findings=finding.analysis.as_json(), error="")
    else:
        stored.update(error=finding.error)
