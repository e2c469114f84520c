"""Pick the rows and the columns of a large table that are worth the time of a search for lines."""

import numpy as np
from scipy import sparse

from recla_core import Floats, Integers

MAX_COLUMNS = 40
MAX_PAIRED_COLUMNS = 1000
N_PAIRS = 2
BLOCK = 500
SHARES = np.array([0, 0.1, 0.3, 0.5, 0.7, 0.9, 0.99])


def sample_rows(y: Floats, weights: Floats, n_rows: int) -> tuple[Integers, Floats]:
    """Return about `n_rows` rows, with weights that make them stand for all.

    Heavy rows and far targets are likelier to be drawn, so that a rare, large effect stays.
    """
    if len(y) <= n_rows:
        return np.arange(len(y)), weights / weights.mean()
    distances = np.abs(y - np.median(y))
    importance = weights * np.maximum(distances / (3 * distances.mean() or 1), 1)
    chances = (n_rows * importance / importance.sum()).clip(max=1)
    rows = np.flatnonzero(np.random.default_rng(0).random(len(y)) < chances)
    weights = weights[rows] / chances[rows]
    return rows, weights / weights.mean()


def screen_columns(X: Floats, z: Floats, weights: Floats) -> tuple[Integers, Integers]:
    """Return the columns that say most about `z`, and those among them that say it in pairs."""
    residuals = weights * (z - weights @ z / weights.sum())
    kept = np.arange(X.shape[1])
    if len(kept) > MAX_COLUMNS:
        blocks = (dense(X[:, start : start + BLOCK]) for start in range(0, len(kept), BLOCK))
        gains = np.concatenate([_best_step(block, residuals, weights) for block in blocks])
        kept = np.argsort(-gains, kind="stable")[:MAX_PAIRED_COLUMNS]
    pairs = kept[_best_pairs(dense(X[:, kept]), residuals, weights)]
    return np.union1d(kept[:MAX_COLUMNS], pairs), pairs


def dense(X: Floats) -> Floats:
    """Return a matrix as an array whose columns are quick to read."""
    return X.toarray(order="F") if sparse.issparse(X) else np.asfortranarray(X)


def halving_cuts(X: Floats) -> Floats:
    """Return each column's median, or its least value if no value is above the median."""
    medians = np.quantile(X, 0.5, axis=0, method="lower")
    return np.where(medians < X.max(axis=0), medians, X.min(axis=0))


def _best_step(X: Floats, residuals: Floats, weights: Floats) -> Floats:
    """Return how far the best of a few steps in each column lowers the squared error."""
    gains = np.zeros(X.shape[1])
    both = np.array([residuals, weights], dtype=np.float32)
    for cuts in np.sort(X, axis=0)[(SHARES * len(X)).astype(int)]:
        total, size = both @ (X > cuts)
        gains = np.maximum(gains, total**2 / (size * (1 - size / weights.sum())).clip(min=1))
    return gains


def _best_pairs(X: Floats, residuals: Floats, weights: Floats) -> Integers:
    """Return the columns of the pairs whose halves interact most, as in an exclusive-or."""
    halves = (X > halving_cuts(X)).astype(np.float32)
    halves -= (weights @ halves / weights.sum()).astype(np.float32)
    squares = np.square(halves)
    overlaps = (halves.T * residuals.astype(np.float32)) @ halves
    gains = np.triu(overlaps**2 / ((squares.T * weights.astype(np.float32)) @ squares + 1), 1)
    best = np.argsort(-gains, axis=None, kind="stable")[:N_PAIRS]
    return np.unique(np.unravel_index(best, gains.shape))
