from django.db import DatabaseError
from django.http import HttpRequest, HttpResponse
from django.urls import include, path, re_path

from arena.api import api, unknown_route
from tournaments.site.models import SiteGame


def healthz(request: HttpRequest) -> HttpResponse:
    try:
        SiteGame.objects.exists()
    except DatabaseError:
        return HttpResponse("The database is out of reach.\n", content_type="text/plain", status=503)
    return HttpResponse("ok\n", content_type="text/plain")


urlpatterns = [
    path("healthz", healthz, name="healthz"),
    path("api/v1/", api.urls),
    re_path("^api/", unknown_route, name="unknown-api-route"),
    path("", include("arena.web.urls")),
]
