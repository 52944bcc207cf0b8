from django.db import models
from pydantic import TypeAdapter

from bots.similarity.pairs import FLAGGED_FROM
from bots.similarity.passages import Passage
from bots.site.models import Version
from tournaments.site.models.tournament import Tournament

PASSAGES = TypeAdapter(list[Passage])


class CopyReport(models.Model):
    """What a tournament's entries have in common. It is made when staff first ask, and a job fills it in."""

    tournament = models.OneToOneField(Tournament, models.CASCADE, related_name="copy_report")
    made_at = models.DateTimeField(null=True)
    # For each version that was compared, the fields of an `organising.copying.Entry`.
    entries = models.JSONField(default=list)
    # The ids of the versions that counted as given to all.
    handouts = models.JSONField(default=list)
    # Pairs, of which only the closest are kept.
    compared = models.PositiveIntegerField(default=0)
    flagged = models.PositiveIntegerField(default=0)

    def __str__(self) -> str:
        return f"report on copying in tournament {self.tournament_id}"


class SimilarPair(models.Model):
    report = models.ForeignKey(CopyReport, models.CASCADE, related_name="pairs")
    first = models.ForeignKey(Version, models.CASCADE, related_name="+")
    second = models.ForeignKey(Version, models.CASCADE, related_name="+")
    similarity = models.FloatField()
    # `passages` as JSON: paths and line numbers, and none of the source.
    evidence = models.JSONField()

    class Meta:
        ordering = ["-similarity", "id"]

    def __str__(self) -> str:
        return f"versions {self.first_id} and {self.second_id}"

    @property
    def is_flagged(self) -> bool:
        return self.similarity >= FLAGGED_FROM

    @property
    def passages(self) -> list[Passage]:
        return PASSAGES.validate_python(self.evidence)
