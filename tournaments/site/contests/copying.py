"""A worker compares a tournament's entries for copying. This module asks for that, and keeps the report."""

import json
from collections.abc import Collection, Generator, Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass
from itertools import islice
from typing import NamedTuple
from zipfile import ZipFile

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from bots.errors import UserError
from bots.similarity.evidence import Evidence, examine_in_steps
from bots.similarity.given import Given
from bots.similarity.pairs import FLAGGED_FROM
from bots.similarity.prints import Print, print_of_files
from bots.similarity.shelf import Shelf
from bots.site.models import Version
from bots.site.stored_files import open_bundles
from bots.site.versions import require_installed, versions_by_id
from tournaments.job_kinds import JobKind
from tournaments.site import queue
from tournaments.site.games.analyses import Stage
from tournaments.site.models import CopyReport, Job, SimilarPair, Tournament
from tournaments.site.queue.waiting import QueueStatus, queue_status_of

_MOST_HANDOUTS = 50
_PAIRS_AT_ONCE = 100


class Entry(NamedTuple):
    version: Version
    # The entry has most code from this house bot, if from any. The share is of the entry's code.
    house_bot: str
    house_share: float
    # The entry is so large that only a part of it was compared.
    is_cut: bool
    # These files could not be split into tokens, so their code was not compared.
    unread: Sequence[str] = ()


@dataclass(frozen=True, slots=True)
class Status:
    stage: Stage
    # The last finished report stays here while a new report is made.
    report: CopyReport | None
    # Entries or handouts have changed since the report was made.
    is_out_of_date: bool = False
    queue_status: QueueStatus | None = None

    @property
    def pairs(self) -> QuerySet[SimilarPair]:
        pairs = self.report.pairs.all() if self.report else SimilarPair.objects.none()
        long_texts = (f"{side}__{text}" for side in ("first", "second") for text in ("log", "detail"))
        return pairs.select_related("first__bot__author", "second__bot__author").defer(*long_texts)

    @property
    def entries(self) -> list[Entry]:
        """The entries with the greatest share of a house bot's code come first."""
        rows = self.report.entries if self.report else []
        versions = versions_by_id([pk for pk, *_ in rows])
        found = [
            Entry(versions[pk], *rest) for pk, *rest in rows if pk in versions and not versions[pk].is_erased
        ]
        return sorted(found, key=lambda entry: -entry.house_share)


class Findings(NamedTuple):
    """A worker returns these findings, which `store` makes into a report."""

    report_id: int
    versions: list[Version]
    # Each version has its `Entry.is_cut` and `Entry.unread` here.
    gaps: list[tuple[bool, Sequence[str]]]
    handouts: list[int]
    evidence: Evidence


def handouts_for(game: str) -> list[Version]:
    """A handout is a version of a bot that an organiser has published."""
    published = Version.objects.filter(
        bot__game=game, bot__is_published=True, bot__is_hidden=False, bot__author__user__is_staff=True
    )
    return list(
        published.select_related("bot__author").defer("log", "detail").order_by("-pk")[:_MOST_HANDOUTS]
    )


def status_of(tournament: Tournament, submitted: Collection[int]) -> Status:
    """`submitted` holds the ids of the versions that a new report would compare."""
    report = CopyReport.objects.filter(tournament=tournament).select_related("job").first()
    job: Job | None = getattr(report, "job", None)
    done = report if report and report.made_at else None
    stage = Stage.DONE if done else Stage.UNASKED
    if job:
        stage = Stage.FAILED if job.is_set_aside else Stage.WAITING
    handouts = [version.pk for version in handouts_for(tournament.game)]
    is_old = done is not None and (set(submitted), handouts) != (
        {pk for pk, *_ in done.entries},
        done.handouts,
    )
    return Status(stage, done, is_old, queue_status_of(job))


def flagged_pairs(tournament: Tournament) -> dict[int, tuple[int, int]]:
    """Returns the closest flagged pair of each version that the last report has flagged."""
    flagged = SimilarPair.objects.filter(report__tournament=tournament, similarity__gte=FLAGGED_FROM)
    return {version: pair for pair in flagged.reverse().values_list("first", "second") for version in pair}


@transaction.atomic
def ask(tournament: Tournament, groups: Mapping[int, int]) -> None:
    """`groups` is keyed by the versions to compare, and no two of one group are paired.

    If a report is already being made, no second job is queued.
    """
    require_installed(tournament.game)
    if not groups:
        raise UserError("No one has submitted anything yet, so there is nothing to compare.")
    report, _ = CopyReport.objects.update_or_create(
        tournament=tournament, defaults={"wanted": sorted(groups.items())}
    )
    jobs = Job.objects.filter(copy_report=report)
    if jobs.exists():
        queue.retry(jobs.values_list("pk", flat=True))
    else:
        job = Job(kind=JobKind.COPYING, game=tournament.game, copy_report=report, is_trusted=True)
        queue.enqueue([job], Job.Priority.ANALYSIS, f"copying {tournament.pk}")


def compare(report_id: int) -> Generator[None, None, Findings]:
    """Compares the versions in short steps, and writes nothing to the database."""
    report = CopyReport.objects.select_related("tournament").get(pk=report_id)
    groups, game = dict(report.wanted), report.tournament.game
    versions = [version for _, version in sorted(versions_by_id(groups).items()) if not version.is_erased]
    handouts, gaps = handouts_for(game), {}
    with closing(Shelf([version.bundle_id for version in versions])) as entries:
        for digest, bundle in open_bundles({version.bundle_id for version in [*versions, *handouts]}):
            entries.put(digest, entry := _print_of(bundle))
            gaps[digest] = entry.is_cut, entry.unread
            yield
        given = Given.of([game], [entries.get(version.bundle_id) for version in handouts])
        evidence = yield from examine_in_steps(entries, given, [groups[version.pk] for version in versions])
    in_order = [gaps[version.bundle_id] for version in versions]
    return Findings(report_id, versions, in_order, [version.pk for version in handouts], evidence)


def _print_of(bundle: ZipFile) -> Print:
    """A bundle may hold a hundred megabytes, so this reads no more than can be compared."""

    def read(path: str, size: int) -> str:
        with bundle.open(path) as source:
            return source.read(size).decode(errors="replace")

    sizes = {file.filename: file.file_size for file in bundle.infolist() if file.filename.endswith(".py")}
    return print_of_files(sizes, read)


def store(findings: Findings) -> None:
    report_id, versions, gaps, handouts, evidence = findings
    # Some versions may have been deleted or erased meanwhile.
    kept = set(Version.objects.filter(pk__in=[version.pk for version in versions], is_erased=False))
    SimilarPair.objects.filter(report=report_id).delete()
    pairs = (
        SimilarPair(
            report_id=report_id,
            first=versions[first],
            second=versions[second],
            similarity=similarity,
            evidence=json.loads(passages),
        )
        for (first, second, similarity), passages in evidence.closest
        if kept >= {versions[first], versions[second]}
    )
    while batch := list(islice(pairs, _PAIRS_AT_ONCE)):
        SimilarPair.objects.bulk_create(batch)
    rows = zip(versions, evidence.house_shares, gaps, strict=True)
    CopyReport.objects.filter(pk=report_id).update(
        made_at=timezone.now(),
        entries=[[version.pk, *share, *gap] for version, share, gap in rows if version in kept],
        handouts=handouts,
        compared=evidence.compared,
        flagged=evidence.flagged,
    )
