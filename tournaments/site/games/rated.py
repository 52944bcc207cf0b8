"""Which matches count for the leaderboard."""

from collections.abc import Callable, Collection

from django.conf import settings
from django.db.models import QuerySet

from bots.site.models import Author
from tournaments.play.results import Lineup
from tournaments.site.models import Entrant, Match, SiteGame, Tournament, known_game


def standard_clock() -> str:
    return str(settings.ARENA_LIMITS.clock)


def rates_its_matches(tournament: Tournament) -> bool:
    return tournament.format.is_rated and tournament.clock == standard_clock()


def is_rated(match: Match, first: Author, second: Author) -> bool:
    """Settled when the match is made. A sealed one is asked about again when it is revealed."""
    # An author could throw a duel to another bot of their own, and a friend a rival's cross-play. And a bot
    # can predict the house partner by running a copy of it.
    is_among_own = match.lineup == Lineup.DUEL and first == second and not first.is_house
    if is_among_own or match.is_unlisted or match.lineup in (Lineup.CROSS, Lineup.PARTNER):
        return False
    return rates_its_matches(match.tournament) if match.tournament else match.kind == Match.Kind.LADDER


def unrate(game: str, matches: QuerySet[Match]) -> None:
    """For good."""
    matches.update(is_rated=False, was_rated=None)
    SiteGame.objects.filter(game=game).touch()


def take_out(game: str, matches: QuerySet[Match]) -> None:
    matches.filter(is_rated=True).update(is_rated=False, was_rated=True)
    SiteGame.objects.filter(game=game).touch()


def put_back(game: str, matches: QuerySet[Match]) -> None:
    """Just those that `take_out` took, less any that were voided meanwhile."""
    matches.filter(was_rated=True).update(is_rated=True, was_rated=None)
    SiteGame.objects.filter(game=game).touch()


def voiding(matches: Collection[Match]) -> Callable[[Match], bool]:
    """Tells of each of these whether its tournament has stopped counting it."""
    tournaments = {match.tournament_id for match in matches if match.tournament_id and not match.is_rated}
    entrants = Entrant.objects.filter(tournament__in=tournaments, is_disqualified=True)
    out = set(entrants.values_list("tournament", "version"))
    # See `Tournament.counted_matches`.
    self_play_only = Tournament.objects.filter(pk__in=tournaments, against=[], partner=None)
    has_partners = any(match.lineup == Lineup.PARTNER for match in matches)
    without_partners = set(self_play_only.values_list("pk", flat=True)) if has_partners else set()
    return lambda match: (
        not (match.is_rated or match.was_rated)
        and (
            (match.tournament_id, match.first_id) in out
            or (match.lineup != Lineup.PARTNER and (match.tournament_id, match.second_id) in out)
            or (match.lineup == Lineup.PARTNER and match.tournament_id in without_partners)
        )
    )


def rated_matches(game: str) -> QuerySet[Match]:
    """The finished ones. When the rules or the standard clock change, those played before stop counting."""
    finished = Match.objects.filter(game=game, is_rated=True, status=Match.Status.FINISHED)
    return finished.filter(rules_version=known_game(game).rules_version, clock=standard_clock())
