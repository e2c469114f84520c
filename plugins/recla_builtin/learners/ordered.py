"""What the learners that use the order of the classes share."""

from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import get_tags
from sklearn.utils.validation import check_is_fitted, validate_data

from recla_builtin.learners.base import check_training

Array = NDArray[Any]


class OrderedClassifier(ClassifierMixin, BaseEstimator):
    """A classifier of ordered classes. Cut ``i`` lies between classes ``i`` and ``i + 1``."""

    classes_: Array

    def fit(
        self,
        X: Any,
        y: ArrayLike,
        sample_weight: ArrayLike | None = None,
        class_values: ArrayLike | None = None,
    ) -> Self:
        """Learn classes whose order is that of their sorted labels.

        Parameters
        ----------
        X : array-like of shape (n_rows, n_features)
        y : array-like of shape (n_rows,)
        sample_weight : array-like of shape (n_rows,), optional
        class_values : array-like of shape (n_classes,), optional
            The number that each class of positive weight stands for. Evenly spaced by default.

        Returns
        -------
        self
        """
        X, labels, weights = self._read_classes(X, y, sample_weight, class_values)
        if len(self.classes_) > 1:
            self._fit(X, labels, weights)
        return self

    def _read_classes(
        self, X: Any, y: ArrayLike, sample_weight: ArrayLike | None, class_values: ArrayLike | None
    ) -> tuple[Any, Array, Array | None]:
        """Describe the classes, and return the rows of positive weight with labels 0 to k-1."""
        X, labels, weights = check_training(self, X, y, sample_weight, **self._input_checks())
        weights = None if weights is None else weights / weights.mean()
        values = np.arange(len(self.classes_)) if class_values is None else class_values
        self.class_values_ = np.asarray(values, dtype=float)
        if self.class_values_.shape != self.classes_.shape:
            raise ValueError(
                f"class_values needs a number for each of {len(self.classes_)} classes."
            )
        totals = np.bincount(labels, weights).cumsum()
        self.shares_upto_ = totals / totals[-1]
        return X, labels, weights

    def predict_proba(self, X: Any) -> Array:
        """Return the probability of each class, in the order of ``classes_``."""
        check_is_fitted(self)
        X = validate_data(self, X, reset=False, **self._input_checks())
        return self._probabilities(X) if len(self.classes_) > 1 else np.ones((X.shape[0], 1))

    def predict(self, X: Any) -> Array:
        """Return the most probable class."""
        best = self.predict_proba(X).argmax(axis=1)
        return self.classes_[best]

    def _fit(self, X: Any, labels: Array, weights: Array | None) -> None:
        raise NotImplementedError

    def _probabilities(self, X: Any) -> Array:
        raise NotImplementedError

    def _input_checks(self) -> dict[str, Any]:
        takes = get_tags(self).input_tags
        return {
            "accept_sparse": "csr" if takes.sparse else False,
            "ensure_all_finite": "allow-nan" if takes.allow_nan else True,
        }

    def _cuts_at(self, steps: Array, width_share: float) -> Array:
        """Return the cuts at `steps` from 0 to 1, from equal counts (0) to equal widths (1)."""
        values = self.class_values_
        widths = (values[:-1] + values[1:] - 2 * values[0]) / (2 * np.ptp(values) or 1)
        places = (1 - width_share) * self.shares_upto_[:-1] + width_share * widths
        return np.unique(((places[:-1] + places[1:]) / 2).searchsorted(steps))

    def _spread_cuts(self, limit: int) -> Array:
        """Return every cut, or `limit` at most that cover both the bulk and the tails."""
        if len(self.classes_) - 1 <= limit:
            return np.arange(len(self.classes_) - 1)
        return self._cuts_at(np.linspace(0.005, 0.995, limit), 0.3)

    def _between_cuts(self, below: Array, cuts: Array) -> Array:
        """Turn the probabilities below some cuts into one for each class, by class frequency."""
        masses = np.diff(np.sort(below.astype(float), axis=1), axis=1, prepend=0, append=1)
        part = cuts.searchsorted(np.arange(len(self.classes_)))
        shares = np.diff(self.shares_upto_, prepend=0).clip(min=1e-300)
        return masses[:, part] * (shares / np.bincount(part, shares)[part])
