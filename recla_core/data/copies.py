"""Find rows that are copies of each other, so that folds can keep them together.

A held-out row whose copy was trained on looks far easier than a new row, and calibrating on it
makes intervals collapse. But some rows recur by nature, and then new rows will match them just as
often: so it is in a table of a few discrete columns, or in one with just a few repeats.
"""

from typing import Any

import numpy as np
from scipy import sparse

from recla_core.arrays import Floats, Integers, Rows

LEAST_DISTINCT_ROWS = 20
REPEATED_SHARES = (1 / 6, 4 / 5)
"""Between these shares of the rows, repeats are taken for a table that was doubled or resampled."""


def find_copies(rows: Rows, y: Floats) -> Integers | None:
    """Return the position of each row's first copy, or None if there are none."""
    least, most = (share * len(y) for share in REPEATED_SHARES)
    # A quick look first. With that many repeats, a sample of this size has some 60 of them.
    size = min(len(y), int(20 * len(y) ** 0.5))
    sample = np.random.default_rng(0).choice(len(y), size, replace=False)
    if len(np.unique(_hash_rows(rows[sample]) + _hash(y[sample], -1))) == size:
        return None
    features = _hash_rows(rows)
    sizes = np.unique(features, return_counts=True)[1]
    if len(sizes) < LEAST_DISTINCT_ROWS or not least <= len(y) - len(sizes) <= most:
        return None
    _, first, numbers = np.unique(features + _hash(y, -1), return_index=True, return_inverse=True)
    # Where features coincide by chance, their targets often differ.
    n_differing = len(first) - len(sizes)
    return first[numbers] if n_differing <= 0.1 * (sizes > 1).sum() else None


def _hash_rows(rows: Rows) -> Any:
    if sparse.issparse(rows):
        sums = np.zeros(rows.nnz + 1, dtype=np.uint64)
        np.cumsum(_hash(rows.data, rows.indices), out=sums[1:])
        return np.diff(sums[rows.indptr])
    step, columns = max(1, 2**15 // rows.shape[1]), np.arange(rows.shape[1])
    blocks = (rows[start : start + step] for start in range(0, len(rows), step))
    return np.concatenate([_hash(block, columns).sum(axis=1) for block in blocks])


def _hash(values: Floats, columns: Any) -> Any:
    """Scramble numbers with their columns into 64 bits. Zero stays 0, as a sparse row needs."""
    bits = (values + 0.0).view(np.uint64)  # The sum makes -0.0 into 0.0.
    for factor in (2 * np.asarray(columns + 2, dtype=np.uint64) + 1, 0x9E3779B97F4A7C15):
        bits ^= bits >> 32
        bits *= np.uint64(0xBF58476D1CE4E5B9)
        bits *= np.asarray(factor, dtype=np.uint64)
    return bits ^ (bits >> 29)
