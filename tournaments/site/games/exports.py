"""Reads many matches at once: for a fit, for standings, and as a CSV file."""

from collections.abc import Iterator, Sequence
from itertools import groupby
from operator import itemgetter

from django.db.models import QuerySet

from bots.site.models import Version
from tournaments.modes import BY_LINEUP, mode_of
from tournaments.play.results import Result
from tournaments.ratings.board import ANCHORS, BUILT_ON, STANDING, Board
from tournaments.ratings.results_csv import VOID
from tournaments.sheets import csv_lines
from tournaments.site.models import Match, Seat, known_game

_SEATS_AT_ONCE = 20_000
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
    """The file that `arena rate` reads. With a `board`, it also says how to make that leaderboard of it."""
    labels, mode = labels_of(game), mode_of(known_game(game))
    sides = mode.entrants_per_match

    def row(match: Match) -> list[object]:
        seats = [(seat.version_id, seat.role, *seat.result) for seat in match.seat_list]
        result = _result(match.deal, match.lineup, match.variant, match.fault_seat, seats)
        if not labels.keys() >= {result.first, result.second}:  # One was uploaded since the download began.
            labels.update(labels_of(game))
        names, faulted = [labels[result.first], labels[result.second]], labels.get(result.faulted or 0, "")
        cells = [*names, *mode.game_cells(result, match.outcome), match.fault_kind, faulted, match.pk]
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
    """Reads the finished matches by id, in short queries, since a pooler keeps no cursor open."""
    columns = "pk deal lineup variant fault_seat seats__version seats__role seats__points seats__score"
    finished = rest = matches.filter(status=Match.Status.FINISHED)
    while True:
        rows = list(rest.order_by("pk", "seats__number").values_list(*columns.split())[:_SEATS_AT_ONCE])
        # The last match of a full chunk may lack some seats, so the next chunk begins with it.
        unfinished = rows[-1][0] if len(rows) == _SEATS_AT_ONCE else None
        for (pk, deal, lineup, variant, fault_seat), seats in groupby(rows, key=itemgetter(0, 1, 2, 3, 4)):
            if pk != unfinished:
                yield _result(deal, lineup, variant, fault_seat, [seat[5:] for seat in seats])
        if unfinished is None:
            return
        rest = finished.filter(pk__gte=unfinished)


def _result(
    deal: int, lineup: str, variant: str, fault_seat: int | None, seats: Sequence[tuple[int, str, float, int]]
) -> Result:
    """Each seat is its version, role, points and score. The result is told from the first entrant's side."""
    lead = [role for _, role, _, _ in seats].index(Seat.Role.ENTRANT)
    (first, _, points, score), (second, _, _, other_score) = seats[lead], seats[lead - 1]
    known, mode = _LINEUPS[lineup]
    faulted = None if fault_seat is None else seats[fault_seat][0]
    margin = mode.margin(score, other_score)
    return Result(first, second, points, deal, known, len(seats), variant, margin, faulted)
