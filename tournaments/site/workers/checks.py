"""Records the verdict of an upload's check."""

from bots.site.models import Version
from bots.site.uploads import still_playing
from tournaments.play.check import CheckResult
from tournaments.site.ladder.membership import make_active
from tournaments.site.models import SiteGame


def record_check(version: Version, result: CheckResult) -> None:
    """Must be called in the transaction that finishes the check's job."""
    bot = version.bot
    bot.lock()
    identity = result.identity
    version.message, version.log, version.check_seconds = result.headline, result.log, result.cpu_seconds
    # Until now, the detail held only the notes from taking the upload in.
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
