"""A Pipeline's raw frame as an array of plain cells, whose rows can be mixed and saved."""

from typing import Any

import attrs
import narwhals as nw
import numpy as np

from recla_core.arrays import Rows


def as_cells(rows: Rows) -> Rows:
    """Return a frame as an array of Python values, with None for a gap. Others pass unchanged."""
    frame = nw.from_native(rows, pass_through=True)
    if not isinstance(frame, nw.DataFrame):
        return rows
    cells = np.empty(frame.shape, dtype=object)
    for index, series in enumerate(frame.iter_columns()):
        values = (getattr(cell, "to_pydatetime", lambda c=cell: c)() for cell in series.to_list())
        cells[:, index] = np.fromiter(values, object, len(series))
        cells[series.is_null().to_numpy(), index] = None
    return cells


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
