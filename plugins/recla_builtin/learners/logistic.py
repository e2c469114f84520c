"""Logistic regression on scaled columns."""

from typing import Any

import numpy as np
from sklearn.linear_model import LogisticRegression

from recla_builtin.learners.class_sums import LinearScores
from recla_core import Floats, Integers


class Logistic(LinearScores):
    """Multinomial logistic regression.

    Parameters
    ----------
    C : float, default=1.0
        The inverse strength of the L2 penalty. Sample weights are scaled to a mean of 1 first.
    max_iter : int, default=1000
    """

    _takes_sparse = True

    def __init__(self, C: float = 1.0, max_iter: int = 1000) -> None:
        self.C = C
        self.max_iter = max_iter

    @property
    def coef_(self) -> Floats:
        """The slopes, in log-odds for each unit of the unscaled columns."""
        return self.model_[0][self._reported] * self.scaler_.factor

    @property
    def intercept_(self) -> Floats:
        """The log-odds where every unscaled column is 0."""
        return self.model_[1][self._reported] - self.coef_ @ self.scaler_.centre

    @property
    def n_iter_(self) -> int:
        """The iterations that the solver took."""
        return self.model_[2]

    @property
    def _reported(self) -> slice:
        """Of two classes, the first scores 0 and is left out, as in scikit-learn."""
        return slice(int(len(self.classes_) == 2), None)

    def _study(self, X: Any, weights: Floats | None) -> tuple[Any, Floats]:
        return X, np.ones(X.shape[0]) if weights is None else weights / weights.mean()

    def _learn(self, study: tuple[Any, Floats], labels: Integers) -> Any:
        if not self.C > 0:
            raise ValueError(f"C must be positive, not {self.C!r}.")
        X, weights = study
        # C goes in through the weights, since scikit-learn 1.10 renames that option.
        solved = LogisticRegression(max_iter=self.max_iter).fit(X, labels, self.C * weights)
        coef, intercept = solved.coef_, solved.intercept_
        if len(coef) == 1:
            coef, intercept = np.r_[0 * coef, coef], np.r_[0, intercept]
        return coef, intercept, int(np.max(solved.n_iter_))
