"""A 64-bit key for each row, equal for equal rows whether they are dense or sparse.

Saved models hold these keys, so they must never change.
"""

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy import sparse

from recla_core.arrays import Floats, Rows

Keys = NDArray[np.uint64]
CELLS_PER_BLOCK = 2**15
"""Few enough to stay in the processor's cache."""


def hash_rows(rows: Rows) -> Keys:
    """Return the sum of each row's hashed cells."""
    if sparse.issparse(rows):
        sums = np.zeros(rows.nnz + 1, dtype=np.uint64)
        np.cumsum(hash_cells(rows.data, rows.indices), out=sums[1:])
        return np.diff(sums[rows.indptr])
    step, columns = max(1, CELLS_PER_BLOCK // rows.shape[1]), np.arange(rows.shape[1])
    blocks = (rows[start : start + step] for start in range(0, len(rows), step))
    return np.concatenate([hash_cells(block, columns).sum(axis=1) for block in blocks])


def hash_cells(values: Floats, columns: ArrayLike) -> Keys:
    """Scramble numbers with their columns into 64 bits. Zero stays 0, as a sparse row needs."""
    alike = np.where(np.isnan(values), np.nan, values + 0.0)  # One NaN, and one zero.
    bits: Keys = alike.view(np.uint64)
    for factor in (2 * np.add(columns, 2).astype(np.uint64) + 1, 0x9E3779B97F4A7C15):
        bits ^= bits >> 32
        bits *= np.uint64(0xBF58476D1CE4E5B9)
        bits *= np.asarray(factor, dtype=np.uint64)
    bits ^= bits >> 29
    return bits
