"""Reads many matches at once: for a fit, for standings, and as a CSV file."""

from collections.abc import Iterator

from django.db.models import QuerySet

from bots.site.models import Version
from tournaments.modes import BY_LINEUP, mode_of
from tournaments.play.results import Result
from tournaments.ratings.board import ANCHORS, BUILT_ON, STANDING, Board
from tournaments.ratings.results_csv import VOID
from tournaments.sheets import csv_lines
from tournaments.site.models import Match, Seat, known_game

_SEATS_AT_ONCE = 20_000
_OF_THE_SEAT = "seats__role", "seats__version", "seats__score", "seats__points"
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
    sides = mode.entrants_per_match

    def row(match: Match) -> list[object]:
        seats = sorted(match.seats.all(), key=lambda seat: seat.role != Seat.Role.ENTRANT)
        players = seats[0].version_id, seats[-1].version_id
        if not labels.keys() >= set(players):  # A version was uploaded since the download began.
            labels.update(labels_of(game))
        names, faulted = [labels[player] for player in players], labels.get(match.faulted_id or 0, "")
        outcome = mode.game_cells(match.outcome, match.deal, match.lineup, match.table)
        cells = [*names, *outcome, match.fault_kind, faulted, match.pk]
        if board is None:
            return [*cells, int(match.is_void)]
        rated = names[:sides]
        return [*cells, *map(board.standing, rated), "", *(board.built_on.get(name, "") for name in rated)]

    header = [*mode.game_columns, "fault", "faulted", "match"]
    if board:
        header += [*(f"{side}_{STANDING}" for side in header[:sides]), ANCHORS + board.anchors_text()]
        header += [f"{side}_{BUILT_ON}" for side in header[:sides]]
    else:  # A leaderboard's games are all rated, so none of them is void.
        header.append(VOID)
    chunks = in_chunks(matches.prefetch_related("seats"))
    return csv_lines(header, (row(match) for chunk in chunks for match in chunk))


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
            pk, players, _, first, score, points, deal, lineup, variant, fault_seat = rows[lead]
            second, other_score = rows[lead - 1 if lead > start else end - 1][3:5]
            known, mode = _LINEUPS[lineup]
            faulted = None if fault_seat is None else rows[start + fault_seat][3]
            margin = mode.margin(score, other_score)
            yield Result(first, second, points, deal, known, players, variant, margin, faulted)
            start = end
        if len(rows) < _SEATS_AT_ONCE:
            return
        rest = finished.filter(pk__gt=pk)
