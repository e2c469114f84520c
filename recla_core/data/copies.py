"""Find rows that are copies of each other, exact or nearly so.

A held-out row whose copy was trained on looks far easier than a new row, so copies must count as
one. Rows also recur by nature, in a table of a few discrete columns or as repeated measurements.
Those are evidence like any other, and are left alone.
"""

from typing import Any, NamedTuple

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components
from scipy.spatial import KDTree

from recla_core.arrays import Floats, Integers, Rows
from recla_core.data.hashing import hash_cells, hash_rows
from recla_core.data.schema import Schema

LEAST_DISTINCT_ROWS = 20
"""Fewer could not calibrate a 90% interval, so their repeats are all the evidence there is."""
LEAST_REPEATED_TABLE = 100
"""A smaller table, with each row equally often, is more likely a balanced design than a repeat."""
MOST_LEVELS = 32
"""A column of fractions with more values than this is a measurement, which can't recur by luck."""
NEAR, ISOLATION = 0.01, 20
"""Near-copies differ by at most this share of a column's spread, and lie this many times closer to
each other than to any other row. Ordinary neighbours, even on a line, seldom do."""
MOST_NEAR_COPIES = 32
LEAST_NEAR_SHARE = 0.1
"""Chance alone gives about half this share on a line, and too few to move a score."""
N_DIRECTIONS = 6
"""Random directions keep far rows apart, and a search tree is quick in so few."""
N_PROBES = 256
"""Rows enough to estimate a share, or a column's spread."""


class Copies(NamedTuple):
    """Each row's `first` copy, and the chance that rows with equal features share their target."""

    first: Integers
    agreement: float


def find_copies(schema: Schema, rows: Rows, y: Floats) -> Copies | None:
    """Return the copies among rows as the schema reads them, or None if there are none."""
    features = hash_rows(rows)
    _, distinct, numbers = np.unique(
        features + hash_cells(y, -1), return_index=True, return_inverse=True
    )
    sets = _join_near(rows, y, distinct)[numbers]
    if not LEAST_DISTINCT_ROWS <= sets.max() + 1 < len(y):
        return None
    _, one_each, twins = np.unique(features, return_index=True, return_inverse=True)
    if _is_keyed(schema, rows[one_each]):
        return None
    # Where equal features have different targets, any that agree do so by chance.
    disagree = np.bincount(twins, sets != sets[one_each][twins]) > 0
    by_nature = disagree[twins] | (len(one_each) < len(y) and _recur(schema, rows[one_each]))
    first = np.where(by_nature, _in_first_repeat(numbers), _first_of(sets))
    if (first == np.arange(len(y))).all():
        return None
    repeated = np.bincount(twins) > 1
    return Copies(first, float((repeated & ~disagree).sum() / (repeated.sum() + 1)))


def _first_of(sets: Integers) -> Integers:
    return np.unique(sets, return_index=True)[1][sets]


def _in_first_repeat(numbers: Integers) -> Integers:
    """If the whole table is repeated, give each row its place in the first repeat, else its own."""
    counts = np.bincount(numbers)
    n_repeats = np.gcd.reduce(counts)
    if len(numbers) // n_repeats < LEAST_REPEATED_TABLE:
        return np.arange(len(numbers))
    order, starts = numbers.argsort(kind="stable"), (counts.cumsum() - counts)[numbers]
    occurrence = order.argsort() - starts
    return order[starts + occurrence % (counts // n_repeats)[numbers]]


def _is_keyed(schema: Schema, distinct: Rows) -> bool:
    """Say whether a table looks its target up by a category, with no measurement beside it."""
    if sparse.issparse(distinct) or _has_measurement(schema, distinct):
        return False
    pairs = zip(schema.columns, distinct.T, strict=True)
    return any(c.kind == "category" and len(np.unique(x)) == len(x) for c, x in pairs)


def _has_measurement(schema: Schema, distinct: Floats) -> bool:
    return any(
        column.kind == "number" and (values % 1 > 0).any() and len(np.unique(values)) > MOST_LEVELS
        for column, values in zip(schema.columns, distinct.T, strict=True)
    )


def _recur(schema: Schema, distinct: Rows) -> bool:
    """Say whether a new row would most likely have the features of one of these distinct rows."""
    if sparse.issparse(distinct) or _has_measurement(schema, distinct):
        return False
    recombined = np.random.default_rng(0).permuted(distinct, axis=0)[:N_PROBES]
    return bool(np.isin(hash_rows(recombined), hash_rows(distinct)).mean() > 0.5)


def _join_near(rows: Rows, y: Floats, distinct: Integers) -> Integers:
    """Give each distinct row a number, which near-copies share."""
    apart = np.arange(len(distinct))
    if len(distinct) < LEAST_DISTINCT_ROWS:
        return apart
    tree = KDTree(_points(rows, y, distinct), balanced_tree=False, compact_nodes=False)
    # The order of the hashes is as good as random, so the first rows are a sample.
    if _near_copies(tree, tree.data[:N_PROBES])[1][:, 1].sum() < LEAST_NEAR_SHARE * N_PROBES:
        return apart
    neighbours, is_copy = _near_copies(tree, tree.data)
    links = (np.ones(is_copy.sum()), (is_copy.nonzero()[0], neighbours[is_copy]))
    return connected_components(sparse.coo_array(links, shape=(tree.n, tree.n)))[1]


def _near_copies(tree: KDTree, points: Floats) -> tuple[Integers, Any]:
    """Return each point's neighbours, and which of them come before a wide, empty space."""
    distances, neighbours = tree.query(
        points, MOST_NEAR_COPIES + 1, distance_upper_bound=NEAR * ISOLATION
    )
    inner, outer = distances[:, :-1], distances[:, 1:]
    is_last = (inner <= NEAR) & (outer >= ISOLATION * inner)
    return neighbours[:, :-1], np.logical_or.accumulate(is_last[:, ::-1], axis=1)[:, ::-1]


def _points(rows: Rows, y: Floats, distinct: Integers) -> Floats:
    """Place the distinct rows, with their targets, in a few dimensions of about unit spread."""
    directions = np.random.default_rng(0).normal(size=(rows.shape[1], N_DIRECTIONS))
    directions /= np.sqrt(directions.size)
    sample = np.sort(distinct)[:: -(-len(distinct) // N_PROBES)]
    if sparse.issparse(rows):
        sizes = abs(rows).nanmax(axis=0).toarray().ravel()
        places = rows @ (directions / np.where(sizes > 0, sizes, 1)[:, None])
    else:
        standardise, step = _standardiser(rows[sample]), max(1, 2**18 // rows.shape[1])
        blocks = (rows[start : start + step] for start in range(0, len(rows), step))
        places = np.vstack([standardise(block) @ directions for block in blocks])
    target = _standardiser(y[sample, None])(y[:, None])
    return np.nan_to_num(np.hstack([places, target])[distinct])


def _standardiser(sample: Floats) -> Any:
    """Measure from each column's median, in its usual distance from it. A gap lies far off."""
    ordered = np.sort(np.nan_to_num(sample), axis=0)
    middle = ordered[len(ordered) // 2]
    distances = np.sort(np.abs(ordered - middle), axis=0)
    n_tied = (distances == 0).sum(axis=0)
    unit = distances[(n_tied + len(distances) - 1) // 2, np.arange(sample.shape[1])]
    unit[unit == 0] = 1

    def standardise(values: Floats) -> Floats:
        with np.errstate(over="ignore"):
            return np.nan_to_num((values - middle) / unit, nan=-1e3, posinf=1e9, neginf=-1e9)

    return standardise
