"""Ridge regression that comes to ignore useless columns."""

import numpy as np

from recla_builtin.regressors.base import Centre
from recla_core import Floats

PENALTIES = np.logspace(-6, 4, 21)[:, None]
FREEDOM_COST = 1.4
"""Counting each degree of freedom more than once guards against fitting wide tables exactly."""
SELECTIVITY = 0.75
"""The power of a coefficient that scales its column next. 0.5 tends to the lasso, 0 is ridge."""


class AdaptiveRidge(Centre):
    """Ridge regression, repeated with each column scaled by how much it mattered last time.

    Each round picks its penalty by generalised cross-validation.

    Parameters
    ----------
    n_rounds : int, default=3
        1 is plain ridge regression; more come closer to the lasso.
    """

    _unskews = False
    prefers_refit = True

    def __init__(self, n_rounds: int = 3) -> None:
        self.n_rounds = n_rounds

    def _fit(self, X: Floats, y: Floats, weights: Floats | None) -> None:
        self.means_ = np.average(X, axis=0, weights=weights)
        roots = np.ones(len(y)) if weights is None else np.sqrt(weights)
        X, y = (X - self.means_) * roots[:, None], y * roots
        gram, products, scales = X.T @ X, X.T @ y, np.ones(X.shape[1])
        for _ in range(self.n_rounds):
            strengths, axes = np.linalg.eigh(gram * np.outer(scales, scales))
            along = (products * scales) @ axes
            inverses = 1 / (strengths.clip(min=0) + PENALTIES)
            errors = y @ y - (inverses * (1 + PENALTIES * inverses)) @ along**2
            spare = len(y) - 1 - FREEDOM_COST * inverses @ strengths
            scores = errors / np.where(spare > 0, spare, 1) ** 2
            best = np.where(spare > 0, scores, np.inf)[::-1].argmin()
            self.coef_ = scales * (axes @ (along * inverses[::-1][best]))
            scales = np.abs(self.coef_) ** SELECTIVITY
            scales /= np.sqrt(np.mean(scales**2)) or 1

    def _predict(self, X: Floats) -> Floats:
        return (X - self.means_) @ self.coef_
