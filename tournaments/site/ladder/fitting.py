"""Fits a game's ratings to all its rated matches at once, as a job."""

import time
from dataclasses import dataclass
from datetime import timedelta

from django.db.models import Max
from django.db.models.functions import Now
from django.utils import timezone

from bots.site.models import Bot, Version
from bots.site.versions import anchor_version
from engines.registry import find_game
from tournaments import ratings
from tournaments.job_kinds import JobKind
from tournaments.ratings import Estimate
from tournaments.ratings.matchmaking import is_provisional
from tournaments.site.history.exports import results_of
from tournaments.site.jobs import queue
from tournaments.site.models import Job, Rating, RatingPoint, SiteGame, Worker
from tournaments.site.rated import rated_matches

# A version's graph gets a point when its games have grown by this much, or after a day with any game.
_GROWTH_PER_POINT = 1.1
# A recurring calculation rests for this many times as long as it took, so that matches get the cores.
REST_FACTOR = 30
_LEAST_REST_SECONDS = 1


@dataclass(frozen=True, slots=True)
class Fit:
    game: str
    revision: int
    # By version id.
    estimates: dict[int, Estimate]
    # The CPU time of the worker's thread when the fit began.
    began: float


def ask_for_fit(game: str) -> bool:
    """Queue one, unless one is queued already. False if none can be expected."""
    if not any(game in worker.games.split() for worker in Worker.objects.taking(JobKind.FIT).only("games")):
        return False
    if queued := Job.objects.filter(kind=JobKind.FIT, game=game).first():
        return queued.failures < queue.MOST_FAILURES
    # Urgent, since placements and the ends of tournaments wait for it. Its rests keep its share small.
    queue.enqueue([Job(kind=JobKind.FIT, game=game, is_trusted=True)], Job.Priority.URGENT, "ratings")
    return True


def _pinned(game: str) -> int:
    """The anchor's latest version that has rated matches. A new one would leave every bot unlinked."""
    anchor = anchor_version(find_game(game))
    played = Rating.objects.filter(version__bot=anchor.bot_id, games__gt=0).order_by("-version__number")
    return played.values_list("pk", flat=True).first() or anchor.pk


def fit_ratings(game: str) -> Fit:
    began, revision = time.thread_time(), SiteGame.objects.get(game=game).revision
    active = list(Bot.objects.playable().filter(game=game).values_list("active", flat=True))
    # Those already rated too, in case all their matches have been voided since.
    players = {*active, *Rating.objects.filter(version__bot__game=game).values_list("pk", flat=True)}
    estimates = ratings.fit(results_of(rated_matches(game)), players, _pinned(game))
    return Fit(game, revision, estimates, began)


def store_fit(fit: Fit) -> None:
    """Call it in a transaction."""
    before = dict(Version.objects.filter(bot__game=fit.game).values_list("pk", "games_before"))
    rows = [
        Rating(
            version_id=version,
            rating=found.rating,
            low=found.low,
            high=found.high,
            games=found.games,
            is_provisional=is_provisional(found.games - before[version]) or not found.linked,
        )
        for version, found in fit.estimates.items()
    ]
    changing = ["rating", "low", "high", "games", "is_provisional"]
    Rating.objects.bulk_create(rows, update_conflicts=True, unique_fields=["version"], update_fields=changing)
    _extend_graphs(fit.game, [row for row in rows if row.games])
    rest = timedelta(seconds=max(_LEAST_REST_SECONDS, REST_FACTOR * (time.thread_time() - fit.began)))
    SiteGame.objects.filter(game=fit.game).update(fitted_revision=fit.revision, next_fit_at=Now() + rest)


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
