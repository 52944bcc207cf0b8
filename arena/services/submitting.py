"""Enters bots where their authors still have time, and submits bots for the authors whom the staff name."""

from datetime import datetime

from django.contrib.auth.models import User
from django.core.exceptions import PermissionDenied
from django.core.files.uploadedfile import UploadedFile
from django.db import transaction
from django.db.models import QuerySet

from arena.accounts.people import find_user
from arena.course import decisions, extensions
from arena.course.models import Student
from arena.course.submissions import Work, work_of, works_of
from arena.course.teams import team_called, team_of
from arena.services import uploading
from bots.errors import UserError
from bots.site.models import Author, Bot, Version
from bots.site.names import clean_line
from bots.site.searching import holding
from tournaments.site.contests import entries
from tournaments.site.models import Entrant, Tournament


def _students_with(field: str, value: str) -> list[User]:
    """Returns the accounts of the students whose field has that value, in any letter case."""
    alike = Student.objects.filter(holding(value, field)).select_related("user")
    return [one.user for one in alike if getattr(one, field).casefold() == value.casefold()]


def _student(wanted: str) -> User | None:
    found = _students_with("student_id", wanted)[:1] or _students_with("full_name", wanted)
    if len(found) > 1:
        raise UserError(f"{len(found)} students are called {wanted}. Give the student number instead.")
    return found[0] if found else None


def find_author(contest: Tournament, name: str, alone: bool = False) -> Author:
    """Finds a team or a person. Unless `alone`, a person stands for the team that they still submit with."""
    name = clean_line(name, "name", 200)
    if team := team_called(name):
        return team
    person = find_user(name) or _student(name)
    if person is None:
        raise UserError(
            f"No student, account or team matches {name[:60]!r}. Type the student number, or the whole name "
            "with the first name first."
        )
    (work,) = works_of(contest, [person.pk], are_students=True)
    team = team_of(person)
    is_with_team = team and not alone and team.pk == work.row.shared_with
    return team if team and is_with_team else Author.objects.personal(person)


@transaction.atomic
def submit_file(
    by: User,
    contest: Tournament,
    author: Author,
    name: str,
    file: "UploadedFile[bytes]",
    received_at: datetime,
) -> Tournament:
    """Stores the file as the author's upload, and submits it. If that fails, nothing is stored."""
    extensions.require_extendable(contest, author)
    with transaction.atomic():
        version = uploading.store(author, name, file.name or "", uploading.read_upload(file), received_at, by)
        # A file that is sent twice is one version, and so is graded once.
        same = version.bot.versions.filter(bundle=version.bundle_id).exclude(status=Version.Status.REJECTED)
        earlier = same.exclude(pk=version.pk).order_by("pk").last()
        transaction.set_rollback(earlier is not None)
    return decisions.choose_version(contest, author, earlier or version, by, received_at)


def uploads_of(contest: Tournament, work: Work) -> QuerySet[Version]:
    """Returns the versions that the staff can choose for a student, the latest first."""
    bots = Bot.objects.public().filter(author__in=work.owners, is_retired=False, game__in=["", contest.game])
    versions = Version.objects.filter(bot__in=bots, is_erased=False).exclude(status=Version.Status.REJECTED)
    return versions.select_related("bot__author").defer("log", "detail").order_by("-created_at")


@transaction.atomic
def enter(person: User, tournament: Tournament, bot: Bot, received_at: datetime) -> Entrant:
    place = extensions.place_for(tournament, person, bot.author, received_at)
    if place.parent and place.author != bot.author:
        work = work_of(place.parent, person.pk)
        if not (work and bot.author_id in work.owners):
            raise UserError(f"You were not in {bot.author} at the deadline. Submit a bot of your own.")
    return entries.enter(place, bot, received_at)


@transaction.atomic
def withdraw(person: User, tournament: Tournament, bot: Bot, received_at: datetime) -> bool:
    return entries.withdraw(
        extensions.place_for(tournament, person, bot.author, received_at), bot, received_at
    )


def change_team(by: User, contest: Tournament, user: int, name: str) -> None:
    if not by.is_staff:
        raise PermissionDenied("Only an organiser can change a student's team.")
    if (team := team_called(name)) is None:
        raise UserError(f"There is no team called {name[:60]}. Check the spelling.", "team")
    decisions.change_team(contest, user, team, by)
