"""Class probabilities for a tree's nodes, shrunk toward those of their ancestors."""

import numpy as np

from recla_builtin.trees.growing import Tree
from recla_core import Floats, Integers


def count_in_nodes(
    tree: Tree, leaves: Integers, labels: Integers, weights: Floats | None
) -> Floats:
    """Return the weight of each class (across) in each node (down)."""
    from recla_builtin.trees.loops import total_up

    n_nodes, n_classes = len(tree.left), labels.max() + 1
    counts = np.bincount(leaves * n_classes + labels, weights, n_nodes * n_classes)
    counts = counts.astype(float, copy=False).reshape(n_nodes, n_classes)
    total_up(tree.left, tree.right, counts)
    return counts


class Shrinker:
    """The hierarchical shrinkage of Agarwal and others (2022), for any number of strengths."""

    def __init__(self, tree: Tree, counts: Floats) -> None:
        inner = np.flatnonzero(tree.left != -1)
        self.parents = np.zeros(len(counts), np.intp)
        self.parents[tree.left[inner]] = self.parents[tree.right[inner]] = inner
        sizes = counts.sum(axis=1)
        frequencies = counts / sizes[:, None]
        self.root, self.parent_sizes = frequencies[0], sizes[self.parents]
        self.steps = frequencies - frequencies[self.parents]

    def probabilities(self, shrinkage: float) -> Floats:
        """Count each step down the tree by ``n / (n + shrinkage)``, for a parent of `n` rows."""
        from recla_builtin.trees.loops import total_down

        totals = np.empty_like(self.steps)
        totals[0] = self.root
        shares = self.parent_sizes / (self.parent_sizes + shrinkage)
        total_down(self.parents, self.steps, shares, totals)
        return np.maximum(totals, 0, out=totals)  # Steps that cancel can leave a hair under 0.
