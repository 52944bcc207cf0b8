"""These functions check the names of teams, and move people in and out of teams."""

from collections.abc import Collection, Mapping
from contextlib import suppress
from itertools import chain, count

from django.contrib.auth.models import AnonymousUser, User
from django.db import transaction
from django.db.models import Prefetch, ProtectedError, Q, QuerySet
from django.utils import timezone

from arena.accounts.models import Policy
from arena.course import extensions
from arena.course.models import TeamInvitation
from bots.errors import UserError
from bots.site.models import Author, Bot, Membership
from bots.site.names import clean_line, looks_like
from tournaments.site.ladder import membership

LONGEST_TEAM_NAME = 60


def team_of(person: User | AnonymousUser) -> Author | None:
    return Author.objects.filter(pk__in=Membership.objects.teams_of(person)).first()


def team_called(name: str) -> Author | None:
    wanted = looks_like(" ".join(name.split()))
    return next((team for team in Author.objects.teams() if looks_like(team.name) == wanted), None)


def with_people(teams: QuerySet[Author]) -> QuerySet[Author]:
    """Loads each team's present memberships as `members`, and its invitations."""
    members = Membership.objects.current().select_related("user__student").order_by("joined_at", "pk")
    return teams.prefetch_related(Prefetch("memberships", members, to_attr="members"), "invitations__user")


def taken_names() -> set[str]:
    """Accounts and teams are both authors, so no two may look alike."""
    names = [*User.objects.values_list("username", flat=True), *Author.objects.values_list("name", flat=True)]
    return {"house", *map(looks_like, names)}


def checked_name(name: str, but: Author | None = None) -> str:
    """Checks the name of a new team, or a new name for the team `but`. Call it with the policy locked."""
    name = clean_line(name, "team's name", LONGEST_TEAM_NAME)
    if not looks_like(name):
        raise UserError("The team's name is empty. Give the team a name.", "name")
    if _without_separators(name) != name:
        raise UserError("A team's name cannot contain a slash (/) or a colon (:). Remove them.", "name")
    if looks_like(name) in taken_names() - {looks_like(but.name if but else "")}:
        raise UserError(f"The name {name} is taken. Choose another.", "name")
    return name


def free_name(wanted: str, taken: Collection[str]) -> str:
    """Returns the nearest free name, so that no one can stop an import by taking a name first."""
    name = _without_separators(wanted)
    candidates = chain([name, f"{name} (team)"], (f"{name} (team {number})" for number in count(2)))
    return next(candidate for candidate in candidates if looks_like(candidate) not in taken)


def _without_separators(name: str) -> str:
    return "".join(
        "-" if set(looks_like(char)) & set("/:\N{DIVISION SLASH}\N{FRACTION SLASH}") else char
        for char in name
    )


@transaction.atomic
def assign(person: User, name: str | None) -> Author | None:
    """Puts the person in the team of that name, which is made if it is missing. None means no team."""
    Policy.locked()
    team = None
    if name is not None:
        team = team_called(name)
        if team is None:
            name = checked_name(name)
            team = Author.objects.create(kind=Author.Kind.TEAM, name=name, listed_as=name)
    move({person.pk: team.pk if team else None})
    return team


def move(wanted: Mapping[int, int | None], keeps_extensions: bool = True) -> None:
    """Puts each user, by id, in that team or in none. Call it with the policy locked.

    No bot changes its author, and no entry is withdrawn. Ladder places are given up by the own bots of those
    who join, and by the bots of a team that is left empty, since either would be places beyond the limit.
    """
    now, present = timezone.now(), dict(Membership.objects.current().values_list("user", "team"))
    moves = {user: team for user, team in wanted.items() if present.get(user) != team}
    joining = {user: team for user, team in moves.items() if team}
    left = Author.objects.filter(pk__in={present[user] for user in moves if user in present})
    # An upload holds its author's lock, so from here on it is certain which of these authors have bots.
    (left | Author.objects.filter(user__in=joining)).lock()
    leaving = Membership.objects.current().filter(user__in=moves)
    if keeps_extensions:
        extensions.keep_for_leavers(list(leaving))
    leaving.update(left_at=now)
    Membership.objects.bulk_create(
        Membership(user_id=user, team_id=team, joined_at=now) for user, team in joining.items()
    )
    TeamInvitation.objects.filter(user__in=joining).delete()
    empty = left.exclude(pk__in=Membership.objects.current().values("team"))
    TeamInvitation.objects.filter(team__in=empty).delete()
    for bot in Bot.objects.filter(Q(author__user__in=joining) | Q(author__in=empty), has_ladder_place=True):
        membership.change_bot(bot, has_ladder_place=False)
    _delete_unused(list(empty.filter(bots=None).values_list("pk", flat=True)))


def _delete_unused(teams: list[int]) -> None:
    """Deleting the teams frees their names. A team that a tournament refers to stays."""
    with suppress(ProtectedError), transaction.atomic():
        Membership.objects.filter(team__in=teams).delete()
        Author.objects.filter(pk__in=teams).delete()
        return
    if half := len(teams) // 2:
        _delete_unused(teams[:half])
        _delete_unused(teams[half:])
