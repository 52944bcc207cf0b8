from django.contrib.auth.decorators import login_not_required
from django.db import DatabaseError
from django.http import HttpRequest, HttpResponse
from django.urls import include, path, re_path

from arena.api import api, unknown_route
from arena.web.views import errors
from bots.site import disk
from tournaments.site.models import SiteGame


def healthz(request: HttpRequest) -> HttpResponse:
    try:
        SiteGame.objects.exists()
        problem = disk.problem()
    except DatabaseError as error:
        problem = disk.cause_of(error) or "The database is out of reach."
    return HttpResponse(f"{problem or 'ok'}\n", content_type="text/plain", status=503 if problem else 200)


handler400, handler500 = errors.bad_request, errors.server_error

urlpatterns = [
    path("healthz", login_not_required(healthz), name="healthz"),
    path("api/v1/", api.urls),
    re_path("^api/", login_not_required(unknown_route), name="unknown-api-route"),
    path("", include("arena.web.urls")),
    path("", include("arena.web.shortened")),
]
