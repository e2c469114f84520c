"""scikit-learn's logistic regression, on scaled columns."""

from typing import Any

import numpy as np
from sklearn.linear_model import LogisticRegression

from recla_builtin.learners.base import SharedWorkClassifier
from recla_core import Floats, Integers


class Logistic(SharedWorkClassifier):
    """Multinomial logistic regression.

    Parameters
    ----------
    C : float, default=1.0
        The inverse strength of the L2 penalty.
    max_iter : int, default=1000
    """

    _takes_sparse = True

    def __init__(self, C: float = 1.0, max_iter: int = 1000) -> None:
        self.C = C
        self.max_iter = max_iter

    @property
    def coef_(self) -> Floats:
        """The slopes, in log-odds for each unit of the unscaled columns."""
        return self.model_.coef_ * self.scaler_.factor

    @property
    def intercept_(self) -> Floats:
        """The log-odds where every unscaled column is 0."""
        return self.model_.intercept_ - self.coef_ @ self.scaler_.centre

    @property
    def n_iter_(self) -> Any:
        """The iterations that the solver took."""
        return np.max(self.model_.n_iter_)

    def _learn(self, study: tuple[Any, Floats | None], labels: Integers) -> Any:
        if not self.C > 0:
            raise ValueError(f"C must be positive, not {self.C!r}.")
        X, weights = study
        # Shares that sum to 1 would count as one row against the penalty.
        counts = np.ones(len(labels)) if weights is None else weights / min(1, weights.mean())
        # C goes in through the weights, since scikit-learn 1.10 renames that option.
        return LogisticRegression(max_iter=self.max_iter).fit(X, labels, self.C * counts)

    def _answer(self, model: Any, view: Any) -> Floats:
        return model.predict_proba(view)
