"""Which upload counts for a tournament, and what an upload's author is told of that."""

from collections.abc import Collection
from dataclasses import dataclass
from datetime import timedelta
from typing import Literal

from django.db.models import F, Q, QuerySet
from django.db.models.functions import Coalesce
from django.utils import timezone
from django.utils.timesince import timesince

from bots.site.models import Version
from tournaments.site.models import Entrant, Tournament, known_game

# For this long after a cutoff, an upload may have been meant for that tournament.
_JUST_MISSED = timedelta(days=1)
_MOST_TOLD = 20

Reason = Literal["plays", "too_late", "pinned", "not_entered", "rejected", "replaced", "disqualified"]


def uploads_before_cutoff(tournament: Tournament, bot_ids: Collection[int]) -> QuerySet[Version]:
    """Returns these bots' uploads from before the cutoff, in the order in which they were sent."""
    versions = Version.objects.filter(bot__in=bot_ids, created_at__lt=tournament.cutoff, is_erased=False)
    return versions.select_related("bot__author").defer("detail", "log").order_by("created_at", "number")


def last_uploads(tournament: Tournament, bot_ids: Collection[int]) -> dict[int, Version]:
    """Returns for each bot its last upload in time that has passed its check or still may."""
    may_play = Q(status=Version.Status.PENDING) | Q(status=Version.Status.READY, bot__game=tournament.game)
    return {
        version.bot_id: version for version in uploads_before_cutoff(tournament, bot_ids).filter(may_play)
    }


@dataclass(frozen=True, slots=True)
class Eligibility:
    """Whether an upload plays in one tournament."""

    id: int
    name: str
    plays: bool
    reason: Reason
    # The upload's author is shown this sentence.
    text: str


def eligibility_of(version: Version) -> list[Eligibility]:
    """Covers the tournaments that the bot is in or could enter, and those that the upload just missed."""
    bot = version.bot
    if bot.is_draft or bot.is_house or bot.is_hidden:
        return []
    entered = Q(pk__in=Entrant.objects.filter(bot=bot).values("tournament"))
    # Until its check, a new bot may be for any game.
    could_enter = Q(deadline__isnull=False, **({"game": bot.game} if bot.game else {}))
    tournaments = (
        Tournament.objects.with_names()
        .annotate(until=Coalesce("deadline", "starts_at"))
        .filter(entered | could_enter, until__gt=version.created_at - _JUST_MISSED)
        # A tournament that started as it was made took no uploads, unless the staff submitted this one.
        .filter(Q(until__gt=F("created_at")) | Q(author=bot.author_id, purpose=Tournament.Purpose.EXTENSION))
        .filter(Q(parent=None) | Q(author=bot.author_id))
        .exclude(status=Tournament.Status.CANCELLED)
        .order_by("-until")[:_MOST_TOLD]
    )
    # Where an extension has taken a tournament's place, only the extension matters.
    extended = {one.parent_id for one in tournaments if one.is_extension}
    told = (_eligibility(version, one) for one in tournaments if one.pk not in extended)
    return [found for found in told if found]


def _eligibility(version: Version, tournament: Tournament) -> Eligibility | None:
    def told(reason: Reason, text: str) -> Eligibility:
        return Eligibility(tournament.pk, tournament.name, reason == "plays", reason, text)

    name, entries = (
        tournament.name,
        list(tournament.entrants.filter(bot=version.bot).select_related("version")),
    )
    if entries and all(entry.is_disqualified for entry in entries):
        return told("disqualified", f"It does not play in {name}: this bot is disqualified.")
    if any(entry.version == version for entry in entries):
        return told("plays", f"It {'played' if tournament.is_over else 'plays'} in {name}.")
    if locked := [f"v{entry.version.number}" for entry in entries if entry.version and entry.is_locked]:
        return told(
            "pinned", f"It does not play in {name}, where the organiser has pinned {' and '.join(locked)}."
        )
    if version.created_at >= tournament.cutoff:
        late = _span(version.created_at - tournament.cutoff)
        return told("too_late", f"It came {late} too late for {name}.")
    if not entries:
        text = _not_entered(version, tournament)
        return told("not_entered", text) if text else None
    if version.status == Version.Status.REJECTED or version.bot.game not in ("", tournament.game):
        return told("rejected", f"It came in time for {name}, but did not pass the check for its game.")
    last = last_uploads(tournament, [version.bot_id]).get(version.bot_id)
    condition = " if it passes its check" if last and last.status == Version.Status.PENDING else ""
    if last != version:
        return told("replaced", f"A later upload takes its place in {name}{condition}.")
    return told("plays", f"It came in time, and will play in {name}{condition}.")


def _not_entered(version: Version, tournament: Tournament) -> str:
    """Returns an empty string where it no longer matters that the bot is not entered."""
    if not tournament.takes_entries or version.status == Version.Status.REJECTED:
        return ""
    others = tournament.entrants.filter(bot__author=version.bot.author_id).values_list("bot__name", flat=True)
    if names := " and ".join(dict.fromkeys(others)):
        return (
            f"It does not play in {tournament.name}, where you have entered {names}. "
            "Upload it under that name, or enter this bot, before the deadline."
        )
    advice = "Enter" if version.bot.game else f"If it plays {known_game(tournament.game).title}, enter"
    return f"This bot is not entered in {tournament.name}. {advice} it before the deadline."


def _span(late: timedelta) -> str:
    seconds = late.total_seconds()
    return f"{max(seconds, 0.1):.1f} seconds" if seconds < 120 else timesince(timezone.now() - late, depth=1)
