from django.db import models
from django.utils import timezone


class SiteGameQuerySet(models.QuerySet["SiteGame"]):
    def touch(self) -> None:
        """Ask for a new fit."""
        self.update(revision=models.F("revision") + 1)


class SiteGame(models.Model):
    """What the site keeps about one game."""

    game = models.CharField(primary_key=True, max_length=40)
    # What the site runs. A worker that differs refuses work.
    rules_version = models.PositiveIntegerField()
    replay_format = models.PositiveIntegerField()
    # Finished and public.
    games_played = models.BigIntegerField(default=0)
    # Rises with everything that could move the ratings, which are those of `fitted_revision`.
    revision = models.BigIntegerField(default=1)
    fitted_revision = models.BigIntegerField(default=0)

    # Fits rest until then, so that matches get the cores.
    next_fit_at = models.DateTimeField(default=timezone.now)

    objects = SiteGameQuerySet.as_manager()

    def __str__(self) -> str:
        return self.game

    @property
    def is_stale(self) -> bool:
        return self.fitted_revision < self.revision
