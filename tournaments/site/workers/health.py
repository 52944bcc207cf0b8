"""This module reports on the workers, the queue and the installed games."""

import logging
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass
from datetime import timedelta
from typing import NamedTuple

from django.conf import settings
from django.db.models import Count, Exists, QuerySet
from django.utils import timezone

from bots import libraries
from bots.libraries import Library
from bots.limits import KIB, MIB
from bots.runtime import Runtime, own_runtime
from bots.site import disk
from bots.site.models import Bot, CodePolicy, Version
from bots.words import counted
from engines.registry import all_games, plugins
from tournaments.job_kinds import JobKind
from tournaments.play import replays
from tournaments.site import queue
from tournaments.site.models import Job, Match, SchedulerBeat, SiteGame, Worker
from tournaments.site.models.library import needs_only, site_libraries
from tournaments.site.queue.waiting import NO_SCHEDULER, absence_of_workers

_LISTED_ERRORS = 100
_QUEUES = {
    "urgent": [Job.Priority.URGENT, Job.Priority.TEST],
    "normal": [
        Job.Priority.TOURNAMENT,
        Job.Priority.COMPARISON,
        Job.Priority.PLACEMENT,
        Job.Priority.ANALYSIS,
    ],
    "spare": [Job.Priority.SPARE],
}


class WorkerHealth(NamedTuple):
    worker: Worker
    is_alive: bool


@dataclass(frozen=True, slots=True)
class Health:
    workers: list[WorkerHealth]
    workers_alive: int
    scheduler_alive: bool
    # The waiting jobs are counted under the keys `urgent`, `normal` and `spare`.
    queue: dict[str, int]
    running: int
    games_per_minute: int
    set_aside: int
    # These jobs have failed. The job that failed most often comes first.
    errors: list[Job]
    # There is a sentence for each game that cannot be loaded or is no longer installed.
    game_problems: list[str]
    library_problems: list[str]


def status() -> Health:
    depths = dict(queue.waiting_jobs().order_by().values_list("priority").annotate(Count("pk")))
    alive = set(Worker.objects.alive().values_list("pk", flat=True))
    gone = {
        game: f"The game {game} is not installed. Its results are kept, and its jobs wait."
        for game in SiteGame.objects.exclude(game__in=all_games()).values_list("game", flat=True)
    }
    failed = Job.objects.filter(failures__gt=0)
    return Health(
        workers=[WorkerHealth(worker, worker.pk in alive) for worker in Worker.objects.order_by("-seen_at")],
        workers_alive=len(alive),
        scheduler_alive=SchedulerBeat.is_alive(),
        queue={name: sum(depths.get(one, 0) for one in group) for name, group in _QUEUES.items()},
        running=Job.objects.filter(state=Job.State.LEASED).count(),
        games_per_minute=Match.objects.filter(finished_at__gt=timezone.now() - timedelta(minutes=1)).count(),
        set_aside=failed.filter(state=Job.State.ASIDE).count(),
        errors=list(failed.order_by("-failures", "pk")[:_LISTED_ERRORS]),
        game_problems=list((gone | plugins().problems).values()),
        library_problems=library_problems(),
    )


def runtime() -> Runtime:
    """Bots can count on the oldest runtime among the workers, or on the site's own if no worker is alive."""
    reported = Worker.objects.alive().exclude(python="").values_list("python", "numpy").distinct()
    return min(map(Runtime._make, reported), key=lambda found: found.releases, default=own_runtime())


def libraries_for_bots() -> tuple[Library, ...]:
    """A site that is for Python only cannot offer a library that compiles its bots' code."""
    offered = site_libraries()
    return tuple(one for one in offered if not one.makes_machine_code or CodePolicy.current().native_code)


