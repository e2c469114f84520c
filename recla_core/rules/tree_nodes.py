"""A decision tree as plain arrays."""

import heapq
from typing import Any

import attrs
import numpy as np
from numpy.typing import ArrayLike

from recla_core.arrays import Floats, Integers

Bounds = dict[int, tuple[float, float]]
"""For each feature on a path, the range ``(low, high]`` that it must lie in."""


@attrs.frozen(eq=False)
class TreeNodes:
    """A fitted tree. A learner whose ``rules()`` returns one gets rules in the user's terms.

    Node 0 is the root, and children come after their parent.

    Attributes
    ----------
    left, right : ndarray of int, shape (n_nodes,)
        Each node's children, or -1 for a leaf.
    feature, threshold : ndarray of shape (n_nodes,)
        A row goes left if ``X[:, feature] <= threshold``.
    probabilities : ndarray of shape (n_nodes, n_classes)
    n_rows : ndarray of int, shape (n_nodes,)
        The training rows that reach each node.
    """

    left: Integers
    right: Integers
    feature: Integers
    threshold: Floats
    probabilities: Floats
    n_rows: Integers

    @classmethod
    def from_sklearn(cls, tree: Any) -> "TreeNodes":
        """Copy the ``tree_`` of a scikit-learn tree."""
        arrays = (tree.children_left, tree.children_right, tree.feature, tree.threshold)
        return cls(*map(np.array, (*arrays, tree.value[:, 0], tree.n_node_samples)))

    def check(self, n_features: float, roots: ArrayLike = (0,)) -> None:
        """Raise ValueError unless every walk stays within the arrays and ends at a leaf.

        Parameters
        ----------
        n_features : int
        roots : array-like of int, default=(0,)
            The first node of each tree, if the arrays hold several.
        """
        n_nodes = len(self.left)
        arrays = (self.left, self.right, self.feature, self.threshold, self.n_rows)
        if not n_nodes or {a.shape for a in arrays} != {(n_nodes,), self.probabilities.shape[:1]}:
            raise ValueError("The tree's arrays differ in length.")
        parents = np.flatnonzero(self.left != -1)
        children = np.array([self.left[parents], self.right[parents]])
        reached = np.sort(np.concatenate([roots, *children]))
        if not (
            (children > parents).all()
            and np.array_equal(reached, np.arange(n_nodes))
            and ((self.feature[parents] >= 0) & (self.feature[parents] < n_features)).all()
        ):
            raise ValueError("The tree has a node or feature index that is out of range.")

    def summarise(
        self, predictions: Floats, max_rules: int | None
    ) -> list[tuple[int, Bounds, float | None]]:
        """Open the splits that move most rows furthest, until there are `max_rules` ends.

        Returns each end's node, its bounds, and the prediction if all its leaves share one.
        """
        least, greatest = predictions.copy(), predictions.copy()  # Among each subtree's leaves.
        for node in np.flatnonzero(self.left != -1)[::-1]:
            left, right = self.left[node], self.right[node]
            least[node] = min(least[left], least[right])
            greatest[node] = max(greatest[left], greatest[right])
        ranks = self.probabilities @ np.arange(self.probabilities.shape[1])

        def entry(node: int, bounds: Bounds) -> tuple[float, int, Bounds]:
            if least[node] == greatest[node]:
                return np.inf, node, bounds
            children = [self.left[node], self.right[node]]
            return -self.n_rows[children] @ (ranks[children] - ranks[node]) ** 2, node, bounds

        ends = [entry(0, {})]
        while ends[0][0] < np.inf and (max_rules is None or len(ends) < max_rules):
            _, node, bounds = heapq.heappop(ends)
            feature, threshold = int(self.feature[node]), float(self.threshold[node])
            low, high = bounds.get(feature, (-np.inf, np.inf))
            heapq.heappush(ends, entry(self.left[node], {**bounds, feature: (low, threshold)}))
            heapq.heappush(ends, entry(self.right[node], {**bounds, feature: (threshold, high)}))
        return [
            (node, bounds, least[node] if key == np.inf else None) for key, node, bounds in ends
        ]
