"""The rules for who may see and do what. Pages and the API both look objects up through this module."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from enum import Enum
from functools import partial, wraps
from typing import TypeVar, cast

from django.contrib.auth.models import AnonymousUser, User
from django.core.exceptions import PermissionDenied
from django.db.models import Exists, OuterRef, Q, QuerySet
from django.http import Http404, HttpRequest
from django.shortcuts import get_object_or_404

from arena.course.models import Student, Submission, SubmittedEntry, TeamInvitation
from arena.course.submissions import Work, work_of
from bots.site.models import Author, AuthorQuerySet, Bot, BotQuerySet, Membership, Version
from engines.protocol import Game, GameInfo, State
from engines.registry import UnknownGame, find_game
from tournaments.play.reports import Report
from tournaments.site.games.human_games import HumanGameView, view_of
from tournaments.site.games.reports import reports_of
from tournaments.site.games.retries import Moment
from tournaments.site.games.search import Search
from tournaments.site.models import Change, Entrant, HumanGame, Match, Retry, Seat, Tournament, known_game
from tournaments.site.models.match import MatchQuerySet, has_seat
from tournaments.site.models.tournament import TournamentQuerySet

_ORGANISERS_ONLY = "Only an organiser can do that."

Audience = Match.Audience
Viewer = User | AnonymousUser
View = TypeVar("View", bound=Callable[..., object])


class Role(Enum):
    STAFF = "staff"  # The staff are the assistants and the organisers.
    ORGANISER = "organiser"


class Request(HttpRequest):
    """A request from someone who is logged in, or who sent an API token."""

    user: User


def requires(role: Role) -> Callable[[View], View]:
    """Limits a page or an API route to a role. The lookups below check who owns the object."""

    def decorate(view: View) -> View:
        @wraps(view)
        def guarded(request: HttpRequest, **arguments: object) -> object:
            if role is Role.ORGANISER and not request.user.is_staff:
                raise PermissionDenied(_ORGANISERS_ONLY)
            if role is Role.STAFF and not sees_all(request.user):
                raise PermissionDenied("Only an organiser or an assistant can do that.")
            return view(request, **arguments)

        return cast(View, guarded)

    return decorate


def sees_all(viewer: Viewer) -> bool:
    """Tells whether the viewer is one of the staff: an organiser or an assistant."""
    return viewer.is_staff or hasattr(viewer, "assistant")


def may_change(viewer: Viewer, bot: Bot) -> bool:
    """Covers entering and testing too. Organisers may, so that they can retire a bot that is in the way."""
    return viewer.is_staff or bot.author.includes(viewer)


def sees_secrets(viewer: Viewer, bot: Bot) -> bool:
    """Tells whether the viewer may see the bot's logs, its seeds and the details of its faults."""
    return sees_all(viewer) or bot.author.includes(viewer)


def sees_source(viewer: Viewer, bot: Bot) -> bool:
    return bot.is_open or sees_secrets(viewer, bot)


def manages(viewer: Viewer, tournament: Tournament) -> bool:
    """Organisers manage every tournament, and authors their own and their team's comparisons and series."""
    if viewer.is_staff or tournament.is_official or not viewer.is_authenticated:
        return viewer.is_staff
    teammates = Membership.objects.at(tournament.created_at).with_viewer(viewer)
    return tournament.organiser_id == viewer.pk or teammates.filter(user=tournament.organiser_id).exists()


def game_or_404(name: str) -> Game[State]:
    """Returns a game that is installed, and so can be played."""
    try:
        return find_game(name)
    except UnknownGame as error:
        raise Http404(str(error)) from None


def known_game_or_404(name: str) -> GameInfo:
    """Returns a game whose results can be read, even if the game is no longer installed."""
    try:
        return known_game(name)
    except UnknownGame as error:
        raise Http404(str(error)) from None


def visible_bots(viewer: Viewer) -> BotQuerySet:
    if sees_all(viewer):
        return Bot.objects.uploaded()
    return Bot.objects.public() | Bot.objects.uploaded().owned_by(viewer)


