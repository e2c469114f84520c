"""A random forest."""

from typing import Any

from sklearn.ensemble import RandomForestClassifier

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
