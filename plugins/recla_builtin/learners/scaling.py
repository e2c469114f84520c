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
    """Maps X to ``(X - centre) * factor``. Sparse columns have a centre of 0, and stay so."""

    centre: Floats
    factor: Floats

    def transform(self, X: Any) -> Any:
        """Return a scaled copy."""
        if sparse.issparse(X):
            shift = sparse.csr_array(np.ones((X.shape[0], 1))) @ sparse.csr_array(self.centre[None])
            return (sparse.csr_array(X) - shift) @ sparse.diags_array(self.factor)
        scaled = X - self.centre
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
        centre = low * ((low > 0) | (high < 0))  # A column without zeros has no sparsity to lose.
        if scaling == "zscore":
            means, variances = mean_variance_axis(X, 0, weights)
            centre, spread = means * (centre != 0), np.sqrt(variances) * (high > low)
        elif scaling == "robust":
            spread = _usual_distances(Scaler(centre, np.ones(X.shape[1])).transform(X))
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
        if (tied := spread == 0).any():
            spread[tied] = _usual_distances(X[:, tied] - centre[tied])
    return Scaler(centre, 1 / np.where(spread > 0, spread, 1))


def _usual_distances(centred: Any) -> Floats:
    """Return the geometric mean of each column's non-zero sizes, which an outlier barely moves."""
    columns = sparse.csc_array(centred)
    columns.eliminate_zeros()
    columns.data = np.log(np.abs(columns.data))
    return np.exp(columns.sum(axis=0) / np.maximum(np.diff(columns.indptr), 1))
