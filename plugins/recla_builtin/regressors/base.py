"""What the default centres share: standardised inputs and a standardised target."""

from typing import Any, Self

import attrs
import numpy as np
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.utils.validation import check_is_fitted, validate_data

from recla_core import Floats, Integers, check_weights


@attrs.frozen(eq=False)
class Standardiser:
    """Scales each column by its bulk, and draws in values more than three units out.

    First, the `skewed` columns get a logarithm of sorts, from their `floors` in `steps`.
    """

    origin: Floats
    unit: Floats
    skewed: Integers
    floors: Floats
    steps: Floats

    @classmethod
    def of(cls, X: Floats, unskew: bool = False) -> "Standardiser":
        """Learn from training rows."""
        ordered, n_outside = np.sort(X, axis=0), (len(X) + 90) // 100
        least, middle, high = ordered[[0, len(X) // 2, -1 - n_outside]]
        skewed = np.flatnonzero(unskew & (middle > least) & (high - middle > 4 * (middle - least)))
        skew = (skewed, least[skewed], (middle - least)[skewed] / 2)
        ordered = _unskew(ordered, *skew)
        least, low, high, most = ordered[[0, n_outside, -1 - n_outside, -1]]
        inner = ordered.clip(low, high) - low
        spread = inner.std(axis=0)
        # By its spread, a rare category would lie far from every other row.
        by_range = (spread == 0) | ((ordered == least) | (ordered == most)).all(axis=0)
        unit = np.where(by_range, (most - least) / 2, spread)
        # A constant column says nothing, whatever it holds later.
        return cls(low + inner.mean(axis=0), np.where(unit > 0, unit, np.inf), *skew)

    def __call__(self, X: Floats) -> Floats:
        """Return a scaled copy."""
        scaled = (_unskew(X, self.skewed, self.floors, self.steps) - self.origin) / self.unit
        far = np.abs(scaled) > 3
        scaled[far] = np.copysign(
            3 + np.arcsinh(np.abs(scaled[far]).clip(max=1e9) - 3), scaled[far]
        )
        return scaled


def _unskew(X: Floats, columns: Integers, floors: Floats, steps: Floats) -> Floats:
    changed = X.copy()
    changed[:, columns] = np.arcsinh((X[:, columns] - floors) / steps)
    return changed


class Centre(RegressorMixin, BaseEstimator):
    """A regressor whose `_fit` and `_predict` work on standardised numbers."""

    _unskews = True

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """Learn from rows of finite numbers, with optional weights."""
        X, y = validate_data(self, X, y, dtype=np.float64, y_numeric=True)
        weights = check_weights(sample_weight, len(y))
        if weights is not None:
            X, y, weights = X[weights > 0], y[weights > 0], weights[weights > 0]
            weights /= weights.mean()
        self.standardiser_ = Standardiser.of(X, self._unskews)
        self.origin_, self.unit_ = float(np.average(y, weights=weights)), float(y.std())
        if self.unit_:
            self._fit(self.standardiser_(X), (y - self.origin_) / self.unit_, weights)
        return self

    def predict(self, X: Any) -> Floats:
        """Predict a number for each row."""
        check_is_fitted(self)
        X = validate_data(self, X, dtype=np.float64, reset=False)
        if not self.unit_:
            return np.full(len(X), self.origin_)
        return self.origin_ + self.unit_ * self._predict(self.standardiser_(X))

    def _fit(self, X: Floats, y: Floats, weights: Floats | None) -> None:
        raise NotImplementedError

    def _predict(self, X: Floats) -> Floats:
        raise NotImplementedError
