"""What can be taken away from the site: games, replays, marks and sources."""

import re
import zipfile
from collections import defaultdict
from collections.abc import Iterator
from typing import IO, Any

from django.db.models import QuerySet

from bots.models import Version
from engines.protocol import Format
from engines.registry import find_game
from tournaments.models import Entrant, Match, Tournament
from tournaments.results_csv import csv_lines
from tournaments.services.standings import standings_of

_RESULTS = {1.0: "1-0", 0.5: "1/2-1/2", 0.0: "0-1"}
_DUEL_HEADER = "white brown result pair white_score brown_score"
_COOP_HEADER = "bot partner lineup players variant deal won cards_left"


def labels_of(game: str) -> dict[int, str]:
    versions = Version.objects.filter(bot__game=game, bot__is_scratch=False).select_related("bot__owner")
    return {version.pk: str(version) for version in versions.defer("detail", "log")}


def in_chunks(matches: QuerySet[Match], size: int = 2000) -> Iterator[Match]:
    """The finished ones by id, in short queries, since a download may be read slowly."""
    last = 0
    while chunk := list(matches.filter(pk__gt=last, status=Match.Status.FINISHED).order_by("pk")[:size]):
        yield from chunk
        last = chunk[-1].pk


def games_csv(game: str, matches: QuerySet[Match]) -> Iterator[str]:
    """For a duel, the file that `arena rate` reads."""
    labels, is_duel = labels_of(game), find_game(game).format is Format.DUEL

    def row(match: Match) -> list[object]:
        if not labels.keys() >= {match.first_id, match.second_id}:  # Uploaded since the download began.
            labels.update(labels_of(game))
        score, margin = match.score or 0, match.margin or 0
        result: list[object] = [_RESULTS[match.points or 0.0], match.deal, score, score - margin]
        if not is_duel:
            result = [match.lineup, match.players, match.variant, match.deal, int(match.points or 0), margin]
        faulted = "" if match.fault_seat is None else labels[match.seat_ids[match.fault_seat]]
        return [labels[match.first_id], labels[match.second_id], *result, match.fault_kind, faulted, match.pk]

    header = f"{_DUEL_HEADER if is_duel else _COOP_HEADER} fault faulted match".split()
    return csv_lines(header, map(row, in_chunks(matches)))


def _entries(tournament: Tournament) -> list[Entrant]:
    return list(tournament.entrants.select_related("bot__owner", "version__bot__owner"))


def lookalikes(tournament: Tournament) -> dict[int, list[str]]:
    """By version id, the other entries and house bots that it equals, comments and layout aside."""
    entered = [entry.version for entry in _entries(tournament) if entry.version]
    house = Version.objects.filter(bot__owner=None, bot__game=tournament.game).select_related("bot")
    alike: defaultdict[str, list[Version]] = defaultdict(list)
    for version in dict.fromkeys([*entered, *house]):
        alike[version.fingerprint].append(version)
    return {
        version.pk: [str(other) for other in alike[version.fingerprint] if other != version]
        for version in entered
        if not version.bot.is_house and len(alike[version.fingerprint]) > 1
    }


def marks_csv(tournament: Tournament) -> Iterator[str]:
    """One row for each entry, by author. Those that did not play are there too."""
    standings = {row["version"]: row for row in standings_of(tournament)}
    copies = lookalikes(tournament)
    figures = (
        ["wins", "cards_left"] if tournament.is_coop else ["points", "wins", "draws", "losses", "margin"]
    )
    figures = ["rank", "games", *figures, "faults", "rating", "low", "high"]

    def row(entry: Entrant) -> list[object]:
        version = entry.version
        standing: dict[str, Any] = standings.get(entry.version_id, {})
        values = [standing.get(figure, "") for figure in figures]
        note = "" if version or not tournament.started_at else "no upload passed its check in time"
        return [
            entry.bot.author,
            entry.bot.name,
            version.number if version else "",
            version.created_at.isoformat(timespec="seconds") if version else "",
            *(round(value, 1) if isinstance(value, float) else value for value in values),
            ", ".join(copies.get(entry.version_id or 0, [])),
            f"disqualified {entry.reason}".strip() if entry.is_disqualified else note,
        ]

    entries = sorted(
        (e for e in _entries(tournament) if not e.bot.is_house), key=lambda e: e.bot.author.casefold()
    )
    return csv_lines(["author", "bot", "version", "uploaded", *figures, "same_as", "note"], map(row, entries))


def write_sources(tournament: Tournament, file: IO[bytes]) -> None:
    """One zip, with a folder for each entered version."""
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        for entry in _entries(tournament):
            if (version := entry.version or entry.bot.active) and not entry.bot.is_house:
                author, name = _file_name(entry.bot.author), _file_name(entry.bot.name)
                folder = f"{author}/{name}-v{version.number}-{version.pk}"
                for path, content in version.bundle.unpack().files.items():
                    archive.writestr(f"{folder}/{path}", content)


def _file_name(text: str) -> str:
    return re.sub(r"[^\w@+-]", "_", text)
