"""Makes every route that changes something refuse a parameter that is unknown or in the wrong place.

Ninja would ignore such a parameter, and so `POST /students?preview=true` would import for real.
"""

import json
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import wraps
from typing import Any

from django.core.exceptions import RequestDataTooBig, SuspiciousOperation
from django.http import HttpRequest, HttpResponseBase, QueryDict
from django.http.multipartparser import MultiPartParserError
from ninja.errors import HttpError, ValidationError
from ninja.operation import Operation

from arena.api.common import token_required

# The keys are Ninja's names for the places that a parameter can be in.
_WORDS = {
    "path": "in the path",
    "query": "in the query string",
    "body": "in the JSON body",
    "form": "as a field of the form",
    "file": "as a file in the form",
}
_MOST_TOLD = 20

_Run = Callable[..., HttpResponseBase]


def refusing_strays(run: _Run) -> _Run:
    """Decorates a route. The check runs before Ninja's, which would only say that a member is missing."""
    operation: Operation = run.__self__  # type: ignore[attr-defined]
    if operation.methods == ["GET"]:
        return run
    places = dict(_places(operation))

    @wraps(run)
    def checked(request: HttpRequest, **arguments: Any) -> HttpResponseBase:
        try:
            strays = [(name, place) for name, place in _sent(request, places) if places.get(name) != place]
        except RequestDataTooBig as error:
            return operation.api.on_exception(request, error)
        except (MultiPartParserError, SuspiciousOperation):
            unreadable = HttpError(400, "The form is damaged, or has too many fields. Nothing was changed.")
            return operation.api.on_exception(request, unreadable)
        # Without a valid token, the route's own answer of 401 comes first.
        if not strays or not token_required(request):
            return run(request, **arguments)
        errors = [_error(name, place, places) for name, place in strays[:_MOST_TOLD]]
        return operation.api.on_exception(request, ValidationError(errors))

    return checked


def _places(operation: Operation) -> Iterator[tuple[str, str]]:
    """Yields each parameter that the route takes, with its place."""
    model: Any
    for model in operation.models:
        place = model.__ninja_param_source__
        if place == "body":
            (body,) = model.model_fields.values()
            yield from ((name, place) for name in body.annotation.model_fields)
        else:
            yield from ((name, place) for name in getattr(model, "__ninja_flatten_map__", model.model_fields))


def _sent(request: HttpRequest, places: dict[str, str]) -> Iterator[tuple[str, str]]:
    """Yields each parameter in the request, with its place. An unreadable body has an empty name."""
    yield from ((name, "query") for name in request.GET)
    if request.content_type == "multipart/form-data":
        names = [*((name, "form") for name in request.POST), *((name, "file") for name in request.FILES)]
        # Django reads a form only in a POST.
        is_unread = request.method != "POST" or "body" in places.values()
        yield from [("", "form")] if is_unread and not names else names
    elif body := request.body.strip():
        # Like Ninja, this function reads JSON whatever the content type says.
        with suppress(ValueError, RecursionError):
            if isinstance(document := json.loads(body) or {}, dict):
                yield from ((name, "body") for name in document)
                return
        if request.content_type == "application/x-www-form-urlencoded" and body[:1] not in b"{[":
            yield from ((name, "form") for name in QueryDict(body))
        elif "body" not in places.values():  # A route that takes JSON explains a bad body itself.
            yield "", "body"


def _error(name: str, place: str, places: dict[str, str]) -> dict[str, object]:
    if name in places:
        message = f"{name} belongs {_WORDS[places[name]]}, and not {_WORDS[place]}."
    else:
        names = {words: [one for one, at in places.items() if at == key] for key, words in _WORDS.items()}
        taken = "; ".join(f"{', '.join(found)} {words}" for words, found in names.items() if found)
        stray = f"has no parameter {name[:60]}" if name else "cannot read this body"
        message = f"This route {stray}. It takes {taken or 'no parameters'}."
    return {"type": "extra_forbidden", "loc": [place, name[:60]], "msg": f"{message} Nothing was changed."}
