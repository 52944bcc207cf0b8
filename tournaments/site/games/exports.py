"""Reads many matches at once: for a fit, for standings, and as a CSV file."""

from collections.abc import Iterator, Sequence
from typing import Any

from django.db.models import QuerySet

from bots.site.models import Version
from tournaments.modes import BY_LINEUP, mode_of
from tournaments.play.results import Finisher, Result
from tournaments.ratings.board import ANCHORS, BUILT_ON, STANDING, Board
from tournaments.ratings.results_csv import VOID
from tournaments.sheets import csv_lines
from tournaments.site.models import Entrant, Match, Seat, known_game

_SEATS_AT_ONCE = 20_000
_OF_THE_SEAT = "seats__role", "seats__version", "seats__score", "seats__points", "seats__fault_kind"
_COLUMNS = "pk", "players", *_OF_THE_SEAT, "deal", "lineup", "variant", "fault_seat"
_LINEUPS = {lineup.value: (lineup, mode) for lineup, mode in BY_LINEUP.items()}


def labels_of(game: str) -> dict[int, str]:
    versions = Version.objects.filter(bot__game=game, bot__is_draft=False).select_related("bot__author")
    return {version.pk: str(version) for version in versions.defer("detail", "log")}


def in_chunks(matches: QuerySet[Match], size: int = 2000) -> Iterator[list[Match]]:
    """Gives the finished matches by id, in short queries, since a download may be read slowly."""
    last = 0
    while chunk := list(matches.filter(pk__gt=last, status=Match.Status.FINISHED).order_by("pk")[:size]):
        yield chunk
        last = chunk[-1].pk


def games_csv(game: str, matches: QuerySet[Match], board: Board | None = None) -> Iterator[str]:
    """Writes the file that `arena rate` reads. With a `board`, the file can rebuild that leaderboard."""
    labels, mode = labels_of(game), mode_of(known_game(game))
    # A row is about this many bots. A free-for-all has a row for each seat.
    sides = 1 if mode.has_many_rivals else mode.entrants_per_match
    disqualified = Entrant.objects.filter(is_disqualified=True, tournament__game=game)
    struck = set(disqualified.values_list("tournament", "version")) if mode.has_many_rivals else ()

    def rows(match: Match) -> Iterator[list[object]]:
        seats = list(match.seats.all())
        if not labels.keys() >= {seat.version_id for seat in seats}:  # One was uploaded since this began.
            labels.update(labels_of(game))
        outcome = mode.outcome([seat.result for seat in seats])
        for named in [[seat] for seat in seats] if mode.has_many_rivals else [_first_and_second(seats)]:
            names = [labels[seat.version_id] for seat in named]
            culprit = next(
                (one for one in (named if mode.has_many_rivals else seats) if one.fault_kind), None
            )
            fault = [culprit.fault_kind, labels[culprit.version_id]] if culprit else ["", ""]
            told = mode.game_cells(outcome, match.deal, match.lineup, match.table, named[0].number)
            cells, rated = [*names, *told, *fault, match.pk], names[:sides]
            if board is None:
                is_struck = not match.is_rated and (match.tournament_id, named[0].version_id) in struck
                yield [*cells, int(match.is_void or (is_struck and named[0].role == Seat.Role.ENTRANT))]
            else:
                yield [
                    *cells,
                    *map(board.standing, rated),
                    "",
                    *(board.built_on.get(one, "") for one in rated),
                ]

    header = [*mode.game_columns, "fault", "faulted", "match"]
    if board:
        header += [*(f"{side}_{STANDING}" for side in header[:sides]), ANCHORS + board.anchors_text()]
        header += [f"{side}_{BUILT_ON}" for side in header[:sides]]
    else:  # A leaderboard's games are all rated, so none of them is void.
        header.append(VOID)
    chunks = in_chunks(matches.prefetch_related("seats"))
    return csv_lines(header, (row for chunk in chunks for match in chunk for row in rows(match)))


def _first_and_second(seats: Sequence[Seat]) -> list[Seat]:
    first = next(seat for seat in seats if seat.role == Seat.Role.ENTRANT)
    return [first, next((seat for seat in seats if seat.version_id != first.version_id), first)]


def results_of(matches: QuerySet[Match]) -> Iterator[Result]:
    """Reads the finished matches by id, in short queries, since a pooler keeps no cursor open.

    A fit reads millions of seats, so this takes plain rows, and each result from its first entrant's side.
    """
    finished = rest = matches.filter(status=Match.Status.FINISHED).order_by("pk", "seats__number")
    entrant = Seat.Role.ENTRANT.value
    while True:
        rows, start = list(rest.values_list(*_COLUMNS)[:_SEATS_AT_ONCE]), 0
        while start < len(rows) and (end := start + rows[start][1]) <= len(rows):
            lead = start
            while rows[lead][2] != entrant:
                lead += 1
            pk, players, _, first, score, points, _, deal, lineup, variant, fault_seat = rows[lead]
            other = rows[lead - 1 if lead > start else end - 1]
            if players > 2:
                other = _other_side(rows[start:end], rows[lead])
            known, mode = _LINEUPS[lineup]
            faulted = None if fault_seat is None else rows[start + fault_seat][3]
            margin = mode.margin(score, other[4])
            seats = tuple(map(_finisher, rows[start:end])) if mode.has_many_rivals else ()
            yield Result(first, other[3], points, deal, known, players, variant, margin, faulted, seats)
            start = end
        if len(rows) < _SEATS_AT_ONCE:
            return
        rest = finished.filter(pk__gt=pk)


def _finisher(row: tuple[Any, ...]) -> Finisher:
    role, version, score, points, fault_kind = row[2:7]
    return Finisher(version, points, score, role == Seat.Role.ENTRANT, bool(fault_kind))


def _other_side(seats: Sequence[tuple[Any, ...]], own: tuple[Any, ...]) -> tuple[Any, ...]:
    """Finds a seat of another version, or where a version plays itself, a seat with another result."""
    return max(seats, key=lambda seat: (seat[3] != own[3], seat[4:6] != own[4:6]))