def games_in_step() -> tuple[list[str], str]:
    """Returns the games that this process would decide as the site does, and how the others differ."""
    sites = SiteGame.objects.filter(game__in=all_games()).values_list(
        "game", "rules_version", "replay_format"
    )
    differences = {
        game: f"A worker does not play {game}, because the worker has rules version "
        f"{all_games()[game].rules_version} and replay format {replays.FORMAT}, "
        f"and the site has {rules} and {form}."
        for game, rules, form in sites
        if (rules, form) != (all_games()[game].rules_version, replays.FORMAT)
    }
    advice = ["Install the same release on the worker and the site, and run arena migrate."] * bool(
        differences
    )
    return [game for game in all_games() if game not in differences], " ".join(
        [*differences.values(), *advice]
    )


def libraries_in_step() -> tuple[list[str], str]:
    """Returns the site's libraries that this process has at the same version, and says which it lacks."""
    wanted = site_libraries()
    lacking = ", ".join(str(library) for library in wanted if not library.is_installed)
    return [library.name for library in wanted if library.is_installed], lacking and (
        f"A worker lacks {lacking}, so it does not play the bots that need it. "
        "Install exactly that version on the worker, and name the library in ARENA_LIBRARIES."
    )


def library_problems() -> list[str]:
    """Tells the organisers which libraries bots cannot use, and what that holds up."""
    offered = site_libraries()
    names = [library.name for library in offered]
    active = Version.objects.filter(pk__in=Bot.objects.playable().values("active"))
    bots, jobs = (_by_library(rows.exclude(needs_only(names))) for rows in (active, Job.objects.all()))
    removed = [
        f"The site no longer offers {name}. That leaves {counted(bots[name], 'active bot')} unable to play, "
        f"and {counted(jobs[name], 'job')} waiting. No bot loses a game because of this. "
        "Name the library in ARENA_LIBRARIES again, or "
        "disqualify the bots that use it from their tournaments."
        for name in sorted({*bots, *jobs} - {*names})
    ]
    compilers = set(offered) - set(libraries_for_bots())
    refused = [
        f"Bots cannot import {library.name} until you allow compiled code under Organise > Access."
        for library in compilers
    ]
    return [*libraries.problems(), *removed, *refused]


def _by_library(rows: QuerySet[Version] | QuerySet[Job]) -> Counter[str]:
    return Counter(name for names in rows.values_list("libraries", flat=True) for name in names.split())


def own_limits() -> dict[str, str]:
    """Returns this process's limits for a bot, each written as its setting would be."""
    limits = settings.ARENA_LIMITS
    return {
        "ARENA_CLOCK": str(limits.clock),
        "ARENA_SLEEP_SECONDS": f"{limits.sleep_seconds:g}",
        "ARENA_LOAD_SECONDS": f"{limits.load_seconds:g}",
        "ARENA_MEMORY_MIB": f"{limits.memory_bytes / MIB:g}",
        "ARENA_LOG_KIB": f"{limits.log_bytes / KIB:g}",
    }


def log_database_failure(error: Exception) -> None:
    cause = disk.cause_of(error) or "The database is out of reach."
    logging.getLogger(__name__).warning("%s (%s)", cause, error)


def show_life() -> None:
    """A container's health check reads this file's age. Failing to write it must stop nothing."""
    with suppress(OSError):
        (settings.ARENA_DATA / "alive").touch()


def warning() -> str:
    """Every visitor is shown this warning. It is empty while all is well."""
    if problem := disk.problem():
        return problem
    # Every page asks this, so one query reads both the workers and the scheduler.
    working = Worker.objects.working().defer("checks")
    workers = list(working.annotate(has_scheduler=Exists(SchedulerBeat.fresh())))
    if not workers:
        return absence_of_workers()
    if not vars(workers[0])["has_scheduler"]:
        return NO_SCHEDULER
    if not any(worker.plays_uploads for worker in workers):
        return f"The sandbox does not work here, so only house bots play. {workers[0].sandbox_problem}"
    if untaken := [kind for kind in JobKind if not any(kind in worker.kinds.split() for worker in workers)]:
        return f"No worker takes jobs of these kinds, so they wait until one does: {', '.join(untaken)}."
    unplayed = all_games().keys() - {game for worker in workers for game in worker.games.split()}
    if unplayed and workers[0].mismatch:
        return f"No worker plays {', '.join(sorted(unplayed))}, so those games wait. {workers[0].mismatch}"
    return ""
