"""The Celery app. Messages only wake workers, so losing or repeating one does no harm."""

import os

from celery import Celery
from django.conf import settings
from kombu import Exchange, Queue

from tournaments.job_kinds import JobKind, task_name

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "arena.settings")

app = Celery("arena", include=["tournaments.site.workers.tasks"])
app.conf.update(
    # One job at a time in each worker process: scale by starting more of them.
    worker_pool="solo",
    worker_prefetch_multiplier=1,
    worker_enable_remote_control=False,
    worker_hijack_root_logger=False,
    worker_redirect_stdouts=False,
    task_queues=[Queue(name, Exchange(name), name) for name in map(task_name, JobKind)],
    task_publish_retry=False,
    broker_connection_retry_on_startup=True,
    broker_connection_max_retries=None,
    broker_channel_error_retry=True,
)
if settings.ARENA_BROKER_URL:
    app.conf.broker_url = settings.ARENA_BROKER_URL
    app.conf.broker_transport_options = {
        "socket_connect_timeout": 2,
        "socket_timeout": 5,
        "socket_keepalive": True,
    }
else:
    _folder = settings.ARENA_DATA / "queue"
    _folder.mkdir(exist_ok=True)
    app.conf.broker_url = "filesystem://localhost"
    app.conf.broker_transport = "arena.operations.broker:Transport"
    app.conf.broker_transport_options = {
        "data_folder_in": str(_folder),
        "data_folder_out": str(_folder),
        "control_folder": str(_folder),
        "polling_interval": 0.05,
    }


def wake_a_worker(kind: str) -> None:
    app.send_task(task_name(kind), queue=task_name(kind), ignore_result=True)
