"""Least squares with an intercept, factorised once for any number of targets."""

from typing import Any

import numpy as np

from recla_core.arrays import Floats


class LeastSquares:
    """The work on X that least squares needs, for reuse with any targets.

    Where columns are collinear, the answer is the one whose coefficients have the least norm.

    Parameters
    ----------
    X : ndarray of shape (n_rows, n_columns)
    sample_weight : ndarray of shape (n_rows,), optional

    Attributes
    ----------
    mean : ndarray of shape (n_columns,)
    units : ndarray of shape (n_columns,)
        1, or a power of two near the spread of a column whose squares are out of range.
    weighted : ndarray of shape (n_rows, n_columns + 1)
        The centred rows in those units, and a 1, times each row's share of the weight.
    whitening : ndarray of shape (n_columns, rank)
        ``(X - mean) @ whitening`` has uncorrelated columns of variance 1.

    Examples
    --------
    >>> solver = LeastSquares(np.array([[0.0], [1.0], [2.0]]))
    >>> coef, intercept = solver.solve(np.array([1.0, 3.0, 5.0]))
    >>> coef.round(9).tolist(), round(float(intercept), 9)
    ([2.0], 1.0)
    """

    def __init__(self, X: Floats, sample_weight: Floats | None = None) -> None:
        shares = np.ones(len(X)) if sample_weight is None else np.asarray(sample_weight, float)
        shares = shares / shares.sum()
        # One array serves throughout: centred columns, then a column of ones for the intercept.
        weighted = np.ones((len(X), X.shape[1] + 1))
        centred, anchor = weighted[:, :-1], X[shares.argmax()]
        np.subtract(X, anchor, out=centred)  # First, so that a constant column is exactly 0.
        offset = shares @ centred
        centred -= offset
        roots = np.sqrt(shares)[:, None]
        weighted *= roots
        self.mean, self.units = anchor + offset, _units(centred)
        if (self.units != 1).any():
            centred /= self.units
        if X.shape[1] > len(X):
            self.whitening = _wide_whitening(centred, self.units)
        else:
            self.whitening = _whitening((weighted.T @ weighted)[:-1, :-1], self.units)
        weighted *= roots
        self.weighted = weighted

    def moments(self, targets: Any) -> tuple[Floats, Floats]:
        """Return the targets' covariances with the whitened columns, and their means.

        Parameters
        ----------
        targets : ndarray or sparse array of shape (n_rows,) or (n_targets, n_rows)
        """
        sums = targets @ self.weighted
        return (sums[..., :-1] * self.units) @ self.whitening, sums[..., -1]

    def solve(self, targets: Any) -> tuple[Floats, Floats]:
        """Return the coefficients and the intercept of each target.

        Parameters
        ----------
        targets : ndarray or sparse array of shape (n_rows,) or (n_targets, n_rows)
        """
        covariances, means = self.moments(targets)
        coef = covariances @ self.whitening.T
        return coef, means - coef @ self.mean


def _units(centred: Floats) -> Floats:
    """Return units in which no square underflows or overflows. Powers of two change no digit."""
    squares, units = np.einsum("ij,ij->j", centred, centred), np.ones(centred.shape[1])
    extreme = ~((squares > 2.0**-500) & (squares < 2.0**500))
    units[extreme] = np.ldexp(1.0, np.frexp(np.abs(centred[:, extreme]).max(axis=0))[1])
    return units


def _whitening(covariance: Floats, units: Floats) -> Floats:
    # Judge the rank on correlations, so that a column's units can't hide it.
    scales = np.sqrt(covariance.diagonal())
    varies = scales > 0
    scales = scales[varies]
    variances, axes = np.linalg.eigh(covariance[np.ix_(varies, varies)] / np.outer(scales, scales))
    kept = variances > 1e-12 * variances.max(initial=0)
    axes[np.abs(axes) < 1e-13] = 0  # Rounding noise, which a tiny scale would blow up.
    axes /= (scales * units[varies])[:, None]
    basis = axes[:, kept] / np.sqrt(variances[kept])
    if not kept.all():
        collinear = np.linalg.qr(axes[:, ~kept])[0]
        basis -= collinear @ (collinear.T @ basis)
    whitening = np.zeros((len(covariance), kept.sum()))
    whitening[varies] = basis
    return whitening


def _wide_whitening(centred: Floats, units: Floats) -> Floats:
    """Do as `_whitening` does through the rows, at a cost that is linear in the columns."""
    scales = np.linalg.norm(centred, axis=0)
    standard = centred / np.where(scales > 0, scales, 1)
    variances, axes = np.linalg.eigh(standard @ standard.T)
    kept = variances > 1e-12 * variances.max()
    # The answer of least norm lies in the span of the rows.
    span, triangle = np.linalg.qr(units[:, None] * (centred.T @ axes[:, kept]))
    return span @ np.linalg.inv(triangle).T
