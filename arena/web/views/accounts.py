"""Signing up, logging in, and a person's own account."""

from django.contrib import auth, messages
from django.contrib.auth.forms import PasswordChangeForm
from django.contrib.auth.models import User
from django.contrib.auth.views import LogoutView
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.http import url_has_allowed_host_and_scheme
from django.views.decorators.cache import never_cache

from arena.accounts import links, people, tokens
from arena.accounts.access import Request, Role, requires
from arena.accounts.models import Link
from arena.accounts.throttle import Rate
from arena.api.errors import refused
from arena.web.forms.accounts import LogInForm, SetPasswordForm, SignUpForm, TokenForm
from arena.web.log_in_reasons import why_log_in
from arena.web.once.middleware import changed_nothing
from arena.web.views.common import submits
from bots.errors import UserError
from bots.site import removed_names


def _address(request: HttpRequest) -> str:
    return str(request.META.get("REMOTE_ADDR", ""))


def _enter(request: HttpRequest, user: User, otherwise: str) -> HttpResponse:
    auth.login(request, user)
    wanted = request.GET.get("next", "")
    is_ours = wanted.startswith("/") and url_has_allowed_host_and_scheme(wanted, allowed_hosts=None)
    return redirect(wanted if is_ours else otherwise)


def _log_in_page(request: HttpRequest) -> HttpResponse:
    context = {"form": LogInForm.to_show(request), "reason": why_log_in(request)}
    return render(request, "accounts/login.html", context)


@never_cache
@submits(_log_in_page)
def log_in(request: HttpRequest) -> HttpResponse:
    sent, address = LogInForm(request.POST).checked(), _address(request)
    Rate.LOG_IN_BY_ADDRESS.spend(address)
    named = people.find_user(sent["name"])
    renamed = None if named else removed_names.author_once_called(sent["name"])
    known = renamed.user if renamed else named
    # By the account, so that another spelling of its name earns no more guesses.
    account = f"{known.username if known else sent['name'].casefold()} {address}"
    Rate.LOG_IN_BY_NAME.spend(account)
    user = auth.authenticate(request, username=known.username if known else "", password=sent["password"])
    if known and not known.is_active and known.check_password(sent["password"]):
        raise UserError("An organiser has suspended this account.")
    if user and renamed:
        raise UserError(f"An organiser has changed your name to {user.username}. Log in with that.")
    if user is None:
        raise UserError(
            "That name and password do not match. An organiser can give you a link to set a new one."
        )
    Rate.LOG_IN_BY_ADDRESS.refund(address)
    Rate.LOG_IN_BY_NAME.refund(account)
    return _enter(request, user, "home")


def _log_out_page(request: HttpRequest) -> HttpResponse:
    """It only asks, or any link could log its reader out."""
    return render(request, "accounts/logout.html") if request.user.is_authenticated else redirect("home")


@never_cache
@submits(_log_out_page)
def log_out(request: HttpRequest) -> HttpResponse:
    was_logged_in = request.user.is_authenticated
    response = LogoutView.as_view()(request)
    return response if was_logged_in else changed_nothing(response)


def _new_account(request: HttpRequest, link: Link | None = None) -> User:
    Rate.SIGN_UP.spend(_address(request))
    sent = SignUpForm(request.POST).checked()
    return people.sign_up(sent["name"], sent["password"], link)


def _sign_up_page(request: HttpRequest) -> HttpResponse:
    context = {"form": SignUpForm.to_show(request), "reason": why_log_in(request)}
    return render(request, "accounts/sign_up.html", context)


@never_cache
@submits(_sign_up_page)
def sign_up(request: HttpRequest) -> HttpResponse:
    return _enter(request, _new_account(request), "write")


def _link_page(request: HttpRequest, secret: str) -> HttpResponse:
    try:
        link = links.find_link(secret)
    except UserError as error:
        return refused(render(request, "accounts/dead_link.html", {"reason": error}), error)
    return render(request, "accounts/sign_up.html", {"link": link, "form": SignUpForm.to_show(request)})


@never_cache
@submits(_link_page)
def follow_link(request: HttpRequest, secret: str) -> HttpResponse:
    """Django's Referrer-Policy of same-origin keeps the secret in this address from other hosts."""
    link = links.find_link(secret)
    if link.kind == Link.Kind.PASSWORD:
        user, revoked = people.set_password(link, SetPasswordForm(request.POST).checked()["password"])
        told = f"API tokens made before this link are revoked ({revoked}). Your account page makes new ones."
        messages.success(request, f"Your password is set. {told if revoked else ''}".strip())
        return _enter(request, user, "home")
    return _enter(
        request, _new_account(request, link), "organise" if link.kind == Link.Kind.FOUNDER else "write"
    )


@never_cache
@requires(Role.MEMBER)
def account(request: Request, pk: int = 0, new_token: str = "") -> HttpResponse:
    context = {
        "tokens": request.user.tokens.order_by("pk"),
        "new_token": new_token,
        "form": TokenForm.to_show(request),
    }
    return render(request, "accounts/account.html", context)


@requires(Role.MEMBER)
@submits(account)
def change_password(request: Request) -> HttpResponse:
    # Whoever finds a browser left open must not get to guess without limit.
    guesser = f"{request.user.username} {_address(request)}"
    Rate.LOG_IN_BY_NAME.spend(guesser)
    form = PasswordChangeForm(request.user, request.POST)
    if not form.is_valid():
        raise UserError(" ".join(str(error) for errors in form.errors.values() for error in errors))
    Rate.LOG_IN_BY_NAME.refund(guesser)
    auth.update_session_auth_hash(request, form.save())
    messages.success(request, "Your password is changed, and your other sessions have ended.")
    return redirect("account")


@requires(Role.MEMBER)
@submits(account)
def make_token(request: Request) -> HttpResponse:
    _, secret = tokens.make_token(request.user, TokenForm(request.POST).checked()["label"])
    return account(request, new_token=secret)


@requires(Role.MEMBER)
@submits(account)
def revoke_token(request: Request, pk: int) -> HttpResponse:
    get_object_or_404(request.user.tokens, pk=pk).delete()
    messages.success(request, "The token is revoked.")
    return redirect("account")
