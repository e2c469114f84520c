"""Prediction sets: the values of highest density, in as many pieces as that takes.

Each row's distribution is cut into slices of equal probability, which join the set in order of
density. Held-out rows say how many slices a coverage takes.
"""

from collections.abc import Iterator

import attrs
import numpy as np
from numpy.typing import NDArray

from recla_core.arrays import Floats, Integers
from recla_core.distributions.density import LEVELS, smooth_density, step_widths
from recla_core.distributions.distribution import Distribution

N_SLICES = 100
MAX_ROWS = 2000
"""Enough held-out rows to fix a coverage of 90% to within 0.7 points, as a standard error."""
ROWS_PER_CHUNK = 256


@attrs.frozen(eq=False)
class SetCalibration:
    """``coverages[i]`` is the share of new targets that the densest ``i + 1`` slices hold.

    The default takes the distribution at its word.
    """

    coverages: Floats = attrs.field(factory=lambda: np.arange(1, N_SLICES + 1) / N_SLICES)

    @classmethod
    def fit(
        cls, predicted: Distribution, y: Floats, weights: Floats | None = None
    ) -> "SetCalibration":
        """Count the held-out targets that each number of slices reaches."""
        sample = np.random.default_rng(0).permutation(len(y))[:MAX_ROWS]
        shares = np.ones(len(sample)) if weights is None else weights[sample]
        shares, needed = shares / shares.sum(), []
        for rows, lows, highs, ranks in _slices(predicted[sample]):
            truth = y[sample[rows], None]
            holds = (lows <= truth) & (truth <= highs)
            needed.append(np.where(holds, ranks, N_SLICES).min(axis=1))
        reached = np.bincount(np.concatenate(needed), shares, N_SLICES)[:N_SLICES].cumsum()
        # A new row falls below the k-th of n held-out ones with probability k / (n + 1).
        return cls(reached / (1 + shares @ shares))

    def sets(self, predicted: Distribution, coverage: float) -> list[Floats]:
        """Return an array of (low, high) pieces for each row, in order."""
        last = self.coverages.searchsorted(coverage - 1e-9)
        if last == N_SLICES:  # Only the whole range can reach so high a coverage.
            return list(predicted.quantile([0, 1])[:, None])
        return [
            pieces
            for _, lows, highs, ranks in _slices(predicted)
            for pieces in _merged(lows, highs, ranks <= last, predicted.is_discrete)
        ]


def _slices(predicted: Distribution) -> Iterator[tuple[slice, Floats, Floats, Integers]]:
    """Yield some rows, with the ends of their slices and each slice's rank by density."""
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
        relative = (densities.max(axis=1, keepdims=True) - densities).round(6)
        yield rows, lows, highs, relative.argsort(kind="stable").argsort()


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
