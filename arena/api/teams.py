from django.contrib.auth.models import User
from django.db.models import QuerySet
from django.http import HttpResponse
from django.shortcuts import get_object_or_404
from ninja import Router

from arena.api.common import Body, NameChange, paged
from arena.api.schemas.course import OwnTeamOut, TeamOut
from arena.course import forming, teams
from arena.services import access, moderation
from arena.services.access import Request, Role, requires
from bots.site.models import Author

router = Router(tags=["teams"])


class Named(Body):
    name: str


class TeamChoice(Body):
    name: str | None
    """A team's name, or null for no team. If no team has that name, the team is made."""


def _shown(team: Author) -> Author:
    return teams.with_people(Author.objects.filter(pk=team.pk)).get()


def _own(person: User) -> dict[str, object]:
    team = teams.team_of(person)
    return {"team": team and _shown(team), "invited_by": teams.with_people(forming.invitations_to(person))}


@router.get("/me/team", response=OwnTeamOut)
def get_own_team(request: Request) -> dict[str, object]:
    """Get your team, and the teams that have invited you.

    For any account.
    """
    return _own(request.user)


@router.get("/teams", response=list[TeamOut])
@requires(Role.STAFF)
@paged
def list_teams(request: Request) -> QuerySet[Author]:
    """List all teams.

    For the staff.
    """
    return teams.with_people(Author.objects.teams().order_by("pk"))


@router.post("/teams", response=TeamOut)
def found_team(request: Request, wanted: Named) -> Author:
    """Form a team.

    For any account that is in no team, if the site's `team_size` allows teams. `name` is the team's name, and
    you are its first member. Your earlier bots stay yours alone, and leave the leaderboard.
    """
    return _shown(forming.found(request.user, wanted.name))


@router.post("/teams/{int:id}/invitations", response=TeamOut)
def invite_to_team(request: Request, id: int, guest: Named) -> Author:
    """Invite someone to your team.

    For the team's members. `name` is the name of the person's account.
    """
    team = access.own_team(request.user, id)
    forming.invite(team, guest.name)
    return _shown(team)


@router.delete("/teams/{int:id}/invitations/{int:user}", response={204: None})
def end_team_invitation(request: Request, id: int, user: int) -> HttpResponse:
    """Withdraw or decline an invitation to a team.

    For the team's members and the invited person. `user` is the id of that person's account.
    """
    access.team_invitation(request.user, id, user).delete()
    return HttpResponse(status=204)


@router.post("/teams/{int:id}/join", response=TeamOut)
def join_team(request: Request, id: int) -> Author:
    """Accept an invitation to a team.

    For the invited person. Your earlier bots stay yours alone, and leave the leaderboard.
    """
    team = access.team_invitation(request.user, id, request.user.pk).team
    forming.join(request.user, team)
    return _shown(team)


@router.post("/teams/{int:id}/leave", response={204: None})
def leave_team(request: Request, id: int) -> HttpResponse:
    """Leave your team.

    For the team's members. The team keeps all its bots, even those that you wrote, and you can no longer see
    their source and logs.
    """
    forming.leave(request.user, access.own_team(request.user, id))
    return HttpResponse(status=204)


@router.put("/users/{int:id}/team", response=OwnTeamOut)
@requires(Role.ORGANISER)
def assign_team(request: Request, id: int, wanted: TeamChoice) -> dict[str, object]:
    """Put a person in a team, or in no team.

    For organisers. The site's `team_size` does not apply. The team that the person leaves keeps its bots.
    """
    person = get_object_or_404(User, pk=id)
    teams.assign(person, wanted.name)
    return _own(person)


@router.patch("/teams/{int:id}", response=TeamOut)
@requires(Role.ORGANISER)
def change_team(request: Request, id: int, change: NameChange) -> Author:
    """Rename a team.

    For organisers. The name changes everywhere, in past games too.
    """
    team = get_object_or_404(Author.objects.teams(), pk=id)
    if change.hide_name:
        moderation.hide_team_name(team)
    elif change.name is not None:
        moderation.rename_team(team, change.name)
    return _shown(team)
