"""Intervals of equal weight, and of equal width."""

import numpy as np

from recla_builtin.splitters.tally import RELATIVE_TOLERANCE, Tally
from recla_core import Floats


def equal_probability(y: Floats, n_intervals: int, sample_weight: Floats | None = None) -> Floats:
    """Put the same number of elements in each interval, keeping equal values together.

    A value that fills an interval by itself gets its own, and the others share the rest.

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
    tally = Tally.of(y, sample_weight)
    return tally.midpoints(_share_out(tally.cumulative, 0, len(tally.values), n_intervals))


def equal_width(y: Floats, n_intervals: int) -> Floats:
    """Cut the range into equal parts.

    Parameters
    ----------
    y : ndarray
        Finite, in any order.
    n_intervals : int

    Returns
    -------
    ndarray
        ``n_intervals - 1`` cuts, or none if `y` is constant.
    """
    width = y.max() - (low := y.min())
    if width == 0:
        return np.empty(0)
    offsets = width / n_intervals * np.arange(n_intervals + 1)
    cuts, slack = low + offsets, RELATIVE_TOLERANCE * width
    # Sides are decided on offsets. Far from zero, a rounded cut could pass a value ...
    cuts = np.where(cuts - low > offsets + slack, np.nextafter(cuts, -np.inf), cuts)
    # ... and a value that rounding has put just above its cut belongs on it.
    for start in range(0, len(y), 1 << 14):
        block = y[start : start + (1 << 14)]
        places = (block - low) / (width / n_intervals)
        nearest = np.rint(places)
        on_a_cut = np.abs(places - nearest) <= RELATIVE_TOLERANCE * n_intervals
        np.maximum.at(cuts, nearest[on_a_cut].astype(np.intp), block[on_a_cut])
    return cuts[1:-1]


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
