"""Records when each request was received, and up to when all are handled. Deadlines go by these times."""

import threading
import time
from contextlib import suppress
from datetime import datetime, timedelta

from django.db import Error as DatabaseError
from django.db import connection
from django.db.models.functions import Now
from django.http import HttpRequest
from django.utils import timezone

from tournaments.site.contests import progress
from tournaments.site.models import WebServer
from tournaments.site.workers import health

# A client cannot forge this key of the WSGI environment, since its headers all begin with HTTP_.
RECEIVED_AT = "arena.received_at"

_LOOK_SECONDS = 0.2
_BEAT_SECONDS = 5


def received_at(request: HttpRequest) -> datetime:
    """Returns when the request's last byte arrived, however long the request then waited for a thread.

    nginx passes a request on only once it has all of it, so behind nginx the time is a moment later.
    """
    return request.META.get(RECEIVED_AT) or timezone.now()


class Receipts:
    """The receipts of the requests that one web server has not handled yet."""

    def __init__(self, name: str) -> None:
        self._name = name
        self._lock = threading.Lock()
        self._unhandled: dict[object, datetime] = {}
        # Whatever arrived before this moment has been read from its socket.
        self.read_before = timezone.now()
        self._promised = self.read_before

    def open(self, request: object, arrived_at: datetime) -> datetime:
        """Returns the time of receipt, which is after any moment at which a tournament may have started."""
        with self._lock:
            self._unhandled[request] = max(arrived_at, self._promised + timedelta(microseconds=1))
            return self._unhandled[request]

    def close(self, request: object) -> None:
        with self._lock:
            self._unhandled.pop(request, None)

    def publish(self) -> None:
        with self._lock:
            self._promised = max(self._promised, min([self.read_before, *self._unhandled.values()]))
        fields = {"seen_at": Now(), "handled_before": self._promised, "limits": health.own_limits()}
        WebServer.objects.update_or_create(name=self._name, defaults=fields)

    def keep_publishing(self, stopping: threading.Event) -> None:
        """Publishes at once when a tournament is waiting, and otherwise often enough to count as alive."""
        next_beat = 0.0
        while not stopping.is_set():
            try:
                if time.monotonic() > next_beat or progress.awaits(WebServer.objects.filter(pk=self._name)):
                    self.publish()
                    next_beat = time.monotonic() + _BEAT_SECONDS
            except DatabaseError as error:
                health.log_database_failure(error)
                connection.close()
                stopping.wait(1)
            stopping.wait(_LOOK_SECONDS)
        with suppress(DatabaseError):
            WebServer.objects.filter(pk=self._name).delete()
