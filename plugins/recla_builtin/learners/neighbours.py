"""Nearest neighbours, found once for every set of labels."""

from functools import cached_property
from typing import Any

import numpy as np
from sklearn.neighbors import NearestNeighbors

from recla_builtin.learners.base import SharedWorkClassifier
from recla_core import DropsCaches, Floats, Integers


class NearestNeighbours(DropsCaches, SharedWorkClassifier):
    """Let the nearest training rows vote, each with its sample weight.

    Parameters
    ----------
    n_neighbors : int, default=5
        Fewer are used if there are fewer rows.
    scaling : {"zscore", "minmax", "robust", "winsorized", "none"}, default="zscore"
        Without scaling, the column with the largest numbers decides who is near. See
        `recla_core.Scaler`.
    """

    _takes_sparse = True

    def __init__(self, n_neighbors: int = 5, scaling: str | None = "zscore") -> None:
        self.n_neighbors = n_neighbors
        self.scaling = scaling

    @cached_property
    def _index(self) -> NearestNeighbors:
        n_neighbors = min(self.n_neighbors, self.rows_.shape[0])
        return NearestNeighbors(n_neighbors=n_neighbors).fit(self.rows_)

    def _scaling(self) -> str | None:
        return self.scaling

    def _study(self, X: Any, weights: Floats | None) -> None:
        self.rows_, self.weights_ = X, np.ones(X.shape[0]) if weights is None else weights
        self.drop_caches()
        self._index  # noqa: B018  Built now, so that predicting changes nothing.

    def _view(self, X: Any) -> tuple[Integers, Floats]:
        neighbours = self._index.kneighbors(X, return_distance=False)
        votes = self.weights_[neighbours]
        return neighbours, (votes / votes.sum(axis=1, keepdims=True)).ravel()

    def _learn(self, study: None, labels: Integers) -> tuple[Integers, int]:
        return labels, int(labels.max()) + 1

    def _answer(self, model: tuple[Integers, int], view: tuple[Integers, Floats]) -> Floats:
        (labels, n_classes), (neighbours, votes) = model, view
        n_rows = len(neighbours)
        cells = labels[neighbours] * n_rows + np.arange(n_rows)[:, None]
        totals = np.bincount(cells.ravel(), votes, n_classes * n_rows).astype(float, copy=False)
        return totals.reshape(n_classes, n_rows).T
