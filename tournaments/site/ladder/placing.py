"""Gives new versions their first games.

Placing waits for no fit: between batches, a newcomer is rated from its own games, with opponents held still.
"""

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace
from random import Random
from statistics import fmean

from django.db.models import F, Q

from bots.site.models import Version
from engines.protocol import GameInfo
from tournaments import ratings
from tournaments.job_kinds import JobKind
from tournaments.play.results import Lineup
from tournaments.ratings import UNKNOWN, Estimate, matchmaking
from tournaments.ratings.anchors import RatingPool, pools_of
from tournaments.ratings.matchmaking import Contender
from tournaments.site import queue
from tournaments.site.games.exports import results_of
from tournaments.site.games.rated import rated_matches
from tournaments.site.ladder.leaderboard import listed_versions, rating_row, save_ratings
from tournaments.site.ladder.membership import admit
from tournaments.site.ladder.pairing import ladder_jobs, queue_pairings
from tournaments.site.ladder.players import LadderPlayers, fresh_games, house_players
from tournaments.site.models import Job, Participation, Rating, StrangerRating, Worker
from tournaments.site.models.library import needs_only

_PAIRINGS_AT_ONCE = 5
# A new version is expected to lie within this many Elo points of the version before it.
_REACH_OF_A_CHANGE = 600.0


def place_newcomers(game: GameInfo, rng: Random) -> None:
    for pool in pools_of(game):
        if newcomers := _newcomers(game, pool):
            field = LadderPlayers.of(game)
            opponents = field.opponents(pool, _stored_estimates(game, pool, field))
            for version in newcomers:
                _go_on(game, field, pool, version, opponents, rng)


def _newcomers(game: GameInfo, pool: RatingPool) -> list[Version]:
    """Returns the versions whose stored rating is short of games, and that have no game queued."""
    needed = matchmaking.PLACEMENT_GAMES
    is_short = Q(rating=None) | Q(rating__games__lt=F("games_before") + needed)
    if pool.lineup is Lineup.STRANGER:
        is_short = Q(with_strangers=None) | Q(with_strangers__games__lt=needed)
    short = Version.objects.filter(is_short, pk__in=listed_versions(game.name))
    short = short.exclude(pk__in=[pk for pk in pool.anchors(house_players(game)) if pk > 0])
    # A game that waits for a library must not hold up the bot in it that needs none.
    playable = needs_only(Worker.objects.taking(JobKind.MATCH).most_libraries())
    short, queued = short.filter(playable), ladder_jobs(game.name).filter(playable, match__lineup=pool.lineup)
    playing = set(queued.values_list("lane", "match__seats__version"))
    return [
        version
        for version in short.select_related("bot__author", "rating").defer("log", "detail").order_by("pk")
        if (queue.author_lane(version.bot.author_id), version.pk) not in playing and admit(version)
    ]


def _stored_estimates(game: GameInfo, pool: RatingPool, field: LadderPlayers) -> dict[int, Estimate]:
    """Returns the estimates of the duellists that a newcomer may meet: the house, and settled rivals."""
    if pool.tables:
        return {}
    rows = Rating.objects.filter(version__in=listed_versions(game.name), is_provisional=False)
    figures = rows.values_list("pk", "rating", "low", "high", "games")
    settled = {pk: Estimate(rating, low, high, games) for pk, rating, low, high, games in figures}
    anchors = pool.anchors(field.house)
    house = {version: UNKNOWN for version, author in field.authors.items() if author is None}
    return {version: found for version, found in (house | settled).items() if version not in anchors}


def _go_on(
    game: GameInfo,
    field: LadderPlayers,
    pool: RatingPool,
    version: Version,
    opponents: Sequence[Contender],
    rng: Random,
) -> None:
    found = _estimate(game, pool, version, pool.anchors(field.house))
    is_unplaced = matchmaking.is_provisional(fresh_games(pool, found.games, version.games_before))
    if found.linked:
        _store(pool, version.pk, found, is_unplaced, matchmaking.lowest_anchor(opponents))
    if is_unplaced:
        newcomer = Contender(
            version.pk, found if found.games else _guess(pool, version), field.authors.get(version.pk)
        )
        pairings = [
            (version.pk, other)
            for other in matchmaking.placement(newcomer, opponents, _PAIRINGS_AT_ONCE, rng)
        ]
        # The rating with strangers ranks no one, so it makes do with spare time.
        priority = Job.Priority.SPARE if pool.lineup is Lineup.STRANGER else Job.Priority.PLACEMENT
        queue_pairings(game, field, pool, pairings, priority, queue.author_lane(version.bot.author_id))


def _estimate(game: GameInfo, pool: RatingPool, version: Version, anchors: Mapping[int, float]) -> Estimate:
    """The estimate counts as linked only if every opponent's rating is known."""
    own = rated_matches(game.name).filter(
        pk__in=Participation.objects.filter(version=version).values("match")
    )
    played = list(pool.as_fitted(results_of(own)))
    met = [player for result in played for player in result.participants if player != version.pk]
    if not met:
        return UNKNOWN
    known = {row.pk: row.estimate for row in Rating.objects.filter(version__in={pk for pk in met if pk > 0})}
    known |= {player: Estimate.anchored(rating) for player, rating in anchors.items()}
    opponents = {player: known.get(player, UNKNOWN) for player in met}
    held_still = {player: other.rating for player, other in opponents.items()}
    found = ratings.fit(played, anchors=held_still)[version.pk]
    # At worst, the opponents' ratings all err the same way.
    doubt = fmean(opponents[player].reach for player in met)
    return replace(
        found,
        low=found.rating - math.hypot(found.rating - found.low, doubt),
        high=found.rating + math.hypot(found.high - found.rating, doubt),
        linked=all(other.reach < UNKNOWN.reach / 2 for other in opponents.values()),
    )


def _guess(pool: RatingPool, version: Version) -> Estimate:
    model = StrangerRating if pool.lineup is Lineup.STRANGER else Rating
    earlier = model.objects.filter(version__bot=version.bot_id, games__gt=0).order_by("-version").first()
    if earlier is None:
        return UNKNOWN
    return Estimate(
        earlier.rating, earlier.rating - _REACH_OF_A_CHANGE, earlier.rating + _REACH_OF_A_CHANGE, 0
    )


def _store(pool: RatingPool, version: int, found: Estimate, is_unplaced: bool, lowest_anchor: float) -> None:
    """Stores the estimate, unless a fit has seen all these games and so knows better."""
    if pool.lineup is Lineup.STRANGER:
        if not StrangerRating.objects.filter(version=version, games__gte=found.games).exists():
            save_ratings(StrangerRating, [StrangerRating.of(version, found)])
    elif not Rating.objects.filter(version=version, games__gte=found.games).exists():
        save_ratings(Rating, [rating_row(version, found, is_unplaced, lowest_anchor)])
        Rating.objects.filter(next_id=version).update(next_id=None)
