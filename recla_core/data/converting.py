"""Turn columns of text into numbers and dates, settling doubts from the rest of the table."""

import datetime as dt
from collections.abc import Callable, Mapping

import polars as pl

from recla_core.data.conventions import DATE_ORDERS, DECIMALS, Convention, Notation
from recla_core.data.kinds import as_text, is_gap, plain_numbers, stored_kind
from recla_core.data.notes import note
from recla_core.data.spelling import (
    SPREADSHEET_ERROR,
    TIME_OF_DAY,
    Readings,
    century_of,
    folded,
    read_dates,
    read_numbers,
    short_years,
)
from recla_core.text import counted, shorten

POINT, COMMA = range(2)
FRACTION = "fraction"
"""The unit of small stored numbers, which a spreadsheet may be showing as percentages."""
_UNIT_NOTES = {"%": "percentages as fractions, so 40% is 0.4", TIME_OF_DAY: "times as hours"}


class Converter:
    """Converts the parts of one table, and remembers what the earlier ones settled.

    `place` says where a user finds a row, and `hints` end the refusals about each column.
    `separator` is a text file's, "" for a file that stores values, and None for a frame.
    """

    def __init__(
        self,
        place: Callable[[int], str],
        separator: str | None = None,
        decimal: str | None = None,
        dates: str | None = None,
        hints: Mapping[str, str] | None = None,
        at_fit: Notation | None = None,
    ) -> None:
        self.place, self.hints, self.at_fit = place, hints or {}, at_fit or {}
        self.in_frame, self.is_text = separator is None, separator != ""
        # Files with semicolons come from places where 1.200 often means twelve hundred.
        self.point_is_usual = separator != ";"
        self.conventions = {
            "number": Convention("decimal", DECIMALS, decimal, self.at_fit),
            "date": Convention("dates", DATE_ORDERS, dates, self.at_fit),
        }
        self.centuries = {
            name: int(own["century"]) for name, own in self.at_fit.items() if "century" in own
        }
        self.units: dict[str, str] = {}
        self.assumed_points = False

    def convert(
        self, batch: pl.DataFrame, rows: pl.Series, kinds: Mapping[str, str]
    ) -> pl.DataFrame:
        """Return the batch with each number and date column of `kinds` in its type."""
        done: dict[str, pl.Series] = {}
        plain: dict[str, pl.Series] = {}
        readings: dict[str, Readings] = {}
        for name, kind in kinds.items():
            cells = batch[name]
            if kind == stored_kind(cells):
                done[name] = cells
            elif (
                kind == "number"
                and not self.units.get(name)
                and self.conventions[kind].learnt(name) != COMMA
                and (numbers := plain_numbers(as_text(cells))) is not None
            ):
                plain[name] = numbers
            else:
                readings[name] = self._read(as_text(cells), rows, kind)
        if self._points_are_safe():
            done |= plain
            self.assumed_points |= bool(plain)
            if any(kinds[name] == "number" and r.doubtful.any() for name, r in readings.items()):
                self.observe(pl.DataFrame([batch[name] for name in plain]))
        else:
            readings |= {name: self._read(as_text(batch[name]), rows, "number") for name in plain}
        for name, each in readings.items():
            done[name] = self._settle(each, as_text(batch[name]), rows, kinds[name])
        for name, values in done.items():
            if values.dtype.is_float():
                self._refuse(values.is_infinite(), batch[name], rows, "number")
                done[name] = values.fill_nan(None)
            if values.count():
                self.units.setdefault(name, "")
            if "unit" in self.at_fit.get(name, {}):
                self._compare_units(done[name], batch[name], rows)
        return pl.DataFrame({name: done.get(name, batch[name]) for name in batch.columns})

    def notation(self, table: pl.DataFrame) -> Notation:
        """Say how the file wrote each number and date column of the converted `table`."""
        notation: Notation = {}
        for kind, convention in self.conventions.items():
            settled = convention.settled()
            for values in (each for each in table if stored_kind(each) == kind):
                own = notation[values.name] = {}
                if kind == "number":
                    own["unit"] = self._unit(values, values.name)
                    if self.is_text and values.name not in convention.evidence:  # Plain numbers.
                        settled |= {values.name: "point"} if (values % 1 != 0).any() else {}
                elif len(years := values.dt.year().drop_nulls().sort()):
                    own["century"] = str((years[0] + years[-1]) // 2 - 49)
                # A stored number says nothing of how its owner types one.
                is_shown = self.is_text or convention.given or values.name in convention.applied
                if is_shown and (name := settled.get(values.name, settled.get(""))):
                    own[convention.option] = name
        return notation

    def _unit(self, values: pl.Series, name: str) -> str:
        is_stored = not self.is_text and values.dtype.is_numeric()
        is_small = is_stored and 2 * (values.abs() < 2).sum() >= values.count()
        return self.units.get(name) or FRACTION * is_small

    def _compare_units(self, values: pl.Series, cells: pl.Series, rows: pl.Series) -> None:
        """Refuse a unit that isn't the fit's. A bare number will do, unless 40 might mean 40%."""
        then, now = self.at_fit[cells.name]["unit"], self._unit(values, cells.name)
        comparable = FRACTION not in (then, now) and ((then and now) or "%" in (then, now))
        if comparable and then != now and values.count():
            at = values.is_not_null().arg_true()[0]
            unit = f"in {then!r}" if then else "without a unit"
            raise ValueError(
                f"The model learnt column {cells.name!r} {unit}, but {self.place(rows[at])} "
                f"has {shorten(str(cells[at]))!r}. Write the column as it was for the fit."
            )

    def observe(self, batch: pl.DataFrame) -> None:
        """Take evidence of the decimal mark from columns that get no closer look."""
        for cells in batch.iter_columns():
            if cells.dtype == pl.String:
                readings, _ = read_numbers(folded(cells.head(1000)))
                self.conventions["number"].evidence[cells.name] |= readings.evidence

    def _points_are_safe(self) -> bool:
        """Say whether cells like 1.200 can be read without a closer look."""
        decimal = self.conventions["number"]
        if decimal.given:
            return decimal.given == "point"
        if COMMA in decimal.in_file() and self.assumed_points:
            raise ValueError(
                f"Decimal commas first appear far down the file. {self._advice(decimal)}"
            )
        return self.point_is_usual and COMMA not in decimal.in_file()

    def _read(self, cells: pl.Series, rows: pl.Series, kind: str) -> Readings:
        # Dates and untidy numbers tend to repeat, so each spelling is read once.
        distinct = cells.fill_null("").unique(maintain_order=True)
        positions = cells.fill_null("").cast(pl.Enum(distinct)).to_physical()
        text = folded(distinct)
        errors = text.str.contains(SPREADSHEET_ERROR)
        if kind == "date":
            each = read_dates(text, self._century(text))
        else:
            each, units = read_numbers(text)
            units = units.str.strip_chars().zip_with(each.readable, pl.Series([""]))
        self._refuse((~each.readable & ~is_gap(text))[positions], cells, rows, kind)
        if kind == "number" and each.readable.any():
            self._check_units(units[positions], each.readable[positions], cells, rows)
        if errors.any():
            row = errors[positions].arg_true()
            note(
                f"Column {cells.name!r}: read {counted(len(row), 'spreadsheet error')} as empty, "
                f"such as {cells[row[0]]!r} in {self.place(rows[row[0]])}."
            )
        self.conventions[kind].evidence[cells.name] |= each.evidence
        return Readings(each.first[positions], each.second[positions])

    def _century(self, text: pl.Series) -> int:
        """Return the first of the hundred years in which a column's short years fall."""
        if not (years := short_years(text)):
            return 0
        first = self.centuries.setdefault(text.name, century_of(years))
        full = sorted(first + (year - first) % 100 for year in years)
        if not 2000 <= full[0] <= full[-1] <= dt.date.today().year:
            note(f"Column {text.name!r}: read its two-digit years as {full[0]} to {full[-1]}.")
        return first

    def _advice(self, convention: Convention) -> str:
        if self.in_frame:
            return "Convert the column, or give it a categorical type."
        return "Pass {} or {}.".format(*(f"--{convention.option} {n}" for n in convention.names))

    def _check_units(
        self, units: pl.Series, filled: pl.Series, cells: pl.Series, rows: pl.Series
    ) -> None:
        """Refuse units that differ from cell to cell: 5k among plain numbers isn't 5."""
        is_new = cells.name not in self.units
        unit = self.units.setdefault(cells.name, str(units.filter(filled).mode().max()))
        self._refuse(filled & (units != unit), cells, rows, "number", f" in {unit!r}" * bool(unit))
        if is_new and unit and unit != self.at_fit.get(cells.name, {}).get("unit"):
            how = _UNIT_NOTES.get(unit, f"the numbers without their unit, {unit!r}")
            note(f"Column {cells.name!r}: read {how}.")

    def _settle(self, each: Readings, cells: pl.Series, rows: pl.Series, kind: str) -> pl.Series:
        convention, doubtful = self.conventions[kind], each.doubtful
        if not doubtful.any() and cells.name not in convention.applied:
            return each.values(0)
        only_points = kind == "number" and not cells.filter(doubtful).str.contains(",").any()
        choice = convention.choose(
            cells.name, POINT if only_points and self.point_is_usual else None
        )
        if choice is not None and convention.applied.setdefault(cells.name, choice) == choice:
            return each.values(choice)
        if not doubtful.any():
            raise ValueError(
                f"Column {cells.name!r} writes {kind}s in two ways. {self._advice(convention)}"
            )
        at = doubtful.arg_true()[0]
        one, other = (
            f"{value:.15g}" if kind == "number" else f"{value:%d %B %Y}"
            for value in (each.first[at], each.second[at])
        )
        raise ValueError(
            f"Column {cells.name!r} has {cells[at]!r} in {self.place(rows[at])}, which could be "
            f"{one} or {other}, and no other cell settles it. {self._advice(convention)}"
        )

    def _refuse(
        self, wrong: pl.Series, cells: pl.Series, rows: pl.Series, kind: str, unit: str = ""
    ) -> None:
        if not wrong.any():
            return
        at = wrong.arg_true()[0]
        verb = "must hold" if 2 * wrong.sum() > len(wrong) else "holds"
        raise ValueError(
            f"Column {cells.name!r} {verb} {kind}s{unit}, but {self.place(rows[at])} has "
            f"{shorten(str(cells[at]))!r}. Correct it or leave the cell empty."
            + self.hints.get(cells.name, "")
        )
