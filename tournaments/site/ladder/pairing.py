"""Queues the matches that place new versions and narrow the ratings."""

from collections import Counter
from random import Random

from django.db import transaction
from django.db.models import F

from bots.site.versions import anchor_version
from engines.protocol import Game, State
from tournaments.job_kinds import JobKind
from tournaments.play.deals import new_secret
from tournaments.play.fixtures import Fixture, coop_pair, duel_pair
from tournaments.ratings import matchmaking
from tournaments.ratings.matchmaking import Contender
from tournaments.site.jobs import queue
from tournaments.site.ladder.leaderboard import leaderboard
from tournaments.site.ladder.places import placements_left
from tournaments.site.models import Job, Match, Placement, Rating, Worker
from tournaments.site.playing.matches import schedule

_SPARE_PAIRS_PER_WORKER = 4


def replenish(game: Game[State], rng: Random) -> None:
    """Call it when the ratings are fresh."""
    queued = Job.objects.filter(match__kind=Match.Kind.LADDER, match__game=game.name)
    pending = Counter(
        player for pair in queued.values_list("match__first", "match__second") for player in set(pair)
    )
    rows = list(leaderboard(game.name))
    placed = Placement.objects.filter(
        created_at__gte=F("version__activated_at"), version__bot__game=game.name
    )
    admitted = set(placed.values_list("version", flat=True))
    field = [_contender(row, pending[row.pk]) for row in rows if row.pk in admitted or _admit(row)]
    anchor = anchor_version(game).pk

    def enqueue(pairings: list[tuple[int, int]], priority: int, lane: str) -> None:
        fixtures = [fixture for pairing in pairings for fixture in _fixtures(game, *pairing, anchor, rng)]
        if fixtures:
            with transaction.atomic():
                schedule(fixtures, priority, lane, kind=Match.Kind.LADDER, game=game.name)

    placing = set(queued.filter(priority=Job.Priority.NORMAL).values_list("lane", "match__first"))
    for newcomer in field:
        lane = queue.author_lane(newcomer.author)
        if matchmaking.is_provisional(newcomer.fresh_games) and (lane, newcomer.player) not in placing:
            pairings = [
                (newcomer.player, other)
                for other in matchmaking.placement(newcomer, field, rng, game.is_coop)
            ]
            enqueue(pairings, Job.Priority.NORMAL, lane)
    if field and not queued.filter(state=Job.State.WAITING).exists():
        count = _SPARE_PAIRS_PER_WORKER * Worker.objects.taking(JobKind.MATCH).count()
        enqueue(
            matchmaking.spare_pairings(field, count, rng, game.is_coop, anchor),
            Job.Priority.SPARE,
            f"ladder {game.name}"[:40],
        )


def _contender(row: Rating, pending: int) -> Contender:
    fresh = row.games - row.version.games_before
    author = row.version.bot.author
    return Contender(
        row.pk, author.pk, author.is_house, row.rating, row.low, row.high, row.games, fresh, pending
    )


def _fixtures(game: Game[State], one: int, other: int, partner: int, rng: Random) -> list[Fixture]:
    if not game.is_coop:
        return duel_pair(one, other, new_secret())
    players = rng.choice(game.table_sizes)
    return coop_pair(one, partner, players, rng.randrange(players), new_secret())


def _admit(row: Rating) -> bool:
    if row.version.bot.is_house or not row.is_provisional:
        return True
    if placements_left(row.version.bot) <= 0:
        return False
    Placement.objects.create(version=row.version)
    return True
