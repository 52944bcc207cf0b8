"""What holds for every page."""

from collections.abc import Callable
from typing import Any

from django.conf import settings
from django.contrib.auth.views import redirect_to_login
from django.http import HttpRequest, HttpResponse
from django.utils.deprecation import MiddlewareMixin

from arena.accounts.models import Policy

_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data:; font-src 'self'; "
    "connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
)
_ALWAYS_OPEN = {"healthz", "login", "sign-up", "link", "erased-accounts", "unknown-api-route"}
# `account.js` sets this cookie, and locks each open page whose account it no longer names.
_ACCOUNT_COOKIE = "account"

_Handler = Callable[[HttpRequest], HttpResponse]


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


class PrivateSite(MiddlewareMixin):
    """On a private site, visitors can only log in or sign up. The API checks its tokens itself."""

    def process_view(self, request: HttpRequest, *_: Any) -> HttpResponse | None:
        route = request.resolver_match
        if route is None or route.url_name in _ALWAYS_OPEN or route.namespace == "api":
            return None
        if request.user.is_authenticated or not Policy.current().is_private:
            return None
        return redirect_to_login(request.get_full_path())
