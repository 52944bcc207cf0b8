"""How a version has fared, read from its tallies."""

from dataclasses import dataclass

from django.db.models import Q, QuerySet, Sum

from bots.site.models import Bot, Version
from tournaments.site.models import Tally, WinDrawLoss


@dataclass(frozen=True, slots=True)
class Record:
    """A version's record: in all, or with one opponent or partner."""

    opponent: Bot | None
    games: int
    wins: int
    draws: int
    losses: int
    faults: int
    # For one seat in an average match.
    cpu_seconds: float


def _records(tallies: QuerySet[Tally], limit: int) -> list[Record]:
    rows = list(
        tallies.values("opponent")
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


def overall_record(version: Version) -> Record:
    found = _records(Tally.objects.filter(version=version, opponent=None), 1)
    return found[0] if found else Record(None, 0, 0, 0, 0, 0, 0.0)


def records_by_opponent(version: Version, limit: int = 20) -> list[Record]:
    """Those that it has met most often."""
    return _records(Tally.objects.filter(version=version, opponent__isnull=False), limit)


def faults_by_kind(version: Version) -> dict[str, int]:
    faults = Tally.objects.filter(version=version, opponent=None).exclude(fault="")
    return dict(faults.values_list("fault").annotate(Sum("games")).order_by("fault"))
