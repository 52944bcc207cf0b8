"""A share of wins with its 95% interval."""

import math
from dataclasses import dataclass

from tournaments.ratings import Z_95


@dataclass(frozen=True, slots=True)
class WinRate:
    """With no matches the rate is 0, and its interval runs from 0 to 1."""

    games: int
    wins: int
    rate: float
    low: float
    high: float

    def __str__(self) -> str:
        return f"{self.rate:.0%} ({self.low:.0%} to {self.high:.0%})" if self.games else "-"


def win_rate(count: int, wins: int) -> WinRate:
    return WinRate(count, wins, wins / count if count else 0.0, *wilson_interval(count, wins))


def wilson_interval(games: int, points: float) -> tuple[float, float]:
    """Returns Wilson's 95% score interval for the share of points. With draws it is a little too wide."""
    if not games:
        return 0.0, 1.0
    centre = (points + Z_95**2 / 2) / (games + Z_95**2)
    reach = Z_95 * math.sqrt(points * (games - points) / games + Z_95**2 / 4) / (games + Z_95**2)
    return centre - reach if points else 0.0, centre + reach if points < games else 1.0
