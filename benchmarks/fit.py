"""Measures what a fit costs with 10,000 versions and 1,000,000 games, and whether anyone waits for it."""

import json
import resource
import sys
import tempfile
import time
from contextlib import closing
from datetime import timedelta

import django

from benchmarks import history

VERSIONS, MATCHES = 10_000, 1_000_000


def fill():
    history.fill(MATCHES, VERSIONS)


def refit():
    from django.db import transaction

    from tournaments.site.ladder import fitting

    started = time.process_time()
    with transaction.atomic():
        fitting.store_fit(fitting.fit_ratings("run"))
    return time.process_time() - started, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024


def go_on_without_fits():
    """The seconds until a new upload is placed, and until a tournament ends. No fit is made meanwhile."""
    from django.conf import settings
    from django.utils import timezone

    from tests.world import World
    from tournaments.job_kinds import JobKind
    from tournaments.site.models import Rating, SiteGame, Tournament
    from tournaments.site.workers import worker
    from tournaments.site.workers.scheduler import Scheduler

    settings.ARENA_LADDER = True
    SiteGame.objects.update(next_fit_at=timezone.now() + timedelta(hours=1), wanted_pairings=[])
    # The world's own worker takes fits, so they are expected, but only this one works.
    with closing(World()) as world, closing(worker.WorkerProcess([JobKind.CHECK, JobKind.MATCH])) as player:
        scheduler = Scheduler(wake=str)

        def seconds_until(awaited):
            started = time.monotonic()
            while not awaited.exists():
                world.worker.beat()
                scheduler.tick()
                player.drain()
                time.sleep(0.25)
            return time.monotonic() - started

        version = world.submit("newcomer", "bot")
        placed = seconds_until(Rating.objects.filter(version=version, is_provisional=False))
        cup = world.tournament("house:random", "house:greedy")
        return placed, seconds_until(Tournament.objects.filter(pk=cup.pk, status="finished"))


def main():
    with tempfile.TemporaryDirectory() as data:
        history.in_site(data, "benchmarks.fit", "fill")
        seconds, mib = history.in_site(data, "benchmarks.fit", "refit")
        print(f"Reading, fitting and storing: {seconds:.1f} CPU s, and {mib:.0f} MiB for the whole process")
        placed, finished = history.in_site(data, "benchmarks.fit", "go_on_without_fits")
        print(
            f"With no fit, an upload is placed in {placed:.1f} s, and a tournament ends in {finished:.1f} s"
        )


if __name__ == "__main__":
    if sys.argv[1:]:
        django.setup()
        print(json.dumps(globals()[sys.argv[1]]()))
    else:
        main()
