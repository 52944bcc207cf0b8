"""How a version has fared, read from its result counts."""

from collections import defaultdict
from dataclasses import dataclass

from django.db.models import Q, QuerySet, Sum

from bots.site.models import Bot, Version
from engines.protocol import Table
from tournaments.play.results import Lineup
from tournaments.ratings.anchors import pools_of
from tournaments.ratings.win_rates import WinRate, win_rate
from tournaments.site.models import Participation, ResultCount, TableResultCount, WinDrawLoss, known_game


@dataclass(frozen=True, slots=True)
class Record:
    """A version's record: in all, or with one opponent or partner."""

    opponent: Bot | None
    games: int
    wins: int
    draws: int
    losses: int
    faults: int
    # One seat used this much in an average match.
    cpu_seconds: float


def _records(counts: QuerySet[ResultCount], limit: int) -> list[Record]:
    rows = list(
        counts.values("opponent")
        .annotate(
            played=Sum("games"),
            win=Sum("games", filter=Q(result=WinDrawLoss.WIN), default=0),
            draw=Sum("games", filter=Q(result=WinDrawLoss.DRAW), default=0),
            loss=Sum("games", filter=Q(result=WinDrawLoss.LOSS), default=0),
            faults=Sum("games", filter=~Q(fault=""), default=0),
            seconds=Sum("cpu_seconds"),
        )
        .order_by("-played", "opponent")[:limit]
    )
    bots = Bot.objects.select_related("author").in_bulk([row["opponent"] for row in rows if row["opponent"]])
    return [
        Record(
            bots.get(row["opponent"]),
            row["played"],
            row["win"],
            row["draw"],
            row["loss"],
            row["faults"],
            row["seconds"] / row["played"],
        )
        for row in rows
    ]


def has_played_in_public(bot: Bot) -> bool:
    return Participation.objects.filter(bot=bot).exists()


def overall_record(version: Version) -> Record:
    found = _records(ResultCount.objects.filter(version=version, opponent=None), 1)
    return found[0] if found else Record(None, 0, 0, 0, 0, 0, 0.0)


def records_by_opponent(version: Version, limit: int = 20) -> list[Record]:
    """Returns the version's records with the bots that it has met most often."""
    return _records(ResultCount.objects.filter(version=version, opponent__isnull=False), limit)


def faults_by_kind(version: Version) -> dict[str, int]:
    faults = ResultCount.objects.filter(version=version, opponent=None).exclude(fault="")
    return dict(faults.values_list("fault").annotate(Sum("games")).order_by("fault"))


@dataclass(frozen=True, slots=True)
class TableRecord:
    """How a co-op version has fared at one table."""

    table: Table
    # This is the table's fixed rating, if any. A bot with that rating wins half its deals in self-play.
    rating: float | None
    self_play: WinRate
    with_strangers: WinRate
    faults: int


def records_by_table(version: Version) -> list[TableRecord]:
    """Returns a record for each table that the version has played at, the easiest first."""
    counts: defaultdict[Table, dict[str, TableResultCount]] = defaultdict(dict)
    for count in TableResultCount.objects.filter(version=version).order_by("players", "variant"):
        counts[Table(count.players, count.variant)][count.lineup] = count
    anchored = pools_of(known_game(version.bot.game))[0].anchored_tables if counts else {}
    records = []
    for table, by_lineup in counts.items():
        alone, mixed = (
            by_lineup.get(lineup, TableResultCount()) for lineup in (Lineup.SELF, Lineup.STRANGER)
        )
        rates = win_rate(alone.games, alone.wins), win_rate(mixed.games, mixed.wins)
        records.append(TableRecord(table, anchored.get(table), *rates, alone.faults + mixed.faults))
    return sorted(records, key=lambda record: record.rating or 0)
