"""These rules hold for every page."""

from collections.abc import Callable
from functools import partial
from typing import Any

from django.conf import settings
from django.contrib.auth.middleware import LoginRequiredMiddleware
from django.http import HttpRequest, HttpResponse, HttpResponseBase

from arena.accounts.models import Policy

_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data:; font-src 'self'; "
    "connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
)
_IS_PUBLIC = "is_public"
# `account.js` sets this cookie, and locks each open page whose account it no longer names.
_ACCOUNT_COOKIE = "account"

_Handler = Callable[[HttpRequest], HttpResponse]
View = Callable[..., HttpResponseBase]


def content_security_policy(get_response: _Handler) -> _Handler:
    def add_header(request: HttpRequest) -> HttpResponse:
        response = get_response(request)
        response.headers["Content-Security-Policy"] = _POLICY
        return response

    return add_header


def leave_nothing_behind(get_response: _Handler) -> _Handler:
    """The next person at a shared computer gets no page of the last one's, by Back or in an open tab."""

    def protect(request: HttpRequest) -> HttpResponse:
        response = get_response(request)
        response.headers["Cache-Control"] = "no-store"
        session = response.cookies.get(settings.SESSION_COOKIE_NAME)
        if session is not None and not session.value:  # This answer ends the session.
            response.delete_cookie(_ACCOUNT_COOKIE)
        return response

    return protect


def public(view: View) -> View:
    """Opens a page to visitors, unless the site is private. `login_not_required` opens it even then."""
    opened = partial(view)  # The mark goes on a copy, since the view may also serve a page that is not open.
    setattr(opened, _IS_PUBLIC, True)
    return opened


class LoginRequired(LoginRequiredMiddleware):
    def process_view(self, request: HttpRequest, view: View, *arguments: Any) -> HttpResponseBase | None:
        # The API checks its tokens itself.
        if request.resolver_match and request.resolver_match.namespace == "api":
            return None
        to_log_in = super().process_view(request, view, *arguments)
        if to_log_in and hasattr(view, _IS_PUBLIC) and not Policy.current().is_private:
            return None
        return to_log_in
