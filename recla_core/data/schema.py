"""The columns that a model was fitted on, and how a new table is matched to them."""

from typing import Any

import attrs
import narwhals as nw
import numpy as np
from scipy import sparse
from sklearn.utils import check_array

from recla_core.arrays import Rows, surely_finite
from recla_core.data.columns import Column, declared_kind, learn_column

MAX_COLUMNS = 10_000


@attrs.frozen
class Schema:
    """Names and kinds of the columns. Nothing in it depends on the target.

    With `named`, a frame's columns are matched by name; otherwise by position. With `raw`, the
    table goes unconverted to an estimator that prepares its own input.
    """

    columns: tuple[Column, ...]
    named: bool
    raw: bool

    def read(self, X: Any, owner: str = "the model") -> Rows:
        """Return one float column for each of `columns`; a gap is NaN."""
        table = as_table(X)
        if self.named and isinstance(table, nw.DataFrame):
            table = self._select(table)
        if table.shape[1] != len(self.columns):
            raise ValueError(
                f"X has {table.shape[1]} features, but {owner} is expecting "
                f"{len(self.columns)} features as input."
            )
        if self.raw:
            return nw.to_native(table, pass_through=True)
        if _is_numeric(table) and all(column.kind == "number" for column in self.columns):
            matrix = _floats(table)
        else:
            matrix = np.empty(table.shape, order="F")
            for index, series in enumerate(_series(table)):
                matrix[:, index] = self.columns[index].read(series)
        self._refuse_infinity(matrix)
        return matrix

    def _select(self, frame: nw.DataFrame[Any]) -> nw.DataFrame[Any]:
        given = {str(name): index for index, name in enumerate(frame.columns)}
        wanted = [column.name for column in self.columns]
        if missing := [name for name in wanted if name not in given]:
            raise ValueError(
                f"The table lacks the column{'s' * (len(missing) > 1)} "
                f"{', '.join(map(repr, missing[:10]))}, which the model was fitted on."
            )
        return frame if wanted == list(given) else frame[:, [given[name] for name in wanted]]

    def _refuse_infinity(self, matrix: Rows) -> None:
        values = matrix.data if sparse.issparse(matrix) else matrix
        if not surely_finite(values) and np.isinf(values).any():
            rows, columns = (abs(matrix) == np.inf).nonzero()
            raise ValueError(
                f"Column {self.columns[columns[0]].name!r} has infinity in row {rows[0]}, "
                "counting from 0. Correct it or leave the cell empty."
            )


def learn_schema(X: Any, raw: bool) -> Schema:
    """Find the names and kinds of a table's columns."""
    table = as_table(X)
    if not 0 < table.shape[1] <= MAX_COLUMNS:
        raise ValueError(f"X has {table.shape[1]:,} columns; it needs from 1 to {MAX_COLUMNS:,}.")
    named = isinstance(table, nw.DataFrame)
    names = [str(n) for n in table.columns] if named else [f"x{i}" for i in range(table.shape[1])]
    if not named and (raw or _is_numeric(table)):
        columns = [Column(name, "number") for name in names]
    elif raw:
        columns = list(map(Column, names, map(declared_kind, _series(table))))
    else:
        columns = list(map(learn_column, names, _series(table)))
    return Schema(tuple(columns), named, raw)


def as_table(X: Any) -> Any:
    """Return a narwhals frame, a two-dimensional array or a CSR matrix."""
    frame = nw.from_native(X, pass_through=True)
    if isinstance(frame, nw.DataFrame | nw.LazyFrame):
        return frame.collect() if isinstance(frame, nw.LazyFrame) else frame
    if type(X) is np.ndarray and X.ndim == 2 and X.size and X.dtype.kind != "c":
        return X
    if isinstance(X, list | tuple):
        X = np.array(X, dtype=object)  # Or numpy would turn numbers beside text into text.
    return check_array(
        X, accept_sparse="csr", dtype=None, ensure_all_finite=False, ensure_min_samples=0
    )


def _is_numeric(table: Any) -> bool:
    if isinstance(table, nw.DataFrame):
        return all(
            (dtype.is_float() or dtype.is_integer()) for dtype in table.schema.values()
        ) and not _is_nullable_pandas(table)
    return table.dtype.kind in "biuf"


def _is_nullable_pandas(frame: nw.DataFrame[Any]) -> bool:
    """Say whether `to_numpy` could give objects, as pandas's extension types do."""
    return frame.implementation.is_pandas() and not all(
        isinstance(dtype, np.dtype) for dtype in frame.to_native().dtypes
    )


def _floats(table: Any) -> Rows:
    if sparse.issparse(table):
        return check_array(
            table, accept_sparse="csr", dtype=float, ensure_all_finite=False, ensure_min_samples=0
        )
    return np.asarray(table.to_numpy() if isinstance(table, nw.DataFrame) else table, dtype=float)


def _series(table: Any) -> Any:
    if isinstance(table, nw.DataFrame):
        return table.iter_columns()
    return (table.toarray() if sparse.issparse(table) else table).T
