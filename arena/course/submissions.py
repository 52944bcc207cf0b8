"""Reads a contest's submissions. Until one is frozen, it follows what its student does, by `rule.py`."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from operator import attrgetter

from django.db.models import Q, QuerySet

from arena.course import rule
from arena.course.models import Student, Submission, SubmittedEntry
from arena.course.rule import Pick
from bots.site.events import Event, events_of
from bots.site.models import Author, Bot, Membership, Version
from tournaments.site.contests.deadlines import last_events
from tournaments.site.models import Entrant, Tournament

_ANY = Q()
NO_EXTENSIONS = Q(pk__in=())


@dataclass(slots=True)
class Work:
    """One student's submission, as it stands now."""

    row: Submission
    # A student who has never uploaded anything may have no author of their own.
    own_author: int | None
    # The grade comes from these entries. There are none before the contest starts.
    graded: list[Pick]
    # This would be submitted if the open extensions were taken back.
    unextended: list[Pick]
    # This is submitted now.
    picks: list[Pick]
    deadline: datetime
    # These extensions are not over. The team's come before the student's own.
    extensions: list[Tournament] = field(default_factory=list)

    @property
    def authors(self) -> list[int]:
        return [author for author in (self.row.shared_with, self.own_author) if author]

    @property
    def owners(self) -> set[int]:
        """Only these authors' bots can count, so no one gains by joining a team after the deadline."""
        return {self.own_author or 0, self.row.team_id or 0, *(pick.author for pick in self.unextended)} - {0}

    @property
    def is_late(self) -> bool:
        return any(pick.place != self.row.contest_id for pick in self.picks)

    @property
    def versions(self) -> list[int]:
        return [pick.version for pick in self.picks if pick.version]


def work_of(contest: Tournament, user: int | None) -> Work | None:
    """Returns None for someone who is not a student of this contest."""
    return next(iter(works_of(contest, [user])), None) if user else None


def work_to_tell_of(contest: Tournament, user: int | None) -> Work | None:
    """Outside an assignment, a person's entries tell them everything, unless there are extensions."""
    is_needed = user and (contest.is_assignment or (contest.deadline and contest.extensions().exists()))
    return work_of(contest, user) if is_needed else None


def works_under(contest: Tournament, author: Author, extensions: Q = _ANY) -> list[Work]:
    """Returns the work of one person, or of everyone for whom a team's work counts, student or not."""
    people = {author.user_id or 0, *_members(contest).filter(team=author).values_list("user", flat=True)}
    people.update(contest.submissions.filter(team=author).values_list("user", flat=True))
    found = works_of(contest, people - {0}, are_students=True, extensions=extensions)
    return [work for work in found if author.pk in work.authors]


def works_of(
    contest: Tournament,
    people: Collection[int] | None = None,
    are_students: bool = False,
    extensions: Q = _ANY,
) -> list[Work]:
    """Returns the work of every student, or of those among `people`. The number of queries is constant.

    `extensions` selects the extensions that are followed.
    """
    members, rows, owners = _members(contest), contest.submissions.all(), Author.objects.exclude(user=None)
    if people is not None:
        members = members.filter(team__in=members.filter(user__in=people).values("team"))
        is_near = Q(user__in=people) | Q(user__in=members.values("user"))
        rows, owners = rows.filter(is_near), owners.filter(is_near)
    teams, own = dict(members.values_list("user", "team")), dict(owners.values_list("user", "pk"))
    stored, graded = {row.user_id: row for row in rows}, graded_picks(rows)
    listed = Student.objects.all() if people is None else Student.objects.filter(pk__in=[*people, *teams])
    students = {*stored, *listed.values_list("pk", flat=True), *(people if people and are_students else ())}
    works = []
    for user in sorted(students if _has_frozen(contest) else _with_entrants(contest, students, teams, own)):
        row = stored.get(user) or _blank(contest, user, teams.get(user))
        row.team_id = row.team_id if row.is_frozen else teams.get(user)
        picks = graded.get(row.pk, [])
        works.append(Work(row, own.get(user), picks, picks, picks, row.deadline or contest.cutoff))
    if unfrozen := [work for work in works if not work.row.is_frozen]:
        _follow(contest, unfrozen)
    works = works if people is None else [work for work in works if work.row.user_id in people]
    _follow_extensions(contest, works, extensions)
    return works


