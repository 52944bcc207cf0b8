"""What pages and the API share about assignments: naming references and teams, and handing in for a team."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from datetime import datetime
from typing import NamedTuple

from django.contrib.auth.models import User
from django.core.files.uploadedfile import UploadedFile
from django.db import transaction
from django.db.models import QuerySet

from arena.accounts.people import find_user
from arena.course.teams import team_called
from arena.services import uploading
from bots.errors import UserError
from bots.site.models import Author, Bot, Version
from bots.site.names import clean_line
from bots.site.searching import holding
from bots.site.versions import find_version
from engines.protocol import Table
from tournaments.formats.gauntlet import Gauntlet
from tournaments.formats.milestones import Milestone
from tournaments.site.contests import extensions
from tournaments.site.contests.credit import credited_authors
from tournaments.site.models import Tournament


class WantedMilestone(NamedTuple):
    percent: int
    points: float
    against: int | str | None
    table: Table | None


def reference_bots() -> QuerySet[Bot]:
    """The house's and the staff's, hidden ones too."""
    return Bot.objects.uploaded().of_staff() | Bot.objects.of_house()


def with_references(
    gauntlet: Gauntlet,
    against: Sequence[int | str],
    wanted: Sequence[WantedMilestone],
    kept: Collection[int] = (),
) -> Gauntlet:
    """A reference or a table that only a milestone names is played too.

    Those in `kept` are references already, and stay so even if their author has left the staff.
    """

    def find(reference: int | str) -> int:
        version = find_version(reference, gauntlet.game.name, even_hidden=True)
        if version.pk not in kept and not reference_bots().filter(pk=version.bot_id).exists():
            raise UserError(f"{version} cannot be a reference. Choose a house bot or one of the staff's.")
        return version.pk

    milestones = [
        Milestone(one.percent, one.points, None if one.against is None else find(one.against), one.table)
        for one in wanted
    ]
    tables = [one.table for one in wanted if one.table]
    if tables and gauntlet.names_tables:
        gauntlet = replace(gauntlet, tables=gauntlet.tables_played, table_sizes=(), variant="")
    return replace(
        gauntlet,
        against=[*map(find, against), *(one.reference for one in milestones if one.reference)],
        tables=[*gauntlet.tables, *tables],
        milestones=milestones,
    )


def _numbered(number: str) -> User | None:
    alike = User.objects.filter(holding(number, "student__student_id"), student__isnull=False).select_related(
        "student"
    )
    return next((one for one in alike if one.student.student_id.casefold() == number.casefold()), None)


def find_author(tournament: Tournament, name: str, alone: bool = False) -> Author:
    """A team, or a person by account name or student number. Unless `alone`, it is whose mark they get."""
    name = clean_line(name, "name", 200)
    if team := team_called(name):
        return team
    person = find_user(name) or _numbered(name)
    if person is None:
        raise UserError(f"No team, account or student number is {name[:60]!r}. Check the spelling.")
    credited = None if alone else credited_authors(tournament, only=person).get(person.pk)
    return credited or Author.objects.personal(person)


@transaction.atomic
def submit_file(
    by: User,
    tournament: Tournament,
    author: Author,
    name: str,
    file: "UploadedFile[bytes]",
    received_at: datetime,
) -> Tournament:
    """Stores it as the author's upload. If it cannot be handed in, nothing is stored."""
    extensions.require_extendable(tournament, author)
    version = uploading.store(author, name, file.name or "", uploading.read_upload(file), received_at, by)
    return extensions.submit_for(tournament, version, by, received_at)


def uploads_of(author: Author, tournament: Tournament) -> QuerySet[Version]:
    """Those that could be handed in, the latest first."""
    bots = Bot.objects.public().filter(author=author, is_retired=False, game__in=["", tournament.game])
    versions = Version.objects.filter(bot__in=bots).exclude(status=Version.Status.REJECTED)
    return versions.select_related("bot__author").defer("log", "detail").order_by("-created_at")
