"""This module estimates how far a rating may be from the truth, by a sandwich estimate over deals.

A plain sandwich believes the scatter it has seen, so one drawn pair or a perfect score would get an interval
of no width. Here each cell's own residual is trusted only as far as the fit does not rest on that cell. The
rest of its variance comes from the model.

The deal is the observation because matches that share an opening or a deal are not independent. In a
free-for-all a seat's duels go together too, so the model's variance is that of a sum of ranks.

An interval says where a bot lies on the scale as the anchors fix it, so it leaves out the anchors' own error.
Two ratings can err together, and then their order is sure although their intervals overlap. The chance that
one bot is better than the next allows for that, and gives each anchor the standard error `ANCHOR_ERROR`.

With over 1,000 players, the part of an interval that comes from the opponents' errors is simulated. Widths
are then within about a tenth of the exact ones, and only a bot's own score makes its interval lopsided. The
ratings themselves are exact at any size.
"""

from itertools import combinations_with_replacement
from statistics import NormalDist

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from tournaments.ratings import Z_95
from tournaments.ratings._curvature import curvature
from tournaments.ratings._model import win_chance
from tournaments.ratings._skew import Skew
from tournaments.ratings._tally import Floats, Ints, Matches, Sparse

# The model's variance weighs as much as this many observed deals.
_MODEL_DEALS = 6
# The field's scatter starts from the worst case, with the weight of this much variance (in points squared).
_CAUTION = 1.0
# The scatter never falls below this share of the worst case, since a run of draws proves little.
_LEAST_SCATTER = 0.25
# A free-for-all's matches on one deal are expected to go together by this factor, until the deals show
# otherwise. That expectation weighs as much as this many deals of one player.
_FEARED_SCATTER, _CROWD_CAUTION = 2.0, 6
_TINY = 1e-30


class Uncertainty:
    """The figures are log-odds from each group's origin. Players are places in `Matches.players`."""

    def __init__(
        self,
        matches: Matches,
        strengths: Floats,
        precision: float,
        origins: Sparse,
        linked: NDArray[np.bool_],
    ) -> None:
        self._matches = matches
        self._log_odds = matches.log_odds(strengths)
        self._chances = win_chance(self._log_odds)
        self._curvature = curvature(matches, self._chances, precision)
        self._matchup_variances = self._variances_by_model()
        noise = self._noise(precision)
        self._scatter = noise.T @ noise
        errors, corrections = self._curvature.errors(noise, origins)
        self._errors = matches.relative(errors, origins)
        self._corrections = corrections[matches.player_sides]
        self._responses = self._curvature.responses(origins)
        # Only the prior says where a group lies if the group is not linked.
        self._drift = np.where(linked, 0, 1 / precision)

    def errors(self, players: Ints) -> Floats:
        return np.column_stack([self._errors[players], np.sqrt(self._drift[players])])

    def margins(self) -> tuple[Floats, Floats]:
        """Returns how far each player's 95% interval reaches below and above its rating."""
        variances = (self._errors**2).sum(axis=1) + self._corrections + self._drift
        skew = self._skew(self._responses)
        below, above = (Z_95 * np.sqrt(_bent(variances, skew, skew.stretch_at_95(way))) for way in (-1, 1))
        return below, above

    def chances_of_leads(self, ones: Ints, others: Ints, leads: Floats, more_variance: Floats) -> list[float]:
        """Returns the chance that each of `ones` is truly above its rival, given its fitted lead."""
        groups = self._matches.groups[self._matches.player_sides]
        variances = ((self._errors[ones] - self._errors[others]) ** 2).sum(axis=1) + more_variance
        variances += self._corrections[ones] + self._corrections[others]
        variances += (self._drift[ones] + self._drift[others]) * (groups[ones] != groups[others])
        skew = self._skew(self._responses[ones] - self._responses[others])
        # The skewed part of the doubt has its share of the lead to lose.
        shifts = -leads * (skew.variances / variances.clip(_TINY)).clip(max=1)
        errors = np.sqrt(_bent(variances, skew, skew.stretch_at(shifts)) + _TINY)
        return list(map(NormalDist().cdf, (leads / errors).tolist()))

    def _skew(self, responses: Floats | Sparse) -> Skew:
        return Skew(
            self._matches,
            self._log_odds,
            self._matchup_variances,
            responses,
            by_model=(responses * (responses @ self._curvature.matrix)).sum(axis=1),
            variances=(responses * (responses @ self._scatter)).sum(axis=1),
        )

    def _noise(self, precision: float) -> Sparse:
        """Returns the independent causes of error in the log-posterior's slope: deals, model and prior."""
        matches, matchup = self._matches, self._matches.cell_matchup
        by_deal = sparse.csr_array(
            (np.ones(len(matchup)), (matches.cell_deal, matchup)),
            (matches.cell_deal.max(initial=0) + 1, len(matches.counts)),
        )
        deals_played = ((by_deal @ abs(matches.design)) > 0).sum(axis=0)

        chance = self._chances[matchup]
        residual = matches.cell_points - matches.cell_matches * chance
        # A cell varies most if it has no draws and all its matches are copies of one match.
        # In a free-for-all a seat's duels go together, as much as in Mann and Whitney's sum of ranks.
        is_crowd = matches.cell_seats > 0
        alike = np.where(is_crowd, (matches.cell_seats + 1) / 3, matches.cell_matches)
        worst = matches.cell_matches * alike * chance * (1 - chance)
        # This is the cell's leverage in an even game, so that lopsided scores count as little evidence.
        reliance = matches.cell_matches * self._matchup_variances[matchup] / 4
        reliance = np.maximum(reliance, 1 / deals_played[matches.sides[:2]].min(axis=0)[matchup]).clip(max=1)

        free = 1 - reliance
        scatter, caution, feared = free @ residual**2, _CAUTION, 1.0
        if is_crowd.any():
            # There each side's sum over a deal shows the scatter, and every cell is in two such sums.
            by_deal.data = residual * np.sqrt(free)
            scatter = (by_deal @ matches.design).power(2).sum() / 2
            caution, feared = _CROWD_CAUTION * worst.sum() / deals_played.sum(), _FEARED_SCATTER
        typical = max(_LEAST_SCATTER, (scatter + feared * caution) / (free**2 @ worst + caution))
        # A cell that decides a rating almost alone is taken at its worst, whatever the field is like.
        modelled = worst * (typical + (1 - typical) * reliance**4)
        # A fitted residual has lost the share `reliance` of its variance, so the two weights add up to one.
        trust = 1 / (1 + (_MODEL_DEALS - 1) * reliance)
        # Cells are sorted by deal and matchup, as the array's entries are.
        by_deal.data = residual * np.sqrt(trust)
        by_model = sparse.diags_array(np.sqrt(matches.by_matchup(modelled * _MODEL_DEALS * reliance * trust)))
        prior = np.sqrt(precision) * sparse.eye_array(matches.size, format="csr")
        return sparse.vstack([by_deal @ matches.design, by_model @ matches.design, prior], format="csr")

    def _variances_by_model(self) -> Floats:
        """Returns the variance of each matchup's log-odds."""
        sides, weights = self._matches.sides, self._matches.weights
        variance = np.zeros(sides.shape[1])
        for one, other in combinations_with_replacement(range(len(sides)), 2):
            term = weights[one] * weights[other] * self._curvature.covariances(sides[one], sides[other])
            variance += term if one == other else 2 * term
        return variance


def _bent(variances: Floats, skew: Skew, stretches: Floats) -> Floats:
    bent: Floats = (variances + np.minimum(skew.variances, variances) * (stretches**2 - 1)).clip(0)
    return bent
