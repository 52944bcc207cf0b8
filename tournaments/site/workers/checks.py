"""Runs the check of an upload, and records its verdict."""

import logging

from bots.site.models import Version
from bots.site.uploads import still_playing
from engines.registry import UnknownGame, all_games
from tournaments.job_kinds import JobKind
from tournaments.play.check import CheckResult, check
from tournaments.play.deals import new_secret
from tournaments.site import queue
from tournaments.site.ladder.membership import make_active
from tournaments.site.models import Job, SiteGame
from tournaments.site.workers.health import games_in_step
from tournaments.site.workers.host import Host


def run_check(host: Host, job: Job) -> tuple[int, CheckResult]:
    version_id = job.version_id or 0
    result = check(host.folder(version_id), host.bundles.add, host.launcher, host.limits, new_secret())
    for game in SiteGame.objects.filter(is_installed=True).exclude(game__in=all_games()):
        # A missing game is not the bot's fault, so the check is left to another worker.
        if result.missed(game.game, game.description.get("engine", game.game)):
            raise UnknownGame(f"This worker lacks the game {game}. Install it here, or run arena migrate.")
    playable, mismatch = games_in_step()
    if result.identity and result.identity.game not in playable:
        raise UnknownGame(f"This worker cannot check the bot. {mismatch}")
    return version_id, result


def record_check(version_id: int, result: CheckResult) -> None:
    """Must be called in the transaction that finishes the check's job."""
    version = Version.objects.select_related("bot__author").get(pk=version_id)
    bot, version.libraries = version.bot, " ".join(result.libraries)
    if result.is_left_to_others:
        again = Job(kind=JobKind.CHECK, version=version, libraries=version.libraries)
        queue.enqueue([again], Job.Priority.URGENT, queue.author_lane(bot.author_id))
        return
    bot.lock()
    identity = result.identity
    version.message, version.log, version.check_seconds = result.headline, result.log, result.cpu_seconds
    # Until now, the detail held only the notes from taking the upload in.
    version.detail = f"{result.detail}\n{version.detail}".strip()
    if result.fault or identity is None:
        version.status = Version.Status.REJECTED
    elif not SiteGame.objects.filter(game=identity.game, is_installed=True).exists():
        version.status = Version.Status.REJECTED
        version.message = (
            f"This upload plays {identity.game}, which this site does not offer. Ask an organiser."
        )
    elif bot.game and bot.game != identity.game:
        version.status = Version.Status.REJECTED
        version.message = (
            f"This upload plays {identity.game}, but your bot of this name plays {bot.game}. "
            "Upload it under another name."
        )
    else:
        version.status = Version.Status.READY
        version.fingerprint, bot.game = identity.fingerprint, identity.game
        version.built_on, version.is_origin_known = result.built_on, True
    if version.status == Version.Status.REJECTED:
        version.message = f"{version.message} {still_playing(bot)}".strip()
    version.save()
    logging.getLogger(__name__).info("version=%d %s", version_id, version.status)
    if version.status == Version.Status.READY:
        bot.save(update_fields=["game"])
        make_active(bot, version)
