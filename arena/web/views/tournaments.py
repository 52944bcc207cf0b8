"""Tournaments, comparisons and series: following one, entering it, and steering it."""

from django.contrib import messages
from django.http import FileResponse, Http404, HttpRequest, HttpResponse, StreamingHttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.template.loader import render_to_string

from arena.accounts import access
from arena.accounts.access import Request, Role, requires
from arena.api import downloads
from arena.operations.receipts import received_at
from arena.web.forms.tournaments import DisqualifyForm, EntryForm
from arena.web.scoreboard import scoreboard, stamp_of
from arena.web.views.common import nothing_new, page_of, submits
from bots.site.models import Bot
from tournaments.formats import FORMATS
from tournaments.formats.round_robin import RoundRobin
from tournaments.site.models import Tournament
from tournaments.site.organising import entries, marking, setup, steering
from tournaments.site.rated import rates_its_matches


def tournament_list(request: HttpRequest) -> HttpResponse:
    format = FORMATS.get(request.GET.get("kind", ""), RoundRobin)
    found = Tournament.objects.filter(kind=format.kind).defer("summary").order_by("-pk")
    context = {
        "page": page_of(request, found),
        "kind": format.kind,
        "kinds": {kind: offered.plural for kind, offered in FORMATS.items()},
    }
    return render(request, "tournaments/list.html", context)


def _controls(request: HttpRequest, tournament: Tournament) -> dict[str, object]:
    """What differs from one viewer to the next."""
    viewer = request.user
    context: dict[str, object] = {
        "tournament": tournament,
        "game": tournament.format.game,
        "manages": access.manages(viewer, tournament),
        "is_rated": rates_its_matches(tournament),
    }
    own_entries = tournament.entrants.filter(bot__in=Bot.objects.owned_by(viewer))
    if viewer.is_authenticated and not (tournament.started_at or tournament.is_over):
        context["own_pins"] = own_entries.exclude(version=None).select_related("version__bot__author")
    if viewer.is_authenticated and tournament.takes_entries:
        entered = set(own_entries.values_list("bot", flat=True))
        own = (
            Bot.objects.public()
            .owned_by(viewer)
            .select_related("author")
            .filter(is_retired=False, game__in=["", tournament.game])
        )
        context["own_bots"] = [(bot, bot.pk in entered) for bot in own.order_by("name")]
    if viewer.is_staff and tournament.format.is_official:
        entrants = list(tournament.entrants.select_related("bot__author", "version__bot__author"))
        copies = marking.lookalikes(tournament)
        context["entrants"] = [entrant for entrant in entrants if not entrant.is_disqualified]
        context["form"] = DisqualifyForm.to_show(request)
        context["copies"] = [
            (e.version, copies[e.version.pk]) for e in entrants if e.version and e.version.pk in copies
        ]
    return context


def tournament_page(request: HttpRequest, pk: int, verb: str = "") -> HttpResponse:
    tournament = access.visible_tournament(request.user, pk)
    context = _controls(request, tournament) | {
        "scoreboard": scoreboard(request, tournament, stamp_of(tournament))
    }
    return render(request, "tournaments/tournament.html", context)


def live(request: HttpRequest, pk: int) -> HttpResponse:
    """What spectators poll. When the status has changed, the viewer's own controls come along."""
    tournament = access.visible_tournament(request.user, pk)
    stamp, seen = stamp_of(tournament), request.GET.get("seen", "")
    if stamp == seen:
        return nothing_new()
    drawn = scoreboard(request, tournament, stamp)
    if not seen.startswith(tournament.status):
        drawn += render_to_string(
            "tournaments/controls.html", _controls(request, tournament) | {"is_update": True}, request
        )
    return HttpResponse(drawn)


@requires(Role.MEMBER)
@submits(tournament_page)
def enter(request: Request, pk: int) -> HttpResponse:
    tournament = access.visible_tournament(request.user, pk)
    bot = access.own_bot(request.user, EntryForm(request.POST).checked()["bot"])
    entry = entries.enter(tournament, bot, received_at(request))
    playing = (
        f"The organiser has pinned {entry.version}, so later uploads will not play."
        if entry.is_pinned
        else "Its last upload before the deadline that passes the check will play."
    )
    messages.success(request, f"{bot} is entered. {playing}")
    return redirect(tournament)


@requires(Role.MEMBER)
@submits(tournament_page)
def withdraw(request: Request, pk: int) -> HttpResponse:
    tournament = access.visible_tournament(request.user, pk)
    bot = access.own_bot(request.user, EntryForm(request.POST).checked()["bot"])
    entries.withdraw(tournament, bot, received_at(request))
    return redirect(tournament)


@requires(Role.MEMBER)
@submits(tournament_page)
def steer(request: Request, pk: int, verb: str) -> HttpResponse:
    tournament = access.managed_tournament(request.user, pk)
    if verb not in steering.VERBS:
        raise Http404
    steering.steer(tournament, verb, received_at(request))
    return redirect(tournament)


@requires(Role.ORGANISER)
@submits(tournament_page)
def clone(request: Request, pk: int) -> HttpResponse:
    return redirect(setup.clone(request.user, access.visible_tournament(request.user, pk), by_self_play=True))


@requires(Role.MEMBER)
@submits(tournament_page)
def disqualify(request: Request, pk: int) -> HttpResponse:
    tournament = access.managed_tournament(request.user, pk)
    sent = DisqualifyForm(request.POST).checked()
    entrant = get_object_or_404(tournament.entrants, pk=sent["entrant"])
    entries.disqualify(entrant, sent["reason"])
    messages.success(request, f"{entrant} is disqualified.")
    return redirect(tournament)


def games_csv(request: HttpRequest, pk: int) -> StreamingHttpResponse:
    return downloads.tournament_games(access.visible_tournament(request.user, pk))


def replays_jsonl(request: HttpRequest, pk: int) -> StreamingHttpResponse:
    tournament = access.visible_tournament(request.user, pk)
    return downloads.tournament_replays(request.user, tournament, request.GET.get("logs") != "false")


@requires(Role.ORGANISER)
def marks_csv(request: Request, pk: int) -> StreamingHttpResponse:
    return downloads.tournament_marks(access.visible_tournament(request.user, pk))


@requires(Role.ORGANISER)
def sources_zip(request: Request, pk: int) -> FileResponse:
    return downloads.tournament_sources(access.visible_tournament(request.user, pk))
