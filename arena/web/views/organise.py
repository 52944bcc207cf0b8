"""These pages show organisers who may join, the accounts, and how the platform is doing."""

from django.conf import settings
from django.contrib import messages
from django.contrib.auth.models import User
from django.db.models import F
from django.db.models.functions import Lower
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.template.defaultfilters import yesno
from django.urls import reverse

from arena.accounts import links, people, sign_ons
from arena.accounts.models import Link, Policy
from arena.mail import outbox
from arena.services.access import Request
from arena.web.forms.accounts import FindForm, NewUserForm, PolicyForm
from arena.web.forms.fields import hint
from arena.web.views.common import done, page_of, submits
from bots.site.models import CodePolicy
from bots.site.searching import holding
from bots.words import counted
from engines.compiled import PLAIN_ADVICE
from tournaments.job_kinds import JobKind
from tournaments.site import queue
from tournaments.site.models import Job
from tournaments.site.workers import health

_REFUSALS_SHOWN = 20


def _policy_page(request: Request, pk: int = 0, new_link: str = "") -> HttpResponse:
    current, code = Policy.current(), CodePolicy.current()
    form = PolicyForm.for_page(
        request,
        sign_up=current.sign_up,
        private=current.is_private,
        passwords=yesno(current.wants_passwords) if settings.ARENA_PROVIDER else "",
        team_size=current.team_size,
        native_code="" if code.is_inherited else yesno(code.native_code),
        publishing=yesno(code.publishing),
    )
    context = {
        "form": form,
        "invitations": links.invitations(),
        "new_link": new_link,
        "with_password_only": sign_ons.with_password_only,
    }
    return render(request, "organise/policy.html", context)


@submits(_policy_page)
def policy(request: Request) -> HttpResponse:
    changes = PolicyForm.read(request)
    is_left_open = "sign_up" not in changes and Policy.current().sign_up == Policy.SignUp.OPEN
    told = "The settings are saved."
    if changes.get("private") and is_left_open:
        changes["sign_up"] = Policy.SignUp.INVITATION
        told += " Sign-up is now by invitation. Otherwise anyone could make an account and see the site."
    people.set_policy(**changes)
    return done(request, told, "organise")


@submits(_policy_page)
def invite(request: Request) -> HttpResponse:
    return _policy_page(request, new_link=links.make_address(request, Link.Kind.INVITATION))


@submits(_policy_page)
def withdraw_invitation(request: Request, pk: int) -> HttpResponse:
    get_object_or_404(links.invitations(), pk=pk).delete()
    return done(request, "The invitation is withdrawn.", "organise")


def _users_page(request: Request, pk: int = 0, linked: User | None = None) -> HttpResponse:
    find = FindForm(request.GET)
    named = holding(find.wanted, "username", "student__full_name")
    found = User.objects.filter(named).select_related("assistant", "student")
    context = {
        "find": find,
        "form": NewUserForm.for_page(request),
        "page": page_of(
            request, found.order_by("-is_staff", F("assistant").asc(nulls_last=True), Lower("username"))
        ),
        "linked": linked,
        "sets_password": linked and people.may_use_password(linked),
        "new_link": linked and links.make_address(request, Link.Kind.PASSWORD, linked),
    }
    return render(request, "organise/users.html", context)


@submits(_users_page)
def users(request: Request) -> HttpResponse:
    return _users_page(request, linked=people.create_user(NewUserForm.read(request)["name"]))


@submits(_users_page)
def password_link(request: Request, pk: int) -> HttpResponse:
    return _users_page(request, linked=get_object_or_404(User, pk=pk))


@submits(_users_page)
def appoint(request: Request, pk: int) -> HttpResponse:
    user = get_object_or_404(User, pk=pk)
    # The organiser comes back to the same search and page.
    back = reverse("users", query=request.GET)
    if "assistant" in request.POST:
        is_assistant = request.POST["assistant"] == "yes"
        people.set_assistant(user, is_assistant)
        state = "now" if is_assistant else "no longer"
        return done(request, f"{user.username} is {state} an assistant.", back)
    people.set_organiser(user, request.POST.get("organiser") == "yes")
    messages.success(request, f"{user.username} is {'now' if user.is_staff else 'no longer'} an organiser.")
    return redirect("home" if user == request.user and not user.is_staff else back)


def _status_page(request: Request) -> HttpResponse:
    context = {
        "status": health.status(),
        "every_kind": " ".join(JobKind),
        "plain_advice": PLAIN_ADVICE,
        "mail": outbox.health(),
        "refused_mail": outbox.refused()
        .select_related("user__student", "contest")
        .order_by("-since")[:_REFUSALS_SHOWN],
    }
    return render(request, "organise/status.html", context)


@submits(_status_page)
def status(request: Request) -> HttpResponse:
    """The form retries one job. If it names none, it retries all jobs that were set aside."""
    jobs = [hint(request.POST, "job")] if "job" in request.POST else Job.objects.values_list("pk", flat=True)
    count = queue.retry(jobs)
    return done(request, f"{counted(count, 'job')} went back into the queue.", "status")


@submits(_status_page)
def retry_mail(request: Request) -> HttpResponse:
    return done(request, f"{counted(outbox.retry_refused(), 'mail')} will be sent again.", "status")