def visible_bot(viewer: Viewer, pk: int) -> Bot:
    return get_object_or_404(visible_bots(viewer).select_related("author", "active"), pk=pk)


def own_bot(viewer: Viewer, pk: int) -> Bot:
    bot = visible_bot(viewer, pk)
    if not may_change(viewer, bot):
        raise PermissionDenied("Only the bot's owner can do that.")
    return bot


def open_bot(viewer: Viewer, pk: int) -> Bot:
    """Returns a bot whose test games the viewer may list."""
    bot = visible_bot(viewer, pk)
    if not sees_secrets(viewer, bot):
        raise PermissionDenied("A bot's test games are private to its owner.")
    return bot


def visible_version(viewer: Viewer, pk: int) -> Version:
    version = get_object_or_404(Version.objects.select_related("bot__author"), pk=pk)
    if (version.bot.is_draft or version.bot.is_hidden) and not sees_secrets(viewer, version.bot):
        raise Http404
    return version


def readable_version(viewer: Viewer, pk: int) -> Version:
    """Returns a version whose source the viewer may read."""
    version = visible_version(viewer, pk)
    if version.is_erased:
        raise Http404("This code was erased with its author's account.")
    if not sees_source(viewer, version.bot):
        raise PermissionDenied("This bot's code is private to its owner.")
    return version


def open_version(viewer: Viewer, pk: int) -> Version:
    """Returns a version whose mistakes the viewer may see. The mistakes come with the bot's logs."""
    version = visible_version(viewer, pk)
    if not sees_secrets(viewer, version.bot):
        raise PermissionDenied("Only the bot's owner can see why it loses, because the page shows its logs.")
    return version


def own_version(viewer: Viewer, pk: int) -> Version:
    version = visible_version(viewer, pk)
    own_bot(viewer, version.bot_id)
    return version


def visible_to(viewer: Viewer, tournament_id: int | None) -> Q:
    """Selects the matches that the viewer may see in that tournament, or with None outside tournaments."""
    if sees_all(viewer):
        return ~Q(audience=Audience.NO_ONE)
    allowed = Q(audience=Audience.EVERYONE)
    if tournament_id is None and viewer.is_authenticated:
        # A team shares its members' tests of its bots, but not an organiser's tests of those bots.
        tests_ours = has_seat(
            role=Seat.Role.ENTRANT, version__bot__author__in=Membership.objects.teams_of(viewer)
        )
        by_teammate = Q(owner__in=Membership.objects.with_viewer(viewer).values("user"))
        allowed |= Q(audience=Audience.TESTER) & (Q(owner=viewer.pk) | (by_teammate & Q(tests_ours)))
    elif tournament := visible_tournaments(viewer).filter(pk=tournament_id or 0).first():
        allowed |= Q(audience=Audience.TOURNAMENT)
        if tournament.is_assignment:
            own = own_entries(viewer, tournament).values("version")
            allowed |= Q(has_seat(version__in=own), audience=Audience.ENTRANT)
    return allowed


def visible_match(viewer: Viewer, pk: int) -> Match:
    match = get_object_or_404(Match.objects.with_seats(), pk=pk)
    if match.audience != Audience.EVERYONE:
        get_object_or_404(Match.objects.filter(visible_to(viewer, match.tournament_id)).only("pk"), pk=pk)
    return match


def visible_matches(viewer: Viewer, tournament: Tournament) -> MatchQuerySet:
    return Match.objects.filter(visible_to(viewer, tournament.pk), tournament=tournament)


def visible_tests(viewer: Viewer, bot: Bot) -> MatchQuerySet:
    """Selects the tests of the bot that the viewer or the bot's author started, the newest first."""
    people = [viewer.pk, bot.author.user_id, *bot.author.memberships.values_list("user", flat=True)]
    is_tested = has_seat(version__bot=bot, role=Seat.Role.ENTRANT)
    tests = Match.objects.filter(visible_to(viewer, None), is_tested, owner__in=list(filter(None, people)))
    return tests.order_by("-pk")


