"""What the staff grade from: each entry's result, and the sources."""

import re
import shutil
import zipfile
from collections import defaultdict
from dataclasses import dataclass
from itertools import chain, islice
from typing import IO

from django.db.models import QuerySet

from bots.site.models import Author, Bot, Version
from bots.site.stored_files import open_bundle
from tournaments.formats.milestones import Judgement, Milestone, Score, Scorecard, total_points
from tournaments.modes import AnyRow
from tournaments.site.contests.deadlines import uploads_before_cutoff
from tournaments.site.models import Entrant, Tournament

FINAL = "final"
# The limit is above a round robin's entrants. It exists because thousands may submit an untouched starter.
_MOST_ALIKE = 600
_SUFFIXES: dict[str, str] = {Version.Status.REJECTED: "-REJECTED", Version.Status.PENDING: "-UNCHECKED"}


def _entries(tournament: Tournament, authors: QuerySet[Author] | None = None) -> list[Entrant]:
    entries = tournament.entrants.select_related("bot__author", "version__bot__author")
    entries = entries.defer("version__log", "version__detail")
    return list(entries if authors is None else entries.filter(bot__author__in=authors))


def lookalikes(tournament: Tournament) -> dict[int, list[str]]:
    """Names by version id the other entries and house bots with the same code, comments and layout aside."""
    played = tournament.extensions().filter(status=Tournament.Status.FINISHED)
    entered = [entry.version for one in (tournament, *played) for entry in _entries(one) if entry.version]
    house = Version.objects.filter(bot__in=Bot.objects.of_house(), bot__game=tournament.game)
    alike: defaultdict[str, dict[int, str]] = defaultdict(dict)
    for version in (*entered, *house.select_related("bot__author")):
        alike[version.fingerprint][version.pk] = str(version)
    return {
        version.pk: [
            label for pk, label in islice(alike[version.fingerprint].items(), _MOST_ALIKE) if pk != version.pk
        ]
        for version in entered
        if not version.bot.is_house and len(alike[version.fingerprint]) > 1
    }


@dataclass(frozen=True, slots=True)
class Graded:
    """An entry that counts for its author."""

    entry: Entrant
    # The entry plays in the contest itself, or in an extension.
    played_in: Tournament
    row: AnyRow | None
    # The entry has earned this share, from 0 to 1.
    share: float | None
    card: Scorecard | None
    # An assignment's milestones are listed here once the entry has a scorecard.
    milestones: list[tuple[Milestone, Score, Judgement]]

    @property
    def grade(self) -> float | None:
        """Returns an assignment's points, or else the share as a percentage, or None before any game."""
        if self.entry.is_disqualified or (self.played_in.started_at and not self.entry.version_id):
            return 0.0
        if self.share is None:
            return None
        if self.card and self.milestones:
            return self.card.mark
        return round(100 * self.share, 1)

    @property
    def note(self) -> str:
        if self.entry.is_disqualified:
            return f"disqualified {self.entry.reason}".strip()
        if self.played_in.started_at and not self.entry.version_id:
            return "no upload passed its check in time"
        return "marked late, on deals of its own" if self.played_in.is_extension else ""


def full_grade(tournament: Tournament) -> float:
    milestones = tournament.format.milestones
    return total_points(milestones) if milestones else 100


def finality(tournament: Tournament, awaited: Tournament | None = None) -> str:
    if awaited:
        return f"not final: an extension is {awaited.status}"
    if tournament.keeps_secrets:
        return "not final: some ties are sealed"
    is_final = tournament.status == Tournament.Status.FINISHED
    return FINAL if is_final else f"not final: the tournament is {tournament.status}"


def awaited_extensions(tournament: Tournament) -> dict[int | None, Tournament]:
    return {one.author_id: one for one in tournament.extensions() if not one.is_over}


def graded_entries(tournament: Tournament, authors: QuerySet[Author] | None = None) -> list[Graded]:
    """Sorts the entries by author. An author's last finished extension replaces their earlier entries."""
    counted = dict[int, list[Graded]]()
    extensions = tournament.extensions().filter(status=Tournament.Status.FINISHED)
    for played_in in (
        tournament,
        *(extensions if authors is None else extensions.filter(author__in=authors)),
    ):
        standings, cards = played_in.brief_standings, played_in.scorecards
        rows, shares = {row.player: row for row in standings.rows}, standings.shares()
        format, by_author = played_in.format, defaultdict(list)
        for entry in _entries(played_in, authors):
            player = entry.version_id or 0
            row, share, card = rows.get(player), shares.get(player), cards.get(player)
            judged = card.judged(format.oppositions, format.milestones) if card else []
            if not entry.bot.is_house:
                by_author[entry.bot.author_id].append(Graded(entry, played_in, row, share, card, judged))
        for author, found in by_author.items():
            if not any(earlier.entry.is_disqualified for earlier in counted.get(author, ())):
                counted[author] = found
    return sorted(chain(*counted.values()), key=lambda one: one.entry.bot.author.name.casefold())


def write_sources(tournament: Tournament, file: IO[bytes]) -> None:
    """Writes one zip file, with a folder for each entry that sent anything in time."""
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        in_time = _submitted(tournament)
        later = chain.from_iterable(map(_submitted, tournament.extensions()))
        for version, when in (dict.fromkeys(later, "-EXTENSION") | dict.fromkeys(in_time, "")).items():
            author, name = _file_name(version.bot.author.name), _file_name(version.bot.name)
            folder = (
                f"{author}/{name}-v{version.number}-{version.pk}{when}{_SUFFIXES.get(version.status, '')}"
            )
            with open_bundle(version.bundle_id) as bundle:
                for path in bundle.namelist():
                    with bundle.open(path) as source, archive.open(f"{folder}/{path}", "w") as copy:
                        shutil.copyfileobj(source, copy)


def _submitted(tournament: Tournament) -> list[Version]:
    entries = [entry for entry in _entries(tournament) if not entry.bot.is_house]
    sent = defaultdict(list)
    for version in uploads_before_cutoff(
        tournament, [entry.bot_id for entry in entries if not entry.version]
    ):
        sent[version.bot_id].append(version)
    found = (
        [entry.version] if entry.version else _still_in_question(sent[entry.bot_id]) for entry in entries
    )
    return list(dict.fromkeys(chain.from_iterable(found)))


def _still_in_question(uploads: list[Version]) -> list[Version]:
    """Returns the last upload that passed its check and later ones that still may, or else the very last."""
    standing: list[Version] = []
    for version in uploads:
        if version.status != Version.Status.REJECTED:
            standing = [*standing, version] if version.status == Version.Status.PENDING else [version]
    return standing or uploads[-1:]


def _file_name(text: str) -> str:
    return re.sub(r"[^\w@+-]", "_", text)
