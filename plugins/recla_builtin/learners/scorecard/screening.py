"""Pick the rows and the columns of a large table that are worth the time of a search for lines."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from scipy import sparse

from recla_core import Floats, Integers

MAX_COLUMNS = 24  # A card of twenty lines seldom uses more.
FLAG_COST = 0.125  # In columns: a column of two values offers that many fewer factors.
MAX_COMPARED_COLUMNS = 500  # Comparing columns with each other takes the square of this in time.
N_PAIRS = 2
FAR = 3  # In mean deviations: from here, a target's chance to be drawn grows with its distance.
STEP_SHARES = np.array([0, 0.1, 0.3, 0.5, 0.7, 0.9, 0.99])


def sample_rows(y: Floats, weights: Floats, n_rows: int) -> tuple[Integers, Floats]:
    """Return about `n_rows` rows, with weights of mean 1 that make them stand for all.

    Heavy rows and far targets are likelier to be drawn, so that a rare, large effect stays.
    """
    if len(y) <= n_rows:
        return np.arange(len(y)), weights / weights.mean()
    distances = np.abs(y - np.median(y))
    importance = weights * np.maximum(distances / (FAR * distances.mean()), 1)
    chances = (n_rows * importance / importance.sum()).clip(min=n_rows / len(y) / 10, max=1)
    rows = np.flatnonzero(np.random.default_rng(0).random(len(y)) < chances)
    weights = weights[rows] / chances[rows]
    return rows, weights / weights.mean()


def screen_columns(X: Any, z: Floats, weights: Floats) -> tuple[Integers, Integers]:
    """Return the columns to search, and those among them that may matter only as a pair.

    A column is kept for what it says of `z` alone, beside the best others, or in a pair.
    """
    residuals = weights * (z - weights @ z / weights.sum())
    starts = range(0, X.shape[1], MAX_COMPARED_COLUMNS)
    blocks = (dense(X[:, start : start + MAX_COMPARED_COLUMNS]) for start in starts)
    gains = np.concatenate([_best_step(block, residuals, weights) for block in blocks])
    ranked = np.argsort(-gains, kind="stable")[:MAX_COMPARED_COLUMNS]
    levels = sum(_steps(dense(X[:, ranked])), np.zeros((len(z), len(ranked)), np.float32))
    is_flag = ((levels == 0) | (levels == levels.max(axis=0))).all(axis=0)
    costs = np.where(is_flag, FLAG_COST, 1)
    levels -= (weights @ levels / weights.sum()).astype(np.float32)
    pairs = _best_pairs(levels > 0, residuals, weights)
    order = np.arange(len(ranked))
    if costs.sum() > MAX_COLUMNS:
        first = _best_together(levels, residuals, weights, 2 * MAX_COLUMNS // 3)
        order = np.r_[first, np.setdiff1d(order, first)]
    kept = order[costs[order].cumsum() <= MAX_COLUMNS]
    return np.union1d(ranked[kept], ranked[pairs]), ranked[pairs]


def dense(X: Any) -> Floats:
    """Return a matrix as an array whose columns are quick to read."""
    return X.toarray(order="F") if sparse.issparse(X) else np.asfortranarray(X)


def _steps(X: Floats) -> Iterator[Floats]:
    """Yield whether each cell is above each of a few quantiles of its column."""
    return (cuts < X for cuts in np.sort(X, axis=0)[(STEP_SHARES * len(X)).astype(int)])


def _best_step(X: Floats, residuals: Floats, weights: Floats) -> Floats:
    """Return how far the best of a few steps in each column lowers the squared error."""
    both = np.array([residuals, weights], dtype=np.float32)
    totals, sizes = np.stack([both @ step for step in _steps(X)], axis=1)
    return (totals**2 / (sizes * (1 - sizes / weights.sum())).clip(min=1)).max(axis=0)


def _best_together(levels: Floats, residuals: Floats, weights: Floats, count: int) -> list[int]:
    """Choose centred columns one by one, each for what it adds to a linear fit on the others."""
    gram = ((levels.T * weights.astype(np.float32)) @ levels).astype(float)
    # The ridge keeps a near-copy of a chosen column from winning on what little is left of it.
    overlaps, ridge = residuals @ levels, 1 + 1e-3 * gram.diagonal()
    chosen: list[int] = []
    for _ in range(count):
        gains = overlaps**2 / (gram.diagonal() + ridge)
        gains[chosen] = -1
        chosen.append(best := int(gains.argmax()))
        slopes = gram[best] / (gram[best, best] + 1e-3 * ridge[best])
        overlaps, gram = overlaps - slopes * overlaps[best], gram - np.outer(slopes, gram[best])
    return chosen


def _best_pairs(is_high: Floats, residuals: Floats, weights: Floats) -> Integers:
    """Return the columns of the pairs whose halves interact most, as in an exclusive-or."""
    weights, residuals = weights.astype(np.float32), residuals.astype(np.float32)
    halves = is_high - weights @ is_high / weights.sum()
    squares = np.square(halves)
    overlaps = (halves.T * residuals) @ halves
    gains = np.triu(overlaps**2 / ((squares.T * weights) @ squares + 1), 1)
    best = np.argsort(-gains, axis=None, kind="stable")[:N_PAIRS]
    return np.unique(np.unravel_index(best, gains.shape))
