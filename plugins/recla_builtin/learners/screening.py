"""Pick the columns of a wide table that are worth a tree's time."""

from collections.abc import Callable
from typing import Any

import numpy as np
from scipy import sparse

from recla_core import Floats

Screen = Callable[[Floats], Any]
"""From targets, with a row for each row of X, to an index of columns."""


def make_screen(X: Any, weights: Floats, n_kept: int) -> Screen:
    """Rank robustly scaled columns by how much a line and a parabola in each explain."""
    if sparse.issparse(X) or X.shape[1] <= n_kept:
        return lambda targets: slice(None)
    shares = (weights / weights.sum()).astype(np.float32)
    bounded = np.tanh(X / 3)  # So that no outlier decides.
    shapes = np.hstack([bounded, bounded * bounded])
    shapes -= shares @ shapes
    shapes /= np.sqrt(np.einsum("i,ij,ij->j", shares, shapes, shapes)) + 1e-6

    def screen(targets: Floats) -> Any:
        covariances = ((targets - shares @ targets).T * shares).astype(np.float32) @ shapes
        explained = np.square(covariances).sum(axis=0).reshape(2, -1).max(axis=0)
        return np.sort(np.argsort(-explained, kind="stable")[:n_kept])

    return screen
