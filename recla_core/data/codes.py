"""Find the numbers, such as -999 or 999999999, that stand for something other than an amount."""

import numpy as np

from recla_core.arrays import Floats

MAX_CODES = 4  # Surveys have a few, for "refused", "don't know" and "not asked".
FAR = 10  # Times the range of the other values, which scaling would squeeze into a tenth or less.


def far_codes(values: Floats) -> list[float]:
    """Return the few values, if there are any, that lie far from all the others.

    Examples
    --------
    >>> far_codes(np.array([-999, 1, 2, 3, 5, 9998, 9999, 9999.0]))
    [-999.0, 9998.0, 9999.0]
    """
    distinct = np.unique(values[~np.isnan(values)])
    for n_codes in range(min(MAX_CODES, (len(distinct) - 1) // 2), 0, -1):
        for n_below in range(n_codes + 1):
            end = len(distinct) - n_codes + n_below
            low, high = distinct[n_below], distinct[end - 1]
            codes = np.concatenate([distinct[:n_below], distinct[end:]])
            if np.abs(codes - codes.clip(low, high)).min() > FAR * (high - low):
                return codes.tolist()
    return []


def may_hold_codes(rows: Floats, sample: Floats) -> set[int]:
    """Return the columns worth sorting whole, judged by a sorted sample and the extremes."""
    values = sample
    if len(sample) < len(rows):
        extremes = [_reduce_columns(each, rows) for each in (np.fmin, np.fmax)]
        values = np.sort(np.vstack([sample, *extremes]), axis=0)
    if len(values) < 3:
        return set()
    # A code leaves a step in the sorted values that is FAR times all the ordinary steps together.
    steps = np.sort(np.nan_to_num(np.diff(values, axis=0)), axis=0)
    totals = steps.cumsum(axis=0)[-MAX_CODES - 1 :]
    is_far = (steps[-len(totals) + 1 :] > FAR * totals[:-1]) & (totals[:-1] > 0)
    return set(np.flatnonzero(is_far.any(axis=0)).tolist())


def _reduce_columns(operation: np.ufunc, rows: Floats) -> Floats:
    """Reduce 256 rows side by side first, since numpy is slow down a narrow table."""
    whole = len(rows) // 256 * 256
    if whole and rows.flags.c_contiguous:
        reduced = operation.reduce(rows[:whole].reshape(whole // 256, -1))
        rows = np.vstack([reduced.reshape(256, -1), rows[whole:]])
    return operation.reduce(rows)
