"""This module chooses who plays next on the ladder: it places new versions, and then narrows intervals.

A pairing is two games: a pair of duels or, where the opponent is a co-op table, two deals at it. In a
free-for-all it is one deal from every seat, which tells at least as much. House bots, drawn by lot, take the
other seats.

A new version meets the house bots and settled rivals that are nearest to its estimate, or in co-op the
nearest tables. Between batches it is rated from its own games alone, so that it waits for no fit.

Spare games go to the widest interval, and are those that would narrow it most. Where there are many anchors,
that is a game against an even opponent. Where there is only one, it is often the weakest link between the
other bots and that anchor. The constants below say when a bot asks for no more games.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from random import Random
from statistics import NormalDist

import numpy as np
from numpy.typing import NDArray

from tournaments.ratings import ELO_PER_LOGIT, Z_95, Estimate

PLACEMENT_GAMES = 40
GAMES_PER_PAIRING = 2
# An interval is narrow when it reaches this many Elo points to either side.
NARROW = 50.0
# A bot far from every anchor may never get a narrow interval, so it asks for no more games than this.
MAX_GAMES = 1000
# A bot plays up to this many games for the sake of others whose ratings hang on its own.
MAX_LINK_GAMES = 4000
# A bot that scores less than this against the lowest anchor is below the scale, and asks for few games.
LOWEST_SHARE = 0.15
BELOW_SCALE_GAMES = 80

# At this gap in rating, the weaker side scores `LOWEST_SHARE`.
_WIDEST_GAP = ELO_PER_LOGIT * math.log(1 / LOWEST_SHARE - 1)
# A placement looks this far to either side at least, so that no rating hangs on how two styles match.
_LEAST_SPREAD, _MOST_SPREAD = 70.0, 450.0
# A rival may stand in for a house bot that is this much nearer.
_RIVAL_ALLOWANCE = 100.0
# A pairing is judged by what this many games of it would tell.
_HORIZON_GAMES = 10
# Links reach this many neighbours, so that one author's bots, which may not meet, seldom hide a gap.
_NEIGHBOURS = 5

Floats = NDArray[np.float64]
Places = NDArray[np.int64]


@dataclass(frozen=True, slots=True)
class Contender:
    """A bot, or a co-op table."""

    player: int
    estimate: Estimate
    # The author is None for the house, whose bots may meet each other.
    author: int | None = None
    is_table: bool = False

    @property
    def is_anchor(self) -> bool:
        return not self.estimate.reach


def is_provisional(fresh_games: int) -> bool:
    return fresh_games < PLACEMENT_GAMES


def lowest_anchor(field: Sequence[Contender]) -> float:
    """Returns the rating of the easiest opponent that the house has."""
    fixed = [one for one in field if one.is_table] or [one for one in field if one.author is None]
    return min((one.estimate.rating for one in fixed if one.estimate.linked), default=-math.inf)


def is_below_scale(found: Estimate, lowest_anchor: float) -> bool:
    """Losses to strong opponents alone prove nothing, and an anchor is never below the scale."""
    return found.rating < lowest_anchor - _WIDEST_GAP and found.rating < found.high < lowest_anchor


def placement(newcomer: Contender, opponents: Sequence[Contender], count: int, rng: Random) -> list[int]:
    """Returns the newcomer's next `count` opponents. The less is known of it, the wider they are spread.

    The caller estimates the rating afresh between calls. The list is empty only if no opponent is allowed.
    """
    allowed = [other for other in opponents if _may_meet(newcomer, other)]
    house = [other for other in allowed if other.author is None]
    found = newcomer.estimate
    spread = NormalDist(found.rating, min(max(_LEAST_SPREAD, found.reach / Z_95 / 1.5), _MOST_SPREAD))

    def nearest(pool: Sequence[Contender], wanted: float) -> int:
        def distance(other: Contender) -> float:
            bonus = 0 if other.author is None else _RIVAL_ALLOWANCE
            return abs(other.estimate.rating - wanted) + other.estimate.reach / Z_95 - bonus

        # Lots are drawn among equals, such as tables that were never measured.
        return min(pool, key=lambda other: distance(other) + rng.random()).player

    anchored = [other for other in house if other.is_anchor]
    chosen = []
    # The opponents come in no order of strength, in case the last are not played.
    for turn, part in enumerate(rng.sample(range(count), count) if allowed else ()):
        # The first pair of games is against an anchor, which links the newcomer to the scale.
        is_first = turn == 0 and not found.games
        pool = (anchored if is_first else allowed if turn % 2 else house) or allowed
        chosen.append(nearest(pool, spread.inv_cdf((part + rng.uniform(0.05, 0.95)) / count)))
    return chosen


def spare_pairings(
    field: Sequence[Contender], errors: Floats, count: int, rng: Random
) -> list[tuple[int, int]]:
    """Returns up to `count` pairings, each for the interval that is then the widest.

    `errors` are the fit's, for `field`. The list is empty once no bot with a wide interval asks for games.
    """
    forecast = _Forecast(field, errors)
    pairings: list[tuple[int, int]] = []
    while len(pairings) < count and (reaches := forecast.wanting_reaches()).any():
        widest = int(reaches.argmax())
        if pairing := forecast.best_pairing(widest, reaches > 0, rng):
            forecast.play(*pairing)
            one, other = sorted(pairing, key=lambda place: field[place].is_table)
            pairings.append((field[one].player, field[other].player))
        else:
            forecast.give_up(widest)
    return pairings


def _may_meet(one: Contender, other: Contender) -> bool:
    # An author could throw a duel to another bot of their own.
    return one.player != other.player and (one.author is None or one.author != other.author)


class _Forecast:
    """The field as it will be once the chosen matches have been played. Contenders are places in it."""

    def __init__(self, field: Sequence[Contender], errors: Floats) -> None:
        self._errors = errors.copy()
        self._variances = (errors**2).sum(axis=1)
        self._ratings = np.array([one.estimate.rating for one in field])
        self._games = np.array([one.estimate.games for one in field])
        self._is_table = np.array([one.is_table for one in field], dtype=bool)
        self._is_anchor = np.array([one.is_anchor for one in field], dtype=bool)
        lowest = lowest_anchor(field)
        self._is_below_scale = np.array([is_below_scale(one.estimate, lowest) for one in field], dtype=bool)
        is_coop = self._is_table.any()
        self._only_opposes = self._is_table if is_coop else self._is_anchor
        # Games against a near anchor are sure to narrow an interval, however many others told nothing.
        fixed = self._ratings[self._only_opposes & self._is_anchor]
        ends = np.array([(one.estimate.low, one.estimate.high) for one in field]).reshape(-1, 2)
        is_near = ((ends[:, :1] - _WIDEST_GAP < fixed) & (fixed < ends[:, 1:] + _WIDEST_GAP)).any(axis=1)
        self._is_near_an_anchor = is_near & ~self._is_below_scale & ~self._only_opposes
        # Contenders in the same camp do not meet. In duels, each house bot is a camp of its own.
        authors = [-1 - place if one.author is None else one.author for place, one in enumerate(field)]
        self._camps = self._is_table if is_coop else np.array(authors)
        reaches = np.array([one.estimate.reach for one in field])
        self._reach_per_error = reaches / np.sqrt(self._variances).clip(1e-9)
        self._links = self._table_links() if is_coop else self._neighbour_links()
        self._link_doubts = ((errors[self._links[0]] - errors[self._links[1]]) ** 2).sum(axis=1)

    def wanting_reaches(self) -> Floats:
        """Returns the reach of each bot's interval, or 0 for a bot that wants no more games."""
        reaches = self._reach_per_error * np.sqrt(self._variances.clip(0))
        may_ask = self._has_room(MAX_GAMES) | self._is_near_an_anchor
        return np.where((reaches > NARROW) & may_ask, reaches, 0)

    def give_up(self, bot: int) -> None:
        self._reach_per_error[bot] = 0

    def best_pairing(self, bot: int, wanting: NDArray[np.bool_], rng: Random) -> tuple[int, int] | None:
        """Picks a pairing that tells much about the bot: an even game of its own, or a link it hangs on."""
        covariances = self._errors @ self._errors[bot]
        opponents = np.flatnonzero(self._camps != self._camps[bot])
        ones, others = np.hstack([np.stack([np.full_like(opponents, bot), opponents]), self._links])
        own_doubts = self._variances[bot] + self._variances[opponents] - 2 * covariances[opponents]
        doubts = np.concatenate([own_doubts, self._link_doubts])
        luck = self._game_variances(ones, others) / _HORIZON_GAMES
        worth = (covariances[ones] - covariances[others]) ** 2 / (doubts + luck)
        has_room = self._has_room(MAX_LINK_GAMES)
        worth *= (ones == bot) | has_room[ones] | has_room[others]
        # A game between two bots that both want games serves both.
        worth *= 1 + (wanting[ones] & wanting[others])
        if not worth.any():
            return None
        # The pairing is drawn by lot, so that no rating hangs on how two styles happen to match.
        odds = np.cumsum((worth / worth.max()) ** 4)
        chosen = odds.searchsorted(rng.random() * odds[-1], side="right")
        return int(ones[chosen]), int(others[chosen])

    def play(self, one: int, other: int) -> None:
        """Whatever the result, the errors shrink along the difference of these two, as in a Kalman filter."""
        difference = self._errors[one] - self._errors[other]
        doubt, luck = difference @ difference, self._game_variances(one, other) / GAMES_PER_PAIRING
        covariances = self._errors @ difference
        self._errors -= np.outer(covariances * (1 - np.sqrt(luck / (luck + doubt))) / doubt, difference)
        self._variances -= covariances**2 / (luck + doubt)
        self._link_doubts -= (covariances[self._links[0]] - covariances[self._links[1]]) ** 2 / (luck + doubt)
        self._games[[one, other]] += GAMES_PER_PAIRING

    def _has_room(self, most: int) -> NDArray[np.bool_]:
        caps = np.where(self._is_below_scale, BELOW_SCALE_GAMES, most)
        has_room: NDArray[np.bool_] = (self._games < caps) & ~self._only_opposes
        return has_room

    def _game_variances(self, ones: Places | int, others: Places | int) -> Floats:
        """Returns the variance of the difference in Elo points, as one game measures it."""
        half_gaps = (self._ratings[ones] - self._ratings[others]) / ELO_PER_LOGIT / 2
        return np.asarray((2 * ELO_PER_LOGIT * np.cosh(half_gaps)) ** 2)

    def _neighbour_links(self) -> Places:
        """Returns the duels that the scale may hang on, which cross each gap between ratings."""
        order = self._ratings.argsort()
        links = np.hstack([np.stack([order[:-step], order[step:]]) for step in range(1, _NEIGHBOURS + 1)])
        return links[:, self._camps[links[0]] != self._camps[links[1]]]

    def _table_links(self) -> Places:
        """Pairs every bot with every table that has yet to be measured."""
        bots, tables = np.flatnonzero(~self._is_table), np.flatnonzero(self._is_table & ~self._is_anchor)
        return np.stack([np.repeat(bots, len(tables)), np.tile(tables, len(bots))])
