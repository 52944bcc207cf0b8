"""An address that is a page's with its end cut off leads to the nearest page."""

from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import is_valid_path, path, re_path
from django.utils.encoding import escape_uri_path
from django.views.generic import RedirectView

from arena.web.middleware import public
from engines.registry import all_games

# Each of these addresses leads to the named page of the first game.
_OF_A_GAME = {
    "leaderboards": "leaderboard",
    "rules": "rules",
    "play": "play",
    "tables": "play",
    "tournaments/new": "new-tournament",
}
# Each of these addresses leads to the address beside it.
_OTHERS = {
    "versions": "/bots",
    "link": "/login",
    "api": "/api/v1/docs",
    "account/tokens/<int:token>": "/account",
    "teams": "/team",
    "teams/<int:team>": "/team",
    "teams/<int:team>/invitations/<int:user>": "/team",
    "organise/invitations/<int:invitation>": "/organise",
    "tournaments/<int:pk>/extensions/<int:extension>": "/tournaments/%(pk)s/extensions",
    "tournaments/<int:pk>/copying/<int:first>": "/tournaments/%(pk)s/copying",
}


@public
def to_first_game(request: HttpRequest, page: str) -> HttpResponse:
    return redirect(page, next(iter(all_games())))


@public
def _without_slash(request: HttpRequest) -> HttpResponse:
    shorter, query = request.path.rstrip("/"), request.GET.urlencode()
    # The redirect goes only to an address of ours, which "//elsewhere.example" is not.
    if request.method == "POST" or not is_valid_path(shorter):
        raise Http404
    return redirect(escape_uri_path(shorter) + (f"?{query}" if query else ""))


urlpatterns = [
    *(path(route, to_first_game, {"page": page}) for route, page in _OF_A_GAME.items()),
    *(path(route, public(RedirectView.as_view(url=url))) for route, url in _OTHERS.items()),
    re_path("^.+/$", _without_slash),
]
