"""The sources that were submitted to a tournament: which they are, which are equal, and a zip of them."""

import re
import shutil
import zipfile
from collections import defaultdict
from itertools import product
from typing import IO, NamedTuple

from django.db.models import Q

from arena.course.models import Student
from arena.course.rule import Pick
from arena.course.submissions import all_entries, entered_picks, works_of
from bots.site.events import events_of, last_by_bot
from bots.site.models import Author, Bot, Version, version_label
from bots.site.stored_files import open_bundles
from tournaments.site.contests.deadlines import last_events
from tournaments.site.models import Tournament

# A spreadsheet's cell holds about this many labels.
_MOST_ALIKE = 600
_SUFFIXES: dict[str, str] = {Version.Status.REJECTED: "-REJECTED", Version.Status.PENDING: "-UNCHECKED"}


class Source(NamedTuple):
    is_late: bool
    # A later attempt has taken the version's place.
    is_replaced: bool
    # The version counts for these users. `group` is their team at the deadline, or else their own author.
    users: list[int]
    group: int


def submitted(tournament: Tournament) -> dict[int, Source]:
    """Returns every version that is or was submitted, by id. If no upload passed, the last is taken."""
    works = works_of(tournament)
    entries = all_entries(tournament).exclude(bot__author__kind=Author.Kind.HOUSE)
    unready = {pick.bot for work in works for pick in work.picks if not pick.version}
    bots = Bot.objects.filter(Q(pk__in=entries.filter(version=None).values("bot")) | Q(pk__in=unready))
    last = last_events(tournament, bots)

    def version_of(pick: Pick) -> int:
        return pick.version or (last[pick.bot].version if pick.bot in last else 0)

    replaced = {*entries.exclude(submitted=None).values_list("pk", flat=True)}
    replaced.update(pick.entry or 0 for work in works for pick in work.unextended)
    found = {
        version_of(pick): Source(pick.place != tournament.pk, pick.entry in replaced, [], pick.author)
        for pick in entered_picks(entries, last)
    }
    for work in works:
        for pick in work.unextended:
            found.setdefault(version_of(pick), Source(pick.place != tournament.pk, True, [], pick.author))
        for pick in work.picks:
            known = found.get(version_of(pick), Source(pick.place != tournament.pk, False, [], pick.author))
            known.users.append(work.row.user_id)
            group = work.row.team_id or work.own_author or pick.author
            found[version_of(pick)] = known._replace(is_replaced=False, group=group)
    # Should an unchecked version fail its check, the last ready one counts.
    unchecked = Version.objects.filter(pk__in=found, status=Version.Status.PENDING).values("bot")
    earlier = events_of(Bot.objects.filter(pk__in=unchecked), tournament.game, tournament.cutoff)
    for event in last_by_bot(one for one in earlier if one.status == Version.Status.READY).values():
        found.setdefault(event.version, Source(False, True, [], event.author))
    kept = Version.objects.filter(pk__in=found, is_erased=False).order_by("pk")
    return {pk: found[pk] for pk in kept.values_list("pk", flat=True)}


def to_compare(tournament: Tournament) -> dict[int, Source]:
    return {pk: source for pk, source in submitted(tournament).items() if not source.is_replaced}


def groups_of(sources: dict[int, Source]) -> dict[int, int]:
    return {pk: source.group for pk, source in sources.items()}


def names_behind(sources: dict[int, Source]) -> dict[int, str]:
    """Returns for each version the full names of the students who have submitted it."""
    names = dict(Student.objects.values_list("user", "full_name"))
    return {
        pk: ", ".join(sorted(names[user] for user in source.users if user in names))
        for pk, source in sources.items()
    }


def lookalikes(tournament: Tournament) -> dict[int, list[str]]:
    """Names by version id the entries and house bots with the same code, comments and layout aside.

    The first of such a group names the others, and each of the others names the first.
    """
    of_house = Q(bot__author__kind=Author.Kind.HOUSE, bot__game=tournament.game)
    versions = Version.objects.filter(Q(pk__in=all_entries(tournament).values("version")) | of_house)
    rows = versions.exclude(fingerprint="").order_by("bot__author__kind", "pk")
    groups = defaultdict[str, list[tuple[int, str, bool]]](list)
    for pk, code, kind, author, bot, number in rows.values_list(
        "pk", "fingerprint", "bot__author__kind", "bot__author__name", "bot__name", "number"
    ):
        is_house = kind == Author.Kind.HOUSE
        groups[code].append((pk, version_label(is_house, author, bot, number), is_house))
    found: dict[int, list[str]] = {}
    for (first, label, is_house), *others in groups.values():
        found |= {pk: [label] for pk, _, is_of_house in others if not is_of_house}
        if others and not is_house:
            found[first] = [label for _, label, _ in others[:_MOST_ALIKE]]
            found[first] += [f"and {more:,} more"] if (more := len(others[_MOST_ALIKE:])) else []
    return found


def write_zip(tournament: Tournament, file: IO[bytes]) -> None:
    """Writes one zip file, with a folder for each version that is or was submitted."""
    sources, folders = submitted(tournament), defaultdict[str, list[str]](list)
    columns = ("pk", "bundle", "bot__author__name", "bot__name", "number", "status")
    for pk, digest, author, name, number, status in Version.objects.filter(pk__in=sources).values_list(
        *columns
    ):
        suffix = "-EXTENSION" * sources[pk].is_late + _SUFFIXES.get(status, "")
        folders[digest].append(f"{_file_name(author)}/{_file_name(name)}-v{number}-{pk}{suffix}")
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        for digest, bundle in open_bundles(folders):
            for folder, path in product(folders[digest], bundle.namelist()):
                with bundle.open(path) as source, archive.open(f"{folder}/{path}", "w") as copy:
                    shutil.copyfileobj(source, copy)


def _file_name(text: str) -> str:
    return re.sub(r"[^\w@+-]", "_", text)
