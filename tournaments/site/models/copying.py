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
    # The job compares these versions. Each row holds a version's id, and a key that a team's versions share.
    wanted = models.JSONField(default=list)
    made_at = models.DateTimeField(null=True)
    # Each version that was compared has a row here with the fields of a `contests.copying.Entry`.
    entries = models.JSONField(default=list)
    # The versions with these ids counted as given to everyone.
    handouts = models.JSONField(default=list)
    # These two count pairs of entries. Only the closest pairs are stored.
    compared = models.PositiveIntegerField(default=0)
    flagged = models.PositiveIntegerField(default=0)

    def __str__(self) -> str:
        return f"report on copying in tournament {self.tournament_id}"


class SimilarPair(models.Model):
    report = models.ForeignKey(CopyReport, models.CASCADE, related_name="pairs")
    first = models.ForeignKey(Version, models.CASCADE, related_name="+")
    second = models.ForeignKey(Version, models.CASCADE, related_name="+")
    similarity = models.FloatField()
    # This is `passages` as JSON. It has paths and line numbers, and none of the source.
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
