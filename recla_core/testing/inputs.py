"""The targets and features that the checks try."""

import numpy as np
from numpy.typing import ArrayLike

from recla_core.arrays import Floats
from recla_core.testing.runner import Case

# Multiplying by a power of two rounds nothing, so a change in the answer is the component's own.
FACTORS = (2.0**-40, 2.0**60)


def ordinary(n_rows: int) -> Floats:
    """Return positive, skewed, distinct values, sorted."""
    return (
        np.sort(np.random.default_rng(0).gamma(3, 7, n_rows)).round(2) + 1 + np.arange(n_rows) / 100
    )


def targets(n_rows: int) -> dict[str, list[Floats]]:
    """Return sorted targets, under the name of the rule that tries them."""
    y = ordinary(n_rows)
    return {
        "ordinary": [y],
        "ties": [
            np.repeat([3.0, 8.0], n_rows // 2),
            np.r_[np.ones(n_rows - 2), 40, 75],
            y.clip(max=np.median(y)),
        ],
        "constant": [np.full(n_rows, 7.0)],
        "signs": [y - y[0], y - np.median(y), -y[::-1]],
        "scales": [y * 1e-30, y * 1e30, np.arange(n_rows) + 1e15, np.r_[y[:-1], 1e9]],
    }


def features(y: Floats) -> Floats:
    """Return three columns: one that follows the order of `y`, one less so, and noise."""
    ranks = np.sort(y).searchsorted(y) / len(y)
    noise = np.random.default_rng(1).normal(size=(len(y), 3))
    return (np.outer(ranks, [10, 3, 0]) + noise).round(3)


def awkward_features(X: Floats, y: ArrayLike) -> list[list[Case]]:
    """Return the cases with tied rows, those with constant columns, and those of odd scales."""
    tied, constant = [np.sign(X - np.median(X, axis=0))], [X * [1, 0, 0] + 7, np.ones_like(X)]
    scaled = [X * factor for factor in FACTORS]
    return [[{"X": each, "y": y} for each in tables] for tables in (tied, constant, scaled)]


def weights(n_rows: int) -> Floats:
    """Return uneven whole-number weights."""
    return np.where(np.arange(n_rows) < n_rows // 3, 5.0, 1.0) + np.arange(n_rows) % 2
