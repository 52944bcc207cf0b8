"""Decides which account a person gets, once the campus's provider has said who they are.

Only the class list, which the staff write, ever leads from a claim to an account. An address that someone has
added to their own account does not.
"""

from contextlib import suppress

from django.contrib.auth.models import User
from django.db import transaction

from arena.accounts import people, sign_ons
from arena.accounts.models import Link, Policy, SignOn
from arena.accounts.sign_ons import Identity
from arena.course import addresses, students
from arena.course.models import Student
from bots.errors import UserError


@transaction.atomic
def account_of(identity: Identity) -> User | None:
    """Returns None for a newcomer, and refuses someone who is to stay out."""
    Policy.locked()
    known = SignOn.objects.filter(pk=identity.digest).first()
    if known and known.user:
        _require_active(known.user)
        with suppress(UserError):  # They may have signed on before the class list was imported.
            _bring_row(identity, known.user)
        return known.user
    if student := _student(identity):
        _tie(identity, student.user)
        return student.user
    if known:
        raise UserError("Your account on this site was erased. Ask an organiser if you need a new one.")
    for holder in addresses.holders(identity.address):
        _require_active(holder)
    return None


def require_welcome(identity: Identity, invitation: Link | None) -> None:
    try:
        people.require_welcome(invitation)
    except UserError as error:
        advice = "If you are a student of this course, ask your teacher to check the class list."
        raise UserError(f"{why_unlisted(identity)} {advice if Student.objects.exists() else error}") from None


def why_unlisted(identity: Identity) -> str:
    if not Student.objects.exists():
        return "Your campus account is new to this site."
    if identity.listed_as:
        return f"The class list has no one with {identity.listed_as}."
    claim = sign_ons.configured().claim
    lacking = "verified e-mail address" if claim == "email" else claim
    return f"The campus sign-on gave no {lacking} for you, so you cannot be found on the class list."


@transaction.atomic
def sign_up(identity: Identity, name: str, invitation: Link | None) -> User:
    if user := account_of(identity):  # Another tab was quicker, or the class list has them now.
        return user
    user = people.sign_up(name, None, invitation)
    _tie(identity, user)
    return user


@transaction.atomic
def link(identity: Identity, user: User) -> None:
    """Lets the person sign on to the account that they are logged in to."""
    Policy.locked()
    if SignOn.objects.filter(pk=identity.digest, user__isnull=False).exclude(user=user).exists():
        raise UserError(
            "That campus account is linked to another account on this site. "
            "To use that account, log out and log in with your campus account."
        )
    _bring_row(identity, user)
    _tie(identity, user)


def unmatchable() -> int:
    """Counts the students whom the sign-on cannot find, since their row lacks what it looks for."""
    column = sign_ons.configured().column
    waiting = Student.objects.enrolled().exclude(user__in=sign_ons.current().values("user")).defer("cells")
    is_usable = addresses.is_address if column == "email" else bool
    return sum(not is_usable(addresses.cell(student, column)) for student in waiting)


def _student(identity: Identity) -> Student | None:
    found = addresses.students_with(sign_ons.configured().column, identity.listed_as)
    if len(found) > 1:
        raise UserError(
            f"Several students are listed with {identity.listed_as}. Ask an organiser to correct that."
        )
    for student in found:
        _require_active(student.user)
        if student.has_dropped and students.is_unused(student.user):
            raise UserError("The class list says that you have dropped the course. Ask an organiser.")
    return found[0] if found else None


def _bring_row(identity: Identity, user: User) -> None:
    """Moves the person's row of the class list to this account, so that they never have two."""
    if not (student := _student(identity)) or student.user == user:
        return
    if hasattr(user, "student") or not students.is_unused(student.user):
        raise UserError(
            f"On the class list, {identity.listed_as} belongs to another account. "
            "Log out and log in with your campus account, or ask an organiser to move you to this account."
        )
    students.attach(student, user)


def _require_active(user: User) -> None:
    if not user.is_active:
        raise UserError(people.SUSPENDED)


def _tie(identity: Identity, user: User) -> None:
    if sign_ons.current().filter(user=user).exclude(pk=identity.digest).exists():
        raise UserError(
            "Your account here is linked to another campus account. Ask an organiser to unlink it."
        )
    SignOn(identity.digest, sign_ons.configured().issuer, user.pk).save()
    is_free = addresses.is_address(identity.address) and not addresses.holders(identity.address)
    if is_free and not addresses.address_of(user):
        addresses.set_own_address(user, identity.address)
