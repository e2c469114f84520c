"""The target as distinct values with running weights, which is all that a splitter needs."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from recla_core import Floats, Integers

# Rounding must not decide a tie, or rescaling the target would change the classes.
RELATIVE_TOLERANCE = 1e-10
N_BUCKETS = 1 << 16
MOST_WEIGHT_TO_SORT = 100_000


class Tally(NamedTuple):
    """Increasing `values`, and the `cumulative` weight before each and then in all."""

    values: Floats
    cumulative: Floats

    def midpoints(self, bounds: Integers | list[int]) -> Floats:
        """Return the cut below each of some positions in `values`."""
        above = np.asarray(bounds, dtype=np.intp)
        low, high = self.values[above - 1], self.values[above]
        return np.minimum(low / 2 + high / 2, np.nextafter(high, -np.inf))


Solver = Callable[[Tally, Floats | None], tuple[Floats, Floats]]
"""From a tally, and cuts from a rougher one, to cuts and the other points that they depend on."""


def solve(y: Floats, weights: Floats | None, n_intervals: int, solver: Solver) -> Floats:
    """Return a solver's cuts, sorting no more of a long target than they depend on.

    The values go into narrow buckets, each of which stands in as its mean. Buckets near the
    cuts are opened and the solver runs again, until it touches only open ones.
    """
    # By weight, not by length, so that repeating a row takes the same path as weighting it.
    total = len(y) if weights is None else weights.sum()
    buckets = _Buckets(y, weights) if total > MOST_WEIGHT_TO_SORT and np.ptp(y) > 1e-300 else None
    if buckets is None or buckets.sizes.max() > total / n_intervals / 2:  # It may hide a tie.
        return solver(_tally(y, weights), None)[0]
    cuts, reach = None, total / 2000
    while True:
        tally = buckets.tally()
        cuts, landmarks = solver(tally, cuts)
        above = tally.values[1:-1].searchsorted(np.concatenate([cuts, landmarks])) + 1
        if buckets.are_open(tally.values.take(above[:, None] + np.arange(-2, 2), mode="clip")):
            return cuts
        buckets.open_around(tally.cumulative[above], reach)
        reach *= 2


def _tally(y: Floats, weights: Floats | None) -> Tally:
    if (y[1:] < y[:-1]).any():
        order = None if weights is None else np.argsort(y, kind="stable")
        y, weights = (np.sort(y), None) if weights is None else (y[order], weights[order])
    is_new = np.ones(len(y) + 1, dtype=bool)
    np.not_equal(y[1:], y[:-1], out=is_new[1:-1])
    if weights is None and is_new.all():
        return Tally(y, np.arange(len(y) + 1.0))
    starts = np.flatnonzero(is_new)
    cumulative = starts.astype(float) if weights is None else np.r_[0, weights.cumsum()][starts]
    return Tally(y[starts[:-1]], cumulative)


class _Buckets:
    """A fine histogram, whose open buckets show their values."""

    def __init__(self, y: Floats, weights: Floats | None) -> None:
        self.y, self.weights, self.low = y, weights, y.min()
        self.scale = (N_BUCKETS - 0.618) / (y.max() - self.low)  # No round value on a border.
        places = self._places(y)
        self.numbers = places.astype(np.intp)
        self.sizes = np.bincount(self.numbers, weights, N_BUCKETS)
        sums = np.bincount(self.numbers, places if weights is None else places * weights)
        self.filled = np.flatnonzero(self.sizes)
        self.means = self.low + sums[self.filled] / self.sizes[self.filled] / self.scale
        self.is_open = np.zeros(N_BUCKETS, dtype=bool)

    def _places(self, values: Floats) -> Floats:
        places = values - self.low
        places *= self.scale
        return places

    def are_open(self, values: Floats) -> bool:
        """Say whether all these values are exact."""
        return bool(self.is_open.take(self._places(values).astype(np.intp), mode="clip").all())

    def open_around(self, ranks: Floats, reach: float) -> None:
        """Open the buckets that lie within `reach` of some running weights, and two more."""
        ends = self.sizes[self.filled].cumsum()
        for start, stop in ends.searchsorted(ranks[:, None] + [-reach, reach]):
            self.is_open[self.filled[max(0, start - 2) : stop + 3]] = True

    def tally(self) -> Tally:
        """Return the values of the open buckets, and the means of the others."""
        shut = ~self.is_open[self.filled]
        means, sizes = self.means[shut], self.sizes[self.filled[shut]]
        if shut.all():
            return _tally(means, sizes.astype(float))
        rows = np.flatnonzero(self.is_open.take(self.numbers))
        exact = _tally(self.y[rows], None if self.weights is None else self.weights[rows])
        return _tally(np.r_[means, exact.values], np.r_[sizes, np.diff(exact.cumulative)])
