"""These pages let people follow, enter and manage tournaments, comparisons and series."""

from collections import Counter
from functools import partial

from django.contrib import messages
from django.contrib.auth.models import User
from django.db.models import Q
from django.http import FileResponse, Http404, HttpRequest, HttpResponse, StreamingHttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils import timezone

from arena.course import cloning, decisions, extensions, teams
from arena.course.submissions import playing
from arena.operations.receipts import received_at
from arena.services import access, actions, downloads, submitting
from arena.services.access import Request, Viewer
from arena.web.forms.fields import hint
from arena.web.forms.tournaments import DisqualifyForm, ReasonForm, VersionChoiceForm
from arena.web.live import stamp_seen
from arena.web.scoreboard import is_settled, scoreboard, stamp_of
from arena.web.views import assignments
from arena.web.views.common import done, page_of, submits
from bots.errors import UserError
from bots.site.models import Author, Bot, Version
from bots.site.versions import versions_by_id
from tournaments.formats import CHALLENGES, FORMATS
from tournaments.formats.knockout import Knockout
from tournaments.site.contests import controls, entries, reinstating, seeding, setup
from tournaments.site.games.rated import rates_its_matches
from tournaments.site.models import Entrant, Tournament

_CHANGES_SHOWN = 200
_RATINGS_TOLD = {"unrate": "The games are out of the ratings.", "rate": "The games are back in the ratings."}


def tournament_list(request: HttpRequest) -> HttpResponse:
    """Without `?kind=`, the page lists the organisers' tournaments of every kind."""
    tabs = {"": "Tournaments and assignments"} | {kind: format.plural for kind, format in CHALLENGES.items()}
    kind = request.GET.get("kind", "")
    found = (
        Tournament.objects.filter(kind=kind, parent=None)
        if kind in FORMATS
        else Tournament.objects.contests()
    )
    found = found.with_names().order_by("-pk")
    context = {"page": page_of(request, found), "kind": kind if kind in tabs else "", "kinds": tabs}
    return render(request, "tournaments/list.html", context)


def _controls(request: HttpRequest, tournament: Tournament) -> dict[str, object]:
    """Returns the part of the page's context that differs from one viewer to the next."""
    viewer, format = request.user, tournament.format
    context: dict[str, object] = {
        "tournament": tournament,
        "game": format.game,
        "manages": access.manages(viewer, tournament),
        "starts_later": tournament.starts_at > timezone.now(),
        "is_rated": rates_its_matches(tournament),
        "changes": access.visible_changes(viewer, tournament).reverse()[:_CHANGES_SHOWN],
        **assignments.settings_context(viewer, tournament),
    }
    if tournament.is_contest:
        context |= _entry_context(viewer, tournament) | assignments.own_context(viewer, tournament)
    if access.sees_all(viewer):
        context |= assignments.staff_context(tournament)
        out = tournament.entrants.filter(is_disqualified=True)
        context["disqualified"] = out.select_related("bot__author", "version__bot__author")[:_CHANGES_SHOWN]
    if viewer.is_staff and tournament.is_official:
        others = tournament.entrants.filter(is_disqualified=False)
        # An assignment may have thousands of entries, so a student's is handled on their submission's page.
        others = others.filter(bot__author__kind=Author.Kind.HOUSE) if tournament.is_assignment else others
        context["entrants"] = others.select_related("bot__author", "version__bot__author")
        context["form"] = DisqualifyForm.for_page(request)
        context["left_out_of_clone"] = partial(setup.left_out_of_clone, tournament)
        may_seed = format.game.is_installed and not format.is_seeded and Knockout.suits(format.game)
        context["gives_seeds"] = may_seed and seeding.sources(format.game).filter(pk=tournament.pk).exists()
    return context


def _entry_context(viewer: Viewer, tournament: Tournament) -> dict[str, object]:
    """An author who has an extension enters through the tournament's own page too."""
    place = tournament
    if isinstance(viewer, User) and tournament.deadline and not tournament.takes_entries:
        team = teams.team_of(viewer)
        place = extensions.place_for(tournament, viewer, team, timezone.now())
    own_entries = place.entrants.filter(bot__in=Bot.objects.owned_by(viewer))
    context: dict[str, object] = {"takes_entries": place.takes_entries, "is_extended": place != tournament}
    if viewer.is_authenticated and not tournament.is_assignment:
        context["own_entries"] = _versions_playing(viewer, tournament)
    if viewer.is_authenticated and place.takes_entries:
        # If a bot has several entries, an entry that is not disqualified speaks for the bot.
        entered = {entry.bot_id: entry for entry in own_entries.order_by("-is_disqualified")}
        # A bot that is entered is listed whatever has become of it, so that it can be withdrawn.
        listed = Q(is_retired=False, game__in=["", tournament.game]) | Q(pk__in=entered)
        own = Bot.objects.public().owned_by(viewer).select_related("author").filter(listed)
        context["own_bots"] = [(bot, entered.get(bot.pk)) for bot in own.order_by("name")]
        used = Counter(own_entries.values_list("bot__author", flat=True))
        context["full_authors"] = {author for author in used if used[author] >= place.entries_per_author}
    return context


def _versions_playing(viewer: Viewer, tournament: Tournament) -> list[tuple[Bot, Version | None]]:
    """Returns each of the viewer's entries with the version that plays, or would if it started now."""
    picks = playing(tournament, access.own_entries(viewer, tournament).filter(is_disqualified=False))
    versions = versions_by_id([pick.version for pick in picks if pick.version])
    unready = Bot.objects.filter(pk__in=[pick.bot for pick in picks if not pick.version])
    return [*((version.bot, version) for version in versions.values()), *((bot, None) for bot in unready)]


