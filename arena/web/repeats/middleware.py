"""This middleware acts before the CSRF check, which a repeat would fail once the first form has logged in."""

import hashlib
import json
import time
from collections.abc import Callable
from contextlib import suppress
from datetime import datetime, timedelta

from django.conf import settings
from django.db import DatabaseError, IntegrityError, transaction
from django.db.models.functions import Coalesce
from django.http import HttpRequest, HttpResponse, HttpResponseRedirect
from django.utils import timezone
from django.utils.crypto import salted_hmac
from django.views.decorators.csrf import csrf_protect
from django_htmx.http import HttpResponseClientRedirect

from arena.accounts.models import SentForm
from arena.operations.receipts import received_at
from arena.web.repeats import FIELD
from arena.web.views.accounts import log_in
from arena.web.views.errors import explained
from tournaments.site.models import Tournament

# If the first request takes longer than this, its server has probably been stopped.
PATIENCE = timedelta(seconds=90)
_LOOK_SECONDS = 0.05
_CHANGED_NOTHING = "changed_nothing"


def changed_nothing(response: HttpResponse) -> HttpResponse:
    """Marks the answer to a form that only asked to be shown something, so that a reload asks afresh."""
    setattr(response, _CHANGED_NOTHING, True)
    return response


class DoFormsOnce:
    def __init__(self, get_response: Callable[[HttpRequest], HttpResponse]) -> None:
        self._get_response = get_response

    def __call__(self, request: HttpRequest) -> HttpResponse:
        if request.method != "POST" or request.path.startswith("/api/") or not request.POST.get(FIELD):
            return self._get_response(request)
        digest, received = _digest_of(request), received_at(request)
        while True:
            first = SentForm.objects.filter(pk=digest).first()
            if first is None:
                if _claim(digest, received):
                    return self._do(request, digest)
            elif first.is_answered or timezone.now() > first.claimed_at + PATIENCE:
                break
            else:
                time.sleep(_LOOK_SECONDS)
        if _has_cutoff_between(received, first.received_at):
            # A twin overtook this request, but came too late. Doing both is better than missing a deadline.
            return self._get_response(request)
        return _repeat(request, first)

    def _do(self, request: HttpRequest, digest: str) -> HttpResponse:
        was_logged_in = request.user.is_authenticated
        response, claimed = self._get_response(request), SentForm.objects.filter(pk=digest)
        # What was done must be told, even if the disk has filled up since.
        with suppress(DatabaseError):
            # A visitor's form leaves nothing stored, or anyone could fill the table.
            if _was_done(response) and (was_logged_in or request.user.is_authenticated):
                leads_to = response.get("Location") or response.get("HX-Redirect", "")
                claimed.update(is_answered=True, leads_to=leads_to)
            else:
                claimed.delete()
        return response


def _digest_of(request: HttpRequest) -> str:
    """The digest gives no password away, since the `once` field is stored nowhere."""
    files = []
    for name, sent in request.FILES.lists():
        for file in sent:
            content = hashlib.sha256()
            for chunk in file.chunks():
                content.update(chunk)
            file.seek(0)
            files.append((name, file.name, content.hexdigest()))
    whole = json.dumps([request.get_full_path(), list(request.POST.lists()), files])
    return salted_hmac("arena.once", whole, algorithm="sha256").hexdigest()


def _claim(digest: str, received: datetime) -> bool:
    """Returns False if the request's twin has claimed the form first."""
    # An older form's session has ended, and the next log-in makes the form fail the CSRF check.
    expiry = timezone.now() - timedelta(seconds=settings.SESSION_COOKIE_AGE)
    try:
        with transaction.atomic():
            SentForm.objects.filter(claimed_at__lt=expiry).delete()
            SentForm.objects.create(digest=digest, received_at=received)
    except IntegrityError:
        return False
    return True


def _was_done(response: HttpResponse) -> bool:
    """A refused form may be sent again, since the reason may pass."""
    return response.status_code < 400 and not hasattr(response, _CHANGED_NOTHING)


def _has_cutoff_between(earlier: datetime, later: datetime) -> bool:
    cutoffs = Tournament.objects.annotate(until=Coalesce("deadline", "starts_at"))
    # This leaves out a tournament that the twin has made, or whose cutoff the twin has set by starting it.
    waited_for = cutoffs.filter(created_at__lt=earlier, until__gt=earlier, until__lt=later)
    return earlier < later and waited_for.exists()


def _repeat(request: HttpRequest, first: SentForm) -> HttpResponse:
    if request.user.is_anonymous and {"name", "password"} <= request.POST.keys():
        # The browser has missed the answer that logged it in, so this counts as an ordinary log-in.
        answer = csrf_protect(log_in)(request)
        if request.user.is_anonymous:
            return answer
    is_in_place = "HX-Request" in request.headers
    if first.leads_to and request.user.is_authenticated:
        return (HttpResponseClientRedirect if is_in_place else HttpResponseRedirect)(first.leads_to)
    if first.is_answered:
        title = "That is done already"
        text = (
            "You sent this form twice, and the site acted on it only once. "
            "A token or a link is shown only the first time."
        )
    else:
        title = "That was sent already"
        text = "You sent this form before, and the site cannot tell whether that worked."
    text += " Open the page again to see the result, or to send a new form."
    way_on = request.get_full_path() if request.user.is_authenticated else ""
    return explained(request, 409, title, text, way_on)
