"""Who qualifies for a knockout, and in what order they are seeded."""

import math

from django.db.models import QuerySet

from bots.errors import UserError
from bots.site.models import Author, Version
from bots.site.versions import versions_by_id
from bots.words import counted
from engines.protocol import GameInfo
from tournaments.ratings.anchors import pools_of
from tournaments.site.ladder.leaderboard import leaderboard
from tournaments.site.models import Entrant, Rating, Tournament


def sources(game: GameInfo) -> QuerySet[Tournament]:
    """Returns the finished contests whose standings everyone may see, the newest first."""
    finished = Tournament.objects.filter(game=game.name, status=Tournament.Status.FINISHED)
    sealed = finished.filter(settings__sealed=True, revealed_at=None)
    return finished.filter(purpose=Tournament.Purpose.CONTEST).exclude(pk__in=sealed).order_by("-pk")


def find_source(game: GameInfo, pk: int | None) -> Tournament | None:
    """None stands for the leaderboard."""
    if pk is None:
        return None
    if source := sources(game).filter(pk=pk).first():
        return source
    raise UserError(
        f"Tournament {pk} cannot give the seeds. Choose the leaderboard, or a finished tournament of "
        f"{game.title} that is neither an assignment nor still sealed."
    )


def candidates(game: GameInfo, source: Tournament | None) -> list[Version]:
    """Returns the versions that can still play, the best first. The leaderboard gives one for each author."""
    if source:
        return [version for version in _ranked(source) if not (version.is_erased or version.bot.is_retired)]
    rows = leaderboard(game.name).filter(games__gt=0).exclude(version__bot__author__kind=Author.Kind.HOUSE)
    best: dict[int, Version] = {}
    for row in rows.defer("version__log", "version__detail"):
        if not row.is_held_back:
            best.setdefault(row.version.bot.author_id, row.version)
    return list(best.values())


def qualifiers(game: GameInfo, source: Tournament | None, count: int) -> list[Version]:
    if count < 0:
        raise UserError(f"{count} bots cannot qualify. Give 0 or more.")
    best = candidates(game, source)[:count] if count else []
    if len(best) < count:
        where = source or "the leaderboard (one for each author)"
        raise UserError(
            f"You asked for {counted(count, 'bot')}, but only {len(best)} can qualify from {where}. "
            "Choose a lower number."
        )
    return best


def _ranked(source: Tournament) -> list[Version]:
    players = [row.player for row in source.rows]
    versions = versions_by_id(players)
    return [versions[player] for player in players]


def seed(tournament: Tournament) -> None:
    """Seeds the entrants by their place in the source, then by rating, then in the order of entry.

    A version with no place or rating, such as a last-minute upload, takes its bot's. A version that is built
    on a house bot has no rating here until it is clearly stronger than that bot.
    """
    entrants = list(tournament.entrants.exclude(version=None).select_related("bot__author"))
    ranked = _ranked(tournament.seeded_from) if tournament.seeded_from else []
    places = {version.pk: place for place, version in enumerate(ranked)}
    bots_places = {version.bot_id: places[version.pk] for version in reversed(ranked)}
    rated = Rating.objects.filter(version__bot__in=tournament.entrants.values("bot"), games__gt=0)
    # Later rows replace earlier ones, so a bot gets its newest settled rating if it has one.
    rows = rated.order_by("-is_provisional", "version").values_list(
        "version", "version__bot", "is_provisional", "rating"
    )
    settled = {version: rating for version, _, is_provisional, rating in rows if not is_provisional}
    bots_ratings = {bot: rating for _, bot, _, rating in rows}
    built_on_house = tournament.entrants.exclude(version=None).exclude(version__built_on="").values("version")
    with_rank = [row.pk for row in rated.filter(version__in=built_on_house) if not row.is_held_back]
    unranked = set(built_on_house.exclude(version__in=with_rank).values_list("version", flat=True))
    anchors = pools_of(tournament.format.game)[0].bots

    def merit(entrant: Entrant) -> tuple[float, float]:
        version, bot = entrant.version_id or 0, entrant.bot
        rating = (
            -math.inf if version in unranked else settled.get(version, bots_ratings.get(bot.pk, -math.inf))
        )
        place = places.get(version, bots_places.get(bot.pk, math.inf))
        return place, -(anchors.get(bot.name, rating) if bot.is_house else rating)

    for number, entrant in enumerate(sorted(entrants, key=merit), 1):
        entrant.seed = number
    Entrant.objects.bulk_update(entrants, ["seed"])