def visible_retry(viewer: Viewer, test: Match) -> Retry | None:
    """A retry tells of the match that it goes on from, so the viewer must be allowed to see that too."""
    # The job is read in the same query, or a verdict that is stored in between would seem to be missing.
    retry = (
        Retry.objects.select_related("source", "job").filter(match=test).first() if test.position else None
    )
    if retry and Match.objects.filter(visible_to(viewer, retry.source.tournament_id), pk=retry.source_id):
        return retry
    return None


def own_retries(viewer: Viewer, sources: Sequence[Match]) -> QuerySet[Retry]:
    """Selects the viewer's and their team's retries of these matches, the newest first."""
    teammates = Membership.objects.with_viewer(viewer).values("user")
    tests = Match.objects.filter(Q(owner=viewer.pk or 0) | Q(owner__in=teammates), visible_to(viewer, None))
    retries = Retry.objects.filter(Exists(tests.filter(pk=OuterRef("match"))), source__in=sources)
    return retries.select_related("match").prefetch_related("source").order_by("-pk")


def may_face_the_same(viewer: Viewer, moment: Moment) -> bool:
    """Tells whether a test of the viewer's may seat the opponents or partners that played there."""
    return not any(
        other.is_erased
        or other.bot.is_hidden
        or (other.bot.is_draft and not other.bot.author.includes(viewer))
        for other in moment.others
    )


def search_for(viewer: Viewer, search: Search) -> Search:
    return replace(search, allowed=visible_to(viewer, search.tournament)) if search.tournament else search


def own_entries(viewer: Viewer, tournament: Tournament) -> QuerySet[Entrant]:
    """Returns the viewer's own entries, and those that the viewer's submission holds or has held."""
    submitted = SubmittedEntry.objects.filter(submission__user=viewer.pk or 0).values("entry")
    own = Q(bot__author__user=viewer.pk or 0) | Q(pk__in=submitted)
    if tournament.started_at is None:
        own |= Q(bot__author__in=_teams_in(viewer, tournament))
    return tournament.entrants.filter(own)


def visible_entries(viewer: Viewer, tournament: Tournament) -> QuerySet[Entrant]:
    """In an assignment, what became of an entry is its authors' business alone."""
    is_private = tournament.is_assignment and not sees_all(viewer)
    return own_entries(viewer, tournament) if is_private else tournament.entrants.all()


def _teams_in(viewer: Viewer, contest: Tournament) -> AuthorQuerySet:
    """Selects the viewer's team at the deadline, and the one that the staff have given them since."""
    at_deadline = Membership.objects.at(contest.cutoff).filter(user=viewer.pk or 0)
    frozen = contest.submissions.filter(user=viewer.pk or 0).exclude(deadline=None)
    return Author.objects.filter(Q(pk__in=at_deadline.values("team")) | Q(pk__in=frozen.values("team")))


def visible_tournaments(viewer: Viewer) -> TournamentQuerySet:
    found = Tournament.objects.all()
    if sees_all(viewer):
        return found
    own = Submission.objects.filter(user=viewer.pk or 0).exclude(deadline=None)
    is_teams = Exists(own.filter(contest=OuterRef("parent"), team=OuterRef("author"), is_alone=False))
    gave_grade = Q(pk__in=SubmittedEntry.objects.filter(submission__in=own).values("entry__tournament"))
    return found.filter(
        Q(author=None) | Q(author__in=Author.objects.including(viewer)) | is_teams | gave_grade
    )


def visible_tournament(viewer: Viewer, pk: int) -> Tournament:
    return get_object_or_404(visible_tournaments(viewer).select_related("organiser"), pk=pk)


def visible_players(viewer: Viewer, tournament: Tournament) -> set[int | None] | None:
    """Returns the versions whose results the viewer may see, or None for all. Students see only their own."""
    if sees_all(viewer) or not tournament.is_assignment:
        return None
    return set(own_entries(viewer, tournament).values_list("version", flat=True))


