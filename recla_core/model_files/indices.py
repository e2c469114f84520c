"""Check the indices that compiled code follows without looking: a wrong one crashes Python."""

from collections.abc import Iterator
from typing import Any

import attrs
import numpy as np
from scipy import sparse

from recla_core.model_files.names import BOOSTED_TREE, SKLEARN_TREE
from recla_core.rules.tree_nodes import TreeNodes


def check_indices(model: Any) -> None:
    """Raise ValueError if a tree or a sparse matrix anywhere in `model` points outside itself."""
    seen = set()
    pending: list[tuple[Any, float]] = [(model, np.inf)]
    while pending:
        part, n_features = pending.pop()
        if (id(part), n_features) not in seen:
            seen.add((id(part), n_features))
            _check(part, n_features)
            pending += _parts(part, n_features)


def _parts(whole: Any, n_features: float) -> Iterator[tuple[Any, float]]:
    """Yield what an object holds, each with the most features that its input is sure to have."""
    if isinstance(whole, dict):
        yield from ((part, n_features) for part in whole.values())
    elif isinstance(whole, list | tuple | set):
        yield from ((part, n_features) for part in whole)
    elif isinstance(whole, np.ndarray):
        yield from ((part, n_features) for part in (whole.flat if whole.dtype == object else ()))
    elif attrs.has(type(whole)):
        yield from ((part, n_features) for part in attrs.astuple(whole, recurse=False))
    elif hasattr(whole, "__dict__") and not callable(whole):
        # A table estimator encodes its input, so its own width says nothing about its parts'.
        encodes = "schema_" in vars(whole)
        own = min(n_features, vars(whole).get("n_features_in_", np.inf))
        for part in vars(whole).values():
            # A forest checks its input once for all its trees; a lone estimator checks its own.
            yield part, np.inf if encodes or hasattr(part, "fit") else own


def _check(part: Any, n_features: float) -> None:
    path = f"{type(part).__module__}.{type(part).__name__}"
    if isinstance(part, TreeNodes):
        _check_tree(part.left, part.right, part.feature, part.left == -1, n_features)
    elif path == SKLEARN_TREE:
        if part.node_count != part.capacity:
            raise ValueError("A tree's count of nodes is wrong.")
        left, right = part.children_left, part.children_right
        _check_tree(left, right, part.feature, left == -1, min(n_features, part.n_features))
    elif path == BOOSTED_TREE:
        nodes = part.nodes
        leaves = nodes["is_leaf"] != 0
        _check_tree(nodes["left"], nodes["right"], nodes["feature_idx"], leaves, n_features)
        bitsets = nodes["bitset_idx"][~leaves & (nodes["is_categorical"] != 0)]
        if (bitsets >= len(part.raw_left_cat_bitsets)).any():
            raise ValueError("A tree has a category index that is out of range.")
    elif sparse.issparse(part) and hasattr(part, "check_format"):
        part.check_format(full_check=True)


def _check_tree(left: Any, right: Any, feature: Any, is_leaf: Any, n_features: float) -> None:
    parents = np.flatnonzero(~is_leaf)
    children, features = np.array([left[parents], right[parents]]), feature[parents]
    if not (
        len(left)
        and n_features < np.inf
        and ((children > parents) & (children < len(left))).all()
        and ((features >= 0) & (features < n_features)).all()
    ):
        raise ValueError("A tree has a node or feature index that is out of range.")
