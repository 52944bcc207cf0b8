"""Elo ratings fitted to all matches at once, with 95% intervals. docs/ratings.md gives the method."""

import math
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from tournaments.play.results import Result
from tournaments.ratings._model import most_likely_strengths
from tournaments.ratings._tally import Floats, Ints, Matches, tally
from tournaments.ratings._uncertainty import Uncertainty

__all__ = ["CENTRE", "ELO_PER_LOGIT", "PRIOR_SD", "Estimate", "fit"]

CENTRE = 1500.0
ELO_PER_LOGIT = 400 / math.log(10)
PRIOR_SD = 800.0


@dataclass(frozen=True, slots=True)
class Estimate:
    rating: float
    low: float
    high: float
    # Its rated matches. Filling seats as someone else's partner does not count.
    games: int
    # Whether a chain of matches joins it to the anchor or, with no anchor, to the main group.
    linked: bool


def fit(
    results: Iterable[Result],
    players: Iterable[int] = (),
    anchor: int | None = None,
    prior_sd: float = PRIOR_SD,
) -> dict[int, Estimate]:
    """Rate everyone in `players` or in a result. `results` is read once, and its order changes nothing.

    The anchor is exactly 1500. With none, `players` (or everyone, if it is empty) average 1500.
    A group that is not linked averages 1500 by itself, and its intervals are as wide as the prior.
    """
    if not 0 < prior_sd < math.inf:
        raise ValueError(f"prior_sd must be a finite number of Elo points above 0, not {prior_sd}.")
    listed = list(players)
    matches = tally(results, listed if anchor is None else [*listed, anchor])
    count = len(matches.players)
    if not count:
        return {}

    averaged = np.isin(matches.players, listed) if listed else np.ones(count, dtype=bool)
    groups = matches.groups[:count]
    origins = _group_means(groups, averaged)
    if anchor is None:
        linked = _main_group(matches, averaged)
    else:
        is_anchor = matches.players == anchor
        linked = groups == groups[is_anchor]
        origins[linked] = is_anchor[linked]

    precision = (ELO_PER_LOGIT / prior_sd) ** 2
    strengths = most_likely_strengths(matches, precision)
    ratings = strengths[:count] - np.bincount(groups, origins * strengths[:count])[groups]
    below, above = Uncertainty(matches, strengths, precision).margins(origins, linked)
    elos = CENTRE + ELO_PER_LOGIT * np.column_stack([ratings, ratings - below, ratings + above])
    return {
        player: Estimate(rating, low, high, played, is_linked)
        for player, (rating, low, high), played, is_linked in zip(
            matches.players.tolist(), elos.tolist(), matches.played.tolist(), linked.tolist(), strict=True
        )
    }


def _group_means(groups: Ints, averaged: np.ndarray) -> Floats:
    """Each player's weight in the mean of its group. A group with none to average takes all its players."""
    counted = averaged | (np.bincount(groups, averaged)[groups] == 0)
    weights: Floats = counted / np.bincount(groups, counted)[groups]
    return weights


def _main_group(matches: Matches, averaged: np.ndarray) -> np.ndarray:
    """The group with most players. One player is no group: it has nobody to be measured against."""
    groups = matches.groups[: len(matches.players)]
    sizes = np.bincount(groups, averaged)
    members: np.ndarray = (groups == sizes.argmax()) & (sizes.max() > 1)
    return members
