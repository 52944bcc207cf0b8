"""An entry plays its bot's last upload or activation before the cutoff that passes the check."""

from django.db.models import Q, QuerySet

from bots.site.events import Event, events_of, last_by_bot
from bots.site.models import Bot, Version
from tournaments.site.models import Entrant, Tournament


def last_events(tournament: Tournament, bots: QuerySet[Bot]) -> dict[int, Event]:
    return last_by_bot(events_of(bots, tournament.game, tournament.cutoff))


def awaited_check(tournament: Tournament) -> Version | None:
    """Returns an upload that may yet play in the tournament, and whose check has not finished."""
    pending = Version.objects.filter(status=Version.Status.PENDING).select_related("bot__author")
    entries, is_open = tournament.entrants.all(), Q(version=None, is_disqualified=False)
    bots = Q(bot__in=entries.filter(is_open).values("bot"))
    if tournament.deadline and tournament.is_assignment:
        # A student's upload can be submitted without being entered.
        bots |= Q(created_at__gte=tournament.created_at, bot__is_hidden=False)
    unsettled = pending.filter(bots).exclude(bot__in=entries.exclude(is_open).values("bot"))
    last = last_events(tournament, Bot.objects.filter(pk__in=unsettled.values("bot")))
    # The staff may lock a version before its check.
    awaited = Q(pk__in=[event.version for event in last.values()]) | Q(pk__in=entries.values("version"))
    if tournament.deadline and (author := tournament.author):
        senders = [author.user_id or 0, *author.memberships.values_list("user", flat=True)]
        awaited |= (Q(bot__author=author) | Q(sent_by__in=senders)) & Q(created_at__lt=tournament.cutoff)
    return pending.filter(awaited).order_by("pk").first()


def choose_versions(tournament: Tournament) -> None:
    """Gives each open entry its version. A locked version that failed its check drops out."""
    entries = tournament.entrants.filter(version=None, is_disqualified=False)
    last = last_events(tournament, Bot.objects.filter(pk__in=entries.values("bot")))
    chosen = {bot: event.version for bot, event in last.items() if event.may_play}
    # Release 0.1 could store one bot both as an open entry and with a locked version.
    entries.filter(bot__in=tournament.entrants.filter(version__in=chosen.values()).values("bot")).delete()
    settled = list(entries)
    for entry in settled:
        entry.version_id = chosen.get(entry.bot_id)
    Entrant.objects.bulk_create(
        settled, update_conflicts=True, unique_fields=["id"], update_fields=["version"]
    )
    fit = Version.objects.filter(status=Version.Status.READY, bot__game=tournament.game)
    tournament.entrants.exclude(version=None).exclude(version__in=fit).update(version=None)
