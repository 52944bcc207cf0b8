"""Freezes submissions when their contest or extension starts, and keeps their grades up to date."""

from collections.abc import Sequence
from datetime import datetime

from django.db.models import Exists, Max, OuterRef, Q, Subquery
from django.db.models.functions import Coalesce

from arena.course import grading
from arena.course.models import HistoryLine, Student, Submission, SubmittedEntry
from arena.course.submissions import NO_EXTENSIONS, Work, all_entries, works_of, works_under
from bots.site.models import Author, Version
from tournaments.site.models import Entrant, Tournament

CHANGED = "This version replaced the one that was submitted before."
_FROZEN = ["team", "is_alone", "deadline", "counts_from", "entry"]


def on_start(tournament: Tournament, **_: object) -> None:
    if tournament.is_contest:
        _freeze_contest(tournament)
    elif tournament.is_extension and tournament.parent and tournament.author:
        _freeze_extension(tournament, tournament.parent, tournament.author)


def _freeze_contest(contest: Tournament) -> None:
    works = works_of(contest, extensions=NO_EXTENSIONS)
    # Where nothing can be submitted later, a student without an entry needs no row.
    works = [work for work in works if not work.row.is_frozen and (work.picks or contest.deadline)]
    # An entered bot has an entry, which `choose_versions` completes. The other bots get their entries here.
    entered = dict(contest.entrants.order_by("-pk").values_list("bot", "pk"))
    unentered = {pick.bot: pick for work in works for pick in work.picks if not pick.entry}
    made = Entrant.objects.bulk_create(
        Entrant(tournament=contest, bot_id=bot, version_id=pick.version)
        for bot, pick in unentered.items()
        if bot not in entered
    )
    entered |= {entry.bot_id: entry.pk for entry in made}
    for work in works:
        work.picks = [pick._replace(entry=pick.entry or entered[pick.bot]) for pick in work.picks]
        work.row.deadline = work.row.counts_from = contest.cutoff
    store(works, "This version was the submission at the deadline.")
    is_listed = Student.objects.filter(pk__in=[work.row.user_id for work in works if work.picks]).exists()
    contest.keeps_logs = contest.is_assignment or is_listed


def _freeze_extension(extension: Tournament, contest: Tournament, author: Author) -> None:
    works = works_under(contest, author, Q(pk=extension.pk))
    is_staffs_choice = extension.entrants.filter(version__status=Version.Status.READY).exists()
    # Only a version that has no entry yet is played, so no version is graded twice.
    extension.entrants.all().delete()
    entries = entries_by_version(contest)
    for work in works:
        work.row.deadline = work.deadline
        if work.picks == work.graded:
            continue
        for pick in (pick for pick in work.picks if pick.version and pick.version not in entries):
            entries[pick.version or 0] = extension.entrants.create(
                bot_id=pick.bot, version_id=pick.version
            ).pk
        work.picks = [pick._replace(entry=entries[pick.version]) for pick in work.picks if pick.version]
        work.row.is_alone = work.row.is_alone or (work.row.team_id is not None and not author.is_team)
    if is_staffs_choice or author.is_team:
        drop_earlier_events(contest, author, works, extension.cutoff)
    store(works, CHANGED)
    grading.store_grades(contest, [work.row.user_id for work in works])
    extension.keeps_logs = True


def drop_earlier_events(
    contest: Tournament, author: Author, works: Sequence[Work], settled_at: datetime
) -> None:
    """Keeps a later extension from reviving what was replaced. A member's own open one is left alone."""
    granted = contest.extensions().filter(status=Tournament.Status.OPEN).exclude(author=author)
    has_own = set(granted.values_list("author", flat=True))
    for work in (work for work in works if work.own_author not in has_own):
        work.row.counts_from = max(settled_at, contest.cutoff)


def entries_by_version(contest: Tournament) -> dict[int, int]:
    """Returns the id of the entry in which each version has been graded, or is being graded."""
    return dict(all_entries(contest).exclude(version=None).values_list("version", "pk"))


def store(works: Sequence[Work], why: str) -> None:
    """Saves the rows. Where the picks differ from what was graded, they become a further attempt."""
    changed = [work for work in works if work.picks != work.graded]
    for work in changed:
        work.row.entry_id = work.picks[0].entry if work.picks else None
    rows = [work.row for work in works]
    Submission.objects.bulk_create(
        rows, update_conflicts=True, unique_fields=["contest", "user"], update_fields=_FROZEN
    )
    links = SubmittedEntry.objects.filter(submission__in=[work.row.pk for work in changed])
    attempts = dict(
        links.values("submission").annotate(last=Max("attempt")).values_list("submission", "last")
    )
    SubmittedEntry.objects.bulk_create(
        SubmittedEntry(
            submission_id=work.row.pk,
            attempt=attempts.get(work.row.pk, 0) + 1,
            entry_id=entry,
            received_at=pick.received_at,
            is_entered=pick.is_entered,
            is_alone=work.row.is_alone,
        )
        for work in changed
        for entry, pick in {pick.entry: pick for pick in work.picks}.items()
    )
    HistoryLine.objects.bulk_create(
        HistoryLine(submission_id=work.row.pk, version_id=version, text=why)
        for work in changed
        for version in work.versions
    )


def _users_in(tournament: Tournament) -> list[int]:
    rows = Submission.objects.filter(entries__entry__tournament=tournament)
    return list(rows.values_list("user", flat=True))


def on_new_standings(tournament: Tournament, **_: object) -> None:
    if tournament.is_contest:
        grading.store_grades(Tournament.objects.get(pk=tournament.pk))
    elif tournament.is_extension and tournament.parent:
        grading.store_grades(tournament.parent, _users_in(tournament))


def on_end(tournament: Tournament, **_: object) -> None:
    contest = tournament.parent or tournament
    if tournament.is_official and tournament.status == Tournament.Status.FINISHED:
        rows = contest.submissions.filter(entry__tournament=tournament).exclude(earned=None)
        out_of = grading.full_grade(contest)
        deadline = "the extension's end" if tournament.is_extension else "the usual deadline"
        no_version = f"No working version came before {deadline}. Without one, the grade is"
        HistoryLine.objects.bulk_create(
            HistoryLine(
                submission_id=pk,
                version_id=version,
                text=f"{'Graded' if version else no_version} {earned:g} of {out_of:g}.",
            )
            for pk, version, earned in rows.values_list("pk", "entry__version", "earned")
        )
    elif tournament.is_extension and (users := _users_in(tournament)):
        # The extension was cancelled in mid-play, so the attempt before it counts again.
        cancelled = SubmittedEntry.objects.filter(
            submission=OuterRef("submission"), attempt=OuterRef("attempt"), entry__tournament=tournament
        )
        SubmittedEntry.objects.filter(Exists(cancelled), submission__contest=contest).delete()
        last = SubmittedEntry.objects.filter(submission=OuterRef("pk")).order_by("-attempt")
        was_alone = Coalesce(Subquery(last.values("is_alone")[:1]), False)
        contest.submissions.filter(user__in=users).update(is_alone=was_alone)
        grading.store_grades(contest, users)
