"""Who takes part: entering, withdrawing and disqualifying."""

from datetime import datetime

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import QuerySet

from bots.errors import UserError
from bots.site.models import Bot, Version
from bots.site.names import clean_line
from bots.site.naming_text import Part, parts_of
from bots.words import counted
from tournaments.site.contests import progress, team_entries
from tournaments.site.contests.controls import lock
from tournaments.site.contests.deadlines import last_events
from tournaments.site.contests.setup import require_apart, require_enterable, require_size
from tournaments.site.games.rated import set_unrated
from tournaments.site.models import Entrant, Match, Seat, Tournament

LONGEST_REASON = 200


@transaction.atomic
def enter(tournament: Tournament, bot: Bot, received_at: datetime) -> Entrant:
    if not lock(tournament, "entered").took_entries_at(received_at):
        raise UserError(
            "You cannot enter this tournament. Its deadline has passed, or the organiser chose the bots."
        )
    require_enterable(bot, tournament.format.game)
    require_apart(tournament, [bot.pk])
    if entered := tournament.entrants.filter(bot=bot).first():
        return entered
    own = tournament.entrants.filter(bot__author=bot.author_id)
    if own.count() >= tournament.entries_per_author:
        advice = (
            "Withdraw another bot first."
            if own.filter(is_disqualified=False).exists()
            else "A disqualified entry still counts, so ask an organiser."
        )
        raise UserError(
            f"Each author can enter only {counted(tournament.entries_per_author, 'bot')}. {advice}"
        )
    team_entries.require_room(tournament, bot.author)
    # Withdrawing a bot and entering it again does not unlock the versions that the organiser locked.
    versions: list[Version | None] = [*bot.versions.filter(pk__in=tournament.locked_versions)] or [None]
    require_size(tournament.format, tournament.entrants.count() + len(versions))
    made = [Entrant.objects.create(tournament=tournament, bot=bot, version=version) for version in versions]
    return made[0]


@transaction.atomic
def withdraw(tournament: Tournament, bot: Bot, received_at: datetime) -> bool:
    """Tells whether there was an entry to withdraw. A disqualified entry stays."""
    if not lock(tournament, "changed").took_entries_at(received_at):
        raise UserError("Entries can be withdrawn only before the deadline. Ask an organiser.")
    return bool(tournament.entrants.filter(bot=bot, is_disqualified=False).delete()[0])


def replace_entries(tournament: Tournament, replaced: QuerySet[Entrant], version: Version) -> None:
    """Enters this version in place of those entries. Call it with the tournament locked."""
    unlocked = set(replaced.values_list("version", flat=True))
    replaced.delete()
    # The version is locked only if another would play, so that its author can still upload a better one.
    last = last_events(tournament, Bot.objects.filter(pk=version.bot_id)).get(version.bot_id)
    is_open = tournament.deadline and tournament.author_id in (None, version.bot.author_id)
    is_locked = not (is_open and last and last.version == version.pk)
    tournament.entrants.create(bot_id=version.bot_id, version=version if is_locked else None)
    kept = [pk for pk in tournament.locked_versions if pk not in unlocked]
    tournament.locked_versions = [*kept, version.pk] if is_locked else kept
    tournament.save(update_fields=["locked_versions"])


def still_to_play(bot: Bot) -> QuerySet[Tournament]:
    """Returns the bot's tournaments that have not started. Retiring a bot withdraws it from none."""
    entered = bot.entries.filter(is_disqualified=False).values("tournament")
    waiting = Tournament.objects.filter(pk__in=entered, started_at=None, finished_at=None)
    return waiting.order_by("pk")


def disqualify(entrant: Entrant, reason: str = "", by: User | None = None) -> None:
    """The entrant's games leave the ratings. Only in a free-for-all do they count for others' standings."""
    tournament = entrant.tournament
    if not tournament.is_official:
        raise UserError(f"No bot can be disqualified from a {tournament.noun}. Cancel it instead.")
    with transaction.atomic():
        lock(tournament, "changed")
        entrant.refresh_from_db()
        parts = _reason_parts(entrant, reason)
        if entrant.is_disqualified:  # The same request may come twice. Another must not overwrite the reason.
            if parts in ([], entrant.reason_parts):
                return
            raise UserError(
                f"{entrant} is disqualified already, for another reason. Edit that reason instead."
            )
        entrant.is_disqualified, entrant.reason_parts, entrant.out_at_cursor = True, parts, tournament.cursor
        entrant.save()
        tournament.log(by, "Disqualified an entry.", entrant.bot.author)
        if tournament.started_at and entrant.version_id:
            void = progress.take_out_of_games(tournament, [entrant.version_id])
            played = tournament.matches.seating([entrant.version_id], role=Seat.Role.ENTRANT)
            set_unrated(tournament.game, played, Match.Unrated.UNSUITED)
            set_unrated(tournament.game, void, Match.Unrated.VOID)
            progress.count_again(tournament)
        Tournament.objects.filter(pk=tournament.pk).redraw()
    tournament.refresh_from_db()
    if tournament.started_at:
        progress.summarise(tournament)


def change_reason(entrant: Entrant, reason: str, by: User) -> None:
    """Rewords why an entrant was disqualified. It holds no lock, so it cannot deadlock with a renaming."""
    tournament, parts = entrant.tournament, _reason_parts(entrant, reason)
    if not entrant.is_disqualified:
        raise UserError(f"{entrant} is not disqualified, so there is no reason to change.")
    if Entrant.objects.filter(pk=entrant.pk).exclude(reason_parts=parts).update(reason_parts=parts):
        tournament.log(by, "Changed the reason for a disqualification.", entrant.bot.author)
        Tournament.objects.filter(pk=tournament.pk).redraw()


def _reason_parts(entrant: Entrant, reason: str) -> list[Part]:
    return parts_of(clean_line(reason, "reason", LONGEST_REASON, may_be_empty=True), about=entrant.bot)
