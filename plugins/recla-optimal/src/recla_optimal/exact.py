"""Exact one-dimensional k-means."""

import ckwrap
import numpy as np

from recla_core import Floats

# The dynamic programme keeps 16 bytes for each distinct value and interval.
MAX_CELLS = 128_000_000


def optimal(y: Floats, n_intervals: int, sample_weight: Floats | None = None) -> Floats:
    """Find the intervals with the least sum of squared distances to their means.

    Parameters
    ----------
    y : ndarray
        Sorted and finite.
    n_intervals : int
    sample_weight : ndarray, optional

    Returns
    -------
    ndarray
        ``min(n_intervals, distinct values) - 1`` cuts, each midway between two values.
    """
    values, positions = np.unique(y, return_inverse=True)
    if len(values) * n_intervals > MAX_CELLS:
        raise ValueError(
            f"{len(values):,} distinct values times {n_intervals} intervals is past the limit of "
            f"{MAX_CELLS:,}. Round the target, or use the splitter 'km'."
        )
    labels = np.arange(len(values))
    if len(values) > n_intervals:
        weights = np.bincount(positions, sample_weight)
        # On a scale of 1, so that squares neither overflow nor vanish.
        scaled = (values - values[len(values) // 2]) / (values[-1] - values[0])
        labels = ckwrap.ckmeans(scaled, int(n_intervals), weights / weights.mean()).labels
    ends = np.flatnonzero(np.diff(labels))
    return midpoints(values[ends], values[ends + 1])


def midpoints(low: Floats, high: Floats) -> Floats:
    """Return a cut between each pair, which stays below `high` however close the two are."""
    return np.minimum(low / 2 + high / 2, np.nextafter(high, -np.inf))
