"""Which matches count for the leaderboard."""

from collections.abc import Collection

from django.conf import settings
from django.db.models import QuerySet

from bots.site.models import Version
from tournaments.play.results import Lineup
from tournaments.site.models import Match, SiteGame, Tournament, known_game


def standard_clock() -> str:
    return str(settings.ARENA_LIMITS.clock)


def rates_its_matches(tournament: Tournament) -> bool:
    return tournament.format.is_rated and tournament.clock == standard_clock()


def why_unrated(match: Match, entrants: Collection[Version]) -> str:
    """Returns why a new match is unrated, or an empty string. The match must have its audience already."""
    authors = [version.bot.author for version in set(entrants) if not version.bot.is_house]
    # An author could throw a game to another bot of their own, and a friend could spoil a rival's cross-play.
    # A bot can predict a partner that it knows, by running a copy of that partner.
    is_unfair = len(set(authors)) < len(authors) or match.lineup in (Lineup.CROSS, Lineup.PARTNER)
    counts = rates_its_matches(match.tournament) if match.tournament else match.kind == Match.Kind.LADDER
    if is_unfair or not counts or match.audience not in (Match.Audience.EVERYONE, Match.Audience.NO_ONE):
        return Match.Unrated.UNSUITED
    return Match.Unrated.SEALED if match.audience == Match.Audience.NO_ONE else ""


def set_unrated(game: str, matches: QuerySet[Match], because: str) -> None:
    """An empty reason makes the matches rated. Either way, the ratings are fitted again."""
    matches.update(unrated_because=because)
    SiteGame.objects.filter(game=game).touch()


def rated_matches(game: str) -> QuerySet[Match]:
    """When the rules or the standard clock change, the matches that were played before stop counting."""
    finished = Match.objects.filter(game=game, unrated_because="", status=Match.Status.FINISHED)
    return finished.filter(rules_version=known_game(game).rules_version, clock=standard_clock())
