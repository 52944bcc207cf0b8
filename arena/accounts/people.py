"""Making accounts, setting passwords, and who may join."""

import unicodedata

from django.contrib.auth.models import User
from django.contrib.auth.password_validation import validate_password
from django.core.exceptions import ValidationError
from django.db import IntegrityError, transaction

from arena.accounts.links import DEAD_LINK, use_up
from arena.accounts.models import Link, Policy
from bots.errors import UserError

LONGEST_NAME = 40


def find_user(name: str) -> User | None:
    """Whatever the letter case."""
    wanted = unicodedata.normalize("NFKC", name).strip().casefold()
    names = User.objects.values_list("pk", "username")
    # Compared here, because databases disagree about the case of letters outside ASCII.
    found = next((pk for pk, username in names if username.casefold() == wanted), None)
    return User.objects.get(pk=found) if found else None


def create_user(name: str, password: str | None = None, is_organiser: bool = False) -> User:
    """With no password, the account waits for a password link."""
    user = _new_user(name, password, is_organiser)
    _save_new(user)
    return user


def _new_user(name: str, password: str | None, is_organiser: bool) -> User:
    """Hashing is slow, so it happens here, outside any transaction."""
    user = User(username=unicodedata.normalize("NFKC", name).strip(), is_staff=is_organiser)
    if not 0 < len(user.username) <= LONGEST_NAME or not all(
        char.isalnum() or char in "._-@+" for char in user.username
    ):
        raise UserError(f"A user name has 1 to {LONGEST_NAME} letters, digits and . _ - @ +, and no spaces.")
    if user.username.casefold() == "house" or find_user(user.username):
        raise UserError(f"The name {user.username} is taken. Choose another.")
    _set_password(user, password)
    return user


def _save_new(user: User) -> None:
    try:
        with transaction.atomic():
            user.save()
    except IntegrityError:
        raise UserError(f"The name {user.username} is taken. Choose another.") from None


def _set_password(user: User, password: str | None) -> None:
    try:
        if password is not None:
            validate_password(password, user)
    except ValidationError as error:
        raise UserError(" ".join(error.messages)) from None
    user.set_password(password)


def sign_up(name: str, password: str, link: Link | None = None) -> User:
    """As the site's policy allows: openly, by an invitation, or by the founder's link."""
    if link and link.kind == Link.Kind.FOUNDER:
        user = _new_user(name, password, is_organiser=True)
        with transaction.atomic():
            use_up(link)
            _save_new(user)
        return user
    mode = Policy.current().sign_up
    if mode == Policy.SignUp.CLOSED:
        raise UserError("Sign-up is closed. Ask an organiser for an account.")
    if mode == Policy.SignUp.INVITATION and not (link and link.kind == Link.Kind.INVITATION):
        raise UserError("Sign-up is by invitation. Ask an organiser for the link.")
    return create_user(name, password)


def set_password(link: Link, password: str) -> User:
    """It also ends the user's sessions."""
    if link.kind != Link.Kind.PASSWORD or link.user is None:
        raise UserError(DEAD_LINK)
    _set_password(link.user, password)
    with transaction.atomic():
        use_up(link)
        link.user.save(update_fields=["password"])
    return link.user


@transaction.atomic
def set_organiser(user: User, is_organiser: bool) -> None:
    organisers = set(
        User.objects.select_for_update(no_key=True).filter(is_staff=True).values_list("pk", flat=True)
    )
    if not is_organiser and organisers == {user.pk}:
        raise UserError("The site needs an organiser. Appoint another one first.")
    user.is_staff = is_organiser
    user.save(update_fields=["is_staff"])


def set_policy(sign_up: str, is_private: bool) -> Policy:

    return Policy.objects.update_or_create(pk=1, defaults={"sign_up": sign_up, "is_private": is_private})[0]
