"""Writes finished matches, with everything that is counted from them."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import asdict
from statistics import fmean
from typing import NamedTuple

from django.db import connection
from django.db.models import F, Model
from django.utils import timezone

from engines.registry import find_game
from tournaments.modes import mode_of
from tournaments.play.reports import Report
from tournaments.play.results import Lineup, win_draw_loss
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
        results = mode_of(find_game(match.game)).seat_results(report.outcome, match.players)
        for seat, result in zip(match.seat_list, results, strict=True):
            seat.points, seat.score = result
            if fault := report.fault_of(seat.number):
                seat.fault_kind, seat.fault = fault.kind, None if report.is_cut_short else asdict(fault)
        if fault := report.fault:
            match.fault_seat, match.fault_kind, match.fault_message = fault.seat, fault.kind, fault.message
    _update(Match, _RESULT_FIELDS, (match for match, _ in played))
    _update(
        Seat,
        ["points", "score", "fault_kind", "fault"],
        (seat for match, _ in played for seat in match.seat_list),
    )
    Recording.objects.bulk_create(
        Recording(
            match_id=match.pk,
            packed=report.replay.pack(),
            fault_detail=report.faults[0].detail if report.is_cut_short else "",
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


class _Part(NamedTuple):
    """A version's part in a match, with the mean CPU time of its seats."""

    participation: Participation
    cpu_seconds: float
    # Each opposing or partnering bot has the version's result with it, by its id.
    results: Mapping[int, str]


def _parts(match: Match, cpu_seconds: Sequence[float]) -> Iterator[_Part]:
    cast, culprits, all_seats = match.cast, match.culprits, match.seat_list
    points = [seat.result.points for seat in all_seats]
    for place, version in enumerate(cast):
        seats = [seat.number for seat in all_seats if seat.version_id == version.pk]
        participation = Participation(
            match_id=match.pk,
            version_id=version.pk,
            bot_id=version.bot_id,
            opponent_id=cast[place - 1].bot_id,
            result=win_draw_loss(points[seats[0]], points),
            fault=culprits.get(version.pk, ""),
            is_twin=any(earlier.bot_id == version.bot_id for earlier in cast[:place]),
        )
        results = {participation.opponent_id: participation.result}
        if match.mode.has_many_rivals:
            rivals = (seat for seat in all_seats if seat.number not in seats)
            results = {
                seat.version.bot_id: _against(points[seats[0]], points[seat.number]) for seat in rivals
            }
        yield _Part(participation, fmean(cpu_seconds[seat] for seat in seats), results)


def _against(own: float, other: float) -> str:
    return (
        WinDrawLoss.DRAW.value
        if own == other
        else (WinDrawLoss.WIN if own > other else WinDrawLoss.LOSS).value
    )


def _write_participations(cpu_seconds: Mapping[Match, Sequence[float]]) -> None:
    parts = [part for match, spent in cpu_seconds.items() for part in _parts(match, spent)]
    Participation.objects.bulk_create(part.participation for part in parts)
    by_opponent = [(part, *met) for part in parts for met in part.results.items()]
    _add_to_counts(by_opponent, "(version_id, opponent_id, result, fault)")
    totals = [(part, None, part.participation.result) for part in parts]
    _add_to_counts(totals, "(version_id, result, fault) WHERE opponent_id IS NULL")


def _add_to_counts(counted: Iterable[tuple[_Part, int | None, str]], unique_key: str) -> None:
    rows: list[list[str | float | None]] = [
        [own.version_id, opponent, result, own.fault, 1, int(own.is_twin), spent]
        for (own, spent, _), opponent, result in counted
    ]
    _add_up(ResultCount, "version_id opponent_id result fault", "games twins cpu_seconds", unique_key, rows)


def _add_to_table_counts(matches: Sequence[Match]) -> None:
    rows: list[list[str | float]] = []
    for match in matches:
        if match.lineup in (Lineup.SELF, Lineup.STRANGER):
            entrant, has_won = match.cast[0].pk, match.seat_list[0].points == 1
            counts = 1, int(has_won), int(entrant in match.culprits)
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
