"""A clone of an assignment takes over what was submitted to it."""

from dataclasses import replace
from typing import cast

from django.contrib.auth.models import User
from django.db import transaction

from arena.course import extensions, freezing, grading
from arena.course.models import AcceptedVersion, Submission
from arena.course.submissions import Work, works_of
from bots.site.models import Author, Version
from bots.site.versions import versions_by_id
from tournaments.site.contests import setup
from tournaments.site.contests.controls import lock
from tournaments.site.models import Entrant, Tournament


@transaction.atomic
def clone(organiser: User, source: Tournament, settings: setup.Settings | None = None) -> Tournament:
    """With a deadline, the submitted bots are entered. Without one, the same submissions play new deals."""
    settings = settings or setup.settings_for_clone(source)
    if not source.is_assignment or settings.format.game.name != source.game:
        return setup.create(organiser, settings)
    works = works_of(lock(source, "copied"))
    for work in works:
        # Without a deadline, an open extension is copied, and what was sent under it counts there.
        picks = work.graded if work.row.is_frozen and not settings.deadline else work.picks
        work.picks = [pick for pick in picks if not pick.is_disqualified]
    of_house = source.entrants.filter(bot__author__kind="house", is_disqualified=False)
    ids = [*of_house.values_list("version", flat=True), *(pk for work in works for pk in work.versions)]
    named = {version.bot_id for version in settings.entrants} | {bot.pk for bot in settings.bots}
    field = [
        version
        for version in versions_by_id(ids).values()
        if version.status == Version.Status.READY and not version.is_erased and version.bot_id not in named
    ]
    retired = [version for version in field if version.bot.is_retired]
    locked = {*setup.locked_among(field), *retired} if settings.deadline else set(field)
    bots = [version.bot for version in field if version not in locked]
    entrants = [*settings.entrants, *(version for version in field if version in locked)]
    made = setup.create(organiser, replace(settings, entrants=entrants, bots=[*settings.bots, *bots]))
    accepted = AcceptedVersion.objects.filter(contest=source).values_list("version", flat=True)
    AcceptedVersion.objects.bulk_create(AcceptedVersion(contest=made, version_id=pk) for pk in accepted)
    if source.started_at and not made.deadline:
        _copy_submissions(works, made)
    _copy_extensions(source, made, organiser)
    grading.store_grades(made)
    return made


def _copy_submissions(works: list[Work], made: Tournament) -> None:
    """The same people get the grades, whatever has become of their teams since."""
    made.submissions.filter(user__in=[work.row.user_id for work in works]).delete()
    entries = freezing.entries_by_version(made)
    kept = ("user_id", "team_id", "is_alone", "deadline", "counts_from", "set_grade", "reason")
    for work in works:
        work.row, work.graded = (
            Submission(contest=made, **{name: getattr(work.row, name) for name in kept}),
            [],
        )
        work.picks = [
            pick._replace(entry=entries[pick.version]) for pick in work.picks if pick.version in entries
        ]
    freezing.store(works, "This version was taken over from the assignment that was copied.")


def _copy_extensions(source: Tournament, made: Tournament, organiser: User) -> None:
    """Copies the extensions that have not started, unless the clone gives everyone as much time."""
    waiting = source.extensions().filter(started_at=None).select_related("author")
    for old in waiting.filter(deadline__gt=made.deadline) if made.deadline else waiting:
        new = extensions.waiting_extension(made, cast(Author, old.author), organiser)
        new.status, new.deadline, new.starts_at = old.status, old.deadline, old.starts_at
        new.save()
        Entrant.objects.bulk_create(
            Entrant(tournament=new, bot_id=bot, version_id=version)
            for bot, version in old.entrants.values_list("bot", "version")
        )
