"""Writes finished matches, with everything that is counted from them."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from statistics import fmean
from typing import NamedTuple

from django.db import connection
from django.db.models import F, Model
from django.utils import timezone

from tournaments.play.reports import Report
from tournaments.play.results import Lineup
from tournaments.site.models import (
    Match,
    Participation,
    Recording,
    ResultCount,
    Seat,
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
    "fault_seat",
    "fault_kind",
    "fault_message",
    "finished_at",
]


class Played(NamedTuple):
    match: Match
    report: Report


def store(played: Sequence[Played]) -> None:
    """Must be called in the transaction that finishes the matches' jobs."""
    _write_results(played)
    _count_in_tournaments([match for match, _ in played])
    public = (each for each in played if each.match.audience == Match.Audience.EVERYONE)
    add_to_records({match: report.cpu_seconds for match, report in public})


def add_to_records(cpu_seconds: Mapping[Match, Sequence[float]]) -> None:
    """Puts finished matches in the lists and the counts, once. Each comes with its seats' CPU time."""
    _count_in_games(list(cpu_seconds))
    _write_participations(cpu_seconds)
    _add_to_table_counts(list(cpu_seconds))


def _update(model: type[Model], names: Sequence[str], rows: Iterable[Model]) -> None:
    """This is one prepared statement, since the ORM's bulk update costs more than a fast match does."""
    fields = [field for field in model._meta.fields if field.name in names]
    assignments = ", ".join(f"{field.column} = %s" for field in fields)
    values = [
        [*(field.get_db_prep_save(getattr(row, field.name), connection) for field in fields), row.pk]
        for row in rows
    ]
    with connection.cursor() as cursor:
        cursor.executemany(f"UPDATE {model._meta.db_table} SET {assignments} WHERE id = %s", values)


def _write_results(played: Sequence[Played]) -> None:
    for match, report in played:
        match.status, match.finished_at = Match.Status.FINISHED, timezone.now()
        match.rules_version = report.replay.rules_version
        results = match.mode.seat_results(report.outcome, match.players)
        for seat, result in zip(match.seat_list, results, strict=True):
            seat.points, seat.score = result
        if fault := report.fault:
            match.fault_seat, match.fault_kind, match.fault_message = fault.seat, fault.kind, fault.message
    _update(Match, _RESULT_FIELDS, (match for match, _ in played))
    _update(Seat, ["points", "score"], (seat for match, _ in played for seat in match.seat_list))
    Recording.objects.bulk_create(
        Recording(
            match_id=match.pk,
            packed=report.replay.pack(),
            fault_detail=report.fault.detail if report.fault else "",
            cpu_seconds=report.cpu_seconds if match.audience == Match.Audience.NO_ONE else None,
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


def _participations(match: Match, cpu_seconds: Sequence[float]) -> Iterator[tuple[Participation, float]]:
    """Yields each version's participation, with the mean CPU time of that version's seats."""
    cast = match.cast
    for place, version in enumerate(cast):
        seats = [seat for seat in match.seat_list if seat.version_id == version.pk]
        participation = Participation(
            match_id=match.pk,
            version_id=version.pk,
            bot_id=version.bot_id,
            opponent_id=cast[place - 1].bot_id,
            result=_RESULTS[seats[0].result.points].value,
            fault=match.fault_kind if match.faulted_id == version.pk else "",
            is_twin=any(earlier.bot_id == version.bot_id for earlier in cast[:place]),
        )
        yield participation, fmean(cpu_seconds[seat.number] for seat in seats)


def _write_participations(cpu_seconds: Mapping[Match, Sequence[float]]) -> None:
    sides = [side for match, spent in cpu_seconds.items() for side in _participations(match, spent)]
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
    rows: list[list[str | float]] = []
    for match in matches:
        if match.lineup in (Lineup.SELF, Lineup.STRANGER):
            entrant, has_won = match.cast[0].pk, match.seat_list[0].points == 1
            counts = 1, int(has_won), int(match.faulted_id == entrant)
            rows.append([entrant, match.lineup, match.players, match.variant, *counts])
    keys = "version_id lineup players variant"
    _add_up(TableResultCount, keys, "games wins faults", f"({', '.join(keys.split())})", rows)


def _add_up(
    model: type[Model], keys: str, counts: str, unique_key: str, rows: Sequence[Sequence[str | float | None]]
) -> None:
    """Each row has the columns in `keys`, and then what to add to those in `counts`."""
    # This is SQL because the ORM's upsert can replace a value but not add to it.
    table, columns = model._meta.db_table, [*keys.split(), *counts.split()]
    sums = ", ".join(f"{name} = {table}.{name} + excluded.{name}" for name in counts.split())
    with connection.cursor() as cursor:
        cursor.executemany(
            f"INSERT INTO {table} ({', '.join(columns)}) VALUES ({', '.join(['%s'] * len(columns))}) "
            f"ON CONFLICT {unique_key} DO UPDATE SET {sums}",
            rows,
        )
