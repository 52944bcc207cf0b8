"""These pages show an assignment's own parts, and any contest's extensions and grades."""

from django.contrib import messages
from django.contrib.auth.models import User
from django.http import Http404, HttpResponse, StreamingHttpResponse
from django.shortcuts import get_object_or_404, redirect, render

from arena.accounts import access
from arena.accounts.access import Request, Viewer
from arena.course import grades
from arena.operations.receipts import received_at
from arena.services import assignments, downloads
from arena.web import choices
from arena.web.forms.base import about
from arena.web.forms.bots import UploadForm
from arena.web.forms.tournaments import AuthorForm, ExtensionForm, VersionChoiceForm
from arena.web.scorecards import shown_cards
from arena.web.views.common import done, page_of, submits
from bots.errors import UserError
from bots.site.models import Author, Bot
from bots.site.names import looks_like
from tournaments.site.contests import extensions, grading, references
from tournaments.site.contests.credit import credited_authors
from tournaments.site.models import Tournament
from tournaments.times import time_text

_GRADES_PER_PAGE = 200
_RECENT_RUNS = 5
_RECENT_UPLOADS = 50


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


def own_context(viewer: Viewer, tournament: Tournament) -> dict[str, object]:
    """Returns the viewer's own results and practice runs, for an assignment's page."""
    if not (isinstance(viewer, User) and tournament.is_assignment):
        return {}
    credited = [author.pk for author in credited_authors(tournament, only=viewer).values()]
    results = grading.graded_entries(tournament, Author.objects.filter(pk__in=credited))
    context: dict[str, object] = {
        "own_results": [
            (one, shown_cards(one.played_in, [one.card] if one.card else []))
            for one in results
            if one.played_in.started_at
        ]
    }
    authors = Author.objects.including(viewer)
    has_time = (
        not tournament.started_at
        or tournament.extensions().filter(author__in=authors, started_at=None).exists()
    )
    if (
        has_time
        and tournament.status != Tournament.Status.CANCELLED
        and references.practice_format(tournament)
    ):
        own = access.visible_bots(viewer).owned_by(viewer).filter(game=tournament.game, is_retired=False)
        runs = tournament.children.filter(purpose=Tournament.Purpose.PRACTICE, author__in=authors).order_by(
            "-pk"
        )[:_RECENT_RUNS]
        context["may_practise"] = True
        context["own_versions"] = [
            one for one in choices.active_versions(viewer, own) if one.pk not in tournament.format.against
        ]
        context["practice_runs"] = [(run, shown_cards(run, run.scorecards.values())) for run in runs]
    return context


def grades_page(request: Request, pk: int) -> HttpResponse:
    """`?show=` narrows the list to those in doubt or with nothing, and `?section=` to one section."""
    tournament = access.contest_or_404(request.user, pk)
    lines = grades.grade_lines(tournament)
    sections = list(
        dict.fromkeys(line.student.section for line in lines if line.student and line.student.section)
    )
    if (section := request.GET.get("section", "")) in sections:
        lines = [line for line in lines if line.student and line.student.section == section]
    groups = {
        "": lines,
        "doubt": [line for line in lines if line.is_in_doubt],
        "nothing": [line for line in lines if not (line.graded or line.has_late_entry)],
    }
    cards = {line.graded.card.player: line.graded.card for line in lines if line.graded and line.graded.card}
    context = {
        "tournament": tournament,
        "page": page_of(request, groups.get(request.GET.get("show", ""), lines), _GRADES_PER_PAGE),
        "counts": {name or "all": len(group) for name, group in groups.items()},
        "sections": sections,
        "section_shown": section,
        "has_students": any(line.student for line in lines),
        "titles": grades.milestone_titles(tournament, with_hidden=True),
        "out_of": grading.full_grade(tournament),
        "awaited": len(grading.awaited_extensions(tournament)),
        "reference_faults": sum(score.reference_faults for card in cards.values() for score in card.scores),
        "has_gradebook": not grades.gradebook_obstacle(tournament),
    }
    return render(request, "assignments/grades.html", context)


def gradebook_csv(request: Request, pk: int) -> StreamingHttpResponse:
    tournament = access.contest_or_404(request.user, pk)
    if obstacle := grades.gradebook_obstacle(tournament):
        raise Http404(obstacle)
    return downloads.tournament_gradebook(tournament)


def _named_author(request: Request, tournament: Tournament) -> Author:
    return assignments.find_author(tournament, request.GET.get("author", ""), "alone" in request.GET)


def _extensions_page(request: Request, pk: int, extension: int = 0) -> HttpResponse:
    """With `?author=`, the page has the forms for that team or person."""
    tournament = access.contest_or_404(request.user, pk)
    author_form = AuthorForm(request.GET if request.GET.get("author") else None)
    context: dict[str, object] = {
        "tournament": tournament,
        "author_form": author_form,
        "extensions": tournament.children.filter(purpose=Tournament.Purpose.EXTENSION)
        .select_related("author")
        .order_by("pk"),
        "names": Author.objects.exclude(name="").order_by("name").values_list("name", flat=True),
    }
    if author_form.is_bound:
        try:
            author = _named_author(request, tournament)
        except UserError as error:
            author_form.add_error("author", str(error))
            return render(request, "assignments/extensions.html", context, status=404)
        entered = Bot.objects.filter(author=author, entries__tournament=tournament).first()
        context |= {
            "author": author,
            "is_named_by_member": looks_like(author.name) != looks_like(request.GET["author"])
            and author.is_team,
            "uploads": assignments.uploads_of(author, tournament)[:_RECENT_UPLOADS],
            "form": ExtensionForm.for_page(request),
            "version_form": VersionChoiceForm.for_page(request),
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
    messages.success(request, f"{granted.author} has until {time_text(granted.cutoff, granted.time_zone)}.")
    return redirect("extensions", pk)


@submits(_extensions_page)
def take_back(request: Request, pk: int, extension: int) -> HttpResponse:
    granted = get_object_or_404(access.contest_or_404(request.user, pk).extensions(), pk=extension)
    extensions.take_back(granted, request.user)
    return done(request, f"{granted.author} no longer has an extension.", "extensions", pk)


@submits(_extensions_page)
def submit_for(request: Request, pk: int) -> HttpResponse:
    tournament, received = access.contest_or_404(request.user, pk), received_at(request)
    if "version" in request.POST:
        version = access.visible_version(request.user, VersionChoiceForm.read(request)["version"])
        extensions.require_extendable(tournament, version.bot.author)
        with about("version"):
            played_in = extensions.submit_for(tournament, version, request.user, received)
    else:
        sent, author = UploadForm.read(request), _named_author(request, tournament)
        played_in = assignments.submit_file(
            request.user, tournament, author, sent["name"], sent["file"], received
        )
    return done(request, "It is handed in, and plays if it passes its check.", played_in)
