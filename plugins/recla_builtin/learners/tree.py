"""A decision tree that knows the order of the classes, and shrinks leaves toward ancestors."""

from collections.abc import Callable, Iterator
from functools import cached_property
from typing import Any, Self

import attrs
import numpy as np
from scipy import sparse
from sklearn.tree import DecisionTreeRegressor

from recla_builtin.learners.base import SharedWorkClassifier
from recla_builtin.learners.screening import Screen, make_screen
from recla_builtin.learners.walking import as_float32, make_walker
from recla_core import Floats, Integers, TreeNodes

SHRINKAGES = (0.0, 1.0, 3.0, 8.0, 20.0, 50.0, 120.0, 300.0)
ROWS_PER_LEAF_ROW = 2000


class OrdinalTree(SharedWorkClassifier):
    """A classification tree for ordered classes.

    Splits reduce the squared error of the labels ``y > cut``, so that confusing neighbours
    costs less than confusing the two ends. Each step down the tree then counts by
    ``n / (n + shrinkage)``, where ``n`` is the parent's number of rows.

    Parameters
    ----------
    shrinkage : float or "auto", default="auto"
        With "auto", `ReclaRegressor` scores eight strengths from each fitted tree. Fitted alone,
        the tree takes 8.
    max_depth : int, optional
    min_samples_leaf : int, optional
        By default one row for each 2,000 training rows, which bounds the tree's size.
    max_columns : int, optional
        Grow on this many columns of a dense table: those that say most about the classes by
        themselves. By default 50, or more if that makes under 500,000 cells.
    random_state : int, optional
        Breaks ties between splits.
    """

    _takes_sparse = True

    def __init__(
        self,
        shrinkage: float | str = "auto",
        max_depth: int | None = None,
        min_samples_leaf: int | None = None,
        max_columns: int | None = None,
        random_state: int | None = None,
    ) -> None:
        self.shrinkage = shrinkage
        self.max_depth = max_depth
        self.min_samples_leaf = min_samples_leaf
        self.max_columns = max_columns
        self.random_state = random_state

    def settings(self) -> list[dict[str, float]]:
        """Return the strengths of shrinkage that `prepare` answers for."""
        if self.shrinkage == "auto":
            return [{"shrinkage": strength} for strength in SHRINKAGES]
        if isinstance(self.shrinkage, str) or not self.shrinkage >= 0:
            raise ValueError(f"shrinkage must be 'auto' or at least 0, not {self.shrinkage!r}.")
        return [{"shrinkage": self.shrinkage}]

    def prepare(
        self, X_train: Any, X_test: Any, sample_weight: Floats | None = None
    ) -> Callable[[Integers], Iterator[Floats]]:
        """Return a function from labels to the test rows' probabilities for each setting."""
        study = self._begin(X_train, sample_weight)
        view = self._view(self.scaler_.transform(X_test))

        def answer(labels: Integers) -> Iterator[Floats]:
            grown = self._grow(study, labels)
            leaves, leaf_of_row = np.unique(
                grown.tree.apply(view[:, grown.columns]), return_inverse=True
            )
            paths = grown.paths(leaves)
            return (grown.shrink(paths, **setting)[leaf_of_row] for setting in self.settings())

        return answer

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """Grow the tree on labelled rows, whose labels sort in the order of the classes."""
        X, labels, weights = self._check_training(X, y, sample_weight)
        study = self._begin(X, weights)
        grown = self._grow(study, labels)
        setting = {"shrinkage": 8.0} if self.shrinkage == "auto" else self.settings()[0]
        nodes = TreeNodes.from_sklearn(grown.tree)
        inner = nodes.left != -1
        nodes.feature[inner] = np.arange(X.shape[1])[grown.columns][nodes.feature[inner]]
        self.model_ = attrs.evolve(
            nodes,
            threshold=self._round_thresholds(nodes, X, study[0]),
            probabilities=grown.shrink(grown.paths(np.arange(len(nodes.left))), **setting),
        )
        self.__dict__.pop("_walker", None)
        self._walker  # noqa: B018  Built now, so that predicting changes nothing.
        return self

    def rules(self) -> TreeNodes:
        """Return the fitted tree, with thresholds in the units of X."""
        return self.model_

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in super().__getstate__().items() if name != "_walker"}

    @cached_property
    def _walker(self) -> Any:
        nodes = self.model_
        feature = nodes.feature.clip(0, self.n_features_in_ - 1)
        scaled = (nodes.threshold - self.scaler_.centre[feature]) * self.scaler_.factor[feature]
        return make_walker(attrs.evolve(nodes, threshold=as_float32(scaled)), self.n_features_in_)

    def _scaling(self) -> str:
        # scikit-learn's trees work in float32 and ignore differences under 1e-7.
        return "robust"

    def _study(self, X: Any, weights: Floats | None) -> tuple[Any, Floats, Screen]:
        X = as_float32(X)
        weights = np.ones(X.shape[0]) if weights is None else weights / weights.mean()
        return (
            X,
            weights,
            make_screen(X, weights, self.max_columns or max(50, 500_000 // len(weights))),
        )

    def _view(self, X: Any) -> Any:
        return as_float32(X)

    def _answer(self, model: TreeNodes, view: Any) -> Floats:
        return model.probabilities.take(self._walker.apply(view), axis=0)

    def _grow(self, study: tuple[Any, Floats, Screen], labels: Integers) -> "_Grown":
        X, weights, screen = study
        grower = DecisionTreeRegressor(
            max_depth=self.max_depth,
            min_samples_leaf=leaf_size(self, len(labels)),
            random_state=self.random_state,
        )
        targets = _ordinal_codes(labels.max() + 1)[labels]
        X = X[:, (columns := screen(targets))]
        tree = grower.fit(X, targets, sample_weight=weights, check_input=sparse.issparse(X)).tree_
        return _Grown(tree, columns, tree.apply(X), labels, weights)

    def _round_thresholds(self, nodes: TreeNodes, X: Any, scaled: Any) -> Floats:
        """Return short decimals, in X's units, that send each training row the same way."""
        thresholds = np.zeros(len(nodes.left))
        for feature in np.unique(nodes.feature[nodes.left != -1]):
            here = nodes.feature == feature
            values, seen = (np.sort(_column(each, feature)) for each in (X, scaled))
            above = seen.searchsorted(nodes.threshold[here], side="right")
            low, high = values[above - 1], values[above]
            places = -np.floor(np.log10((high - low) / 2.5)).astype(int)
            middles = zip((low / 2 + high / 2).tolist(), places.tolist(), strict=True)
            rounded = np.array([round(middle, digits) for middle, digits in middles])
            thresholds[here] = np.where((low <= rounded) & (rounded < high), rounded, low)
        return thresholds


class _Grown:
    """A tree grown on some `columns`, with the class frequencies of each node."""

    def __init__(
        self, tree: Any, columns: Any, leaves: Integers, labels: Integers, weights: Floats
    ) -> None:
        self.tree, n_nodes, n_classes = tree, tree.node_count, labels.max() + 1
        self.columns = columns
        inner = np.flatnonzero(tree.children_left != -1)
        self.parents = np.full(n_nodes + 1, -1)  # The spare last entry is the root's parent.
        self.parents[tree.children_left[inner]] = self.parents[tree.children_right[inner]] = inner
        counts = np.bincount(leaves * n_classes + labels, weights, n_nodes * n_classes)
        ends = np.flatnonzero(tree.children_left == -1)
        counts = self.paths(ends).T @ counts.reshape(n_nodes, n_classes)[ends]
        self.sizes = counts.sum(axis=1)
        self.frequencies = counts / self.sizes[:, None]

    def paths(self, nodes: Integers) -> Any:
        """Return a sparse matrix with a row for each node, marking it and then its ancestors."""
        chain = [nodes]
        for _ in range(self.tree.max_depth):
            chain.append(self.parents[chain[-1]])
        steps = np.array(chain).T
        starts = np.concatenate([[0], (steps >= 0).sum(axis=1).cumsum()])
        entries = (np.ones(starts[-1]), steps[steps >= 0], starts)
        return sparse.csr_array(entries, shape=(len(nodes), self.tree.node_count))

    def shrink(self, paths: Any, shrinkage: float) -> Floats:
        """Return each node's probabilities: a weighted mean of the frequencies on its path."""
        passed_down = np.append(self.sizes / (self.sizes + shrinkage), 1)
        received = passed_down[self.parents[:-1]]
        own = paths.indptr[:-1]
        paths.data = (received - passed_down[:-1])[paths.indices]
        paths.data[own] = received[paths.indices[own]]
        return paths @ self.frequencies


def leaf_size(learner: Any, n_rows: int) -> int:
    """Return the learner's least number of rows in a leaf."""
    chosen = learner.min_samples_leaf
    return -(-n_rows // ROWS_PER_LEAF_ROW) if chosen is None else chosen


def _ordinal_codes(n_classes: int) -> Floats:
    """Place the classes so that squared distance is about the number of cuts between them.

    These are the leading principal components of the labels ``y > cut``. Four keep most of
    their variance, at a cost that doesn't grow with the classes.
    """
    orders = np.arange(1, min(max(n_classes, 2), 5))
    angles = np.pi * orders / max(n_classes, 2)
    return np.cos(np.outer(np.arange(n_classes) + 0.5, angles)) / np.sin(angles / 2)


def _column(X: Any, index: int) -> Any:
    return X[:, [index]].toarray().ravel() if sparse.issparse(X) else X[:, index]
