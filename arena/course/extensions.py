"""An extension is a tournament of its own for one team or person. So it has new deals, and delays no one."""

from collections.abc import Collection
from datetime import datetime
from typing import cast
from zoneinfo import ZoneInfo

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import Q
from django.utils import timezone

from arena.course.models import Submission
from arena.course.submissions import Work, works_under
from bots.errors import UserError
from bots.site.models import Author, Membership, Version
from bots.site.uploads import lock_living
from bots.site.versions import require_installed
from tournaments.formats.base import Draw
from tournaments.site.contests import controls, entries, setup
from tournaments.site.models import Tournament
from tournaments.times import in_zone, time_text

Status = Tournament.Status


@transaction.atomic
def grant(contest: Tournament, author: Author, deadline: datetime, by: User) -> Tournament:
    """An extension that has not started is moved. A deadline with no offset is in the contest's zone."""
    require_extendable(contest, author)
    deadline = in_zone(deadline, ZoneInfo(contest.time_zone))
    setup.require_future(deadline)
    if deadline <= contest.cutoff:
        usual = time_text(contest.cutoff, contest.time_zone)
        raise UserError(
            f"An extension must end after the deadline for everyone, {usual}. Choose a later time."
        )
    extension = open_until(contest, author, deadline, by)
    extension.log(by, f"Granted an extension until {time_text(deadline, contest.time_zone)}.")
    return extension


def open_until(contest: Tournament, author: Author, deadline: datetime, by: User | None) -> Tournament:
    extension = waiting_extension(contest, author, by)
    was_due = extension.status == Status.SCHEDULED
    extension.status = Status.OPEN
    extension.deadline = extension.starts_at = deadline
    extension.save()
    if was_due and (entry := extension.entrants.exclude(version=None).first()):
        # The staff had submitted a file, and the student now has time to replace it.
        entries.replace_entries(extension, extension.entrants.all(), cast(Version, entry.version))
    return extension


def waiting_extension(contest: Tournament, author: Author, by: User | None) -> Tournament:
    """Returns the author's extension that has not started, or a new one that is due at once."""
    if not contest.format.takes_latecomers:
        what = f"{contest.format.noun} of {contest.format.game.title}"
        raise UserError(
            f"A {what} has no extensions, because one bot cannot play it late. Move the deadline instead."
        )
    waiting = contest.extensions().select_for_update(no_key=True).filter(author=author, started_at=None)
    if extension := waiting.last():
        return extension
    extension = Tournament(
        parent=contest,
        author=author,
        organiser=by,
        purpose=Tournament.Purpose.EXTENSION,
        status=Status.SCHEDULED,
        entries_per_author=contest.entries_per_author,
        time_zone=contest.time_zone,
        clock=contest.clock,
    )
    # It takes its settings from the contest again when it starts.
    extension.format = contest.format.for_latecomer(Draw([], ""))
    extension.save()
    return extension


@transaction.atomic
def take_back(extension: Tournament, by: User) -> None:
    """What was submitted without the extension counts again."""
    controls.lock(extension, "cancelled", Status.OPEN, Status.SCHEDULED)
    controls.cancel(extension)
    extension.log(by, "Cancelled the extension.")


def require_extendable(contest: Tournament, author: Author) -> list[Work]:
    """Locks the author and the contest, and stores a submission for each of the author's people."""
    lock_living(author)
    if not controls.lock(contest, "changed").is_contest or not contest.deadline:
        raise UserError(f"{contest.name} has no deadline, so nothing can be submitted or extended.")
    require_installed(contest.game)
    if contest.status == Status.CANCELLED:
        raise UserError(f"{contest.name} is cancelled, so nothing more can be graded.")
    if Version.objects.filter(pk__in=contest.format.against, is_erased=True).exists():
        raise UserError("One of the reference bots was erased, so nothing more can be graded.")
    if not (works := works_under(contest, author)):
        raise UserError(f"No student gets a grade from {author} in {contest.name}. Name a student instead.")
    Submission.objects.bulk_create([work.row for work in works if work.row.pk is None])
    return works


def place_for(tournament: Tournament, person: User, author: Author | None, moment: datetime) -> Tournament:
    """Returns where this person enters that author's bot: the contest, or after its deadline an extension."""
    contest = tournament.parent if tournament.parent and tournament.is_extension else tournament
    own = contest.extensions().filter(Q(author=author or 0) | Q(author__user=person)).order_by("author__kind")
    # A person's own extension comes before their team's.
    return next((one for one in (contest, *own) if one.took_entries_at(moment)), contest)


def keep_for_leavers(leaving: Collection[Membership]) -> None:
    """Someone who leaves a team keeps an extension that it was given, as their own."""
    granted = Tournament.objects.filter(
        author__in={member.team_id for member in leaving}, status=Status.OPEN, deadline__gt=timezone.now()
    )
    for extension in granted.select_related("parent"):
        contest, until = extension.parent or extension, extension.cutoff
        since = min(extension.created_at, contest.cutoff)
        for member in (
            one for one in leaving if one.team_id == extension.author_id and one.joined_at <= since
        ):
            author = Author.objects.personal(member.user)
            if not contest.extensions().filter(author=author, deadline__gte=until).exists():
                Submission.objects.bulk_create(
                    [work.row for work in works_under(contest, author) if not work.row.pk]
                )
                kept = open_until(contest, author, until, extension.organiser)
                kept.log(extension.organiser, "The student left their team, and keeps the team's extension.")
