"""Ranks and tests, from a matrix of errors with a row for each table and a column for each method.

The procedure is that of Demšar (2006), with Wilcoxon tests for the pairs as Benavoli, Corani and
Mangili (2016) advise.
"""

from itertools import combinations
from math import ceil, comb, log2
from typing import NamedTuple

import numpy as np
from scipy import stats

from recla_core.arrays import Floats

ALPHA = 0.05


class Friedman(NamedTuple):
    """The test of whether any method ranks differently from the others."""

    statistic: float
    p_value: float


def tables_needed(n_methods: int) -> int:
    """Return the fewest tables on which a method that always wins is found to differ."""
    # The least two-sided p-value on n tables is 2 / 2**n, and Holm multiplies it by the pairs.
    return ceil(log2(2 * comb(n_methods, 2) / ALPHA))


def average_ranks(errors: Floats) -> Floats:
    """Rank the methods on each table from 1, the lowest error. Ties share their ranks."""
    return stats.rankdata(errors, axis=1).mean(axis=0)


def friedman(errors: Floats) -> Friedman:
    """Test three or more methods at once."""
    if not np.ptp(errors, axis=1).any():
        return Friedman(0.0, 1.0)
    return Friedman(*map(float, stats.friedmanchisquare(*errors.T)))


def wilcoxon_pairs(errors: Floats) -> Floats:
    """Return the two-sided p-value of each pair of methods, in the order of `combinations`."""
    return np.array([_wilcoxon(a, b) for a, b in combinations(errors.T, 2)])


def _wilcoxon(a: Floats, b: Floats) -> float:
    # Relative differences, or the tables with the largest units would decide the test.
    a, b = a[a != b], b[a != b]
    return float(stats.wilcoxon((a - b) / (abs(a) + abs(b))).pvalue) if len(a) else 1.0


def holm(p_values: Floats) -> Floats:
    """Correct p-values for their number by Holm's step-down method."""
    order = p_values.argsort()
    stepped = np.maximum.accumulate(p_values[order] * np.arange(len(order), 0, -1))
    return stepped.clip(max=1)[order.argsort()]