def visible_changes(viewer: Viewer, tournament: Tournament) -> QuerySet[Change]:
    changes = tournament.changes.select_related("made_by", "author__user__student")
    if sees_all(viewer):
        return changes
    return changes.filter(
        Q(author=None) | Q(author__user=viewer.pk or 0) | Q(author__in=_teams_in(viewer, tournament))
    )


def contest_or_404(viewer: Viewer, pk: int) -> Tournament:
    if not (tournament := visible_tournament(viewer, pk)).is_contest:
        raise Http404(f"This {tournament.noun} is not a tournament that bots can enter.")
    return tournament


def work_or_404(viewer: Viewer, contest: Tournament, user: int) -> Work:
    """A submission is for its student and the staff."""
    exists = (viewer.pk == user or sees_all(viewer)) and User.objects.filter(pk=user).exists()
    if work := work_of(contest, user) if exists else None:
        return work
    raise Http404("That account has no submission in this tournament.")


def managed_tournament(viewer: Viewer, pk: int) -> Tournament:
    tournament = visible_tournament(viewer, pk)
    if not manages(viewer, tournament):
        raise PermissionDenied(_ORGANISERS_ONLY)
    return tournament


def tournament_to_examine(viewer: Viewer, pk: int) -> Tournament:
    """Returns the tournament to examine for copying. An extension is examined with its parent."""
    tournament = visible_tournament(viewer, pk)
    return visible_tournament(viewer, tournament.parent_id) if tournament.parent_id else tournament


def erasable_person(viewer: User, pk: int) -> User:
    if not viewer.is_staff and viewer.pk != pk:
        raise PermissionDenied("Only an organiser can erase someone else.")
    if refusal := why_not_erase_own(viewer):
        raise PermissionDenied(refusal)
    return get_object_or_404(User, pk=pk)


def why_not_erase_own(viewer: User) -> str:
    """Returns why the viewer may not erase their own account, or an empty string if they may."""
    if hasattr(viewer, "student") and not viewer.is_staff:
        return "You are on the class list, so only an organiser can erase your account. Ask an organiser."
    return ""


def own_human_game(viewer: Viewer, pk: int) -> HumanGame:
    return get_object_or_404(HumanGame, pk=pk, owner=viewer.pk or 0)


def student_or_404(pk: int) -> Student:
    """Looks the student up by account, since Django checks the range of an id but not of a foreign key."""
    return get_object_or_404(Student, user__in=User.objects.filter(pk=pk))


def own_team(viewer: Viewer, pk: int) -> Author:
    return get_object_or_404(Author.objects.teams().including(viewer), pk=pk)


def team_invitation(viewer: Viewer, team: int, guest: int) -> TeamInvitation:
    """Returns the invitation, which only its guest and the team's members may see."""
    if viewer.pk != guest:
        own_team(viewer, team)
    teams, guests = Author.objects.filter(pk=team), User.objects.filter(pk=guest)
    if invitation := TeamInvitation.objects.filter(team__in=teams, user__in=guests).first():
        return invitation
    raise Http404("There is no such invitation. It may have been withdrawn or declined.")


def visible_reports(viewer: Viewer, matches: Sequence[Match], with_logs: bool = True) -> dict[int, Report]:
    return reports_of(matches, partial(sees_secrets, viewer), with_logs)


def human_game_view(viewer: Viewer, human_game: HumanGame) -> HumanGameView:
    return view_of(human_game, partial(sees_secrets, viewer))


def finished_report(viewer: Viewer, played: Match | HumanGame, with_logs: bool = True) -> Report:
    """Returns the report of a finished game, with each seat named after its version."""
    if isinstance(played, Match):
        return visible_reports(viewer, [played], with_logs)[played.pk].named(played.versions)
    if (report := human_game_view(viewer, played).report) is None:
        raise Http404
    return report
