"""These pages show an assignment's own parts, and any contest's extensions."""

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils import timezone

from arena.course import extensions, grades, grading
from arena.course.eligibility import held_notice
from arena.course.models import Student
from arena.course.submissions import Work, work_to_tell_of, works_of, works_under
from arena.operations.receipts import received_at
from arena.services import access, submitting
from arena.services.access import Request, Viewer
from arena.web import choices
from arena.web.forms.base import about
from arena.web.forms.bots import UploadForm
from arena.web.forms.tournaments import AuthorForm, ExtensionForm
from arena.web.scorecards import shown_cards
from arena.web.templatetags.pages import for_staff
from arena.web.views.common import done, submits
from bots.errors import UserError
from bots.site.models import Author, Bot
from bots.site.names import looks_like
from bots.site.versions import versions_by_id
from tournaments.site.contests import references
from tournaments.site.models import Tournament
from tournaments.times import time_text

_RECENT_RUNS = 5


def settings_context(viewer: Viewer, tournament: Tournament) -> dict[str, object]:
    """Returns a gauntlet's references and milestones, for the settings on its page."""
    if not (format := tournament.format).oppositions:
        return {}
    sees_all = access.sees_all(viewer)
    names = references.reference_names(tournament, sees_all)
    hidden_bots = Bot.objects.filter(is_hidden=True, versions__in=format.against)
    return {
        "reference_names": [names[pk] for pk in format.against],
        "milestones": list(
            zip(grades.milestone_titles(tournament, sees_all), format.milestones, strict=True)
        ),
        "hidden_bots": hidden_bots.select_related("author").distinct().order_by("pk") if sees_all else (),
    }


def staff_context(tournament: Tournament) -> dict[str, object]:
    """Tells whether anyone's work can be graded, and how many have submitted to an assignment."""
    if not tournament.is_assignment:
        by_people = tournament.entrants.exclude(bot__author__kind=Author.Kind.HOUSE)
        return {"has_work_to_examine": tournament.is_contest and (tournament.deadline or by_people.exists())}
    # While games are played, the page is redrawn too often to count a large class each time.
    if tournament.status == Tournament.Status.RUNNING:
        return {"has_work_to_examine": True}
    enrolled = set(Student.objects.enrolled().values_list("pk", flat=True))
    submitters = {work.row.user_id for work in works_of(tournament) if work.versions}
    return {
        "has_work_to_examine": True,
        "class_size": len(enrolled),
        "open_extensions": tournament.unfinished_extensions().count(),
        "submitters": len(submitters & enrolled if enrolled else submitters),
    }


def own_context(viewer: Viewer, tournament: Tournament) -> dict[str, object]:
    """Returns what the viewer has submitted to a contest, and their results."""
    work = work_to_tell_of(tournament, viewer.pk)
    context = _practice_context(viewer, tournament, work)
    if work is None or not (tournament.is_assignment or work.deadline > tournament.cutoff or work.is_late):
        return context
    results, graded = grades.results_of([work]), {pick.entry for pick in work.graded}
    (line,) = grades.lines_of(tournament, [work], results)
    versions = versions_by_id(work.versions)
    return context | {
        "own_line": line,
        "own_picks": [(versions[pick.version], pick) for pick in work.picks if pick.version],
        "has_time": timezone.now() < work.deadline and tournament.status != Tournament.Status.CANCELLED,
        "held_notice": line.held_for and held_notice(line.held_for),
        "out_of": grading.full_grade(tournament),
        "own_results": [
            (one, shown_cards(one.played_in, [one.card] if one.card else []))
            for one in results.values()
            if one.entry.pk in graded
        ],
    }


