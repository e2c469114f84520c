"""Turn columns of text into numbers and dates, settling doubts from the rest of the file."""

import unicodedata
from collections import defaultdict
from collections.abc import Mapping

import attrs
import polars as pl

from recla_core.tables.kinds import plain_numbers, stored_kind
from recla_core.tables.options import DATE_ORDERS, DECIMALS, Notation, Options, note
from recla_core.tables.sheet import Sheet
from recla_core.tables.spelling import (
    GAPS,
    SPREADSHEET_ERROR,
    TIME_OF_DAY,
    Readings,
    folded,
    read_dates,
    read_numbers,
)
from recla_core.text import counted, shorten

POINT, COMMA = range(2)
FRACTION = "fraction"
"""The unit of small stored numbers, which a spreadsheet may be showing as percentages."""
_UNIT_NOTES = {"%": "percentages as fractions, so 40% is 0.4", TIME_OF_DAY: "times as hours"}


@attrs.define
class Convention:
    """What a file has shown so far of how it writes numbers, or dates."""

    option: str
    names: tuple[str, str]
    given: str | None
    at_fit: Notation
    evidence: dict[str, set[int]] = attrs.field(factory=lambda: defaultdict(set))
    applied: dict[str, int] = attrs.field(factory=dict)

    @property
    def advice(self) -> str:
        """How to settle it."""
        return f"Pass --{self.option} {self.names[0]} or --{self.option} {self.names[1]}."

    def in_file(self) -> set[int]:
        """Return the conventions that some cell of the file needs."""
        return set().union(*self.evidence.values())

    def learnt(self, column: str) -> int | None:
        """Return the convention that a column had when the model was fitted."""
        name = self.at_fit.get(column, {}).get(self.option)
        return self.names.index(name) if name else None

    def choose(self, column: str, default: int | None) -> int | None:
        """Go by the user, else the column, the file or the fit. None means that none settles it."""
        if self.given:
            return self.names.index(self.given)
        shown = self.evidence[column] or self.in_file()
        if (learnt := self.learnt(column)) is not None and not self.evidence[column]:
            # A column that is written as it was at the fit is no sign of a change.
            shown = {n for name, own in self.evidence.items() for n in own - {self.learnt(name)}}
            if not shown and learnt != default and column not in self.applied:
                note(f"Column {column!r}: took --{self.option} {self.names[learnt]} from the fit.")
            default = learnt
        if not shown:
            return default
        return next(iter(shown)) if len(shown) == 1 else None

    def settled(self) -> dict[str, str]:
        """Name the convention of each column seen, and under "" that of the others."""
        overall = {self.names.index(self.given)} if self.given else self.in_file()
        shown = {"": overall} | {name: own for name, own in self.evidence.items() if own}
        shown |= {name: {choice} for name, choice in self.applied.items()}
        return {name: self.names[min(own)] for name, own in shown.items() if len(own) == 1}


class Converter:
    """Converts the batches of one file, and remembers what the earlier ones settled."""

    def __init__(
        self,
        sheet: Sheet,
        options: Options,
        hints: Mapping[str, str],
        at_fit: Notation | None = None,
    ) -> None:
        self.place, self.hints, self.at_fit = sheet.place, hints, at_fit or {}
        self.is_text = bool(sheet.separator)
        # Files with semicolons come from places where 1.200 often means twelve hundred.
        self.point_is_usual = sheet.separator != ";"
        self.conventions = {
            "number": Convention("decimal", DECIMALS, options.decimal, self.at_fit),
            "date": Convention("dates", DATE_ORDERS, options.dates, self.at_fit),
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
                zoned = getattr(cells.dtype, "time_zone", None)
                done[name] = cells.dt.replace_time_zone(None) if zoned else cells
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
            raise ValueError(f"Decimal commas first appear far down the file. {decimal.advice}")
        return self.point_is_usual and COMMA not in decimal.in_file()

    def _read(self, cells: pl.Series, rows: pl.Series, kind: str) -> Readings:
        # Dates and untidy numbers tend to repeat, so each spelling is read once.
        distinct = cells.fill_null("").unique(maintain_order=True)
        positions = cells.fill_null("").cast(pl.Enum(distinct)).to_physical()
        text = folded(distinct)
        errors = text.str.contains(SPREADSHEET_ERROR)
        if kind == "date":
            each = read_dates(text)
        else:
            each, units = read_numbers(text)
            units = units.str.strip_chars().zip_with(each.readable, pl.Series([""]))
        self._refuse((~each.readable & ~errors & ~text.is_in(GAPS))[positions], cells, rows, kind)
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

    def _check_units(
        self, units: pl.Series, filled: pl.Series, cells: pl.Series, rows: pl.Series
    ) -> None:
        """Refuse units that differ from cell to cell: 5k among plain numbers isn't 5."""
        usual = self.units.get(cells.name) or units.filter(units != "").first()
        # A currency sign doesn't scale a number, so some cells may go without it.
        if not usual or unicodedata.category(str(usual)[0]) == "Sc":
            filled &= units != ""
        if cells.name not in self.units and filled.any():
            self.units[cells.name] = unit = str(units.filter(filled).mode().min())
            if unit:
                how = _UNIT_NOTES.get(unit, f"the numbers without their unit, {unit!r}")
                note(f"Column {cells.name!r}: read {how}.")
        unit = self.units.get(cells.name, "")
        self._refuse(filled & (units != unit), cells, rows, "number", f" in {unit!r}" * bool(unit))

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
                f"Column {cells.name!r} writes {kind}s in two ways. {convention.advice}"
            )
        at = doubtful.arg_true()[0]
        one, other = (
            f"{value:.15g}" if kind == "number" else f"{value:%d %B %Y}"
            for value in (each.first[at], each.second[at])
        )
        raise ValueError(
            f"Column {cells.name!r} has {cells[at]!r} in {self.place(rows[at])}, which could be "
            f"{one} or {other}, and nothing in the file settles it. {convention.advice}"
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


def as_text(cells: pl.Series) -> pl.Series:
    """Return a column as text, with a stored 2.0 as "2"."""
    if cells.dtype.is_nested() or cells.dtype in (pl.Binary, pl.Object):
        raise TypeError(f"Column {cells.name!r} holds {cells.dtype} values. Leave it out: --drop.")
    if cells.dtype.is_float():
        return cells.fill_nan(None).cast(pl.String).str.strip_suffix(".0")
    return cells.dt.to_string() if cells.dtype == pl.Duration else cells.cast(pl.String)
