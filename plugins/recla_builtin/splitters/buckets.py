"""Cut a long target without sorting all of it, which more than halves the time of k-means."""

from collections.abc import Callable

import numpy as np

from recla_builtin.splitters.tally import Tally
from recla_core import Floats

N_BUCKETS = 1 << 16
MOST_WEIGHT_TO_SORT = 100_000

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
        return solver(Tally.of(y, weights), None)[0]
    cuts, reach = None, total / 2000
    while True:
        tally = buckets.tally()
        cuts, landmarks = solver(tally, cuts)
        above = tally.values[1:-1].searchsorted(np.concatenate([cuts, landmarks])) + 1
        if buckets.are_open(tally.values.take(above[:, None] + np.arange(-2, 2), mode="clip")):
            return cuts
        buckets.open_around(tally.cumulative[above], reach)
        reach *= 2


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
            return Tally.of(means, sizes.astype(float))
        rows = np.flatnonzero(self.is_open.take(self.numbers))
        exact = Tally.of(self.y[rows], None if self.weights is None else self.weights[rows])
        return Tally.of(np.r_[means, exact.values], np.r_[sizes, np.diff(exact.cumulative)])
