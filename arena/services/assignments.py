"""Finds the author whom the staff name, and submits a bot for that author."""

from datetime import datetime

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
from tournaments.site.contests import extensions
from tournaments.site.contests.credit import credited_authors
from tournaments.site.models import Tournament


def _numbered(number: str) -> User | None:
    alike = User.objects.filter(holding(number, "student__student_id"), student__isnull=False).select_related(
        "student"
    )
    return next((one for one in alike if one.student.student_id.casefold() == number.casefold()), None)


def find_author(tournament: Tournament, name: str, alone: bool = False) -> Author:
    """Finds a team or a person. Unless `alone`, a person stands for the author whose grade they get."""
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
    """Stores the file as the author's upload, and submits it. If that fails, nothing is stored."""
    extensions.require_extendable(tournament, author)
    version = uploading.store(author, name, file.name or "", uploading.read_upload(file), received_at, by)
    return extensions.submit_for(tournament, version, by, received_at)


def uploads_of(author: Author, tournament: Tournament) -> QuerySet[Version]:
    """Returns the author's versions that could be submitted, the latest first."""
    bots = Bot.objects.public().filter(author=author, is_retired=False, game__in=["", tournament.game])
    versions = Version.objects.filter(bot__in=bots).exclude(status=Version.Status.REJECTED)
    return versions.select_related("bot__author").defer("log", "detail").order_by("-created_at")
