"""The values that a prediction can take, and the stretch of the warped scale that each owns."""

import numpy as np

from recla_core.arrays import Floats, Integers
from recla_core.distributions.distribution import Calibration, Distribution, interpolate
from recla_core.distributions.marginal import Marginal
from recla_core.ensemble.voters import LEVELS
from recla_core.ensemble.warp import Warp, fence_in

GRID_SIZE = 16384


def possible_values(y: Floats, warp: Warp) -> Marginal:
    """Return the training values or, if new ones keep turning up, a fine grid and the repeats."""
    values, counts = np.unique(y, return_counts=True)
    # The share of rows with a value of their own is the chance of a new one (Good and Turing).
    if np.count_nonzero(counts == 1) > 0.02 * len(y):
        values = np.union1d(values[counts > 1], _grid(y, warp, counts))
    z = warp(values)
    return Marginal(values, np.r_[z[0] - 1e-9, (z[:-1] + z[1:]) / 2, z[-1] + 1e-9])


def _grid(y: Floats, warp: Warp, counts: Integers) -> Floats:
    """Reach past the values seen, but not past zero, nor past a floor or cap that rows sit on."""
    least, most = y.min(), y.max()
    inner = warp.inverse(fence_in(warp(y)))
    margin, piled = np.ptp(inner) / 2, counts >= max(3, len(y) / 200)
    low = max(inner.min() - margin, least if piled[0] else 0 if least >= 0 else -np.inf)
    high = min(inner.max() + margin, most if piled[-1] else 0 if most <= 0 else np.inf)
    start, stop = warp(np.array([low, high]))
    grid = warp.inverse(np.linspace(start, stop, GRID_SIZE)).clip(low, high)
    return grid.round() + 0.0 if (y == y.round()).all() else grid


def distribution_of(
    quantiles: Floats, support: Marginal, calibration: Calibration | None = None
) -> Distribution:
    """Join quantiles at `LEVELS` into distributions, whose tails run on a little past them."""
    # At least a step of the grid wide, or calibration couldn't reach a target between two steps.
    quantiles = quantiles + (LEVELS - 0.5) * 2 * np.ptp(support.edges) / GRID_SIZE
    ends = quantiles[:, [0, -1]]
    ends = ends + (ends - quantiles[:, [2, -3]])
    positions = np.hstack([ends[:, :1], quantiles, ends[:, 1:]]).clip(*support.edges[[0, -1]])
    return Distribution(support, positions, np.r_[0, LEVELS, 1], calibration or Calibration())


def match_ties(support: Marginal, quantiles: Floats, y: Floats, weights: Floats) -> Marginal:
    """Widen the stretch of a value that many rows share, until it gets its share of predictions.

    Averaging quantiles smears such a value. `quantiles` are the held-out predictions of `y`.
    """
    positions = support.values[:-1].searchsorted(y)
    shares = np.bincount(positions, weights / weights.sum(), len(support.values))
    if shares.max() < 0.05 or np.bincount(positions).max() < 10:
        return support
    predicted = distribution_of(quantiles, support)
    levels = (np.arange(32) + np.random.default_rng(0).random((len(y), 1))) / 32
    draws = interpolate(levels, predicted.cumulative, predicted.positions, "left")
    pooled = Marginal.of(draws.ravel(), weights.repeat(32))[0]
    below, (first, last) = shares.cumsum()[:-1].clip(0, 1), support.edges[[0, -1]]
    # Leave some slack, as the shares are a sample's.
    slack = np.maximum(np.sqrt(below * (1 - below) / len(y)) / 3, LEVELS[0])
    low, high = (
        np.r_[first, pooled.values, last][pooled.edges.searchsorted(below + step)]
        for step in (-slack, slack)
    )
    # Just under and over, so that a pile of draws at either end stays on its side of the edge.
    inner = support.edges[1:-1].clip(low - 1e-7, high + 1e-7).clip(first, last)
    return Marginal(support.values, np.r_[first - 1e-9, np.maximum.accumulate(inner), last + 1e-9])
