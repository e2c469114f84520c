"""The columns that a model was fitted on, and how a new table is matched to them."""

from collections.abc import Container, Iterable
from typing import Any

import attrs
import narwhals as nw
import numpy as np
from scipy import sparse
from sklearn.utils import check_array

from recla_core.arrays import Floats, Rows, surely_finite
from recla_core.data.columns import UNKNOWN, Column, declared_kind, learn_column
from recla_core.data.conventions import Notation
from recla_core.data.dicts import as_frame, as_lists
from recla_core.data.notes import note
from recla_core.text import quoted

MAX_COLUMNS = 10_000


@attrs.frozen
class Schema:
    """Names and kinds of the columns. Nothing in it depends on the target.

    With `named`, a frame's columns are matched by name; otherwise by position. With `raw`, the
    table goes unconverted to an estimator that prepares its own input. `notation` says how
    the columns were written, so that new cells are read in the same way.
    """

    columns: tuple[Column, ...]
    named: bool
    raw: bool
    notation: Notation = attrs.field(factory=dict, hash=False, repr=False)

    @property
    def needed(self) -> list[Column]:
        """The columns that a new table must have."""
        return [column for column in self.columns if self.raw or not column.is_idle]

    def with_notation(self, notation: Notation) -> "Schema":
        """Add what `read_table` found in the file that the columns came from."""
        names = {**self.notation, **notation}
        merged = {name: self.notation.get(name, {}) | notation.get(name, {}) for name in names}
        return attrs.evolve(self, notation=merged)

    def read(self, X: Any, owner: str = "the model") -> Rows:
        """Return one float column for each of `columns`; a gap is NaN."""
        if self.named and not self.raw and (lists := as_lists(X)):  # Making a frame takes longer.
            self._check_names(lists)
            n_rows = len(next(iter(lists.values())))
            return self._read_each((lists.get(column.name) for column in self.columns), n_rows)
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
            return self._without_infinity(_floats(table))
        return self._read_each(_series(table), table.shape[0])

    def _read_each(self, series: Iterable[Any], n_rows: int) -> Rows:
        matrix = np.empty((n_rows, len(self.columns)), order="F")
        for index, cells in enumerate(series):
            matrix[:, index] = self._read_column(self.columns[index], cells)
        return self._without_infinity(matrix)

    def _read_column(self, column: Column, series: Any) -> Floats | float:
        if column.is_idle:
            return UNKNOWN
        values = column.read(series, self.notation.get(column.name, {}))
        if column.categories and not (values >= 0).any() and (values == UNKNOWN).any():
            note(
                f"No value in column {column.name!r} is a category that the model learnt. "
                f"It knows {quoted(column.categories, 5)}."
            )
        return values

    def _select(self, frame: nw.DataFrame[Any]) -> nw.DataFrame[Any]:
        given = {str(name): index for index, name in enumerate(frame.columns)}
        wanted = [column.name for column in self.columns]
        if wanted == list(given):
            return frame
        self._check_names(given)
        if idle := [name for name in wanted if name not in given]:
            return self._select(frame.with_columns(nw.lit(0).alias(name) for name in idle))
        return frame[:, [given[name] for name in wanted]]

    def _check_names(self, given: Container[str]) -> None:
        if missing := [column.name for column in self.needed if column.name not in given]:
            raise ValueError(
                f"The table lacks the column{'s' * (len(missing) > 1)} {quoted(missing, 10)}, "
                "which the model was fitted on."
            )

    def _without_infinity(self, matrix: Rows) -> Rows:
        values = matrix.data if sparse.issparse(matrix) else matrix
        if not surely_finite(values) and np.isinf(values).any():
            rows, columns = (abs(matrix) == np.inf).nonzero()
            raise ValueError(
                f"Column {self.columns[columns[0]].name!r} has infinity in row {rows[0]}, "
                "counting from 0. Correct it or leave the cell empty."
            )
        return matrix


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
        learnt = list(map(learn_column, names, _series(table)))
        notation = {column.name: written for column, written in learnt if written}
        return Schema(tuple(column for column, _ in learnt), named, raw, notation)
    return Schema(tuple(columns), named, raw)


def as_table(X: Any) -> Any:
    """Return a narwhals frame, a two-dimensional array or a CSR matrix."""
    if (lists := as_lists(X)) is not None:
        X = as_frame(lists)
    elif np.ma.isMaskedArray(X):
        X = np.ma.filled(X.astype(float if X.dtype.kind in "biuf" else object), np.nan)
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
