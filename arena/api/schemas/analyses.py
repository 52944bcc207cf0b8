from dataclasses import asdict
from typing import Annotated

from django.http import HttpRequest
from ninja import Field, Schema

from arena.api.schemas import one_of
from arena.operations.address import site_address
from arena.services import access
from arena.services.access import Request
from arena.services.documents import debug_command
from bots.analysts import Blame, Judgement
from tournaments.play.analysis import summary, turning_point
from tournaments.play.replays import Json
from tournaments.site.games import analyses
from tournaments.site.games.analyses import Stage, Subject
from tournaments.site.games.losses import OwnMistake, Review
from tournaments.site.queue.waiting import QueueStatus


class MistakeOut(Schema):
    index: int = Field(description="The number of the action, counted from 0.")
    seat: int = Field(description="The player who made the mistake, counted from 0.")
    played: str = Field(description="The action that the player chose.")
    better: str = Field(description="The action that was better.")
    loss: float = Field(
        description="How far the position's `value` fell for that player, from 0 to 2. "
        "Multiply by 50 for the fall in percentage points that pages show."
    )
    line: list[str] = Field(description="The actions that the analysis expects after the better action.")
    blame: Annotated[str, one_of(Blame)]


class _ProgressOut(Schema):
    status: Annotated[str, one_of(Stage)]
    queue: QueueStatus | None
    summary: str = Field(
        description="Names the mistake that mattered most, if any. Empty until `status` is `done`."
    )


class AnalysisOut(_ProgressOut):
    """The analysis of one game. If its `status` is `failed`, you can ask for it again."""

    turning_point: int | None = Field(None, description="The `index` of the mistake that `summary` names.")
    positions: list[Judgement] = Field(
        [],
        description="How the game stood before each action. `value` runs from -1 (a sure loss for the first "
        "player, or the team) to 1 (a sure win). `exact` is true if the value is proved.",
    )
    mistakes: list[MistakeOut] = []
    error: str = Field(description="Why the analysis failed. Only organisers get this text.")


class LossOut(_ProgressOut):
    match: int


class OwnMistakeOut(MistakeOut):
    match: int
    position: str = Field(description="The position before the action.")
    log: str = Field(description="What the bot printed while it chose the action.")
    url: str = Field(description="The address of the replay, at that position.")
    debug: str = Field(description="A command that makes the bot choose this action again on your machine.")


class ReviewOut(Schema):
    losses: list[LossOut] = Field(
        description="The latest lost games whose analysis was asked for, newest first."
    )
    waiting: int = Field(description="How many of those analyses are not finished yet.")
    unanalysed: int = Field(description="How many more games a POST to this address would analyse.")
    mistakes: list[OwnMistakeOut] = Field(
        description="The version's own mistakes, worst first. Bad luck is left out."
    )


def analysis_json(request: HttpRequest, subject: Subject) -> Json:
    """Returns the members of `AnalysisOut`."""
    progress = analyses.progress_of(subject)
    error = progress.error if request.user.is_staff else ""
    shown: Json = {"status": progress.stage, "queue": progress.queue_status, "summary": "", "error": error}
    if (found := progress.analysis) is None:
        return shown
    report = access.finished_report(request.user, subject, with_logs=False)
    turn = turning_point(report, found)
    return shown | found.as_json() | {"summary": summary(report, found), "turning_point": turn and turn.index}


def mistake_url(request: HttpRequest, own: OwnMistake) -> str:
    return f"{site_address(request)}{own.match.get_absolute_url()}#{own.mistake.index}"


def review_json(request: Request, review: Review) -> Json:
    """Returns the members of `ReviewOut`."""
    return {
        "losses": [
            {
                "match": loss.match.pk,
                "status": loss.progress.stage,
                "queue": loss.progress.queue_status,
                "summary": loss.summary,
            }
            for loss in review.losses
        ],
        "waiting": len(review.waiting),
        "unanalysed": review.unanalysed,
        "mistakes": [
            {
                **asdict(own.mistake),
                "match": own.match.pk,
                "position": own.position,
                "log": own.log,
                "url": mistake_url(request, own),
                "debug": debug_command(request, own),
            }
            for own in review.mistakes
        ],
    }
