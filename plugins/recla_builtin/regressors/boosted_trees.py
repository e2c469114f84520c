"""Gradient boosting of scikit-learn's trees, kept as flat arrays."""

from typing import Any

import numpy as np
from sklearn import config_context
from sklearn.tree import DecisionTreeRegressor
from sklearn.utils import check_random_state

from recla_builtin.regressors.base import Centre
from recla_core import Floats


class BoostedTrees(Centre):
    """Least-squares boosting of extra trees, whose random cuts make a smoother fit, sooner.

    Each tree takes its splits from a sample of the rows, and its leaves' values from them all.

    Parameters
    ----------
    n_estimators : int, default=200
    learning_rate : float, default=0.2
    max_depth : int, default=6
    random_state : int, RandomState or None, default=None
    """

    def __init__(
        self,
        n_estimators: int = 200,
        learning_rate: float = 0.2,
        max_depth: int = 6,
        random_state: Any = None,
    ) -> None:
        self.n_estimators = n_estimators
        self.learning_rate = learning_rate
        self.max_depth = max_depth
        self.random_state = random_state

    def _fit(self, X: Floats, y: Floats, weights: Floats | None) -> None:
        random, (n_rows, n_columns) = check_random_state(self.random_state), X.shape
        weights = np.ones(n_rows) if weights is None else weights
        by_row, by_column = np.ascontiguousarray(X, np.float32), np.asfortranarray(X, np.float32)
        grower = DecisionTreeRegressor(
            splitter="random",
            max_depth=self.max_depth,
            min_samples_leaf=2,
            max_features=min(n_columns, round(3.5 * n_columns**0.5)),
            random_state=random,
        )
        residuals, trees, values = y.copy(), [], []
        with config_context(skip_parameter_validation=True):
            for _ in range(self.n_estimators):
                drawn = random.random(n_rows) < max(0.6, 10 / n_rows)
                tree = grower.fit(by_column, residuals, weights * drawn, check_input=False).tree_
                leaves = tree.apply(by_row)
                sums = np.bincount(leaves, weights * residuals, tree.node_count)
                sizes = np.bincount(leaves, weights, tree.node_count)
                values.append(self.learning_rate * sums / (sizes + 2))
                trees.append(tree)
                residuals -= values[-1][leaves]
        self._flatten(trees, values)

    def _flatten(self, trees: list[Any], values: list[Floats]) -> None:
        """Join the trees' nodes. A leaf is its own child, so that all rows take equal steps."""
        left, right, columns, thresholds = (
            np.concatenate([getattr(tree, name) for tree in trees])
            for name in ("children_left", "children_right", "feature", "threshold")
        )
        sizes = [tree.node_count for tree in trees]
        self.roots_ = np.cumsum([0, *sizes[:-1]])
        children = np.array([left, right]) + self.roots_.repeat(sizes)
        self.children_ = np.where(left < 0, np.arange(len(left)), children).T.ravel()
        self.columns_, self.thresholds_ = columns.clip(min=0), thresholds
        self.values_ = np.concatenate(values)

    def _predict(self, X: Floats) -> Floats:
        predictions = np.empty(len(X))
        for start in range(0, len(X), 128):
            block = X[start : start + 128].astype(np.float32).astype(float)
            nodes, offsets = self.roots_[:, None], np.arange(len(block)) * X.shape[1]
            for _ in range(self.max_depth):
                passes = block.take(offsets + self.columns_.take(nodes)) > self.thresholds_.take(
                    nodes
                )
                nodes = self.children_.take(2 * nodes + passes)
            predictions[start : start + 128] = self.values_.take(nodes).sum(axis=0)
        return predictions
