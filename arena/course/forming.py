"""People form their own teams here, by invitation."""

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import QuerySet

from arena.accounts.models import Policy
from arena.accounts.people import find_user
from arena.accounts.throttle import Rate
from arena.course import teams
from arena.course.models import TeamInvitation
from bots.errors import UserError
from bots.site import removed_names
from bots.site.models import Author
from tournaments.site.contests import team_entries


def may_change(team: Author | None) -> bool:
    """Tells whether the team's members decide who is in it. None asks whether people may form teams."""
    return Policy.current().team_size > 0 and not (team and team.listed_as)


def invitations_to(person: User) -> QuerySet[Author]:
    return (
        Author.objects.filter(invitations__user=person).order_by("pk")
        if may_change(None)
        else Author.objects.none()
    )


@transaction.atomic
def found(person: User, name: str) -> Author:
    _largest_size(None)
    _require_no_team(person)
    removed_names.require_open_to_authors(name)
    team = Author.objects.create(kind=Author.Kind.TEAM, name=teams.checked_name(name))
    Rate.TEAM.spend(person.pk)
    teams.move({person.pk: team.pk})
    return team


@transaction.atomic
def invite(team: Author, name: str) -> User:
    size = _largest_size(team)
    guest = find_user(name)
    if guest is None or not guest.is_active:
        raise UserError(
            f"There is no account called {name[:40]}. Ask the person for their account's name.", "account"
        )
    members = team.memberships.current()
    if members.filter(user=guest).exists():
        raise UserError(f"{guest.username} is in the team already.", "account")
    if members.count() + team.invitations.exclude(user=guest).count() >= size:
        raise UserError(
            f"A team has up to {size} people, counting those invited, and {team} has no place left."
        )
    TeamInvitation.objects.get_or_create(team=team, user=guest)
    return guest


@transaction.atomic
def join(person: User, team: Author) -> None:
    size = _largest_size(team)
    if not team.invitations.filter(user=person).exists():
        raise UserError("This invitation was withdrawn. Ask the team for another.")
    _require_no_team(person)
    if team.memberships.current().count() >= size:
        raise UserError(f"{team} is full: a team has up to {size} people.")
    team_entries.require_room_to_join(person, team)
    teams.move({person.pk: team.pk})


@transaction.atomic
def leave(person: User, team: Author) -> None:
    _largest_size(team)
    if teams.team_of(person) != team:
        raise UserError("You are not in that team.")
    if team.memberships.current().count() == 1:
        team_entries.require_none_open(team)
    teams.move({person.pk: None})


def _largest_size(team: Author | None) -> int:
    """This also takes the lock under which teams change."""
    size = Policy.locked().team_size
    if not size:
        raise UserError("On this site, only an organiser makes and changes teams. Ask an organiser.")
    if team and team.listed_as:
        raise UserError(
            f"An organiser made the team {team}, so only an organiser can change it. Ask an organiser."
        )
    return size


def _require_no_team(person: User) -> None:
    if team := teams.team_of(person):
        raise UserError(f"You are in {team}, and can be in one team at a time. Leave that team first.")
