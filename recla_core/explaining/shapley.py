"""Share the difference between two predictions among the columns, as Shapley values.

A walk starts at the typical row and gives it another row's values, one column after another. Each
column is credited with the change in the prediction at its step, so the credits add up exactly.
The order matters only where columns interact, and a column's contribution is its mean credit
over several orders.
"""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from recla_core.arrays import Floats, Integers, Rows

Predict = Callable[[Rows], Floats]
Mask = NDArray[np.bool_]

CELLS_AT_ONCE = 2**20
"""Bounds the memory of one batch of rows, however wide they are."""


def orders(used: Mask, n_pairs: int) -> list[Integers]:
    """Return fixed orders of the columns, in each of which those not `used` stay together.

    Each comes with its reverse, which makes the mean exact where two columns interact.
    """
    generator = np.random.default_rng(0)
    forward = [
        np.r_[generator.permutation(np.flatnonzero(used)), np.flatnonzero(~used)]
        for _ in range(n_pairs)
    ]
    return forward + [order[::-1] for order in forward]


def shapley_values(
    predict: Predict, rows: Rows, typical: Rows, used: Mask, walks: list[Integers]
) -> Floats:
    """Return each column's mean credit over the `walks`, for each row.

    Parameters
    ----------
    predict : callable
    rows : ndarray or sparse array of shape (n_rows, n_columns)
    typical : ndarray or sparse array of shape (1, n_columns)
    used : ndarray of bool, shape (n_columns,)
        The columns that get a step of their own. A run of others is taken as one step, and
        halved only if it changes the prediction, so idle columns cost almost nothing.
    walks : list of ndarray
        Orders of the columns.
    """
    base, size = predict(typical)[0], _rows_at_once(rows, typical)
    values = np.zeros(rows.shape)
    for first in range(0, rows.shape[0], size):
        batch = rows[first : first + size]
        ends = predict(batch)
        for order in walks:
            row, column, credit = _walk(predict, batch, typical, base, ends, used, order)
            values[first + row, column] += credit / len(walks)
    return values


def _walk(
    predict: Predict,
    rows: Rows,
    typical: Rows,
    base: float,
    ends: Floats,
    used: Mask,
    order: Integers,
) -> tuple[Integers, Integers, Floats]:
    """Return the row, the column and the credit of each step that changes a prediction."""
    # All rows' steps lie in one list. A value that the typical row shares needs no step.
    row, place = differences(rows, typical)[:, order].nonzero()
    if not len(row):
        return row, place, np.zeros(0)
    in_order = np.argsort(row * np.intp(len(order)) + place, kind="stable")
    row, place = row[in_order], place[in_order]
    column, places, size = order[place], order.argsort(), _rows_at_once(rows, typical)

    def predict_before(steps: Integers) -> Floats:
        parts = (steps[first : first + size] for first in range(0, len(steps), size))
        mixed = (_mix(rows[row[part]], typical, places, place[part]) for part in parts)
        return np.concatenate([[], *map(predict, mixed)])

    is_first, alone = np.r_[True, row[1:] != row[:-1]], used[column]
    start = np.flatnonzero(is_first | alone | np.roll(alone, 1))
    stop = np.r_[start[1:], len(row)]
    before = np.full(len(start), base)
    before[~is_first[start]] = predict_before(start[~is_first[start]])
    after = np.where(np.r_[is_first, True][stop], ends[row[start]], np.roll(before, -1))

    credit = np.zeros(len(row))
    while len(start):
        single = stop - start == 1
        credit[start[single]] = (after - before)[single]
        halved = ~single & (before != after)
        start, stop, before, after = (each[halved] for each in (start, stop, before, after))
        middle = (start + stop) // 2
        between = predict_before(middle)
        start, stop = np.r_[start, middle], np.r_[middle, stop]
        before, after = np.r_[before, between], np.r_[between, after]
    return row, column, credit


def differences(rows: Rows, typical: Rows) -> Rows:
    """Say which cells differ from the typical row's."""
    return rows != (typical[np.zeros(rows.shape[0], int)] if sparse.issparse(rows) else typical)


def _mix(rows: Rows, typical: Rows, places: Integers, reached: Integers) -> Rows:
    """Keep each row's values in the columns that its walk has passed, and make the rest typical."""
    if not sparse.issparse(rows):
        return np.where(places < reached[:, None], rows, typical)

    def part(matrix: Rows, passed: bool) -> Rows:
        is_passed = places[matrix.indices] < np.repeat(reached, np.diff(matrix.indptr))
        matrix.data[is_passed != passed] = 0
        return matrix

    return part(rows, True) + part(typical[np.zeros(len(reached), int)], False)


def _rows_at_once(rows: Rows, typical: Rows) -> int:
    # A sparse matrix's size is the number of cells that it stores.
    return max(1, CELLS_AT_ONCE // (rows.size // rows.shape[0] + typical.size + 1))
