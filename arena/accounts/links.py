"""Links are secret addresses, which are handed over or mailed."""

import hashlib
import secrets
from collections.abc import Sequence
from datetime import timedelta

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import QuerySet
from django.http import HttpRequest
from django.urls import reverse
from django.utils import timezone

from arena.accounts.models import Link
from arena.operations.address import site_address
from bots.errors import UserError

_LIFETIMES = {
    Link.Kind.FOUNDER: timedelta(days=7),
    Link.Kind.PASSWORD: timedelta(days=7),
    Link.Kind.INVITATION: timedelta(days=30),
}

DEAD_LINK = "This link has been used, has expired or was withdrawn. Ask an organiser for a new one."


def digest_of(secret: str) -> str:
    # The secrets are long and random, so a slow hash would add nothing.
    return hashlib.sha256(secret.encode(errors="replace")).hexdigest()


@transaction.atomic
def make_link(kind: Link.Kind, user: User | None = None) -> str:
    """Returns the link's path, which cannot be shown again. A one-time link replaces the one before it."""
    if user and not user.is_active:
        raise UserError(f"{user.username} is suspended. Lift the suspension first.")
    if kind != Link.Kind.INVITATION:
        Link.objects.filter(kind=kind, user=user).delete()
    return _store(kind, [user.pk if user else None], _LIFETIMES[kind])[0]


@transaction.atomic
def make_password_links(user_ids: Sequence[int], lifetime: timedelta) -> list[str]:
    """Does what `make_link` does, for a whole class at once."""
    Link.objects.filter(kind=Link.Kind.PASSWORD, user__in=user_ids).delete()
    return _store(Link.Kind.PASSWORD, user_ids, lifetime)


def make_link_to_mail(kind: Link.Kind, user: User, address: str, lifetime: timedelta) -> str:
    """Earlier links go on working, or a stranger could spoil them by asking for another."""
    return _store(kind, [user.pk], lifetime, address)[0]


def _store(
    kind: Link.Kind, user_ids: Sequence[int | None], lifetime: timedelta, mailed_to: str = ""
) -> list[str]:
    made, expiry = [(user_id, secrets.token_urlsafe(24)) for user_id in user_ids], timezone.now() + lifetime
    Link.objects.bulk_create(
        Link(kind=kind, user_id=user_id, digest=digest_of(secret), expires_at=expiry, mailed_to=mailed_to)
        for user_id, secret in made
    )
    page = "confirm-address" if kind == Link.Kind.ADDRESS else "link"
    return [reverse(page, args=[secret]) for _, secret in made]


def make_address(request: HttpRequest, kind: Link.Kind, user: User | None = None) -> str:
    return site_address(request) + make_link(kind, user)


def find_link(secret: str) -> Link:
    link = Link.objects.filter(digest=digest_of(secret), expires_at__gt=timezone.now()).first()
    if link is None or (link.kind == Link.Kind.FOUNDER and has_organiser()):
        raise UserError(DEAD_LINK)
    return link


def use_up(link: Link) -> None:
    if not Link.objects.filter(pk=link.pk).delete()[0]:
        raise UserError(DEAD_LINK)


def invitations() -> QuerySet[Link]:
    return Link.objects.filter(kind=Link.Kind.INVITATION, expires_at__gt=timezone.now()).order_by("pk")


def has_organiser() -> bool:
    return User.objects.filter(is_staff=True).exists()
