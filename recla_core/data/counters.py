"""Find a column that numbers the rows of a table sorted by its target, and so gives it away."""

import numpy as np
from scipy import sparse
from scipy.stats import rankdata

from recla_core.arrays import Floats, Rows
from recla_core.data.schema import Schema

LEAST_ROWS = 20
"""Among fewer, a column can be distinct and in order by chance."""
LEAST_ONE_WAY = 0.98
"""The share of the target's steps that go one way. Sorting makes it 1, less a step for each group
that was sorted apart."""
LEAST_ROUGHNESS = 1 / 3
"""Neighbouring steps of a sorted sample differ by half their sum, in the median. Those of a formula
differ by under 0.3, if its noise is small enough to leave them going one way."""
CHANCE_ERRORS = 4
"""A correlation of this many standard errors is no accident, even among many columns."""


def find_counters(schema: Schema, rows: Rows, y: Floats) -> list[int]:
    """Return the positions of the columns that only give the target's rank away."""
    counters = [
        index for index in distinct_whole_columns(schema, rows) if _sorts(rows[:, index], y)
    ]
    # If the target were a function of such a column, the others would say nothing about it.
    others = (rows[:, index] for index in range(rows.shape[1]) if index not in counters)
    return counters if counters and any(_informs(each, y) for each in others) else []


def distinct_whole_columns(schema: Schema, rows: Rows) -> list[int]:
    """Return the positions of the columns that have another whole number in each row."""
    if sparse.issparse(rows) or len(rows) < LEAST_ROWS:
        return []
    suspects = np.flatnonzero(_distinct_and_whole(rows[:LEAST_ROWS]))
    numbers = [int(index) for index in suspects if schema.columns[index].kind == "number"]
    return [index for index in numbers if _distinct_and_whole(rows[:, index])]


def follows_the_rows(values: Floats) -> bool:
    """Say whether distinct values only rise, or only fall, down the table."""
    return len(np.unique(values[1:] > values[:-1])) == 1


def _sorts(counter: Floats, y: Floats) -> bool:
    """Say whether the target runs along a column as a sorted sample does, and no formula would."""
    order = counter.argsort()
    slopes = np.diff(y[order]) / np.diff(counter[order])
    n_up, n_down = np.count_nonzero(slopes > 0), np.count_nonzero(slopes < 0)
    if not n_up + n_down or max(n_up, n_down) < LEAST_ONE_WAY * (n_up + n_down):
        return False
    if 2 * (n_up + n_down) < len(slopes):  # Mostly ties: a rule with a few steps looks the same.
        return follows_the_rows(counter)
    sums = np.abs(slopes[1:]) + np.abs(slopes[:-1])
    return bool(np.median(np.abs(np.diff(slopes))[sums > 0] / sums[sums > 0]) > LEAST_ROUGHNESS)


def _informs(values: Floats, y: Floats) -> bool:
    """Say whether a column's rank, or its distance from the middle, goes with the target's."""
    own, target = (rankdata(each) - (len(y) + 1) / 2 for each in (np.nan_to_num(values), y))
    return any(
        abs(shape @ target) > CHANCE_ERRORS * shape.std() * target.std() * np.sqrt(len(y))
        for shape in (own, np.abs(own))
        if np.ptp(shape)
    )


def _distinct_and_whole(values: Floats) -> np.ndarray:
    ordered = np.sort(values, axis=0)
    return (ordered == ordered.round()).all(axis=0) & (ordered[1:] > ordered[:-1]).all(axis=0)
