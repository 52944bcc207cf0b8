"""Deletes what is no longer of use, so that nothing piles up for ever."""

import time
from datetime import datetime, timedelta

from django.conf import settings
from django.core.management import call_command
from django.db import transaction
from django.db.models import Model, QuerySet
from django.utils import timezone

from bots.site.models import StoredBundle, Version
from tournaments.site.games.human_games import human_games_with
from tournaments.site.models import Lane, Match, Seat, SeatLog, WebServer, Worker

_ROWS_AT_ONCE = 500
# For each version that it deletes, the database looks through the tables that have no index for it.
_DRAFTS_AT_ONCE = 10
_PAUSE_SECONDS = 0.2


def tidy_up() -> None:
    now = timezone.now()
    for process in (Worker, WebServer):
        process.objects.filter(seen_at__lt=now - timedelta(days=1)).delete()
    Lane.objects.filter(served_at__lt=now - timedelta(hours=1)).delete()
    call_command("clearsessions")
    if settings.ARENA_LOG_DAYS:
        expiry = now - timedelta(days=settings.ARENA_LOG_DAYS)
        old_logs = SeatLog.objects.filter(created_at__lt=expiry)
        _delete_in_chunks(old_logs.exclude(match__tournament__keeps_logs=True))
        while _expire_some_drafts(expiry):
            time.sleep(_PAUSE_SECONDS)  # The pause lets others write.


def _delete_in_chunks(rows: QuerySet[Model]) -> None:
    """Deletes a few rows at a time, so that no lock is held for long."""
    while chunk := list(rows.values_list("pk", flat=True)[:_ROWS_AT_ONCE]):
        rows.filter(pk__in=chunk).delete()


@transaction.atomic
def _expire_some_drafts(expiry: datetime) -> bool:
    """Deletes some old drafts with their tests and people's games, which are all that a draft can play."""
    old = Version.objects.filter(bot__is_draft=True, created_at__lt=expiry)
    drafts = dict(old.values_list("pk", "bundle")[:_DRAFTS_AT_ONCE])
    if drafts:
        Match.objects.filter(pk__in=Seat.objects.filter(version__in=drafts).values("match")).delete()
        human_games_with(Version.objects.filter(pk__in=drafts)).delete()
        Version.objects.filter(pk__in=drafts).delete()
        StoredBundle.delete_unused(drafts.values())
    return bool(drafts)
