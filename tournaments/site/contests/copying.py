"""A worker compares a tournament's entries for copying. This module asks for that, and keeps the report."""

from collections.abc import Generator
from dataclasses import dataclass
from typing import NamedTuple

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from bots.errors import UserError
from bots.similarity.evidence import Evidence, examine_in_steps
from bots.similarity.given import Given
from bots.similarity.prints import Print, print_of_files
from bots.site.models import Membership, Version
from bots.site.stored_files import open_bundle
from bots.site.versions import require_installed, versions_by_id
from tournaments.job_kinds import JobKind
from tournaments.site import queue
from tournaments.site.contests.deadlines import last_uploads, uploads_before_cutoff
from tournaments.site.games.analyses import Stage
from tournaments.site.models import CopyReport, Job, SimilarPair, Tournament
from tournaments.site.models.copying import PASSAGES
from tournaments.site.queue.waiting import QueueStatus, queue_status_of

_MOST_HANDOUTS = 50


class Entry(NamedTuple):
    version: Version
    # The entry has most code from this house bot, if from any. The share is of the entry's code.
    house_bot: str
    house_share: float
    # The entry is so large that only a part of it was compared.
    is_cut: bool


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
    are_cut: list[bool]
    handouts: list[int]
    evidence: Evidence


def versions_to_compare(tournament: Tournament) -> list[Version]:
    """What an author submitted for an extension replaces what they had submitted in time."""
    by_author = _submitted(tournament)
    for extension in tournament.extensions():
        by_author |= _submitted(extension)
    return sorted({version for versions in by_author.values() for version in versions}, key=lambda v: v.pk)


def _submitted(tournament: Tournament) -> dict[int, list[Version]]:
    """Returns the versions by author's id. If no upload of a bot passed its check, its last is taken."""
    entries = list(tournament.entrants.values_list("bot", "version"))
    unsettled = [bot for bot, version in entries if version is None]
    last = {version.bot_id: version for version in uploads_before_cutoff(tournament, unsettled)}
    last |= last_uploads(tournament, unsettled)
    by_author: dict[int, list[Version]] = {}
    for version in [*versions_by_id([pk for _, pk in entries if pk]).values(), *last.values()]:
        if not (version.bot.is_house or version.is_erased):
            by_author.setdefault(version.bot.author_id, []).append(version)
    return by_author


def handouts_for(game: str) -> list[Version]:
    """A handout is a version of a bot that an organiser has published."""
    published = Version.objects.filter(
        bot__game=game, bot__is_published=True, bot__is_hidden=False, bot__author__user__is_staff=True
    )
    return list(
        published.select_related("bot__author").defer("log", "detail").order_by("-pk")[:_MOST_HANDOUTS]
    )


def status_of(tournament: Tournament) -> Status:
    report = CopyReport.objects.filter(tournament=tournament).select_related("job").first()
    job: Job | None = getattr(report, "job", None)
    done = report if report and report.made_at else None
    stage = Stage.DONE if done else Stage.UNASKED
    if job:
        stage = Stage.FAILED if job.is_set_aside else Stage.WAITING
    return Status(stage, done, done is not None and _is_out_of_date(done, tournament), queue_status_of(job))


def _is_out_of_date(report: CopyReport, tournament: Tournament) -> bool:
    entered = [version.pk for version in versions_to_compare(tournament)]
    handouts = [version.pk for version in handouts_for(tournament.game)]
    return entered != [pk for pk, *_ in report.entries] or handouts != report.handouts


@transaction.atomic
def ask(tournament: Tournament) -> None:
    """If a report is already being made, no second job is queued."""
    require_installed(tournament.game)
    if not versions_to_compare(tournament):
        raise UserError("No one has handed anything in yet, so there is nothing to compare.")
    report, _ = CopyReport.objects.select_for_update().get_or_create(tournament=tournament)
    jobs = Job.objects.filter(copy_report=report)
    if jobs.exists():
        queue.retry(jobs.values_list("pk", flat=True))
    else:
        job = Job(kind=JobKind.COPYING, game=tournament.game, copy_report=report, is_trusted=True)
        queue.enqueue([job], Job.Priority.ANALYSIS, f"copying {tournament.pk}")


def compare(report_id: int) -> Generator[None, None, Findings]:
    """Compares the entries as they are now, in short steps, and writes nothing to the database."""
    tournament = Tournament.objects.get(copy_report=report_id)
    versions, handouts = versions_to_compare(tournament), handouts_for(tournament.game)
    prints: dict[str, Print] = {}
    for digest in {version.bundle_id for version in [*versions, *handouts]}:
        yield
        prints[digest] = _print_of(digest)
    entries = [prints[version.bundle_id] for version in versions]
    given = Given.of([tournament.game], [prints[version.bundle_id] for version in handouts])
    # A bot that a person entered alone is not paired with their own team's bot.
    teams = dict(Membership.objects.current().values_list("user", "team"))
    authors = [teams.get(version.bot.author.user_id or 0, version.bot.author_id) for version in versions]
    evidence = yield from examine_in_steps(entries, given, authors)
    return Findings(
        report_id,
        versions,
        [entry.is_cut for entry in entries],
        [version.pk for version in handouts],
        evidence,
    )


def _print_of(digest: str) -> Print:
    """A bundle may hold a hundred megabytes, so this reads no more than can be compared."""
    with open_bundle(digest) as bundle:

        def read(path: str, size: int) -> str:
            with bundle.open(path) as source:
                return source.read(size).decode(errors="replace")

        sizes = {file.filename: file.file_size for file in bundle.infolist() if file.filename.endswith(".py")}
        return print_of_files(sizes, read)


def store(findings: Findings) -> None:
    report_id, versions, are_cut, handouts, evidence = findings
    # Some versions may have been deleted or erased meanwhile.
    kept = set(Version.objects.filter(pk__in=[version.pk for version in versions], is_erased=False))
    SimilarPair.objects.filter(report=report_id).delete()
    SimilarPair.objects.bulk_create(
        SimilarPair(
            report_id=report_id,
            first=versions[first],
            second=versions[second],
            similarity=similarity,
            evidence=PASSAGES.dump_python(passages, mode="json"),
        )
        for (first, second, similarity), passages in evidence.closest
        if kept >= {versions[first], versions[second]}
    )
    rows = zip(versions, evidence.house_shares, are_cut, strict=True)
    CopyReport.objects.filter(pk=report_id).update(
        made_at=timezone.now(),
        entries=[[version.pk, *share, is_cut] for version, share, is_cut in rows if version in kept],
        handouts=handouts,
        compared=evidence.compared,
        flagged=evidence.flagged,
    )
