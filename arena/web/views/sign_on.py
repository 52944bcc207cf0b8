"""These pages send a person to the campus's provider, and take them in when they come back."""

import logging
import time
from collections.abc import Callable
from dataclasses import astuple
from functools import wraps
from typing import cast
from urllib.parse import urlencode

from django.contrib import messages
from django.contrib.auth.models import User
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render

from arena.accounts import people, provider, sign_ons
from arena.accounts.models import Link
from arena.accounts.sign_ons import Identity, SignOnFailed
from arena.accounts.throttle import Rate
from arena.services import logging_in, signing_on
from arena.services.access import Request
from arena.services.errors import refused
from arena.web.forms.accounts import NewUserForm, OwnPasswordForm
from arena.web.views.accounts import HAS_SIGNED_ON, account, client_of, enter, require_own_password
from arena.web.views.common import done, submits
from bots.errors import UserError

# The session keeps where the person was going, and then who they are until they have taken the last step.
_PLANS, _IDENTITY = "sign_on_plans", "sign_on_identity"
_LAST_STEP_SECONDS = 600

_View = Callable[[HttpRequest], HttpResponse]
logger = logging.getLogger(__name__)


def _explains_failures(view: _View) -> _View:
    @wraps(view)
    def explaining(request: HttpRequest) -> HttpResponse:
        sign_ons.configured()
        try:
            return view(request)
        except UserError as error:
            # Anyone can write the detail, in the address of this page. So only the log gets it, in quotes.
            detail = f" {error.detail!r:.500}" if isinstance(error, SignOnFailed) else ""
            logger.warning("A sign-on failed. %s%s", error, detail)
            context = {"reason": error, "plans": urlencode(request.session.get(_PLANS, {}))}
            return refused(render(request, "accounts/sign_on_failed.html", context), error)

    return explaining


@_explains_failures
def begin(request: HttpRequest) -> HttpResponse:
    """`?next=` is the page to go on to, and `?invitation=` the secret of an invitation."""
    Rate.SIGN_ON.spend(client_of(request))
    request.session[_PLANS] = {
        name: request.GET[name] for name in ("next", "invitation") if name in request.GET
    }
    return provider.send_there(request)


@_explains_failures
def come_back(request: HttpRequest) -> HttpResponse:
    identity = provider.who_came_back(request)
    if request.user.is_anonymous:
        if user := signing_on.account_of(identity):
            return _enter(request, user, "home")
        signing_on.require_welcome(identity, _invitation(request))
    elif sign_ons.current().filter(pk=identity.digest, user=request.user).exists():
        return _enter(request, request.user, "home")
    request.session[_IDENTITY] = [time.time(), *astuple(identity)]
    return redirect("finish-sign-on")


def _enter(request: HttpRequest, user: User, otherwise: str) -> HttpResponse:
    request.session.pop(_IDENTITY, None)
    request.session[HAS_SIGNED_ON] = True
    if user.last_login is None and hasattr(user, "student"):
        messages.success(
            request, f"Welcome. Others see you as {user.username}, and only the staff see your real name."
        )
    return enter(request, user, otherwise, request.session.pop(_PLANS, {}).get("next", ""))


def _invitation(request: HttpRequest) -> Link | None:
    secret = request.session.get(_PLANS, {}).get("invitation")
    link = logging_in.find_link(secret) if secret else None
    return link if link and link.kind == Link.Kind.INVITATION else None


def _identity(request: HttpRequest) -> Identity:
    signed_on_at, *identity = request.session.get(_IDENTITY, [0])
    if time.time() > signed_on_at + _LAST_STEP_SECONDS:
        raise UserError("This sign-on was finished already, or has expired. Start again.")
    return Identity(*identity)


@_explains_failures
def _last_step_page(request: HttpRequest) -> HttpResponse:
    if request.user.is_authenticated and _IDENTITY not in request.session:  # The Back button leads here.
        return redirect("account")
    identity = _identity(request)
    if request.user.is_anonymous:
        context = {"form": NewUserForm.for_page(request), "reason": signing_on.why_unlisted(identity)}
        return render(request, "accounts/choose_name.html", context)
    has_password = people.logs_in_with_password(request.user)
    asked = {"form": OwnPasswordForm.for_page(request), "has_password": has_password, "identity": identity}
    return render(request, "accounts/link_sign_on.html", asked)


@submits(_last_step_page)
def finish(request: HttpRequest) -> HttpResponse:
    """A newcomer chooses a name. Someone who is logged in confirms, since any other site can begin a link."""
    sign_ons.configured()
    identity = _identity(request)
    if request.user.is_anonymous:
        name = NewUserForm.read(request)["name"]
        Rate.SIGN_UP.spend(client_of(request))
        return _enter(request, signing_on.sign_up(identity, name, _invitation(request)), "write")
    require_own_password(cast(Request, request), OwnPasswordForm.read(request)["password"])
    signing_on.link(identity, request.user)
    del request.session[_IDENTITY]
    return done(request, "You can now log in with your campus account.", "account")


@submits(account)
def unlink(request: Request) -> HttpResponse:
    if not people.logs_in_with_password(request.user):
        raise UserError("Your campus account is your only way to log in, so it stays linked.")
    request.user.sign_ons.all().delete()
    return done(request, "Your campus account is no longer linked.", "account")
