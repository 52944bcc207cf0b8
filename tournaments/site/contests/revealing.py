"""Finds the matches of a knockout's match-ups, and reveals the match-ups of a sealed knockout.

No one may see a sealed match, and the stored standings leave its match-up out. So only `bracket_after` can
tell of it.
"""

from django.contrib.auth.models import User
from django.db import transaction
from django.utils import timezone

from bots.errors import UserError
from tournaments.formats.knockout import Knockout
from tournaments.formats.match_ups import MatchUp
from tournaments.site.contests import progress
from tournaments.site.contests.controls import lock
from tournaments.site.contests.sealed_ids import give_real_ids, in_playing_order
from tournaments.site.games.storing import add_to_records
from tournaments.site.models import Match, Recording, Tournament

_CHUNK = 250


def match_ids(tournament: Tournament) -> list[int]:
    """A match-up names its games by their places in this list."""
    finished = tournament.matches.filter(status=Match.Status.FINISHED)
    return [pk for part in in_playing_order(finished) for pk in part.values_list("pk", flat=True)]


def played_knockout(tournament: Tournament) -> Knockout:
    if not isinstance(format := tournament.format, Knockout):
        raise UserError(f"This {tournament.noun} has no match-ups. Only a knockout has them.")
    if not (tournament.is_over and tournament.started_at):
        raise UserError(
            f"This knockout is {tournament.status}. You can show its match-ups when it has finished."
        )
    return format


def bracket_after(tournament: Tournament, told: int) -> list[MatchUp]:
    """Returns the bracket with the results of the first `told` match-ups, even if they are sealed."""
    results = list(progress.results_so_far(tournament))
    return played_knockout(tournament).match_ups(progress.draw_of(tournament), results, told)


@transaction.atomic
def reveal(tournament: Tournament, count: int, by: User) -> None:
    """Makes the first `count` match-ups public, which cannot be undone. Public ones stay as they are."""
    if count < 0:
        raise UserError(f"{count} match-ups cannot be revealed. Give 0 or more.")
    match_ups = [one for one in bracket_after(lock(tournament, "revealed"), count) if one.number]
    count = min(count, len(match_ups))
    if not tournament.keeps_secrets or count <= tournament.ties_revealed:
        return
    if not tournament.ties_revealed and count < len(match_ups):
        tournament.log(by, "Began to reveal the match-ups.")
    ids = match_ids(tournament)
    wanted = [ids[place] for one in match_ups[tournament.ties_revealed : count] for place in one.games]
    if count == len(match_ups):
        # A match-up that was cut short may have games that it does not count.
        wanted = list(dict.fromkeys([*wanted, *(pk for pk in ids if pk < 0)]))
        tournament.revealed_at = timezone.now()
        tournament.log(by, "Revealed the last match-up.")
    for start in range(0, len(wanted), _CHUNK):
        _publish(tournament, wanted[start : start + _CHUNK])
    tournament.ties_revealed, tournament.revision = count, tournament.revision + 1
    tournament.save()
    progress.summarise(tournament)


def _publish(tournament: Tournament, sealed_ids: list[int]) -> None:
    """Publishes the matches as if played just now, since their real times would tell of sealed matches."""
    found = Match.objects.with_seats().in_bulk(sealed_ids)
    matches = [found[pk] for pk in sealed_ids]
    for match in matches:
        match.audience, match.finished_at = Match.Audience.EVERYONE, timezone.now()
        if match.unrated_because == Match.Unrated.SEALED:
            match.unrated_because = Match.Unrated.TAKEN_OUT if tournament.is_out_of_ratings else ""
    give_real_ids(matches)
    recordings = Recording.objects.filter(match__in=matches).only("cpu_seconds")
    spent = {recording.pk: recording.cpu_seconds or () for recording in recordings}
    add_to_records({match: spent[match.pk] for match in matches})
