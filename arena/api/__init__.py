"""The HTTP API, under /api/v1."""

from django.conf import settings
from django.core.exceptions import PermissionDenied, RequestDataTooBig
from django.http import Http404, HttpRequest, HttpResponse
from django.views.decorators.csrf import csrf_exempt
from ninja import NinjaAPI, Swagger
from ninja.errors import AuthenticationError

from arena.api import (
    analyses,
    assignments,
    bots,
    class_list,
    copying,
    matches,
    site,
    tables,
    teams,
    tournaments,
)
from arena.api.common import token_required
from arena.api.parameters import refusing_strays
from arena.services.errors import refused
from bots.errors import UserError

api = NinjaAPI(
    title=f"{settings.ARENA_TITLE} API",
    version="1",
    description="Public things need no account. For the rest, make a token on your account page and send "
    "`Authorization: Bearer TOKEN`. A refusal has its reason in `detail`.",
    urls_namespace="api",
    auth=token_required,
    docs=Swagger(settings={"validatorUrl": None}),
)
api.add_decorator(refusing_strays, mode="view")
# The last route of `tournaments` takes any word after an id, so other routes of that shape must come first.
for _module in (
    bots,
    assignments,
    copying,
    tournaments,
    matches,
    tables,
    analyses,
    site,
    class_list,
    teams,
):
    api.add_router("", _module.router)


def _answer(request: HttpRequest, status: int, detail: object) -> HttpResponse:
    return api.create_response(request, {"detail": str(detail)}, status=status)


@api.exception_handler(UserError)
def _refused(request: HttpRequest, error: UserError) -> HttpResponse:
    return refused(api.create_response(request, {"detail": str(error)}, status=200), error)


@api.exception_handler(AuthenticationError)
def _unknown(request: HttpRequest, _: Exception) -> HttpResponse:
    detail = "This needs a valid token: make one on your account page, and send Authorization: Bearer TOKEN."
    response = _answer(request, 401, detail)
    response["WWW-Authenticate"] = "Bearer"
    return response


@api.exception_handler(PermissionDenied)
def _forbidden(request: HttpRequest, error: Exception) -> HttpResponse:
    return _answer(request, 403, error)


@api.exception_handler(RequestDataTooBig)
def _too_big(request: HttpRequest, _: Exception) -> HttpResponse:
    return _answer(request, 413, "The request is too large. Send a large bot as a file, to POST /bots.")


@csrf_exempt
def unknown_route(request: HttpRequest) -> HttpResponse:
    return _answer(
        request, 404, "The API has no such route. /api/v1/docs lists them, with no slash at the end."
    )


@api.exception_handler(Http404)
def _missing(request: HttpRequest, error: Exception) -> HttpResponse:
    return _answer(request, 404, str(error) or "There is no such thing here.")
