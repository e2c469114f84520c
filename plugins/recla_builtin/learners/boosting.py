"""Histogram boosting, with the threshold as a feature."""

from typing import Any

from sklearn.ensemble import HistGradientBoostingClassifier

from recla_builtin.learners.reductions import ThresholdAsFeature


class Boosting(ThresholdAsFeature):
    """One boosted classifier that learns ``y <= cut`` from row and cut, monotone in the cut.

    Parameters
    ----------
    n_estimators : int, default=40
        The number of trees.
    learning_rate : float, default=0.3
    max_leaf_nodes : int, default=10
    max_cuts : int, default=24
    cuts_per_row : int, default=5
        See `ThresholdAsFeature` for these two.
    random_state : int, RandomState or None, default=None
    """

    estimator = HistGradientBoostingClassifier(
        l2_regularization=3.0, max_features=0.5, early_stopping=False
    )

    def __init__(
        self,
        n_estimators: int = 40,
        learning_rate: float = 0.3,
        max_leaf_nodes: int = 10,
        max_cuts: int = 24,
        cuts_per_row: int = 5,
        random_state: Any = None,
    ) -> None:
        self.n_estimators = n_estimators
        self.learning_rate = learning_rate
        self.max_leaf_nodes = max_leaf_nodes
        self.max_cuts = max_cuts
        self.cuts_per_row = cuts_per_row
        self.random_state = random_state

    def binary_classifier(self, n_features: int) -> Any:
        """Return the booster, whose answer never falls as the cut rises."""
        return HistGradientBoostingClassifier(
            **self.estimator.get_params()
            | {
                "max_iter": self.n_estimators,
                "learning_rate": self.learning_rate,
                "max_leaf_nodes": self.max_leaf_nodes,
                "monotonic_cst": [0] * n_features + [1],
            }
        )
