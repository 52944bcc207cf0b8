"""What the staff can decide about a submission. Each decision is logged."""

from collections.abc import Sequence
from datetime import datetime

from django.contrib.auth.models import User
from django.db import transaction

from arena.course import extensions, freezing, grading
from arena.course.models import AcceptedVersion, HistoryLine, Submission
from arena.course.rule import Pick
from arena.course.submissions import NO_EXTENSIONS, Work, work_of, works_of, works_under
from bots.errors import UserError
from bots.site.models import Author, Bot, Version
from bots.site.names import clean_line
from tournaments.site.contests import controls, entries, progress, setup
from tournaments.site.models import Entrant, Tournament


@transaction.atomic
def choose_version(
    contest: Tournament, author: Author, version: Version, by: User, received_at: datetime
) -> Tournament:
    """Submits the version for a team, or for one person alone, and returns the tournament that it plays in.

    While the author still has time, the version is their entry. Later, it is graded at once.
    """
    works, bot = extensions.require_extendable(contest, author), version.bot
    if version.status == Version.Status.REJECTED or version.is_erased:
        raise UserError(f"{version} was rejected by its check, or erased. Choose another version.")
    setup.require_enterable(bot, contest.format.game)
    setup.require_apart(contest, [bot.pk])
    graded = Entrant.objects.filter(pk=freezing.entries_by_version(contest).get(version.pk, 0)).first()
    if graded and graded.is_disqualified:
        raise UserError(f"{version} is disqualified. Choose another version, or set the grade.")
    when = "in time" if received_at < contest.cutoff else "after the deadline"
    contest.log(by, f"Submitted a version on their behalf, {when}.", author)
    if contest.took_entries_at(received_at) and bot.author == author:
        _enter_for(contest, author, works, version)
        return contest
    waiting = contest.extensions().filter(author=author, started_at=None)
    if graded and contest.started_at and not waiting.exists():
        pick = Pick(
            bot.pk, bot.author_id, version.pk, version.created_at, graded.tournament_id, entry=graded.pk
        )
        _count_again(contest, author, works, pick, received_at)
        return graded.tournament
    extension = extensions.waiting_extension(contest, author, by)
    entries.replace_entries(extension, extension.entrants.all(), version)
    progress.start_if_due(extension.pk)
    extension.refresh_from_db()
    return extension


def _enter_for(contest: Tournament, author: Author, works: Sequence[Work], version: Version) -> None:
    others = [
        pick.bot for work in works for pick in work.picks if pick.version and pick.bot != version.bot_id
    ]
    if others and version.status == Version.Status.PENDING:
        raise UserError(
            f"{author} has submitted {Bot.objects.get(pk=others[0])}. Give that bot's name for the file. "
            "Then they keep their submission if the file fails its check."
        )
    entries.replace_entries(contest, contest.entrants.filter(bot__author=author), version)
    if not author.is_team and works[0].row.team_id:
        contest.submissions.filter(user=author.user_id).update(is_alone=True)


def _count_again(
    contest: Tournament, author: Author, works: Sequence[Work], pick: Pick, at: datetime
) -> None:
    """A version that has been graded keeps its games."""
    for work in works:
        work.picks = work.graded if [one.entry for one in work.graded] == [pick.entry] else [pick]
        work.row.is_alone = work.row.is_alone or (work.row.team_id is not None and not author.is_team)
    freezing.drop_earlier_events(contest, author, works, at)
    freezing.store(works, freezing.CHANGED)
    grading.store_grades(contest, [work.row.user_id for work in works])


def _locked_work(contest: Tournament, user: int) -> Work:
    """Locks the contest, and returns the student's frozen work. A student who had no row gets one."""
    if controls.lock(contest, "changed").started_at is None:
        raise UserError("The grading has not started. Try again once it has started.")
    (work,) = works_of(contest, [user], are_students=True, extensions=NO_EXTENSIONS)
    if work.row.pk is None:
        work.row.save()
    return work


@transaction.atomic
def set_grade(contest: Tournament, user: int, grade: float | None, reason: str, by: User) -> None:
    """The grade stands until the staff take it away again, which None does."""
    row, out_of = _locked_work(contest, user).row, grading.full_grade(contest)
    if grade is not None and not 0 <= grade <= out_of:
        raise UserError(f"Give a grade from 0 to {out_of:g}.", "grade")
    row.set_grade = grade
    row.reason = "" if grade is None else clean_line(reason, "reason", entries.LONGEST_REASON)
    row.save(update_fields=["set_grade", "reason"])
    text = (
        "Took away the grade that was set." if grade is None else f"Set the grade to {grade:g}: {row.reason}"
    )
    row.history.create(made_by=by, text=text)


