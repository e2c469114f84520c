"""One column of a raw table: decide what it holds, and turn it into floats."""

import datetime as dt
import re
from collections import Counter
from collections.abc import Callable
from functools import cached_property
from numbers import Real
from typing import Any

import attrs
import narwhals as nw
import numpy as np

from recla_core.kernel.arrays import Floats

FEW_CATEGORIES = 32
UNKNOWN = -1.0
SECONDS_PER_DAY = 86_400
_ISO_DATE = re.compile(r"\d{4}-\d\d-\d\d")
_PADDED_CODE = re.compile(r"0\d+")


@attrs.frozen
class Column:
    """A column's name and kind: "number", "category" or "date".

    `categories` are those seen at least twice, since nothing can be learnt from the others.
    """

    name: str
    kind: str
    categories: tuple[str, ...] = attrs.field(default=(), repr=False)

    @cached_property
    def _codes(self) -> dict[str, float]:
        return {text: float(code) for code, text in enumerate(self.categories)}

    def read(self, series: Any) -> Floats:
        """Return numbers, days since 1970 or category codes, with NaN for a gap."""
        if isinstance(series, nw.Series) and self.kind == declared_kind(series) != "category":
            return _read_typed(series)
        if self.kind == "category" and _is_polars_text(series):
            # Without a Python object for each row.
            texts = series.drop_nulls().unique().to_list()
            codes = [np.nan if _is_gap(text) else self._codes.get(text, UNKNOWN) for text in texts]
            if texts:
                return _read_typed(series.replace_strict(texts, codes, return_dtype=nw.Float64))
        converters: dict[str, Callable[[Any], float]] = {
            "number": _number,
            "date": _days,
            "category": lambda cell: self._codes.get(_text(cell), UNKNOWN),
        }
        cells, convert = _cells(series), converters[self.kind]
        floats = {}
        for cell in _count(self.name, cells):
            try:
                floats[cell] = np.nan if _is_gap(cell) else convert(cell)
            except (TypeError, ValueError):
                raise ValueError(
                    f"Column {self.name!r} holds {self.kind}s, but row {cells.index(cell)} "
                    f"(counting from 0) has {cell!r}. Correct it or leave the cell empty."
                ) from None
        return np.fromiter(map(floats.__getitem__, cells), float, len(cells))


def declared_kind(series: nw.Series[Any]) -> str:
    """Return the kind that a series's type implies."""
    if series.dtype.is_numeric() or series.dtype in (nw.Boolean, nw.Duration):
        return "number"
    return "date" if series.dtype in (nw.Date, nw.Datetime) else "category"


def learn_column(name: str, series: Any) -> Column:
    """Decide what a narwhals series or a numpy column holds."""
    in_frame = isinstance(series, nw.Series)
    if in_frame and declared_kind(series) != "category":
        return Column(name, declared_kind(series))
    counts = {cell: n for cell, n in _count(name, _cells(series)).items() if not _is_gap(cell)}
    if not (in_frame and series.dtype in (nw.Categorical, nw.Enum)):
        if counts and all(_converts(_days, cell) for cell in counts):
            return Column(name, "date")
        if _holds_numbers(list(counts), in_frame):
            return Column(name, "number")
    texts: Counter[str] = Counter()
    for cell, n in counts.items():
        texts[_text(cell)] += n
    return Column(name, "category", tuple(sorted(text for text, n in texts.items() if n > 1)))


def _holds_numbers(cells: list[Any], in_frame: bool) -> bool:
    texts = [cell for cell in cells if isinstance(cell, str)]
    if any(map(_PADDED_CODE.fullmatch, texts)):
        return False
    numbers = sum(_converts(_number, cell) for cell in cells)
    if len(cells) > FEW_CATEGORIES:
        # A stray word among many numbers is a mistake to report, not a sign of categories.
        return numbers >= 0.9 * len(cells)
    return numbers == len(cells) and not (in_frame and texts)


def _is_polars_text(series: Any) -> bool:
    in_polars = isinstance(series, nw.Series) and series.implementation.is_polars()
    return in_polars and series.dtype == nw.String


def _read_typed(series: nw.Series[Any]) -> Floats:
    if series.dtype in (nw.Date, nw.Datetime):
        return _read_typed(series.dt.timestamp("ms")) / (1000 * SECONDS_PER_DAY)
    if series.dtype == nw.Duration:
        return _read_typed(series.dt.total_milliseconds()) / 1000
    return np.asarray(series.cast(nw.Float64).to_numpy(), dtype=float)


def _cells(series: Any) -> list[Any]:
    if not isinstance(series, nw.Series):
        return (series.astype("M8[us]") if series.dtype.kind == "M" else series).tolist()
    cells = series.to_list()
    for row in np.flatnonzero(series.is_null().to_numpy()):
        cells[row] = None
    return cells


def _count(name: str, cells: list[Any]) -> Counter[Any]:
    try:
        return Counter(cells)
    except TypeError as error:
        raise TypeError(
            f"Column {name!r} has a value of an {error}. "
            "Each cell of the X argument must be a string, a date or a number."
        ) from None


def _is_gap(cell: Any) -> bool:
    if isinstance(cell, str):
        return not cell.strip()
    # The second test catches NaN and NaT, and pandas.NA, whose comparisons give NA.
    return cell is None or str(cell == cell) != "True"


def _converts(convert: Callable[[Any], float], cell: Any) -> bool:
    try:
        convert(cell)
    except (TypeError, ValueError):
        return False
    return True


def _number(cell: Any) -> float:
    if isinstance(cell, dt.time):
        return cell.hour + cell.minute / 60 + cell.second / 3600
    if isinstance(cell, str) and "_" in cell:
        raise ValueError("Python alone reads 1_2 as twelve")
    return cell.total_seconds() if isinstance(cell, dt.timedelta) else float(cell)


def _days(cell: Any) -> float:
    if isinstance(cell, str) and _ISO_DATE.match(cell):
        cell = dt.datetime.fromisoformat(cell)
    moment = cell if isinstance(cell, dt.datetime) else dt.datetime.combine(cell, dt.time())
    return moment.replace(tzinfo=moment.tzinfo or dt.UTC).timestamp() / SECONDS_PER_DAY


def _text(cell: Any) -> str:
    # One gap turns a column of whole numbers into floats; 2.0 is still the category 2.
    whole = isinstance(cell, Real) and not isinstance(cell, bool) and float(cell).is_integer()
    return str(int(cell) if whole else cell)
