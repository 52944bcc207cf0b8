from datetime import datetime, timedelta

from django.db import models
from django.db.models.functions import Now

# Longer than SQLite can keep a writer waiting. The requests of a server that is dead are lost with it.
_SILENCE = timedelta(seconds=90)


class WebServerQuerySet(models.QuerySet["WebServer"]):
    def behind(self, moment: datetime) -> "WebServerQuerySet":
        """Those that may still hold a request that they received before then."""
        return self.filter(seen_at__gt=Now() - _SILENCE, handled_before__lt=moment)


class WebServer(models.Model):
    """A running `arena serve`. A deadline waits for all of them."""

    name = models.CharField(primary_key=True, max_length=300)
    seen_at = models.DateTimeField()
    # Every request that can change something and was received before this has had its effect.
    handled_before = models.DateTimeField()
    # The limits that its pages promise to authors, by setting. A worker that differs refuses work.
    limits = models.JSONField(default=dict)

    objects = WebServerQuerySet.as_manager()

    def __str__(self) -> str:
        return self.name
