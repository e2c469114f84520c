"""The scales of the target on which a card's points may add up."""

import numpy as np
from scipy.special import ndtri

from recla_core import Floats, Integers

POWERS = (0.5,)
HUBER = 2.0
NORMAL = 1
MARGIN = 0.05
MARGIN2 = 0.1
CAP = 0.9


class Scales:
    """The target itself, some roots, its logarithm and its normal scores, fitted side by side."""

    def __init__(self, y: Floats, weights: Floats, rows: Integers, shares: Floats) -> None:
        self.values, self.places = np.unique(y, return_inverse=True)
        self.scores = _scores(self.values, np.bincount(self.places, weights) / weights.sum())
        self.y, self.weights, self.root = y[rows], shares, np.sqrt(shares)
        self.targets = self.scores[:, self.places[rows]] * self.root
        self.tamed = self.targets
        self.chosen = 0

    def robust(self) -> Floats:
        """Return the rows' normal scores."""
        return self.targets[-1] / self.root

    def refit(self, basis: Floats) -> Floats:
        """Fit each scale on an orthonormal basis, and return the tamed target of the best.

        Taming pulls outliers in toward the fit. Repeating it minimises Huber's loss.
        """
        fitted = self.tamed @ basis.T @ basis
        residuals = self.targets - fitted
        limits = HUBER * (np.abs(residuals) @ self.root / len(self.y))[:, None] * self.root
        self.tamed = fitted + residuals.clip(-limits, limits)
        pairs = zip(fitted / self.root, self.scores, strict=True)
        misses = np.abs([np.interp(each, scale, self.values) for each, scale in pairs] - self.y)
        errors = np.minimum(misses, np.quantile(misses, CAP, axis=1).min()) @ self.weights
        errors = np.sqrt(errors * (misses @ self.weights))
        errors[0] *= 1 - MARGIN
        errors[-1] *= 1 + MARGIN2
        self.chosen = int(np.argmin(errors)) if len(basis) > 1 else 0
        return self.tamed[self.chosen]


def _scores(values: Floats, shares: Floats) -> Floats:
    """Return increasing scores for the target's distinct values, a row for each scale."""
    ranks = shares.cumsum() - shares / 2
    plain = (values - values[0]) / (values[-1] - values[0])
    # Roots count from 0 if the target is positive, and else from just below its least value.
    sizes = values if values[0] > 0 else plain + plain[max(1, ranks.searchsorted(0.1))]
    roots = [sizes**power if power else np.log(sizes) for power in POWERS]
    scales = np.array([plain, *roots, ndtri(ranks.clip(1e-9, 1 - 1e-9))][: len(roots) + 1 + NORMAL])
    scales -= (scales @ shares)[:, None]
    return scales / (np.abs(scales) @ shares).clip(min=1e-300)[:, None]
