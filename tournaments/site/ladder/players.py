"""Who takes part in a game's ladder, as the matchmaker sees them."""

from collections.abc import Mapping
from dataclasses import dataclass

from django.db.models import Q

from bots.site.models import Author, Bot, Version
from engines.protocol import GameInfo
from tournaments.job_kinds import JobKind
from tournaments.play.fixtures import table_id
from tournaments.play.results import Lineup
from tournaments.ratings import UNKNOWN, Estimate
from tournaments.ratings.anchors import EARLIER, RatingPool
from tournaments.ratings.matchmaking import Contender
from tournaments.site.models import Worker
from tournaments.site.models.library import needs_only


def house_players(game: GameInfo) -> dict[str, int]:
    """Returns the ids of the house bots' versions, under the names that the rating pools use."""
    active = Bot.objects.of_house().playable().filter(game=game.name)
    players = dict(active.values_list("name", "active"))
    earlier = Version.objects.filter(bot__in=active).exclude(pk__in=players.values())
    rows = earlier.values_list("bot__name", "number", "pk")
    return players | {f"{name}{EARLIER}{number}": version for name, number, version in rows}


def fresh_games(pool: RatingPool, games: int, games_before: int) -> int:
    """Counts the games towards a placement. Only the rating that ranks is earned again on activation."""
    return games if pool.lineup is Lineup.STRANGER else games - games_before


@dataclass(frozen=True, slots=True)
class LadderPlayers:
    house: dict[str, int]
    # Each version on the leaderboard and each calibration bot has its author's id, or None for the house.
    authors: dict[int, int | None]

    @classmethod
    def of(cls, game: GameInfo) -> "LadderPlayers":
        bots = Bot.objects.playable().filter(Q(pk__in=Bot.objects.on_ladder()) | Q(is_listed=False))
        # A bot whose games would only wait is no one's opponent.
        bots = bots.filter(
            needs_only(Worker.objects.taking(JobKind.MATCH).most_libraries(), "active__libraries")
        )
        rows = bots.filter(game=game.name).values_list("active", "author", "author__kind")
        authors = {version: None if kind == Author.Kind.HOUSE else author for version, author, kind in rows}
        return cls(house_players(game), authors)

    def contenders(self, pool: RatingPool, estimates: Mapping[int, Estimate]) -> list[Contender]:
        """Returns the pool's tables, the anchors, and every other version that has an estimate here."""
        anchors = pool.anchors(self.house)
        known = {player: Estimate.anchored(rating) for player, rating in anchors.items()} | dict(estimates)
        tables = [
            Contender(table, known.get(table, UNKNOWN), is_table=True) for table in map(table_id, pool.tables)
        ]
        return tables + [
            Contender(version, known[version], author)
            for version, author in self.authors.items()
            if version in known
        ]

    def opponents(self, pool: RatingPool, estimates: Mapping[int, Estimate]) -> list[Contender]:
        contenders = self.contenders(pool, estimates)
        return [one for one in contenders if one.is_table] or contenders
