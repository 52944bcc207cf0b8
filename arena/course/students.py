"""An organiser manages the people on the class list with these functions."""

from collections.abc import Collection, Iterator
from contextlib import suppress
from datetime import timedelta

from django.contrib.auth.hashers import UNUSABLE_PASSWORD_PREFIX
from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import Exists, OuterRef, ProtectedError, QuerySet, Subquery, Value
from django.db.models.functions import Coalesce
from django.dispatch import Signal
from django.utils import timezone

from arena.accounts import links, sign_ons
from arena.accounts.models import Link, Policy
from arena.accounts.people import find_user
from arena.course import addresses, decisions, teams
from arena.course.columns import ColumnKind
from arena.course.models import Student
from bots.errors import UserError
from bots.site.models import Membership
from bots.site.names import clean_line, looks_like
from bots.site.searching import holding
from tournaments.sheets import csv_lines

# Password links are often sent out well before the first class.
LINK_LIFETIME = timedelta(days=30)

# A student's row has moved from the `old` account to the `new` one. Mail, which lies above, listens.
moved = Signal()


def listed(wanted: str = "") -> QuerySet[Student]:
    """Lists students by section and name, with `team` and `signs_on`. `wanted` is part of any text shown."""
    team = Membership.objects.current().filter(user=OuterRef("user")).values("team__name")
    everyone = Student.objects.select_related("user").annotate(
        team=Coalesce(Subquery(team), Value("")),
        signs_on=Exists(sign_ons.current().filter(user=OuterRef("user"))),
    )
    matches = holding(
        wanted, "full_name", "student_id", "section", "team", "email", "login", "user__username"
    )
    return everyone.filter(matches).order_by("has_dropped", "section", "full_name", "pk")


@transaction.atomic
def set_dropped(user_ids: Collection[int], has_dropped: bool) -> None:
    """Those who drop the course leave their teams and the list of grades. Their accounts and bots stay."""
    Policy.locked()
    Student.objects.filter(pk__in=user_ids).update(has_dropped=has_dropped)
    if has_dropped:
        teams.move(dict.fromkeys(user_ids), keeps_extensions=False)
        Link.objects.filter(user__in=user_ids, user__last_login=None).delete()


@transaction.atomic
def correct(student: Student, **details: str) -> None:
    """Changes any of `full_name`, `student_id`, `email` and `login`, where the class list has them wrong."""
    Policy.locked()
    for name, text in details.items():
        kind, longest = ColumnKind(name), getattr(Student._meta.get_field(name), "max_length", 0)
        try:
            setattr(
                student,
                name,
                clean_line(text, kind.label.lower(), longest, may_be_empty=name in ("email", "login")),
            )
        except UserError as error:
            raise UserError(str(error), name) from None
    if details.get("email") and not addresses.is_address(student.email):
        raise UserError(f"{student.email} is not an e-mail address. Write it like ada@example.edu.", "email")
    others = Student.objects.exclude(pk=student.pk).values_list("student_id", "full_name")
    if holder := next(
        (name for number, name in others if looks_like(number) == looks_like(student.student_id)), None
    ):
        raise UserError(
            f"That number belongs to {holder}. To swap two numbers, "
            "first give one of the students an unused number.",
            "student_id",
        )
    student.save(update_fields=list(details))


def account_called(name: str) -> User:
    if account := find_user(name):
        return account
    raise UserError(
        f"There is no account called {name[:40]}. The accounts are listed under Organise > People.", "account"
    )


@transaction.atomic
def attach(student: Student, new: User) -> User:
    """Moves the student, with team, grades and sign-on, to an existing account.

    The old account is deleted if it was never used.
    """
    Policy.locked()
    old = student.user
    if new == old:
        return new
    if other := Student.objects.filter(user=new).first():
        raise UserError(
            f"{new.username} is the account of {other.full_name}. Choose another account.", "account"
        )
    decisions.move_to_account(old, new)
    Student.objects.filter(user=old).update(user=new)
    if not sign_ons.has_sign_on(new):
        sign_ons.current().filter(user=old).update(user=new)
    moved.send(Student, old=old, new=new)
    if team := teams.team_of(old):
        has_history = Membership.objects.filter(user=new).exists()
        teams.move({new.pk: team.pk, old.pk: None}, keeps_extensions=False)
        if not has_history:
            # The team also counts for a deadline that has passed and is yet to be graded.
            since = Membership.objects.filter(user=old, team=team).latest("joined_at").joined_at
            Membership.objects.filter(user=new).update(joined_at=since)
    if is_unused(old):
        with suppress(ProtectedError):
            old.delete()
    return new


def is_unused(account: User) -> bool:
    return not (
        account.has_usable_password() or account.last_login or account.is_staff or account.tokens.exists()
    )


def require_passwords() -> None:
    if not Policy.locked().allows_passwords:
        raise UserError(
            "Passwords are off, so students need no links. They log in with their campus accounts."
        )


def without_password(including_linked: bool) -> QuerySet[Student]:
    """Returns the students who are enrolled and cannot log in yet. Those who have signed on can."""
    waiting = (
        listed()
        .filter(
            has_dropped=False,
            user__is_active=True,
            user__password__startswith=UNUSABLE_PASSWORD_PREFIX,
        )
        .exclude(user__in=sign_ons.current().values("user"))
    )
    live = Link.objects.filter(kind=Link.Kind.PASSWORD, expires_at__gt=timezone.now(), user__isnull=False)
    return waiting if including_linked else waiting.exclude(user__in=live.values("user"))


@transaction.atomic
def password_links_csv(site_address: str, renew: bool = False) -> Iterator[str]:
    """Makes links for those who have neither a password nor a link. `renew` also replaces unused links."""
    require_passwords()
    details = ["full_name", "student_id", "section", "team", "email", "login"]
    rows = list(without_password(renew).values_list("user", "user__username", *details))
    if not rows:
        raise UserError(
            "Everyone on the class list can log in already."
            if renew or not without_password(including_linked=True).exists()
            else "Everyone has a password or a link already. If the links are lost, renew them."
        )
    paths = links.make_password_links([row[0] for row in rows], LINK_LIFETIME)
    header = ["name", *details, "link"]
    return csv_lines(header, ([*row[1:], site_address + path] for row, path in zip(rows, paths, strict=True)))
