"""Writes finished matches, with everything that is counted from them."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from statistics import fmean
from typing import Any, NamedTuple

from django.db import connection
from django.db.models import F, Model
from django.utils import timezone

from engines.protocol import DuelOutcome
from tournaments.play.reports import Report
from tournaments.play.results import Lineup, points_and_margin
from tournaments.site.models import (
    Match,
    Participation,
    Recording,
    ResultCount,
    SeatLog,
    SiteGame,
    TableResultCount,
    Tournament,
    WinDrawLoss,
)

_RESULTS = {1.0: WinDrawLoss.WIN, 0.5: WinDrawLoss.DRAW, 0.0: WinDrawLoss.LOSS}
_RESULT_FIELDS = [
    "status",
    "rules_version",
    "points",
    "margin",
    "score",
    "fault_seat",
    "fault_kind",
    "fault_message",
    "finished_at",
]


class Played(NamedTuple):
    match: Match
    report: Report


def store(played: Sequence[Played], bot_of: Callable[[int], int]) -> None:
    """Call it in the transaction that finishes their jobs. `bot_of` gives a version's bot, by their ids."""
    _write_results(played)
    _count_in_tournaments([match for match, _ in played])
    public = (each for each in played if each.match.kind != Match.Kind.TEST and not each.match.is_unlisted)
    add_to_records({match: report.cpu_seconds for match, report in public}, bot_of)


def add_to_records(cpu_seconds: Mapping[Match, Sequence[float]], bot_of: Callable[[int], int]) -> None:
    """Put finished matches in the lists and the tallies, once. Each comes with its seats' CPU time."""
    _count_in_games(list(cpu_seconds))
    _write_sides(cpu_seconds, bot_of)
    _add_to_table_counts(list(cpu_seconds))


def _write_results(played: Sequence[Played]) -> None:
    fields = [field for field in Match._meta.fields if field.name in _RESULT_FIELDS]
    rows = []
    for match, report in played:
        match.status, match.finished_at = Match.Status.FINISHED, timezone.now()
        match.rules_version = report.replay.rules_version
        match.points, match.margin = points_and_margin(report.outcome)
        if isinstance(report.outcome, DuelOutcome):
            match.score = report.outcome.scores[0]
            if match.lead_seat:  # In a test from a position where the second seat is to act.
                match.points = 1 - match.points
        if fault := report.fault:
            match.fault_seat, match.fault_kind, match.fault_message = (
                fault.seat,
                fault.kind.value,
                fault.message,
            )
        rows.append(
            [*(field.get_db_prep_save(getattr(match, field.name), connection) for field in fields), match.pk]
        )
    # One prepared statement: the ORM's bulk update costs more than a fast match does.
    assignments = ", ".join(f"{field.column} = %s" for field in fields)
    with connection.cursor() as cursor:
        cursor.executemany(f"UPDATE {Match._meta.db_table} SET {assignments} WHERE id = %s", rows)
    Recording.objects.bulk_create(
        Recording(
            match_id=match.pk,
            packed=report.replay.pack(),
            fault_detail=report.fault.detail if report.fault else "",
            cpu_seconds=report.cpu_seconds if match.is_unlisted else None,
        )
        for match, report in played
    )
    SeatLog.objects.bulk_create(
        SeatLog(match_id=match.pk, seat=number, packed=SeatLog.pack(seat))
        for match, report in played
        for number, seat in enumerate(report.seats)
        if seat and (seat.log or seat.readings or seat.charts)
    )


def _count_in_tournaments(matches: Sequence[Match]) -> None:
    for tournament_id, played in Counter(match.tournament_id for match in matches).items():
        if tournament_id:
            counts = {"games_done": F("games_done") + played, "revision": F("revision") + 1}
            Tournament.objects.filter(pk=tournament_id).update(**counts)


def _count_in_games(matches: Sequence[Match]) -> None:
    for game, played in sorted(Counter(match.game for match in matches).items()):
        is_rated = any(match.is_rated for match in matches if match.game == game)
        SiteGame.objects.filter(game=game).update(
            games_played=F("games_played") + played, revision=F("revision") + int(is_rated)
        )


def _sides(
    match: Match, cpu_seconds: Sequence[float], bot_of: Callable[[int], int]
) -> Iterator[tuple[Participation, float]]:
    """Each with the CPU time of one of its seats."""
    seats = match.seat_ids
    for version, other in {match.first_id: match.second_id, match.second_id: match.first_id}.items():
        points = match.points or 0.0
        if match.lineup == Lineup.DUEL and version != match.first_id:
            points = 1 - points
        side = Participation(
            match_id=match.pk,
            version_id=version,
            bot_id=bot_of(version),
            opponent_id=bot_of(other),
            result=_RESULTS[points].value,
            fault=match.fault_kind if match.faulted_id == version else "",
            is_twin=version != match.first_id and bot_of(version) == bot_of(other),
        )
        yield (
            side,
            fmean(spent for spent, seat in zip(cpu_seconds, seats, strict=True) if seat == version),
        )


def _write_sides(cpu_seconds: Mapping[Match, Sequence[float]], bot_of: Callable[[int], int]) -> None:
    sides = [side for match, spent in cpu_seconds.items() for side in _sides(match, spent, bot_of)]
    Participation.objects.bulk_create(side for side, _ in sides)
    _add_to_counts(sides, "(version_id, opponent_id, result, fault)", by_opponent=True)
    _add_to_counts(sides, "(version_id, result, fault) WHERE opponent_id IS NULL", by_opponent=False)


def _add_to_counts(sides: Sequence[tuple[Participation, float]], unique_key: str, by_opponent: bool) -> None:
    rows = [
        [
            *(side.version_id, side.opponent_id if by_opponent else None, side.result, side.fault),
            *(1, int(side.is_twin), spent),
        ]
        for side, spent in sides
    ]
    _add_up(ResultCount, "version_id opponent_id result fault", "games twins cpu_seconds", unique_key, rows)


def _add_to_table_counts(matches: Sequence[Match]) -> None:
    rows = [
        [
            *(match.first_id, match.lineup, match.players, match.variant),
            *(1, int(match.points or 0), int(match.faulted_id == match.first_id)),
        ]
        for match in matches
        if match.lineup in (Lineup.SELF, Lineup.STRANGER)
    ]
    keys = "version_id lineup players variant"
    _add_up(TableResultCount, keys, "games wins faults", f"({', '.join(keys.split())})", rows)


def _add_up(
    model: type[Model], keys: str, counts: str, unique_key: str, rows: Sequence[Sequence[Any]]
) -> None:
    """Each row has the columns in `keys`, and then what to add to those in `counts`."""
    # In SQL, because the ORM's upsert can replace a value but not add to it.
    table, columns = model._meta.db_table, [*keys.split(), *counts.split()]
    sums = ", ".join(f"{name} = {table}.{name} + excluded.{name}" for name in counts.split())
    with connection.cursor() as cursor:
        cursor.executemany(
            f"INSERT INTO {table} ({', '.join(columns)}) VALUES ({', '.join(['%s'] * len(columns))}) "
            f"ON CONFLICT {unique_key} DO UPDATE SET {sums}",
            rows,
        )
