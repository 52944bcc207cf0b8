"""Who plays next on the ladder: first to place a new version, then to narrow the intervals."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from random import Random

import numpy as np
from numpy.typing import NDArray

from tournaments.ratings import ELO_PER_LOGIT

PLACEMENT_GAMES = 40
# An interval is narrow when it reaches this many Elo points to either side.
NARROW = 50.0
# A bot that wins or loses everything never gets a narrow interval, so none asks for more matches than this.
MAX_GAMES = 1000

_GAMES_PER_PAIRING = 2
_PLACEMENT_HOUSE = 2
_PLACEMENT_RIVALS = 3
_STANDARD_ERRORS_WIDE = 2 * 1.96
# An opponent is judged by what this many matches against it would tell, so that its own doubt counts.
_HORIZON_GAMES = 100


@dataclass(frozen=True, slots=True)
class Contender:
    player: int
    author: int
    is_house: bool
    rating: float
    low: float
    high: float
    games: int
    # Matches since this version last became the active one.
    fresh_games: int
    # Matches already queued.
    pending: int


def is_provisional(fresh_games: int) -> bool:
    return fresh_games < PLACEMENT_GAMES


def placement(newcomer: Contender, field: Sequence[Contender], rng: Random, coop: bool) -> list[int]:
    """The opponents of the newcomer's next few pairs of duels. In co-op, itself once for each deal.

    Refit and call again, until it is no longer provisional. Empty only if it may play no one in `field`.
    """
    batch = _PLACEMENT_HOUSE + _PLACEMENT_RIVALS
    if coop:
        return [newcomer.player] * batch

    # The less is known of the newcomer, the more widely it looks.
    blur = max(NARROW, (newcomer.high - newcomer.low) / _STANDARD_ERRORS_WIDE)
    nearest = sorted(
        (other for other in field if _may_meet(newcomer, other)),
        key=lambda other: abs(other.rating - rng.gauss(newcomer.rating, blur)) + (other.high - other.low) / 4,
    )
    house = [other for other in nearest if other.is_house]
    if house and not newcomer.games:
        # The anchor has the narrowest interval. One pair against it links the newcomer for good.
        anchor = min(house, key=lambda other: other.high - other.low)
        house.sort(key=lambda other: other is not anchor)
    rivals = [other for other in nearest if not other.is_house][:_PLACEMENT_RIVALS]
    chosen = house[: batch - len(rivals)] + rivals
    return [chosen[turn % len(chosen)].player for turn in range(batch)] if chosen else []


def spare_pairings(
    field: Sequence[Contender], count: int, rng: Random, coop: bool, anchor: int | None
) -> list[tuple[int, int]]:
    """Up to `count` pairs of duels, or in co-op deals as (player, player), for the widest intervals.

    Empty once every interval is narrow, will be after the queued games, or belongs to a bot at the cap.
    """
    forecast = _Forecast(field)
    pinned = next((place for place, other in enumerate(field) if other.player == anchor), None)
    pairings: list[tuple[int, int]] = []
    while len(pairings) < count and (wanting := forecast.wanting()).any():
        widest = int(np.argmax(forecast.variances() * wanting))
        if coop:
            # The anchor's luck with the deals is in every interval. As the control arm of a trial does, it
            # plays as much as one other bot times the square root of their number.
            due = forecast.games[widest] * math.sqrt(wanting.sum())
            one = other = pinned if pinned is not None and forecast.games[pinned] < due else widest
        elif (opponent := forecast.best_opponent(widest, rng)) is not None:
            one, other = widest, opponent
        else:
            forecast.stranded[widest] = True
            continue
        forecast.games[list({one, other})] += _GAMES_PER_PAIRING
        pairings.append((field[one].player, field[other].player))
    return pairings


def _may_meet(one: Contender, other: Contender) -> bool:
    return one.player != other.player and (one.is_house or one.author != other.author)


class _Forecast:
    """The field as it will be once the queued matches have been played. Bots are places in `field`."""

    def __init__(self, field: Sequence[Contender]) -> None:
        self._field = field
        self._ratings = np.array([bot.rating for bot in field]) / ELO_PER_LOGIT
        self._variances = (np.array([bot.high - bot.low for bot in field]) / _STANDARD_ERRORS_WIDE) ** 2
        self._played = np.array([bot.games for bot in field])
        self.games = np.array([bot.games + bot.pending for bot in field])
        self.stranded = np.zeros(len(field), dtype=bool)

    def variances(self) -> NDArray[np.float64]:
        """In Elo squared, supposing that the coming matches tell as much as the earlier ones did."""
        variances: NDArray[np.float64] = self._variances * (self._played + 1) / (self.games + 1)
        return variances

    def wanting(self) -> NDArray[np.bool_]:
        wide = self.variances() > (2 * NARROW / _STANDARD_ERRORS_WIDE) ** 2
        return wide & (self.games < MAX_GAMES) & ~self.stranded

    def best_opponent(self, bot: int, rng: Random) -> int | None:
        """Likely one that is evenly matched and well known, the more so if it wants matches too."""
        allowed = np.array([_may_meet(self._field[bot], other) for other in self._field])
        if not allowed.any():
            return None
        game_variance = (2 * ELO_PER_LOGIT * np.cosh((self._ratings - self._ratings[bot]) / 2)) ** 2
        worth = allowed * (1 + self.wanting()) / (game_variance / _HORIZON_GAMES + self.variances())
        # Drawn and not simply the best, so that no rating hangs on how two styles happen to match.
        return rng.choices(range(len(worth)), ((worth / worth.max()) ** 3).tolist())[0]
