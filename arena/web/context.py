"""What every template can use."""

from functools import cache

from django.conf import settings
from django.http import HttpRequest

from arena.accounts import access
from arena.accounts.models import Policy, Student
from arena.course import teams
from bots.site.models import Author, CodePolicy
from engines.registry import all_games
from tournaments.site.jobs import health


def site(request: HttpRequest) -> dict[str, object]:
    """Functions are called only by the templates that use them, so fragments pay for no query."""
    return {
        "site_title": settings.ARENA_TITLE,
        "games": list(all_games().values()),
        "section": request.path.split("/")[1],
        "sees_all": lambda: access.sees_all(request.user),
        "own_team": cache(lambda: teams.team_of(request.user)),
        "has_class_list": Student.objects.exists,
        "has_teams": Author.objects.teams().exists,
        "limits": settings.ARENA_LIMITS,
        "upload_limits": settings.ARENA_UPLOAD_LIMITS,
        "has_no_sandbox": settings.ARENA_NO_SANDBOX,
        "current_warning": health.warning,
        "current_policy": Policy.current,
        "current_code_policy": CodePolicy.current,
        "current_runtime": health.runtime,
    }
