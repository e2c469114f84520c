"""One column of a raw table: decide what it holds, and turn it into floats.

Text is judged and read by the code that reads files. That needs polars, which is slow to import,
so it is loaded only when a column has text that calls for it.
"""

import datetime as dt
import re
from collections import Counter
from collections.abc import Callable, Mapping
from functools import cached_property
from numbers import Real
from typing import Any

import attrs
import narwhals as nw
import numpy as np

from recla_core.arrays import Floats
from recla_core.data.categories import FEW_CATEGORIES as FEW_CATEGORIES
from recla_core.data.categories import GAPS, MAYBE_A_VALUE, learn_categories, loosely, speller

UNKNOWN = -1.0
SECONDS_PER_DAY = 86_400
_ISO_DATE = re.compile(r"\d{4}-\d\d-\d\d(?:[T ]\d\d:\d\d|$)")
_IN_A_SECOND = {"s": ("", 1), "ms": ("milli", 1e3), "us": ("micro", 1e6), "ns": ("nano", 1e9)}
_NO_NOTATION: Mapping[str, str] = {}


@attrs.frozen
class Column:
    """A column's name and kind: "number", "category" or "date".

    `categories` are those seen at least twice, since nothing can be learnt from the others.
    """

    name: str
    kind: str
    categories: tuple[str, ...] = attrs.field(default=(), repr=False)

    @property
    def is_idle(self) -> bool:
        """Whether nothing was learnt from the column, so that it may hold anything."""
        return self.kind == "category" and not self.categories

    @cached_property
    def _codes(self) -> dict[str, float]:
        return {text: float(code) for code, text in enumerate(self.categories)}

    @cached_property
    def _spell(self) -> Callable[[str], str]:
        return speller(self.categories)

    def read(self, series: Any, notation: Mapping[str, str] = _NO_NOTATION) -> Floats:
        """Return numbers, days since 1970 or category codes, with NaN for a gap.

        `notation` says how the column was written at the fit.
        """
        if self.kind == "category":
            codes = self._read_categories(series)
            if "gap" in notation:
                return np.where(np.isnan(codes), self._codes[notation["gap"]], codes)
            return codes
        if isinstance(series, nw.Series) and self.kind == declared_kind(series):
            in_hours = series.dtype == nw.Duration and notation.get("unit") == "hh:mm"
            return _read_typed(series) / 3600 if in_hours else _read_typed(series)
        cells, floats, spelt = _cells(series), {}, []
        for cell in _count(self.name, cells):
            try:
                floats[cell] = np.nan if _is_gap(cell) else _STORED[self.kind](cell)
            except (TypeError, ValueError):
                spelt.append(cell)
        if spelt:
            values, _ = _convert(self.name, self.kind, spelt, cells, notation)
            floats.update(zip(spelt, values.tolist(), strict=True))
        return np.fromiter(map(floats.__getitem__, cells), float, len(cells))

    def _read_categories(self, series: Any) -> Floats:
        if _is_long_polars_text(series):
            series = series.alias(_label(series.name))
            if series.dtype != nw.Enum:
                series = series.cast(nw.Enum(series.drop_nulls().unique().to_list()))
            codes = np.array([*map(self._code, series.to_native().dtype.categories), np.nan])
            return codes[series.to_native().to_physical().cast(int).fill_null(-1).to_numpy()]
        cells = _cells(series)
        floats = {cell: self._code(cell) for cell in _count(self.name, cells)}
        return np.fromiter(map(floats.__getitem__, cells), float, len(cells))

    def _code(self, cell: Any) -> float:
        if _is_gap(cell):
            return np.nan
        text = self._spell(_text(cell))
        if text in self._codes:
            return self._codes[text]
        return np.nan if self.categories and _is_word_for_gap(text) else UNKNOWN


def declared_kind(series: nw.Series[Any]) -> str:
    """Return the kind that a series's type implies."""
    dtype = series.dtype
    if dtype.is_numeric() or dtype in (nw.Boolean, nw.Duration):
        return "number"
    return "date" if dtype in (nw.Date, nw.Datetime) else "category"


def learn_column(name: str, series: Any) -> tuple[Column, dict[str, str]]:
    """Decide what a narwhals series or a numpy column holds, and say how it is written."""
    in_frame = isinstance(series, nw.Series)
    if in_frame and declared_kind(series) != "category":
        is_empty = series[:1].null_count() and series.null_count() == len(series)
        return Column(name, "category" if is_empty else declared_kind(series)), {}
    cells = _cells(series)
    counts = {cell: n for cell, n in _count(name, cells).items() if not _is_gap(cell)}
    if not counts:
        return Column(name, "category"), {}
    if not (in_frame and series.dtype in (nw.Categorical, nw.Enum)):
        for kind, convert in _STORED.items():
            if all(_converts(convert, cell) for cell in counts):
                return Column(name, kind), {}
        if (
            kind := _kind_of_text(name, cells, {cell: _text(cell) for cell in counts})
        ) != "category":
            spelt = [cell for cell in counts if not _converts(_STORED[kind], cell)]
            values, notation = _convert(name, kind, spelt, cells, {})
            is_empty = len(spelt) == len(counts) and np.isnan(values).all()
            return (Column(name, "category"), {}) if is_empty else (Column(name, kind), notation)
    texts: Counter[str] = Counter()
    for cell, n in counts.items():
        texts[_text(cell)] += n
    categories = learn_categories(texts)
    # pandas reads a word such as NA as a gap, which must find the category that the word became.
    words = [text for text in categories if _is_word_for_gap(text)]
    has_gaps = sum(counts.values()) < len(cells)
    notation = {"gap": words[0]} if len(words) == 1 and not has_gaps else {}
    return Column(name, "category", categories), notation


