"""A sealed match has a negative id, and gets its real id when it is revealed.

Real ids are public and count up, so the gaps between them would tell how many sealed matches there are.
"""

from collections.abc import Sequence

from django.db.models import Case, Max, QuerySet, When

from tournaments.site.models import Match, Recording, Seat, SeatLog, Tournament

_IDS_PER_TOURNAMENT = 2**32


def next_sealed_id(tournament: Tournament) -> int:
    """Each tournament has its own range of ids. The caller must hold the tournament's lock."""
    lowest = -tournament.pk * _IDS_PER_TOURNAMENT
    return int(tournament.matches.aggregate(last=Max("pk", default=lowest))["last"]) + 1


def in_playing_order(matches: QuerySet[Match]) -> list[QuerySet[Match]]:
    """Returns the revealed matches and then the sealed matches, each ordered by id."""
    return [matches.filter(pk__gt=0).order_by("pk"), matches.filter(pk__lt=0).order_by("pk")]


def give_real_ids(matches: Sequence[Match]) -> None:
    """Stores these finished matches again in this order, as they are now. It needs a transaction."""
    sealed_ids = [match.pk for match in matches]
    for match in matches:
        match.pk = None
    Match.objects.bulk_create(matches)
    real_id = Case(*(When(match=old, then=match.pk) for old, match in zip(sealed_ids, matches, strict=True)))
    for model in (Seat, Recording, SeatLog):
        model.objects.filter(match__in=sealed_ids).update(match=real_id)
    Match.objects.filter(pk__in=sealed_ids).delete()
