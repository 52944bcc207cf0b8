"""Fits a game's ratings to all its rated matches at once, as a job, and plans the ladder's spare games."""

import time
import zlib
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import timedelta
from random import Random
from typing import TYPE_CHECKING

from django.db.models import F, Max, OuterRef, Subquery
from django.db.models.functions import Now
from django.utils import timezone

from bots.site.models import Bot, Version
from engines.protocol import GameInfo
from engines.registry import all_games, find_game
from tournaments.job_kinds import JobKind
from tournaments.play.results import Lineup
from tournaments.ratings import matchmaking
from tournaments.ratings.anchors import pools_of
from tournaments.ratings.board import has_rank, in_rank_order
from tournaments.ratings.built_on import ratings_to_beat
from tournaments.site import queue
from tournaments.site.games.exports import results_of
from tournaments.site.games.rated import rated_matches, standard_clock
from tournaments.site.ladder import pairing
from tournaments.site.ladder.leaderboard import listed_versions, rating_row, save_ratings
from tournaments.site.ladder.players import LadderPlayers, fresh_games
from tournaments.site.models import Job, Rating, RatingPoint, SiteGame, StrangerRating, Worker

if TYPE_CHECKING:
    from tournaments.ratings.fitted import Ratings

# A version's graph gets a point when its games have grown by this much, after a day with any game, or when
# its rating has moved without them.
_GROWTH_PER_POINT = 1.1
# A recurring calculation rests for this many times as long as it took, so that matches get the cores.
REST_FACTOR = 30
_LEAST_REST_SECONDS = 1


@dataclass(frozen=True, slots=True)
class Fit:
    game: str
    revision: int
    # The worker's thread had used this much CPU time when the fit began.
    began: float
    ratings: list[Rating] = field(default_factory=list)
    with_strangers: list[StrangerRating] = field(default_factory=list)
    wanted: list[pairing.Pairing] = field(default_factory=list)


def ask_for_fit(game: str) -> bool:
    """Queues a fit, unless one is queued already. Returns False if no fit can be expected."""
    if not any(game in worker.games.split() for worker in Worker.objects.taking(JobKind.FIT).only("games")):
        return False
    if queued := Job.objects.filter(kind=JobKind.FIT, game=game).first():
        return queued.failures < queue.MOST_FAILURES
    # A fit is urgent, or a long tournament would leave the leaderboard behind. Rests keep its share small.
    queue.enqueue([Job(kind=JobKind.FIT, game=game, is_trusted=True)], Job.Priority.URGENT, "ratings")
    return True


def notice_new_scales() -> None:
    """Asks for a fit wherever the standard clock, the rules or the anchors have changed."""
    for game in all_games().values():
        scale = f"{standard_clock()} {zlib.crc32(repr((game.rules_version, pools_of(game))).encode())}"
        changed = SiteGame.objects.filter(game=game.name).exclude(scale=scale)
        if changed.exclude(scale__endswith=scale.split()[-1]).exists():
            # Which house bots a version can be built on depends on their fixed ratings.
            Version.objects.filter(bot__game=game.name).update(is_origin_known=False)
        changed.update(scale=scale, revision=F("revision") + 1, next_fit_at=timezone.now())


def fit_ratings(game_name: str) -> Fit:
    began, site_game = time.thread_time(), SiteGame.objects.get(game=game_name)
    game = find_game(game_name)
    ladder, room = LadderPlayers.of(game), pairing.room_for_spare_games(site_game)
    active = Bot.objects.listed().playable().filter(game=game_name).values_list("active", flat=True)
    # Versions that have a rating are fitted too, in case all their matches have been voided since.
    players = {*active, *Rating.objects.filter(version__bot__game=game_name).values_list("pk", flat=True)}
    fit = Fit(game_name, site_game.revision, began)
    for pool in pools_of(game):
        results = results_of(rated_matches(game_name).filter(lineup=pool.lineup))
        fitted = pool.fit(results, players, ladder.house)
        # The versions are read after the results, so that every version in those results is among them.
        before = dict(Version.objects.filter(bot__game=game_name).values_list("pk", "games_before"))
        versions = {version: found for version, found in fitted.items() if version in before}
        unplaced = {
            version
            for version, found in versions.items()
            if found.reach and matchmaking.is_provisional(fresh_games(pool, found.games, before[version]))
        }
        if pool.lineup is Lineup.STRANGER:
            fit.with_strangers.extend(StrangerRating.of(*rated) for rated in versions.items())
        else:
            lowest = matchmaking.lowest_anchor(ladder.contenders(pool, fitted))
            rows = {
                version: rating_row(version, found, version in unplaced, lowest)
                for version, found in versions.items()
            }
            listed = [rows[pk] for pk in sorted(rows.keys() & listed_versions(game_name))]
            _compare_neighbours(game, listed, fitted)
            fit.ratings.extend(rows.values())
        fit.wanted.extend(pairing.plan(ladder, pool, fitted, unplaced, room, Random()))
    return fit


def _compare_neighbours(game: GameInfo, listed: Sequence[Rating], fitted: "Ratings") -> None:
    rows, to_beat = {row.pk: row for row in listed}, ratings_to_beat(game)
    labels = dict(
        Version.objects.filter(bot__game=game.name).exclude(built_on="").values_list("pk", "built_on")
    )
    unranked = {row.pk for row in listed if not has_rank(labels.get(row.pk, ""), row.low, to_beat)}
    order = in_rank_order(rows, fitted, {row.pk for row in listed if row.is_provisional}, unranked)
    for version, below, chance in zip(order, order[1:], fitted.better_than_next(order), strict=False):
        rows[version].next_id, rows[version].better_than_next = below, chance


def store_fit(fit: Fit) -> None:
    """Must be called in a transaction."""
    # A bot may have been deleted meanwhile.
    kept = set(Version.objects.filter(bot__game=fit.game).values_list("pk", flat=True))
    save_ratings(Rating, [row for row in fit.ratings if row.pk in kept])
    save_ratings(StrangerRating, [row for row in fit.with_strangers if row.pk in kept])
    # Matches that have stopped counting, as after a change of the clock, need not be made up by fresh ones.
    games = Subquery(Rating.objects.filter(version=OuterRef("pk")).values("games"))
    Version.objects.filter(bot__game=fit.game, games_before__gt=games).update(games_before=games)
    _extend_graphs(fit.game, [row for row in fit.ratings if row.games and not row.is_anchor])
    rest = timedelta(seconds=max(_LEAST_REST_SECONDS, REST_FACTOR * (time.thread_time() - fit.began)))
    SiteGame.objects.filter(game=fit.game).update(
        fitted_revision=fit.revision, next_fit_at=Now() + rest, wanted_pairings=fit.wanted
    )


def _extend_graphs(game: str, rows: list[Rating]) -> None:
    points = RatingPoint.objects.filter(version__bot__game=game)
    latest = RatingPoint.objects.filter(
        pk__in=points.values("version").annotate(last=Max("pk")).values("last")
    )
    last = {point.version_id: point for point in latest}
    yesterday = timezone.now() - timedelta(days=1)

    def is_due(row: Rating) -> bool:
        if (point := last.get(row.pk)) is None:
            return True
        most = point.games * (1 if point.created_at <= yesterday else _GROWTH_PER_POINT)
        return not point.games <= row.games <= most or abs(row.rating - point.rating) > row.estimate.reach / 2

    RatingPoint.objects.bulk_create(RatingPoint.of(row.pk, row.estimate) for row in filter(is_due, rows))
