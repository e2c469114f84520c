"""scikit-learn's forest and logistic regression, on scaled columns."""

from typing import Any

import numpy as np
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression

from recla_builtin.learners.base import SharedWorkClassifier
from recla_builtin.learners.tree import leaf_size
from recla_builtin.learners.walking import as_float32
from recla_core import Floats, Integers


class Forest(SharedWorkClassifier):
    """A random forest.

    Parameters
    ----------
    n_estimators : int, default=50
    max_features : float, int or str, default=0.5
    min_samples_leaf : int, optional
        By default one row for each 2,000 training rows, which bounds the memory.
    random_state : int, optional
    """

    _takes_sparse = True
    prefers_threads = False  # Making many small trees is mostly Python's work.

    def __init__(
        self,
        n_estimators: int = 50,
        max_features: float | str = 0.5,
        min_samples_leaf: int | None = None,
        random_state: int | None = None,
    ) -> None:
        self.n_estimators = n_estimators
        self.max_features = max_features
        self.min_samples_leaf = min_samples_leaf
        self.random_state = random_state

    def _scaling(self) -> str:
        return "robust"

    def _study(self, X: Any, weights: Floats | None) -> tuple[Any, Floats | None]:
        return as_float32(X), weights

    def _view(self, X: Any) -> Any:
        return as_float32(X)

    def _learn(self, study: tuple[Any, Floats | None], labels: Integers) -> Any:
        options = {**self.get_params(), "min_samples_leaf": leaf_size(self, len(labels))}
        return RandomForestClassifier(**options).fit(study[0], labels, sample_weight=study[1])

    def _answer(self, model: Any, view: Any) -> Floats:
        return model.predict_proba(view)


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
