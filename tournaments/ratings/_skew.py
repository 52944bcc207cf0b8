"""How the doubt in a rating, or in a difference of two, is lopsided.

Forty wins in forty rule out a low rating far more firmly than a high one. So the rating is moved, with all
the others that would follow it, and the posterior's real fall is compared with a parabola's. The *stretch* is
how far the posterior goes for a given fall, over how far the parabola would.
"""

from collections.abc import Iterator

import numpy as np
from scipy import sparse

from tournaments.ratings import Z_95
from tournaments.ratings._model import win_chance
from tournaments.ratings._tally import Floats, Ints, Matches, Sparse, add_up

# A matchup whose log-odds move by less than this for one standard error is as good as a parabola.
_STRAIGHT = 0.15
_MOST_AT_ONCE = 2_000_000
_BISECTIONS = 12
_LEAST_STRETCH, _MOST_STRETCH = 1 / 64, 4.0
_TINY = 1e-30


class Skew:
    """The skew of each row of `responses`, whose variance is `by_model` in theory and `variances` in fact."""

    def __init__(
        self,
        matches: Matches,
        log_odds: Floats,
        matchup_variances: Floats,
        responses: Floats | Sparse,
        by_model: Floats,
        variances: Floats,
    ) -> None:
        self.variances = variances.clip(0)
        self._by_model = by_model.clip(_TINY)
        loose = np.flatnonzero(matchup_variances > _STRAIGHT**2)
        per_error = sparse.diags_array(1 / np.sqrt(self._by_model)) @ responses
        rows, columns, changes = zip(*_large_products(per_error, matches.design[loose].T), strict=True)
        self._rows, self._changes = np.concatenate(rows), np.concatenate(changes)
        matchups = loose[np.concatenate(columns)]
        self._log_odds, self._played = log_odds[matchups], matches.counts[matchups]
        self._chances, self._at_mode = win_chance(self._log_odds), np.logaddexp(0, self._log_odds)

    def stretch_at(self, shifts: Floats) -> Floats:
        return self._stretch(shifts / np.sqrt(self._by_model))

    def stretch_at_95(self, way: int) -> Floats:
        """Returns the stretch at the interval's lower end if `way` is -1, or at its upper end if 1."""
        parabola_end = way * Z_95 * np.sqrt(self.variances / self._by_model)
        least, most = np.full((2, len(parabola_end)), [[_LEAST_STRETCH], [_MOST_STRETCH]])
        for _ in range(_BISECTIONS):
            middle = np.sqrt(least * most)
            is_too_far = middle > self._stretch(middle * parabola_end)
            least, most = np.where(is_too_far, least, middle), np.where(is_too_far, middle, most)
        return np.where(np.bincount(self._rows, minlength=len(least)), np.sqrt(least * most), 1.0)

    def _stretch(self, errors: Floats) -> Floats:
        """Returns the stretch at this many of the model's standard errors from the mode."""
        change, chance = self._changes * errors[self._rows], self._chances
        lost = np.logaddexp(0, self._log_odds + change) - self._at_mode - chance * change
        beyond_parabola = self._played * (lost - chance * (1 - chance) * change**2 / 2)
        steepness = 1 + 2 * add_up(self._rows, beyond_parabola, len(errors)) / (errors**2).clip(1e-6)
        stretch: Floats = 1 / np.sqrt(steepness.clip(_MOST_STRETCH**-2))
        return stretch


def _large_products(left: Floats | Sparse, right: Sparse) -> Iterator[tuple[Ints, Ints, Floats]]:
    """Yields the entries of `left @ right` that bend the posterior. A dense product is made in pieces."""
    step = left.shape[0] if sparse.issparse(left) else max(1, _MOST_AT_ONCE // (right.shape[1] + 1))
    for start in range(0, left.shape[0], step):
        product = left[start : start + step] @ right
        rows, columns, values = sparse.find(product * (abs(product) > _STRAIGHT))
        yield rows + start, columns, values
