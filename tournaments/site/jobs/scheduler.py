"""The site's clockwork. Everything here can be rebuilt from the database, so it may be restarted at will."""

import logging
import threading
import time
from collections.abc import Callable
from datetime import timedelta
from functools import partial
from random import Random

from django.conf import settings
from django.db import connection
from django.db.models import F, Q
from django.utils import timezone

from engines.registry import all_games
from tournaments.site.jobs import health, queue
from tournaments.site.ladder import leaderboard, pairing
from tournaments.site.models import SeatLog, Tournament, Worker
from tournaments.site.organising import progress
from tournaments.site.rated import rates_its_matches

_TICK_SECONDS = 0.25
_WAKE_SECONDS = 0.1
_REWAKE_SECONDS = 1.0
# A recurring calculation rests for this many times as long as it took, so that games get the cores.
_REST_FACTOR = 30
_LADDER_SECONDS = 5
_HOUSEKEEPING_SECONDS = 600

Status = Tournament.Status
logger = logging.getLogger(__name__)


class Scheduler:
    def __init__(self, wake: Callable[[], object]) -> None:
        """`wake` sends one worker a message."""
        self._wake = wake
        self._rests_until: dict[str, float] = {}
        self._last_woken_for: int | None = None
        self._rng = Random()

    def run(self, stopping: threading.Event) -> None:
        """Three loops, so that neither a dead broker nor a long fit holds up the rest."""
        for step, seconds in ((self.wake_workers, _WAKE_SECONDS), (queue.sweep, 1.0)):
            threading.Thread(target=_repeat, args=[step, seconds, stopping], daemon=True).start()
        _repeat(self.tick, _TICK_SECONDS, stopping)

    def wake_workers(self) -> None:
        """At most one message for each idle worker, however much waits."""
        first = queue.waiting().values_list("pk", flat=True).first()
        if first is None or (first == self._last_woken_for and self._is_resting("wake")):
            return
        self._last_woken_for = first
        self._rests_until["wake"] = time.monotonic() + _REWAKE_SECONDS
        for _ in range(Worker.objects.working().filter(is_busy=False).count()):
            self._wake()

    def tick(self) -> None:
        now = timezone.now()
        due = Q(status=Status.OPEN, deadline__lt=now) | Q(status=Status.SCHEDULED, starts_at__lte=now)
        for pk in Tournament.objects.filter(due).values_list("pk", flat=True):
            _guarded(partial(progress.start_if_due, pk))
        behind = Q(
            status__in=[Status.PAUSED, Status.CANCELLED], revision__gt=F("summary_revision"), games_done__gt=0
        )
        for tournament in Tournament.objects.filter(Q(status=Status.RUNNING) | behind).defer("summary"):
            _guarded(partial(self._advance, tournament))
        for game in all_games():
            if not self._is_resting(f"scale {game}"):
                _guarded(partial(self._tend_scale, game))
        if not self._is_resting("housekeeping"):
            self._paced("housekeeping", _HOUSEKEEPING_SECONDS, tidy_up)
        health.show_life()

    def _advance(self, tournament: Tournament) -> None:
        task, format = f"tournament {tournament.pk}", tournament.format
        if not progress.is_summed_up(tournament) and (
            progress.is_played_out(tournament) or not self._is_resting(task)
        ):
            self._paced(task, 0.0 if format.is_adaptive else 1.0, partial(progress.summarise, tournament))
        if tournament.status == Status.RUNNING and progress.is_decided(tournament):
            # First, so that whoever sees "finished" also sees its games in the ratings.
            if rates_its_matches(tournament) and leaderboard.is_stale(tournament.game):
                leaderboard.refit(tournament.game)
            progress.finish(tournament.pk)
            self._rests_until.pop(task, None)
        elif progress.wants_feeding(tournament):
            progress.feed(tournament.pk)

    def _tend_scale(self, game: str) -> None:
        is_stale = leaderboard.is_stale(game)
        if is_stale:
            self._paced(f"scale {game}", 1.0, partial(leaderboard.refit, game))
        if settings.ARENA_LADDER and (is_stale or not self._is_resting(f"ladder {game}")):
            self._paced(
                f"ladder {game}", _LADDER_SECONDS, partial(pairing.replenish, all_games()[game], self._rng)
            )

    def _is_resting(self, task: str) -> bool:
        return time.monotonic() < self._rests_until.get(task, 0.0)

    def _paced(self, task: str, least_seconds: float, work: Callable[[], None]) -> None:
        started = time.thread_time()
        try:
            work()
        finally:
            rest = max(least_seconds, _REST_FACTOR * (time.thread_time() - started))
            self._rests_until[task] = time.monotonic() + rest


def tidy_up() -> None:
    now = timezone.now()
    Worker.objects.filter(seen_at__lt=now - timedelta(days=1)).delete()
    if settings.ARENA_LOG_DAYS:
        expired = SeatLog.objects.filter(created_at__lt=now - timedelta(days=settings.ARENA_LOG_DAYS))
        while chunk := list(expired.values_list("pk", flat=True)[:500]):
            SeatLog.objects.filter(pk__in=chunk).delete()


def _guarded(step: Callable[[], object]) -> bool:
    try:
        step()
    except Exception:
        logger.exception("A step of the scheduler failed, and will be tried again")
        connection.close()
        return False
    return True


def _repeat(step: Callable[[], object], seconds: float, stopping: threading.Event) -> None:
    while not stopping.wait(seconds if _guarded(step) else 2.0):
        pass
