"""Takes an upload in, and stores it as a version."""

import logging
from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress
from datetime import datetime, timedelta

from django.conf import settings
from django.contrib.auth.models import User
from django.db import DatabaseError, transaction
from django.db.models import Max
from django.utils import timezone

from bots.bundle import Bundle
from bots.errors import UserError
from bots.house import PREFIX
from bots.intake import read_upload
from bots.site.models import Arrival, Bot, StoredBundle, Version
from bots.site.names import clean_line, looks_like

_LONGEST_INTAKE = timedelta(minutes=3)

logger = logging.getLogger(__name__)


class StoreUnavailable(UserError):
    """The platform's failure, not the upload's."""


@contextmanager
def new_version(owner: User, name: str, filename: str, data: bytes) -> Iterator[Version]:
    """The block runs in the transaction that stores it. A name that the owner has gets a further version."""
    name = clean_line(name, "bot's name", 60)
    if looks_like(name).startswith(PREFIX):
        raise UserError(f"Names that begin with {PREFIX} belong to the house. Choose another.")
    with _storing(owner), _arriving(owner) as received_at:
        try:
            bundle = read_upload(filename, data, settings.ARENA_UPLOAD_LIMITS)
        except UserError as refusal:
            raise UserError(f"{refusal} {still_playing(_find_bot(owner, name, False))}".strip()) from None
        with _store(owner, name, bundle, created_at=received_at) as version:
            yield version


def save_draft(owner: User, game: str, source: str) -> Version:
    """The editor's text as a private version that can play test games at once."""
    bundle = read_upload("bot.py", source.encode(errors="replace"), settings.ARENA_UPLOAD_LIMITS)
    with (
        _storing(owner),
        _store(owner, f"{game} draft", bundle, scratch_game=game, status=Version.Status.READY) as version,
    ):
        return version


@contextmanager
def _storing(owner: User) -> Iterator[None]:
    try:
        yield
    except DatabaseError as error:
        logger.exception("An upload by user=%s could not be stored", owner.pk)
        raise StoreUnavailable(
            "The arena could not store the upload, and nothing has changed. Your file is not at fault: "
            "send it again in a minute, and tell an organiser if this goes on."
        ) from error


@contextmanager
def _arriving(owner: User) -> Iterator[datetime]:
    with transaction.atomic():
        _lock(owner.pk)
        arrival = Arrival.objects.create(owner=owner)
    try:
        yield arrival.received_at
    finally:
        with suppress(DatabaseError):  # One that is left behind only delays a start.
            arrival.delete()


def is_arriving(owners: Collection[int], deadline: datetime) -> bool:
    """Whether an upload that came in time is not stored yet. Call it in a transaction."""
    # With the authors locked, no upload can be between reading the clock and showing its arrival.
    for owner in sorted(set(owners)):
        _lock(owner)
    lately = timezone.now() - _LONGEST_INTAKE
    return Arrival.objects.filter(owner__in=owners, received_at__range=(lately, deadline)).exists()


def _find_bot(owner: User, name: str, is_scratch: bool) -> Bot | None:
    # Folded here, because databases disagree about the case of letters outside ASCII.
    bots = Bot.objects.filter(owner=owner, is_scratch=is_scratch)
    return next((bot for bot in bots if bot.name.casefold() == name.casefold()), None)


@contextmanager
def _store(
    owner: User, name: str, bundle: Bundle, scratch_game: str = "", **fields: object
) -> Iterator[Version]:
    stored = StoredBundle(bundle.digest, bundle.pack())
    is_scratch = bool(scratch_game)
    with transaction.atomic():
        _lock(owner.pk)
        StoredBundle.objects.bulk_create([stored], ignore_conflicts=True)
        bot = _find_bot(owner, name, is_scratch) or Bot.objects.create(
            owner=owner, name=name, game=scratch_game, is_scratch=is_scratch
        )
        number = (bot.versions.aggregate(last=Max("number"))["last"] or 0) + 1
        yield Version.objects.create(bot=bot, number=number, bundle_id=bundle.digest, **fields)


def _lock(user_id: int | None) -> None:
    """One change at a time to an author's bots, so that numbers and limits hold."""
    list(User.objects.select_for_update(no_key=True).filter(pk=user_id or 0).values_list("pk"))


def lock_bot(bot: Bot) -> Bot:
    _lock(bot.owner_id)
    bot.refresh_from_db()
    return bot


def still_playing(bot: Bot | None) -> str:
    return f"Version {bot.active.number} keeps playing." if bot and bot.active and not bot.is_retired else ""
