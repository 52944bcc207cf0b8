"""Each game's site-wide ratings."""

from datetime import timedelta

from django.db import transaction
from django.db.models import F, Max, QuerySet
from django.db.models.lookups import Exact
from django.utils import timezone

from bots.site.models import Bot, Version
from bots.site.versions import anchor_version
from engines.registry import find_game
from tournaments import ratings
from tournaments.ratings.matchmaking import is_provisional
from tournaments.site.history.exports import results_of
from tournaments.site.models import Rating, RatingPoint, Scale
from tournaments.site.rated import rated_matches

# A version's graph gets a point when its games have grown by this much, or after a day with any game.
_GROWTH_PER_POINT = 1.1


def leaderboard(game: str) -> QuerySet[Rating]:
    """The active version of each bot on the ladder. The settled come first, and the unplayed last."""
    listed = Bot.objects.on_ladder().filter(game=game).values("active")
    rows = Rating.objects.filter(version__in=listed).select_related("version__bot__author")
    return rows.order_by("is_provisional", Exact(F("games"), 0), "-rating", "version")


def is_stale(game: str) -> bool:
    return Scale.objects.filter(game=game, revision__gt=F("fitted_revision")).exists()


def refit(game: str) -> None:
    """Fit all the rated games at once. Only the write at the end takes a lock."""
    revision = Scale.objects.get(game=game).revision
    active = list(Bot.objects.playable().filter(game=game).values_list("active", flat=True))
    # Those already rated too, in case all their games have been voided since.
    players = {*active, *Rating.objects.filter(version__bot__game=game).values_list("pk", flat=True)}
    fitted = ratings.fit(results_of(rated_matches(game)), players, anchor_version(find_game(game)).pk)
    with transaction.atomic():
        before = dict(Version.objects.filter(bot__game=game).values_list("pk", "games_before"))
        rows = [
            Rating(
                version_id=version,
                rating=found.rating,
                low=found.low,
                high=found.high,
                games=found.games,
                is_provisional=is_provisional(found.games - before[version]) or not found.linked,
            )
            for version, found in fitted.items()
        ]
        changing = ["rating", "low", "high", "games", "is_provisional"]
        Rating.objects.bulk_create(
            rows, update_conflicts=True, unique_fields=["version"], update_fields=changing
        )
        _extend_graphs(game, [row for row in rows if row.games])
        Scale.objects.filter(game=game).update(fitted_revision=revision)


def _extend_graphs(game: str, rows: list[Rating]) -> None:
    points = RatingPoint.objects.filter(version__bot__game=game).values_list("version")
    last = {version: (games, at) for version, games, at in points.annotate(Max("games"), Max("created_at"))}
    yesterday = timezone.now() - timedelta(days=1)

    def is_due(row: Rating) -> bool:
        games, at = last.get(row.version_id, (0, yesterday))
        return row.games > int(games) * (1 if at <= yesterday else _GROWTH_PER_POINT)

    RatingPoint.objects.bulk_create(
        RatingPoint(version_id=row.version_id, rating=row.rating, low=row.low, high=row.high, games=row.games)
        for row in filter(is_due, rows)
    )
