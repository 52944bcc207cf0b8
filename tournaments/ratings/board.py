"""What makes a leaderboard of a fit, for the site and for `arena rate` on the site's export."""

import json
import math
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field
from typing import Self

from tournaments.ratings import Estimate
from tournaments.ratings.anchors import RatingPool

# The name of one of the export's columns goes on with the ruler, so that no row has to be there to carry it.
ANCHORS = "ruler="
# The ending of the columns that say who is listed.
STANDING = "standing"
# The ending of the columns that say which house bot a version is built on.
BUILT_ON = "built_on"
SETTLED, PROVISIONAL, UNLISTED = "settled", "provisional", "unlisted"


@dataclass(frozen=True, slots=True)
class Board:
    """Bots go by their labels here."""

    pools: list[RatingPool]
    # Of those on the leaderboard.
    standings: dict[str, str] = field(default_factory=dict)
    # Of those that are built on a house bot.
    built_on: dict[str, str] = field(default_factory=dict)

    def standing(self, label: str) -> str:
        return self.standings.get(label, UNLISTED)

    def anchors_text(self) -> str:
        """It names the pinned bots that are listed, since those need not have played."""
        pools = {pool.lineup: pool.as_json() for pool in self.pools}
        return json.dumps({"tracks": pools, "listed": sorted(self.standings.keys() & self.pools[0].bots)})

    @classmethod
    def parse(cls, anchors_text: str) -> Self:
        """`ValueError` unless `anchors_text` wrote it."""
        try:
            ruler = json.loads(anchors_text)
            main, *others = (RatingPool.from_json(*pool) for pool in ruler["tracks"].items())
            return cls([main, *others], {label: SETTLED for label in main.bots if label in ruler["listed"]})
        except (TypeError, KeyError, AttributeError, OverflowError, RecursionError) as error:
            raise ValueError(error) from None


def has_rank(built_on: str, low: float, to_beat: Mapping[str, float]) -> bool:
    """A version that is built on a house bot needs its whole interval above that bot's rating."""
    return not built_on or low > to_beat.get(built_on, math.inf)


def in_rank_order(
    players: Iterable[int],
    estimates: Mapping[int, Estimate],
    provisional: Collection[int],
    unranked: Collection[int],
) -> list[int]:
    """Those with a rank lead. In both groups the settled come first and the unplayed last.

    Equals keep their order.
    """

    def standing(player: int) -> tuple[bool, bool, bool, float]:
        found, is_provisional = estimates[player], player in provisional
        return player in unranked, is_provisional, is_provisional and not found.games, -found.rating

    return sorted(players, key=standing)