def _has_frozen(tournament: Tournament) -> bool:
    """Only a contest stores submissions. Any other tournament's are followed for good."""
    return tournament.is_contest and tournament.started_at is not None


def _members(contest: Tournament) -> QuerySet[Membership]:
    return Membership.objects.at(contest.cutoff)


def _with_entrants(
    contest: Tournament, students: set[int], teams: Mapping[int, int], own: Mapping[int, int]
) -> set[int]:
    """Anyone who has entered is a student too, and so is a student's teammate."""
    entries = contest.entrants.filter(bot__author__in={*own.values(), *teams.values()})
    entered = set(entries.values_list("bot__author", flat=True))
    students = students | {user for user, author in own.items() if author in entered}
    taking_part = entered | {teams[user] for user in students if user in teams}
    return students | {user for user, team in teams.items() if team in taking_part}


def _blank(contest: Tournament, user: int, team: int | None) -> Submission:
    """Someone who becomes a student after the start has submitted nothing."""
    if not _has_frozen(contest):
        return Submission(contest_id=contest.pk, user_id=user)
    frozen = {"deadline": contest.cutoff, "counts_from": contest.cutoff, "earned": 0.0}
    return Submission(contest_id=contest.pk, user_id=user, team_id=team, **frozen)


def all_entries(contest: Tournament) -> QuerySet[Entrant]:
    """Returns the entries of the contest, and those of its extensions that have started."""
    played_late = contest.extensions().exclude(started_at=None)
    return Entrant.objects.filter(Q(tournament=contest) | Q(tournament__in=played_late))


def graded_picks(rows: QuerySet[Submission]) -> dict[int, list[Pick]]:
    """Returns the entries of each row's last attempt, by the row's id."""
    links = SubmittedEntry.objects.filter(submission__in=rows).order_by("attempt", "entry")
    entry = ("entry__bot", "entry__bot__author", "entry__version", "received_at", "entry__tournament")
    columns = ("submission", "attempt", *entry, "is_entered", "entry", "entry__is_disqualified")
    attempts = defaultdict[tuple[int, int], list[Pick]](list)
    for row, attempt, *pick in links.values_list(*columns):
        attempts[row, attempt].append(Pick(*pick))
    return {row: picks for (row, _), picks in attempts.items()}


def entered_picks(entries: QuerySet[Entrant], last: Mapping[int, Event]) -> list[Pick]:
    """`last` has each bot's last event, which gives a version to the entries that have none."""
    picks = []
    locked = ("version", "version__created_at", "version__status")
    for bot, author, place, entry, is_out, version, sent_at, status in entries.values_list(
        "bot", "bot__author", "tournament", "pk", "is_disqualified", *locked
    ):
        if version is None and (event := last.get(bot)):
            version, sent_at, status = event.version, event.received_at, event.status
        version = None if status == Version.Status.REJECTED else version
        picks.append(Pick(bot, author, version, sent_at, place, True, entry, is_out))
    return picks


def playing(tournament: Tournament, entries: QuerySet[Entrant]) -> list[Pick]:
    """Returns the versions that these entries play, or would play if the tournament started now."""
    picks = entered_picks(entries, {})
    if tournament.started_at or all(pick.received_at for pick in picks):
        return picks
    return entered_picks(entries, last_events(tournament, Bot.objects.filter(pk__in=entries.values("bot"))))


def _bots_of(contest: Tournament, authors: Iterable[int]) -> QuerySet[Bot]:
    bots = Bot.objects.public().filter(author__in=set(authors), game__in=["", contest.game])
    return bots.exclude(versions__in=contest.format.against)


