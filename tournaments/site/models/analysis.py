from django.db import models

from tournaments.play.replays import Replay
from tournaments.site.models.match import Match
from tournaments.site.models.table import Table


class StoredAnalysis(models.Model):
    """Of a finished match or table. It is made when someone first asks, and a job fills it in."""

    match = models.OneToOneField(Match, models.CASCADE, null=True, related_name="analysis")
    table = models.OneToOneField(Table, models.CASCADE, null=True, related_name="analysis")
    # An `Analysis` as JSON.
    findings = models.JSONField(null=True)
    # What the analyst's last try ended with, if it failed.
    error = models.TextField(blank=True)

    class Meta:
        verbose_name_plural = "stored analyses"

    def __str__(self) -> str:
        return f"analysis of {self.subject}"

    @property
    def subject(self) -> Match | Table:
        return self.match or Table.objects.get(pk=self.table_id or 0)

    @property
    def replay(self) -> Replay:
        subject = self.subject
        return subject.recording.replay if isinstance(subject, Match) else subject.replay
