"""Reads many matches at once: for a fit, for standings, and as a CSV file."""

from collections.abc import Iterator

from django.db.models import QuerySet

from bots.site.models import Version
from tournaments.play.results import Lineup, Result
from tournaments.ratings.board import ANCHORS, BUILT_ON, STANDING, Board
from tournaments.ratings.results_csv import VOID
from tournaments.sheets import csv_lines
from tournaments.site.games.rated import voiding
from tournaments.site.models import Match, known_game

_RESULTS = {1.0: "1-0", 0.5: "1/2-1/2", 0.0: "0-1"}
_DUEL_HEADER = "white brown result pair white_score brown_score"
_COOP_HEADER = "bot partner lineup players variant deal won cards_left"


def labels_of(game: str) -> dict[int, str]:
    versions = Version.objects.filter(bot__game=game, bot__is_draft=False).select_related("bot__author")
    return {version.pk: str(version) for version in versions.defer("detail", "log")}


def in_chunks(matches: QuerySet[Match], size: int = 2000) -> Iterator[list[Match]]:
    """The finished ones by id, in short queries, since a download may be read slowly."""
    last = 0
    while chunk := list(matches.filter(pk__gt=last, status=Match.Status.FINISHED).order_by("pk")[:size]):
        yield chunk
        last = chunk[-1].pk


def games_csv(game: str, matches: QuerySet[Match], board: Board | None = None) -> Iterator[str]:
    """The file that `arena rate` reads. With a `board`, it also says how to make that leaderboard of it."""
    labels, is_coop = labels_of(game), known_game(game).is_coop

    sides = 1 if is_coop else 2

    def row(match: Match, is_void: bool) -> list[object]:
        if not labels.keys() >= {match.first_id, match.second_id}:  # Uploaded since the download began.
            labels.update(labels_of(game))
        score, margin = match.score or 0, match.margin or 0
        result: list[object] = [_RESULTS[match.points or 0.0], match.deal, score, score - margin]
        if is_coop:
            result = [match.lineup, match.players, match.variant, match.deal, int(match.points or 0), margin]
        names = [labels[match.first_id], labels[match.second_id]]
        cells = [*names, *result, match.fault_kind, labels.get(match.faulted_id or 0, ""), match.pk]
        if board is None:
            return [*cells, int(is_void)]
        rated = names[:sides]
        return [*cells, *map(board.standing, rated), "", *(board.built_on.get(name, "") for name in rated)]

    header = f"{_COOP_HEADER if is_coop else _DUEL_HEADER} fault faulted match".split()
    if board:
        header += [*(f"{side}_{STANDING}" for side in header[:sides]), ANCHORS + board.anchors_text()]
        header += [f"{side}_{BUILT_ON}" for side in header[:sides]]
    else:  # A leaderboard's games are all rated, so none of them is void.
        header.append(VOID)
    chunks = ((chunk, voiding(chunk)) for chunk in in_chunks(matches))
    return csv_lines(header, (row(match, is_void(match)) for chunk, is_void in chunks for match in chunk))


_RESULTS_AT_ONCE = 10_000
_LINEUPS = {lineup.value: lineup for lineup in Lineup}


def results_of(matches: QuerySet[Match]) -> Iterator[Result]:
    """The finished ones by id. In short queries, since a pooler cannot keep a cursor open between them."""
    columns = "pk first second points deal lineup players variant margin fault_seat lead_seat"
    rows = rest = matches.filter(status=Match.Status.FINISHED).order_by("pk").values_list(*columns.split())
    while True:
        chunk = list(rest[:_RESULTS_AT_ONCE])
        for _, first, second, points, deal, lineup, players, variant, margin, at_fault, lead in chunk:
            faulted = None if at_fault is None else first if at_fault == lead else second
            yield Result(
                first, second, points or 0.0, deal, _LINEUPS[lineup], players, variant, margin or 0, faulted
            )
        if len(chunk) < _RESULTS_AT_ONCE:
            return
        rest = rows.filter(pk__gt=chunk[-1][0])
