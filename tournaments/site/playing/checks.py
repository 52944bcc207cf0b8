"""An upload's way through its check."""

from datetime import datetime

from django.contrib.auth.models import User

from bots.site.models import Author, Version
from bots.site.uploads import new_version, still_playing
from tournaments.job_kinds import JobKind
from tournaments.play.check import CheckResult
from tournaments.site.jobs import queue
from tournaments.site.ladder.places import make_active
from tournaments.site.models import Job, SiteGame
from tournaments.site.organising import references


def submit(
    author: Author,
    name: str,
    filename: str,
    data: bytes,
    received_at: datetime,
    sent_by: User | None = None,
    is_hidden: bool = False,
) -> Version:
    """Once this returns, the upload is stored and its check is queued."""
    with new_version(author, name, filename, data, received_at, sent_by) as version:
        if is_hidden:
            references.hide(version.bot)
        queue.enqueue(
            [Job(kind=JobKind.CHECK, version=version)], Job.Priority.URGENT, queue.author_lane(author.pk)
        )
    return version


def record_check(version: Version, result: CheckResult) -> None:
    """Call it in the transaction that finishes the check's job."""
    bot = version.bot
    bot.lock()
    identity = result.identity
    version.message, version.log, version.check_seconds = result.headline, result.log, result.cpu_seconds
    # Until now it held what intake had to say.
    version.detail = f"{result.detail}\n{version.detail}".strip()
    if result.fault or identity is None:
        version.status = Version.Status.REJECTED
    elif not SiteGame.objects.filter(game=identity.game, is_installed=True).exists():
        version.status = Version.Status.REJECTED
        version.message = f"Plays {identity.game}, which this site does not offer. Ask an organiser."
    elif bot.game and bot.game != identity.game:
        version.status = Version.Status.REJECTED
        version.message = (
            f"Plays {identity.game}, but this bot plays {bot.game}. Upload it under another name."
        )
    else:
        version.status = Version.Status.READY
        version.fingerprint, bot.game = identity.fingerprint, identity.game
        version.built_on, version.is_origin_known = result.built_on, True
    if version.status == Version.Status.REJECTED:
        version.message = f"{version.message} {still_playing(bot)}".strip()
    version.save()
    # Checks can finish out of order, and the latest upload is the one that its author means.
    is_superseded = version.sent_later().filter(status=Version.Status.READY).exists()
    if version.status == Version.Status.READY and not is_superseded:
        make_active(bot, version)
