from django.http import HttpResponse, StreamingHttpResponse
from django.shortcuts import get_object_or_404
from ninja import Field, File, Form, Router, UploadedFile

from arena.accounts import access
from arena.accounts.access import Request, Role, requires
from arena.api.common import Body, Id, paged
from arena.api.schemas.assignments import MarkOut
from arena.api.schemas.tournaments import TournamentOut
from arena.api.tournament_settings import Time
from arena.course import grades
from arena.course.grades import GradeLine
from arena.operations.receipts import received_at
from arena.services import actions, assignments, downloads
from tournaments.site.contests import extensions
from tournaments.site.models import Tournament

router = Router(tags=["assignments and marks"])


class NewExtension(Body):
    author: str = Field(description="A team's name, an account's, or a student number.")
    alone: bool = Field(False, description="For that person, and not for their team.")
    deadline: Time


class OneVersion(Body):
    version: Id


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
    author = assignments.find_author(tournament, wanted.author, wanted.alone)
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
    return extensions.submit_for(tournament, version, request.user, received_at(request))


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
    found = assignments.find_author(tournament, author, alone)
    return assignments.submit_file(request.user, tournament, found, name, file, received_at(request))


@router.get("/tournaments/{int:id}/marks", response=list[MarkOut])
@requires(Role.STAFF)
@paged
def list_marks(request: Request, id: int) -> list[GradeLine]:
    return grades.grade_lines(access.contest_or_404(request.user, id))


@router.get("/tournaments/{int:id}/gradebook.csv")
@requires(Role.STAFF)
def export_gradebook(request: Request, id: int) -> StreamingHttpResponse:
    """The class list's own identifying columns and the final marks, for Canvas, Moodle or Blackboard."""
    return downloads.tournament_gradebook(access.contest_or_404(request.user, id))
