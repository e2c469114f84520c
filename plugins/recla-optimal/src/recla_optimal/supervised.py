"""Merge neighbouring intervals that the features can't tell apart."""

import attrs
import numpy as np
from attrs.validators import ge

from recla_core import Floats, Integers, get

LEVELS = (0.1, 0.3, 0.5, 0.7, 0.9)


@attrs.define
class Supervised:
    """Start from many equally probable intervals, and merge the most alike neighbours first.

    An interval's profile is the share of its rows below each of five quantiles of each feature.
    Merging follows Ward's rule on the profiles, so no feature's unit or outliers matter.

    Parameters
    ----------
    oversampling : int, default=4
        Start from this many times the number of intervals asked for.
    """

    oversampling: int = attrs.field(default=4, validator=ge(1))

    def __call__(
        self, y: Floats, n_intervals: int, X: Floats, sample_weight: Floats | None = None
    ) -> Floats:
        """Return ``min(n_intervals, distinct values) - 1`` cuts."""
        cuts = list(get("splitter", "ep")(y, self.oversampling * n_intervals, sample_weight))
        weights = np.ones(len(y)) if sample_weight is None else sample_weight
        starts = np.r_[0, y.searchsorted(cuts, side="right")]
        sizes = list(np.add.reduceat(weights, starts))
        sums = list(_profile_sums(X, weights, starts))

        def cost(cut: int) -> float:
            left, right = sizes[cut], sizes[cut + 1]
            gap = sums[cut] / left - sums[cut + 1] / right
            # Rounding must not decide a tie. The smaller pair wins one, which keeps sizes even.
            return round(gap @ gap, 10) * left * right / (left + right) + 1e-9 * (left + right)

        costs = [cost(cut) for cut in range(len(cuts))]
        while len(cuts) >= n_intervals:
            cut = int(np.argmin(costs))
            del cuts[cut], costs[cut]
            for totals in (sizes, sums):
                totals[cut : cut + 2] = [totals[cut] + totals[cut + 1]]
            for neighbour in range(max(cut - 1, 0), min(cut + 1, len(cuts))):
                costs[neighbour] = cost(neighbour)
        return np.array(cuts)


def _profile_sums(X: Floats, weights: Floats, starts: Integers) -> Floats:
    """Sum, within each interval, the standardised answers to "is the feature this low?"."""
    thresholds = np.quantile(X, LEVELS, axis=0, weights=weights, method="inverted_cdf")
    # A feature with few values repeats a threshold, which must count once.
    is_new = np.diff(thresholds, axis=0, prepend=-np.inf) > 0
    parts = []
    for threshold, new in zip(thresholds, is_new & (thresholds < X.max(axis=0)), strict=True):
        below = np.add.reduceat((X[:, new] <= threshold[new]) * weights[:, None], starts)
        shares = below.sum(axis=0) / weights.sum()
        parts.append(below / np.sqrt(shares * (1 - shares)).clip(min=1e-6))
    return np.hstack(parts)
