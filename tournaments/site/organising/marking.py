"""What an organiser marks from: the marks, the sources and the copies among them."""

import re
import zipfile
from collections import defaultdict
from collections.abc import Iterator
from typing import IO

from bots.site.models import Bot, Version
from tournaments.sheets import csv_lines
from tournaments.site.models import Entrant, Tournament


def _entries(tournament: Tournament) -> list[Entrant]:
    return list(tournament.entrants.select_related("bot__author", "version__bot__author"))


def lookalikes(tournament: Tournament) -> dict[int, list[str]]:
    """By version id, the other entries and house bots that it equals, comments and layout aside."""
    entered = [entry.version for entry in _entries(tournament) if entry.version]
    house = Version.objects.filter(bot__in=Bot.objects.of_house(), bot__game=tournament.game).select_related(
        "bot__author"
    )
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
    rows = {row.player: row for row in tournament.rows}
    copies = lookalikes(tournament)
    figures = (
        ["wins", "cards_left"]
        if tournament.format.game.is_coop
        else ["points", "wins", "draws", "losses", "margin"]
    )
    figures = ["rank", "games", *figures, "faults", "rating", "low", "high"]

    def row(entry: Entrant) -> list[object]:
        version = entry.version
        values = [getattr(rows.get(entry.version_id or 0), figure, "") for figure in figures]
        note = "" if version or not tournament.started_at else "no upload passed its check in time"
        return [
            entry.bot.author.name,
            entry.bot.name,
            version.number if version else "",
            version.created_at.isoformat(timespec="seconds") if version else "",
            *(round(value, 1) if isinstance(value, float) else value for value in values),
            ", ".join(copies.get(entry.version_id or 0, [])),
            f"disqualified {entry.reason}".strip() if entry.is_disqualified else note,
        ]

    entries = sorted(
        (e for e in _entries(tournament) if not e.bot.is_house), key=lambda e: e.bot.author.name.casefold()
    )
    return csv_lines(["author", "bot", "version", "uploaded", *figures, "same_as", "note"], map(row, entries))


def write_sources(tournament: Tournament, file: IO[bytes]) -> None:
    """One zip, with a folder for each entered version."""
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        for entry in _entries(tournament):
            if (version := entry.version or entry.bot.active) and not entry.bot.is_house:
                author, name = _file_name(entry.bot.author.name), _file_name(entry.bot.name)
                folder = f"{author}/{name}-v{version.number}-{version.pk}"
                for path, content in version.bundle.unpack().files.items():
                    archive.writestr(f"{folder}/{path}", content)


def _file_name(text: str) -> str:
    return re.sub(r"[^\w@+-]", "_", text)
