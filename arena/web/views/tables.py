"""Play it yourself."""

from django.http import Http404, HttpResponse, JsonResponse
from django.shortcuts import redirect, render
from django.views.decorators.cache import never_cache

from arena.accounts import access, actions
from arena.accounts.access import Request, Role, requires
from arena.api.errors import refused
from arena.viewer.playback import playback_so_far
from arena.web import choices
from arena.web.views.common import hint, number, submits
from bots.errors import UserError
from bots.site.versions import find_version
from engines.protocol import Game, State
from engines.registry import find_game
from tournaments.play.replays import Json
from tournaments.site.models import Match, Table
from tournaments.site.playing import tables

_RECENT_TABLES = 10


def _continued_match(request: Request, game: Game[State]) -> Match | None:
    """The one named by `?match=`, to play on from after `?index=` of its actions."""
    if "match" not in request.GET:
        return None
    match = access.visible_match(request.user, hint(request.GET, "match"))
    if match.game != game.name or match.status != Match.Status.FINISHED:
        raise Http404
    return match


def _seating_page(request: Request, game: str) -> HttpResponse:
    rules = access.game_or_404(game)
    match, index, state = _continued_match(request, rules), hint(request.GET, "index"), None
    if match:
        states = match.recording.replay.states()
        state = states[min(index, len(states) - 1)]
    wanted = hint(request.GET, "players")
    players = match.players if match else wanted if wanted in rules.table_sizes else min(rules.table_sizes)
    companions = choices.active_versions(request.user, tables.companions(request.user, rules.name))
    anchor = next((v.pk for v in companions if v.bot.is_house and v.bot.name == rules.anchor), 0)
    usual = hint(request.GET, "with") or anchor
    context = {
        "game": rules,
        "match": match,
        "index": index,
        "position": str(rules.view(state)) if state else "",
        "players": players,
        "sides": [rules.seat_name(seat) for seat in range(players)],
        "own_seat": hint(request.POST, "seat") if request.POST else state.player if state else 0,
        "picked": request.POST.getlist("bot") or [str(usual)] * (players - 1),
        "companions": companions,
        "recent": Table.objects.filter(owner=request.user, game=rules.name).order_by("-pk")[:_RECENT_TABLES],
    }
    return render(request, "matches/seating.html", context)


@requires(Role.MEMBER)
@submits(_seating_page)
def sit_down(request: Request, game: str) -> HttpResponse:
    rules, names = access.game_or_404(game), request.POST.getlist("bot")
    own_seat = min(number(request.POST, "seat") or 0, len(names))
    others = [find_version(name, rules.name) for name in names]
    seats = [*others[:own_seat], None, *others[own_seat:]]
    if match := _continued_match(request, rules):
        return redirect(actions.take_over(request.user, match, hint(request.GET, "index"), seats))
    return redirect(actions.sit_down(request.user, rules, seats, request.POST.get("variant", "")))


def _shown(request: Request, table: Table) -> Json:
    view = access.table_view(request.user, table)
    return {
        "playback": playback_so_far(table.replay, view.names, view.report),
        "you": table.human_seat,
        "legal": view.legal,
        "waiting": view.place.text if view.place else "",
    }


@never_cache
@requires(Role.MEMBER)
def table_page(request: Request, pk: int) -> HttpResponse:
    table = access.own_table(request.user, pk)
    context = {"table": table, "game": find_game(table.game), "shown": _shown(request, table)}
    return render(request, "matches/table.html", context)


@never_cache
@requires(Role.MEMBER)
def table_state(request: Request, pk: int) -> HttpResponse:
    """A POST takes an action first."""
    table = access.own_table(request.user, pk)
    try:
        if request.method == "POST":
            table = tables.act(table, request.POST.get("action", ""), number(request.POST, "seen"))
    except UserError as refusal:
        return refused(JsonResponse(_shown(request, table) | {"error": str(refusal)}), refusal)
    return JsonResponse(_shown(request, table))
