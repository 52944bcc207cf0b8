"""The ladder's spare games, which narrow the ratings. A fit plans them, and the scheduler queues them."""

from collections.abc import Collection, Iterable
from random import Random
from typing import TYPE_CHECKING, NamedTuple

from django.db import transaction
from django.db.models import QuerySet

from engines.protocol import GameInfo
from tournaments.job_kinds import JobKind
from tournaments.play.deals import new_secret
from tournaments.play.fixtures import table_id
from tournaments.ratings import matchmaking
from tournaments.ratings.anchors import RatingPool, pools_of
from tournaments.site.games.matches import schedule
from tournaments.site.ladder.players import LadderPlayers
from tournaments.site.models import Job, Match, SiteGame, Worker
from tournaments.site.models.library import needs_only

if TYPE_CHECKING:
    from tournaments.ratings.fitted import Ratings

_PAIRINGS_PER_WORKER = 4
_PAIRINGS_PER_BOT = 2
_MOST_PAIRINGS = 100


class Pairing(NamedTuple):
    lineup: str
    one: int
    # The other player is a version or a table.
    other: int


def ladder_jobs(game: str) -> QuerySet[Job]:
    return Job.objects.filter(match__kind=Match.Kind.LADDER, game=game)


def _spare_lane(game: str) -> str:
    return f"ladder {game}"[:40]


def _spare_games_wait(game: str) -> bool:
    playable = needs_only(Worker.objects.taking(JobKind.MATCH).most_libraries())
    return Job.objects.filter(playable, lane=_spare_lane(game), state=Job.State.WAITING).exists()


def room_for_spare_games(site_game: SiteGame) -> int:
    """Returns how many pairings fill the time to the next fit, or 0 if some wait, as those bring a fit."""
    if _spare_games_wait(site_game.game):
        return 0
    room = _PAIRINGS_PER_WORKER * max(1, Worker.objects.taking(JobKind.MATCH).count())
    return room if site_game.fits_quickly else max(room, _MOST_PAIRINGS)


def plan(
    field: LadderPlayers,
    pool: RatingPool,
    fitted: "Ratings",
    unplaced: Collection[int],
    room: int,
    rng: Random,
) -> list[Pairing]:
    if not room:
        return []
    placed = [one for one in field.contenders(pool, fitted) if one.player not in unplaced]
    wide = sum(one.estimate.reach > matchmaking.NARROW for one in placed)
    count = max(room, min(_MOST_PAIRINGS, _PAIRINGS_PER_BOT * wide))
    pairings = matchmaking.spare_pairings(placed, fitted.errors([one.player for one in placed]), count, rng)
    return [Pairing(pool.lineup, *pairing) for pairing in pairings]


@transaction.atomic
def queue_spare_games(game: GameInfo) -> None:
    site_game = SiteGame.objects.select_for_update(no_key=True).get(game=game.name)
    wanted, site_game.wanted_pairings = site_game.wanted_pairings, []
    site_game.save(update_fields=["wanted_pairings"])
    if _spare_games_wait(game.name):
        return
    field = LadderPlayers.of(game)
    for pool in pools_of(game):
        # A bot may have left the ladder since the fit.
        present = {*field.authors, *map(table_id, pool.tables)}
        pairings = [(one, other) for lineup, one, other in wanted if lineup == pool.lineup]
        pairings = [pairing for pairing in pairings if present.issuperset(pairing)]
        queue_pairings(game, field, pool, pairings, Job.Priority.SPARE, _spare_lane(game.name))


@transaction.atomic
def queue_pairings(
    game: GameInfo,
    field: LadderPlayers,
    pool: RatingPool,
    pairings: Iterable[tuple[int, int]],
    priority: int,
    lane: str,
) -> None:
    fixtures = [
        fixture
        for pairing in pairings
        for fixture in pool.fixtures(game, *pairing, field.house, new_secret())
    ]
    if fixtures:
        schedule(fixtures, priority, lane, kind=Match.Kind.LADDER, game=game.name)
