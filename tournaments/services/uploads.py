"""A bot's life: upload, verdict, and what its owner can change."""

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
from bots.house import PREFIX
from bots.intake import read_upload
from bots.models import Arrival, Bot, StoredBundle, Version
from bots.refusal import Refusal
from tournaments.check import Verdict
from tournaments.models import Job, Match, Rating, Scale
from tournaments.services import queue
from tournaments.services.matches import drop_unplayed, require_playable
from tournaments.services.names import clean_line, looks_like

_LONGEST_INTAKE = timedelta(minutes=3)

logger = logging.getLogger(__name__)


class StoreUnavailable(Refusal):
    """The platform's failure, not the upload's."""


def submit(owner: User, name: str, filename: str, data: bytes) -> Version:
    """A name that the owner already has gets a new version. Once this returns, the upload is stored."""
    name = clean_line(name, "bot's name", 60)
    if looks_like(name).startswith(PREFIX):
        raise Refusal(f"Names that begin with {PREFIX} belong to the house. Choose another.")
    with _storing(owner), _arriving(owner) as received_at:
        try:
            bundle = read_upload(filename, data, settings.ARENA_UPLOAD_LIMITS)
        except Refusal as refusal:
            raise Refusal(f"{refusal} {_still_playing(_find_bot(owner, name, False))}".strip()) from None
        return _store(owner, name, bundle, created_at=received_at)


def save_draft(owner: User, game: str, source: str) -> Version:
    """The editor's text as a private version that can play test games at once."""
    bundle = read_upload("bot.py", source.encode(errors="replace"), settings.ARENA_UPLOAD_LIMITS)
    with _storing(owner):
        return _store(owner, f"{game} draft", bundle, scratch_game=game, status=Version.Status.READY)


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


def _store(owner: User, name: str, bundle: Bundle, scratch_game: str = "", **fields: object) -> Version:
    stored = StoredBundle(bundle.digest, bundle.pack())
    is_scratch = bool(scratch_game)
    with transaction.atomic():
        _lock(owner.pk)
        StoredBundle.objects.bulk_create([stored], ignore_conflicts=True)
        bot = _find_bot(owner, name, is_scratch) or Bot.objects.create(
            owner=owner, name=name, game=scratch_game, is_scratch=is_scratch
        )
        number = (bot.versions.aggregate(last=Max("number"))["last"] or 0) + 1
        version = Version.objects.create(bot=bot, number=number, bundle_id=bundle.digest, **fields)
        if version.status == Version.Status.PENDING:
            queue.enqueue([Job(version=version)], Job.Priority.URGENT, queue.author_lane(owner.pk))
    return version


def _lock(user_id: int | None) -> None:
    """One change at a time to an author's bots, so that numbers and limits hold."""
    list(User.objects.select_for_update(no_key=True).filter(pk=user_id or 0).values_list("pk"))


def _locked(bot: Bot) -> Bot:
    _lock(bot.owner_id)
    bot.refresh_from_db()
    return bot


def _still_playing(bot: Bot | None) -> str:
    return f"Version {bot.active.number} keeps playing." if bot and bot.active and not bot.is_retired else ""


def record_verdict(version: Version, verdict: Verdict) -> None:
    """Call it in the transaction that finishes the check's job."""
    bot = _locked(version.bot)
    identity = verdict.identity
    version.message, version.detail, version.log = verdict.headline, verdict.detail, verdict.log
    if verdict.fault or identity is None:
        version.status = Version.Status.REJECTED
    elif bot.game and bot.game != identity.game:
        version.status = Version.Status.REJECTED
        version.message = (
            f"Plays {identity.game}, but this bot plays {bot.game}. Upload it under another name."
        )
    else:
        version.status = Version.Status.READY
        version.fingerprint, bot.game = identity.fingerprint, identity.game
    if version.status == Version.Status.REJECTED:
        version.message = f"{version.message} {_still_playing(bot)}".strip()
    version.save()
    # Checks can finish out of order, and the latest upload is the one that its author means.
    is_superseded = bot.versions.filter(status=Version.Status.READY, number__gt=version.number).exists()
    if version.status == Version.Status.READY and not is_superseded:
        _activate(bot, version)


@transaction.atomic
def activate(version: Version) -> None:
    """Make this the version that plays. It also brings a bot back from the bench or from retirement."""
    bot = _locked(version.bot)
    require_playable(version, bot.game)
    if bot.active_id != version.pk or bot.benched_because or bot.is_retired:
        _activate(bot, version)


def _activate(bot: Bot, version: Version) -> None:
    leave_ladder_queue(bot)
    if bot.active_id is None or bot.is_retired:
        bot.has_ladder_place = _has_free_place(bot)
    bot.active, bot.benched_because, bot.is_retired = version, "", False
    bot.save()
    version.activated_at = timezone.now()
    version.games_before = Rating.objects.filter(version=version).values_list("games", flat=True).first() or 0
    version.save(update_fields=["activated_at", "games_before"])
    Rating.objects.filter(version=version).update(is_provisional=True)
    Scale.objects.filter(game=bot.game).touch()


def _has_free_place(bot: Bot) -> bool:
    taken = Bot.objects.filter(owner=bot.owner, game=bot.game, has_ladder_place=True).exclude(pk=bot.pk)
    return bool(bot.owner and bot.owner.is_staff) or taken.count() < settings.ARENA_LADDER_PLACES


def leave_ladder_queue(bot: Bot) -> None:
    if bot.active_id:
        queued = Match.objects.filter(kind=Match.Kind.LADDER, pk__in=Job.objects.values("match"))
        drop_unplayed(queued.filter(first=bot.active_id) | queued.filter(second=bot.active_id))


@transaction.atomic
def change_bot(
    bot: Bot,
    *,
    summary: str | None = None,
    is_published: bool | None = None,
    is_retired: bool | None = None,
    has_ladder_place: bool | None = None,
) -> None:
    """None leaves a setting as it is. Retiring frees the bot's ladder place and keeps its record."""
    if bot.is_house:
        raise Refusal("House bots cannot be changed.")
    bot = _locked(bot)
    if summary is not None:
        bot.summary = clean_line(summary, "summary", 200, may_be_empty=True)
    if is_published is not None:
        bot.is_published = is_published
    if is_retired is not None and is_retired != bot.is_retired:
        bot.is_retired = is_retired
        bot.has_ladder_place = not is_retired and bot.active is not None and _has_free_place(bot)
    if has_ladder_place and not bot.has_ladder_place:
        if bot.is_retired or bot.active is None:
            raise Refusal("Only a bot that is ready, and not retired, can take a ladder place.")
        if not _has_free_place(bot):
            raise Refusal(
                f"All {settings.ARENA_LADDER_PLACES} of your ladder places in this game are taken. "
                "Take another bot off the ladder first."
            )
    if has_ladder_place is not None:
        bot.has_ladder_place = has_ladder_place
    if not bot.has_ladder_place:
        leave_ladder_queue(bot)
    bot.save()
    Scale.objects.filter(game=bot.game).touch()
