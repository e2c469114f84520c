"""Prediction sets: the values of highest density, in as many pieces as that takes.

Each row's distribution is cut into slices of equal probability. A slice's *drop* is how far its log
density lies below the row's average. A set holds the slices up to some drop, which held-out rows
fix for each coverage. As the drop has no unit, sure and unsure rows are covered alike.
"""

from collections.abc import Iterator

import attrs
import numpy as np
from numpy.typing import NDArray

from recla_core.arrays import Floats
from recla_core.distributions.density import LEVELS, smooth_density, step_widths
from recla_core.distributions.distribution import Distribution

N_SLICES = 100
MAX_ROWS = 2000
"""Enough held-out rows to fix a coverage of 90% to within 0.7 points, as a standard error."""
ROWS_PER_CHUNK = 256


@attrs.frozen(eq=False)
class SetCalibration:
    """``coverages[i]`` is the share of new targets in slices with a drop of at most ``drops[i]``.

    With none, each row's distribution is taken at its word.
    """

    drops: Floats = attrs.field(factory=lambda: np.empty(0))
    coverages: Floats = attrs.field(factory=lambda: np.empty(0))

    @classmethod
    def fit(
        cls, predicted: Distribution, y: Floats, weights: Floats | None = None
    ) -> "SetCalibration":
        """Find the drop that it takes to reach each held-out target."""
        sample = np.random.default_rng(0).permutation(len(y))[:MAX_ROWS]
        shares = np.ones(len(sample)) if weights is None else weights[sample]
        shares, needed = shares / shares.sum(), []
        for rows, lows, highs, drops in _slices(predicted[sample]):
            truth = y[sample[rows], None]
            holds = (lows <= truth) & (truth <= highs)
            needed.append(np.where(holds, drops, np.inf).min(axis=1))
        drops, places = np.unique(np.concatenate(needed), return_inverse=True)
        # A new row falls below the k-th of n held-out ones with probability k / (n + 1).
        coverages = np.bincount(places, shares).cumsum() / (1 + shares @ shares)
        return cls(drops, coverages)

    def sets(self, predicted: Distribution, coverage: float) -> list[Floats]:
        """Return an array of (low, high) pieces for each row, in order."""
        most = np.r_[self.drops, np.inf][self.coverages.searchsorted(coverage - 1e-9)]
        sets = []
        for _, lows, highs, drops in _slices(predicted):
            if not len(self.drops):
                most = np.sort(drops)[:, [int(np.ceil(coverage * N_SLICES)) - 1]]
            sets += _merged(lows, highs, drops <= most, predicted.is_discrete)
        return sets


def _slices(predicted: Distribution) -> Iterator[tuple[slice, Floats, Floats, Floats]]:
    """Yield some rows, with the ends of their slices and each slice's drop."""
    for start in range(0, len(predicted), ROWS_PER_CHUNK):
        part = predicted[rows := slice(start, start + ROWS_PER_CHUNK)]
        if predicted.is_discrete:
            lows = highs = part.quantile(np.linspace(0, 1, N_SLICES))
            densities = part.logpdf(lows)
        else:
            edges = part.quantile(np.linspace(0, 1, N_SLICES + 1))
            lows, highs = edges[:, :-1], edges[:, 1:]
            # Smooth even for a histogram, whose every dip would break a set in two.
            quantiles, middles = part.quantile(LEVELS), lows + (highs - lows) / 2
            densities = smooth_density(quantiles, step_widths(quantiles, 1.0), middles)
        # Rounded, so that the target's units can't break a tie.
        drops = (densities.mean(axis=1, keepdims=True) - densities).round(6)
        drops[drops == drops.min(axis=1, keepdims=True)] = -np.inf  # No set is empty.
        yield rows, lows, highs, drops


def _merged(
    lows: Floats, highs: Floats, chosen: NDArray[np.bool_], is_discrete: bool
) -> list[Floats]:
    """Merge each row's chosen slices where they touch, or are whole numbers in a run."""
    rows, slices = np.nonzero(chosen)
    low, high = lows[rows, slices], highs[rows, slices]
    reach = high[:-1] + (is_discrete & (high[:-1] % 1 == 0) & (low[1:] % 1 == 0))
    starts = np.r_[True, (rows[1:] > rows[:-1]) | (low[1:] > reach)]
    pieces = np.column_stack([low[starts], high[np.roll(starts, -1)]])
    return np.split(pieces, rows[starts].searchsorted(np.arange(1, len(lows))))
