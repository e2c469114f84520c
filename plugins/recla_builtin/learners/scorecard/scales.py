"""The scales of the target on which a card's points may add up."""

import numpy as np
from scipy.special import ndtri

from recla_core import Floats, Integers

HUBER = 2.0  # In mean absolute residuals: about the usual 1.5 standard deviations.
# The target itself, its root, its logarithm and its normal scores. A scale that bends more fits
# the training rows better than it will new ones, so it must win by a margin.
HANDICAPS = np.array([1.0, 1.05, 1.1, 1.15])
TYPICAL_SHARE = 0.9
TW = 0.2


class Scales:
    """The target on each scale, for the `rows` that the search for lines uses.

    `scores` has a row for each scale, and a column for each of the target's distinct `values`.
    """

    def __init__(self, y: Floats, weights: Floats, rows: Integers, row_weights: Floats) -> None:
        self.values, self.places = np.unique(y, return_inverse=True)
        self.scores = _scores(self.values, np.bincount(self.places, weights) / weights.sum())
        self.y, self.root = y[rows], np.sqrt(row_weights)
        self.targets = self.scores[:, self.places[rows]]
        self.normal_scores = self.targets[-1]
        self.chosen = len(self.scores) - 1

    def refit(self, basis: Floats) -> Floats:
        """Fit each scale on a weighted orthonormal basis, and choose the one that predicts best.

        Returns its weighted target with the outliers pulled in, as Huber's loss does.
        """
        targets = tamed = self.targets * self.root
        for _ in range(3):
            fitted = tamed @ basis.T @ basis
            residuals = targets - fitted
            limits = np.outer(HUBER * np.abs(residuals) @ self.root / len(self.y), self.root)
            tamed = fitted + np.maximum(np.minimum(residuals, limits), -limits)
        if len(basis) > 1:
            self.chosen = int(np.argmin(self._errors(fitted / self.root) * HANDICAPS))
        return tamed[self.chosen]

    def _errors(self, fitted: Floats) -> Floats:
        """Blend the error on all rows with that on typical ones, which outliers can't drown."""
        pairs = zip(fitted, self.scores, strict=True)
        misses = np.abs([np.interp(each, scale, self.values) for each, scale in pairs] - self.y)
        rank = int(TYPICAL_SHARE * len(self.y))
        typical = np.minimum(misses, np.partition(misses, rank)[:, rank].min())
        return (misses @ self.root**2) ** (1 - TW) * (typical @ self.root**2) ** TW


def _scores(values: Floats, shares: Floats) -> Floats:
    """Return each scale's scores of the distinct values, with mean 0 and mean deviation 1."""
    ranks = shares.cumsum() - shares / 2
    plain = (values - values[0]) / (values[-1] - values[0])
    # Sizes count from 0 if the target is positive, and else from a little below its least value.
    sizes = values if values[0] > 0 else plain + plain[max(1, ranks.searchsorted(0.1))]
    scores = np.array([plain, np.sqrt(sizes), np.log(sizes), ndtri(ranks.clip(1e-9, 1 - 1e-9))])
    scores -= (scores @ shares)[:, None]
    deviations = np.abs(scores) @ shares
    return scores / np.where(deviations > 0, deviations, 1)[:, None]
