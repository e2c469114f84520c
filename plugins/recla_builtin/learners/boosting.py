"""Boosted trees, with the threshold as a feature."""

from typing import Any

import numpy as np
from scipy.special import expit, logit

from recla_builtin.learners.ranked import RankedClassifier
from recla_builtin.learners.reductions import ThresholdAsFeature
from recla_builtin.trees import Grower, Ranked, Trees, generator
from recla_builtin.trees.limits import check_counts, check_rate
from recla_core import Floats, Integers

PENALTY = 3.0
"""Added to a leaf's curvature, so that a leaf of sure rows takes no wild step."""
MIN_ROWS = 20
"""In a leaf. Each row of the table comes several times, with different cuts."""
LEAST_CURVATURE = 1e-12


class LogisticBoosting(RankedClassifier):
    """Newton boosting of the log-odds of two classes. Each split tries half of the columns.

    The parameters are those of `Boosting`. The model is the starting log-odds, the trees, and
    each node's step.
    """

    def __init__(
        self,
        n_estimators: int = 40,
        learning_rate: float = 0.3,
        max_leaf_nodes: int | None = 10,
        random_state: Any = None,
    ) -> None:
        self.n_estimators = n_estimators
        self.learning_rate = learning_rate
        self.max_leaf_nodes = max_leaf_nodes
        self.random_state = random_state

    def _learn(self, study: tuple[Ranked, Floats], labels: Integers) -> tuple[float, Trees, Floats]:
        check_counts(n_estimators=self.n_estimators, max_leaf_nodes=self.max_leaf_nodes)
        check_rate(self.learning_rate)
        data, weights = study
        grower = Grower(
            data,
            1,
            generator(self.random_state),
            min_rows=MIN_ROWS,
            max_leaves=self.max_leaf_nodes,
            n_columns=-(-data.n_columns // 2),
            penalty=PENALTY,
        )
        start = float(logit(np.average(labels, weights=weights)))
        log_odds, trees, steps = np.full(len(labels), start), [], []
        for _ in range(self.n_estimators):
            chances = expit(log_odds)
            curvatures = np.maximum(chances * (1 - chances), LEAST_CURVATURE)
            targets, counts = (labels - chances) / curvatures, weights * curvatures
            trees.append(tree := grower.grow(targets[:, None], counts))
            leaves = tree.leaves(data.table)
            steps.append(self.learning_rate * tree.means(leaves, targets, counts, PENALTY))
            log_odds += steps[-1][leaves]
        return start, Trees.join(trees, data.n_columns), np.concatenate(steps)

    def _answer(self, model: tuple[float, Trees, Floats], view: Any) -> Floats:
        start, trees, steps = model
        return expit(np.outer(start + trees.add_up(view, steps), [-1, 1]))


class Boosting(ThresholdAsFeature):
    """One boosted classifier that learns ``y <= cut`` from the row and the cut.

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

    estimator = LogisticBoosting()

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

    def binary_classifier(self, n_features: int) -> LogisticBoosting:
        """Return the booster."""
        return LogisticBoosting(self.n_estimators, self.learning_rate, self.max_leaf_nodes)
