"""These pages let a person sign up, log in, and look after their own account."""

import re

from django.contrib import auth, messages
from django.contrib.auth.models import User
from django.contrib.auth.views import LogoutView
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.http import url_has_allowed_host_and_scheme

from arena.accounts import links, people, sign_ons, tokens
from arena.accounts.models import Link
from arena.accounts.throttle import Rate
from arena.course import addresses
from arena.mail import outbox
from arena.services import logging_in
from arena.services.access import Request
from arena.services.errors import refused
from arena.web.forms.accounts import (
    AddressForm,
    ChangePasswordForm,
    LogInForm,
    NoticesForm,
    SetPasswordForm,
    SignUpForm,
    TokenForm,
)
from arena.web.log_in_reasons import why_log_in
from arena.web.views.common import done, submits
from bots.errors import UserError
from bots.words import counted

# A session holds this key if it began with the campus sign-on.
HAS_SIGNED_ON = "has_signed_on"


def client_of(request: HttpRequest) -> str:
    """Returns the network address that the request came from."""
    return str(request.META.get("REMOTE_ADDR", ""))


def require_own_password(request: Request, password: str) -> None:
    """Guards an action that would give someone at an open browser a lasting way in."""
    if people.logs_in_with_password(request.user):
        logging_in.require_own_password(request.user, password, client_of(request))


def _what_ended(tokens_revoked: int) -> str:
    ended = "You are logged out everywhere else, and your old password links no longer work."
    revoked = f"This also revoked {counted(tokens_revoked, 'API token')}. Make new ones on your account page."
    return f"{ended} {revoked}" if tokens_revoked else ended


def enter(request: HttpRequest, user: User, otherwise: str, wanted: str = "") -> HttpResponse:
    """Logs the person in, and goes on to the page that they wanted."""
    auth.login(request, user)
    wanted = wanted or request.GET.get("next", "")
    is_ours = wanted.startswith("/") and url_has_allowed_host_and_scheme(wanted, allowed_hosts=None)
    return redirect(wanted if is_ours else otherwise)


def _log_in_page(request: HttpRequest) -> HttpResponse:
    context = {"form": LogInForm.for_page(request), "reason": why_log_in(request)}
    return render(request, "accounts/login.html", context)


@submits(_log_in_page)
def log_in(request: HttpRequest) -> HttpResponse:
    sent = LogInForm.read(request)
    return enter(
        request, logging_in.owner_of_password(sent["name"], sent["password"], client_of(request)), "home"
    )


def _log_out_page(request: HttpRequest) -> HttpResponse:
    """A GET only asks, since otherwise any link could log its reader out."""
    return render(request, "accounts/logout.html") if request.user.is_authenticated else redirect("home")


@submits(_log_out_page)
def log_out(request: HttpRequest) -> HttpResponse:
    has_signed_on = request.session.get(HAS_SIGNED_ON)
    response = LogoutView.as_view()(request)
    if has_signed_on:
        messages.warning(
            request, "Your campus account is still logged in. On a shared computer, log out there too."
        )
    return response


def _new_account(request: HttpRequest, link: Link | None = None) -> User:
    sent = SignUpForm.read(request)
    Rate.SIGN_UP.spend(client_of(request))
    return people.sign_up(sent["name"], sent["password"], link)


def _sign_up_page(request: HttpRequest) -> HttpResponse:
    context = {"form": SignUpForm.for_page(request), "reason": why_log_in(request)}
    return render(request, "accounts/sign_up.html", context)


@submits(_sign_up_page)
def sign_up(request: HttpRequest) -> HttpResponse:
    return enter(request, _new_account(request), "write")


def _link_page(request: HttpRequest, secret: str) -> HttpResponse:
    try:
        link = logging_in.find_link(secret)
    except UserError as error:
        return refused(render(request, "accounts/dead_link.html", {"reason": error}), error)
    if link.user and not people.may_use_password(link.user):
        return render(request, "accounts/log_in_once.html", {"link": link})
    form = (SetPasswordForm if link.kind == Link.Kind.PASSWORD else SignUpForm).for_page(request)
    return render(request, "accounts/sign_up.html", {"link": link, "secret": secret, "form": form})


@submits(_link_page)
def follow_link(request: HttpRequest, secret: str) -> HttpResponse:
    """Django's Referrer-Policy of same-origin keeps the secret in this address from other hosts."""
    link = logging_in.find_link(secret)
    if link.user and not people.may_use_password(link.user):
        links.use_up(link)
        return enter(request, link.user, "account")
    if link.kind == Link.Kind.PASSWORD:
        is_reset = link.user and link.user.has_usable_password()
        user, revoked = people.set_password(link, SetPasswordForm.read(request)["password"])
        then = _what_ended(revoked) if is_reset or revoked else f"Next time, log in as {user.username}."
        messages.success(request, f"Your password is set. {then}")
        return enter(request, user, "home")
    user = _new_account(request, link)
    return enter(request, user, "organise" if user.is_staff else "write")


def account(request: Request, pk: int = 0, new_token: str = "") -> HttpResponse:
    context = {
        "has_password": people.logs_in_with_password(request.user),
        "may_use_password": people.may_use_password(request.user),
        "is_linked": sign_ons.has_sign_on(request.user),
        "address": addresses.address_of(request.user),
        "address_is_listed": bool(addresses.listed_address(request.user)),
        "address_letter": outbox.unconfirmed(request.user),
        "address_form": AddressForm.for_page(request),
        "notices_form": NoticesForm.for_page(request, None, **outbox.wanted_notices(request.user)),
        "tokens": request.user.tokens.order_by("pk"),
        "new_token": new_token,
        "form": TokenForm.for_page(request),
        "password_form": ChangePasswordForm.for_page(request),
    }
    return render(request, "accounts/account.html", context)


@submits(account)
def change_password(request: Request) -> HttpResponse:
    # Whoever finds a browser left open must not get to guess without limit.
    guesser = logging_in.guesses_at(request.user, client_of(request))
    Rate.LOG_IN_BY_NAME.spend(guesser)
    password = ChangePasswordForm.read(request, user=request.user)["new_password1"]
    Rate.LOG_IN_BY_NAME.refund(guesser)
    revoked = people.change_password(request.user, password)
    auth.update_session_auth_hash(request, request.user)
    return done(request, f"Your password is changed. {_what_ended(revoked)}", "account")


@submits(account)
def make_token(request: Request) -> HttpResponse:
    _, secret = tokens.make_token(request.user, TokenForm.read(request)["label"])
    return account(request, new_token=secret)


@submits(account)
def revoke_token(request: Request, pk: int) -> HttpResponse:
    get_object_or_404(request.user.tokens, pk=pk).delete()
    return done(request, "The token is revoked.", "account")


def erased_accounts(request: HttpRequest) -> JsonResponse:
    """Tells a browser which of the accounts that it keeps drafts for are gone.

    Each is named by its `browser_key`, or by its id if its drafts were stored under that.
    """
    keys = [key for key in request.GET.getlist("key") if re.fullmatch(r"[0-9]{1,18}(-[0-9]+)?", key)]
    users = User.objects.filter(pk__in=[key.partition("-")[0] for key in keys])
    living = {key for user in users for key in (people.browser_key(user), str(user.pk))}
    return JsonResponse({"erased": [key for key in keys if key not in living]})
