"""How far a rating may be from the truth: a sandwich estimate, with each deal as one observation.

A plain sandwich believes the scatter it has seen, so one drawn pair or a perfect score would get an
interval of no width. Here each cell's own residual is trusted only as far as the fit does not rest on
that cell. The rest of its variance comes from the model.
"""

from itertools import combinations_with_replacement
from statistics import NormalDist

import numpy as np

from tournaments.ratings._model import curvature, win_chance
from tournaments.ratings._tally import Floats, Ints, Matches, add_up

_Z = NormalDist().inv_cdf(0.975)
# The model's variance weighs as much as this many observed deals.
_MODEL_DEALS = 6
# The field's scatter starts from the worst case, with the weight of this much variance (in points squared).
_CAUTION = 1.0
# Nor does it fall below this share of the worst case: a run of draws does not prove that all are drawn.
_LEAST_SCATTER = 0.25
# Deals with more sides than this are multiplied out as dense blocks, which is then quicker.
_FEW_SIDES = 8
_BLOCK_DEALS = 2048
# Below this standard error, in log-odds, the posterior is as good as symmetric.
_SYMMETRIC = 0.25
_BISECTIONS = 12
_MAX_STRETCH = 3.0


class Uncertainty:
    def __init__(self, matches: Matches, strengths: Floats, precision: float) -> None:
        self._matches = matches
        self._strengths = strengths
        self._precision = precision
        self._log_odds = matches.log_odds(strengths)
        self._chances = win_chance(self._log_odds)
        self._inverse = np.linalg.inv(curvature(matches, self._chances, precision))

    def margins(self, origins: Floats, linked: np.ndarray) -> tuple[Floats, Floats]:
        """How far each player's 95% interval reaches below and above its rating.

        A rating is measured from the mean of its group, with the players weighted by `origins`.
        """
        count = len(origins)
        groups = self._matches.groups[:count]
        # Row i says how rating i answers to a surprise in each side's score.
        response = self._inverse[:count].copy()
        for group in np.unique(groups):
            members = np.flatnonzero(groups == group)
            response[members] -= origins[members] @ response[members]
        variance = np.einsum("ps,ps->p", response @ self._scatter(), response)
        margin = _Z * np.sqrt(variance.clip(0))

        # Only the part of the doubt that is a player's own is skewed by its own score.
        own_variance, stretches = self._skew()
        all_variance = np.diag(self._inverse)[:count]
        own_share = np.minimum(1, 2 * own_variance / np.maximum(all_variance, np.diag(response)))
        offset = np.where(linked, 0, _Z / np.sqrt(self._precision))
        below, above = (np.hypot(margin * stretch**own_share, offset) for stretch in stretches)
        return below, above

    def _scatter(self) -> Floats:
        """The covariance of the log-posterior's slope."""
        matches, matchup = self._matches, self._matches.cell_matchup
        sides = matches.sides[:, matchup]
        entries, entry = np.unique(matches.cell_deal * matches.size + sides, return_inverse=True)
        entry_deal, entry_side = np.divmod(entries, matches.size)
        deals_played = np.bincount(entry_side, minlength=matches.size)

        chance = self._chances[matchup]
        residual = matches.cell_points - matches.cell_matches * chance
        # The most that a cell can vary: no draws, and all its matches copies of one.
        worst = matches.cell_matches**2 * chance * (1 - chance)
        # The cell's leverage, as if the game were even, so that lopsided scores count as little evidence.
        reliance = matches.cell_matches * self._log_odds_variance()[matchup] / 4
        reliance = np.maximum(reliance, 1 / deals_played[sides[:2]].min(axis=0)).clip(max=1)

        free = 1 - reliance
        typical = max(_LEAST_SCATTER, (free @ residual**2 + _CAUTION) / (free**2 @ worst + _CAUTION))
        # A cell that decides a rating almost alone is taken at its worst, whatever the field is like.
        modelled = worst * (typical + (1 - typical) * reliance**4)
        # A fitted residual has lost the share `reliance` of its variance, so the two weights add up to one.
        trust = 1 / (1 + (_MODEL_DEALS - 1) * reliance)
        surprises = add_up(entry, matches.weights[:, matchup] * (residual * np.sqrt(trust)), len(entries))

        scatter = matches.by_two_sides(matches.by_matchup(modelled * _MODEL_DEALS * reliance * trust))
        scatter += _outer_products(entry_deal, entry_side, surprises, matches.size)
        scatter[np.diag_indices(matches.size)] += self._precision
        return scatter

    def _log_odds_variance(self) -> Floats:
        sides, weights = self._matches.sides, self._matches.weights
        variance = np.zeros(sides.shape[1])
        for one, other in combinations_with_replacement(range(len(sides)), 2):
            term = weights[one] * weights[other] * self._inverse[sides[one], sides[other]]
            variance += term if one == other else 2 * term
        return variance

    def _skew(self) -> tuple[Floats, list[Floats]]:
        """Each player's variance with all others held still, and how its margins stretch down and up.

        Forty wins in forty rule out a low rating far more firmly than a high one. The stretch is how far the
        posterior really goes before it has fallen to the 95% level, over how far a parabola would.
        """
        matches, count = self._matches, len(self._matches.players)
        alone = matches.sides[0] == matches.sides[1]
        side = matches.sides[:2]
        weight = np.stack([np.where(alone, 1, matches.weights[0]), np.where(alone, 0, matches.weights[1])])
        information = matches.counts * self._chances * (1 - self._chances)
        variance = 1 / (add_up(side, weight**2 * information, count) + self._precision)

        skewed = variance > _SYMMETRIC**2
        role, matchup = np.nonzero(skewed[side])
        side, weight = side[role, matchup], weight[role, matchup]
        log_odds, chance, played = self._log_odds[matchup], self._chances[matchup], matches.counts[matchup]
        at_mode = np.logaddexp(0, log_odds)

        def fall(shift: Floats) -> Floats:
            change = weight * shift[side]
            lost = played * (np.logaddexp(0, log_odds + change) - at_mode - chance * change)
            return add_up(side, lost, count) + self._precision * shift**2 / 2

        stretches = []
        for direction in (-1, 1):
            stretch = np.full(count, _MAX_STRETCH / 2)
            for halving in range(2, _BISECTIONS + 2):
                too_far = fall(direction * stretch * _Z * np.sqrt(variance)) > _Z**2 / 2
                stretch += np.where(too_far, -_MAX_STRETCH, _MAX_STRETCH) / 2**halving
            stretches.append(np.where(skewed, stretch, 1.0))
        return variance, stretches


def _outer_products(deal: Ints, side: Ints, value: Floats, size: int) -> Floats:
    """The sum of outer(v, v) over deals, for sparse vectors v whose entries come sorted by deal."""
    total = np.zeros((size, size))
    lengths = np.bincount(deal)
    starts = np.cumsum(lengths) - lengths
    for length in np.unique(lengths):
        entries = starts[lengths == length, None] + np.arange(length)
        if length <= _FEW_SIDES:
            sides, values = side[entries], value[entries]
            for column in range(length):
                places = sides[:, [column]] * size + sides
                total += add_up(places, values[:, [column]] * values, total.size).reshape(total.shape)
            continue
        for start in range(0, len(entries), _BLOCK_DEALS):
            block = entries[start : start + _BLOCK_DEALS]
            present, columns = np.unique(side[block], return_inverse=True)
            dense = np.zeros((len(block), len(present)))
            np.put_along_axis(dense, columns.reshape(block.shape), value[block], axis=1)
            total[np.ix_(present, present)] += dense.T @ dense
    return total
