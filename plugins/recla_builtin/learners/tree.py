"""A decision tree that knows the order of the classes, and shrinks leaves toward ancestors."""

from collections.abc import Callable, Iterator
from functools import cached_property
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from recla_builtin.learners.ranked import RankedClassifier, standardise
from recla_builtin.trees import (
    Grower,
    Ranked,
    Tree,
    Trees,
    count_in_nodes,
    generator,
    shrunk_frequencies,
)
from recla_builtin.trees.limits import check_counts, rows_in_leaf
from recla_builtin.trees.pairs import hidden_split
from recla_builtin.trees.rounding import round_thresholds
from recla_builtin.trees.table import Table
from recla_core import DropsCaches, Floats, Integers, Lookup, TreeNodes

SHRINKAGES = (0.0, 2.0, 8.0, 25.0, 80.0, 300.0)
USUAL_SHRINKAGE = 8.0
VALUE_WEIGHT = 2.0
"""Values outweigh order, so that a few far rows are split off before they are scattered."""


class OrdinalTree(DropsCaches, RankedClassifier):
    """A classification tree for ordered classes.

    Splits go by the classes' order and values, so that confusing neighbours costs less than
    confusing the two ends. Each step down the tree then counts by
    ``n / (n + shrinkage)``, where ``n`` is the parent's number of rows.

    Parameters
    ----------
    shrinkage : float or "auto", default="auto"
        With "auto", `ReclaRegressor` scores six strengths from each fitted tree. Fitted alone,
        the tree takes 8.
    max_depth : int, optional
    min_samples_leaf : int, optional
        By default one row for each 2,000 training rows, which bounds the tree's size.
    max_columns : int, optional
        Use only this many columns: the first that a tree on all of them would split on.
    random_state : int, optional
        Places the cuts that are tried, and breaks ties.
    """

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
    ) -> Callable[..., Iterator[Lookup]]:
        """Return a function from labels to the test rows' probabilities for each setting."""
        (data, weights), test = self._begin(X_train, sample_weight), Table.of(X_test)

        def answer(labels: Integers, class_values: Floats | None = None) -> Iterator[Lookup]:
            tree = self._grow(data, labels, weights, class_values)
            counts = count_in_nodes(tree, tree.leaves(data.table), labels, weights)
            leaves, leaf_of_row = np.unique(tree.leaves(test), return_inverse=True)
            for setting in self.settings():
                by_node = shrunk_frequencies(tree, counts, **setting)
                yield Lookup(by_node.take(leaves, axis=0), leaf_of_row)

        return answer

    def fit(
        self, X: Any, y: Any, sample_weight: Any = None, class_values: ArrayLike | None = None
    ) -> Self:
        """Grow the tree on labelled rows, whose labels sort in the order of the classes.

        `class_values` holds the number that each class stands for, evenly spaced by default.
        """
        X, labels, weights = self._check_training(X, y, sample_weight)
        shrinkage = USUAL_SHRINKAGE if self.shrinkage == "auto" else self.settings()[0]["shrinkage"]
        data, weights = self._begin(X, weights)
        tree = self._grow(data, labels, weights, class_values)
        leaves = tree.leaves(data.table)
        self.model_ = TreeNodes(
            tree.left.astype(np.intp),
            tree.right.astype(np.intp),
            tree.feature.astype(np.intp),
            round_thresholds(tree, data.X),
            shrunk_frequencies(tree, count_in_nodes(tree, leaves, labels, weights), shrinkage),
            count_in_nodes(tree, leaves, np.zeros_like(labels), None)[:, 0].astype(np.intp),
        )
        self.drop_caches()
        self._trees.check()  # Built now, so that predicting changes nothing.
        return self

    def rules(self) -> TreeNodes:
        """Return the fitted tree, with thresholds in the units of X."""
        return self.model_

    @cached_property
    def _trees(self) -> Trees:
        return Trees.join([self.model_], self.n_features_in_)

    def _answer(self, model: TreeNodes, view: Any) -> Floats:
        return model.probabilities.take(np.hstack([*self._trees.leaves(view)])[0], axis=0)

    def _grow(
        self, data: Ranked, labels: Integers, weights: Floats, class_values: ArrayLike | None
    ) -> Tree:
        check_counts(max_depth=self.max_depth, max_columns=self.max_columns)
        targets = _ordinal_codes(labels, weights, class_values)[labels]
        random = generator(self.random_state)
        min_rows = rows_in_leaf(self.min_samples_leaf, len(labels))
        start = hidden_split(data, targets[:, 0], weights, random, min_rows)

        def grow(**options: Any) -> Tree:
            limits = {"min_rows": min_rows, "max_depth": self.max_depth, **options}
            return Grower(data, targets.shape[1], random, **limits).grow(
                targets, weights, None, start
            )

        if self.max_columns is None:
            return grow()
        pilot = grow(max_leaves=len(labels))  # Its children are numbered as the best splits come.
        in_order = pilot.feature[np.argsort(pilot.left)][(pilot.left == -1).sum() :]
        return grow(columns=np.array(list(dict.fromkeys(in_order))[: self.max_columns]))


def _ordinal_codes(labels: Integers, weights: Floats, class_values: ArrayLike | None) -> Floats:
    """Give each class two numbers, whose squared distances say how wrong a mix-up is.

    Two cosines, the leading principal components of the labels ``y > cut``, tell the level and
    the spread. The classes' values join them, and the three are reduced to the best two.
    """
    shares = np.bincount(labels, weights) / weights.sum()
    n_classes = len(shares)
    angles = np.pi * np.arange(1, 3) / max(n_classes, 2)
    cosines = np.cos(np.outer(np.arange(n_classes) + 0.5, angles)) / np.sin(angles / 2)
    values = np.arange(n_classes) if class_values is None else np.asarray(class_values, float)
    if values.shape != shares.shape or not np.isfinite(values).all():
        raise ValueError(f"class_values needs a number for each of {n_classes} classes.")
    codes = np.c_[standardise(cosines, shares), VALUE_WEIGHT * standardise(values, shares)]
    return codes @ np.linalg.eigh(codes.T * shares @ codes)[1][:, [-1, -2]]
