"""How strong a field is, which says at which co-op tables its bots can be told apart."""

from collections.abc import Collection

from django.db.models import Q

from bots.site.models import Author, Version
from engines.protocol import GameInfo
from tournaments.ratings.anchors import pools_of
from tournaments.site.ladder.leaderboard import listed_versions
from tournaments.site.models import Rating


def known_ratings(game: GameInfo, entrants: Collection[Version], is_open: bool = False) -> list[float]:
    """Returns the entrants' known ratings. The list is empty if the field could be of any strength."""
    fixed = pools_of(game)[0].bots
    wanted = Q(version__in=[version.pk for version in entrants if not version.bot.is_house])
    if is_open:  # Those who enter are likely to be on the leaderboard.
        wanted |= Q(version__in=listed_versions(game.name).exclude(author=Author.objects.house()))
    rated = Rating.objects.filter(wanted, games__gt=0).values_list("rating", flat=True)
    house = [fixed[one.bot.name] for one in entrants if one.bot.is_house and one.bot.name in fixed]
    is_unknown = not rated and (is_open or len(house) < len(entrants))
    return [] if is_unknown else [*rated, *house]
