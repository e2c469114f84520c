"""Equally probable, equal-width and k-means intervals of a sorted target."""

import numpy as np

from recla_core import Floats, Integers

# Rounding must not decide a tie, or rescaling the target would change the classes.
RELATIVE_TOLERANCE = 1e-10


def equal_probability(y: Floats, n_intervals: int, sample_weight: Floats | None = None) -> Floats:
    """Put the same number of elements in each interval, keeping equal values together.

    A value that fills an interval by itself gets its own, and the others share the rest.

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
    values, cumulative = _distinct(y, sample_weight)
    return _midpoints(values, _share_out(cumulative, 0, len(values), n_intervals))


def equal_width(y: Floats, n_intervals: int) -> Floats:
    """Cut the range into equal parts.

    Parameters
    ----------
    y : ndarray
        Sorted and finite.
    n_intervals : int

    Returns
    -------
    ndarray
        ``n_intervals - 1`` cuts, or none if `y` is constant.
    """
    if y[0] == y[-1]:
        return np.empty(0)
    width = y[-1] - y[0]
    offsets = width / n_intervals * np.arange(1, n_intervals)
    # Sides are decided on offsets: far from zero, a rounded cut could pass a value.
    above = (y - y[0]).searchsorted(offsets + RELATIVE_TOLERANCE * width, side="right")
    return (y[0] + offsets).clip(y[above - 1], np.nextafter(y[above], -np.inf))


def k_means(y: Floats, n_intervals: int, sample_weight: Floats | None = None) -> Floats:
    """Start from equal widths, and move elements to an adjacent interval while that helps.

    The cost is the sum of distances from each element to its interval's mean.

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
    values, cumulative = _distinct(y, sample_weight)
    if len(values) <= n_intervals:
        return _midpoints(values, np.arange(1, len(values)))
    spread = _Spread(values, cumulative)
    start = values.searchsorted(equal_width(values, n_intervals), side="right")
    bounds = sorted({0, *start.tolist(), len(values)})
    while len(bounds) <= n_intervals:
        starts, stops = np.array(bounds[:-1]), np.array(bounds[1:])
        costs = np.where(stops - starts > 1, spread.cost(starts, stops), -np.inf)
        worst = int((costs >= costs.max() - RELATIVE_TOLERANCE * abs(costs.max())).argmax())
        bounds.insert(worst + 1, spread.above_mean(bounds[worst], bounds[worst + 1]))
    return _midpoints(values, _descend(np.array(bounds), spread)[1:-1])


class _Spread:
    """The cost of any run of values, in a few look-ups of prefix sums."""

    def __init__(self, values: Floats, cumulative: Floats) -> None:
        middle = len(values) // 2
        self.x = values - values[middle]
        self.x /= values[-1] - values[0]
        self.weights, self.sums = cumulative, np.zeros(len(values) + 1)
        # Sum outward from the middle, so that an outlier doesn't cost the rest its digits.
        terms = self.x * np.diff(cumulative)
        np.cumsum(terms[middle:], out=self.sums[middle + 1 :])
        self.sums[:middle] = -terms[:middle][::-1].cumsum()[::-1]

    def cost(self, starts: Integers, stops: Integers) -> Floats:
        """Return half of each run's sum of distances: that of the part below its mean."""
        weights, sums = self.weights[starts], self.sums[starts]
        means = (self.sums[stops] - sums) / np.maximum(self.weights[stops] - weights, 1e-300)
        middles = self.x.searchsorted(means)
        return means * (self.weights[middles] - weights) - (self.sums[middles] - sums)

    def above_mean(self, start: int, stop: int) -> int:
        """Return the position of a run's first value above its mean."""
        mean = (self.sums[stop] - self.sums[start]) / (self.weights[stop] - self.weights[start])
        slack = RELATIVE_TOLERANCE * (self.x[stop - 1] - self.x[start])
        return min(max(int(self.x.searchsorted(mean + slack, side="right")), start + 1), stop - 1)


