from django.db import DatabaseError
from django.http import HttpRequest, HttpResponse
from django.urls import include, path

from arena.api import api
from tournaments.models import Scale


def healthz(request: HttpRequest) -> HttpResponse:
    try:
        Scale.objects.exists()
    except DatabaseError:
        return HttpResponse("The database is out of reach.\n", content_type="text/plain", status=503)
    return HttpResponse("ok\n", content_type="text/plain")


urlpatterns = [
    path("healthz", healthz, name="healthz"),
    path("api/v1/", api.urls),
    path("", include("arena.pages.urls")),
]
