"""A person has one e-mail address: the one on the class list, or else one that they have confirmed."""

from contextlib import suppress

from django.contrib.auth.models import User
from django.core.exceptions import ValidationError
from django.core.validators import validate_email
from django.db import transaction
from django.db.models import Q

from arena.accounts import links
from arena.accounts.models import Link, Policy
from arena.course.models import Student
from bots.errors import UserError

LONGEST = 254


def is_address(text: str) -> bool:
    with suppress(ValidationError):
        validate_email(text)
        # Mail programs decode what follows =?, and would deliver to another address.
        return len(text) <= LONGEST and "=?" not in text
    return False


def folded(text: str) -> bytes:
    """Ignores the case of A to Z only. Wider rules would let a look-alike address pass for a student's."""
    return text.encode().lower()


def listed_address(user: User) -> str:
    student: Student | None = getattr(user, "student", None)
    return student.address if student else ""


def address_of(user: User) -> str:
    return listed_address(user) or user.email


def cell(student: Student, column: str) -> str:
    """The column is `email`, `login` or `student_id`."""
    return str(getattr(student, "address" if column == "email" else column))


def students_with(column: str, text: str) -> list[Student]:
    near = Q(email__iexact=text) | Q(login__iexact=text) | Q(student_id__iexact=text)
    found = Student.objects.filter(near).select_related("user") if text else ()
    return [student for student in found if folded(cell(student, column)) == folded(text)]


def holders(address: str) -> list[User]:
    """Returns the students who are listed with this address, or else whoever has confirmed it."""
    listed = [student.user for student in students_with("email", address)]
    confirmed = User.objects.exclude(email="").filter(email__iexact=address)
    return listed or [user for user in confirmed if folded(address_of(user)) == folded(address)]


def holder(address: str) -> User | None:
    """An address that several students share identifies no one."""
    found = holders(address)
    return found[0] if len(found) == 1 else None


def set_own_address(user: User, address: str) -> None:
    """An empty address removes the present one."""
    user.email = address
    user.save(update_fields=["email"])
    Link.objects.filter(kind=Link.Kind.ADDRESS, user=user).delete()


@transaction.atomic
def confirm(user: User, link: Link) -> None:
    Policy.locked()
    if any(other != user for other in holders(link.mailed_to)):
        raise UserError("Another account has this e-mail address. Use the address to log in to that account.")
    links.use_up(link)
    set_own_address(user, link.mailed_to)