def tournament_page(request: HttpRequest, pk: int, verb: str = "", entrant: int = 0) -> HttpResponse:
    tournament = access.visible_tournament(request.user, pk)
    if (stamp := stamp_of(tournament)) == stamp_seen(request):
        return HttpResponse(status=204)
    context = _controls(request, tournament) | {
        "scoreboard": scoreboard(request, tournament, stamp),
        "stamp": stamp,
        "is_settled": is_settled(tournament),
    }
    return render(request, "tournaments/tournament.html", context)


@submits(tournament_page)
def enter(request: Request, pk: int) -> HttpResponse:
    tournament = access.visible_tournament(request.user, pk)
    bot = access.own_bot(request.user, hint(request.POST, "bot"))
    entry = submitting.enter(request.user, tournament, bot, received_at(request))
    if entry.is_disqualified:
        raise UserError(f"{bot} is disqualified from this tournament, so it does not play. Ask an organiser.")
    if bot.active_id is None:
        advice = "The bot takes part only if an upload from before the deadline passes."
        messages.warning(request, f"{bot} is chosen, but none of its versions has passed its check. {advice}")
        return redirect(tournament)
    playing = (
        f"The organiser has locked {entry.version}, so later uploads will not play."
        if entry.is_locked
        else "The version that you upload or activate last before the deadline will play."
    )
    verb = "submitted" if tournament.is_assignment else "entered"
    return done(request, f"{bot} is {verb}. {playing}", tournament)


@submits(tournament_page)
def withdraw(request: Request, pk: int) -> HttpResponse:
    tournament = access.visible_tournament(request.user, pk)
    bot = access.own_bot(request.user, hint(request.POST, "bot"))
    if submitting.withdraw(request.user, tournament, bot, received_at(request)):
        messages.success(request, f"{bot} is withdrawn.")
    elif tournament.entrants.filter(bot=bot).exists():
        messages.error(request, f"{bot} is disqualified. It does not play, and you cannot withdraw it.")
    else:
        messages.info(request, f"{bot} is not entered.")
    return redirect(tournament)


@submits(tournament_page)
def practise(request: Request, pk: int) -> HttpResponse:
    tournament = access.contest_or_404(request.user, pk)
    version = access.own_version(request.user, VersionChoiceForm.read(request)["version"])
    return redirect(actions.practise(request.user, tournament, version, received_at(request)))


@submits(tournament_page)
def control(request: Request, pk: int, verb: str) -> HttpResponse:
    tournament = access.managed_tournament(request.user, pk)
    if verb not in controls.VERBS:
        raise Http404
    controls.control(tournament, verb, received_at(request), request.user)
    if verb in _RATINGS_TOLD:
        messages.success(request, f"{_RATINGS_TOLD[verb]} The leaderboard will be updated shortly.")
    return redirect(tournament)


@submits(tournament_page)
def clone(request: Request, pk: int) -> HttpResponse:
    source = access.visible_tournament(request.user, pk)
    made = cloning.clone(request.user, source)
    if note := setup.left_out_of_clone(source):
        messages.warning(request, note)
    return redirect(made)


@submits(tournament_page)
def disqualify(request: Request, pk: int) -> HttpResponse:
    tournament = access.managed_tournament(request.user, pk)
    sent = DisqualifyForm.read(request)
    entrant = get_object_or_404(tournament.entrants, pk=sent["entrant"])
    if entrant.is_disqualified:  # The page was an old one.
        raise UserError(
            f"{entrant} is disqualified already. You can edit the reason under Disqualified.", "entrant"
        )
    decisions.disqualify(entrant, sent["reason"], request.user)
    return done(request, f"{entrant} is disqualified.", tournament)


@submits(tournament_page)
def reinstate(request: Request, pk: int, entrant: int) -> HttpResponse:
    tournament = access.managed_tournament(request.user, pk)
    found = get_object_or_404(tournament.entrants, pk=entrant)
    reinstating.reinstate(found, request.user)
    return done(request, f"{found} takes part again.", tournament)


def _entrant(request: Request, pk: int, entrant: int) -> Entrant:
    entrants = access.visible_tournament(request.user, pk).entrants
    return get_object_or_404(entrants, pk=entrant, is_disqualified=True)


def _reason_page(request: Request, pk: int, entrant: int) -> HttpResponse:
    found = _entrant(request, pk, entrant)
    context = {"entrant": found, "form": ReasonForm.for_page(request, reason=found.reason)}
    return render(request, "tournaments/reason.html", context)


@submits(_reason_page)
def reason(request: Request, pk: int, entrant: int) -> HttpResponse:
    found, sent = _entrant(request, pk, entrant), ReasonForm.read(request)
    if "reason" in sent:
        entries.change_reason(found, sent["reason"], request.user)
    return done(request, "The reason is saved.", found.tournament)


def games_csv(request: HttpRequest, pk: int) -> StreamingHttpResponse:
    return downloads.tournament_games(request.user, access.visible_tournament(request.user, pk))


def replays_jsonl(request: HttpRequest, pk: int) -> StreamingHttpResponse:
    tournament = access.visible_tournament(request.user, pk)
    return downloads.tournament_replays(request.user, tournament, request.GET.get("logs") != "false")


def grades_csv(request: Request, pk: int) -> StreamingHttpResponse:
    return downloads.tournament_grades(access.visible_tournament(request.user, pk))


def sources_zip(request: Request, pk: int) -> FileResponse:
    return downloads.tournament_sources(access.visible_tournament(request.user, pk))
