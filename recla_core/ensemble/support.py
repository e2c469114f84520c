"""The values that a prediction can take, and the stretch of the warped scale that each owns."""

import attrs
import numpy as np

from recla_core.arrays import Floats, Integers
from recla_core.distributions.distribution import Calibration, Distribution
from recla_core.distributions.marginal import Marginal, has_few_values
from recla_core.distributions.piecewise import interpolate
from recla_core.ensemble.base_models import LEVELS
from recla_core.ensemble.outliers import Tail
from recla_core.ensemble.warp import Warp

GRID_SIZE = 16384
NEW_VALUE_CHANCE = 0.02
"""If a new row is likelier than this to bring a new value, the target counts as continuous."""
STEP = 0.05
"""The target is matched at each such share of the rows, and at ever halved shares in its tails."""
CLOSE_SLACK, LOOSE_SLACK, LEAST_SLACK = 0.6, 2.0, 0.25
"""The standard errors by which a share may be off in a tail or at a heavy tie, and elsewhere,
where matching would mostly follow the sample's noise. The last is in rows."""
DRAWS = 32
"""From each held-out row, to pool their distributions."""
HAIR = 1e-9
"""On the warped scale, which has no units: far less than any stretch that matters."""


def possible_values(y: Floats, warp: Warp, ends: Floats) -> Marginal:
    """Return the training values or, if new ones keep turning up, a fine grid and the repeats."""
    values, counts = np.unique(y, return_counts=True)
    # The share of rows with a value of their own is the chance of a new one (Good and Turing).
    if np.count_nonzero(counts == 1) > NEW_VALUE_CHANCE * len(y):
        start, stop = warp(ends)
        grid = warp.inverse(np.linspace(start, stop, GRID_SIZE)).clip(*ends)
        grid = grid.round() + 0.0 if (y == y.round()).all() else grid
        values = np.union1d(values[counts > 1], grid)
    z = warp(values)
    edges = np.r_[z[0] - HAIR, (z[:-1] + z[1:]) / 2, z[-1] + HAIR]
    return Marginal(values, edges, has_few_values(y))


@attrs.frozen(eq=False)
class Support:
    """The `possible` values with their stretches, and the outliers at each end."""

    possible: Marginal
    lower: Tail = attrs.field(factory=Tail)
    upper: Tail = attrs.field(factory=Tail)

    def distribution(self, quantiles: Floats, calibration: Calibration) -> Distribution:
        """Join quantiles at `LEVELS` into distributions, whose tails run on a little past them."""
        return Distribution(self.possible, *self._knots(quantiles), calibration)

    def within_outliers(self, calibration: Calibration) -> Calibration:
        """Keep a calibration off the outliers' levels: their share is known better than that."""
        low, high = self.lower.share, 1 - self.upper.share
        both = np.array([calibration.levels, calibration.raw_levels])
        inside = both[:, ((both > low) & (both < high)).all(axis=0)]
        return Calibration(*(np.union1d(each, [0, low, high, 1]) for each in inside))

    def _knots(self, quantiles: Floats) -> tuple[Floats, Floats]:
        """Return each row's positions on the warped scale, and the probability below each."""
        edges, lower, upper = self.possible.edges, self.lower, self.upper
        # At least a step of the grid wide, or calibration couldn't reach a target between steps.
        quantiles = quantiles + (LEVELS - 0.5) * 2 * np.ptp(edges) / GRID_SIZE
        ends = quantiles[:, [0, -1]]
        ends = ends + (ends - quantiles[:, [2, -3]])
        below, above = (np.tile(tail.quantiles, (len(ends), 1)) for tail in (lower, upper))
        ordinary = np.hstack([ends[:, :1], quantiles, ends[:, 1:]]).clip(
            lower.quantiles.max(initial=edges[0]), upper.quantiles.min(initial=edges[-1])
        )
        cumulative = np.r_[
            np.linspace(0, lower.share, below.shape[1]),
            np.interp(np.r_[0, LEVELS, 1], [0, 1], [lower.share, 1 - upper.share]),
            np.linspace(1 - upper.share, 1, above.shape[1]),
        ]
        return np.hstack([below, ordinary, above]).clip(edges[0], edges[-1]), cumulative

    def matched(
        self, quantiles: Floats, calibration: Calibration, y: Floats, weights: Floats
    ) -> "Support":
        """Move the stretches so that the held-out predictions, pooled, are distributed as `y` is.

        Averaging quantiles smears a value that many rows share. And a residual that is usual for
        one row can, under a logarithm, take another far past any value that occurs.
        """
        values, edges = self.possible.values, self.possible.edges
        totals = np.bincount(values[:-1].searchsorted(y), weights, len(values))
        knots, below, slack = _shares_to_match(totals / weights.sum(), len(y))
        pooled = self._pooled(quantiles, calibration, weights)
        # The further off a share is, the less chance explains it, and the closer it is matched.
        off = np.abs(pooled.edges[pooled.values.searchsorted(edges[knots])] - below)
        slack *= slack / np.maximum(off, slack)
        low, high = (
            np.r_[-np.inf, pooled.values, np.inf][pooled.edges.searchsorted(below + step)]
            for step in (-slack, slack)
        )
        # Just under and over, so that a pile of draws at either end stays on its side of the edge.
        moves = edges[knots].clip(low - 100 * HAIR, high + 100 * HAIR) - edges[knots]
        moved = np.maximum.accumulate(edges + np.interp(edges, edges[knots], moves))
        moved[[0, -1]] = min(moved[0], edges[0]) - HAIR, max(moved[-1], edges[-1]) + HAIR
        return attrs.evolve(self, possible=attrs.evolve(self.possible, edges=moved))

    def _pooled(self, quantiles: Floats, calibration: Calibration, weights: Floats) -> Marginal:
        """Return the distribution of stratified draws of positions from all the rows."""
        positions, cumulative = self._knots(quantiles)
        levels = (np.arange(DRAWS) + np.random.default_rng(0).random((len(weights), 1))) / DRAWS
        draws = interpolate(calibration.to_raw(levels), cumulative, positions, "left")
        return Marginal.of(draws.ravel(), weights.repeat(DRAWS))[0]


def _shares_to_match(shares: Floats, n_rows: int) -> tuple[Integers, Floats, Floats]:
    """Choose some edges, and return them with the share of rows below each and its slack."""
    below = np.r_[0, shares.cumsum().clip(max=1)]
    tail = STEP / 2 ** np.arange(1, np.log2(STEP * n_rows) + 2)
    # Just under each level, so that rounding can't decide an exact tie.
    in_tails, inside = (
        below[1:-1].searchsorted(levels - HAIR)
        for levels in (np.r_[tail, 1 - tail], np.arange(STEP, 1, STEP))
    )
    close = np.r_[in_tails, inside[shares[inside] >= STEP]]
    knots = np.unique(np.r_[close, inside][:, None] + [0, 1])
    n_errors = np.where(np.isin(knots, close[:, None] + [0, 1]), CLOSE_SLACK, LOOSE_SLACK)
    errors = np.sqrt(below[knots] * (1 - below[knots]) / n_rows)
    return knots, below[knots], np.maximum(n_errors * errors, LEAST_SLACK / n_rows)
