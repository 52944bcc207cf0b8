"""Queues the letters that people ask for, and tells what became of them."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

from django.conf import settings
from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from arena.accounts.models import Link
from arena.accounts.throttle import Rate
from arena.course import addresses, students
from arena.course.models import Student
from arena.mail.models import NOTICES, Kind, Letter, MailService, OptOut
from bots.errors import UserError

_NO_SETTINGS = (
    "No mail is sent, because the scheduler lacks the mail settings. "
    "Start the scheduler with the same ARENA_EMAIL_URL and ARENA_EMAIL_FROM as the site."
)

Status = Letter.Status


def require_mail() -> None:
    if not settings.ARENA_MAIL_SERVER:
        raise UserError("This site sends no mail. Its operator can set ARENA_EMAIL_URL and ARENA_EMAIL_FROM.")


@transaction.atomic
def _queue(kind: Kind, letters: Sequence[Letter]) -> None:
    """Each letter takes the place of the last one of its kind."""
    for letter in letters:
        letter.kind = kind
    Letter.objects.filter(kind=kind, user__in=[letter.user_id for letter in letters]).delete()
    Letter.objects.bulk_create(letters, ignore_conflicts=True)


def ask_for_reset(address: str) -> None:
    """The caller cannot tell whether the address is known. The rate limit is the same either way."""
    Rate.MAIL_BY_RECIPIENT.spend(addresses.folded(address))
    user = addresses.holder(address)
    _queue(Kind.RESET, [Letter(user=user)] if user else [])


def ask_to_confirm(user: User, address: str) -> None:
    """The address counts for nothing until its link is used. Only then does it matter who else has it."""
    require_mail()
    if addresses.listed_address(user):
        raise UserError("Your address comes from the class list. Ask an organiser to change it.")
    Rate.NEW_ADDRESS.spend(user.pk)
    Rate.MAIL_BY_RECIPIENT.spend(addresses.folded(address))
    Link.objects.filter(kind=Link.Kind.ADDRESS, user=user).delete()
    _queue(Kind.ADDRESS, [Letter(user=user, news=address)])


def unconfirmed(user: User) -> Letter | None:
    """Returns the letter to an address that the person has yet to confirm."""
    letters = user.letters.filter(kind=Kind.ADDRESS).exclude(news=user.email)
    has_link = Link.objects.filter(kind=Link.Kind.ADDRESS, user=user, expires_at__gt=timezone.now()).exists()
    return (letters if has_link else letters.filter(status__in=[Status.WAITING, Status.REFUSED])).first()


def welcomes_of(listed: Iterable[Student]) -> dict[int, Letter]:
    """Returns the letters with these students' links, by student, as far as they still hold.

    A letter stops holding when the student's address changes, or when the link that it brought has ended.
    """
    listed, welcomes = list(listed), Letter.objects.filter(kind=Kind.WELCOME).exclude(status=Status.UNNEEDED)
    letters = {one.user_id: one for one in welcomes.filter(user__in=[student.pk for student in listed])}
    links = Link.objects.filter(kind=Link.Kind.PASSWORD, user__in=letters, expires_at__gt=timezone.now())
    working = set(links.values_list("user", "mailed_to"))
    return {
        student.pk: letter
        for student in listed
        if (letter := letters.get(student.pk)) and letter.news == addresses.address_of(student.user)
        if letter.status != Status.SENT or (student.pk, letter.news) in working
    }


@transaction.atomic
def send_class_links(again: bool) -> list[Letter]:
    """Returns a letter for each student who needs one. `again` includes those who got one before."""
    require_mail()
    students.require_passwords()
    listed = Counter(addresses.folded(student.address) for student in Student.objects.only("email", "login"))
    needy, letters = students.without_password(including_linked=True), []
    earlier = {} if again else welcomes_of(needy)
    for student in needy:
        if not (last := earlier.get(student.pk)) or last.status == Status.REFUSED:
            address = addresses.address_of(student.user)
            problem = _address_problem(address, listed)
            status = Status.REFUSED if problem else Status.WAITING
            letters.append(Letter(user=student.user, news=address, problem=problem, status=status))
    _queue(Kind.WELCOME, letters)
    return letters


def _address_problem(address: str, listed: Counter[bytes]) -> str:
    if not address:
        return "The class list has no e-mail address for this student."
    if not addresses.is_address(address):
        return f"{address} is not an e-mail address."
    if listed[addresses.folded(address)] > 1:
        return f"Another student has the address {address} too."
    return ""


@dataclass(frozen=True)
class ClassMailing:
    """These figures are about the students who cannot log in yet."""

    # This counts the refused too, since the button tries them again.
    unmailed: int
    waiting: int
    sent: int
    refused: list[tuple[Student, Letter]]


def class_mailing() -> ClassMailing:
    needy = list(students.without_password(including_linked=True))
    letters = welcomes_of(needy)
    counts = Counter(letter.status for letter in letters.values())
    waiting, sent = counts[Status.WAITING], counts[Status.SENT]
    refused = [
        (one, letters[one.pk])
        for one in needy
        if one.pk in letters and letters[one.pk].status == Status.REFUSED
    ]
    return ClassMailing(len(needy) - waiting - sent, waiting, sent, refused)


def wanted_notices(user: User) -> dict[str, bool]:
    unwanted = set(user.opt_outs.values_list("kind", flat=True))
    return {kind.value: kind not in unwanted for kind in NOTICES}


def choose_notices(user: User, is_wanted: Mapping[str, bool]) -> None:
    """A kind that is left out stays as it is."""
    user.opt_outs.filter(kind__in=[kind for kind in is_wanted if is_wanted[kind]]).delete()
    unwanted = [OptOut(user=user, kind=kind) for kind in is_wanted if not is_wanted[kind]]
    OptOut.objects.bulk_create(unwanted, ignore_conflicts=True)


@dataclass(frozen=True)
class MailHealth:
    waiting: int
    refused: int
    # The problem holds up all mail. It is empty while mail goes out.
    problem: str


def health() -> MailHealth | None:
    """Returns None on a site without mail."""
    if not settings.ARENA_MAIL_SERVER:
        return None
    service = MailService.objects.first()
    problem = service.problem if service else _NO_SETTINGS
    return MailHealth(Letter.objects.filter(status=Status.WAITING).count(), refused().count(), problem)


def refused() -> QuerySet[Letter]:
    """The class's links are left out with the confirmations, since other pages show those."""
    return Letter.objects.filter(status=Status.REFUSED, kind__in=[*NOTICES, Kind.RESET])


def retry_refused() -> int:
    return refused().update(status=Status.WAITING, since=timezone.now(), due_at=timezone.now())
