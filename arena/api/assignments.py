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

router = Router(tags=["assignments and grades"])


class NewExtension(Body):
    author: str
    """Who gets more time: the name of a team, the name of an account, or a student number. Naming a student
    gives the extension to their team, if they are still in it.
    """
    alone: bool = False
    """Gives the extension only to that student, and not to their team."""
    deadline: Time
    """The new deadline for that team or student."""


class OneVersion(Body):
    version: Id
    """A version's id."""


class Regrading(Body):
    """A member that you leave out keeps its value."""

    milestones: list[NewMilestone] = Field([], max_length=MOST_MILESTONES)
    """The new milestones, which replace all the old ones."""
    against: list[Reference] = Field([], max_length=MOST_REFERENCES)
    """Further reference bots, which are played for no points: version ids or `house:NAME`."""
    starting_points: list[str] = Field([], max_length=MOST_REFERENCES)
    """The house bots that students may build on, as in `["house:mcts"]`."""


_AS_IT_IS = Regrading.model_validate({})


class SubmissionChange(Body):
    """Send only the members that you want to change."""

    mark: float | None = None
    """Sets the grade by hand. Null removes a grade that was set by hand."""
    reason: str = ""
    """Why the grade is set by hand. A grade needs a reason, and the student sees it."""
    accepted: Literal[True] | None = None
    """Accepts a version that is built on a house bot, so that the whole team gets its grade."""
    team: str | None = None
    """A team's name. The student gets that team's submission, in this tournament only. Only organisers may
    send this member.
    """


@router.post("/tournaments/{int:id}/regrade", response=TournamentOut)
@requires(Role.ORGANISER)
def regrade(request: Request, id: int, wanted: Regrading = _AS_IT_IS) -> Tournament:
    """Grade an assignment again.

    For organisers. Use this to correct a milestone or a reference bot. The submissions stay the same, and
    only the missing games are played.
    """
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
    """Get one student's submission and grade.

    For that student and the staff. `user` is the id of the student's account, which `GET /me` gives.
    """
    return _submission(request, id, user)


@router.get("/tournaments/{int:id}/submissions/{int:user}/history", response=list[HappeningOut])
@requires(Role.STAFF)
@paged
def list_history(request: Request, id: int, user: int) -> list[Happening]:
    """List the history of one student's submission.

    For the staff. The history says what the student sent, what the staff did and what was graded, oldest
    first.
    """
    contest = access.contest_or_404(request.user, id)
    return history_of(contest, access.work_or_404(request.user, contest, user))


@router.patch("/tournaments/{int:id}/submissions/{int:user}", response=MarkOut)
@requires(Role.STAFF)
def change_submission(request: Request, id: int, user: int, change: SubmissionChange) -> GradeLine:
    """Set a student's grade, accept their submission or correct their team.

    For the staff. To choose another version for the student, use `POST /tournaments/{id}/hand-ins`.
    """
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
    """Try a version against an assignment's milestones.

    For the bot's owner until the deadline, and for organisers at any time. A practice run gives no grade, and
    students cannot practise against hidden reference bots. The answer is the practice run, which is a
    tournament of its own: follow it with `GET /tournaments/{id}`.
    """
    tournament = access.contest_or_404(request.user, id)
    version = access.own_version(request.user, wanted.version)
    return actions.practise(request.user, tournament, version, received_at(request))


@router.post("/tournaments/{int:id}/extensions", response=TournamentOut)
@requires(Role.STAFF)
def grant_extension(request: Request, id: int, wanted: NewExtension) -> Tournament:
    """Give a team or a student more time.

    For the staff. The answer is the extension, which is a tournament of its own. If the team or student
    already has an extension that has not started, its deadline is moved. An extension that brings no new
    version ends with the status `cancelled`. A knockout has no extensions.
    """
    tournament = access.contest_or_404(request.user, id)
    author = submitting.find_author(tournament, wanted.author, wanted.alone)
    return extensions.grant(tournament, author, wanted.deadline, request.user)


@router.delete("/tournaments/{int:id}/extensions/{int:extension}", response={204: None})
@requires(Role.STAFF)
def take_extension_back(request: Request, id: int, extension: int) -> HttpResponse:
    """Take an extension back.

    For the staff, until the extension starts. `extension` is the extension's id, which
    `GET /tournaments?parent={id}` gives.
    """
    granted = access.contest_or_404(request.user, id).extensions()
    extensions.take_back(get_object_or_404(granted, pk=extension), request.user)
    return HttpResponse(status=204)


@router.post("/tournaments/{int:id}/hand-ins", response=TournamentOut)
@requires(Role.ORGANISER)
def hand_in_version(request: Request, id: int, wanted: OneVersion) -> Tournament:
    """Choose the version that counts as its author's submission.

    For organisers. The version counts even if it came after the deadline. The answer is the tournament in
    which the version plays, which can be an extension.
    """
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
    """Upload a file as a student's submission.

    For organisers. `author` is the name of a team, the name of an account, or a student number. `name` is the
    bot's name, and `file` is a `.py` file or a zip. With `alone`, the file counts only for that student, and
    not for their team. The answer is the tournament in which the new version plays, which can be an
    extension.
    """
    tournament = access.contest_or_404(request.user, id)
    found = submitting.find_author(tournament, author, alone)
    return submitting.submit_file(request.user, tournament, found, name, file, received_at(request))


@router.get("/tournaments/{int:id}/marks", response=list[MarkOut])
@requires(Role.STAFF)
@paged
def list_marks(request: Request, id: int) -> list[GradeLine]:
    """List a tournament's grades.

    For the staff. The list has one item for each student.
    """
    return grades.grade_lines(access.contest_or_404(request.user, id))


@router.get("/tournaments/{int:id}/gradebook.csv")
@requires(Role.STAFF)
def export_gradebook(request: Request, id: int) -> StreamingHttpResponse:
    """Download the grades for your gradebook.

    For the staff, once the tournament has finished. The answer is a CSV file that Canvas, Moodle, Blackboard
    or Brightspace can import. It has the class list's identifying columns and one column of grades. A grade
    that is not final is left empty.
    """
    return downloads.tournament_gradebook(access.contest_or_404(request.user, id))
