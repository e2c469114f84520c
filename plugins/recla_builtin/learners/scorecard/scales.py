"""The scales of the target on which a card's points may add up."""

from typing import Any

import attrs
import numpy as np

from recla_core import Floats, Integers

HUBER = 2.0  # In mean absolute residuals: about the usual 1.5 standard deviations.
# The target itself, its root, its logarithm, and itself with both tails compressed. A scale
# that bends more neglects the large values' errors, so it must win by a margin.
HANDICAPS = np.array([1.0, 1.05, 1.2, 2.0])
LOGARITHM = 2
FAR_MISS = 10  # Times the 90th percentile. Beyond it, outliers would drown the other rows' error.
UNCOMPRESSED = 3  # In median distances from the median: about two standard deviations.


class Scales:
    """`scores` has a row for each scale, and a column for each of the target's distinct `values`.

    `places` gives each training row's column.
    """

    def __init__(self, y: Floats, weights: Floats) -> None:
        self.values, self.places = np.unique(y, return_inverse=True)
        self.scores = _scores(self.values, np.bincount(self.places, weights) / weights.sum())

    def of_rows(self, rows: Integers, weights: Floats, with_logarithm: bool) -> "Target":
        """Return the target of some rows."""
        places = self.places[rows]
        barred = np.where(np.arange(len(HANDICAPS)) == LOGARITHM, not with_logarithm, False)
        return Target(self, self.values[places], self.scores[:, places], np.sqrt(weights), barred)


@attrs.define(eq=False)
class Target:
    """Some rows' target on every scale, the root of their weights, and the best scale so far."""

    scales: Scales
    y: Floats
    scores: Floats
    root: Floats
    barred: Any
    error: float = np.inf
    chosen: int = -1  # Before there is a line to judge by, compressed tails are the safe choice.

    def refit(self, basis: Floats) -> Floats:
        """Fit each scale on a weighted orthonormal basis, and choose the one that predicts best.

        Returns its weighted target with the outliers pulled in, as Huber's loss does.
        """
        targets = tamed = self.scores * self.root
        for _ in range(3):
            fitted = tamed @ basis.T @ basis
            residuals = targets - fitted
            limits = np.outer(HUBER * np.abs(residuals) @ self.root / len(self.y), self.root)
            tamed = fitted + np.maximum(np.minimum(residuals, limits), -limits)
        if len(basis) > 1:
            errors = self._errors(fitted / self.root)
            self.chosen = int(np.where(self.barred, np.inf, errors * HANDICAPS).argmin())
            # Each line that was searched for flatters the fit as about two rows would.
            self.error = errors[self.chosen] / max(1 - 2 * len(basis) / len(self.y), 1e-9)
        return tamed[self.chosen]

    def _errors(self, fitted: Floats) -> Floats:
        """Return each scale's absolute error in the target's units, with far misses cut down."""
        pairs = zip(fitted, self.scales.scores, strict=True)
        predictions = [np.interp(each, scale, self.scales.values) for each, scale in pairs]
        misses, rank = np.abs(predictions - self.y), int(0.9 * len(self.y))
        limit = FAR_MISS * np.partition(misses, rank)[:, rank].min()
        return np.minimum(misses, limit) @ self.root**2


def _scores(values: Floats, shares: Floats) -> Floats:
    """Return each scale's scores of the distinct values, with mean 0 and mean deviation 1."""
    ranks = shares.cumsum() - shares / 2
    plain = (values - values[0]) / (values[-1] - values[0])
    # Sizes count from 0 if the target is positive, and else from a little below its least value.
    sizes = values if values[0] > 0 else plain + plain[max(1, ranks.searchsorted(0.1))]
    distances = values - values[ranks.searchsorted(0.5).clip(max=len(values) - 1)]
    compressed = np.arcsinh(distances / UNCOMPRESSED / np.median(np.abs(distances[distances != 0])))
    scores = np.array([plain, np.sqrt(sizes), np.log(sizes), compressed])
    scores -= (scores @ shares)[:, None]
    deviations = np.abs(scores) @ shares
    return scores / np.where(deviations > 0, deviations, 1)[:, None]
