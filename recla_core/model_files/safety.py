"""Which types a file may hold without the user's say, and the checks that make them safe.

Compiled code follows indices without looking, so a damaged one would crash Python. Our own trees
check themselves before they are walked. This module checks scikit-learn's.
"""

from collections.abc import Iterator
from typing import Any

import attrs
import numpy as np
from scipy import sparse
from sklearn import model_selection, svm

from recla_core.rules.tree_nodes import TreeNodes

SKLEARN_TREE = "sklearn.tree._tree.Tree"
BOOSTED_TREE = "sklearn.ensemble._hist_gradient_boosting.predictor.TreePredictor"


def _paths(module: Any, attribute: str) -> set[str]:
    """Name the classes of a scikit-learn module that have an attribute."""
    public = (vars(module).get(name) for name in module.__all__)
    return {f"{each.__module__}.{each.__name__}" for each in public if hasattr(each, attribute)}


TRUSTED = {
    "builtins.range",
    "collections.OrderedDict",
    *(f"datetime.{name}" for name in ("date", "datetime", "time", "timedelta", "timezone")),
    "decimal.Decimal",
    "numpy.dtype",
    "zoneinfo.ZoneInfo",
    "sklearn._loss._loss.CyHalfBinomialLoss",
    *_paths(model_selection, "get_n_splits"),
    # skops leaves these out because it can't check their indices. We do.
    "scipy.sparse._csr.csr_array",
    SKLEARN_TREE,
    BOOSTED_TREE,
}
"""Trusted on top of what skops trusts: plain data, numpy, scipy and scikit-learn's estimators."""

UNCHECKED = _paths(svm, "n_support_")
"""skops trusts these, but libsvm reads their arrays by sizes that nothing compares."""


def check_contents(model: Any) -> None:
    """Raise ValueError if anything in `model` that compiled code reads points outside itself."""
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
    if path == SKLEARN_TREE:
        if part.node_count != part.capacity:
            raise ValueError("A tree's count of nodes is wrong.")
        width = min(n_features, part.n_features)
        _check_tree(part.children_left, part.children_right, part.feature, width)
    elif path == BOOSTED_TREE:
        nodes = part.nodes
        left = np.where(nodes["is_leaf"], -1, nodes["left"].astype(np.intp))
        _check_tree(left, nodes["right"], nodes["feature_idx"], n_features)
        bitsets = nodes["bitset_idx"][(left != -1) & (nodes["is_categorical"] != 0)]
        if (bitsets >= len(part.raw_left_cat_bitsets)).any():
            raise ValueError("A tree has a category index that is out of range.")
    elif sparse.issparse(part) and hasattr(part, "check_format"):
        part.check_format(full_check=True)
    elif path.startswith("sklearn.neighbors.") and hasattr(part, "_fit_X"):
        _check_neighbours(part)


def _check_tree(left: Any, right: Any, feature: Any, n_features: float) -> None:
    unused: Any = np.zeros(len(left))
    nodes = TreeNodes(left, right.astype(np.intp), feature, unused, unused[:, None], unused)
    nodes.check(int(n_features) if n_features < np.inf else 0)


def _check_neighbours(model: Any) -> None:
    n_rows, n_columns = model._fit_X.shape
    is_whole = n_rows == model.n_samples_fit_ and 0 < n_columns == model.n_features_in_
    if getattr(model, "outputs_2d_", True) is False:
        labels = model._y
        is_whole &= len(labels) == n_rows and 0 <= labels.min() <= labels.max() < len(
            model.classes_
        )
    if not (is_whole and n_rows):
        raise ValueError("The neighbours' rows or labels have an index that is out of range.")