def _follow(contest: Tournament, works: Sequence[Work]) -> None:
    """Finds what each student has submitted by the common deadline."""
    members = defaultdict[int | None, list[int]](list)
    for work in works:
        members[work.row.shared_with] += [work.own_author] if work.own_author else []
    authors = {author for work in works for author in work.authors}
    last = last_events(contest, _bots_of(contest, authors))
    entered = defaultdict[int, list[Pick]](list)
    for pick in entered_picks(contest.entrants.filter(bot__author__in=authors), last):
        entered[pick.author].append(pick)
    recent = (event for event in last.values() if event.received_at >= contest.created_at)
    unentered = {
        event.author: Pick.of(event, contest.pk, is_entered=False)
        for event in sorted(recent, key=lambda event: (event.may_play, event.received_at))
        if contest.is_assignment and contest.deadline
    }
    carried = Version.objects.filter(pk__in={work.row.carried_over_id for work in works}, is_erased=False)
    former = {
        pk: [Pick(bot, author, pk, sent_at, contest.pk, is_entered=False)]
        for pk, bot, author, sent_at in carried.values_list("pk", "bot", "bot__author", "created_at")
    }
    for work in works:
        team = work.row.shared_with
        picks = rule.at_deadline([[team], members[team]] if team else [work.authors], entered, unentered)
        if not any(pick.version for pick in picks):
            picks = former.get(work.row.carried_over_id or 0, picks)
        work.unextended = work.picks = picks


def _follow_extensions(contest: Tournament, works: Sequence[Work], which: Q) -> None:
    """Finds what each student has submitted since, under the extensions that have not started."""
    found = contest.unfinished_extensions().filter(which).defer("settings", "locked_versions")
    granted = defaultdict[int | None, list[Tournament]](list)
    for extension in found if len(works) > 1 else found.filter(author__in=works[0].authors if works else ()):
        granted[extension.author_id].append(extension)
    for work in works if granted else ():
        work.extensions = [extension for author in work.authors for extension in granted.get(author, ())]
    if not (late := [work for work in works if work.extensions]):
        return
    entered, events = defaultdict[int, list[Pick]](list), defaultdict[int, list[Event]](list)
    for pick in entered_picks(Entrant.objects.filter(tournament__in=found, is_disqualified=False), {}):
        entered[pick.place].append(pick)
    for event in events_of(
        _bots_of(contest, {author for work in late for author in work.owners}), contest.game
    ):
        events[event.author] += [event] if event.may_play else []
    members = Membership.objects.current().filter(user__in=[work.row.user_id for work in late])
    teams = dict(members.values_list("user", "team"))
    for work in late:
        known = sorted(
            (event for author in work.owners for event in events[author]), key=attrgetter("received_at")
        )
        for extension in (one for one in work.extensions if not one.started_at):
            _extend(contest, work, extension, entered[extension.pk], known, teams.get(work.row.user_id))


def _extend(
    contest: Tournament,
    work: Work,
    extension: Tournament,
    entered: list[Pick],
    events: list[Event],
    team: int | None,
) -> None:
    """`team` is the one that the student is in now."""
    since, submitted = work.row.counts_from or contest.cutoff, {pick.bot for pick in work.picks}
    is_own = extension.author_id == work.own_author

    def counts(event: Event) -> bool:
        is_theirs = event.sender == work.row.user_id if is_own else event.bot in submitted
        is_covered = event.received_at < since or event.author == extension.author_id or is_theirs
        return is_covered and event.received_at < (extension.deadline or since)

    # An entry does not bind a student who has left its team, since they cannot upload to that bot.
    entrants = {pick.author for pick in work.picks if pick.is_entered}
    any_bot = contest.is_assignment and not (entrants & {work.own_author, team} if is_own else entrants)
    counted = list(filter(counts, events))
    work.picks = rule.after_extension(work.picks, entered, counted, since, extension.pk, any_bot)
    work.deadline = max(work.deadline, extension.deadline or work.deadline)
