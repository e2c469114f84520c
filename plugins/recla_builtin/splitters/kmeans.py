"""K-means intervals, by the sum of distances from each element to its interval's mean."""

import numpy as np

from recla_builtin.splitters.buckets import solve
from recla_builtin.splitters.equal import equal_width
from recla_builtin.splitters.tally import RELATIVE_TOLERANCE, Tally
from recla_core import Floats, Integers

STRIDES = np.r_[0, 2 ** np.arange(8)][:, None]


def k_means(y: Floats, n_intervals: int, sample_weight: Floats | None = None) -> Floats:
    """Start from equal widths, and move elements to an adjacent interval while that helps.

    The cost is the sum of distances from each element to its interval's mean.

    Parameters
    ----------
    y : ndarray
        Finite, in any order.
    n_intervals : int
    sample_weight : ndarray, optional

    Returns
    -------
    ndarray
        ``min(n_intervals, distinct values) - 1`` cuts, each midway between two values.
    """

    def improve(tally: Tally, rough_cuts: Floats | None) -> tuple[Floats, Floats]:
        values = tally.values
        if len(values) <= n_intervals:
            return tally.midpoints(np.arange(1, len(values))), np.empty(0)
        spread = _Spread(tally)
        start = equal_width(values, n_intervals) if rough_cuts is None else rough_cuts
        bounds = sorted({0, *values.searchsorted(start, side="right").tolist(), len(values)})
        while len(bounds) <= n_intervals:
            _split_costliest(bounds, spread)
        best = _descend(np.array(bounds), spread)
        means = spread.x.searchsorted(spread.mean(best[:-1], best[1:]))
        return tally.midpoints(best[1:-1]), values.take(means, mode="clip")

    return solve(y, sample_weight, n_intervals, improve)


class _Spread:
    """The cost of any run of values, in a few look-ups of prefix sums."""

    def __init__(self, tally: Tally) -> None:
        values, self.weights = tally
        middle = len(values) // 2
        self.x = values - values[middle]
        self.x /= values[-1] - values[0]
        self.sums = np.zeros(len(values) + 1)
        # Sum outward from the middle, so that an outlier doesn't cost the rest its digits.
        terms = self.x * np.diff(self.weights)
        np.cumsum(terms[middle:], out=self.sums[middle + 1 :])
        self.sums[:middle] = -terms[:middle][::-1].cumsum()[::-1]

    def mean(self, starts: Integers | int, stops: Integers | int) -> Floats:
        """Return each run's mean, on the scale of `x`."""
        weights = np.maximum(self.weights[stops] - self.weights[starts], 1e-300)
        return (self.sums[stops] - self.sums[starts]) / weights

    def cost(self, starts: Integers, stops: Integers) -> Floats:
        """Return half of each run's sum of distances: that of the part below its mean."""
        means = self.mean(starts, stops)
        middles = self.x.searchsorted(means)
        below = self.weights[middles] - self.weights[starts]
        return means * below - (self.sums[middles] - self.sums[starts])

    def noise(self, bounds: Integers) -> Floats:
        """Return how far rounding could move a cost that reads the sums at each bound."""
        return 1e-13 * np.abs(self.sums[bounds])


def _split_costliest(bounds: list[int], spread: _Spread) -> None:
    """Cut the costliest interval at its mean."""
    starts, stops = np.array(bounds[:-1]), np.array(bounds[1:])
    costs = np.where(stops - starts > 1, spread.cost(starts, stops), -np.inf)
    worst = int((costs >= costs.max() - RELATIVE_TOLERANCE * abs(costs.max())).argmax())
    start, stop = bounds[worst : worst + 2]
    slack = RELATIVE_TOLERANCE * (spread.x[stop - 1] - spread.x[start])
    above = int(spread.x.searchsorted(spread.mean(start, stop) + slack, side="right"))
    bounds.insert(worst + 1, min(max(above, start + 1), stop - 1))


def _descend(bounds: Integers, spread: _Spread) -> Integers:
    """Move cuts by 1, 2, 4, ... values until no move helps."""
    sizes = 2 ** np.arange(int(bounds[-1]).bit_length() - 1)
    moves = np.concatenate([[0], np.column_stack([-sizes, sizes]).ravel()])
    before = bounds.copy()
    while _move_half(bounds, 1, moves, spread) | _move_half(bounds, 2, moves, spread):
        # Cuts hold each other back, so also try going on the way that all have just gone.
        tries = bounds + STRIDES * (bounds - before)
        tries = tries[(tries[:, 1:] > tries[:, :-1]).all(axis=1)]
        totals = spread.cost(tries[:, :-1], tries[:, 1:]).sum(axis=1)
        before = bounds.copy()
        bounds = tries[(totals <= totals.min() + spread.noise(bounds).sum()).argmax()]
    return bounds


def _move_half(bounds: Integers, first: int, moves: Integers, spread: _Spread) -> bool:
    """Make the best move of every second cut, at once, since they share no interval."""
    lows, cuts, highs = bounds[first - 1 : -2 : 2], bounds[first:-1:2], bounds[first + 1 :: 2]
    runs = np.empty((3, len(cuts), len(moves)), dtype=np.intp)
    runs[0], runs[2] = lows[:, None], highs[:, None]
    np.minimum(np.maximum(cuts[:, None] + moves, runs[0] + 1), runs[2] - 1, out=runs[1])
    costs = spread.cost(runs[:2], runs[1:])
    totals = costs[0] + costs[1]
    good_enough = totals.min(axis=1) + spread.noise(lows) + spread.noise(highs)
    choices = (totals <= good_enough[:, None]).argmax(axis=1)
    cuts[:] = runs[1, np.arange(len(cuts)), choices]
    return bool(choices.any())
