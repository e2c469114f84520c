"""Extra trees that each learn several cuts at once."""

from functools import cached_property
from typing import Any

import attrs
import numpy as np
from scipy import sparse
from sklearn import config_context
from sklearn.tree import ExtraTreeRegressor
from sklearn.utils import Tags, check_random_state

from recla_builtin.learners.ordered import Array, OrderedClassifier
from recla_builtin.learners.scaling import fit_scaler
from recla_builtin.learners.walking import as_float32, make_walker
from recla_core import TreeNodes


class OrdinalForest(OrderedClassifier):
    """A forest whose splits respect the order of the classes, and whose leaves count them.

    Each tree draws its own cuts, equal-count or equal-width at a random offset, and learns all
    the labels ``y > cut`` together. So it splits on changes of spread and shape, not only of
    the mean, and its cost hardly grows with the number of classes.

    Parameters
    ----------
    n_estimators : int, default=25
    n_cuts : int, default=8
        The cuts that each tree learns.
    min_samples_leaf : int, default=2
    max_features : int or float, optional
        The number or share of the features that each split tries. By default all of up to 16,
        and beyond that four times the root of their number.
    random_state : int, RandomState or None, default=None
    """

    def __init__(
        self,
        n_estimators: int = 25,
        n_cuts: int = 8,
        min_samples_leaf: int = 2,
        max_features: float | None = None,
        random_state: Any = None,
    ) -> None:
        self.n_estimators = n_estimators
        self.n_cuts = n_cuts
        self.min_samples_leaf = min_samples_leaf
        self.max_features = max_features
        self.random_state = random_state

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        return tags

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in super().__getstate__().items() if name != "_walkers"}

    @cached_property
    def _walkers(self) -> list[Any]:
        return [make_walker(tree, self.n_features_in_) for tree in self.trees_]

    def _fit(self, X: Any, labels: Array, weights: Array | None) -> None:
        if min(self.n_estimators, self.n_cuts) < 1:
            raise ValueError("n_estimators and n_cuts must be at least 1.")
        random = check_random_state(self.random_state)
        # scikit-learn's trees work in float32 and ignore differences under 1e-7.
        self.scaler_ = fit_scaler(X := X.astype(float, copy=False), "robust")
        X = as_float32(self.scaler_.transform(X))
        by_column = X.tocsc() if sparse.issparse(X) else np.asfortranarray(X)
        self.trees_ = []
        for index in range(self.n_estimators):
            steps = (np.arange(self.n_cuts) + random.uniform()) / self.n_cuts
            above = labels[:, None] > self._cuts_at(steps, width_share=index % 2)
            tree = ExtraTreeRegressor(
                min_samples_leaf=self.min_samples_leaf,
                max_features=self.max_features or min(X.shape[1], round(4 * X.shape[1] ** 0.5)),
                random_state=random,
            )
            with config_context(skip_parameter_validation=index > 0):
                tree.fit(by_column, above.astype(float), weights, check_input=False)
            nodes = TreeNodes.from_sklearn(tree.tree_)
            self.trees_.append(attrs.evolve(nodes, probabilities=np.empty((len(nodes.left), 0))))
        self.__dict__.pop("_walkers", None)
        leaves = self._leaves(X)
        counts = np.ones(len(labels)) if weights is None else weights
        rows_by_class = sparse.csr_array((counts, (np.arange(len(labels)), labels)))
        totals = (leaves.T @ counts).clip(min=1e-300) * len(self.trees_)
        self.leaf_shares_ = sparse.csr_array(
            sparse.diags_array(1 / totals) @ (leaves.T @ rows_by_class)
        )

    def _probabilities(self, X: Any) -> Array:
        return (self._leaves(as_float32(self.scaler_.transform(X))) @ self.leaf_shares_).toarray()

    def _leaves(self, X: Any) -> Any:
        """Mark each row's leaf in each tree, among the nodes of all the trees."""
        starts = np.cumsum([0] + [len(tree.left) for tree in self.trees_])
        nodes = np.column_stack([walker.apply(X) for walker in self._walkers]) + starts[:-1]
        rows = np.arange(len(nodes) + 1) * len(self.trees_)
        shape = (len(nodes), starts[-1])
        return sparse.csr_array((np.ones(nodes.size), nodes.ravel(), rows), shape=shape)
