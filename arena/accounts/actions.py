"""What an author can start, each within its rate limit. Pages and the API both call these."""

from collections.abc import Sequence

from django.conf import settings
from django.contrib.auth.models import User
from django.core.exceptions import PermissionDenied
from django.core.files.uploadedfile import UploadedFile

from arena.accounts import access
from arena.accounts.throttle import Rate
from bots.site import uploads
from bots.site.models import Bot, Version
from engines.protocol import Game, State
from tournaments.site.models import Match, Table, Tournament
from tournaments.site.organising import setup
from tournaments.site.playing import checks, matches, tables


def upload(author: User, name: str, file: "UploadedFile[bytes]") -> Version:
    # One byte past the limit is enough to refuse it.
    data = file.read(settings.ARENA_UPLOAD_LIMITS.upload_bytes + 1)
    Rate.UPLOAD.spend(author.pk)
    return checks.submit(author, name, file.name or "", data)


def submit_source(author: User, name: str, source: str) -> Version:
    Rate.UPLOAD.spend(author.pk)
    return checks.submit(author, name, "bot.py", source.encode(errors="replace"))


def try_source(
    author: User, game: Game[State], source: str, other: Version | None = None, players: int | None = None
) -> Match:
    Rate.TEST_GAME.spend(author.pk)
    return matches.start_test(author, uploads.save_draft(author, game.name, source), other, players)


def try_version(
    author: User, version: Version, other: Version | None = None, players: int | None = None
) -> Match:
    _require_own(author, version.bot)
    Rate.TEST_GAME.spend(author.pk)
    return matches.start_test(author, version, other, players)


def compare(author: User, new: Version, old: Version) -> Tournament:
    _require_own(author, new.bot)
    Rate.CONTEST.spend(author.pk)
    return setup.start_comparison(author, new, old)


def series(author: User, one: Version, other: Version, target: int) -> Tournament:
    Rate.CONTEST.spend(author.pk)
    return setup.start_series(author, one, other, target)


def sit_down(person: User, game: Game[State], seats: Sequence[Version | None], variant: str = "") -> Table:
    Rate.TABLE.spend(person.pk)
    return tables.start_table(person, game, seats, variant)


def take_over(person: User, match: Match, index: int, seats: Sequence[Version | None]) -> Table:
    Rate.TABLE.spend(person.pk)
    return tables.start_table_from(person, match, index, seats)


def _require_own(author: User, bot: Bot) -> None:
    if not access.sees_secrets(author, bot):
        raise PermissionDenied("Choose one of your own bots.")
