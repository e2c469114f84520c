"""The frame of a classifier whose `fit` and `prepare` run the same code."""

from collections.abc import Callable
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import Tags
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from recla_core import Floats, Integers, Scaler


class SharedWorkClassifier(ClassifierMixin, BaseEstimator):
    """A classifier in four steps, of which the two on X alone serve every set of labels.

    `_study` takes the scaled training rows, `_view` takes scaled rows to predict, `_learn` takes
    labels 0 to k-1, and `_answer` gives probabilities.
    """

    classes_: Any
    _takes_sparse = False

    def _scaling(self) -> str | None:
        return "zscore"

    def _study(self, X: Any, weights: Floats | None) -> Any:
        """Return the work on the training rows that doesn't depend on their labels."""
        return X, weights

    def _view(self, X: Any) -> Any:
        """Return the work on rows to predict that doesn't depend on the labels."""
        return X

    def _learn(self, study: Any, labels: Integers) -> Any:
        """Return a model. It must not change `self`, since candidates run side by side."""
        raise NotImplementedError

    def _answer(self, model: Any, view: Any) -> Floats:
        raise NotImplementedError

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """Learn from labelled rows.

        Parameters
        ----------
        X : array-like of shape (n_rows, n_features)
        y : array-like of shape (n_rows,)
        sample_weight : array-like of shape (n_rows,), optional

        Returns
        -------
        self
        """
        X, labels, weights = self._check_training(X, y, sample_weight)
        self.model_ = self._learn(self._begin(X, weights), labels)
        return self

    def prepare(
        self, X_train: Any, X_test: Any, sample_weight: Floats | None = None
    ) -> Callable[[Integers], Any]:
        """Do a fold's work on X once.

        Parameters
        ----------
        X_train, X_test : ndarray
        sample_weight : ndarray of shape (n_training_rows,), optional

        Returns
        -------
        callable
            From training labels, 0 to k-1, to the test rows' probabilities.
        """
        study = self._begin(X_train, sample_weight)
        view = self._view(self._scaled(X_test))
        return lambda labels: self._answer(self._learn(study, labels), view)

    def predict_proba(self, X: Any) -> Floats:
        """Return each row's probability of each class in ``classes_``."""
        check_is_fitted(self, "model_")
        X = validate_data(self, X, reset=False, **self._input_format())
        return self._answer(self.model_, self._view(self._scaled(X)))

    def predict(self, X: Any) -> Any:
        """Return each row's most probable class."""
        likeliest = self.predict_proba(X).argmax(axis=1)
        return self.classes_[likeliest]

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = self._takes_sparse
        return tags

    def _input_format(self) -> dict[str, Any]:
        return {"accept_sparse": "csr" if self._takes_sparse else False, "dtype": np.float64}

    def _scaled(self, X: Any) -> Any:
        return self.scaler_.transform(X)

    def _begin(self, X: Any, weights: Floats | None) -> Any:
        self.scaler_ = Scaler.fit(X, self._scaling(), weights)
        return self._study(self._scaled(X), weights)

    def _check_training(self, X: Any, y: Any, sample_weight: Any) -> tuple[Any, Integers, Any]:
        return check_training(self, X, y, sample_weight, **self._input_format())


def check_training(
    classifier: Any, X: Any, y: Any, sample_weight: Any, **input_format: Any
) -> tuple[Any, Integers, Floats | None]:
    """Set ``classes_``, and return the rows of positive weight with labels 0 to k-1."""
    X, y = validate_data(classifier, X, y, **input_format)
    if y.dtype.kind not in "iu":  # It warns of many classes, which are normal here.
        check_classification_targets(y)
    weights = None
    if sample_weight is not None:
        weights = np.asarray(sample_weight, dtype=float)
        if weights.shape != y.shape or not (weights.min() >= 0 and 0 < weights.sum() < np.inf):
            raise ValueError("sample_weight needs a weight from 0 up for each row, not all zero.")
        if not weights.all():
            X, y, weights = X[weights > 0], y[weights > 0], weights[weights > 0]
    classifier.classes_, labels = np.unique(y, return_inverse=True)
    return X, labels, weights
