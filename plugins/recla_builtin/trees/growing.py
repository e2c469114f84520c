"""Grow least-squares trees on a table whose columns are ranked once."""

from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from sklearn.utils import check_random_state

from recla_builtin.trees.table import LANES, SLOTS, Table, canonical, rank_columns
from recla_builtin.trees.walking import find_leaves
from recla_core import Floats, Integers

MANY_CUTS = 128
"""Enough to tell which column splits best, and few enough to stay in the nearest cache."""
ROOT = np.zeros(1, np.int32)
NODE = np.dtype(
    [("gain", "f8"), ("cut", "i8")]
    + [
        (name, "i4")
        for name in ("left", "right", "feature", "start", "stop", "depth", "below", "above")
    ],
    align=True,
)
"""A node holds the rows from `start` to `stop`. `below` and `above` are those nearest its cut."""


class Tree(NamedTuple):
    """A grown tree, with arrays as in `TreeNodes`.

    Each threshold lies between `below` and `above`, the nearest values among its node's rows.
    The root's split is at the rank `root_cut`, and lessens the squared error by `root_gain`.
    """

    left: NDArray[np.int32]
    right: NDArray[np.int32]
    feature: NDArray[np.int32]
    threshold: Floats
    below: Floats
    above: Floats
    root_cut: int
    root_gain: float

    def leaves(self, X: Table) -> Integers:
        """Return each row's leaf."""
        children = np.column_stack([self.left, self.right])
        return find_leaves(X, ROOT, children, self.feature, self.threshold)[0]

    def means(self, leaves: Integers, targets: Floats, weights: Floats, penalty: float) -> Floats:
        """Return each leaf's mean, shrunk as if it had one more row, of that weight, at 0."""
        sums = np.bincount(leaves, weights * targets, len(self.left))
        return sums / (np.bincount(leaves, weights, len(self.left)) + penalty)


class _Limits(NamedTuple):
    n_targets: int
    min_rows: int
    max_depth: int
    max_leaves: int
    n_columns: int
    max_cuts: int
    best_first: bool
    sharpen: bool
    penalty: float


class _Work(NamedTuple):
    """The compiled loop's scratch space. numba compiles much faster if it allocates nothing."""

    state: NDArray[np.uint64]
    open_nodes: Integers
    spare: NDArray[np.uint32]
    marks: NDArray[np.int32]
    values: NDArray[np.int32]
    owners: NDArray[np.uint32]
    starts: Integers
    sums: Floats
    total: Floats


class Ranked:
    """A table of finite numbers, dense or sparse, that is ready for any number of trees."""

    def __init__(self, X: Any) -> None:
        self.X = (canonical(X) if sparse.issparse(X) else X).astype(np.float64, copy=False)
        self.n_rows, self.n_columns = X.shape
        self.ranks = rank_columns(self.X)

    @cached_property
    def table(self) -> Table:
        """The rows, ready to walk a tree."""
        return Table.of(self.X)


class Grower:
    """Splits rows again and again, so as to lessen the squared error of some targets.

    Parameters
    ----------
    data : Ranked
    n_targets : int
    random : Generator
    min_rows : int, default=1
        The fewest rows in a leaf.
    max_depth, max_leaves : int, optional
        With `max_leaves`, the splits that gain most come first.
    columns : ndarray of int, optional
        Those to use, if not all.
    n_columns : int, optional
        Each split tries this many random columns of those that vary in its node.
    max_cuts : int, optional
        Each column offers this many cuts, evenly spaced in rank from a random start, so 1 makes
        extra trees. By default it offers many, and then more around the best of them.
    penalty : float, default=0
        The weight of an imagined row in each leaf, whose targets are 0.
    """

    def __init__(
        self,
        data: Ranked,
        n_targets: int,
        random: np.random.Generator,
        *,
        min_rows: int = 1,
        max_depth: int | None = None,
        max_leaves: int | None = None,
        columns: Integers | None = None,
        n_columns: int | None = None,
        max_cuts: int | None = None,
        penalty: float = 0.0,
    ) -> None:
        self.data, self.random = data, random
        self.columns = np.arange(data.n_columns) if columns is None else columns.astype(np.intp)
        depth = min(max_depth or data.n_rows, data.n_rows)
        most = max(1, min(data.n_rows // min_rows, max_leaves or data.n_rows, 1 << int(depth)))
        n_cuts = min(max_cuts or MANY_CUTS, data.n_rows)
        self.limits = _Limits(
            n_targets=int(n_targets),
            min_rows=int(min_rows),
            max_depth=int(depth),
            max_leaves=int(most),
            n_columns=int(min(n_columns or data.n_columns, data.n_columns)),
            max_cuts=int(n_cuts),
            best_first=max_leaves is not None,
            sharpen=max_cuts is None,
            penalty=float(penalty),
        )
        width = -(-(2 + n_targets) // LANES) * LANES
        self.terms = np.zeros((data.n_rows, width))
        self.terms[:, 0] = 1
        self.work = _Work(
            state=random.integers(2**63, size=1, dtype=np.uint64),
            open_nodes=np.empty(most + 1, np.intp),
            spare=np.empty(data.n_rows, np.uint32),
            marks=np.zeros(data.n_rows, np.int32),
            values=np.empty(max(data.n_rows, len(data.ranks.by_row.data)), np.int32),
            owners=np.empty(len(data.ranks.by_row.data), np.uint32),
            starts=np.empty(data.n_columns + 2, np.intp),
            sums=np.empty(SLOTS * (n_cuts + 1) * width),
            total=np.empty(width),
        )

    def grow(
        self,
        targets: Floats,
        weights: Floats | None,
        rows: Integers | None = None,
        start: Tree | None = None,
    ) -> Tree:
        """Grow a tree on distinct `rows`, or all. `targets` has a column for each target.

        The first split is that of `start`, if given: a tree that was grown on the same rows.
        """
        from recla_builtin.trees.growing_loops import grow

        terms, limits, X = self.terms, self.limits, self.data.X
        terms[:, 1] = 1 if weights is None else weights
        np.multiply(targets, terms[:, 1:2], out=terms[:, 2 : 2 + limits.n_targets])
        own = (np.arange(len(terms)) if rows is None else rows).astype(np.uint32)
        nodes = np.zeros(2 * limits.max_leaves - 1, NODE)
        if start is not None:
            nodes[["gain", "feature", "cut"]][0] = np.inf, start.feature[0], start.root_cut
        nodes = nodes[: grow(self.data.ranks, terms, own, self.columns, limits, self.work, nodes)]
        left, right, feature = (nodes[name].copy() for name in ("left", "right", "feature"))
        below, above = X[nodes["below"], feature], X[nodes["above"], feature]
        # A random cut stays random between two values, so that many trees average to a slope.
        share = 0.5 if limits.sharpen else self.random.random(len(nodes))
        threshold, root = _between(below, above, share), nodes[0]
        return Tree(left, right, feature, threshold, below, above, root["cut"], root["gain"])


def _between(below: Floats, above: Floats, share: Any) -> Floats:
    """Return a number that part of the way up, which rounding never lifts to `above`."""
    middle = (1 - share) * below + share * above
    return np.where((below <= middle) & (middle < above), middle, below)


def generator(random_state: Any) -> np.random.Generator:
    """Return a generator for an estimator's `random_state`."""
    # Seeding a RandomState takes as long as growing a small tree, so a number goes straight in.
    return np.random.default_rng(check_random_state(None) if random_state is None else random_state)
