"""Queues the games that place new versions and narrow the ratings."""

from collections import Counter
from datetime import timedelta
from random import Random
from typing import Any

from django.conf import settings
from django.db import transaction
from django.db.models import F
from django.utils import timezone

from bots.models import Bot, Version
from engines.protocol import Format, Game
from tournaments import matchmaking
from tournaments.deals import new_secret
from tournaments.matchmaking import Contender
from tournaments.models import Job, Match, Placement, Rating, Side, Worker
from tournaments.schedules import Fixture, coop_pair, duel_pair
from tournaments.services import queue
from tournaments.services.house import anchor_version
from tournaments.services.leaderboard import leaderboard
from tournaments.services.matches import schedule
from tournaments.services.uploads import leave_ladder_queue

BENCH_WINDOW = 10
BENCH_FAULTS = 5
_SPARE_PAIRS_PER_WORKER = 4


def replenish(game: Game[Any], rng: Random) -> None:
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
    is_coop = game.format is Format.COOP
    anchor = anchor_version(game).pk

    def enqueue(pairings: list[tuple[int, int]], priority: int, lane: str) -> None:
        fixtures = [fixture for pairing in pairings for fixture in _fixtures(game, *pairing, anchor, rng)]
        if fixtures:
            with transaction.atomic():
                schedule(fixtures, priority, lane, may_rate=True, kind=Match.Kind.LADDER, game=game.name)

    placing = set(queued.filter(priority=Job.Priority.NORMAL).values_list("lane", "match__first"))
    for newcomer in field:
        lane = queue.author_lane(newcomer.owner)
        if matchmaking.is_provisional(newcomer.fresh_games) and (lane, newcomer.player) not in placing:
            pairings = [
                (newcomer.player, other) for other in matchmaking.placement(newcomer, field, rng, is_coop)
            ]
            enqueue(pairings, Job.Priority.NORMAL, lane)
    if field and not queued.filter(state=Job.State.WAITING).exists():
        count = _SPARE_PAIRS_PER_WORKER * Worker.objects.working().count()
        enqueue(
            matchmaking.spare_pairings(field, count, rng, is_coop, anchor),
            Job.Priority.SPARE,
            f"ladder {game.name}"[:40],
        )


def _contender(row: Rating, pending: int) -> Contender:
    fresh = row.games - row.version.games_before
    return Contender(
        row.pk, row.version.bot.owner_id, row.rating, row.low, row.high, row.games, fresh, pending
    )


def _fixtures(game: Game[Any], one: int, other: int, partner: int, rng: Random) -> list[Fixture]:
    if game.format is Format.DUEL:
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


def placements_left(bot: Bot) -> int:
    """For its author, over the last 24 hours."""
    recent = Placement.objects.filter(
        version__bot__owner=bot.owner_id, created_at__gt=timezone.now() - timedelta(days=1)
    )
    return int(settings.ARENA_PLACEMENTS_PER_DAY) - recent.count()


def standing_of(bot: Bot) -> str:
    """Why the bot is not playing on the ladder, for its author; empty if it is."""
    if bot.active is None or bot.is_retired or bot.is_house:
        return ""
    if bot.benched_because:
        return bot.benched_because
    if not bot.has_ladder_place:
        return f"It has no ladder place. An author has {settings.ARENA_LADDER_PLACES} in each game."
    is_settled = Rating.objects.filter(version=bot.active, is_provisional=False).exists()
    is_admitted = bot.active.placements.filter(created_at__gte=bot.active.activated_at).exists()
    if is_settled or is_admitted or placements_left(bot) > 0:
        return ""
    return f"It waits for a placement: an author has {settings.ARENA_PLACEMENTS_PER_DAY} in 24 hours."


@transaction.atomic
def bench_if_broken(version_id: int) -> None:
    version = Version.objects.select_related("bot").get(pk=version_id)
    if version.bot.is_house or version.bot.active_id != version.pk:
        return
    sides = Side.objects.filter(
        version=version, match__kind=Match.Kind.LADDER, match__created_at__gte=version.activated_at
    )
    recent = list(
        sides.order_by("-match_id").values_list("fault", "match", "match__fault_message")[:BENCH_WINDOW]
    )
    faults = [(match, message) for kind, match, message in recent if kind]
    if len(faults) >= BENCH_FAULTS:
        reason = (
            f"Benched: it faulted in {len(faults)} of its last {len(recent)} ladder games, "
            "most recently in game "
            f"{faults[0][0]}. {faults[0][1]} Upload a mended version, or activate one again."
        )
        Bot.objects.filter(pk=version.bot_id, active=version).update(benched_because=reason)
        leave_ladder_queue(version.bot)
