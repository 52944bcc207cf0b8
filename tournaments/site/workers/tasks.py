"""Each kind of job has a Celery task and a queue. Messages are empty, since the work is in the database."""

import sys
import threading

from celery import shared_task, signals
from celery.worker import WorkController

from bots.site import disk
from engines.registry import with_place
from tournaments.job_kinds import JobKind, task_name
from tournaments.site.workers.worker import WorkerProcess

_process: WorkerProcess


def _drain() -> None:
    """A worker takes every kind of job that it may, whichever kind it was woken for."""
    _process.drain()


def _start(sender: WorkController, **_: object) -> None:
    global _process
    queues = sender.app.amqp.queues.consume_from
    try:
        _process = WorkerProcess([kind for kind in JobKind if task_name(kind) in queues])
    except Exception as error:
        # Celery would log any other exception, and go on with a worker that can do nothing.
        sys.exit(f"This worker cannot start. {disk.cause_of(error) or with_place(error)}")
    threading.Thread(target=_process.keep_beating, daemon=True).start()


def _stop_after_this_job(**_: object) -> None:
    _process.stopping.set()


def _close(**_: object) -> None:
    _process.close()


for _kind in JobKind:
    shared_task(_drain, name=task_name(_kind), ignore_result=True)
signals.worker_init.connect(_start)
signals.worker_shutting_down.connect(_stop_after_this_job)
signals.worker_shutdown.connect(_close)
