"""Scale columns, from training rows only."""

from typing import Any

import attrs
import numpy as np
from scipy import sparse
from sklearn.utils.sparsefuncs import mean_variance_axis, min_max_axis

from recla_core import Floats

SCALINGS = ("zscore", "minmax", "robust", "none")


@attrs.frozen(eq=False)
class Scaler:
    """Maps X to ``(X - centre) * factor``. Sparse input has a centre of 0, and stays sparse."""

    centre: Floats
    factor: Floats

    def transform(self, X: Any) -> Any:
        """Return a scaled copy."""
        if sparse.issparse(X) and not self.centre.any():
            return X @ sparse.diags_array(self.factor)
        scaled = (X.toarray() if sparse.issparse(X) else X) - self.centre
        scaled *= self.factor
        return scaled


def fit_scaler(X: Any, scaling: str | None, weights: Floats | None = None) -> Scaler:
    """Learn a scaling. "robust" uses the median and the median distance from it."""
    if (scaling or "none") not in SCALINGS:
        raise ValueError(f"No scaling is named {scaling!r}. Use {', '.join(SCALINGS)}.")
    centre, spread = np.zeros(X.shape[1]), np.ones(X.shape[1])
    if scaling in (None, "none"):
        return Scaler(centre, spread)
    if sparse.issparse(X):
        low, high = min_max_axis(X, axis=0)
        spread = high - low
        if scaling == "zscore":
            spread = np.sqrt(mean_variance_axis(X, 0, weights)[1]) * (high > low)
    elif scaling == "zscore":
        shares = np.full(len(X), 1 / len(X)) if weights is None else weights / weights.sum()
        anchor = X[shares.argmax()]
        deviations = X - anchor  # First, so that a constant column is exactly 0.
        offset = shares @ deviations
        deviations -= offset
        centre, spread = anchor + offset, np.sqrt(shares @ np.square(deviations, out=deviations))
    elif scaling == "minmax":
        centre, spread = X.min(axis=0), np.ptp(X, axis=0)
    else:
        sample = np.sort(X[:: -(-len(X) // 1000)], axis=0)
        centre = sample[len(sample) // 2].copy()
        spread = np.sort(np.abs(sample - centre), axis=0)[len(sample) // 2]
        spread[spread == 0] = np.ptp(X[:, spread == 0], axis=0)
    return Scaler(centre, 1 / np.where(spread > 0, spread, 1))
