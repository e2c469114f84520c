"""Wrappers that give any classifier the order of the classes."""

from typing import Any

import numpy as np
from scipy import sparse
from sklearn.utils import Tags, check_random_state, get_tags

from recla_builtin.learners.ordered import Array, OrderedClassifier
from recla_core import fit_estimator, seeded


class _Reduction(OrderedClassifier):
    """Asks a binary classifier whether a row's class lies below a cut."""

    estimator: Any
    random_state: Any

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        if hasattr(self.estimator, "__sklearn_tags__"):
            takes = get_tags(self.estimator).input_tags
            tags.input_tags.sparse, tags.input_tags.allow_nan = takes.sparse, takes.allow_nan
        return tags

    def _fit_binary(self, model: Any, X: Any, below: Array, weights: Array | None) -> Any:
        """Fit a seeded copy of `model`. If it takes no weights, resample the rows by them."""
        if not hasattr(model, "predict_proba"):
            raise TypeError(
                f"{type(self).__name__} needs a classifier with predict_proba: {model!r}"
            )
        seed = check_random_state(self.random_state).randint(2**31 - 1)
        return fit_estimator(seeded(model, seed), X, below.astype(int), weights)


class OneModelPerCut(_Reduction):
    """Fit one binary classifier for each cut, on whether the class lies below it.

    This is the method of Frank and Hall (2001). Answers that cross are put in order.

    Parameters
    ----------
    estimator : classifier
        With ``predict_proba``.
    max_cuts : int, default=48
        With more classes than this allows, those between two cuts share by their frequencies.
    random_state : int, RandomState or None, default=None
        Seeds an estimator whose own is None.

    Examples
    --------
    >>> from sklearn.linear_model import LogisticRegression
    >>> OneModelPerCut(LogisticRegression()).fit([[0], [5], [10]], [0, 1, 2]).predict([[6]])
    array([1])
    """

    def __init__(self, estimator: Any, max_cuts: int = 48, random_state: Any = None) -> None:
        self.estimator = estimator
        self.max_cuts = max_cuts
        self.random_state = random_state

    def _fit(self, X: Any, labels: Array, weights: Array | None) -> None:
        self.cuts_ = self._spread_cuts(self.max_cuts)
        self.estimators_ = [
            self._fit_binary(self.estimator, X, labels <= cut, weights) for cut in self.cuts_
        ]

    def _probabilities(self, X: Any) -> Array:
        below = np.column_stack([model.predict_proba(X)[:, 1] for model in self.estimators_])
        return self._between_cuts(below, self.cuts_)


class ThresholdAsFeature(_Reduction):
    """Fit one binary classifier on whether the class lies below a cut, given the row and the cut.

    The cut's place, from 0 to 1, becomes the **last** column. Answers that cross are put in
    order. A subclass can override `binary_classifier` to make the model monotone in that column.

    Parameters
    ----------
    estimator : classifier
        With ``predict_proba``.
    max_cuts : int, default=48
        With more classes than this allows, those between two cuts share by their frequencies.
    cuts_per_row : int, default=8
        Each training row is repeated with this many cuts, evenly spread from a random start.
    random_state : int, RandomState or None, default=None
        Seeds that start, and an estimator whose own is None.

    Examples
    --------
    >>> from sklearn.tree import DecisionTreeClassifier
    >>> model = ThresholdAsFeature(DecisionTreeClassifier()).fit([[0], [5], [10]], [0, 1, 2])
    >>> model.predict([[6]])
    array([1])
    """

    def __init__(
        self, estimator: Any, max_cuts: int = 48, cuts_per_row: int = 8, random_state: Any = None
    ) -> None:
        self.estimator = estimator
        self.max_cuts = max_cuts
        self.cuts_per_row = cuts_per_row
        self.random_state = random_state

    def binary_classifier(self, n_features: int) -> Any:
        """Return the classifier to fit on `n_features` columns and then the cut's column."""
        return self.estimator

    def _fit(self, X: Any, labels: Array, weights: Array | None) -> None:
        self.cuts_ = self._spread_cuts(self.max_cuts)
        repeats = min(self.cuts_per_row, len(self.cuts_))
        starts = check_random_state(self.random_state).uniform(size=(len(labels), 1))
        drawn = ((starts + np.arange(repeats)) * len(self.cuts_) / repeats).astype(int)
        # The extreme classes meet their own cuts, so that both answers are sure to occur.
        drawn[labels.argmin(), 0], drawn[labels.argmax(), -1] = 0, len(self.cuts_) - 1
        rows = np.arange(len(labels)).repeat(repeats)
        self.estimator_ = self._fit_binary(
            self.binary_classifier(X.shape[1]),
            self._with_cut(X[rows], drawn.ravel()),
            labels[rows] <= self.cuts_[drawn.ravel()],
            None if weights is None else weights[rows],
        )

    def _probabilities(self, X: Any) -> Array:
        n_rows, n_cuts = X.shape[0], len(self.cuts_)
        below = np.empty(n_rows * n_cuts)
        step = max(1000, 2**21 // X.shape[1])
        for start in range(0, len(below), step):
            rows, cuts = np.divmod(np.arange(start, min(start + step, len(below))), n_cuts)
            answers = self.estimator_.predict_proba(self._with_cut(X[rows], cuts))
            below[start : start + step] = answers[:, 1]
        return self._between_cuts(below.reshape(n_rows, n_cuts), self.cuts_)

    def _with_cut(self, X: Any, cuts: Array) -> Any:
        column = (cuts[:, None] + 0.5) / len(self.cuts_)
        return sparse.hstack([X, column], "csr") if sparse.issparse(X) else np.hstack([X, column])
