"""These pages show the staff a contest's submissions, and let them decide about each."""

from functools import cache

from django.contrib.auth.models import User
from django.http import Http404, HttpResponse, StreamingHttpResponse
from django.shortcuts import render

from arena.course import decisions, extensions, gradebook, grades, grading
from arena.course.history import history_of
from arena.operations.receipts import received_at
from arena.services import access, downloads, submitting
from arena.services.access import Request
from arena.web.forms.base import about
from arena.web.forms.course import TeamForm
from arena.web.forms.tournaments import GradeForm, VersionChoiceForm
from arena.web.views.common import done, page_of, submits
from bots.errors import UserError
from bots.site.models import Author
from bots.site.searching import plain
from bots.site.versions import versions_by_id
from tournaments.site.contests import copying
from tournaments.site.models import Entrant, Tournament

_LINES_PER_PAGE = 100
_RECENT_UPLOADS = 50


def grades_page(request: Request, pk: int) -> HttpResponse:
    """`?show=` narrows the list to one group of submissions, `?section=` to a section, and `?q=` by name."""
    tournament = access.contest_or_404(request.user, pk)
    everyone = lines = grades.grade_lines(tournament)
    students = [line.student for line in lines if line.student]
    sections = list(dict.fromkeys(student.section for student in students if student.section))
    if (section := request.GET.get("section", "")) in sections:
        lines = [line for line in lines if line.student and line.student.section == section]
    if wanted := plain(request.GET.get("q", "").strip()):
        lines = [line for line in lines if wanted in plain(line.label)]
    groups = {
        "": lines,
        "doubt": [line for line in lines if line.is_in_doubt],
        "held": [line for line in lines if line.held_for],
        "nothing": [line for line in lines if not line.shown_version],
    }
    page = page_of(request, groups.get(request.GET.get("show", ""), lines), _LINES_PER_PAGE)
    cards = {line.graded.entry.pk: line.graded.card for line in everyone if line.graded and line.graded.card}
    flagged = copying.flagged_pairs(tournament)
    context = {
        "tournament": tournament,
        "page": page,
        "flagged": flagged,
        "flagged_count": len(flagged.keys() & {line.shown_version for line in everyone}),
        "versions": versions_by_id([line.shown_version or 0 for line in page.rows]),
        "counts": {name or "all": len(group) for name, group in groups.items()},
        "sections": sections,
        "section_shown": section,
        "has_students": bool(students),
        "titles": grades.milestone_titles(tournament, with_hidden=True),
        "out_of": grading.full_grade(tournament),
        "awaited": tournament.unfinished_extensions().count(),
        "reference_faults": sum(score.reference_faults for card in cards.values() for score in card.scores),
        "has_gradebook": not grades.gradebook_obstacle(tournament),
        "left_out": cache(gradebook.left_out),
    }
    return render(request, "assignments/grades.html", context)


def gradebook_csv(request: Request, pk: int) -> StreamingHttpResponse:
    tournament = access.contest_or_404(request.user, pk)
    if obstacle := grades.gradebook_obstacle(tournament):
        raise Http404(obstacle)
    return downloads.tournament_gradebook(tournament)


def _contest(request: Request, pk: int, user: int) -> Tournament:
    """Returns the contest, if that user has a submission in it."""
    contest = access.contest_or_404(request.user, pk)
    access.work_or_404(request.user, contest, user)
    return contest


def _submission_page(request: Request, pk: int, user: int) -> HttpResponse:
    contest = access.contest_or_404(request.user, pk)
    work = access.work_or_404(request.user, contest, user)
    (line,) = grades.lines_of(contest, [work])
    account, versions = User.objects.get(pk=user), versions_by_id(work.versions)
    entries = Entrant.objects.filter(pk__in=[pick.entry for pick in (*work.graded, *work.picks)])
    context = {
        "tournament": contest,
        "line": line,
        "account": account,
        "picks": [(versions[pick.version], pick) for pick in work.picks if pick.version],
        "out_of": grading.full_grade(contest),
        "history": history_of(contest, work),
        "uploads": submitting.uploads_of(contest, work)[:_RECENT_UPLOADS],
        "entries": entries.select_related("bot__author", "version__bot__author"),
        "grade_form": GradeForm.for_page(request, grade=work.row.set_grade, reason=work.row.reason),
        "version_form": VersionChoiceForm.for_page(request, with_team=True),
        "team_form": TeamForm.for_page(request),
    }
    return render(request, "assignments/submission.html", context)


@submits(_submission_page)
def set_grade(request: Request, pk: int, user: int) -> HttpResponse:
    contest, sent = _contest(request, pk, user), GradeForm.read(request)
    if "clear" in request.POST:
        decisions.set_grade(contest, user, None, "", request.user)
        return done(request, "The grade comes from the games again.", "submission", pk, user)
    if sent["grade"] is None:
        raise UserError("The grade is missing. Type a number.", "grade")
    decisions.set_grade(contest, user, sent["grade"], sent["reason"], request.user)
    return done(request, "The grade is set.", "submission", pk, user)


@submits(_submission_page)
def accept(request: Request, pk: int, user: int) -> HttpResponse:
    decisions.accept(_contest(request, pk, user), user, request.user)
    return done(request, "The version is accepted, and earns its grade.", "submission", pk, user)


@submits(_submission_page)
def choose_version(request: Request, pk: int, user: int) -> HttpResponse:
    contest, sent = access.contest_or_404(request.user, pk), VersionChoiceForm.read(request)
    row = access.work_or_404(request.user, contest, user).row
    team = Author.objects.filter(pk=row.shared_with or 0).first() if sent["with_team"] else None
    author = team or Author.objects.personal(row.user)
    version = access.visible_version(request.user, sent["version"])
    extensions.require_extendable(contest, author)
    with about("version"):
        decisions.choose_version(contest, author, version, request.user, received_at(request))
    return done(request, f"{version} is submitted for {author}.", "submission", pk, user)


@submits(_submission_page)
def change_team(request: Request, pk: int, user: int) -> HttpResponse:
    submitting.change_team(request.user, _contest(request, pk, user), user, TeamForm.read(request)["team"])
    return done(
        request,
        "The student now has that team's submission. Their other grades stay as they are.",
        "submission",
        pk,
        user,
    )
