"""These pages show a person their own team, and the staff all teams."""

from django.db.models import Q
from django.db.models.functions import Lower
from django.http import HttpResponse
from django.shortcuts import render

from arena.course import forming, students, teams
from arena.course.models import Student
from arena.services import access
from arena.services.access import Request
from arena.web.forms.accounts import FindForm
from arena.web.forms.base import about
from arena.web.forms.course import AccountForm, AssignForm, TeamForm
from arena.web.views.common import done, page_of, submits
from bots.site.models import Author, Bot, Membership
from bots.site.searching import holding

_MOST_UNTEAMED = 200


def _team_page(request: Request, pk: int = 0, user: int = 0) -> HttpResponse:
    team = teams.with_people(Author.objects.teams().including(request.user)).first()
    context = {
        "team": team,
        "may_change": forming.may_change(team),
        "invited_by": teams.with_people(forming.invitations_to(request.user)),
        "bots": Bot.objects.public().owned_by(request.user).select_related("author").order_by(Lower("name")),
        "form": (AccountForm if team else TeamForm).for_page(request),
    }
    return render(request, "course/team.html", context)


@submits(_team_page)
def own_team(request: Request) -> HttpResponse:
    with about("team", instead_of="name"):
        team = forming.found(request.user, TeamForm.read(request)["team"])
    return done(request, f"You have formed {team}. Now invite the others.", "team")


@submits(_team_page)
def invite(request: Request, pk: int) -> HttpResponse:
    guest = forming.invite(access.own_team(request.user, pk), AccountForm.read(request)["account"])
    return done(request, f"{guest.username} is invited, and can accept under My team.", "team")


@submits(_team_page)
def end_invitation(request: Request, pk: int, user: int) -> HttpResponse:
    access.team_invitation(request.user, pk, user).delete()
    fate = "declined" if user == request.user.pk else "withdrawn"
    return done(request, f"The invitation is {fate}.", "team")


@submits(_team_page)
def join(request: Request, pk: int) -> HttpResponse:
    team = access.team_invitation(request.user, pk, request.user.pk).team
    forming.join(request.user, team)
    return done(request, f"You are in {team}.", "team")


@submits(_team_page)
def leave(request: Request, pk: int) -> HttpResponse:
    team = access.own_team(request.user, pk)
    forming.leave(request.user, team)
    return done(request, f"You have left {team}.", "team")


def all_teams(request: Request) -> HttpResponse:
    find = FindForm(request.GET)
    members = Membership.objects.current()
    found = Author.objects.teams()
    if by_name := holding(find.wanted, "name"):
        named = members.filter(holding(find.wanted, "user__username", "user__student__full_name"))
        found = found.filter(by_name | Q(pk__in=named.values("team")))
    unteamed = students.listed().filter(has_dropped=False).exclude(user__in=members.values("user"))
    context = {
        "tab": "teams",
        "find": find,
        "page": page_of(request, teams.with_people(found.order_by(Lower("name"), "pk"))),
        "form": AssignForm.for_page(request),
        "unteamed": unteamed[:_MOST_UNTEAMED],
        "unteamed_count": unteamed.count(),
    }
    return render(request, "course/teams.html", context)


@submits(all_teams)
def assign(request: Request) -> HttpResponse:
    sent = AssignForm.read(request)
    account = sent.get("account", "")
    student = Student.objects.filter(student_id=account).first()
    person = student.user if student else students.account_called(account)
    with about("team", instead_of="name"):
        team = teams.assign(person, sent["team"] or None) if "team" in sent else teams.team_of(person)
    return done(request, f"{person.username} is in {team or 'no team'}.", "teams")
