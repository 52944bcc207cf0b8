from typing import Literal

from django.db import transaction
from django.http import HttpResponse, StreamingHttpResponse
from django.shortcuts import get_object_or_404
from ninja import Field, File, Form, Router, UploadedFile

from arena.api.common import Body, Id, Reference, paged
from arena.api.schemas.assignments import HappeningOut, MarkOut
from arena.api.schemas.tournaments import TournamentOut
from arena.api.tournament_settings import NewMilestone, Time
from arena.course import decisions, extensions, grades
from arena.course.grades import GradeLine
from arena.course.history import Happening, history_of
from arena.operations.receipts import received_at
from arena.services import access, actions, downloads, submitting
from arena.services.access import Request, Role, requires
from arena.services.formats import changed
from tournaments.formats.gauntlet import MOST_MILESTONES, MOST_REFERENCES
from tournaments.site.contests import regrading
from tournaments.site.models import Tournament

router = Router(tags=["assignments and marks"])


class NewExtension(Body):
    author: str = Field(description="A team's name, an account's, or a student number.")
    alone: bool = Field(False, description="For that person, and not for their team.")
    deadline: Time


class OneVersion(Body):
    version: Id


class Regrading(Body):
    """A member that is left out keeps its value."""

    milestones: list[NewMilestone] = Field([], max_length=MOST_MILESTONES)
    against: list[Reference] = Field([], max_length=MOST_REFERENCES, description="References for no points.")
    starting_points: list[str] = Field([], max_length=MOST_REFERENCES)


_AS_IT_IS = Regrading.model_validate({})


class SubmissionChange(Body):
    mark: float | None = Field(None, description="Sets the grade. Null takes a set grade away again.")
    reason: str = Field("", description="A set grade needs one. The student sees it.")
    accepted: Literal[True] | None = Field(
        None, description="Lets a version that is built on a house bot count."
    )
    team: str | None = Field(None, description="The student gets the submission of the team of this name.")


@router.post("/tournaments/{int:id}/regrade", response=TournamentOut)
@requires(Role.ORGANISER)
def regrade(request: Request, id: int, wanted: Regrading = _AS_IT_IS) -> Tournament:
    """Grades the same submissions again, in place. Games that still apply are kept."""
    tournament = access.contest_or_404(request.user, id)
    values = wanted.model_dump(include=wanted.model_fields_set)
    if "milestones" in values:
        values["milestones"] = [one.wanted(tournament.format.game) for one in wanted.milestones]
    regrading.regrade(tournament, request.user, lambda format: changed(format, values))
    return tournament


def _submission(request: Request, id: int, user: int) -> GradeLine:
    contest = access.contest_or_404(request.user, id)
    return grades.lines_of(contest, [access.work_or_404(request.user, contest, user)])[0]


@router.get("/tournaments/{int:id}/submissions/{int:user}", response=MarkOut)
def get_submission(request: Request, id: int, user: int) -> GradeLine:
    """Your own submission and grade, by your account's id. The staff may ask for anyone's."""
    return _submission(request, id, user)


@router.get("/tournaments/{int:id}/submissions/{int:user}/history", response=list[HappeningOut])
@requires(Role.STAFF)
@paged
def list_history(request: Request, id: int, user: int) -> list[Happening]:
    """What the student sent, what the staff did, and what was graded, oldest first."""
    contest = access.contest_or_404(request.user, id)
    return history_of(contest, access.work_or_404(request.user, contest, user))


@router.patch("/tournaments/{int:id}/submissions/{int:user}", response=MarkOut)
@requires(Role.STAFF)
def change_submission(request: Request, id: int, user: int, change: SubmissionChange) -> GradeLine:
    """To choose another version, use `hand-ins`. Only organisers can change the team."""
    contest = access.contest_or_404(request.user, id)
    access.work_or_404(request.user, contest, user)
    with transaction.atomic():
        if change.team is not None:
            submitting.change_team(request.user, contest, user, change.team)
        if change.accepted:
            decisions.accept(contest, user, request.user)
        if "mark" in change.model_fields_set:
            decisions.set_grade(contest, user, change.mark, change.reason, request.user)
    return _submission(request, id, user)


@router.post("/tournaments/{int:id}/practice", response=TournamentOut)
def start_practice_run(request: Request, id: int, wanted: OneVersion) -> Tournament:
    """Try a version of yours against the visible milestones. Follow it as a tournament."""
    tournament = access.contest_or_404(request.user, id)
    version = access.own_version(request.user, wanted.version)
    return actions.practise(request.user, tournament, version, received_at(request))


@router.post("/tournaments/{int:id}/extensions", response=TournamentOut)
@requires(Role.STAFF)
def grant_extension(request: Request, id: int, wanted: NewExtension) -> Tournament:
    """Answers with the extension, which is a tournament of its own. One that has not started is moved."""
    tournament = access.contest_or_404(request.user, id)
    author = submitting.find_author(tournament, wanted.author, wanted.alone)
    return extensions.grant(tournament, author, wanted.deadline, request.user)


@router.delete("/tournaments/{int:id}/extensions/{int:extension}", response={204: None})
@requires(Role.STAFF)
def take_extension_back(request: Request, id: int, extension: int) -> HttpResponse:
    granted = access.contest_or_404(request.user, id).extensions()
    extensions.take_back(get_object_or_404(granted, pk=extension), request.user)
    return HttpResponse(status=204)


@router.post("/tournaments/{int:id}/hand-ins", response=TournamentOut)
@requires(Role.ORGANISER)
def hand_in_version(request: Request, id: int, wanted: OneVersion) -> Tournament:
    """Makes a version its author's entry, even a late one. Answers with where it plays."""
    tournament = access.contest_or_404(request.user, id)
    version = access.visible_version(request.user, wanted.version)
    return decisions.choose_version(
        tournament, version.bot.author, version, request.user, received_at(request)
    )


@router.post("/tournaments/{int:id}/hand-ins/file", response=TournamentOut)
@requires(Role.ORGANISER)
def hand_in_file(
    request: Request,
    id: int,
    author: Form[str],
    name: Form[str],
    file: File[UploadedFile],
    alone: Form[bool] = False,
) -> Tournament:
    """Uploads the file as that author's bot of that name, and hands it in."""
    tournament = access.contest_or_404(request.user, id)
    found = submitting.find_author(tournament, author, alone)
    return submitting.submit_file(request.user, tournament, found, name, file, received_at(request))


@router.get("/tournaments/{int:id}/marks", response=list[MarkOut])
@requires(Role.STAFF)
@paged
def list_marks(request: Request, id: int) -> list[GradeLine]:
    return grades.grade_lines(access.contest_or_404(request.user, id))


@router.get("/tournaments/{int:id}/gradebook.csv")
@requires(Role.STAFF)
def export_gradebook(request: Request, id: int) -> StreamingHttpResponse:
    """The class list's own identifying columns and the final marks, for the system that it came from."""
    return downloads.tournament_gradebook(access.contest_or_404(request.user, id))
