"""These pages show why a version loses."""

from collections.abc import Iterable, Sequence

from django.http import Http404, HttpResponse, StreamingHttpResponse
from django.shortcuts import redirect, render

from arena.services import access, actions, downloads
from arena.services.access import Request
from arena.services.documents import debug_command
from arena.viewer.analysis import cost_of
from arena.web.live import stamp_from, stamp_seen
from arena.web.retried import latest_attempts
from arena.web.views.common import submits
from bots.site.models import Version
from engines.registry import find_game
from tournaments.modes import mode_of
from tournaments.modes.wording import told
from tournaments.site.games import losses
from tournaments.site.games.analyses import Progress
from tournaments.site.games.losses import OwnMistake
from tournaments.site.models import Job
from tournaments.site.queue.waiting import hold_up


def _version(request: Request, pk: int) -> Version:
    version = access.open_version(request.user, pk)
    if reason := losses.obstacle(version):
        raise Http404(reason)
    return version


def _wait(waiting: Sequence[Progress]) -> dict[str, object]:
    jobs = Job.objects.filter(pk__in=[progress.job.pk for progress in waiting if progress.job])
    return {"waiting": len(waiting), "hold_up": hold_up(jobs)}


def _grouped(mistakes: Sequence[OwnMistake]) -> Iterable[list[OwnMistake]]:
    """A bot often misses the same action turn after turn, and that is one lesson. The order is kept."""
    groups: dict[tuple[int, int, str], list[OwnMistake]] = {}
    for own in mistakes:
        groups.setdefault((own.match.pk, own.mistake.seat, own.mistake.better), []).append(own)
    return groups.values()


def _review(request: Request, version: Version) -> dict[str, object]:
    game, review = find_game(version.bot.game), losses.review(version, request.user)
    attempts = latest_attempts(request.user, [loss.match for loss in review.losses])
    rows = [
        {
            "own": own,
            "label": mode_of(game).blame_words(own.mistake)[0],
            "cost": cost_of(game, own.analysis, own.mistake),
            "better": told(game, own.position, own.mistake.better),
            "played": told(game, own.position, own.mistake.played),
            "repeats": sorted(again.mistake.index + 1 for again in repeats),
            "side": game.seat_name(own.mistake.seat),
            "attempt": attempts.get((own.match.pk, own.mistake.index)),
            "command": debug_command(request, own, counts_from_one=True),
        }
        for own, *repeats in _grouped(review.mistakes)
    ]
    # A summary says "player 2", and the author must be able to tell whether that was their bot.
    sides = {
        loss.match.pk: game.seat_name(loss.match.seat_ids.index(version.pk))
        for loss in review.losses
        if loss.match.seat_ids.count(version.pk) == 1
    }
    shown = {"review": review, "rows": rows, "sides": sides}
    return shown | {"version": version, "game": game, "most": losses.MOST_LOSSES}


def mistakes_page(request: Request, pk: int) -> HttpResponse:
    version = _version(request, pk)
    wait = _wait(losses.waiting_for(version, request.user))
    if (stamp := stamp_from(wait)) == stamp_seen(request):
        return HttpResponse(status=204)
    return render(request, "analyses/mistakes.html", _review(request, version) | wait | {"stamp": stamp})


@submits(mistakes_page)
def analyse_losses(request: Request, pk: int) -> HttpResponse:
    actions.analyse_losses(request.user, _version(request, pk))
    return redirect("mistakes", pk)


def positions(request: Request, pk: int) -> StreamingHttpResponse:
    return downloads.mistake_positions(request.user, _version(request, pk))
