"""An extension is a tournament of its own for one late author, so it has its own deals and delays no one."""

from datetime import datetime
from zoneinfo import ZoneInfo

from django.contrib.auth.models import User
from django.db import transaction
from django.utils import timezone

from bots.errors import UserError
from bots.site.models import Author, Version
from bots.site.uploads import lock_living
from bots.site.versions import require_installed
from tournaments.formats.base import Draw
from tournaments.site.contests import controls, entries, progress, setup
from tournaments.site.contests.grading import graded_entries
from tournaments.site.models import Entrant, Tournament
from tournaments.times import in_zone, time_text

Status = Tournament.Status


@transaction.atomic
def grant(tournament: Tournament, author: Author, deadline: datetime, by: User) -> Tournament:
    """An extension that has not started is moved. A deadline with no offset is in the tournament's zone."""
    require_extendable(tournament, author)
    deadline = in_zone(deadline, ZoneInfo(tournament.time_zone))
    setup.require_future(deadline)
    if deadline <= tournament.cutoff:
        usual = time_text(tournament.cutoff, tournament.time_zone)
        raise UserError(f"That is no later than the deadline for everyone, {usual}. Choose a later time.")
    extension = _unstarted(tournament, author)
    if extension is None:
        extension = _new_extension(tournament, author, by)
        counted = graded_entries(tournament, Author.objects.filter(pk=author.pk))
        own = [graded.entry.bot_id for graded in counted]
        Entrant.objects.bulk_create(Entrant(tournament=extension, bot_id=bot) for bot in dict.fromkeys(own))
    extension.status = Status.OPEN
    extension.deadline = extension.starts_at = deadline
    extension.save()
    extension.log(by, f"Granted an extension until {time_text(deadline, tournament.time_zone)}.")
    return extension


@transaction.atomic
def take_back(extension: Tournament, by: User) -> None:
    """What the author had sent by the usual deadline counts again."""
    controls.lock(extension, "taken back", Status.OPEN, Status.SCHEDULED)
    controls.cancel(extension)
    extension.log(by, "Took the extension back.")


@transaction.atomic
def submit_for(tournament: Tournament, version: Version, by: User, received_at: datetime) -> Tournament:
    """Submits the version in place of its author's entries, and returns the tournament that it will play in.

    While the author may still enter, the version is entered as usual. Later, it is graded at once.
    """
    bot = version.bot
    require_extendable(tournament, bot.author)
    if version.status == Version.Status.REJECTED:
        raise UserError(f"{version} was rejected by its check. Hand in another version.")
    setup.require_enterable(bot, tournament.format.game)
    setup.require_apart(tournament, [bot])
    if targets := entries.open_to(tournament, bot.author, received_at):
        other = targets[-1].entrants.filter(bot__author=bot.author).exclude(bot=bot).first()
        if other and version.status == Version.Status.PENDING:
            raise UserError(
                f"{bot.author} has entered {other.bot}. Hand the file in under that name, "
                "so that they keep their entry if it fails its check."
            )
        # The version need not be locked unless a later upload would take its place.
        locked = version if version.sent_later().exists() else None
    else:
        targets, locked = [_new_extension(tournament, bot.author, by)], version
    own = set(Version.objects.filter(bot__author=bot.author).values_list("pk", flat=True))
    for target in targets:
        target.entrants.filter(bot__author=bot.author).delete()
        Entrant.objects.create(tournament=target, bot=bot, version=locked)
        target.locked_versions = [pk for pk in target.locked_versions if pk not in own]
        target.locked_versions += [version.pk] if locked else []
        target.save(update_fields=["locked_versions"])
    when = "in time" if received_at < tournament.cutoff else "after the deadline"
    tournament.log(by, f"Handed in for them, {when}.", bot.author)
    progress.start_if_due(targets[-1].pk)
    return targets[-1]


def require_extendable(tournament: Tournament, author: Author) -> None:
    """Also locks the author and the tournament."""
    lock_living(author)
    if not controls.lock(tournament, "changed").is_contest or not tournament.deadline:
        raise UserError("This has no deadline, so nothing can be handed in or extended.")
    require_installed(tournament.game)
    if tournament.status == Status.CANCELLED:
        raise UserError("This tournament is cancelled. Make a new one instead.")
    if Version.objects.filter(pk__in=tournament.format.against, is_erased=True).exists():
        raise UserError("One of this tournament's references was erased, so nothing more can be marked.")
    if tournament.entrants.filter(bot__author=author, is_disqualified=True).exists():
        raise UserError(f"{author} is disqualified from this tournament, so a later entry would not count.")


def _unstarted(tournament: Tournament, author: Author) -> Tournament | None:
    found = tournament.extensions().select_for_update(no_key=True).filter(author=author, started_at=None)
    return found.last()


def _new_extension(tournament: Tournament, author: Author, by: User) -> Tournament:
    """The extension is due at once. It takes its settings from the parent again when it starts."""
    extension = Tournament(
        parent=tournament,
        author=author,
        organiser=by,
        purpose=Tournament.Purpose.EXTENSION,
        status=Status.SCHEDULED,
        starts_at=timezone.now(),
        entries_per_author=tournament.entries_per_author,
        time_zone=tournament.time_zone,
        clock=tournament.clock,
    )
    extension.format = tournament.format.for_latecomer(Draw([], ""))
    extension.save()
    return extension
