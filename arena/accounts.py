"""Accounts, tokens and links. None of it needs a mail server."""

import hashlib
import secrets
import unicodedata
from datetime import timedelta

from django.contrib.auth.models import User
from django.contrib.auth.password_validation import validate_password
from django.core.exceptions import ValidationError
from django.db import IntegrityError, transaction
from django.db.models import QuerySet
from django.urls import reverse
from django.utils import timezone

from arena.models import Link, Policy, Token
from bots.refusal import Refusal
from tournaments.services.names import clean_line

_LIFETIMES = {
    Link.Kind.FOUNDER: timedelta(days=7),
    Link.Kind.PASSWORD: timedelta(days=7),
    Link.Kind.INVITATION: timedelta(days=30),
}
_MOST_TOKENS = 50
_DEAD_LINK = "This link has been used, has expired or was withdrawn. Ask an organiser for a new one."


def _digest(secret: str) -> str:
    # The secrets are long and random, so a slow hash would add nothing.
    return hashlib.sha256(secret.encode(errors="replace")).hexdigest()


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
    if not 0 < len(user.username) <= 40 or not all(
        char.isalnum() or char in "._-@+" for char in user.username
    ):
        raise Refusal("A user name has 1 to 40 letters, digits and . _ - @ +, and no spaces.")
    if user.username.casefold() == "house" or find_user(user.username):
        raise Refusal(f"The name {user.username} is taken. Choose another.")
    _set_password(user, password)
    return user


def _save_new(user: User) -> None:
    try:
        with transaction.atomic():
            user.save()
    except IntegrityError:
        raise Refusal(f"The name {user.username} is taken. Choose another.") from None


def _set_password(user: User, password: str | None) -> None:
    try:
        if password is not None:
            validate_password(password, user)
    except ValidationError as error:
        raise Refusal(" ".join(error.messages)) from None
    user.set_password(password)


def sign_up(name: str, password: str, link: Link | None = None) -> User:
    """As the site's policy allows: openly, by an invitation, or by the founder's link."""
    if link and link.kind == Link.Kind.FOUNDER:
        user = _new_user(name, password, is_organiser=True)
        with transaction.atomic():
            _use_up(link)
            _save_new(user)
        return user
    mode = Policy.current().sign_up
    if mode == Policy.SignUp.CLOSED:
        raise Refusal("Sign-up is closed. Ask an organiser for an account.")
    if mode == Policy.SignUp.INVITATION and not (link and link.kind == Link.Kind.INVITATION):
        raise Refusal("Sign-up is by invitation. Ask an organiser for the link.")
    return create_user(name, password)


def set_password(link: Link, password: str) -> User:
    """It also ends the user's sessions."""
    if link.kind != Link.Kind.PASSWORD or link.user is None:
        raise Refusal(_DEAD_LINK)
    _set_password(link.user, password)
    with transaction.atomic():
        _use_up(link)
        link.user.save(update_fields=["password"])
    return link.user


def _use_up(link: Link) -> None:
    if not Link.objects.filter(pk=link.pk).delete()[0]:
        raise Refusal(_DEAD_LINK)


@transaction.atomic
def make_link(kind: Link.Kind, user: User | None = None) -> str:
    """The link's path, which cannot be shown again. A one-time link replaces the one before it."""
    if kind != Link.Kind.INVITATION:
        Link.objects.filter(kind=kind, user=user).delete()
    secret = secrets.token_urlsafe(24)
    Link.objects.create(
        kind=kind, user=user, digest=_digest(secret), expires_at=timezone.now() + _LIFETIMES[kind]
    )
    return reverse("link", args=[secret])


def find_link(secret: str) -> Link:
    link = Link.objects.filter(digest=_digest(secret), expires_at__gt=timezone.now()).first()
    if link is None or (link.kind == Link.Kind.FOUNDER and has_organiser()):
        raise Refusal(_DEAD_LINK)
    return link


def invitations() -> QuerySet[Link]:
    return Link.objects.filter(kind=Link.Kind.INVITATION, expires_at__gt=timezone.now()).order_by("pk")


def has_organiser() -> bool:
    return User.objects.filter(is_staff=True).exists()


@transaction.atomic
def set_organiser(user: User, is_organiser: bool) -> None:
    organisers = set(
        User.objects.select_for_update(no_key=True).filter(is_staff=True).values_list("pk", flat=True)
    )
    if not is_organiser and organisers == {user.pk}:
        raise Refusal("The site needs an organiser. Appoint another one first.")
    user.is_staff = is_organiser
    user.save(update_fields=["is_staff"])


def set_policy(sign_up: str, is_private: bool) -> Policy:
    if sign_up not in Policy.SignUp.values:
        raise Refusal(f"Sign-up is one of: {', '.join(Policy.SignUp.values)}.")
    return Policy.objects.update_or_create(pk=1, defaults={"sign_up": sign_up, "is_private": is_private})[0]


def make_token(user: User, label: str) -> tuple[Token, str]:
    """The row, and the token itself, which cannot be shown again."""
    if user.tokens.count() >= _MOST_TOKENS:
        raise Refusal(f"An account has at most {_MOST_TOKENS} tokens. Revoke one on its account page first.")
    secret = f"arena_{secrets.token_urlsafe(32)}"
    return Token.objects.create(
        user=user, label=clean_line(label, "token's label", 60), digest=_digest(secret)
    ), secret


def user_of_token(secret: str) -> User | None:
    token = Token.objects.select_related("user").filter(digest=_digest(secret), user__is_active=True).first()
    if token is None:
        return None
    if token.used_at is None or timezone.now() - token.used_at > timedelta(hours=1):
        Token.objects.filter(pk=token.pk).update(used_at=timezone.now())
    return token.user
