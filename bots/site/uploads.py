"""Takes an upload in, and stores it as a version."""

import logging
from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress
from datetime import datetime, timedelta

from django.conf import settings
from django.db import DatabaseError, transaction
from django.db.models import Max
from django.utils import timezone

from bots.bundle import Bundle
from bots.errors import UserError
from bots.house import PREFIX
from bots.intake import read_upload
from bots.site.models import Arrival, Author, Bot, StoredBundle, Version
from bots.site.names import clean_line, looks_like

_LONGEST_INTAKE = timedelta(minutes=3)

logger = logging.getLogger(__name__)


class StoreUnavailable(UserError):
    """The platform's failure, not the upload's."""


@contextmanager
def new_version(author: Author, name: str, filename: str, data: bytes) -> Iterator[Version]:
    """The block runs in the transaction that stores it. A name that the author has gets a further version."""
    name = clean_line(name, "bot's name", 60)
    if looks_like(name).startswith(PREFIX):
        raise UserError(f"Names that begin with {PREFIX} belong to the house. Choose another.")
    with _storing(author), _arriving(author) as received_at:
        try:
            bundle = read_upload(filename, data, settings.ARENA_UPLOAD_LIMITS)
        except UserError as error:
            raise UserError(f"{error} {still_playing(_find_bot(author, name, False))}".strip()) from None
        with _store(author, name, bundle, created_at=received_at) as version:
            yield version


def save_draft(author: Author, game: str, source: str) -> Version:
    """The editor's text as a private version that can play test matches at once."""
    bundle = read_upload("bot.py", source.encode(errors="replace"), settings.ARENA_UPLOAD_LIMITS)
    with (
        _storing(author),
        _store(author, f"{game} draft", bundle, draft_game=game, status=Version.Status.READY) as version,
    ):
        return version


@contextmanager
def _storing(author: Author) -> Iterator[None]:
    try:
        yield
    except DatabaseError as error:
        logger.exception("An upload by author=%s could not be stored", author.pk)
        raise StoreUnavailable(
            "The arena could not store the upload, and nothing has changed. Your file is not at fault: "
            "send it again in a minute, and tell an organiser if this goes on."
        ) from error


@contextmanager
def _arriving(author: Author) -> Iterator[datetime]:
    with transaction.atomic():
        author.lock()
        arrival = Arrival.objects.create(author=author)
    try:
        yield arrival.received_at
    finally:
        with suppress(DatabaseError):  # One that is left behind only delays a start.
            arrival.delete()


def is_arriving(authors: Collection[Author], deadline: datetime) -> bool:
    """Whether an upload that came in time is not stored yet. Call it in a transaction."""
    # With the authors locked, no upload can be between reading the clock and showing its arrival.
    for author in sorted(authors, key=lambda author: author.pk):
        author.lock()
    lately = timezone.now() - _LONGEST_INTAKE
    return Arrival.objects.filter(author__in=authors, received_at__range=(lately, deadline)).exists()


def _find_bot(author: Author, name: str, is_draft: bool) -> Bot | None:
    # Folded here, because databases disagree about the case of letters outside ASCII.
    bots = Bot.objects.filter(author=author, is_draft=is_draft)
    return next((bot for bot in bots if bot.name.casefold() == name.casefold()), None)


@contextmanager
def _store(
    author: Author, name: str, bundle: Bundle, draft_game: str = "", **fields: object
) -> Iterator[Version]:
    stored = StoredBundle(bundle.digest, bundle.pack())
    is_draft = bool(draft_game)
    with transaction.atomic():
        author.lock()
        StoredBundle.objects.bulk_create([stored], ignore_conflicts=True)
        bot = _find_bot(author, name, is_draft) or Bot.objects.create(
            author=author, name=name, game=draft_game, is_draft=is_draft
        )
        number = (bot.versions.aggregate(last=Max("number"))["last"] or 0) + 1
        notes = "\n".join(bundle.notes)
        yield Version.objects.create(bot=bot, number=number, bundle_id=bundle.digest, detail=notes, **fields)


def still_playing(bot: Bot | None) -> str:
    return f"Version {bot.active.number} keeps playing." if bot and bot.active and not bot.is_retired else ""
