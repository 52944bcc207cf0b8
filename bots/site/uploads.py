"""Takes an upload in, and stores it as a version."""

import logging
import re
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime

from django.conf import settings
from django.contrib.auth.models import User
from django.db import DatabaseError, transaction
from django.db.models import Max

from bots.bundle import Bundle
from bots.errors import UserError
from bots.house import PREFIX
from bots.intake import read_upload
from bots.site import disk, editing, removed_names
from bots.site.models import Author, Bot, StoredBundle, Version
from bots.site.names import clean_line, looks_like
from engines.registry import all_games

_KEEPS_PLAYING = re.compile(r" ?Version \d+ keeps playing\.$")

logger = logging.getLogger(__name__)


class StoreUnavailable(UserError):
    """The platform has failed, and the upload is not at fault."""


class TeamDeleted(UserError):
    """The last member of a team with no bots left it at the very moment of an upload."""


def lock_living(author: Author, sender: User | None = None) -> None:
    """Locks the author, before something is stored in its name. Call it in a transaction."""
    author.lock()
    if not Author.objects.filter(pk=author.pk).exists():
        raise TeamDeleted(f"The team {author} was closed just now, so nothing was stored. Try again.")
    people = {pk for pk in (author.user_id, sender.pk if sender else None) if pk}
    if User.objects.filter(pk__in=people).count() < len(people):
        raise UserError("The account was erased just now, so nothing was stored.")


def clean_bot_name(name: str) -> str:
    name = clean_line(name, "bot's name", 60)
    if looks_like(name).startswith(PREFIX):
        raise UserError(f"Names that begin with {PREFIX} are for house bots. Choose another.", "name")
    return name


def require_visible(name: str) -> None:
    """Only a new name is checked, so that a bot that has an invisible name still takes uploads."""
    if not looks_like(name):
        raise UserError("The bot's name has only invisible characters. Give a name that can be read.", "name")


@contextmanager
def new_version(
    author: Author, name: str, filename: str, data: bytes, received_at: datetime, sent_by: User | None = None
) -> Iterator[Version]:
    """The block runs in the transaction that stores the version. A name in use gets a further version."""
    name = clean_bot_name(name)
    with _storing(author):
        try:
            bundle = read_upload(filename, data, settings.ARENA_UPLOAD_LIMITS)
        except UserError as error:
            reason = f"{error} {still_playing(_find_bot(author, name, is_draft=False))}"
            raise UserError(reason.strip(), "file") from None
        with _store(author, name, bundle, created_at=received_at, sent_by=sent_by) as version:
            yield version


def save_draft(author: Author, game: str, source: str, base: Version | None = None) -> Version:
    """Stores the editor's text as a private version that can play test matches at once."""
    bundle = read_upload(*editing.as_upload(source, base), settings.ARENA_UPLOAD_LIMITS)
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
        cause = disk.cause_of(error)
        logger.error("An upload by author=%s could not be stored. %s", author.pk, cause, exc_info=not cause)
        raise StoreUnavailable(
            f"{cause} The site could not store the upload, and nothing has changed. Your file is not the "
            "cause. Send it again in a minute, and tell an organiser if this happens again.".strip()
        ) from error


def _find_bot(author: Author, name: str, is_draft: bool) -> Bot | None:
    # Names are folded here, because databases disagree about the case of letters outside ASCII.
    bots = Bot.objects.filter(author=author, is_draft=is_draft)
    named = next((bot for bot in bots if bot.name.casefold() == name.casefold()), None)
    # An upload at the deadline must not go astray because an organiser has just renamed its bot.
    return named if named or is_draft else removed_names.bot_once_called(author, name)


@contextmanager
def _store(
    author: Author,
    name: str,
    bundle: Bundle,
    draft_game: str = "",
    sent_by: User | None = None,
    **fields: object,
) -> Iterator[Version]:
    packed = bundle.pack()
    is_draft = bool(draft_game)
    with transaction.atomic():
        lock_living(author, sent_by)
        # Without the lock, the files could be deleted as unused before this version is stored.
        locked = StoredBundle.objects.select_for_update(no_key=True).only("pk")
        locked.get_or_create(pk=bundle.digest, defaults={"packed": packed})
        if (bot := _find_bot(author, name, is_draft)) is None:
            if not is_draft:
                require_visible(name)
                removed_names.require_open_to_bots(author, name)
            bot = Bot.objects.create(author=author, name=name, game=draft_game, is_draft=is_draft)
        elif bot.is_erased and not is_draft:
            raise _erased(bot)
        number, notes = _next_number(bot), "\n".join(bundle.notes)
        yield Version.objects.create(
            bot=bot, number=number, bundle_id=bundle.digest, detail=notes, sent_by=sent_by, **fields
        )


def outlook(author: Author, name: str) -> str:
    """Says what an upload under this name would do, so that no upload replaces a bot by surprise."""
    bot = _find_bot(author, clean_bot_name(name), is_draft=False)
    if bot is None:
        return (
            f"This makes a new bot, which belongs to {author}." if author.is_team else "This makes a new bot."
        )
    if bot.is_erased:
        raise _erased(bot)
    game = all_games().get(bot.game)
    whose = f"{author}'s" if author.is_team else "your"
    added = (
        f"This adds version {_next_number(bot)} to {whose} {f'{game.title} bot' if game else 'bot'} “{bot}”."
    )
    effect = f"replaces version {bot.active.number} as" if bot.active else "becomes"
    comeback = ", and brings the bot out of retirement" if bot.is_retired else ""
    return f"{added} If it passes its check, it {effect} the active version{comeback}."


def _next_number(bot: Bot) -> int:
    return int(bot.versions.aggregate(last=Max("number"))["last"] or 0) + 1


def _erased(bot: Bot) -> UserError:
    return UserError(f"{bot} was erased, so you cannot upload to it. Choose another name.", "name")


def check_message(version: Version) -> str:
    """The stored message says which version played on at the time. This one says which version plays now."""
    bot, message = version.bot, _KEEPS_PLAYING.sub("", version.message)
    if version.status == Version.Status.REJECTED and bot.active and bot.active.number < version.number:
        return f"{message} {still_playing(bot)}".strip()
    return message


def still_playing(bot: Bot | None) -> str:
    if bot is None or bot.active is None or bot.is_retired or bot.benched_because:
        return ""
    return f"Version {bot.active.number} keeps playing."
