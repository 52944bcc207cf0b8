"""These pages show the list of matches, and each match's replay."""

import logging

from django.http import Http404, HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import render
from django.utils.html import json_script

from arena.operations.address import site_address
from arena.services import access
from arena.services.documents import match_json
from arena.services.errors import refused
from arena.viewer.analysis import analysed_playback
from arena.viewer.offline import offline_html
from arena.viewer.playback import playback_of
from arena.web.forms.base import about, show_refusal
from arena.web.forms.fields import hint
from arena.web.forms.matches import FilterForm
from arena.web.retried import retry_context
from arena.web.views.analyses import offer
from arena.web.views.common import fetch_page
from bots.errors import UserError
from bots.site.models import Version
from engines.registry import find_game
from tournaments.modes import mode_of
from tournaments.play.replays import Json
from tournaments.play.reports import Report
from tournaments.site.games import analyses
from tournaments.site.games.search import Search
from tournaments.site.models import Match, Recording, Tournament, known_game
from tournaments.site.queue.waiting import queue_status_for

_LONGEST_MENU = 300


def _search(request: HttpRequest) -> Search:
    wanted = FilterForm.read(request)
    wanted["game"] = wanted["game"] and access.known_game_or_404(wanted["game"]).name
    wanted["counted"] = wanted["counted"] and bool(wanted["version"])
    with about("bot"):  # A result or an opponent needs a bot.
        return access.search_for(request.user, Search(**wanted))


def _filters(request: HttpRequest, search: Search) -> dict[str, object]:
    viewer = request.user
    versions = Version.objects.filter(bot__in=access.visible_bots(viewer))
    versions = versions.select_related("bot__author").defer("log", "detail")
    chosen = versions.in_bulk([search.version or 0, search.against or 0])
    version = chosen.get(search.version or 0)
    bot = search.bot or (version and version.bot_id) or 0
    bots = access.visible_bots(viewer).exclude(game="").select_related("author")
    # The filter's own bots are always offered, however long the list of all is.
    offered = {
        *bots.listed().order_by("is_retired", "pk")[:_LONGEST_MENU],
        *bots.filter(pk__in=[bot, search.opponent or 0]),
    }
    own_versions = set(
        versions.filter(bot=bot, status=Version.Status.READY).order_by("-number")[:_LONGEST_MENU]
    )
    return {
        "form": FilterForm.for_page(request),
        "chosen_bot": bot,
        "bots": sorted(offered, key=lambda b: (b.game, b.author.name.casefold(), b.name.casefold())),
        "versions": sorted(own_versions | ({version} if version else set()), key=lambda v: -v.number),
        "against": chosen.get(search.against or 0),
        "tournament": access.visible_tournaments(viewer).filter(pk=search.tournament or 0).first(),
    }


def match_list(request: HttpRequest) -> HttpResponse:
    try:
        search = _search(request)
    except UserError as error:
        show_refusal(request, error)
        # The form keeps these two, or the corrected filter would search the whole site without a word.
        kept = Search(tournament=hint(request.GET, "tournament"), bot=hint(request.GET, "bot"))
        return refused(render(request, "matches/list.html", _filters(request, kept)), error)
    context = {
        "page": fetch_page(request, search.page),
        "total": search.quick_count(),
        "is_counted": search.counted,
        "is_filtered": search != Search(),
    }
    return render(request, "matches/list.html", context | _filters(request, search))


def _winnable(match: Match) -> list[bool | None]:
    game = find_game(match.game)
    if not game.is_coop:
        return []
    recording = match.recording
    if recording.winnable is None:
        recording.winnable = game.winnable(recording.replay.states())
        Recording.objects.filter(pk=match.pk).update(winnable=recording.winnable)
    return list(recording.winnable)


def _playback(match: Match, report: Report) -> Json:
    analysis = analyses.kept(match)
    return analysed_playback(report, analysis) if analysis else playback_of(report, _winnable(match))


def match_context(request: HttpRequest, match: Match, is_glimpse: bool = False) -> dict[str, object]:
    """A finished match has a `playback`, or else an `obstacle` and only its list of actions.

    A glimpse, as on the front page, has no logs or analysis, and does not say which positions could be won.
    """
    game = known_game(match.game)
    context: dict[str, object] = {"match": match, "game": game}
    if match.status != Match.Status.FINISHED:
        return context | {"queue_status": queue_status_for(match=match)}
    report = access.finished_report(request.user, match, with_logs=not is_glimpse)
    context |= {
        "report": report,
        "replay": report.replay,
        "result": mode_of(game).result_sentence(game, report.outcome),
    }
    if report.replay.obstacle:
        return context | {"obstacle": report.replay.obstacle}
    try:
        playback = playback_of(report, with_views=False) if is_glimpse else _playback(match, report)
        return context | {"playback": json_script(playback), "analysis": playback.get("analysis")}
    except Exception:  # A mistake in one game's engine must not close the front page.
        logging.getLogger(__name__).exception("match=%d cannot be drawn", match.pk)
        return context | {"obstacle": f"{game.title} could not draw this game. Tell an organiser."}


def match_page(request: HttpRequest, pk: int) -> HttpResponse:
    match = access.visible_match(request.user, pk)
    context = match_context(request, match) | {
        "tournament": Tournament.objects.filter(pk=match.tournament_id or 0).first(),
        "is_void": match.is_void,
        "site_url": site_address(request),
        "may_debug": any(version.bot.author.includes(request.user) for version in match.versions),
    }
    return render(request, "matches/match.html", context | offer(match) | retry_context(request.user, match))


def played_match(request: HttpRequest, pk: int) -> Match:
    match = access.visible_match(request.user, pk)
    if match.status != Match.Status.FINISHED:
        raise Http404
    return match


def _attachment(match: Match, extension: str) -> dict[str, str]:
    return {"Content-Disposition": f'attachment; filename="game-{match.pk}.{extension}"'}


def download_json(request: HttpRequest, pk: int) -> HttpResponse:
    match = played_match(request, pk)
    return JsonResponse(match_json(request.user, match), headers=_attachment(match, "json"))


def download_html(request: HttpRequest, pk: int) -> HttpResponse:
    match = played_match(request, pk)
    report = access.finished_report(request.user, match)
    if report.replay.obstacle:
        raise Http404
    analysis = analyses.kept(match)
    page = offline_html(report, None if analysis else _winnable(match), analysis=analysis)
    return HttpResponse(page.encode(errors="replace"), headers=_attachment(match, "html"))
