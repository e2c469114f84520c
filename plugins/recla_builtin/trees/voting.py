"""A forest whose leaves count the classes."""

from collections.abc import Iterable
from typing import Any

import attrs
import numpy as np
from scipy import sparse

from recla_builtin.trees.growing import Ranked, Tree
from recla_builtin.trees.walking import Trees
from recla_core import Floats, Integers


@attrs.frozen(eq=False)
class VotingTrees:
    """Trees, and a sparse matrix of each class's share (across) in each leaf (down)."""

    trees: Trees
    shares: Any

    @classmethod
    def count(
        cls, data: Ranked, labels: Integers, grown: Iterable[tuple[Tree, Floats]]
    ) -> "VotingTrees":
        """Count the rows in each tree's leaves, by the weights that come with that tree."""
        trees, shares = [], []
        for tree, weights in grown:
            leaves, n_nodes = tree.leaves(data.table), len(tree.left)
            parts = weights / np.bincount(leaves, weights)[leaves]
            table = sparse.csr_array((parts, (leaves, labels)), shape=(n_nodes, labels.max() + 1))
            table.eliminate_zeros()
            trees.append(tree)
            shares.append(table.copy())  # A copy gives back the room of the merged rows.
        return cls(Trees.join(trees, data.n_columns), sparse.vstack(shares, format="csr"))

    def probabilities(self, X: Any) -> Floats:
        """Average the shares of each row's leaves."""
        n_trees, n_nodes, blocks = len(self.trees.roots), len(self.trees.left), []
        for leaves in self.trees.leaves(X):
            starts = np.arange(0, leaves.size + 1, n_trees)
            votes = (np.full(leaves.size, 1 / n_trees), leaves.T.ravel(), starts)
            reached = sparse.csr_array(votes, shape=(leaves.shape[1], n_nodes))
            blocks.append((reached @ self.shares).toarray())
        return np.concatenate(blocks)
