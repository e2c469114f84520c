"""A random forest."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from recla_builtin.learners.ranked import RankedClassifier
from recla_builtin.trees import Grower, Ranked, Tree, VotingTrees, generator
from recla_builtin.trees.limits import check_counts, columns_in_split, rows_in_leaf
from recla_core import Floats, Integers

MAX_TARGETS = 10
"""Up to this many classes, splits follow Gini's impurity. More are projected down at random."""


class Forest(RankedClassifier):
    """A random forest, to which the classes have no order.

    Parameters
    ----------
    n_estimators : int, default=50
    max_features : float, int or str, default=0.5
    min_samples_leaf : int, optional
        By default one row for each 2,000 training rows, which bounds the memory.
    random_state : int, optional
    """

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

    def _learn(self, study: tuple[Ranked, Floats], labels: Integers) -> VotingTrees:
        check_counts(n_estimators=self.n_estimators)
        return VotingTrees.count(study[0], labels, self._grow(*study, labels))

    def _answer(self, model: VotingTrees, view: Any) -> Floats:
        return model.probabilities(view)

    def _grow(
        self, data: Ranked, weights: Floats, labels: Integers
    ) -> Iterator[tuple[Tree, Floats]]:
        random, n_classes = generator(self.random_state), labels.max() + 1
        n_targets = min(n_classes, MAX_TARGETS)
        grower = Grower(
            data,
            n_targets,
            random,
            min_rows=rows_in_leaf(self.min_samples_leaf, data.n_rows),
            n_columns=columns_in_split(self.max_features, data.n_columns),
        )
        for _ in range(self.n_estimators):
            codes = np.linalg.qr(random.normal(size=(n_classes, n_targets)))[0]
            drawn = random.integers(data.n_rows, size=data.n_rows)
            counts = weights * np.bincount(drawn, minlength=data.n_rows)
            yield grower.grow(codes[labels], counts, np.flatnonzero(counts)), counts
