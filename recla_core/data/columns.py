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

from recla_core.arrays import Floats

FEW_CATEGORIES = 32
UNKNOWN = -1.0
SECONDS_PER_DAY = 86_400
_ISO_DATE = re.compile(r"\d{4}-\d\d-\d\d")
_ISO_MONTH = re.compile(r"[12]\d{3}-\d\d")
_SPELT = {
    "dates": re.compile(r"(\d\d?[/.-]\d\d?[/.-]\d{4}|\d\d?/\d\d?/\d\d|\d{4}/\d\d?/\d\d?)( .*)?"),
    "numbers": re.compile(r"[-+]?[$€£]? ?(0|[1-9]\d*)(,\d{3})*([.,]\d+)? ?[%$€£]?"),
}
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
        if self.kind == "category" and not self.categories and isinstance(series, nw.Series):
            return np.full(len(series), UNKNOWN)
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
        if counts and _mostly([_converts(_days, cell) for cell in counts]):
            return Column(name, "date")
        if _holds_numbers(list(counts), in_frame):
            return Column(name, "number")
        _refuse_spelt_values(name, list(counts))
    texts: Counter[str] = Counter()
    for cell, n in counts.items():
        texts[_text(cell)] += n
    return Column(name, "category", tuple(sorted(text for text, n in texts.items() if n > 1)))


def _mostly(fits: list[bool]) -> bool:
    # A stray word among many numbers or dates is a mistake to report, not a sign of categories.
    return sum(fits) >= (0.9 if len(fits) > FEW_CATEGORIES else 1) * len(fits)


def _holds_numbers(cells: list[Any], in_frame: bool) -> bool:
    texts = [cell for cell in cells if isinstance(cell, str)]
    if any(map(_PADDED_CODE.fullmatch, texts)):
        return False
    few_texts = in_frame and texts and len(cells) <= FEW_CATEGORIES
    return not few_texts and _mostly([_converts(_number, cell) for cell in cells])


def _refuse_spelt_values(name: str, cells: list[Any]) -> None:
    """Refuse text such as 3/4/2024 or 9,120: as categories, its order would be lost."""
    texts = [str(cell).strip() for cell in cells[:1000]]
    for what, pattern in _SPELT.items():
        if len(texts) > FEW_CATEGORIES and _mostly([bool(pattern.fullmatch(t)) for t in texts]):
            raise ValueError(
                f"Column {name!r} holds {what} written as text, such as {texts[0]!r}. Convert it, "
                "or read the file with read_table. To keep it as it is, give it a categorical type."
            )


def _is_polars_text(series: Any) -> bool:
    in_polars = isinstance(series, nw.Series) and series.implementation.is_polars()
    return in_polars and series.dtype == nw.String


def _read_typed(series: nw.Series[Any]) -> Floats:
    if series.dtype in (nw.Date, nw.Datetime):
        if getattr(series.dtype, "time_zone", None):  # Weekdays and hours go by the local clock.
            series = series.dt.replace_time_zone(None)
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
    if hasattr(cell, "start_time"):  # A pandas Period.
        cell = cell.start_time
    elif isinstance(cell, str) and _ISO_MONTH.fullmatch(cell):
        cell = dt.date.fromisoformat(f"{cell}-01")
    elif isinstance(cell, str) and _ISO_DATE.match(cell):
        cell = dt.datetime.fromisoformat(cell)
    moment = cell if isinstance(cell, dt.datetime) else dt.datetime.combine(cell, dt.time())
    return moment.replace(tzinfo=dt.UTC).timestamp() / SECONDS_PER_DAY


def _text(cell: Any) -> str:
    # One gap turns a column of whole numbers into floats; 2.0 is still the category 2.
    whole = isinstance(cell, Real) and not isinstance(cell, bool) and float(cell).is_integer()
    return str(int(cell) if whole else cell)
