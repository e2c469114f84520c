"""Nearest rows in the learnt space."""

import numpy as np
from scipy.spatial import KDTree

from recla_builtin.regressors.gaussian_process.space import Space
from recla_core import Floats, Integers

MAX_AXES = 16
"""In more dimensions a tree is as slow as a scan, so the search keeps to the principal ones."""
SLACK = 2.0
"""A neighbour may be this much further, relatively, than the best. Accuracy barely changes."""


class Neighbours:
    """An index of warped rows, by their distance in both of the kernel's views."""

    def __init__(self, space: Space, warped: Floats) -> None:
        both = np.hstack(list(space.maps))
        _, axes = np.linalg.eigh(both.T @ (warped.T @ warped) @ both)
        self._projection = both @ axes[:, -min(MAX_AXES, len(both)) :]
        self._tree = KDTree(self._project(warped), leafsize=32, balanced_tree=False)

    def nearest(self, warped: Floats, count: int) -> Integers:
        """Return the positions of up to `count` rows near each of the given ones."""
        found = self._tree.query(self._project(warped), min(count, self._tree.n), eps=SLACK)[1]
        return found.reshape(len(warped), -1)

    def _project(self, warped: Floats) -> Floats:
        # Rounded, so that the last digit, which depends on a row's batch, breaks no ties.
        return (warped @ self._projection).astype(np.float32)
