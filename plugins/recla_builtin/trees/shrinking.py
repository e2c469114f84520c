"""Class probabilities for a tree's nodes, shrunk toward those of their ancestors."""

import numpy as np

from recla_builtin.trees.growing import Tree
from recla_core import Floats, Integers


def count_in_nodes(
    tree: Tree, leaves: Integers, labels: Integers, weights: Floats | None
) -> Floats:
    """Return the weight of each class (across) in each node (down)."""
    from recla_builtin.trees.node_loops import total_up

    n_nodes, n_classes = len(tree.left), labels.max() + 1
    flat = np.bincount(leaves * n_classes + labels, weights, n_nodes * n_classes)
    counts = flat.astype(float, copy=False).reshape(n_nodes, n_classes)
    total_up(tree.left, tree.right, counts)
    return counts


def shrunk_frequencies(tree: Tree, counts: Floats, shrinkage: float) -> Floats:
    """Count each step down the tree by ``n / (n + shrinkage)``, for a parent of `n` rows.

    This is the hierarchical shrinkage of Agarwal and others (2022).
    """
    from recla_builtin.trees.node_loops import shrink

    sizes, shrunk = counts @ np.ones(counts.shape[1]), np.empty_like(counts)
    shrunk[0] = counts[0] / sizes[0]
    shrink(tree.left, tree.right, counts, sizes, float(shrinkage), shrunk)
    return shrunk
