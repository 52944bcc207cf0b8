from django.db import models
from django.utils import timezone

from bots.site.models import Version


class Rating(models.Model):
    """The latest fit. It can always be rebuilt from the matches."""

    version = models.OneToOneField(Version, models.CASCADE, primary_key=True, related_name="rating")
    rating = models.FloatField()
    low = models.FloatField()
    high = models.FloatField()
    games = models.PositiveIntegerField()
    # Too few matches since it became active, or none that link it to the anchor.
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
