"""It stands outside the session and the CSRF check, since a log-in's first answer has changed both."""

import hashlib
import json
import time
from collections.abc import Callable
from contextlib import suppress
from datetime import datetime, timedelta
from typing import TypeVar

from django.conf import settings
from django.db import DatabaseError, IntegrityError, transaction
from django.db.models.functions import Coalesce
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.template.loader import render_to_string
from django.urls import reverse
from django.utils import timezone
from django.utils.crypto import salted_hmac

from arena.accounts.models import SentForm
from arena.operations.receipts import received_at
from arena.web.once import FIELD
from arena.web.once.answers import Answer
from tournaments.site.models import Tournament

ANSWER_LIFETIME = timedelta(minutes=10)
# Longer than this, and the server that had the first has probably been stopped.
PATIENCE = timedelta(seconds=90)
_LOOK_SECONDS = 0.05
_CHANGED_NOTHING = "changed_nothing"
_TAKES_FORMS = "takes_forms"

_Response = TypeVar("_Response", bound=HttpResponseBase)
_View = TypeVar("_View", bound=Callable[..., HttpResponse])


def takes_forms(view: _View) -> _View:
    """Only such a view's answers are kept. Or any visitor could fill the disk with copies of a download."""
    setattr(view, _TAKES_FORMS, True)
    return view


def changed_nothing(response: _Response) -> _Response:
    """Marks the answer to a form that only asked to be shown something, so that a reload asks afresh."""
    setattr(response, _CHANGED_NOTHING, True)
    return response


class Once:
    def __init__(self, get_response: Callable[[HttpRequest], HttpResponse]) -> None:
        self._get_response = get_response

    def __call__(self, request: HttpRequest) -> HttpResponseBase:
        if request.method != "POST" or request.path.startswith("/api/") or not request.POST.get(FIELD):
            return self._get_response(request)
        key, received = _key_of(request), received_at(request)
        digest = hashlib.sha256(key).hexdigest()
        while True:
            first = SentForm.objects.filter(pk=digest).first()
            if first is None:
                if _claim(digest, received):
                    return self._do(request, digest, key)
            elif first.is_answered or timezone.now() > first.claimed_at + PATIENCE:
                break
            else:
                time.sleep(_LOOK_SECONDS)
        if _has_cutoff_between(received, first.received_at):
            # Its twin overtook it, and came too late. Doing it twice is better than missing a deadline.
            return self._get_response(request)
        return _repeat(request, first, key)

    def _do(self, request: HttpRequest, digest: str, key: bytes) -> HttpResponse:
        response, claimed = self._get_response(request), SentForm.objects.filter(pk=digest)
        # What was done must be told, even if the disk has filled up since.
        with suppress(DatabaseError):
            if _was_done(request, response):
                claimed.update(is_answered=True, answer=Answer.of(request, response).encrypted(key))
            else:
                claimed.delete()
        return response


def _key_of(request: HttpRequest) -> bytes:
    """It cannot be guessed without the `once` field, which is stored nowhere."""
    files = []
    for name, sent in request.FILES.lists():
        for file in sent:
            content = hashlib.sha256()
            for chunk in file.chunks():
                content.update(chunk)
            file.seek(0)
            files.append((name, file.name, content.hexdigest()))
    whole = json.dumps([request.get_full_path(), list(request.POST.lists()), files])
    return salted_hmac("arena.once", whole, algorithm="sha256").digest()


def _claim(digest: str, received: datetime) -> bool:
    """False if its twin was faster."""
    try:
        with transaction.atomic():
            _forget_old_forms()
            SentForm.objects.create(digest=digest, received_at=received)
    except IntegrityError:
        return False
    return True


def _forget_old_forms() -> None:
    now = timezone.now()
    # By then its session has ended, and the next log-in makes the form fail the CSRF check.
    SentForm.objects.filter(claimed_at__lt=now - timedelta(seconds=settings.SESSION_COOKIE_AGE)).delete()
    SentForm.objects.filter(claimed_at__lt=now - ANSWER_LIFETIME, answer__isnull=False).update(answer=None)


def _was_done(request: HttpRequest, response: HttpResponse) -> bool:
    """A form that was refused may be sent again as it is, since the reason may pass."""
    if not (request.resolver_match and hasattr(request.resolver_match.func, _TAKES_FORMS)):
        return False
    is_sent_to_log_in = response.get("Location", "").startswith(f"{reverse('login')}?")
    return response.status_code < 400 and not (is_sent_to_log_in or hasattr(response, _CHANGED_NOTHING))


def _has_cutoff_between(earlier: datetime, later: datetime) -> bool:
    cutoffs = Tournament.objects.annotate(until=Coalesce("deadline", "starts_at"))
    # Neither one that the twin has made, nor one whose cutoff it has set by starting it.
    waited_for = cutoffs.filter(created_at__lt=earlier, until__gt=earlier, until__lt=later)
    return earlier < later and waited_for.exists()


def _repeat(request: HttpRequest, first: SentForm, key: bytes) -> HttpResponseBase:
    if first.answer and timezone.now() < first.claimed_at + ANSWER_LIFETIME:
        answer = Answer.decrypted(bytes(first.answer), key)
        if answer.is_for(request):
            return answer.response()
    if first.is_answered:
        title, text = "That is done already", "This form was sent before, so nothing was done a second time."
    else:
        title, text = "That was sent already", "This form was sent before, and may or may not have been done."
    context = {
        "status": 409,
        "title": title,
        "error": f"{text} Open the page afresh to see how things stand, or to do it again.",
        "way_on": request.get_full_path(),
    }
    template = "parts/test.html" if "HX-Request" in request.headers else "refusal.html"
    return HttpResponse(render_to_string(template, context), status=409)
