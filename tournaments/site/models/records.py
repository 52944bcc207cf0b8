"""What is written with each public result, so that no list or record has to search or count matches."""

from django.db import models

from bots.site.models import Bot, Version
from tournaments.site.models.match import Match


class WinDrawLoss(models.TextChoices):
    WIN = "win"
    DRAW = "draw"
    LOSS = "loss"


class Participation(models.Model):
    """A version's part in a finished public match. These rows are the index behind the list of matches."""

    id = models.BigAutoField(primary_key=True)
    # A finished public match is never deleted, so nothing needs to look these rows up by match.
    match = models.ForeignKey(Match, models.DO_NOTHING, related_name="+", db_index=False, db_constraint=False)
    version = models.ForeignKey(Version, models.PROTECT, related_name="+", db_index=False)
    bot = models.ForeignKey(Bot, models.PROTECT, related_name="+", db_index=False)
    # In co-op this is the partner. A free-for-all has several opponents, so it is searched by its seats.
    opponent = models.ForeignKey(Bot, models.PROTECT, related_name="+", db_index=False)
    result = models.CharField(max_length=4, choices=WinDrawLoss)
    # This is the kind of the version's own fault, if it made one.
    fault = models.CharField(max_length=10, blank=True)
    # This flags the second of two versions of one bot in a match, so the bot's list shows the match once.
    is_twin = models.BooleanField(default=False)

    class Meta:
        indexes = [
            models.Index(fields=["bot", "match"], name="side_by_bot"),
            models.Index(fields=["version", "match"], name="side_by_version"),
            models.Index(fields=["bot", "opponent", "match"], name="side_by_opponent"),
            models.Index(fields=["bot", "result", "match"], name="side_by_result"),
            models.Index(fields=["bot", "fault", "match"], name="side_by_fault"),
            models.Index(fields=["bot", "match"], condition=models.Q(fault__gt=""), name="side_with_fault"),
        ]

    def __str__(self) -> str:
        return f"version {self.version_id} in game {self.match_id}"


class ResultCount(models.Model):
    """How many participations of a version ended in one way."""

    version = models.ForeignKey(Version, models.PROTECT, related_name="+", db_index=False)
    # The opponent is None in the rows that total a version's matches against everyone.
    # Against one opponent in a free-for-all, a win is to finish ahead of that opponent.
    opponent = models.ForeignKey(Bot, models.PROTECT, null=True, related_name="+", db_index=False)
    result = models.CharField(max_length=4, choices=WinDrawLoss)
    fault = models.CharField(max_length=10, blank=True)
    games = models.BigIntegerField(default=0)
    # This many of those games are twins.
    twins = models.BigIntegerField(default=0)
    # This sums the time of one seat over those games.
    cpu_seconds = models.FloatField(default=0)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["version", "opponent", "result", "fault"], name="one_tally"),
            models.UniqueConstraint(
                fields=["version", "result", "fault"], condition=models.Q(opponent=None), name="one_total"
            ),
        ]

    def __str__(self) -> str:
        return f"{self.games} games of version {self.version_id}"


class TableResultCount(models.Model):
    """A co-op version's public matches at one table, in self-play or with strangers."""

    version = models.ForeignKey(Version, models.PROTECT, related_name="+", db_index=False)
    lineup = models.CharField(max_length=10)
    players = models.PositiveSmallIntegerField()
    variant = models.CharField(max_length=20, blank=True)
    games = models.BigIntegerField(default=0)
    wins = models.BigIntegerField(default=0)
    faults = models.BigIntegerField(default=0)

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["version", "lineup", "players", "variant"], name="one_table_tally"
            )
        ]

    def __str__(self) -> str:
        return f"{self.games} games of version {self.version_id} at a table of {self.players}"
