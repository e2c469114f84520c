"""Fitted trees as plain arrays, and the leaves that rows reach in them."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import Any, Protocol

import attrs
import numpy as np
from numpy.typing import NDArray

from recla_builtin.trees.table import Table, plain
from recla_core import DropsCaches, Floats, Integers, TreeNodes

MAX_LEAVES_AT_ONCE = 2**19
"""Rows times trees in one walk, which bounds its memory."""


class Splits(Protocol):
    """A tree's arrays, as in `TreeNodes`."""

    @property
    def left(self) -> NDArray[Any]: ...  # noqa: D102
    @property
    def right(self) -> NDArray[Any]: ...  # noqa: D102
    @property
    def feature(self) -> NDArray[Any]: ...  # noqa: D102
    @property
    def threshold(self) -> Floats: ...  # noqa: D102


@attrs.define(eq=False, slots=False)
class Trees(DropsCaches):
    """The nodes of any number of trees, end to end, with arrays as in `TreeNodes`."""

    n_features: int
    roots: NDArray[np.int32]
    left: NDArray[np.int32]
    right: NDArray[np.int32]
    feature: NDArray[np.int32]
    threshold: Floats

    @classmethod
    def join(cls, trees: Sequence[Splits], n_features: int) -> "Trees":
        """Put the trees end to end."""
        sizes = [len(tree.left) for tree in trees]
        roots = np.cumsum([0, *sizes[:-1]])
        left, right, feature, threshold = (
            np.concatenate([getattr(tree, name) for tree in trees])
            for name in ("left", "right", "feature", "threshold")
        )
        children = np.where(left == -1, -1, np.array([left, right]) + roots.repeat(sizes))
        left, right, feature = np.vstack([children, feature]).astype(np.int32)
        return cls(n_features, roots.astype(np.int32), left, right, feature, threshold)

    def leaves(self, X: Any) -> Iterator[Integers]:
        """Yield, for one block of rows after another, each tree's leaf (down) for each (across)."""
        if X.shape[1] != self.n_features:
            raise ValueError(f"The trees take {self.n_features} features, not {X.shape[1]}.")
        step = max(1, MAX_LEAVES_AT_ONCE // len(self.roots))
        for start in range(0, X.shape[0], step):
            yield find_leaves(Table.of(X[start : start + step]), *self._checked)

    def add_up(self, X: Any, values: Floats) -> Floats:
        """Return the sum over the trees of the value of each row's leaf."""
        return np.concatenate([values.take(leaves).sum(axis=0) for leaves in self.leaves(X)])

    def check(self) -> None:
        """Raise ValueError if the trees are damaged, as the first walk would."""
        self._checked  # noqa: B018

    @cached_property
    def _checked(self) -> tuple[NDArray[Any], ...]:
        """The arrays for the compiled walk, which would follow a wrong index anywhere."""
        indices = (self.roots, self.left, self.right, self.feature)
        roots, left, right, feature = (each.astype(np.int32) for each in indices)
        nodes: Any = (left, right, feature, self.threshold, np.empty((len(left), 0)), left)
        TreeNodes(*nodes).check(self.n_features, roots)
        inner = left != -1
        children = np.column_stack([left, np.where(inner, right, -1)])
        return roots, children, feature * inner, plain(self.threshold, np.float64)


def find_leaves(X: Table, roots: NDArray[np.int32], *splits: NDArray[Any]) -> Integers:
    """Walk trees that are known to be sound."""
    from recla_builtin.trees.node_loops import walk

    leaves = np.empty((len(roots), X.n_rows), np.intp)
    walk(X, roots, *splits, leaves)
    return leaves
