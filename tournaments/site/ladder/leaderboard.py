"""Each game's site-wide ratings."""

from django.db.models import F, QuerySet
from django.db.models.lookups import Exact

from bots.site.models import Bot
from tournaments.site.models import Rating


def leaderboard(game: str) -> QuerySet[Rating]:
    """The active version of each bot on the ladder. The settled come first, and the unplayed last."""
    listed = Bot.objects.on_ladder().filter(game=game).values("active")
    rows = Rating.objects.filter(version__in=listed).select_related("version__bot__author")
    return rows.order_by("is_provisional", Exact(F("games"), 0), "-rating", "version")
