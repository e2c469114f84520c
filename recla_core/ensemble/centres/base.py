"""What the default centres share: standardised inputs and a standardised target."""

from typing import Any, Self

import attrs
import numpy as np
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.utils.validation import check_is_fitted, validate_data

from recla_core.kernel.arrays import Floats
from recla_core.kernel.target import check_weights


@attrs.frozen(eq=False)
class Standardiser:
    """Scales each column by its bulk, and draws in values more than three units out."""

    origin: Floats
    unit: Floats

    @classmethod
    def of(cls, X: Floats) -> "Standardiser":
        """Learn from training rows."""
        ordered = np.sort(X, axis=0)
        least, most, n_outside = ordered[0], ordered[-1], (len(X) + 90) // 100
        inner = X.clip(ordered[n_outside], ordered[-1 - n_outside]) - ordered[n_outside]
        spread = inner.std(axis=0)
        # By its spread, a rare category would lie far from every other row.
        by_range = (spread == 0) | ((least == X) | (most == X)).all(axis=0)
        unit = np.where(by_range, (most - least) / 2, spread)
        # A constant column says nothing, whatever it holds later.
        return cls(ordered[n_outside] + inner.mean(axis=0), np.where(unit > 0, unit, np.inf))

    def __call__(self, X: Floats) -> Floats:
        """Return a scaled copy."""
        scaled = (X - self.origin) / self.unit
        far = np.abs(scaled) > 3
        scaled[far] = np.copysign(
            3 + np.arcsinh(np.abs(scaled[far]).clip(max=1e9) - 3), scaled[far]
        )
        return scaled


class Centre(RegressorMixin, BaseEstimator):
    """A regressor whose `_fit` and `_predict` work on standardised numbers."""

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """Learn from rows of finite numbers, with optional weights."""
        X, y = validate_data(self, X, y, dtype=np.float64, y_numeric=True)
        weights = check_weights(sample_weight, len(y))
        if weights is not None:
            X, y, weights = X[weights > 0], y[weights > 0], weights[weights > 0]
            weights /= weights.mean()
        self.standardiser_ = Standardiser.of(X)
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
