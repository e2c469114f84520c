"""Predictions for rows that a model never saw, and the figures that sum them up."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from recla_core.arrays import Floats, Integers, weighted_mean
from recla_core.distributions.distribution import Distribution

BAND = np.array([0.05, 0.5, 0.95])
"""The levels of the 90% interval, with the median between them."""


class OutOfFold(NamedTuple):
    """The positions that a fold trained on, and some that it held out, with their predictions."""

    train: Integers
    test: Integers
    predicted: Distribution


def pooled(folds: Sequence[OutOfFold]) -> tuple[Integers, Distribution]:
    """Return all the folds' held-out positions and predictions."""
    rows = np.concatenate([fold.test for fold in folds])
    return rows, Distribution.concatenate([fold.predicted for fold in folds])


def figures(bands: Floats, y: Floats, weights: Floats | None) -> dict[str, float]:
    """Sum up quantiles at `BAND`: the errors of the medians, and how the intervals did."""
    low, median, high = bands.T
    misses = np.abs(y - median)
    unit = misses.max() or 1.0  # So that no square overflows.
    return {
        "n_rows": len(y),
        "mae": float(weighted_mean(misses, weights)),
        "rmse": float(unit * weighted_mean((misses / unit) ** 2, weights) ** 0.5),
        "coverage": float(weighted_mean(1.0 * ((low <= y) & (y <= high)), weights)),
        "mean_width": float(weighted_mean(high - low, weights)),
    }
