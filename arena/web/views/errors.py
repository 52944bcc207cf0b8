"""These pages are for requests that no view could answer. They need no database."""

import logging
import sys

from django.conf import settings
from django.core.exceptions import DisallowedHost, RequestDataTooBig
from django.db import InterfaceError, OperationalError
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.middleware.csrf import REASON_BAD_ORIGIN
from django.template.loader import render_to_string
from django.utils.log import log_response
from django.views import defaults
from django.views.csrf import csrf_failure

from bots.limits import describe_size
from bots.site import disk


def explained(request: HttpRequest, status: int, title: str, text: str, way_on: str = "") -> HttpResponse:
    """`way_on` is the address of a page to offer."""
    if request.path.startswith("/api/"):
        return JsonResponse({"detail": text}, status=status)
    # htmx puts the answer inside the page that asked.
    template = "parts/test.html" if "HX-Request" in request.headers else "refusal.html"
    context = {"status": status, "title": title, "error": text, "way_on": way_on}
    return HttpResponse(render_to_string(template, context), status=status)


def _is_from_database(error: BaseException | None) -> bool:
    """Tells whether a database that cannot be used raised this error, or an error that led to it."""
    if error is None:
        return False
    # SQLite reports a wrong query as an operational error too, and that is a bug with a traceback.
    if getattr(error.__cause__, "sqlite_errorname", "") == "SQLITE_ERROR":
        return False
    is_outage = isinstance(error, OperationalError | InterfaceError)
    return is_outage or _is_from_database(error.__cause__ or error.__context__)


def _outage(request: HttpRequest, error: BaseException | None) -> HttpResponse | None:
    if cause := disk.cause_of(error):
        response = explained(request, 503, "The disk is full", cause)
    elif _is_from_database(error):
        text = "The site cannot reach its database just now. Try again in a minute."
        response = explained(request, 503, "The database is not available", text)
    else:
        return None
    response["Retry-After"] = 60
    # This line takes the place of Django's traceback, which every request of the outage would repeat.
    log_response("%s failed: %s", request.path, str(error), response=response, request=request)
    return response


def bad_request(request: HttpRequest, exception: Exception) -> HttpResponse:
    if isinstance(exception, RequestDataTooBig):
        form, upload = settings.DATA_UPLOAD_MAX_MEMORY_SIZE, settings.ARENA_UPLOAD_LIMITS.upload_bytes
        text = (
            f"A form, such as the editor, can send {describe_size(form)} at most, so nothing was stored. "
            f"Save your code as a file and upload the file. An upload may be up to {describe_size(upload)}."
        )
        return explained(request, 413, "That is too much text for a form", text)
    if isinstance(exception, DisallowedHost):
        advice = "If that is your site, check ARENA_URL and ARENA_ALLOWED_HOSTS."
        logging.getLogger(__name__).warning("Refused the host %r. %s", request.headers.get("Host"), advice)
    # Django reports a session that cannot be saved as a bad request.
    return _outage(request, exception) or defaults.bad_request(request, exception)


def refused_form(request: HttpRequest, reason: str = "") -> HttpResponse:
    """Reloading cures a form that has expired, but not one that was opened at the wrong address."""
    if reason != REASON_BAD_ORIGIN % request.headers.get("Origin"):
        return csrf_failure(request, reason)
    advice = (
        f"Open the site at {settings.ARENA_URL} and send the form again."
        if settings.ARENA_URL
        else "If you run this site, set ARENA_URL to its public address, and restart the site."
    )
    return explained(request, 403, "That form came from the wrong address", f"Nothing was changed. {advice}")


def wrong_method(request: HttpRequest) -> HttpResponse:
    text = "Nothing was changed. Pages accept only GET and POST. Scripts should use the API under /api/v1."
    response = explained(request, 405, "A page cannot do that", text)
    response["Allow"] = "GET, HEAD, POST"
    return response


def server_error(request: HttpRequest) -> HttpResponse:
    """Django calls this for a failure in a view, in a route of the API, in middleware or in an error page."""
    return _outage(request, sys.exception()) or defaults.server_error(request)
