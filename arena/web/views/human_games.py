"""These pages let a person play against bots."""

from django.http import Http404, HttpResponse, JsonResponse
from django.shortcuts import redirect, render

from arena.services import access, actions
from arena.services.access import Request
from arena.services.errors import refused
from arena.viewer.analysis import analysed_playback
from arena.viewer.playback import add_words, playback_of, playback_so_far
from arena.web import choices
from arena.web.forms.base import about
from arena.web.forms.fields import hint
from arena.web.forms.matches import ActionForm, SeatingForm
from arena.web.own_games import Source, human_game_rows, source_of, verdict
from arena.web.views.analyses import offer
from arena.web.views.common import page_of, submits
from arena.web.views.matches import played_match
from bots.errors import UserError
from bots.site.models import Bot
from engines.protocol import Game, State
from tournaments.play.replays import Json
from tournaments.site.games import analyses, human_games
from tournaments.site.games.positions import position_in
from tournaments.site.models import HumanGame, known_game

_GAMES_PER_PAGE = 20


def _wanted_source(request: Request, game: Game[State]) -> Source | None:
    """The person plays on from `?match=`, after `?index=` actions and `?better=` of the better line."""
    if "match" not in request.GET:
        return None
    match = played_match(request, hint(request.GET, "match"))
    if (match.game, match.rules_version) != (game.name, game.rules_version) or not game.can_play_on:
        raise Http404
    return Source(match, hint(request.GET, "index"), hint(request.GET, "better"))


def _seating_page(request: Request, game_name: str) -> HttpResponse:
    game = access.game_or_404(game_name)
    source, state, obstacle = _wanted_source(request, game), None, ""
    match = source.match if source else None
    if source:
        try:
            state = position_in(source.match, source.index, source.better)
        except UserError as error:
            obstacle = str(error)
    wanted = hint(request.GET, "players")
    players = match.players if match else wanted if wanted in game.table_sizes else min(game.table_sizes)
    allowed = Bot.objects.playable().filter(game=game.name)
    companions = choices.active_versions(request.user, allowed)
    # The bot that was asked for is offered, even if menus leave it out.
    asked_for = allowed.filter(active=hint(request.GET, "with")).select_related("active__bot__author")
    companions += [bot.active for bot in asked_for if bot.active and bot.active not in companions]
    anchor = next((v.pk for v in companions if v.bot.is_house and v.bot.name == game.anchor), 0)
    usual = hint(request.GET, "with") or anchor
    played = match.versions if match else []
    willing = [
        version for version in dict.fromkeys(played) if human_games.will_play(version, request.user, game)
    ]
    companions += [version for version in willing if version not in companions]
    proposed = [version.pk if version in willing else usual for version in played] or [usual] * (players - 1)
    form = SeatingForm.for_page(
        request, game, seat=str(state.player if state else 0), bot=list(map(str, proposed))
    )
    sides = [game.seat_name(seat) for seat in range(players)]
    page = page_of(
        request, HumanGame.objects.filter(owner=request.user, game=game.name).order_by("-pk"), _GAMES_PER_PAGE
    )
    context = {
        "game": game,
        "match": match,
        "source": source,
        "obstacle": obstacle,
        "position": str(game.view(state)) if state else "",
        "players": players,
        "sides": sides,
        "seats": list(zip(sides, played, form["bot"].value(), strict=False)),
        "willing": willing,
        "form": form,
        "tables": [table for table in game.tables if table.players == players],
        "picked": form["bot"].value(),
        "companions": companions,
        "page": page,
        "rows": human_game_rows(game, page.rows),
    }
    return render(request, "matches/seating.html", context)


@submits(_seating_page)
def sit_down(request: Request, game_name: str) -> HttpResponse:
    game = access.game_or_404(game_name)
    form, source = SeatingForm.valid(request, game=game), _wanted_source(request, game)
    with about("bot"):
        if source:
            seats = form.seats(source.match.players)
            return redirect(actions.take_over(request.user, source.match, source.index, seats, source.better))
        return redirect(actions.sit_down(request.user, game, form.seats(), form.cleaned_data["variant"]))


def _shown(request: Request, human_game: HumanGame) -> Json:
    view = access.human_game_view(request.user, human_game)
    if view.report is None:
        playback = playback_so_far(human_game.replay, view.names, human_game.human_seat, human_game.faults)
    elif analysis := analyses.kept(human_game):
        playback = analysed_playback(view.report, analysis)
    else:
        playback = playback_of(view.report)
    return {
        "playback": add_words(playback, known_game(human_game.game), view.legal),
        "you": human_game.human_seat,
        "verdict": verdict(
            known_game(human_game.game), human_game, view.report.outcome if view.report else None
        ),
        "legal": view.legal,
        "waiting": view.queue_status.text if view.queue_status else "",
        "is_given_up": view.queue_status is not None and view.queue_status.state == "error",
    }


def table_page(request: Request, pk: int) -> HttpResponse:
    human_game = access.own_human_game(request.user, pk)
    game, source, seat = known_game(human_game.game), source_of(human_game), human_game.human_seat
    context: dict[str, object] = {
        "table": human_game,
        "game": game,
        "side": game.seat_name(seat),
        "source": source,
        "replaced": source.match.versions[seat] if source else None,
        "obstacle": human_game.replay.obstacle,
    }
    if human_game.replay.obstacle:
        context["replay"] = {"actions": access.human_game_view(request.user, human_game).actions}
    else:
        context["shown"] = _shown(request, human_game)
    return render(request, "matches/table.html", context | offer(human_game))


def _act_once(human_game: HumanGame, action: str, seen: int | None) -> HumanGame:
    """The page sends a move again if its answer was lost, so a repeat is no error."""
    try:
        return human_games.act(human_game, action, seen)
    except UserError:
        human_game.refresh_from_db()
        if not human_games.has_taken(human_game, action, seen):
            raise
        return human_game


def table_state(request: Request, pk: int) -> HttpResponse:
    """A POST first takes an action, or resigns with `resign`, or queues a bot's turn again with `retry`."""
    human_game = access.own_human_game(request.user, pk)
    if human_game.replay.obstacle:
        raise Http404
    try:
        if "retry" in request.POST:
            human_games.retry_bot_turn(human_game)
        elif "resign" in request.POST:
            human_game = human_games.resign(human_game)
        elif request.method == "POST":
            human_game = _act_once(human_game, **ActionForm.read(request))
    except UserError as error:
        # The page lists the legal actions itself.
        reason = str(error).partition(" Legal now:")[0]
        return refused(JsonResponse(_shown(request, human_game) | {"error": reason}), error)
    return JsonResponse(_shown(request, human_game))
