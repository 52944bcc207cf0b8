from django.db import models
from django.utils import timezone

from bots.site.models import Version


class ScaleQuerySet(models.QuerySet["Scale"]):
    def touch(self) -> None:
        """Ask for a new fit."""
        self.update(revision=models.F("revision") + 1)


class Scale(models.Model):
    """One game's site-wide state."""

    game = models.CharField(primary_key=True, max_length=40)
    # What the site runs. A worker that differs refuses work.
    rules_version = models.PositiveIntegerField()
    replay_format = models.PositiveIntegerField()
    # Finished and public.
    games_played = models.BigIntegerField(default=0)
    # Rises with everything that could move the ratings, which are those of `fitted_revision`.
    revision = models.BigIntegerField(default=1)
    fitted_revision = models.BigIntegerField(default=0)

    objects = ScaleQuerySet.as_manager()

    def __str__(self) -> str:
        return self.game


class Rating(models.Model):
    """The latest fit. It can always be rebuilt from the matches."""

    version = models.OneToOneField(Version, models.CASCADE, primary_key=True, related_name="rating")
    rating = models.FloatField()
    low = models.FloatField()
    high = models.FloatField()
    games = models.PositiveIntegerField()
    # Too few games since it became active, or none that link it to the anchor.
    is_provisional = models.BooleanField()

    def __str__(self) -> str:
        return f"{self.rating:.0f}"


class RatingPoint(models.Model):
    """A version's rating at one time, for the graph on its bot's page."""

    version = models.ForeignKey(Version, models.CASCADE, related_name="rating_points")
    rating = models.FloatField()
    low = models.FloatField()
    high = models.FloatField()
    games = models.PositiveIntegerField()
    created_at = models.DateTimeField(default=timezone.now)

    def __str__(self) -> str:
        return f"{self.rating:.0f} after {self.games} games"


class Placement(models.Model):
    """A version let onto the ladder. An author gets so many a day."""

    version = models.ForeignKey(Version, models.CASCADE, related_name="placements")
    created_at = models.DateTimeField(default=timezone.now)

    def __str__(self) -> str:
        return f"placement of version {self.version_id}"
