"""Thresholds that a person can read."""

from typing import Any

import numpy as np
from scipy import sparse

from recla_builtin.trees.growing import Tree
from recla_core import Floats

MARGIN = 1.25
"""Rounding moves a threshold from the middle of its gap by at most 1 / (4 MARGIN) of the gap."""


def round_thresholds(tree: Tree, X: Any) -> Floats:
    """Return short decimals that send each training row the same way, whole in whole columns."""
    inner = tree.left != -1
    below, above, middle = tree.below[inner], tree.above[inner], tree.threshold[inner]
    half_gaps = np.maximum(above / 2 - below / 2, np.finfo(float).tiny)
    places = -np.floor(np.log10(half_gaps / MARGIN)).astype(int)
    short = np.array([round(*pair) for pair in zip(middle.tolist(), places.tolist(), strict=True)])
    short = np.where(_are_whole(X)[tree.feature[inner]], np.floor(short), short)
    thresholds = np.zeros(len(inner))
    thresholds[inner] = np.where((below <= short) & (short < above), short, below) + 0.0  # Not -0.
    return thresholds


def _are_whole(X: Any) -> Any:
    if sparse.issparse(X):
        return np.bincount(X.indices[X.data != np.floor(X.data)], minlength=X.shape[1]) == 0
    return np.array([(column == np.floor(column)).all() for column in X.T])
