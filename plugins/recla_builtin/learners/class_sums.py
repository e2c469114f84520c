"""Classifiers that need only each class's sums of some columns."""

from typing import Any

import numpy as np
from scipy import sparse
from scipy.special import logit

from recla_builtin.learners.base import SharedWorkClassifier
from recla_core import Floats, Integers, LeastSquares


class LinearScores(SharedWorkClassifier):
    """A model is a row of coefficients and an intercept for each class."""

    def _study(self, X: Floats, weights: Floats | None) -> Any:
        return LeastSquares(X, weights)

    def _answer(self, model: tuple[Floats, Floats], view: Floats) -> Floats:
        # Classes by rows: numpy is much faster along a long last axis.
        scores = np.ascontiguousarray(model[0] @ view.T)
        scores += model[1][:, None]
        self._make_positive(scores)
        scores *= 1 / scores.sum(axis=0)
        return scores.T

    def _make_positive(self, scores: Floats) -> None:
        scores -= scores.max(axis=0)
        np.exp(np.maximum(scores, -500, out=scores), out=scores)  # Underflow is slow.


class IndicatorRegression(LinearScores):
    """Least squares on class indicators. Scores below 0 become 0, and the rest sum to 1."""

    def _learn(self, study: LeastSquares, labels: Integers) -> tuple[Floats, Floats]:
        return study.solve(_indicators(labels))

    def _make_positive(self, scores: Floats) -> None:
        np.maximum(scores, 0, out=scores)


class LinearDiscriminant(LinearScores):
    """Linear discriminant analysis: Gaussian classes that share one covariance."""

    def _learn(self, study: LeastSquares, labels: Integers) -> tuple[Floats, Floats]:
        covariances, priors = study.moments(_indicators(labels))
        means = covariances / priors[:, None]
        # Whitened, the covariance within classes is I - means.T @ covariances. Woodbury's
        # identity inverts it at the size of the classes. The ridge is for perfect separation.
        within = (1 + 1e-11) * np.eye(len(priors)) - means @ covariances.T
        directions = np.linalg.solve(within, means)
        coef = directions @ study.whitening.T
        return coef, np.log(priors) - (directions * means).sum(axis=1) / 2 - coef @ study.mean


class NaiveBayes(LinearScores):
    """Naive Bayes: a column is Gaussian within each class, or a coin if it has only two values.

    Parameters
    ----------
    var_smoothing : float, default=1e-9
        Added to each variance, on standardised columns.
    """

    def __init__(self, var_smoothing: float = 1e-9) -> None:
        self.var_smoothing = var_smoothing

    def _study(self, X: Floats, weights: Floats | None) -> tuple[Any, ...]:
        low, high = X.min(axis=0), X.max(axis=0)
        coins = np.flatnonzero(((low == X) | (high == X)).all(axis=0) & (low < high))
        weights = None if weights is None else weights / weights.mean()
        return np.ascontiguousarray(self._view(X)), weights, coins, low[coins], high[coins]

    def _view(self, X: Floats) -> Floats:
        return np.hstack([X, X * X])

    def _learn(self, study: tuple[Any, ...], labels: Integers) -> tuple[Floats, Floats]:
        columns, weights, coins, low, high = study
        sizes = np.bincount(labels, weights).astype(float)
        means, squares = np.hsplit(_indicators(labels, weights) @ columns / sizes[:, None], 2)
        variances = np.maximum(squares - means**2, 0) + self.var_smoothing
        # A column that is constant in training says nothing, whatever a new row holds there.
        precisions = squares.any(axis=0) / variances
        slopes, curvatures = means * precisions, -precisions / 2
        offsets = -(np.log(variances) + means * slopes) / 2
        if len(coins):
            rates = _smoothed_rates(((means[:, coins] - low) / (high - low)).clip(0, 1), sizes)
            slopes[:, coins], curvatures[:, coins] = logit(rates) / (high - low), 0
            offsets[:, coins] = np.log1p(-rates) - slopes[:, coins] * low
        return np.hstack([slopes, curvatures]), np.log(sizes) + offsets.sum(axis=1)


def _smoothed_rates(rates: Floats, sizes: Floats) -> Floats:
    """Add to each class enough average rows to hold the rarer value once, so none is ruled out."""
    overall = (sizes @ rates / sizes.sum()).clip(1e-12, 1 - 1e-12)
    added = 1 / np.minimum(overall, 1 - overall)
    return (rates * sizes[:, None] + overall * added) / (sizes[:, None] + added)


def _indicators(labels: Integers, weights: Floats | None = None) -> Any:
    """Return a classes-by-rows matrix. Its product with X is the class sums."""
    entries = np.ones(len(labels)) if weights is None else weights
    shape, rows = (int(labels.max()) + 1, len(labels)), np.arange(len(labels) + 1)
    if shape[0] * shape[1] > 20_000:
        return sparse.csc_array((entries, labels, rows), shape=shape)
    dense = np.zeros(shape)  # Making a sparse matrix takes longer than this product.
    dense[labels, rows[:-1]] = entries
    return dense
