"""Extra trees that each learn several cuts at once."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from sklearn.utils import Tags

from recla_builtin.learners.ordered import Array, OrderedClassifier
from recla_builtin.learners.ranked import standardise
from recla_builtin.trees import Grower, Ranked, Tree, VotingTrees, generator
from recla_builtin.trees.limits import check_counts, columns_in_split, rows_in_leaf

ROWS_PER_GROWTH = 50_000
"""Leaves grow with the table in steps of this many rows, which bounds the size of a tree."""


class OrdinalForest(OrderedClassifier):
    """A forest whose splits respect the order of the classes, and whose leaves count them.

    Each tree draws its own cuts, equal-count or equal-width at a random offset, and learns all
    the labels ``y > cut`` together with the classes' values. So it splits on changes of
    spread and shape, not only of the mean, and its cost hardly grows with the number of classes.

    Parameters
    ----------
    n_estimators : int, default=25
    n_cuts : int, default=8
        The cuts that each tree learns.
    min_samples_leaf : int, default=2
        The fewest rows in a leaf, and as many again for each 50,000 training rows.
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

    def _fit(self, X: Any, labels: Array, weights: Array | None) -> None:
        check_counts(n_estimators=self.n_estimators, n_cuts=self.n_cuts)
        data, weights = Ranked(X), np.ones(len(labels)) if weights is None else weights
        grown = ((tree, weights) for tree in self._grow(data, labels, weights))
        self.model_ = VotingTrees.count(data, labels, grown)

    def _probabilities(self, X: Any) -> Array:
        return self.model_.probabilities(X)

    def _grow(self, data: Ranked, labels: Array, weights: Array) -> Iterator[Tree]:
        random, (n_rows, n_columns) = generator(self.random_state), data.X.shape
        min_rows = rows_in_leaf(self.min_samples_leaf, n_rows) * (1 + n_rows // ROWS_PER_GROWTH)
        n_tried = columns_in_split(self.max_features or round(4 * n_columns**0.5), n_columns)
        shares = np.diff(self.shares_upto_, prepend=0)
        # The values count as much as all the cuts, so that a few far rows are split off early.
        values = standardise(self.class_values_, shares)
        for index in range(self.n_estimators):
            steps = (np.arange(self.n_cuts) + random.uniform()) / self.n_cuts
            above = np.arange(len(shares))[:, None] > self._cuts_at(steps, width_share=index % 2)
            codes = np.c_[standardise(above, shares), values]
            grower = Grower(
                data, codes.shape[1], random, min_rows=min_rows, n_columns=n_tried, max_cuts=1
            )
            yield grower.grow(codes[labels], weights)