def _kind_of_text(name: str, cells: list[Any], texts: Mapping[Any, str]) -> str:
    are_words = not any(map(re.compile(MAYBE_A_VALUE).match, texts.values()))
    if are_words and not all(loosely(text) in GAPS for text in texts.values()):
        return "category"
    import polars as pl

    from recla_core.data.kinds import infer_kind

    return infer_kind(pl.Series(_label(name), list(map(texts.get, cells)), pl.String))


def _convert(
    name: str, kind: str, spelt: list[Any], cells: list[Any], at_fit: Mapping[str, str]
) -> tuple[Floats, dict[str, str]]:
    """Read the `spelt` ones among a column's cells as a file's, and say how they are written."""
    import polars as pl

    from recla_core.data.converting import Converter

    name = _label(name)
    converter = Converter(
        lambda n: f"row {cells.index(spelt[n])} (counting from 0)",
        hints={} if at_fit else {name: " To fit on it as categories, give it a categorical type."},
        at_fit={name: dict(at_fit)},
    )
    texts = pl.DataFrame({name: list(map(_text, spelt))})
    table = converter.convert(texts, pl.int_range(len(spelt), eager=True), {name: kind})
    values = _read_typed(nw.from_native(table.to_series(), series_only=True))
    return values, converter.notation(table)[name]


def _label(name: str) -> str:
    """Return a name that polars takes neither for a pattern nor for a missing name."""
    return f"{name} " if re.fullmatch(r"(\^.*\$)?", name) else name


def _is_long_polars_text(series: Any) -> bool:
    """Say whether a column is quicker to read without a Python object for each row."""
    in_polars = isinstance(series, nw.Series) and series.implementation.is_polars()
    return in_polars and len(series) > 1000 and series.dtype in (nw.String, nw.Enum)


def _read_typed(series: nw.Series[Any]) -> Floats:
    dtype = series.dtype
    if dtype in (nw.Date, nw.Datetime):
        if getattr(dtype, "time_zone", None):  # Weekdays and hours go by the local clock.
            series = series.dt.replace_time_zone(None)
        return _read_typed(series.dt.timestamp("ms")) / (1000 * SECONDS_PER_DAY)
    if isinstance(dtype, nw.Duration):
        prefix, in_a_second = _IN_A_SECOND[dtype.time_unit]
        return _read_typed(getattr(series.dt, f"total_{prefix}seconds")()) / in_a_second
    # Arrow refuses to cast a whole number that a float can't hold exactly, and numpy doesn't.
    is_plain = dtype.is_integer() or dtype.is_float()
    return np.asarray((series if is_plain else series.cast(nw.Float64)).to_numpy(), dtype=float)


def _cells(series: Any) -> list[Any]:
    if isinstance(series, list):
        return series
    if not isinstance(series, nw.Series):
        # In nanoseconds, numpy's times would come out of tolist() as whole numbers.
        return list(series) if series.dtype.kind in "Mm" else series.tolist()
    cells = series.to_list()
    if series.implementation.is_pandas_like():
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


def _is_word_for_gap(text: str) -> bool:
    return loosely(text) in GAPS and any(map(str.isalpha, text))


def _converts(convert: Callable[[Any], float], cell: Any) -> bool:
    try:
        convert(cell)
    except (TypeError, ValueError):
        return False
    return True


def _number(cell: Any) -> float:
    if isinstance(cell, str):
        raise TypeError("Text is no stored number.")
    if isinstance(cell, dt.time):
        return cell.hour + cell.minute / 60 + cell.second / 3600
    if isinstance(cell, np.timedelta64):
        return float(cell / np.timedelta64(1, "s"))
    return cell.total_seconds() if isinstance(cell, dt.timedelta) else float(cell)


def _days(cell: Any) -> float:
    if hasattr(cell, "start_time"):  # A pandas Period.
        cell = cell.start_time
    elif isinstance(cell, np.datetime64):
        cell = cell.astype("M8[us]").item()
    elif isinstance(cell, str) and _ISO_DATE.match(cell):
        cell = dt.datetime.fromisoformat(cell)
    moment = cell if isinstance(cell, dt.datetime) else dt.datetime.combine(cell, dt.time())
    return moment.replace(tzinfo=dt.UTC).timestamp() / SECONDS_PER_DAY


_STORED: dict[str, Callable[[Any], float]] = {"date": _days, "number": _number}
"""For each kind, the reader of cells whose meaning is beyond doubt."""


def _text(cell: Any) -> str:
    if type(cell) is str:
        return cell
    # One gap turns a column of whole numbers into floats; 2.0 is still the category 2.
    whole = isinstance(cell, Real) and not isinstance(cell, bool) and float(cell).is_integer()
    return str(int(cell) if whole else cell)
