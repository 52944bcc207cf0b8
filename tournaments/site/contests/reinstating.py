"""Undoes a disqualification. The bot's games count again, and it plays those that it has missed."""

from collections import defaultdict
from itertools import islice

from django.contrib.auth.models import User
from django.db import transaction

from bots.errors import UserError
from bots.site.models import Version
from bots.site.versions import require_installed
from tournaments.play.fixtures import Fixture
from tournaments.site import queue
from tournaments.site.contests import progress
from tournaments.site.contests.controls import lock
from tournaments.site.games.matches import drop_unplayed
from tournaments.site.games.rated import set_unrated, why_unrated
from tournaments.site.models import Entrant, Match, Seat, Tournament
from tournaments.site.models.match import has_seat

Status, Unrated = Tournament.Status, Match.Unrated


def reinstate(entrant: Entrant, by: User) -> None:
    tournament = entrant.tournament
    with transaction.atomic():
        if tournament.parent:  # A parent's lock always comes first.
            lock(tournament.parent, "changed")
        lock(tournament, "changed")
        entrant.refresh_from_db(fields=["is_disqualified", "out_at_cursor", "version"])
        if obstacle := _obstacle(tournament, entrant):
            raise UserError(obstacle)
        entrant.is_disqualified, entrant.reason_parts = False, []
        entrant.save()
        tournament.log(by, "Undid a disqualification.", entrant.bot.author)
        if tournament.started_at and entrant.version_id:
            _count_games_again(tournament, entrant.version_id)
            _play_missed_games(tournament, entrant.version_id)
            progress.count_again(tournament)
        Tournament.objects.filter(pk=tournament.pk).redraw()
    tournament.refresh_from_db()
    if tournament.started_at:
        progress.summarise(tournament)


def _obstacle(tournament: Tournament, entrant: Entrant) -> str:
    if not entrant.is_disqualified:
        return f"{entrant} is not disqualified."
    if tournament.status == Status.CANCELLED:
        return "This tournament is cancelled, so no one can take part again."
    if entrant.version and entrant.version.is_erased:
        return f"{entrant} was erased, so it cannot play again."
    if not tournament.started_at:
        return ""
    if not entrant.version_id:
        instead = (
            "Choose the version on the student's submission page"
            if tournament.is_assignment
            else "Copy the tournament to play it again"
        )
        return f"The tournament started without {entrant}, so the bot cannot join now. {instead}."
    require_installed(tournament.game)
    if tournament.cursor == entrant.out_at_cursor or not tournament.format.has_stages:
        return ""
    results, draw = list(progress.results_so_far(tournament)), progress.draw_of(tournament)
    if tournament.format.builds_on_absence(draw, results, entrant.version_id):
        return (
            f"The disqualification cannot be undone, because a later round was paired without {entrant}. "
            "Copy the tournament to play it again."
        )
    return ""


def _count_games_again(tournament: Tournament, version: int) -> None:
    """Each game gets the standing that it would have had. One with another disqualified bot stays out."""
    is_out = has_seat(version__in=progress.draw_of(tournament).disqualified, role=Seat.Role.ENTRANT)
    own = tournament.counted_matches.seating([version], role=Seat.Role.ENTRANT)
    by_reason = defaultdict[str, list[int]](list)
    others_out = set(own.filter(is_out).values_list("pk", flat=True))
    for match in own.with_seats():
        if match.pk not in others_out:
            match.tournament = tournament
            entrants = [seat.version for seat in match.seat_list if seat.role == Seat.Role.ENTRANT]
            otherwise = Unrated.TAKEN_OUT if tournament.is_out_of_ratings else ""
            by_reason[why_unrated(match, entrants) or otherwise].append(match.pk)
        elif tournament.format.filler:  # A free-for-all's game counts for whoever is left in it.
            by_reason[Unrated.UNSUITED].append(match.pk)
    for reason, matches in by_reason.items():
        set_unrated(tournament.game, Match.objects.filter(pk__in=matches), reason)


def _play_missed_games(tournament: Tournament, version: int) -> None:
    """A format with stages finds the missing games by itself. A finished tournament runs again for them."""
    stored, tournament.format = tournament.format, tournament.format.for_comeback(tournament.is_over)
    if not tournament.format.has_stages:
        _queue_skipped_fixtures(tournament, version)
    if not tournament.jobs.exists() and not any(progress.still_to_schedule(tournament)):
        tournament.format = stored
        return
    _require_playable_again(tournament)
    if tournament.status == Status.FINISHED:
        tournament.status, tournament.finished_at = Status.RUNNING, None
    if tournament.status == Status.PAUSED:
        queue.hold(tournament.jobs.all())
    tournament.is_all_scheduled = False
    tournament.save(update_fields=["settings", "status", "finished_at", "is_all_scheduled"])


def _require_playable_again(tournament: Tournament) -> None:
    if tournament.format.sealed and tournament.ties_revealed:
        raise UserError(
            "The disqualification cannot be undone. The bot would need new games, "
            "but results have already been revealed."
        )
    opponents = tournament.format.against or progress.draw_of(tournament).remaining
    if Version.objects.filter(pk__in=opponents, is_erased=True).exists():
        raise UserError(
            "The disqualification cannot be undone. The bot would need new games, "
            "but an opponent has been erased."
        )


def _queue_skipped_fixtures(tournament: Tournament, version: int) -> None:
    format, draw = tournament.format, progress.draw_of(tournament)
    by_deal = defaultdict[str, list[Match]](list)
    for match in tournament.matches.seating([version, format.filler or version]).with_seats():
        by_deal[match.secret].append(match)
    skipped, stand_ins = [], []
    for fixture in islice(format.next_fixtures(draw, (), 0), tournament.cursor):
        if version not in fixture.entrants or not (wanted := progress.as_played(fixture, format, draw)):
            continue
        made = [match for match in by_deal[fixture.secret] if _is_match_of(fixture, match, format.filler)]
        if not any(match.seat_ids[fixture.seats.index(version)] == version for match in made):
            skipped.append(wanted)
            stand_ins += [match.pk for match in made]
    drop_unplayed(Match.objects.filter(pk__in=stand_ins))
    if Match.objects.filter(pk__in=stand_ins).exists():
        raise UserError(
            "The disqualification cannot be undone, because a house bot has since played in this bot's place."
        )
    progress.queue_matches(tournament, skipped)


def _is_match_of(fixture: Fixture, match: Match, filler: int | None) -> bool:
    """In a free-for-all, the filler may have taken some of the seats."""
    is_same_table = (match.players, match.variant) == (len(fixture.seats), fixture.variant)
    seats = zip(match.seat_ids, fixture.seats, strict=False)
    return is_same_table and all(seated in (planned, filler) for seated, planned in seats)
