from datetime import datetime, timedelta

from django.db import models
from django.db.models.functions import Now

# This is longer than SQLite can keep a writer waiting. A server that is dead has lost its requests.
_SILENCE = timedelta(seconds=90)


class WebServerQuerySet(models.QuerySet["WebServer"]):
    def behind(self, moment: datetime) -> "WebServerQuerySet":
        """Keeps the servers that may still hold a request that they received before that moment."""
        return self.filter(seen_at__gt=Now() - _SILENCE, handled_before__lt=moment)


class WebServer(models.Model):
    """A running `arena serve`. A deadline waits for every web server."""

    name = models.CharField(primary_key=True, max_length=300)
    seen_at = models.DateTimeField()
    # Every request that can change something and was received before this moment has had its effect.
    handled_before = models.DateTimeField()
    # The server's pages promise these limits to authors, by setting. A worker with other limits refuses work.
    limits = models.JSONField(default=dict)

    objects = WebServerQuerySet.as_manager()

    def __str__(self) -> str:
        return self.name
