"""What an organiser marks from: the marks, the sources and the copies among them."""

import re
import shutil
import zipfile
from collections import defaultdict
from collections.abc import Iterator
from itertools import chain
from typing import IO

from bots.site.models import Bot, Version
from bots.site.stored_files import open_bundle
from tournaments.sheets import csv_lines
from tournaments.site.models import Entrant, Tournament
from tournaments.site.organising.in_time import uploads_in_time

_MARKS: dict[str, str] = {Version.Status.REJECTED: "-REJECTED", Version.Status.PENDING: "-UNCHECKED"}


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


def finality(tournament: Tournament) -> str:
    is_final = tournament.status == Tournament.Status.FINISHED
    return "final" if is_final else f"not final: the tournament is {tournament.status}"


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
            finality(tournament),
        ]

    entries = sorted(
        (e for e in _entries(tournament) if not e.bot.is_house), key=lambda e: e.bot.author.name.casefold()
    )
    return csv_lines(
        ["author", "bot", "version", "uploaded", *figures, "same_as", "note", "status"], map(row, entries)
    )


def write_sources(tournament: Tournament, file: IO[bytes]) -> None:
    """One zip, with a folder for each entry that sent anything in time."""
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        for version in _handed_in(tournament):
            author, name = _file_name(version.bot.author.name), _file_name(version.bot.name)
            folder = f"{author}/{name}-v{version.number}-{version.pk}{_MARKS.get(version.status, '')}"
            with open_bundle(version.bundle_id) as bundle:
                for path in bundle.namelist():
                    with bundle.open(path) as source, archive.open(f"{folder}/{path}", "w") as copy:
                        shutil.copyfileobj(source, copy)


def _handed_in(tournament: Tournament) -> list[Version]:
    entries = [entry for entry in _entries(tournament) if not entry.bot.is_house]
    sent = defaultdict(list)
    for version in uploads_in_time(tournament, [entry.bot_id for entry in entries if not entry.version]):
        sent[version.bot_id].append(version)
    found = (
        [entry.version] if entry.version else _still_in_question(sent[entry.bot_id]) for entry in entries
    )
    return list(dict.fromkeys(chain.from_iterable(found)))


def _still_in_question(uploads: list[Version]) -> list[Version]:
    """The last that passed its check, and later ones that still may. If there is none, the last of all."""
    standing: list[Version] = []
    for version in uploads:
        if version.status != Version.Status.REJECTED:
            standing = [*standing, version] if version.status == Version.Status.PENDING else [version]
    return standing or uploads[-1:]


def _file_name(text: str) -> str:
    return re.sub(r"[^\w@+-]", "_", text)
