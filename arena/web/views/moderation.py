"""These pages rename, suspend, delete and erase people, teams and bots."""

from django.contrib import auth, messages
from django.contrib.auth.models import User
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.utils.html import format_html, format_html_join

from arena.accounts import people, sign_ons
from arena.course import teams
from arena.services import access, erasing, moderation
from arena.services.access import Request
from arena.services.deleting import delete_bot
from arena.services.mentions import Mention, mentions_of, names_of
from arena.web.forms.accounts import OwnPasswordForm
from arena.web.forms.moderation import EraseForm, NameForm
from arena.web.views.accounts import require_own_password
from arena.web.views.bots import bot_page
from arena.web.views.common import done, submits
from bots.errors import UserError
from bots.site.models import Author, Bot


def _person_page(request: Request, pk: int) -> HttpResponse:
    person = get_object_or_404(User, pk=pk)
    context = {
        "tab": "people",
        "person": person,
        "is_linked": sign_ons.has_sign_on(person),
        "team": teams.team_of(person),
        "bots": Bot.objects.uploaded().owned_by(person).select_related("author").order_by("pk"),
        "name_form": NameForm.for_page(request, name=person.username),
        "erase_form": EraseForm.for_page(request),
    }
    return render(request, "moderation/person.html", context)


@submits(_person_page)
def rename_person(request: Request, pk: int) -> HttpResponse:
    person, sent = get_object_or_404(User, pk=pk), NameForm.read(request)
    if sent.get("hide_name"):
        names = names_of(Author.objects.personal(person))
        moderation.hide_person_name(person)
        _tell_of(request, mentions_of(names))
    elif "name" in sent:
        moderation.rename_person(person, sent["name"])
    messages.success(request, f"The account is called {person.username}, and logs in with that name.")
    return redirect("person", pk)


@submits(_person_page)
def suspend(request: Request, pk: int) -> HttpResponse:
    person = get_object_or_404(User, pk=pk)
    moderation.set_suspended(person, request.POST.get("suspended") == "yes")
    if person == request.user and not person.is_active:
        auth.logout(request)
        return redirect("home")
    messages.success(request, f"{person.username} {'can log in' if person.is_active else 'is suspended'}.")
    return redirect("person", pk)


@submits(_person_page)
def erase_person(request: Request, pk: int) -> HttpResponse:
    person = get_object_or_404(User, pk=pk)
    _require_name_typed(request, person)
    return _erase(request, person)


def _require_name_typed(request: Request, person: User) -> None:
    if EraseForm.read(request)["confirmation"].casefold() != person.username.casefold():
        raise UserError(
            f"Nothing was erased. To confirm, type the account's name: {person.username}.", "confirmation"
        )


@submits(_person_page)
def unlink_person(request: Request, pk: int) -> HttpResponse:
    person = get_object_or_404(User, pk=pk)
    moderation.unlink_sign_on(person)
    return done(
        request, f"{person.username} is logged out, and no longer linked to a campus account.", "person", pk
    )


def _tell_of(request: Request, mentions: list[Mention]) -> None:
    if mentions:
        advice = (
            "Open each text, and take the name out"
            if request.user.is_staff
            else "Ask an organiser to take the name out"
        )
        links = format_html_join("\n", '<a href="{1}" target="_blank">{0}</a>', mentions)
        told = format_html(
            "These texts, which the staff wrote, may still hold the name. {}:\n{}", advice, links
        )
        messages.warning(request, told)


def _erase(request: Request, person: User) -> HttpResponse:
    mentions = erasing.erase_person(person)
    if is_own := person == request.user:
        auth.logout(request)
    messages.success(request, "The account is erased.")
    _tell_of(request, mentions)
    return redirect("home" if is_own else "users")


def _erase_own_page(request: Request) -> HttpResponse:
    has_password = people.logs_in_with_password(request.user)
    context = {
        "form": (OwnPasswordForm if has_password else EraseForm).for_page(request),
        "has_password": has_password,
        "refusal": access.why_not_erase_own(request.user),
    }
    return render(request, "moderation/erase_own.html", context)


@submits(_erase_own_page)
def erase_own(request: Request) -> HttpResponse:
    person = access.erasable_person(request.user, request.user.pk)
    if people.logs_in_with_password(person):
        require_own_password(request, OwnPasswordForm.read(request)["password"])
    else:
        _require_name_typed(request, person)
    return _erase(request, person)


def _team_page(request: Request, pk: int) -> HttpResponse:
    team = get_object_or_404(teams.with_people(Author.objects.teams()), pk=pk)
    context = {
        "tab": "teams",
        "team": team,
        "bots": Bot.objects.uploaded().filter(author=team).select_related("author").order_by("pk"),
        "name_form": NameForm.for_page(request, name=team.name),
    }
    return render(request, "moderation/team.html", context)


@submits(_team_page)
def rename_team(request: Request, pk: int) -> HttpResponse:
    team, sent = get_object_or_404(Author.objects.teams(), pk=pk), NameForm.read(request)
    if sent.get("hide_name"):
        names = names_of(team)
        moderation.hide_team_name(team)
        _tell_of(request, mentions_of(names))
    elif "name" in sent:
        moderation.rename_team(team, sent["name"])
    return done(request, f"The team is called {team}.", "moderate-team", pk)


@submits(bot_page)
def delete(request: Request, pk: int) -> HttpResponse:
    bot = access.own_bot(request.user, pk)
    delete_bot(bot)
    messages.success(request, f"{bot} is deleted.")
    return redirect(reverse("bots") + ("?mine" if bot.author.includes(request.user) else ""))
