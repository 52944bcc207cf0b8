"""A comparison's answer, with its entrants' present names."""

from tournaments.formats.comparison import Comparison
from tournaments.formats.sprt import Verdict
from tournaments.site.models import Tournament


def verdict_of(tournament: Tournament) -> Verdict | None:
    if not (isinstance(format := tournament.format, Comparison) and tournament.summary.get("verdict")):
        return None
    new, old = tournament.entrants.select_related("version__bot__author").order_by("pk")
    return format.named(tournament.standings, str(new.version), str(old.version)).verdict
