"""Bring columns to a common scale, from training rows only."""

from collections.abc import Callable
from typing import Self

import attrs
import numpy as np
from scipy import sparse
from sklearn.utils.sparsefuncs import mean_variance_axis, min_max_axis

from recla_core.arrays import Floats, Integers, Rows

KNEE = 3.0  # Few values of a bell curve lie further out, so ordinary ones pass unchanged.
FARTHEST = 1e9  # Past this, all values count as equally far, infinity included.
SKEW = 4  # A skewed column reaches this many times as far above its median as below.
SAMPLE_ROWS = 1000  # Plenty for a median.


@attrs.frozen(eq=False)
class Scaler:
    """Maps X to ``(X - centre) * factor``, with an optional step before and one after.

    Make one with `fit`. The units of a column never matter, however small or large.

    Attributes
    ----------
    centre, factor : ndarray of shape (n_columns,)
        A constant column says nothing, whatever it holds later, so its factor is 0.
    knee, softness : float
        Afterwards, a value that is ``d`` past the `knee` is drawn in to
        ``softness * arcsinh(d / softness)`` past it.
    skewed, floors, steps : ndarray
        Beforehand, the `skewed` columns become ``arcsinh((x - floors) / steps)``.

    Examples
    --------
    >>> X = np.array([[1.0, 10.0], [2.0, 20.0], [5.0, 30.0]])
    >>> Scaler.fit(X, "minmax").transform(X).tolist()
    [[0.0, 0.0], [0.25, 0.5], [1.0, 1.0]]
    """

    centre: Floats
    factor: Floats
    knee: float = np.inf
    softness: float = 1.0
    skewed: Integers = attrs.field(factory=lambda: np.zeros(0, np.intp))
    floors: Floats = attrs.field(factory=lambda: np.zeros(0))
    steps: Floats = attrs.field(factory=lambda: np.zeros(0))

    @classmethod
    def fit(
        cls,
        X: Rows,
        scaling: str | None = "zscore",
        sample_weight: Floats | None = None,
        *,
        unskew: bool = False,
    ) -> Self:
        """Learn a scaling from finite numbers.

        Parameters
        ----------
        X : ndarray or sparse array of shape (n_rows, n_columns)
            Sparse columns stay sparse: one that has zeros is not centred.
        scaling : {"zscore", "minmax", "robust", "winsorized", "none"}, default="zscore"
            "robust" uses the median and the median distance from it. "winsorized" is "zscore"
            without the outer 1% at each end, and draws in values over three units out. In both
            "zscore" and "winsorized", the two values of an indicator end up 2 apart, however
            rare one of them is.
        sample_weight : ndarray of shape (n_rows,), optional
            Used by "zscore".
        unskew : bool, default=False
            Whether columns with a long upper tail first get a logarithm of sorts.

        Returns
        -------
        Scaler
        """
        names = [*_MEASURES, "none"]
        if (scaling := scaling or "none") not in names:
            raise ValueError(f"No scaling is named {scaling!r}. Use {', '.join(names)}.")
        if sparse.issparse(X) and (unskew or scaling == "winsorized"):
            raise ValueError("Winsorizing and unskewing need dense columns. Use 'zscore'.")
        scaler = cls(np.zeros(X.shape[1]), np.ones(X.shape[1]))
        if unskew:
            least, middle, high = np.sort(X, axis=0)[[0, len(X) // 2, -1 - _n_outer(X)]]
            skewed = np.flatnonzero((middle > least) & (high - middle > SKEW * (middle - least)))
            steps = (middle - least)[skewed] / 2
            scaler = attrs.evolve(scaler, skewed=skewed, floors=least[skewed], steps=steps)
            X = scaler.transform(X)
        if scaling == "none":
            return scaler
        if sparse.issparse(X):
            centre, spread = _measure_sparse(X, scaling, sample_weight)
        else:
            centre, spread = _MEASURES[scaling](X, sample_weight)
        factor = (spread > 0) / np.maximum(spread, np.finfo(float).tiny)
        knee = KNEE if scaling == "winsorized" else np.inf
        return attrs.evolve(scaler, centre=centre, factor=factor, knee=knee)

    def transform(self, X: Rows) -> Rows:
        """Return a scaled copy."""
        if sparse.issparse(X):
            shift = sparse.csr_array(np.ones((X.shape[0], 1))) @ sparse.csr_array(self.centre[None])
            return (sparse.csr_array(X) - shift) @ sparse.diags_array(self.factor)
        scaled = X - self.centre
        if len(self.skewed):
            logarithms = np.arcsinh((X[:, self.skewed] - self.floors) / self.steps)
            scaled[:, self.skewed] = logarithms - self.centre[self.skewed]
        scaled *= self.factor
        if self.knee < np.inf:
            far = np.abs(scaled) > self.knee
            beyond = (np.abs(scaled[far]).clip(max=FARTHEST) - self.knee) / self.softness
            scaled[far] = np.copysign(self.knee + self.softness * np.arcsinh(beyond), scaled[far])
        return scaled


def _zscore(X: Floats, weights: Floats | None) -> tuple[Floats, Floats]:
    shares = np.full(len(X), 1 / len(X)) if weights is None else weights / weights.sum()
    low, span = _minmax(X, None)
    unit = X - low
    unit /= np.where(span > 0, span, 1)  # From 0 to 1, so that no square underflows.
    # By its standard deviation, a rare category would lie far from every other row.
    is_indicator = ((unit == 0) | (unit == 1)).all(axis=0)
    mean = shares @ unit
    unit -= mean
    deviation = np.sqrt(shares @ np.square(unit, out=unit))
    return low + mean * span, np.where(is_indicator, 0.5, deviation) * span


def _winsorized(X: Floats, weights: Floats | None) -> tuple[Floats, Floats]:
    least, low, high, most = np.sort(X, axis=0)[[0, _n_outer(X), -1 - _n_outer(X), -1]]
    centre, spread = _zscore(X.clip(low, high), None)
    return centre, np.where(spread > 0, spread, (most - least) / 2)


def _minmax(X: Floats, weights: Floats | None) -> tuple[Floats, Floats]:
    low = X.min(axis=0)
    return low, X.max(axis=0) - low


def _robust(X: Floats, weights: Floats | None) -> tuple[Floats, Floats]:
    sample = np.sort(X[:: -(-len(X) // SAMPLE_ROWS)], axis=0)
    centre = sample[len(sample) // 2].copy()
    spread = np.sort(np.abs(sample - centre), axis=0)[len(sample) // 2]
    if (tied := spread == 0).any():
        spread[tied] = _usual_distances(X[:, tied] - centre[tied])
    return centre, spread


_MEASURES: dict[str, Callable[[Floats, Floats | None], tuple[Floats, Floats]]] = {
    "zscore": _zscore,
    "minmax": _minmax,
    "robust": _robust,
    "winsorized": _winsorized,
}


def _measure_sparse(X: Rows, scaling: str, weights: Floats | None) -> tuple[Floats, Floats]:
    low, high = min_max_axis(X, axis=0)
    span = high - low
    is_full = (low > 0) | (high < 0)  # A column without zeros has no sparsity to lose.
    if scaling == "minmax":
        return low * is_full, span
    unit = Scaler(low * is_full, 1 / np.where(span > 0, span, 1)).transform(X)
    if scaling == "robust":
        return low * is_full, _usual_distances(unit) * span
    means, variances = mean_variance_axis(unit, 0, weights)
    between = ~np.isclose(np.abs(unit.data), 1) & (unit.data != 0)
    is_indicator = np.bincount(unit.indices[between], minlength=len(span)) == 0
    return (low + means * span) * is_full, np.where(is_indicator, 0.5, np.sqrt(variances)) * span


def _usual_distances(centred: Rows) -> Floats:
    """Return the geometric mean of each column's non-zero sizes, which an outlier barely moves."""
    columns = sparse.csc_array(centred)
    columns.eliminate_zeros()
    columns.data = np.log(np.abs(columns.data))
    counts = np.diff(columns.indptr)
    return np.exp(columns.sum(axis=0) / np.maximum(counts, 1)) * (counts > 0)


def _n_outer(X: Floats) -> int:
    """Count the rows of the outer 1%: at least one, from ten rows up."""
    return (len(X) + 90) // 100
