"""Menus offer these bots. On a large site a menu is cut short, and keeps the likeliest choices."""

from django.db.models import Case, F, QuerySet, When

from arena.services.access import Viewer
from bots.site.models import Bot, Version

_LONGEST_MENU = 200


def active_versions(viewer: Viewer, bots: QuerySet[Bot], most: int = _LONGEST_MENU) -> list[Version]:
    """The house's versions come first, then the viewer's own, and then the strongest."""
    nearness = Case(
        When(bot__in=Bot.objects.of_house(), then=0),
        When(bot__in=Bot.objects.owned_by(viewer), then=1),
        default=2,
    )
    versions = Version.objects.filter(pk__in=bots.filter(is_listed=True).values("active")).select_related(
        "bot__author", "rating"
    )
    by_rating = F("rating__rating").desc(nulls_last=True)
    return list(versions.defer("log", "detail").order_by(nearness, by_rating, "pk")[:most])


def own_versions(viewer: Viewer, game: str, first: int | None = None) -> list[Version]:
    """Returns the viewer's versions that can play, the newest first. The bot with the id `first` leads."""
    bots = Bot.objects.uploaded().owned_by(viewer).filter(game=game)
    versions = Version.objects.filter(bot__in=bots, status=Version.Status.READY, is_erased=False)
    ordered = versions.order_by(Case(When(bot=first or 0, then=0), default=1), "-pk")
    return list(ordered.select_related("bot__author").defer("log", "detail")[:_LONGEST_MENU])


def rivals(viewer: Viewer, game: str, most: int = _LONGEST_MENU) -> list[Version]:
    return active_versions(viewer, Bot.objects.playable().filter(game=game), most)
