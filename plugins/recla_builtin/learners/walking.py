"""Use scikit-learn's compiled trees, but keep only plain arrays, which any version can read."""

from functools import lru_cache
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.tree import DecisionTreeRegressor

from recla_core import TreeNodes


def make_walker(nodes: TreeNodes, n_features: int) -> Any:
    """Return an object whose ``apply(as_float32(X))`` gives each row's leaf."""
    nodes.check(n_features)  # The compiled walk trusts its indices.
    make, arguments, state = _pickled_leaf(n_features)
    table = np.zeros(len(nodes.left), dtype=state["nodes"].dtype)
    table["left_child"], table["right_child"] = nodes.left, nodes.right
    table["feature"], table["threshold"] = nodes.feature, nodes.threshold
    walker, values = make(*arguments), np.zeros((len(table), 1, 1))
    walker.__setstate__({**state, "node_count": len(table), "nodes": table, "values": values})
    return walker


@lru_cache(maxsize=8)
def _pickled_leaf(n_features: int) -> Any:
    """Show the installed version's layout, by a tree of one leaf."""
    return DecisionTreeRegressor().fit(np.zeros((1, n_features)), [0]).tree_.__reduce__()


def as_float32(X: Any) -> Any:
    """Convert for scikit-learn's trees, which refuse what overflows."""
    if not sparse.issparse(X):
        return X.clip(-1e30, 1e30, out=np.empty_like(X, dtype=np.float32), casting="same_kind")
    indices = (X.indices.astype(np.int32), X.indptr.astype(np.int32))
    return sparse.csr_matrix((as_float32(X.data), *indices), shape=X.shape)
