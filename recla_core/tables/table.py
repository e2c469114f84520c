"""An open table: its column names, and its rows without the empty ones and the totals."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

import attrs
import polars as pl

from recla_core.files import FilePath
from recla_core.tables.formats import open_sheets
from recla_core.tables.options import Options, note
from recla_core.tables.sheet import ROW, Sheet, find_header, is_blank, matches, no_header
from recla_core.tables.spelling import tidy
from recla_core.tables.totals import find_totals, suspects
from recla_core.text import counted, quoted

MAX_COLUMNS = 10_000
CELLS_PER_BATCH = 1_000_000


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
        totals = None
        for batch, is_last in self._filled_batches():
            if totals is None and len(suspects(batch, is_last)):
                totals = self._totals()
            if len(rows := batch.filter(~pl.col(ROW).is_in(totals)) if totals else batch):
                yield rows

    def _filled_batches(self) -> Iterator[tuple[pl.DataFrame, bool]]:
        """Yield the rows that aren't empty, and whether they are the last."""
        size, held = max(CELLS_PER_BATCH // len(self.names), 2000), None
        for batch in self.sheet.batches(self.header, size):
            if len(batch := batch.filter(~is_blank(batch))):
                if held is not None:
                    yield held, False
                held = batch
        if held is None:
            raise ValueError(f"{self.path} has a header but no rows of data.")
        yield held, True

    def _totals(self) -> list[int]:
        totals, kept = find_totals(self._filled_batches())
        if totals:
            more = f", and {counted(len(totals) - 1, 'more such row')}" * (len(totals) > 1)
            note(f"Left out {self.sheet.place(totals[0])}, which sums up the rows above it{more}.")
        if kept:
            note(
                f"Kept {counted(len(kept), 'row')} labelled like a total, first "
                f"{self.sheet.place(kept[0])}: the rows above don't add up to it. "
                "Remove any that is no data."
            )
        return totals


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
