"""Who takes part: entering, withdrawing and disqualifying."""

from datetime import datetime

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import QuerySet

from bots.errors import UserError
from bots.site.models import Author, Bot, Version
from bots.site.names import clean_line
from bots.site.naming_text import Part, parts_of
from tournaments.site.contests import progress, team_entries
from tournaments.site.contests.controls import lock
from tournaments.site.contests.setup import require_apart, require_enterable, require_size
from tournaments.site.games.matches import drop_unplayed
from tournaments.site.games.rated import set_unrated
from tournaments.site.models import Entrant, Match, Seat, Tournament

LONGEST_REASON = 200


def open_to(tournament: Tournament, author: Author, moment: datetime) -> list[Tournament]:
    """Returns the contest and the author's extensions, if they took entries at that moment.

    It locks them, so it must be called in a transaction.
    """
    contest = lock(tournament.parent or tournament, "entered")
    own = contest.extensions().select_for_update(no_key=True).filter(author=author)
    return [one for one in (contest, *own) if one.took_entries_at(moment)]


@transaction.atomic
def enter(tournament: Tournament, bot: Bot, received_at: datetime) -> Entrant:
    """The bot's last upload in time that passes the check will play, unless a version is locked."""
    if not (targets := open_to(tournament, bot.author, received_at)):
        members = bot.author.memberships.current().values("user")
        if tournament.extensions().filter(author__user__in=members, status=Tournament.Status.OPEN).exists():
            raise UserError(
                f"The deadline has passed for {bot.author}. With an extension of your own, "
                "upload under a name that your team does not use, and enter that bot."
            )
        raise UserError("This tournament takes no entries now: its deadline has passed, or it had none.")
    require_enterable(bot, tournament.format.game)
    require_apart(targets[0], [bot])
    return [_enter(target, bot) for target in targets][-1]


def _enter(tournament: Tournament, bot: Bot) -> Entrant:
    if entered := tournament.entrants.filter(bot=bot).first():
        return entered
    own = tournament.entrants.filter(bot__author=bot.author_id)
    if own.count() >= tournament.entries_per_author:
        advice = (
            "Withdraw another bot first."
            if own.filter(is_disqualified=False).exists()
            else "A disqualified entry still counts, so ask an organiser."
        )
        raise UserError(f"The limit is {tournament.entries_per_author} per author. {advice}")
    team_entries.require_room(tournament, bot.author)
    # Withdrawing a bot and entering it again does not unlock the versions that the organiser locked.
    versions: list[Version | None] = [*bot.versions.filter(pk__in=tournament.locked_versions)] or [None]
    require_size(tournament.format, tournament.entrants.count() + len(versions))
    made = [Entrant.objects.create(tournament=tournament, bot=bot, version=version) for version in versions]
    return made[0]


@transaction.atomic
def withdraw(tournament: Tournament, bot: Bot, received_at: datetime) -> bool:
    """Tells whether there was an entry to withdraw. A disqualified entry stays."""
    if not (targets := open_to(tournament, bot.author, received_at)):
        raise UserError("Entries can be withdrawn only before the deadline. Ask an organiser.")
    return bool(Entrant.objects.filter(tournament__in=targets, bot=bot, is_disqualified=False).delete()[0])


def still_to_play(bot: Bot) -> QuerySet[Tournament]:
    """Returns the bot's tournaments that have not started. Retiring a bot withdraws it from none."""
    entered = bot.entries.filter(is_disqualified=False).values("tournament")
    waiting = Tournament.objects.filter(pk__in=entered, started_at=None, finished_at=None)
    return waiting.order_by("pk")


def disqualify(entrant: Entrant, reason: str = "", by: User | None = None) -> None:
    """The entrant's games leave the standings and ratings, for its opponents too. The reason is public."""
    tournament = entrant.tournament
    if not tournament.is_official:
        raise UserError(f"A {tournament.noun} is no contest. Cancel it instead.")
    with transaction.atomic():
        lock(tournament, "changed")
        entrant.refresh_from_db()
        entrant.is_disqualified = True
        entrant.reason_parts = _reason_parts(entrant, reason) or entrant.reason_parts
        entrant.save()
        tournament.log(by, "Disqualified an entry.", entrant.bot.author)
        if tournament.started_at and entrant.version_id:
            played = tournament.matches.seating([entrant.version_id], role=Seat.Role.ENTRANT)
            drop_unplayed(played)
            set_unrated(tournament.game, played, Match.Unrated.VOID)
            progress.count_again(tournament)
    tournament.refresh_from_db()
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
