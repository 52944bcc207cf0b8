"""The one Celery task. Its message carries nothing: a worker finds its work in the database."""

import threading
from functools import cache
from typing import Any

from celery import shared_task, signals

from tournaments.site.jobs.worker import Runner


@cache
def _runner() -> Runner:
    runner = Runner()
    threading.Thread(target=runner.keep_beating, daemon=True).start()
    return runner


@shared_task(name="arena.work", ignore_result=True)  # type: ignore[untyped-decorator]
def work() -> None:
    _runner().drain()


def _start(**_: Any) -> None:
    _runner()


def _stop_after_this_game(**_: Any) -> None:
    _runner().stopping.set()


def _close(**_: Any) -> None:
    _runner().close()


signals.worker_init.connect(_start)
signals.worker_shutting_down.connect(_stop_after_this_game)
signals.worker_shutdown.connect(_close)
