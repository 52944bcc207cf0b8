"""These views start test games, of the editor's draft or from a position in a replay."""

from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render

from arena.services import access, actions
from arena.services.access import Request
from arena.web import choices
from arena.web.editor_addresses import editor_address, new_bot_address
from arena.web.forms.base import about
from arena.web.forms.bots import DraftForm, PlayOnForm
from arena.web.moments import moment_or_404, opponents_context, other_or_same
from arena.web.repeats.middleware import changed_nothing
from arena.web.retried import attempts_at, retry_context
from arena.web.views.common import submits
from arena.web.views.matches import match_context
from arena.web.views.write import asked_to_log_in, base_of, editor_page, moment_of
from bots.errors import UserError
from bots.faults import Fault, wrong_game_message
from bots.site import editing
from bots.site.versions import require_playable
from engines.registry import all_games, find_game
from tournaments.modes import mode_of
from tournaments.play.analysis import points_of
from tournaments.play.reports import Report
from tournaments.play.results import win_draw_loss
from tournaments.site.games.retries import tested_seat
from tournaments.site.models import Match

_ATTEMPTS_SHOWN = 10


@submits(editor_page)
def test_draft(request: HttpRequest, game_name: str) -> HttpResponse:
    game = access.game_or_404(game_name)
    if not request.user.is_authenticated:
        return asked_to_log_in(request, "test a bot")
    sent, moment = DraftForm.read(request, game=game), moment_of(request, game)
    if moment:
        sent["other"] = other_or_same(request.user, moment, sent["other"])
    match = actions.test_source(request.user, game, **sent, base=base_of(request), moment=moment)
    return test_result(request, match.pk)


def test_result(request: HttpRequest, pk: int) -> HttpResponse:
    match = access.visible_match(request.user, pk)
    context = match_context(request, match)
    if "playback" in context and isinstance(report := context["report"], Report):
        context |= retry_context(request.user, match) | {"answer": _answer(match, report)}
        if report.fault:
            # In a free-for-all, the author's own fault matters most, even if it was not the first.
            own = (fault for fault in report.faults if match.versions[fault.seat] == match.cast[0])
            context |= _about_fault(match, next(own, report.fault))
    return render(request, "parts/test.html", context)


def _answer(match: Match, report: Report) -> str:
    """Says how a test game ended for the tested bot."""
    seat = tested_seat(match).number
    result = win_draw_loss(points_of(report, seat), [seat.result.points for seat in match.seat_list])
    if result == "draw":
        return "Your bot drew."
    if result == "loss" and match.mode.has_many_rivals:
        return "Your bot did not win."
    game = find_game(match.game)
    subject = "Your bot's team" if game.is_coop else f"Your bot ({game.seat_name(seat)})"
    return f"{subject} {'won' if result == 'win' else 'lost'}."


def retry_verdict(request: Request, pk: int) -> HttpResponse:
    context = retry_context(request.user, access.visible_match(request.user, pk))
    return render(request, "analyses/retry.html", context)


def _about_fault(match: Match, fault: Fault) -> dict[str, object]:
    """Says whose fault it was. For a fault of the draft, it adds what the editor can do about it."""
    culprit, game = match.versions[fault.seat], find_game(match.game)
    deed = fault.message[:1].lower() + fault.message[1:]
    if not culprit.bot.is_draft or culprit != match.cast[0]:
        role = mode_of(game).words["opponent"]
        subject = culprit if culprit == match.cast[0] else f"The {role}, {culprit},"
        return {"fault": fault, "headline": f"{subject} {deed}"}
    edited = editing.editable(culprit)
    meant = (other for other in all_games().values() if fault.message == wrong_game_message(other, game))
    return {
        "fault": fault,
        "headline": f"Your bot {deed}",
        "failure": edited and editing.failing_line(fault.detail, edited.path),
        "meant_game": next(meant, None),
    }


def _play_on_page(request: Request, pk: int) -> HttpResponse:
    moment = moment_or_404(request, pk)
    game, match = moment.game, moment.match
    # The usual question is how the newest version of the bot that played there does.
    seated = next(
        (one for one in (moment.player, *match.versions) if one.bot.author.includes(request.user)), None
    )
    own = choices.own_versions(request.user, game.name, first=seated.bot_id if seated else None)
    draft = seated if seated and seated.bot.is_draft else None
    context = {
        "match": match,
        "game": game,
        "moment": moment,
        "position": moment.position,
        "own": own,
        "draft": draft,
        "editor_url": (draft and editor_address(draft, editing.editable(draft), moment))
        or new_bot_address(moment),
        "attempts": attempts_at(request.user, moment, _ATTEMPTS_SHOWN),
        "form": PlayOnForm.for_page(request, game),
    }
    return render(request, "matches/play_on.html", context | opponents_context(request.user, game, moment))


@submits(_play_on_page)
def play_on(request: Request, pk: int) -> HttpResponse:
    moment = moment_or_404(request, pk)
    sent = PlayOnForm.read(request, game=moment.game)
    version = access.own_version(request.user, sent["version"])
    with about("version"):
        require_playable(version, moment.game.name)
    if "in_editor" in request.POST:
        if address := editor_address(version, editing.editable(version), moment, sent["other"]):
            return changed_nothing(redirect(address))
        raise UserError(
            f"The editor cannot open {version}. Either the code is too long, or the editor cannot tell "
            "which file holds the bot. Exactly one file must have a line that begins with “game =”. "
            "Change the bot on your own machine, upload it, and then choose the new version here.",
            "version",
        )
    with about("other"):
        other = other_or_same(request.user, moment, sent["other"])
        return redirect(actions.retry(request.user, version, moment, other))
