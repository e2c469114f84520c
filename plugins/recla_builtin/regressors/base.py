"""What the default centres share: standardised inputs and a standardised target."""

from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.utils.validation import check_is_fitted, validate_data

from recla_core import Floats, Scaler, check_weights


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
        self.scaler_ = Scaler.fit(X, "winsorized", unskew=self._unskews)
        self.origin_, self.unit_ = float(np.average(y, weights=weights)), float(y.std())
        if self.unit_:
            self._fit(self.scaler_.transform(X), (y - self.origin_) / self.unit_, weights)
        return self

    def predict(self, X: Any) -> Floats:
        """Predict a number for each row."""
        check_is_fitted(self)
        X = validate_data(self, X, dtype=np.float64, reset=False)
        if not self.unit_:
            return np.full(len(X), self.origin_)
        return self.origin_ + self.unit_ * self._predict(self.scaler_.transform(X))

    def _fit(self, X: Floats, y: Floats, weights: Floats | None) -> None:
        raise NotImplementedError

    def _predict(self, X: Floats) -> Floats:
        raise NotImplementedError