@transaction.atomic
def accept(contest: Tournament, user: int, by: User) -> None:
    """Lets the student's submitted versions earn a grade, for everyone who has submitted them."""
    work, held = work_of(controls.lock(contest, "changed"), user), grading.held_versions(contest)
    picks = [*work.graded, *work.picks] if work else []
    if not (versions := {pick.version: pick.author for pick in picks if pick.version in held}):
        raise UserError("This student has no submission that needs to be accepted.")
    for version, author in versions.items():
        AcceptedVersion.objects.create(contest=contest, version_id=version or 0)
        text = f"Accepted a version that is built on {held[version or 0]}."
        contest.log(by, text, Author.objects.get(pk=author))
    rows = contest.submissions.filter(entries__entry__version__in=versions)
    grading.store_grades(contest, list(rows.values_list("user", flat=True)))


@transaction.atomic
def change_team(contest: Tournament, user: int, team: Author, by: User) -> None:
    """The student gets that team's submission in this contest. The team itself stays as it is."""
    work = _locked_work(contest, user)
    teammates = [one for one in works_under(contest, team) if one.row.user_id != user and one.graded]
    if not teammates:
        raise UserError(
            f"{team} has submitted nothing here. Choose another team, or choose a version instead.", "team"
        )
    row, model = work.row, teammates[0].row
    row.team, row.is_alone, row.counts_from, work.picks = team, False, model.counts_from, teammates[0].graded
    row.history.create(made_by=by, text="Moved the student to another team, for this tournament only.")
    freezing.store([work], freezing.CHANGED)
    grading.store_grades(contest, [user])


@transaction.atomic
def disqualify(entry: Entrant, reason: str, by: User) -> None:
    """Also ends the extensions of those who submitted the entry, or they could send the same code again."""
    place = entry.tournament
    contest = controls.lock(place.parent if place.parent and place.is_extension else place, "changed")
    people = {work.row.user_id for work in works_under(contest, entry.bot.author)}
    people.update(entry.submitted.values_list("submission__user", flat=True))
    granted = {
        extension
        for work in works_of(contest, people)
        for extension in work.extensions
        if extension.started_at is None
        if extension == place or any(pick.entry == entry.pk for pick in (*work.unextended, *work.picks))
    }
    entries.disqualify(entry, reason, by)
    for extension in granted:
        extensions.take_back(extension, by)


def move_to_account(old: User, new: User) -> None:
    """A student keeps their submissions. The new account's own count only where the student had none."""
    for contest in (
        Tournament.objects.contests().filter(started_at=None, finished_at=None).exclude(deadline=None)
    ):
        work = work_of(controls.lock(contest, "changed"), old.pk)
        if work and work.versions and not work.row.shared_with:
            if len(work.versions) > 1:
                raise UserError(
                    f"{old} has several entries in {contest}. "
                    "Move the student after that tournament has started."
                )
            work.row.carried_over_id = work.versions[0]
            work.row.save()
    _move_extensions(old, new)
    theirs = {row.contest_id: row for row in Submission.objects.filter(user=new)}
    for row in Submission.objects.filter(user=old):
        if other := theirs.get(row.contest_id):
            if other.entry_id and not row.entry_id and row.set_grade is None:
                continue
            other.delete()
        row.user = new
        row.save(update_fields=["user"])
        HistoryLine.objects.create(submission=row, text="The student was moved to another account.")


def _move_extensions(old: User, new: User) -> None:
    """The new account does not own what was sent under an open extension, so that would stop counting."""
    granted = Tournament.objects.filter(author__user=old, purpose=Tournament.Purpose.EXTENSION)
    for extension in granted.filter(started_at=None, finished_at=None).select_related("parent"):
        work = work_of(controls.lock(extension.parent or extension, "changed"), old.pk)
        if work and work.picks != work.unextended:
            raise UserError(
                f"{old} has submitted under an extension of {extension.parent}. "
                "Move the student after the extension has ended."
            )
    if granted.exists():
        granted.update(author=Author.objects.personal(new))
