"""These pages show a knockout's match-ups, and the show that reveals them."""

from dataclasses import dataclass

from django.contrib.auth.models import AnonymousUser
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils.html import json_script

from arena.services import access
from arena.services.access import Request
from arena.viewer.playback import playback_of
from arena.web.forms.fields import hint
from arena.web.templatetags.brackets import Contestant, boxes
from arena.web.views.common import done, fetch_page, submits
from arena.web.views.tournaments import tournament_page
from bots.errors import UserError
from engines.protocol import Score
from tournaments.formats.match_ups import Basis, MatchUp
from tournaments.modes.duel import both_scores
from tournaments.site.contests import revealing
from tournaments.site.models import Match, Tournament
from tournaments.site.models.match import MatchQuerySet

# More games would not fit on one line of the show.
_LISTED_GAMES = 24


@dataclass(frozen=True, slots=True)
class Contender:
    """A contender is one side of a match-up on the stage. `game` is its place among the games shown."""

    side: Contestant
    game: int = 0
    seat: int = 0
    seat_name: str = ""
    # The drawing's list of scores has this side's score at this place.
    score_index: int = 0
    final_score: Score = 0


def match_up_page(request: HttpRequest, pk: int, number: int) -> HttpResponse:
    tournament = access.visible_tournament(request.user, pk)
    match_ups = tournament.match_ups
    if not (match_up := next((match_up for match_up in match_ups if match_up.number == number), None)):
        raise Http404("This tournament has no such match-up.")
    ids = revealing.match_ids(tournament)
    matches = access.visible_matches(request.user, tournament).with_seats().order_by("pk")

    def fetch(offset: int, limit: int) -> list[Match]:
        return list(matches.filter(pk__in=[ids[place] for place in match_up.games[offset : offset + limit]]))

    context = {
        "tournament": tournament,
        "game": tournament.format.game,
        "match_up": match_up,
        "box": boxes(tournament, [match_up])[0],
        "page": fetch_page(request, fetch),
        "deciding": [ids[place] for place in match_up.deciding],
        "may_change": not match_up.decided_by and (tournament.keeps_secrets or not tournament.is_over),
    }
    return render(request, "knockout/match_up.html", context)


def _to_present(request: Request, pk: int) -> Tournament:
    tournament = access.visible_tournament(request.user, pk)
    try:
        revealing.played_knockout(tournament)
    except UserError as error:
        raise Http404(str(error)) from None
    if tournament.status != Tournament.Status.FINISHED:
        raise Http404("This knockout was cancelled, so it has no show.")
    return tournament


def show(request: Request, pk: int) -> HttpResponse:
    """The show goes on where the revealing stopped. With no secret left, `?told=` says where."""
    tournament = _to_present(request, pk)
    told = tournament.ties_revealed if tournament.keeps_secrets else hint(request.GET, "told")
    return render(request, "knockout/show.html", {"tournament": tournament, "told": told})


def scenes(request: Request, pk: int, told: int) -> HttpResponse:
    """A POST first reveals that many match-ups. Of the sealed ones, only the next is ever sent."""
    tournament = _to_present(request, pk)
    if request.method == "POST":
        revealing.reveal(tournament, told, request.user)
    if tournament.keeps_secrets and told > tournament.ties_revealed:
        raise Http404("The earlier match-ups are still sealed. Reveal them first.")
    match_ups, later = (
        revealing.bracket_after(tournament, told),
        revealing.bracket_after(tournament, told + 1),
    )
    coming = next((match_up for match_up in later if match_up.number == told + 1), None)
    context: dict[str, object] = {"tournament": tournament, "game": tournament.format.game, "ties": match_ups}
    if coming is None:
        return render(
            request,
            "knockout/scenes.html",
            context | {"focus": match_ups[-1], "standings": tournament.standings},
        )
    context |= {
        "focus": next(match_up for match_up in match_ups if match_up.number == coming.number),
        "round_ends": max(match_up.number or 0 for match_up in match_ups if match_up.title == coming.title),
    }
    return render(request, "knockout/scenes.html", context | _stage(tournament, coming))


def _stage(tournament: Tournament, match_up: MatchUp) -> dict[str, object]:
    """A walkover has no game to show, and neither has a match-up that cannot be drawn any more."""
    box, ids, game = boxes(tournament, [match_up])[0], revealing.match_ids(tournament), tournament.format.game
    matches = [Match.objects.with_seats().get(pk=ids[place]) for place in match_up.deciding]
    # The audience must not see any bot's logs, whoever presents the show.
    reports = [access.finished_report(AnonymousUser(), match, with_logs=False) for match in matches]
    context: dict[str, object] = {
        "match_up": match_up,
        "box": box,
        "contenders": list(map(Contender, box.sides)),
    }
    if (
        len(match_up.games) <= _LISTED_GAMES and match_up.decided_by != Basis.WALKOVER
    ):  # A walkover's games do not count.
        context["scores"] = _scores(
            match_up, Match.objects.filter(pk__in=[ids[place] for place in match_up.games])
        )
    if not reports or any(report.replay.obstacle for report in reports):
        return context

    def contender(place: int, side: Contestant) -> Contender:
        shown = next(at for at, match in enumerate(matches) if match_up.players[place] in match.seat_ids)
        seat = matches[shown].seat_ids.index(match_up.players[place])
        score = _score(matches[shown], match_up.players[place])
        return Contender(
            side, shown, seat, game.seat_name(seat), 0 if game.is_coop else game.sides[seat], score
        )

    return context | {
        "contenders": [contender(place, side) for place, side in enumerate(box.sides)],
        "playbacks": [json_script(playback_of(report, with_views=False)) for report in reports],
        "table": matches[0].table,
        "faults": [f"{one.names[one.fault.seat]}: {one.fault.message}" for one in reports if one.fault],
    }


def _scores(match_up: MatchUp, matches: MatchQuerySet) -> list[str]:
    """Returns both sides' scores in each game, or in co-op on each deal."""
    played = list(matches.with_seats().order_by("pk"))
    upper, lower = (
        [_score(one, player) for one in played if player in one.seat_ids] for player in match_up.players
    )
    return list(map(both_scores, zip(upper, lower, strict=True)))


def _score(match: Match, player: int | None) -> Score:
    return match.seat_list[match.seat_ids.index(player)].result.score


@submits(tournament_page)
def reveal_all(request: Request, pk: int) -> HttpResponse:
    tournament = access.visible_tournament(request.user, pk)
    revealing.reveal(tournament, tournament.entrants.count(), request.user)
    return done(request, "Every match-up is revealed.", tournament)
