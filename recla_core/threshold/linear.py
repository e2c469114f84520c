"""The default regressor: least squares, with a short cut for cross-validation."""

from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, RegressorMixin

from recla_core.arrays import Floats, Integers
from recla_core.threshold.least_squares import LeastSquares

LEAST_VARIANCE = 1e-3
"""With less than this share left in some direction, the short cut would lose digits."""


class LeastSquaresRegressor(RegressorMixin, BaseEstimator):
    """Least squares with an intercept, on rows that are already checked and encoded."""

    def fit(self, X: Floats, y: Any, sample_weight: Floats | None = None) -> Self:
        """Find the coefficients; of several that fit equally well, those of least norm."""
        return self.solve(LeastSquares(X, sample_weight), y)

    def solve(self, solver: LeastSquares, y: Any) -> Self:
        """Fit, with the work on X already done."""
        self.coef_, intercept = solver.solve(np.asarray(y, dtype=float))
        self.intercept_ = float(intercept)
        return self

    def predict(self, X: Floats) -> Floats:
        """Return the fitted value of each row."""
        return X @ self.coef_ + self.intercept_


def shift_without(
    test: Integers, solver: LeastSquares, residuals: Floats, shares: Floats
) -> Floats | None:
    """Return how far the `test` rows' fitted values move when the fit leaves those rows out.

    Whitened, all rows' cross-products are the identity, so the other rows' follow from the test
    rows' alone. The answer is None if the other rows leave some direction undetermined.
    """
    roots, rows = np.sqrt(shares[test]), solver.weighted.take(test, axis=0)
    if np.ptp(roots):  # The first root is taken out below, so equal weights need no pass here.
        rows /= roots[:, None] / roots[0]
    # Whitening the cross-products costs far less than whitening the rows.
    whitening = np.zeros(np.add(solver.whitening.shape, 1))
    whitening[:-1, :-1] = solver.whitening * solver.units[:, None]
    whitening[-1, -1] = 1  # The intercept's.
    whitening /= roots[0]
    identity = np.eye(len(whitening.T))
    others = identity - whitening.T @ (rows.T @ rows) @ whitening
    try:  # This fails just where some direction has less than that share of its variance left.
        np.linalg.cholesky(others - LEAST_VARIANCE * identity)
    except np.linalg.LinAlgError:
        return None
    step = np.linalg.solve(others, (roots * residuals[test]) @ rows @ whitening)
    return rows @ (whitening @ -step) / roots
