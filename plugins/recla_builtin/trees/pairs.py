"""Look ahead for two columns that matter only together, which greedy splits never find."""

import numpy as np

from recla_builtin.trees.growing import Grower, Ranked, Tree
from recla_core import Floats, Integers

MAX_ROWS = 1000
"""Enough to show a pair that explains a twentieth of the variance."""
MAX_COLUMNS = 3000
"""The work grows with the square of the columns, and beyond this outweighs the tree's own."""
FALSE_ALARMS = 0.001
"""A bound on the chance that any pair of idle columns passes."""


def hidden_split(
    data: Ranked, target: Floats, weights: Floats, random: np.random.Generator, min_rows: int
) -> Tree | None:
    """Return the split that would reveal such a pair, as a stump, if there is one.

    Each column is halved. A pair is hidden if the target follows whether their halves agree,
    beyond chance and more than it follows the two columns' own halves.
    """
    ranks, step = data.ranks.by_column.dense, -(-data.n_rows // MAX_ROWS)
    if not 2 <= len(ranks) <= MAX_COLUMNS:  # A sparse table's columns are seldom even halves.
        return None
    centred = target - np.average(target, weights=weights)
    halves, pulls = _halves(ranks[:, ::step]), (weights * centred)[::step]
    pulls = (pulls / (np.linalg.norm(pulls) or 1)).astype(np.float32)
    alone, together = np.square(halves @ pulls), np.square((halves * pulls) @ halves.T)
    together[together <= alone + alone[:, None]] = 0
    together = np.triu(together, 1)
    first, second = np.unravel_index(together.argmax(), together.shape)
    if together[first, second] < 2 * np.log(together.size / FALSE_ALARMS):
        return None
    grower = Grower(data, 1, random, min_rows=min_rows, max_depth=1, columns=np.array([first]))
    stump = grower.grow((centred * _halves(ranks[[second]])).T, weights)
    return stump if len(stump.left) > 1 else None


def _halves(ranks: Integers) -> Floats:
    """Mark the upper and lower half of each row of `ranks` by two numbers, 2 apart, of mean 0."""
    upper = (ranks > ranks.mean(axis=1, keepdims=True)).astype(np.float32)
    return 2 * (upper - upper.mean(axis=1, keepdims=True))
