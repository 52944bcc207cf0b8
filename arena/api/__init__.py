"""The HTTP API, under /api/v1."""

from typing import Any

from django.conf import settings
from django.core.exceptions import PermissionDenied, RequestDataTooBig
from django.http import Http404, HttpRequest, HttpResponse
from django.views.decorators.csrf import csrf_exempt
from ninja import NinjaAPI, Swagger
from ninja.errors import AuthenticationError
from ninja.openapi.schema import OpenAPISchema

from arena.api import (
    analyses,
    assignments,
    bots,
    class_list,
    copying,
    matches,
    overview,
    site,
    tables,
    teams,
    tournaments,
)
from arena.api.common import token_required
from arena.api.parameters import refusing_strays
from arena.services.errors import refused
from bots.errors import UserError


class _Api(NinjaAPI):
    def get_openapi_schema(self, **options: Any) -> OpenAPISchema:
        """A route's summary is its docstring's first paragraph. Ninja would use the function's name."""
        schema = super().get_openapi_schema(**options)
        for methods in schema["paths"].values():
            for route in methods.values():
                route["summary"], _, route["description"] = route.get("description", "").partition("\n\n")
        return schema


api = _Api(
    title=f"{settings.ARENA_TITLE} API",
    version="1",
    description=overview.DESCRIPTION,
    openapi_extra={"tags": [{"name": tag} for tag in overview.TAGS]},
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
    detail = (
        "This request needs a valid token. Make a token on your account page, and send it in the header "
        "Authorization: Bearer TOKEN."
    )
    response = _answer(request, 401, detail)
    response["WWW-Authenticate"] = "Bearer"
    return response


@api.exception_handler(PermissionDenied)
def _forbidden(request: HttpRequest, error: Exception) -> HttpResponse:
    return _answer(request, 403, error)


@api.exception_handler(RequestDataTooBig)
def _too_big(request: HttpRequest, _: Exception) -> HttpResponse:
    return _answer(request, 413, "The request is too large. Upload a large bot as a file, with POST /bots.")


@csrf_exempt
def unknown_route(request: HttpRequest) -> HttpResponse:
    return _answer(
        request, 404, "The API has no such route. /api/v1/docs lists the routes. No route ends in a slash."
    )


@api.exception_handler(Http404)
def _missing(request: HttpRequest, error: Exception) -> HttpResponse:
    return _answer(request, 404, str(error) or "This does not exist, or you may not see it. Check the id.")
