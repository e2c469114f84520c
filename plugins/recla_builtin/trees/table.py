"""Dense and sparse tables in one form, so that each loop is compiled once for both."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from recla_core import Floats

LANES = 4
"""The numbers that a processor adds in one step. Rows of sums are padded to a multiple."""
SLOTS = 4
"""The sums that a bin may be spread over, to be added to side by side."""


class Table(NamedTuple):
    """Either `dense`, or the three arrays of a CSR matrix. The unused ones are empty."""

    dense: NDArray[Any]
    data: NDArray[Any]
    indices: NDArray[np.intp]
    indptr: NDArray[np.intp]

    @property
    def n_rows(self) -> int:
        """The number of rows."""
        return len(self.indptr) - 1 if len(self.indptr) else len(self.dense)

    @classmethod
    def of(cls, X: Any, dtype: Any = np.float64) -> "Table":
        """Wrap an array or a sparse matrix, copying only what is in another layout."""
        parts: tuple[Any, ...] = (X, [], [], [])
        if sparse.issparse(X):
            X = canonical(X)
            parts = ([[]], X.data, X.indices, X.indptr)
        types = (dtype, dtype, np.intp, np.intp)
        return cls(*map(plain, parts, types))


class Ranks(NamedTuple):
    """A table's ranks with a row for each column and, if it is sparse, the usual way up too."""

    by_column: Table
    by_row: Table


def plain(values: Any, dtype: Any) -> NDArray[Any]:
    """Return a writable array in row order. numba would compile again for any other."""
    return np.require(np.asarray(values), dtype, ["C", "W"])


def canonical(X: Any) -> Any:
    """Return a sparse matrix as CSR, with each row's cells in order and none twice."""
    X = sparse.csr_array(X)
    if not X.has_canonical_format:
        X = X.copy()
        X.sum_duplicates()
    return X


def rank_columns(X: Any) -> Ranks:
    """Replace each value by its rank in its column.

    Ranks are the same in any units, and no outlier or code for a gap can squeeze them.
    """
    n_rows, n_columns = X.shape
    if not sparse.issparse(X):
        ranks = np.empty((n_columns, n_rows), np.int32)
        for column in range(n_columns):
            ranks[column] = _ranks(X[:, column], 0)
        return Ranks(Table.of(ranks, np.int32), Table.of([[]], np.int32))
    columns = sparse.csc_array(canonical(X), dtype=np.float64)
    for values in filter(len, np.split(columns.data, columns.indptr[1:-1])):
        values[:] = _ranks(values, n_rows - len(values))
    return Ranks(Table.of(columns.T, np.int32), Table.of(columns, np.int32))


def _ranks(values: Floats, n_zeros: int) -> Any:
    """Return twice the mean rank of each value among them and `n_zeros` zeros, less that of 0."""
    _, which, counts = np.unique(np.append(values, 0), return_inverse=True, return_counts=True)
    counts[which[-1]] += n_zeros - 1
    ranks = 2 * counts.cumsum() - counts
    return (ranks - ranks[which[-1]])[which[:-1]]
