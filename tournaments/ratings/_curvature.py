"""The negative Hessian of the log-posterior, and what the fit asks of its inverse.

A small matrix is inverted. A large matrix is only multiplied by, so time and memory grow with the matches.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable
from functools import cached_property

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import LinearOperator, cg

from tournaments.ratings._tally import Floats, Ints, Matches, Sparse

MOST_INVERTED = 1000
# Where there is no inverse, this many sets of errors are simulated.
_DRAWS = 64


class Curvature(ABC):
    def __init__(self, matches: Matches, chances: Floats, precision: float) -> None:
        self._matches, self._precision = matches, precision
        self._information = matches.counts * chances * (1 - chances)

    @cached_property
    def matrix(self) -> Sparse:
        design = self._matches.design
        by_matches = design.T @ (sparse.diags_array(self._information) @ design)
        return by_matches + self._precision * sparse.eye_array(self._matches.size)

    @abstractmethod
    def solve(self, slope: Floats) -> Floats: ...

    @abstractmethod
    def covariances(self, ones: Ints, others: Ints) -> Floats:
        """Returns the inverse's entries for these pairs of sides, or a guess at them."""

    @abstractmethod
    def responses(self, origins: Sparse) -> Floats | Sparse:
        """Row i says how rating i answers to a surprise in each side's score. Some may be left out."""

    @abstractmethod
    def errors(self, noise: Sparse, origins: Sparse) -> tuple[Floats, Floats]:
        """Returns a row for each side, whose products are the covariances, and an addition to each variance.

        Each row of `noise` is one independent cause of error in the slope.
        """


class _Inverted(Curvature):
    @cached_property
    def _dense(self) -> Floats:
        groups = self._matches.groups
        # No match tells where a group lies as a whole. Holding its mean still changes no difference in it.
        dense: Floats = self.matrix.toarray() + (groups[:, None] == groups) / np.bincount(groups)[groups]
        return dense

    @cached_property
    def _inverse(self) -> Floats:
        return np.linalg.inv(self._dense).astype(np.float64, copy=False)

    def solve(self, slope: Floats) -> Floats:
        return np.linalg.solve(self._dense, slope).astype(np.float64, copy=False)

    def covariances(self, ones: Ints, others: Ints) -> Floats:
        return self._inverse[ones, others]

    def responses(self, origins: Sparse) -> Floats:
        return self._matches.relative(self._inverse, origins)

    def errors(self, noise: Sparse, origins: Sparse) -> tuple[Floats, Floats]:
        scatter = (noise.T @ noise).toarray()
        return self._inverse @ np.linalg.cholesky(scatter), np.zeros(len(scatter))


class _Iterated(Curvature):
    @cached_property
    def _own_variances(self) -> Floats:
        """Returns each side's variance when all other sides are held still."""
        variances: Floats = 1 / (self._information @ self._matches.design.power(2) + self._precision)
        return variances

    def solve(self, slope: Floats) -> Floats:
        """A rough answer will do, as Newton's next step mends it. One column is not worth the matrix."""
        design = self._matches.design

        def times(column: Floats) -> Floats:
            product: Floats = design.T @ (self._information[:, None] * (design @ column))
            return product + self._precision * column

        return self._solve_all(times, slope[:, None], tolerance=1e-2).ravel()

    def _solve_all(self, times: Callable[[Floats], Floats], columns: Floats, tolerance: float) -> Floats:
        """Solves all columns as one system by conjugate gradients, so they share each multiplication."""
        scale, shape = np.sqrt(self._own_variances)[:, None], columns.shape
        system = LinearOperator(
            (columns.size,) * 2,
            lambda flat: (scale * times(scale * flat.reshape(shape))).ravel(),
            dtype=float,
        )
        solution: Floats = scale * cg(system, (scale * columns).ravel(), rtol=tolerance)[0].reshape(shape)
        return solution

    def covariances(self, ones: Ints, others: Ints) -> Floats:
        return np.where(ones == others, self._own_variances[ones], 0)

    def responses(self, origins: Sparse) -> Sparse:
        return sparse.diags_array(self._own_responses(origins), format="csr")[self._matches.player_sides]

    def _own_responses(self, origins: Sparse) -> Floats:
        # A side that is its group's origin never moves from it.
        responses: Floats = self._own_variances * (1 - origins.sum(axis=0))
        return responses

    def errors(self, noise: Sparse, origins: Sparse) -> tuple[Floats, Floats]:
        # Each cause goes into one of the draws, with a random sign.
        rng, causes = np.random.default_rng(0), noise.shape[0]
        signs, columns = rng.choice([-1.0, 1.0], causes), rng.integers(_DRAWS, size=causes)
        draws = sparse.csr_array((signs, columns, np.arange(causes + 1)), (causes, _DRAWS))
        # The mix of causes that moves the origin is in every rating, so it gets a column of its own.
        shared = noise @ self._solve_within_groups(origins.sum(axis=0)[:, None]).ravel()
        shared /= max(np.linalg.norm(shared), 1e-9)
        shared_slope = shared @ noise
        others = (noise.T @ draws).toarray() - np.outer(shared_slope, shared @ draws)
        slopes = np.column_stack([shared_slope, others])
        # Most of the rest of a side's variance is its own, and needs no simulating either.
        missed = noise.power(2).sum(axis=0) - (slopes**2).sum(axis=1)
        return self._solve_within_groups(slopes), missed * self._own_responses(origins) ** 2

    def _solve_within_groups(self, columns: Floats) -> Floats:
        """Moving a whole group changes no rating, and would be the slowest thing to solve for."""
        groups = self._matches.groups
        members = sparse.csr_array((1 / np.bincount(groups)[groups], (groups, np.arange(len(groups)))))
        return self._solve_all(self.matrix.dot, columns - (members @ columns)[groups], tolerance=1e-3)


def curvature(matches: Matches, chances: Floats, precision: float) -> Curvature:
    return (_Inverted if matches.size <= MOST_INVERTED else _Iterated)(matches, chances, precision)