def _practice_context(viewer: Viewer, tournament: Tournament, work: Work | None) -> dict[str, object]:
    has_time = not tournament.started_at or (work is not None and timezone.now() < work.deadline)
    is_cancelled = tournament.status == Tournament.Status.CANCELLED
    if is_cancelled or not (viewer.is_authenticated and has_time and references.practice_format(tournament)):
        return {}
    own = access.visible_bots(viewer).owned_by(viewer).filter(game=tournament.game, is_retired=False)
    runs = tournament.children.filter(
        purpose=Tournament.Purpose.PRACTICE, author__in=Author.objects.including(viewer)
    )
    return {
        "may_practise": True,
        "own_versions": [
            one for one in choices.active_versions(viewer, own) if one.pk not in tournament.format.against
        ],
        "practice_runs": [
            (run, shown_cards(run, run.scorecards.values())) for run in runs.order_by("-pk")[:_RECENT_RUNS]
        ],
    }


def _named_author(request: Request, tournament: Tournament) -> Author:
    return submitting.find_author(tournament, request.GET.get("author", ""), "alone" in request.GET)


def _suggestions() -> list[tuple[str, str]]:
    """Returns what the staff can type, each with the name that they would look for."""
    students = Student.objects.enrolled().order_by("full_name").values_list("student_id", "full_name")
    others = Author.objects.exclude(name="").filter(user__student=None).order_by("name")
    return [*students, *others.values_list("name", "name")]


def _extensions_page(request: Request, pk: int, extension: int = 0) -> HttpResponse:
    """With `?author=`, the page has the forms for that team or person."""
    tournament = access.contest_or_404(request.user, pk)
    author_form = AuthorForm(request.GET if request.GET.get("author") else None)
    context: dict[str, object] = {
        "tournament": tournament,
        "author_form": author_form,
        "extensions": tournament.children.filter(purpose=Tournament.Purpose.EXTENSION)
        .select_related("author__user__student")
        .order_by("pk"),
        "suggestions": _suggestions(),
    }
    if author_form.is_bound:
        try:
            author = _named_author(request, tournament)
        except UserError as error:
            author_form.add_error("author", str(error))
            return render(request, "assignments/extensions.html", context, status=404)
        picks = [pick.bot for work in works_under(tournament, author) for pick in work.picks]
        entered = Bot.objects.filter(pk__in=picks).first()
        context |= {
            "author": author,
            "is_named_by_member": looks_like(author.name) != looks_like(request.GET["author"])
            and author.is_team,
            "form": ExtensionForm.for_page(request),
            "upload_form": UploadForm.for_page(request, name=entered.name if entered else ""),
        }
    return render(request, "assignments/extensions.html", context)


@submits(_extensions_page)
def extend(request: Request, pk: int) -> HttpResponse:
    tournament, deadline = access.contest_or_404(request.user, pk), ExtensionForm.read(request)["deadline"]
    author = _named_author(request, tournament)
    extensions.require_extendable(tournament, author)
    with about("deadline"):
        granted = extensions.grant(tournament, author, deadline, request.user)
    until = time_text(granted.cutoff, granted.time_zone)
    messages.success(request, f"{for_staff(author)} has until {until}.")
    work = works_under(tournament, author)[0]
    if work.picks != work.unextended:
        names = " and ".join(map(str, versions_by_id(work.versions).values()))
        messages.warning(request, f"{names} came after the usual deadline, and now counts.")
    return redirect("extensions", pk)


@submits(_extensions_page)
def take_back(request: Request, pk: int, extension: int) -> HttpResponse:
    granted = get_object_or_404(access.contest_or_404(request.user, pk).extensions(), pk=extension)
    extensions.take_back(granted, request.user)
    return done(request, "The extension is cancelled.", "extensions", pk)


@submits(_extensions_page)
def submit_for(request: Request, pk: int) -> HttpResponse:
    tournament, sent = access.contest_or_404(request.user, pk), UploadForm.read(request)
    author = _named_author(request, tournament)
    place = submitting.submit_file(
        request.user, tournament, author, sent["name"], sent["file"], received_at(request)
    )
    return done(request, "The file is submitted, and counts if it passes its check.", place)
