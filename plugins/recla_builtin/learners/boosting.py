"""Histogram boosting, with the threshold as a feature."""

from typing import Any

from sklearn.ensemble import HistGradientBoostingClassifier

from recla_builtin.learners.reductions import ThresholdAsFeature


class Boosting(ThresholdAsFeature):
    """One boosted classifier that learns ``y <= cut`` from row and cut, monotone in the cut.

    Parameters
    ----------
    max_iter : int, default=60
        The number of trees.
    learning_rate : float, default=0.2
    max_leaf_nodes : int, default=16
    max_cuts : int, default=32
    cuts_per_row : int, default=6
        See `ThresholdAsFeature` for these two.
    random_state : int, RandomState or None, default=None
    """

    estimator = HistGradientBoostingClassifier(
        l2_regularization=3.0, max_features=0.5, early_stopping=False
    )

    def __init__(
        self,
        max_iter: int = 60,
        learning_rate: float = 0.2,
        max_leaf_nodes: int = 16,
        max_cuts: int = 32,
        cuts_per_row: int = 6,
        random_state: Any = None,
    ) -> None:
        self.max_iter = max_iter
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
                "max_iter": self.max_iter,
                "learning_rate": self.learning_rate,
                "max_leaf_nodes": self.max_leaf_nodes,
                "monotonic_cst": [0] * n_features + [1],
            }
        )
