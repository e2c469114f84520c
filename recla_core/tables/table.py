"""An open table: its column names, and its rows without the empty ones and the totals."""

from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

import attrs
import polars as pl

from recla_core.files import FilePath
from recla_core.tables.formats import open_sheets
from recla_core.tables.options import Options, note
from recla_core.tables.sheet import ROW, Sheet, find_header, is_blank, matches, no_header
from recla_core.tables.spelling import folded, loosely, read_numbers, tidy
from recla_core.text import quoted

MAX_COLUMNS = 10_000
CELLS_PER_BATCH = 1_000_000
_SUMMARY_WORDS = r"^(grand |sub)?(totals?|sum|summe|gesamt|totaal|totale|average|mean):?$"


@attrs.frozen
class Table:
    """A sheet whose header is known. `names` has "" for a column without one."""

    path: FilePath
    sheet: Sheet
    header: int
    names: list[str]

    def find(self, wanted: Sequence[str]) -> list[int]:
        """Return the position of each wanted column."""
        found = matches(wanted, self.names)
        for name, positions in zip(wanted, found, strict=True):
            if not positions:
                named = quoted(filter(None, self.names), 30)
                raise LookupError(f"{self.path} has no column named {name!r}. It has {named}.")
            if len(positions) > 1:
                raise ValueError(
                    f"{self.path} has {len(positions)} columns named {name!r}: numbers "
                    f"{', '.join(str(n + 1) for n in positions)}. Rename or remove all but one."
                )
        return [positions[0] for positions in found]

    def batches(self) -> Iterator[pl.DataFrame]:
        """Yield the rows of data, a few at a time. There is at least one."""
        size = max(CELLS_PER_BATCH // len(self.names), 2000)
        held, any_rows = None, False
        for batch in self.sheet.batches(self.header, size):
            batch = batch.filter(~is_blank(batch))
            if not batch.is_empty():
                if held is not None:
                    yield held
                held, any_rows = batch, held is not None
        if held is None:
            raise ValueError(f"{self.path} has a header but no rows of data.")
        while len(held) > (0 if any_rows else 1) and self._ends_in_summary(held, any_rows):
            note(f"Left out {self.sheet.place(held[ROW][-1])}, which sums up the rows above it.")
            held = held.head(-1)
        if len(held):
            yield held

    def _ends_in_summary(self, last: pl.DataFrame, has_more: bool) -> bool:
        """Say whether the last row is labelled as a total or a mean, and the arithmetic agrees."""
        cells = pl.Series([each for each in last.row(-1) if isinstance(each, str)], dtype=pl.String)
        if not loosely(cells).str.contains(_SUMMARY_WORDS).any():
            return False
        end = last[ROW][-1]
        claims = {name: _amounts(last[name].tail(1)) for name in last.columns[1:]}
        claims = {name: claim for name, claim in claims.items() if claim.row(0) != (None, None)}
        sums: Counter[tuple[str, int]] = Counter()
        counts: Counter[str] = Counter()
        for batch in self.sheet.batches(self.header, 100_000) if has_more else [last]:
            above = batch.filter(pl.col(ROW) < end)
            for name in claims:
                amounts = _amounts(above[name])
                sums.update({(name, n): total for n, total in enumerate(amounts.sum().row(0))})
                counts[name] += amounts.to_series().count()
        return any(
            abs(total / divisor - claims[name][0, n]) < 1e-3 * abs(total / divisor)
            for (name, n), total in sums.items()
            for divisor in (1, max(counts[name], 1))
        )


def _amounts(cells: pl.Series) -> pl.DataFrame:
    """Read a column with decimal points and with decimal commas, whichever it turns out to use."""
    text = cells if cells.dtype == pl.String else pl.Series([None] * len(cells), dtype=pl.String)
    readings, _ = read_numbers(folded(text))
    return pl.DataFrame({"point": readings.values(0), "comma": readings.values(1)})


@contextmanager
def open_table(path: FilePath, wanted: Sequence[str], options: Options) -> Iterator[Table]:
    """Open the first table in a file whose header names all of `wanted`."""
    with open_sheets(path, options, wanted) as sheets:
        tried = []
        for sheet in sheets:
            if (width := max(map(_width, sheet.head), default=0)) > MAX_COLUMNS + 1:
                raise ValueError(
                    f"{path} has {width:,} columns; the limit is {MAX_COLUMNS:,} and a target."
                )
            if (header := find_header(sheet.head, wanted)) is not None:
                break
            tried.append(sheet)
        else:
            raise no_header(path, tried, wanted)
        if sheet.name:
            rivals = [each.name for each in sheets if find_header(each.head, wanted) is not None]
            if rivals:
                note(f"Read the sheet {sheet.name!r}. For {quoted(rivals)}, pass --sheet.")
        names = tidy(pl.Series(sheet.head[header], dtype=pl.String)).fill_null("")
        yield Table(path, sheet, header, names.to_list())


def _width(row: list[str]) -> int:
    return len(row) - row.count("")
