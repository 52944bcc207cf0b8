"""The history of one submission: what the student sent, what the staff did, and what was graded."""

from datetime import datetime
from typing import NamedTuple

from django.contrib.auth.models import User
from django.db.models import Q

from arena.course.submissions import Work
from bots.site.events import Event, events_of
from bots.site.models import Bot, Version
from bots.site.versions import versions_by_id
from tournaments.site.models import Tournament

_MOST_EVENTS = 200
_MOST_LATE_EVENTS = 10


class Happening(NamedTuple):
    made_at: datetime
    # This is the name of an account. It is None for what the site did by itself.
    made_by: str | None
    text: str
    version: Version | None = None


def history_of(contest: Tournament, work: Work) -> list[Happening]:
    """Returns what has happened to the submission, the oldest first."""
    row, authors = work.row, [author for author in (work.row.team_id, work.own_author) if author]
    bots = Bot.objects.public().filter(Q(author__in=authors) | Q(pk__in=[pick.bot for pick in work.picks]))
    events = [
        event
        for event in events_of(bots.filter(game__in=["", contest.game]), contest.game)
        if event.received_at >= contest.created_at or event.version in work.versions
    ]
    # Work that came long after the deadline is for some other tournament.
    in_time = [event for event in events if event.received_at < work.deadline]
    events = [*in_time[-_MOST_EVENTS:], *events[len(in_time) :][:_MOST_LATE_EVENTS]]
    lines = list(row.history.order_by("pk").select_related("made_by")) if row.pk else []
    versions = versions_by_id(
        [*(event.version for event in events), *(line.version_id or 0 for line in lines)]
    )
    senders = dict(
        User.objects.filter(pk__in={event.sender for event in events}).values_list("pk", "username")
    )
    found = [
        Happening(
            event.received_at, senders.get(event.sender or 0), _text_of(event, work), versions[event.version]
        )
        for event in events
    ]
    changes = contest.changes.filter(Q(author=None) | Q(author__in=authors))
    found += [Happening(*change) for change in changes.values_list("made_at", "made_by__username", "text")]
    found += [
        Happening(
            line.made_at,
            line.made_by.username if line.made_by else None,
            line.text,
            versions.get(line.version_id or 0),
        )
        for line in lines
    ]
    return sorted(found, key=lambda one: one.made_at)


def _text_of(event: Event, work: Work) -> str:
    verb = "Uploaded" if event.is_upload else "Activated"
    when = " after the deadline" if event.received_at >= work.deadline else ""
    return f"{verb} this version{when}.{'' if event.may_play else ' It failed its check.'}"
