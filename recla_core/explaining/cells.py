"""Rows as an array of plain cells, which can be mixed, saved and shown, even a raw frame's."""

from numbers import Real
from typing import Any

import attrs
import narwhals as nw
import numpy as np
from numpy.typing import ArrayLike

from recla_core.arrays import Rows, take
from recla_core.data.columns import SECONDS_PER_DAY
from recla_core.data.schema import Schema, as_table
from recla_core.text import number


def rows_at(X: Any, positions: ArrayLike) -> Rows:
    """Select rows by position from any table that `predict` takes."""
    table = nw.to_native(as_table(X), pass_through=True)
    return take(table, np.arange(table.shape[0])[np.asarray(positions)])


def as_cells(rows: Rows) -> Rows:
    """Return a frame as an array of Python values, with None for a gap. Others pass unchanged."""
    frame = nw.from_native(rows, pass_through=True)
    if not isinstance(frame, nw.DataFrame):
        return rows
    cells = np.empty(frame.shape, dtype=object)
    for index, series in enumerate(frame.iter_columns()):
        cells[:, index] = np.fromiter(map(_plain, series.to_list()), object, len(series))
        cells[series.is_null().to_numpy(), index] = None
    return cells


def _plain(cell: Any) -> Any:
    """Give pandas's times as Python's own, which a model file can hold."""
    for method in ("to_pydatetime", "to_pytimedelta"):
        if hasattr(cell, method):
            return getattr(cell, method)()
    return cell


def cell_text(cell: Any, schema: Schema, index: int) -> str:
    """Write a cell of the column at `index` as the user would."""
    column = schema.columns[index]
    if cell is None or cell != cell:
        return "missing"
    if isinstance(cell, bool) or not isinstance(cell, Real):
        return str(cell)
    value = float(cell)
    if column.kind == "category" and not schema.raw:
        return column.categories[int(value)] if value >= 0 else "a rare or new value"
    if column.kind == "date" and not schema.raw:
        moment = np.datetime64(round(value * SECONDS_PER_DAY), "s")
        return np.datetime_as_string(moment, "auto").replace("T", " ")
    # Four digits may be a year, which takes no separator.
    return number(value) if abs(value) >= 10_000 else f"{value:.6g}"


@attrs.frozen
class FrameLayout:
    """A frame's library and column names, and which columns have numeric or categorical types."""

    library: str
    names: tuple[Any, ...]
    numeric: tuple[bool, ...]
    categorical: tuple[bool, ...]

    @classmethod
    def of(cls, frame: nw.DataFrame[Any]) -> "FrameLayout":
        """Describe a frame."""
        types = frame.schema.dtypes()
        return cls(
            frame.implementation.value,
            tuple(frame.columns),
            tuple(each.is_numeric() for each in types),
            tuple(each in (nw.Categorical, nw.Enum) for each in types),
        )

    def frame(self, cells: Rows) -> Rows:
        """Undo `as_cells`."""
        gap = np.nan if self.library == "pandas" else None
        columns = {}
        for name, is_numeric, values in zip(self.names, self.numeric, cells.T, strict=True):
            filler = np.nan if is_numeric else gap
            listed = [filler if cell is None else cell for cell in values]
            columns[name] = np.array(listed) if is_numeric else listed
        frame = nw.from_dict(columns, backend=self.library)  # type: ignore[arg-type]
        for name, is_numeric, is_categorical in zip(
            self.names, self.numeric, self.categorical, strict=True
        ):
            if is_categorical:
                frame = frame.with_columns(frame.get_column(name).cast(nw.Categorical))
            elif is_numeric and gap is None and frame.schema[name].is_float():
                frame = frame.with_columns(frame.get_column(name).fill_nan(None))
        return frame.to_native()
