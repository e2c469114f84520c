"""Parquet files, through polars."""

import json
import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import polars as pl

from recla_core.files import FilePath, check_size
from recla_core.tables.sheet import ROW, Sheet, rows_per_batch

_PERIODS = {"Y": (12, "M", 0), "Q": (3, "M", 0), "W": (7, "D", -10), "min": (1, "m", 0)} | {
    unit: (1, unit, 0) for unit in ("M", "D", "h", "s", "ms", "us", "ns")
}
"""Each of pandas's periods: its length, in which of numpy's units, and where number 0 starts."""
_MONTHS = ("JAN", "FEB", "MAR", "APR", "MAY", "JUN", "JUL", "AUG", "SEP", "OCT", "NOV", "DEC")
_ENDS = {month: n - 11 for n, month in enumerate(_MONTHS)} | {
    day: n for n, day in enumerate(("SUN", "MON", "TUE", "WED", "THU", "FRI", "SAT"))
}
"""How far a period moves if it ends with another month or day."""


def parquet_sheet(path: FilePath) -> Sheet:
    """Open a file, whose columns keep their types."""
    # polars's switch for zones that have no name, such as +05:30. It has no keyword for that.
    os.environ.setdefault("POLARS_IGNORE_TIMEZONE_PARSE_ERROR", "1")
    # An absolute path, so that no name is taken for a URL.
    scan = pl.scan_parquet(Path(path).resolve(), glob=False, hive_partitioning=False)
    with _reading(path):
        names = scan.collect_schema().names()
        check_size(8 * len(names) * scan.select(pl.len()).collect().item(), path)
    rows = scan.rename({name: str(n) for n, name in enumerate(names)}).with_row_index(ROW, 1)

    def batches(_: int, width: int) -> Iterator[pl.DataFrame]:
        with _reading(path):
            for batch in rows.collect_batches(chunk_size=rows_per_batch(width)):
                yield pl.DataFrame(list(map(_local_time, batch)))

    # pandas stores an index under such a name; like any unnamed column, it is no feature.
    head = ["" if name.startswith("__index_level_") else name for name in names]
    return Sheet([head], batches, "data row", declared=True)


@contextmanager
def _reading(path: FilePath) -> Iterator[None]:
    try:
        yield
    except (pl.exceptions.PolarsError, pl.exceptions.PanicException) as error:
        raise ValueError(f"{path} is damaged, or isn't a Parquet file: {error}") from None


def _local_time(cells: pl.Series) -> pl.Series:
    """Give a time with a zone as its clock shows it, and a pandas Period as its start."""
    dtype = cells.dtype
    if isinstance(dtype, pl.Datetime) and dtype.time_zone:
        if offset := re.fullmatch(r"([-+]\d\d):(\d\d)", dtype.time_zone):
            utc = cells.to_physical().cast(pl.Datetime(dtype.time_unit))
            return utc.dt.offset_by("{}h{}m".format(*offset.groups()).lstrip("+"))
        return cells.dt.replace_time_zone(None)
    if not isinstance(dtype, pl.Extension):
        return cells
    cells = cells.ext.storage()
    if dtype.ext_name() != "pandas.period":
        return cells
    unit, _, last = json.loads(dtype.ext_metadata() or "")["freq"].partition("-")
    if unit not in _PERIODS:
        return cells  # Business days and the like stay counts, which keep their order.
    length, step, first = _PERIODS[unit]
    steps = length * cells + first + _ENDS.get(last, 0)
    moments = steps.fill_null(0).to_numpy().astype(f"M8[{step}]").astype("M8[us]")
    return pl.Series(cells.name, moments).scatter(cells.is_null().arg_true(), None)