def _descend(bounds: Integers, spread: _Spread) -> Integers:
    """Move cuts by 1, 2, 4, ... values until no move helps.

    Alternate cuts share no interval, so half of them move at once.
    """
    sizes = 2 ** np.arange(int(bounds[-1]).bit_length() - 1)
    moves = np.concatenate([[0], np.column_stack([-sizes, sizes]).ravel()])
    # Most of the time goes on the overhead of numpy calls, so each round makes few.
    halves = [(bounds[i - 1 : -2 : 2], bounds[i:-1:2], bounds[i + 1 :: 2]) for i in (1, 2)]
    ends = [np.empty((3, len(cuts), len(moves)), dtype=np.intp) for _, cuts, _ in halves]
    half, still = 0, 0
    while still < 2:
        (lows, cuts, highs), runs = halves[half], ends[half]
        runs[0], runs[2] = lows[:, None], highs[:, None]
        np.minimum(np.maximum(cuts[:, None] + moves, runs[0] + 1), runs[2] - 1, out=runs[1])
        costs = spread.cost(runs[:2], runs[1:])
        totals = costs[0] + costs[1]
        noise = 1e-12 * (np.abs(spread.sums[lows]) + np.abs(spread.sums[highs]))
        choices = (totals <= (totals.min(axis=1) + noise)[:, None]).argmax(axis=1)
        cuts[:] = runs[1, np.arange(len(cuts)), choices]
        half, still = 1 - half, 0 if choices.any() else still + 1
    return bounds


def _distinct(y: Floats, weights: Floats | None) -> tuple[Floats, Floats]:
    """Return the distinct values, and the weight before each and then in all."""
    is_new = np.ones(len(y) + 1, dtype=bool)
    np.not_equal(y[1:], y[:-1], out=is_new[1:-1])
    if weights is None and is_new.all():
        return y, np.arange(len(y) + 1.0)
    starts = np.flatnonzero(is_new)
    cumulative = starts.astype(float) if weights is None else np.r_[0, weights.cumsum()][starts]
    return y[starts[:-1]], cumulative


def _midpoints(values: Floats, bounds: Integers | list[int]) -> Floats:
    above = np.asarray(bounds, dtype=np.intp)
    low, high = values[above - 1], values[above]
    return np.minimum(low / 2 + high / 2, np.nextafter(high, -np.inf))


def _share_out(cumulative: Floats, start: int, stop: int, n: int) -> list[int]:
    """Return the inner bounds of `n` intervals of equal weight among the values in a run."""
    if stop - start <= n:
        return list(range(start + 1, stop))
    weights = np.diff(cumulative[start : stop + 1])
    heaviest = start + int(weights.argmax())
    share = (cumulative[stop] - cumulative[start]) / n * (1 - RELATIVE_TOLERANCE)
    sides = [(start, heaviest), (heaviest + 1, stop)]
    needs = [int(b > a) for a, b in sides]
    if weights[heaviest - start] < share or n <= sum(needs):
        return _fill_in_turn(cumulative, start, stop, n)
    # Other heavy ties need one interval each, however heavy, so cap them before sharing.
    while (capped := np.minimum(weights, share)).sum() / n < share * (1 - 1e-6):
        heavy = weights >= share
        share = weights[~heavy].sum() / max(1, n - heavy.sum())
    fair = int(capped[: heaviest - start].sum() / share + 0.5 + 1e-6)
    least = max(needs[0], n - 1 - (stop - heaviest - 1))
    n_left = min(max(fair, least), heaviest - start, n - 1 - needs[1])
    left = [*_share_out(cumulative, *sides[0], n_left), heaviest] if needs[0] else []
    right = [heaviest + 1, *_share_out(cumulative, *sides[1], n - 1 - n_left)] if needs[1] else []
    return left + right


def _fill_in_turn(cumulative: Floats, start: int, stop: int, n: int) -> list[int]:
    """Give each interval in turn, as nearly as ties allow, an equal share of what is left."""
    bounds = [start]
    for remaining in range(n, 1, -1):
        left = cumulative[stop] - cumulative[bounds[-1]]
        goal = cumulative[bounds[-1]] + left / remaining + RELATIVE_TOLERANCE * left
        bound = int(cumulative.searchsorted(goal))
        if goal - cumulative[bound - 1] < cumulative[bound] - goal:
            bound -= 1
        bounds.append(min(max(bound, bounds[-1] + 1), stop - remaining + 1))
    return bounds[1:]
