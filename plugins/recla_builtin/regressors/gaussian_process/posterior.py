"""Predictions of the process, given its training rows."""

from functools import cached_property

import attrs
import numpy as np
from scipy.linalg import cho_factor, cho_solve, lapack, solve_triangular

from recla_builtin.regressors.gaussian_process.kernel import JITTER, Kernel, diagonal
from recla_builtin.regressors.gaussian_process.neighbours import Neighbours
from recla_builtin.regressors.gaussian_process.space import Space, chunks
from recla_core import DropsCaches, Floats

ENTRIES = 2**15
"""Entries of the kernel to make at once: few enough to stay in the processor's cache."""
POINT_SHARE = 10
"""A broad fit has `max_rows` over this many points, and is fitted to twice `max_rows` rows."""
TRIAL_ROWS = 1000
"""Enough to estimate one factor, at a cost of about a thousandth of the squared error."""


@attrs.frozen(eq=False, slots=False)
class Posterior(DropsCaches):
    """A weighted sum of kernels, and on a long table a correction by each row's neighbours.

    Attributes
    ----------
    space : Space
    warped : ndarray of shape (n_rows, n_columns)
        The training rows.
    noises : ndarray of shape (n_rows,)
    coefficients : ndarray of shape (n_points,)
        Of the kernels at the first rows. If every row has one, the process is exact.
    leftovers : ndarray of shape (n_rows,), or None if the process is exact
        What the trend and the sum of kernels leave of each target, over the row's amplitude,
        and shrunk as far as it is noise.
    n_neighbours : int
    """

    space: Space
    warped: Floats
    noises: Floats
    coefficients: Floats
    leftovers: Floats | None
    n_neighbours: int

    @classmethod
    def given(
        cls, space: Space, X: Floats, y: Floats, weights: Floats, max_rows: int, n_neighbours: int
    ) -> "Posterior":
        """Condition on rows that come in random order."""
        warped, noises, amplitudes = space.locate(X)
        z, noises = (y - warped @ space.trend) / amplitudes, noises / weights
        places = space.places(warped[: 2 * max_rows])
        if len(y) <= max_rows:
            coefficients = cho_solve(_factor(places, space.variances, noises), z)
            return cls(space, warped, noises, coefficients, None, n_neighbours)
        coefficients = _fit_broadly(places, space.variances, z, noises, -(-max_rows // POINT_SHARE))
        warped = warped.astype(np.float32)  # This is most of a saved model.
        broad = cls(space, warped, noises, coefficients, None, n_neighbours)
        leftovers = z - broad._sum_kernels(warped, np.float32)
        # Where the broad fit leaves only noise, neighbours would repeat it. So their correction
        # counts by as much as it is borne out on rows that are left out in turn.
        trial = slice(-TRIAL_ROWS, None)
        guesses = broad._ask_neighbours(warped[trial], leftovers, skip=1)[0]
        scales = weights[trial] * amplitudes[trial] ** 2 * guesses
        share = scales @ leftovers[trial] / max(scales @ guesses, np.finfo(float).eps)
        return attrs.evolve(broad, leftovers=np.clip(share, 0, 1) * leftovers)

    def mean(self, X: Floats) -> Floats:
        """Return the expected target of each row."""
        warped, _, amplitudes = self.space.locate(X)
        z = self._sum_kernels(warped)
        if self.leftovers is not None:
            z += self._ask_neighbours(warped, self.leftovers)[0]
        return warped @ self.space.trend + amplitudes * z

    def variance(self, X: Floats) -> Floats:
        """Return the variance of each row's target, noise included, given its neighbours."""
        warped, noises, amplitudes = self.space.locate(X)
        explained = self._ask_neighbours(warped, self.noises)[1]
        return amplitudes**2 * (self.space.variances.sum() * (1 + JITTER) - explained + noises)

    def _sum_kernels(self, warped: Floats, dtype: type = float) -> Floats:
        space, coefficients = self.space, self.coefficients
        return np.concatenate(
            [
                Kernel.between(space.places(part), self._points, space.variances, dtype).matrix()
                @ coefficients
                for part in chunks(warped, _n_at_once(len(coefficients)))
            ]
        )

    def _ask_neighbours(self, warped: Floats, values: Floats, skip: int = 0) -> Floats:
        """Return the mean of `values` at each row, and the variance that this explains.

        The nearest `skip` rows have no say.
        """
        variances, answers = self.space.variances, []
        for part in chunks(warped, _n_at_once(self.n_neighbours**2)):
            nearest = self._neighbours.nearest(part, self.n_neighbours + skip)[:, skip:]
            places, own = self.space.places(self.warped[nearest]), self.space.places(part[:, None])
            among = Kernel.between(places, places, variances, np.float32)
            towards = Kernel.between(own, places, variances).matrix()[:, 0]
            shares = np.array(list(map(_solve, among.with_noise(self.noises[nearest]), towards)))
            answers.append([np.vecdot(shares, values[nearest]), np.vecdot(shares, towards)])
        return np.concatenate(answers, axis=1)

    @cached_property
    def _points(self) -> Floats:
        return self.space.places(self.warped[: len(self.coefficients)])

    @cached_property
    def _neighbours(self) -> Neighbours:
        return Neighbours(self.space, self.warped)


def _fit_broadly(
    places: Floats, variances: Floats, z: Floats, noises: Floats, n_points: int
) -> Floats:
    """Return the coefficients of kernels at the first places: the subset of regressors."""
    points, n_rows = places[:, :n_points], places.shape[1]
    root = _factor(points, variances, np.zeros(n_points))[0]
    covariances = [
        Kernel.between(part.swapaxes(0, 1), points, variances, np.float32).matrix()
        for part in chunks(places.swapaxes(0, 1), _n_at_once(n_points))
    ]
    features = solve_triangular(root, np.vstack(covariances).T, trans="T", check_finite=False)
    # What the points can't explain of a row counts as more noise.
    unexplained = variances.sum() * (1 + JITTER) - np.square(features).sum(axis=0)
    deviations = np.sqrt(noises[:n_rows] + np.abs(unexplained))
    features /= deviations
    gram = features @ features.T + np.eye(n_points)
    return solve_triangular(root, _solve(gram, features @ (z[:n_rows] / deviations)))


def _factor(places: Floats, variances: Floats, noises: Floats) -> tuple[Floats, bool]:
    """Return the upper Cholesky factor of the covariances, of which only half are made."""
    matrix, size = np.zeros((len(noises), len(noises))), _n_at_once(len(noises))
    for start in range(0, len(noises), size):
        rows, before = slice(start, start + size), slice(start + size)
        matrix[rows, before] = Kernel.between(
            places[:, rows], places[:, before], variances
        ).matrix()
    diagonal(matrix)[:] = variances.sum() * (1 + JITTER) + noises
    return cho_factor(matrix.T, overwrite_a=True, check_finite=False)


def _solve(covariance: Floats, values: Floats) -> Floats:
    _, solution, failed = lapack.dposv(covariance.T, values, lower=True)
    if failed:  # Rounding has beaten the noise.
        solution = np.linalg.lstsq(covariance, values, rcond=JITTER)[0]
    return solution


def _n_at_once(entries_each: int) -> int:
    return max(16, ENTRIES // entries_each)
