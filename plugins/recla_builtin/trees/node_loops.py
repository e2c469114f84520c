"""Compiled passes over a tree's nodes. They trust their indices."""

from typing import Any

import numpy as np

from recla_builtin.trees.compiling import compiled
from recla_builtin.trees.sparse_loops import stored
from recla_builtin.trees.table import Table

BLOCK = 32
"""Rows that walk a tree side by side, so that none waits for another's memory."""


@compiled
def walk(X: Table, roots: Any, children: Any, feature: Any, threshold: Any, leaves: Any) -> None:
    """Fill `leaves`, which has a row for each tree, with the leaf of each row of `X`.

    A leaf needs -1 for both its `children`, and any `feature` that exists.
    """
    dense, data, indices, indptr = X
    for tree in range(len(roots)):
        for start in range(0, leaves.shape[1], BLOCK):
            block = leaves[tree, start : start + BLOCK]
            for i in range(len(block)):
                block[i] = roots[tree]
            moving = True
            while moving:
                moving = False
                for i in range(len(block)):
                    node, row = np.uintp(block[i]), start + i
                    if len(indptr):
                        value = stored(data, indices, indptr, row, feature[node])
                    else:
                        value = dense[np.uintp(row), np.uint32(feature[node])]
                    # An index in place of a branch, since no processor can guess a row's way.
                    child = children[node, np.uintp(value > threshold[node])]
                    block[i] = max(block[i], child)
                    moving |= child != -1


@compiled
def total_up(left: Any, right: Any, counts: Any) -> None:
    """Give each inner node the sum of its children's rows of `counts`."""
    for node in range(len(left) - 1, -1, -1):
        if left[node] != -1:
            one, other = np.uintp(left[node]), np.uintp(right[node])
            for column in range(counts.shape[1]):
                counts[node, column] = counts[one, column] + counts[other, column]


@compiled
def shrink(left: Any, right: Any, counts: Any, sizes: Any, shrinkage: float, shrunk: Any) -> None:
    """Give each child in `shrunk` its parent's row, plus part of the step in their frequencies."""
    for node in range(len(left)):
        if left[node] != -1:
            share = sizes[node] / (sizes[node] + shrinkage)
            for child in (np.uintp(left[node]), np.uintp(right[node])):
                own, parents = share / sizes[child], share / sizes[node]
                for label in range(counts.shape[1]):
                    step = own * counts[child, label] - parents * counts[node, label]
                    # Steps that cancel can leave a hair under 0.
                    shrunk[child, label] = max(shrunk[node, label] + step, 0.0)
