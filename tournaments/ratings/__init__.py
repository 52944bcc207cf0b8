"""This package fits Elo ratings to all matches at once, each with a 95% interval.

The model is Bradley-Terry on Elo's scale: a lead of 400 points means odds of ten to one, and a draw is half a
win. Since all matches are fitted together, any order of the same results gives the same ratings, to the last
bit. A normal prior, centred on the players, keeps the rating of a perfect score finite.

House bots with fixed ratings (the anchors) set the scale, so ratings mean the same on every site. In co-op
the opponent is the table, which has a rating as a bot does. Cross-play is never rated. A free-for-all counts
as a duel between every two of its seats.

`_uncertainty` and `_skew` explain the intervals. docs/figures.md says how often they hold the truth.
"""

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from statistics import NormalDist
from typing import TYPE_CHECKING, Self

from tournaments.play.results import Result

if TYPE_CHECKING:
    from tournaments.ratings.fitted import Ratings

CENTRE = 1500.0
ELO_PER_LOGIT = 400 / math.log(10)
PRIOR_SD = 800.0
# An anchor may be off by about this much beside its neighbours, as `benchmarks.anchors` measures it.
ANCHOR_ERROR = 25.0
# A 95% interval reaches this many standard errors to either side.
Z_95 = NormalDist().inv_cdf(0.975)


@dataclass(frozen=True, slots=True)
class Estimate:
    rating: float
    low: float
    high: float
    # This counts the player's rated matches, but not those in which it was someone else's partner.
    games: int
    # A chain of matches joins the player to an anchor or, if there are no anchors, to the main group.
    linked: bool = True

    @classmethod
    def anchored(cls, rating: float) -> Self:
        return cls(rating, rating, rating, games=0)

    @property
    def reach(self) -> float:
        """Returns the length of the interval's longer arm."""
        return max(self.rating - self.low, self.high - self.rating)

    def as_json(self) -> dict[str, float]:
        return {"rating": self.rating, "low": self.low, "high": self.high, "games": self.games}

    def chance_above(self, other: "Estimate") -> float:
        """Returns the chance of being the stronger, taking the two as independent. `Ratings` does better."""
        weaker, stronger = sorted([self, other], key=lambda estimate: estimate.rating)
        arms = stronger.rating - stronger.low, weaker.high - weaker.rating
        doubt = math.hypot(*(arm / Z_95 or ANCHOR_ERROR for arm in arms))
        return NormalDist(other.rating, doubt).cdf(self.rating)


def expected_score(lead: float) -> float:
    """Returns the score of a player that is this many Elo points above its opponent or its table."""
    return 1 / (1 + math.exp(-lead / ELO_PER_LOGIT))


def chance_text(chance: float | None) -> str:
    """Games never prove a certainty, so the text is never 0% or 100%."""
    if chance is None:
        return ""
    return ">99%" if chance >= 0.995 else "<1%" if chance <= 0.005 else f"{chance:.0%}"


UNKNOWN = Estimate(CENTRE, CENTRE - Z_95 * PRIOR_SD, CENTRE + Z_95 * PRIOR_SD, games=0, linked=False)


def fit(
    results: Iterable[Result],
    players: Iterable[int] = (),
    anchor: int | None = None,
    prior_sd: float = PRIOR_SD,
    anchors: Mapping[int, float] | None = None,
) -> "Ratings":
    """Rates everyone in `players` or in a result. `results` is read once, and its order changes nothing.

    The players in `anchors` have exactly those ratings, and `anchor` has 1500. With neither, `players` (or
    everyone, if it is empty) average 1500. A group that is not linked averages 1500 by itself, and its
    intervals are as wide as the prior.
    """
    # SciPy is slow to load, and most commands and pages fit nothing.
    from tournaments.ratings.fitted import Ratings

    if not 0 < prior_sd < math.inf:
        raise ValueError(f"prior_sd must be a finite number of Elo points above 0, not {prior_sd}.")
    anchored = {**(anchors or {}), **({} if anchor is None else {anchor: CENTRE})}
    return Ratings(results, list(players), anchored, prior_sd)
